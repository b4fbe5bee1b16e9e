"""The job queue through mem_work, and the background worker on a server of its own."""

import contextlib
import itertools
import os
import signal
from datetime import timedelta

import psycopg
import pytest
from client import eventually, refused
from psycopg.types.json import Jsonb
from support import NO_ACCESS, NOT_FOUND, WRONG_STATE, clock, configure, install, view

from devtools.cluster import PRELOAD, Cluster, throwaway

SERIAL = itertools.count(1)
# Makes every pass over the container "bad" fail, or hang.
SABOTAGE = """
CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {}; RETURN NEW; END $$;
CREATE TRIGGER sabotage BEFORE INSERT ON memory_store.progress
    FOR EACH ROW WHEN (NEW.container = 'bad') EXECUTE FUNCTION sabotage()"""


def status(db, item):
    return next(row for row in db.call("mem_status") if row.item == item)


def work(db, **ahead):
    db.run("CALL mem_work(%s)", Jsonb({"at": (clock(db) + timedelta(**ahead)).isoformat()}))


def jobs(db, box, kind="evolve"):
    return [job for job in view(db, "jobs", box) if job.kind == kind]


def is_ranked(db, box):
    return any(entity.rank == 1 for entity in view(db, "entities", box))


@pytest.fixture
def own(connect, new_database):
    """A database with no worker, whose whole queue belongs to the test."""
    return install(connect, new_database)


def test_status_says_how_to_get_a_worker(db):
    worker = status(db, "worker")
    assert not worker.ok and "shared_preload_libraries" in worker.hint and "mem_work" in worker.hint


def test_mem_work_needs_autocommit_and_keeps_to_the_callers_containers(own, connect):
    configure(own, None, evolve_delay_seconds=0)
    own.call("mem_grant", "app", "mine")
    for box in ("mine", "theirs"):
        own.add(box, "Ana works at Acme.")
    app = connect("app", own.connection.info.dbname)
    with refused(WRONG_STATE), app.connection.transaction():
        app.run("CALL mem_work()")
    with refused(NO_ACCESS):
        work(app, days=1)
    app.run("CALL mem_work()")
    assert is_ranked(own, "mine") and not is_ranked(own, "theirs")


def test_passes_come_after_a_delay_then_daily_and_logs_are_deleted(own):
    configure(own, "off", auto_evolve="off")
    for box in ("on", "off"):
        own.add(box, "Ana works at Acme.")
        own.add(box, "A passing remark.", importance="low")
        own.add(box, "The day pass is valid.", forget_after=clock(own) + timedelta(days=1))
    assert len(jobs(own, "on")) == 1
    work(own, minutes=4)
    assert not is_ranked(own, "on")
    work(own, minutes=6)
    assert is_ranked(own, "on") and not is_ranked(own, "off")
    work(own, days=60)
    assert [len(own.current(box)) for box in ("on", "off")] == [1, 2]
    assert {"expiry", "decay"} <= {event.kind for event in view(own, "events", "on")}
    work(own, days=200)
    assert view(own, "events", "on") == view(own, "events", "off") == jobs(own, "on") == []


def test_uses_are_folded_in(own):
    own.add("a", "The door is red.")
    (before,) = view(own, "memories", "a")
    own.search("a", "door")
    own.run("CALL mem_work()")
    assert view(own, "memories", "a")[0].importance_score > before.importance_score
    assert own.value("SELECT count(*) FROM memory_store.uses") == 0


def test_a_failing_job_blocks_nothing_stays_visible_and_can_be_retried(own):
    own.run(SABOTAGE.format("RAISE 'out of order'"))
    for box in ("bad", "good"):
        own.add(box, "Ana works at Acme.")
    for hours in range(1, 7):
        work(own, hours=hours)
    assert is_ranked(own, "good")
    assert [(job.status, job.attempts, job.error) for job in jobs(own, "bad")] == [("failed", 5, "out of order")]
    assert "mem_retry" in status(own, "backlog").hint
    own.run("DROP FUNCTION sabotage CASCADE")
    assert own.scalar("mem_retry", "bad") == 1
    work(own, hours=1)
    assert is_ranked(own, "bad") and status(own, "backlog").ok
    with refused(NOT_FOUND):
        own.call("mem_retry", "bad", jobs(own, "bad")[0].id)


def test_a_job_that_ends_its_process_takes_no_other_of_its_batch_with_it(own, connect, mock):
    own.call("mem_set_endpoint", "queueing", "ollama", mock.url, "unused")
    configure(own, "box", llm="queueing")
    documents = [own.ingest("box", f"I keep {animals}.") for animals in ["scorpions", "bees", "hens"]]
    configure(own, "box", llm="builtin")
    own.run(
        "CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); END';"
        "CREATE TRIGGER die BEFORE INSERT ON memory_store.sayings"
        " FOR EACH ROW WHEN (NEW.content ~ 'scorpions') EXECUTE FUNCTION die()"
    )

    def statuses():
        with contextlib.suppress(psycopg.OperationalError):
            connect(url=own.url).run("CALL mem_work()")
        found = {row.id: row.status for row in view(own, "documents", "box")}
        return "queued" not in found.values() and [found[document] for document in documents]

    assert eventually(statuses) == ["failed", "done", "done"]


def test_a_busy_container_delays_no_other(own, connect):
    for box in ("busy", "free"):
        own.add(box, "Ana works at Acme.")
    writer = connect(url=own.url)
    with writer.connection.transaction():
        writer.add("busy", "Bo works at Acme.")
        work(own, hours=1)
    assert is_ranked(own, "free") and [job.attempts for job in jobs(own, "busy")] == [0]


@pytest.fixture(scope="module")
def preloaded(pg_config):
    with throwaway(pg_config, PRELOAD | {"fsync": "off"}) as cluster:
        yield cluster


@pytest.fixture
def served(preloaded, connect):
    """Makes databases that the worker serves, with no delay before a pass."""

    def served():
        db = connect(url=preloaded.create_database(f"served_{next(SERIAL)}"))
        configure(db, None, evolve_delay_seconds=0)
        return db

    return served


def is_served(db, box="good"):
    db.add(box, "Ana works at Acme.")
    return eventually(lambda: is_ranked(db, box), 30)


def stall(db):
    """Returns the process id of a worker that is stuck in a job."""
    db.run(SABOTAGE.format("PERFORM pg_sleep(60)"))
    db.add("bad", "Ana works at Acme.")
    stuck = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    (pid,) = eventually(lambda: db.column(stuck))
    db.run("CREATE OR REPLACE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'")
    return pid


def test_a_standby_is_quiet_until_it_is_promoted(preloaded, served, connect):
    db = served()
    standby = Cluster(preloaded.bin, preloaded.folder / "standby")
    standby.make_folder()
    preloaded.tool("pg_basebackup", "-R", "--no-sync", "-c", "fast", "-D", standby.data, "-d", preloaded.url())
    standby.start()
    try:
        copy = connect(url=standby.url(db.connection.info.dbname))
        assert copy.value("SELECT count(*) FROM pg_stat_activity WHERE backend_type LIKE 'memory%'") == 0
        assert status(copy, "worker").ok and "ERROR" not in standby.log.read_text()
        standby.tool("pg_ctl", "promote", "-w", "-D", standby.data)
        assert is_served(copy)
    finally:
        standby.stop("immediate")


def test_each_database_is_served_and_expiry_is_on_time(served):
    first, second = served(), served()
    assert is_served(first) and is_served(second) and status(first, "worker").ok
    first.add("good", "The lift is here.", forget_after=clock(first) + timedelta(seconds=0.5))
    eventually(lambda: "expiry" in [event.kind for event in view(first, "events", "good")], 30)
    eventually(lambda: first.value("SELECT n_tup_ins > 0 FROM pg_stat_all_tables WHERE relname = 'cues'"), 30)


def test_a_terminated_worker_and_launcher_come_back(served):
    db = served()
    db.run("SELECT pg_terminate_backend(%s)", stall(db))
    eventually(lambda: ("done", 2) in [(job.status, job.attempts) for job in jobs(db, "bad")] and is_ranked(db, "bad"))
    db.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'memory launcher'")
    assert is_served(db)


@pytest.mark.parametrize("program", ["pg_restore", "psql"])
def test_the_worker_waits_for_a_restore(served, connect, program):
    db = served()
    restorer = connect(url=f"{db.url}?application_name={program}")
    with restorer.connection.cursor().copy("COPY memory_store.recalls FROM stdin"):
        db.add("held", "Ana works at Acme.")
        assert is_served(served()) and not is_ranked(db, "held")
    restorer.connection.close()
    eventually(lambda: is_ranked(db, "held"), 30)


def test_a_pause_takes_effect_on_reload(served):
    db = served()
    db.run("ALTER SYSTEM SET memory.paused = on")
    db.run("SELECT pg_reload_conf()")
    eventually(lambda: status(db, "worker").value == "paused")
    workers = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'memory worker'"
    eventually(lambda: db.value(workers) == 0)
    db.add("held", "Ana works at Acme.")
    db.run("SELECT pg_sleep(0.5)")
    assert not is_ranked(db, "held")
    db.run("ALTER SYSTEM RESET memory.paused")
    db.run("SELECT pg_reload_conf()")
    eventually(lambda: is_ranked(db, "held"), 30)


def test_databases_and_the_extension_can_be_dropped_under_the_worker(served):
    db, quiet, stuck = served(), served(), served()
    stall(stuck)
    assert is_served(quiet)
    names = [other.connection.info.dbname for other in (quiet, stuck)]
    quiet.connection.close()
    db.run(f"DROP DATABASE {names[0]}")
    db.run(f"DROP DATABASE {names[1]} WITH (FORCE)")
    assert is_served(db)
    db.run("DROP EXTENSION memory CASCADE")
    db.run("CREATE EXTENSION memory")
    configure(db, None, evolve_delay_seconds=0)
    assert is_served(db)


def test_a_job_survives_a_crash(served, connect):
    db = served()
    os.kill(stall(db), signal.SIGKILL)

    def is_done():
        try:
            return is_ranked(again := connect(url=db.url), "bad") or again.connection.close()
        except psycopg.OperationalError:
            return False

    eventually(is_done)


def test_the_worker_idles_until_the_extension_is_updated(served):
    db = served()
    current = db.value("SELECT extversion FROM pg_extension WHERE extname = 'memory'")
    pretend = "UPDATE pg_extension SET extversion = %s WHERE extname = 'memory'"
    db.run(pretend, "0.0.1")
    workers = (
        "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'memory worker' AND datname = current_database()"
    )
    eventually(lambda: db.value(workers) == 0, 60)
    db.add("held", "Ana works at Acme.")
    db.run("SELECT pg_sleep(0.5)")
    assert not status(db, "version").ok and not is_ranked(db, "held")
    db.run(pretend, current)
    assert is_served(db)


def test_databases_take_turns_when_there_is_one_free_process(pg_config, connect):
    scarce = {**PRELOAD, "fsync": "off", "max_worker_processes": "2", "max_logical_replication_workers": "0"}
    with throwaway(pg_config, scarce) as cluster:
        databases = [connect(url=cluster.create_database(name)) for name in ("first", "second")]
        for db in databases:
            configure(db, None, evolve_delay_seconds=0)
            db.add("good", "Ana works at Acme.")
        eventually(lambda: all(is_ranked(db, "good") for db in databases), 60)


def test_a_job_reads_each_passage_within_the_layout_and_the_offset_of_its_message(served):
    db = served()
    configure(db, "fenced", background_bytes=2000)
    code, quoted = "I live in Leeds.\n" * 400, "From: Fiona\nSubject: Hi\n\n" + "I own a yacht. " * 150
    text = f"```\n{code}```\n\nI ran a half marathon yesterday.\n\n{quoted}"
    db.call("mem_ingest_batch", "fenced", [{"content": text, "said_at": "2026-03-11T07:30+10:00"}])
    eventually(lambda: db.value("SELECT status FROM memory.documents WHERE container = 'fenced'") == "done")
    assert ["10 March" in text for text in db.current("fenced")] == [True]


@pytest.mark.parametrize("extract_facts", [True, False])
def test_a_large_write_is_accepted_at_once_and_finished_by_the_worker(served, extract_facts):
    db = served()
    configure(db, "large", background_bytes=2000)
    filler = " ".join(f"Crate {number} was weighed and sent to the yard." for number in range(300))
    state = "SELECT status FROM memory.documents WHERE container = 'large'"
    with db.connection.transaction():
        db.ingest("large", f"{filler} I keep bees.", extract_facts=extract_facts)
        assert (db.value(state), db.current("large"), db.call("mem_check")) == ("queued", [], [])
        assert "bees" in db.found("large", "bees", k=1)
    eventually(lambda: db.value(state) == "done")
    assert any("bees" in text for text in db.current("large")) == extract_facts
    chunks = db.value("SELECT count(*) FROM memory.chunks")
    assert (
        db.value("SELECT count(*) FROM memory_store.vectors JOIN memory_store.chunks USING (container, ord)") == chunks
    )
    assert db.call("mem_check") == []
