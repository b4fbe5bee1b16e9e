"""What forgetting and erasing by topic reach, beyond the plain cases in test_forgetting and test_erasure."""

import pytest
from support import JAN, as_stored, assistant, configure, converse, default_reads, now_true, say, snapshot, user, view


def test_erasing_an_old_value_leaves_the_current_one(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.", "I live in Porto.")
    db.call("mem_erase_matching", box, "Ghent", dry_run=False)
    assert "Ghent" not in str(snapshot(db, box))
    assert "Porto" in now_true(db, box) and "Leeds" not in now_true(db, box)
    assert len(view(db, "versions", box)) == 2 and db.call("mem_check", box) == []


def test_erasing_the_current_value_revives_nothing(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    db.call("mem_erase_matching", box, "Ghent", dry_run=False)
    assert db.current(box) == [] and db.call("mem_check", box) == []


def test_erasing_a_person_takes_what_they_said_and_their_name_in_notes(db, box):
    messages = [user("I collect stamps. Lovely day!", name="Ottilie"), user("I play the cello.", name="Omar")]
    converse(db, box, *messages, metadata={"with": "Ottilie", "room": 4}, context="A call with Ottilie")
    preview = db.call("mem_erase_matching", box, "Ottilie")
    assert "with: Ottilie" in [row.content for row in preview if row.kind == "note"]
    db.call("mem_erase_matching", box, "Ottilie", dry_run=False)
    left = str(snapshot(db, box))
    assert not any(word in left for word in ("Ottilie", "stamps", "Lovely"))
    assert [row.metadata for row in view(db, "memories", box)] == [{"room": 4}]
    assert "cello" in as_stored(db, box) and db.call("mem_check", box) == []


def test_erasing_with_no_ids_changes_nothing(db, box):
    db.ingest(box, "Ottilie likes jazz.", metadata={"who": "Ottilie"})
    assert db.call("mem_erase_matching", box, "Ottilie", dry_run=False, options={"only_ids": []}) == []
    assert view(db, "memories", box)[0].metadata == {"who": "Ottilie"}


def test_mixed_passage_loses_only_the_sentences_about_the_topic(db, box):
    text = "Is the kettle on? Project Titan slipped again. It needs a new lead. Lunch is at noon."
    db.ingest(box, text, extract_facts=False)
    db.call("mem_erase_matching", box, "Project Titan", dry_run=False)
    assert as_stored(db, box) == "Is the kettle on? [erased] [erased] Lunch is at noon."


def test_forgetting_a_topic_hides_its_past_versions(db, box):
    say(db, box, "Ottilie lives in Reno.", "Ottilie lives in Tulsa.")
    db.call("mem_forget_matching", box, "Ottilie", dry_run=False)
    assert db.search(box, "Ottilie", as_of="2025-01-20") == db.search(box, "Ottilie", mode="documents") == []
    assert "Ottilie" not in default_reads(db, box, "Ottilie")
    assert db.call("mem_forget_matching", box, "Ottilie") == []


def test_previews_work_read_only(db, box):
    db.ingest(box, "I have asthma.")
    with db.connection.transaction():
        db.run("SET TRANSACTION READ ONLY")
        assert db.call("mem_forget_matching", box, "my health") and db.call("mem_erase_matching", box, "my health")


def test_preferences_bucket_comes_when_asked_for(db, box):
    db.ingest(box, "I love jazz. I work at Maersk.")
    assert "preferences" not in {row.section for row in db.call("mem_profile", box)}
    rows = db.call("mem_profile", box, options={"buckets": ["preferences"]})
    assert ["jazz" in row.content for row in rows if row.section == "preferences"] == [True]


def test_profile_reads_past_rows_that_the_filter_drops(db, box):
    wanted = db.add(box, "The door is red.", said_at=JAN, metadata={"keep": True})
    db.run("SELECT mem_add(%s, 'Parcel ' || n || ' arrived.', key => n::text) FROM generate_series(1, 12) n", box)
    assert [row.id for row in db.call("mem_profile", box, options={"k": 1, "filter": {"keep": True}})] == [wanted]


def test_answer_is_the_best_match_or_says_that_there_is_none(db, box):
    configure(db, box, log_recalls=True)
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    (found,) = db.call("mem_answer", box, "Where do I live?")
    assert "Ghent" in found.answer and found.method == "best_match"
    assert [row.ids for row in view(db, "recalls", box)] == [found.memory_ids] != [[]]
    (nothing,) = db.call("mem_answer", box, "How do volcanoes form?")
    assert nothing.memory_ids == [] and nothing.answer.startswith("Nothing")


def test_explain_names_the_row_that_covers_a_passage(db, box):
    db.ingest(box, "I play the cello.")
    (hit,), (chunk,) = db.search(box, "cello"), view(db, "chunks", box)
    (row,) = db.call("mem_explain", box, "cello", chunk.id)
    assert not row.returned and str(hit.id) in row.reason


@pytest.mark.parametrize(
    ("name", "taken", "left"),
    [
        ("Bill", "Bill has cancer.", "The bill was 40 euros."),
        ("May", "May is my cousin.", "The deadline is 3 May."),
        ("May", "I had lunch with May.", "We move in May."),
        ("Tom Baker", "Tom Baker is my dentist.", "Tom is my ex-boyfriend."),
        ("Tom Baker", "My dentist Tom Baker is kind. Tom has a new surgery.", "I play the oboe."),
        ("Soren", "Søren plays the oboe.", "Sören Street is closed."),
        (
            "Marta Kowalska",
            "Marta Kowalska is my neighbour. Her phone is 555-0199. Email marta.kowalska@example.com.",
            "My phone is 555-0123.",
        ),
        ("Marta Kowalska", "Write to mkowalska@example.com today.", "Write to jan.kowalska@example.com today."),
    ],
)
def test_erasing_a_person_takes_all_of_theirs_and_no_more(db, box, name, taken, left):
    say(db, box, taken, left)
    db.call("mem_erase_matching", box, name, dry_run=False)
    assert set(as_stored(db, box).replace(left, "").replace("[erased]", "").split()) <= {"."}
    assert left in as_stored(db, box) and "0199" not in str(snapshot(db, box))


@pytest.mark.parametrize("removal", ["mem_forget", "mem_erase"])
@pytest.mark.parametrize(
    ("said", "echo", "value"),
    [
        ("My locker code is QX-4471.", "Got it, QX-4471 is saved.", "QX-4471"),
        ("I have psoriasis.", "Sorry to hear about the psoriasis.", "psoriasis"),
    ],
)
def test_a_value_does_not_return_through_the_reply(db, box, removal, said, echo, value):
    chat = [user(f"{said} Any tips for ferns?"), assistant(f"{echo} Ferns like shade.")]
    converse(db, box, *chat, custom_id="chat")
    memory = next(row.id for row in view(db, "memories", box) if value in row.content and "saved" not in row.content)
    db.call(removal, box, memory)
    converse(db, box, *chat, user("Thanks."), custom_id="chat")
    assert value not in default_reads(db, box, f"{value} ferns") and "shade" in db.found(box, "ferns like shade")
    if removal == "mem_erase":
        assert value not in str(snapshot(db, box))
    else:
        db.call("mem_restore", box, memory)
        assert echo in db.found(box, echo)
