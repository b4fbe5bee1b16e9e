use std::collections::HashMap;

use memory_language::{Kind, Turn, Weight, verbatim};

use super::*;
use crate::Origin;
use crate::chain::{Judgement, Relation, is_one_chain, judges};

const CITIES: [&str; 4] = ["Leeds", "Ghent", "Oslo", "Porto"];

/// Storage in memory, which counts the versions and sayings that it hands out.
#[derive(Clone, Default)]
struct Book {
    versions: Vec<Version>,
    sayings: Vec<Saying>,
    verdicts: Vec<Verdict>,
    reads: usize,
}

impl Book {
    fn select(&mut self, most: usize, keep: impl Fn(&Version) -> bool) -> Vec<Version> {
        let found: Vec<Version> = self.versions.iter().filter(|version| keep(version)).take(most).cloned().collect();
        self.reads += found.len();
        found
    }
}

impl Ledger for Book {
    fn versions(&mut self, ids: &[Uuid]) -> Vec<Version> {
        self.select(usize::MAX, |version| ids.contains(&version.memory.id))
    }

    fn head(&mut self, root: Uuid) -> Option<Version> {
        self.select(1, |version| version.place.root == root && version.memory.retired.is_none()).pop()
    }

    fn live_at(&mut self, root: Uuid, start: Moment, moment: Moment, said_after: Time) -> Vec<Version> {
        self.select(usize::MAX, |Version { memory, place }| {
            let matters = memory.is_live_at(moment) || memory.summary.last_said_at > said_after;
            place.root == root && (start..moment).contains(&memory.first) && matters
        })
    }

    fn later(&mut self, root: Uuid, moment: Moment, most: u32) -> Vec<Version> {
        self.select(most as usize, |version| version.place.root == root && version.memory.first >= moment)
    }

    fn sayings(&mut self, memories: &[Uuid]) -> Vec<Saying> {
        let found: Vec<Saying> =
            self.sayings.iter().filter(|said| memories.contains(&said.memory.unwrap())).cloned().collect();
        self.reads += found.len();
        found
    }

    fn verdicts(&mut self, newer: &[Uuid]) -> Vec<Verdict> {
        self.verdicts.iter().filter(|verdict| newer.contains(&verdict.newer)).cloned().collect()
    }

    fn bound_to(&mut self, memories: &[Uuid]) -> Vec<Uuid> {
        let sides = self.verdicts.iter().flat_map(|v| [(v.older, v.newer), (v.newer, v.older)]);
        sides.filter(|(one, _)| memories.contains(one)).map(|(_, other)| other).collect()
    }

    fn places(&mut self, roots: &[Uuid]) -> Vec<Place> {
        self.select(usize::MAX, |version| roots.contains(&version.place.root)).into_iter().map(|v| v.place).collect()
    }

    fn landmarks(&mut self, root: Uuid, _: Moment) -> Vec<Place> {
        self.versions.iter().filter(|version| version.place.root == root).map(|v| v.place.clone()).collect()
    }
}

impl Book {
    fn apply(&mut self, change: &Change, settings: &Settings) {
        let mut made = (self.sayings.len() as u128 + 1) << 64;
        let mut new_id = || {
            made += 1;
            Uuid::from_u128(made)
        };
        let Replayed { memories, sayings, shift, places } =
            replay(self, change, settings, Time::UNIX_EPOCH, &mut new_id);
        for Version { place, .. } in &mut self.versions {
            let shift = shift.iter().find(|shift| shift.root == place.root && shift.span.contains(&place.first));
            place.position += shift.map_or(0, |shift| shift.step);
        }
        let mut all: HashMap<Uuid, Place> = self.versions.iter().map(|v| (v.place.id, v.place.clone())).collect();
        all.extend(places.into_iter().map(|place| (place.id, place)));
        self.versions.retain(|old| memories.iter().all(|new| new.id != old.memory.id));
        self.versions.extend(memories.into_iter().map(|memory| Version { place: all[&memory.id].clone(), memory }));
        for Version { memory, place } in &mut self.versions {
            let replaced_by = memory.retired.as_ref().and_then(|retired| retired.by);
            *place = Place { first: memory.first, replaced_by, ..all[&memory.id].clone() };
        }
        self.versions.sort_by_key(|version| version.memory.first);
        if let Change::Arrival { verdicts, .. } = change {
            self.verdicts.extend_from_slice(verdicts);
        }
        for (saying, home) in sayings {
            let rename = |id: Uuid| if Some(id) == saying.memory { home } else { id };
            let copies =
                self.verdicts.iter().map(|v| Verdict { older: rename(v.older), newer: rename(v.newer), ..v.clone() });
            let copies: Vec<Verdict> = copies.collect();
            self.verdicts.extend(copies);
            self.verdicts.sort_by_key(|verdict| (verdict.older, verdict.newer, verdict.since));
            self.verdicts.dedup_by_key(|verdict| (verdict.older, verdict.newer));
            self.sayings.retain(|old| old.seq != saying.seq);
            self.sayings.push(Saying { memory: Some(home), ..saying });
        }
        let exists = |id: Uuid| self.versions.iter().any(|version| version.memory.id == id);
        let verdicts = self.verdicts.iter().filter(|v| v.older != v.newer && exists(v.older) && exists(v.newer));
        self.verdicts = verdicts.cloned().collect();
    }

    /// Judges it against every memory, as a write does against its candidates.
    fn say(&mut self, saying: &Saying, settings: &Settings) {
        let (own, since) = (saying.memory.unwrap(), saying.moment().at);
        let (mut verdicts, mut related) = (Vec::new(), saying.replaces.clone());
        for Version { memory, .. } in &self.versions {
            if memory.summary.key.is_some() && memory.summary.key == saying.key {
                related.push(memory.id);
            }
            let (theirs, ours) = (&memory.summary.content, &saying.content);
            let forward = (memory.first < saying.moment()).then(|| (memory.id, own, compare(theirs, ours)));
            let backward = (memory.summary.last_said_at > since).then(|| (own, memory.id, compare(ours, theirs)));
            for (older, newer, judgement) in forward.into_iter().chain(backward).filter(|(.., it)| it.binds()) {
                verdicts.push(Verdict { older, newer, since, judgement });
                related.push(memory.id);
            }
        }
        self.apply(&Change::Arrival { saying, verdicts: &verdicts, related: &related }, settings);
    }
}

/// A judge for the sentences of `any_saying`.
fn compare(older: &str, newer: &str) -> Judgement {
    let is_one_city = CITIES.iter().any(|city| older.contains(city) && newer.contains(city));
    let relation = match (older.contains("no longer"), newer.contains("no longer")) {
        _ if older == newer => Relation::Same,
        _ if older.contains("like") || newer.contains("like") => Relation::Unrelated,
        (false, false) if !is_one_city => Relation::Updates,
        (true, false) | (false, true) if is_one_city => Relation::Updates,
        _ => Relation::Unrelated,
    };
    Judgement::sure(relation, judges::RULES, "")
}

fn saying(text: &str, seq: i64, day: i64, settings: &Settings) -> Saying {
    let said_at = Time::from_timestamp_secs(1_700_000_000 + day * 86_400).unwrap();
    let turn = Turn { text, role: memory_language::Role::User, speaker: None, anchor: settings.anchor(said_at) };
    let saying = Saying::new(verbatim(&turn, Kind::Fact, Weight::Ordinary), Origin::Extracted, said_at);
    Saying { seq, memory: Some(Uuid::from_u128(seq as u128)), document: Some(Uuid::nil()), ..saying }
}

fn any_saying(random: &mut fastrand::Rng, seq: i64, book: &Book, settings: &Settings) -> Saying {
    let day = if random.bool() { 20 + seq } else { random.i64(0..40) };
    let city = CITIES[random.usize(..CITIES.len())];
    let text = match random.u8(..10) {
        0 => format!("I no longer live in {city}."),
        1 => format!("I moved to {city} last week."),
        2 => format!("I like {city}."),
        _ => format!("I live in {city}."),
    };
    let saying = saying(&text, seq, day, settings);
    let is_patchable = |memory: &&Memory| memory.retired.is_none() && memory.summary.last_said_at <= saying.said_at;
    let patched =
        book.versions.iter().map(|version| &version.memory).find(is_patchable).filter(|_| random.u8(..8) == 0);
    Saying {
        origin: if patched.is_some() { Origin::Patched } else { Origin::Extracted },
        source: (random.u8(..6) == 0).then(|| "passport".to_owned()),
        replaces: patched.iter().map(|memory| memory.id).collect(),
        ..saying
    }
}

#[test]
fn placing_one_saying_comes_out_as_a_replay_of_everything() {
    let settings = Settings { source_priority: vec!["passport".to_owned()], ..Settings::default() };
    for seed in 0..300 {
        let (mut random, mut book) = (fastrand::Rng::with_seed(seed), Book::default());
        for seq in 1..14 {
            let saying = any_saying(&mut random, seq, &book, &settings);
            book.say(&Saying { key: (seed % 4 == 0).then(|| "home".to_owned()), ..saying }, &settings);

            let (mut whole, members) = (book.clone(), book.versions.iter().map(|v| v.memory.id).collect::<Vec<_>>());
            whole.apply(&Change::Revision { members: &members, from: Moment::START }, &settings);
            let outcome = |version: &Version| {
                let Memory { id, first, valid_from, retired, summary, .. } = version.memory.clone();
                (id, first, valid_from, retired, summary, version.place.root, version.place.parent)
            };
            assert_eq!(book.versions.len(), whole.versions.len(), "seed {seed}, saying {seq}");
            for (placed, replayed) in book.versions.iter().zip(&whole.versions) {
                assert_eq!(outcome(placed), outcome(replayed), "seed {seed}, saying {seq}");
            }
            let mut places: Vec<Place> = book.versions.iter().map(|version| version.place.clone()).collect();
            places.sort_by_key(|place| place.root);
            assert!(places.chunk_by(|a, b| a.root == b.root).all(is_one_chain), "seed {seed}, saying {seq}");
        }
    }
}

#[test]
fn a_long_chain_or_many_repeats_cost_a_new_saying_nothing() {
    let settings = Settings::default();
    let keyed =
        |seq, day| Saying { key: Some("k".to_owned()), ..saying(&format!("It is {seq}."), seq, day, &settings) };
    let mut book = Book::default();
    let mut reads_for = |saying: Saying| {
        let related: Vec<Uuid> = book.versions.last().map(|last| last.memory.id).into_iter().collect();
        book.reads = 0;
        book.apply(&Change::Arrival { saying: &saying, verdicts: &[], related: &related }, &settings);
        book.reads
    };
    (1..=100).for_each(|seq| _ = reads_for(keyed(seq, seq * 2)));
    for (seq, day) in [(101, 999), (102, -5), (103, 51)] {
        assert!(reads_for(keyed(seq, day)) < 10, "day {day}");
    }
    let repeat = |seq| Saying { seq, memory: Some(Uuid::from_u128(seq as u128)), ..keyed(101, 999 + seq) };
    assert!((104..200).map(|seq| reads_for(repeat(seq))).max() < Some(10));
}
