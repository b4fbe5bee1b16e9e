//! What two wordings of one statement have in common, and the words that it uses.

use crate::claim::Claim;
use crate::entity::USER;
use crate::lexicon::*;
use crate::predicate::tells;
use crate::token::Token;
use crate::word::{Word, Words};

const MAX_WORDS: usize = 64;

/// Adds a sentence to the signature, leaving out whatever differs between two wordings of one statement.
pub(crate) fn extend(claim: &mut Claim, tokens: &[Token], speaker: &Words) {
    for (at, token) in tokens.iter().enumerate() {
        let emphasis = token.is_any([
            "really",
            "actually",
            "still",
            "just",
            "very",
            "definitely",
            "currently",
            "now",
            "absolutely",
            "honestly",
            "also",
            "too",
            "do",
            "does",
            "the",
            "a",
            "an",
            "that",
        ]);
        let opens = at == 0 && token.has(FILLER) && tokens.get(1).is_some_and(|next| next.is(","));
        if token.has(PUNCTUATION | GENITIVE) && !token.is_any(["?", "<", ">", "+", "="]) || emphasis || opens {
            continue;
        }
        let mine = token.has(SPEAKER)
            || token.is("their") && claim.words.iter().next().is_some_and(|first| speaker.has(first));
        let past = matches!(token.form, Form::Past | Form::Participle);
        let word = match () {
            _ if token.is("enjoy") || token.is("enjoys") => Word::ascii("like"),
            _ if past || token.plural && token.form == Form::None && !token.is("likes") => token.word,
            _ => token.stem,
        };
        let spoken = speaker.iter().filter(|_| mine);
        for word in spoken.chain((!mine).then_some(word)) {
            claim.signature = claim.signature.then(word);
        }
        if claim.words.len() < MAX_WORDS && (mine || token.stem == USER || tells(token)) {
            let words = if mine { speaker.clone() } else { [LEXICON.attribute(token.stem)].into_iter().collect() };
            words.iter().for_each(|word| claim.words.add(word));
            words.iter().filter(|_| token.has(NUMBER)).for_each(|word| claim.figures.add(word));
        }
    }
}
