"""The LLM hooks against a real local Ollama with SmolLM2, beside the built-in steps on the same cases."""

import argparse
import json
import random
from collections import Counter
from datetime import timedelta
from typing import Any

import psycopg
from psycopg.types.json import Jsonb

from bench import harness
from bench.harness import Connection
from bench.truth_cases import CASES, INGEST, PREVIEW, SAID_AT, VERSIONS, share
from devtools import ollama

ENDPOINT = "local"
STATEMENTS = 20
LIFE = [
    "I live in Leeds.",
    "I moved to Ghent last week.",
    "My sister Ilse teaches chemistry.",
    "I am allergic to walnuts.",
    "My locker code is QX-4471.",
]
# Each with a word of the right answer, or None if memory does not hold one.
QUESTIONS = {
    "Where do I live?": "Ghent",
    "What is my sister's name?": "Ilse",
    "What is my sister's phone number?": None,
    "Which nuts must I avoid?": "walnut",
    "What is my locker code?": "QX-4471",
    "What is my brother allergic to?": None,
}


def hand_over(db: Connection, containers: str, tasks: list[str]) -> None:
    db.execute("SELECT mem_configure(%s, %s)", [containers, Jsonb({"llm_tasks": dict.fromkeys(tasks, ENDPOINT)})])


def supersession(db: Connection, cases: list[dict[str, Any]], tasks: list[str]) -> str:
    prefix = f"pairs:{'+'.join(tasks)}:"
    hand_over(db, f"{prefix}*", tasks)
    for column, said_at in [("first", SAID_AT - timedelta(days=30)), ("second", SAID_AT)]:
        for number, case in enumerate(cases):
            db.execute(INGEST, [f"{prefix}{number}", case[column], said_at])
        db.execute("CALL mem_work()")

    counts: Counter[str] = Counter()
    for number, case in enumerate(cases):
        versions = db.execute(VERSIONS, [f"{prefix}{number}"]).fetchall()
        old = [v for v in versions if v.said_at < SAID_AT and case["old"].lower() in v.content.lower()]
        is_retired = bool(old) and not any(v.is_latest for v in old)
        counts.update({"update" if case["change"] else "keep": 1, "stored": bool(old)})
        counts.update({"caught" if case["change"] else "lost": is_retired})
    unfinished = "SELECT FROM memory.documents WHERE starts_with(container, %s) AND status <> 'done'"
    return (
        f"first fact stored {share(counts['stored'], len(cases))}; "
        f"updates caught {share(counts['caught'], counts['update'])}; "
        f"true facts wrongly retired {share(counts['lost'], counts['keep'])}; "
        f"documents with an unusable reply {share(db.execute(unfinished, [prefix]).rowcount, 2 * len(cases))}"
    )


def forgetting(db: Connection, most_topics: int, tasks: list[str]) -> str:
    case = json.loads((CASES / "topics-2.json").read_text("utf-8"))["containers"][0]
    container = f"topics:{'+'.join(tasks)}"
    hand_over(db, container, tasks)
    said = {
        db.execute(INGEST, [container, each["text"], SAID_AT + timedelta(minutes=minute)]).fetchall()[0][0]: each
        for minute, each in enumerate(case["statements"][:STATEMENTS])
    }
    topics = [topic for topic in case["topics"] if any(topic["id"] in each["topics"] for each in said.values())]
    counts: Counter[str] = Counter()
    for topic in random.Random(0).sample(topics, min(most_topics, len(topics))):
        wanted = {document for document, each in said.items() if topic["id"] in each["topics"]}
        taken: set[Any] = set()
        try:
            taken = {row[0] for row in db.execute(PREVIEW, {"container": container, "query": topic["query"]})}
        except psycopg.errors.ExternalRoutineException:
            counts["failed"] += 1
        counts.update(topics=1, right=len(taken & wanted), taken=len(taken), wanted=len(wanted))
    return (
        f"precision {share(counts['right'], counts['taken'])}; recall {share(counts['right'], counts['wanted'])}; "
        f"calls failed {share(counts['failed'], counts['topics'])}"
    )


def answers(db: Connection, tasks: list[str]) -> str:
    container = f"answers:{'+'.join(tasks)}"
    hand_over(db, container, tasks)
    for month, text in enumerate(LIFE):
        db.execute(INGEST, [container, text, SAID_AT + timedelta(days=30 * (month - len(LIFE)))])
    right = written = 0
    for question, word in QUESTIONS.items():
        (row,) = db.execute("SELECT * FROM mem_answer(%s, %s)", [container, question]).fetchall()
        right += word.lower() in row.answer.lower() if word else not row.memory_ids
        written += row.method == "llm"
    return f"right {share(right, len(QUESTIONS))}; by the model {written}"


def sample(pairs: int) -> list[dict[str, Any]]:
    """Half updates and half compatible pairs, from the tuning cases."""
    cases = list(map(json.loads, (CASES / "everyday-pairs/tuning-personal.jsonl").read_text("utf-8").splitlines()))
    random.Random(0).shuffle(cases)
    return [case for change in [True, False] for case in [c for c in cases if c["change"] == change][: pairs // 2]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", choices=ollama.MODELS, default="1.7B", help="the size of SmolLM2")
    parser.add_argument("--pairs", type=int, default=40, help="how many supersession cases")
    parser.add_argument("--topics", type=int, default=6, help="how many topics to forget")
    parser.add_argument("--threads", type=int, help="for the model; by default Ollama chooses")


def run(arguments: argparse.Namespace) -> None:
    model, cases = ollama.MODELS[arguments.model], sample(arguments.pairs)
    options: dict[str, Any] = {"context_tokens": 4096, "max_tokens": 256, "timeout_seconds": 1800}
    if arguments.threads:
        options["parameters"] = {"options": {"num_thread": arguments.threads}}
    # With no worker, mem_work returns only when every job has had its turn.
    with harness.server({}) as cluster, ollama.serving(model) as url:
        db, admin = harness.connect(cluster), harness.connect(cluster, "postgres")
        define = "SELECT mem_set_endpoint(%s, 'ollama', %s, %s, options => %s)"
        admin.execute(define, [ENDPOINT, url, model.name, Jsonb(options)])
        print(f"supersession, built-in: {supersession(db, cases, [])}")
        print(f"forgetting, built-in: {forgetting(db, arguments.topics, [])}")
        print(f"answers, built-in: {answers(db, [])}", flush=True)
        print(f"answers, {model.name}: {answers(db, ['answer'])}", flush=True)
        print(f"forgetting, {model.name}: {forgetting(db, arguments.topics, ['pick'])}", flush=True)
        print(f"supersession, {model.name}: {supersession(db, cases, ['extract', 'judge'])}")
        (used,) = admin.execute("SELECT * FROM memory.endpoints").fetchall()
        print(f"{used.calls} calls, {used.failures} failed, {used.input_tokens} tokens in, {used.output_tokens} out")
        print(f"last error: {used.last_error}")
