"""What only a Citus cluster can show. `./dev test citus` also runs the other behaviour tests on one."""

import contextlib
import itertools
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from client import Client, eventually, refused
from support import (
    BAD_VALUE,
    JAN,
    MAR,
    NO_ACCESS,
    ON_CITUS,
    STALE,
    WRONG_STATE,
    configure,
    now_true,
    say,
    snapshot,
    view,
)

from devtools import citus
from devtools.citus import PORT_OF
from devtools.cluster import throwaway

pytestmark = pytest.mark.skipif(
    not ON_CITUS,
    reason="the cluster tests did not run: they need ./dev test citus --pg-config PATH",
)

SERIAL = itertools.count(1)
SHARDS = "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' AND relname ~ '_[0-9]+$'"
STORY = ("I live in Leeds. I work at Ikea.", "I moved to Ghent last week.", "My sister Maya plays the cello.")


class Site:
    """One database on a cluster whose background workers run."""

    def __init__(self, cluster, stack):
        self.cluster, self.stack, self.name = cluster, stack, f"site_{next(SERIAL)}"
        cluster.create_undistributed(self.name)
        self.admin = self.connect("postgres")
        self.role = self.new_role()
        self.admin.call("mem_grant", self.role, "app:*", "admin")
        self.db = self.connect(self.role)

    def connect(self, user, node=None):
        client = Client((node or self.cluster).url(self.name, user))
        self.stack.callback(client.connection.close)
        return client

    def new_role(self):
        name = f"user_{next(SERIAL)}"
        self.admin.run(f"CREATE ROLE {name} LOGIN")
        return name

    def distribute(self):
        self.admin.call("mem_distribute", {"shard_count": 6})
        return self

    def box_on(self, worker):
        names = (f"app:{next(SERIAL)}" for _ in range(1000))
        return next(name for name in names if self.admin.value(PORT_OF, name) == worker.port)

    def one_on_each(self):
        return [self.box_on(worker) for worker in self.cluster.workers]


@pytest.fixture(scope="module")
def cluster(pg_config):
    with citus.three_nodes(pg_config, {"fsync": "off", "max_connections": "200"}) as cluster:
        # Roles then have other numbers on each node.
        for extra, worker in enumerate(cluster.workers, 1):
            with psycopg.connect(worker.url(), autocommit=True) as admin:
                for number in range(extra * 3):
                    admin.execute(f"CREATE ROLE local_{number}")
        yield cluster


@pytest.fixture
def plain(cluster):
    """Not yet distributed."""
    with contextlib.ExitStack() as stack:
        site = Site(cluster, stack)
        yield site
    for node in [cluster, *cluster.workers]:
        with psycopg.connect(node.url(), autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {site.name} WITH (FORCE)")


@pytest.fixture(scope="module")
def site(cluster):
    with contextlib.ExitStack() as stack:
        yield Site(cluster, stack).distribute()


@pytest.fixture(scope="module")
def twins(cluster):
    """The same data on one server and on three, in a session with settings of its own."""
    with contextlib.ExitStack() as stack:
        sites = [Site(cluster, stack), Site(cluster, stack).distribute()]
        for site in sites:
            site.admin.run("CREATE TABLE people AS SELECT 'app:' || n AS handle FROM generate_series(1, 5) n")
            site.admin.run(
                "CREATE FUNCTION best(box text) RETURNS text RETURN (SELECT content FROM mem_search(box, 'door', 1))"
            )
            for number in range(1, 5):
                site.admin.add(f"app:{number}", f"The door of {number} is red.", said_at="2025-03-04 23:30Z")
                site.admin.add(f"app:{number}", "Maya plays the cello.", said_at=JAN)
            site.admin.run("SET TimeZone = 'Asia/Tokyo'; SET app.box = 'app:1'")
        sites[1].admin.run("SELECT create_distributed_table('people', 'handle', shard_count => 3)")
        yield [site.admin for site in sites]


@contextlib.contextmanager
def writing(site, boxes, nodes):
    """Adds memories through each of the nodes, from before the block until after it. Yields what has been committed."""
    written, stop = set(), threading.Event()

    def keep_writing(db):
        for box in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(boxes)):
            written.add((box, db.add(box, f"Parcel P{next(SERIAL)} arrived.")))

    def wait_for_more(count):
        eventually(lambda: len(written) > count + len(boxes) or any(writer.done() for writer in writers))

    with ThreadPoolExecutor(len(nodes)) as pool:
        writers = [pool.submit(keep_writing, site.connect(site.role, node)) for node in nodes]
        try:
            wait_for_more(0)
            yield written
            wait_for_more(len(written))
        finally:
            stop.set()
        for writer in writers:
            writer.result()


def answers(db, box):
    return [(hit.id, hit.content, hit.score) for hit in db.search(box, "where do I live?", record_use=False)]


def state(db, boxes):
    return {box: (snapshot(db, box), [hit[:2] for hit in answers(db, box)]) for box in boxes}


def test_a_populated_installation_is_distributed_whole(plain):
    db, admin, boxes = plain.db, plain.admin, [f"app:{number}" for number in range(8)]
    configure(admin, "app:*", time_zone="Europe/Brussels")
    for box in boxes:
        configure(db, box, log_recalls=False, context=f"about {box}")
        say(db, box, *STORY)
        db.call("mem_evolve", box)
    secret = db.call("mem_create_api_key", "laptop")[0].secret
    before = state(db, boxes)

    plain.distribute().distribute()

    assert state(db, boxes) == before
    assert {admin.value(PORT_OF, box) for box in boxes} == {worker.port for worker in plain.cluster.workers}
    settings = db.scalar("mem_settings", boxes[0])
    assert (settings["time_zone"], settings["context"]) == ("Europe/Brussels", "about app:0")
    assert db.rows("SELECT * FROM mem_check_api_key(sha256(convert_to(%s, 'UTF8')))", secret)
    assert not admin.call("mem_check")
    kinds = admin.rows(
        "SELECT partmethod::text, count(DISTINCT colocationid) FROM pg_dist_partition GROUP BY 1 ORDER BY 1"
    )
    assert kinds == [("h", 1), ("n", 1)], "one group of sharded tables, and one of reference tables"
    left_behind = "SELECT sum(pg_relation_size(logicalrelid)) FROM pg_dist_partition"
    assert admin.value(left_behind) == 0, "erasure would not reach these rows"


def test_erased_text_is_on_no_node(plain):
    db, nodes = plain.db, [plain.cluster, *plain.cluster.workers]
    documents = {box: db.ingest(box, "My doctor is called Zorblatt.") for box in ("app:1", "app:2", "app:3", "app:4")}
    plain.distribute().admin.run("ANALYZE")

    def holders(node):
        admin = plain.connect("postgres", node)
        admin.run("SET citus.override_table_visibility = off; SET citus.show_shards_for_app_name_prefixes = '*'")
        tables = [*admin.column(SHARDS), "pg_stats"]
        return [table for table in tables if admin.rows(f"SELECT FROM {table} t WHERE t::text ~* 'zorblatt'")]

    assert any(map(holders, nodes))
    for box, document in documents.items():
        db.call("mem_erase", box, document)
    assert [holders(node) for node in nodes] == [[], [], []]


def test_writers_wait_while_it_is_distributed(plain):
    with writing(plain, [f"app:{number}" for number in range(4)], [None, None]) as written:
        plain.distribute()
    assert written == set(plain.db.rows("SELECT container, id FROM memory.versions"))


def test_the_transaction_that_distributes_cannot_lose_a_write(plain):
    with refused(WRONG_STATE, "distributed"), plain.admin.connection.transaction():
        plain.distribute().admin.add("app:1", "The door is red.")
    assert plain.db.add("app:1", "The door is red.")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT container, mem_settings(container) IS NULL FROM memory.containers",
        "SELECT container, kind, count(*) FROM memory.memories GROUP BY ROLLUP (1, 2)",
        "SELECT content FROM memory.memories WHERE said_at::date = '2025-03-05'",
        "SELECT content FROM memory.memories WHERE said_at >= date '2025-03-05'",
        "SELECT content FROM memory.memories WHERE container = current_setting('app.box')",
        "SELECT handle, content FROM people JOIN memory.memories ON container = handle",
        "SELECT p, m.content FROM people p LEFT JOIN memory.memories m ON m.container = p.handle AND m.content < 'N'",
        "SELECT handle, content FROM people, LATERAL (SELECT * FROM memory.versions WHERE container = handle LIMIT 5)",
        "SELECT handle, content FROM people, mem_search(handle, 'red door', 1)",
        "SELECT to_jsonb(c) ->> 'container' FROM memory.containers c",
        "SELECT container, best(container) FROM memory.containers",
        "UPDATE memory.memories SET importance = 'high' FROM people WHERE container = handle RETURNING content",
        "DELETE FROM memory.memories WHERE content LIKE '%door%' RETURNING container",
    ],
)
def test_a_query_gives_what_it_does_on_a_single_server(twins, query):
    def answer(db):
        with db.connection.transaction(force_rollback=True):
            return sorted(map(repr, db.rows(query)))

    single, distributed = map(answer, twins)
    assert single
    assert distributed == single


def test_a_users_own_mem_function_is_not_taken_for_ours(twins):
    db = twins[1]
    db.run("CREATE FUNCTION mem_port(text) RETURNS int VOLATILE LANGUAGE sql AS 'SELECT inet_server_port()'")
    assert db.connection.info.port not in db.column("SELECT mem_port(handle) FROM people"), "it ran on the workers"


def test_a_lock_timeout_while_citus_plans_is_raised_and_not_taken_for_a_query_beyond_it(site):
    db, holder = site.connect("postgres"), site.connect("postgres")
    db.run("CREATE FUNCTION folded() RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT pg_advisory_lock(7)::text'")
    holder.run("SELECT pg_advisory_lock(7)")
    db.run("SET lock_timeout = '100ms'")
    with refused(STALE, "lock timeout"):
        db.rows("SELECT content FROM memory.memories WHERE content <> folded()")


def test_citus_cannot_take_a_call_to_a_worker_by_itself(twins):
    with refused(WRONG_STATE, "runs on a worker"):
        twins[1].run("SELECT best(handle) FROM people")


def test_distributing_needs_the_coordinator(plain):
    with refused(WRONG_STATE, "coordinator"):
        plain.connect("postgres", plain.cluster.workers[0]).call("mem_distribute")


def test_the_coordinator_embeds_nothing(site):
    box, db = site.box_on(site.cluster.workers[0]), site.connect("postgres")
    db.run("SET memory.model_dir = '/nowhere'")
    with refused(match="nowhere"):
        db.call("mem_embed", "The coordinator has no model now.")

    say(db, box, *STORY)
    with db.connection.transaction():
        db.run("INSERT INTO memory.memories (container, content) VALUES (%s, 'The gate code is 4471.')", box)
        assert "4471" in db.found(box, "what is the gate code?")
    joined = "SELECT content FROM (VALUES (%s)) u (name), mem_search(u.name, 'where do I live?', 1) WHERE score > 0"
    assert "Ghent" in db.value(joined, box)
    assert "Ghent" in db.scalar("mem_context", box, "where do I live?")


def test_a_transaction_spans_nodes(site):
    db, boxes = site.db, site.one_on_each()
    count = "SELECT count(*) FROM memory.memories WHERE container = ANY (%s)"
    with db.connection.transaction(force_rollback=True):
        for box in boxes:
            db.add(box, "The door is red.")
        assert db.value(count, boxes) == 2
        assert site.admin.value(count, boxes) == 0
    assert db.value(count, boxes) == 0

    with refused(BAD_VALUE):
        db.run(
            "SELECT mem_add(box, text) FROM unnest(%s::text[], '{The door is red., \" \"}'::text[]) u (box, text)",
            boxes,
        )
    assert db.value(count, boxes) == 0

    with db.connection.transaction():
        configure(db, boxes[0], time_zone="Asia/Tokyo")
        assert db.scalar("mem_settings", boxes[0])["time_zone"] == "Asia/Tokyo"
        for box in boxes:
            db.add(box, "The door is red.")
            with contextlib.suppress(psycopg.DataError), db.connection.transaction():
                db.add(box, "The gate is shut.")
                db.add(box, " ")
    assert [db.current(box) for box in boxes] == [["The door is red."]] * 2


def test_one_statement_changes_the_view_on_every_node_or_on_none(site):
    db, boxes = site.db, site.one_on_each()
    for box in boxes:
        db.add(box, "The door is red.")
    failing = "SELECT 1 / (count(mem_forget(container, id)) - 2) FROM memory.memories WHERE container = ANY (%s)"
    with pytest.raises(psycopg.errors.DivisionByZero):
        db.run(failing, boxes)
    assert (
        db.run("UPDATE memory.memories SET content = 'The door is teal.' WHERE container = ANY (%s)", boxes).rowcount
        == 2
    )
    assert [db.current(box) for box in boxes] == [["The door is teal."]] * 2


def test_the_sessions_formats_change_nothing_on_the_way(site):
    db, (keep, other) = site.connect(site.role), site.one_on_each()
    db.run("SET client_encoding = LATIN1; SET DateStyle = 'SQL, DMY'")
    db.add(other, "Zoë runs the café.", said_at="2025-03-04")
    db.call("mem_merge_containers", keep, other)
    dated = "SELECT content FROM memory.memories WHERE container = %s AND said_at = '04/03/2025'"
    assert db.column(dated, keep) == site.db.current(keep) == ["Zoë runs the café."]
    assert view(site.db, "memories", keep)[0].said_at.month == 3


def test_views_join_a_table_of_the_coordinators(site):
    db, boxes = site.admin, site.one_on_each()
    db.run("CREATE TEMP TABLE people AS SELECT unnest(%s::text[]) AS handle", boxes)
    for box in boxes:
        say(db, box, *STORY[:2])
    plain_join = "SELECT handle FROM people JOIN memory.memories m ON m.container = handle WHERE content ~ 'Ghent'"
    newest = """
        SELECT handle FROM people, LATERAL (
            SELECT content FROM memory.memories WHERE container = handle ORDER BY said_at DESC LIMIT 1) m
        WHERE content ~ 'Ghent'"""
    assert sorted(db.column(plain_join)) == sorted(db.column(newest)) == sorted(boxes)


def test_the_scope_reaches_the_workers_through_a_prepared_statement(site):
    db, boxes = site.connect(site.role), site.one_on_each()
    for box in boxes:
        db.add(box, "The door is red.")
    db.run("PREPARE listed AS SELECT DISTINCT container FROM memory.memories")
    for box, other in [boxes, boxes[::-1]] * 4:
        db.run("SELECT set_config('memory.scope', %s, false)", box)
        assert db.column("EXECUTE listed") == [box]
        for read in (
            lambda: db.search(other, "door"),  # noqa: B023
            lambda: db.search(box, "door", also=[other]),  # noqa: B023
            lambda: db.call("mem_context", box, "door", options={"also": [other]}),  # noqa: B023
        ):
            with refused(NO_ACCESS, "memory.scope"):
                read()
    db.run("RESET memory.scope")
    assert set(boxes) <= set(db.column("EXECUTE listed"))


def test_grants_follow_a_role_on_every_node(site):
    admin, boxes, name = site.admin, site.one_on_each(), site.new_role()
    for box in boxes:
        admin.add(box, "The door is red.")
        admin.call("mem_grant", name, box, "read")

    def reach(role):
        nodes = [site.cluster, *site.cluster.workers]
        return [len(site.connect(role, node).rows("SELECT FROM memory.memories")) for node in nodes]

    assert reach(name) == [2, 2, 2]
    admin.run(f"ALTER ROLE {name} RENAME TO {name}_renamed")
    admin.run(f"CREATE ROLE {name} LOGIN")
    assert (reach(f"{name}_renamed"), reach(name)) == ([2, 2, 2], [0, 0, 0])
    assert site.connect(f"{name}_renamed").search(boxes[0], "door")
    with refused(NO_ACCESS):
        site.connect(name).search(boxes[0], "door")

    admin.run(f"DROP ROLE {name}_renamed")
    admin.run(f"CREATE ROLE {name}_renamed LOGIN")
    assert reach(f"{name}_renamed") == [0, 0, 0]
    with refused(WRONG_STATE, "worker"):
        site.connect("postgres", site.cluster.workers[0]).call("mem_grant", name, "*")


def test_naming_a_storage_table_shows_a_stranger_nothing(site):
    box = site.box_on(site.cluster.workers[0])
    say(site.db, box, *STORY)
    name = site.new_role()
    tables = (
        "SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'memory_store'::regnamespace AND relkind = 'r'"
    )
    for node in (site.cluster, site.cluster.workers[0]):
        stranger, admin = site.connect(name, node), site.connect("postgres", node)
        stranger.run("SET citus.enable_manual_changes_to_shards = on")
        admin.run("SET citus.show_shards_for_app_name_prefixes = '*'")
        for table in admin.column(tables):
            with contextlib.suppress(psycopg.errors.InsufficientPrivilege):
                assert "models" in table or not stranger.rows(f"SELECT FROM {table}"), table
            for statement in ("DELETE FROM {}", "DO $$ BEGIN LOCK {}; END $$"):
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    stranger.run(statement.format(table))
        with refused(NO_ACCESS):
            stranger.run("SELECT memory_store.strength(%s, 'low', false, 1, now(), 0)", box)
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            stranger.run("SELECT memory_store.take_step(%s, 'postgres', '{\"Merge\": \"Erase\"}')", box)


def test_a_search_reads_containers_on_other_nodes_and_counts_as_their_use(site):
    db, (own, team) = site.db, site.one_on_each()
    db.ingest(own, "I like green tea.")
    rule = db.add(team, "The office closes at six.")
    assert db.search(own, "when does the office close?", also=[team])[0].id == rule
    db.run("CALL mem_work()")
    uses = "SELECT uses FROM memory_store.memories WHERE container = %s AND id = %s"
    assert eventually(lambda: site.admin.value(uses, team, rule)) == 1


def test_containers_merge_across_nodes(site):
    db, (keep, other) = site.db, site.one_on_each()
    db.ingest(keep, "I live in Leeds.", said_at=JAN)
    db.ingest(other, "I moved to Ghent.", said_at=MAR)
    assert db.scalar("mem_merge_containers", keep, other) > 0
    assert "Ghent" in now_true(db, keep)
    assert "Leeds" not in now_true(db, keep)
    assert view(db, "containers", other) == []


def test_a_followed_row_moves_between_nodes(site):
    db, (first, second) = site.admin, site.one_on_each()
    db.run("CREATE TABLE tickets (id int PRIMARY KEY, customer text, body text)")
    db.call("mem_follow", "tickets", "body", "customer")
    db.run("INSERT INTO tickets VALUES (1, %s, 'I live in Leeds.')", first)
    eventually(lambda: db.current(first))
    db.run("UPDATE tickets SET customer = %s", second)
    eventually(lambda: db.current(second))
    assert db.current(first) == []

    db.run("CREATE TABLE sharded (id int PRIMARY KEY, customer text, body text)")
    db.run("SELECT create_distributed_table('sharded', 'id', shard_count => 2)")
    with refused(BAD_VALUE, "Citus"):
        db.call("mem_follow", "sharded", "body", "customer")


def test_each_node_runs_its_own_jobs_once(site):
    db, boxes = site.db, [box for _ in range(5) for box in site.one_on_each()]
    for box in boxes:
        configure(db, box, evolve_delay_seconds=0)
        db.run("SELECT mem_add(%s, 'The lift is out.', forget_after => clock_timestamp() + '0.5 s')", box)
    expired = "SELECT container FROM memory.events WHERE kind = 'expiry' AND container = ANY (%s) ORDER BY 1"
    due = "SELECT FROM memory.jobs WHERE container = ANY (%s) AND (status = 'running' OR run_at < now() + '1 min')"
    eventually(lambda: len(db.column(expired, boxes)) >= len(boxes) and not db.rows(due, boxes))
    assert db.column(expired, boxes) == sorted(boxes)
    done = "SELECT DISTINCT attempts FROM memory.jobs WHERE container = ANY (%s) AND status <> 'queued'"
    assert db.column(done, boxes) == [1]


def test_adding_a_node_and_rebalancing_under_writes_loses_nothing(plain, pg_config):
    site, boxes = plain.distribute(), [f"app:{number}" for number in range(12)]
    for box in boxes:
        say(site.db, box, *STORY)
    quiet, busy = boxes[::2], boxes[1::2]
    before = state(site.db, quiet)

    with throwaway(pg_config, citus.SETTINGS | {"fsync": "off"}) as new:
        with writing(site, busy, [site.cluster, site.cluster.workers[0]]) as written:
            site.cluster.join(site.name, new)
            site.admin.run("SELECT citus_rebalance_start(rebalance_strategy => 'by_shard_count')")
            site.admin.run("SELECT citus_rebalance_wait()")

        moved = [box for box in boxes if site.admin.value(PORT_OF, box) == new.port]
        assert set(moved) & set(quiet)
        assert set(moved) & set(busy)
        assert written <= set(site.db.rows("SELECT container, id FROM memory.versions"))
        assert state(site.db, quiet) == before
        assert not site.admin.call("mem_check")
        with refused(NO_ACCESS):
            site.connect(site.new_role()).search(moved[0], "where do I live?")

        # The new node's own worker takes over.
        site.db.run("SELECT mem_add(%s, 'The lift is out.', forget_after => clock_timestamp() + '0.2 s')", moved[0])
        eventually(lambda: site.db.rows("SELECT FROM memory.events WHERE kind = 'expiry'"))


def test_when_a_node_is_down_the_others_carry_on(site):
    (kept, lost), down = site.one_on_each(), site.cluster.workers[1]
    for box in (kept, lost):
        say(site.db, box, *STORY)
    down.stop("immediate")
    try:
        for db in (site.db, site.connect(site.role)):
            for attempt in (lambda: db.search(lost, "home"), lambda: db.add(lost, "The door is red.")):  # noqa: B023
                with refused("08006", f'container "{lost}"'):
                    attempt()
            db.ingest(kept, "I moved to Porto.")
            assert "Porto" in db.found(kept, "where do I live?")
            assert "Porto" in now_true(db, kept)
            db.call("mem_evolve", kept)
        (nodes,) = [row for row in site.admin.call("mem_status") if row.item == "nodes"]
        assert not nodes.ok
        assert str(down.port) in nodes.value
    finally:
        down.tool("pg_ctl", "start", "-w", "-D", down.data, "-l", down.log)
    assert "Ghent" in site.db.found(lost, "where do I live?")
    assert all(row.ok for row in site.admin.call("mem_status"))


def test_a_dump_of_the_cluster_restores_on_a_single_server(plain, pg_config):
    site, boxes = plain.distribute(), [f"app:{number}" for number in range(6)]
    for box in boxes:
        configure(site.db, box, context="a test")
        say(site.db, box, *STORY)
    dump = [pg_config.with_name("pg_dump"), "--exclude-extension=citus*", site.cluster.url(site.name)]
    script = subprocess.run(dump, capture_output=True, check=True).stdout
    with throwaway(pg_config, {"fsync": "off"}) as single:
        psql = [pg_config.with_name("psql"), "-q", "-v", "ON_ERROR_STOP=1", single.url()]
        subprocess.run([*psql, "-c", f"CREATE ROLE {site.role} LOGIN"], check=True)
        restored = subprocess.run(psql, input=script, capture_output=True, check=False)
        assert restored.returncode == 0, restored.stderr
        db = Client(single.url(user=site.role))
        with db.connection:
            assert state(db, boxes) == state(site.db, boxes)
