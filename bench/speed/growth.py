"""The cost of ingesting a turn into a container of 100,000 rows, against one of 1,000."""

import functools
import statistics

from bench.speed import corpus
from bench.speed.stage import Stage
from bench.speed.timing import at_most, interleaved, show, timed

DOCUMENTS = 60


def measure(stage: Stage) -> None:
    # The same kind of text as the containers hold, so that the judge finds candidates in them.
    documents = list(corpus.documents(stage.longmemeval))[-DOCUMENTS:]
    with stage.connect(corpus.sized(stage)) as db:

        def per_turn(size: int, document: corpus.Document) -> float:
            # Rolled back, so that each container keeps its size.
            with db.transaction(force_rollback=True):
                seconds = timed(functools.partial(corpus.ingest, db, corpus.container(size)))(document)
            return seconds / len(document["messages"])

        sides = {f"{size:,} rows": functools.partial(per_turn, size) for size in (corpus.SIZES[0], corpus.LARGEST)}
        interleaved(sides, documents[:2])
        seconds = interleaved(sides, documents, 1)
    for name, times in seconds.items():
        show(f"a turn at {name}", f"{statistics.median(times) * 1000:.2f} ms")
    ratios = [large / small for small, large in zip(*seconds.values(), strict=True)]
    at_most("the larger against the smaller", statistics.median(ratios), 2)
