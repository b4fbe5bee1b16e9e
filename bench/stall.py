"""Whether one tenant stalls another: searches, followed rows and /health, beside a 10 MB document and 50 writers."""

import argparse
import contextlib
import http.client
import itertools
import json
import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import urlsplit

from bench import harness, workload
from bench.harness import Connection
from bench.soak import prose
from devtools import serve
from devtools.cluster import Cluster
from devtools.home import DevError

DOCUMENT_BYTES = 10_000_000
WRITERS = 50
SEARCH_PAUSE, ROW_PAUSE, HEALTH_PAUSE = 0.05, 0.25, 0.1
ROWS = itertools.count()


@dataclass
class Api:
    url: str
    key: str

    def call(self, path: str, body: dict[str, object] | None = None) -> tuple[int, bytes]:
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=600)) as connection:
            method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
            connection.request(method, path, sent, {"Authorization": f"Bearer {self.key}"})
            reply = connection.getresponse()
            return reply.status, reply.read()

    def require(self, path: str, body: dict[str, object] | None = None) -> bytes:
        status, reply = self.call(path, body)
        if status != 200:
            raise DevError(f"{path} answered {status}: {reply[:200]!r}")
        return reply


def sample(probe: Callable[[], object], pause: float, stop: threading.Event) -> list[float]:
    seconds = []
    while not stop.wait(pause):
        started = time.perf_counter()
        probe()
        seconds.append(time.perf_counter() - started)
    return seconds


def search(api: Api) -> None:
    if not json.loads(api.require("/ns/calm/search", {"query": "Where did parcel P7 go?"}))["results"]:
        raise DevError("a search found nothing")


def follow_row(db: Connection) -> None:
    """From the application's INSERT until the row's document is there."""
    number = next(ROWS)
    db.execute("INSERT INTO tickets VALUES (%s, 'calm', %s)", [number, f"Thanks for the update on ticket {number}."])
    arrived = "SELECT FROM memory.documents WHERE container = 'calm' AND custom_id = %s"
    workload.wait_until(lambda: db.execute(arrived, [f"tickets.body:{number}"]).rowcount)


def watch(cluster: Cluster, api: Api, meanwhile: Callable[[], None]) -> dict[str, list[float]]:
    """What the calm tenant's requests take, in seconds."""
    stop = threading.Event()
    with harness.connect(cluster) as db, ThreadPoolExecutor(3) as pool:
        samples = {
            "search": pool.submit(sample, lambda: search(api), SEARCH_PAUSE, stop),
            "followed row": pool.submit(sample, lambda: follow_row(db), ROW_PAUSE, stop),
            "/health": pool.submit(sample, lambda: api.require("/health"), HEALTH_PAUSE, stop),
        }
        try:
            meanwhile()
        finally:
            stop.set()
        return {name: future.result() for name, future in samples.items()}


def crowd(cluster: Cluster, api: Api, seconds: float) -> None:
    """Sends the document, and keeps the writers queued on its container until `seconds` after it is accepted."""
    stop, text = threading.Event(), prose(DOCUMENT_BYTES // 30)[:DOCUMENT_BYTES]

    def keep_writing(number: int) -> Counter[int]:
        notes = (f"Note {number}-{serial} is filed." for serial in itertools.count())
        notes_until_stopped = itertools.takewhile(lambda _: not stop.is_set(), notes)
        return Counter(api.call("/ns/busy/document", {"content": note})[0] for note in notes_until_stopped)

    with harness.connect(cluster, "postgres") as admin, ThreadPoolExecutor(WRITERS + 1) as pool:
        started = time.perf_counter()
        document = pool.submit(api.require, "/ns/busy/document", {"content": text})
        is_writing = "SELECT FROM pg_stat_activity WHERE query ~ 'mem_ingest_batch' AND backend_xid IS NOT NULL"
        workload.wait_until(lambda: document.done() or admin.execute(is_writing).rowcount)
        writers = [pool.submit(keep_writing, number) for number in range(WRITERS)]
        try:
            document.result()
            print(f"The document was accepted after {time.perf_counter() - started:.1f} s.", flush=True)
            time.sleep(seconds)
        finally:
            stop.set()
        statuses = sum((writer.result() for writer in writers), Counter[int]())
    print(f"The writers' requests, by status: {dict(statuses)}")
    if set(statuses) != {200}:
        raise DevError("some queued writes were refused")


def p99(seconds: list[float]) -> float:
    return sorted(seconds)[math.ceil(len(seconds) * 0.99) - 1]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=float, default=60, help="of quiet, and of load after the document is accepted"
    )


def run(arguments: argparse.Namespace) -> None:
    serve.binary()
    with harness.server() as cluster, harness.connect(cluster) as db:
        with harness.connect(cluster, "postgres") as admin:
            admin.execute(f"GRANT CREATE ON SCHEMA public TO {harness.ROLE}")
        db.execute("CREATE TABLE tickets (id integer PRIMARY KEY, customer text, body text)")
        db.execute("SELECT mem_follow('tickets', 'body', 'customer'), mem_ingest('calm', %s)", [prose(100)])
        database_url = cluster.url(harness.DATABASE, harness.ROLE)
        with serve.running(database_url, cluster.folder / "http.log") as url:
            api = Api(url, serve.command(database_url, "key", "create", "bench"))
            search(api)
            follow_row(db)
            quiet = watch(cluster, api, lambda: time.sleep(arguments.seconds))
            loaded = watch(cluster, api, lambda: crowd(cluster, api, arguments.seconds))

    print("               quiet p99  loaded p99     worst   allowed  requests")
    stalled = []
    for name, seconds in loaded.items():
        allowed = max(3 * p99(quiet[name]), 1)
        times = "".join(f"{time * 1000:8.0f} ms" for time in [p99(quiet[name]), p99(seconds), max(seconds), allowed])
        print(f"{name:13}{times}{len(seconds):9}")
        stalled += [name] * (p99(seconds) > allowed)
    if stalled:
        raise DevError(f"the other tenant was stalled: {', '.join(stalled)}")
