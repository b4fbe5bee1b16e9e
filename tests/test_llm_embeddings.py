"""Embeddings from an endpoint, and switching a database's model."""

import json

import pytest
from client import refused
from llm_support import ENDPOINT_FAILED, Lab
from mock_llm import Raw, error
from support import BAD_VALUE, WRONG_STATE, axis, install, stored


@pytest.fixture
def lab(connect, new_database, box, mock, key_file):
    """In a database of its own. Only the mock knows that a zorblat is a kayak."""
    admin = install(connect, new_database)
    admin.run("SELECT mem_grant('app', 'app:*', 'admin')")
    mock.synonyms["zorblat"] = "kayak"
    lab = Lab(connect("app", admin.connection.info.dbname), admin, box, mock, key_file)
    yield lab
    assert not admin.call("mem_check", None)


def switch(lab, **definition):
    lab.define(**definition)
    return lab.admin.scalar("mem_set_embedding_model", lab.box)


def knows_zorblat(lab, box=None):
    hits = lab.db.search(box or lab.box, "zorblat", min_score=0.4)
    return bool(hits) and all("kayak" in hit.content for hit in hits)


def stored_models(lab):
    return lab.admin.column("SELECT DISTINCT model FROM memory_store.vectors ORDER BY 1")


@pytest.mark.parametrize(("provider", "dimensions"), [("openai", 4100), ("ollama", 96)])
def test_writes_never_wait_and_vectors_of_any_size_follow(lab, provider, dimensions):
    lab.mock.dimensions = dimensions
    assert switch(lab, provider=provider, query_prefix="q: ", document_prefix="d: ") == 0
    lab.mock.calls.clear()
    lab.db.ingest(lab.box, "I own a kayak.")
    lab.db.ingest(lab.box, "I grow leeks.")
    assert not lab.mock.calls and "kayak" in lab.db.search(lab.box, "kayak")[0].content and not knows_zorblat(lab)
    lab.work()
    assert knows_zorblat(lab) and not lab.open_jobs()
    assert {"q: zorblat", "d: I own a kayak."} <= {text for batch in lab.mock.asked("embed") for text in batch}
    assert len(json.loads(lab.db.scalar("mem_embed", "x"))) == dimensions

    with refused(BAD_VALUE, f"384 dimensions.*{dimensions}"):
        lab.db.add(lab.box, "Odd.", embedding=axis(0))
    own = lab.db.add(lab.box, "Own vector.", embedding=axis(3, dimensions))
    assert lab.db.search(lab.box, "?", embedding=axis(3, dimensions))[0].id == own
    lab.db.call("mem_forget_matching", lab.box, "kayak", dry_run=False)
    assert "kayak" not in str(lab.current()) and "leeks" in str(lab.current())


def test_a_switch_resumes_and_search_works_throughout(lab):
    lab.db.ingest(lab.box, "I own a kayak.")
    lab.db.run("SELECT mem_add(%s, 'Crate ' || n) FROM generate_series(1, 70) n", lab.box)
    lab.db.call("mem_add_edge", f"{lab.box}:b", "Bo", "owns", "kayak")
    assert switch(lab, concurrency=1) == 2
    lab.mock.calls.clear()
    lab.mock.script += [lab.mock.on["embed"], lab.mock.on["embed"], error(429, headers={"retry-after": "600"})]
    lab.work()
    assert stored_models(lab) == [0, 1] and "1 container" in str(lab.db.call("mem_status"))
    assert not knows_zorblat(lab) and knows_zorblat(lab, f"{lab.box}:b")
    lab.db.add(lab.box, "The dinghy is red.")
    both = lab.db.found(lab.box, "boat", also=[f"{lab.box}:b"], k=3)
    assert "kayak" in both and "dinghy" in both

    lab.work(hours_ahead=1)
    assert stored_models(lab) == [1] and knows_zorblat(lab)
    assert sum(batch.count("Crate 1") for batch in lab.mock.asked("embed")) == 1
    with refused(WRONG_STATE):
        lab.define(model="other")
    with refused(WRONG_STATE):
        lab.admin.call("mem_drop_endpoint", lab.box)

    assert lab.admin.scalar("mem_set_embedding_model", "builtin") == 2
    lab.work()
    lab.admin.call("mem_drop_endpoint", lab.box)
    assert stored_models(lab) == [0] and "dinghy" in lab.db.found(lab.box, "boat", k=3)


def test_bad_vectors_are_never_stored_and_search_goes_by_words_meanwhile(lab):
    switch(lab)
    good, warnings = lab.mock.on["embed"], lab.warnings()
    lab.db.ingest(lab.box, "I own a kayak.")
    twice_first = Raw(200, {"data": [{"index": 0, "embedding": [1] * 96}] * 2})
    for hours, (reply, words) in enumerate(
        [
            (twice_first, "misnumbered"),
            (lambda texts: good(texts)[1:], "2 texts were sent, and 1 vectors"),
            (lambda texts: [[0] * 96 for _ in texts], "zero"),
            (lambda texts: [[1] * 97 for _ in texts], "97 dimensions, but this database's have 96"),
        ]
    ):
        lab.mock.on["embed"] = reply
        lab.work(hours)
        assert words in lab.open_jobs()[0].error and not stored_models(lab)
    assert "kayak" in lab.db.found(lab.box, "kayak") and "by words alone" in warnings[0]
    for function, arguments in [("mem_embed", ["x"]), ("mem_forget_matching", [lab.box, "boats"])]:
        with refused(ENDPOINT_FAILED):
            lab.db.call(function, *arguments)
    lab.mock.on["embed"] = good
    lab.work(hours_ahead=5)
    assert knows_zorblat(lab)


def test_an_item_erased_during_the_call_gets_no_vector(lab):
    switch(lab)
    lab.db.add(lab.box, "The kayak.")
    with lab.during_the_call():
        lab.db.call("mem_erase", lab.box, stored(lab.db, lab.box, "kayak").id)
        lab.db.add(lab.box, "The leeks.")
    assert not lab.db.search(lab.box, "zorblat", min_score=0.4) and stored_models(lab) == [1]


def test_the_model_and_its_backlog_survive_a_dump(lab, server, connect, new_database):
    switch(lab)
    lab.db.add(lab.box, "The kayak.")
    archive, copy = server.folder / f"{lab.box}.dump", server.url(new_database())
    server.tool("pg_dump", "-Fc", "-f", archive, lab.admin.url)
    server.tool("pg_restore", "--exit-on-error", "-d", copy, archive)
    restored = Lab(connect(url=copy), connect(url=copy), lab.box, lab.mock, lab.key_file)
    restored.work()
    assert knows_zorblat(restored)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "This model's maximum context length is 512 tokens."),
        error(500, "input is too large to process. increase the physical batch size"),
    ],
)
def test_texts_are_clipped_to_a_small_model_whose_vectors_have_no_index(lab, refusal):
    def embed(texts):
        fits = all(len(text) <= 2000 for text in texts)
        return Raw(200, {"data": [{"embedding": lab.mock.vector(text)} for text in texts]}) if fits else refusal

    lab.mock.on["embed"] = embed
    lab.db.add(lab.box, "I grow leeks.")
    lab.db.add(lab.box, "kayak " * 1500)
    switch(lab)
    lab.work()
    assert knows_zorblat(lab) and stored_models(lab) == [1]


def test_a_change_is_found_without_waiting_for_the_endpoint(lab):
    switch(lab)
    lab.db.ingest(lab.box, "I live in Leeds.")
    lab.db.ingest(lab.box, " ".join(f"Locker {n} belongs to Guest{n}." for n in range(40)))
    lab.mock.calls.clear()
    lab.db.ingest(lab.box, "I live in Ghent now.")
    assert not stored(lab.db, lab.box, "Leeds").is_latest and not lab.mock.calls


def test_under_a_prefix_the_query_is_embedded_once(lab):
    switch(lab)
    for name in "abc":
        lab.db.ingest(f"{lab.box}:{name}", "I own a kayak.")
    lab.work()
    for function, named in [("mem_search", {}), ("mem_forget_matching", {"dry_run": False})]:
        lab.mock.calls.clear()
        assert len({row.container for row in lab.db.call(function, f"{lab.box}:*", "kayak", **named)}) == 3
        assert len(lab.mock.asked("embed")) == 1
