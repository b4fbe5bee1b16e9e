"""`./dev install` and `./dev package`: getting a build into someone else's PostgreSQL."""

import argparse
import io
import os
import platform
import shutil
import tarfile
import time
from pathlib import Path

from devtools import build, serve, toolchain
from devtools.home import ROOT, DevError, say
from devtools.toolchain import pg_major, pg_setting

INSTALLER = ROOT / "devtools" / "packaging" / "install.sh"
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
    major = pg_major(config)
    name = f"memory-{build.version()}-pg{major}-{platform.system().lower()}-{platform.machine()}"
    documents = [ROOT / "README.md", *(file for file in (ROOT / "docs").rglob("*") if file.is_file())]
    plain = {f"{folder}/{path}": content for (folder, path), content in build.files(config).items()}
    plain |= {str(file.relative_to(ROOT)): file.read_bytes() for file in documents}
    plain["POSTGRESQL_MAJOR"] = f"{major}\n".encode()
    programs = {"install.sh": INSTALLER.read_bytes(), "bindir/memory-server": serve.binary().read_bytes()}

    say("Writing the archive")
    arguments.out.mkdir(parents=True, exist_ok=True)
    target = arguments.out.absolute() / f"{name}.tar.gz"
    # Model weights hardly compress, so a higher level only costs time.
    with tarfile.open(target, "w:gz", compresslevel=1) as archive:
        for path, content in sorted((plain | programs).items()):
            member = tarfile.TarInfo(f"{name}/{path}")
            member.size, member.mtime, member.mode = (
                len(content),
                int(time.time()),
                0o755 if path in programs else 0o644,
            )
            archive.addfile(member, io.BytesIO(content))
    print(target)
