"""The stages of mem_evolve, with time passed in."""

from datetime import timedelta

import pytest
from client import refused
from support import BAD_VALUE, WRONG_STATE, clock, configure, default_reads, say, snapshot, stored, version, view

PYTHON = [
    "User likes Python",
    "User prefers Python for AI",
    "User's favorite language is Python",
    "User codes in Python daily",
    "Python is user's go-to language",
]
HIKES = ["I went hiking in the Alps.", "I bought new hiking boots.", "I hiked up Ben Nevis with Sam."]
MUSK = [("Elon Musk", "Tesla"), ("Elon Musk", "SpaceX"), ("Elon Musk", "Neuralink")]
MUSK += [("Tesla", "Austin"), ("SpaceX", "Hawthorne")]


def evolve(db, box, days=0):
    """The kinds of the events of a pass, after checking that a second one changes nothing."""
    at = clock(db) + timedelta(days=days)
    events = db.call("mem_evolve", box, at)
    before = snapshot(db, box)
    assert db.call("mem_evolve", box, at) == []
    assert snapshot(db, box) == before
    assert db.call("mem_check", box) == []
    return [event.kind for event in events]


def episode(db, box, content, **named):
    return db.add(box, content, options={"kind": "episode"}, **named)


def test_an_unknown_container_is_not_made(db, box):
    assert db.call("mem_evolve", box) == view(db, "containers", box) == []


def test_expiry_is_noted_once(db, box):
    pass_ = db.add(box, "The day pass is valid.", forget_after=clock(db) + timedelta(days=1))
    assert "expiry" not in evolve(db, box)
    assert evolve(db, box, 2).count("expiry") == 1
    assert version(db, box, pass_).is_forgotten


def test_the_hub_ranks_first(db, box):
    for source, target in MUSK:
        db.call("mem_add_edge", box, source, "linked_to", target)
    assert "ranking" in evolve(db, box)
    rank = {entity.name: entity.rank for entity in view(db, "entities", box)}
    assert 1 == rank["Elon Musk"] > rank["Tesla"] == rank["SpaceX"] > rank["Austin"] == rank["Hawthorne"] > 0


def test_memories_about_a_hub_matter_more_and_fade_more_slowly(db, box):
    for name in ("Ana", "Bo", "Cy"):
        db.add(box, f"{name} works at Acme.")
    db.add(box, "Di works at Initech.")
    evolve(db, box, 30)
    hub, other = stored(db, box, "Ana"), stored(db, box, "Di ")
    assert (hub.strength, other.strength) == pytest.approx((2**-0.5, 0.5), abs=0.01)
    assert hub.importance_score > other.importance_score and hub.importance == "medium"


def test_strength_halves_by_level(db, box):
    left = {"low": 1 / 16, "medium": 1 / 4, "high": 1 / 2, "very_high": 2**-0.5, "critical": 1}
    for number, level in enumerate(left):
        db.add(box, f"Note {number}.", importance=level)
    evolve(db, box, 60)
    assert {row.importance: row.strength for row in view(db, "versions", box)} == pytest.approx(left, abs=0.01)
    configure(db, box, decay_enabled=False)
    assert {row.strength for row in view(db, "versions", box)} == {1}


def test_decay_forgets_only_unused_trivia_and_low_things(db, admin, box):
    lunch, race = episode(db, box, "Lunch with the auditors."), episode(db, box, "The regatta on the lake.")
    episode(db, box, "The wedding.", is_static=True)
    admin.run("UPDATE memory_store.memories SET weight = 0 WHERE container = %s", box)
    db.add(box, "The door is red.")
    db.call("mem_add_edge", box, "Ana", "met", "Bo", importance="low")
    db.call("mem_add_edge", box, "Ana", "knows", "Cy")
    assert evolve(db, box, 90).count("decay") == 1
    assert db.search(box, "regatta", k=1)[0].id == race
    assert evolve(db, box, 120).count("decay") == 1
    assert version(db, box, lunch).forget_reason == "decayed" and len(db.current(box)) == 3
    assert [edge.target_name for edge in db.call("mem_edges", box)] == ["Cy"]
    db.call("mem_restore", box, lunch)
    assert "decay" not in evolve(db, box, 121)


def test_decay_never_takes_what_matters(db, box):
    db.ingest(box, "I had an anaphylactic reaction to penicillin last year. I had a kidney transplant.")
    before = db.current(box)
    assert "decay" not in evolve(db, box, 101) + evolve(db, box, 3650)
    assert db.current(box) == before and len(before) == 2


def test_the_passage_of_a_faded_memory_is_still_found(db, box):
    db.ingest(box, "I keep the spare key under the blue pot.", importance="low")
    assert "decay" in evolve(db, box, 200) and db.current(box) == []
    assert "blue pot" in db.found(box, "where is the spare key?")
    assert "blue pot" in db.scalar("mem_context", box, "where is the spare key?")


def merged(db, box):
    documents = say(db, box, *PYTHON)
    originals = db.current(box)
    assert "consolidation" in evolve(db, box)
    (memory,) = view(db, "memories", box)
    return memory, documents, originals


def test_five_ways_become_one_memory_with_five_sources(db, box):
    memory, _, originals = merged(db, box)
    assert memory.source_count == 5 and memory.strength > 2
    assert len([source for source in view(db, "sources", box) if source.memory_id == memory.id]) == 5
    assert [row.content for row in db.call("mem_history", box, memory.id)] == [*originals, memory.content]
    assert memory.content == "User's favorite language is Python, and User prefers it for AI and codes in it daily."
    assert [hit.id for hit in db.search(box, "Python")] == [memory.id]
    assert {hit.content for hit in db.search(box, "Python", mode="documents")} == set(PYTHON)
    assert "Python" in db.found(box, "Python", as_of="2025-01-20")

    db.ingest(box, PYTHON[0])
    assert [(row.id, row.source_count) for row in view(db, "memories", box)] == [(memory.id, 6)]
    db.call("mem_forget", box, memory.id)
    assert "Python" not in default_reads(db, box, "Python") and view(db, "edges", box) == []


def test_one_odd_wording_does_not_split_a_merge(db, box):
    said = [
        "I really like Python.",
        "Python is such a pleasure to write.",
        "I'm a big fan of Python.",
        "I still like Python a lot.",
    ]
    for text in said:
        db.ingest(box, text, speaker="Nadia")
    evolve(db, box)
    assert len(db.current(box)) == 1
    assert "consolidation" not in evolve(db, box)


def test_undo_reverses_a_merge_for_good(db, box):
    memory, _, originals = merged(db, box)
    db.call("mem_undo", box, memory.id)
    assert "consolidation" not in evolve(db, box)
    assert db.current(box) == originals


def test_merging_does_not_change_what_a_later_statement_retires(db, box):
    merged(db, box)
    say(db, f"{box}:plain", *PYTHON)
    for container in (box, f"{box}:plain"):
        db.ingest(container, "My favorite language is Rust.")
    assert db.current(box) == db.current(f"{box}:plain")
    evolve(db, box)


def test_erasing_one_source_takes_its_words_out_of_the_merge(db, box):
    _, documents, _ = merged(db, box)
    db.call("mem_erase", box, documents[3])
    assert "daily" not in db.value("SELECT string_agg(r::text, '') FROM mem_export(%s) r", box)
    evolve(db, box)
    assert [row.source_count for row in view(db, "memories", box)] == [4]


def test_erasing_sources_reaches_a_merge_that_was_relabelled(db, box):
    memory, documents, _ = merged(db, box)
    for changes in ({"importance": "high"}, {"metadata": {"checked": True}}):
        db.call("mem_patch", box, memory.root_id, changes=changes)
    assert "go-to" in db.found(box, "go-to language")
    for number, words in [(3, "daily"), (2, "favorite"), (0, "likes Python"), (1, "for AI")]:
        db.call("mem_erase", box, documents[number])
        assert words not in db.value("SELECT string_agg(r::text, '') FROM mem_export(%s) r", box)
        assert [(row.importance, "Python" in row.content) for row in view(db, "memories", box)] == [("high", True)]
        evolve(db, box)
    db.call("mem_erase", box, documents[4])
    assert view(db, "versions", box) == []


@pytest.mark.parametrize("write", ["ingest", "add"])
@pytest.mark.parametrize(
    "wordings",
    [
        "I really like Python.|Python is such a pleasure to write.|I enjoy programming in Python."
        "|I'm a big fan of Python.|I still like Python a lot.",
        "I love hiking.|Hiking is my favourite hobby.|I really enjoy going hiking.|I'm an avid hiker.|I love to hike.",
        "I hate cilantro.|I can’t stand cilantro.|I really don't like cilantro.|I'm not a fan of cilantro."
        "|Cilantro tastes awful to me.",
        "Tom works at Globex.|Tom is employed by Globex.|Tom's employer is Globex.|Tom is a Globex employee."
        "|Tom currently works for Globex.",
        "I'm allergic to peanuts.|I have a peanut allergy.|I have an allergy to peanuts."
        "|Peanuts give me an allergic reaction.|I suffer from a peanut allergy.",
    ],
    ids=lambda wordings: wordings.split("|")[0],
)
def test_paraphrases_become_one_statement(db, box, write, wordings):
    for month, wording in enumerate(wordings.split("|"), 1):
        getattr(db, write)(box, wording, said_at=f"2025-{month:02}-10")
    originals = db.current(box)
    evolve(db, box)
    (memory,) = view(db, "memories", box)
    assert memory.source_count == 5 and memory.content in originals


@pytest.mark.parametrize(
    "pair",
    [
        ("Ana likes Python.", "Ann likes Python."),
        ("User likes Python.", "User likes Ruby."),
        ("User has 2 cats at home.", "User has 3 cats at home."),
        ("User likes tea.", "User does not like tea."),
        ("User visited Rome on 3 May 2020.", "User visited Rome on 4 May 2020."),
        ("User is allergic to peanuts.", "User is allergic to walnuts."),
        ("Ana mentors Bo.", "Bo mentors Ana."),
    ],
)
def test_statements_that_differ_never_merge(db, box, pair):
    configure(db, box, consolidation_threshold=0)
    for content in pair:
        db.add(box, content)
    assert "consolidation" not in [event.kind for event in db.call("mem_evolve", box)]


def test_the_threshold_is_a_setting(db, box):
    configure(db, box, consolidation_threshold=1)
    say(db, box, *PYTHON)
    assert "consolidation" not in evolve(db, box)
    configure(db, box, consolidation_threshold=None)
    assert "consolidation" in evolve(db, box)
    with refused(BAD_VALUE):
        configure(db, box, consolidation_threshold=2)


def test_the_newer_count_of_employees_wins(db, box):
    say(db, box, "The company has 1,000 employees.", "The company now has 2,500 employees after expansion.")
    evolve(db, box)
    found = db.found(box, "How many employees?")
    assert "2,500" in found and "1,000" not in found


def test_communities_have_summaries_that_never_show_stale_facts(db, box):
    say(db, box, "Ana works at Acme.", "Bo works at Acme.", "Cy lives in Oslo.", "Di lives in Oslo.")
    assert evolve(db, box).count("synthesis") == 2
    summaries = {row.name.split(",")[0]: row.summary for row in view(db, "communities", box)}
    assert summaries["Acme"] == "Bo works at Acme. Ana works at Acme." and "Cy" in summaries["Oslo"]
    db.ingest(box, "Cy moved to Rome.")
    assert [row.name.split(",")[0] for row in view(db, "communities", box)] == ["Acme"]


def test_small_groups_join_a_neighbouring_community(db, box):
    for source, target in MUSK:
        db.call("mem_add_edge", box, source, "linked_to", target)
    evolve(db, box)
    assert [row.size for row in view(db, "communities", box)] == [6]


def test_loaded_edges_at_a_hub_fade_more_slowly(db, box):
    for source, target in MUSK:
        db.call("mem_add_edge", box, source, "linked_to", target)
    evolve(db, box, 30)
    strength = {edge.target_name: edge.strength for edge in view(db, "edges", box)}
    assert (strength["Tesla"], strength["Austin"]) == pytest.approx((2**-0.5, 0.5), abs=0.01)


def inferred(db, box):
    say(db, box, *HIKES)
    assert "inference" in evolve(db, box)
    (inference,) = db.call("mem_inferred", box)
    return inference


def test_repeated_evidence_gives_a_flagged_inference(db, box):
    inference = inferred(db, box)
    assert "hiking" in inference.content and inference.support == 3
    assert len([link for link in view(db, "links", box) if link.relation == "derives"]) == 3

    def place():
        return [hit.id for hit in db.search(box, "hiking", mode="memories", record_use=False)].index(inference.id)

    as_a_guess = place()
    db.call("mem_review", box, inference.id, "approve")
    assert place() < as_a_guess


def test_an_inference_leaves_the_scores_of_stated_facts_alone(db, box):
    def scores():
        hits = db.search(box, "Which boots would I likely take hiking?", mode="documents", record_use=False)
        return {hit.id: hit.score for hit in hits}

    say(db, box, *HIKES)
    before = scores()
    assert "inference" in evolve(db, box)
    assert scores() == before


def test_a_job_and_a_recurring_theme_give_an_inference(db, box):
    say(db, box, "Alex is a PM at Stripe", "Alex keeps bringing up payment APIs and fraud detection")
    evolve(db, box)
    assert [row.content for row in db.call("mem_inferred", box)] == [
        "Alex likely works on payment APIs and fraud detection at Stripe."
    ]


def test_a_job_and_repeated_work_give_an_inference_that_ends_with_the_job(db, box):
    work = ["Alex asked about payment APIs.", "Alex wrote a memo on payments.", "Alex fixed the payment retries."]
    say(db, box, "Alex works at Stripe.", *work)
    evolve(db, box)
    assert [row.content for row in db.call("mem_inferred", box)] == ["Alex likely works on payments at Stripe."]
    db.ingest(box, "Alex now works at Plaid.")
    evolve(db, box)
    assert db.call("mem_inferred", box) == []


def test_review_approves_declines_and_undoes(db, box):
    inference = inferred(db, box)

    def review(action):
        ((_, *state),) = db.call("mem_review", box, inference.id, action)
        return *state, len(db.call("mem_inferred", box))

    with refused(WRONG_STATE):
        review("undo")
    with refused(WRONG_STATE):
        db.call("mem_review", box, inference.support_ids[0], "approve")
    assert review("approve") == (False, False, "approved", 0)
    assert review("undo") == (True, False, None, 1)
    assert review("decline") == (True, True, "declined", 0)
    db.ingest(box, "I went hiking in Wales.")
    db.call("mem_erase", box, inference.support_ids[0])
    db.call("mem_erase", box, inference.support_ids[1])
    db.ingest(box, "I went hiking in Peru.")
    assert "inference" not in evolve(db, box)


def test_an_inference_goes_with_its_support_at_once(db, box):
    inference = inferred(db, box)
    db.call("mem_forget", box, inference.support_ids[0])
    assert db.call("mem_inferred", box) == [] and "likely" not in default_reads(db, box, "hiking")
    db.call("mem_restore", box, inference.support_ids[0])
    evolve(db, box)
    assert [row.id for row in db.call("mem_inferred", box)] == [inference.id]
    db.call("mem_erase", box, inference.support_ids[0])
    assert all("likely" not in row.content for row in view(db, "versions", box))


def test_auto_evolve_can_be_immediate(db, box):
    configure(db, box, auto_evolve="immediate")
    say(db, box, *PYTHON)
    assert [row.source_count for row in view(db, "memories", box)] == [5]


def test_a_pass_blocks_no_search(db, connect, box):
    say(db, box, *PYTHON)
    db.search(box, "Python")
    reader = connect()
    reader.run("SET lock_timeout = '2s'")
    with db.connection.transaction():
        db.call("mem_evolve", box)
        assert len(reader.search(box, "Python", mode="memories")) > 1


def test_a_decade_of_one_hour_half_lives_is_no_error(db, box):
    configure(db, box, decay_half_life_days=1 / 24)
    fact = db.add(box, "The door is red.")
    evolve(db, box, 3650)
    assert version(db, box, fact).strength == pytest.approx(0)
    assert 0 < db.search(box, "what colour is the door?")[0].score <= 1
