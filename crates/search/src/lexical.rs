//! BM25 over the items, the neighbourhoods and the documents of one container.

use crate::ItemKind;
use crate::index::{Index, NONE, Postings};
use crate::question::Question;
use crate::segment::Traits;

const K1: f32 = 0.7;
const B: f32 = 0.4;
const DOCUMENT_K1: f32 = 1.2;
const DOCUMENT_B: f32 = 0.6;
/// What a related term earns, against 1 for the query's own.
const RELATED: f32 = 0.7;
/// A related term in another message is a guess upon a guess, so only this part of it spreads.
const RELATED_NEARBY: f32 = 0.4;
/// What is left of the weight of a word that names a speaker. Who spoke is a signal of its own.
const NAME: f32 = 0.25;
/// What is left of the weight of a term that no item holds.
const ABSENT: f32 = 0.5;
/// Imagined items without the term, so that in a container of one or two items a word is not common at once.
const UNSEEN_ITEMS: f32 = 10.0;
/// The part of a term's score that reaches the next chunk and the one after it. A question passes all of it on.
const FORWARD: [f32; 2] = [0.7, 0.7];
const BACKWARD: [f32; 2] = [0.6, 0.4];
/// What is left of that for a chunk that is like the holder but for the term, as one line of a list is like the next.
/// For a name or a number nothing is.
const ALIKE: f32 = 0.5;
/// What is left of all the words of a question in another language, where no list says which of them mean little.
const FOREIGN: f32 = 0.5;
/// A code in this many items counts half.
const COMMON_CODE: f32 = 20.0;

/// Scores are shares of the query's total weight: about 1 for an item of average length that has each term once.
pub(crate) struct Lexical {
    /// Each concept's share.
    pub shares: Vec<f32>,
    /// The query's total weight: a score times this is plain BM25.
    pub total: f32,
    pub items: Vec<f32>,
    /// What a chunk would gain from the terms that it lacks and the chunks around it have. Empty without documents.
    pub nearby: Vec<f32>,
    pub documents: Vec<f32>,
    /// The positions, ascending, that hold a code of the query, each with 0 to 1 for the rarity of its codes.
    pub codes: Vec<(u32, f32)>,
}

fn idf(holders: usize, among: usize) -> f32 {
    ((among as f32 + UNSEEN_ITEMS + 1.0) / (holders as f32 + 0.5)).ln().max(0.01)
}

fn saturate(count: f32, relative_length: f32, k1: f32, b: f32) -> f32 {
    count * (k1 + 1.0) / (count + k1 * (1.0 - b + b * relative_length))
}

impl Lexical {
    pub fn new(index: &Index, question: &Question) -> Self {
        let count = index.items.len();
        let emphasis: Vec<f32> = (question.concepts.iter())
            .map(|concept| if index.speaker_terms.contains(&concept.hash) { NAME } else { concept.emphasis })
            .collect();
        let holders: Vec<(usize, usize)> = index.postings.iter().map(|postings| holders(index, postings)).collect();
        let weight = |((exact, related), emphasis): (&(usize, usize), &f32)| {
            idf(*exact, count - index.guesses) * emphasis * if exact + related == 0 { ABSENT } else { 1.0 }
        };
        let mut shares: Vec<f32> = holders.iter().zip(&emphasis).map(weight).collect();
        let total: f32 = shares.iter().sum();
        let trust = if question.is_foreign && shares.len() > 1 { FOREIGN } else { 1.0 };
        shares.iter_mut().for_each(|share| *share *= trust / total);

        let linked = if index.has_documents() { count } else { 0 };
        let mut earnings = Vec::new();
        let (mut items, mut nearby, mut reached) = (vec![0.0; count], vec![0.0; linked], vec![0.0; linked]);
        let held = held_concepts(index, &emphasis, linked);
        for (((postings, holders), share), concept) in
            index.postings.iter().zip(holders).zip(&shares).zip(&question.concepts)
        {
            earnings.clear();
            earn(index, postings, holders, *share, |position, earned, spreading| {
                items[position as usize] += earned;
                if linked > 0 && index[position].kind() == ItemKind::Chunk {
                    earnings.push((position, earned * spreading));
                }
            });
            let share_for = |holder: u32, other: u32| {
                let (theirs, own) = (held[holder as usize], held.get(other as usize).copied().unwrap_or(0));
                let is_alike = own != 0 && own & !theirs == 0 && !index[holder].traits.has(Traits::ASKS);
                if is_alike { ALIKE * f32::from(!concept.is_name) } else { 1.0 }
            };
            spread(index, &earnings, share_for, &mut reached, &mut nearby);
        }
        Self { shares, total, items, nearby, documents: documents(index, &emphasis), codes: codes(index, question) }
    }

    #[inline(always)]
    pub fn nearby(&self, position: u32) -> f32 {
        self.nearby.get(position as usize).copied().unwrap_or(0.0)
    }
}

/// For each of the first `count` items, a bit for each telling concept that it holds.
fn held_concepts(index: &Index, emphasis: &[f32], count: usize) -> Vec<u32> {
    let mut held = vec![0; count];
    let telling = index.postings.iter().zip(emphasis).filter(|(_, emphasis)| count > 0 && **emphasis == 1.0);
    for (bit, (postings, _)) in (0..u32::BITS).zip(telling) {
        postings.exact.iter().for_each(|(position, _)| held[*position as usize] |= 1 << bit);
    }
    held
}

/// How many items, guesses aside, hold the term itself, and how many a related one.
fn holders(index: &Index, postings: &Postings) -> (usize, usize) {
    if index.guesses == 0 {
        return (postings.exact.len(), postings.related.len());
    }
    let is_stated = |position: u32| !index[position].traits.has(Traits::GUESS);
    (
        postings.exact.iter().filter(|(position, _)| is_stated(*position)).count(),
        postings.related.iter().filter(|position| is_stated(**position)).count(),
    )
}

/// Visits what each item earns for one concept, for the term itself or else for a related one, and the part that spreads.
#[inline(always)]
fn earn(
    index: &Index,
    postings: &Postings,
    (exact, related): (usize, usize),
    share: f32,
    mut visit: impl FnMut(u32, f32, f32),
) {
    let count = index.items.len() - index.guesses;
    let per_term = count as f32 / index.terms.max(1) as f32;
    let earned = |position: u32, count: u8| saturate(count.into(), f32::from(index[position].length) * per_term, K1, B);
    postings.exact.iter().for_each(|&(position, count)| visit(position, share * earned(position, count), 1.0));
    let share = RELATED * share * (idf(related, count) / idf(exact.max(1), count)).min(1.0);
    postings.related.iter().for_each(|&position| visit(position, share * earned(position, 1), RELATED_NEARBY));
}

/// Raises each chunk near a holder of the concept to its part of the holder's earnings. `reached` is left all zero.
fn spread(
    index: &Index,
    earnings: &[(u32, f32)],
    share_for: impl Fn(u32, u32) -> f32,
    reached: &mut [f32],
    nearby: &mut [f32],
) {
    let mut touched = Vec::with_capacity(earnings.len());
    for &(position, earned) in earnings {
        reached[position as usize] = earned;
        touched.push(position);
    }
    for &(position, earned) in earnings {
        let holder = index.place(position);
        if (holder.before, holder.after) == (NONE, NONE) {
            continue;
        }
        for (other, part) in [
            (holder.after, if index[position].traits.has(Traits::ASKS) { 1.0 } else { FORWARD[0] }),
            (index.place(holder.after).after, FORWARD[1]),
            (holder.before, BACKWARD[0]),
            (index.place(holder.before).before, BACKWARD[1]),
        ] {
            let Some(level) = reached.get_mut(other as usize) else { continue };
            let gain = (part * share_for(position, other) * earned - *level).max(0.0);
            *level += gain;
            nearby[other as usize] += gain;
            touched.push(other);
        }
    }
    touched.into_iter().for_each(|position| reached[position as usize] = 0.0);
}

fn documents(index: &Index, emphasis: &[f32]) -> Vec<f32> {
    if !index.has_documents() {
        return Vec::new();
    }
    let lengths = &index.document_lengths;
    let per_term = lengths.len() as f32 / lengths.iter().sum::<f32>().max(1.0);
    let (mut scores, mut counts) = (vec![0.0; lengths.len()], vec![0.0; lengths.len()]);
    let mut total = f32::MIN_POSITIVE;
    for (postings, emphasis) in index.postings.iter().zip(emphasis) {
        let mut holders = Vec::new();
        let exact = postings.exact.iter().map(|&(position, count)| (position, f32::from(count.max(1))));
        for (position, count) in exact.chain(postings.related.iter().map(|&position| (position, RELATED / 2.0))) {
            let document = index.place(position).document as usize;
            let Some(sum) = counts.get_mut(document).filter(|_| index[position].kind() == ItemKind::Chunk) else {
                continue;
            };
            if *sum == 0.0 {
                holders.push(document);
            }
            *sum += count;
        }
        let weight = emphasis * idf(holders.len(), lengths.len());
        total += weight;
        for document in holders {
            let count = std::mem::take(&mut counts[document]);
            scores[document] += weight * saturate(count, lengths[document] * per_term, DOCUMENT_K1, DOCUMENT_B);
        }
    }
    scores.iter_mut().for_each(|score| *score /= total);
    scores
}

fn codes(index: &Index, question: &Question) -> Vec<(u32, f32)> {
    let codes = || question.concepts.iter().zip(&index.postings).filter(|(concept, _)| concept.code > 0.0);
    let total: f32 = codes().map(|(concept, _)| concept.code).sum();
    let mut held: Vec<(u32, f32)> = codes()
        .flat_map(|(concept, postings)| {
            let share = concept.code / total;
            let rarity = COMMON_CODE / (COMMON_CODE + postings.exact.len() as f32);
            postings.exact.iter().map(move |(position, _)| (*position, share * rarity))
        })
        .collect();
    held.sort_by_key(|(position, _)| *position);
    held.chunk_by(|left, right| left.0 == right.0)
        .map(|run| (run[0].0, run.iter().map(|(_, part)| part).sum()))
        .collect()
}
