"""The long forms of the fault tests: sustained churn, repeated crashes, and growth with the size of the input."""

import argparse
import itertools
import random
import time
from collections.abc import Callable
from pathlib import Path

import psycopg

from bench import harness, workload
from bench.harness import Connection
from devtools.cluster import PRELOAD, Cluster
from devtools.home import DevError

LEVELS = ["READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"]
WRITERS = 16
CONTAINERS = [f"churn:{number}" for number in range(4)]
# The logs are left out: they grow by design, until their retention period ends.
SIZE = """
SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
WHERE relnamespace = 'memory_store'::regnamespace AND relkind = 'r' AND relname NOT IN ('events', 'recalls', 'jobs')
"""


def private_megabytes(db: Connection, field: str = "RssAnon") -> float:
    lines = Path(f"/proc/{db.info.backend_pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def churn(cluster: Cluster, rounds: int) -> None:
    print("round  isolation        committed  retried  tables MB  one long-lived backend MB")
    choose = random.Random(0)
    with harness.connect(cluster) as veteran, harness.connect(cluster, "postgres") as admin:
        for number, level in zip(range(1, rounds + 1), itertools.cycle(LEVELS)):
            endings = workload.mix(cluster.url(harness.DATABASE, harness.ROLE), CONTAINERS, level, 16, 30, number)
            for _ in range(150):
                workload.transact(veteran, CONTAINERS, choose)
            if violations := veteran.execute("SELECT * FROM mem_check()").fetchall():
                raise DevError(f"round {number} broke an invariant: {violations[:5]}")
            # Stands in for autovacuum, whose timing would make the sizes depend on the machine's speed.
            admin.execute("VACUUM")
            (size,) = admin.execute(SIZE).fetchall()[0]
            counts = f"{endings['committed']:9}  {endings[workload.SERIALIZATION_FAILURE]:7}"
            print(f"{number:5}  {level:15}  {counts}  {size / 1e6:9.1f}  {private_megabytes(veteran):9.1f}", flush=True)


def prose(sentences: int) -> str:
    return " ".join(f"Parcel P{n} went to {workload.CITIES[n % 6]} in box {n % 97}." for n in range(sentences))


def one_document(db: Connection, container: str, size: int) -> None:
    db.execute("SELECT mem_ingest(%s, %s)", [container, prose(size)])


def one_statement(db: Connection, container: str, size: int) -> None:
    db.execute("SELECT mem_add(%s, 'Parcel P' || n || ' is late.') FROM generate_series(1, %s) n", [container, size])


def one_chain(db: Connection, container: str, size: int) -> None:
    db.execute("SELECT mem_add(%s, 'It is ' || n, key => 'k') FROM generate_series(1, %s) n", [container, size])


def newest_first(db: Connection, container: str, size: int) -> None:
    add = "mem_add(%s, 'It is ' || n, now() - n * interval '1 hour', key => 'k')"
    db.execute(f"SELECT {add} FROM generate_series(1, %s) n", [container, size])


def repeats(db: Connection, container: str, size: int) -> None:
    db.execute("SELECT mem_add(%s, 'It is up.', key => 'k') FROM generate_series(1, %s)", [container, size])


def appends(db: Connection, container: str, size: int) -> None:
    db.execute(
        "SELECT mem_ingest(%s, 'Parcel P' || n || ' came.', 'log') FROM generate_series(1, %s) n", [container, size]
    )


def long_query(db: Connection, container: str, size: int) -> None:
    db.execute(
        "SELECT count(*) FROM mem_search(%s, %s)", [container.replace("long_query", "one_document"), prose(size)]
    )


def growth(cluster: Cluster, usual: int) -> None:
    print(f"\ninput of {usual} and of {usual * 10}: the backend's CPU seconds, and its private MB afterwards")
    for load in [one_document, one_statement, one_chain, newest_first, repeats, appends, long_query]:
        figures = []
        for size in (usual, usual * 10):
            with harness.connect(cluster) as db:
                started = harness.cpu_seconds(db)
                load(db, f"{load.__name__}:{size}", size)
                figures.append((harness.cpu_seconds(db) - started, private_megabytes(db)))
        (small, small_memory), (large, large_memory) = figures
        times = f"{small:.2f} s, {large:.2f} s ({large / small:.1f} times)"
        print(f"{load.__name__:14} {times}; {small_memory:.0f} MB, {large_memory:.0f} MB", flush=True)


def refusals(cluster: Cluster) -> None:
    print("\ninput past a limit: milliseconds until it is refused")
    calls = {
        "document": "mem_ingest('limits', repeat('word ', 2200000))",
        "memory": "mem_add('limits', repeat('word ', 2001))",
        "query": "mem_search('limits', repeat('word ', 20001))",
    }
    with harness.connect(cluster) as db:
        for name, call in calls.items():
            started = time.perf_counter()
            try:
                db.execute(f"SELECT {call}")
            except psycopg.errors.ProgramLimitExceeded:
                print(f"{name:14} {(time.perf_counter() - started) * 1000:.0f}")
            else:
                raise DevError(f"an oversized {name} was accepted")


def crashes(cluster: Cluster, kills: int) -> None:
    victims = random.Random(0).choices(["backend", "worker", "postmaster"], k=kills)
    committed, faults = workload.crash_test(cluster, harness.DATABASE, harness.ROLE, victims, PRELOAD, WRITERS)
    if faults:
        raise DevError(f"{len(faults)} faults after the crashes: {faults[:5]}")
    print(f"\n{kills} kills under {WRITERS} writers: {committed} transactions committed, none lost or half written")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=30, help="of 630 transactions each (default: 30)")
    parser.add_argument("--kills", type=int, default=300, help="of backends, workers and the postmaster (default: 300)")
    parser.add_argument("--only", choices=["churn", "growth", "refusals", "crashes"], help="run just this part")


def run(arguments: argparse.Namespace) -> None:
    parts: dict[str, Callable[[Cluster], None]] = {
        "churn": lambda cluster: churn(cluster, arguments.rounds),
        "growth": lambda cluster: growth(cluster, 200),
        "refusals": refusals,
        "crashes": lambda cluster: crashes(cluster, arguments.kills),
    }
    with harness.server(PRELOAD) as cluster:
        for name, part in parts.items():
            if arguments.only in (None, name):
                part(cluster)
