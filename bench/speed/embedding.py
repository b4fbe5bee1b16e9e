"""The built-in embedder beside ONNX Runtime, both in int8 on one thread and both from text to vector."""

import json
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from bench.speed import corpus, peers
from bench.speed.stage import Stage
from bench.speed.timing import at_most, interleaved, show
from devtools import models
from devtools.home import run
from devtools.toolchain import target_dir

ROUNDS = 9
TEXTS = 64


def ours(texts: list[str], figure: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "texts"
        file.write_text("\n".join(texts), encoding="utf-8")
        command = [target_dir() / "release" / "examples" / "throughput", models.packed()[0], file, Path("1")]
        return float(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[figure])


def measure(stage: Stage) -> None:
    run("cargo", "build", "--quiet", "--release", "--locked", "-p", "memory-embed", "--example", "throughput")
    chance = random.Random(1)
    questions = [question["query"] for question in corpus.questions(stage.locomo)]
    turns = [message["content"] for document in corpus.documents(stage.locomo) for message in document["messages"]]

    def rounds(texts: list[str]) -> list[list[str]]:
        return [[" ".join(text.split()) for text in chance.sample(texts, TEXTS)] for _ in range(ROUNDS)]

    with peers.started(peers.ONNX, "run_onnx.py") as onnx:
        onnx.call("many", texts=turns[:TEXTS])
        single = {
            "memory": lambda texts: ours(texts, "single_median_ms") / 1000,
            "ONNX Runtime": lambda texts: statistics.median(onnx.call("one", text=text)[1] for text in texts),
        }
        batched = {
            "memory": lambda texts: 1 / ours(texts, "batch_texts_per_second"),
            "ONNX Runtime": lambda texts: onnx.call("many", texts=texts)[1] / len(texts),
        }
        for what, sides, texts in [("one query", single, questions), ("a turn in a batch", batched, turns)]:
            medians = {name: statistics.median(times) for name, times in interleaved(sides, rounds(texts), 1).items()}
            for name, seconds in medians.items():
                show(f"{what}, {name}", f"{seconds * 1000:.2f} ms, {1 / seconds:.0f} per second")
            at_most(f"{what}, against ONNX Runtime", medians["memory"] / medians["ONNX Runtime"], 1.5)
