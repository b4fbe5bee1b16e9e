//! Rewinding chains to a moment and playing their sayings forward again. A new saying is the usual case: there is
//! nothing after it to rewind. Late arrivals, undo and erasure are the same replay from further back.

use std::collections::HashMap;

use uuid::Uuid;

use super::version::spokesman;
use super::{
    Authority, Contest, Forgotten, Judge, Memory, Moment, Place, Relation, Retirement, Saying, Summary, arrange,
    contest,
};
use crate::{ForgetCause, Origin, Time};

const FIRST_STATED: &str = "first stated";

/// Whole chains as they are stored, and any new sayings.
#[derive(Clone, Debug, Default)]
pub struct Chains {
    /// Of every version.
    pub places: Vec<Place>,
    /// At least each version that was current, or said, at or after the moment of the replay.
    pub memories: Vec<Memory>,
    /// All sayings of those memories.
    pub sayings: Vec<Saying>,
}

#[derive(Debug)]
pub struct Replayed {
    pub places: Vec<Place>,
    pub memories: Vec<Memory>,
    /// The memory of each saying, by its seq.
    pub homes: HashMap<i64, Uuid>,
}

struct Node<'a> {
    memory: Memory,
    sayings: Vec<&'a Saying>,
    /// Has no stored id, so it can still take one.
    is_new: bool,
    /// The memory's key or, failing that, its chain's.
    key: Option<String>,
}

enum Outcome {
    Retires { reason: String },
    Loses { reason: &'static str },
}

struct Replay<'a> {
    judge: &'a mut Judge,
    new_id: &'a mut dyn FnMut() -> Uuid,
    nodes: Vec<Node<'a>>,
    index: HashMap<Uuid, usize>,
    heads: Vec<usize>,
    /// Stored memories whose first saying has not come round yet.
    waiting: HashMap<Uuid, &'a Memory>,
    stored_successors: HashMap<Uuid, Uuid>,
}

pub fn replay(
    chains: &Chains,
    from: Moment,
    now: Time,
    judge: &mut Judge,
    new_id: &mut dyn FnMut() -> Uuid,
) -> Replayed {
    let mut sayings: Vec<&Saying> = chains.sayings.iter().collect();
    sayings.sort_by_key(|saying| saying.moment());
    let (earlier, later) = sayings.split_at(sayings.partition_point(|saying| saying.moment() < from));

    let mut seals: Vec<(Uuid, &Retirement)> = chains
        .memories
        .iter()
        .filter_map(|memory| Some((memory.id, memory.retired.as_ref()?)))
        .filter(|(_, retired)| retired.is_sealed && retired.at >= from)
        .collect();
    seals.sort_by_key(|(_, retired)| retired.at);
    let mut seals = seals.into_iter().peekable();

    let mut replay = Replay::rewound(chains, earlier, from, judge, new_id);
    for saying in later {
        while let Some((id, retired)) = seals.next_if(|(_, retired)| retired.at < saying.moment()) {
            replay.seal(id, retired);
        }
        replay.play(saying);
    }
    seals.for_each(|(id, retired)| replay.seal(id, retired));
    replay.finish(chains, now)
}

impl<'a> Replay<'a> {
    fn rewound(
        chains: &'a Chains,
        earlier: &[&'a Saying],
        from: Moment,
        judge: &'a mut Judge,
        new_id: &'a mut dyn FnMut() -> Uuid,
    ) -> Self {
        let mut said: HashMap<Option<Uuid>, Vec<&Saying>> = HashMap::new();
        for saying in earlier {
            said.entry(saying.memory).or_default().push(saying);
        }
        let stored_successors = chains.places.iter().filter_map(|place| Some((place.id, place.replaced_by?))).collect();
        let (nodes, index, heads, waiting) = Default::default();
        let mut replay = Replay { judge, new_id, nodes, index, heads, waiting, stored_successors };
        for stored in &chains.memories {
            let Some(sayings) = said.remove(&Some(stored.id)) else {
                replay.waiting.insert(stored.id, stored);
                continue;
            };
            let memory =
                Memory { retired: stored.retired.clone().filter(|retired| retired.at < from), ..stored.clone() };
            replay.push(Node { key: memory.summary.key.clone(), memory, sayings, is_new: false });
        }
        replay
    }

    fn push(&mut self, node: Node<'a>) -> usize {
        let at = self.nodes.len();
        self.index.insert(node.memory.id, at);
        if node.memory.retired.is_none() {
            self.heads.push(at);
        }
        self.nodes.push(node);
        at
    }

    fn head_of(&self, mut id: Uuid) -> Option<usize> {
        // Bounded, so that a damaged chain cannot hang a writer.
        for _ in 0..=self.nodes.len() + self.stored_successors.len() {
            id = match self.index.get(&id) {
                Some(&at) => match &self.nodes[at].memory.retired {
                    Some(retired) => retired.by?,
                    None => return Some(at),
                },
                None => *self.stored_successors.get(&id).filter(|_| !self.waiting.contains_key(&id))?,
            };
        }
        None
    }

    fn seal(&mut self, id: Uuid, retired: &Retirement) {
        if let Some(&at) = self.index.get(&id).filter(|at| self.heads.contains(at)) {
            let by = retired.by.filter(|by| self.head_of(*by) != Some(at));
            self.retire(at, Retirement { by, ..retired.clone() });
        }
    }

    fn retire(&mut self, at: usize, retired: Retirement) {
        self.nodes[at].memory.retired = Some(retired);
        self.heads.retain(|head| *head != at);
    }

    fn relate(&mut self, at: usize, saying: &Saying) -> Relation {
        let node = &self.nodes[at];
        // An LLM's verdict is stored with whichever arrived later, which need not be the one said later.
        let is_ruled = |verdict: fn(&Saying) -> &[Uuid]| {
            let names_its_memory = |said: &&Saying| saying.memory.is_some_and(|id| verdict(said).contains(&id));
            verdict(saying).contains(&node.memory.id) || node.sayings.iter().any(names_its_memory)
        };
        if is_ruled(|said| &said.repeats) {
            return Relation::Same;
        }
        if is_ruled(|said| &said.contradicts) {
            return Relation::Conflicts { reason: "an LLM judged that both cannot be true now".to_owned() };
        }
        self.judge.relate(spokesman(&node.sayings), node.key.as_deref(), saying)
    }

    fn play(&mut self, saying: &'a Saying) {
        let former = saying.memory.and_then(|id| self.index.get(&id).copied());
        let stored = saying.memory.and_then(|id| self.waiting.remove(&id));
        let targets: Vec<usize> = saying.replaces.iter().filter_map(|id| self.head_of(*id)).collect();

        let mut twin = former.filter(|at| self.heads.contains(at) && !targets.contains(at));
        // A patch that changes only labels claims nothing new, so it has no rival but its target.
        let relabelled = targets.iter().map(|at| &self.nodes[*at]).find(|node| {
            saying.origin == Origin::Patched
                && spokesman(&node.sayings).content == saying.content
                && node.key == saying.key
        });
        let inherited_undo = relabelled.map(|node| node.memory.kept_through);
        let mut rivals = Vec::new();
        for head in self.heads.clone() {
            if targets.contains(&head) {
                rivals.push((head, "a caller patched it".to_owned()));
            } else if twin != Some(head) && inherited_undo.is_none() {
                match self.relate(head, saying) {
                    Relation::Same if twin.is_none() && self.can_join(head, saying, stored) => twin = Some(head),
                    Relation::Same if twin.is_none() => rivals.push((head, "it was said again".to_owned())),
                    Relation::Conflicts { reason } => rivals.push((head, reason)),
                    _ => {}
                }
            }
        }

        let own = twin.map(|at| &self.nodes[at].memory).or(stored);
        let (born, kept_through) = own.map_or((saying.seq, None), |memory| (memory.born, memory.kept_through));
        let mut beaten = Vec::new();
        let mut victor = None;
        for (rival, reason) in rivals {
            match self.settle(rival, saying, reason, targets.contains(&rival), born, kept_through) {
                Some(Outcome::Retires { reason }) => beaten.push((rival, reason)),
                Some(Outcome::Loses { reason }) => victor = victor.or(Some((rival, reason))),
                None => {}
            }
        }

        match (twin, victor) {
            (Some(twin), _) => {
                self.join(twin, saying, stored);
                self.supersede(twin, &beaten, saying.moment(), saying.moment().at);
            }
            (None, Some((victor, reason))) => self.lose(saying, stored, former, victor, reason),
            (None, None) => {
                let at = self.take_over(saying, stored, former, &beaten);
                let memory = &mut self.nodes[at].memory;
                memory.kept_through = memory.kept_through.max(inherited_undo.flatten());
            }
        }
    }

    fn can_join(&self, at: usize, saying: &Saying, stored: Option<&Memory>) -> bool {
        let node = &self.nodes[at];
        let forgotten_first = node
            .memory
            .forgotten
            .as_ref()
            .is_some_and(|forgotten| forgotten.cause == ForgetCause::Caller && forgotten.at <= saying.said_at);
        // Two stored memories never become one: each id has to go on meaning something.
        saying.replaces.is_empty() && !forgotten_first && (node.is_new || stored.is_none())
    }

    /// `None` when both stay current.
    fn settle(
        &mut self,
        rival: usize,
        saying: &Saying,
        reason: String,
        is_target: bool,
        born: i64,
        kept_through: Option<i64>,
    ) -> Option<Outcome> {
        let node = &self.nodes[rival];
        let keeps_rival = node.memory.kept_through.filter(|through| born <= *through);
        let keeps_saying = kept_through.filter(|through| node.memory.born <= *through);
        if keeps_rival.is_some() || keeps_saying.is_some() {
            // Versions tied by a key or a patch stay one chain, and the latest undo picks its head.
            let is_tied =
                (is_target && saying.origin == Origin::Patched) || (node.key.is_some() && node.key == saying.key);
            return is_tied.then_some(if keeps_rival > keeps_saying {
                Outcome::Loses { reason: "a caller undid it" }
            } else {
                Outcome::Retires { reason }
            });
        }

        let outlasts_it = |said: &&Saying| !said.is_withdrawn && said.document == saying.document;
        if saying.is_withdrawn && !is_target && node.sayings.iter().any(outlasts_it) {
            return Some(Outcome::Loses { reason: "it was taken out of the text that still says the other" });
        }
        let is_gone = node.sayings.iter().all(|said| said.is_withdrawn)
            || node.memory.forgotten.as_ref().is_some_and(|forgotten| forgotten.cause == ForgetCause::Caller)
            || node.memory.summary.forget_after.is_some_and(|end| end <= saying.said_at);
        if is_target || is_gone || saying.origin == Origin::Patched {
            return Some(Outcome::Retires { reason });
        }
        let settings = self.judge.settings();
        let older = node.sayings.iter().map(|said| Authority::of_saying(said, settings)).reduce(Authority::joined)?;
        let newer = Authority::of_saying(saying, settings);
        Some(match contest(older, newer, self.judge.claim(&saying.wording()).announces_change()) {
            Contest::NewerWins => Outcome::Retires { reason },
            Contest::OlderWins { reason } => Outcome::Loses { reason },
        })
    }

    fn join(&mut self, at: usize, saying: &'a Saying, stored: Option<&Memory>) {
        let node = &mut self.nodes[at];
        node.sayings.push(saying);
        node.key = node.key.take().or_else(|| saying.key.clone());
        let Some(stored) = stored else { return };

        let provisional = std::mem::replace(&mut node.memory.id, stored.id);
        node.is_new = false;
        node.memory.born = stored.born;
        node.memory.kept_through = stored.kept_through;
        node.memory.forgotten = stored.forgotten.clone();
        self.index.remove(&provisional);
        self.index.insert(stored.id, at);
        for retired in self.nodes.iter_mut().filter_map(|node| node.memory.retired.as_mut()) {
            if retired.by == Some(provisional) {
                retired.by = Some(stored.id);
            }
        }
    }

    /// A version of its own. One that splits off from the memory at `former` is as forgotten as that is.
    fn found(&mut self, saying: &'a Saying, stored: Option<&Memory>, former: Option<usize>, reason: String) -> usize {
        let memory = Memory {
            id: stored.map_or_else(&mut *self.new_id, |stored| stored.id),
            born: stored.map_or(saying.seq, |stored| stored.born),
            first: saying.moment(),
            reason,
            valid_from: saying.true_from(),
            retired: None,
            kept_through: stored.and_then(|stored| stored.kept_through),
            forgotten: stored.or(former.map(|at| &self.nodes[at].memory)).and_then(|memory| memory.forgotten.clone()),
            summary: stored.map_or_else(|| Summary::of(&[saying]), |stored| stored.summary.clone()),
        };
        self.push(Node { memory, sayings: vec![saying], is_new: stored.is_none(), key: saying.key.clone() })
    }

    fn take_over(
        &mut self,
        saying: &'a Saying,
        stored: Option<&Memory>,
        former: Option<usize>,
        beaten: &[(usize, String)],
    ) -> usize {
        let reason = beaten.first().map_or(FIRST_STATED.to_owned(), |(_, reason)| format!("updates: {reason}"));
        let at = self.found(saying, stored, former, reason);
        // The old version held when it was last said, whatever date the new one claims.
        let last_held =
            beaten.iter().filter_map(|(old, _)| self.nodes[*old].sayings.last()).map(|said| said.moment().at).max();
        let memory = &mut self.nodes[at].memory;
        if last_held.is_some_and(|held| memory.valid_from <= held) {
            memory.valid_from = saying.moment().at;
        }
        let valid_from = memory.valid_from;
        self.supersede(at, beaten, saying.moment(), valid_from);
        at
    }

    fn supersede(&mut self, winner: usize, beaten: &[(usize, String)], at: Moment, from: Time) {
        for &(old, _) in beaten {
            // A patch says for itself whether it keeps the key.
            if self.nodes[winner].key.is_none() && self.nodes[winner].sayings[0].origin != Origin::Patched {
                self.nodes[winner].key = self.nodes[old].key.clone();
            }
            let valid_until = from.max(self.nodes[old].memory.valid_from);
            self.retire(old, Retirement { by: Some(self.nodes[winner].memory.id), at, valid_until, is_sealed: false });
        }
    }

    /// The loser stays in the chain, never having been true. Saying it again adds a source to it.
    fn lose(
        &mut self,
        saying: &'a Saying,
        stored: Option<&Memory>,
        former: Option<usize>,
        victor: usize,
        reason: &str,
    ) {
        let by = Some(self.nodes[victor].memory.id);
        for at in 0..self.nodes.len() {
            if self.nodes[at].memory.lost_to() == by
                && self.can_join(at, saying, stored)
                && self.relate(at, saying) == Relation::Same
            {
                return self.join(at, saying, stored);
            }
        }
        let at = self.found(saying, stored, former, format!("overruled: {reason}"));
        let valid_until = self.nodes[at].memory.valid_from;
        self.retire(at, Retirement { by, at: saying.moment(), valid_until, is_sealed: false });
    }

    fn finish(self, chains: &Chains, now: Time) -> Replayed {
        let mut places: HashMap<Uuid, Place> = chains.places.iter().map(|place| (place.id, place.clone())).collect();
        let mut homes = HashMap::new();
        let mut memories = Vec::new();
        for Node { mut memory, sayings, key, .. } in self.nodes {
            let summary = Summary { key, ..Summary::of(&sayings) };
            memory.forgotten = still_forgotten(&memory, &summary, &sayings, now);
            memory.summary = summary;
            homes.extend(sayings.iter().map(|saying| (saying.seq, memory.id)));

            let Memory { id, born, first, .. } = memory;
            let replaced_by = memory.retired.as_ref().and_then(|retired| retired.by);
            let (root, position) = places.get(&id).map_or((id, 0), |place| (place.root, place.position));
            places.insert(id, Place { id, born, first, replaced_by, root, parent: None, position });
            memories.push(memory);
        }
        let mut places: Vec<Place> = places.into_values().collect();
        arrange(&mut places);
        Replayed { places, memories, homes }
    }
}

/// Only what a caller forgot stays forgotten whatever is said; the other causes follow from the sayings.
fn still_forgotten(memory: &Memory, summary: &Summary, sayings: &[&Saying], now: Time) -> Option<Forgotten> {
    let all_withdrawn = memory.retired.is_none() && sayings.iter().all(|saying| saying.is_withdrawn);
    let kept = memory.forgotten.clone().filter(|forgotten| match forgotten.cause {
        ForgetCause::Caller => true,
        ForgetCause::Replaced => all_withdrawn,
        ForgetCause::Expired => !all_withdrawn && summary.forget_after == memory.summary.forget_after,
        ForgetCause::Decayed => !all_withdrawn && summary.source_count <= memory.summary.source_count,
    });
    kept.or_else(|| {
        let reason = Some("the text that said it was replaced".to_owned());
        all_withdrawn.then_some(Forgotten { at: now, cause: ForgetCause::Replaced, batch: None, reason })
    })
}
