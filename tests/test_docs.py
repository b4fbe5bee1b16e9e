"""The manual runs, and leaves nothing public out."""

import re
import subprocess

import pytest
from support import blocks

from devtools.cluster import throwaway
from devtools.home import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("examples/*/README.md"), *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)

PUBLIC_OBJECTS = """
SELECT proname::text AS name, obj_description(oid, 'pg_proc') AS comment FROM pg_proc WHERE proname LIKE 'mem\\_%'
UNION ALL
SELECT oid::regclass::text, coalesce(obj_description(oid, 'pg_class'), obj_description(reltype, 'pg_type'))
FROM pg_class WHERE relnamespace = 'memory'::regnamespace
"""


@pytest.fixture(scope="module")
def own_server(pg_config):
    """The examples create roles, whose names other tests may have taken."""
    with throwaway(pg_config, {"fsync": "off"}) as cluster:
        yield cluster


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sql")], ids=lambda page: page.name)
def test_sql_examples_run_in_order(page, own_server, connect):
    examples = "\n".join(blocks(page, "sql"))
    script = examples if "CREATE EXTENSION memory" in examples else f"CREATE EXTENSION memory CASCADE;\n{examples}"
    connect(url=own_server.url()).run(f'CREATE DATABASE "{page.stem}"')
    psql = [own_server.bin / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file=-", own_server.url(page.stem)]
    done = subprocess.run(psql, input=script, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_every_public_object_has_a_comment(admin):
    assert [found.name for found in admin.rows(PUBLIC_OBJECTS) if not found.comment] == []


def test_every_function_and_view_is_in_the_reference(admin):
    reference = (ROOT / "docs" / "sql.md").read_text()
    types = admin.column("SELECT oid::regclass::text FROM pg_class WHERE relkind = 'c'")
    names = [found.name for found in admin.rows(PUBLIC_OBJECTS) if found.name not in types]
    assert [name for name in names if not re.search(rf"\b{re.escape(name)}\b", reference)] == []


def test_every_setting_is_in_the_manual(admin):
    names = admin.column("SELECT name FROM memory.settings")
    names += admin.column("SELECT name FROM pg_settings WHERE name LIKE 'memory.%'")
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
