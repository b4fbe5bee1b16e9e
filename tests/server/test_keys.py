"""Who gets in, and how far."""

import hashlib
import re
from dataclasses import replace

import pytest
from client import refused

from devtools import serve

from .wire import Api

SECRET = "The vault code is zanzibar."
CONSOLE = [
    "containers",
    "graph",
    "entities",
    "memory",
    "search",
    "explain",
    "queue",
    "activity",
    "documents",
    "document",
]
CONSOLE_WRITES = ["add", "correct", "revive", "preview", "forget", "restore", "review"]


@pytest.fixture(scope="module")
def routes(api):
    """Every route, with whether it writes."""
    paths = api("GET /openapi.json")["paths"]
    found = {
        f"{method.upper()} {path}": "write access" in operation["description"]
        for path, methods in paths.items()
        for method, operation in methods.items()
    }
    assert len(found) > 60
    return found | {f"POST /console/api/{name}": name in CONSOLE_WRITES for name in CONSOLE + CONSOLE_WRITES}


def filled(line, container="a", id="b"):
    return line.format(namespace=container, tag=container, id=id, type="memories")


def test_no_route_answers_without_a_good_key(api, routes):
    for key in [None, "sm_" + "0" * 64, api.key[:-1]]:
        for line in [*routes, "POST /mcp", "GET /connectors", "GET /unknown"]:
            assert replace(api, key=key).send(filled(line)).status == 401, line


def test_a_read_key_reads_and_cannot_write(api, new_key, routes, tag):
    api(f"POST /ns/{tag}/document", content="I love ramen.")
    reader = new_key("--access", "read")
    assert "ramen" in reader.current(tag)
    assert all(writes for line, writes in routes.items() if line.startswith(("DELETE", "PATCH", "PUT")))
    for line in [line for line, writes in routes.items() if writes]:
        assert reader.send(filled(line)).status == 403, line


def requests_for(line, named, victim, target):
    """Bodies that are valid for the route, and that point it at `target` by way of the container `named`."""
    if line.endswith("/search") and line.startswith("POST /ns"):
        return [{"query": SECRET}]
    body = {
        **{"q": SECRET, "query": SECRET, "content": "Added.", "newContent": "Changed.", "dryRun": False},
        **{"id": target, "ids": [target], "docId": target, "documents": [{"content": "Added."}]},
        **{"memories": [{"content": "Added."}], "messages": [{"role": "user", "content": "Added."}]},
        **{"conversationId": "secret", "supportingContext": "x", "organizationalContext": "x", "action": "decline"},
        **{"includeContent": True, "includeFullDocs": True, "container": named, "targetContainerTag": named},
    }
    if "/ns/" in line and line.endswith("buckets"):
        body["buckets"] = {"a": "b"} if line.startswith("PUT") else ["a"]
    if "/ns/" in line and "/document" in line:
        body.pop("id")
    if "/console/" in line and target == "secret":
        return []
    if line.endswith("/merge"):
        return [body | {"containerTags": [named, victim]}]
    bodies = [body | {"containerTag": named, "containerTags": [named]}, body | {"containerTags": [named, victim]}, body]
    if line in ("DELETE /v4/memories", "PATCH /v4/memories"):
        bodies.append({"containerTag": named, "content": SECRET, "newContent": "Changed."})
    return bodies


@pytest.mark.parametrize("scope", [["{}_own"], ["{}_own", "elsewhere"], ["{}_o*"]])
def test_a_scoped_key_reaches_no_other_container_on_any_route(api, new_key, sql, routes, tag, scope):
    victim, own = f"{tag}_victim", f"{tag}_own"
    document = api(f"POST /ns/{victim}/document", content=SECRET, id="secret")["id"]
    memory = api("POST /v4/memories", 201, containerTag=victim, memories=[{"content": SECRET}])["memories"][0]["id"]
    scoped = new_key(*[f"--container={pattern.format(tag)}" for pattern in scope])

    def state():
        tables = ["containers", "documents", "versions", "events"]
        rows = [sql.rows(f"SELECT * FROM memory.{table} WHERE container = %s", victim) for table in tables]
        rows[2] = [version._replace(strength=None) for version in rows[2]]
        return rows, sql.rows("SELECT * FROM memory.configuration WHERE containers IN (%s, '*')", victim)

    before = state()
    for line in routes:
        for named, target in [(victim, document), (own, document), (own, memory), (own, "secret")]:
            path = filled(line, named, target)
            if "/file" in line and not line.startswith("GET"):
                replies = [scoped.upload(path, "a.txt", b"Added.", containerTag=named)]
            else:
                replies = [scoped.send(path, body) for body in requests_for(line, named, victim, target)]
            if named == victim and re.search("{namespace}|{tag}|/console/api/(?!containers)", line):
                assert replies[0].status == 403, path
            # A request that misfits its schema is refused before it could reach anything, and proves nothing.
            assert not any(reply.status == 400 and "success" in reply.body for reply in replies[:1]), path
            for reply in replies:
                assert reply.status < 500, path
                if reply.status < 400:
                    assert "zanzibar" not in str(reply.body) and victim not in str(reply.body), path
    scoped(f"DELETE /ns/{own}?moveTo={victim}", 403)
    scoped(f"GET /v3/documents/processing?containerTags={victim}", 403)
    assert state() == before

    scoped(f"POST /ns/{own}/document", content="I love ramen.")
    assert "ramen" in scoped.current(own)


def test_a_scoped_key_is_made_limited_and_revoked_over_http(api, tag):
    made = api("POST /v3/auth/scoped-key", containerTag=tag, rateLimitMax=5, rateLimitTimeWindow=3_600_000)
    scoped = Api(api.url, made["key"])
    assert re.fullmatch(r"sm_\S{17,}", made["key"])
    assert scoped("GET /v3/session")["containerTags"] == [{"containerTag": tag, "permission": "write"}]
    scoped("POST /v3/documents", content="I love ramen.")
    assert "ramen" in api.current(tag)
    scoped("POST /v3/auth/scoped-key", 403, containerTag=tag)
    scoped("GET /v3/settings", 403)
    scoped(f"DELETE /ns/{tag}", 403)
    limited = scoped.send("GET /v3/session")
    assert limited.status == 429 and 3000 < int(limited.headers["Retry-After"]) <= 3601

    api(f"DELETE /v3/auth/scoped-key/{made['id']}")
    scoped("GET /v3/session", 401)
    api(f"DELETE /v3/auth/scoped-key/{api('GET /v3/session')['user']['id']}", 404)


def test_a_key_is_stored_hashed_and_revoked_from_the_command_line(new_key, database_url, connect):
    client = new_key()
    key_id = client("GET /v3/session")["user"]["id"]
    stored = connect("postgres", "served").value("SELECT k::text FROM memory_store.api_keys k WHERE id = %s", key_id)
    assert client.key[3:] not in stored and hashlib.sha256(client.key.encode()).hexdigest() in stored
    assert f"{key_id}\tactive" in serve.command(database_url, "key", "list")
    serve.command(database_url, "key", "revoke", key_id)
    client("GET /v3/session", 401)
    assert f"{key_id}\trevoked" in serve.command(database_url, "key", "list")


def test_a_key_works_only_for_its_role_and_until_it_expires(api, sql, connect, new_role):
    stranger = connect(new_role(), "served")
    (foreign,) = stranger.call("mem_create_api_key", "mine")
    Api(api.url, foreign.secret)("GET /v3/session", 401)
    assert stranger.column("SELECT id FROM memory.api_keys") == [foreign.id]
    with refused("P0002"):
        stranger.call("mem_revoke_api_key", api("GET /v3/session")["user"]["id"])

    (expired,) = sql.call("mem_create_api_key", "old", expires_at="2020-01-01")
    Api(api.url, expired.secret)("GET /v3/session", 401)


def test_a_bad_key_is_not_made(sql):
    for arguments in [{"access": "admin"}, {"containers": []}, {"containers": [""]}, {"options": {"rate_limit": 0}}]:
        with refused("22023"):
            sql.call("mem_create_api_key", "bad", **arguments)
    sql.run("SET memory.scope = 'a*'")
    with refused("42501"):
        sql.call("mem_create_api_key", "too wide")
