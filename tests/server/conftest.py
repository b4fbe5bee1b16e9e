"""One memory-server for the whole run, connected as an ordinary role to a database of its own."""

import importlib
import itertools
import sys

import pytest

from devtools import clients, serve

from .browser import browser, expect, new_page, page  # noqa: F401
from .wire import Api

DATABASE = "served"
SERIAL = itertools.count(1)


@pytest.fixture(scope="session")
def database_url(server):
    return serve.prepare(server, DATABASE)


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "server.log"


@pytest.fixture(scope="session")
def base_url(database_url, log):
    with serve.running(database_url, log) as url:
        yield url


@pytest.fixture(scope="session")
def new_key(base_url, database_url):
    """Makes a key with the given options of `key create`, and returns a client that sends it."""
    return lambda *options: Api(base_url, serve.command(database_url, "key", "create", "test", *options))


@pytest.fixture(scope="session")
def api(new_key):
    return new_key()


@pytest.fixture
def tag():
    """The name of an unused container."""
    return f"user_{next(SERIAL):04}"


@pytest.fixture
def sql(connect, database_url):
    """The server's own role."""
    return connect(url=database_url)


@pytest.fixture(scope="session")
def libraries():
    """Makes httpx, mcp, jsonschema and playwright importable."""
    sys.path.insert(0, str(clients.libraries()))


@pytest.fixture(scope="module")
def supermemory(request, libraries):
    """The official Python client, at the test module's VERSION."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(clients.python_client(request.module.VERSION))
        yield importlib.import_module("supermemory")
    for name in [name for name in sys.modules if name.partition(".")[0] == "supermemory"]:
        del sys.modules[name]
