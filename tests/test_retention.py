"""The setting erase_after_days."""

from datetime import timedelta

import pytest
from client import refused
from support import BAD_VALUE, as_stored, assistant, clock, configure, converse, now_true, snapshot, user, view


@pytest.fixture
def ago(db):
    now = clock(db)
    return lambda days: (now - timedelta(days=days)).isoformat()


@pytest.fixture
def work(admin, db, box, ago):
    def work(days_ahead=0):
        admin.run("SELECT set_config('memory.scope', %s, false)", f"{box}*")
        admin.run("CALL mem_work(jsonb_build_object('at', %s::text))", ago(-days_ahead))

    yield work
    assert db.call("mem_check", box) == []


def test_documents_go_on_time_with_the_memories_that_rest_only_on_them(db, box, ago, work):
    configure(db, box, erase_after_days=90)
    db.ingest(box, "I keep bees. I play the cello.", said_at=ago(100))
    db.ingest(box, "I play the cello.", said_at=ago(80))
    db.add(box, "The plan is Pro.", said_at=ago(400))
    work()
    assert "bees" not in str(snapshot(db, box)) and "cello" in now_true(db, box)
    work(9)
    assert "cello" in now_true(db, box)
    work(11)
    assert view(db, "documents", box) == [] and db.current(box) == ["The plan is Pro."]
    assert [event.kind for event in view(db, "events", box)].count("retention") == 2


def test_setting_it_reaches_what_is_stored_and_unsetting_it_stops_it(db, box, ago, work):
    for name, days in [("a", 100), ("b", 100), ("c", 10)]:
        db.ingest(f"{box}:{name}", "I keep bees.", said_at=ago(days))
    configure(db, f"{box}:b", erase_after_days=365)
    configure(db, f"{box}:*", erase_after_days=30)
    work()
    assert [bool(as_stored(db, f"{box}:{name}")) for name in "abc"] == [False, True, True]
    configure(db, f"{box}:b", erase_after_days=None)
    work()
    assert not as_stored(db, f"{box}:b")
    configure(db, f"{box}:*", erase_after_days=None)
    work(100)
    assert as_stored(db, f"{box}:c")


def test_a_long_chat_loses_only_its_old_turns_and_a_resend_does_not_renew_them(db, box, ago, work):
    configure(db, box, erase_after_days=90)
    start = [user("I keep bees on the roof. I play the cello."), assistant("What a lovely pair of hobbies.")]
    rest = [user("I drive a red Volvo."), assistant("Good to know.")]
    converse(db, box, *start, custom_id="chat", said_at=ago(100))
    converse(db, box, *rest, custom_id="chat", said_at=ago(5))
    work()
    assert "bees" not in str(snapshot(db, box)) and "Volvo" in now_true(db, box)
    converse(db, box, *start, *rest, user("I own a canoe."), custom_id="chat")
    assert "bees" not in str(snapshot(db, box)) and len(view(db, "messages", box)) == 5
    work(86)
    assert "Volvo" not in str(snapshot(db, box)) and "canoe" in now_true(db, box)
    work(91)
    assert view(db, "documents", box) == view(db, "versions", box) == []


def test_what_a_replaced_text_said_goes_too(db, box, ago, work):
    configure(db, box, erase_after_days=90)
    db.ingest(box, "I keep bees.", custom_id="bio", said_at=ago(100))
    db.ingest(box, "I drive a red Volvo.", custom_id="bio", on_conflict="replace")
    work()
    assert "bees" not in str(snapshot(db, box)) and "Volvo" in now_true(db, box)


def test_a_change_that_has_grown_old_brings_back_nothing(db, box, ago, work):
    db.add(box, "User lives in Leeds.", said_at=ago(400))
    db.ingest(box, "I moved to Ghent.", said_at=ago(100))
    assert "Leeds" not in now_true(db, box)
    configure(db, box, erase_after_days=90)
    work()
    assert db.current(box) == []


def test_the_same_words_can_be_said_anew_and_a_mistyped_year_keeps_nothing_longer(db, box, ago, work):
    configure(db, box, erase_after_days=90)
    db.ingest(box, "I keep bees.", custom_id="bio", said_at=ago(100))
    work()
    db.ingest(box, "I keep bees.", custom_id="bio", said_at="2206-01-01")
    work()
    assert as_stored(db, box) == "I keep bees."
    work(91)
    assert as_stored(db, box) == ""


def test_a_backlog_goes_in_one_call(db, box, ago, work):
    old = [{"content": f"Note {number}", "said_at": ago(100), "extract_facts": False} for number in range(520)]
    db.call("mem_ingest_batch", box, old)
    configure(db, box, erase_after_days=90)
    work()
    assert view(db, "documents", box) == []


@pytest.mark.parametrize("days", [0, -1, "90", 1e9])
def test_a_period_that_makes_no_sense_is_refused(db, box, days):
    with refused(BAD_VALUE):
        configure(db, box, erase_after_days=days)
