//! Words of ending that end less than they seem to.

use crate::entity::{head_of, phrase_end};
use crate::frame::Match;
use crate::lexicon::*;
use crate::predicate::Predicate;
use crate::token::Token;
use crate::verb::Tense;

/// "I sold a few stamps", "I closed the shop early".
pub(crate) fn ends_only_in_part(predicate: &Predicate, found: &Match) -> bool {
    let first = found
        .captures
        .value
        .as_ref()
        .and_then(|value| predicate.tokens[value.start..predicate.clause.end].first_chunk());
    let some =
        first.is_some_and(|[first, next]| first.has(PARTITIVE | INDEFINITE) || first.has(NUMBER) && next.is("of"));
    let shuts = predicate.main().means("close") || predicate.main().means("shut");
    let off_schedule = predicate.words().iter().any(|token| token.is_any(["early", "late"]));
    let ends = ["end", "finish", "leave"].iter().any(|lemma| predicate.main().means(lemma));
    // "Is sold in Spain" says where, not that it has gone.
    let is_traded = predicate.verb.tense == Tense::Present
        && predicate.words().windows(2).any(|pair| {
            pair[0].form == Form::Past && LEXICON.class(pair[0].lemma).meets(SHARED) && pair[1].is_any(["in", "on"])
        });
    some || is_traded
        || is_for_a_moment(predicate, found)
        || shuts && predicate.is_temporary(false)
        || (shuts || ends && found.captures.value.is_none()) && off_schedule
}

/// "I turned off my phone", "I paused the film to make dinner".
fn is_for_a_moment(predicate: &Predicate, found: &Match) -> bool {
    let (tokens, main) = (predicate.tokens, predicate.main());
    let alights = tokens.get(predicate.verb.main + 1).is_some_and(|next| next.is("off"))
        && LEXICON.class(main.lemma).meets(LIGHT);
    let Some(value) = found.captures.value.clone().filter(|_| LEXICON.class(main.lemma).meets(HALTING) || alights)
    else {
        return false;
    };
    let object = value.start..phrase_end(tokens, value);
    let is_gear = |token: &Token| {
        token.has(GEAR)
            || ["phone", "laptop", "car", "console", "watch", "camera", "instrument"]
                .iter()
                .any(|kind| token.of_kind(kind))
    };
    let rest = &tokens[object.end..predicate.clause.end.max(object.end)];
    let interrupts = rest.windows(2).any(|pair| {
        pair[0].is("during")
            || pair[0].is("to") && pair[1].form == Form::Base && (main.means("stop") || main.means("pause"))
            || pair[0].is("for")
                && (pair[1].name || pair[1].has(OCCASION) || pair[1].is_any(["repairs", "renovations"]))
    });
    let is_given_back = rest.first().is_some_and(|next| next.is("back"));
    interrupts || head_of(tokens, object).is_some_and(|head| is_gear(&tokens[head])) && !is_given_back
}
