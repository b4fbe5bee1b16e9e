"""One real server for the whole run. Tests act as an ordinary role, each in containers of its own."""

import contextlib
import itertools
import os
from pathlib import Path

import following
import pytest
from client import Client
from llm_support import Lab
from mock_llm import KEY, Mock

from devtools import citus, toolchain
from devtools.cluster import throwaway

SERIAL = itertools.count(1)
CITUS = os.environ.get(citus.PG_CONFIG_VARIABLE)


@pytest.fixture(scope="session")
def pg_config():
    return Path(CITUS) if CITUS else toolchain.pg_config()


@pytest.fixture(scope="session")
def server(pg_config):
    """The library is not preloaded here, so no worker changes anything behind a test's back."""
    settings = {"fsync": "off"}
    no_worker = {"shared_preload_libraries": "citus", "session_preload_libraries": "memory"}
    with citus.three_nodes(pg_config, settings | no_worker, 4) if CITUS else throwaway(pg_config, settings) as cluster:
        admin = Client(cluster.create_database("shared"))
        admin.run("CREATE ROLE app LOGIN")
        admin.run("GRANT CREATE ON SCHEMA public TO app")
        admin.run("SELECT mem_grant('app', 'app:*', 'admin')")
        admin.connection.close()
        yield cluster


@pytest.fixture
def connect(server):
    """Opens connections, by role and database or by URL, that close with the test."""
    opened = []

    def connect(user="app", database="shared", url=None):
        opened.append(Client(url or server.url(database, user)))
        return opened[-1]

    yield connect
    for client in opened:
        client.connection.close()


@pytest.fixture
def db(connect):
    """The ordinary role `app`, with admin access to the containers `app:*`."""
    return connect()


@pytest.fixture
def admin(connect):
    """A superuser."""
    return connect("postgres")


@pytest.fixture
def box():
    """The name of an unused container that `db` may administer. Add a suffix for more."""
    return f"app:{next(SERIAL):04}"


@pytest.fixture
def new_role(admin):
    """Makes login roles with no grants, and returns their names."""

    def new_role():
        name = f"role_{next(SERIAL)}"
        admin.run(f"CREATE ROLE {name} LOGIN")
        return name

    return new_role


@pytest.fixture
def new_database(server, admin):
    """Makes empty databases, without the extension, and returns their names."""
    made = []

    def new_database(options=""):
        made.append(f"database_{next(SERIAL)}")
        admin.run(f"CREATE DATABASE {made[-1]} {options}")
        return made[-1]

    yield new_database
    for name, node in itertools.product(made, [server, *getattr(server, "workers", [])]):
        node.tool("dropdb", "--force", "--if-exists", "--maintenance-db", node.url(), name)


@pytest.fixture
def database(new_database):
    return new_database()


@pytest.fixture
def app(server, connect, database):
    """The ordinary role, in a database of its own with the table `tickets`."""
    client = following.install(connect, lambda user: server.url(database, user))
    yield client
    assert client.call("mem_check") == []


@pytest.fixture(scope="session")
def key_file(server):
    (server.folder / "key").write_text(f"{KEY}\n")
    return str(server.folder / "key")


@pytest.fixture(scope="session")
def llm_database(server):
    """Apart from the shared one, whose status a paused endpoint would spoil."""
    admin = Client(server.create_database("llm"))
    admin.run("SELECT mem_grant('app', 'app:*', 'admin')")
    admin.connection.close()
    return "llm"


@pytest.fixture
def mock():
    with contextlib.closing(Mock()) as mock:
        yield mock


@pytest.fixture
def lab(connect, llm_database, box, mock, key_file):
    lab = Lab(connect("app", llm_database), connect("postgres", llm_database), box, mock, key_file)
    yield lab
    assert not lab.db.call("mem_check", box)
