"""Search with the query's vector given, in containers of three sizes, beside the hand-written baseline."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any

from bench.harness import Connection, latency
from bench.speed import corpus
from bench.speed.stage import Stage, sql
from bench.speed.timing import at_least, interleaved, show, timed

Asked = dict[str, str]

PASSES = 2
WARM_UP = 20
# Scoring 100,000 rows in full is slow, so only every few questions are checked against it.
EXACT_STRIDE = 4
# The planner's two ways of running a prepared statement. The baseline is credited with the faster.
PLANS = ("force_custom_plan", "force_generic_plan")


def asking(db: Connection, statement: str) -> Callable[[Asked], list[Any]]:
    return lambda asked: db.execute(sql(statement), asked, prepare=True).fetchall()


def embedded(db: Connection, questions: Sequence[dict[str, Any]], container: str) -> list[Asked]:
    statement = "SELECT query, mem_embed(query)::text AS vector FROM unnest(%s::text[]) AS query"
    rows = db.execute(statement, [[question["query"] for question in questions]])
    return [{**row._asdict(), "container": container} for row in rows]


def share_of_exact(db: Connection, cases: Sequence[Asked]) -> float:
    def share(asked: Asked) -> float:
        found, exact = ({hit.id for hit in asking(db, name)(asked)} for name in ("search_vector", "search_exact"))
        return len(found & exact) / len(exact)

    return statistics.mean(map(share, cases))


def measure(stage: Stage) -> None:
    database = corpus.sized(stage)
    with stage.connect(database) as db, stage.connect(database) as custom, stage.connect(database) as generic:
        sides = {"memory": timed(asking(db, "search_vector"))}
        for plan, baseline in zip(PLANS, (custom, generic), strict=True):
            baseline.execute(f"SET hnsw.iterative_scan = relaxed_order; SET plan_cache_mode = {plan}; SET jit = off")
            sides[plan] = timed(asking(baseline, "baseline_search"))
        questions = embedded(db, corpus.questions(stage.longmemeval), "")

        for size in corpus.SIZES:
            cases = [{**asked, "container": corpus.container(size)} for asked in questions]
            trial = interleaved(sides, cases[:WARM_UP] * 2)
            plan = min(PLANS, key=lambda name: statistics.median(trial[name][WARM_UP:]))
            both = {name: sides[name] for name in ("memory", plan)}
            # A backend takes a page fault for each shared buffer that it touches for the first time.
            interleaved(both, cases)
            seconds = interleaved(both, cases * PASSES)
            show(f"{size:,} rows, memory", latency(seconds["memory"]))
            show(f"{size:,} rows, baseline with {plan}", latency(seconds[plan]))
            ratio = statistics.median(seconds[plan]) / statistics.median(seconds["memory"])
            at_least(f"{size:,} rows, faster by", ratio, 3)
            at_least(f"{size:,} rows, share of the exact top 10", share_of_exact(db, cases[::EXACT_STRIDE]), 0.95, "")
