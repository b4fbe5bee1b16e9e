"""A search under a prefix of 1,000 containers of 100 memories, against the same memories in one container."""

import functools
import itertools
import statistics
import uuid
from collections.abc import Callable
from typing import Any

from psycopg.types.json import Jsonb

from bench.harness import ROLE, Connection, cpu_seconds, latency
from bench.speed import corpus, sizes
from bench.speed.stage import Stage, sql
from bench.speed.timing import at_most, interleaved, show, timed

WHOLE, PARTS = "whole", "part:*"
CONTAINERS = 1_000
# These writes leave a container of 100 with the six segments that 100 single writes would.
WRITES = (64, 32, 1, 1, 1, 1)
QUESTIONS = 200


def load(stage: Stage, db: Connection, admin: Connection) -> None:
    admin.execute("SELECT mem_grant(%s, '*', 'admin')", [ROLE])
    db.execute("SELECT mem_add('template', 'A note.')")
    chain = "SELECT record AS chain FROM mem_export('template') record WHERE record ->> 'type' = 'chain'"
    db.execute(f"CREATE TEMPORARY TABLE template AS {chain}")
    mixed = corpus.mixed_sentences(db, stage.longmemeval)
    rows = ({**row, "id": str(uuid.UUID(int=seq)), "seq": seq} for seq, row in enumerate(mixed, 1))
    for number in range(CONTAINERS):
        writes = [list(itertools.islice(rows, size)) for size in WRITES]
        for write in writes:
            db.execute(sql("import_mixed"), [f"{PARTS[:-1]}{number}", Jsonb(write)])
        db.execute(sql("import_mixed"), [WHOLE, Jsonb([row for write in writes for row in write])])


def spread(stage: Stage) -> str:
    return stage.loaded("spread", functools.partial(load, stage))


def on_processor(db: Connection, ask: Callable[[sizes.Asked], Any]) -> Callable[[sizes.Asked], float]:
    """The seconds for which the backend ran, which other work on the machine does not add to."""

    def seconds(asked: sizes.Asked) -> float:
        before = cpu_seconds(db)
        ask(asked)
        return cpu_seconds(db) - before

    return seconds


def search(db: Connection, container: str, asked: sizes.Asked) -> list[Any]:
    return sizes.asking(db, "search_vector")({**asked, "container": container})


def measure(stage: Stage) -> None:
    with stage.connect(spread(stage)) as db:
        cases = sizes.embedded(db, corpus.questions(stage.longmemeval)[:QUESTIONS], "")
        sides = {name: functools.partial(search, db, name) for name in (WHOLE, PARTS)}
        found = [[{hit.id for hit in side(asked)} for asked in cases] for side in sides.values()]
        clocks = {
            "elapsed": {name: timed(side) for name, side in sides.items()},
            "on the processor": {name: on_processor(db, side) for name, side in sides.items()},
        }
        for clock, clocked in clocks.items():
            seconds = interleaved(clocked, cases)
            show(f"one container, {clock}", latency(seconds[WHOLE]))
            show(f"{CONTAINERS:,} containers, {clock}", latency(seconds[PARTS]))
            ratio = statistics.median(seconds[PARTS]) / statistics.median(seconds[WHOLE])
            at_most(f"the prefix against the one, {clock}", ratio, 5)
    shared = statistics.mean(len(whole & parts) / len(whole) for whole, parts in zip(*found, strict=True))
    show("share of the one container's top 10 that the prefix finds", f"{shared:.3f}")
