"""Bytes on disk, indexes included."""

from bench.speed import corpus
from bench.speed.stage import SUPERUSER, Stage, sql
from bench.speed.timing import show

LARGEST_TABLES = 5
COUNTS = """
SELECT (SELECT count(*) FROM memory.versions) AS memories, (SELECT count(*) FROM memory.chunks) AS chunks
"""


def measure(stage: Stage) -> None:
    for name, database in [("LoCoMo", corpus.locomo(stage)), ("the sized containers", corpus.sized(stage))]:
        with stage.connect(database, SUPERUSER) as admin:
            tables = admin.execute(sql("stored_bytes")).fetchall()
            memories, chunks = admin.execute(COUNTS).fetchall()[0]
            baseline = admin.execute("SELECT pg_total_relation_size(to_regclass('baseline')) AS bytes").fetchall()[0]
        total, rows = sum(table.bytes for table in tables), memories + chunks
        show(name, f"{total / 1e6:.1f} MB for {memories:,} memories and {chunks:,} chunks")
        show("  bytes per memory, and per row of either kind", f"{total / memories:,.0f} and {total / rows:,.0f}")
        show("  of those per row", ", ".join(f"{t.name} {t.bytes / rows:,.0f}" for t in tables[:LARGEST_TABLES]))
        if baseline.bytes:
            show("  the baseline's bytes per row", f"{baseline.bytes / rows:,.0f}")
