//! Gathers the clauses of a sentence into statements that can stand alone.

use std::ops::Range;

use crate::clause::{Clause, Link, Mood};
use crate::lexicon::*;
use crate::token::Token;

/// Clauses that make one statement.
pub(crate) struct Group {
    pub clauses: Range<usize>,
    pub main: usize,
}

pub(crate) fn groups(tokens: &[Token], clauses: &[Clause]) -> Vec<Group> {
    let mut found: Vec<Group> = Vec::new();
    let mut open = false;
    for (at, clause) in clauses.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &clauses[before]);
        let states = matches!(clause.mood, Mood::Statement | Mood::Fragment);
        if clause.is_conditional(tokens) && at == 0 || clause.is_conditional(tokens) && clause.link == Link::Main {
            break;
        }
        let opening = &tokens[clause.body..clause.subject.start.max(clause.body)];
        let imagined =
            opening.first().is_some_and(|first| first.is("in")) && opening.iter().any(|token| token.has(FICTION));
        if imagined || before.is_some_and(|before| hands_over_text(tokens, before)) {
            break;
        }
        let gives_reason = clause.subordinator(tokens).is_some_and(|word| {
            word.is_any(["since", "as", "because", "now_that", "given", "given_that", "considering"])
        });
        let personal = tokens[clause.subject.clone()].iter().any(|token| token.has(SPEAKER | ADDRESSEE));
        let starts = match clause.link {
            Link::Main => {
                states
                    && !(open && (leans(tokens, clause) || before.is_some_and(|before| only_announces(tokens, before))))
            }
            Link::Subordinate => at == 0 || !open && gives_reason && personal,
            Link::Complement => before.is_some_and(|before| only_introduces(tokens, before, clause)),
            Link::Relative if presupposes_taste(tokens, clause) => true,
            Link::Relative => {
                before.is_some_and(|before| before.mood == Mood::Fragment && at == 1)
                    && tokens[clause.subject.start].has(SPEAKER)
            }
        };
        let fronted = at == 1 && clauses[0].link == Link::Subordinate;
        match found.last_mut() {
            Some(group)
                if fronted
                    && clause.mood == Mood::Statement
                    && clause.link == Link::Main
                    && !tokens[clause.range.clone()].iter().any(|token| {
                        token.has(ADDRESSEE | MODAL) || LEXICON.class(token.lemma).meets(PHATIC | INTENT)
                    }) =>
            {
                (group.clauses.end, group.main) = (at + 1, at);
            }
            _ if starts => {
                if clause.link != Link::Main && open && at > 0 {
                    found.pop_if(|group| {
                        group.main == at - 1
                            || clause.link == Link::Relative
                                && group.clauses.end == at
                                && clauses[at - 1].link != Link::Main
                    });
                }
                found.push(Group { clauses: at..at + 1, main: at });
                open = true;
            }
            Some(group)
                if open && states && !tokens[clause.subject.clone()].iter().any(|token| token.has(ADDRESSEE)) =>
            {
                group.clauses.end = at + 1
            }
            _ => open = false,
        }
    }
    // "When I travel, what should I pack?" claims nothing.
    found.retain(|group| {
        let main = &clauses[group.main];
        main.link != Link::Subordinate
            || main.subordinator(tokens).is_some_and(|word| {
                !word.is_any(["when", "whenever", "while", "before", "until", "as_soon_as", "whether", "as_long_as"])
            })
    });
    found
}

/// "Translate this: …" asks for work on the words that follow.
pub(crate) fn hands_over_text(tokens: &[Token], clause: &Clause) -> bool {
    let asks = matches!(clause.mood, Mood::Command | Mood::Question | Mood::Fragment)
        && tokens[clause.range.clone()].iter().take(6).any(|token| token.has(REWORKING))
        && !tokens[clause.body..].first_chunk().is_some_and(|[first, second]| first.is("let") && second.is("me"));
    asks && tokens[clause.range.start..].iter().take(clause.range.len() + 1).any(|token| token.is(":"))
}

/// "It reminds me how much I like jazz" says that I like jazz.
fn presupposes_taste(tokens: &[Token], clause: &Clause) -> bool {
    let introduced = tokens[..clause.subject.start].iter().rev().take(2).any(|token| token.is_any(["how", "why"]));
    let feels = clause.verb.is_some_and(|verb| {
        ["like", "love", "enjoy", "appreciate", "hate", "dislike", "prefer"]
            .iter()
            .any(|lemma| tokens[verb.main].means(lemma))
            && verb.main + 1 < clause.range.end
    });
    introduced && feels && tokens[clause.subject.clone()].first().is_some_and(|subject| subject.is("i"))
}

/// Whether a clause needs the one before it to say what "it" or "them" is.
fn leans(tokens: &[Token], clause: &Clause) -> bool {
    let Some(verb) = clause.verb else { return false };
    let subject = &tokens[clause.subject.clone()];
    let mut rest = tokens[verb.main + 1..clause.range.end].iter().take_while(|token| !token.is_any([",", "-"]));
    let points = rest.any(|token| {
        token.is_any(["it", "them", "there", "him"])
            || token.is("his") && subject.iter().any(|token| token.has(SPEAKER))
    });
    let elliptical =
        tokens[verb.main].is_auxiliary() && !tokens[verb.main + 1..clause.range.end].iter().any(Token::is_content);
    let comments = subject
        .first()
        .is_some_and(|first| first.has(POINTER) || first.is("there") || first.is_any(["his", "her", "their"]));
    let that_one = tokens[verb.main + 1..clause.range.end].first().is_some_and(|token| token.is_any(["that", "this"]))
        && clause.range.end - verb.main <= 4;
    comments || points || elliptical || that_one
}

/// "We switched hotels and …" leaves it to the next clause to say to what.
fn only_announces(tokens: &[Token], clause: &Clause) -> bool {
    clause.verb.is_some_and(|verb| {
        let rest = &tokens[verb.main + 1..clause.range.end];
        let switches = ["switch", "change", "retrain"].iter().any(|lemma| tokens[verb.main].means(lemma));
        switches && verb.happened() && clause.link == Link::Main && rest.len() <= 1 && rest.iter().all(|t| t.plural)
    })
}

/// Whether a clause only introduces the next: "Remember that …", "I realised …", "Sarah said she …".
fn only_introduces(tokens: &[Token], clause: &Clause, next: &Clause) -> bool {
    let says = |lemmas: &[&str]| {
        tokens[clause.body..clause.range.end].iter().any(|token| lemmas.iter().any(|lemma| token.means(lemma)))
    };
    let subject = &tokens[clause.subject.clone()];
    let next_subject = &tokens[next.subject.clone()];
    let reports = says(&["say", "mention", "tell", "confirm"]);
    let denied = clause.verb.is_some_and(|verb| verb.negated) && !says(&["forget"]);
    match clause.mood {
        _ if denied => false,
        Mood::Command => says(&["remember", "note", "know", "mind", "forget"]),
        Mood::Question => {
            says(&["mention", "tell", "know", "remember"]) && next_subject.iter().any(|token| token.has(SPEAKER))
        }
        _ if subject.iter().all(|token| token.has(SPEAKER | ADDRESSEE) && !token.has(POSSESSIVE)) => {
            reports || says(&["realize", "realise", "remember", "notice", "know", "admit", "note", "forget", "decide"])
        }
        _ => {
            reports
                && next_subject.first().is_some_and(|first| {
                    first.is_any(["he", "she", "his", "her"]) || first.is("they") && subject.len() == 1
                })
        }
    }
}
