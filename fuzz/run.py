"""Fuzzes one of our parsers with libFuzzer, on stable Rust: `python3 fuzz/run.py layout [seconds]`.

The corpus starts from the string literals of the tests. It is kept, with any failing input, under target/fuzz.
"""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "fuzz"
COVERAGE = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"]
LITERAL = re.compile(r'r#"(.*?)"#|json!\((.*?)\);|"((?:[^"\\]|\\.){12,})"', re.DOTALL)


def seed(corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for crate in ["import", "input", "secrets"]:
        for source in (ROOT / "crates" / crate / "tests").glob("*.rs"):
            for raw, json, escaped in LITERAL.findall(source.read_text()):
                for escape, character in {"\\n": "\n", "\\r": "\r", "\\t": "\t", '\\"': '"'}.items():
                    escaped = escaped.replace(escape, character)
                text = (raw or json or escaped).encode()
                (corpus / hashlib.sha1(text).hexdigest()).write_bytes(text)


def main(name: str, seconds: str = "600") -> int:
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    flags = " ".join(["-Cpasses=sancov-module", *(f"-Cllvm-args=-sanitizer-coverage-{flag}" for flag in COVERAGE)])
    build = ["cargo", "build", "--release", "--target", host, "--target-dir", str(WORK), "--bin", name]
    subprocess.run(build, cwd=ROOT / "fuzz", env=os.environ | {"RUSTFLAGS": flags}, check=True)
    seed(WORK / name)
    options = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=25", f"-artifact_prefix={name}-"]
    return subprocess.run([WORK / host / "release" / name, *options, name], cwd=WORK).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
