"""Which memories a text yields."""

import unicodedata

import pytest
from support import JAN, assistant, converse, now_true, stored, user

TRACE = """Traceback (most recent call last):
  File "app.py", line 3, in <module>
    total = price / count
ZeroDivisionError: division by zero"""


def test_nuance_and_negation_are_kept(db, box):
    db.ingest(box, "I don't eat pork. I usually cycle to work unless it rains.")
    assert any(word in stored(db, box, "pork").content for word in ("not", "n't"))
    assert all(word in stored(db, box, "work").content for word in ("usually", "rains"))


@pytest.mark.parametrize(
    "text",
    ["If I lived in Vienna I would go to the opera.", 'Tom said "I live in Vienna".', "Do I live in Vienna?"],
)
def test_what_the_speaker_did_not_claim_replaces_nothing(db, box, text):
    db.ingest(box, "I live in Graz.", said_at=JAN)
    db.ingest(box, text)
    assert "Graz" in now_true(db, box)
    assert not any(memory.startswith("User lives in Vienna") for memory in db.current(box))


def test_assistants_general_advice_is_not_remembered(db, box):
    converse(db, box, user("Any tips for sleep?"), assistant("Caffeine stays in the body for hours. Try dim lights."))
    assert db.current(box) == []
    assert "Caffeine" in db.found(box, "caffeine")


def test_system_and_tool_messages_are_not_facts_about_the_user(db, box):
    system = {"role": "system", "content": "You are a helpful travel agent."}
    converse(db, box, system, {"role": "tool", "content": '{"city": "Oslo"}'}, user("Hello!"))
    assert db.current(box) == []


CLEAN = "I'm allergic to peanuts.\nI don't eat pork.\nI live in Málaga.\nMy sister's dog is called Rex."
MESSY = {
    "curly quotes": CLEAN.replace("'", "’"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "BOM": "\ufeff" + CLEAN,
    "lower case": CLEAN.lower(),
    "no full stops": CLEAN.replace(".", ""),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
}


@pytest.mark.parametrize("mess", MESSY)
def test_masking_finds_its_span_in_messy_text(db, box, mess):
    db.ingest(box, MESSY[mess])
    db.call("mem_forget", box, stored(db, box, "pork").id)
    found = db.found(box, "food and pets", mode="documents").lower()
    assert "pork" not in found and "eat" not in found
    assert "allergic to peanuts" in found and "live in m" in found
