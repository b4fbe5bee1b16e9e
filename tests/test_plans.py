"""A call reads about as many rows as it needs, whatever the statistics say. Rows are counted, not time."""

import pytest

LARGE = 1500
# The index on segments is left out: its first reader meets the entries of all that have been merged away.
ROWS_READ = """
SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class
WHERE relnamespace = 'memory_store'::regnamespace AND relname <> 'segments_pkey'
"""
VECTOR = "ARRAY(SELECT sin(n * d + d * d) FROM generate_series(1, 384) d)::real[]::vector"
ADD_MANY = f"""
SELECT count(mem_add('large', 'Parcel P' || n || ' arrived.', embedding => {VECTOR})) FROM generate_series(1, %s) n
"""
ADD_ONE_EACH = f"SELECT count(mem_add('one-' || n, 'A note.', embedding => {VECTOR})) FROM generate_series(1, %s) n"


def rows_read(db, action):
    with db.connection.transaction():
        before = db.value(ROWS_READ)
        action()
        return db.value(ROWS_READ) - before


@pytest.fixture
def owner(connect, new_database):
    client = connect("postgres", new_database())
    client.run("CREATE EXTENSION memory CASCADE")
    return client


@pytest.mark.parametrize("containers", [0, 1, 400], ids=["never analysed", "analysed when tiny", "one row each"])
def test_calls_do_not_read_a_whole_container(owner, containers):
    if containers:
        owner.run(ADD_ONE_EACH, containers)
        owner.ingest("one-1", "I live in Leeds.")
        owner.run("ANALYZE")
    owner.run(ADD_MANY, LARGE)
    owner.ingest("large", "I live in Leeds. I work at Ikea.", said_at="2026-01-10")
    memory = owner.add("large", "The gate code is 4471.")

    for action in [
        lambda: owner.search("large", "where do I live?"),
        lambda: owner.ingest("large", "I moved to Ghent last week.", said_at="2026-09-14"),
        lambda: owner.call("mem_patch", "large", memory, "The gate code is 9902."),
        lambda: owner.call("mem_history", "large", memory),
        lambda: owner.call("mem_forget", "large", memory),
    ]:
        assert 0 < rows_read(owner, action) < LARGE / 3


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_new_version_does_not_read_its_whole_chain(owner, step):
    def load(first, last):
        said_at = "'2020-01-01'::timestamptz + n * %s * interval '1 hour'"
        add = f"mem_add('long', 'It is ' || n, {said_at}, key => 'k', embedding => {VECTOR})"
        owner.run(f"SELECT count({add}) FROM generate_series(%s::int, %s::int) n", step, first, last)

    load(1, 600)
    load(601, 601)
    assert 0 < rows_read(owner, lambda: load(602, 602)) < 400
    versions = owner.rows("SELECT version, content FROM memory.versions ORDER BY said_at")
    assert [tuple(row) for row in versions] == list(enumerate([f"It is {n}" for n in range(1, 603)][::step], 1))
    assert owner.call("mem_check") == []


def test_a_users_own_query_is_planned_from_statistics(owner):
    owner.run(ADD_MANY, 20)
    owner.run("ANALYZE")
    (plan,) = owner.value("EXPLAIN (FORMAT JSON) SELECT FROM memory.versions")
    assert plan["Plan"]["Plan Rows"] <= 20


def test_the_first_calls_planner_settings_spoil_no_plan(owner, connect):
    owner.run(ADD_MANY, LARGE)
    fresh = connect(url=owner.url)
    fresh.run("SET enable_indexscan = off; SET enable_bitmapscan = off; SET enable_nestloop = off")
    assert rows_read(fresh, lambda: fresh.ingest("large", "I live in Leeds.")) < LARGE / 3


def test_a_grant_reads_no_other_grants(owner):
    owner.run("SELECT count(mem_grant('app', 'tenant-' || n)) FROM generate_series(1, %s) n", LARGE)
    assert rows_read(owner, lambda: owner.call("mem_grant", "app", "one more")) < 20


@pytest.mark.parametrize("edit", ["patch", "erase", "merge"])
def test_editing_a_document_of_many_versions_is_linear(owner, edit):
    def cost(count):
        box = f"versions-{count}"
        owner.call("mem_configure", box, {"single_valued": ["locker number"]})
        document = owner.ingest(box, "\n".join(f"My locker number is {100 + n}." for n in range(count)))
        assert len(owner.current(box)) == 1
        call = {
            "patch": ["mem_patch", box, document, "My locker number is 7."],
            "erase": ["mem_erase", box, document],
            "merge": ["mem_merge_containers", f"{box}-merged", box],
        }
        return rows_read(owner, lambda: owner.call(*call[edit]))

    assert cost(400) < 6 * cost(100)
