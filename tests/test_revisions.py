"""Edits to documents and labels leave earlier erasures, forgetting, undos and sources intact."""

import psycopg
import pytest
from support import FEB, JAN, JUN, MAR, say


@pytest.fixture(autouse=True)
def sound_afterwards(db, box):
    yield
    assert db.call("mem_check", box) == []


def memory_with(db, box, word):
    return db.value("SELECT id FROM memory.versions WHERE container = %s AND content ~ %s", box, word)


def relabel(db, box):
    db.run("UPDATE memory.memories SET importance = 'high' WHERE container = %s", box)


def test_an_old_snapshot_cannot_write_into_an_erased_container(db, connect, box):
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    late = connect()
    late.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
    late.current(box)
    db.call("mem_erase_container", box)
    with pytest.raises(psycopg.errors.SerializationFailure):
        late.ingest(box, "I moved to Ghent.")


def test_forgotten_words_stay_hidden_when_the_rest_is_edited(db, box):
    document = db.ingest(box, "The vault code is zebra4471. Bring snacks.", custom_id="x", extract_facts=False)
    db.call("mem_forget", box, document)
    db.ingest(box, "The vault code is zebra4471. Bring tea.", custom_id="x", on_conflict="replace", extract_facts=False)
    assert "zebra4471" not in db.found(box, "vault code zebra4471")
    assert "tea" in db.found(box, "bring tea")
    db.call("mem_restore", box, document)
    assert "zebra4471" in db.found(box, "vault code zebra4471")


@pytest.mark.parametrize("between", ["nothing", "replace", "rename"])
def test_a_short_erased_statement_stays_erased(db, box, between):
    text, name = "Hello there. I smoke. The weather is fine.", "x"
    document = db.ingest(box, text, custom_id=name)
    if between == "replace":
        db.ingest(box, "Nothing to see.", custom_id=name, on_conflict="replace")
    db.call("mem_erase", box, memory_with(db, box, "smoke"))
    if between == "rename":
        db.call("mem_patch", box, document, changes={"custom_id": (name := "y")})
    db.ingest(box, text, custom_id=name)
    stored = db.value("SELECT content FROM memory.documents WHERE container = %s", box)
    assert "smoke" not in stored + str(db.current(box))
    assert stored.count("weather") == 1


def test_an_erased_document_stays_erased_when_resent_with_an_edit(db, box):
    db.call("mem_erase", box, db.ingest(box, "I am allergic to kiwi. I live in Rome.", custom_id="x"))
    db.ingest(box, "I am allergic to kiwi. I live in Oslo!", custom_id="x")
    (only,) = db.current(box)
    assert "Oslo" in only


def test_redating_keeps_ids_and_reorders_the_chain(db, box):
    db.ingest(box, "I live in Leeds.", said_at=MAR)
    document = db.ingest(box, "I live in Ghent. I am allergic to kiwi. I ran a race yesterday.", said_at=JUN)
    db.call("mem_forget", box, memory_with(db, box, "kiwi"))
    race = memory_with(db, box, "race")
    db.call("mem_patch", box, document, changes={"said_at": JAN})
    assert [("race" in text, "Leeds" in text) for text in db.current(box)] == [(True, False), (False, True)]
    assert db.value("SELECT event_at::date::text FROM memory.memories WHERE id = %s", race) == "2025-01-09"


@pytest.mark.parametrize(("old", "said_at"), [("I live in Leeds. I moved to Ghent.", JUN), ("I live in Ghent.", JAN)])
def test_what_the_new_text_says_is_current(db, box, old, said_at):
    db.ingest(box, old, custom_id="x", said_at=FEB)
    db.ingest(box, "I live in Leeds.", custom_id="x", said_at=said_at, on_conflict="replace")
    (only,) = db.current(box)
    assert "Leeds" in only


def test_a_relabelled_memory_lives_on_in_its_other_source(db, box):
    first, second = say(db, box, "I live in Leeds.", "I live in Leeds.")
    relabel(db, box)
    db.call("mem_erase", box, first)
    assert db.rows("SELECT document_id, importance FROM memory.memories WHERE container = %s", box) == [
        (second, "high")
    ]


def test_relabelling_masks_nothing(db, box):
    db.ingest(box, "I live in Leeds. Any tips for repotting ferns?")
    relabel(db, box)
    assert "[…]" not in db.found(box, "tips for repotting ferns")


def test_forgetting_a_relabelled_memory_hides_its_past_too(db, box):
    db.add(box, "I have diabetes.", said_at=JAN)
    relabel(db, box)
    db.run("DELETE FROM memory.memories WHERE container = %s", box)
    assert db.search(box, "diabetes", as_of=JUN) == []


def test_relabelling_keeps_an_undo(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    db.call("mem_undo", box, memory_with(db, box, "Leeds"))
    relabel(db, box)
    assert len(db.current(box)) == 2


def test_a_null_clears_the_key(db, box):
    patched = db.scalar("mem_patch", box, db.add(box, "The plan is Basic.", key="plan"), changes={"key": None})
    assert db.value("SELECT key FROM memory.memories WHERE id = %s", patched) is None


def test_every_repeat_is_a_source_and_a_late_arrival_still_splits_them(db, box):
    say(db, box, *["I live in Leeds."] * 4)
    assert db.value("SELECT source_count FROM memory.memories WHERE container = %s", box) == 4
    db.ingest(box, "I live in Ghent.", said_at="2025-02-20")
    history = db.call("mem_history", box, memory_with(db, box, "Ghent"))
    assert [version.source_count for version in history] == [2, 1, 2]
