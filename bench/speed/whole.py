"""Whole ingestion and whole search of the LoCoMo conversations, beside Mem0 and Hindsight."""

import contextlib
import functools
import statistics
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bench.harness import Connection, Conversation, latency
from bench.speed import chart, corpus, peers
from bench.speed.stage import SUPERUSER, Stage
from bench.speed.timing import at_least, at_most, interleaved, show, timed

Question = dict[str, Any]
Placed = tuple[str, corpus.Document]

OURS, EMBEDDING = "memory", "mem_embed alone"
DATABASE = "whole"
PEERS = {
    "Mem0": (peers.MEM0, "run_mem0.py"),
    "Mem0 without spaCy": (peers.MEM0_WITHOUT_SPACY, "run_mem0.py"),
    "Hindsight": (peers.HINDSIGHT, "run_hindsight.py"),
}
WARM_UP = 10
# The others are loaded by all the systems at once, untimed.
TIMED_CONVERSATIONS = 1


def database_of(peer: str) -> str:
    return peer.lower().replace(" ", "_")


def start(stage: Stage, name: str, stack: contextlib.ExitStack) -> peers.Peer:
    database = database_of(name)
    stage.create(database, "vector")
    with stage.connect(database, SUPERUSER) as admin:
        # Without this, an HNSW scan that is filtered by user comes back short.
        admin.execute(f"ALTER DATABASE {database} SET hnsw.iterative_scan = strict_order")
    return stack.enter_context(peers.started(*PEERS[name], stage.cluster.url(database)))


def ingesting(db: Connection, running: dict[str, peers.Peer]) -> dict[str, Callable[[Placed], float]]:
    def by(peer: peers.Peer, placed: Placed) -> float:
        return peer.call("ingest", container=placed[0], document=placed[1])[1]

    sides: dict[str, Callable[[Placed], float]] = {OURS: timed(lambda placed: corpus.ingest(db, *placed))}
    return sides | {name: functools.partial(by, peer) for name, peer in running.items()}


def placed_documents(conversations: Sequence[Conversation]) -> list[Placed]:
    return [(each["container"], document) for each in conversations for document in each["documents"]]


def compare_ingestion(sides: dict[str, Callable[[Placed], float]], documents: list[Placed]) -> None:
    interleaved(sides, [("warm-up", documents[0][1])])
    rates = {}
    for name, seconds in interleaved(sides, documents, 1).items():
        each = (len(document["messages"]) / took for (_, document), took in zip(documents, seconds, strict=True))
        rates[name] = statistics.median(each)
        show(f"ingestion, {name}", f"{rates[name]:.0f} turns per second")
    for name in PEERS:
        at_least(f"ingestion, faster than {name} by", rates[OURS] / rates[name], 2)


def compare_search(stage: Stage, db: Connection, running: dict[str, peers.Peer]) -> None:
    questions = corpus.questions(stage.locomo)
    found: dict[str, list[list[str]]] = {name: [] for name in (OURS, *running)}

    def by(name: str, question: Question) -> float:
        ids, seconds = running[name].call(
            "search", **{key: question[key] for key in ("container", "query", "asked_at")}
        )
        found[name].append(ids)
        return seconds

    sides: dict[str, Callable[[Question], float]] = {
        OURS: timed(lambda question: found[OURS].append([hit.message_id for hit in corpus.search(db, question)])),
        EMBEDDING: timed(lambda question: db.execute("SELECT mem_embed(%s) IS NULL", [question["query"]])),
    }
    sides.update({name: functools.partial(by, name) for name in running})
    interleaved(sides, questions[:WARM_UP])
    seconds = interleaved(sides, questions)
    evidence, recall = [set(question["evidence"]) for question in questions], {}
    for name, results in found.items():
        shares = [len(wanted & set(ids)) / len(wanted) for wanted, ids in zip(evidence, results[WARM_UP:], strict=True)]
        recall[name] = statistics.mean(shares)
        show(f"search, {name}", f"{latency(seconds[name])}, recall@10 {recall[name]:.3f}")
    show(EMBEDDING, latency(seconds[EMBEDDING]))
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name in running:
        at_least(f"search, faster than {name} by", medians[name] / medians[OURS], 8)
    at_most("search, against embedding its query", medians[OURS] / medians[EMBEDDING], 2)
    if stage.chart:
        stage.chart.write_text(chart.draw(recall, medians))


def measure(stage: Stage) -> None:
    stage.create(DATABASE)
    with contextlib.ExitStack() as stack:
        running = {name: start(stage, name, stack) for name in PEERS}
        db = stack.enter_context(stage.connect(DATABASE))
        sides = ingesting(db, running)
        compare_ingestion(sides, placed_documents(stage.locomo[:TIMED_CONVERSATIONS]))
        rest = placed_documents(stage.locomo[TIMED_CONVERSATIONS:])
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda side: list(map(side, rest)), sides.values()))
        for database in (DATABASE, *map(database_of, PEERS)):
            stage.settle(database)
        compare_search(stage, db, running)
