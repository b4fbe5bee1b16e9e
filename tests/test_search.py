"""What mem_search returns, and in which order."""

import json
import math
from pathlib import Path

import pytest
from support import FEB, JAN, MAR, configure, converse, say, stored, user, utc, view

FACTS = [
    "I live in Leeds.",
    "I work at Maersk as a planner.",
    "My dog is called Biscuit.",
    "I'm allergic to peanuts.",
    "My favourite band is Radiohead.",
    "My locker code is QX-4471.",
    "My sister Jo teaches chemistry.",
]
QUESTIONS = {
    "where do I live?": "Leeds",
    "where do I work?": "Maersk",
    "what is my dog's name?": "Biscuit",
    "do I have any allergies?": "peanuts",
    "what is my favourite band?": "Radiohead",
    "what does my sister teach?": "chemistry",
}
UNRELATED = ["how do volcanoes form?", "quarterly tax filing deadline", "rules of offside in ice hockey", "zxqv blorp"]


@pytest.fixture
def person(db, box):
    converse(db, box, *map(user, FACTS), said_at=JAN)
    return box


def test_right_answer_comes_first_and_passes_the_threshold(db, person):
    for question, word in QUESTIONS.items():
        best = db.search(person, question)[0]
        assert word in best.content and best.score >= 0.6, (question, best)


def test_unrelated_text_stays_under_the_threshold(db, person):
    for query in UNRELATED:
        assert db.search(person, query, min_score=0.3) == [], query


def test_only_row_of_a_container_gets_no_score_for_being_alone(db, box):
    db.add(box, "Nadia plays the cello.")
    assert db.search(box, "how do volcanoes form?", min_score=0.3) == []
    assert db.search(box, "what instrument does Nadia play?", min_score=0.6)


def test_hits_are_best_first_with_scores_from_0_to_1(db, person):
    scores = [hit.score for hit in db.search(person, "my dog and my sister")]
    assert len(scores) > 1 and scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)


def test_k_and_min_score_cut_the_same_ranking(db, person):
    hits = db.search(person, "my dog and my sister")
    ids = [hit.id for hit in hits]
    assert [hit.id for hit in db.search(person, "my dog and my sister", k=2)] == ids[:2]
    between = (hits[1].score + hits[2].score) / 2
    assert [hit.id for hit in db.search(person, "my dog and my sister", min_score=between)] == ids[:2]


def test_meaning_is_found_without_shared_words(db, person):
    assert "Radiohead" in db.search(person, "music taste")[0].content


def test_one_absent_word_does_not_spoil_a_query(db, person):
    assert "Biscuit" in db.search(person, "dog xylophonic")[0].content


@pytest.mark.parametrize("query", ["the of and", "???", "🙂", "a & !b | (c:*", "'; --", "%_\\", "x" * 5000], ids=len)
def test_odd_queries_give_ordinary_scores(db, box, query):
    db.add(box, "The door is red.")
    assert all(0 <= hit.score <= 1 for hit in db.search(box, query))


def test_hit_names_its_origin(db, box):
    message = user("I live in Leeds.", id="m7")
    document = converse(db, box, message, custom_id="chat", said_at=JAN, source="slack", metadata={"a": 1})
    for mode in ("hybrid", "memories", "documents"):
        (hit,) = db.search(box, "Leeds", mode=mode)
        assert (hit.container, hit.document_id, hit.custom_id, hit.message_id) == (box, document, "chat", "m7")
        assert (hit.said_at, hit.source, hit.metadata, hit.is_forgotten) == (utc(JAN), "slack", {"a": 1}, False)


def test_modes_choose_memories_passages_or_both(db, box):
    db.add(box, "The boiler is in the attic.")
    db.ingest(box, "Bleed the boiler every autumn.", extract_facts=False)
    modes = ("memories", "documents", "hybrid")
    kinds = [sorted(hit.hit for hit in db.search(box, "boiler", mode=mode)) for mode in modes]
    assert kinds == [["memory"], ["chunk"], ["chunk", "memory"]]


def test_fact_and_its_passage_take_one_row(db, box):
    db.ingest(box, "I live in Leeds.")
    assert len(db.search(box, "where do I live?")) == 1


def test_fact_said_three_times_takes_one_row(db, box):
    say(db, box, *["I live in Leeds."] * 3)
    assert len(db.search(box, "where do I live?")) == 1


def test_rest_of_a_passage_is_still_found(db, box):
    db.ingest(box, "I live in Leeds. Could you recommend a good locksmith?")
    assert "locksmith" in db.search(box, "locksmith")[0].content


@pytest.mark.parametrize("query", ["QX-4471", "qx-4471", "4471", "which locker has QX-4471?"])
def test_code_is_the_first_hit_among_lookalikes(db, box, query):
    lockers = {"Ana": "QX-4417", "Ben": "QX-4471", "Cy": "QZ-4472", "Di": "QX-7144"}
    converse(db, box, *(user(f"My locker code is {code}.", name=name) for name, code in lockers.items()))
    assert "QX-4471" in db.search(box, query)[0].content


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("北京", "我住在北京"),
        ("寿司", "寿司"),
        ("서울", "서울"),
        ("กรุงเทพ", "กรุงเทพ"),
        ("Torino", "Abito"),
        ("москве", "Москве"),
    ],
)
def test_other_scripts_and_languages_are_found(db, box, query, word):
    texts = [
        "我住在北京",
        "我的猫很可爱",
        "私は寿司が好きです",
        "저는 서울에 살아요",
        "ฉันอยู่ที่กรุงเทพ",
        "Abito a Torino",
        "Я живу в Москве",
    ]
    converse(db, box, *(user(text, name=f"P{number}") for number, text in enumerate(texts)))
    assert word in db.search(box, query)[0].content


def test_accents_and_case_do_not_matter_to_a_query(db, box):
    for text in ("Zoë runs the café.", "Omar runs the bakery."):
        db.add(box, text)
    for query in ("zoe", "ZOË", "Zoe\u0308"):
        assert "Zoë" in db.search(box, query)[0].content


def test_rare_word_outranks_a_common_one(db, box):
    notes = [f"Invoice {number} was paid." for number in range(12)] + ["Brindlewick was mentioned."]
    db.call("mem_ingest_batch", box, [{"content": note, "extract_facts": False} for note in notes])
    assert "Brindlewick" in db.search(box, "invoice Brindlewick")[0].content


def test_other_containers_do_not_move_a_score(db, box):
    db.add(box, "Brindlewick signed the lease.")
    before = db.search(box, "Brindlewick")[0].score
    converse(db, f"{box}b", *(user(f"Brindlewick {number}?") for number in range(10)))
    assert db.search(box, "Brindlewick")[0].score == pytest.approx(before, abs=1e-3)


def test_container_that_does_not_exist_has_no_rows(db, box):
    assert db.search(box, "anything") == db.call("mem_profile", box) == []
    assert view(db, "containers", box) == []


def test_null_optional_arguments_mean_their_defaults(db, person):
    optional = """k mode filter min_score also asked_at as_of known_at include_forgotten related rerank rewrite
        record_use embedding options"""
    hits = db.search(person, "my dog", **dict.fromkeys(optional.split()))
    assert [hit.id for hit in hits] == [hit.id for hit in db.search(person, "my dog")]


@pytest.mark.parametrize("switch", ["rerank", "rewrite"])
def test_rerank_and_rewrite_need_no_llm(db, person, switch):
    assert "Leeds" in db.search(person, "where do I live?", **{switch: True})[0].content


def test_also_reads_more_containers(db, box):
    db.add(box, "Nadia parks in bay 4.")
    db.add(f"{box}team", "Parking is free on Sundays.")
    hits = db.search(box, "parking", also=[f"{box}team", f"{box}absent", box, f"{box}team"])
    assert sorted(hit.container for hit in hits) == [box, f"{box}team"]


def test_first_containers_priorities_hide_the_loser_across_containers(db, box):
    team = f"{box}team"
    configure(db, box, source_priority=["handbook", "chat"])
    db.ingest(team, "The Pro plan costs $20 a month.", source="handbook", said_at=JAN)
    db.ingest(box, "The Pro plan costs $35 a month.", source="chat", said_at=FEB)
    found = db.found(box, "price of the Pro plan", also=[team])
    assert "$20" in found and "$35" not in found
    assert "$35" in db.found(box, "price of the Pro plan")


def test_also_takes_each_containers_user_for_another_person(db, box):
    for city in ["Leeds", "Ghent", "Oslo"]:
        db.ingest(f"{box}{city}", f"I live in {city}.")
    best = db.search(f"{box}Oslo", "who lives in Leeds?", also=[f"{box}Leeds", f"{box}Ghent"])[0]
    assert (best.container, best.content) == (f"{box}Leeds", "User lives in Leeds.")


def test_related_brings_what_extends_a_hit(db, box):
    say(db, box, "Priya is a designer at Nokia.", "Priya leads a team of six at Nokia.")
    job, detail = stored(db, box, "designer"), stored(db, box, "six")

    def related(**named):
        return next(
            hit.related for hit in db.search(box, "Priya designer", mode="memories", **named) if hit.id == job.id
        )

    assert not related()
    (linked,) = related(related=True)
    assert (linked["id"], linked["relation"], linked["content"]) == (str(detail.id), "extends", detail.content)
    db.call("mem_forget", box, detail.id)
    assert not related(related=True)


def test_newer_of_two_answers_ranks_first(db, box):
    db.ingest(box, "I keep my bike in the shed.", said_at=MAR, extract_facts=False)
    db.ingest(box, "I keep my bike in the garage.", said_at=JAN, extract_facts=False)
    db.ingest(f"{box}b", "I keep my bike in the shed.", said_at=JAN, extract_facts=False)
    db.ingest(f"{box}b", "I keep my bike in the garage.", said_at=MAR, extract_facts=False)
    assert "shed" in db.search(box, "where do I keep my bike?")[0].content
    assert "garage" in db.search(f"{box}b", "where do I keep my bike?")[0].content


def test_reads_work_in_a_read_only_transaction_and_take_no_transaction_id(db, person):
    configure(db, person, log_recalls=True)
    db.run("BEGIN READ ONLY")
    best = db.search(person, "where do I live?", mode="memories", related=True)[0]
    assert "Leeds" in db.scalar("mem_context", person, "where do I live?")
    assert db.call("mem_profile", person) and db.call("mem_history", person, best.id)
    assert db.call("mem_explain", person, "where do I live?", best.id) and db.call("mem_status")
    assert db.call("mem_forget_matching", person, "Leeds")
    assert db.value("SELECT pg_current_xact_id_if_assigned()") is None


def test_search_that_records_no_use_takes_no_transaction_id(db, person):
    db.run("BEGIN")
    assert db.search(person, "where do I live?", record_use=False)
    assert db.value("SELECT pg_current_xact_id_if_assigned()") is None


def test_embeddings_are_unit_vectors_that_follow_meaning(db):
    def distance(first, second):
        return db.value("SELECT mem_embed(%s) <=> mem_embed(%s)", first, second)

    assert db.value("SELECT vector_dims(mem_embed('a dog'))") == 384
    assert math.isclose(db.value("SELECT vector_norm(mem_embed('a dog'))"), 1, abs_tol=1e-3)
    assert distance("a dog", "a puppy") < 0.4 < distance("a dog", "interest rates")


def test_own_embedding_of_the_query_changes_nothing(db, person):
    given = db.search(person, "my dog", embedding=db.scalar("mem_embed", "my dog"))
    assert given[0].id == db.search(person, "my dog")[0].id


def test_unrelated_neighbour_of_an_answer_does_not_pass_for_one(db, box):
    db.ingest(box, "I live in Leeds. I play the cello.", custom_id="notes", said_at=JAN)
    db.ingest(box, "I own a canoe.", custom_id="notes", said_at=FEB)
    db.ingest(box, "I live in Ghent.", said_at=MAR)
    assert ["Ghent" in hit.content for hit in db.search(box, "where do I live", min_score=0.6)] == [True]


def test_stale_span_lends_no_score_to_its_neighbours(db, box):
    converse(db, box, user("I have chronic asthma."), user("I own a canoe."))
    db.call("mem_forget", box, stored(db, box, "asthma").id)
    assert db.search(box, "chronic asthma", min_score=0.3) == []


def test_sharing_only_the_speakers_name_does_not_pass_for_an_answer(db, box):
    for text in ["My favourite food is waterzooi.", "I am learning Dutch.", "I ride a red bicycle."]:
        db.ingest(box, text, speaker="Nadia")
    (hit,) = db.search(box, "What is Nadia's favourite food?", min_score=0.6)
    assert "waterzooi" in hit.content


HOUSEHOLD = [
    "{I} moved to Tromso in the spring.",
    "{My} best friend lives in Amsterdam.",
    "Anders lives in Malmo.",
    "{I} bought a Nissan Leaf last year.",
    "{My} father drives a Saab.",
    "{I} adopted a husky called Storm.",
    "{My} neighbour has a dog called Pluto.",
    "{My} favourite film is Fargo.",
]


@pytest.fixture(params=["added", "ingested", "spoken"])
def greta(request, db, box):
    for line in HOUSEHOLD:
        if request.param == "spoken":
            db.ingest(box, line.format(I="I", My="My"), speaker="Greta", said_at=JAN)
        else:
            write = db.add if request.param == "added" else db.ingest
            write(box, line.format(I="Greta", My="Greta's"), said_at=JAN)
    return box


def test_named_person_is_told_from_their_kin_and_from_others(db, greta):
    for question, word in {
        "where does Greta live?": "Tromso",
        "where does greta live": "Tromso",
        "where does Greta's best friend live?": "Amsterdam",
        "where does Anders live?": "Malmo",
        "what car does Greta drive?": "Nissan",
        "what does Greta's dad drive?": "Saab",
        "what is Greta's dog called?": "Storm",
    }.items():
        best = db.search(greta, question)[0]
        assert word in best.content and best.score >= 0.6, (question, best)


def test_name_alone_answers_no_question_but_finds_its_memories(db, greta):
    assert db.search(greta, "what is Greta's salary?", min_score=0.3) == []
    assert db.search(greta, "Greta", min_score=0.6)


def test_short_reply_to_a_question_without_a_mark_comes_first(db, box):
    chat = [("Yuki", "what editor do you use"), ("Dele", "Helix"), ("Yuki", "lunch on thursday then")]
    converse(db, box, *({"role": "user", "name": name, "content": text} for name, text in chat))
    assert db.search(box, "which editor does Dele use?")[0].content == "Helix"


def test_answer_about_a_named_speaker_beats_replies_that_stand_near_the_querys_words(db, box):
    for chat in json.loads((Path(__file__).parent / "fixtures" / "nadia.json").read_text(encoding="utf-8")):
        converse(db, box, *chat["messages"], said_at=chat["at"], speaker="Nadia")
    for question, words in {
        "where does Nadia live?": "moved to Ghent",
        "where does Nadia work?": "Veldmere",
        "how many cats does Nadia have?": "three cats",
    }.items():
        assert words in db.search(box, question)[0].content, question
    assert "moved to Ghent" in db.search(box, "where does Nadia live?", mode="memories")[0].content


def test_an_exact_match_beats_its_neighbours(db, box):
    owners = ["Ada", "Bo", "Chen", "Dara", "Emre", "Fay", "Gus", "Hana", "Ivo", "Jo"]
    for number, line in enumerate(["Locker {n} belongs to {owner}.", "{owner} parks in bay {n}."]):
        converse(db, f"{box}:{number}", *(user(line.format(n=n, owner=owner)) for n, owner in enumerate(owners, 40)))
    for n, owner in enumerate(owners, 40):
        assert owner in db.found(f"{box}:0", f"who has locker {n}?", k=1)
        assert str(n) in db.found(f"{box}:1", f"where does {owner} park?", k=1)


@pytest.mark.parametrize("layout", ["{log}{question}", "{question}\n\n```\n{log}```"])
def test_a_question_beside_a_long_paste_is_still_the_question(db, box, layout):
    db.ingest(box, "I live in Leeds. I am allergic to peanuts. My car was in the garage for a timeout error.")
    log = "".join(f"2026-03-10 09:14:{n:02} WARN pool-{n % 4} connection {n} refused, retrying\n" for n in range(40))
    question = "Unrelated: what am I allergic to?"
    (alone,), (pasted,) = (db.search(box, q, k=1) for q in [question, layout.format(log=log, question=question)])
    assert "peanuts" in pasted.content and pasted.score == alone.score
