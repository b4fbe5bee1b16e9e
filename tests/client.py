"""A thin client, so that tests read as SQL."""

import contextlib
import time

import psycopg
import pytest
from psycopg.rows import namedtuple_row
from psycopg.types.json import Jsonb

JSON_ARGUMENTS = {"messages", "documents", "metadata", "filter", "changes", "settings", "options", "properties"}


class Client:
    """One connection in autocommit."""

    def __init__(self, url):
        self.url = url
        self.connection = psycopg.connect(url, autocommit=True, row_factory=namedtuple_row)

    def run(self, statement, *values):
        return self.connection.execute(statement, values or None)

    def rows(self, statement, *values):
        return self.run(statement, *values).fetchall()

    def column(self, statement, *values):
        return [row[0] for row in self.rows(statement, *values)]

    def value(self, statement, *values):
        (only,) = self.column(statement, *values)
        return only

    def call(self, function, *positional, **named):
        """The rows of `function(positional..., name => value...)`. Dicts, and lists of dicts, go as jsonb."""

        def adapt(value, name=None):
            is_json = isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], dict))
            return Jsonb(value) if is_json or (name in JSON_ARGUMENTS and isinstance(value, list)) else value

        slots = ["%s"] * len(positional) + [f'"{name}" => %s' for name in named]
        values = [adapt(value) for value in positional] + [adapt(value, name) for name, value in named.items()]
        return self.rows(f"SELECT * FROM {function}({', '.join(slots)})", *values)

    def scalar(self, function, *positional, **named):
        ((only,),) = self.call(function, *positional, **named)
        return only

    def ingest(self, container, content, **named):
        return self.scalar("mem_ingest", container, content, **named)

    def add(self, container, content, **named):
        return self.scalar("mem_add", container, content, **named)

    def search(self, container, query, **named):
        return self.call("mem_search", container, query, **named)

    def found(self, container, query, **named):
        """The text of all hits, joined."""
        return "\n".join(hit.content for hit in self.search(container, query, **named))

    def current(self, container):
        """The text of the current memories, oldest first."""
        query = "SELECT content FROM memory.memories WHERE container = %s ORDER BY said_at, content"
        return self.column(query, container)


@contextlib.contextmanager
def refused(sqlstate=None, match=""):
    """Expects a deliberate error: one with a hint, and never the internal XX000."""
    with pytest.raises(psycopg.Error, match=match or None) as caught:
        yield caught
    error = caught.value
    assert error.sqlstate not in (None, "XX000"), error
    assert sqlstate in (None, error.sqlstate), f"{error.sqlstate}: {error}"
    assert error.diag.message_hint, f"no hint: {error}"


def eventually(probe, seconds=60):
    """Polls until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result
