"""`./dev train`: installs PyTorch and the base models, and hands over to the package `training`."""

import argparse
import os

from devtools import build, home, models
from devtools.toolchain import conda_prefix

PACKAGES = ["python 3.12.*", "pytorch-cpu 2.13.*", "numpy", "safetensors", "tokenizers 0.23.*"]
# Left to itself, malloc gives every large tensor back to the system, and the next step faults it in again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(1 << 30), "MALLOC_TRIM_THRESHOLD_": str(1 << 32)}


def run(arguments: argparse.Namespace) -> None:
    python = conda_prefix("training", PACKAGES) / "bin" / "python"
    for model in [
        models.LARGER_ENGLISH_BASE,
        models.MULTILINGUAL_BASE,
        models.MULTILINGUAL_EMBEDDER,
        *models.PUBLISHED,
    ]:
        model.fetch()
    bases = models.ENGLISH_BASE.fetch().parent
    places = ["--bases", str(bases), "--checkpoints", str(home.home() / "checkpoints")]
    home.run("cargo", "build", "--quiet", "--release", "--locked", "-p", "memory-kernel")
    kernel = {"MEMORY_KERNEL": str(build.library("memory_kernel"))}
    home.run(python, "-u", "-m", "training", *places, *arguments.rest, env=os.environ | KEEP_MEMORY | kernel)
