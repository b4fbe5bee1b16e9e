"""Bad input gets a SQLSTATE and a hint, and changes nothing."""

import pytest
from client import refused
from psycopg.types.json import Jsonb
from support import (
    BAD_VALUE,
    FEB,
    JAN,
    NOT_FOUND,
    NULL_ARGUMENT,
    ON_CITUS,
    OVER_LIMIT,
    STALE,
    UNKNOWN_ID,
    axis,
    snapshot,
    user,
)

TEXT = "The gate is shut."
REQUIRED = {
    "mem_ingest": [TEXT],
    "mem_ingest_messages": [[user(TEXT)]],
    "mem_ingest_batch": [[{"content": TEXT}]],
    "mem_add": [TEXT],
    "mem_patch": [UNKNOWN_ID],
    "mem_undo": [UNKNOWN_ID],
    "mem_search": ["gate"],
    "mem_context": ["gate"],
    "mem_explain": ["gate", UNKNOWN_ID],
    "mem_profile": [],
    "mem_history": [UNKNOWN_ID],
    "mem_forget_matching": ["gate"],
    "mem_restore": [UNKNOWN_ID],
    "mem_erase": [UNKNOWN_ID],
    "mem_erase_matching": ["gate"],
    "mem_erase_container": [],
}


@pytest.fixture
def untouched(db, box):
    """A container with one memory, which must be the same after the test."""
    db.add(box, "The door is red.", embedding=axis(0))
    before = snapshot(db, box)
    yield box
    assert snapshot(db, box) == before


def test_null_in_a_required_argument(db, untouched):
    for function, rest in REQUIRED.items():
        arguments = [untouched, *rest]
        named = {"content": TEXT} if function == "mem_patch" else {}
        for position in range(len(arguments) - (function in ("mem_explain", "mem_context"))):
            with refused(NULL_ARGUMENT):
                db.call(function, *arguments[:position], None, *arguments[position + 1 :], **named)


def test_null_in_other_functions(admin, box):
    for call in [
        ("mem_embed", None),
        ("mem_configure", box, None),
        ("mem_grant", None, box),
        ("mem_revoke", "app", None),
    ]:
        with refused(NULL_ARGUMENT):
            admin.call(*call)


@pytest.mark.parametrize(
    "function", ["mem_ingest", "mem_add", "mem_search", "mem_forget_matching", "mem_erase_matching"]
)
def test_empty_text(db, untouched, function):
    for text in ("", " \n\t"):
        with refused(BAD_VALUE):
            db.call(function, untouched, text)


@pytest.mark.parametrize(
    "function", ["mem_ingest", "mem_ingest_messages", "mem_add", "mem_search", "mem_context", "mem_profile"]
)
def test_unknown_option_is_named(db, untouched, function):
    with refused(BAD_VALUE, "colour"):
        db.call(function, untouched, *REQUIRED[function], options={"colour": 1})
    with refused(BAD_VALUE):
        db.call(function, untouched, *REQUIRED[function], options=[1])


@pytest.mark.parametrize(
    ("function", "argument", "value"),
    [
        ("mem_ingest", "importance", "huge"),
        ("mem_ingest", "on_conflict", "merge"),
        ("mem_add", "importance", "huge"),
        ("mem_search", "mode", "fuzzy"),
        ("mem_search", "k", -3),
        ("mem_search", "min_score", 1.5),
        ("mem_context", "max_tokens", -3),
        ("mem_forget_matching", "max_forget", -3),
    ],
)
def test_bad_value_is_named(db, untouched, function, argument, value):
    with refused(BAD_VALUE, str(value)):
        db.call(function, untouched, *REQUIRED[function], **{argument: value})


@pytest.mark.parametrize(
    ("function", "named"),
    [
        ("mem_ingest", {"metadata": [1]}),
        ("mem_ingest", {"said_at": "infinity"}),
        ("mem_add", {"said_at": "-infinity"}),
        ("mem_add", {"event_at": FEB, "event_until": JAN}),
        ("mem_search", {"min_score": float("nan")}),
        ("mem_context", {"options": {"k": "many"}}),
        ("mem_context", {"options": {"as_of": "soon"}}),
    ],
    ids=str,
)
def test_senseless_value(db, untouched, function, named):
    with refused(BAD_VALUE):
        db.call(function, untouched, *REQUIRED[function], **named)


@pytest.mark.parametrize(
    "messages",
    [
        [],
        user(TEXT),
        [TEXT],
        [{"role": "user"}],
        [user(7)],
        [user(TEXT, at="soon")],
        [{"role": "assistant", "contnet": TEXT}],
    ],
    ids=str,
)
def test_malformed_messages(db, untouched, messages):
    with refused(BAD_VALUE):
        db.call("mem_ingest_messages", untouched, Jsonb(messages))


@pytest.mark.parametrize("function", ["mem_add", "mem_search"])
def test_zero_or_wrong_size_vector(db, untouched, function):
    with refused(BAD_VALUE):
        db.call(function, untouched, TEXT, embedding=str([0] * 384))
    with refused(BAD_VALUE) as caught:
        db.call(function, untouched, TEXT, embedding=axis(0, size=768))
    assert "768" in str(caught.value) and "384" in str(caught.value)


@pytest.mark.parametrize(
    "call",
    [
        ("mem_patch", UNKNOWN_ID, TEXT),
        ("mem_explain", "door", UNKNOWN_ID),
        *((name, UNKNOWN_ID) for name in ("mem_undo", "mem_history", "mem_forget", "mem_restore", "mem_erase")),
    ],
    ids=lambda call: call[0],
)
def test_unknown_id_is_named(db, untouched, call):
    with refused(NOT_FOUND, UNKNOWN_ID):
        db.call(call[0], untouched, *call[1:])


@pytest.mark.parametrize(
    "call",
    [
        "mem_ingest(%s, repeat('a ', 5 * 1024 * 1024 + 1))",
        "mem_ingest_messages(%s, (SELECT jsonb_agg(jsonb_build_object('role', 'user', 'content', text))"
        " FROM generate_series(1, 2), repeat('a ', 3000000) text))",
        "mem_add(%s, repeat('a', 10001))",
        "mem_search(%s, repeat('a', 100001))",
        "mem_search(%s, 'door', 1001)",
        "mem_search(%s, 'door', 9223372036854775807)",
        "mem_forget_matching(%s, 'door', false, 501)",
    ],
    ids=lambda call: call[:44],
)
def test_over_a_limit(db, untouched, call):
    with refused(OVER_LIMIT) as caught:
        db.run(f"SELECT {call}", untouched)
    assert len(str(caught.value)) < 2000


def test_limits_count_characters_and_include_the_limit(db, box):
    memory = db.add(box, "é" * 10_000)
    assert len(db.search(box, "é" * 100_000, k=1000)) == 1
    with refused(OVER_LIMIT):
        db.call("mem_patch", box, memory, "é" * 10_001)


def test_container_name_is_1_to_255_bytes(admin):
    with refused(BAD_VALUE):
        admin.add("", TEXT)
    with refused(OVER_LIMIT):
        admin.add("é" * 128, TEXT)


def test_one_endless_sentence_is_stored_within_the_memory_limit(db, box):
    db.ingest(box, "I collect " + "stamps coins " * 900)
    assert db.search(box, "stamps")
    assert all(len(text) <= 10_000 for text in db.current(box))


def test_long_identifier_is_refused_but_a_long_word_is_stored(db, box):
    noise = db.value("SELECT string_agg(md5(n::text), '') FROM generate_series(1, 300) n")
    for function, argument in [("mem_ingest", "custom_id"), ("mem_add", "key")]:
        with refused(OVER_LIMIT):
            db.call(function, box, TEXT, **{argument: noise})
    assert db.scalar("mem_text", box, db.ingest(box, noise)) == noise
    db.add(box, noise)
    assert db.search(box, noise)


DROPPING = """
ALTER EXTENSION memory DROP FUNCTION mem_settings;
CREATE FUNCTION drop_it(is_due boolean) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF is_due THEN DROP FUNCTION mem_settings; END IF;
    RETURN true;
END $$"""


@pytest.mark.parametrize(
    "row", [1, pytest.param(2, marks=pytest.mark.skipif(not ON_CITUS, reason="only Citus looks again"))]
)
def test_a_function_that_is_dropped_during_its_statement_is_an_error_and_no_crash(admin, box, row):
    with admin.connection.transaction(force_rollback=True):
        admin.run(DROPPING)
        with refused(STALE, "dropped"):
            admin.run("SELECT drop_it(n = %s), mem_settings(%s) FROM generate_series(1, 2) n", row, box)
    assert admin.scalar("mem_settings", box)
