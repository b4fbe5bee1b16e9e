"""What no official client calls, retries, filters and the shapes of errors."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from devtools.home import ROOT

from . import contract
from .scenes import infer


def documents(api, tag, **selection):
    return api("POST /v3/documents/list", containerTags=[tag], includeContent=True, limit=100, **selection)["memories"]


def test_the_contract_notices_a_missing_or_mistyped_field():
    assert contract.misfits({"id": 7}, contract.REF) == ["reply.id is 7", "reply.status is missing"]


def test_a_retried_post_makes_one_document(api, tag):
    def post(_):
        return api(f"POST /ns/{tag}/document", content="I live in Leeds. I moved to Ghent today.")["id"]

    with ThreadPoolExecutor(4) as pool:
        assert len({*pool.map(post, range(4)), post(4)}) == 1
    (document,) = documents(api, tag)
    assert (document["content"].count("Ghent"), document["customId"]) == (1, None)


def test_the_same_words_count_again_after_a_change(api, tag):
    for city in ["Leeds", "Ghent", "Leeds"]:
        stored = api(f"POST /ns/{tag}/document", content=f"I live in {city}.")
    assert "Leeds" in api.current(tag) and "Ghent" not in api.current(tag)
    api("DELETE /v4/memories", containerTag=tag, id=stored["id"])
    api(f"POST /ns/{tag}/document", content="I live in Leeds.")
    assert "Leeds" in api.current(tag) and len(documents(api, tag)) == 4


def test_memories_are_created_patched_and_listed(api, tag):
    temporal = {"documentDate": "2026-03-01", "eventDate": ["2026-02-20"]}
    new = [
        {"content": "Sarah is on leave", "forgetAfter": "2099-01-01T00:00:00Z", "forgetReason": "it ends"},
        {"content": "Sarah was born in Cork", "isStatic": True, "metadata": {"a": 1}, "temporalContext": temporal},
    ]
    leave, born = api("POST /v4/memories", 201, containerTag=tag, memories=new)["memories"]
    assert (leave["forgetAfter"], leave["forgetReason"]) == ("2099-01-01T00:00:00Z", "it ends")
    assert born["isStatic"] and born["metadata"] == {"a": 1, "temporalContext": temporal}
    assert born["temporalContext"] == {"documentDate": "2026-03-01T00:00:00Z", "eventDate": ["2026-02-20T00:00:00Z"]}
    retried = api("POST /v4/memories", 201, containerTag=tag, memories=new)["memories"]
    assert [one["id"] for one in retried] == [leave["id"], born["id"]]

    second = api("PATCH /v4/memories", id=leave["id"], newContent="Sarah is on parental leave")
    assert second["forgetAfter"] == leave["forgetAfter"]
    assert api("PATCH /v4/memories", id=leave["id"], newContent="Sarah is on parental leave")["id"] == second["id"]
    third = api("PATCH /v4/memories", containerTag=tag, content=second["memory"], newContent="Back", forgetAfter=None)
    assert (third["version"], third["forgetAfter"], third["forgetReason"]) == (3, None, None)

    entry = api("POST /v4/memories/list", containerTags=[tag])["memoryEntries"][0]
    assert [old["id"] for old in entry["history"]] == [leave["id"], second["id"]]
    assert entry["memoryRelations"][second["id"]] == "updates"
    api("PATCH /v4/memories", 404, id="mem_abc123", newContent="x")
    api("DELETE /v4/memories", 400, containerTag=tag)


def test_forget_matching_by_query_and_by_ids(api, sql, tag):
    new = [{"content": text} for text in ["Project Titan ships in May", "Ada loves ramen", "Bo plays chess"]]
    titan, ramen, _ = api("POST /v4/memories", 201, containerTag=tag, memories=new)["memories"]
    route, query = "POST /v4/memories/forget-matching", "forget everything about Project Titan"
    assert [one["id"] for one in api(route, containerTag=tag, query=query, dryRun=True)["candidates"]] == [titan["id"]]
    batch = api(route, containerTag=tag, query=query, reason="cancelled")["forgetBatchId"]
    assert api(route, containerTag=tag, ids=[ramen["id"], "foreign"])["count"] == 1
    assert api.current(tag) == "Bo plays chess"
    assert sql.scalar("mem_restore", tag, batch) == 1


def test_a_conversation_grows_under_one_id(api, tag):
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "I have a cat called Miso."}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "ok", "tool_call_id": "1"},
        {"role": "user", "content": "I play the cello."},
    ]
    sent = {"conversationId": "chat", "containerTags": [tag]}
    first = api("POST /v4/conversations", messages=messages[:3], **sent)
    assert api("POST /v4/conversations", messages=messages, **sent)["id"] == first["id"]
    assert api(f"GET /v3/documents/{first['id']}/chunks")["total"] == 3
    (listed,) = api("POST /v3/documents/documents", containerTags=[tag])["documents"]
    assert len(listed["memoryEntries"]) == 2

    found = api("POST /v3/search", q="cello", containerTag=tag, chunkThreshold=0.5, onlyMatchingChunks=False)
    assert [(one["position"], one["isRelevant"]) for one in found["results"][0]["chunks"]] == [(1, False), (2, True)]


def test_container_tags_are_changed_merged_and_deleted(api, tag):
    path, other = f"/v3/container-tags/{tag}", f"{tag}_b"
    api(f"PATCH {path}", 404, name="Nadia")
    api("POST /v3/documents", content="I live in Leeds.", containerTag=tag, documentDate="2026-01-01")
    api("POST /v3/documents", content="I live in Ghent.", containerTag=other)
    both = api("POST /v4/search", q="Where do I live?", containerTags=[tag, other])
    assert "Ghent" in both["results"][0]["memory"]

    work = {"key": "work", "description": "The job"}
    changed = api(f"PATCH {path}", name="Nadia", entityContext="A diary.", profileBuckets=[work])
    assert (changed["name"], changed["entityContext"], changed["profileBuckets"]) == ("Nadia", "A diary.", [work])
    assert work in api("POST /v4/profile/buckets", containerTag=tag)["buckets"]
    assert {one["containerTag"]: one["name"] for one in api("GET /v3/container-tags/list")}[tag] == "Nadia"

    merge = api("POST /v3/container-tags/merge", 202, containerTags=[tag, other], targetContainerTag=tag)["mergeId"]
    assert api(f"GET /v3/container-tags/merge/{merge}")["status"] == "completed"
    assert "Ghent" in api.current(tag) and "Leeds" not in api.current(tag)
    api("GET /v3/container-tags/merge/unknown", 404)
    assert api(f"DELETE {path}")["deletedDocumentsCount"] == 2
    api(f"DELETE {path}", 404)


def test_a_profiles_search_finds_a_passage_that_gave_no_memory(api, tag):
    steps = "To descale the kettle, fill it with vinegar and boil it twice."
    api("POST /v3/documents", content=steps, containerTag=tag, taskType="superrag")
    (hit,) = api("POST /v4/profile", containerTag=tag, q="how do I descale a kettle?")["searchResults"]["results"]
    assert hit["memory"] == steps


def test_shared_buckets_are_inherited_and_read_only(api, tag):
    api("PATCH /v3/settings", profileBuckets=[{"key": "health"}])
    try:
        assert {"health", "work"} <= set(api(f"PUT /ns/{tag}/profile/buckets", buckets={"work": "job"})["buckets"])
        api(f"DELETE /ns/{tag}/profile/buckets", 409, buckets=["health"])
    finally:
        api("PATCH /v3/settings", profileBuckets=[])


@pytest.fixture(scope="module")
def labelled(api):
    metadata = [
        {"team": "Red", "size": 3, "open": True, "skills": ["sql", "go"]},
        {"team": "blue", "size": 10, "open": False, "skills": ["rust"]},
        {"team": "dark red", "size": "3"},
    ]
    items = [{"content": str(number), "metadata": one} for number, one in enumerate(metadata)]
    api("POST /v3/documents/batch", documents=items, containerTag="labelled")
    return "labelled"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({"key": "team", "value": "red"}, ""),
        ({"key": "team", "value": "red", "ignoreCase": "true"}, "0"),
        ({"key": "team", "value": "blue", "negate": True}, "02"),
        ({"key": "size", "value": "3"}, "02"),
        ({"key": "open", "value": "true"}, "0"),
        ({"key": "size", "value": "3", "filterType": "numeric", "numericOperator": ">"}, "1"),
        ({"key": "size", "value": 10, "filterType": "numeric", "numericOperator": "<", "negate": "true"}, "1"),
        ({"key": "team", "value": "red", "filterType": "string_contains"}, "2"),
        ({"key": "skills", "value": "go", "filterType": "array_contains"}, "0"),
        ({"OR": [{"key": "team", "value": "Red"}, {"key": "team", "value": "blue"}]}, "01"),
    ],
)
def test_legacy_filters(api, labelled, condition, expected):
    for filters in [{"AND": [condition]}, json.dumps({"OR": [condition]})]:
        assert "".join(one["content"] for one in documents(api, labelled, filters=filters, order="asc")) == expected


def nested(levels):
    leaf = {"field": "a", "operator": "eq", "value": 1}
    return {"operator": "and", "operands": [nested(levels - 1)]} if levels else leaf


@pytest.mark.parametrize(
    ("line", "body", "path"),
    [
        ("POST /ns/a/search", {}, ["query"]),
        ("POST /ns/a/search", {"query": "x", "q": "x"}, ["q"]),
        ("POST /ns/a/search", {"query": "x", "threshold": 2}, ["threshold"]),
        ("POST /ns/a/search", {"query": "x", "filter": {"AND": [{"key": "a", "value": "b"}]}}, ["filter"]),
        ("POST /ns/a/search", {"query": "x", "filter": {"field": "a", "operator": "gt", "value": "1"}}, ["filter"]),
        ("POST /ns/a/search", {"query": "x", "filter": {"operator": "or", "operands": []}}, ["filter"]),
        ("POST /ns/a/search", {"query": "x", "filter": nested(6)}, ["filter"]),
        ("POST /ns/a%20b/search", {"query": "x"}, ["namespace"]),
        ("POST /ns/a/list/documents?limit=0", {}, ["limit"]),
        ("POST /ns/a/list/things", {}, ["type"]),
        ("POST /ns/a/document", {"content": "x", "metadata": {"a": {"b": 1}}}, ["metadata"]),
        ("POST /ns/a/document/batch", {"documents": [{"content": "x"}, {}]}, ["documents", 1, "content"]),
        ("POST /v3/documents", {"content": "x", "containerTag": "a*"}, ["containerTag"]),
        ("POST /v4/search", {"q": "x", "filters": {"key": "a", "value": "b"}}, ["filters"]),
        ("POST /v4/memories", {"containerTag": "a", "memories": []}, ["memories"]),
    ],
)
def test_a_request_that_misfits_its_schema_says_where(api, line, body, path):
    reply = api.send(line, body)
    assert (reply.status, reply.body["success"], reply.body["error"][0]["path"]) == (400, False, path)


IMAGE = {"role": "user", "content": [{"type": "image_url", "imageUrl": {"url": "data:,"}}]}


@pytest.mark.parametrize(
    ("line", "body", "status", "words"),
    [
        ("POST /v3/documents", b"{", 400, "not valid JSON"),
        ("POST /v3/documents", {"content": " "}, 400, "empty"),
        ("POST /v3/documents", {"content": "x", "documentDate": "soon"}, 400, "soon"),
        ("POST /v3/documents", {"content": "x", "containerTag": "a", "containerTags": ["b"]}, 400, "disagree"),
        ("POST /v3/documents", {"content": "x", "containerTags": ["a", "b"]}, 400, "several container tags"),
        ("POST /v3/documents", {"content": "https://example.com/page"}, 400, "fetching URLs"),
        ("POST /v4/conversations", {"conversationId": "a", "messages": [IMAGE]}, 400, "empty"),
        ("POST /v3/connections/notion", {}, 400, "connectors"),
        ("POST /v3/settings/reset", {"confirmation": "yes"}, 400, "not supported"),
        ("GET /v5/nothing", None, 404, "no such route"),
        ("PUT /v4/search", {}, 405, "no such route"),
    ],
)
def test_other_refusals_say_why(api, line, body, status, words):
    reply = api.send(line, body)
    assert reply.status == status and words in reply.body["error"], reply.body


def test_the_openapi_document_describes_real_replies(api, libraries, tag):
    from jsonschema import Draft202012Validator

    paths = api("GET /openapi.json")["paths"]
    for route, body in {"document": {"content": "I love ramen."}, "search": {"query": "ramen", "limit": 3}}.items():
        operation = paths[f"/ns/{{namespace}}/{route}"]["post"]
        sent = Draft202012Validator(operation["requestBody"]["content"]["application/json"]["schema"])
        returned = Draft202012Validator(operation["responses"]["200"]["content"]["application/json"]["schema"])
        sent.validate(body)
        returned.validate(api(f"POST /ns/{tag}/{route}", **body))
        assert not sent.is_valid({}) and not returned.is_valid({})


def test_the_manual_lists_every_route(api):
    rows = re.findall(r"^\| ([A-Z, ]+) `(\S+)`", (ROOT / "docs" / "server.md").read_text(), re.MULTILINE)
    listed = {(method.lower(), path) for methods, path in rows for method in methods.split(", ")}
    served = {(method, path) for path, methods in api("GET /openapi.json")["paths"].items() for method in methods}
    assert served - listed == set()


def test_an_inference_is_reviewed(api, sql, tag):
    guess = infer(sql, tag)
    path = f"/v3/container-tags/{tag}/inferred"
    (waiting,) = api(f"GET {path}")["memories"]
    assert (waiting["id"], waiting["parentCount"]) == (str(guess.id), 3)

    def review(action, status=200):
        return api(f"POST {path}/{guess.id}/review", status, action=action)

    review("undo", 409)
    assert review("approve")["isInference"] is False and api(f"GET {path}")["total"] == 0
    assert review("undo")["isInference"] is True
    assert review("decline")["isForgotten"] is True
    assert api(f"GET /v3/container-tags/{tag}_unused/inferred")["memories"] == []


def test_a_prefix_searches_and_forgets_in_every_namespace_that_the_key_reaches(api, new_key, sql, tag):
    for name, day in [("a", "2026-03-01"), ("b", "2026-04-01")]:
        sql.add(f"{tag}:{name}", f"Project Titan is late in {name}", metadata={"due": day, "shop": name})
    sql.add(f"{tag}-other", "Project Titan is late")

    def found(client, **body):
        return sorted(hit["namespace"] for hit in client(f"POST /ns/{tag}:*/search", query="Titan", **body)["results"])

    assert found(api) == found(new_key("--container", f"{tag}:*")) == [f"{tag}:a", f"{tag}:b"]
    assert found(api, filter={"field": "due", "operator": "gt", "value": "2026-03-15"}) == [f"{tag}:b"]
    assert found(api, filter={"field": "shop", "operator": "in", "value": ["a", "z"]}) == [f"{tag}:a"]
    for narrow in (f"{tag}:a", f"{tag}:**"):
        new_key("--container", narrow, "--container", f"{tag}-other")(f"POST /ns/{tag}:*/search", 403, query="Titan")
    api(f"POST /ns/{tag}:*/document", 400, content="Tea")
    gone = api(f"DELETE /ns/{tag}:*/memories/semantic", query="Project Titan", dryRun=False)
    assert sorted(match["namespace"] for match in gone["matches"]) == [f"{tag}:a", f"{tag}:b"]
    assert found(api) == [] and sql.current(f"{tag}-other")
