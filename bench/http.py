"""What HTTP adds to a search: the same questions through memory-server and straight to PostgreSQL."""

import argparse
import http.client
import json
import random
import statistics
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from psycopg.types.json import Jsonb

from bench import harness
from devtools import serve

CONTAINER = "bench"
PEOPLE = ["Ada", "Bo", "Chen", "Dara", "Emre", "Fay", "Gus", "Hana", "Ivo", "Jun"]
DEEDS = ["repaired", "bought", "painted", "borrowed", "sold", "photographed", "cleaned", "ordered"]
THINGS = ["bicycle", "piano", "canoe", "telescope", "bookshelf", "tent", "camera", "kettle", "sofa", "clock"]
PLACES = ["Oslo", "Lima", "Ghent", "Kyoto", "Leeds", "Accra", "Porto", "Quito"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--documents", type=int, default=500, help="how many to store first")
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5, help="each question is timed this often; the best counts")


def timed(search: Callable[[str], int], question: str) -> float:
    started = time.perf_counter()
    found = search(question)
    seconds = time.perf_counter() - started
    assert found == 10, f"{found} results"
    return seconds


def run(arguments: argparse.Namespace) -> None:
    choose = random.Random(7).choice
    texts = [
        f"{choose(PEOPLE)} {choose(DEEDS)} a {choose(THINGS)} in {choose(PLACES)}." for _ in range(arguments.documents)
    ]
    questions = [f"What did {choose(PEOPLE)} do with the {choose(THINGS)}?" for _ in range(arguments.questions)]
    serve.binary()

    with harness.server() as cluster, harness.connect(cluster) as db:
        db.execute("SELECT mem_ingest_batch(%s, %s)", [CONTAINER, Jsonb([{"content": text} for text in texts])])
        database_url = cluster.url(harness.DATABASE, harness.ROLE)

        def in_sql(question: str) -> int:
            return len(db.execute("SELECT * FROM mem_search(%s, %s)", [CONTAINER, question], prepare=True).fetchall())

        # One connection to the database, as the SQL side has.
        with serve.running(database_url, cluster.folder / "http.log", "--pool-size", "1") as url:
            connection = http.client.HTTPConnection(urlsplit(url).netloc)

            def over_http(*key_options: str) -> Callable[[str], int]:
                key = serve.command(database_url, "key", "create", "bench", *key_options)

                def search(question: str) -> int:
                    body = json.dumps({"query": question, "threshold": 0}).encode()
                    connection.request("POST", f"/ns/{CONTAINER}/search", body, {"Authorization": f"Bearer {key}"})
                    return len(json.load(connection.getresponse())["results"])

                return search

            ways = {"SQL": in_sql, "HTTP": over_http(), "HTTP, scoped key": over_http("--container", CONTAINER)}
            best = {name: [float("inf")] * len(questions) for name in ways}
            for _ in range(arguments.rounds):
                for number, question in enumerate(questions):
                    for name, search in ways.items():
                        best[name][number] = min(best[name][number], timed(search, question))

    for name, seconds in best.items():
        added = statistics.median(ours - plain for ours, plain in zip(seconds, best["SQL"], strict=True))
        print(f"{name}: {harness.latency(seconds)}" + (f", {added * 1000:.2f} ms added" if name != "SQL" else ""))
