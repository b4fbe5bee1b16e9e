"""What an LLM adds to a pass: inferences, merges and summaries."""

import pytest
from mock_llm import verdicts
from support import JAN, configure, stored, view

ROWING = ["I bought new oars.", "I pay dues at the boathouse.", "I like plums."]
GUESS = "User is probably a sculler."


def holding(words, items):
    return [item["id"] for item in items if any(word in str(item) for word in words)]


def evolve(lab):
    lab.db.call("mem_evolve", lab.box)
    lab.work()


@pytest.fixture
def rower(lab):
    lab.use("infer")
    lab.mock.on["infer"] = lambda shown: {
        "inferences": [{"premises": holding(["oars", "dues"], shown["memories"]), "inference": GUESS}]
    }
    return [lab.db.add(lab.box, text) for text in ROWING]


def test_an_inference_awaits_review_and_goes_with_its_support(lab, rower):
    lab.db.call("mem_evolve", lab.box)
    assert not lab.mock.calls
    lab.work()
    (guess,) = lab.db.call("mem_inferred", lab.box)
    assert (guess.content, set(guess.support_ids)) == (GUESS, set(rower[:2]))
    evolve(lab)
    assert len(lab.mock.calls) == 1
    lab.db.call("mem_erase", lab.box, rower[0])
    assert "sculler" not in str(view(lab.db, "versions", lab.box))


def test_a_declined_inference_is_not_made_again(lab, rower):
    evolve(lab)
    lab.db.call("mem_review", lab.box, stored(lab.db, lab.box, "sculler").id, "decline")
    lab.db.add(lab.box, "I varnished the oars.")
    evolve(lab)
    assert len(lab.mock.calls) == 2 and GUESS not in lab.current()


def test_nothing_is_inferred_from_what_was_forgotten_during_the_call(lab, rower):
    lab.db.call("mem_evolve", lab.box)
    with lab.during_the_call():
        lab.db.call("mem_forget", lab.box, rower[0])
    assert "sculler" not in str(view(lab.db, "versions", lab.box))


def test_the_setting_infer_holds_for_an_llm_too(lab, rower):
    configure(lab.db, lab.box, infer=False)
    evolve(lab)
    assert not lab.mock.calls


def test_memories_merge_only_where_the_model_agrees_and_numbers_do(lab):
    lab.use("merge")
    lab.mock.on["merge"] = lambda shown: {"same": holding(["sofa", "locker"], shown["pairs"])}
    texts = ["The sofa in the lounge is green.", "The lounge has a green-coloured couch."]
    texts += ["The locker is number 12.", "Number 14 is another locker."]
    for text in texts:
        lab.db.add(lab.box, text)
    evolve(lab)
    assert sorted(lab.current()) == sorted(texts[1:])
    assert "locker" not in str(lab.mock.asked("merge"))


def test_aliases_merge_once_and_can_be_split(lab):
    lab.use("merge")
    lab.mock.on["merge"] = lambda shown: {"same": holding(["WHO"], shown["pairs"])}
    for name in ["World Health Organization", "WHO", "Room 101", "Room 102", "World Bank"]:
        lab.db.call("mem_add_entity", lab.box, name)
    for _ in range(2):
        evolve(lab)
        entities = {row.name: row.aliases for row in view(lab.db, "entities", lab.box)}
        assert len(entities) == 4 and entities["World Health Organization"] == ["WHO"]
    assert len(lab.mock.calls) == 1 and "Room" not in str(lab.mock.asked("merge"))
    lab.db.call("mem_split_entity", lab.box, "WHO")
    evolve(lab)
    assert len(view(lab.db, "entities", lab.box)) == 5


@pytest.mark.parametrize("is_ended_meanwhile", [False, True])
def test_a_summary_is_written_from_statements_that_still_stand(lab, is_ended_meanwhile):
    lab.use("summarise")
    lab.mock.on["summarise"] = {"summary": "Three friends."}
    pairs = [("Ana", "Bo"), ("Bo", "Cy")]
    edges = [lab.db.scalar("mem_add_edge", lab.box, one, "knows", other) for one, other in pairs]
    lab.db.call("mem_evolve", lab.box)
    with lab.during_the_call():
        if is_ended_meanwhile:
            lab.db.call("mem_supersede_edge", lab.box, edges[0])
    summaries = lab.admin.column("SELECT summary FROM memory_store.communities WHERE container = %s", lab.box)
    assert (summaries == ["Three friends."]) != is_ended_meanwhile and "Ana" in str(lab.mock.asked("summarise"))
    lab.db.call("mem_supersede_edge", lab.box, edges[1])
    assert not view(lab.db, "communities", lab.box)


def test_a_verdict_reaches_a_merged_memory(lab):
    lab.use("merge", "judge")
    lab.mock.on["merge"] = lambda shown: {"same": holding(["sofa"], shown["pairs"])}
    for text in ["The sofa in the lounge is green.", "The lounge has a green-coloured couch."]:
        lab.db.add(lab.box, text, said_at=JAN)
    evolve(lab)
    assert len(lab.current()) == 1
    lab.mock.on["judge"] = verdicts(green="updates")
    lab.db.add(lab.box, "Beanbags took the place of the lounge couch.")
    lab.work()
    assert lab.current() == ["Beanbags took the place of the lounge couch."]
