"""`./dev install` and `./dev package`: getting a build into someone else's PostgreSQL."""

import argparse
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devtools import build, clients, packages, serve, toolchain
from devtools.home import ROOT, DevError, run, say
from devtools.notices import notices
from devtools.toolchain import pg_major, pg_setting

SUPPORTED_MAJORS = (17, 18)


def checked_pg_config(given: str) -> Path:
    found = shutil.which(given)
    if not found:
        raise DevError(f"{given} is not a program; give the path of the installation's pg_config")
    config = Path(found).absolute()
    if pg_major(config) not in SUPPORTED_MAJORS:
        raise DevError(f"{config} belongs to {pg_setting(config, 'version')}; memory needs PostgreSQL 17 or 18")
    if not (Path(pg_setting(config, "includedir-server")) / "postgres.h").exists():
        raise DevError(f"the server headers are missing; on Debian, install postgresql-server-dev-{pg_major(config)}")
    return config


def install(arguments: argparse.Namespace) -> None:
    config = checked_pg_config(arguments.pg_config)
    share, library, programs = (Path(pg_setting(config, folder)) for folder in ["sharedir", "pkglibdir", "bindir"])
    if not (share / "extension" / "vector.control").exists():
        raise DevError(f"pgvector is not installed in {share}; install version 0.8 or later first")
    for folder in [share, share / "extension", library, programs]:
        if not os.access(folder, os.W_OK):
            raise DevError(f"cannot write to {folder}; use ./dev package --pg-config …, then its install.sh with sudo")
    build.install(config)
    build.place(serve.binary().read_bytes(), programs / "memory-server")
    (programs / "memory-server").chmod(0o755)
    say("Installed. In each database that needs it, run: CREATE EXTENSION memory CASCADE;")


def package(arguments: argparse.Namespace) -> None:
    config = checked_pg_config(arguments.pg_config) if arguments.pg_config else toolchain.pg_config()
    files = build.files(config) | {("bindir", "memory-server"): serve.binary().read_bytes()}
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*"), *(ROOT / "examples").rglob("*")]
    documents = {
        str(page.relative_to(ROOT)): page.read_bytes() for page in pages if page.is_file() and page.suffix != ".pyc"
    }
    documents["NOTICES.txt"] = notices().encode()
    # The installer copies this one to where the models are.
    files["sharedir", "memory/NOTICES.txt"] = documents["NOTICES.txt"]
    contents = packages.Contents(build.version(), pg_major(config), files, documents)

    say("Writing the packages")
    out = arguments.out.absolute()
    out.mkdir(parents=True, exist_ok=True)
    forms = [packages.deb, packages.archive] if sys.platform == "linux" else [packages.archive]
    with ThreadPoolExecutor() as pool:
        print(*pool.map(lambda write: write(contents, out), forms), sep="\n")


def lint_image() -> None:
    """Neither linter needs a container engine."""
    linter = (
        clients.npm_folder("image-linter", "dockerfile-utils@0.16.3") / "node_modules" / ".bin" / "dockerfile-utils"
    )
    run(clients.node() / "node", linter, "lint", "Dockerfile")
    schemas = clients.python_folder("compose-linter", "check-jsonschema==0.39.0")
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.compose-spec", "compose.yaml"]
    run(*check, env=os.environ | {"PYTHONPATH": str(schemas)})
