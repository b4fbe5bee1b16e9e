//! A chunk is indexed whole, so what it earned with words that are now masked must be taken back.

use crate::pool::{Candidate, Visibility};
use crate::rank::{Evidence, Ranking};
use crate::{Row, text};

/// A chunk that shows less than this share of the query's words stays only if its meaning still matches.
const LEAST_SHARE: f32 = 0.1;
/// The meaning is lost when less than this part of late interaction is left.
const LEAST_LATE: f32 = 0.75;

fn term_hashes(text: &str) -> Vec<u32> {
    text::terms(text).iter().map(|term| text::hash(term)).collect()
}

/// The terms that occur only in a row's hidden words.
pub(crate) fn masked_terms(row: &Row) -> Vec<u32> {
    let shown = term_hashes(&row.text);
    row.hidden.iter().flat_map(|words| term_hashes(words)).filter(|term| !shown.contains(term)).collect()
}

/// Scores a chunk by the words that are left, and hides it if the match lay in the others. Its late interaction has
/// been measured again without them; `whole` is its evidence from before.
pub(crate) fn discount(ranking: &Ranking, chunk: &mut Candidate, whole: &Evidence) {
    let Ranking { index, question, lexical, .. } = ranking;
    let Some(row) = chunk.row() else { return };
    let shown = term_hashes(&row.text);
    let (mut kept, mut lost, mut lost_code) = (0.0, 0.0, false);
    for (concept, &share) in question.concepts.iter().zip(&lexical.shares) {
        let earned = |terms: &[u32]| match terms.contains(&concept.hash) {
            true => share,
            false => 0.5 * share * f32::from(concept.related.iter().any(|related| terms.contains(related))),
        };
        kept += earned(&shown);
        lost += (earned(&chunk.masked) - earned(&shown)).max(0.0);
        lost_code |= concept.code > 0.0 && chunk.masked.contains(&concept.hash);
    }
    let late_left = (whole.surprise != 0.0).then(|| (chunk.evidence.late() / whole.late().max(0.01)).clamp(0.0, 1.0));
    // Without token codes, the sign is a retired fact that is nearer to the query than its chunk.
    let is_nearer =
        |fact: u32| !row.facts.contains(&index[fact].ord) && index[fact].cosine > index[chunk.position].cosine;
    let meaning_lost = late_left.map_or_else(|| index.facts(chunk.position).any(is_nearer), |left| left < LEAST_LATE);
    if shown.is_empty() || (kept < LEAST_SHARE && (lost > kept || meaning_lost)) {
        chunk.visibility = Visibility::Hidden;
    }
    let words_left = if lost > 0.0 { kept / (kept + lost) } else { 1.0 };
    let evidence = &mut chunk.evidence;
    evidence.lexical *= words_left;
    evidence.cosine *= late_left.unwrap_or(0.5 + 0.5 * words_left);
    evidence.code *= f32::from(!lost_code);
}
