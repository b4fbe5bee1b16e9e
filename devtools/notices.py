"""The licence notices of all that a package holds and others made."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from devtools.home import ROOT, DevError

PROGRAMS = ["memory", "memory-server"]
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)([-_.].*)?", re.IGNORECASE)
VENDORED = ROOT / "crates" / "server" / "console" / "vendor"
# For what comes with no licence file: how each licence opens, and other words that tell it among the crates' files.
STANDARD_TEXTS = {
    "Apache-2.0": ["Apache License", "END OF TERMS AND CONDITIONS", "[yyyy]"],
    "MIT": ["Permission is hereby granted, free of charge", "The above copyright notice"],
    "ISC": ["Permission to use, copy, modify", "provided that the above"],
    "BSD-3-Clause": ["Redistribution and use in source and binary forms", "Neither the name"],
}

Crate = dict[str, Any]


def output(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def compiled_crates() -> list[Crate]:
    """Other people's crates whose code is in the programs, which leaves out those that only run in the build."""
    tree = ["cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]
    linked = {tuple(line.split()[:2]) for name in PROGRAMS for line in output(*tree, "-p", name).splitlines()}
    host = output("rustc", "--print=host-tuple").strip()
    known = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", host))
    return [
        crate for crate in known["packages"] if crate["source"] and (crate["name"], f"v{crate['version']}") in linked
    ]


def licence_texts(crate: Crate) -> set[str]:
    files = Path(crate["manifest_path"]).parent.rglob("*")
    wanted = (file for file in files if LICENCE_FILE.fullmatch(file.name) and file.suffix != ".rs" and file.is_file())
    return {file.read_text(encoding="utf-8", errors="replace").strip() for file in wanted}


def credit(crate: Crate) -> str:
    makers = ", ".join(crate["authors"]) or crate["repository"] or "its authors"
    return f"{crate['name']} {crate['version']} ({crate['license']}), by {makers}"


def standard_text(licence: str, texts: list[str]) -> str:
    """Without the copyright line of the crate that it is taken from."""
    marks = STANDARD_TEXTS[licence]
    return min((text[text.index(marks[0]) :] for text in texts if all(mark in text for mark in marks)), key=len)


def section(title: str, text: str) -> str:
    return f"{'=' * 100}\n{title}\n{'=' * 100}\n\n{text.strip()}\n"


def of_models() -> str:
    """The manual's own table and credits, so that there is one list."""
    manual = (ROOT / "docs" / "models.md").read_text(encoding="utf-8")
    return manual[manual.index("| Use |") : manual.index("\n## ")]


def notices() -> str:
    users: defaultdict[str, list[str]] = defaultdict(list)
    bare = []
    for crate in compiled_crates():
        texts = licence_texts(crate)
        if not texts and not any(licence in crate["license"] for licence in STANDARD_TEXTS):
            raise DevError(f"{crate['name']} has no licence file, and {crate['license']} is not in devtools/notices.py")
        bare += [] if texts else [credit(crate)]
        for text in sorted(texts):
            users[text].append(credit(crate))
    graph = [(VENDORED / name).read_text(encoding="utf-8") for name in ("README.md", "force-graph.LICENSE")]
    parts = [
        "memory includes the work of others, under these licences. The standard texts are at the end.\n",
        section(
            "The models. Each was changed: quantised and, for the readers and judges, trained further", of_models()
        ),
        section("In the console", "\n".join(graph)),
        section("Rust's standard library", "Copyright The Rust Project Contributors, under MIT OR Apache-2.0."),
        section("Rust crates that come without a licence file", "\n".join(bare)),
        *(section("\n".join(credits), text) for text, credits in users.items()),
        *(
            section(f"The standard text of {licence}", standard_text(licence, list(users)))
            for licence in STANDARD_TEXTS
        ),
    ]
    return "\n".join(parts)
