"""Supersession in whole conversations: Memora, LongMemEval and LoCoMo."""

import csv
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bench import harness
from bench.harness import Connection, Conversation
from bench.truth_cases import CASES, share
from bench.truth_changes import load_history
from devtools.home import home

HOLDING = """
SELECT v.content, v.is_latest AND NOT v.is_forgotten AS is_live
FROM memory.documents d
JOIN memory.sources s ON (s.container, s.document_id) = (d.container, d.id)
JOIN memory.versions v ON (v.container, v.id) = (s.container, s.memory_id)
WHERE d.container = %s AND d.custom_id = %s AND strpos(lower(v.content), lower(%s)) > 0
"""
SUPERSEDED = """
SELECT old.container, old.said_at::date AS old_day, old.content AS old, new.said_at::date AS new_day,
       new.content AS new, new.reason
FROM memory.links l
JOIN memory.versions old ON (old.container, old.id) = (l.container, l.target_id)
JOIN memory.versions new ON (new.container, new.id) = (l.container, l.memory_id)
WHERE l.container = ANY (%s) AND l.relation = 'updates'
ORDER BY old.container, old.said_at, old.content, new.content
"""
EXTRACTED = """
SELECT v.content AS memory, c.content AS passage
FROM memory.sources s
JOIN memory.versions v ON (v.container, v.id) = (s.container, s.memory_id)
JOIN memory.chunks c ON (c.container, c.id) = (s.container, s.chunk_id)
WHERE s.container = ANY (%s) AND s.said_at = v.said_at
ORDER BY s.container, s.said_at, v.content
"""


def load_once(db: Connection, wanted: Sequence[Conversation]) -> Sequence[Conversation]:
    loaded = {row.container for row in db.execute("SELECT container FROM memory.containers")}
    harness.load(db, [conversation for conversation in wanted if conversation["container"] not in loaded])
    return wanted


def with_updates(folder: Path) -> list[Conversation]:
    conversations = harness.conversations(folder, "longmemeval")
    return [c for c in conversations if c["questions"][0]["category"] == "knowledge-update"]


def tastes(db: Connection, folder: Path, misses: bool) -> Iterator[str]:
    withdrawn: Counter[str] = Counter()
    standing: Counter[str] = Counter()
    for person in load_once(db, harness.conversations(folder, "memora")):
        for taste in person["tastes"]:
            memories = db.execute(HOLDING, [person["container"], taste["document"], taste["item"]]).fetchall()
            state = "live" if any(m.is_live for m in memories) else "retired" if memories else "not stored"
            (withdrawn if taste["withdrawn"] else standing)[state] += 1
            if misses and state != ("retired" if taste["withdrawn"] else "live"):
                texts = [m.content for m in memories if m.is_live or state == "retired"]
                yield f"  {person['container']} {taste['document']} {taste['item']}: {state} {texts}"
    yield (
        f"Memora: withdrawn tastes retired {share(withdrawn['retired'], withdrawn.total())}; "
        f"standing tastes live {share(standing['live'], standing.total())}"
    )


def knowledge_updates(db: Connection, folder: Path, misses: bool) -> Iterator[str]:
    """The later evidence must be among 50 rows, and before any row of the earlier."""
    conversations, right = load_once(db, with_updates(folder)), 0
    for conversation in conversations:
        question = conversation["questions"][0]
        said_at = {document["id"]: document["at"] for document in conversation["documents"]}
        hits = db.execute(
            "SELECT custom_id, content FROM mem_search(%s, %s, 50, asked_at => %s, include_forgotten => true)",
            [conversation["container"], question["query"], question["asked_at"]],
        )
        best = next((hit for hit in hits if hit.custom_id in question["evidence"]), None)
        if best and best.custom_id == max(question["evidence"], key=said_at.__getitem__):
            right += 1
        elif misses:
            yield f"  {question['query']} ({question['answer']}) => {best and best.content}"
    yield f"LongMemEval knowledge updates: later evidence first {share(right, len(conversations))}"


def samples(db: Connection, folder: Path, _misses: bool) -> Iterator[str]:
    """Whether a retirement is right, or a memory supported, takes a reader. So this only draws the samples."""
    sources = {
        "locomo": [each["container"] for each in load_once(db, harness.conversations(folder, "locomo"))],
        "longmemeval": [each["container"] for each in load_once(db, with_updates(folder))],
        "histories": [load_history(db, file)[0] for file in sorted((CASES / "histories").glob("test-*"))],
    }
    retired = {name: db.execute(SUPERSEDED, [containers]).fetchall() for name, containers in sources.items()}
    yield "memories superseded: " + ", ".join(f"{name} {len(rows)}" for name, rows in retired.items())
    yield draw("retirements", [row for rows in retired.values() for row in rows], 100)
    yield draw("memories", db.execute(EXTRACTED, [sources["histories"]]).fetchall(), 300)


def draw(name: str, rows: list[Any], count: int) -> str:
    sample, path = random.Random(1).sample(rows, min(count, len(rows))), home() / f"{name}-sample.tsv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([*(row._fields for row in sample[:1]), *sample])
    return f"read {len(sample)} of the {len(rows)} {name} in {path}"
