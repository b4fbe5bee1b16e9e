"""Builds the extension and puts its files into a PostgreSQL installation."""

import os
import re
import sys
from pathlib import Path

from devtools import models
from devtools.home import ROOT, DevError, run, say
from devtools.toolchain import POSTGRES_MAJOR, cargo_env, pg_major, pg_setting, target_dir


def version() -> str:
    found = re.search(r"default_version = '(.+)'", (ROOT / "memory.control").read_text())
    if not found:
        raise DevError("memory.control has no default_version")
    return found[1]


def install_script() -> str:
    """The schema files, in the order of their numbered names."""
    guard = '\\echo Use "CREATE EXTENSION memory CASCADE" to load this file. \\quit\n'
    return "\n".join([guard, *(file.read_text() for file in sorted((ROOT / "sql" / "schema").glob("*.sql")))])


def compile_library(pg_config: Path) -> Path:
    env = cargo_env(pg_config)
    say("Building the extension (the first build takes a few minutes)")
    major = pg_major(pg_config)
    features = [] if major == POSTGRES_MAJOR else ["--no-default-features", "--features", f"pg{major}"]
    run("cargo", "build", "--release", "--locked", "-p", "memory", *features, env=env)
    return library("memory")


def library(name: str) -> Path:
    return target_dir() / "release" / f"lib{name}.{'dylib' if sys.platform == 'darwin' else 'so'}"


def model_dir(pg_config: Path) -> Path:
    return Path(pg_setting(pg_config, "sharedir")) / "memory"


def files(pg_config: Path) -> dict[tuple[str, str], bytes]:
    """Builds the extension. Each file is named by the `pg_config` option for its folder, and its path in there."""
    compiled = compile_library(pg_config)
    built = {
        ("pkglibdir", f"memory{compiled.suffix}"): compiled.read_bytes(),
        ("sharedir", "extension/memory.control"): (ROOT / "memory.control").read_bytes(),
        ("sharedir", f"extension/memory--{version()}.sql"): install_script().encode(),
    }
    built |= {("sharedir", f"extension/{file.name}"): file.read_bytes() for file in ROOT.glob("sql/upgrades/*.sql")}
    return built | {("sharedir", f"memory/{model.name}"): model.read_bytes() for model in models.packed()}


def install(pg_config: Path) -> None:
    for (folder, path), content in files(pg_config).items():
        place(content, Path(pg_setting(pg_config, folder)) / path)


def place(content: bytes, target: Path) -> None:
    """Replaces by rename, because running servers have the old file mapped."""
    if target.exists() and target.read_bytes() == content:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    partial.write_bytes(content)
    os.replace(partial, target)
