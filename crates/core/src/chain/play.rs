//! Playing a stretch of sayings in order of time. Each joins a memory, replaces some, or loses to one.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::version::spokesman;
use super::{
    Authority, Contest, Forgotten, Grounds, Judgement, Ledger, Memory, Moment, Relation, Retirement, Saying, Summary,
    Verdict, Version, contest, judges,
};
use crate::{ForgetCause, Origin, Settings, Time};

/// Some chains from one moment to another.
pub(super) struct Stretch {
    pub from: Moment,
    /// `None` if it runs to their ends.
    pub until: Option<Moment>,
    /// At least each that was current, or said, within it. In order.
    pub versions: Vec<Version>,
    /// All those of each memory that was said within it.
    pub sayings: Vec<Saying>,
    pub verdicts: Vec<Verdict>,
}

pub(super) struct Played {
    pub memories: Vec<Memory>,
    pub sayings: Vec<(Saying, Uuid)>,
    /// The stored memories whose sayings are now current at some time when they were not.
    pub outlived: Vec<Uuid>,
}

struct Node {
    memory: Memory,
    /// The ids by which verdicts know it: those of the memories that its sayings came from.
    names: Vec<Uuid>,
    sayings: Vec<Saying>,
    /// Its sayings from before the stretch have not been read, and its stored summary stands for them.
    is_abridged: bool,
    /// Has no stored id, so it can still take one.
    is_new: bool,
    /// The memory's key or, failing that, its chain's.
    key: Option<String>,
}

enum Outcome {
    Retires,
    Loses { reason: &'static str },
}

/// A current memory that a saying conflicts with.
struct Rival {
    at: usize,
    judgement: Judgement,
}

struct Play<'a> {
    ledger: &'a mut dyn Ledger,
    settings: &'a Settings,
    new_id: &'a mut dyn FnMut() -> Uuid,
    from: Moment,
    /// By the older and the newer.
    verdicts: HashMap<(Uuid, Uuid), &'a Verdict>,
    nodes: Vec<Node>,
    index: HashMap<Uuid, usize>,
    heads: Vec<usize>,
    /// Retired into a merged memory, and as true as that.
    merged: Vec<usize>,
    /// Stored memories whose first saying has not come round yet.
    waiting: HashMap<Uuid, &'a Memory>,
}

/// `None` if the stretch ends with the chains in another state than their stored future starts from.
pub(super) fn play(
    ledger: &mut dyn Ledger,
    stretch: &Stretch,
    settings: &Settings,
    now: Time,
    new_id: &mut dyn FnMut() -> Uuid,
) -> Option<Played> {
    let Stretch { from, until, versions, .. } = stretch;
    let is_within = |moment: Moment| moment >= *from && until.is_none_or(|until| moment <= until);
    let sayings = speaking(stretch.sayings.clone());
    let mut seals: Vec<(Uuid, &Retirement)> = versions
        .iter()
        .filter_map(|Version { memory, .. }| Some((memory.id, memory.retired.as_ref()?)))
        .filter(|(_, retired)| retired.is_sealed && is_within(retired.at))
        .collect();
    seals.sort_by_key(|(_, retired)| retired.at);
    let mut seals = seals.into_iter().peekable();

    let verdicts = stretch.verdicts.iter().map(|verdict| ((verdict.older, verdict.newer), verdict)).collect();
    let (nodes, index, heads, merged, waiting) = Default::default();
    let mut play = Play { ledger, settings, new_id, from: *from, verdicts, nodes, index, heads, merged, waiting };
    play.rewind(versions, &sayings);
    for saying in sayings.iter().filter(|saying| is_within(saying.moment())) {
        while let Some((id, retired)) = seals.next_if(|(_, retired)| retired.at < saying.moment()) {
            play.seal(id, retired);
        }
        play.take(saying);
    }
    seals.for_each(|(id, retired)| play.seal(id, retired));
    play.finish(stretch, &sayings, now)
}

/// In order, and without the withdrawn sayings of a memory that still has others.
fn speaking(mut sayings: Vec<Saying>) -> Vec<Saying> {
    let standing: HashSet<_> = sayings.iter().filter(|said| !said.is_withdrawn).map(|said| said.memory).collect();
    sayings.retain(|said| !said.is_withdrawn || !standing.contains(&said.memory));
    sayings.sort_by_key(Saying::moment);
    sayings
}

impl<'a> Play<'a> {
    fn rewind(&mut self, versions: &'a [Version], sayings: &[Saying]) {
        let mut earlier: HashMap<Option<Uuid>, Vec<Saying>> = HashMap::new();
        for saying in sayings {
            earlier.entry(saying.memory).or_default().extend((saying.moment() < self.from).then(|| saying.clone()));
        }
        for Version { memory: stored, .. } in versions {
            let sayings = earlier.remove(&Some(stored.id));
            if sayings.as_ref().is_some_and(Vec::is_empty) {
                self.waiting.insert(stored.id, stored);
                continue;
            }
            self.push(Node {
                memory: Memory { retired: stored.retired.clone().filter(|end| end.at < self.from), ..stored.clone() },
                names: vec![stored.id],
                is_abridged: sayings.is_none(),
                sayings: sayings.unwrap_or_default(),
                is_new: false,
                key: stored.summary.key.clone(),
            });
        }
    }

    fn push(&mut self, node: Node) -> usize {
        let at = self.nodes.len();
        self.index.insert(node.memory.id, at);
        if node.memory.retired.is_none() {
            self.heads.push(at);
        } else if node.memory.is_merged() {
            self.merged.push(at);
        }
        self.nodes.push(node);
        at
    }

    /// With all of its sayings so far. A memory can have thousands, so they are read only when they matter.
    fn unabridged(&mut self, at: usize) -> &Node {
        let node = &mut self.nodes[at];
        if std::mem::take(&mut node.is_abridged) {
            node.sayings.splice(..0, speaking(self.ledger.sayings(&[node.memory.id])));
        }
        node
    }

    fn head_of(&mut self, mut id: Uuid) -> Option<usize> {
        // A damaged chain must not hang a writer.
        let mut seen = HashSet::new();
        while seen.insert(id) && !self.waiting.contains_key(&id) {
            id = match self.index.get(&id) {
                Some(&at) => match &self.nodes[at].memory.retired {
                    Some(retired) => retired.by?,
                    None => return Some(at),
                },
                None => self.ledger.versions(&[id]).pop()?.memory.retired.filter(|end| end.at < self.from)?.by?,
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
        self.merged.extend(retired.is_merge.then_some(at));
        self.nodes[at].memory.retired = Some(retired);
        self.heads.retain(|head| *head != at);
    }

    /// How `saying` bears on a memory, if it repeats or updates it.
    fn relate(&mut self, at: usize, saying: &Saying) -> Option<Judgement> {
        let (node, own) = (&self.nodes[at], saying.memory?);
        let stored = || {
            let verdicts = node.names.iter().filter_map(|name| self.verdicts.get(&(*name, own)));
            let verdicts = verdicts.filter(|verdict| verdict.since <= saying.moment().at && verdict.judgement.binds());
            verdicts.map(|verdict| &verdict.judgement).min_by_key(|judgement| judgement.relation).cloned()
        };
        let judgement = match node.key.as_ref().zip(saying.key.as_ref()) {
            Some((older, newer)) if older != newer => return None,
            Some(_) => {
                let relation = if self.has_words_of(at, saying) { Relation::Same } else { Relation::Updates };
                return Some(Judgement::sure(relation, judges::KEY, "they have the same key"));
            }
            None if node.names.contains(&own) => return Some(Judgement::sure(Relation::Same, judges::CHAIN, "")),
            None => stored()?,
        };
        // One memory cannot be word for word what two callers wrote differently.
        let is_reworded = judgement.relation == Relation::Same
            && saying.is_verbatim()
            && !self.has_words_of(at, saying)
            && spokesman(&self.unabridged(at).sayings).is_verbatim();
        (!is_reworded).then_some(judgement)
    }

    fn has_words_of(&self, at: usize, saying: &Saying) -> bool {
        let Node { memory: Memory { summary, .. }, sayings, is_abridged, .. } = &self.nodes[at];
        let (content, event_at) = match is_abridged {
            true => (&summary.content, summary.event_at),
            false => (&spokesman(sayings).content, spokesman(sayings).event_at),
        };
        plain_words(content).eq(plain_words(&saying.content))
            && event_at.zip(saying.event_at).is_none_or(|(older, newer)| older == newer)
    }

    fn repeats(&mut self, at: usize, saying: &Saying, stored: Option<&Memory>) -> bool {
        self.can_join(at, saying, stored) && self.relate(at, saying).is_some_and(|it| it.relation == Relation::Same)
    }

    fn take(&mut self, saying: &Saying) {
        let former = saying.memory.and_then(|id| self.index.get(&id).copied());
        let stored = saying.memory.and_then(|id| self.waiting.remove(&id));
        let mut originals = self.merged.clone();
        originals.sort_by_key(|at| (Some(*at) != former, !self.has_words_of(*at, saying)));
        if let Some(original) = originals.into_iter().find(|at| self.repeats(*at, saying, stored)) {
            return self.join(original, saying, stored);
        }
        let targets: Vec<usize> = saying.replaces.iter().filter_map(|id| self.head_of(*id)).collect();
        // A patch that changes only labels claims nothing new, so it has no rival but its target.
        let relabelled = targets.iter().copied().filter(|_| saying.origin == Origin::Patched).find(|at| {
            let node = self.unabridged(*at);
            spokesman(&node.sayings).content == saying.content && node.key == saying.key
        });

        let mut twin = former.filter(|at| self.heads.contains(at) && !targets.contains(at));
        let mut rivals = Vec::new();
        for at in self.heads.clone() {
            if targets.contains(&at) {
                rivals.push(Rival {
                    at,
                    judgement: Judgement::sure(Relation::Updates, judges::CALLER, "a caller patched it"),
                });
            } else if twin != Some(at) && relabelled.is_none() {
                match self.relate(at, saying) {
                    Some(judgement) if judgement.relation == Relation::Updates => rivals.push(Rival { at, judgement }),
                    Some(_) if twin.is_none() && self.can_join(at, saying, stored) => twin = Some(at),
                    Some(same) if twin.is_none() => {
                        rivals.push(Rival {
                            at,
                            judgement: Judgement { reason: "it was said again".to_owned(), ..same },
                        });
                    }
                    _ => {}
                }
            }
        }

        let own = twin.map(|at| &self.nodes[at].memory).or(stored);
        let own = own.map_or((None, saying.seq, None), |memory| (Some(memory.id), memory.born, memory.kept_through));
        let mut beaten = Vec::new();
        let mut victor = None;
        for rival in rivals {
            match self.settle(&rival, saying, targets.contains(&rival.at), own) {
                Some(Outcome::Retires) => beaten.push(rival),
                Some(Outcome::Loses { reason }) => victor = victor.or(Some((rival, reason))),
                None => {}
            }
        }
        match (twin, victor) {
            (Some(twin), _) => {
                self.join(twin, saying, stored);
                self.supersede(twin, &beaten, saying, saying.moment().at);
            }
            (None, Some((victor, reason))) => self.lose(saying, stored, former, &victor, reason),
            (None, None) => {
                let inherited_undo = relabelled.and_then(|at| self.nodes[at].memory.kept_through);
                let at = self.take_over(saying, stored, former, &beaten);
                let memory = &mut self.nodes[at].memory;
                memory.kept_through = memory.kept_through.max(inherited_undo);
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

    /// `own` is the id, birth and undo of the saying's memory. `None` when both stay current.
    fn settle(
        &mut self,
        rival: &Rival,
        saying: &Saying,
        is_target: bool,
        (id, born, kept_through): (Option<Uuid>, i64, Option<i64>),
    ) -> Option<Outcome> {
        let review = id.and_then(|id| self.verdicts.get(&(self.nodes[rival.at].memory.id, id)));
        let review = review.map(|verdict| &verdict.judgement).filter(|judgement| judgement.judged_by == judges::CALLER);
        let (settings, review) = (self.settings, review.map(|judgement| judgement.relation).filter(|_| !is_target));
        let node = self.unabridged(rival.at);
        let keeps_rival = node.memory.kept_through.filter(|through| born <= *through);
        let keeps_saying = kept_through.filter(|through| node.memory.born <= *through);
        if keeps_rival.is_some() || keeps_saying.is_some() || review == Some(Relation::Unrelated) {
            // Versions tied by a key or a patch stay one chain, and the latest undo picks its head.
            let is_tied =
                (is_target && saying.origin == Origin::Patched) || (node.key.is_some() && node.key == saying.key);
            let is_undone = keeps_rival > keeps_saying;
            return is_tied.then_some(if is_undone {
                Outcome::Loses { reason: "a caller undid it" }
            } else {
                Outcome::Retires
            });
        }
        let is_withdrawn = node.sayings.iter().all(|said| said.is_withdrawn);
        if saying.is_withdrawn && !is_target && !is_withdrawn {
            return Some(Outcome::Loses { reason: "the text that said it was replaced" });
        }
        let is_gone = is_withdrawn
            || node.memory.forgotten.as_ref().is_some_and(|forgotten| forgotten.cause == ForgetCause::Caller)
            || node.memory.summary.forget_after.is_some_and(|end| end <= saying.said_at);
        if is_target || is_gone || saying.origin == Origin::Patched || review.is_some() {
            return Some(Outcome::Retires);
        }
        let older = node.sayings.iter().map(|said| Authority::of_saying(said, settings)).reduce(Authority::joined)?;
        Some(match contest(older, Authority::of_saying(saying, settings), saying.announces_change) {
            Contest::NewerWins => Outcome::Retires,
            Contest::OlderWins { reason } => Outcome::Loses { reason },
        })
    }

    fn join(&mut self, at: usize, saying: &Saying, stored: Option<&Memory>) {
        let node = &mut self.nodes[at];
        node.sayings.push(saying.clone());
        node.names.extend(saying.memory.filter(|name| !node.names.contains(name)));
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
    fn found(&mut self, saying: &Saying, stored: Option<&Memory>, former: Option<usize>, grounds: Grounds) -> usize {
        let memory = Memory {
            id: saying.memory.filter(|_| former.is_none()).unwrap_or_else(&mut *self.new_id),
            born: stored.map_or(saying.seq, |stored| stored.born),
            first: saying.moment(),
            grounds,
            valid_from: saying.true_from(),
            retired: None,
            kept_through: stored.and_then(|stored| stored.kept_through),
            forgotten: stored.or(former.map(|at| &self.nodes[at].memory)).and_then(|memory| memory.forgotten.clone()),
            summary: stored.map_or_else(|| Summary::of(std::slice::from_ref(saying)), |stored| stored.summary.clone()),
        };
        let (names, sayings, key) = (saying.memory.into_iter().collect(), vec![saying.clone()], saying.key.clone());
        self.push(Node { memory, names, sayings, is_abridged: false, is_new: stored.is_none(), key })
    }

    fn take_over(
        &mut self,
        saying: &Saying,
        stored: Option<&Memory>,
        former: Option<usize>,
        beaten: &[Rival],
    ) -> usize {
        let grounds = match beaten.first() {
            Some(Rival { judgement, .. }) => Grounds::judged(format!("updates: {}", judgement.reason), judgement),
            None => Grounds::first_stated(),
        };
        let at = self.found(saying, stored, former, grounds);
        // The old version held when it was last said, whatever date the new one claims.
        let last_held =
            beaten.iter().filter_map(|old| self.nodes[old.at].sayings.last()).map(|said| said.moment().at).max();
        let memory = &mut self.nodes[at].memory;
        if last_held.is_some_and(|held| memory.valid_from <= held) {
            memory.valid_from = saying.moment().at;
        }
        let valid_from = memory.valid_from;
        self.supersede(at, beaten, saying, valid_from);
        at
    }

    fn supersede(&mut self, winner: usize, beaten: &[Rival], saying: &Saying, from: Time) {
        for &Rival { at: old, .. } in beaten {
            // A patch says for itself whether it keeps the key.
            let may_inherit = self.nodes[winner].key.is_none() && self.nodes[old].key.is_some();
            if may_inherit && self.unabridged(winner).sayings[0].origin != Origin::Patched {
                self.nodes[winner].key = self.nodes[old].key.clone();
            }
            let (by, valid_until) = (Some(self.nodes[winner].memory.id), from.max(self.nodes[old].memory.valid_from));
            let is_merge = saying.origin == Origin::Merged;
            self.retire(old, Retirement { by, at: saying.moment(), valid_until, is_sealed: false, is_merge });
        }
    }

    /// The loser stays in the chain, never having been true. Saying it again adds a source to it.
    fn lose(&mut self, saying: &Saying, stored: Option<&Memory>, former: Option<usize>, victor: &Rival, reason: &str) {
        let by = Some(self.nodes[victor.at].memory.id);
        for at in 0..self.nodes.len() {
            if self.nodes[at].memory.lost_to() == by && self.repeats(at, saying, stored) {
                return self.join(at, saying, stored);
            }
        }
        let at = self.found(saying, stored, former, Grounds::judged(format!("overruled: {reason}"), &victor.judgement));
        let valid_until = self.nodes[at].memory.valid_from;
        self.retire(at, Retirement { by, at: saying.moment(), valid_until, is_sealed: false, is_merge: false });
    }

    fn summary(&mut self, at: usize) -> Summary {
        let Node { memory, sayings, is_abridged, .. } = &self.nodes[at];
        let can_abridge = *is_abridged && (sayings.is_empty() || memory.forgotten.is_none());
        let repeated = sayings.iter().try_fold(memory.summary.clone(), |summary, saying| summary.repeated_by(saying));
        let summary = repeated.filter(|_| can_abridge).unwrap_or_else(|| Summary::of(&self.unabridged(at).sayings));
        Summary { key: self.nodes[at].key.clone(), ..summary }
    }

    /// `sayings` are those that speak, within the stretch or not.
    fn finish(mut self, stretch: &Stretch, sayings: &[Saying], now: Time) -> Option<Played> {
        let stored: HashMap<Uuid, &Memory> = stretch.versions.iter().map(|v| (v.memory.id, &v.memory)).collect();

        let mut disturbed: HashSet<Uuid> = HashSet::new();
        for Node { memory, sayings, .. } in &self.nodes {
            let formers = sayings.iter().filter_map(|saying| saying.memory).filter(|former| *former != memory.id);
            disturbed.extend(formers.flat_map(|former| [former, memory.id]));
        }
        let is_beyond = |moment: Moment| stretch.until.is_some_and(|until| moment > until);
        let said_later: HashSet<_> =
            sayings.iter().filter(|said| is_beyond(said.moment())).map(|said| said.memory).collect();

        let (mut memories, mut outlived, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for at in 0..self.nodes.len() {
            let Node { memory, names, key, .. } = &self.nodes[at];
            let (old, end) =
                (stored.get(&memory.id).copied(), |memory: &Memory| memory.retired.as_ref().map(|end| end.at));
            let has_future = |old: &&Memory| end(old).is_none_or(is_beyond) || said_later.contains(&Some(old.id));
            if let Some(old) = old.filter(|old| stretch.until.is_some() && has_future(old)) {
                let is_in_step = !disturbed.contains(&old.id)
                    && memory.retired.as_ref() == old.retired.as_ref().filter(|end| !is_beyond(end.at))
                    && (memory.first, memory.valid_from, memory.kept_through, key)
                        == (old.first, old.valid_from, old.kept_through, &old.summary.key);
                memories.push(is_in_step.then(|| Memory { grounds: memory.grounds.clone(), ..old.clone() })?);
                continue;
            }
            // A later saying could replace or join it.
            if stretch.until.is_some() && (memory.retired.is_none() || (old.is_none() && memory.lost_to().is_some())) {
                return None;
            }
            if old.is_none_or(|old| end(old).is_some_and(|was| end(memory).is_none_or(|is| is > was))) {
                outlived.extend(names.iter().filter(|name| stored.contains_key(name)));
            }
            // Whether one that comes back is still said by any text shows only in its sayings.
            if old.is_some_and(|old| old.retired.is_some()) && memory.retired.is_none() {
                self.unabridged(at);
            }
            let summary = self.summary(at);
            let Node { memory, sayings, is_abridged, .. } = &self.nodes[at];
            let forgotten =
                if *is_abridged { memory.forgotten.clone() } else { still_forgotten(memory, &summary, sayings, now) };
            memories.push(Memory { forgotten, summary, ..memory.clone() });
        }
        for Node { memory, sayings, .. } in self.nodes {
            read.extend(sayings.into_iter().map(|saying| (saying, memory.id)));
        }
        Some(Played { memories, sayings: read, outlived })
    }
}

/// Only what a caller forgot stays forgotten whatever is said; the other causes follow from the sayings.
fn still_forgotten(memory: &Memory, summary: &Summary, sayings: &[Saying], now: Time) -> Option<Forgotten> {
    let is_superseded = memory.retired.is_some() && memory.lost_to().is_none();
    let all_withdrawn = !is_superseded && sayings.iter().all(|saying| saying.is_withdrawn);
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

/// Without case, spacing, the style of its quotes or a closing full stop.
fn plain_words(text: &str) -> impl Iterator<Item = char> {
    let ignored = |c: &char| c.is_whitespace() || "'\"‘’“”\u{feff}".contains(*c);
    text.trim_end().trim_end_matches(['.', '!']).chars().filter(move |c| !ignored(c)).flat_map(char::to_lowercase)
}
