"""Bad input gets a SQLSTATE and a hint, and changes nothing."""

import pytest
from client import refused
from psycopg.types.json import Jsonb
from support import (
    BAD_VALUE,
    NULL_ARGUMENT,
    OVER_LIMIT,
    UNKNOWN_ID,
    axis,
    snapshot,
    user,
)

TEXT = "The gate is shut."
REQUIRED = {
    "mem_ingest": [TEXT],
    "mem_ingest_messages": [[user(TEXT)]],
    "mem_ingest_batch": [[{"content": TEXT}]],
    "mem_add": [TEXT],
    "mem_patch": [UNKNOWN_ID],
    "mem_undo": [UNKNOWN_ID],
    "mem_search": ["gate"],
    "mem_context": ["gate"],
    "mem_explain": ["gate", UNKNOWN_ID],
    "mem_profile": [],
    "mem_history": [UNKNOWN_ID],
    "mem_forget_matching": ["gate"],
    "mem_restore": [UNKNOWN_ID],
    "mem_erase": [UNKNOWN_ID],
    "mem_erase_matching": ["gate"],
    "mem_erase_container": [],
}


@pytest.fixture
def untouched(db, box):
    """A container with one memory, which must be the same after the test."""
    db.add(box, "The door is red.", embedding=axis(0))
    before = snapshot(db, box)
    yield box
    assert snapshot(db, box) == before


def test_null_in_other_functions(admin, box):
    for call in [
        ("mem_embed", None),
        ("mem_configure", box, None),
        ("mem_grant", None, box),
        ("mem_revoke", "app", None),
    ]:
        with refused(NULL_ARGUMENT):
            admin.call(*call)


@pytest.mark.parametrize(
    "messages",
    [[], user(TEXT), [TEXT], [{"role": "user"}], [user(7)], [user(TEXT, at="soon")], [user(TEXT, colour=1)]],
    ids=str,
)
def test_malformed_messages(db, untouched, messages):
    with refused(BAD_VALUE):
        db.call("mem_ingest_messages", untouched, Jsonb(messages))


@pytest.mark.parametrize("function", ["mem_add", "mem_search"])
def test_zero_or_wrong_size_vector(db, untouched, function):
    with refused(BAD_VALUE):
        db.call(function, untouched, TEXT, embedding=str([0] * 384))
    with refused(BAD_VALUE) as caught:
        db.call(function, untouched, TEXT, embedding=axis(0, size=768))
    assert "768" in str(caught.value) and "384" in str(caught.value)


def test_limits_count_characters_and_include_the_limit(db, box):
    memory = db.add(box, "é" * 10_000)
    assert len(db.search(box, "é" * 100_000, k=1000)) == 1
    with refused(OVER_LIMIT):
        db.call("mem_patch", box, memory, "é" * 10_001)


def test_container_name_is_1_to_255_bytes(admin):
    with refused(BAD_VALUE):
        admin.add("", TEXT)
    with refused(OVER_LIMIT):
        admin.add("é" * 128, TEXT)


def test_one_endless_sentence_is_stored_within_the_memory_limit(db, box):
    db.ingest(box, "I collect " + "stamps coins " * 900)
    assert db.search(box, "stamps")
    assert all(len(text) <= 10_000 for text in db.current(box))


def test_long_identifier_is_refused_but_a_long_word_is_stored(db, box):
    noise = db.value("SELECT string_agg(md5(n::text), '') FROM generate_series(1, 300) n")
    for function, argument in [("mem_ingest", "custom_id"), ("mem_add", "key")]:
        with refused(OVER_LIMIT):
            db.call(function, box, TEXT, **{argument: noise})
    db.ingest(box, noise)
    assert db.search(box, noise, mode="documents")
