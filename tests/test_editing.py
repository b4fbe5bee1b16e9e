"""mem_add, mem_patch, mem_undo and mem_history."""

import pytest
from client import refused
from support import (
    APR,
    BAD_VALUE,
    FEB,
    JAN,
    MAR,
    STALE,
    WRONG_STATE,
    as_stored,
    assert_sound_chains,
    axis,
    configure,
    default_reads,
    now_true,
    say,
    stored,
    utc,
    version,
    view,
)


def test_add_stores_one_memory_word_for_word(db, box):
    text = "i like tea, and I own a canoe.  Is that odd?"
    memory = db.add(box, text)
    assert [(row.id, row.content) for row in view(db, "memories", box)] == [(memory, text)]


def test_add_keeps_every_argument(db, box):
    times = {"said_at": JAN, "event_at": FEB, "event_until": MAR, "forget_after": "2999-01-01"}
    given = {name: utc(time) for name, time in times.items()}
    given |= {"is_static": True, "importance": "very_high", "forget_reason": "lease", "source": "crm"}
    given |= {"metadata": {"tags": ["a", "b"], "n": 1.5}}
    row = version(db, box, db.add(box, "Nadia rents a studio.", **given))
    assert {name: getattr(row, name) for name in given} == given


def test_add_uses_the_callers_embedding(db, box):
    first = db.add(box, "Alpha.", embedding=axis(0))
    second = db.add(box, "Beta.", embedding=axis(1))
    assert [db.search(box, "anything", embedding=axis(index))[0].id for index in (0, 1)] == [first, second]


def test_saying_it_again_adds_a_source_and_strength_but_no_row(db, box):
    memory = db.add(box, "Nadia likes jazz.", said_at=JAN)
    before = version(db, box, memory).strength
    assert db.add(box, "Nadia likes jazz.", said_at=FEB) == memory
    (row,) = view(db, "versions", box)
    assert row.source_count == len(view(db, "sources", box)) == 2
    assert row.strength > before


def test_patch_writes_a_new_version_and_keeps_the_old(db, box):
    first = db.add(box, "The door is red.", said_at=JAN, importance="high", metadata={"room": "hall"})
    second = db.scalar("mem_patch", box, first, "The door is teal.")
    old, new = version(db, box, first), version(db, box, second)
    assert (old.content, old.is_latest, new.is_latest) == ("The door is red.", False, True)
    assert (new.root_id, new.parent_id, new.version) == (first, first, 2)
    assert (new.importance, new.metadata) == ("high", {"room": "hall"})
    assert old.superseded_at is not None and old.valid_until == new.valid_from
    assert [hit.id for hit in db.search(box, "teal door")] == [second]


def test_patch_changes_other_columns_and_null_clears_one(db, box):
    first = db.add(box, "Nadia is on leave.")
    changes = {"forget_after": "2999-01-01T00:00:00Z", "forget_reason": "back", "importance": "low", "is_static": True}
    second = version(db, box, db.scalar("mem_patch", box, first, changes=changes))
    assert (second.content, second.forget_after) == ("Nadia is on leave.", utc("2999-01-01"))
    assert (second.forget_reason, second.importance, second.is_static) == ("back", "low", True)
    third = version(db, box, db.scalar("mem_patch", box, second.id, changes={"forget_after": None}))
    assert (third.forget_after, third.importance, third.version) == (None, "low", 3)


@pytest.mark.parametrize(
    "changes",
    [{"colour": 1}, {"version": 9}, {"importance": "huge"}, {"is_static": "maybe"}, {"forget_after": "soon"}],
    ids=str,
)
def test_patch_refuses_bad_changes(db, box, changes):
    memory = db.add(box, "The door is red.")
    with refused(BAD_VALUE):
        db.call("mem_patch", box, memory, changes=changes)


def test_root_id_means_the_current_version(db, box):
    root = db.add(box, "The door is red.")
    second = db.scalar("mem_patch", box, root, "The door is teal.")
    third = db.scalar("mem_patch", box, root, "The door is white.")
    assert version(db, box, third).parent_id == second
    assert db.scalar("mem_forget", box, root) == third


def test_patching_a_stale_version_is_refused(db, box):
    root = db.add(box, "The door is red.")
    second = db.scalar("mem_patch", box, root, "The door is teal.")
    db.call("mem_patch", box, second, "The door is white.")
    with refused(STALE):
        db.call("mem_patch", box, second, "The door is black.")


def test_patch_hides_the_corrected_words_in_their_source(db, box):
    db.ingest(box, "I live in Leeds. I play the cello.")
    db.call("mem_patch", box, stored(db, box, "Leeds").id, "User lives in York.")
    reads = default_reads(db, box, "Do I live in Leeds?")
    assert "York" in reads and "Leeds" not in reads


def test_patch_beats_all_that_was_said_before_it(db, box):
    configure(db, box, source_priority=["crm"])
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.call("mem_patch", box, stored(db, box, "Leeds").id, "User lives in York.")
    db.ingest(box, "I live in Ghent.", said_at=FEB, source="crm")
    assert db.current(box) == ["User lives in York."]


def test_statement_made_after_a_patch_replaces_it(db, box):
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.call("mem_patch", box, stored(db, box, "Leeds").id, "User lives in York.")
    db.ingest(box, "I moved to Ghent.")
    (home,) = db.current(box)
    assert "Ghent" in home


def test_patching_a_document_edits_it(db, box):
    document = db.ingest(box, "I play the cello.")
    assert db.scalar("mem_patch", box, document, "I own a canoe.") == document
    assert as_stored(db, box) == "I own a canoe."
    assert "canoe" in now_true(db, box) and "cello" not in default_reads(db, box, "cello")


def test_patching_a_documents_metadata_changes_what_filters_find(db, box):
    document = db.ingest(box, "The boiler was serviced.", metadata={"state": "draft"})
    db.call("mem_patch", box, document, changes={"metadata": {"state": "final"}})
    assert db.search(box, "boiler", mode="documents", filter={"state": "final"})
    assert not db.search(box, "boiler", mode="documents", filter={"state": "draft"})


def test_history_is_oldest_first_from_any_version_and_gives_reasons(db, box):
    say(db, box, "I work at Maersk.", "I work at Nokia.", "I work at Vestas.")
    ids = [stored(db, box, word).id for word in ("Maersk", "Nokia", "Vestas")]
    for memory in ids:
        history = db.call("mem_history", box, memory)
        assert [(row.id, row.version, row.is_latest) for row in history] == list(
            zip(ids, [1, 2, 3], [False, False, True], strict=True)
        )
        assert all(row.reason for row in history[1:])


def test_history_has_the_columns_of_versions_and_a_reason(db, box):
    memory = db.add(box, "The door is red.")
    (row,) = db.call("mem_history", box, memory)
    assert set(row._fields) == {*version(db, box, memory)._fields, "reason"}


def test_history_tells_a_patch_from_a_judgement(db, box):
    say(db, box, "I work at Maersk.", "I work at Nokia.")
    patched = db.scalar("mem_patch", box, stored(db, box, "Nokia").id, "User works at Vestas.")
    _, judged, edited = db.call("mem_history", box, patched)
    assert judged.reason != edited.reason


def test_undo_makes_the_retired_memory_current_beside_the_other(db, box):
    say(db, box, "I work at Maersk.", "I work at Nokia.")
    retired = stored(db, box, "Maersk").id
    assert db.scalar("mem_undo", box, retired) == retired
    assert version(db, box, retired).valid_until is None
    found = db.found(box, "where do I work?")
    assert "Maersk" in found and "Nokia" in found
    assert_sound_chains(db, box)


def test_undo_lasts_when_the_chain_is_replayed(db, box):
    db.ingest(box, "I work at Maersk.", said_at=FEB)
    db.ingest(box, "I work at Nokia.", said_at=MAR)
    db.call("mem_undo", box, stored(db, box, "Maersk").id)
    db.ingest(box, "I work at Vestas.", said_at=JAN)
    db.ingest(box, "I work at Nokia.", said_at=APR)
    assert "Maersk" in now_true(db, box) and "Nokia" in now_true(db, box)
    assert_sound_chains(db, box)


def test_nothing_to_undo_is_an_error(db, box):
    memory = db.add(box, "The door is red.")
    with refused(WRONG_STATE):
        db.call("mem_undo", box, memory)


def test_caller_actions_leave_events(db, box):
    memory = db.add(box, "The door is red.")
    counts = [len(view(db, "events", box))]
    for function, *arguments in [("mem_patch", "The door is teal."), ("mem_forget",), ("mem_restore",)]:
        db.call(function, box, memory, *arguments)
        counts.append(len(view(db, "events", box)))
    assert counts == sorted(set(counts))
