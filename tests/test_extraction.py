"""Which memories a text yields."""

import unicodedata

import pytest
from support import JAN, assistant, converse, now_true, stored, user, view


def test_compound_sentence_is_split(db, box):
    db.ingest(box, "I live in Leeds and I work at Maersk.")
    assert stored(db, box, "Leeds").id != stored(db, box, "Maersk").id


def test_memory_names_its_speaker(db, box):
    db.ingest(box, "I live in Leeds and my dog is called Biscuit.", speaker="Nadia")
    assert db.current(box) and all("Nadia" in text for text in db.current(box))


def test_pronoun_is_resolved_where_that_is_safe(db, box):
    db.ingest(box, "Priya is my manager. She lives in Reno.")
    assert "Priya" in stored(db, box, "Reno").content


def test_nuance_and_negation_are_kept(db, box):
    db.ingest(box, "I don't eat pork. I usually cycle to work unless it rains.")
    assert any(word in stored(db, box, "pork").content for word in ("not", "n't"))
    assert all(word in stored(db, box, "work").content for word in ("usually", "rains"))


def test_memories_are_classified(db, box):
    db.ingest(box, "I work at Maersk. I love jazz. I ran a race yesterday.", said_at=JAN)
    assert [stored(db, box, word).kind for word in ("Maersk", "jazz", "race")] == ["fact", "preference", "episode"]


def test_identity_traits_are_static(db, box):
    db.ingest(box, "My name is Nadia. I was born in Tunis. I collect thrillers.")
    assert stored(db, box, "name").is_static and stored(db, box, "Tunis").is_static
    assert not stored(db, box, "thriller").is_static


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "thanks!",
        "lol",
        "Where should I go on holiday?",
        "Write me a poem about herons.",
        "```python\nhome = 'I live in Paris'\n```",
    ],
)
def test_junk_makes_no_memory_but_stays_searchable(db, box, text):
    document = db.ingest(box, text)
    assert db.current(box) == []
    assert db.search(box, text, mode="documents")[0].document_id == document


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


def test_what_the_assistant_says_about_the_user_is_remembered(db, box):
    converse(db, box, assistant("You are allergic to peanuts."))
    assert "User" in stored(db, box, "peanuts").content


def test_system_and_tool_messages_are_not_facts_about_the_user(db, box):
    system = {"role": "system", "content": "You are a helpful travel agent."}
    converse(db, box, system, {"role": "tool", "content": '{"city": "Oslo"}'}, user("Hello!"))
    assert db.current(box) == []


@pytest.mark.parametrize("text", ["我住在北京", "Abito a Torino"])
def test_other_language_is_kept_whole(db, box, text):
    db.ingest(box, text)
    (memory,) = db.current(box)
    assert text in memory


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
def test_messy_text_gives_the_same_facts(db, box, mess):
    def facts(container, text):
        db.ingest(container, text, said_at=JAN)
        db.ingest(container, "I moved to Ghent.")
        rows = view(db, "versions", container)
        return sorted((row.content.lower().rstrip("."), row.kind, row.is_latest) for row in rows)

    clean = facts(f"{box}clean", CLEAN)
    assert len(clean) == 5
    assert facts(box, MESSY[mess]) == clean


@pytest.mark.parametrize("mess", MESSY)
def test_masking_finds_its_span_in_messy_text(db, box, mess):
    db.ingest(box, MESSY[mess])
    db.call("mem_forget", box, stored(db, box, "pork").id)
    found = db.found(box, "food and pets", mode="documents").lower()
    assert "pork" not in found and "eat" not in found
    assert "allergic to peanuts" in found and "live in m" in found


def test_pronoun_is_resolved_from_an_earlier_append(db, box):
    for text in ("My wife is called Ana.", "She works at Nokia."):
        converse(db, box, user(text), custom_id="chat")
    assert any(word in stored(db, box, "Nokia").content for word in ("Ana", "wife"))


def test_a_named_speakers_introduction_makes_no_memory(db, box):
    db.ingest(box, "I'm Nadia. I keep bees.", speaker="Nadia")
    assert db.current(box) == ["Nadia keeps bees."]


def test_stack_trace_makes_no_memory_but_stays_searchable(db, box):
    lines = ["Traceback (most recent call last):", '  File "app.py", line 3, in <module>', "    total = price / count"]
    document = db.ingest(box, "\n".join([*lines, "ZeroDivisionError: division by zero"]))
    assert db.current(box) == []
    assert db.search(box, "ZeroDivisionError")[0].document_id == document
