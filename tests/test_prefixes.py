"""Searching, forgetting and erasing in every container under a prefix."""

import pytest
from client import refused
from support import BAD_VALUE, FEB, JAN, NO_ACCESS, as_stored, assistant, configure, converse, single_server, user, view


@pytest.fixture
def people(db, box):
    """Three containers under `box:`, and one beside them."""
    db.ingest(f"{box}:ada", "My kettle leaks at the handle. I keep bees.", metadata={"shop": "north"})
    converse(db, f"{box}:bo", user("Order QX-4471 never arrived."), assistant("Sorry! Priya Raman will call you."))
    db.ingest(f"{box}:cy", "Priya Raman fixed my toaster. Priya was kind. I play chess.", metadata={"shop": "south"})
    db.ingest(f"{box}-other", "My kettle leaks too. Priya Raman sold it to me.")
    return f"{box}:*"


def owners(rows):
    return sorted({row.container.rpartition(":")[2] for row in rows})


def reader(owner, connect, new_role, **grants):
    role = new_role()
    for access, patterns in grants.items():
        for pattern in patterns:
            owner.call("mem_grant", role, pattern, access)
    return connect(role)


@pytest.mark.parametrize(
    "options", [{}, {"mode": "documents"}, {"rerank": True}, {"options": {"exact": True}}], ids=str
)
def test_the_best_hit_comes_from_whichever_container_has_it(db, people, options):
    for query, owner in [("leaking kettle", "ada"), ("QX-4471", "bo"), ("who repaired a toaster?", "cy")]:
        hits = db.search(people, query, **options)
        assert owners(hits[:1]) == [owner] and set(owners(hits)) <= {"ada", "bo", "cy"}
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert db.search(f"{people[:-1]}nobody*", "kettle") == []


def test_a_prefix_ranks_as_one_container_with_the_same_texts_does(db, box):
    texts = [
        f"{thing} number {n} is {state}."
        for n, thing in enumerate(["Pump", "Valve", "Fan"] * 8)
        for state in ("loud", "new")
    ]
    for at, text in enumerate(texts):
        for container in (f"{box}:{at % 20}", f"{box}-whole"):
            db.add(container, text, key=text, said_at=JAN)
    spread, whole = (db.search(name, "noisy valve", k=8) for name in (f"{box}:*", f"{box}-whole"))
    assert {hit.content for hit in spread} == {hit.content for hit in whole} and len(owners(spread)) > 1


def test_filters_k_also_and_related_apply(db, box, people):
    assert owners(db.search(people, "kettle", filter={"shop": "south"})) == ["cy"]
    assert len(db.search(people, "kettle", k=2)) == 2
    assert f"{box}-other" in [hit.container for hit in db.search(people, "kettle", k=2, also=[f"{box}-other"])]
    assert all(hit.related is not None for hit in db.search(people, "kettle", related=True))


def test_no_container_overrules_another_and_each_hides_its_own_past(db, box):
    db.ingest(f"{box}:ada", "I live in Leeds.", said_at=JAN)
    db.ingest(f"{box}:bo", "I live in York.", said_at=JAN)
    db.ingest(f"{box}:bo", "I moved to Ghent.", said_at=FEB)
    found = db.found(f"{box}:*", "where do I live?")
    assert "Leeds" in found and "Ghent" in found and "York" not in found
    assert "York" in db.found(f"{box}:*", "where do I live?", as_of="2025-01-20")


def test_it_reaches_what_grants_and_the_scope_reach(db, admin, connect, new_role, box, people):
    narrow = reader(admin, connect, new_role, read=[f"{box}:ada", f"{box}:c*", f"{box}:cy"])
    for wide in (people, "*"):
        hits = narrow.search(wide, "kettle toaster order")
        assert owners(hits) == ["ada", "cy"] and len({hit.id for hit in hits}) == len(hits)
    assert owners(narrow.call("mem_erase_matching", people, "Priya Raman")) == ["cy"]
    with refused(NO_ACCESS):
        narrow.search(f"{box}:b*", "order")
    db.run("SELECT set_config('memory.scope', %s, false)", f"{box}:bo")
    assert owners(db.search(people, "kettle toaster order")) == ["bo"]
    with refused(NO_ACCESS, "memory.scope"):
        db.search(f"{box}:a*", "kettle")


def test_each_container_logs_its_own_hits_without_the_query(db, box, people):
    configure(db, f"{box}:ada", log_recalls=True)
    hits = db.search(people, "kettle", options={"request_id": "r1"})
    assert view(db, "recalls", f"{box}:bo") == view(db, "recalls", people) == []
    logged = view(db, "recalls", f"{box}:ada")
    assert {(row.query, row.request_id) for row in logged} == {(None, "r1")}
    assert not any(str(hit.id) in str(logged) for hit in hits if owners([hit]) != ["ada"])


def test_a_topic_is_previewed_forgotten_and_restored_everywhere(db, box, people):
    preview = db.call("mem_forget_matching", people, "Priya Raman")
    assert owners(preview) == ["bo", "cy"] and "Priya" in db.found(people, "Priya")
    first = db.call("mem_forget_matching", people, "Priya Raman", dry_run=False, max_forget=1)
    assert [row.id for row in first] == [preview[0].id]
    rest = db.call("mem_forget_matching", people, "Priya Raman", dry_run=False, only_ids=[row.id for row in preview])
    assert {row.id for row in first + rest} == {row.id for row in preview}
    assert "Priya" not in db.found(people, "Priya") and "Priya" in db.found(f"{box}-other", "Priya")
    for container, batch in {(row.container, row.batch_id) for row in first + rest}:
        db.call("mem_restore", container, batch)
    assert db.call("mem_forget_matching", people, "Priya Raman") == preview


def test_an_erasure_takes_the_person_everywhere_and_spares_a_namesake(db, box, people):
    db.ingest(f"{box}:di", "My daughter Priya starts school.")
    db.ingest(f"{box}:ed", "The lid is loose.", metadata={"agent": "Priya Raman"})
    untouched = db.value("SELECT updated_at FROM memory.containers WHERE container = %s", f"{box}:ada")
    assert owners(db.call("mem_erase_matching", people, "Priya Raman")) == ["bo", "cy", "ed"]
    assert owners(db.call("mem_erase_matching", people, "Priya Raman", dry_run=False)) == ["bo", "cy", "ed"]
    for name in ("bo", "cy", "ed"):
        assert "Priya" not in str(view(db, "documents", f"{box}:{name}") + view(db, "versions", f"{box}:{name}"))
        assert db.call("mem_check", f"{box}:{name}") == []
    assert "chess" in as_stored(db, f"{box}:cy") and "Priya" in as_stored(db, f"{box}:di")
    assert "Priya" in as_stored(db, f"{box}-other")
    assert db.value("SELECT updated_at FROM memory.containers WHERE container = %s", f"{box}:ada") == untouched


@pytest.mark.parametrize("function", ["mem_forget_matching", "mem_erase_matching"])
def test_a_match_that_may_be_seen_and_not_taken_stops_the_whole_call(
    db, admin, connect, new_role, box, people, function
):
    partial = reader(admin, connect, new_role, read=[people], admin=[f"{box}:bo"])
    with refused(NO_ACCESS, f"{box}:cy"):
        partial.call(function, people, "Priya Raman", dry_run=False)
    assert "Priya" in db.found(f"{box}:bo", "Priya")
    assert owners(partial.call(function, people, "QX-4471", dry_run=False)) == ["bo"]


def test_a_rollback_undoes_it_in_every_container(db, people):
    with db.connection.transaction(force_rollback=True):
        assert db.call("mem_erase_matching", people, "Priya Raman", dry_run=False)
    assert owners(db.call("mem_erase_matching", people, "Priya Raman")) == ["bo", "cy"]


def test_no_other_function_takes_a_prefix_for_a_name(db, box):
    calls = [("mem_ingest", "Tea."), ("mem_add", "Tea."), ("mem_context", "tea"), ("mem_profile",), ("mem_export",)]
    for function, *arguments in [*calls, ("mem_erase_container",)]:
        with refused(BAD_VALUE, "prefix"):
            db.call(function, f"{box}:*", *arguments)
    with refused(BAD_VALUE, "prefix"):
        db.search(box, "tea", also=[f"{box}:*"])
    assert db.scalar("mem_settings", f"{box}:*")["time_zone"] == "UTC"


@single_server("it renames rows in the storage tables")
def test_a_stored_name_that_ends_in_a_star_is_still_a_name(db, admin, box, people):
    db.ingest(f"{box}-old", "The kettle is green.")
    tables = admin.column(
        "SELECT attrelid::regclass::text FROM pg_attribute JOIN pg_class c ON c.oid = attrelid"
        " WHERE attname = 'container' AND relkind = 'r' AND relnamespace = 'memory_store'::regnamespace"
    )
    for table in tables:
        admin.run(f"UPDATE {table} SET container = %s WHERE container = %s", people, f"{box}-old")
    warnings = []
    db.connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    db.add(people, "The lid is blue.")
    assert {hit.container for hit in db.search(people, "kettle")} == {people}
    assert db.call("mem_erase_matching", people, "Priya Raman") == [] and "only that one" in warnings[0]
    db.call("mem_merge_containers", f"{box}-new", people)
    assert owners(db.search(people, "leaking kettle", k=1)) == ["ada"]
