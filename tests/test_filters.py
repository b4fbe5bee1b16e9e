"""Metadata filters."""

import pytest
from client import refused
from psycopg.types.json import Jsonb
from support import BAD_VALUE, OVER_LIMIT

NOTES = {
    "a": {"team": "Red", "size": 1, "open": True, "tags": ["x", "y"], "v.1": "dot", "at": "2026-03-01"},
    "b": {
        "team": "red",
        "size": 2.5,
        "open": False,
        "tags": ["y"],
        "v": {"1": "dot"},
        "at": "2026-03-01T23:30:00-02:00",
    },
    "c": {"team": "50% blue", "size": 10, "open": True, "tags": [], "at": "soon"},
}


def where(field, operator, value, **more):
    return {"field": field, "operator": operator, "value": value, **more}


def group(operator, *operands):
    return {"operator": operator, "operands": list(operands)}


def nested(levels):
    return where("size", "eq", 1) if levels == 0 else group("and", nested(levels - 1))


MATCHES = [
    ({}, "abc"),
    ({"team": "red"}, "b"),
    ({"open": True, "size": 10}, "c"),
    ({"absent": "x"}, ""),
    (where("any key's name!", "eq", "x"), ""),
    ({"team": "red' OR 1=1 --"}, ""),
    (where("team", "eq", "red"), "b"),
    (where("team", "eq", "RED", caseSensitive=False), "ab"),
    (where("team", "neq", "red"), "ac"),
    (where("size", "eq", 1.0), "a"),
    (where("open", "eq", False), "b"),
    (where("size", "gt", 2.5), "c"),
    (where("size", "gte", 2.5), "bc"),
    (where("size", "lt", 2.5), "a"),
    (where("size", "lte", 2.5), "ab"),
    (where("team", "gt", 0), ""),
    (where("team", "in", ["red", "50% blue"]), "bc"),
    (where("team", "in", ["RED"], caseSensitive=False), "ab"),
    (where("size", "in", [1.0, "10", True]), "a"),
    (where("team", "in", []), ""),
    (where("team", "notIn", ["red"]), "ac"),
    (where("absent", "notIn", ["x"]), "abc"),
    (where("at", "gte", "2026-03-01"), "ab"),
    (where("at", "gt", "2026-03-01"), "b"),
    (where("at", "lte", "2026-03-02"), "ab"),
    (where("at", "lt", "2026-03-02"), "a"),
    (where("at", "lt", "2026-03-02T02:30:00+01:00"), "a"),
    (where("at", "lte", "2026-03-02 01:30:00+00"), "ab"),
    (where("size", "gt", "1970-01-01"), ""),
    (where("team", "contains", "Re"), "a"),
    (where("team", "contains", "RE", caseSensitive=False), "ab"),
    (where("team", "contains", "%"), "c"),
    (where("team", "notContains", "ed"), "c"),
    (where("tags", "arrayContains", "y"), "ab"),
    (where("tags", "arrayNotContains", "x"), "bc"),
    (where("v.1", "eq", "dot"), "a"),
    (group("and", where("open", "eq", True), where("size", "gt", 1)), "c"),
    (group("or", where("size", "eq", 10), group("and", where("size", "lt", 5), where("open", "eq", True))), "ac"),
    (nested(7), "a"),
    (group("or", *(where("size", "eq", size) for size in range(200))), "ac"),
]
MALFORMED = [
    [],
    "team",
    where("team", "like", "r"),
    where("size", "gt", "1"),
    where("at", "gt", "01/02/2026"),
    where("at", "gt", "2026-02-30"),
    where("team", "in", "red"),
    where("team", "in", [["red"]]),
    where("team", "contains", 1),
    where("team", "eq", None),
    where("team", "eq", ["red"]),
    where("team", "eq", "red", colour=1),
    {"field": "team", "operator": "eq"},
    group("and"),
    group("xor", where("size", "eq", 1)),
    group("and", 3),
    {"AND": [{"key": "team", "value": "red"}]},
]


@pytest.mark.parametrize("mode", ["memories", "documents", "hybrid"])
def test_filters_select_by_metadata(db, box, mode):
    texts = ["Nadia likes jazz.", "Omar owns a canoe.", "The door is red."]
    for text, (name, metadata) in zip(texts, NOTES.items(), strict=True):
        db.ingest(box, text, custom_id=name, metadata=metadata)
    for condition, expected in MATCHES:
        hits = db.search(box, "jazz canoe door", mode=mode, filter=condition)
        assert "".join(sorted(hit.custom_id for hit in hits)) == expected, condition


@pytest.mark.parametrize("condition", MALFORMED, ids=str)
def test_malformed_filter_is_refused_even_with_nothing_to_search(db, box, condition):
    with refused(BAD_VALUE):
        db.search(box, "jazz", filter=Jsonb(condition))


@pytest.mark.parametrize(
    "condition",
    [nested(9), group("or", *[where("size", "eq", 1)] * 201), where("size", "in", list(range(1001)))],
    ids=["deep", "wide", "long"],
)
def test_oversized_filter_is_refused(db, box, condition):
    with refused(OVER_LIMIT):
        db.search(box, "jazz", filter=condition)


def test_selective_filter_and_large_k_get_full_results(db, box):
    near = [{"content": f"Invoice {number} was paid.", "metadata": {"shelf": "near"}} for number in range(300)]
    far = [{"content": f"Heron {number} flew off.", "metadata": {"shelf": "far"}} for number in range(10)]
    db.call("mem_ingest_batch", box, [{**item, "extract_facts": False} for item in near + far])
    assert [hit.metadata for hit in db.search(box, "paid invoice", filter={"shelf": "far"})] == [{"shelf": "far"}] * 10
    assert len({hit.id for hit in db.search(box, "paid invoice", k=1000)}) == 310


def test_retired_versions_do_not_crowd_out_current_ones(db, box):
    db.run("SELECT mem_add(%s, 'Build ' || n || ' is green.', key => 'build') FROM generate_series(1, 60) n", box)
    db.add(box, "Omar owns a canoe.")
    assert [hit.content for hit in db.search(box, "green build", k=2)] == ["Build 60 is green.", "Omar owns a canoe."]


def test_filter_does_not_uncover_a_superseded_version(db, box):
    db.ingest(box, "I live in Leeds.", said_at="2025-01-10", metadata={"year": "old"})
    db.ingest(box, "I moved to Ghent.", said_at="2025-02-10", metadata={"year": "new"})
    assert "Leeds" not in db.found(box, "where do I live?", filter={"year": "old"})


def test_a_hit_shows_the_source_that_passed_the_filter(db, box):
    for name in "ab":
        db.ingest(box, "I live in Leeds.", custom_id=name, metadata={"user": name})
    for name in "ab":
        (hit,) = db.search(box, "where do I live?", mode="memories", filter={"user": name})
        assert (hit.custom_id, hit.metadata) == (name, {"user": name})
