"""What Citus needs of the schema and the queries, checked without it. test_cluster.py has the rest."""

import re
from pathlib import Path

import pytest
from client import refused
from support import BAD_VALUE, NO_ACCESS, WRONG_STATE, install

QUERIES = sorted((Path(__file__).parent.parent / "sql" / "queries").glob("*.sql"))
TABLES = """
SELECT c.oid, c.relname AS name, c.relhastriggers AS has_triggers, a.attnum AS container,
       c.relpersistence = 'p' AND a.attnum IS NOT NULL AS is_sharded
FROM pg_class c LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'container'
WHERE c.relnamespace = 'memory_store'::regnamespace AND c.relkind = 'r'
"""
SHARED = {"api_keys", "endpoints", "grants", "models", "settings"}
ON_EACH_NODE = {"endpoint_calls", "follow_queue", "followed_rows", "follows", "uses"}
NAMES_ITS_CONTAINER = re.compile(
    r"^\w+\(container: .*(container = |VALUES \(\s*|SELECT (DISTINCT )?|'container', )\$container\b", re.DOTALL
)


@pytest.fixture
def owner(connect, new_database):
    return install(connect, new_database)


def test_every_table_has_its_place_on_a_cluster(owner):
    assert {table.name for table in owner.rows(TABLES) if not table.is_sharded} == SHARED | ON_EACH_NODE


def test_tables_can_be_sharded_and_moved(owner):
    for table in owner.rows(TABLES):
        keys = owner.rows(
            "SELECT indkey[0] AS first, indisprimary FROM pg_index WHERE indrelid = %s AND indisunique", table.oid
        )
        assert not table.has_triggers, f"{table.name} has a trigger or a foreign key"
        assert table.name in ON_EACH_NODE or any(key.indisprimary for key in keys), table.name
        assert not table.is_sharded or {key.first for key in keys} == {table.container}, table.name


def test_each_query_names_its_container_or_says_that_it_has_none(owner):
    sharded = "|".join(table.name for table in owner.rows(TABLES) if table.is_sharded)
    views = "|".join(owner.column("SELECT viewname FROM pg_views WHERE schemaname = 'memory_store'"))
    reaches_shards = re.compile(rf"(FROM|JOIN|INTO|UPDATE) (memory\.|memory_store\.({sharded}|{views})\b)")
    queries = [query for file in QUERIES for query in file.read_text().split("-- name: ")[1:]]
    reaching = [query for query in queries if reaches_shards.search(query) and "CREATE OR REPLACE VIEW" not in query]
    assert len(reaching) > 100
    assert [q for q in reaching if "-- Across containers" not in q and not NAMES_ITS_CONTAINER.search(q)] == []


def test_distributing_says_what_it_needs(connect, owner):
    with refused(WRONG_STATE, "does not have Citus"):
        owner.call("mem_distribute")
    with refused(BAD_VALUE, "shard_count"):
        owner.call("mem_distribute", {"shard_count": 0})
    with refused(NO_ACCESS, "distribute"):
        connect().call("mem_distribute")
