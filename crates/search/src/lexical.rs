//! BM25 over the items and over the documents of one container.

use crate::ItemKind;
use crate::index::{Index, NONE};
use crate::question::Question;
use crate::text;

const K1: f32 = 0.9;
const B: f32 = 0.4;
const DOCUMENT_K1: f32 = 1.5;
const DOCUMENT_B: f32 = 0.6;
/// What a related term earns, against 1 for the query's own.
const RELATED: f32 = 0.6;
/// What is left of the weight of a word that names a speaker. Who spoke is a signal of its own.
const NAME: f32 = 0.1;
/// Imagined items without the term, so that in a container of one or two items a word is not common at once.
const UNSEEN_ITEMS: f32 = 10.0;

/// Scores are shares of the query's total weight: about 1 for an item of average length that has each term once.
pub(crate) struct Lexical {
    /// Each concept's share.
    pub shares: Vec<f32>,
    pub items: Vec<f32>,
    pub documents: Vec<f32>,
    /// For the items that hold a code of the query, by position: from 0 to 1, by the rarity of the codes.
    codes: Vec<(u32, f32)>,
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
        let user = text::hash("user");
        let emphasis: Vec<f32> = (question.concepts.iter())
            .map(|concept| if concept.hash == user || index.speaker_terms.contains(&concept.hash) { NAME } else { 1.0 })
            .collect();
        let idfs: Vec<f32> = index.postings.iter().map(|postings| idf(postings.exact.len(), count)).collect();
        let total: f32 = idfs.iter().zip(&emphasis).map(|(idf, emphasis)| idf * emphasis).sum();
        let shares: Vec<f32> = idfs.iter().zip(&emphasis).map(|(idf, emphasis)| idf * emphasis / total).collect();

        let terms: u64 = index.items.iter().map(|item| u64::from(item.length)).sum();
        let per_term = count as f32 / terms.max(1) as f32;
        let mut items = vec![0.0; count];
        for ((postings, share), own_idf) in index.postings.iter().zip(&shares).zip(&idfs) {
            let earn =
                |position: u32, count: u8| saturate(count.into(), f32::from(index[position].length) * per_term, K1, B);
            for &(position, count) in &postings.exact {
                items[position as usize] += share * earn(position, count);
            }
            let related_share = RELATED * share * (idf(postings.related.len(), count) / own_idf).min(1.0);
            let mut exact = postings.exact.iter().map(|(position, _)| *position).peekable();
            for &position in &postings.related {
                while exact.next_if(|&other| other < position).is_some() {}
                if exact.peek() != Some(&position) {
                    items[position as usize] += related_share * earn(position, 1);
                }
            }
        }
        Self { shares, items, documents: documents(index, &emphasis), codes: codes(index, question) }
    }

    pub fn codes(&self) -> &[(u32, f32)] {
        &self.codes
    }
}

fn documents(index: &Index, emphasis: &[f32]) -> Vec<f32> {
    let document_of = |position: u32| {
        let item = &index[position];
        (item.kind() == ItemKind::Chunk && item.document != NONE).then_some(item.document as usize)
    };
    let mut lengths = vec![0.0; index.documents];
    for (position, item) in (0..).zip(&index.items) {
        if let Some(document) = document_of(position) {
            lengths[document] += f32::from(item.length);
        }
    }
    let per_term = index.documents as f32 / lengths.iter().sum::<f32>().max(1.0);
    let (mut scores, mut counts) = (vec![0.0; index.documents], vec![0.0; index.documents]);
    let mut total = f32::MIN_POSITIVE;
    for (postings, emphasis) in index.postings.iter().zip(emphasis) {
        let mut holders = Vec::new();
        let exact = postings.exact.iter().map(|&(position, count)| (position, f32::from(count.max(1))));
        for (position, count) in exact.chain(postings.related.iter().map(|&position| (position, RELATED / 2.0))) {
            let Some(document) = document_of(position) else { continue };
            if counts[document] == 0.0 {
                holders.push(document);
            }
            counts[document] += count;
        }
        let weight = emphasis * idf(holders.len(), index.documents);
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
    /// A code in this many items counts half.
    const COMMON: f32 = 20.0;
    let codes = || question.concepts.iter().zip(&index.postings).filter(|(concept, _)| concept.is_code);
    let share = 1.0 / codes().count() as f32;
    let mut held: Vec<(u32, f32)> = codes()
        .flat_map(|(_, postings)| {
            let rarity = COMMON / (COMMON + postings.exact.len() as f32);
            postings.exact.iter().map(move |(position, _)| (*position, share * rarity))
        })
        .collect();
    held.sort_by_key(|(position, _)| *position);
    held.chunk_by(|left, right| left.0 == right.0)
        .map(|run| (run[0].0, run.iter().map(|(_, part)| part).sum()))
        .collect()
}
