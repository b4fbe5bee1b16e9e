use memory_search::ItemKind::{Chunk, Memory};
use memory_search::{Entry, Mode, Query};

use crate::store::{NOW, entry, found, query, store_of};

const DAY: i64 = 86_400;

fn fact(ord: u32, passage: u32, text: &str) -> Entry<'_> {
    Entry { passage: Some(passage), ..entry(ord, Memory, text) }
}

#[test]
fn an_exact_code_beats_lookalikes_with_nearer_vectors() {
    let texts: Vec<String> = (3000..6000).map(|number| format!("Order QX-{number} shipped from depot 4471")).collect();
    let item = |(ord, text): (u32, _)| Entry {
        vector: Some(if ord == 4471 { &[0.6, 0.8] } else { &[1.0, 0.0] }),
        ..entry(ord, Memory, String::as_str(text))
    };
    let mut store = store_of(&(3000..).zip(&texts).map(item).collect::<Vec<_>>(), 1000);
    for text in ["QX-4471", "where is my order qx4471?"] {
        assert_eq!(found(&mut store, &Query { vector: Some(&[1.0, 0.0]), ..query(text) })[0], 4471);
    }
}

#[test]
fn vectors_of_another_model_are_not_compared() {
    let item = |ord, model, vector| Entry { model, vector: Some(vector), ..entry(ord, Memory, "note") };
    let mut store = store_of(&[item(0, 1, &[0.6, 0.8][..]), item(1, 2, &[1.0, 0.0]), item(2, 1, &[1.0, 0.0, 0.0])], 3);
    assert_eq!(found(&mut store, &Query { vector: Some(&[1.0, 0.0]), ..query("other") })[0], 0);
    assert_eq!(store.vectors_asked, 1);
}

#[test]
fn a_fact_and_its_passage_take_one_row() {
    let entries = [
        entry(0, Chunk, "I play the cello. The harbour looked wonderful at dusk."),
        fact(1, 0, "User plays the cello"),
    ];
    let mut store = store_of(&entries, 1);
    assert_eq!(found(&mut store, &query("cello")), [1]);
    assert_eq!(found(&mut store, &query("harbour at dusk")), [0]);
    assert_eq!(found(&mut store, &Query { mode: Mode::Documents, ..query("cello") }), [0]);
    assert_eq!(found(&mut store, &Query { mode: Mode::Memories, ..query("harbour") }), [1]);
}

#[test]
fn two_facts_of_one_passage_both_answer() {
    let entries = [
        entry(0, Chunk, "I am allergic to peanuts and to shellfish."),
        fact(1, 0, "User is allergic to peanuts"),
        fact(2, 0, "User is allergic to shellfish"),
        entry(3, Memory, "User plays the cello"),
    ];
    let mut ords = found(&mut store_of(&entries, 4), &Query { k: 2, ..query("what am I allergic to?") });
    ords.sort_unstable();
    assert_eq!(ords, [1, 2]);
}

#[test]
fn a_chunk_that_only_repeats_a_memory_is_dropped() {
    let entries =
        [entry(0, Chunk, "I play the cello."), fact(1, 0, "User plays the cello"), entry(2, Chunk, "I play cello!")];
    let mut store = store_of(&entries, 2);
    store.visible.get_mut(&2).unwrap().facts.push(1);
    assert_eq!(found(&mut store, &query("cello")), [1]);
}

#[test]
fn a_chunk_that_matched_only_in_hidden_words_is_dropped() {
    let entries = [
        entry(0, Chunk, "I live in Leeds. The harbour looked wonderful."),
        fact(1, 0, "User lives in Leeds"),
        entry(2, Memory, "User moved to Ghent"),
    ];
    let mut store = store_of(&entries, 3);
    store.visible.remove(&1);
    let chunk = store.visible.get_mut(&0).unwrap();
    (chunk.text, chunk.hidden, chunk.facts) =
        ("… The harbour looked wonderful.".into(), vec!["I live in Leeds.".into()], vec![]);
    assert_eq!(found(&mut store, &query("where do I live?")), [2]);
    assert_eq!(found(&mut store, &query("Leeds")), [2]);
    assert_eq!(found(&mut store, &query("harbour"))[0], 0);
}

#[test]
fn the_period_in_a_query_ranks_first() {
    let swim = |ord, said_ago: i64, event| Entry {
        said_at: NOW - said_ago * DAY,
        event,
        ..entry(ord, Memory, "User went swimming")
    };
    let march_2020 = (1_583_800_000, 1_583_886_400);
    let mut store = store_of(&[swim(0, 90, Some(march_2020)), swim(1, 60, None), swim(2, 0, None)], 3);
    assert_eq!(found(&mut store, &query("did I swim in March 2020?"))[0], 0);
    assert_eq!(found(&mut store, &query("did I swim two months ago?"))[0], 1);
}

#[test]
fn the_speaker_in_a_query_ranks_first() {
    let said = |ord, speaker, text| Entry { speaker: Some(speaker), document: Some(ord), ..entry(ord, Chunk, text) };
    let entries = [said(0, "Will", "I adopted a kitten, Zoë"), said(1, "Zoë Marsh", "I adopted a parrot")];
    let mut store = store_of(&entries, 2);
    assert_eq!(found(&mut store, &query("what did Zoe adopt?"))[0], 1);
    assert_eq!(found(&mut store, &query("what did Will adopt?"))[0], 0);
}

#[test]
fn a_reply_is_found_through_its_question() {
    let texts = [
        "I like trains.",
        "I like rain.",
        "Which violin concerto moved you most?",
        "I would say the Sibelius.",
        "Nice.",
        "I like tea.",
    ];
    let turn = |(ord, text)| Entry { document: Some(0), turn: ord, ..entry(ord, Chunk, text) };
    let mut store = store_of(&(0..).zip(texts).map(turn).collect::<Vec<_>>(), 3);
    assert!(found(&mut store, &query("violin concerto"))[..2].contains(&3));
}

#[test]
fn a_long_fact_does_not_stand_for_words_it_lacks() {
    let entries =
        [entry(0, Chunk, "Moved to Ghent, awful traffic."), fact(1, 0, "User moved to Ghent (7 to 13 September 2026)")];
    assert_eq!(found(&mut store_of(&entries, 2), &query("traffic")), [0]);
}

#[test]
fn weight_settles_a_tie() {
    let mut store = store_of(&[entry(0, Memory, "User likes tea"), entry(1, Memory, "User likes jam")], 2);
    for favoured in [0, 1] {
        store.visible.values_mut().for_each(|row| row.weight = if row.ord == favoured { 1.0 } else { 0.8 });
        assert_eq!(found(&mut store, &Query { k: 1, ..query("breakfast") }), [favoured]);
    }
}

#[test]
fn a_chunk_indexed_again_still_shares_a_row_with_its_fact() {
    let in_message = |entry| Entry { document: Some(3), turn: 2, ..entry };
    let text = "I play the cello. The harbour looked wonderful at dusk.";
    let mut store = store_of(&[fact(1, 0, "User plays the cello"), entry(2, Chunk, text)].map(in_message), 1);
    store.visible.get_mut(&2).unwrap().facts.push(1);
    assert_eq!(found(&mut store, &query("cello")).len(), 1);
    assert_eq!(found(&mut store, &query("harbour")), [2]);
}
