//! A store in memory.

use std::collections::HashMap;

use memory_search::{Entry, ItemKind, Mode, Query, Row, Store, build_segment, search};

#[derive(Default)]
pub struct MemoryStore {
    pub segments: Vec<Vec<u8>>,
    /// Little-endian f16s and token codes.
    pub vectors: HashMap<u32, (Vec<u8>, Vec<u8>)>,
    pub visible: HashMap<u32, Row>,
    pub rows_asked: usize,
    pub row_calls: usize,
    pub vectors_asked: usize,
    pub full_scans: usize,
}

impl MemoryStore {
    pub fn show(&mut self, ord: u32, text: &str, said_at: i64) {
        self.visible.insert(ord, Row { ord, text: text.into(), hidden: vec![], facts: vec![], said_at, weight: 1.0 });
    }
}

impl Store for MemoryStore {
    fn segments(&mut self, visit: &mut dyn FnMut(u32, &[u8])) {
        self.segments.iter().for_each(|segment| visit(0, segment));
    }

    fn vectors(&mut self, ords: &[u32], visit: &mut dyn FnMut(u32, &[u8], &[u8])) {
        self.vectors_asked += ords.len();
        for ord in ords {
            if let Some((halves, tokens)) = self.vectors.get(ord) {
                visit(*ord, halves, tokens);
            }
        }
    }

    fn rows(&mut self, ords: &[u32]) -> Vec<Row> {
        self.row_calls += 1;
        self.rows_asked += ords.len();
        ords.iter().filter_map(|ord| self.visible.get(ord).cloned()).collect()
    }

    fn eligible(&mut self) -> Vec<u32> {
        self.full_scans += 1;
        self.visible.keys().copied().collect()
    }

    fn poll(&mut self) {}
}

/// Narrows values between -1 and 1 to little-endian f16s.
pub fn halves(vector: &[f32]) -> Vec<u8> {
    let narrow = |value: &f32| {
        let bits = (value * f32::from_bits(15 << 23)).to_bits();
        ((bits >> 16 & 0x8000) as u16 | (((bits & 0x7fff_ffff) + 0x1000) >> 13) as u16).to_le_bytes()
    };
    vector.iter().flat_map(narrow).collect()
}

pub const NOW: i64 = 1_790_000_000;

pub fn entry(ord: u32, kind: ItemKind, text: &str) -> Entry<'_> {
    Entry {
        ord,
        kind,
        text,
        vector: None,
        model: 1,
        document: None,
        turn: 0,
        passage: None,
        speaker: None,
        assistant: false,
        said_at: NOW,
        event: None,
    }
}

pub fn query(text: &str) -> Query<'_> {
    let at = chrono::DateTime::from_timestamp(NOW, 0).unwrap();
    let anchor = memory_time::Anchor { at, zone: chrono_tz::UTC, day_first: false };
    Query {
        text,
        vector: None,
        tokens: None,
        model: 1,
        mode: Mode::Hybrid,
        k: 10,
        min_score: 0.0,
        anchor,
        exact: false,
    }
}

/// Indexes the entries in segments of `per_segment`, all of them visible.
pub fn store_of(entries: &[Entry], per_segment: usize) -> MemoryStore {
    let mut store =
        MemoryStore { segments: entries.chunks(per_segment).map(build_segment).collect(), ..Default::default() };
    for entry in entries {
        store.show(entry.ord, entry.text, entry.said_at);
        if let Some(vector) = entry.vector {
            store.vectors.insert(entry.ord, (halves(vector), vec![]));
        }
        if let Some(chunk) = entry.passage.and_then(|passage| store.visible.get_mut(&passage)) {
            chunk.facts.push(entry.ord);
        }
    }
    store
}

pub fn found(store: &mut MemoryStore, query: &Query) -> Vec<u32> {
    let hits = search(store, query, None).unwrap();
    assert!(hits.is_sorted_by(|left, right| left.score >= right.score));
    assert!(hits.iter().all(|hit| (0.0..=1.0).contains(&hit.score)));
    hits.iter().map(|hit| hit.ord).collect()
}
