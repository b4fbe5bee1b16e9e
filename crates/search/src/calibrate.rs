//! The score that callers see: from an item's own match, never from how it compares with the others.

use crate::rank::Evidence;

pub(crate) fn confidence(evidence: &Evidence) -> f32 {
    let logit = -3.6 + 7.0 * evidence.cosine + 3.5 * evidence.lexical.min(1.2) + 4.0 * evidence.code;
    1.0 / (1.0 + (-logit).exp())
}
