"""After a release has changed the rules about text, a job makes each container's terms and keys again."""

import pytest
from psycopg import sql
from support import converse, single_server, user

pytestmark = single_server("it writes to tables of the extension's")


@pytest.fixture
def stored(admin, box):
    """Runs a statement about the container's rows, and returns those that it gives."""

    def run(statement):
        cursor = admin.connection.execute(sql.SQL(statement).format(here=sql.SQL("container = {}").format(box)))
        return cursor.description and cursor.fetchall()

    return run


def reindex(db, stored):
    stored("UPDATE memory_store.containers SET rules = 0 WHERE {here}")
    db.run("CALL mem_work()")
    assert stored("SELECT rules FROM memory_store.containers WHERE {here}") != [(0,)]
    assert db.call("mem_check") == []


def test_under_the_same_rules_it_changes_nothing(db, box, stored):
    converse(db, box, user("I flew to Malmö last week."), {"role": "assistant", "content": "How was **Malmö**?"})
    db.ingest(box, "| Part | Shelf |\n|---|---|\n" + "| washer | the aisle at the very back |\n" * 90)
    db.scalar("mem_add_edge", box, "Søren", "knows", "Ada")
    for number in range(80):
        db.add(box, f"Crate {number} holds pears.", key=str(number))
    db.run("CALL mem_work()")
    tables = [f"SELECT * FROM memory_store.{table} t WHERE {{here}} ORDER BY t" for table in ["segments", "claim_keys"]]
    before = [stored(table) for table in tables]
    reindex(db, stored)
    assert [stored(table) for table in tables] == before and len(before[0]) > 1


def test_terms_and_claim_keys_are_made_again_from_the_text(db, box, stored):
    db.ingest(box, "The gate code is on the fridge.", extract_facts=False)
    db.add(box, "The plan is Pro.", key="plan")
    segments = "SELECT data FROM memory_store.segments WHERE {here} ORDER BY first_ord"
    keys = "SELECT key, ord FROM memory_store.claim_keys WHERE {here} ORDER BY key"
    before = stored(segments), stored(keys)
    stored("UPDATE memory_store.chunks SET content = replace(content, 'fridge', 'zeugma') WHERE {here}")
    stored("UPDATE memory_store.claim_keys SET key = ~key WHERE {here}")
    stored("UPDATE memory_store.memories SET claim_keys = ARRAY(SELECT ~k FROM unnest(claim_keys) k) WHERE {here}")
    reindex(db, stored)
    assert stored(segments) != before[0] and stored(keys) == before[1]
    assert "zeugma" in db.search(box, "zeugma")[0].content


def test_a_name_under_an_older_key_is_found_meanwhile(admin, box, stored):
    soren = admin.scalar("mem_add_entity", box, "Søren", id="s")
    with admin.connection.transaction():
        stored("UPDATE memory_store.names SET key = 'søren' WHERE {here}")
        stored("UPDATE memory_store.containers SET rules = 0 WHERE {here}")
        assert admin.scalar("mem_add_entity", box, "Søren") == soren


def test_names_that_now_have_one_key_become_one_entity(db, box, stored):
    soren = db.scalar("mem_add_entity", box, "Søren", id="s")
    stored("UPDATE memory_store.names SET key = 'søren' WHERE {here}")
    db.add(box, "Soren works at Maersk.")
    entities = "SELECT DISTINCT entity_id FROM memory_store.names WHERE {here} AND name LIKE 'S_ren'"
    assert len(stored(entities)) == 2
    reindex(db, stored)
    assert stored(entities) == [(soren,)]


def test_other_languages_get_vectors_from_their_own_model(db, box, stored):
    db.ingest(box, "Mein Hund heißt Bruno.")
    db.ingest(box, "I play the cello.")
    vectors = "SELECT embedding::text FROM memory_store.vectors WHERE {here} ORDER BY ord"
    before = stored(vectors)
    stored(
        "UPDATE memory_store.vectors SET (embedding, tokens) = "
        "(SELECT embedding, tokens FROM memory_store.vectors WHERE {here} AND ord = 2) WHERE {here} AND ord < 2"
    )
    assert stored(vectors) != before
    reindex(db, stored)
    assert stored(vectors) == before
