"""Eight clients searching the LoCoMo containers, first alone and then while others write to the same containers."""

import functools
import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

from bench import harness
from bench.speed import corpus
from bench.speed.stage import SUPERUSER, Stage
from bench.speed.timing import at_most, show, timed

DATABASE = "clients"
READERS, WRITERS = 8, 2
SECONDS = 6
WAITING = """
SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%mem_search(%'
"""


def read(stage: Stage, number: int, until: float) -> list[float]:
    questions, chance, seconds = corpus.questions(stage.locomo), random.Random(number), []
    with stage.connect(DATABASE) as db:
        search = timed(functools.partial(corpus.search, db))
        while time.monotonic() < until:
            seconds.append(search(chance.choice(questions)))
    return seconds


def write(stage: Stage, number: int, until: float) -> int:
    """Adds the turns of one conversation to the next one's container, a turn to a transaction."""
    source, target = stage.locomo[number], stage.locomo[(number + 1) % len(stage.locomo)]
    turns = ({**document, "messages": [turn]} for document in source["documents"] for turn in document["messages"])
    written = 0
    with stage.connect(DATABASE) as db:
        for written, turn in enumerate(itertools.cycle(turns)):
            if time.monotonic() >= until:
                return written
            corpus.ingest(db, target["container"], turn)
    return written


def measure(stage: Stage) -> None:
    original = corpus.locomo(stage)
    with stage.connect("postgres", SUPERUSER) as admin, ThreadPoolExecutor(READERS + WRITERS) as pool:
        admin.execute(f"DROP DATABASE IF EXISTS {DATABASE}")
        admin.execute(f"CREATE DATABASE {DATABASE} TEMPLATE {original}")
        waits = 0
        for writers in (0, WRITERS):
            until = time.monotonic() + SECONDS
            reading = [pool.submit(read, stage, number, until) for number in range(READERS)]
            writing = [pool.submit(write, stage, number, until) for number in range(writers)]
            while time.monotonic() < until:
                waits += admin.execute(WAITING).fetchall()[0].count
                time.sleep(0.05)
            seconds = [took for reader in reading for took in reader.result()]
            figure = f"{len(seconds) / SECONDS:.0f} searches per second, {harness.latency(seconds)}"
            show(f"{READERS} clients and {writers} writers", figure)
        show("the writers meanwhile", f"{sum(writer.result() for writer in writing) / SECONDS:.0f} turns per second")
    at_most("searches seen waiting for a lock", waits, 0, "")
