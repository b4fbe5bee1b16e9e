"""Races, as scripted interleavings, and cancellation."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from client import eventually, refused
from support import FEB, JAN, MAR, STALE, assert_sound_chains, configure, queued_behind, snapshot, view

SNAPSHOT_LEVELS = ["REPEATABLE READ", "SERIALIZABLE"]


@pytest.fixture
def other(connect):
    return connect()


def test_second_writer_queues_and_then_sees_the_first(db, other, box):
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.run("BEGIN")
    db.ingest(box, "I live in Ghent.", said_at=FEB)
    with queued_behind(db, other, lambda: other.ingest(box, "I live in Porto.", said_at=MAR)) as second:
        db.run("COMMIT")
        second.result()
    (head,) = view(db, "memories", box)
    assert "Porto" in head.content and head.version == 3
    assert_sound_chains(db, box)


@pytest.mark.parametrize(("ending", "versions"), [("COMMIT", 2), ("ROLLBACK", 1)])
def test_two_first_writes_make_one_container(db, other, box, ending, versions):
    db.run("BEGIN")
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    with queued_behind(db, other, lambda: other.ingest(box, "I live in Ghent.", said_at=FEB)) as second:
        db.run(ending)
        second.result()
    assert [row.version for row in view(db, "memories", box)] == [versions]


@pytest.mark.parametrize("exists", [True, False], ids=["old container", "new container"])
@pytest.mark.parametrize("level", SNAPSHOT_LEVELS)
def test_writer_with_an_old_snapshot_must_retry(db, other, box, level, exists):
    if exists:
        db.ingest(box, "I live in Leeds.", said_at=JAN)
    other.run(f"BEGIN ISOLATION LEVEL {level}")
    other.current(box)
    db.ingest(box, "I live in Ghent.", said_at=FEB)
    with pytest.raises(psycopg.errors.SerializationFailure):
        other.ingest(box, "I live in Porto.", said_at=MAR)
    other.run("ROLLBACK")
    other.ingest(box, "I live in Porto.", said_at=MAR)
    assert len(db.current(box)) == 1
    assert_sound_chains(db, box)


def test_batch_does_not_swallow_a_serialization_failure(db, other, box):
    db.add(box, "The door is red.")
    other.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
    other.current(box)
    db.add(box, "The gate is shut.")
    with pytest.raises(psycopg.errors.SerializationFailure):
        other.call("mem_ingest_batch", box, [{"content": "I play the cello."}])


@pytest.mark.parametrize("statement", ["UPDATE memory.memories SET importance = 'high'", "DELETE FROM memory.memories"])
def test_changing_a_row_that_is_no_longer_the_head_fails(db, other, box, statement):
    db.add(box, "The door is red.")
    db.run("BEGIN")
    db.run("UPDATE memory.memories SET content = 'The door is teal.' WHERE container = %s", box)
    with queued_behind(db, other, lambda: other.run(f"{statement} WHERE container = %s", box)) as second:
        db.run("COMMIT")
        with refused(STALE):
            second.result()
    assert db.current(box) == ["The door is teal."]


def test_two_patches_of_one_fact_leave_one_chain(db, other, box):
    root = db.add(box, "The door is red.")
    db.run("BEGIN")
    db.call("mem_patch", box, root, "The door is teal.")
    with queued_behind(db, other, lambda: other.call("mem_patch", box, root, "The door is white.")) as second:
        db.run("COMMIT")
        second.result()
    assert [(row.content, row.version) for row in view(db, "memories", box)] == [("The door is white.", 3)]
    assert_sound_chains(db, box)


def test_patch_that_began_first_but_ran_last_wins(db, other, box):
    root = db.add(box, "The door is red.")
    other.run("BEGIN")
    other.run("SELECT now()")
    db.call("mem_patch", box, root, "The door is teal.")
    other.call("mem_patch", box, root, "The door is white.")
    other.run("COMMIT")
    assert db.current(box) == ["The door is white."]


def test_eight_connections_adding_one_sentence_make_one_memory(db, connect, box):
    clients = [connect() for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda client: client.add(box, "Nadia likes jazz."), clients))
    assert {row.id for row in view(db, "versions", box)} == ids and len(ids) == 1


def test_racing_retries_of_one_custom_id_store_it_once(db, other, box):
    db.run("BEGIN")
    document = db.ingest(box, "I live in Leeds.", custom_id="chat")
    with queued_behind(db, other, lambda: other.ingest(box, "I live in Leeds.", custom_id="chat")) as retry:
        db.run("COMMIT")
        assert retry.result() == document
    assert [row.content for row in view(db, "documents", box)] == ["I live in Leeds."]


def test_write_queued_behind_a_container_erasure_starts_afresh(db, other, box):
    db.add(box, "The door is red.")
    db.run("BEGIN")
    db.call("mem_erase_container", box)
    with queued_behind(db, other, lambda: other.add(box, "The gate is shut.")) as write:
        db.run("COMMIT")
        write.result()
    assert db.found(box, "door gate") == "The gate is shut."


def test_open_write_blocks_no_reader_and_no_other_container(db, other, box):
    configure(db, box, log_recalls=True)
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.run("BEGIN")
    db.search(box, "where do I live?")
    db.ingest(box, "I live in Ghent.", said_at=FEB)
    other.run("SET lock_timeout = '1s'")
    assert "Leeds" in other.found(box, "where do I live?")
    assert other.add(f"{box}b", "The door is red.")


def test_open_search_blocks_no_writer(db, other, box):
    configure(db, box, log_recalls=True)
    memory = db.add(box, "The door is red.")
    db.run("BEGIN")
    db.search(box, "door")
    other.run("SET lock_timeout = '1s'")
    other.call("mem_patch", box, memory, "The door is teal.")
    assert other.call("mem_erase_container", box)


def test_search_follows_the_transactions_isolation_level(db, other, connect, box):
    frozen = connect()
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    other.run("BEGIN")
    frozen.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
    assert all("Leeds" in reader.found(box, "where do I live?") for reader in (other, frozen))
    db.ingest(box, "I live in Ghent.", said_at=FEB)
    assert "Ghent" in other.found(box, "where do I live?")
    assert "Leeds" in frozen.found(box, "where do I live?")


def test_search_during_writes_sees_exactly_one_version(db, other, box):
    db.add(box, "Build 0 is green.", key="build")
    with ThreadPoolExecutor(1) as pool:
        writes = pool.submit(lambda: [other.add(box, f"Build {n} is green.", key="build") for n in range(1, 30)])
        while not writes.done():
            assert len(db.search(box, "green build")) == 1
        writes.result()


@pytest.mark.parametrize("level", ["READ COMMITTED", *SNAPSHOT_LEVELS])
def test_transactions_in_one_container_never_deadlock(db, connect, box, level):
    roots = [db.add(box, "The door is red."), db.add(box, "Nadia likes jazz.")]

    def work(client, order):
        done = 0
        while done < 3:
            with contextlib.suppress(psycopg.errors.SerializationFailure):
                with client.connection.transaction():
                    client.run(f"SET TRANSACTION ISOLATION LEVEL {level}")
                    client.search(box, "door")
                    for root in order:
                        client.call("mem_patch", box, root, changes={"metadata": {"by": str(order[0]), "n": done}})
                done += 1

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [connect(), connect()], [roots, roots[::-1]]))
    assert [row.version for row in view(db, "memories", box)] == [7, 7]
    assert_sound_chains(db, box)


LONG_TEXT = (
    "(SELECT string_agg('I bought crate number ' || n || ' at the market.', ' ') FROM generate_series(1, 50000) n)"
)


@pytest.mark.parametrize(
    "call",
    [
        f"mem_ingest(%s, {LONG_TEXT})",
        f"mem_ingest_batch(%s, jsonb_build_array(jsonb_build_object('content', {LONG_TEXT})))",
    ],
    ids=["ingest", "batch"],
)
def test_timeout_stops_a_long_write_and_the_connection_lives_on(db, box, call):
    db.run("SET statement_timeout = '300ms'")
    with pytest.raises(psycopg.errors.QueryCanceled):
        db.run(f"SELECT {call}", box)
    db.run("RESET statement_timeout")
    assert not any(snapshot(db, box).values())
    db.ingest(box, "I live in Leeds.")
    assert "Leeds" in db.found(box, "where do I live?")


def test_terminating_a_long_write_harms_no_other_connection(db, other, admin, box):
    pid = other.connection.info.backend_pid
    busy = "SELECT state = 'active' AND now() - query_start > '200ms' FROM pg_stat_activity WHERE pid = %s"
    with ThreadPoolExecutor(1) as pool:
        write = pool.submit(other.run, f"SELECT mem_ingest(%s, {LONG_TEXT})", box)
        eventually(lambda: admin.value(busy, pid))
        assert admin.value("SELECT pg_terminate_backend(%s::integer, 20000::bigint)", pid)
        with pytest.raises(psycopg.errors.AdminShutdown):
            write.result()
    assert view(db, "documents", box) == []
