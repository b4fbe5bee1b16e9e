"""mem_profile, mem_context, mem_explain and the recall log."""

import pytest
from support import clock, configure, say, view


def sections(db, box):
    return {(row.section, row.id) for row in db.call("mem_profile", box)}


def explain(db, box, query, row_id, **options):
    (row,) = db.call("mem_explain", box, query, row_id, options=options)
    return row


def test_recalls_are_not_logged_by_default(db, box):
    db.add(box, "The door is red.")
    db.search(box, "door")
    assert view(db, "recalls", box) == []


def test_recall_log_keeps_what_a_search_returned(db, box):
    configure(db, box, log_recalls=True)
    say(db, box, "I live in Leeds.", "I play the cello.")
    start = clock(db)
    hits = db.search(box, "cello", options={"request_id": "req-1"})
    (recall,) = view(db, "recalls", box)
    assert (recall.function, recall.query, recall.request_id) == ("mem_search", "cello", "req-1")
    assert recall.ids == [hit.id for hit in hits]
    assert recall.scores == pytest.approx([hit.score for hit in hits])
    assert start <= recall.at <= clock(db)
