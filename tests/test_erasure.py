"""Erased text is in no table, and does not come back."""

import pytest
from client import refused
from support import (
    JAN,
    NOT_FOUND,
    as_stored,
    clock,
    converse,
    now_true,
    say,
    snapshot,
    stored,
    user,
    view,
)

SECRET = "My doctor is called Zorblatt."
TABLES = """SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind = 'r' AND n.nspname NOT IN ('pg_catalog', 'information_schema')"""


def traces(server, owner, word):
    """The tables, dump and statistics that hold the word, as text or as bytes."""
    places = {"dump": server.tool("pg_dump", owner.url).stdout}
    for table in [*owner.column(TABLES), "pg_statistic"]:
        places[table] = "\n".join(owner.column(f"SELECT t::text FROM {table} t"))
    spellings = [word.lower(), word.encode().hex(), word.lower().encode().hex()]
    return [place for place, text in places.items() if any(spelling in text.lower() for spelling in spellings)]


ERASERS = {
    "memory": lambda db, memory, documents: db.call("mem_erase", "c", memory),
    "topic": lambda db, memory, documents: db.call("mem_erase_matching", "c", "Zorblatt", dry_run=False),
    "container": lambda db, memory, documents: db.call("mem_erase_container", "c"),
    "documents": lambda db, memory, documents: [db.call("mem_erase", "c", document) for document in documents],
}


def test_erasing_a_memory_takes_all_its_versions_and_redacts_its_sources(db, box):
    say(db, box, "I live in Leeds. I play the cello.", "I live in Ghent.")
    before = clock(db)
    gone = db.call("mem_erase", box, stored(db, box, "Ghent").id)
    assert "memory" in {row.kind for row in gone} and not any(row.content for row in gone)
    everything = str(snapshot(db, box))
    assert "Leeds" not in everything and "Ghent" not in everything
    assert "I play the cello." in as_stored(db, box) and "cello" in db.found(box, "cello", mode="documents")
    for named in ({"as_of": JAN}, {"known_at": before}, {"include_forgotten": True}, {"mode": "documents"}):
        assert "Leeds" not in db.found(box, "Leeds", **named)


def test_redacted_passage_no_longer_answers_to_the_erased_words(db, box):
    db.ingest(box, "I have chronic asthma. Could you send the brochure?")
    db.call("mem_erase", box, stored(db, box, "asthma").id)
    assert db.search(box, "chronic asthma", mode="documents", min_score=0.3) == []


def test_neighbouring_spans_still_mask_after_a_redaction(db, box):
    db.ingest(box, f"{SECRET} I live in Leeds. I play the cello.", said_at=JAN)
    db.call("mem_erase", box, stored(db, box, "Zorblatt").id)
    db.call("mem_forget", box, stored(db, box, "Leeds").id)
    found = db.found(box, "cello", mode="documents")
    assert "I play the cello." in found and "Leeds" not in found


def test_erased_memory_cannot_be_restored(db, box):
    memory = db.add(box, SECRET)
    db.call("mem_erase", box, memory)
    with refused(NOT_FOUND):
        db.call("mem_restore", box, memory)


def test_erasing_a_document_spares_a_memory_with_another_source(db, box):
    first, second = say(db, box, "I work for Maersk. I have asthma.", "I work at Maersk.")
    db.call("mem_erase", box, first)
    (row,) = view(db, "versions", box)
    assert (row.document_id, row.source_count, row.is_latest) == (second, 1, True)
    assert "at Maersk" in row.content
    assert [row.id for row in view(db, "documents", box)] == [second]


@pytest.mark.parametrize(
    "resend",
    [
        {"custom_id": "chat"},
        {"custom_id": "chat", "on_conflict": "replace"},
        {"custom_id": "copy", "said_at": JAN},
    ],
    ids=str,
)
def test_resending_does_not_bring_erased_words_back(db, box, resend):
    db.ingest(box, f"I play the cello. {SECRET}", custom_id="chat", said_at=JAN)
    db.call("mem_erase", box, stored(db, box, "Zorblatt").id)
    db.ingest(box, f"I play the cello. {SECRET} I own a canoe.", **resend)
    assert "Zorblatt" not in str(snapshot(db, box))
    assert "canoe" in now_true(db, box) and "cello" in now_true(db, box)


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("target", ["memory", "document"])
def test_resending_a_conversation_does_not_bring_erased_words_back(db, box, target, with_ids):
    texts = [SECRET, "I play the cello.", "I own a canoe."]
    messages = [user(text, id=str(number)) if with_ids else user(text) for number, text in enumerate(texts)]
    document = converse(db, box, *messages[:2], custom_id="chat")
    db.call("mem_erase", box, document if target == "document" else stored(db, box, "Zorblatt").id)
    converse(db, box, *messages, custom_id="chat")
    assert "Zorblatt" not in str(snapshot(db, box))
    assert "canoe" in now_true(db, box)


def test_erasing_a_container_empties_it_and_no_other(db, box):
    for container in (box, f"{box}b"):
        say(db, container, "I live in Leeds.", "I live in Ghent.")
    neighbour = snapshot(db, f"{box}b")
    assert db.search(box, "Ghent")
    assert "container" in {row.kind for row in db.call("mem_erase_container", box)}
    assert not any(snapshot(db, box).values())
    assert snapshot(db, f"{box}b") == neighbour
    db.ingest(box, "I play the cello.")
    assert [hit.content for hit in db.search(box, "Ghent cello")] == db.current(box)


def test_erasure_is_part_of_the_transaction(db, box):
    db.ingest(box, SECRET)
    before = snapshot(db, box)
    db.run("BEGIN")
    db.call("mem_erase_container", box)
    db.run("ROLLBACK")
    assert snapshot(db, box) == before and "Zorblatt" in db.found(box, "doctor")
