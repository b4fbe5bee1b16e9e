"""A container of 20 rows beside a million other rows, against the same container alone in a database."""

import functools
import itertools
import statistics

from bench.harness import Connection, latency
from bench.speed import corpus, sizes
from bench.speed.stage import Stage, sql
from bench.speed.timing import at_least, at_most, interleaved, show, timed

# It sorts into the middle of the copies.
SMALL, SMALL_ROWS = "copy-000500-small", 20
ORIGINAL, ORIGINAL_ROWS, COPIES = "original", 1_000, 999
QUESTIONS = 500
K = 10


def load_small(stage: Stage, db: Connection, _: Connection) -> None:
    for sentence, at, _number in itertools.islice(corpus.sentences(stage.locomo), SMALL_ROWS):
        db.execute("SELECT mem_add(%s, %s, %s)", [SMALL, sentence, at])


def load_crowd(stage: Stage, db: Connection, admin: Connection) -> None:
    corpus.fill(db, ORIGINAL, ORIGINAL_ROWS, corpus.documents(stage.locomo))
    admin.execute(sql("copy_container"))
    admin.execute("CALL pg_temp.copy_container(%s, %s)", [ORIGINAL, COPIES])
    load_small(stage, db, admin)


def alone(stage: Stage) -> str:
    return stage.loaded("alone", functools.partial(load_small, stage))


def crowd(stage: Stage) -> str:
    return stage.loaded("crowd", functools.partial(load_crowd, stage))


def measure(stage: Stage) -> None:
    with stage.connect(alone(stage)) as empty, stage.connect(crowd(stage)) as crowded:
        # The vector is given, since the time of embedding would hide a difference.
        cases = sizes.embedded(empty, corpus.questions(stage.locomo)[:QUESTIONS], SMALL)
        sides = {"alone": sizes.asking(empty, "search_vector"), "beside": sizes.asking(crowded, "search_vector")}
        texts = {name: [[hit.content for hit in ask(asked)] for asked in cases] for name, ask in sides.items()}
        seconds = interleaved({name: timed(ask) for name, ask in sides.items()}, cases * sizes.PASSES)
    show("alone", latency(seconds["alone"]))
    show("beside a million rows", latency(seconds["beside"]))
    at_most("beside against alone", statistics.median(seconds["beside"]) / statistics.median(seconds["alone"]), 1.5)
    full = [len(beside) == K and beside == lone for lone, beside in zip(*texts.values(), strict=True)]
    at_least(f"share of searches with the same {K} rows", statistics.mean(full), 1, "")
