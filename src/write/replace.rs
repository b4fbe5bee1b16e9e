//! Putting new text in the place of a document's, while keeping all that the two have in common.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use memory_core::chain::{Moment, Saying, Span};
use memory_core::document::{Graveyard, Incoming, Message, Tombstone};
use memory_core::visibility::ForgottenSpan;
use memory_core::{Origin, Result, Time};
use uuid::Uuid;

use super::Writer;
use super::chains::{replay_each, replay_groups};
use super::documents::{all_messages, relabel_sayings};
use super::hiding::follow_sources;
use super::index::{Encoding, unindex};
use super::ingest::{End, Prepared, move_span, prepare, store_messages};
use super::judging::judge_again;
use super::reread::spare_callers_actions;
use super::unread::{Reading, plan_reading, standing_facts};
use super::unsay::{Gaps, speaking_again};
use crate::store::{self, Chunk, Document, EncodedChunk, StoredMemory};

/// What to work out anew when a document's text is stored again.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Redo {
    /// Only what differs.
    #[default]
    Changes,
    /// Also the dates of what is the same.
    Dates,
    /// All that the reader decides, except where a caller has acted.
    Reading,
}

/// What the new text takes over from the old wherever the words are the same.
#[derive(Default)]
pub(super) struct Inheritance {
    pub chunks: HashMap<String, VecDeque<(Chunk, Option<Encoding>)>>,
    sayings: HashMap<(String, Option<String>), VecDeque<Saying>>,
    /// The sentences that a caller forgot, by batch and time.
    forgotten: Vec<((Uuid, Time), Graveyard)>,
    redo: Redo,
    /// The sayings that stay exactly as they are.
    pinned: HashSet<i64>,
    /// The memories to replay afterwards, and from when.
    changed: Vec<(Uuid, Moment)>,
}

impl Inheritance {
    pub fn forgotten_in(&self, text: &str) -> Vec<ForgottenSpan> {
        let spans = |&((batch, at), ref words): &(_, Graveyard)| {
            words.spans_in(text).into_iter().map(move |span| ForgottenSpan {
                start: span.start,
                end: span.end,
                batch,
                at,
            })
        };
        self.forgotten.iter().flat_map(spans).collect()
    }
}

/// Puts new text in the place of a document's.
pub(super) fn replace(
    writer: &mut Writer,
    old: &Document,
    mut document: Document,
    mut incoming: Incoming,
    redo: Redo,
) -> Result<()> {
    for message in incoming.messages.iter_mut().filter(|message| message.role.is_none()) {
        message.speaker = message.speaker.take().or_else(|| incoming.speaker.clone());
    }
    document.bytes = incoming.messages.iter().map(|message| message.content.len() as u32).sum();
    store::documents::upsert(writer.db, writer.container, &document, writer.clock);

    for (at, zone) in store::documents::time_zones(writer.db, writer.container, old.id) {
        incoming
            .offsets
            .extend(zone.parse().ok().filter(|_| !incoming.offsets.contains_key(&at)).map(|zone| (at, zone)));
    }
    let stored = all_messages(writer, old);
    let is_stored =
        |(new, old): (&Message, &Message)| Message { said_at: new.said_at.or(old.said_at), ..new.clone() } == *old;
    let is_same = stored.len() == incoming.messages.len() && incoming.messages.iter().zip(&stored).all(is_stored);
    if redo != Redo::Changes || !is_same || old.extract_facts != document.extract_facts {
        let reading = if redo == Redo::Reading { Reading::Now } else { plan_reading(writer, &incoming) };
        let mut prepared = prepare(writer, &incoming, &[], reading)?;
        let pinned =
            if redo == Redo::Reading { spare_callers_actions(writer, old.id, &mut prepared) } else { HashSet::new() };
        if prepared.iter().any(|message| message.is_deferred) {
            let mut standing = standing_facts(writer, old.id);
            prepared.iter_mut().for_each(|new| new.statements = standing.repeated_in(&new.message));
        }
        let mut inheritance =
            take_text(writer, &document, &prepared, Inheritance { redo, pinned, ..Inheritance::default() });
        if redo == Redo::Dates || !old.extract_facts {
            inheritance.chunks.values_mut().flatten().for_each(|(chunk, _)| chunk.is_unread = true);
        }
        store_messages(writer, &document, prepared, End::default(), &mut inheritance)?;
        settle_changes(writer, inheritance)?;
    }
    relabel_sayings(writer, old, &document)
}

/// Makes a document count as never said from `at` on, though its text stays. With `None` it counts again.
pub fn set_withdrawn(writer: &mut Writer, document: Uuid, at: Option<Time>) -> Result<()> {
    let sayings = store::documents::set_withdrawn(writer.db, writer.container, document, at);
    let changed = sayings.into_iter().map(|(memory, at, seq)| (memory, Moment { at, seq })).collect();
    settle_changes(writer, Inheritance { changed, ..Inheritance::default() })
}

/// Brings back what only the withdrawn sayings had retired, and judges those that have a new date at that date.
fn settle_changes(writer: &mut Writer, Inheritance { changed, redo, .. }: Inheritance) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let ids: Vec<Uuid> = changed.iter().map(|(id, _)| *id).collect();
    let unsaid = store::documents::wholly_withdrawn(db, container, &ids);
    store::verdicts::lift_contests_by(db, container, &unsaid.iter().map(|it| it.memory.id).collect::<Vec<_>>());
    Gaps::around(writer, &unsaid).bridge(writer);
    replay_each(writer, [changed, speaking_again(writer, &unsaid)].concat())?;
    if redo == Redo::Changes {
        follow_sources(writer, &ids);
    }

    let mut groups = Vec::new();
    for StoredMemory { memory, .. } in
        store::chains::memories(db, container, if redo == Redo::Dates { &ids } else { &[] })
    {
        let bound = judge_again(writer, &memory, |_| true)?;
        groups.extend((!bound.is_empty()).then(|| (memory.first, [bound, vec![memory.id]].concat())));
    }
    replay_groups(writer, groups)
}

/// Deletes a document's text, and withdraws the sayings that `prepared` does not repeat.
fn take_text(
    writer: &mut Writer,
    document: &Document,
    prepared: &[Prepared],
    mut inheritance: Inheritance,
) -> Inheritance {
    let (db, container) = (writer.db, writer.container);

    let model = writer.index.own_model;
    let chunks = store::documents::chunks_with_vectors(db, container, document.id, model);

    let mut wanted: HashMap<(String, Option<String>), usize> = HashMap::new();
    for Prepared { message, statements, .. } in prepared {
        for statement in statements {
            *wanted.entry(same_words(&statement.content, &message.speaker)).or_default() += 1;
        }
    }
    let (mut withdrawn, mut emptied) = (Vec::new(), HashSet::new());
    for saying in store::documents::sayings(db, container, document.id) {
        let words = same_words(&saying.content, &saying.speaker);
        match wanted.get_mut(&words) {
            // A patch, or one that a caller restored after its text had gone.
            _ if inheritance.redo == Redo::Reading && saying.span.is_none() => {}
            // A patch that kept the document's words stands as long as they do.
            Some(_) if saying.origin == Origin::Patched => {}
            Some(count) if *count > 0 && !saying.is_withdrawn => {
                *count -= 1;
                inheritance.sayings.entry(words).or_default().push_back(saying);
            }
            _ if saying.is_withdrawn && saying.span.is_none() => {}
            _ => {
                withdrawn.push(saying.seq);
                inheritance.changed.extend(saying.memory.map(|memory| (memory, saying.moment())));
                emptied.extend(saying.span.map(|span| span.chunk));
            }
        }
    }
    store::documents::withdraw_sayings(db, container, &withdrawn, writer.clock);
    store::documents::delete_chunks(db, container, document.id);
    store::documents::delete_messages(db, container, document.id);
    let mut forgotten: BTreeMap<(Uuid, Time), Vec<Tombstone>> = BTreeMap::new();
    for EncodedChunk { mut chunk, vector, tokens } in chunks {
        let encoding = vector.0.zip(tokens).map(|(vector, tokens)| Encoding { model, vector, tokens });
        unindex(writer, chunk.ord);
        for span in &chunk.forgotten {
            let words = chunk.content.get(span.start..span.end).unwrap_or_default();
            forgotten.entry((span.batch, span.at)).or_default().extend(Tombstone::of_sentences(words));
        }
        chunk.is_unread |= emptied.contains(&chunk.ord);
        if inheritance.redo == Redo::Dates {
            chunk.said_at = document.said_at;
        }
        inheritance.chunks.entry(chunk.content.clone()).or_default().push_back((chunk, encoding));
    }
    inheritance.forgotten = forgotten.into_iter().map(|(when, words)| (when, words.into_iter().collect())).collect();
    inheritance
}

/// If the old text made this statement too, moves that saying to `span` and returns true.
pub(super) fn inherit(writer: &Writer, new: &Saying, span: &Span, old: &mut Inheritance) -> bool {
    let Some(kept) = old.sayings.get_mut(&same_words(&new.content, &new.speaker)).and_then(VecDeque::pop_front) else {
        return false;
    };
    move_span(writer, kept.seq, span);
    if old.redo != Redo::Changes && !old.pinned.contains(&kept.seq) {
        // Reading again never ends what was not going to end: a caller may have restored it.
        let forget_after = new.forget_after.filter(|_| old.redo == Redo::Dates || kept.forget_after.is_some());
        let announces_change = kept.announces_change || new.announces_change;
        let new = &Saying { forget_after, announces_change, ..new.clone() };
        if store::documents::revise_saying(writer.db, writer.container, kept.seq, new) == 0 && old.redo == Redo::Reading
        {
            return true;
        }
        let from = kept.moment().min(Moment { seq: kept.seq, ..new.moment() });
        old.changed.extend(kept.memory.map(|memory| (memory, from)));
    }
    true
}

/// Leaves out what is in brackets: a resolved date, which differs when the same text is sent on another day.
fn same_words(content: &str, speaker: &Option<String>) -> (String, Option<String>) {
    let outside = |(index, part)| if index % 2 == 0 { Some(part) } else { None };
    let is_date = |part: &&str| part.len() > 4 && part.bytes().rev().take(4).all(|byte| byte.is_ascii_digit());
    let parts = content.split(['(', ')']).enumerate();
    (parts.filter_map(|pair| outside(pair).or(Some(pair.1).filter(|part| !is_date(part)))).collect(), speaker.clone())
}
