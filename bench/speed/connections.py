"""What a connection costs: its first search, and the memory that it keeps. Reads /proc, so it needs Linux."""

import contextlib
import functools
import re
import statistics
from pathlib import Path

from bench.speed import corpus
from bench.speed.stage import Stage
from bench.speed.timing import at_most, show, timed

CONNECTIONS = 20
SEARCHES = 10


def megabytes(kibibytes: list[str]) -> float:
    return sum(map(int, kibibytes)) * 1024 / 1e6


def private_megabytes(pid: int) -> float:
    """The pages that only this process has, outside the shared buffers."""
    pattern = r" ...p .*\n(?:.*\n)*?Private_Dirty:\s+(\d+)"
    return megabytes(re.findall(pattern, Path(f"/proc/{pid}/smaps").read_text()))


def all_megabytes(pid: int) -> float:
    """The process's proportional share of all memory but files and the shared buffers. It includes the model."""
    return megabytes(re.findall(r"Pss_Anon:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()))


def first_search(stage: Stage) -> None:
    database, questions = corpus.locomo(stage), corpus.questions(stage.locomo)
    questions = questions[:: len(questions) // CONNECTIONS]
    # The connection is new, but the server is not: its buffers hold the data.
    with stage.connect(database) as db:
        for asked in questions:
            corpus.search(db, asked)
    first, warm = [], []
    for asked in questions:
        with stage.connect(database) as db:
            search = timed(functools.partial(corpus.search, db))
            first.append(search(asked))
            warm.append(statistics.median(search(asked) for _ in range(SEARCHES)))
    show("the first search on a new connection", f"{statistics.median(first) * 1000:.2f} ms")
    show("the same search again", f"{statistics.median(warm) * 1000:.2f} ms")
    at_most("first against warm", statistics.median(cold / hot for cold, hot in zip(first, warm, strict=True)), 5)


def memory(stage: Stage) -> None:
    database, questions = corpus.sized(stage), corpus.questions(stage.longmemeval)
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(stage.connect(database)) for _ in range(CONNECTIONS)]
        pids = [db.info.backend_pid for db in connections]
        for size in corpus.SIZES:
            for number, db in enumerate(connections):
                for question in questions[number::CONNECTIONS][:SEARCHES]:
                    corpus.search(db, question, corpus.container(size))
            at_most(f"most private memory, after searching {size:,} rows", max(map(private_megabytes, pids)), 10, " MB")
        shared = sum(all_megabytes(pid) - private_megabytes(pid) for pid in pids)
        show(f"shared memory with the model, over {CONNECTIONS} connections", f"{shared:.1f} MB")


def measure(stage: Stage) -> None:
    first_search(stage)
    memory(stage)
