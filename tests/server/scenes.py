"""Memories that more than one test file needs."""

from support import SET_VERDICT


def infer(sql, container):
    """Gives the container one inference to review, and returns its row in the queue."""
    outings = ["I went hiking in the Alps.", "I bought new hiking boots.", "I hiked up Snowdon with Tom."]
    for month, text in enumerate(outings, 1):
        sql.ingest(container, text, said_at=f"2026-{month:02}-10", speaker="Nadia")
    sql.call("mem_evolve", container)
    (guess,) = sql.call("mem_inferred", container)
    return guess


def contest(sql, admin, container, old="The team's mascot is a heron.", new="The team keeps an otter in the pond."):
    """Gives the container a memory that a later one probably updates, and returns their ids."""
    older = sql.add(container, old, said_at="2025-01-10")
    newer = sql.add(container, new, said_at="2025-02-10")
    admin.run(SET_VERDICT, older, False, container, newer)
    return older, newer


def many_notes(sql, admin, container, count):
    """Copies of one stored row, an hour apart, because embedding this many would take most of a minute."""
    sql.add(container, "Note 0")
    admin.run(
        """INSERT INTO memory_store.memories
           SELECT copy.* FROM memory_store.memories m, generate_series(1, %s - 1) n, md5(n::text) AS hash,
               jsonb_populate_record(m, jsonb_build_object(
                   'id', hash, 'root_id', hash, 'ord', n, 'content', 'Note ' || n,
                   'said_at', m.said_at - n * interval '1 hour', 'valid_from', m.said_at - n * interval '1 hour')) copy
           WHERE m.container = %s""",
        count,
        container,
    )
