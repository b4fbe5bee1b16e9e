use std::collections::HashSet;

use memory_language::{Turn, describe};

use super::*;
use crate::chain::is_one_chain;
use crate::{Origin, Settings};

const BEGINNING: Moment = Moment { at: Time::UNIX_EPOCH, seq: 0 };
const CITIES: [&str; 4] = ["Leeds", "Ghent", "Oslo", "Porto"];

fn any_saying(random: &mut fastrand::Rng, seq: i64, stored: &Chains, settings: &Settings) -> Saying {
    let day = if random.bool() { 20 + seq } else { random.i64(0..40) };
    let said_at = Time::from_timestamp_secs(1_700_000_000 + day * 86_400).unwrap();
    let city = CITIES[random.usize(..CITIES.len())];
    let text = &match random.u8(..10) {
        0 => format!("I no longer live in {city}."),
        1 => format!("I moved to {city} last week."),
        2 => format!("I like {city}."),
        _ => format!("I live in {city}."),
    };
    let turn = Turn { text, role: memory_language::Role::User, speaker: None, anchor: settings.anchor(said_at) };
    let is_patchable = |memory: &&Memory| memory.retired.is_none() && memory.summary.last_said_at <= said_at;
    let patched = stored.memories.iter().find(is_patchable).filter(|_| random.u8(..8) == 0);
    let origin = if patched.is_some() { Origin::Patched } else { Origin::Extracted };
    Saying {
        seq,
        key: (random.u8(..4) == 0).then(|| "home".to_owned()),
        source: (random.u8(..6) == 0).then(|| "passport".to_owned()),
        replaces: patched.iter().map(|memory| memory.id).collect(),
        ..Saying::new(describe(&turn), origin, said_at)
    }
}

fn only(chains: &Chains, keep: impl Fn(Uuid) -> bool) -> Chains {
    Chains {
        places: chains.places.iter().filter(|place| keep(place.id)).cloned().collect(),
        memories: chains.memories.iter().filter(|memory| keep(memory.id)).cloned().collect(),
        sayings: chains.sayings.iter().filter(|said| said.memory.is_none_or(&keep)).cloned().collect(),
    }
}

/// What the writer would load.
fn surroundings(all: &Chains, from: Moment) -> (Chains, Vec<Landmarks>) {
    let mut places = all.places.clone();
    places.sort_by_key(|place| (place.root, place.first));
    let chains: Vec<Landmarks> = places.chunk_by(|a, b| a.root == b.root).map(|c| Landmarks(c.to_vec())).collect();
    let next: HashSet<Uuid> = chains.iter().filter_map(|chain| Some(chain.after(from)?.id)).collect();
    let earlier = || all.memories.iter().filter(|memory| memory.first < from);
    let is_live = |memory: &&Memory| {
        memory.retired.as_ref().is_none_or(|retired| retired.at >= from) || memory.summary.last_said_at > from.at
    };
    let live: HashSet<Uuid> = earlier().filter(is_live).map(|memory| memory.id).collect();
    let has_lost = |memory: &&Memory| memory.lost_to().is_some_and(|victor| live.contains(&victor));
    let losers: HashSet<Uuid> = earlier().filter(has_lost).map(|memory| memory.id).collect();
    let mut near = only(all, |id| live.contains(&id) || losers.contains(&id) || next.contains(&id));
    let is_first = |said: &Saying| all.places.iter().any(|place| place.first == said.moment());
    near.sayings.retain(|said| said.memory.is_none_or(|id| !next.contains(&id)) || is_first(said));
    (near, chains)
}

fn store(all: &mut Chains, replayed: Replayed) {
    all.places.retain(|old| replayed.places.iter().all(|new| new.id != old.id));
    all.places.extend(replayed.places);
    all.places.sort_by_key(|place| (place.root, place.first));
    all.memories.retain(|old| replayed.memories.iter().all(|new| new.id != old.id));
    all.memories.extend(replayed.memories);
    all.memories.sort_by_key(|memory| memory.first);
    for said in &mut all.sayings {
        said.memory = replayed.homes.get(&said.seq).copied().or(said.memory);
    }
}

#[test]
fn a_splice_comes_out_as_a_replay_of_the_whole_chain() {
    let settings = Settings { source_priority: vec!["passport".to_owned()], ..Settings::default() };
    let mut judge = Judge::new(&settings);
    let (mut appended, mut inserted) = (0, 0);
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut all = Chains::default();
        for seq in 1..14 {
            let saying = any_saying(&mut random, seq, &all, &settings);
            let from = saying.moment();
            // The chain that has most in it stands for those that the writer finds related.
            let longest = all.places.chunk_by(|a, b| a.root == b.root).max_by_key(|chain| chain.len());
            let members: Vec<Uuid> = longest.unwrap_or_default().iter().map(|place| place.id).collect();
            all = only(&all, |id| members.contains(&id));
            all.sayings.push(saying);
            let ids = || {
                let mut made = (seq as u128) << 16;
                move || {
                    made += 1;
                    Uuid::from_u128(made)
                }
            };

            let mut whole = all.clone();
            store(&mut whole, replay(&all, BEGINNING, Time::UNIX_EPOCH, &mut judge, &mut ids()));
            for chain in whole.places.chunk_by(|a, b| a.root == b.root) {
                let is_head = |place: &&Place| place.replaced_by.is_none();
                assert!(is_one_chain(chain) && chain.iter().filter(is_head).count() == 1, "seed {seed}: {chain:?}");
            }

            let (near, chains) = surroundings(&all, from);
            if let Some(Spliced { replayed, shift }) = splice(&near, &chains, Time::UNIX_EPOCH, &mut judge, &mut ids())
            {
                let is_late = chains.iter().any(|chain| chain.after(from).is_some());
                *if is_late { &mut inserted } else { &mut appended } += 1;
                for place in &mut all.places {
                    place.position += shift.iter().find(|s| s.span.contains(&place.first)).map_or(0, |s| s.step);
                }
                store(&mut all, replayed);
                for (spliced, replayed) in all.memories.iter().zip(&whole.memories) {
                    assert_eq!(spliced, replayed, "seed {seed}, saying {seq}");
                }
                let links =
                    |chains: &Chains| chains.places.iter().map(|p| (p.id, p.root, p.parent)).collect::<Vec<_>>();
                assert_eq!(links(&all), links(&whole), "seed {seed}, saying {seq}");
                assert!(all.places.chunk_by(|a, b| a.root == b.root).all(is_one_chain), "seed {seed}, saying {seq}");
            }
            all = whole;
        }
    }
    assert!(appended > 1000 && inserted > 200, "{appended} appended and {inserted} inserted");
}
