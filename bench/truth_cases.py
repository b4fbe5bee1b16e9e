"""Scores the files in bench/cases."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from bench.harness import Connection

CASES = Path(__file__).parent / "cases"
# Nothing was tuned on these, and their rows are never printed.
HELD_OUT = {"supersession-15", "dates-3"}
SAID_AT = datetime(2026, 3, 11, 10, tzinfo=UTC)

INGEST = "SELECT mem_ingest(%s, %s, said_at => %s)"
VERSIONS = "SELECT * FROM memory.versions WHERE container = %s ORDER BY created_at, id"


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "0 of 0"


def batches(kind: str) -> Iterator[tuple[str, list[Path]]]:
    files = sorted(CASES.glob(f"{kind}-*"))
    yield "tuned on", [file for file in files if file.stem not in HELD_OUT]
    if held_out := [file for file in files if file.stem in HELD_OUT]:
        yield "held out", held_out


def rows(files: list[Path]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row, with the name of a container of its own."""
    for file in files:
        with file.open(encoding="utf-8", newline="") as lines:
            for number, row in enumerate(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""), 2):
                yield f"{file.stem}:{number}", row


def supersession_outcome(db: Connection, container: str, row: dict[str, str]) -> str:
    (first,) = db.execute(INGEST, [container, row["first"], SAID_AT - timedelta(days=30)]).fetchall()[0]
    db.execute(INGEST, [container, row["second"], SAID_AT])
    versions = db.execute(VERSIONS, [container]).fetchall()
    old = [v for v in versions if v.document_id == first and row["first_word"].lower() in v.content.lower()]
    has_new = any(v.is_latest and row["second_word"].lower() in v.content.lower() for v in versions)
    if not old:
        return "not stored"
    if row["verdict"] == "update":
        return "right" if has_new and not any(v.is_latest for v in old) else "missed"
    if not any(v.is_latest for v in old):
        return "retired"
    return "right" if has_new else "not stored"


def supersession(db: Connection, misses: bool) -> Iterator[str]:
    for batch, files in batches("supersession"):
        outcomes: dict[str, Counter[str]] = {"update": Counter(), "keep": Counter()}
        for container, row in rows(files):
            outcome = supersession_outcome(db, container, row)
            outcomes[row["verdict"]][outcome] += 1
            if misses and batch == "tuned on" and outcome != "right":
                yield f"  {container} {outcome}: {row['first']} / {row['second']}"
        update, keep = outcomes["update"], outcomes["keep"]
        yield (
            f"supersession, {batch}: updates caught {share(update['right'], update.total())}; "
            f"true facts wrongly retired {share(keep['retired'], keep.total())}; "
            f"compatible pairs with a fact not stored {share(keep['not stored'], keep.total())}"
        )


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


def dates(db: Connection, misses: bool) -> Iterator[str]:
    for batch, files in batches("dates"):
        results = [(row, is_dated_right(db, container, row)) for container, row in rows(files)]
        if misses and batch == "tuned on":
            yield from (f"  {' | '.join(row.values())}" for row, is_right in results if not is_right)
        yield f"dates, {batch}: right {share(sum(is_right for _, is_right in results), len(results))}"


PREVIEW = """
SELECT coalesce(s.document_id, c.document_id)
FROM mem_forget_matching(%(container)s, %(query)s) f
LEFT JOIN memory.sources s ON (s.container, s.memory_id) = (%(container)s, f.id)
LEFT JOIN memory.chunks c ON (c.container, c.id) = (%(container)s, f.id)
"""


def topics(db: Connection, misses: bool) -> Iterator[str]:
    """Each statement is a document. It counts as taken if any memory or any words of it are."""
    for batch, files in batches("topics"):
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
                if misses and batch == "tuned on":
                    for document in taken ^ wanted:
                        fault = "took" if document in taken else "left"
                        yield f"  {topic['query']}: {fault} {statements[document]['text']}"
        for kind, count in {"all": counts["named"] + counts["described"], **counts}.items():
            yield (
                f"topics, {batch}, {kind} ({count['topics']}): precision {share(count['right'], count['taken'])}; "
                f"recall {share(count['right'], count['wanted'])}"
            )
