//! What two wordings of one statement have in common, and the words that it uses.

use crate::assertion::family;
use crate::claim::Claim;
use crate::entity::USER;
use crate::lexicon::*;
use crate::predicate::tells;
use crate::token::Token;
use crate::word::Words;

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
            _ if token.is("enjoy") || token.is("enjoys") => family::LIKE,
            _ if past || token.plural && token.form == Form::None && !token.is("likes") => token.word,
            _ => token.stem,
        };
        if (token.has(ORDINAL) || token.code && !token.has(NUMBER)) && claim.grades.len() < MAX_WORDS {
            claim.grades.add(token.stem);
        }
        if token.quoted && claim.title.len() < MAX_WORDS {
            claim.title.add(token.stem);
        }
        let spoken = speaker.iter().filter(|_| mine);
        for word in spoken.chain((!mine).then_some(word)) {
            claim.signature = claim.signature.then(word);
        }
        if claim.words.len() < MAX_WORDS && (mine || token.stem == USER || tells(token)) {
            let words = if mine { speaker.clone() } else { [LEXICON.attribute(token.stem)].into_iter().collect() };
            words.iter().for_each(|word| claim.words.add(word));
        }
    }
}
