"""`./dev bench NAME`"""

import argparse
import importlib

NAMES = [
    "context",
    "everyday",
    "evolve",
    "http",
    "llm",
    "ranking",
    "recall",
    "scaling",
    "soak",
    "speed",
    "stall",
    "truth",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = parser.add_subparsers(required=True, metavar="NAME")
    for name in NAMES:
        module = importlib.import_module(f"bench.{name}")
        chosen = choices.add_parser(name, help=module.__doc__, description=module.__doc__)
        chosen.set_defaults(benchmark=module.run)
        module.add_arguments(chosen)


def run(arguments: argparse.Namespace) -> None:
    arguments.benchmark(arguments)
