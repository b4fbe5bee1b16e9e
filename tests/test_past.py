"""Questions about the past, and rows that stand in for a fact that has changed."""

import pytest
from support import assistant, converse, stored, user

ASKED_AT = "2025-12-01"


@pytest.fixture
def mover(db, box):
    for city, day in [("Leeds", "2025-01-10"), ("Ghent", "2025-05-10"), ("Oslo", "2025-09-10")]:
        db.ingest(box, f"I live in {city}.", custom_id=city, said_at=day)
    db.ingest(box, "I play the cello. I had soup for lunch.", said_at="2025-03-10")
    return box


def ask(db, box, question, **arguments):
    return db.search(box, question, asked_at=ASKED_AT, **arguments)


def text(db, box, question, **arguments):
    return db.found(box, question, asked_at=ASKED_AT, **arguments)


@pytest.mark.parametrize(
    ("question", "city"),
    [
        ("Where did I live before Ghent?", "Leeds"),
        ("where did i live before oslo", "Ghent"),
        ("Where did I live in March?", "Leeds"),
        ("Where was I living in July 2025?", "Ghent"),
        ("Where did I live after Leeds?", "Ghent"),
        ("Where did I use to live?", "Ghent"),
        ("Where did I live originally?", "Leeds"),
        ("Do you remember where I lived before Ghent?", "Leeds"),
        ("Have I ever lived in Leeds?", "Leeds"),
    ],
)
def test_question_about_the_past_gets_the_version_it_asks_for(db, mover, question, city):
    best = ask(db, mover, question)[0]
    assert city in best.content
    assert (best.is_latest, best.is_forgotten) == (False, False)
    assert best.valid_from < best.valid_until


def test_question_about_change_gets_every_version_in_order(db, mover):
    hits = ask(db, mover, "How has the place where I live changed?", k=3)
    assert [hit.content.split()[-1] for hit in hits] == ["Leeds.", "Ghent.", "Oslo."]


@pytest.mark.parametrize(
    "question",
    [
        "Where do I live?",
        "Do I still live in Leeds?",
        "Where did I say I live?",
        "What should I do before the shops close where I live?",
        "I was in Leeds in March. Where do I live?",
        "Leeds",
        "Which bus should I use to get to where I live?",
        "Where did I live in March? And where do I live now?",
        "Was ist die Stadt, in der ich wohne?",
    ],
)
def test_question_about_now_sees_no_earlier_version(db, mover, question):
    found = text(db, mover, question)
    assert "Oslo" in found and "Leeds" not in found and "Ghent" not in found


def test_context_and_answer_mark_the_past_with_its_period(db, mover):
    question, options = "Where did I live before Ghent?", {"asked_at": ASKED_AT}
    period = "past, from 2025-01-10 until 2025-05-10"
    assert f"{period}] User lives in Leeds." in db.scalar("mem_context", mover, question, options=options)
    assert db.call("mem_answer", mover, question, options=options)[0].answer == f"User lives in Leeds. ({period})"


@pytest.mark.parametrize(
    ("said", "question", "word"),
    [
        ("I am having heart surgery on 3 March.", "When was my heart surgery?", "3 March"),
        ("I have to pay the tax bill by Friday.", "what was I supposed to pay?", "tax bill"),
    ],
)
def test_what_is_over_answers_only_a_question_about_the_past(db, box, said, question, word):
    db.ingest(box, said, said_at="2025-02-10")
    best = ask(db, box, question)[0]
    assert word in best.content and best.is_forgotten and best.valid_until
    assert word not in text(db, box, "What do I have coming up? Is there surgery, or a bill to pay?")


def test_expiry_that_a_caller_gave_is_final(db, box):
    db.add(box, "I have a dentist appointment tomorrow.", said_at="2025-02-10")
    db.add(box, "I have a court appointment tomorrow.", said_at="2025-02-10", forget_after="2025-02-12")
    patched = db.add(box, "I have a clinic appointment on 20 February.", said_at="2025-02-10")
    db.call("mem_patch", box, patched, changes={"forget_after": "2025-02-13", "said_at": "2025-02-11"})
    found = text(db, box, "When was my appointment?")
    assert "dentist" in found and "court" not in found and "clinic" not in found


def test_relabelling_an_event_leaves_it_its_own_date(db, box):
    event = db.add(box, "I have a dentist appointment on 3 March.", said_at="2025-02-10")
    db.call("mem_patch", box, event, changes={"importance": "critical", "said_at": "2025-02-11"})
    assert text(db, box, "When was my appointment?").count("dentist") == 1


def forget_topic(db, box):
    db.call("mem_forget_matching", box, "Leeds", dry_run=False)


def forget_document(db, box):
    db.call("mem_forget", box, stored(db, box, "Leeds").document_id)


def replace_document(db, box):
    db.ingest(box, "I like herons.", custom_id="Leeds", on_conflict="replace", said_at="2025-01-10")


def forget_latest(db, box):
    db.call("mem_forget", box, stored(db, box, "Oslo").id)


def erase_latest(db, box):
    db.call("mem_erase", box, stored(db, box, "Oslo").id)


@pytest.mark.parametrize("take_away", [forget_topic, forget_document, replace_document, forget_latest, erase_latest])
def test_what_a_caller_took_away_does_not_come_back_as_the_past(db, mover, take_away):
    take_away(db, mover)
    for question in ["Have I ever lived in Leeds?", "Where did I live in March?", "How has where I live changed?"]:
        assert "Leeds" not in text(db, mover, question)


def test_filter_applies_to_the_past(db, box):
    db.ingest(box, "I live in Leeds.", said_at="2025-01-10", metadata={"app": "a"})
    db.ingest(box, "I live in Ghent.", said_at="2025-05-10", metadata={"app": "b"})
    assert "Leeds" not in text(db, box, "Where did I live before Ghent?", filter={"app": "b"})
    assert "Ghent" not in text(db, box, "Where do I live?", filter={"app": "a"})


def test_new_version_is_found_by_the_words_of_the_old(db, box):
    old = db.add(box, "The office cleaner comes on Wednesdays.")
    db.call("mem_patch", box, old, "Precious does Fridays.")
    db.add(box, "The office kitchen has a new kettle.")
    best = db.search(box, "when does the office cleaner come?")[0]
    assert (best.content, best.is_latest) == ("Precious does Fridays.", True)


def test_old_reply_does_not_bring_back_a_replaced_value(db, box):
    reply = assistant("There are three good parks within a walk of your home in Leeds.")
    converse(db, box, user("I live in Leeds. Any parks?"), reply, said_at="2025-01-10")
    db.ingest(box, "I live in Ghent now.", said_at="2025-05-10")
    found = text(db, box, "Where is my home?")
    assert "Ghent" in found and "Leeds" not in found
