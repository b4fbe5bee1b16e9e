"""The legacy routes, through the last official Python client that speaks them."""

import pytest

from .wire import checking_http_client

VERSION = "3.62.0"


@pytest.fixture
def client(supermemory, api):
    with checking_http_client() as http:
        yield supermemory.Supermemory(base_url=api.url, api_key=api.key, http_client=http, max_retries=0)


def test_a_question_finds_the_current_fact_at_the_default_threshold(client, tag):
    client.add(content="Sarah's favorite color is red", container_tag=tag)
    client.add(content="Sarah said she's over red — black is her favorite now", container_tag=tag)
    found = client.search.memories(q="what's Sarah's favorite color?", container_tag=tag, include={"documents": True})
    best = found.results[0]
    assert "black" in best.memory.lower() and len(best.documents) == 1
    assert not any("is red" in hit.memory for hit in found.results)


def test_a_hit_comes_with_the_memory_that_it_replaced(client, tag):
    client.add(content="Sarah's favorite color is red", container_tag=tag)
    client.add(content="Sarah's favorite color is black now", container_tag=tag)
    include = {"related_memories": True}
    best = client.search.memories(q="what's Sarah's favorite color?", container_tag=tag, include=include).results[0]
    assert [(parent.version, "red" in parent.memory) for parent in best.context.parents] == [(-1, True)]


def test_the_profile_comes_with_a_search(client, tag):
    client.add(content="My name is Nadia. I am allergic to peanuts.", container_tags=[tag])
    reply = client.profile(container_tag=tag, q="What am I allergic to?")
    assert "Nadia" in " ".join(reply.profile.static)
    assert "peanuts" in str(reply.search_results.results[0])


def test_documents_from_first_to_last(client, supermemory, tag):
    stored = client.documents.add(content="I play the cello.", container_tag=tag, custom_id=f"{tag}.notes")
    client.documents.update(stored.id, metadata={"mood": "calm"})
    document = client.documents.get(f"{tag}.notes")
    assert (document.id, document.content, document.metadata) == (stored.id, "I play the cello.", {"mood": "calm"})

    batch = client.documents.batch_add(documents=["I love ramen.", "I work at Ikea."], container_tag=tag)
    assert (batch.success, batch.failed) == (2, 0)
    client.documents.upload_file(file=("a.txt", b"I speak Welsh."), container_tags=tag, filepath="/people/me/a.txt")
    listed = client.documents.list(container_tags=[tag], limit="3", include_content=True)
    assert (listed.memories[0].content, listed.memories[0].custom_id) == ("I speak Welsh.", None)
    assert (len(listed.memories), listed.pagination.total_items) == (3, 4)
    for path, count in {"/people/": 1, "/people/me/a.txt": 1, "/people": 0, "/me/": 0}.items():
        assert len(client.documents.list(container_tags=[tag], filepath=path).memories) == count
    assert client.documents.list_processing().total_count == 0

    best = client.search.documents(q="Which instrument do I play?", container_tags=[tag], include_full_docs=True)
    assert (best.results[0].document_id, best.results[0].content) == (stored.id, "I play the cello.")
    within = client.search.execute(q="Which instrument do I play?", doc_id=batch.results[0].id)
    assert {result.document_id for result in within.results} <= {batch.results[0].id}

    client.documents.delete(stored.id)
    with pytest.raises(supermemory.NotFoundError):
        client.documents.get(stored.id)
    assert client.documents.delete_bulk(ids=[batch.results[0].id]).deleted_count == 1
    assert client.documents.delete_bulk(container_tags=[tag]).deleted_count == 2
    with pytest.raises(supermemory.BadRequestError):
        client.documents.delete_bulk()


def test_a_memory_is_updated_and_forgotten(client, supermemory, api, tag):
    client.add(content="I live in Leeds.", container_tag=tag)
    old = client.search.memories(q="Where do I live?", container_tag=tag).results[0]
    new = client.memories.update_memory(container_tag=tag, id=old.id, new_content="I live in York.")
    assert (new.version, new.parent_memory_id, api.current(tag)) == (2, old.id, "I live in York.")
    with pytest.raises(supermemory.NotFoundError):
        client.memories.forget(container_tag=tag, content="I live in Yorkshire.")
    assert client.memories.forget(container_tag=tag, content="I live in York.", reason="asked").id == new.id
    with pytest.raises(supermemory.ConflictError):
        client.memories.forget(container_tag=tag, id=new.id)
    assert api.current(tag) == ""


def test_settings_are_kept(client):
    assert client.settings.update(filter_prompt="Only work.", should_llm_filter=True).updated.should_llm_filter
    assert client.settings.get().filter_prompt == "Only work."
    client.settings.update(should_llm_filter=False)
    assert client.settings.get().filter_prompt is None
