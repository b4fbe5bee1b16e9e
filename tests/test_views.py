"""The public views, and writing to memory.memories with plain SQL."""

import psycopg
import pytest
from client import refused
from support import BAD_VALUE, JAN, NULL_ARGUMENT, container_views, say, utc, version, view

MEMORY_COLUMNS = """container id root_id parent_id version content kind is_latest is_static is_inference is_forgotten
    forget_after forget_reason importance strength source source_count document_id message_id said_at event_at
    event_until valid_from valid_until created_at superseded_at forgotten_at metadata"""
INSERT = "INSERT INTO memory.memories (container, content) VALUES (%s, %s) RETURNING *"


@pytest.mark.parametrize("name", ["memories", "versions"])
def test_memory_views_have_the_promised_columns(db, name):
    columns = {column.name for column in db.run(f"SELECT * FROM memory.{name} LIMIT 0").description}
    assert columns >= set(MEMORY_COLUMNS.split())


def test_each_view_has_a_container_column(db):
    promised = "memories versions containers documents messages chunks sources links events recalls"
    assert set(container_views(db)) >= set(promised.split())


def test_insert_adds_and_returns_the_stored_row(db, box):
    (row,) = db.rows(INSERT, box, "The door is red.")
    assert (row.root_id, row.version, row.is_latest, row.importance) == (row.id, 1, True, "medium")
    assert [hit.id for hit in db.search(box, "door")] == [row.id]


def test_insert_keeps_the_columns_it_is_given(db, box):
    memory = db.value(
        "INSERT INTO memory.memories (container, content, said_at, importance, is_static, source, metadata, kind)"
        """ VALUES (%s, 'The door is red.', %s, 'high', true, 'crm', '{"a": 1}', 'episode') RETURNING id""",
        *(box, JAN),
    )
    row = version(db, box, memory)
    assert (row.said_at, row.importance, row.is_static, row.source) == (utc(JAN), "high", True, "crm")
    assert (row.metadata, row.kind) == ({"a": 1}, "episode")


def test_inserted_memory_is_judged_like_any_other(db, box):
    db.run(INSERT, box, "Mateo lives in Quito.")
    db.run(INSERT, box, "Mateo lives in Cusco.")
    assert db.current(box) == ["Mateo lives in Cusco."]


def test_update_writes_a_version_and_returns_it(db, box):
    first = db.add(box, "The door is red.")
    (row,) = db.rows("UPDATE memory.memories SET content = 'The door is teal.' WHERE container = %s RETURNING *", box)
    assert (row.content, row.version, row.parent_id, row.root_id) == ("The door is teal.", 2, first, first)
    assert version(db, box, row.id).is_latest and not version(db, box, first).is_latest


def test_update_of_many_rows_versions_each_once(db, box):
    for text in ("The door is red.", "Nadia likes jazz.", "Omar owns a canoe."):
        db.add(box, text)
    assert db.run("""UPDATE memory.memories SET metadata = '{"seen": true}' WHERE container = %s""", box).rowcount == 3
    assert [(row.version, row.metadata) for row in view(db, "memories", box)] == [(2, {"seen": True})] * 3


def test_update_to_null_clears_an_expiry(db, box):
    db.add(box, "Nadia is on leave.", forget_after="2999-01-01")
    db.run("UPDATE memory.memories SET forget_after = NULL WHERE container = %s", box)
    assert [row.forget_after for row in view(db, "memories", box)] == [None]


@pytest.mark.parametrize("change", ["id = gen_random_uuid()", "version = 7", "container = container || 'b'"])
def test_update_of_a_derived_column_is_refused(db, box, change):
    db.add(box, "The door is red.")
    with refused():
        db.run(f"UPDATE memory.memories SET {change} WHERE container = %s", box)


def test_delete_forgets(db, box):
    memory = db.add(box, "The door is red.")
    assert db.column("DELETE FROM memory.memories WHERE container = %s RETURNING id", box) == [memory]
    assert db.current(box) == []
    assert version(db, box, memory).is_forgotten


def test_copy_from_adds_each_row(db, box):
    texts = ["Nadia likes jazz.", "Omar owns a canoe.", "The door\tis red."]
    with db.connection.cursor().copy("COPY memory.memories (container, content, said_at) FROM STDIN") as copy:
        for text in texts:
            copy.write_row((box, text, JAN))
    assert db.current(box) == texts


@pytest.mark.parametrize(("content", "sqlstate"), [(None, NULL_ARGUMENT), ("", BAD_VALUE)])
def test_one_bad_row_undoes_the_statement(db, box, content, sqlstate):
    with refused(sqlstate):
        db.run("INSERT INTO memory.memories (container, content) VALUES (%s, 'Fine.'), (%s, %s)", box, box, content)
    assert db.current(box) == []


@pytest.mark.parametrize("name", ["versions", "documents", "messages", "chunks", "sources", "containers", "events"])
def test_other_views_cannot_be_written(db, box, name):
    db.ingest(box, "I live in Leeds.")
    with pytest.raises((psycopg.errors.InsufficientPrivilege, psycopg.errors.ObjectNotInPrerequisiteState)):
        db.run(f"DELETE FROM memory.{name} WHERE container = %s", box)


def test_memories_join_an_application_table(db, box):
    db.run("CREATE TEMP TABLE users AS SELECT %s::text AS handle, 'n@example.com' AS email", box)
    say(db, box, "I live in Leeds.", "I moved to Ghent.")
    (joined,) = db.rows("SELECT u.email, m.content FROM users u JOIN memory.memories m ON m.container = u.handle")
    (searched,) = db.rows("SELECT u.email, s.content FROM users u, mem_search(u.handle, 'where do I live?') s")
    assert joined == searched and "Ghent" in joined.content
