"""What the server must not show, keep or wait for."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from client import eventually, refused
from psycopg.types.json import Jsonb
from support import single_server

from devtools import serve

from .wire import Api


def test_forgotten_text_is_masked_on_every_route(api, sql, tag):
    filler = "The crate was weighed and sent to the yard. " * 24
    document = api(
        "POST /v3/documents",
        content=f"I have psoriasis. I keep bees. {filler}The key is in the barn.",
        containerTag=tag,
    )["id"]
    query = "SELECT id::text FROM memory.memories WHERE container = %s AND content LIKE %s"
    api("DELETE /v4/memories", id=sql.value(query, tag, "%psoriasis%"), containerTag=tag)
    replies = [
        api("POST /v3/search", q="barn key", containerTag=tag, onlyMatchingChunks=False, includeFullDocs=True),
        api("POST /v3/documents/documents", containerTags=[tag]),
        api("POST /v3/documents/list", containerTags=[tag], includeContent=True),
        api(f"GET /v3/documents/{document}"),
        api(f"GET /v3/documents/{document}/chunks"),
        api(f"GET /ns/{tag}/document/{document}?include=chunks,memories"),
        api(f"POST /ns/{tag}/list/chunks"),
        api(f"POST /ns/{tag}/list/documents", include={"content": True}),
        api("POST /console/api/memory", container=tag, id=sql.value(query, tag, "%bees%")),
    ]
    assert [("bees" in str(reply), "psoriasis" in str(reply)) for reply in replies] == [(True, False)] * len(replies)


def test_deleting_a_tags_documents_takes_its_added_memories_too(api, sql, tag):
    api("POST /v4/memories", 201, containerTag=tag, memories=[{"content": "I keep bees."}])
    api("POST /v3/documents", content="I own a kayak.", containerTag=tag)
    api("DELETE /v3/documents/bulk", containerTags=[tag])
    assert not sql.rows("SELECT FROM memory.versions WHERE container = %s", tag)


def test_a_nul_half_an_emoji_and_an_image_lose_nothing_else(api, tag):
    parts = [{"type": "text", "text": "I live in Leeds. \ud83d"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    messages = [{"role": "user", "content": parts}, {"role": "tool", "content": "a\0b"}]
    stored = api("POST /v4/conversations", conversationId="chat", containerTag=tag, messages=messages)
    assert api(f"GET /v3/documents/{stored['id']}")["content"] == "user: I live in Leeds. \ufffd\ntool: a\ufffdb\n"


@single_server("it writes to a table of the extension's")
@pytest.mark.parametrize("odd", ["1e400", "[" * 200 + "]" * 200], ids=["number", "depth"])
def test_odd_metadata_is_refused_and_what_is_stored_is_served(api, sql, connect, tag, odd):
    metadata = Jsonb(None, lambda _: f'{{"a": {odd}, "team": "red"}}')
    with refused():
        sql.run("SELECT mem_ingest(%s, 'Hello.', metadata => %s)", tag, metadata)
    sql.ingest(tag, "I keep bees.")
    for table in ["documents", "memories"]:
        connect("postgres", "served").run(
            f"UPDATE memory_store.{table} SET metadata = %s WHERE container = %s", metadata, tag
        )
    red = {"AND": [{"key": "team", "value": "red"}]}
    assert api("POST /v3/documents/list", containerTags=[tag], filters=red)["memories"][0]["metadata"]["team"] == "red"
    assert "bees" in api.current(tag) and api("POST /v4/search", q="bees", containerTag=tag)["results"]
    assert api("POST /console/api/search", container=tag, query="bees")


@single_server("it counts this server's locks")
def test_writers_who_wait_for_one_container_leave_the_pool_to_others(api, database_url, sql, connect, tmp_path, tag):
    with serve.running(database_url, tmp_path / "log", "--pool-size", "3") as url, ThreadPoolExecutor(8) as pool:
        small, watcher = Api(url, api.key), connect("postgres")
        with sql.connection.transaction():
            sql.ingest(tag, "I keep bees.")
            waiting = [pool.submit(small, f"POST /ns/{tag}/document", content=f"Note {n}.") for n in range(8)]
            eventually(lambda: watcher.rows("SELECT FROM pg_locks WHERE NOT granted"))
            for _ in range(3):
                small(f"POST /ns/{tag}_other/document", content="I own a kayak.")
                small("GET /health")
            assert len(watcher.rows("SELECT FROM pg_locks WHERE NOT granted")) == 1
        assert len({future.result()["id"] for future in waiting}) == 8


def test_mcp_refuses_a_foreign_origin(api):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    for origin, is_refused in [("https://other.example", True), ("null", True), ("http://localhost:6274", False)]:
        reply = api.send("POST /mcp", ping, {"Origin": origin, "Accept": "application/json, text/event-stream"})
        assert reply.status == (403 if is_refused else 200)
