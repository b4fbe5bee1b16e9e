"""The hooks that a caller waits for: answers, rewriting and forgetting by topic."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from client import eventually, refused
from llm_support import ENDPOINT_FAILED, PROVIDERS
from mock_llm import Text, error
from support import say

FACTS = ["The kayak is in the shed.", "The kayak paddle is broken.", "The kayak club bar serves soup."]


def holding(word, items):
    return [item["id"] for item in items if word in item["text"]]


def picking(word):
    return lambda shown: {"matches": holding(word, shown["items"])}


@pytest.fixture
def ids(lab):
    return [lab.db.add(lab.box, text, said_at=f"2025-01-0{day}") for day, text in enumerate(FACTS, 1)]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_answer_cites_what_it_used_and_sees_nothing_stale(lab, provider):
    say(lab.db, lab.box, "I live in Leeds.", "I moved to Ghent.")
    lab.use("answer", provider=provider)
    lab.mock.on["answer"] = lambda shown: {"used": holding("Ghent", shown["memories"]), "answer": "In Ghent."}
    (row,) = lab.db.call("mem_answer", lab.box, "where do I live?")
    assert (row.answer, row.method) == ("In Ghent.", "llm")
    assert row.memory_ids == [lab.db.search(lab.box, "where do I live?")[0].id]
    assert "Leeds" not in str(lab.mock.calls) and lab.mock.asked("answer")[0]["memories"][0]["said"] == "2025-02-10"


def test_an_answer_that_cites_nothing_says_that_memory_does_not_know(lab, ids):
    lab.use("answer")
    lab.mock.on["answer"] = {"used": [], "answer": "Probably blue."}
    (row,) = lab.db.call("mem_answer", lab.box, "what colour is the kayak?")
    assert (row.memory_ids, row.method, len(lab.mock.calls)) == ([], "llm", 1) and "Nothing" in row.answer


@pytest.mark.parametrize("reply", [error(503), {"used": [99], "answer": "Made up."}])
def test_a_failed_answer_is_the_best_match_and_says_so(lab, ids, reply):
    lab.use("answer")
    lab.mock.on["answer"], warnings = reply, lab.warnings()
    assert lab.db.call("mem_answer", lab.box, "where is the kayak?") == [(FACTS[0], [ids[0]], "best_match")]
    assert len(warnings) == 1 and lab.endpoint().failures == 1


def test_rewriting_finds_more_and_is_never_needed(lab, ids):
    assert not lab.db.search(lab.box, "wqz", rewrite=True, min_score=0.6)
    lab.use("rewrite")
    lab.mock.on["rewrite"], warnings = {"queries": ["kayak in the shed", "the shed"]}, lab.warnings()
    assert not lab.db.search(lab.box, "wqz", min_score=0.6) and not lab.mock.calls
    with lab.db.connection.transaction():
        lab.db.run("SET TRANSACTION READ ONLY")
        found = [hit.id for hit in lab.db.search(lab.box, "wqz", rewrite=True, min_score=0.6)]
    assert found[0] == ids[0] and len(set(found)) == len(found) and not warnings
    lab.mock.on["rewrite"] = error(500)
    assert lab.db.search(lab.box, "soup", rewrite=True)[0].id == ids[2] and "not rewritten" in warnings[0]


def test_the_model_picks_what_is_forgotten(lab, ids):
    lab.use("pick")
    lab.mock.on["pick"] = picking("paddle")
    assert [row.id for row in lab.db.call("mem_forget_matching", lab.box, "kayak")] == [ids[1]]
    lab.mock.on["pick"] = picking("soup")
    lab.db.call("mem_forget_matching", lab.box, "kayak", dry_run=False, only_ids=[ids[1]])
    assert lab.current() == [FACTS[0], FACTS[2]] and len(lab.mock.calls) == 2
    assert len(lab.db.call("mem_erase_matching", lab.box, "kayak")) == 3 and len(lab.mock.calls) == 2


@pytest.mark.parametrize("reply", [error(429), Text('{"matches": [1]}', "length"), {"matches": [1, 4]}])
def test_a_failed_picker_forgets_nothing(lab, ids, reply):
    lab.use("pick")
    lab.mock.on["pick"] = reply
    with refused(ENDPOINT_FAILED):
        lab.db.call("mem_forget_matching", lab.box, "kayak", dry_run=False)
    assert lab.current() == FACTS


def test_writers_do_not_wait_for_the_picker(lab, ids, connect):
    lab.use("pick")
    lab.mock.on["pick"] = picking("kayak")
    writer = connect(url=lab.db.url)
    writer.run("SET lock_timeout = '5s'")
    with ThreadPoolExecutor(1) as pool, lab.mock.stalled():
        forgetting = pool.submit(lab.db.call, "mem_forget_matching", lab.box, "kayak", dry_run=False)
        eventually(lambda: lab.mock.waiting)
        writer.add(lab.box, "A second kayak has arrived.")
    assert len(forgetting.result()) == 3 and lab.current() == ["A second kayak has arrived."]


def test_a_cancelled_answer_is_not_turned_into_a_best_match(lab, ids):
    lab.use("answer")
    with ThreadPoolExecutor(1) as pool, lab.mock.stalled():
        answering = pool.submit(lab.db.call, "mem_answer", lab.box, "where is the kayak?")
        eventually(lambda: lab.mock.waiting)
        lab.db.connection.cancel_safe()
        with pytest.raises(psycopg.errors.QueryCanceled):
            answering.result(10)
        eventually(lambda: lab.mock.hung_up, 10)
    assert lab.current() == FACTS
