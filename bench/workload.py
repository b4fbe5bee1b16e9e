"""Concurrent mixed traffic and killed processes, for the fault tests and the soak benchmark."""

import contextlib
import os
import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg
from psycopg.types.json import Jsonb

from devtools.cluster import Cluster
from devtools.home import DevError

Connection = psycopg.Connection[Any]
Step = Callable[[Connection, str, random.Random], object]

CITIES = ["Leeds", "Ghent", "Oslo", "Porto", "Quito", "Kyoto"]
PASTIMES = ["chess", "climbing", "jazz", "baking", "rowing"]
SERIALIZATION_FAILURE = "40001"
# A row picked from an earlier snapshot may have been forgotten or erased since. That is an answer, not a fault.
OVERTAKEN = {"55000", "P0002"}


def sentence(choose: random.Random) -> str:
    city, pastime = choose.choice(CITIES), choose.choice(PASTIMES)
    forms = [f"I live in {city}.", f"I like {pastime}.", f"I no longer like {pastime}.", f"I visited {city} yesterday."]
    return choose.choice(forms)


def any_day(choose: random.Random) -> str:
    return f"2025-{choose.randint(1, 12):02}-{choose.randint(1, 28):02}"


def ingest(db: Connection, container: str, choose: random.Random) -> None:
    said_at = any_day(choose)
    db.execute(
        "SELECT mem_ingest(%s, %s, custom_id => %s, said_at => %s, on_conflict => %s)",
        [container, sentence(choose), f"chat-{choose.randrange(8)}", said_at, choose.choice(["append", "replace"])],
    )


def add(db: Connection, container: str, choose: random.Random) -> None:
    db.execute(
        "SELECT mem_add(%s, %s, said_at => %s, key => %s)",
        [container, sentence(choose), any_day(choose), choose.choice([None, "home", "pastime"])],
    )


def on_any(view: str, call: str) -> Step:
    """A step that makes `call` with the container and id of a random row of `view`."""

    def step(db: Connection, container: str, choose: random.Random) -> None:
        ids = db.execute(f"SELECT id FROM {view} container = %s ORDER BY id", [container]).fetchall()
        if ids:
            db.execute(
                f"SELECT {call}", {"container": container, "id": choose.choice(ids)[0], "text": sentence(choose)}
            )

    return step


def search(db: Connection, container: str, choose: random.Random) -> None:
    hits = db.execute("SELECT is_latest, is_forgotten FROM mem_search(%s, %s)", [container, sentence(choose)])
    if any(not is_latest or is_forgotten for is_latest, is_forgotten in hits):
        raise AssertionError("a search returned a stale memory")


def evolve(db: Connection, container: str, _: random.Random) -> None:
    db.execute("SELECT count(*) FROM mem_evolve(%s)", [container])


STEPS: list[tuple[int, Step]] = [
    (8, ingest),
    (2, add),
    (6, search),
    (2, on_any("memory.memories WHERE", "mem_patch(%(container)s, %(id)s, %(text)s)")),
    (2, on_any("memory.memories WHERE", "mem_forget(%(container)s, %(id)s)")),
    (1, on_any("memory.versions WHERE is_forgotten AND", "mem_restore(%(container)s, %(id)s)")),
    (1, on_any("memory.versions WHERE NOT is_latest AND", "mem_undo(%(container)s, %(id)s)")),
    (1, on_any("memory.versions WHERE", "count(*) FROM mem_erase(%(container)s, %(id)s)")),
    (1, on_any("memory.documents WHERE", "count(*) FROM mem_erase(%(container)s, %(id)s)")),
    (1, evolve),
]


def transact(db: Connection, containers: Sequence[str], choose: random.Random) -> str:
    """One transaction within one container. Raises any error that a client could not simply retry."""
    container = choose.choice(containers)
    weights, steps = zip(*STEPS, strict=True)
    try:
        with db.transaction():
            for step in choose.choices(steps, weights, k=choose.randint(1, 2)):
                step(db, container, choose)
    except psycopg.Error as error:
        if error.sqlstate == SERIALIZATION_FAILURE or error.sqlstate in OVERTAKEN:
            return str(error.sqlstate)
        raise
    return "committed"


def mix(url: str, containers: Sequence[str], level: str, clients: int, transactions: int, seed: int) -> Counter[str]:
    """Runs `transactions` on each of `clients` connections at once, and counts how they ended."""

    def client(number: int) -> Counter[str]:
        choose = random.Random(f"{seed} {number}")
        with psycopg.connect(url, autocommit=True) as db:
            db.isolation_level = psycopg.IsolationLevel[level]
            return Counter(transact(db, containers, choose) for _ in range(transactions))

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(client, range(clients)), Counter())


@dataclass
class Writers:
    """Clients that write until they are stopped, reconnect when their server dies, and note what it acknowledged."""

    url: str
    containers: Sequence[str]
    committed: list[str] = field(default_factory=list)
    stop: threading.Event = field(default_factory=threading.Event)

    def write(self, number: int) -> None:
        serial, container = 0, self.containers[number % len(self.containers)]
        while not self.stop.is_set():
            try:
                with psycopg.connect(self.url, application_name="writer", connect_timeout=10) as db:
                    while not self.stop.is_set():
                        serial += 1
                        name = f"{number}-{serial}"
                        halves = [f"I live in {CITIES[serial % len(CITIES)]}.", f"My parcel is P{number}X{serial}."]
                        for half, text in zip("ab", halves, strict=True):
                            db.execute("SELECT mem_ingest(%s, %s, %s)", [container, text, f"{name}{half}"])
                        db.commit()
                        self.committed.append(name)
            except psycopg.OperationalError:
                self.stop.wait(0.1)

    def progress(self) -> None:
        """Waits until a few more transactions have committed."""
        goal = len(self.committed) + 3
        wait_until(lambda: len(self.committed) >= goal)

    def faults(self, db: Connection) -> list[str]:
        """Once the jobs have caught up."""
        documents = "SELECT custom_id, status FROM memory.documents WHERE container = ANY (%s)"
        wait_until(
            lambda: not db.execute(f"{documents} AND status = 'queued' LIMIT 1", [self.containers]).rowcount, 3600
        )
        stored = db.execute(documents, [self.containers]).fetchall()
        halves = Counter(name[:-1] for name, _ in stored)
        lost = [f"{name} was committed and is lost" for name in self.committed if name not in halves]
        torn = [f"{name} is half written" for name, count in halves.items() if count != 2]
        unread = [f"{name} is {status}" for name, status in stored if status != "done"]
        return lost + torn + unread + [str(row) for row in db.execute("SELECT * FROM mem_check()")]


def wait_until(probe: Callable[[], Any], seconds: float = 120) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise DevError("gave up waiting for the server")
        time.sleep(0.02)
    return result


VICTIMS = {
    "backend": "SELECT pid FROM pg_stat_activity WHERE application_name = 'writer' AND backend_xid IS NOT NULL",
    "worker": "SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'memory worker%'",
}


def kill(cluster: Cluster, database: str, victim: str, settings: dict[str, str]) -> None:
    """SIGKILL for one process of a server of our own: a `backend`, the `worker` or the `postmaster`."""
    pid_file = cluster.data / "postmaster.pid"
    with psycopg.connect(cluster.url(database), autocommit=True) as admin:
        if victim == "postmaster":
            pid = int(pid_file.read_text().split()[0])
        else:
            (pid,) = wait_until(lambda: admin.execute(VICTIMS[victim]).fetchone())
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not answers(admin))
    if victim == "postmaster":
        wait_until(lambda: not uses_folder(cluster.data))
        # Where nothing reaps the dead postmaster, its process id would still look taken.
        pid_file.unlink()
        cluster.start(settings)


def answers(db: Connection) -> bool:
    try:
        return bool(db.execute("SELECT 1").fetchone())
    except psycopg.OperationalError:
        return False


def uses_folder(data: Path) -> bool:
    """Whether any process is still at work in a data directory."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink() == data:
                return True
    return False


# One container is read and maintained inside each write, one by the worker's jobs, and the others as by default.
CRASHING = {
    "crash:inline": {"auto_evolve": "immediate"},
    "crash:jobs": {"background_bytes": 1, "evolve_delay_seconds": 0},
    "crash:plain": {},
}


def crash_test(
    cluster: Cluster, database: str, role: str, victims: Sequence[str], settings: dict[str, str], clients: int = 3
) -> tuple[int, list[str]]:
    """Kills each of `victims` in turn under concurrent writes. Returns how many committed, and whatever is wrong."""
    writers = Writers(cluster.url(database, role), list(CRASHING))
    with psycopg.connect(writers.url) as db:
        for container, chosen in CRASHING.items():
            db.execute("SELECT mem_configure(%s, %s)", [container, Jsonb(chosen)])
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(writers.write, number) for number in range(clients)]
        try:
            for victim in victims:
                writers.progress()
                kill(cluster, database, victim, settings)
            writers.progress()
        finally:
            writers.stop.set()
            for writer in running:
                writer.result()
    with psycopg.connect(writers.url, autocommit=True) as db:
        return len(writers.committed), writers.faults(db)
