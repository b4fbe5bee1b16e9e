"""The calls of the Nodecode cell and the Hermes plugin, replayed."""

from dataclasses import replace

import pytest


@pytest.fixture
def nodecode(api):
    return replace(api, headers={"x-sm-source": "nodecode"})


def turn(user, assistant):
    return f"[role: user]\n{user}\n[user:end]\n[role: assistant]\n{assistant}\n[assistant:end]"


def store(nodecode, tag, content, **more):
    metadata = {"sm_source": "nodecode"}
    return nodecode("POST /v3/documents", content=content, containerTags=[tag], metadata=metadata, **more)["id"]


def search(nodecode, tag, question, mode="hybrid"):
    return nodecode("POST /v3/search", q=question, containerTag=tag, limit=10, searchMode=mode)["results"]


@pytest.mark.parametrize("mode", ["hybrid", "memories", "documents"])
def test_what_is_stored_is_found_and_its_id_forgets_it(nodecode, sql, tag, mode):
    store(nodecode, tag, "I drink green tea and live in Oslo.")
    assert set(sql.column("SELECT source FROM memory.memories WHERE container = %s", tag)) == {"nodecode"}
    best = search(nodecode, tag, "what do I drink?", mode)[0]
    assert "green tea" in best["chunks"][0]["content"]
    assert nodecode("DELETE /v4/memories", id=best["id"], containerTag=tag) == {"id": best["id"], "forgotten": True}
    assert "green tea" not in str(search(nodecode, tag, "what do I drink?", mode))


def test_forget_takes_the_id_that_store_returned(nodecode, tag):
    stored = store(nodecode, tag, "I drink green tea and live in Oslo.")
    assert "Oslo" in str(nodecode("POST /v4/profile", containerTag=tag, q="Where do I live?")["searchResults"])
    nodecode("DELETE /v4/memories", id=stored, containerTag=tag)
    assert "Oslo" not in str(nodecode("POST /v4/profile", containerTag=tag))


def test_captured_turns_append_once_however_often_they_are_sent(nodecode, tag):
    turns = [turn("I live in Leeds.", "Noted."), turn("I moved to Ghent last week.", "How is it?")]
    capture = {"customId": "session_2026-03-11_b2", "entityContext": "Keep lasting facts about the user."}
    ids = {store(nodecode, tag, content, **capture) for content in [turns[0], turns[1], turns[1], "\n".join(turns)]}
    (only,) = ids
    document = nodecode(f"GET /v3/documents/{only}")
    assert (document["content"].count("Leeds"), document["content"].count("Ghent")) == (1, 1)
    assert document["source"] == "nodecode"
    found = str(search(nodecode, tag, "Where do I live?"))
    assert "Ghent" in found and "Leeds" not in found


@pytest.mark.parametrize(
    ("fact", "question", "word"),
    [
        ("I work at Stripe as a product manager.", "Where do I work?", "Stripe"),
        ("My dog is called Biscuit.", "What is my dog's name?", "Biscuit"),
        ("I prefer dark mode in every editor.", "Do I prefer dark mode?", "dark"),
    ],
)
def test_hermes_recalls_at_its_threshold(api, tag, fact, question, word):
    api(f"POST /ns/{tag}/document", content=turn(fact, "Noted."), taskType="memory", supportingContext="Chats.")
    asked = {"limit": 10, "searchMode": "hybrid", "threshold": 0.6, "rerank": "none", "rewriteQuery": False}
    assert word in str(api(f"POST /ns/{tag}/search", query=question, **asked)["results"][0])
    assert api(f"POST /ns/{tag}/search", query="How tall is Mount Kenya?", **asked)["results"] == []
