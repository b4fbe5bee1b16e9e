"""The v5 routes, through the official Python client."""

import pytest

from .wire import checking_http_client

VERSION = "5.0.1"

pytestmark = pytest.mark.filterwarnings("ignore:The `__fields__` attribute is deprecated")


@pytest.fixture
def client(supermemory, api):
    with checking_http_client() as http:
        yield supermemory.Supermemory(base_url=api.url, api_key=api.key, httpx_client=http, max_retries=0)


def texts(found):
    return " ".join(hit.memory or hit.chunk for hit in found.results)


def test_a_question_finds_the_current_fact_at_the_default_threshold(client, tag):
    client.add(tag, content="I live in Leeds.", date="2026-01-10")
    moved = client.add(tag, content="I moved to Ghent last week.", date="2026-09-14", metadata={"via": "chat"})
    assert moved.status == "done"
    found = client.search(tag, query="Where do I live?")
    assert "Ghent" in texts(found) and "Leeds" not in texts(found)

    include = {"documents": True, "related": True}
    best = client.search(tag, query="Where do I live?", search_mode="memories", include=include).results[0]
    assert (best.metadata, best.included.document.id) == ({"via": "chat"}, moved.id)
    (parent,) = best.included.related.parents
    assert "Leeds" in parent.memory and parent.relation == "updates"

    old = client.memories.get(tag, parent.id, include=["related", "documents"])
    assert not old.is_latest and [child.id for child in old.included.related.children] == [best.id]


def test_a_document_is_appended_read_updated_and_deleted(client, supermemory, tag):
    first = client.add(tag, content="I have a cat called Miso.", id="notes/2026", metadata={"a": 1})
    assert client.add(tag, content="I play the cello.", id="notes/2026").id == first.id
    document = client.documents.get(tag, "notes/2026", include=["chunks", "memories"])
    assert "Miso" in document.content and "cello" in document.content
    assert [chunk.position for chunk in document.chunks] == [0, 1] and len(document.memories) == 2
    assert client.documents.get(tag, first.id).chunks is None

    client.documents.update(tag, first.id, content="I play the viola.", metadata={"b": True})
    document = client.documents.get(tag, first.id)
    assert (document.content, document.metadata) == ("I play the viola.", {"a": 1, "b": True})
    assert "Miso" not in texts(client.search(tag, query="What is my cat called?"))

    deleted = client.documents.delete(tag, ids=["notes/2026", "unknown"])
    assert (deleted.count, [error.id for error in deleted.errors]) == (1, ["unknown"])
    with pytest.raises(supermemory.NotFoundError):
        client.documents.get(tag, first.id)
    client.add(tag, content="I play the viola.", id="notes/2026")
    assert "viola" in texts(client.search(tag, query="Which instrument do I play?"))


def test_a_batch_keeps_its_good_items_and_lists_them(client, tag):
    documents = [{"content": " ", "id": "blank"}, {"content": "I love ramen.", "id": "food", "metadata": {"n": 2}}]
    documents += [{"content": "https://example.com/page"}, {"content": "I work at Ikea.", "metadata": {"n": 5}}]
    batch = client.documents.batch_add(tag, documents=documents)
    assert (batch.count, batch.failed) == (2, 2)
    assert [result.status for result in batch.results] == ["done", "done", "error", "error"]

    page = client.list(tag, "documents", limit=1, order="asc", include={"content": True, "memory_count": True})
    assert (page.documents[0].content, page.documents[0].system.memory_count) == ("I love ramen.", 1)
    assert (page.pagination.total_items, page.pagination.total_pages) == (2, 2)
    large = {"field": "n", "operator": "gt", "value": 3}
    assert [chunk.content for chunk in client.list(tag, "chunks", filter=large).chunks] == ["I work at Ikea."]
    assert ["Ikea" in one.memory for one in client.list(tag, "memories", filter=large).memories] == [True]
    assert "ramen" not in texts(client.search(tag, query="What food do I love?", filter=large))
    counted = client.content_management.post_ns_by_namespace_list_documents_memory_counts(tag, ids=["food", "none"])
    assert [(one.id, one.memory_count) for one in counted.counts] == [("food", 1)]


def test_superrag_stores_passages_and_no_memories(client, tag):
    client.add(tag, content="I keep the spare key under the blue flowerpot.", task_type="superrag")
    assert client.list(tag, "memories").memories == []
    assert "flowerpot" in client.search(tag, query="Where is the spare key?", search_mode="chunks").results[0].chunk


def test_a_file_is_uploaded_updated_and_replaced(client, tag):
    stored = client.documents.upload_file(tag, file=("me.md", b"I speak Welsh."), metadata='{"a": "1"}')
    client.documents.update_file(tag, stored.id, metadata='{"b": "2"}')
    document = client.documents.get(tag, stored.id)
    assert (document.title, document.content, document.metadata) == ("me.md", "I speak Welsh.", {"a": "1", "b": "2"})
    client.documents.replace_with_file(tag, stored.id, file=("new.txt", b"I speak Czech."))
    document = client.documents.get(tag, stored.id)
    assert (document.title, document.content, document.metadata) == ("new.txt", "I speak Czech.", {})


def test_forget_takes_the_id_that_add_returned(client, tag):
    stored = client.add(tag, content="I am allergic to peanuts.")
    forgot = client.memories.forget(tag, ids=[stored.id])
    assert ([match.id for match in forgot.matches], forgot.errors) == ([stored.id], [])
    assert client.search(tag, query="What am I allergic to?").results == []
    (hit,) = client.search(
        tag, query="What am I allergic to?", search_mode="memories", include={"forgotten": True}
    ).results
    assert "peanuts" in hit.memory and not hit.is_latest
    again = client.memories.forget(tag, ids=[hit.id, "nonsense"])
    assert (again.count, [error.id for error in again.errors]) == (0, [hit.id, "nonsense"])


def test_a_topic_is_previewed_and_then_forgotten(client, api, tag):
    client.add(tag, content="I lead Project Titan.")
    client.add(tag, content="I love ramen.")
    preview = client.memories.forget_matching(tag, query="Project Titan", dry_run=True)
    assert preview.count > 0 and "Titan" in api.current(tag)
    assert client.memories.forget_matching(tag, query="Project Titan", dry_run=False).matches == preview.matches
    assert "Titan" not in api.current(tag) and "ramen" in api.current(tag)


def test_the_profile_has_sections_and_buckets(client, api, tag):
    client.add(tag, content="My name is Nadia. I love ramen. I work at Ikea.")
    assert set(client.profiles.set_buckets(tag, buckets={"work": "job and employer"}).buckets) == {
        "preferences",
        "work",
    }
    profile = client.profile(tag).profile
    assert "Nadia" in " ".join(fact.memory for fact in profile.static)
    assert ["ramen" in fact.memory for fact in profile.buckets["preferences"]] == [True]
    assert list(client.profile(tag, buckets=["work"]).profile.buckets) == ["work"]
    assert "## static\n- " in api.send(f"POST /ns/{tag}/profile", {}, {"Accept": "text/markdown"}).body
    client.profiles.delete_buckets(tag, buckets=["work", "unknown"])
    assert list(client.profiles.get_buckets(tag).buckets) == ["preferences"]
    assert client.profile(f"{tag}_unused").profile.static == []


def test_namespaces_are_listed_described_moved_and_deleted(client, supermemory, api, tag):
    client.add(f"{tag}_a", content="I love ramen.", supporting_context="A food diary.")
    client.add(f"{tag}_b", content="I work at Ikea.")
    listed = client.namespaces.list(q=tag.upper()).namespaces
    assert [(one.namespace, one.document_count, one.memory_count) for one in listed] == [
        (f"{tag}_b", 1, 1),
        (f"{tag}_a", 1, 1),
    ]
    assert client.namespaces.get(f"{tag}_a").supporting_context == "A food diary."
    assert client.namespaces.update(f"{tag}_a", supporting_context=None).supporting_context is None

    assert client.namespaces.delete(f"{tag}_a", move_to=f"{tag}_b").status == "queued"
    assert "ramen" in api.current(f"{tag}_b")
    deleted = client.namespaces.delete(f"{tag}_b")
    assert (deleted.deleted_documents_count, deleted.deleted_memories_count) == (2, 2)
    with pytest.raises(supermemory.NotFoundError):
        client.namespaces.get(f"{tag}_a")


def test_the_organization_keeps_its_context(client):
    client.organization.update(organizational_context="A language school.")
    assert client.organization.get().organizational_context == "A language school."
    assert client.organization.update(organizational_context=None).organizational_context is None


def test_refusals_arrive_as_the_clients_own_errors(client, supermemory, api, tag):
    with pytest.raises(supermemory.BadRequestError):
        client.search(tag, query="tea", limit=101)
    with pytest.raises(supermemory.BadRequestError, match="connectors"):
        client.connectors.list(tag)
    with checking_http_client() as http, pytest.raises(supermemory.UnauthorizedError):
        supermemory.Supermemory(base_url=api.url, api_key="sm_" + "0" * 64, httpx_client=http).profile(tag)
