"""A Citus cluster beside a single server: whether results are equal, and what the hop costs."""

import argparse
import contextlib
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psycopg

from bench import harness, recall
from bench.harness import Connection, Conversation
from devtools import citus
from devtools.cluster import Cluster, throwaway
from devtools.home import DevError

# No pass may change one side while the other is being compared with it.
SETTINGS = {"shared_buffers": "1GB", "memory.paused": "on"}
SEARCH = "SELECT hit, content, message_id, score FROM mem_search(%s, %s, asked_at => %s, include_forgotten => true)"
WRITE = "SELECT mem_ingest(%s, %s)"
STORED = """
SELECT (SELECT count(*) FROM memory.versions) AS memories, (SELECT count(*) FROM memory.messages) AS turns,
       sum(pg_total_relation_size(oid))::bigint AS bytes
FROM pg_class WHERE relnamespace = 'memory_store'::regnamespace AND relkind = 'r'
"""
ROUND = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder with locomo.jsonl.gz")
    parser.add_argument("--pg-config", required=True, help="the pg_config of an installation with Citus and pgvector")


def take_model_away(coordinator: Cluster) -> None:
    with harness.connect(coordinator, "postgres") as admin:
        admin.execute("ALTER SYSTEM SET memory.model_dir = '/nowhere'")
        admin.execute("SELECT pg_reload_conf()")
    for _ in range(100):
        try:
            with harness.connect(coordinator) as db:
                db.execute("SELECT mem_embed('Can it embed?')")
        except psycopg.errors.UndefinedFile:
            print("The coordinator has no model: mem_embed fails there.")
            return
        time.sleep(0.05)
    raise DevError("the coordinator still embeds")


def compare(single: Connection, cluster: Connection, questions: Sequence[list[Any]]) -> None:
    same, widest = 0, 0.0
    for values in questions:
        ours, theirs = (db.execute(SEARCH, values).fetchall() for db in (single, cluster))
        if [hit[:3] for hit in ours] == [hit[:3] for hit in theirs]:
            same += 1
            widest = max([widest, *(abs(one.score - other.score) for one, other in zip(ours, theirs, strict=True))])
    print(f"{same} of {len(questions)} questions give the same rows in the same order; scores differ by {widest:.1e}")


def race(name: str, statement: str, calls: Sequence[list[Any]], ways: dict[str, Callable[[str], Connection]]) -> None:
    """Each way gives the connection for a container. They take turns."""
    seconds: dict[str, list[float]] = {way: [] for way in ways}
    cpu = dict.fromkeys(ways, 0.0)
    for start in range(0, len(calls), ROUND):
        for way, connection in ways.items():
            for values in calls[start : start + ROUND]:
                db = connection(values[0])
                cpu_before, started = harness.cpu_seconds(db), time.perf_counter()
                db.execute(statement, values, prepare=True).fetchall()
                seconds[way].append(time.perf_counter() - started)
                cpu[way] += harness.cpu_seconds(db) - cpu_before
    alone = statistics.median(next(iter(seconds.values())))
    for way, times in seconds.items():
        added, used = (statistics.median(times) - alone) * 1000, cpu[way] / len(calls) * 1000
        print(f"{name}, {way}: {harness.latency(times)}, {added:+.2f} ms; {used:.2f} ms of that backend's CPU")


def load(name: str, db: Connection, loaded: Sequence[Conversation]) -> float:
    """Returns the CPU seconds of the backend that took the calls."""
    before = harness.cpu_seconds(db)
    rate = harness.load(db, loaded)
    used = harness.cpu_seconds(db) - before
    print(f"{name}: loaded {rate:.0f} turns per second, with {used:.1f} s of that backend's CPU")
    print(f"{name}: {recall.ask(db, loaded, recall.MEASURES['locomo'], include_forgotten=True)}", flush=True)
    return used


def run(arguments: argparse.Namespace) -> None:
    loaded = harness.conversations(arguments.data, "locomo")
    config = citus.install(arguments.pg_config)
    with contextlib.ExitStack() as stack:
        alone = stack.enter_context(throwaway(config, harness.SETTINGS | SETTINGS))
        coordinator = stack.enter_context(citus.three_nodes(config, SETTINGS))
        harness.prepare(alone)
        harness.prepare(coordinator)
        take_model_away(coordinator)
        single, cluster = (stack.enter_context(harness.connect(server)) for server in (alone, coordinator))
        workers = {node.port: stack.enter_context(harness.connect(node)) for node in coordinator.workers}
        admin = stack.enter_context(harness.connect(coordinator, "postgres"))
        names = [conversation["container"] for conversation in loaded]
        homes = {name: workers[admin.execute(citus.PORT_OF, [name]).fetchall()[0].nodeport] for name in names}

        used = load("single server", single, loaded)
        with harness.connect(alone, "postgres") as owner:
            memories, turns, size = owner.execute(STORED).fetchall()[0]
        print(f"{turns} turns gave {memories} memories, each for {size / memories:.0f} bytes", end=" ")
        print(f"and {used / memories * 1000:.1f} ms of CPU, transcript included")
        load("cluster", cluster, loaded)

        questions = [[one["container"], q["query"], q["asked_at"]] for one in loaded for q in one["questions"]]
        compare(single, cluster, questions)
        ways = {
            "single server": lambda _: single,
            "coordinator": lambda _: cluster,
            "the worker itself": homes.__getitem__,
        }
        race("search", SEARCH, questions, ways)
        said = [[one["container"], m["content"]] for one in loaded for m in one["documents"][0]["messages"]]
        race("ingest one turn", WRITE, said, {way: ways[way] for way in ("single server", "coordinator")})
