"""Forgetting, restoring, and keeping stale text out of every read."""

import pytest
from client import refused
from support import (
    JAN,
    NOT_FOUND,
    WRONG_STATE,
    as_stored,
    default_reads,
    now_true,
    say,
    snapshot,
    stored,
    version,
    view,
)

TITAN = ["Project Titan launches in the spring.", "Priya leads Project Titan.", "The Titan budget is 2 million."]
OTHERS = ["Project Atlas launches in the autumn.", "Omar leads Project Atlas.", "Nadia likes jazz."]
FORGET_TITAN = "Forget everything about Project Titan"


@pytest.fixture
def projects(db, box):
    for text in TITAN + OTHERS:
        db.add(box, text)
    return box


def test_corrected_price_does_not_return_through_its_source(db, box):
    first = "The Pro plan costs $20 a month. Could you send me the brochure?"
    say(db, box, first, "CORRECTION: the Pro plan costs $25 a month.")
    reads = default_reads(db, box, "Pro plan price $20 brochure")
    assert "$25" in reads and "brochure" in reads and "$20" not in reads
    assert first in as_stored(db, box)


def test_passage_that_matched_only_in_a_stale_span_is_dropped(db, box):
    first, _ = say(db, box, "I live in Leeds. Could you send me the brochure?", "I moved to Ghent.")
    assert first not in [hit.document_id for hit in db.search(box, "Leeds", min_score=0.3)]


def test_every_saying_of_a_stale_fact_is_masked(db, box):
    say(db, box, "I live in Leeds. Any tips?", "Hello! I live in Leeds. What is on?", "I moved to Ghent.")
    assert "Leeds" not in default_reads(db, box, "Leeds tips")


def test_superseded_text_is_in_documents_mode_only(db, box):
    say(db, box, "I live in Leeds.", "I moved to Ghent.")
    assert "I live in Leeds." in db.found(box, "Leeds", mode="documents")
    assert "Leeds" not in db.found(box, "Leeds", include_forgotten=True)


def test_forgotten_memory_leaves_every_read_but_stays_stored(db, box):
    db.ingest(box, "I have asthma. I play the cello.")
    memory = stored(db, box, "asthma").id
    assert db.scalar("mem_forget", box, memory, reason="asked to") == memory
    reads = default_reads(db, box, "asthma") + db.found(box, "asthma", mode="documents")
    assert "asthma" not in reads and "cello" in reads
    row = version(db, box, memory)
    assert (row.is_forgotten, row.forget_reason) == (True, "asked to") and row.forgotten_at
    assert "asthma" in as_stored(db, box)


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


def test_forgetting_a_document_forgets_all_it_said_and_restoring_undoes_that(db, box):
    document = db.ingest(box, "I have asthma. I play the cello. Could you find a locksmith?")
    db.ingest(box, "I own a canoe.")
    before = db.current(box)
    assert db.scalar("mem_forget", box, document) == document
    reads = default_reads(db, box, "asthma cello locksmith") + db.found(box, "locksmith", mode="documents")
    assert "canoe" in reads and not any(word in reads for word in ("asthma", "cello", "locksmith"))
    assert db.scalar("mem_restore", box, document) >= 2
    assert db.current(box) == before and "locksmith" in db.found(box, "locksmith")


def test_forgetting_a_head_does_not_revive_its_parent(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    db.call("mem_forget", box, stored(db, box, "Ghent").id)
    assert db.search(box, "where do I live?") == []
    db.ingest(box, "I live in Porto.", said_at="2024-01-01")
    assert db.current(box) == []


def test_resending_a_document_does_not_undo_forgetting(db, box):
    db.ingest(box, "I have asthma.", custom_id="chat", said_at=JAN)
    db.call("mem_forget", box, stored(db, box, "asthma").id)
    db.ingest(box, "I have asthma. I play the cello.", custom_id="chat", said_at=JAN)
    assert "asthma" not in default_reads(db, box, "asthma")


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


def test_matching_previews_by_default(db, projects):
    before = snapshot(db, projects)
    preview = db.call("mem_forget_matching", projects, FORGET_TITAN)
    assert sorted(row.content for row in preview) == sorted(TITAN)
    assert snapshot(db, projects) == before


def test_matching_takes_the_topic_as_one_batch_that_can_be_restored(db, projects):
    gone = db.call("mem_forget_matching", projects, FORGET_TITAN, dry_run=False, reason="cancelled")
    assert sorted(db.current(projects)) == sorted(OTHERS)
    assert {version(db, projects, row.id).forget_reason for row in gone} == {"cancelled"}
    (batch,) = {row.batch_id for row in gone}
    assert db.scalar("mem_restore", projects, batch) == len(TITAN)
    assert sorted(db.current(projects)) == sorted(TITAN + OTHERS)


def test_restoring_a_batch_leaves_what_was_forgotten_otherwise(db, projects):
    db.call("mem_forget", projects, content=TITAN[0])
    gone = db.call("mem_forget_matching", projects, FORGET_TITAN, dry_run=False)
    db.call("mem_restore", projects, gone[0].batch_id)
    assert sorted(db.current(projects)) == sorted(TITAN[1:] + OTHERS)


@pytest.mark.parametrize("topic", ["Forget everything about Project Borealis", "my divorce", "everything about the"])
def test_absent_topic_takes_nothing(db, projects, topic):
    assert db.call("mem_forget_matching", projects, topic, dry_run=False) == []


def test_described_topic_is_matched(db, box):
    db.ingest(box, "I have asthma. I take metformin for diabetes. I play the cello. I work at Maersk.")
    db.call("mem_forget_matching", box, "my health", dry_run=False)
    left = now_true(db, box)
    assert "cello" in left and "Maersk" in left and "asthma" not in left and "diabetes" not in left


def test_matching_reaches_passages_that_made_no_memory(db, box):
    db.ingest(box, "When does Project Titan launch?")
    db.ingest(box, "When does Project Atlas launch?")
    (gone,) = db.call("mem_forget_matching", box, FORGET_TITAN, dry_run=False)
    assert gone.hit == "chunk"
    for mode in ("hybrid", "documents"):
        assert db.found(box, "Titan launch", mode=mode) == "When does Project Atlas launch?"
    db.call("mem_restore", box, gone.batch_id)
    assert "Titan" in db.found(box, "Titan")


def test_matching_leaves_the_rest_of_a_mixed_passage(db, box):
    db.ingest(box, "Priya leads Project Titan. I play the cello.")
    db.call("mem_forget_matching", box, FORGET_TITAN, dry_run=False)
    reads = default_reads(db, box, "Titan cello") + db.found(box, "Titan cello", mode="documents")
    assert "Titan" not in reads and "cello" in now_true(db, box)


def test_max_forget_caps_the_batch(db, projects):
    assert len(db.call("mem_forget_matching", projects, FORGET_TITAN, dry_run=False, max_forget=2)) == 2
    assert len(view(db, "memories", projects)) == len(TITAN + OTHERS) - 2


def test_only_ids_applies_just_what_the_preview_showed(db, projects):
    shown = [row.id for row in db.call("mem_forget_matching", projects, FORGET_TITAN)]
    db.add(projects, "Project Titan needs a logo.")
    db.call("mem_forget_matching", projects, FORGET_TITAN, dry_run=False, only_ids=shown)
    assert sorted(db.current(projects)) == sorted([*OTHERS, "Project Titan needs a logo."])


def test_empty_only_ids_forgets_nothing(db, projects):
    assert db.call("mem_forget_matching", projects, FORGET_TITAN, dry_run=False, only_ids="{}") == []


def test_forgetting_a_document_leaves_what_another_also_said(db, box):
    first, second = say(db, box, "I am allergic to peanuts. I play the oboe.", "I am allergic to peanuts.")
    db.call("mem_forget", box, first)
    assert "peanuts" in now_true(db, box) and "oboe" not in default_reads(db, box, "oboe")
    db.call("mem_forget", box, second)
    assert "peanuts" not in default_reads(db, box, "peanuts")
    db.call("mem_restore", box, first)
    assert len(db.current(box)) == 2


@pytest.mark.parametrize("removal", ["erase", "replace"])
def test_what_is_left_with_only_a_forgotten_source_is_forgotten(db, box, removal):
    first, second = (db.ingest(box, "I am allergic to peanuts.", custom_id=name) for name in "ab")
    db.call("mem_forget", box, first)
    if removal == "erase":
        db.call("mem_erase", box, second)
    else:
        db.ingest(box, "Thanks!", custom_id="b", on_conflict="replace")
    assert "peanuts" not in default_reads(db, box, "peanuts")
    db.call("mem_restore", box, first)
    assert "peanuts" in now_true(db, box)
