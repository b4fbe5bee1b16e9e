"""What an agent receives: context blocks, answers about the past, and search across languages."""

import argparse
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from psycopg.types.json import Jsonb

from bench import harness
from bench.harness import Connection
from bench.truth_cases import INGEST, SAID_AT, Scope, share
from bench.truth_changes import batches, holds

LINE = re.compile(r"^- \[(\d{4}-\d\d-\d\d)([^\]]*)\] (.*)$", re.MULTILINE)

SAID_AS = """
SELECT s.message_id, v.content, s.said_at::date::text AS day
FROM memory.sources s JOIN memory.versions v ON (v.container, v.id) = (s.container, s.memory_id) WHERE s.container = %s
"""
BEST = "SELECT * FROM mem_search(%s, %s, 1, asked_at => %s, record_use => false)"
UNRELATED_BELOW = 0.3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=PARTS, help="run just this part")
    parser.add_argument("--misses", action="store_true", help="list what fails, except in held-out cases")
    parser.add_argument("--tuning", action="store_true", help="leave the held-out cases unseen")


def run(arguments: argparse.Namespace) -> None:
    with harness.server() as cluster, harness.connect(cluster) as db:
        db.execute("SET TimeZone = 'UTC'")
        db.execute("SET synchronous_commit = off")
        for part in arguments.only or PARTS:
            for line in PARTS[part](db, Scope(arguments.misses, not arguments.tuning)):
                print(line, flush=True)


def load(db: Connection, file: Path) -> tuple[str, dict[str, Any], str]:
    """Each day is one conversation, and a message's id is its place. Also returns when the questions are asked."""
    container, history = f"long:{file.stem}", json.loads(file.read_text("utf-8"))
    if not db.execute("SELECT FROM memory.containers WHERE container = %s", [container]).rowcount:
        for day, turns in itertools.groupby(enumerate(history["messages"]), key=lambda turn: turn[1][0]):
            messages = Jsonb([{"id": str(at), "role": role, "content": text} for at, (_, role, text, _) in turns])
            db.execute("SELECT mem_ingest_messages(%s, %s, said_at => %s)", [container, messages, f"{day}T12:00Z"])
    return container, history, f"{date.fromisoformat(history['messages'][-1][0]) + timedelta(days=1)}T12:00Z"


def labels(db: Connection, container: str, messages: list[list[str]]) -> dict[tuple[str, str], str]:
    """By day and text, the label of the message that each memory is from."""
    return {
        (row.day, " ".join(row.content.split())): messages[int(row.message_id)][3]
        for row in db.execute(SAID_AS, [container])
        if row.message_id
    }


def label_of_passage(messages: list[list[str]], day: str, text: str) -> str:
    """That of the day's message with the most words in common."""
    words = set(text.split())
    return max((m for m in messages if m[0] == day), key=lambda m: len(words & set(m[2].split())))[3]


def blocks(db: Connection, scope: Scope) -> Iterator[str]:
    for batch, files in batches("long-histories", scope):
        counts: Counter[str] = Counter()
        faults: Counter[str] = Counter()
        for container, history, asked_at in (load(db, file) for file in files):
            known = labels(db, container, history["messages"])
            options = Jsonb({"asked_at": asked_at, "record_use": False})
            for case in history["requests"]:
                asking = [container, case["request"], options]
                (block,) = db.execute("SELECT mem_context(%s, %s, 1000, %s)", asking).fetchall()[0]
                missing = [phrase for phrase in case["needs"] if not holds(block, phrase)]
                counts.update(requests=1, whole=not missing, needs=len(case["needs"]), missing=len(missing))
                faults.update(f"{container} lacks {phrase!r}" for phrase in missing)
                for day, _, text in LINE.findall(block):
                    label = known.get((day, text)) or label_of_passage(history["messages"], day, text)
                    counts.update(["lines", label])
                    faults.update([] if label == "keep" else [f"{container} {label}: {text}"])
        if scope.misses and batch == "tuned on":
            yield from (f"  {count} x {fault}" for fault, count in faults.most_common())
        yield (
            f"blocks, {batch}: hold all that applies {share(counts['whole'], counts['requests'])}; "
            f"instructions and safety facts held {share(counts['needs'] - counts['missing'], counts['needs'])}; "
            f"lines that are trivia or outdated {share(counts['trivia'] + counts['outdated'], counts['lines'])}"
        )


def questions(db: Connection, scope: Scope) -> Iterator[str]:
    for (batch, files), tense in itertools.product(batches("long-histories", scope), ("past", "present")):
        right: list[bool] = []
        for container, history, asked_at in (load(db, file) for file in files):
            for case in history[tense]:
                best = "".join(hit.content for hit in db.execute(BEST, [container, case["question"], asked_at]))
                right.append(holds(best, case["answer"]))
                if scope.misses and batch == "tuned on" and not right[-1]:
                    yield f"  {container} {case['question']!r}, not {case['answer']!r}: {best}"
        yield f"questions about the {tense}, {batch}: the answer first {share(sum(right), len(right))}"


def languages(db: Connection, scope: Scope) -> Iterator[str]:
    for batch, files in batches("languages", scope):
        right: Counter[str] = Counter()
        asked: Counter[str] = Counter()
        for file in files:
            container, case, language = f"languages:{file.stem}", json.loads(file.read_text("utf-8")), file.stem[-2:]
            own = "English" if language == "en" else "other languages"
            ingested = [db.execute(INGEST, [container, fact["said"], SAID_AT]).fetchall() for fact in case["facts"]]
            for fact, [(document,)] in zip(case["facts"], ingested, strict=True):
                for question, sorts in [(fact["asked"], [own, language]), (fact["asked_across"], ["across"])]:
                    hits = db.execute(BEST, [container, question, SAID_AT]).fetchall()
                    is_right = any(hit.document_id == document for hit in hits)
                    asked.update(sorts)
                    right.update(sorts if is_right else [])
                    if scope.misses and batch == "tuned on" and not is_right:
                        yield f"  {question!r}, not {fact['said']!r}: {[(h.content, round(h.score, 2)) for h in hits]}"
            for text in case["unrelated"]:
                score = max((hit.score for hit in db.execute(BEST, [container, text, SAID_AT])), default=0)
                asked[f"unrelated, {own}"] += 1
                right[f"unrelated, {own}"] += score < UNRELATED_BELOW
        for sort in sorted(asked, key=lambda sort: (len(sort) > 2, sort)):
            measure = f"scored under {UNRELATED_BELOW}" if sort.startswith("unrelated") else "the answer first"
            yield f"languages, {batch}, {sort}: {measure} {share(right[sort], asked[sort])}"


PARTS = {"blocks": blocks, "questions": questions, "languages": languages}
