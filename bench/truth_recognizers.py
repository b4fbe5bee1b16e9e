"""Scores event_at and event_until on the date and daterange specs of Microsoft Recognizers-Text."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from bench.harness import Connection
from bench.truth_cases import VERSIONS, share
from devtools.home import DevError

# A first and a last day, either of which may be open.
Days = tuple[date | None, date | None]
Resolution = dict[str, date | None]

TYPES = {"datetimeV2.date", "datetimeV2.daterange"}


def day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def resolutions(spec: dict[str, Any]) -> list[Resolution]:
    """Those that name a day. A spec may list a past and a future one, and leaves seasons and fiscal years open."""
    results = [result for result in spec.get("Results", []) if result.get("TypeName") in TYPES]
    values = [value for result in results for value in (result.get("Resolution") or {}).get("values", [])]
    days = [{field: day(value.get(field, "")) for field in ("value", "start", "end")} for value in values]
    return [resolution for resolution in days if any(resolution.values())]


def matches(answer: Days, resolution: Resolution) -> bool:
    """The specs end "3 to 12 May" on the 12th but "May" on 1 June, so an end may be our last day or the next."""
    first, last = answer
    if resolution["value"]:
        return first == resolution["value"]
    return first == resolution["start"] and resolution["end"] in (last, last and last + timedelta(days=1))


def includes_last_unit(answer: Days, resolution: Resolution) -> bool:
    """The specs end "August to October" as October begins, and we as it ends."""
    (first, last), end = answer, resolution["end"]
    if not (first and last and end) or first != resolution["start"] or end.day != 1:
        return False
    after = last + timedelta(days=1)
    return after.day == 1 and (after.year - end.year) * 12 + after.month - end.month in (1, 3, 12)


def overlaps(answer: Days, resolution: Resolution) -> bool:
    """Such as where "late July" begins, or whether a deadline has a start."""
    start, end = (resolution["value"] or resolution[field] for field in ("start", "end"))
    return max(answer[0] or date.min, start or date.min) <= min(answer[1] or date.max, end or date.max)


def outcome(answer: Days, expected: list[Resolution]) -> str:
    if any(matches(answer, resolution) for resolution in expected):
        return "exact"
    if answer == (None, None):
        return "unresolved"
    if any(includes_last_unit(answer, resolution) for resolution in expected):
        return "last unit"
    return "overlapping" if any(overlaps(answer, resolution) for resolution in expected) else "wrong"


def recognizers(db: Connection, folder: Path, misses: bool) -> Iterator[str]:
    file = folder / "DateTimeModel.json"
    if not file.exists():
        raise DevError(f"{file} does not exist")
    specs = list(enumerate(json.loads(file.read_text("utf-8-sig"))))
    for batch, part in (("tuned on", [spec for spec in specs if spec[0] % 4 != 3]), ("held out", specs[3::4])):
        counts: Counter[str] = Counter()
        for number, spec in part:
            expected, reference = resolutions(spec), spec.get("Context", {}).get("ReferenceDateTime")
            if not expected or not reference:
                continue
            container, said_at = f"recognizers:{number}", datetime.fromisoformat(reference[:19]).replace(tzinfo=UTC)
            db.execute("SELECT mem_add(%s, %s, said_at => %s)", [container, spec["Input"], said_at])
            (memory,) = db.execute(VERSIONS, [container]).fetchall()
            answer = (memory.event_at and memory.event_at.date(), memory.event_until and memory.event_until.date())
            counts[result := outcome(answer, expected)] += 1
            if misses and batch == "tuned on" and result != "exact":
                wanted = ", ".join(str(r["value"] or f"{r['start']}..{r['end']}") for r in expected)
                yield f"  {result}: {said_at:%a %F} {spec['Input']} => {answer[0]}..{answer[1]}, not {wanted}"
        yield (
            f"Recognizers-Text, {batch}: exact {share(counts['exact'], counts.total())}; "
            f"unresolved {counts['unresolved']}; keeping a range's last month or year {counts['last unit']}; "
            f"otherwise overlapping the spec's period {counts['overlapping']}; outside it {counts['wrong']}"
        )
