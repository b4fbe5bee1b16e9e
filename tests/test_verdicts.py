"""Verdicts are made once and stored. A likely one leaves the older memory contested."""

import pytest
from client import refused
from psycopg.types.json import Jsonb
from support import APR, FEB, JAN, MAR, SET_VERDICT, WRONG_STATE, configure, profile_text, say, stored, version, view

OLD, NEW = "The team's mascot is a heron.", "The team keeps an otter in the pond."


@pytest.fixture(autouse=True)
def sound_afterwards(db, box):
    yield
    assert db.call("mem_check", box) == []


def chains(db, box):
    query = """SELECT content, version, is_latest, valid_until, reason, judged_by FROM memory.versions
               WHERE container = %s AND content ~ 'collect' ORDER BY said_at"""
    return db.rows(query, box)


def replay_everything(db, box, documents):
    for importance in ("high", "medium"):
        for document in documents:
            db.call("mem_patch", box, document, changes={"importance": importance})


@pytest.mark.parametrize(("before", "after"), [(["collect"], None), (None, ["collect"])], ids=["laxer", "stricter"])
def test_replacing_the_judge_changes_no_stored_chain(db, box, before, after):
    configure(db, box, single_valued=before)
    documents = say(db, box, *(f"I collect {things}." for things in ("stamps", "coins", "maps")))
    judged = chains(db, box)
    assert sum(row.is_latest for row in judged) == (1 if before else 3)

    configure(db, box, single_valued=after)
    replay_everything(db, box, documents)
    assert chains(db, box) == judged
    db.run("SELECT mem_import(%s, ARRAY(SELECT mem_export(%s)))", f"{box}b", box)
    replay_everything(db, f"{box}b", documents)
    assert chains(db, f"{box}b") == judged


def test_an_export_of_version_1_gets_its_verdicts_from_its_chains(db, box):
    configure(db, box, single_valued=["collect"], source_priority=["crm"])
    documents = say(db, box, "I collect stamps.")
    documents += [db.ingest(box, "I collect coins.", said_at=FEB, source="crm")]
    documents += [db.ingest(box, "I collect maps.", said_at=MAR)]
    records = [record for record in db.column("SELECT mem_export(%s)", box) if record["type"] != "verdict"]
    records[0]["version"] = 1
    for record in (record for record in records if record["type"] == "chain"):
        del record["verdicts"]
        for row in [*record["versions"], *(said for old in record["versions"] for said in old["sayings"])]:
            for added in ("weight", "stands_alone", "announces_change", "judged_by", "confidence"):
                row.pop(added, None)
    db.run("SELECT mem_import(%s, %s::jsonb[])", f"{box}b", [Jsonb(record) for record in records])
    configure(db, f"{box}b", single_valued=None)
    replay_everything(db, f"{box}b", documents)
    assert chains(db, f"{box}b") == chains(db, box)
    assert [row.is_latest for row in chains(db, box)] == [False, True, False]


def test_history_says_who_decided(db, box):
    say(db, box, "I work at Maersk.", "I work at Nokia.")
    patched = db.scalar("mem_patch", box, stored(db, box, "Nokia").id, "User works at Vestas.")
    assert [row.judged_by for row in db.call("mem_history", box, patched)] == [None, "referee model", "caller"]
    keyed = [db.add(box, text, key="weather") for text in ("Sunny.", "Foggy.")]
    assert version(db, box, keyed[1]).judged_by == "key"


@pytest.mark.parametrize("removal", ["erase", "replace", "topic"])
def test_removing_the_middle_of_a_chain_leaves_the_first_retired_by_the_last(db, admin, box, removal):
    documents = say(db, box, "The mascot was a heron.", "An otter is on the shirts.", "A lynx adorns the banner.")
    heron, otter, lynx = (stored(db, box, word).id for word in ("heron", "otter", "lynx"))
    for older, newer in [(heron, otter), (otter, lynx)]:
        admin.run(SET_VERDICT, older, False, box, newer)
        db.call("mem_review", box, older, "approve")
    assert [row.id for row in view(db, "memories", box)] == [lynx]

    if removal == "erase":
        db.call("mem_erase", box, documents[1])
    elif removal == "replace":
        db.call("mem_patch", box, documents[1], "Hello!")
    else:
        db.call("mem_erase_matching", box, "otter", dry_run=False, options={"only_ids": [str(otter)]})
    replay_everything(db, box, [documents[0], documents[2]])
    assert [row.id for row in view(db, "memories", box)] == [lynx]
    assert (lynx, heron) in [(row.memory_id, row.target_id) for row in view(db, "links", box)]


def test_a_change_is_found_by_meaning_when_no_key_leads_to_it(db, admin, box):
    db.ingest(box, "I live in Leeds. I keep bees. I drive a van.", said_at=JAN)
    admin.run("DELETE FROM memory_store.claim_keys WHERE container = %s", box)
    admin.run("UPDATE memory_store.memories SET claim_keys = '{}' WHERE container = %s", box)
    db.ingest(box, "I moved to Ghent.", said_at=MAR)
    assert not stored(db, box, "Leeds").is_latest


@pytest.fixture
def contest(db, admin, box):
    """The ids of a memory and of one that a model thinks likely to update it."""
    say(db, box, OLD, NEW)
    older, newer = stored(db, box, "heron").id, stored(db, box, "otter").id
    admin.run(SET_VERDICT, older, False, box, newer)
    return older, newer


def test_a_contested_memory_stays_but_never_comes_first(db, box, contest):
    older, newer = contest
    assert [(row.is_latest, row.contested_by) for row in db.call("mem_history", box, older)] == [(True, newer)]
    assert [(row.id, row.contested_by, row.judged_by) for row in db.call("mem_contested", box)] == [
        (older, newer, "some-model")
    ]
    for mode in ("hybrid", "memories"):
        hits = db.search(box, "is the team's mascot a heron?", mode=mode)
        assert ["otter" in hits[0].content, "heron" in hits[1].content] == [True, True]
        assert "otter" in db.found(box, "is the team's mascot a heron?", k=1, mode=mode)
    assert "heron" in db.found(box, "the team's mascot", as_of=JAN, k=1)

    (line,) = [line for line in db.scalar("mem_context", box, "the team's mascot").splitlines() if "heron" in line]
    assert "possibly outdated" in line
    assert "heron" not in profile_text(db, box) and "otter" in profile_text(db, box)


def test_a_review_settles_a_contest_either_way_and_can_be_undone(db, box, contest):
    older, newer = contest

    def review(action):
        ((*_, status),) = db.call("mem_review", box, older, action)
        return status, version(db, box, older).is_latest, len(db.call("mem_contested", box))

    with refused(WRONG_STATE):
        review("undo")
    assert review("approve") == ("approved", False, 0)
    assert version(db, box, newer).judged_by == "caller"
    assert review("undo") == (None, True, 1)
    assert review("decline") == ("declined", True, 0)
    assert "heron" in profile_text(db, box)


@pytest.mark.parametrize("how", ["erase", "replace", "forget", "undo older", "undo newer", "say again"])
def test_a_contest_is_lifted(db, box, contest, how):
    older, newer = contest
    {
        "erase": lambda: db.call("mem_erase", box, newer),
        "replace": lambda: db.call("mem_patch", box, version(db, box, newer).document_id, "Hello!"),
        "forget": lambda: db.call("mem_forget", box, newer),
        "undo older": lambda: db.call("mem_undo", box, older),
        "undo newer": lambda: db.call("mem_undo", box, newer),
        "say again": lambda: db.ingest(box, OLD, said_at=APR),
    }[how]()
    assert (version(db, box, older).is_latest, version(db, box, older).contested_by) == (True, None)


@pytest.mark.parametrize(("relation", "is_latest"), [("updates", False), ("unrelated", True)])
def test_an_llm_settles_a_contest(lab, relation, is_latest):
    older = lab.db.add(lab.box, "The ferry leaves at noon.", said_at=JAN)
    lab.use()
    lab.mock.on["judge"] = {"verdicts": [{"id": 1, "relation": relation}] if relation == "updates" else []}
    newer = lab.db.add(lab.box, "Quarterly invoices go out by post.", said_at=FEB)
    lab.admin.run(SET_VERDICT, older, False, lab.box, newer)
    lab.db.run("CALL mem_work()")
    row = version(lab.db, lab.box, older)
    assert (row.is_latest, row.contested_by) == (is_latest, None)
    assert is_latest or version(lab.db, lab.box, newer).judged_by == "llm"


def test_an_instruction_is_a_kind(db, box):
    row = version(db, box, db.add(box, "Never push to main.", options={"kind": "instruction"}))
    assert (row.kind, row.stands_alone) == ("instruction", True)
