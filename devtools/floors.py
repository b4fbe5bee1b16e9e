"""Checks that each module of `src/` uses only those on the floors below it."""

import re
from collections.abc import Iterator
from pathlib import Path

from devtools.home import ROOT, DevError

# From the ground up. A module may use those before it, and no other.
FLOORS = [
    ["pg"],
    ["config", "model", "store", "access"],
    ["jobs", "endpoints", "search", "write"],
    ["graph", "evolve", "forgetting", "matching", "prompts", "transfer", "follow", "llm"],
    ["worker", "api"],
]
ORDER = [module for floor in FLOORS for module in floor]


def used_modules(code: str, depth: int) -> set[str]:
    """The modules that a file names through `crate::`, or through as many `super::` as it is deep."""
    code = re.sub(r"//.*", "", code)
    root = rf"(?:\bcrate::|(?<!super::)(?:super::){{{depth}}})"
    used = set(re.findall(rf"{root}(\w+)", code))
    for group in re.findall(rf"{root}\{{([^;]*)\}};", code):
        used.update(re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group)))
    return used & set(ORDER)


def violations(source: Path) -> Iterator[str]:
    for file in sorted(source.rglob("*.rs")):
        path = file.relative_to(source)
        module = path.parts[0].removesuffix(".rs")
        if module == "lib":
            continue
        if module not in ORDER:
            yield f"src/{path}: `{module}` is on no floor of devtools/floors.py"
            continue
        depth = len(path.parts) - (path.name == "mod.rs")
        for used in sorted(used_modules(file.read_text(), depth)):
            if ORDER.index(used) > ORDER.index(module):
                yield f"src/{path}: `{module}` uses `{used}`, which is above it"


def check() -> None:
    if found := list(violations(ROOT / "src")):
        raise DevError("\n".join([*found, "Queue a job or return what changed instead; see docs/architecture.md."]))
