"""`./dev freeze`: records a version as users will have it, so that tests can upgrade from it for ever."""

import argparse
import subprocess

from devtools import build
from devtools.cluster import throwaway
from devtools.home import ROOT, say
from devtools.toolchain import pg_config

RELEASES = ROOT / "tests" / "fixtures" / "releases"
POPULATE = ROOT / "tests" / "fixtures" / "populate.sql"


def run(_: argparse.Namespace) -> None:
    build.install(pg_config())
    folder = RELEASES / build.version()
    folder.mkdir(parents=True, exist_ok=True)
    with throwaway(pg_config(), {}) as server:
        url = server.create_database("frozen")
        quietly = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--output=/dev/null"]
        subprocess.run([server.bin / "psql", *quietly, "--file", POPULATE, url], check=True)
        subprocess.run(
            [server.bin / "pg_dump", "--format=custom", "--file", folder / "populated.dump", url], check=True
        )
    (folder / "memory.control").write_bytes((ROOT / "memory.control").read_bytes())
    (folder / f"memory--{build.version()}.sql").write_text(build.install_script())
    say(f"Wrote {folder.relative_to(ROOT)}. Once this version is released, never change those files.")
