"""Search in and across languages other than English, with no setting."""

import pytest

GERMAN = [
    "Mein Hund heißt Bruno.",
    "Ich arbeite als Lehrerin.",
    "Ich wohne in Hamburg.",
    "Ich spiele Klavier.",
    "Ich fahre einen alten Golf.",
    "Ich bin allergisch gegen Nüsse.",
    "Meine Schwester lebt in Kanada.",
    "Ich trinke jeden Morgen Kaffee.",
]


@pytest.fixture
def german(db, box):
    for fact in GERMAN:
        db.ingest(box, fact)
    return box


def test_reworded_question_finds_its_fact(db, german):
    questions = {
        "Habe ich ein Haustier?": "Bruno",
        "Was ist mein Beruf?": "Lehrerin",
        "Welk instrument speel ik?": "Klavier",
        "Какая у меня аллергия?": "Nüsse",
        "Do I have a pet?": "Bruno",
    }
    for question, word in questions.items():
        assert word in db.search(german, question)[0].content, question


def test_unrelated_text_scores_low(db, german):
    for query in ["Wie hoch ist der Eiffelturm?", "Was ist die Wurzel aus einer negativen Zahl?", "量子力学是什么？"]:
        assert db.search(german, query)[0].score < 0.3, query


def test_one_container_holds_several_languages(db, box):
    for fact in ["Soy alérgica a los cacahuetes.", "I play the cello.", "I drive a Corolla.", "猫を二匹飼っています。"]:
        db.ingest(box, fact)
    assert "cacahuetes" in db.search(box, "What am I allergic to?")[0].content
    assert "猫" in db.search(box, "Do I have any pets?")[0].content
    assert "cello" in db.search(box, "¿Qué instrumento toco?")[0].content


def test_past_can_be_asked_about(db, box):
    db.ingest(box, "Ich wohne in Berlin.", said_at="2025-01-10")
    db.ingest(box, "Ich wohne jetzt in Hamburg.", said_at="2025-05-10")
    assert "Berlin" in db.search(box, "Wo habe ich früher gewohnt?")[0].content
    assert "Berlin" not in db.found(box, "Wo wohne ich?")
