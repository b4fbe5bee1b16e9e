"""Steps and probes that several test files share."""

import contextlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest
from client import eventually

from devtools import citus

JAN, FEB, MAR, APR, MAY, JUN = (f"2025-{month:02}-10" for month in range(1, 7))
ON_CITUS = citus.PG_CONFIG_VARIABLE in os.environ
IS_WAITING = (
    "SELECT FROM citus_lock_waits WHERE citus_pid_for_gpid(waiting_gpid) = %s"
    if ON_CITUS
    else "SELECT FROM unnest(pg_blocking_pids(%s))"
)
SET_VERDICT = """
INSERT INTO memory_store.verdicts (container, older, newer, since, confidence, is_sure, relation, judged_by, reason)
SELECT container, %s, id, said_at, 0.7, %s, 'updates', 'some-model', 'it names another value'
FROM memory_store.memories WHERE container = %s AND id = %s
ON CONFLICT (container, newer, older) DO UPDATE SET confidence = 0.7, judged_by = 'some-model'
"""
UNKNOWN_ID = "00000000-0000-4000-8000-000000000000"

NULL_ARGUMENT = "22004"
BAD_VALUE = "22023"
OVER_LIMIT = "54000"
NOT_FOUND = "P0002"
NO_ACCESS = "42501"
STALE = "40001"
WRONG_STATE = "55000"


def single_server(reason):
    """Marks a test that cannot hold on a cluster."""
    return pytest.mark.skipif(ON_CITUS, reason=f"not on Citus: {reason}")


def blocks(page, language):
    """The code of a page of the manual."""
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)


def axis(index, size=384):
    """A unit vector, as a literal."""
    return str([int(position == index) for position in range(size)])


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def converse(db, box, *messages, **named):
    return db.scalar("mem_ingest_messages", box, list(messages), **named)


def say(db, box, *texts):
    """Ingests the texts a month apart, from January, and returns the documents' ids."""
    return [db.ingest(box, text, said_at=f"2025-{month:02}-10") for month, text in enumerate(texts, 1)]


def configure(db, container, **settings):
    return db.scalar("mem_configure", container, settings)


def view(db, name, box):
    return db.rows(f"SELECT * FROM memory.{name} WHERE container = %s", box)


def version(db, box, memory_id):
    (row,) = db.rows("SELECT * FROM memory.versions WHERE container = %s AND id = %s", box, memory_id)
    return row


def stored(db, box, word):
    """The one memory, in any state, that holds the word."""
    (row,) = [row for row in view(db, "versions", box) if word in row.content]
    return row


def now_true(db, box):
    """The text of the current memories, joined."""
    return "\n".join(db.current(box))


def as_stored(db, box):
    return "\n".join(row.content for row in view(db, "documents", box))


def profile_text(db, box, **options):
    return "\n".join(row.content for row in db.call("mem_profile", box, options=options))


def default_reads(db, box, query):
    """Everything that an application would put in a prompt."""
    reads = [db.found(box, query, related=True), db.found(box, query, mode="memories"), now_true(db, box)]
    return "\n".join([*reads, profile_text(db, box), db.scalar("mem_context", box, query)])


def container_views(db):
    return db.column(
        "SELECT table_name FROM information_schema.columns"
        " WHERE table_schema = 'memory' AND column_name = 'container' ORDER BY 1"
    )


def snapshot(db, box):
    """Every row that the views show for a container, less `strength`, which follows the clock."""
    query = "SELECT (to_jsonb(v) - 'strength')::text FROM memory.{} v WHERE container = %s ORDER BY 1"
    return {name: db.column(query.format(name), box) for name in container_views(db)}


def clock(db):
    return db.value("SELECT clock_timestamp()")


def install(connect, new_database):
    """A superuser's connection to a new database that has the extension."""
    owner = connect("postgres", new_database())
    owner.run("CREATE EXTENSION memory CASCADE")
    return owner


def assert_sound_chains(db, box):
    """Each chain is numbered from 1, links each version to the one before, and has one head."""
    chains = {}
    for row in sorted(view(db, "versions", box), key=lambda row: row.version):
        chains.setdefault(row.root_id, []).append(row)
    assert chains
    for chain in chains.values():
        assert [row.version for row in chain] == list(range(1, len(chain) + 1)), chain
        assert [row.parent_id for row in chain] == [None, *(row.id for row in chain[:-1])], chain
        assert sum(row.is_latest for row in chain) == 1, chain


@contextlib.contextmanager
def queued_behind(holder, waiter, action):
    """Runs `action` until it waits for `holder`'s open transaction. The block must end that transaction."""
    waiter_pid = waiter.connection.info.backend_pid
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(action)
        try:
            eventually(lambda: future.done() or holder.rows(IS_WAITING, waiter_pid))
            assert not future.done(), f"did not wait: {future.result()}"
            yield future
        finally:
            holder.connection.rollback()
