"""Memories that more than one test file needs."""


def infer(sql, container):
    """Gives the container one inference to review, and returns its row in the queue."""
    outings = ["I went hiking in the Alps.", "I bought new hiking boots.", "I hiked up Snowdon with Tom."]
    for month, text in enumerate(outings, 1):
        sql.ingest(container, text, said_at=f"2026-{month:02}-10", speaker="Nadia")
    sql.call("mem_evolve", container)
    (guess,) = sql.call("mem_inferred", container)
    return guess
