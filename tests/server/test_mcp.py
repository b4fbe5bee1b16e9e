"""The MCP tools, through the official client, on both transports."""

import asyncio
import contextlib
import re

import pytest

from devtools import serve

UUID = r"[0-9a-f]{8}-[0-9a-f-]{27}"


class Model:
    def __init__(self, session):
        self.session = session

    async def __call__(self, tool, is_error=False, **arguments):
        result = await self.session.call_tool(f"memory_{tool}", arguments)
        assert bool(result.is_error) == is_error, result
        return result.content[0].text


@pytest.fixture(params=["stdio", "http"])
def converse(request, libraries, base_url, database_url, tag):
    """Runs `script(model)` in a session that has `key`, and `tag` as its usual container."""
    import httpx2
    from mcp import ClientSession, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    async def run(key, script):
        async with contextlib.AsyncExitStack() as stack:
            if request.param == "stdio":
                env = {"MEMORY_DATABASE_URL": database_url, "MEMORY_API_KEY": key}
                arguments = ["mcp", "--container", tag]
                transport = stdio_client(StdioServerParameters(command=str(serve.binary()), args=arguments, env=env))
            else:
                headers = {"Authorization": f"Bearer {key}", "x-sm-project": tag}
                http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60))
                transport = streamable_http_client(f"{base_url}/mcp", http_client=http)
            read, write, *_ = await stack.enter_async_context(transport)
            session = await stack.enter_async_context(ClientSession(read, write))
            await session.initialize()
            await script(Model(session))

    return lambda key, script: asyncio.run(run(key, script))


def test_a_model_stores_recalls_and_forgets(converse, api, tag):
    async def script(model):
        tools = (await model.session.list_tools()).tools
        names = ["store", "search", "correct", "history", "forget", "profile"]
        assert [tool.name for tool in tools] == [f"memory_{name}" for name in names]
        assert all("Use it" in tool.description for tool in tools)

        await model("store", content="I live in Leeds.")
        await model("store", content="I moved to Ghent last week.")
        stored = await model("store", content="I am allergic to peanuts.")
        found = await model("search", query="Where do I live?")
        assert "Ghent" in found and "Leeds" not in found
        assert "peanuts" in await model("profile")

        assert [prompt.name for prompt in (await model.session.list_prompts()).prompts] == ["context"]
        for arguments in [{"query": "Where do I live?"}, None]:
            (message,) = (await model.session.get_prompt("context", arguments)).messages
            assert message.content.text.startswith("<memory-context>") and "peanuts" in message.content.text

        await model("forget", id=re.search(UUID, stored)[0])
        await model("forget", id=re.search(UUID, found)[0])
        assert api.current(tag) == ""
        assert "query is missing" in await model("search", is_error=True)

    converse(api.key, script)


def test_storing_says_what_it_made_and_retired(converse, api):
    async def script(model):
        assert re.search("Remembered: .*Leeds", await model("store", content="I live in Leeds."))
        assert re.search("Already known: .*Leeds", await model("store", content="I live in Leeds. Thanks!"))
        assert re.search("Remembered: .*Ghent.*\nRetired: .*Leeds", await model("store", content="I moved to Ghent."))
        assert "no lasting fact" in await model("store", content="What time is it?")

        assert "Remembered: Never push to main." in await model("store", content="Never push to main.")
        (context,) = (await model.session.get_prompt("context", None)).messages
        assert "push to main" in await model("profile") and "push to main" in context.content.text

    converse(api.key, script)


def test_a_fact_is_pinned_keyed_corrected_and_traced(converse, api, tag):
    async def script(model):
        await model("store", content="Blue first, then green.", pin=True)
        assert "## static\n- Blue first, then green." in await model("profile")

        first = re.search(UUID, await model("store", content="Deploys go to staging.", key="target"))[0]
        second = await model("store", content="Ship it all to canary.", key="target")
        assert f"Retired: Deploys go to staging. (id {first})" in second
        third = await model("correct", id=re.search(UUID, second)[0], content="Ship to prod, password Tr0ub4dor&3.")
        assert "Remembered: Ship to prod, password [redacted]" in third and "Retired: Ship it all" in third

        history = (await model("history", id=first)).splitlines()
        assert ["no longer true" in line for line in history] == [True, True, False]
        await model("forget", id=re.search(UUID, third)[0])
        assert "prod" not in await model("history", id=first)
        assert "memory" in await model("correct", is_error=True, id="42", content="Anything.")

    converse(api.key, script)


def test_a_topic_is_forgotten_only_as_previewed(converse, api, tag):
    async def preview(model, **more):
        text = await model("forget", topic="Project Titan", **more)
        assert text.startswith("Preview only") and "Titan" in api.current(tag)
        return re.search(r'confirm="(\w+)"', text)[1]

    async def script(model):
        await model("store", content="I lead Project Titan. I love ramen.")
        stale = await preview(model, confirm="yes")
        await model("store", content="Project Titan is cancelled.")
        code = await preview(model, confirm=stale)
        await model("forget", topic="Project Titan", confirm=code)
        assert "Titan" not in api.current(tag) and "ramen" in api.current(tag)

    converse(api.key, script)


def test_tools_are_held_to_the_key(converse, api, new_key, tag):
    api(f"POST /ns/{tag}_other/document", content="I love ramen.")

    async def script(model):
        assert "only read" in await model("store", is_error=True, content="I ski.")
        assert "only read" in await model("correct", is_error=True, id="42", content="I ski.")
        assert "only read" in await model("forget", is_error=True, topic="ramen")
        assert "does not reach" in await model("search", is_error=True, query="ramen", container=f"{tag}_other")
        assert "does not reach" in await model("profile", is_error=True, containerTag=f"{tag}_other")
        assert "Nothing" in await model("search", query="ramen")

    converse(new_key("--access", "read", "--container", tag).key, script)
