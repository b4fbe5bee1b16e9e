"""The setting user_name makes "I", "User" and a name one person."""

import pytest
from client import refused
from support import BAD_VALUE, FEB, JAN, as_stored, assistant, configure, converse, now_true, user, view

OMAR = "Omar Haddad"
WAYS = {
    "unnamed": lambda db, box, text, at: db.ingest(box, text.format(who="I", s=""), said_at=at),
    "named": lambda db, box, text, at: db.ingest(box, text.format(who="I", s=""), said_at=at, speaker=OMAR),
    "added by name": lambda db, box, text, at: db.add(box, text.format(who=OMAR, s="s"), said_at=at),
    "added as User": lambda db, box, text, at: db.add(box, text.format(who="User", s="s"), said_at=at),
}


@pytest.mark.parametrize("older", WAYS)
@pytest.mark.parametrize("newer", WAYS)
def test_a_change_is_seen_however_each_side_names_the_user(db, box, older, newer):
    configure(db, box, user_name=OMAR)
    WAYS[older](db, box, "{who} live{s} in Leeds.", JAN)
    WAYS[newer](db, box, "{who} moved to Ghent.", FEB)
    assert ["Ghent" in fact for fact in db.current(box)] == [True]
    for query in ("where do I live?", "where does Omar live?"):
        assert "Ghent" in db.found(box, query, k=1)


def test_it_covers_what_was_stored_before_and_a_resend_is_still_known(db, box):
    chat = [user("I live in Leeds. I keep bees."), assistant("Lovely.")]
    converse(db, box, *chat, custom_id="chat", said_at=JAN)
    configure(db, box, user_name=OMAR)
    converse(db, box, *chat, custom_id="chat", said_at=JAN)
    assert len(view(db, "messages", box)) == 2
    db.ingest(box, "I moved to Ghent.", speaker=OMAR, said_at=FEB)
    assert "Leeds" not in now_true(db, box)
    db.call("mem_reread", box)
    assert all(fact.startswith(OMAR) for fact in db.current(box)) and len(db.current(box)) == 2


def test_others_stay_themselves_and_the_assistants_you_is_the_user(db, box):
    configure(db, box, user_name=OMAR)
    db.ingest(box, "I live in Leeds.", said_at=JAN)
    db.ingest(box, "I moved to Ghent.", speaker="Mei", said_at=FEB)
    converse(db, box, assistant("I have upgraded your plan to Pro."))
    assert f"{OMAR} lives in Leeds." in db.current(box) and f"{OMAR}'s plan" in now_true(db, box)
    names = [entity.name for entity in view(db, "entities", box)]
    assert OMAR in names and "User" not in names


def test_erasing_the_user_takes_what_they_said_unnamed(db, box):
    configure(db, box, user_name=OMAR)
    converse(db, box, user("The locker is by the pool."), assistant("Towels are free."))
    db.call("mem_erase_matching", box, OMAR, dry_run=False)
    assert "locker" not in as_stored(db, box) and "Towels" in as_stored(db, box)


@pytest.mark.parametrize("name", ["", "  ", 7])
def test_a_bad_name_is_refused(db, box, name):
    with refused(BAD_VALUE):
        configure(db, box, user_name=name)
