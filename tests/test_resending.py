"""A client may send any part of a document again: each message is stored once, and revives nothing."""

import pytest
from support import FEB, JAN, MAR, as_stored, assistant, converse, now_true, stored, user, utc, view


@pytest.fixture(autouse=True)
def sound_afterwards(db, box):
    yield
    assert db.call("mem_check", box) == []


def system(content):
    return {"role": "system", "content": content}


def dialogue(db, box):
    query = "SELECT content FROM memory.messages WHERE container = %s AND role <> 'system' ORDER BY position"
    return db.column(query, box)


def test_a_chat_with_another_last_reply_revives_nothing(db, box):
    opening = user("I live in Leeds. I have asthma.")
    converse(db, box, opening, assistant("Noted."), custom_id="chat", said_at=JAN)
    db.ingest(box, "I moved to Ghent.", said_at=FEB)
    db.call("mem_forget", box, stored(db, box, "asthma").id)
    converse(db, box, opening, assistant("Thanks for telling me."), custom_id="chat", said_at=MAR)
    assert ["Ghent" in fact for fact in db.current(box)] == [True]
    assert dialogue(db, box) == [opening["content"], "Noted.", "Thanks for telling me."]


CHAT = [turn for n in range(12) for turn in (user(f"Question {n}?" if n % 3 else "Yes."), assistant(f"Answer {n}."))]
CLIENTS = {
    "the time in the prompt": lambda end: [[system(f"It is 10:{end:02}."), *CHAT[:end]]],
    "the last ten": lambda end: [[system("Be brief."), *CHAT[:end][-10:]]],
    "before and after the reply": lambda end: [CHAT[: end - 1], CHAT[:end]],
    "only what is new": lambda end: [[system("Be brief."), *CHAT[end - 2 : end]]],
    "late retries": lambda end: [CHAT[end - 2 : end], CHAT[: end // 2 + 1][-4:]],
}


@pytest.mark.parametrize("client", CLIENTS)
def test_each_message_is_stored_once(db, box, client):
    for end in range(2, len(CHAT) + 1, 2):
        for call in CLIENTS[client](end):
            converse(db, box, *call, custom_id="chat", extract_facts=False)
    assert dialogue(db, box) == [message["content"] for message in CHAT]
    assert as_stored(db, box).count("Be brief.") <= 1


def test_a_known_id_with_new_text_is_an_edit_that_keeps_its_time(db, box):
    converse(db, box, user("I live in Leeds.", id="1"), user("I play the oboe.", id="2"), custom_id="c", said_at=JAN)
    converse(db, box, user("I live in York.", id="1"), user("Bye.", id="3"), custom_id="c", said_at=MAR)
    assert dialogue(db, box) == ["I live in York.", "I play the oboe.", "Bye."]
    assert "Leeds" not in now_true(db, box) and "oboe" in now_true(db, box)
    assert stored(db, box, "York").said_at == utc(JAN)


@pytest.mark.parametrize("send", [lambda db, box, text, **named: converse(db, box, user(text), **named), None])
@pytest.mark.parametrize(("text", "times"), [("Paid 20 euros for lunch.", 2), ("I live in Leeds.", 1)])
def test_what_happens_again_on_another_day_is_no_retry(db, box, send, text, times):
    for said_at in ("2025-03-10 13:00", "2025-03-10 13:01", "2025-03-11 13:00"):
        (send or type(db).ingest)(db, box, text, custom_id="diary", said_at=said_at)
    assert as_stored(db, box).count(text) == times


def test_a_text_sent_whole_with_a_change_adds_only_the_change(db, box):
    db.ingest(box, "I live in Leeds. I play the oboe. I keep bees.", custom_id="notes", said_at=JAN)
    db.ingest(box, "I moved to Ghent.", said_at=FEB)
    for _ in range(2):
        db.ingest(box, "I live in Leeds. I play the oboe. I keep hens.", custom_id="notes", said_at=MAR)
    assert "Leeds" not in now_true(db, box)
    assert as_stored(db, box).count("oboe") == as_stored(db, box).count("hens") == 1
    assert len(view(db, "documents", box)) == 2
