"""Dates in text, expiry, and reading the past."""

from datetime import timedelta

import pytest
from support import FEB, JAN, MAR, clock, configure, default_reads, profile_text, say, stored, utc, version, view

WEDNESDAY = "2025-03-12 10:00"
HOME = "where do I live?"


def said_on_wednesday(db, box, text):
    db.ingest(box, text, said_at=WEDNESDAY)
    (row,) = view(db, "versions", box)
    return row


@pytest.mark.parametrize(
    ("text", "first_day", "last_day"),
    [
        ("I ran a race yesterday.", "2025-03-11", "2025-03-11"),
        ("I met Zoe last Friday.", "2025-03-07", "2025-03-07"),
        ("I bought a kayak three days ago.", "2025-03-09", "2025-03-09"),
        ("I went to Petra last month.", "2025-02-01", "2025-02-28"),
        ("I got married on 4 July 2019.", "2019-07-04", "2019-07-04"),
        ("I start at Ikea on Monday.", "2025-03-17", "2025-03-17"),
    ],
)
def test_past_event_or_lasting_start_is_dated_and_does_not_expire(db, box, text, first_day, last_day):
    row = said_on_wednesday(db, box, text)
    assert first_day <= row.event_at.date().isoformat() <= last_day
    assert row.forget_after is None


def test_range_fills_both_ends(db, box):
    row = said_on_wednesday(db, box, "I was in Oslo from 3 to 7 February 2025.")
    assert row.event_at.date().isoformat() == "2025-02-03"
    assert utc("2025-02-07") <= row.event_until <= utc("2025-02-08")


@pytest.mark.parametrize(
    ("text", "last_day"),
    [
        ("I have a driving test tomorrow.", "2025-03-13"),
        ("I'm on leave until Friday.", "2025-03-14"),
        ("I'm visiting Lima for a week from now.", "2025-03-19"),
    ],
)
def test_end_pinned_to_a_date_expires(db, box, text, last_day):
    assert utc(last_day) <= said_on_wednesday(db, box, text).forget_after <= utc(last_day) + timedelta(days=2)


@pytest.mark.parametrize("text", ["I'm visiting Lima for a week.", "I swim every Tuesday.", "I live in Leeds."])
def test_duration_or_habit_does_not_expire(db, box, text):
    assert said_on_wednesday(db, box, text).forget_after is None


def test_dates_resolve_in_the_containers_time_zone(db, box):
    configure(db, box, time_zone="Pacific/Auckland")
    db.ingest(box, "I ran a race yesterday.", said_at="2025-03-12 20:00Z")
    db.run("SET timezone = 'Pacific/Auckland'")
    assert stored(db, box, "race").event_at.date().isoformat() == "2025-03-12"


def test_sessions_time_zone_and_date_style_do_not_matter(db, connect, box):
    other = connect()
    other.run("SET timezone = 'Pacific/Auckland'; SET datestyle = 'SQL, DMY'")
    other.ingest(box, "I ran a race yesterday.", said_at="2025-03-12 20:00Z")
    assert stored(db, box, "race").event_at.date().isoformat() == "2025-03-11"


def test_same_words_on_different_days_are_different_events(db, box):
    say(db, box, "I ran a race yesterday.", "I ran a race yesterday.")
    assert sorted(row.event_at.month for row in view(db, "memories", box)) == [1, 2]


def test_expired_memory_is_in_no_default_read_without_any_worker(db, box):
    db.ingest(box, "I have a dentist appointment tomorrow. I play the cello.", said_at=WEDNESDAY)
    reads = default_reads(db, box, "dentist appointment")
    assert "dentist" not in reads and "cello" in reads
    assert stored(db, box, "dentist").is_forgotten


def test_expiry_is_judged_at_the_time_of_asking(db, box):
    db.ingest(box, "I have a dentist appointment tomorrow.", said_at=WEDNESDAY)
    evening, later = "2025-03-12 20:00Z", "2025-04-01"
    assert "dentist" in db.found(box, "dentist", asked_at=evening)
    assert "dentist" in db.found(box, "dentist", as_of=evening, asked_at=later)
    assert "dentist" in profile_text(db, box, asked_at=evening)
    assert db.search(box, "dentist", as_of=later, asked_at=evening) == []
    assert db.search(box, "dentist", known_at=clock(db), asked_at=evening) == []


def test_expired_text_is_still_in_documents_and_comes_back_on_request(db, box):
    db.ingest(box, "I have a dentist appointment tomorrow.", said_at=WEDNESDAY)
    assert "dentist" in db.found(box, "dentist", mode="documents")
    assert [hit.is_forgotten for hit in db.search(box, "dentist", mode="memories", include_forgotten=True)] == [True]


def test_clearing_an_expiry_brings_the_memory_back(db, box):
    memory = db.add(box, "Nadia is on leave.", said_at=JAN, forget_after=FEB)
    assert db.current(box) == []
    db.call("mem_patch", box, memory, changes={"forget_after": None})
    assert db.current(box) == ["Nadia is on leave."]


def test_time_phrase_in_a_query_ranks_that_period_first(db, box):
    trips = {"Oslo": "2023-05-12", "Lima": "2024-08-03", "Cairo": "2025-03-05", "Perth": "2025-01-15"}
    for city, at in trips.items():
        db.ingest(box, f"I visited {city} today.", said_at=at)
    for phrase, city in [
        ("in May 2023", "Oslo"),
        ("last week", "Cairo"),
        ("last year", "Lima"),
        ("in January", "Perth"),
    ]:
        assert city in db.search(box, f"which city did I visit {phrase}?", asked_at=WEDNESDAY)[0].content, phrase


def test_time_phrase_matches_when_it_happened_rather_than_when_it_was_said(db, box):
    db.ingest(box, "I visited Oslo last month.", said_at="2024-06-10")
    db.ingest(box, "I visited Lima last month.", said_at="2024-05-10")
    assert "Oslo" in db.search(box, "which city did I visit in May 2024?")[0].content


@pytest.mark.parametrize("mode", ["hybrid", "memories"])
def test_as_of_gives_what_was_true_then(db, box, mode):
    cities = ["Leeds", "Ghent", "Porto"]
    say(db, box, *(f"I live in {city}." for city in cities))
    for at, expected in [("2024-12-01", []), ("2025-01-20", ["Leeds"]), (FEB, ["Ghent"]), ("2025-12-01", ["Porto"])]:
        found = db.found(box, HOME, as_of=at, mode=mode)
        assert [city for city in cities if city in found] == expected, at


def test_as_of_follows_when_the_change_happened(db, box):
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.ingest(box, "I moved to Ghent on 1 March 2025.", said_at="2025-06-10")
    found = db.found(box, HOME, as_of="2025-04-01")
    assert "Ghent" in found and "Leeds" not in found


def test_as_of_does_not_uncover_what_a_caller_forgot(db, box):
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.call("mem_forget", box, stored(db, box, "Leeds").id)
    assert db.search(box, HOME, as_of=FEB) == []


def test_known_at_gives_what_was_believed_then(db, box):
    empty = clock(db)
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    before = clock(db)
    db.ingest(box, "I live in Ghent.", said_at=FEB)
    assert db.search(box, HOME, known_at=empty) == []
    believed = db.found(box, HOME, known_at=before)
    assert "Leeds" in believed and "Ghent" not in believed
    assert "Leeds" not in db.found(box, HOME, known_at=clock(db))


def test_known_at_and_as_of_combine_around_a_late_arrival(db, box):
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.ingest(box, "I live in Porto.", said_at=MAR)
    before = clock(db)
    db.ingest(box, "I live in Ghent.", said_at=FEB)
    (then,) = db.search(box, HOME, as_of="2025-02-20", known_at=before)
    (now,) = db.search(box, HOME, as_of="2025-02-20")
    assert "Leeds" in then.content and "Ghent" in now.content


def test_known_at_remembers_a_supersession_that_was_undone(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    mistaken = clock(db)
    db.call("mem_undo", box, stored(db, box, "Leeds").id)
    assert "Leeds" in db.found(box, HOME)
    assert "Leeds" not in db.found(box, HOME, known_at=mistaken)


def test_known_at_remembers_a_spell_of_being_forgotten(db, box):
    memory = db.add(box, "The door is red.")
    before = clock(db)
    db.call("mem_forget", box, memory)
    during = clock(db)
    db.call("mem_restore", box, memory)
    assert [len(db.search(box, "door", known_at=at)) for at in (before, during, clock(db))] == [1, 0, 1]


def test_very_old_statement_is_found_at_full_strength(db, box):
    memory = db.add(box, "Ada wrote the first program.", said_at="1843-09-01")
    assert version(db, box, memory).said_at == utc("1843-09-01")
    assert version(db, box, memory).strength == pytest.approx(
        version(db, box, db.add(box, "Tea is hot.")).strength, 0.01
    )
    assert db.search(box, "first program")[0].id == memory
