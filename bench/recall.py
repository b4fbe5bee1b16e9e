"""Retrieval quality on LoCoMo and LongMemEval, loaded and asked through SQL."""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import harness
from bench.harness import Connection, Conversation

SEARCH = """
SELECT message_id, custom_id
FROM mem_search(%s, %s, %s, asked_at => %s, include_forgotten => %s, rerank => %s)
"""


@dataclass(frozen=True)
class Measure:
    name: str
    rows: int
    score: Callable[[set[str], list[Any]], float]


def share_of_turns(evidence: set[str], hits: list[Any]) -> float:
    return len(evidence & {hit.message_id for hit in hits}) / len(evidence)


def all_documents_in_five(evidence: set[str], hits: list[Any]) -> float:
    documents = list(dict.fromkeys(hit.custom_id for hit in hits))
    return float(evidence <= set(documents[:5]))


MEASURES = {
    "locomo": Measure("recall@10", 10, share_of_turns),
    "longmemeval": Measure("all@5", 50, all_documents_in_five),
}


def ask(
    db: Connection, loaded: Sequence[Conversation], measure: Measure, *, include_forgotten: bool, rerank: bool = False
) -> str:
    scores, seconds = [], []
    for conversation in loaded:
        for question in conversation["questions"]:
            values = [conversation["container"], question["query"], measure.rows, question["asked_at"]]
            started = time.perf_counter()
            hits = db.execute(SEARCH, [*values, include_forgotten, rerank]).fetchall()
            seconds.append(time.perf_counter() - started)
            scores.append(measure.score(set(question["evidence"]), hits))
    return f"{measure.name} {statistics.mean(scores):.3f} over {len(scores)} questions; {harness.latency(seconds)}"


def report(db: Connection, name: str, loaded: Sequence[Conversation], rerank: bool) -> None:
    measure = MEASURES[name]
    print(f"{name}: {ask(db, loaded, measure, include_forgotten=True)}")
    print(f"{name} without include_forgotten: {ask(db, loaded, measure, include_forgotten=False)}", flush=True)
    if rerank:
        print(f"{name} with rerank: {ask(db, loaded, measure, include_forgotten=True, rerank=True)}", flush=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder with locomo.jsonl.gz and longmemeval.jsonl.gz")
    parser.add_argument("--longmemeval", action="store_true", help="also run LongMemEval, which takes much longer")
    parser.add_argument("--rerank", action="store_true", help="also measure rerank => true")


def run(arguments: argparse.Namespace) -> None:
    names = ["locomo", "longmemeval"] if arguments.longmemeval else ["locomo"]
    sets = {name: harness.conversations(arguments.data, name) for name in names}
    with harness.server() as cluster, harness.connect(cluster) as db:
        for name, loaded in sets.items():
            print(f"{name}: loaded {harness.load(db, loaded):.0f} turns per second", flush=True)
            report(db, name, loaded, arguments.rerank)
