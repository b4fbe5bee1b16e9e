"""mem_reread: an older reader and judge are stood in for by changing what they stored."""

import pytest
from support import FEB, JAN, configure, now_true, say, snapshot, stored, version, view


@pytest.fixture(autouse=True)
def sound_afterwards(db, box):
    yield
    assert db.call("mem_check", box) == []


def reread(db, box):
    (counts,) = db.call("mem_reread", box)
    return {name: count for name, count in counts._asdict().items() if count}


def unread(db, admin, box, text, **named):
    """A document in which the reader of its day found nothing."""
    document = db.ingest(box, text, extract_facts=False, **named)
    admin.run("UPDATE memory_store.documents SET extract_facts = true WHERE container = %s", box)
    return document


def misread(admin, box, word, content):
    for table in ("sayings", "memories"):
        update = f"UPDATE memory_store.{table} SET content = %s WHERE container = %s AND content ~ %s"
        admin.run(update, content, box, word)


def test_with_the_same_reader_and_judge_nothing_changes(db, box):
    say(db, box, "I live in Leeds. I keep bees.", "I moved to Ghent last week.", "I keep bees.")
    before = snapshot(db, box)
    assert reread(db, box) == {}
    after = snapshot(db, box)
    for name in ("sources", "links", "chunks", "messages"):
        assert after[name] == before[name]
    assert [row.is_latest for row in db.call("mem_history", box, stored(db, box, "Leeds").id)] == [False, True]


def test_what_was_missed_is_found_and_takes_its_place_in_time(db, admin, box):
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    unread(db, admin, box, "I moved to Ghent.", said_at=FEB)
    assert reread(db, box) == {"added": 1, "retired": 1}
    assert db.current(box) == [stored(db, box, "Ghent").content]


def test_what_was_misread_is_withdrawn(db, admin, box):
    db.ingest(box, "I keep bees.")
    misread(admin, box, "bees", "User sells tractors.")
    assert reread(db, box) == {"added": 1, "withdrawn": 1}
    assert "bees" in now_true(db, box) and "tractors" not in now_true(db, box)


def test_what_was_wrongly_retired_comes_back(db, admin, box):
    say(db, box, "I keep bees.", "I drive a van.")
    bees, van = stored(db, box, "bees").id, stored(db, box, "van").id
    wrong = """INSERT INTO memory_store.verdicts VALUES (%s, %s, %s, %s, 1, true, 'updates', 'rules', 'a mistake')"""
    admin.run(wrong, box, van, bees, FEB)
    admin.run("UPDATE memory_store.verdicts SET is_sure = false WHERE container = %s", box)
    db.call("mem_review", box, bees, "approve")
    admin.run("UPDATE memory_store.verdicts SET is_sure = true, review = NULL WHERE container = %s", box)
    assert not version(db, box, bees).is_latest
    assert reread(db, box) == {"revived": 1}
    assert len(db.current(box)) == 2


def test_a_stricter_judge_has_its_say(db, box):
    say(db, box, "I collect stamps.", "I collect coins.")
    configure(db, box, single_valued=["collect"])
    assert reread(db, box) == {"retired": 1}


def test_every_action_of_a_caller_stays(db, admin, box):
    say(
        db,
        box,
        "I have asthma. I play the cello. My doctor is called Zorblatt.",
        "I work at Maersk.",
        "I work at Nokia.",
    )
    db.call("mem_forget", box, stored(db, box, "asthma").id)
    misread(admin, box, "asthma", "User wheezes.")
    db.call("mem_patch", box, stored(db, box, "cello").id, "User plays the viola.")
    misread(admin, box, "cello", "User bows.")
    db.call("mem_erase", box, stored(db, box, "Zorblatt").id)
    db.call("mem_undo", box, stored(db, box, "Maersk").id)
    document = unread(db, admin, box, "I own a canoe.")
    db.call("mem_forget", box, next(row.id for row in view(db, "chunks", box) if row.document_id == document))
    before = db.current(box)
    assert reread(db, box) == {}
    assert db.current(box) == before and len(before) == 3
    assert not any(word in db.found(box, "asthma cello canoe") for word in ("asthma", "cello", "canoe"))
