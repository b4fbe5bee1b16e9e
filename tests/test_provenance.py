"""A memory follows its sources through repeats, edits, forgetting and erasure."""

import pytest
from client import refused
from support import (
    BAD_VALUE,
    FEB,
    JAN,
    MAR,
    as_stored,
    assert_sound_chains,
    converse,
    now_true,
    say,
    snapshot,
    stored,
    user,
    view,
)

HOME, CELLO = "I live in Leeds.", "I play the cello."


def tag(db, box):
    """Patches every current memory, leaving its words alone."""
    db.run("""UPDATE memory.memories SET metadata = '{"seen": true}' WHERE container = %s""", box)


@pytest.mark.parametrize("mode", ["hybrid", "memories"])
def test_fact_said_in_two_projects_is_found_under_each(db, box, mode):
    for project in "ab":
        db.add(box, "The gate is shut.", metadata={"project": project})
    for project in "ab":
        assert db.found(box, "gate", mode=mode, filter={"project": project}) == "The gate is shut.", project


def test_erasing_a_document_takes_its_metadata_off_a_shared_memory(db, box):
    db.ingest(box, HOME, said_at=JAN, metadata={"channel": "chat"})
    private = db.ingest(box, HOME, said_at=FEB, metadata={"clinic": "Zorblatt"})
    db.call("mem_erase", box, private)
    assert "Zorblatt" not in str(snapshot(db, box))
    assert [row.metadata for row in view(db, "memories", box)] == [{"channel": "chat"}]


@pytest.mark.parametrize("function", ["mem_forget", "mem_erase"])
def test_removing_a_document_reaches_a_memory_whose_metadata_was_patched(db, box, function):
    document = db.ingest(box, HOME)
    tag(db, box)
    db.call(function, box, document)
    assert db.search(box, "Leeds") == []
    assert function == "mem_forget" or "Leeds" not in str(snapshot(db, box))


def test_replacing_a_document_retires_a_memory_whose_metadata_was_patched(db, box):
    db.ingest(box, HOME, custom_id="bio")
    tag(db, box)
    db.ingest(box, CELLO, custom_id="bio", on_conflict="replace")
    assert "Leeds" not in now_true(db, box)


def test_patching_metadata_keeps_the_origin_and_the_passage(db, box):
    document = db.ingest(box, HOME, custom_id="bio", source="crm")
    tag(db, box)
    (hit,) = db.search(box, "where do I live?")
    assert (hit.document_id, hit.custom_id, hit.source) == (document, "bio", "crm")
    assert db.found(box, "Leeds", mode="documents") == HOME


def test_forgetting_a_patched_memory_hides_its_source_in_documents_too(db, box):
    db.ingest(box, f"{HOME} {CELLO}")
    root = stored(db, box, "Leeds").id
    tag(db, box)
    db.call("mem_forget", box, root)
    assert "Leeds" not in db.found(box, "Leeds", mode="documents")


def test_repeat_after_a_patch_of_metadata_keeps_the_patch(db, box):
    db.ingest(box, HOME, said_at=JAN)
    tag(db, box)
    db.ingest(box, HOME)
    assert [row.metadata for row in view(db, "memories", box)] == [{"seen": True}]


def test_text_appended_to_a_forgotten_document_is_remembered(db, box):
    db.call("mem_forget", box, db.ingest(box, HOME, custom_id="chat"))
    db.ingest(box, CELLO, custom_id="chat")
    for mode in ("hybrid", "documents"):
        found = db.found(box, "Leeds cello", mode=mode)
        assert "cello" in found and "Leeds" not in found


def test_replacing_a_document_does_not_undo_forgetting(db, box):
    db.ingest(box, HOME, custom_id="bio")
    db.call("mem_forget", box, stored(db, box, "Leeds").id)
    db.ingest(box, f"{CELLO} {HOME}", custom_id="bio", on_conflict="replace")
    assert "Leeds" not in db.found(box, "Leeds")


def test_replacing_a_document_does_not_make_its_unchanged_words_new(db, box):
    db.ingest(box, HOME, custom_id="bio", said_at=JAN)
    db.ingest(box, "I live in Ghent.", said_at=FEB)
    db.ingest(box, f"{HOME} {CELLO}", custom_id="bio", said_at=MAR, on_conflict="replace")
    assert "Ghent" in now_true(db, box) and "Leeds" not in db.found(box, "Leeds")


def test_replacing_a_value_in_a_document_continues_the_chain(db, box):
    db.ingest(box, HOME, custom_id="bio", said_at=JAN)
    db.ingest(box, "I live in Ghent.", custom_id="bio", said_at=FEB, on_conflict="replace")
    assert stored(db, box, "Leeds").root_id == stored(db, box, "Ghent").root_id
    assert "Leeds" in db.found(box, "where do I live?", as_of="2025-01-20")


def test_erasing_a_document_takes_what_it_said_before_it_was_replaced(db, box):
    document = db.ingest(box, HOME, custom_id="bio")
    db.ingest(box, CELLO, custom_id="bio", on_conflict="replace")
    db.call("mem_erase", box, document)
    assert "Leeds" not in str(snapshot(db, box))


@pytest.mark.parametrize("erased", [0, 1], ids=["first", "middle"])
def test_erasing_the_document_of_an_old_version_keeps_the_chain_usable(db, box, erased):
    cities = ["Leeds", "Ghent", "Porto"]
    documents = say(db, box, *(f"I live in {city}." for city in cities))
    db.call("mem_erase", box, documents[erased])
    assert cities[erased] not in str(snapshot(db, box))
    assert_sound_chains(db, box)
    (head,) = view(db, "memories", box)
    assert "Porto" in head.content and len(db.call("mem_history", box, head.root_id)) == 2


def test_two_messages_with_one_id_in_one_call_are_refused(db, box):
    with refused(BAD_VALUE):
        converse(db, box, user(HOME, id="1"), user(CELLO, id="1"))


def test_plain_text_and_messages_append_to_each_other(db, box):
    converse(db, box, user(HOME), custom_id="chat")
    db.ingest(box, CELLO, custom_id="chat")
    assert HOME in as_stored(db, box) and CELLO in as_stored(db, box)


def test_retry_from_the_middle_of_a_conversation_does_not_revive_a_fact(db, box):
    converse(db, box, user(HOME), user(CELLO), custom_id="chat", said_at=JAN)
    converse(db, box, user("I live in Ghent."), custom_id="chat", said_at=FEB)
    converse(db, box, user(HOME), user(CELLO), custom_id="chat", said_at=MAR)
    assert "Ghent" in now_true(db, box)


def test_metadata_numbers_keep_every_digit(db, box):
    metadata = '{"id": 1234567890123456783, "share": 0.10000000000000000001}'
    db.run("SELECT mem_ingest(%s, %s, metadata => %s)", box, HOME, metadata)
    assert db.value("SELECT metadata::text FROM mem_search(%s, 'Leeds')", box) == metadata
    assert db.search(box, "Leeds", filter={"id": 1234567890123456783})
    assert not db.search(box, "Leeds", filter={"id": 1234567890123456784})
