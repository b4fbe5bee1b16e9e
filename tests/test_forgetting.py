"""Forgetting, restoring, and keeping stale text out of every read."""

import pytest
from client import refused
from support import (
    JAN,
    NOT_FOUND,
    WRONG_STATE,
    now_true,
    say,
    stored,
    version,
)

TITAN = ["Project Titan launches in the spring.", "Priya leads Project Titan.", "The Titan budget is 2 million."]
OTHERS = ["Project Atlas launches in the autumn.", "Omar leads Project Atlas.", "Nadia likes jazz."]
FORGET_TITAN = "Forget everything about Project Titan"


@pytest.fixture
def projects(db, box):
    for text in TITAN + OTHERS:
        db.add(box, text)
    return box


def test_passage_that_matched_only_in_a_stale_span_is_dropped(db, box):
    first, _ = say(db, box, "I live in Leeds. Could you send me the brochure?", "I moved to Ghent.")
    assert first not in [hit.document_id for hit in db.search(box, "Leeds", min_score=0.3)]


def test_superseded_text_is_in_documents_mode_only(db, box):
    say(db, box, "I live in Leeds.", "I moved to Ghent.")
    assert "I live in Leeds." in db.found(box, "Leeds", mode="documents")
    assert "Leeds" not in db.found(box, "Leeds", include_forgotten=True)


def test_include_forgotten_brings_it_back_marked(db, box):
    memory = db.add(box, "Nadia has asthma.")
    db.call("mem_forget", box, memory)
    assert [(hit.id, hit.is_forgotten) for hit in db.search(box, "asthma", include_forgotten=True)] == [(memory, True)]


def test_forget_by_content_needs_the_exact_words(db, box):
    memory = db.add(box, "Nadia has asthma.")
    for near in ("Nadia has", "Nadia suffers from asthma.", "%"):
        with refused(NOT_FOUND):
            db.call("mem_forget", box, content=near)
    assert db.scalar("mem_forget", box, content="Nadia has asthma.") == memory


def test_forget_needs_an_id_or_content(db, box):
    db.add(box, "Nadia has asthma.")
    with refused():
        db.call("mem_forget", box)


def test_forgetting_twice_is_an_error(db, box):
    memory = db.add(box, "Nadia has asthma.")
    db.call("mem_forget", box, memory)
    with refused(WRONG_STATE):
        db.call("mem_forget", box, memory)


def test_forgetting_a_head_does_not_revive_its_parent(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    db.call("mem_forget", box, stored(db, box, "Ghent").id)
    assert db.search(box, "where do I live?") == []
    db.ingest(box, "I live in Porto.", said_at="2024-01-01")
    assert db.current(box) == []


def test_saying_it_afresh_after_forgetting_is_remembered(db, box):
    db.ingest(box, "I have asthma.", said_at=JAN)
    db.call("mem_forget", box, stored(db, box, "asthma").id)
    db.ingest(box, "I have asthma.")
    assert "asthma" in now_true(db, box)


def test_restore_brings_a_memory_back(db, box):
    memory = db.add(box, "Nadia has asthma.")
    db.call("mem_forget", box, memory, reason="slip")
    assert db.scalar("mem_restore", box, memory) == 1
    row = version(db, box, memory)
    assert (row.is_forgotten, row.forgotten_at, row.forget_reason) == (False, None, None)
    assert db.search(box, "asthma")[0].id == memory


def test_restoring_what_is_not_forgotten_is_an_error(db, box):
    memory = db.add(box, "Nadia has asthma.")
    with refused(WRONG_STATE):
        db.call("mem_restore", box, memory)


def test_restored_memory_does_not_displace_a_later_one(db, box):
    old = db.add(box, "Mateo lives in Quito.", said_at=JAN)
    db.call("mem_forget", box, old)
    db.add(box, "Mateo lives in Cusco.")
    db.call("mem_restore", box, version(db, box, old).id)
    assert db.current(box) == ["Mateo lives in Cusco."]
