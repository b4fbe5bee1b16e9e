"""Whether the right things are current: supersession, dates and forgetting by topic, all through SQL."""

import argparse
from pathlib import Path

from bench import harness, truth_cases, truth_changes, truth_conversations, truth_recognizers
from devtools.home import DevError

CASE_PARTS = {
    "pairs": truth_changes.pairs,
    "histories": truth_changes.histories,
    "dates": truth_cases.dates,
    "topics": truth_cases.topics,
}
DATA_PARTS = {
    "recognizers": truth_recognizers.recognizers,
    "memora": truth_conversations.tastes,
    "updates": truth_conversations.knowledge_updates,
    "sample": truth_conversations.samples,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="?", help="the data folder; without it only bench/cases is scored")
    parser.add_argument("--only", action="append", choices=[*CASE_PARTS, *DATA_PARTS], help="run just this part")
    parser.add_argument("--misses", action="store_true", help="list what fails, except in held-out cases")
    parser.add_argument("--tuning", action="store_true", help="leave the held-out cases unseen")


def run(arguments: argparse.Namespace) -> None:
    parts = arguments.only or [*CASE_PARTS, *(DATA_PARTS if arguments.data else [])]
    if not arguments.data and set(parts) & set(DATA_PARTS):
        raise DevError(f"give the data folder to run any of: {', '.join(DATA_PARTS)}")
    with harness.server() as cluster, harness.connect(cluster) as db:
        db.execute("SET TimeZone = 'UTC'")
        db.execute("SET synchronous_commit = off")
        for part in dict.fromkeys(parts):
            if part in CASE_PARTS:
                lines = CASE_PARTS[part](db, truth_cases.Scope(arguments.misses, not arguments.tuning))
            else:
                lines = DATA_PARTS[part](db, arguments.data, arguments.misses)
            for line in lines:
                print(line, flush=True)
