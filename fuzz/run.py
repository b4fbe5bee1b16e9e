"""Fuzzes one of our parsers with libFuzzer, on stable Rust: `python3 fuzz/run.py layout [CPU seconds]`.

The corpus starts from the tests' string literals and cases. It is kept, with any failing input, under target/fuzz.
"""

import hashlib
import os
import re
import resource
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "fuzz"
COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"]
LITERAL = re.compile(r'r#"(.*?)"#|json!\((.*?)\);|"((?:[^"\\]|\\.){12,})"', re.DOTALL)
# For each target, the crates whose tests seed it and the longest input.
TARGETS = {
    "dates": (["time"], 256),
    "files": (["import", "input"], 4096),
    "grammar": (["language", "read"], 512),
    "layout": (["input"], 4096),
    "messages": (["input", "core"], 4096),
    "secrets": (["secrets"], 2048),
}


def examples(crate: str) -> Iterator[str]:
    for source in (ROOT / "crates" / crate).rglob("*.rs"):
        tests = source.read_text() if "tests" in source.parts else source.read_text().partition("#[cfg(test)]")[2]
        for raw, json, escaped in LITERAL.findall(tests):
            for escape, character in {"\\n": "\n", "\\r": "\r", "\\t": "\t", '\\"': '"'}.items():
                escaped = escaped.replace(escape, character)
            yield raw or json or escaped
    for cases in (ROOT / "crates" / crate).glob("tests/*.tsv"):
        yield from (line.split("\t")[0] for line in cases.read_text().splitlines())


def main(name: str, seconds: str = "600") -> int:
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    flags = " ".join(["-Cpasses=sancov-module", *(f"-Cllvm-args=-sanitizer-coverage-{flag}" for flag in COVERAGE)])
    build = ["cargo", "build", "--release", "--target", host, "--target-dir", str(WORK), "--bin", name]
    subprocess.run(build, cwd=ROOT / "fuzz", env=os.environ | {"RUSTFLAGS": flags}, check=True)

    crates, longest = TARGETS[name]
    (WORK / name).mkdir(exist_ok=True)
    for text in (text.encode() for crate in crates for text in examples(crate)):
        (WORK / name / hashlib.sha1(text).hexdigest()).write_bytes(text)

    # libFuzzer's own limit is on the clock, which says little on a busy machine.
    resource.setrlimit(resource.RLIMIT_CPU, (int(seconds), resource.RLIM_INFINITY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    options = [f"-max_len={longest}", "-timeout=120", f"-artifact_prefix={name}-"]
    status = subprocess.run([WORK / host / "release" / name, *options, name], cwd=WORK).returncode
    return 0 if status == -signal.SIGXCPU else status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
