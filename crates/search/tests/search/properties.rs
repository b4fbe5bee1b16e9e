use std::collections::HashSet;

use fastrand::Rng;
use memory_search::{
    Corrupt, Entry, ItemKind, Mode, Query, build_segment, merge_segments, search, segment_ords, terms,
};

use crate::store::{NOW, entry, found, query, store_of};

struct Corpus {
    texts: Vec<String>,
    vectors: Vec<Vec<f32>>,
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter().map(|value| value / length).collect()
}

fn sentence(rng: &mut Rng) -> String {
    let word = |rng: &mut Rng| {
        (0..2).map(|_| ["ka", "lo", "mi", "ru", "zo", "fa", "ny", "bu"][rng.usize(..8)]).collect::<String>()
    };
    (0..rng.usize(..12)).map(|_| word(rng)).collect::<Vec<_>>().join(" ")
}

impl Corpus {
    /// Vectors in twenty clusters, with no negative value, which plain sign bits could not tell apart.
    fn new(rng: &mut Rng, count: usize, dimensions: usize) -> Self {
        let centres: Vec<Vec<f32>> = (0..20).map(|_| (0..dimensions).map(|_| rng.f32().powi(8)).collect()).collect();
        let near =
            |rng: &mut Rng| unit(centres[rng.usize(..20)].iter().map(|value| value + rng.f32().powi(8)).collect());
        Self { texts: (0..count).map(|_| sentence(rng)).collect(), vectors: (0..count).map(|_| near(rng)).collect() }
    }

    fn entries(&self, rng: &mut Rng) -> Vec<Entry<'_>> {
        let mut ord = rng.u32(..1 << 20);
        let entry = |(text, vector): (_, _)| {
            ord += rng.u32(1..3);
            let kind = [ItemKind::Chunk, ItemKind::Chunk, ItemKind::Memory, ItemKind::Edge][rng.usize(..4)];
            Entry {
                vector: (rng.u8(..10) > 0).then_some(Vec::as_slice(vector)),
                model: rng.u16(1..3),
                document: rng.bool().then(|| rng.u32(..5)),
                turn: rng.u32(..4),
                passage: (kind == ItemKind::Memory && rng.bool()).then(|| ord.saturating_sub(rng.u32(1..6))),
                speaker: [None, Some("Ann"), Some("Zoë Marsh")][rng.usize(..3)],
                assistant: rng.bool(),
                said_at: if rng.u8(..50) == 0 { rng.i64(..) } else { NOW - rng.i64(0..1 << 25) },
                event: (rng.u8(..4) == 0).then(|| (rng.i64(..), rng.i64(..))),
                ..entry(ord, kind, String::as_str(text))
            }
        };
        self.texts.iter().zip(&self.vectors).map(entry).collect()
    }
}

#[test]
fn merging_equals_building_and_leaves_no_trace() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let (count, dimensions) = (rng.usize(..40), rng.usize(1..300));
        let corpus = Corpus::new(rng, count, dimensions);
        let entries = corpus.entries(rng);
        let segments: Vec<Vec<u8>> = entries.chunks(rng.usize(1..9)).map(build_segment).collect();
        let (kept, erased): (Vec<Entry>, Vec<Entry>) = entries.iter().partition(|_| rng.u8(..4) > 0);
        let ords = |entries: &[Entry]| entries.iter().map(|entry| entry.ord).collect::<Vec<_>>();
        let merged = merge_segments(&segments.iter().map(Vec::as_slice).collect::<Vec<_>>(), &ords(&erased)).unwrap();
        assert_eq!(merged, build_segment(&kept), "seed {seed}");
        assert_eq!(segment_ords(&merged).unwrap(), ords(&kept));
    }
}

#[test]
fn damaged_bytes_never_panic() {
    let rng = &mut Rng::with_seed(1);
    let corpus = Corpus::new(rng, 12, 8);
    let mut store = store_of(&corpus.entries(rng), 12);
    let whole = store.segments[0].clone();
    for cut in 0..whole.len() {
        assert_eq!(segment_ords(&whole[..cut]), Err(Corrupt::Damaged));
    }
    assert_eq!(segment_ords(&[9]), Err(Corrupt::Version(9)));
    let text = format!("Ann {} last week", corpus.texts[..3].join(" "));
    for _ in 0..2000 {
        let mut bytes = whole.clone();
        for _ in 0..rng.usize(1..4) {
            bytes[rng.usize(..whole.len())] = rng.u8(..);
        }
        if let Ok(merged) = merge_segments(&[&bytes], &[]) {
            segment_ords(&merged).unwrap();
        }
        store.segments = vec![bytes];
        if let Ok(hits) = search(&mut store, &Query { vector: Some(&corpus.vectors[0]), ..query(&text) }, None) {
            assert!(hits.iter().all(|hit| store.visible.contains_key(&hit.ord)));
        }
    }
}

#[test]
fn any_text_is_indexed_and_searched() {
    let rng = &mut Rng::with_seed(2);
    let pieces =
        ["'", "t", "-", "@", "1", ",", "000", "é", "\u{301}", "北", "ｶﾞ", " ", "\u{ad}", "İ", "½", "😀", "\0", "?", "I"];
    for _ in 0..1000 {
        let text: String = (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        assert!(terms(&text).iter().all(|term| !term.is_empty()), "{text:?}");
        let mut store = store_of(&[Entry { speaker: Some(&text), ..entry(7, ItemKind::Chunk, &text) }], 1);
        assert_eq!(found(&mut store, &query(&text)), [7]);
    }
}

#[test]
fn results_are_full_under_any_filter() {
    let rng = &mut Rng::with_seed(3);
    let corpus = Corpus::new(rng, 3000, 16);
    let entries = corpus.entries(rng);
    let mut store = store_of(&entries, 200);
    let all = store.visible.clone();
    for round in 0..90 {
        let share = [1.0, 0.5, 0.1, 0.01, 0.002, 0.0][round % 6];
        let shown: Vec<&Entry> = entries.iter().filter(|_| rng.f32() < share).collect();
        store.visible = shown.iter().map(|entry| (entry.ord, all[&entry.ord].clone())).collect();
        rng.shuffle(&mut store.segments);
        let (mode, k) = ([Mode::Hybrid, Mode::Memories, Mode::Documents][rng.usize(..3)], rng.usize(1..60));
        let text = sentence(rng);
        let calls_before = store.row_calls;
        let ords = found(&mut store, &Query { mode, k, vector: Some(&corpus.vectors[round]), ..query(&text) });
        let count = |keep: &dyn Fn(&Entry) -> bool| shown.iter().filter(|entry| keep(entry)).count().min(k);
        match mode {
            Mode::Memories => assert_eq!(ords.len(), count(&|entry| entry.kind == ItemKind::Memory)),
            Mode::Documents => assert_eq!(ords.len(), count(&|entry| entry.kind == ItemKind::Chunk)),
            Mode::Hybrid => {
                let passages: HashSet<u32> = shown.iter().map(|entry| entry.passage.unwrap_or(entry.ord)).collect();
                assert!((passages.len().min(k)..=k).contains(&ords.len()), "round {round}");
            }
        }
        assert!(ords.iter().all(|ord| store.visible.contains_key(ord)));
        assert_eq!(ords.iter().collect::<HashSet<_>>().len(), ords.len());
        assert!(store.row_calls - calls_before <= 8, "round {round}");
    }
    assert!(store.full_scans > 0);
}

#[test]
fn the_approximation_finds_the_exact_top_ten() {
    let rng = &mut Rng::with_seed(4);
    let corpus = Corpus::new(rng, 3020, 384);
    let item = |ord: usize| Entry {
        vector: Some(&corpus.vectors[ord]),
        ..entry(ord as u32, ItemKind::Memory, &corpus.texts[ord])
    };
    let mut store = store_of(&(20..3020).map(item).collect::<Vec<_>>(), 400);
    let mut shared = 0;
    for (text, vector) in corpus.texts.iter().zip(&corpus.vectors).take(20) {
        let query = Query { vector: Some(vector), ..query(text) };
        let exact = found(&mut store, &Query { exact: true, ..query });
        store.vectors_asked = 0;
        shared += found(&mut store, &query).iter().filter(|ord| exact.contains(ord)).count();
        assert!(store.vectors_asked < 250);
    }
    assert!(shared >= 190, "{shared} of 200");
}
