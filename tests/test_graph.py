"""Entities and edges: from memories, loaded directly, in search, and erased."""

import pytest
from client import refused
from psycopg.types.json import Jsonb
from support import BAD_VALUE, NO_ACCESS, NOT_FOUND, WRONG_STATE, configure, say, stored, utc, view

ELON = {
    "id": "elon_ceo_tesla",
    "source_id": "elon_musk_001",
    "target_id": "tesla_001",
    "relation_type": "CEO_OF",
    "description": "Elon Musk is CEO of Tesla",
    "weight": 1.0,
    "valid_from": "2008-10-01T00:00:00",
    "valid_until": None,
    "importance": "CRITICAL",
    "user_id": "alice",
    "memory_id": "chat",
    "properties": {"salary": 0},
    "priority": 0,
}


def triples(db, box, *positional, **named):
    edges = db.call("mem_edges", box, *positional, **named)
    return sorted((edge.source_name, edge.relation_type, edge.target_name) for edge in edges)


def link(db, box, source, relation, target, **named):
    return db.scalar("mem_add_edge", box, source, relation, target, **named)


def entities(db, box):
    return {entity.name: entity.aliases for entity in view(db, "entities", box)}


def test_an_edge_emerges_at_once_and_ends_with_its_memory(db, box):
    say(db, box, "I live in Leeds.", "I moved to Ghent.")
    assert triples(db, box) == [("User", "lives_in", "Ghent")]
    assert triples(db, box, valid_at="2025-01-20") == [("User", "lives_in", "Leeds")]
    assert triples(db, box, valid_at="2025-02-10") == [("User", "lives_in", "Ghent")]
    ends = {edge.target_name: edge.valid_until for edge in view(db, "edges", box)}
    assert ends == {"Leeds": utc("2025-02-10"), "Ghent": None}


def test_forgetting_and_expiry_hide_edges_and_entities(db, box):
    job = db.add(box, "Ana works at Acme.")
    db.add(box, "Bo lives in Porto.", said_at="2020-01-01", forget_after="2021-01-01")
    db.call("mem_forget", box, job)
    assert triples(db, box) == view(db, "edges", box) == view(db, "entities", box) == []
    assert triples(db, box, valid_at="2020-06-01") == [("Bo", "lives_in", "Porto")]
    db.call("mem_restore", box, job)
    assert triples(db, box) == [("Ana", "works_at", "Acme")]


def test_names_differ_only_by_more_than_case(db, box):
    for name in ("Ana", "ana", "ANA", "Room 101", "Room 102", "Oman", "Roman"):
        link(db, box, name, "near", "lobby")
    db.call("mem_evolve", box)
    assert sorted(entities(db, box)) == ["Ana", "Oman", "Roman", "Room 101", "Room 102", "lobby"]


def test_containers_share_no_entities(db, box):
    db.add(box, "Sam works at Acme.")
    db.add(f"{box}:b", "Sam works at Initech.")
    assert triples(db, box, "Sam") == [("Sam", "works_at", "Acme")]
    with refused(NO_ACCESS):
        db.call("mem_edges", "someone else")


def test_depth_walks_both_ways(db, box):
    for source, target in ["ab", "cb", "cd"]:
        link(db, box, source, "knows", target)
    assert [len(triples(db, box, "a", depth=depth)) for depth in (1, 2, 3, 4)] == [1, 2, 3, 3]
    assert triples(db, box, "a", "likes") == triples(db, box, "nobody") == []


def test_validity_includes_both_ends_in_walks_and_searches(db, box):
    link(db, box, "John Smith", "CEO_OF", "Acme", id="john", valid_from="2010-01-01", valid_until="2018-06-30")
    link(db, box, "Jane Doe", "CEO_OF", "Acme", id="jane", valid_from="2018-07-01")
    for day, chief in [("2010-01-01", "john"), ("2018-06-30", "john"), ("2018-07-01", "jane"), (None, "jane")]:
        assert [edge.id for edge in db.call("mem_edges", box, "Acme", "ceo of", valid_at=day)] == [chief]
        hits = db.search(box, "Who is the CEO of Acme?", as_of=day)
        assert [(hit.hit, hit.custom_id) for hit in hits] == [("edge", chief)]
    db.call("mem_supersede_edge", box, "jane", end_time="2025-01-01")
    assert triples(db, box) == db.search(box, "Who is the CEO of Acme?") == []
    assert db.call("mem_check", box) == []


def test_an_edge_goes_to_json_and_back(db, box):
    record = ELON | {"user_id": box}
    assert db.value("SELECT mem_add_edges(NULL, %s)", Jsonb([record])) == ["elon_ceo_tesla"]
    (edge,) = view(db, "edges", f"{box}:chat")
    assert (edge.record, edge.importance, edge.valid_from) == (record, "critical", utc("2008-10-01"))
    assert db.found(f"{box}:chat", "Who is the CEO of Tesla?") == "Elon Musk is CEO of Tesla"

    link(db, box, "Ana", "KNOWS", "Bo", weight=2.5, valid_from="2020-01-01", properties={"since": "school"})
    (given,) = view(db, "edges", box)
    assert given.record.keys() == ELON.keys()
    db.call("mem_add_edges", f"{box}:copy", [given.record])
    (copy,) = view(db, "edges", f"{box}:copy")
    assert (copy.record, copy.weight, copy.valid_from) == (given.record, 2.5, given.valid_from)


def test_naming_an_entity_later_renames_its_edges(db, box):
    link(db, box, "p1", "works_at", "o1")
    db.call(
        "mem_add_entities", box, [{"id": "p1", "name": "Mira Voss", "aliases": ["MV"]}, {"id": "o1", "name": "Acme"}]
    )
    db.add(box, "Mira Voss lives in Bern.")
    assert triples(db, box, "mv") == [("Mira Voss", "lives_in", "Bern"), ("Mira Voss", "works_at", "Acme")]
    assert db.search(box, "where does Mira work?")[0].content == "Mira Voss works at Acme"
    assert db.call("mem_check", box) == []


@pytest.mark.parametrize("order", [1, -1])
def test_rival_edges_resolve_by_priority_then_time(db, box, order):
    rivals = [("Acme", "2020-01-01", 0), ("Initech", "2022-01-01", 5), ("Globex", "2023-01-01", 0)]
    for employer, start, priority in rivals[::order]:
        link(db, box, "Ana", "WORKS_AT", employer, valid_from=start, priority=priority)
        link(db, box, "Ana", "LIKES", employer, valid_from=start, priority=priority)
    assert triples(db, box, "Ana", "works_at") == [("Ana", "WORKS_AT", "Initech")]
    assert triples(db, box, "Ana", "works_at", valid_at="2021-01-01") == [("Ana", "WORKS_AT", "Acme")]
    assert len(triples(db, box, "Ana", "likes")) == 3


def test_a_relation_can_be_declared_single_valued(db, box):
    link(db, box, "Ana", "on_plan", "Basic")
    link(db, box, "Ana", "on_plan", "Pro")
    configure(db, box, single_valued=["on plan"])
    assert "conflict" in [event.kind for event in db.call("mem_evolve", box)]
    assert triples(db, box) == [("Ana", "on_plan", "Pro")]


def test_clear_aliases_merge_and_a_split_lasts(db, box):
    say(db, box, "Dr. Chen works at Acme.", "Alex Chen lives in Porto.", "Alexander Chen likes jazz.")
    db.call("mem_evolve", box)
    assert entities(db, box)["Dr. Alexander Chen"] == ["Alex Chen", "Alexander Chen", "Dr. Chen"]
    assert len(triples(db, box, "Dr. Alexander Chen")) == len(triples(db, box, "Alex Chen")) == 3
    db.call("mem_split_entity", box, "Dr. Chen")
    db.call("mem_evolve", box)
    assert triples(db, box, "Dr. Chen") == [("Dr. Chen", "works_at", "Acme")]
    assert entities(db, box)["Alexander Chen"] == ["Alex Chen"]


def test_an_alias_that_two_people_fit_is_given_up(db, box):
    say(db, box, "Dr. Chen works at Acme.", "Alex Chen lives in Porto.")
    db.call("mem_evolve", box)
    assert "Dr. Chen" not in entities(db, box)
    db.add(box, "Mary Chen lives in Oslo.")
    db.call("mem_evolve", box)
    assert [entities(db, box)[name] for name in ("Dr. Chen", "Alex Chen", "Mary Chen")] == [[], [], []]


def test_merging_entities_reveals_a_conflict_and_splitting_takes_it_back(db, box):
    say(db, box, "Bob lives in Leeds.", "Robert lives in Ghent.")
    db.call("mem_merge_entities", box, "Robert", "Bob")
    assert "conflict" in [event.kind for event in db.call("mem_evolve", box)]
    assert db.current(box) == ["Robert lives in Ghent."]
    assert db.call("mem_check", box) == []
    db.call("mem_split_entity", box, "Bob")
    db.call("mem_evolve", box)
    assert len(db.current(box)) == 2


def test_the_graph_moves_with_its_container(db, box):
    say(db, box, "Bob lives in Leeds.", "Robert likes jazz.")
    db.call("mem_merge_entities", box, "Robert", "Bob")
    db.call("mem_add_edges", box, [ELON])
    db.run("SELECT mem_import(%s, ARRAY(SELECT mem_export(%s)))", f"{box}:twin", box)
    assert triples(db, f"{box}:twin") == triples(db, box) != []
    assert entities(db, f"{box}:twin") == entities(db, box)
    assert "Elon" in db.found(f"{box}:twin", "CEO of Tesla", k=1)
    assert db.call("mem_check", f"{box}:twin") == []


def test_erasure_reaches_the_graph(db, box):
    db.add(box, "Quillon Vex works at Acme.")
    db.add(box, "Ana works at Acme.")
    edge = link(db, box, "Ana", "knows", "Bo")
    link(db, box, "Zorvath", "knows", "Bo")
    db.call("mem_evolve", box)
    db.call("mem_erase", box, stored(db, box, "Quillon").id)
    db.call("mem_erase_matching", box, "Zorvath", dry_run=False)
    db.call("mem_erase_edge", box, edge)
    assert triples(db, box) == [("Ana", "works_at", "Acme")]
    everything = db.value("SELECT string_agg(r::text, '') FROM mem_export(%s) r", box).lower()
    assert "quillon" not in everything and "zorvath" not in everything
    assert db.call("mem_check", box) == []


def test_forgetting_a_topic_hides_loaded_edges_until_they_are_restored(db, box):
    db.call("mem_add_edge", box, "Bo", "leads", "Project Titan")
    db.call("mem_add_edge", box, "Ana", "knows", "Bo")
    before = triples(db, box)
    (found,) = db.call("mem_forget_matching", box, "Project Titan")
    assert (found.hit, triples(db, box)) == ("edge", before)
    (gone,) = db.call("mem_forget_matching", box, "Project Titan", dry_run=False, only_ids=[found.id])
    assert triples(db, box) == [("Ana", "knows", "Bo")] and "Titan" not in db.found(box, "Titan")
    assert db.search(box, "Titan", include_forgotten=True)[0].is_forgotten
    assert db.call("mem_forget_matching", box, "Project Titan") == []
    assert db.scalar("mem_restore", box, gone.batch_id) == 1 and triples(db, box) == before


def test_an_edge_found_by_a_search_can_be_forgotten_and_erased_by_that_id(db, box):
    db.call("mem_add_edge", box, "John", "CEO_OF", "Acme", valid_from="2010-01-01")
    db.call("mem_add_edge", box, "Jane", "CEO_OF", "Acme", valid_from="2018-01-01")
    (jane,) = db.search(box, "Who is the CEO of Acme?")
    db.call("mem_forget", box, jane.id)
    db.call("mem_evolve", box)
    assert triples(db, box) == [], "forgetting a winner revives nothing"
    with refused(WRONG_STATE):
        db.call("mem_forget", box, jane.id)
    db.call("mem_restore", box, jane.id)
    assert triples(db, box) == [("Jane", "CEO_OF", "Acme")]
    assert [row.kind for row in db.call("mem_erase", box, jane.id)] == ["edge"]


def test_a_topic_is_not_matched_against_the_field_names_of_an_edge(db, box):
    db.call("mem_add_edge", box, "Ana", "knows", "Bo")
    assert [db.call("mem_erase_matching", box, topic) for topic in ("my weight", "priority")] == [[], []]


def test_importance_breaks_a_tie_between_rival_edges(db, box):
    for employer, level in [("Acme", "critical"), ("Initech", "low")]:
        db.call("mem_add_edge", box, "Di", "works_at", employer, valid_from="2020-01-01", importance=level)
    assert triples(db, box) == [("Di", "works_at", "Acme")]


def test_bad_graph_input_is_refused(db, box):
    for bad in [{"weight": float("nan")}, {"weight": -1.0}, {"valid_from": "2020-01-02", "valid_until": "2020-01-01"}]:
        with refused(BAD_VALUE):
            link(db, box, "a", "r", "b", **bad)
    with refused(BAD_VALUE, "edge 2"):
        db.call("mem_add_edges", box, [ELON, ELON | {"valid_form": "2020-01-01"}])
    with refused(NOT_FOUND):
        db.call("mem_supersede_edge", box, "none")
    for number in "12":
        db.call("mem_add_entity", box, "Sam", id=number)
    with refused(BAD_VALUE, "2 entities"):
        link(db, box, "Sam", "r", "b")
    with refused(WRONG_STATE):
        db.call("mem_split_entity", box, "1")
    assert view(db, "edges", box) == []
