//! The second stage: a cross-encoder reads the query together with each of the best rows.

use std::collections::{HashMap, HashSet};

use memory_embed::Reranker;

use crate::index::{NONE, Place};
use crate::plan::Pick;
use crate::pool::Pool;
use crate::rank::SIGNALS;
use crate::segment::{Segment, Traits};
use crate::text::{self, Shape};
use crate::{Corrupt, ItemKind, Mode, Store};

/// How many rows the reranker reads. Any beyond these keep their order.
pub(crate) const DEPTH: usize = 40;
const POINTS_PER_LOGIT: f32 = 0.42;
/// The same for each logit by which a row nearby does better: the turn before, the turn after, one two turns away, and
/// any in the document. An answer often stands beside the turn that names its subject.
const POINTS_NEARBY: [f32; 4] = [0.11, 0.17, 0.13, 0.08];

pub(crate) fn rerank(
    pool: &Pool,
    store: &mut dyn Store,
    reranker: &Reranker,
    picks: &mut [Pick],
) -> Result<(), Corrupt> {
    let depth = picks.len().min(DEPTH);
    let picks = &mut picks[..depth];
    let passages = passages(pool, store, picks)?;
    let passages: Vec<&str> = passages.iter().map(String::as_str).collect();
    let logits = reranker.logits(pool.query.text, &passages, &mut || store.poll());
    let index = pool.ranking.index;
    let place = |pick: &Pick| *index.place(pool.candidates[pick.shown].position);
    let read: Vec<(Place, f32)> = picks.iter().map(place).zip(logits).collect();
    for (pick, (place, logit)) in picks.iter_mut().zip(&read) {
        let scored = &pool.candidates[pick.scored];
        let signals = pool.ranking.signals(scored.position, &scored.evidence).into_iter().zip(SIGNALS);
        let points = [POINTS_PER_LOGIT * logit, from_nearby(place, *logit, &read)];
        pick.score += signals.map(|(value, (_, plain, beside))| value * (beside - plain)).chain(points).sum::<f32>();
        pick.reranked = Some(points);
    }
    picks.sort_by(|left, right| right.score.total_cmp(&left.score));
    Ok(())
}

fn from_nearby(own: &Place, logit: f32, read: &[(Place, f32)]) -> f32 {
    let mut leads = [0.0_f32; POINTS_NEARBY.len()];
    for (other, theirs) in read.iter().filter(|(other, _)| own.document != NONE && other.document == own.document) {
        let distance = i64::from(other.turn) - i64::from(own.turn);
        for (lead, counts) in leads.iter_mut().zip([distance == -1, distance == 1, distance.abs() == 2, true]) {
            *lead = lead.max(f32::from(counts) * (theirs - logit));
        }
    }
    leads.iter().zip(POINTS_NEARBY).map(|(lead, points)| lead * points).sum()
}

/// What the reranker reads for each row: the whole passage that it stands for, after its speaker's name and the
/// question that it replies to. Only visible text is used.
fn passages(pool: &Pool, store: &mut dyn Store, picks: &[Pick]) -> Result<Vec<String>, Corrupt> {
    let index = pool.ranking.index;
    let mut used = HashSet::new();
    let mut chunk_of = |at: u32| {
        let chunk = if index[at].kind() == ItemKind::Chunk { at } else { index.place(at).passage };
        (chunk != NONE && pool.query.mode != Mode::Memories && used.insert(chunk)).then_some(chunk)
    };
    let chunks: Vec<Option<u32>> = picks.iter().map(|pick| chunk_of(pool.candidates[pick.shown].position)).collect();
    let asker = |chunk: u32| index.get(index.place(chunk).before).filter(|before| before.traits.has(Traits::ASKS));
    let mut ords: Vec<u32> =
        chunks.iter().flatten().flat_map(|&at| [index.get(at), asker(at)]).flatten().map(|item| item.ord).collect();
    ords.sort_unstable();
    ords.dedup();
    let texts: HashMap<u32, String> = store.rows(&ords).into_iter().map(|row| (row.ord, row.text)).collect();
    let speakers = speakers(store, &ords)?;

    let in_context = |position: u32| {
        let chunk = &index[position];
        let (text, speaker) = (texts.get(&chunk.ord)?, speakers.get(&chunk.ord));
        let asker = asker(position)
            .filter(|asker| speakers.get(&asker.ord) != speaker || asker.is_assistant() != chunk.is_assistant());
        let question = asker.and_then(|asker| texts.get(&asker.ord)).map_or("", |text| last_question(text));
        Some(match speaker {
            Some(speaker) if !index.speaker_terms.is_empty() => {
                format!("{question} {speaker}: {}", in_third_person(text, speaker))
            }
            Some(speaker) => format!("{question} {speaker}: {text}"),
            None => format!("{question} {text}"),
        })
    };
    let alone = |pick: &Pick| pool.candidates[pick.shown].row().map(|row| row.text.clone()).unwrap_or_default();
    Ok(picks
        .iter()
        .zip(chunks)
        .map(|(pick, chunk)| chunk.and_then(in_context).unwrap_or_else(|| alone(pick)))
        .collect())
}

/// Reads the segments again, which costs nothing beside the model, so that other searches need not keep names.
fn speakers(store: &mut dyn Store, ords: &[u32]) -> Result<HashMap<u32, String>, Corrupt> {
    let (mut speakers, mut outcome) = (HashMap::new(), Ok(()));
    store.segments(&mut |base, bytes| match Segment::parse_at(base, bytes) {
        Ok(segment) => speakers.extend(
            (0..segment.len()).filter(|&item| ords.binary_search(&segment.ord(item)).is_ok()).filter_map(|item| {
                Some((segment.ord(item), (*segment.speakers.get(segment.speaker(item)?)?).to_owned()))
            }),
        ),
        Err(corrupt) => outcome = Err(corrupt),
    });
    outcome.map(|()| speakers)
}

/// For a query that asks by name: the model does not work out who "I" is.
fn in_third_person(text: &str, name: &str) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    let words = text::words(text);
    for (at, word) in words.iter().enumerate() {
        let clitic = words.get(at + 1).filter(|next| next.shape == Shape::Stop);
        let (ending, end) = match (word.folded.as_str(), clitic.map(|next| (next.folded.as_str(), next.span.end))) {
            ("i", Some(("m", end))) => (" is", end),
            ("i", Some(("ve", end))) => (" has", end),
            ("i" | "me" | "myself", _) => ("", word.span.end),
            ("my", _) => ("'s", word.span.end),
            _ => continue,
        };
        if let Some(before) = text.get(copied..word.span.start) {
            out.extend([before, name, ending]);
            copied = end;
        }
    }
    out + &text[copied..]
}

/// The questions that end a text.
fn last_question(text: &str) -> &str {
    let asked = &text[..text.rfind('?').map_or(0, |at| at + 1)];
    let start = [". ", "! ", "\n"].iter().filter_map(|stop| Some(asked.rfind(stop)? + stop.len())).max();
    &asked[start.unwrap_or(0)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_are_reworded_for_the_model() {
        assert_eq!(
            in_third_person("I’m glad my dog likes me. I've time.", "Zoë"),
            "Zoë is glad Zoë's dog likes Zoë. Zoë has time."
        );
        assert_eq!(last_question("Wow! Great. Where to? Why? [photo]"), "Where to? Why?");
        assert_eq!(last_question("No question."), "");
    }
}
