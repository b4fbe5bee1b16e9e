"""A container, a mock endpoint, and the steps that the LLM tests share."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta

from client import Client, eventually
from mock_llm import MODEL, Mock
from psycopg.types.json import Jsonb
from support import ON_CITUS, clock, configure

ENDPOINT_FAILED = "38000"
PROVIDERS = ["openai", "ollama", "anthropic"]


@dataclass
class Lab:
    """`db` is an ordinary role and `admin` a superuser. The endpoint has the container's name."""

    db: Client
    admin: Client
    box: str
    mock: Mock
    key_file: str

    def define(self, provider="openai", name=None, url=None, model=MODEL, **options):
        options = {"key_file": self.key_file, **options}
        self.admin.call("mem_set_endpoint", name or self.box, provider, url or self.mock.url, model, options=options)

    def use(self, *tasks, **definition):
        """Defines the endpoint and gives it these tasks of the container's, or all."""
        self.define(**definition)
        configure(self.db, self.box, **({"llm_tasks": dict.fromkeys(tasks, self.box)} if tasks else {"llm": self.box}))

    def work(self, hours_ahead=0):
        options = {"at": (clock(self.db) + timedelta(hours=hours_ahead)).isoformat()} if hours_ahead else {}
        self.admin.run("SELECT set_config('memory.scope', %s, false)", f"{self.box}*")
        self.admin.run("CALL mem_work(%s)", Jsonb(options))

    def use_up_attempts(self):
        for hours in range(4):
            self.work(hours)

    @contextlib.contextmanager
    def during_the_call(self):
        """Runs the jobs, and the block while their first request waits for its reply."""
        with ThreadPoolExecutor(1) as pool:
            with self.mock.stalled():
                working = pool.submit(self.work)
                eventually(lambda: self.mock.waiting or working.done())
                assert self.mock.waiting, working.result()
                self.db.run("SET lock_timeout = '5s'")
                yield
            working.result()

    def status(self, document):
        return self.db.value("SELECT status FROM memory.documents WHERE (container, id) = (%s, %s)", self.box, document)

    def open_jobs(self):
        query = "SELECT * FROM memory.jobs WHERE container = %s AND status <> 'done' AND kind = ANY (%s)"
        return self.db.rows(query, self.box, ["extract", "judge", "embed"])

    def endpoint(self):
        if ON_CITUS:
            # The workers report their calls with each round of maintenance.
            self.admin.run("SET memory.scope = 'no container'")
            self.admin.run("CALL mem_work()")
        (row,) = self.admin.rows("SELECT * FROM memory.endpoints WHERE name = %s", self.box)
        return row

    def current(self):
        return self.db.current(self.box)

    def warnings(self):
        """A list that fills with the warnings sent to `db`."""
        seen = []
        self.db.connection.add_notice_handler(lambda notice: seen.append(notice.message_primary))
        return seen
