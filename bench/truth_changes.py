"""Whether changes are caught and true facts kept, on the pairs and histories in bench/cases."""

import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from psycopg.types.json import Jsonb

from bench.harness import Connection
from bench.truth_cases import CASES, INGEST, SAID_AT, Scope, share

SAID_IN = """
SELECT v.content, v.is_latest, v.contested_by IS NOT NULL AS is_contested, s.document_id, s.said_at
FROM memory.versions v JOIN memory.sources s ON (s.container, s.memory_id) = (v.container, v.id)
WHERE v.container = %s AND NOT v.is_inference ORDER BY s.said_at, v.created_at
"""
CONTEXT_LINE = re.compile(r"- \[(\d{4}-\d\d-\d\d)")


def batches(folder: str, scope: Scope) -> Iterator[tuple[str, list[Path]]]:
    yield "tuned on", sorted((CASES / folder).glob("tuning-*"))
    if scope.held_out:
        yield "held out", sorted((CASES / folder).glob("test-*"))


def holds(text: str, phrase: str) -> bool:
    return phrase.casefold().replace("’", "'") in text.casefold().replace("’", "'")


def fate(memories: list[Any], phrase: str) -> str:
    """Of the memories that hold the phrase, the one that fared best."""
    current = [memory for memory in memories if holds(memory.content, phrase) and memory.is_latest]
    if current:
        return "contested" if all(memory.is_contested for memory in current) else "current"
    return "retired" if any(holds(memory.content, phrase) for memory in memories) else "not stored"


def pairs(db: Connection, scope: Scope) -> Iterator[str]:
    for folder in ("everyday-pairs", "oblique-pairs"):
        yield from pairs_in(db, folder, scope)


def pairs_in(db: Connection, folder: str, scope: Scope) -> Iterator[str]:
    for batch, files in batches(folder, scope):
        fates: defaultdict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
        for file in files:
            for number, case in enumerate(map(json.loads, file.read_text("utf-8").splitlines()), 1):
                container = f"{folder}:{file.stem}:{number}"
                (first,) = db.execute(INGEST, [container, case["first"], SAID_AT - timedelta(days=30)]).fetchall()[0]
                db.execute(INGEST, [container, case["second"], SAID_AT])
                memories = db.execute(SAID_IN, [container]).fetchall()
                outcome = fate([memory for memory in memories if memory.document_id == first], case["old"])
                fates["other languages" if "language" in case else "English", case["change"]][outcome] += 1
                if scope.misses and batch == "tuned on" and outcome != ("retired" if case["change"] else "current"):
                    made = [memory.content for memory in memories]
                    yield f"  {container} {case['change']}, {outcome}: {case['first']!r} {case['second']!r} {made}"
        for language in ("English", "other languages"):
            changes, kept = fates[language, True], fates[language, False]
            yield (
                f"{folder}, {batch}, {language}: changes retired {share(changes['retired'], changes.total())}, "
                f"retired or contested {share(changes['retired'] + changes['contested'], changes.total())}, "
                f"never stored {changes['not stored']}; true facts lost {share(kept['retired'], kept.total())}, "
                f"contested {kept['contested']}, never stored {kept['not stored']}"
            )


def load_history(db: Connection, file: Path) -> tuple[str, dict[str, Any]]:
    """Each day is one conversation."""
    container, history = f"history:{file.stem}", json.loads(file.read_text("utf-8"))
    if not db.execute("SELECT FROM memory.containers WHERE container = %s", [container]).rowcount:
        for day, turns in itertools.groupby(history["messages"], key=lambda message: message[0]):
            messages = Jsonb([{"role": role, "content": content} for _, role, content in turns])
            db.execute("SELECT mem_ingest_messages(%s, %s, said_at => %s)", [container, messages, f"{day}T12:00Z"])
    return container, history


def day_of_change(history: dict[str, Any], change: dict[str, Any]) -> str:
    """When the present value was first given, once every outdated one had been."""
    said = [(day, content) for day, role, content in history["messages"] if role == "user"]
    last_old = max(next(day for day, content in said if holds(content, old)) for old in change["old"])
    return str(next((day for day, content in said if day > last_old and holds(content, change["new"])), last_old))


def outdated_lines(block: str, history: dict[str, Any], change: dict[str, Any]) -> list[str]:
    changed = day_of_change(history, change)
    earlier = [line for line in block.splitlines() if (said := CONTEXT_LINE.match(line)) and said[1] < changed]
    unmarked = [line for line in earlier if "possibly outdated" not in line]
    return [line for line in unmarked if any(holds(line, old) for old in change["old"])]


def histories(db: Connection, scope: Scope) -> Iterator[str]:
    for batch, files in batches("histories", scope):
        counts: Counter[str] = Counter()
        fates: dict[str, Counter[str]] = {"lasting": Counter(), "repeated": Counter()}
        for container, history in (load_history(db, file) for file in files):
            faults = []
            asked_at = f"{date.fromisoformat(history['messages'][-1][0]) + timedelta(days=1)}T12:00Z"
            for change in history["changes"]:
                asking = [container, change["question"], Jsonb({"asked_at": asked_at})]
                (block,) = db.execute("SELECT mem_context(%s, %s, options => %s)", asking).fetchall()[0]
                hits = db.execute("SELECT content FROM mem_search(%s, %s, 1, asked_at => %s)", [*asking[:2], asked_at])
                best = "".join(hit.content for hit in hits)
                outdated, is_first = outdated_lines(block, history, change), holds(best, change["new"])
                counts.update(changes=1, outdated=bool(outdated), first=is_first)
                faults += [f"outdated, for {change['new']!r}: {line}" for line in outdated]
                faults += [] if is_first else [f"first for {change['question']!r}, not {change['new']!r}: {best}"]
            memories = db.execute(SAID_IN, [container]).fetchall()
            phrases = {"lasting": [fact["answer"] for fact in history["lasting"]], "repeated": history["repeated"]}
            for sort, phrase in [(name, each) for name, listed in phrases.items() for each in listed]:
                fates[sort][outcome := fate(memories, phrase)] += 1
                faults += [] if outcome == "current" else [f"{sort}, {outcome}: {phrase}"]
            if scope.misses and batch == "tuned on":
                yield from (f"  {container} {fault}" for fault in faults)
        lasting, repeated = fates["lasting"], fates["repeated"]
        yield (
            f"histories, {batch}: "
            f"an outdated value unmarked in the context {share(counts['outdated'], counts['changes'])}; "
            f"present answer first {share(counts['first'], counts['changes'])}; "
            f"lasting facts lost {share(lasting['retired'], lasting.total())}, never stored {lasting['not stored']}; "
            f"repeated events retired {share(repeated['retired'], repeated.total() - repeated['not stored'])}"
        )
