"""What the reader and the judge make of messages as people type them."""

import pytest
from support import FEB, JAN, MAR, assistant, converse, now_true, say, stored, user, view


@pytest.mark.parametrize(
    ("messages", "gone", "current"),
    [
        (
            ["We track bugs in Bugzilla.", "We've moved all bug tracking to YouTrack, so IDs look like OPS-77."],
            ["Bugzilla"],
            ["YouTrack"],
        ),
        (["Joel works on Falcon.", "Joel switched to Merlin."], ["Falcon"], ["Merlin"]),
        (
            ["I work at Pellam.", "I'm at Voss Marine now.", "Actually I work at Tindle."],
            ["Pellam", "Voss"],
            ["Tindle"],
        ),
        (
            ["my boyfriend Tom and I have a dog", "Tom and I broke up", "Lena is my girlfriend now"],
            ["boyfriend"],
            ["dog", "Lena"],
        ),
        (["Test runner: Jest", "Test runner: Vitest"], ["Jest"], ["Vitest"]),
        (["Ich wohne in Berlin.", "Ich wohne jetzt in Hamburg."], ["Berlin"], ["Hamburg"]),
        (["I'm vegetarian and allergic to peanuts.", "I'm vegan now."], [], ["peanuts", "vegan"]),
        (["I live in Leeds with my wife and two kids.", "I moved to York."], ["Leeds"], ["wife and two kids", "York"]),
        (
            ["I am allergic to peanuts and shellfish.", "I am no longer allergic to shellfish."],
            ["is allergic to shellfish"],
            ["peanuts"],
        ),
        (["Our Pro tier is $40 a month.", "A rival just cut their pro tier to $25 a month."], [], ["$40"]),
        (["I live in Leeds.", "Draft a bio for my colleague: I live in Paris and I work at Renault."], [], ["Leeds"]),
        (
            ["The search endpoint is broken.", "Never mind, my script was wrong. The search endpoint works fine."],
            ["broken"],
            ["works fine"],
        ),
        (["I LIVE IN LEEDS.", "I MOVED TO GHENT."], ["LEEDS"], ["GHENT"]),
        (["I walked 7,200 steps today.", "I walked 9,100 steps today."], [], ["7,200", "9,100"]),
    ],
)
def test_a_change_retires_what_it_makes_untrue_and_nothing_else(db, box, messages, gone, current):
    say(db, box, *messages)
    assert [word for word in gone if stored(db, box, word).is_latest] == []
    assert [word for word in current if word not in now_true(db, box)] == []


def test_history_names_the_model_that_decided(db, box):
    say(db, box, "I live in Leeds.", "I moved to Ghent.")
    assert db.call("mem_history", box, stored(db, box, "Ghent").id)[-1].judged_by.endswith(" model")


def test_work_that_the_assistant_reports_replaces_what_the_user_said(db, box):
    db.ingest(box, "we're using MySQL for the db", said_at=JAN)
    report = assistant("Done. I migrated the schema from MySQL to PostgreSQL 16.")
    converse(db, box, user("ok let's switch to Postgres"), report, said_at=FEB)
    assert not stored(db, box, "using MySQL").is_latest
    assert "PostgreSQL 16" in now_true(db, box)


@pytest.mark.parametrize(
    "message",
    [
        "Should I quit and move to Lisbon?",
        "Is this summary fair?\n\nSmokers are more likely to be:\n\n- Diagnosed with lung disease",
        "Draft a bio for my colleague: I live in Paris and I work at Renault.",
        "Translate this: I live in Paris.",
        "If I lived in Vienna I would go to the opera more.",
        "I'm at the airport lol",
        "Going to grab lunch",
        "That's awesome! Thanks, Mel!",
        "Write a poem about autumn.",
        "¿Debería mudarme a Lisboa?",
    ],
)
def test_what_is_not_asserted_as_lasting_gives_no_memory(db, box, message):
    db.ingest(box, message)
    assert db.current(box) == []


@pytest.mark.parametrize(
    ("message", "memory"),
    [
        ("Me mudé a Valencia.", "Me mudé a Valencia."),
        ("I don´t like olives.", "User doesn't like olives."),
        ("No more leak.", "No more leak."),
        ("We build with Bazel.", "We build with Bazel."),
        ("I was born in May.", "User was born in May."),
        ("Monday standups are held in the small room.", "Monday standups are held in the small room."),
    ],
)
def test_words_are_not_garbled_and_no_date_is_invented(db, box, message, memory):
    db.ingest(box, message, said_at=JAN)
    assert db.current(box) == [memory]


def test_a_pronoun_is_not_guessed(db, box):
    converse(db, box, *map(user, ["Tom and I broke up", "Japan's off obviously", "he's keeping the dog"]))
    assert stored(db, box, "dog").content == "He's keeping the dog."


@pytest.mark.parametrize("rule", ["Never suggest recipes with pork.", "always use pnpm", "Call me May."])
def test_a_standing_rule_is_an_instruction(db, box, rule):
    db.ingest(box, rule)
    assert [(row.kind, row.content.lower().rstrip(".")) for row in view(db, "memories", box)] == [
        ("instruction", rule.lower().rstrip("."))
    ]


def test_one_fact_said_four_ways_is_one_row(db, box):
    ways = [
        "I prefer dark roast coffee.",
        "Dark roast is my coffee of choice.",
        "For coffee I always go for dark roast.",
    ]
    say(db, box, *ways, "I like my coffee dark roast.")
    assert [row.source_count for row in view(db, "memories", box)] == [4]


@pytest.mark.parametrize("calls", [1, 2])
def test_a_claim_that_the_user_denies_gives_no_memory(db, box, calls):
    messages = [assistant("Your vault is in the Documents folder."), user("No, that's wrong.")]
    if calls == 2:
        converse(db, box, messages[0], custom_id="chat")
        assert "vault" in now_true(db, box)
    converse(db, box, *messages, custom_id="chat")
    assert db.current(box) == []


def test_a_request_to_forget_is_carried_out_and_can_be_reversed(db, box):
    say(db, box, "I have psoriasis. I have two cats.", "Forget that I have psoriasis.")
    assert db.current(box) == ["User has two cats."]
    assert "psoriasis" not in db.found(box, "psoriasis") + db.scalar("mem_context", box, "psoriasis")
    db.call("mem_restore", box, stored(db, box, "psoriasis").id)
    db.call("mem_reread", box)
    assert "psoriasis" in now_true(db, box)


def test_a_late_arrival_meets_what_was_said_after_it(db, box):
    db.ingest(box, "We've moved all bug tracking to YouTrack.", said_at=MAR)
    db.ingest(box, "We track bugs in Bugzilla.", said_at=JAN)
    assert db.current(box) == ["We've moved all bug tracking to YouTrack."]


def test_what_is_not_to_be_remembered_reaches_no_prompt(db, box):
    db.ingest(box, "I teach piano. Don't remember this, but I am in debt.")
    context = db.scalar("mem_context", box, "am I in debt?")
    assert "piano" in context and "debt" not in context + db.found(box, "debt")
