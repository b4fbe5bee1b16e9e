"""Documents and conversations go in, whole, and come back as they were sent."""

import pytest
from client import refused
from support import (
    BAD_VALUE,
    FEB,
    JAN,
    MAR,
    as_stored,
    assistant,
    converse,
    now_true,
    snapshot,
    stored,
    user,
    utc,
    view,
)

HOME, JOB, PET = "I live in Leeds.", "I work at Maersk.", "My dog is called Biscuit."


def said(db, box):
    return sorted(row.content for row in view(db, "messages", box))


def source_counts(db, box):
    return [row.source_count for row in view(db, "memories", box)]


def test_first_write_makes_the_container(db, box):
    assert view(db, "containers", box) == []
    db.ingest(box, HOME)
    assert len(view(db, "containers", box)) == 1


def test_document_is_stored_word_for_word(db, box):
    text = 'It\'s a "test" \\ with 100% odd\ttext; DROP TABLE x; -- $1 {a} 🙂\n\nSecond paragraph.'
    document = db.ingest(box, text, custom_id="note")
    (row,) = view(db, "documents", box)
    assert (row.id, row.custom_id, row.content) == (document, "note", text)


def test_memory_carries_what_its_document_was_given(db, box):
    document = db.ingest(box, HOME, said_at=JAN, source="crm", importance="high", metadata={"team": "red"})
    (row,) = view(db, "memories", box)
    assert (row.document_id, row.said_at, row.source, row.importance) == (document, utc(JAN), "crm", "high")
    assert row.metadata == {"team": "red"}
    assert (row.root_id, row.parent_id, row.version, row.source_count) == (row.id, None, 1, 1)
    assert len(view(db, "sources", box)) == 1


def test_null_optional_arguments_mean_their_defaults(db, box):
    optional = "custom_id said_at speaker source importance metadata context extract_facts on_conflict options"
    db.ingest(box, HOME, **dict.fromkeys(optional.split()))
    (row,) = view(db, "memories", box)
    assert (row.importance, row.metadata) == ("medium", {})
    assert row.said_at is not None


def test_write_is_searchable_in_its_transaction_and_goes_with_a_rollback(db, connect, box):
    db.run("BEGIN")
    db.ingest(box, HOME)
    assert "Leeds" in db.found(box, "where do I live?")
    assert connect().search(box, "where do I live?") == []
    db.run("ROLLBACK")
    assert db.search(box, "where do I live?") == []
    assert not any(snapshot(db, box).values())


def test_rollback_to_a_savepoint_brings_the_old_fact_back(db, box):
    db.run("BEGIN")
    db.ingest(box, HOME, said_at=JAN)
    db.run("SAVEPOINT before_move")
    db.ingest(box, "I moved to Ghent.", said_at=FEB)
    assert "Ghent" in db.found(box, "where do I live?")
    db.run("ROLLBACK TO before_move")
    found = db.found(box, "where do I live?")
    assert "Leeds" in found and "Ghent" not in found


def test_writes_in_one_statement_see_each_other(db, box):
    db.run(
        "SELECT mem_ingest(%s, text, said_at => at::timestamptz) FROM (VALUES (%s, %s), (%s, %s)) AS said (text, at)",
        *(box, HOME, JAN, "I moved to Ghent.", FEB),
    )
    (home,) = db.current(box)
    assert "Ghent" in home


def test_without_extraction_the_text_is_only_searchable(db, box):
    db.ingest(box, HOME, extract_facts=False)
    assert db.current(box) == []
    assert [(hit.hit, hit.content) for hit in db.search(box, "Leeds")] == [("chunk", HOME)]


def test_long_document_is_split_into_passages(db, box):
    filler = " ".join(f"Crate {number} was weighed and sent to the yard." for number in range(80))
    db.ingest(box, f"{filler} The spare key hangs behind the barometer.", extract_facts=False)
    assert len(view(db, "chunks", box)) > 1
    best = db.search(box, "where is the spare key?")[0]
    assert "barometer" in best.content and len(best.content) < len(filler)


def test_message_ids_names_and_times_reach_the_memory(db, box):
    converse(db, box, user(HOME, id="m1", name="Nadia", at=FEB), user(JOB, id="m2", name="Omar"), said_at=MAR)
    home, job = stored(db, box, "Leeds"), stored(db, box, "Maersk")
    assert (home.message_id, home.said_at) == ("m1", utc(FEB))
    assert (job.message_id, job.said_at) == ("m2", utc(MAR))
    assert "Nadia" in home.content and "Omar" in job.content
    assert db.search(box, "Maersk")[0].message_id == "m2"


def test_chunk_never_spans_two_messages(db, box):
    converse(db, box, user("Apples."), assistant("Pears."), user("Plums."))
    assert sorted(row.content for row in view(db, "chunks", box)) == ["Apples.", "Pears.", "Plums."]


def test_transcript_layout_becomes_messages(db, box):
    advice = "I live in the cloud, so I cannot visit."
    db.ingest(box, f"[role: user]\n{HOME}\n[user:end]\n\n[role: assistant]\n{advice}\n[assistant:end]")
    assert said(db, box) == sorted([HOME, advice])
    (home,) = db.current(box)
    assert "Leeds" in home
    assert "[role:" not in db.found(box, "role user Leeds")


def test_resent_transcript_turns_are_not_stored_twice(db, box):
    turns = [f"[role: user]\n{text}\n[user:end]" for text in (HOME, JOB, PET)]
    db.ingest(box, "\n\n".join(turns[:2]), custom_id="chat")
    db.ingest(box, "\n\n".join(turns[1:]), custom_id="chat")
    assert said(db, box) == sorted([HOME, JOB, PET])


APPENDS = {"new part": [PET], "whole text": [HOME, JOB, PET], "overlapping retry": [JOB, PET]}


@pytest.mark.parametrize("style", APPENDS)
def test_known_custom_id_appends_text(db, box, style):
    first = db.ingest(box, f"{HOME}\n{JOB}", custom_id="notes", said_at=JAN)
    assert db.ingest(box, "\n".join(APPENDS[style]), custom_id="notes", said_at=FEB) == first
    assert as_stored(db, box).split() == f"{HOME} {JOB} {PET}".split()
    assert source_counts(db, box) == [1, 1, 1]
    assert (stored(db, box, "Maersk").said_at, stored(db, box, "Biscuit").said_at) == (utc(JAN), utc(FEB))


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("style", APPENDS)
def test_known_custom_id_appends_messages(db, box, style, with_ids):
    def messages(texts):
        return [user(text, id=text[:8]) if with_ids else user(text) for text in texts]

    first = converse(db, box, *messages([HOME, JOB]), custom_id="chat")
    assert converse(db, box, *messages(APPENDS[style]), custom_id="chat") == first
    assert said(db, box) == sorted([HOME, JOB, PET])
    assert source_counts(db, box) == [1, 1, 1]


def test_exact_retry_adds_nothing(db, box):
    for _ in range(3):
        db.ingest(box, HOME, custom_id="notes")
    assert as_stored(db, box) == HOME
    assert source_counts(db, box) == [1]


def test_same_words_under_a_new_message_id_are_a_new_message(db, box):
    converse(db, box, user("Yes.", id="1"), custom_id="chat")
    converse(db, box, user("Yes.", id="2"), custom_id="chat")
    assert said(db, box) == ["Yes.", "Yes."]


def test_chance_overlap_of_a_few_letters_loses_nothing(db, box):
    db.ingest(box, "We flew to Oslo", custom_id="notes")
    db.ingest(box, "lots of snow fell", custom_id="notes")
    assert as_stored(db, box).split() == ["We", "flew", "to", "Oslo", "lots", "of", "snow", "fell"]


def test_custom_ids_belong_to_their_container(db, box):
    assert db.ingest(box, HOME, custom_id="notes") != db.ingest(f"{box}b", JOB, custom_id="notes")
    assert as_stored(db, box) == HOME


def test_replace_retires_what_rested_only_on_removed_text(db, box):
    document = db.ingest(box, f"{HOME} {PET}", custom_id="bio", said_at=JAN)
    home = stored(db, box, "Leeds")
    assert db.ingest(box, f"{HOME} {JOB}", custom_id="bio", said_at=FEB, on_conflict="replace") == document
    assert as_stored(db, box) == f"{HOME} {JOB}"
    assert "Maersk" in now_true(db, box) and "Biscuit" not in now_true(db, box)
    assert "Biscuit" not in db.found(box, "dog Biscuit") + db.found(box, "dog Biscuit", mode="documents")
    assert stored(db, box, "Leeds").id == home.id
    assert db.call("mem_history", box, stored(db, box, "Biscuit").id)


def test_replace_keeps_a_memory_that_has_another_source(db, box):
    db.ingest(box, PET, custom_id="bio")
    db.ingest(box, PET, custom_id="chat")
    db.ingest(box, JOB, custom_id="bio", on_conflict="replace")
    assert "Biscuit" in now_true(db, box)


def test_replacing_back_makes_the_fact_current_again(db, box):
    for text, at in [(PET, JAN), (JOB, FEB), (PET, MAR)]:
        db.ingest(box, text, custom_id="bio", said_at=at, on_conflict="replace")
    (pet,) = db.current(box)
    assert "Biscuit" in pet


def test_replace_works_on_messages(db, box):
    converse(db, box, user(HOME), user(PET), custom_id="chat")
    converse(db, box, user(JOB), custom_id="chat", on_conflict="replace")
    assert said(db, box) == [JOB]
    assert len(db.current(box)) == 1


def test_batch_takes_documents_and_conversations(db, box):
    items = [{"content": HOME, "custom_id": "a", "said_at": JAN}, {"messages": [user(JOB, id="m")], "source": "chat"}]
    results = db.call("mem_ingest_batch", box, items)
    home, job = stored(db, box, "Leeds"), stored(db, box, "Maersk")
    assert [(row.item, row.id, row.error) for row in results] == [
        (1, home.document_id, None),
        (2, job.document_id, None),
    ]
    assert (home.said_at, job.source, job.message_id) == (utc(JAN), "chat", "m")


@pytest.mark.parametrize(
    "bad",
    [
        {"content": ""},
        {},
        {"content": PET, "colour": "red"},
        {"content": PET, "said_at": "not a time"},
        {"content": PET, "importance": "huge"},
        {"content": PET, "messages": [user(PET)]},
        {"messages": [user(PET), {"role": "user"}]},
        7,
    ],
    ids=str,
)
def test_bad_batch_item_fails_alone(db, box, bad):
    results = db.call("mem_ingest_batch", box, [{"content": HOME}, bad, {"content": JOB}])
    assert [(row.item, row.id is None, row.error is None) for row in results] == [
        (1, False, True),
        (2, True, False),
        (3, False, True),
    ]
    assert len(view(db, "documents", box)) == len(db.current(box)) == 2


def test_batch_items_with_one_custom_id_append(db, box):
    first, second = db.call("mem_ingest_batch", box, [{"content": text, "custom_id": "a"} for text in (HOME, JOB)])
    assert first.id == second.id
    assert len(db.current(box)) == 2


def test_batch_must_be_an_array(db, box):
    with refused(BAD_VALUE):
        db.call("mem_ingest_batch", box, {"content": HOME})


@pytest.mark.parametrize("tag", ["memory-context", "supermemory-context"])
def test_text_in_context_tags_is_dropped(db, box, tag):
    db.ingest(box, f"<{tag}>\n{HOME}\n</{tag}>\n{JOB}")
    assert "Leeds" not in as_stored(db, box) + now_true(db, box)
    assert "Maersk" in now_true(db, box)


def test_feeding_context_back_adds_no_memory_and_no_strength(db, box):
    db.ingest(box, f"{HOME} {PET}")
    before = {row.id: row for row in view(db, "memories", box)}
    context = db.scalar("mem_context", box, "home and pets", options={"record_use": False})
    assert "Leeds" in context
    for turn in range(50):
        converse(db, box, user(f"{context}\nThanks!", id=str(turn)), custom_id="chat")
    after = view(db, "versions", box)
    assert {row.id for row in after} == set(before)
    assert all(row.source_count == 1 and row.strength <= before[row.id].strength for row in after)


@pytest.mark.parametrize("suffix", ["名前 🙂", "o'brien\"; --", "50%_\\", "x" * 247])
def test_container_name_is_any_text(db, box, suffix):
    db.ingest(box + suffix, HOME)
    assert [hit.container for hit in db.search(box + suffix, "Leeds")] == [box + suffix]


def test_tenants_written_in_turn_stay_apart(db, box):
    other = f"{box}b"
    db.ingest(box, "Sam lives in Reno.", said_at=JAN)
    db.ingest(other, "Sam lives in Tulsa.", said_at=FEB)
    db.ingest(box, "Sam works at Nokia.", said_at=MAR)
    assert "Reno" in db.found(box, "Sam") and "Tulsa" not in db.found(box, "Sam Tulsa")
    assert [hit.content for hit in db.search(other, "Sam Reno Nokia")] == db.current(other)
