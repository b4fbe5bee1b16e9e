"""Rank and score on plain questions about short chats and one-line facts. The cases are in everyday_cases/.

In those files `= name [speaker] [held-out]` opens a container and `@ date` a document. `? question => answer` is
answered by a row with a word that starts as `answer` does; with no answer, nothing stored answers it. `{I|Ann}` gives
the first and the third person.
"""

import argparse
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from psycopg.types.json import Jsonb

from bench import harness
from bench.harness import Connection

CASES = Path(__file__).with_name("everyday_cases")
ASKED_AT = "2026-11-01"
FIRST, THIRD = 1, 2
CONFIDENT, UNRELATED = 0.6, 0.3


@dataclass(frozen=True)
class Form:
    """One way to store a file's containers and to ask about them."""

    title: str
    file: str
    function: str
    said_in: int
    asked_in: int
    names_speaker: bool = False


FORMS = [
    Form("chats between named people", "chats", "mem_ingest_messages", FIRST, THIRD),
    Form("assistant chats, asked as I", "assistant", "mem_ingest_messages", FIRST, FIRST),
    Form("assistant chats with a speaker, asked as I", "assistant", "mem_ingest_messages", FIRST, FIRST, True),
    Form("assistant chats with a speaker, asked by name", "assistant", "mem_ingest_messages", FIRST, THIRD, True),
    Form("mem_add, asked as I", "facts", "mem_add", FIRST, FIRST),
    Form("mem_add, asked by name", "facts", "mem_add", THIRD, THIRD),
    Form("mem_ingest, asked as I", "facts", "mem_ingest", FIRST, FIRST),
    Form("mem_ingest, asked by name", "facts", "mem_ingest", THIRD, THIRD),
    Form("mem_ingest with a speaker, asked by name", "facts", "mem_ingest", FIRST, THIRD, True),
]


@dataclass
class Container:
    speaker: str | None
    held_out: bool
    documents: list[tuple[str, list[str]]] = field(default_factory=list)
    questions: list[tuple[str, str]] = field(default_factory=list)


def in_person(line: str, person: int) -> str:
    return re.sub(r"\{(.*?)\|(.*?)\}", lambda both: both[person], line)


def containers(form: Form) -> list[Container]:
    found: list[Container] = []
    for line in (CASES / f"{form.file}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("="):
            words = line.split()
            found.append(Container(words[2] if form.names_speaker else None, words[-1] == "held-out"))
        elif line.startswith("@"):
            found[-1].documents.append((line[2:], []))
        elif line.startswith("?"):
            question, _, answer = in_person(line[2:], form.asked_in).partition(" => ")
            found[-1].questions.append((question, answer))
        elif line and not line.startswith("#"):
            found[-1].documents[-1][1].append(in_person(line, form.said_in))
    return found


def message(line: str) -> dict[str, str]:
    who, content = line.split(": ", 1)
    return {"content": content} | ({"role": who} if who in ("user", "assistant") else {"role": "user", "name": who})


def store(db: Connection, name: str, form: Form, container: Container) -> None:
    for at, lines in container.documents:
        for content in [Jsonb(list(map(message, lines)))] if form.function == "mem_ingest_messages" else lines:
            if form.function == "mem_add":
                db.execute("SELECT mem_add(%s, %s, said_at => %s)", [name, content, at])
            else:
                statement = f"SELECT {form.function}(%s, %s, said_at => %s, speaker => %s)"
                db.execute(statement, [name, content, at, container.speaker])


def outcomes(db: Connection, name: str, container: Container, verbose: bool) -> Iterator[tuple[str, bool]]:
    search = "SELECT content, score FROM mem_search(%s, %s, asked_at => %s, include_forgotten => true)"
    for question, answer in container.questions:
        hits = db.execute(search, [name, question, ASKED_AT]).fetchall()
        if answer:
            right = [hit for hit in hits if re.search(rf"\b{re.escape(answer)}", hit.content, re.IGNORECASE)]
            checks = {"first": right[:1] == hits[:1], "in 10": bool(right)}
            checks[f"over {CONFIDENT}"] = any(hit.score >= CONFIDENT for hit in right)
        else:
            checks = {f"no answer, under {UNRELATED}": all(hit.score < UNRELATED for hit in hits)}
        if verbose and not all(checks.values()):
            print(f"    {question}", *(f"{hit.score:.2f} {hit.content}" for hit in hits[:3]), sep="\n        ")
        yield from checks.items()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--verbose", action="store_true", help="show the questions that fail, unless they are held out")


def run(arguments: argparse.Namespace) -> None:
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    with harness.server() as cluster, harness.connect(cluster) as db:
        for form in FORMS:
            for number, container in enumerate(containers(form)):
                name, half = f"{form.title} {number}", "held out" if container.held_out else "tuned on"
                store(db, name, form, container)
                for check, passed in outcomes(db, name, container, arguments.verbose and not container.held_out):
                    results[f"{half}: {form.title}"][check].append(passed)
                    results[f"{half}, in all"][check].append(passed)
    for title, checks in sorted(results.items()):
        shares = (f"{check} {statistics.mean(passed):.2f} of {len(passed)}" for check, passed in checks.items())
        print(f"{title:<56}", "; ".join(shares))
