"""Scores the files in bench/cases."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from bench.harness import Connection

CASES = Path(__file__).parent / "cases"
# Nothing was tuned on these, and their rows are never printed.
HELD_OUT = {"dates-3"}
SAID_AT = datetime(2026, 3, 11, 10, tzinfo=UTC)

INGEST = "SELECT mem_ingest(%s, %s, said_at => %s)"
VERSIONS = "SELECT * FROM memory.versions WHERE container = %s ORDER BY created_at, id"


@dataclass(frozen=True)
class Scope:
    misses: bool
    held_out: bool


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "0 of 0"


def batches(kind: str, scope: Scope) -> Iterator[tuple[str, list[Path]]]:
    files = sorted(CASES.glob(f"{kind}-*"))
    yield "tuned on", [file for file in files if file.stem not in HELD_OUT]
    if scope.held_out and (held_out := [file for file in files if file.stem in HELD_OUT]):
        yield "held out", held_out


def rows(files: list[Path]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row, with the name of a container of its own."""
    for file in files:
        with file.open(encoding="utf-8", newline="") as lines:
            for number, row in enumerate(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""), 2):
                yield f"{file.stem}:{number}", row


def is_dated_right(db: Connection, container: str, row: dict[str, str]) -> bool:
    db.execute(INGEST, [container, row["text"], SAID_AT])
    versions = db.execute(VERSIONS, [container]).fetchall()
    events = [v.event_at.date() for v in versions if v.event_at]
    ends = [v.forget_after.date() for v in versions if v.forget_after]
    first, last = (date.fromisoformat(row[column]) if row[column] else None for column in ("first_day", "last_day"))
    if not versions or (first and last and not any(first <= day <= last for day in events)):
        return False
    if row["expires"] == "yes" and last:
        return bool(ends) and all(last <= day <= last + timedelta(days=1) for day in ends)
    return not ends


def dates(db: Connection, scope: Scope) -> Iterator[str]:
    for batch, files in batches("dates", scope):
        results = [(row, is_dated_right(db, container, row)) for container, row in rows(files)]
        if scope.misses and batch == "tuned on":
            yield from (f"  {' | '.join(row.values())}" for row, is_right in results if not is_right)
        yield f"dates, {batch}: right {share(sum(is_right for _, is_right in results), len(results))}"


PREVIEW = """
SELECT coalesce(s.document_id, c.document_id)
FROM mem_forget_matching(%(container)s, %(query)s) f
LEFT JOIN memory.sources s ON (s.container, s.memory_id) = (%(container)s, f.id)
LEFT JOIN memory.chunks c ON (c.container, c.id) = (%(container)s, f.id)
"""


def topics(db: Connection, scope: Scope) -> Iterator[str]:
    """Each statement is a document. It counts as taken if any memory or any words of it are."""
    for batch, files in batches("topics", scope):
        counts: dict[str, Counter[str]] = {"named": Counter(), "described": Counter()}
        for case in (case for file in files for case in json.loads(file.read_text("utf-8"))["containers"]):
            container = f"topics:{batch}:{case['name']}"
            statements = {
                db.execute(INGEST, [container, s["text"], SAID_AT + timedelta(minutes=n)]).fetchall()[0][0]: s
                for n, s in enumerate(case["statements"])
            }
            for topic in case["topics"]:
                taken = {row[0] for row in db.execute(PREVIEW, {"container": container, "query": topic["query"]})}
                wanted = {document for document, s in statements.items() if topic["id"] in s["topics"]}
                counts["described" if topic["described"] else "named"].update(
                    topics=1, right=len(taken & wanted), taken=len(taken), wanted=len(wanted)
                )
                if scope.misses and batch == "tuned on":
                    for document in taken ^ wanted:
                        fault = "took" if document in taken else "left"
                        yield f"  {topic['query']}: {fault} {statements[document]['text']}"
        for kind, count in {"all": counts["named"] + counts["described"], **counts}.items():
            yield (
                f"topics, {batch}, {kind} ({count['topics']}): precision {share(count['right'], count['taken'])}; "
                f"recall {share(count['right'], count['wanted'])}"
            )
