"""Speed, beside a hand-written baseline, Mem0, Hindsight and ONNX Runtime."""

import argparse
import contextlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import harness
from bench.speed import clients, connections, corpus, embedding, growth, neighbours, prefix, sizes, storage, whole
from bench.speed.stage import SUPERUSER, Stage
from devtools import build
from devtools.cluster import Cluster, throwaway
from devtools.home import home
from devtools.toolchain import pg_config

MEASURES: dict[str, Callable[[Stage], None]] = {
    "sizes": sizes.measure,
    "whole": whole.measure,
    "embedding": embedding.measure,
    "growth": growth.measure,
    "neighbours": neighbours.measure,
    "prefix": prefix.measure,
    "connections": connections.measure,
    "clients": clients.measure,
    "storage": storage.measure,
}
# The databases that measures need, slowest first. They are loaded side by side before anything is timed.
DATABASES: dict[Callable[[Stage], str], set[str]] = {
    corpus.sized: {"sizes", "growth", "connections", "storage"},
    prefix.spread: {"prefix"},
    neighbours.crowd: {"neighbours"},
    corpus.locomo: {"connections", "clients", "storage"},
    neighbours.alone: {"neighbours"},
}
# Maintenance would start in the middle of some measure, and change the rows that the baseline has copied.
SETTINGS = {**harness.SETTINGS, "memory.paused": "on"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder with locomo.jsonl.gz and longmemeval.jsonl.gz")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES), help="the measures to take")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the outcome of `whole` as an SVG file")
    parser.add_argument("--keep", action="store_true", help="keep the loaded data in .dev/speed, and use what is there")
    parser.add_argument("--load", action="store_true", help="only load the data, for a later run with --keep")


@contextlib.contextmanager
def kept_server() -> Iterator[Cluster]:
    cluster = Cluster(pg_config().parent, home() / "speed")
    if not cluster.data.exists():
        cluster.init()
    cluster.stop()
    cluster.start(SETTINGS)
    try:
        yield cluster
    finally:
        cluster.stop()


def load(stage: Stage, measures: set[str]) -> None:
    with stage.connect("postgres", SUPERUSER) as admin:
        if not admin.execute("SELECT FROM pg_roles WHERE rolname = %s", [harness.ROLE]).rowcount:
            admin.execute(f"CREATE ROLE {harness.ROLE} LOGIN")
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(lambda database: database(stage), (each for each, users in DATABASES.items() if users & measures))
        )


def run(arguments: argparse.Namespace) -> None:
    build.install(pg_config())
    with kept_server() if arguments.keep else throwaway(pg_config(), SETTINGS) as cluster:
        stage = Stage(cluster, arguments.data, arguments.chart)
        started = time.monotonic()
        load(stage, set(arguments.only))
        for name in [] if arguments.load else arguments.only:
            print(f"\n{name} (at {time.monotonic() - started:.0f} s)", flush=True)
            MEASURES[name](stage)
