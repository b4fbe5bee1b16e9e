"""Speed, beside a hand-written baseline, Mem0, Hindsight and ONNX Runtime."""

import argparse
import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import harness
from bench.speed import clients, connections, embedding, growth, neighbours, sizes, storage, whole
from bench.speed.stage import Stage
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
    "connections": connections.measure,
    "clients": clients.measure,
    "storage": storage.measure,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder with locomo.jsonl.gz and longmemeval.jsonl.gz")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES), help="the measures to take")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the outcome of `whole` as an SVG file")
    parser.add_argument("--keep", action="store_true", help="keep the loaded data in .dev/speed, and use what is there")


@contextlib.contextmanager
def kept_server() -> Iterator[Cluster]:
    cluster = Cluster(pg_config().parent, home() / "speed")
    if not cluster.data.exists():
        cluster.init()
    cluster.stop()
    cluster.start(harness.SETTINGS)
    try:
        yield cluster
    finally:
        cluster.stop()


def run(arguments: argparse.Namespace) -> None:
    build.install(pg_config())
    with kept_server() if arguments.keep else throwaway(pg_config(), harness.SETTINGS) as cluster:
        stage = Stage(cluster, arguments.data, arguments.chart)
        for name in arguments.only:
            print(f"\n{name}", flush=True)
            MEASURES[name](stage)
