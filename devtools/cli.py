"""The verbs of `./dev`."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import bench.cli
from devtools import build, citus, demo, distribute, floors, freeze, packages, serve, train
from devtools.cluster import Cluster, throwaway
from devtools.home import ROOT, DevError, home, run, say
from devtools.toolchain import cargo_env, pg_config

DATABASE = "memory"
TOOLS = Path(sys.executable).parent


def local_server() -> Cluster:
    return Cluster(pg_config().parent, home() / "server")


def start_local_server() -> str:
    """Starts the server, or restarts it so that it runs the code just built, and returns its URL."""
    build.install(pg_config())
    server = local_server()
    if not server.data.exists():
        server.init()
    server.stop()
    server.require_password()
    server.start()
    return server.create_database(DATABASE)


def up(_: argparse.Namespace) -> None:
    print(start_local_server())


def start_gateway(_: argparse.Namespace) -> None:
    server = local_server()
    if not (server.running() and server.password):
        start_local_server()
    print(*serve.start(server, DATABASE))


def down(arguments: argparse.Namespace) -> None:
    serve.stop()
    server = local_server()
    server.stop()
    if arguments.delete:
        shutil.rmtree(server.folder, ignore_errors=True)


def psql(arguments: argparse.Namespace) -> None:
    server = local_server()
    if not (server.running() and server.password):
        start_local_server()
    # Any local user can read a command line.
    os.environ["PGPASSWORD"] = server.password or ""
    url = server.url(DATABASE).replace(f":{server.password}@", "@")
    os.execv(server.bin / "psql", ["psql", url, *arguments.rest])


def env(_: argparse.Namespace) -> None:
    print(f"PG_CONFIG={pg_config()}")


def show_demo(_: argparse.Namespace) -> None:
    build.install(pg_config())
    with throwaway(pg_config()) as server:
        demo.show(server)


def lint(_: argparse.Namespace) -> None:
    say("Checking Python and shell")
    run(TOOLS / "ruff", "format", "--check")
    run(TOOLS / "ruff", "check")
    run(TOOLS / "mypy")
    run(TOOLS / "shellcheck", "dev", ".ci/run", packages.INSTALLER)
    say("Checking the Dockerfile and the compose file")
    distribute.lint_image()
    say("Checking Rust")
    floors.check()
    cargo = cargo_env(pg_config())
    run("cargo", "fmt", "--all", "--check", env=cargo)
    # In the release profile it shares build scripts and macros with the build.
    run("cargo", "clippy", "--release", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings", env=cargo)


def test_on_citus(rest: list[str]) -> None:
    options = argparse.ArgumentParser(prog="./dev test citus", description="Run the behaviour tests on three nodes.")
    options.add_argument("--pg-config", required=True, help="the pg_config of an installation with Citus and pgvector")
    chosen, for_pytest = options.parse_known_args(rest)
    config = citus.install(chosen.pg_config)
    say("Testing against a coordinator and two workers")
    os.environ[citus.PG_CONFIG_VARIABLE] = str(config)
    pytest(for_pytest)


def pytest(arguments: list[str]) -> None:
    os.chdir(ROOT)
    os.execv(sys.executable, [sys.executable, "-m", "pytest", *arguments])


def test(arguments: argparse.Namespace) -> None:
    if arguments.rest[:1] == ["citus"]:
        test_on_citus(arguments.rest[1:])
    build.install(pg_config())
    if not arguments.rest:
        say("Testing the crates")
        cargo = cargo_env(pg_config()) | {"MEMORY_MODEL_DIR": str(build.model_dir(pg_config()))}
        run("cargo", "test", "--workspace", "--exclude", "memory", "--locked", "--quiet", env=cargo)
    say("Testing against a real server")
    pytest(arguments.rest)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="./dev", description="Set up, build, run and test the memory extension.")
    verbs = top.add_subparsers(required=True, metavar="VERB")

    def verb(name: str, action: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        added = verbs.add_parser(name, help=summary, description=summary)
        added.set_defaults(action=action)
        return added

    verb("demo", show_demo, "watch a throwaway server remember, correct itself and answer")
    verb("test", test, "run every test, or with `citus --pg-config PATH` on a cluster; other arguments go to pytest")
    verb("up", up, "build, start a local server and print its URL")
    verb("serve", start_gateway, "start the HTTP server on the local database and print its URL and an API key")
    verb("down", down, "stop the local servers").add_argument("--delete", action="store_true", help="delete its data")
    verb("psql", psql, "open psql on the local server; other arguments go to psql")
    verb("env", env, "print PG_CONFIG=<path>")
    verb("lint", lint, "run the formatters, linters and type checker")
    installing = verb("install", distribute.install, "build and install into an existing PostgreSQL 17 or 18")
    installing.add_argument("--pg-config", required=True, help="that installation's pg_config")
    packaging = verb(
        "package", distribute.package, "make an archive and a .deb, which install with no Rust and no network"
    )
    packaging.add_argument("--pg-config", help="build for this installation's major version (default: 18)")
    packaging.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder to put them in (default: dist)")
    verb("freeze", freeze.run, "record this version's install script and a dump, for the upgrade test")
    verb("train", train.run, "rebuild the reader's and the judge's weights; docs/models.md gives the options")
    bench.cli.add_arguments(verb("bench", bench.cli.run, "measure quality or speed on a release build"))
    return top


def main() -> None:
    top = parser()
    arguments, rest = top.parse_known_args()
    arguments.rest = rest
    if arguments.rest and arguments.action not in (psql, test, train.run):
        top.error(f"unrecognized arguments: {' '.join(arguments.rest)}")
    try:
        arguments.action(arguments)
    except DevError as failure:
        sys.exit(f"error: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
