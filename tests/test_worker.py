"""The background worker, on a server of its own."""

import pytest
from client import eventually, refused

from devtools.cluster import PRELOAD, throwaway


@pytest.fixture(scope="module")
def preloaded(pg_config):
    with throwaway(pg_config, PRELOAD | {"fsync": "off"}) as cluster:
        yield cluster


def status(client, item):
    return next(row for row in client.call("mem_status") if row.item == item)


def test_status_says_how_to_get_a_worker(db):
    worker = status(db, "worker")
    assert not worker.ok and "shared_preload_libraries" in worker.hint and "mem_work" in worker.hint


def test_mem_work_needs_autocommit(db):
    db.run("CALL mem_work()")
    with refused("55000"), db.connection.transaction():
        db.run("CALL mem_work()")


def test_the_launcher_runs(preloaded, connect):
    db = connect(url=preloaded.create_database("one"))
    eventually(lambda: status(db, "worker").ok)
    db.run("CALL mem_work()")
