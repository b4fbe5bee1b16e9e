//! Finds the subject of a clause and the verb that agrees with it.

use std::ops::Range;

use crate::clause::skip_lead_in;
use crate::lexicon::*;
use crate::token::Token;
use crate::verb::{Verb, skip_adverbs};

/// How far to look for the verb after a subject, or the subject after an opening phrase.
pub(crate) const REACH: usize = 14;

/// A subject and the finite verb that goes with it.
pub(crate) type Head = (Range<usize>, usize);

/// A subject and verb at `at`, or after an opening phrase such as "Last week" or "For travel,".
pub(crate) fn head(tokens: &[Token], at: usize, strict: bool) -> Option<Head> {
    let at = skip_adverbs(tokens, at);
    let first = tokens.get(at)?;
    if first.is(",") {
        return head(tokens, skip_lead_in(tokens, at), strict);
    }
    let fronted = first.has(PREPOSITION | TIME | DISTANT | CAUSE | TEMPORARY)
        || first.is_any(["this", "every", "each", "a_few", "a_couple_of", "most"])
        || first.has(NUMBER)
        || matches!(first.form, Form::Gerund | Form::Past);
    let ahead = || (at + 1..tokens.len().min(at + REACH)).take_while(|&next| !tokens[next].is_auxiliary());
    let after_phrase = || {
        let comma = ahead().find(|&next| tokens[next].is(","));
        let after_comma =
            comma.and_then(|comma| subject_and_verb(tokens, skip_adverbs(tokens, skip_lead_in(tokens, comma)), strict));
        let starts_subject = |&next: &usize| {
            let token = &tokens[next];
            if tokens[next - 1].has(SUBORDINATOR | RELATIVE | QUESTION) {
                return false;
            }
            token.has(SUBJECT)
                && !token.has(POINTER | ADDRESSEE)
                && (first.has(PREPOSITION) || tokens[next - 1].has(TIME | DISTANT | TEMPORARY | ADVERB))
                || (token.has(POSSESSIVE) || token.is("the") || token.name && !token.has(TIME))
                    && (tokens[next - 1].has(TIME | DISTANT | TEMPORARY)
                        || first.has(PREPOSITION)
                            && tokens[next - 1].is_content()
                            && !token.name | tokens[next - 1].has(NUMBER))
        };
        after_comma.or_else(|| subject_and_verb(tokens, ahead().find(starts_subject)?, strict))
    };
    let addressed = first.is_content()
        && tokens.get(at + 1).is_some_and(|next| next.is(","))
        && tokens.get(at + 2).is_some_and(|next| next.has(SPEAKER | ADDRESSEE | POINTER));
    if (fronted || addressed && !strict)
        && let Some(head) = after_phrase()
    {
        return Some(head);
    }
    subject_and_verb(tokens, at, strict)
}

/// With `strict`, a word that may as well be a noun is not taken for the verb.
pub(crate) fn subject_and_verb(tokens: &[Token], start: usize, strict: bool) -> Option<Head> {
    let first = tokens.get(start)?;
    let after_adverbs = |at: usize| {
        at + tokens.iter().skip(at).take_while(|t| t.has(ADVERB | NEGATION) || t.is_any(["both", "all"])).count()
    };
    let joined = tokens.get(start + 1).is_some_and(|next| next.is("and"));
    if first.has(SUBJECT) && !joined {
        let finite = after_adverbs(start + 1);
        let verb = tokens.get(finite)?;
        let unknown_verb = verb.is_content() && !verb.name && !first.has(POINTER | ADDRESSEE);
        return (verb.form != Form::None || verb.is("like") || unknown_verb).then_some((start..start + 1, finite));
    }
    if first.has(PREPOSITION | COORDINATOR | SUBORDINATOR | QUESTION) && !first.has(APPROXIMATE)
        || first.is_auxiliary()
        || first.has(PUNCTUATION) && !first.quoted
    {
        return None;
    }
    let mut at = start + 1;
    let mut in_apposition = false;
    while at < tokens.len().min(start + REACH) {
        let finite = after_adverbs(at);
        let (token, before) = (tokens.get(finite)?, &tokens[at - 1]);
        if !in_apposition && is_finite(tokens, start, at, finite, strict) {
            return Some((start..at, finite));
        }
        if token.has(SUBJECT) && before.is_content() && !strict || token.has(RELATIVE) && !strict && before.is_content()
        {
            // "the book I read is …": that verb is not the one.
            let inner = after_adverbs(finite + 1 + usize::from(tokens.get(finite + 1)?.has(SUBJECT)));
            tokens.get(inner)?;
            at = Verb::read(tokens, inner, inner).main;
        } else if token.is_any([",", "(", ")"]) {
            let closes = tokens[finite + 1..].iter().take(8).any(|token| token.is_any([",", ")"]));
            let names = !strict
                && (before.has(PERSON)
                    || tokens.get(finite + 1)?.has(POSSESSIVE | INDEFINITE)
                    || tokens[finite + 1].is("who"));
            if !(in_apposition || closes && (token.is("(") || names)) {
                return None;
            }
            in_apposition = !in_apposition;
        } else if token.has(PUNCTUATION) && !token.quoted && !token.is("/")
            || token.has(SUBORDINATOR)
            || token.has(SUBJECT) && !before.is("and") && !before.has(PREPOSITION)
            || token.is("but")
        {
            return None;
        }
        at += 1;
    }
    None
}

/// Whether `tokens[finite]` is the verb of the subject `start..end`.
fn is_finite(tokens: &[Token], start: usize, end: usize, finite: usize, strict: bool) -> bool {
    let (token, before) = (&tokens[finite], &tokens[end - 1]);
    let lone_pointer = end == start + 1 && before.has(POINTER) && !before.is("its");
    if before.is("to") || before.has(COORDINATOR) || before.has(GENITIVE | POSSESSIVE) && !token.is_auxiliary() {
        return false;
    }
    if token.is_auxiliary() {
        return !token.is_any(["be", "been", "being", "having"])
            && (lone_pointer || !before.has(DETERMINER | POSSESSIVE));
    }
    let modifies = before.has(DETERMINER | PREPOSITION | CURRENT | FORMER | SELECTOR)
        && !before.is_any(["best", "favorite", "favourite", "default"]);
    if modifies && !lone_pointer || token.name {
        return false;
    }
    let next = tokens.get(finite + 1);
    let ends = next.is_none_or(|next| next.has(PUNCTUATION) && !next.quoted);
    let complement = next.is_some_and(|next| {
        next.name
            || next.code
            || next.dimension.is_some()
            || next.has(DETERMINER | PREPOSITION | POSSESSIVE | PRONOUN | NUMBER | PARTICLE | ADVERB) && !next.is("of")
    });
    let plural = before.plural
        || before.has(PRONOUN)
        || before.is(")")
        || tokens[start..end].iter().any(|token| token.is("and") || token.plural && !strict);
    let agrees = match token.form {
        Form::Past => true,
        Form::Third => {
            !ends
                || !strict
                    && (end == start + 1
                        || end == start + 2
                            && tokens[start].is("the")
                            && !before.has(ADJECTIVE)
                            && before.form == Form::None
                        || finite > end
                        || !before.has(ADJECTIVE)
                            && tokens[start..end].iter().any(|token| token.has(POSSESSIVE | GENITIVE)))
        }
        Form::Base if token.has(TIMELESS) => token.is("quit") || complement && !strict,
        Form::Base => plural && !ends && (!token.is("like") || !strict),
        // An unknown word in -s before an object: "Acme manufactures the parts".
        Form::None => {
            token.plural
                && !strict
                && !before.plural
                && next.is_some_and(|next| next.has(POSSESSIVE | INDEFINITE) || next.is("the"))
        }
        _ => false,
    };
    if !agrees || strict && !complement && !(tokens[start].has(POSSESSIVE) || tokens[start].capital) {
        return false;
    }
    // In "the sales calls start at 9" and "the opening hours for June are …" a better verb follows.
    let next_is_verb = next.is_some_and(|next| {
        token.form != Form::Past
            && (next.form == Form::Past || next.form == Form::Base && token.plural)
            && tokens.get(finite + 2).is_some_and(|after| after.has(PREPOSITION | NUMBER | PARTICLE))
            && LEXICON.class(next.lemma).meets(LIGHT | CHANGING)
    });
    let rest = tokens[finite + 1..].iter().take(6);
    let mut same_phrase = rest.take_while(|t| {
        !t.has(PUNCTUATION | PRONOUN | RELATIVE | QUESTION | COORDINATOR | SUBORDINATOR | CAUSE) && !t.is("as")
    });
    let auxiliary_follows = !LEXICON.class(token.lemma).meets(REPORTING)
        && !next.is_some_and(|next| next.has(DETERMINER | POSSESSIVE))
        && same_phrase.any(|t| t.is_any(["is", "are", "was", "were", "has", "will"]));
    !next_is_verb && !auxiliary_follows
}
