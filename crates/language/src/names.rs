//! The names in a sentence.

use crate::clause::Clause;
use crate::lexicon::*;
use crate::token::Token;

pub(crate) const MAX_NAMES: usize = 32;

pub(crate) fn written(text: &str, tokens: &[Token]) -> String {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return String::new() };
    let words = text[first.span.start..last.span.end].split_whitespace().collect::<Vec<_>>().join(" ");
    crate::rewrite::tidy(words.trim_matches(['"', '“', '”', '\'', '‘', '’', ',', '.']))
}

pub(crate) fn add(names: &mut Vec<String>, name: String) {
    if !name.is_empty()
        && names.len() < MAX_NAMES
        && !name.eq_ignore_ascii_case("user")
        && !names.iter().any(|known| known.eq_ignore_ascii_case(&name))
    {
        names.push(name);
    }
}

/// Runs of capitalised words, known places, and short quoted titles.
pub(crate) fn read(text: &str, tokens: &[Token], clauses: &[Clause], names: &mut Vec<String>) {
    let is_name = |at: usize| {
        let token = &tokens[at];
        let opens_subject = token.capital
            && token.is_content()
            && clauses.iter().any(|clause| clause.subject.start == at && !clause.subject.is_empty());
        let unknown = token.class == Class::default()
            && token.form == Form::None
            && (!token.plural || tokens.get(at + 1).is_some_and(|next| next.form == Form::Third));
        let proper = token.name
            && !token.has(TIME)
            && !token.of_kind("tongue")
            && (token.quoted || !token.has(NUMBER))
            && !token.means("user");
        proper
            || token.is_place()
            || opens_subject && (unknown || token.has(TITLE) || tokens.get(at + 1).is_some_and(|next| next.name))
    };
    let mut at = 0;
    while at < tokens.len() {
        let mut end = at;
        while end < tokens.len() {
            let joins = end > at
                && (tokens[end].is_any(["of", "de", "van", "von", "da", "&"]) && !tokens[end - 1].has(PERSON))
                && end + 1 < tokens.len()
                && is_name(end + 1);
            let numbered = end > at
                && tokens[end].has(NUMBER)
                && tokens[end].code
                && !tokens[end].is_year
                && tokens.get(end + 1).is_none_or(|next| next.dimension.is_none() && !next.plural && !next.has(MONTH));
            if !(is_name(end) || joins || numbered) {
                break;
            }
            end += 1;
        }
        let run = &tokens[at..end];
        if run.len() <= 10 && !run.iter().all(|token| token.has(PERSON | ATTRIBUTE | TITLE | RANK)) {
            add(names, written(text, run));
        }
        at = end.max(at + 1);
    }
}
