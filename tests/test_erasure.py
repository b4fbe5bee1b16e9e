"""Erased text is in no table, and does not come back."""

import pytest
from client import refused
from support import (
    FEB,
    JAN,
    NOT_FOUND,
    as_stored,
    clock,
    configure,
    converse,
    default_reads,
    install,
    now_true,
    say,
    snapshot,
    stored,
    user,
    view,
)

SECRET = "My doctor is called Zorblatt."
TABLES = """SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind = 'r' AND n.nspname NOT IN ('pg_catalog', 'information_schema')"""


def traces(server, owner, word):
    """The tables, dump and statistics that hold the word, as text or as bytes."""
    places = {"dump": server.tool("pg_dump", owner.url).stdout}
    for table in [*owner.column(TABLES), "pg_statistic"]:
        places[table] = "\n".join(owner.column(f"SELECT t::text FROM {table} t"))
    spellings = [word.lower(), word.encode().hex(), word.lower().encode().hex()]
    return [place for place, text in places.items() if any(spelling in text.lower() for spelling in spellings)]


ERASERS = {
    "memory": lambda db, memory, documents: db.call("mem_erase", "c", memory),
    "topic": lambda db, memory, documents: db.call("mem_erase_matching", "c", "Zorblatt", dry_run=False),
    "container": lambda db, memory, documents: db.call("mem_erase_container", "c"),
    "documents": lambda db, memory, documents: [db.call("mem_erase", "c", document) for document in documents],
}


@pytest.mark.parametrize("what", ERASERS)
def test_erased_word_is_in_no_table_dump_or_statistic(server, connect, new_database, what):
    owner = install(connect, new_database)
    owner.run("SELECT mem_grant('app', 'c', 'admin')")
    db = connect("app", owner.connection.info.dbname)
    configure(db, "c", log_recalls=True)
    documents = [
        db.ingest("c", f"I play the cello. {SECRET}", said_at=JAN),
        converse(db, "c", user(SECRET), user("I own a canoe."), said_at=FEB),
    ]
    memory = stored(db, "c", "Zorblatt").id
    db.search("c", "who is Zorblatt?")
    db.call("mem_forget", "c", memory)
    db.call("mem_restore", "c", memory)
    db.ingest("c", "My doctor is called Okafor now.")
    owner.run("ANALYZE")
    assert "dump" in traces(server, owner, "Zorblat")
    ERASERS[what](db, memory, documents)
    assert traces(server, owner, "Zorblat") == []


def test_erasing_a_topic_clears_keys_reasons_and_metadata(server, connect, new_database):
    db = install(connect, new_database)
    memory = db.add("c", "Zorblatt owes me money.", key="Zorblatt debt", metadata={"who": "Zorblatt"})
    db.call("mem_patch", "c", memory, "Zorblatt paid me back.")
    db.call("mem_forget_matching", "c", "Zorblatt", dry_run=False, reason="Zorblatt asked")
    db.ingest("c", "Where does Zorblatt live?", custom_id="chat")
    db.ingest("c", "Where is the station?", custom_id="chat", on_conflict="replace")
    db.run("ANALYZE")
    db.call("mem_erase_matching", "c", "Zorblatt", dry_run=False)
    assert traces(server, db, "Zorblat") == []


def test_erasing_a_memory_takes_all_its_versions_and_redacts_its_sources(db, box):
    say(db, box, "I live in Leeds. I play the cello.", "I live in Ghent.")
    before = clock(db)
    gone = db.call("mem_erase", box, stored(db, box, "Ghent").id)
    assert "memory" in {row.kind for row in gone} and not any(row.content for row in gone)
    everything = str(snapshot(db, box))
    assert "Leeds" not in everything and "Ghent" not in everything
    assert "I play the cello." in as_stored(db, box) and "cello" in db.found(box, "cello", mode="documents")
    for named in ({"as_of": JAN}, {"known_at": before}, {"include_forgotten": True}, {"mode": "documents"}):
        assert "Leeds" not in db.found(box, "Leeds", **named)


def test_redacted_passage_no_longer_answers_to_the_erased_words(db, box):
    db.ingest(box, "I have chronic asthma. Could you send the brochure?")
    db.call("mem_erase", box, stored(db, box, "asthma").id)
    assert db.search(box, "chronic asthma", mode="documents", min_score=0.3) == []


def test_neighbouring_spans_still_mask_after_a_redaction(db, box):
    db.ingest(box, f"{SECRET} I live in Leeds. I play the cello.", said_at=JAN)
    db.call("mem_erase", box, stored(db, box, "Zorblatt").id)
    db.call("mem_forget", box, stored(db, box, "Leeds").id)
    found = db.found(box, "cello", mode="documents")
    assert "I play the cello." in found and "Leeds" not in found


def test_erased_memory_cannot_be_restored(db, box):
    memory = db.add(box, SECRET)
    db.call("mem_erase", box, memory)
    with refused(NOT_FOUND):
        db.call("mem_restore", box, memory)


def test_erasing_a_document_spares_a_memory_with_another_source(db, box):
    first, second = say(db, box, "I work for Maersk. I have asthma.", "I work at Maersk.")
    db.call("mem_erase", box, first)
    (row,) = view(db, "versions", box)
    assert (row.document_id, row.source_count, row.is_latest) == (second, 1, True)
    assert "at Maersk" in row.content
    assert [row.id for row in view(db, "documents", box)] == [second]


@pytest.mark.parametrize("how", ["erase", "replace"])
def test_a_removed_document_was_never_said(db, box, how):
    _, second = say(db, box, "I live in Leeds.", "I live in Ghent.")
    db.call("mem_erase", box, second) if how == "erase" else db.call("mem_patch", box, second, "I keep bees.")
    reads = default_reads(db, box, "where do I live?")
    assert "Leeds" in now_true(db, box) and "Ghent" not in reads and stored(db, box, "Leeds").valid_until is None
    assert db.call("mem_check", box) == []


def test_what_comes_back_still_yields_to_what_was_said_since(db, box):
    _, second, _ = say(db, box, "I work at Maersk.", "I no longer work at Maersk.", "I work at Nokia.")
    db.call("mem_erase", box, second)
    assert db.current(box) == [stored(db, box, "Nokia").content]


def test_erasing_the_head_as_a_topic_does_not_revive_its_parent(db, box):
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    db.call("mem_erase_matching", box, "Ghent", dry_run=False)
    assert "Leeds" not in default_reads(db, box, "where do I live?")
    db.ingest(box, "I live in Porto.", said_at="2024-01-01")
    assert db.current(box) == []


@pytest.mark.parametrize(
    "resend",
    [
        {"custom_id": "chat"},
        {"custom_id": "chat", "on_conflict": "replace"},
        {"custom_id": "copy", "said_at": JAN},
    ],
    ids=str,
)
def test_resending_does_not_bring_erased_words_back(db, box, resend):
    db.ingest(box, f"I play the cello. {SECRET}", custom_id="chat", said_at=JAN)
    db.call("mem_erase", box, stored(db, box, "Zorblatt").id)
    db.ingest(box, f"I play the cello. {SECRET} I own a canoe.", **resend)
    assert "Zorblatt" not in str(snapshot(db, box))
    assert "canoe" in now_true(db, box) and "cello" in now_true(db, box)


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("target", ["memory", "document"])
def test_resending_a_conversation_does_not_bring_erased_words_back(db, box, target, with_ids):
    texts = [SECRET, "I play the cello.", "I own a canoe."]
    messages = [user(text, id=str(number)) if with_ids else user(text) for number, text in enumerate(texts)]
    document = converse(db, box, *messages[:2], custom_id="chat")
    db.call("mem_erase", box, document if target == "document" else stored(db, box, "Zorblatt").id)
    converse(db, box, *messages, custom_id="chat")
    assert "Zorblatt" not in str(snapshot(db, box))
    assert "canoe" in now_true(db, box)


def test_erase_matching_previews_by_default(db, box):
    db.ingest(box, f"{SECRET} I play the cello.")
    before = snapshot(db, box)
    assert any("Zorblatt" in row.content for row in db.call("mem_erase_matching", box, "Zorblatt"))
    assert snapshot(db, box) == before


def test_erase_matching_reaches_every_state(db, box):
    say(db, box, "Ottilie lives in Reno.", "Ottilie lives in Tulsa.", "Ottilie has an exam tomorrow.", "Is Ottilie in?")
    db.call("mem_forget", box, db.add(box, "Ottilie likes jazz."))
    db.add(box, "Omar likes jazz.")
    gone = db.call("mem_erase_matching", box, "Ottilie", dry_run=False)
    assert gone and not any(row.content for row in gone)
    assert "Ottilie" not in str(snapshot(db, box))
    assert db.current(box) == ["Omar likes jazz."]


def test_erase_matching_has_no_cap(db, box):
    db.run(
        "SELECT mem_add(%s, 'Ottilie ' || n, key => n::text, embedding => (SELECT mem_embed('Ottilie')))"
        " FROM generate_series(1, 510) n",
        box,
    )
    assert len(db.current(box)) == 510
    db.call("mem_erase_matching", box, "Ottilie", dry_run=False)
    assert view(db, "versions", box) == []


def test_erasing_a_container_empties_it_and_no_other(db, box):
    for container in (box, f"{box}b"):
        say(db, container, "I live in Leeds.", "I live in Ghent.")
    neighbour = snapshot(db, f"{box}b")
    assert db.search(box, "Ghent")
    assert "container" in {row.kind for row in db.call("mem_erase_container", box)}
    assert not any(snapshot(db, box).values())
    assert snapshot(db, f"{box}b") == neighbour
    db.ingest(box, "I play the cello.")
    assert [hit.content for hit in db.search(box, "Ghent cello")] == db.current(box)


def test_erasure_is_part_of_the_transaction(db, box):
    db.ingest(box, SECRET)
    before = snapshot(db, box)
    db.run("BEGIN")
    db.call("mem_erase_container", box)
    db.run("ROLLBACK")
    assert snapshot(db, box) == before and "Zorblatt" in db.found(box, "doctor")


def test_erasing_a_person_spares_words_that_begin_alike(db, box):
    db.ingest(box, "Tom lives in Hull. I grow tomatoes.")
    db.call("mem_erase_matching", box, "Tom", dry_run=False)
    assert "Hull" not in as_stored(db, box) and "tomatoes" in now_true(db, box)


def test_erasing_a_person_takes_their_turns_and_notes_about_them(db, box):
    turn = user("Could you book a table? I like oysters.", name="Ottilie")
    converse(db, box, turn, metadata={"with": "Ottilie"}, context="A chat with Ottilie")
    db.call("mem_erase_matching", box, "Ottilie", dry_run=False)
    assert not any(word in str(snapshot(db, box)) for word in ("Ottilie", "oysters", "book a table"))
