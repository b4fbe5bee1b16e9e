"""The programs in examples/ do what docs/applications.md says."""

import shutil
import subprocess
import sys

import pytest

from devtools import clients
from devtools.home import ROOT


@pytest.fixture
def url(server, admin, new_role):
    role = new_role()
    admin.call("mem_grant", role, "user:*")
    return server.url("shared", role)


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_psycopg(url):
    assert "Ghent" in output(sys.executable, ROOT / "examples" / "with_psycopg.py", url)


def test_sqlalchemy(url):
    printed = output(sys.executable, ROOT / "examples" / "with_sqlalchemy.py", url)
    assert printed.splitlines() == ["version 2: Omar is on the Pro plan.", "['Omar is on the Pro plan.']"]


def test_node_postgres(url):
    # Node looks for packages beside the script.
    script = shutil.copy(ROOT / "examples" / "with_node_postgres.mjs", clients.npm_client())
    printed = output(clients.node() / "node", script, url)
    assert printed.startswith("<memory-context>") and "peanuts" in printed
