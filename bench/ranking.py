"""Fits the weights of the ranking's signals, and reports recall on each conversation when it is left out of the fit."""

import argparse
import pickle
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psycopg.types.json import Jsonb

from bench import everyday, harness
from bench.harness import Connection, Conversation

Numbers = NDArray[np.float64]

CANDIDATES = 100
SEARCH = """
SELECT id, content, message_id, custom_id
FROM mem_search(%s, %s, %s, asked_at => %s, include_forgotten => true, record_use => false)
"""
# These are set by what they must guarantee, or follow from the others.
FIXED = {"code", "strength", "newer", "passage"}
PULL_TO_ZERO = 0.002


@dataclass
class Asked:
    """One question, with the best rows in their present order."""

    source: str
    container: str
    points: list[dict[str, float]]
    # What each row stands for: a turn, a document, or whether it is right.
    items: list[str | None]
    evidence: set[str]


def ask(
    db: Connection, container: str, query: str, at: str, rows: int, rerank: bool
) -> tuple[list[Any], list[dict[str, float]]]:
    """The rows, and the points that each signal gave them."""
    options = {"k": rows, "asked_at": at, "include_forgotten": True, "rerank": rerank}
    found = {hit.id: hit for hit in db.execute(SEARCH, [container, query, rows, at])}
    explained = db.execute("SELECT id, signals FROM mem_explain(%s, %s, NULL, %s)", [container, query, Jsonb(options)])
    # The rows that the reranker did not read stay behind, whatever their points.
    ranked = [row for row in explained if row.id in found and (row.signals.get("reranker") or not rerank)]
    return [found[row.id] for row in ranked], [row.signals for row in ranked]


def benchmark_questions(db: Connection, source: str, loaded: Sequence[Conversation], rerank: bool) -> Iterator[Asked]:
    for conversation in loaded:
        for question in conversation["questions"]:
            container = conversation["container"]
            hits, points = ask(db, container, question["query"], question["asked_at"], CANDIDATES, rerank)
            items = [hit.message_id if source == "locomo" else hit.custom_id for hit in hits]
            yield Asked(source, container, points, items, set(question["evidence"]))


def everyday_containers() -> Iterator[tuple[str, everyday.Form, everyday.Container]]:
    for form in everyday.FORMS:
        for number, container in enumerate(everyday.containers(form)):
            yield f"{form.title} {number}", form, container


def everyday_questions(db: Connection, rerank: bool) -> Iterator[Asked]:
    for name, _, container in everyday_containers():
        for question, answer in filter(lambda pair: pair[1], container.questions):
            hits, points = ask(db, name, question, everyday.ASKED_AT, 20, rerank)
            items = ["right" if re.search(rf"\b{re.escape(answer)}", hit.content, re.I) else None for hit in hits]
            yield Asked("everyday, held out" if container.held_out else "everyday", name, points, items, {"right"})


def share_in_ten(items: list[str | None], evidence: set[str]) -> float:
    return len(evidence.intersection(items[:10])) / len(evidence)


def all_in_five(items: list[str | None], evidence: set[str]) -> float:
    return float(evidence <= set(list(dict.fromkeys(items[:50]))[:5]))


def first(items: list[str | None], evidence: set[str]) -> float:
    return float(not evidence.isdisjoint(items[:1]))


MEASURES: dict[str, Callable[[list[str | None], set[str]], float]] = {
    "locomo": share_in_ten,
    "longmemeval": all_in_five,
    "everyday": first,
    "everyday, held out": first,
}


class Fitter:
    """Finds a factor for each signal's points, by a listwise loss in which every source counts alike."""

    def __init__(self, asked: Sequence[Asked]) -> None:
        self.asked = asked
        given = {name for one in asked for row in one.points for name, points in row.items() if points}
        self.names = sorted(given - FIXED)
        self.values = np.zeros((len(asked), CANDIDATES, len(self.names)))
        self.fixed = np.full((len(asked), CANDIDATES), -1e9)
        for number, one in enumerate(asked):
            for at, row in enumerate(one.points):
                self.values[number, at] = [row.get(name, 0) for name in self.names]
                self.fixed[number, at] = sum(row.get(name, 0) for name in FIXED)
        # One target for each piece of evidence that a question's rows hold.
        targets = [(number, item) for number, one in enumerate(asked) for item in one.evidence.intersection(one.items)]
        self.question = np.array([number for number, _ in targets])
        self.right = np.zeros((len(targets), CANDIDATES))
        for target, (number, item) in enumerate(targets):
            self.right[target, : len(asked[number].items)] = [own == item for own in asked[number].items]

    def fit(self, is_used: Callable[[Asked], bool]) -> Numbers:
        """By Newton's method from zero, so that the present weights give the fit nothing but its candidates."""
        sources = [one.source for one in self.asked if is_used(one)]
        shares = [1 / sources.count(one.source) / len(one.evidence) if is_used(one) else 0 for one in self.asked]
        weight = np.array(shares)[self.question]
        values, fixed = self.values[self.question], self.fixed[self.question]
        pull = PULL_TO_ZERO * np.diag(self.values[self.fixed > -1e9].var(axis=0))
        factors = np.zeros(len(self.names))
        for _ in range(50):
            scores = values @ factors + fixed
            chance = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-30
            chance /= chance.sum(axis=1, keepdims=True)
            wanted = chance * self.right / (chance * self.right).sum(axis=1, keepdims=True)
            slope = np.tensordot(weight[:, None] * (chance - wanted), values, 2) + pull @ factors
            spread = values - chance[:, None] @ values
            spread = (spread * np.sqrt(weight[:, None] * chance)[..., None]).reshape(-1, len(factors))
            step = np.linalg.solve(spread.T @ spread + pull, slope)
            # Far from the optimum a whole step overshoots.
            factors -= step / max(1, float((self.values[self.fixed > -1e9] @ step).std()) * 2)
            if step @ slope < 1e-4:
                break
        return factors

    def score(self, number: int, factors: Numbers) -> float:
        one = self.asked[number]
        order = np.argsort(-(self.values[number] @ factors + self.fixed[number]), kind="stable")[: len(one.items)]
        return MEASURES[one.source]([one.items[at] for at in order], one.evidence)

    def left_out(self) -> list[float]:
        """Each question's score under factors that were fitted without its container."""
        folds: dict[tuple[str, str], int] = {}
        for one in self.asked:
            folds.setdefault((one.source, one.container), sum(source == one.source for source, _ in folds) % 5)

        def without(fold: int) -> Numbers:
            return self.fit(lambda one: is_for_fitting(one) and folds[one.source, one.container] != fold)

        fitted = [without(fold) for fold in range(5)]
        return [self.score(number, fitted[folds[one.source, one.container]]) for number, one in enumerate(self.asked)]


def is_for_fitting(asked: Asked) -> bool:
    return asked.source != "everyday, held out"


def report(asked: Sequence[Asked]) -> None:
    fitter = Fitter(asked)
    factors = fitter.fit(is_for_fitting)
    columns = {
        "as returned": [MEASURES[one.source](one.items, one.evidence) for one in asked],
        "fitted on all": [fitter.score(number, factors) for number in range(len(asked))],
        "left out": fitter.left_out(),
    }
    print(f"{'':20}{'questions':>10}", *(f"{title:>14}" for title in columns))
    for source in dict.fromkeys(one.source for one in asked):
        own = [
            [score for one, score in zip(asked, scores, strict=True) if one.source == source]
            for scores in columns.values()
        ]
        print(f"{source:20}{len(own[0]):10}", *(f"{statistics.mean(scores):14.3f}" for scores in own))
    print("Multiply each weight by:", ", ".join(f"{n} {f:.2f}" for n, f in zip(fitter.names, factors, strict=True)))


def gather(arguments: argparse.Namespace) -> list[list[Asked]]:
    """The questions as a plain search ranks them and, if asked for, as a reranking one does."""
    names = ["locomo", "longmemeval"] if arguments.longmemeval else ["locomo"]
    sets = {name: harness.conversations(arguments.data, name) for name in names}
    with harness.server() as cluster, harness.connect(cluster) as db:
        for loaded in sets.values():
            harness.load(db, loaded)
        for stored in everyday_containers():
            everyday.store(db, *stored)
        return [questions(db, sets, rerank) for rerank in {False, arguments.rerank}]


def questions(db: Connection, sets: dict[str, list[Conversation]], rerank: bool) -> list[Asked]:
    asked = [one for source, loaded in sets.items() for one in benchmark_questions(db, source, loaded, rerank)]
    return asked + list(everyday_questions(db, rerank))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder with locomo.jsonl.gz and longmemeval.jsonl.gz")
    parser.add_argument("--longmemeval", action="store_true", help="also fit on LongMemEval, which takes much longer")
    parser.add_argument("--rerank", action="store_true", help="also fit the weights of rerank => true")
    parser.add_argument("--keep", type=Path, help="a file for the signals; if it exists, nothing is loaded or asked")


def run(arguments: argparse.Namespace) -> None:
    kept: Path | None = arguments.keep
    gathered: list[list[Asked]] = pickle.loads(kept.read_bytes()) if kept and kept.exists() else gather(arguments)
    if kept:
        kept.write_bytes(pickle.dumps(gathered))
    for title, asked in zip(["A plain search", "With rerank"], gathered, strict=False):
        print(f"\n{title}")
        report(asked)
