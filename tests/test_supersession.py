"""Which of two statements is true now."""

import random

import pytest
from support import (
    APR,
    FEB,
    JAN,
    MAR,
    assert_sound_chains,
    assistant,
    configure,
    converse,
    default_reads,
    now_true,
    say,
    stored,
    user,
    utc,
    version,
    view,
)

UPDATES = [
    ("I live in Leeds.", "I moved to Ghent last week.", "Leeds", "Ghent"),
    ("I moved to Leeds last week.", "I moved to Ghent.", "Leeds", "Ghent"),
    ("I really like magical realism.", "I used to really like magical realism.", "likes", "used to"),
    ("Tariq works at Vestas as an engineer.", "Tariq just started at Adyen as an analyst.", "Vestas", "Adyen"),
    ("Ines's favorite color is green.", "Ines said she's over green — orange is her favorite now.", "green", "orange"),
    ("I have two cats.", "I have three cats now.", "two", "three"),
    ("I smoke.", "I quit smoking.", "smoke", "smoking"),
    ("I play chess.", "I no longer play chess.", "plays", "chess"),
    ("I love sushi.", "I used to love sushi.", "loves", "sushi"),
    ("We use Jira for tickets.", "We switched from Jira to Linear for tickets.", "Jira", "Linear"),
    ("I drink coffee in the morning.", "I drink tea instead of coffee in the morning now.", "coffee", "tea"),
    ("Jonas is the treasurer.", "Mei is the treasurer now.", "Jonas", "Mei"),
    ("My rent is 800 euros.", "My rent went up to 950 euros.", "800", "950"),
]
COMPATIBLE = [
    ("I'm allergic to shellfish.", "I'm allergic to latex."),
    ("I speak Dutch.", "I speak Tamil."),
    ("I was born in Tunis.", "I live in Leeds."),
    ("I live in Leeds.", "My mother lives in Ghent."),
    ("I moved to Leeds last week.", "I moved to Ghent in 2009."),
    ("I love olives.", "I used to hate olives."),
    ("I love horror novels.", "My brother used to love horror novels."),
    ("I live in Portugal.", "I live in Lisbon."),
    ("I live in Leeds.", "I visited Ghent last week."),
    ("I live in Leeds.", "I might move to Ghent one day."),
    ("I work at Maersk.", "I used to work at Nokia."),
    ("Room 101 is on the first floor.", "Room 102 is on the second floor."),
    ("My favourite film is Alien.", "My favourite book is Dune."),
]
OLD_PRICE, NEW_PRICE = "The Pro plan costs $20 a month.", "The Pro plan costs $25 a month."


def only_fact(db, box):
    (text,) = db.current(box)
    return text


@pytest.mark.parametrize(("first", "second", "old", "new"), UPDATES)
def test_conflicting_statement_retires_the_old_one(db, box, first, second, old, new):
    db.ingest(box, first, said_at=JAN)
    before = stored(db, box, old)
    db.ingest(box, second, said_at=FEB)
    assert not version(db, box, before.id).is_latest
    assert new.lower() in now_true(db, box).lower()
    assert before.id not in [hit.id for hit in db.search(box, first)]


@pytest.mark.parametrize(("first", "second"), COMPATIBLE)
def test_compatible_statements_both_stay(db, box, first, second):
    documents = say(db, box, first, second)
    assert all(row.is_latest for row in view(db, "versions", box))
    assert documents[0] in [row.document_id for row in view(db, "memories", box)]


def test_two_speakers_do_not_replace_each_other(db, box):
    converse(db, box, user("I live in Leeds.", name="Ana"), user("I live in Ghent.", name="Ben"))
    assert len(db.current(box)) == 2


def test_later_message_of_one_conversation_wins(db, box):
    converse(db, box, user("I live in Leeds."), user("I live in Ghent."), said_at=JAN)
    assert "Ghent" in only_fact(db, box)


def test_only_the_contradicted_part_of_a_sentence_retires(db, box):
    say(db, box, "I live in Leeds and I work at Maersk.", "I moved to Ghent.")
    reads = default_reads(db, box, "where do I live and work?")
    assert "Maersk" in reads and "Ghent" in reads and "Leeds" not in reads


def test_paraphrase_reinforces(db, box):
    say(db, box, "I work at Maersk.", "I work for Maersk.")
    assert [row.source_count for row in view(db, "versions", box)] == [2]


def test_update_is_linked_and_bounds_validity(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    old, new = stored(db, box, "Leeds"), stored(db, box, "Ghent")
    assert (old.valid_from, old.valid_until, new.valid_from, new.valid_until) == (utc(JAN), utc(FEB), utc(FEB), None)
    assert [(row.memory_id, row.relation, row.target_id) for row in view(db, "links", box)] == [
        (new.id, "updates", old.id)
    ]


def test_detail_extends_and_both_stay(db, box):
    say(db, box, "Tariq works at Adyen.", "Tariq leads a team of four on fraud tooling.")
    job, detail = stored(db, box, "Adyen"), stored(db, box, "fraud")
    assert len(db.current(box)) == 2
    assert [(row.memory_id, row.relation, row.target_id) for row in view(db, "links", box)] == [
        (detail.id, "extends", job.id)
    ]


def test_moving_back_is_a_third_version(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.", "I live in Leeds.")
    (head,) = view(db, "memories", box)
    assert ["Leeds" in row.content for row in db.call("mem_history", box, head.id)] == [True, False, True]


def test_late_arrival_takes_its_place_in_the_chain(db, box):
    for city, at in [("Porto", MAR), ("Leeds", JAN), ("Ghent", FEB)]:
        db.ingest(box, f"I live in {city}.", said_at=at)
    leeds, ghent, porto = (stored(db, box, city) for city in ("Leeds", "Ghent", "Porto"))
    assert [(row.version, row.valid_until) for row in (leeds, ghent, porto)] == [
        (1, utc(FEB)),
        (2, utc(MAR)),
        (3, None),
    ]
    assert {leeds.root_id, ghent.root_id, porto.root_id} == {porto.id}
    assert_sound_chains(db, box)


def test_late_arrival_splits_a_repeated_fact(db, box):
    for city, at in [("Leeds", JAN), ("Leeds", MAR), ("Ghent", FEB)]:
        db.ingest(box, f"I live in {city}.", said_at=at)
    assert "Leeds" in only_fact(db, box)
    assert len(view(db, "versions", box)) == 3
    assert "Ghent" in db.found(box, "where do I live?", as_of="2025-02-20")


def test_reversal_loaded_before_the_habit_still_wins(db, box):
    later = db.ingest(box, "I quit tea.", said_at="2025-06-10")
    db.ingest(box, "I drink tea.", said_at=JAN)
    assert [row.document_id for row in view(db, "memories", box)] == [later]


def test_same_key_makes_versions_of_one_fact(db, box):
    first = db.add(box, "Sunny.", key="weather", said_at=JAN)
    third = db.add(box, "Bring an umbrella.", key="weather", said_at=MAR)
    second = db.add(box, "Fog until noon.", key="weather", said_at=FEB, forget_after="2999-01-01")
    assert [row.id for row in db.call("mem_history", box, first)] == [first, second, third]
    assert db.current(box) == ["Bring an umbrella."]


def test_different_keys_are_different_facts(db, box):
    db.add(box, "Mateo lives in Quito.", key="summer", said_at=JAN)
    db.add(box, "Mateo lives in Cusco.", key="winter", said_at=FEB)
    assert len(db.current(box)) == 2


@pytest.mark.parametrize("marker", ["UPDATE:", "CORRECTION:"])
def test_marker_declares_a_conflict(db, box, marker):
    say(db, box, "The warehouse ships with DHL.", f"{marker} the warehouse ships with UPS.")
    assert "UPS" in only_fact(db, box)


def test_marker_leaves_unrelated_facts_alone(db, box):
    say(db, box, "I live in Leeds.", "UPDATE: the warehouse ships with UPS.")
    assert len(db.current(box)) == 2


def test_as_of_marker_dates_the_change(db, box):
    db.ingest(box, OLD_PRICE, said_at=JAN)
    db.ingest(box, f"AS OF 1 March 2025: {NEW_PRICE}", said_at=APR)
    assert stored(db, box, "$25").valid_from == stored(db, box, "$20").valid_until == utc("2025-03-01")
    assert "$25" in db.found(box, "Pro plan price", as_of=MAR)


@pytest.mark.parametrize("reverse", [False, True], ids=["winner first", "winner last"])
@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        pytest.param({"source": "handbook"}, {"source": "chat", "said_at": FEB}, id="higher source over later"),
        pytest.param({"source": "chat"}, {"source": "web", "said_at": FEB}, id="listed source over unlisted"),
        pytest.param({"source": "chat"}, {"said_at": FEB}, id="listed source over none"),
        pytest.param({"source": "handbook"}, {"source": "chat", "mark": "UPDATE: "}, id="source over marker"),
        pytest.param({"said_at": FEB}, {"mark": "UPDATE: "}, id="later over marker"),
        pytest.param({"said_at": FEB, "importance": "low"}, {"importance": "very_high"}, id="later over important"),
        pytest.param({"mark": "UPDATE: "}, {"importance": "very_high"}, id="marker over important"),
        pytest.param({"importance": "high"}, {}, id="important over ordinary"),
        pytest.param({"importance": "critical"}, {"said_at": FEB}, id="critical over a plain later one"),
    ],
)
def test_order_of_precedence(db, box, winner, loser, reverse):
    configure(db, box, source_priority=["handbook", "chat"])
    statements = [(NEW_PRICE, winner), (OLD_PRICE, loser)]
    for text, given in reversed(statements) if reverse else statements:
        named = {"said_at": JAN, **given}
        db.ingest(box, named.pop("mark", "") + text, **named)
    assert "$25" in only_fact(db, box)
    assert stored(db, box, "$20").root_id == stored(db, box, "$25").root_id
    assert "$20" not in db.found(box, "Pro plan price")
    assert_sound_chains(db, box)


@pytest.mark.parametrize("change", ["CORRECTION: I live in Ghent.", "I live in Ghent now.", "I moved to Ghent."])
def test_critical_memory_yields_to_words_of_change(db, box, change):
    db.ingest(box, "I live in Leeds.", said_at=JAN, importance="critical")
    db.ingest(box, change, said_at=FEB)
    assert "Ghent" in only_fact(db, box)


def test_user_outranks_a_later_assistant(db, box):
    converse(db, box, user("I live in Leeds.", at=JAN), assistant("You live in Ghent.", at=FEB))
    assert "Leeds" in only_fact(db, box)
    assert "Ghent" not in db.found(box, "where do I live?")


def test_declared_attribute_holds_one_value(db, box):
    statements = ["I speak Dutch.", "I collect stamps.", "I collect coins."]
    configure(db, box, single_valued=["collect"])
    say(db, box, *statements)
    say(db, f"{box}b", *statements)
    assert "stamps" not in now_true(db, box) and len(db.current(box)) == 2
    assert len(db.current(f"{box}b")) == 3


STATEMENTS = [
    *(f"I live in {city}." for city in ("Leeds", "Ghent", "Porto")),
    *(f"I work at {firm}." for firm in ("Maersk", "Nokia")),
    *(f"Omar lives in {city}." for city in ("Reno", "Tulsa")),
    "I no longer work at Maersk.",
    "I moved to Ghent.",
    "I drink tea.",
    "I quit tea.",
    "I like jazz.",
    "I don't like jazz any more.",
    "I speak Dutch.",
]


@pytest.mark.parametrize("seed", range(8))
def test_any_arrival_order_gives_the_same_chains(db, box, seed):
    chance = random.Random(seed)
    dated = [
        {"content": text, "said_at": f"2025-03-{day:02}", "source": chance.choice(["crm", None, None, None])}
        for day, text in enumerate(chance.choices(STATEMENTS, k=10), 1)
    ]
    configure(db, f"{box}*", source_priority=["crm"])

    def outcome(container, items):
        assert not any(row.error for row in db.call("mem_ingest_batch", container, items))
        assert_sound_chains(db, container)
        return sorted(db.current(container)), len(view(db, "versions", container))

    assert outcome(f"{box}shuffled", chance.sample(dated, len(dated))) == outcome(f"{box}ordered", dated), dated


@pytest.mark.parametrize("seed", range(6))
def test_chains_keep_one_head_and_their_ids_through_any_actions(db, box, seed):
    chance = random.Random(seed)
    db.add(box, "The door is red.", said_at=JAN)
    for step in range(20):
        rows = sorted(view(db, "versions", box), key=lambda row: (row.said_at, row.content))
        row = chance.choice(rows)
        if chance.random() < 0.55:
            db.ingest(box, chance.choice(STATEMENTS), said_at=f"2025-03-{chance.randint(1, 28):02}")
        elif not row.is_latest:
            db.call("mem_undo", box, row.id)
        elif row.is_forgotten:
            db.call("mem_restore", box, row.id)
        elif chance.random() < 0.5:
            db.call("mem_patch", box, row.id, changes={"metadata": {"step": step}})
        else:
            db.call("mem_forget", box, row.id)
        assert_sound_chains(db, box)
        assert {row.id for row in rows} <= {row.id for row in view(db, "versions", box)}


@pytest.mark.parametrize("text", ["Translate this: I live in Paris.", "In the story, I live in Paris."])
def test_words_to_work_on_replace_nothing(db, box, text):
    say(db, box, "I live in Leeds.", text)
    assert "Leeds" in now_true(db, box)


def test_correcting_a_slip_replaces_the_value(db, box):
    say(db, box, "I'm allergic to peanuts.", "Sorry, I meant almonds, not peanuts.")
    assert "almonds" in now_true(db, box)


def test_favourite_that_replaces_another_still_says_of_what(db, box):
    say(db, box, "Ines's favorite color is green.", "Ines said she's over green — orange is her favorite now.")
    best = db.search(box, "what is Ines's favorite color?")[0].content.lower()
    assert "orange" in best and "color" in best


def test_a_mistyped_future_date_freezes_nothing(db, box):
    db.ingest(box, "I live in Leeds.", said_at="2025-01-10")
    for city, said_at in [("Ghent", "2062-01-10"), ("Porto", None), ("Turin", None)]:
        db.ingest(box, f"I live in {city}.", said_at=said_at)
        assert [city in fact for fact in db.current(box)] == [True]
        assert city in db.found(box, "where do I live?", k=1)
    db.add(box, "The plan is Basic.", key="plan", said_at="2062-01-10")
    db.add(box, "The plan is Pro.", key="plan")
    assert [fact for fact in db.current(box) if "plan" in fact] == ["The plan is Pro."]
    assert db.call("mem_check", box) == []
