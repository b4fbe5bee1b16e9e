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
    return target_dir() / "release" / ("libmemory.dylib" if sys.platform == "darwin" else "libmemory.so")


def model_dir(pg_config: Path) -> Path:
    return Path(pg_setting(pg_config, "sharedir")) / "memory"


def install(pg_config: Path) -> None:
    library = compile_library(pg_config)
    extension = Path(pg_setting(pg_config, "sharedir")) / "extension"
    place(library.read_bytes(), Path(pg_setting(pg_config, "pkglibdir")) / f"memory{library.suffix}")
    place((ROOT / "memory.control").read_bytes(), extension / "memory.control")
    place(install_script().encode(), extension / f"memory--{version()}.sql")
    for model in models.packed():
        place(model.read_bytes(), model_dir(pg_config) / model.name)


def place(content: bytes, target: Path) -> None:
    """Replaces by rename, because running servers have the old file mapped."""
    if target.exists() and target.read_bytes() == content:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    partial.write_bytes(content)
    os.replace(partial, target)
