"""Maintenance: PageRank against NetworkX and LDBC, the cost of passes and of idle containers, and LoCoMo."""

import argparse
import math
import random
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bench import harness, recall
from bench.harness import Connection, Conversation
from bench.speed import peers
from devtools.home import ROOT, DevError
from devtools.toolchain import cargo_env, pg_config

PARTS = ["pagerank", "passes", "idle", "locomo"]
# The LongMemEval histories that the part `chats` loads.
CHATS = slice(100, 170)
NETWORKX = peers.Environment("networkx", ("networkx==3.6.1", "scipy==1.17.1"))
# The worker is paused, so that it takes none of the work that is being timed.
SETTINGS = {**harness.SETTINGS, "memory.paused": "on", "fsync": "off"}

SYLLABLES = ["ka", "lo", "mi", "ren", "sa", "tor", "vi", "dan", "el", "bru", "no", "pe", "qui", "zo", "ha", "jun"]
PASTIMES = ["hiking", "camping", "swimming", "skiing", "sailing", "fishing", "surfing", "cycling"]
# Vectors are supplied, because embedding is most of the time that loading takes and no part of a pass.
ADD = """
SELECT count(mem_add(%s, content, said_at => '2025-01-01'::timestamptz + (%s + n) * interval '1 minute',
                     embedding => (SELECT mem_embed('a memory'))))
FROM unnest(%s::text[]) WITH ORDINALITY AS added (content, n)
"""
SAMPLES = {
    "merges": """
        SELECT string_agg(o.content, ' + ' ORDER BY o.version) || ' => ' || m.content
        FROM memory.versions m JOIN memory.links l ON (l.container, l.memory_id) = (m.container, m.id)
        JOIN memory.versions o ON (o.container, o.id) = (l.container, l.target_id)
        WHERE m.reason LIKE 'consolidates%' AND l.relation = 'updates' GROUP BY m.id, m.content""",
    "inferences": """
        SELECT i.content || ' <= ' || (SELECT string_agg(s.content, ' | ' ORDER BY s.said_at) FROM memory.versions s
                                       WHERE s.container = c.container AND s.id = ANY (i.support_ids[:4]))
        FROM memory.containers c, mem_inferred(c.container) i""",
    "summaries": "SELECT name || ': ' || summary FROM memory.communities",
}
SAMPLE_SIZES = {"merges": 50, "inferences": 50, "summaries": 20}


def ranked_by(
    command: Sequence[str | Path], env: Mapping[str, str], edges: Sequence[tuple[int, int]]
) -> tuple[float, list[float]]:
    """The best time that a program reports for PageRank, and the ranks."""
    text = "".join(f"{source} {target}\n" for source, target in edges)
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=ROOT, env=env, check=False)
    if done.returncode:
        raise DevError(done.stderr)
    seconds, *ranks = map(float, done.stdout.split())
    return seconds, ranks


def rank(edges: Sequence[tuple[int, int]], *flags: str) -> tuple[float, list[float]]:
    command = ["cargo", "run", "--quiet", "--release", "-p", "memory-evolve", "--example", "pagerank", "--", *flags]
    return ranked_by(command, cargo_env(pg_config()), edges)


def timed(work: Callable[[], object], process: int) -> float:
    """The CPU seconds that a process spends on `work` where the system says, and else the seconds that pass."""
    counter = Path(f"/proc/{process}/schedstat")

    def clock() -> float:
        return int(counter.read_text().split()[0]) / 1e9 if counter.exists() else time.perf_counter()

    started = clock()
    work()
    return clock() - started


def pagerank(data: Path) -> None:
    for name in ("dir", "undir"):
        rows = [list(map(int, line.split())) for line in (data / "pagerank" / f"{name}-input").read_text().splitlines()]
        arcs = [(row[0] - 1, target - 1) for row in rows if row for target in row[1:]]
        _, ranks = rank(arcs, "--directed") if name == "dir" else rank([arc for arc in arcs if arc[0] < arc[1]])
        expected = [line.split() for line in (data / "pagerank" / f"{name}-output").read_text().splitlines() if line]
        error = max(abs(ranks[int(node) - 1] / float(value) - 1) for node, value in expected)
        print(f"pagerank: LDBC {name}, largest relative error {error:.1e}")

    dice, nodes, pairs = random.Random(1), 200_000, set[tuple[int, int]]()
    while len(pairs) < 1_000_000:
        source, target = sorted((dice.randrange(nodes), int(nodes * dice.random() ** 3)))
        if source != target:
            pairs.add((source, target))
    edges = list(pairs)
    ours, our_ranks = rank(edges)
    script = Path(peers.__file__).with_name("run_networkx.py")
    theirs, their_ranks = ranked_by([NETWORKX.python(), script], peers.OFFLINE_ON_ONE_THREAD, edges)
    distance = sum(abs(own - other) for own, other in zip(our_ranks, their_ranks, strict=True))
    print(
        f"pagerank: a million edges in {ours:.2f} s; NetworkX in {theirs:.2f} s, {theirs / ours:.0f} times as long."
        f" The ranks differ by {distance:.3f} in all, since NetworkX stops earlier",
        flush=True,
    )


def statement(number: int) -> str:
    """Ten statements about each person. Organisations and towns grow in number with the people."""

    def name(seed: int) -> str:
        return "".join(SYLLABLES[seed >> shift & 15] for shift in (0, 4, 8, 12)).title()

    person, turn = divmod(number, 10)
    who, firm, town, thing = (
        name(person),
        name(person // 20) + "tech",
        name(person // 50) + "ville",
        name(person) + "ol",
    )
    pastime = PASTIMES[person % len(PASTIMES)]
    return [
        f"{who} works at {firm}.",
        f"{who} lives in {town}.",
        f"{who} likes {thing}.",
        f"{who} is a fan of {thing}.",
        f"{who} went {pastime} with {name(person // 2)}a.",
        f"{who} bought {pastime} boots.",
        f"{who} read a guide to {pastime}.",
        f"{who} has {person % 7 + 2} cousins.",
        f"{who} speaks at meeting {number}.",
        f"{who} fixed the kitchen tap.",
    ][turn]


def add(db: Connection, container: str, numbers: range) -> None:
    for start in numbers[::500]:
        db.execute(
            ADD, [container, start, [statement(number) for number in range(start, min(start + 500, numbers.stop))]]
        )


def passes(db: Connection, sizes: Sequence[int]) -> None:
    def evolve(container: str) -> float:
        return timed(lambda: db.execute("SELECT count(*) FROM mem_evolve(%s)", [container]), db.info.backend_pid)

    costs = []
    for size in sizes:
        container = f"people:{size}"
        add(db, container, range(size))
        full, small = evolve(container), []
        for start in range(size, size + 30, 10):
            add(db, container, range(start, start + 10))
            small.append(evolve(container))
        costs.append(full / (size * math.log(size)))
        print(
            f"passes: {size} memories, a full pass {full:.2f} s; after ten more {min(small) * 1000:.0f} ms,"
            f" {min(small) / full:.2%} of it",
            flush=True,
        )
    print(f"passes: time over n log n grew {costs[-1] / costs[0]:.2f} times")


def idle(db: Connection, count: int) -> None:
    def round_time() -> float:
        return min(timed(lambda: db.execute("CALL mem_work()"), db.info.backend_pid) for _ in range(20))

    before = round_time()
    for start in range(0, count, 500):
        db.execute(
            "SELECT count(mem_add('idle:' || n, 'The door is red.', embedding => (SELECT mem_embed('a memory'))))"
            " FROM generate_series(%s::integer, %s::integer) n",
            [start, min(start + 500, count) - 1],
        )
    db.execute("CALL mem_work(jsonb_build_object('at', now() + interval '10 minutes'))")
    due = db.execute("SELECT count(*) FROM memory.jobs WHERE container LIKE 'idle:%' AND run_at < now() + '30 days'")
    print(
        f"idle: a round takes {before * 1000:.2f} ms with no containers and {round_time() * 1000:.2f} ms with {count};"
        f" they have {due.fetchall()[0].count} jobs due in the next 30 days",
        flush=True,
    )


def locomo(db: Connection, data: Path, samples: Path | None) -> None:
    loaded = harness.conversations(data, "locomo")
    harness.load(db, loaded)

    def measure(when: str) -> None:
        for forgotten in (True, False):
            # Rolled back, so that the questions leave no uses behind.
            with db.transaction(force_rollback=True):
                result = recall.ask(db, loaded, recall.MEASURES["locomo"], include_forgotten=forgotten)
            print(f"locomo: {when}, include_forgotten {forgotten}: {result}", flush=True)

    measure("before")
    evolve_all(db, "locomo", loaded, samples)
    measure("after")


def chats(db: Connection, data: Path, samples: Path | None) -> None:
    """LoCoMo's ten speakers seldom repeat themselves, so these give more to read."""
    loaded = harness.conversations(data, "longmemeval")[CHATS]
    harness.load(db, loaded)
    evolve_all(db, "chats", loaded, samples)


def evolve_all(db: Connection, part: str, loaded: Sequence[Conversation], samples: Path | None) -> None:
    for conversation in loaded:
        db.execute("SELECT count(*) FROM mem_evolve(%s)", [conversation["container"]])
    for name, query in SAMPLES.items():
        found = sorted({row[0] for row in db.execute(query)})
        print(f"{part}: {len(found)} {name}", flush=True)
        if samples:
            samples.mkdir(parents=True, exist_ok=True)
            chosen = random.Random(1).sample(found, min(len(found), SAMPLE_SIZES[name]))
            (samples / f"{part}-{name}.txt").write_text("".join(f"{line}\n" for line in chosen), encoding="utf-8")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder with locomo.jsonl.gz and pagerank/")
    parser.add_argument("--only", choices=[*PARTS, "chats"], nargs="+", default=PARTS, help="the parts to run")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000], help="memories in a timed pass")
    parser.add_argument("--containers", type=int, default=10_000, help="how many idle containers")
    parser.add_argument("--samples", type=Path, help="write random merges, inferences and summaries to this folder")


def run(arguments: argparse.Namespace) -> None:
    parts: dict[str, Callable[[Connection], None]] = {
        "passes": lambda db: passes(db, arguments.sizes),
        "idle": lambda db: idle(db, arguments.containers),
        "locomo": lambda db: locomo(db, arguments.data, arguments.samples),
        "chats": lambda db: chats(db, arguments.data, arguments.samples),
    }
    for part in arguments.only:
        if part == "pagerank":
            pagerank(arguments.data)
            continue
        with harness.server(SETTINGS) as cluster, harness.connect(cluster, "postgres") as db:
            parts[part](db)
