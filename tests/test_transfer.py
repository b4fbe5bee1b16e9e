"""mem_export, mem_import, mem_merge_containers and mem_check."""

import copy
import random

import psycopg
import pytest
from client import refused
from psycopg.types.json import Jsonb

VIEWS = ["documents", "messages", "chunks", "versions", "sources", "links", "events", "entities", "edges"]


def populate(db, box):
    db.call("mem_configure", box, {"time_zone": "Europe/Brussels", "source_priority": ["kb"]})
    db.ingest(box, "I live in Leeds. I keep bees.", said_at="2026-01-10", custom_id="notes", metadata={"n": 1})
    messages = [
        {"role": "user", "content": "I live in Ghent.", "id": "m1"},
        {"role": "assistant", "content": "Noted, café and all.", "id": "m2"},
    ]
    db.scalar("mem_ingest_messages", box, messages, said_at="2026-06-01", custom_id="chat")
    plan = db.add(box, "The plan is Basic.", key="plan", said_at="2026-02-01")
    db.scalar("mem_patch", box, plan, "The plan is Pro.")
    db.scalar("mem_forget", box, db.add(box, "The gate code is 7710."), reason="asked to")
    db.ingest(box, "My locker code is QX-4471.", custom_id="secret")
    db.call("mem_erase", box, db.search(box, "QX-4471", mode="memories")[0].id)


def export(db, box):
    return db.column("SELECT mem_export(%s)", box)


def load(db, box, records):
    return db.value("SELECT mem_import(%s, %s::jsonb[])", box, [Jsonb(record) for record in records])


def contents(db, box):
    rows = "SELECT to_jsonb(v) - 'container' - 'strength' - 'record' FROM memory.{} v WHERE container = %s ORDER BY 1"
    return {view: db.column(rows.format(view), box) for view in VIEWS}


def test_a_container_moves_whole(db, box):
    populate(db, box)
    twin = f"{box}:twin"
    assert load(db, twin, export(db, box)) > 5
    assert contents(db, twin) == contents(db, box)
    assert db.scalar("mem_settings", twin) == db.scalar("mem_settings", box)
    assert db.call("mem_check", twin) == []
    for arguments in [{}, {"as_of": "2026-03-01"}, {"include_forgotten": True}]:
        hits = [[hit.id for hit in db.search(name, "where do I live?", k=1, **arguments)] for name in (box, twin)]
        assert hits[0] == hits[1] != []


def test_imported_history_carries_on(db, box):
    populate(db, box)
    twin = f"{box}:twin"
    load(db, twin, export(db, box))
    db.ingest(twin, "I live in York.", said_at="2026-03-01")
    db.ingest(twin, "My locker code is QX-4471.", custom_id="secret")
    (home,) = db.search(twin, "where do I live?", k=1, mode="memories")
    assert [version.content.split()[-1] for version in db.call("mem_history", twin, home.id)] == [
        "Leeds.",
        "York.",
        "Ghent.",
    ]
    assert "QX-4471" not in db.found(twin, "QX-4471")


def test_an_import_can_stop_anywhere_and_run_again(db, box):
    populate(db, box)
    records, twin = export(db, box), f"{box}:twin"
    for record in records:
        load(db, twin, [record])
        assert db.call("mem_check", twin) == []
    assert load(db, twin, records) == 0
    assert contents(db, twin) == contents(db, box)


def test_a_callers_own_vector_survives(db, box):
    vector = db.value("SELECT mem_embed('a recipe for onion soup')::text")
    db.add(box, "Item 7", embedding=vector)
    db.add(box, "The cook has a day off.")
    load(db, f"{box}:twin", export(db, box))
    assert db.search(f"{box}:twin", "zzz", embedding=vector)[0].content == "Item 7"


def test_a_later_format_is_refused(db, box):
    with refused("22023", "format version 99"):
        load(db, box, [{"type": "header", "format": "memory", "version": 99}])


def test_records_out_of_order_are_refused(db, box):
    populate(db, box)
    with refused("22023", "before its document"):
        load(db, f"{box}:twin", [record for record in export(db, box) if record["type"] == "chain"])


def test_a_damaged_record_is_refused_or_leaves_a_sound_container(db, box):
    populate(db, box)
    records, choose, refusals = export(db, box), random.Random(8), 0
    for _ in range(60):
        damaged = copy.deepcopy(records)
        holder = choose.choice([record for record in damaged if record["type"] in ("document", "chain")])
        while nested := [
            item for value in holder.values() if isinstance(value, list) for item in value if isinstance(item, dict)
        ]:
            if choose.random() < 0.3:
                break
            holder = choose.choice(nested)
        holder[choose.choice(sorted(holder))] = choose.choice([None, -1, 7, "x", True, [], {}])
        with db.connection.transaction(force_rollback=True):
            try:
                with db.connection.transaction():
                    load(db, f"{box}:twin", damaged)
            except psycopg.Error as error:
                assert error.sqlstate != "XX000" and error.diag.message_hint, error
                refusals += 1
            assert db.call("mem_check", f"{box}:twin") == []
            db.search(f"{box}:twin", "where do I live?")
    assert refusals > 10


def test_export_needs_read_and_import_needs_admin(admin, connect, new_role, box):
    role = new_role()
    other = connect(role)
    with refused("42501"):
        export(other, box)
    admin.call("mem_grant", role, box, "write")
    with refused("42501"):
        load(other, box, export(other, box))


def test_merging_settles_conflicts_and_removes_the_other_container(db, box):
    other = f"{box}:other"
    db.ingest(box, "I live in Leeds.", said_at="2026-01-10", custom_id="chat")
    db.ingest(box, "I live in Ghent.", said_at="2026-09-01")
    document = db.ingest(other, "I live in York. I keep bees.", said_at="2026-05-01", custom_id="chat")
    assert db.scalar("mem_merge_containers", box, other) >= 3

    assert [("bees" in content, "Ghent" in content) for content in db.current(box)] == [(True, False), (False, True)]
    assert "York" in db.found(box, "where do I live?", as_of="2026-06-01")
    assert db.value("SELECT custom_id FROM memory.documents WHERE id = %s", document) == f"chat~{document}"
    assert db.column("SELECT container FROM memory.containers WHERE container = %s", other) == []
    assert db.call("mem_check", box) == db.call("mem_check", other) == []


def test_merging_needs_two_containers_that_exist(db, box):
    db.add(box, "The sky is grey.")
    with refused("22023"):
        db.call("mem_merge_containers", box, box)
    with refused("P0002"):
        db.call("mem_merge_containers", box, f"{box}:absent")


@pytest.mark.parametrize(
    ("damage", "invariant"),
    [
        ("UPDATE memory_store.memories SET is_latest = true", "one head"),
        ("UPDATE memory_store.memories SET position = 1", "numbered in order"),
        ("DELETE FROM memory_store.sayings", "has a saying"),
        ("DELETE FROM memory_store.documents", "has its document"),
        ("DELETE FROM memory_store.messages", "has its message"),
        ("DELETE FROM memory_store.chunks", "document and words"),
        ("DELETE FROM memory_store.segments", "index agrees"),
        ("UPDATE memory_store.segments SET data = substr(data, 1, 9)", "readable"),
        ("DELETE FROM memory_store.vectors", "vectors agree"),
        ("DELETE FROM memory_store.claim_keys", "claim keys"),
        ("DELETE FROM memory_store.containers", "have a container"),
    ],
)
def test_check_finds_damage(admin, box, damage, invariant):
    with admin.connection.transaction(force_rollback=True):
        admin.ingest(box, "I live in Leeds.", said_at="2026-01-10")
        admin.ingest(box, "I live in Ghent.", said_at="2026-06-01")
        assert admin.call("mem_check", box) == []
        admin.run(f"{damage} WHERE container = %s", box)
        assert any(invariant in found.invariant for found in admin.call("mem_check", box))
