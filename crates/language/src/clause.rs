//! Splits a sentence into clauses and finds the subject and verb of each.

use std::ops::Range;

use crate::lexicon::*;
use crate::subject::{Head, REACH, head, subject_and_verb};
use crate::token::Token;
use crate::verb::{Tense, Verb, skip_adverbs};

/// How a clause is tied to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    /// It stands on its own: first, or after "and", "but" or punctuation.
    Main,
    /// "because …", "when …".
    Subordinate,
    /// ", which …", or a clause that describes a noun: "the book I read".
    Relative,
    /// What was said, thought or remembered.
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mood {
    Statement,
    Question,
    Command,
    /// No verb was found.
    Fragment,
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    /// Its tokens, from the word that links it. The clauses of a sentence cover it without gaps.
    pub range: Range<usize>,
    /// Where it starts once links, interjections and prefaces are passed.
    pub body: usize,
    pub link: Link,
    pub mood: Mood,
    /// Empty when it shares the subject of the clause before, or leaves "I" unsaid.
    pub subject: Range<usize>,
    pub verb: Option<Verb>,
}

impl Clause {
    /// "They raised the rent", "someone moved the printer": it does not matter who did.
    pub fn has_unnamed_agent(&self, tokens: &[Token]) -> bool {
        let Some(verb) = self.verb.filter(|verb| verb.happened()) else { return false };
        let main = &tokens[verb.main];
        let object = &tokens[verb.main + 1..self.range.end];
        let definite =
            object.first().is_some_and(|first| first.is_any(["the", "my", "our", "me", "us"]) || first.means("user"));
        let changes = (LEXICON.class(main.lemma).meets(CHANGING) || main.means("send"))
            && object.iter().any(|token| token.is_any(["to", "until", "home"]));
        matches!(&tokens[self.subject.clone()], [agent] if agent.is_any(["they", "someone", "somebody"]))
            && definite
            && (changes || main.means("cancel") || main.means("discontinue"))
    }

    /// The word that makes it subordinate.
    pub fn subordinator<'a>(&self, tokens: &'a [Token]) -> Option<&'a Token> {
        tokens[self.range.start..self.body].iter().rfind(|token| subordinates(token))
    }

    pub fn is_conditional(&self, tokens: &[Token]) -> bool {
        tokens[self.range.start..(self.body + 1).min(self.range.end)].iter().any(|token| token.has(CONDITION))
    }
}

fn subordinates(token: &Token) -> bool {
    token.has(SUBORDINATOR | CONDITION) || token.is_any(["as", "after", "before", "given"])
}

pub(crate) fn clauses(tokens: &mut [Token]) -> Vec<Clause> {
    let found = split(tokens);
    // With no other verb, the "'s" of "Omar's married" must be one.
    if found.first().is_some_and(|first| {
        first.mood == Mood::Fragment || tokens[first.subject.clone()].last().is_some_and(|last| last.has(GENITIVE))
    }) && let Some(at) = tokens[found[0].range.clone()].iter().rposition(|token| token.has(GENITIVE) && token.clitic)
        && !tokens[at..found[0].range.end].iter().any(|token| token.is(":"))
        && at + 1 < found[0].range.end
        && at <= found[0].body + 4
        && !tokens[at + 1].name
    {
        tokens[at].make_verb("is");
        return split(tokens);
    }
    found
}

fn split(tokens: &[Token]) -> Vec<Clause> {
    let mut found: Vec<Clause> = Vec::new();
    let mut current = opening(tokens);
    let mut at = current.verb.map_or(current.body, |verb| verb.main) + 1;
    while at < tokens.len() {
        match boundary(tokens, at, &current) {
            Some(next) => {
                current.range.end = at;
                at = next.verb.map_or(next.body, |verb| verb.main);
                found.push(std::mem::replace(&mut current, next));
            }
            None if tokens[at].is("(") => at += tokens[at..].iter().take(40).position(|t| t.is(")")).unwrap_or(0),
            None => {}
        }
        at += 1;
    }
    found.push(current);
    let asks = tokens.iter().rev().take(3).any(|token| token.word == crate::word::Word::ascii("?") && !token.quoted);
    if asks && !found.iter().any(|clause| clause.mood == Mood::Question) {
        let last = found.iter().rposition(|clause| clause.link == Link::Main).unwrap_or(0);
        found[last].mood = Mood::Question;
    }
    found
}

/// Passes over interjections, links and "speaking of …,".
pub(crate) fn skip_lead_in(tokens: &[Token], mut at: usize) -> usize {
    while let Some(token) = tokens.get(at) {
        let next = tokens.get(at + 1);
        let stands_alone =
            next.is_none_or(|next| next.has(PUNCTUATION | SUBJECT | POSSESSIVE | DETERMINER | FILLER | PREFACE));
        let greets = token.has(FILLER)
            && next.is_some_and(Token::is_content)
            && tokens.get(at + 2).is_none_or(|t| t.is_any([",", "!", "-"]));
        if token.has(PREFACE) {
            let mut ahead = tokens[at..].iter().take(REACH + 6);
            let end = ahead.clone().position(|t| t.is_any([",", "-", ";", ":"]));
            at += end.or_else(|| ahead.position(|t| t.has(SPEAKER))).unwrap_or(1);
        } else if greets && !next.is_some_and(|next| next.has(PREFACE)) && token.is_content() {
            at += 2;
        } else if token.has(PUNCTUATION) && !token.quoted
            || token.has(COORDINATOR)
            || token.has(FILLER)
                && (stands_alone
                    || token.has(ADVERB)
                    || token.is_any(["please", "btw", "fyi", "by_the_way", "oh", "hey", "ok", "yeah"]))
        {
            at += 1;
        } else {
            break;
        }
    }
    at.min(tokens.len())
}

fn clause_at(tokens: &[Token], start: usize, body: usize, link: Link, mood: Mood) -> Clause {
    Clause { range: start..tokens.len(), body, link, mood, subject: body..body, verb: None }
}

fn statement(tokens: &[Token], start: usize, body: usize, link: Link, (subject, finite): Head) -> Clause {
    let verb = Some(Verb::read(tokens, subject.end, finite));
    Clause { subject, verb, ..clause_at(tokens, start, body, link, Mood::Statement) }
}

fn opening(tokens: &[Token]) -> Clause {
    let body = skip_lead_in(tokens, 0);
    let Some(first) = tokens.get(body) else { return clause_at(tokens, 0, body, Link::Main, Mood::Fragment) };
    if asks(tokens, body) {
        return clause_at(tokens, 0, body, Link::Main, Mood::Question);
    }
    if subordinates(first) {
        let inner = body + 1 + usize::from(tokens.get(body + 1).is_some_and(|next| next.is("that")));
        let own_subject =
            !first.has(PREPOSITION) || tokens.get(inner).is_some_and(|next| next.has(SUBJECT | POSSESSIVE));
        if let Some(head) = subject_and_verb(tokens, inner, false).filter(|_| own_subject) {
            return statement(tokens, 0, inner, Link::Subordinate, head);
        }
    }
    let command = |at: usize| Clause {
        verb: Some(Verb::read(tokens, body, at)),
        ..clause_at(tokens, 0, body, Link::Main, Mood::Command)
    };
    let at = body + tokens[body..].iter().take_while(|token| token.has(ADVERB | NEGATION)).count();
    let Some(word) = tokens.get(at) else { return clause_at(tokens, 0, body, Link::Main, Mood::Fragment) };
    let next = tokens.get(at + 1);
    let takes_object = next.is_some_and(|next| {
        next.has(DETERMINER | PRONOUN | POSSESSIVE | QUESTION | NEGATION | PARTICLE) || next.is("to")
    });
    let leaves_i_unsaid = word.form == Form::Past && !word.is_auxiliary()
        || word.is_any(["am", "been", "quit"])
        || at > body && tokens[at - 1].has(CEASED);
    if leaves_i_unsaid && (takes_object || word.is_auxiliary() || word.is("quit") || at > body) {
        return statement(tokens, 0, body, Link::Main, (body..body, at));
    }
    // "Interest on my loan is 4%" only opens like a command.
    let as_noun = subject_and_verb(tokens, at, true).filter(|(subject, finite)| {
        let is_plain = |token: &Token| !token.has(RELATIVE | QUESTION | PRONOUN | COORDINATOR);
        let verb = &tokens[*finite];
        next.is_some_and(|next| next.is("on"))
            && tokens[subject.clone()].iter().all(is_plain)
            && (verb.is_auxiliary() || verb.form == Form::Past && LEXICON.class(verb.lemma).meets(CHANGING | LIGHT))
    });
    if let Some(head) = as_noun {
        return statement(tokens, 0, body, Link::Main, head);
    }
    if word.form == Form::Base && takes_object {
        return command(at);
    }
    if let Some(head) = head(tokens, body, false) {
        return statement(tokens, 0, body, Link::Main, head);
    }
    let continues = next.is_some_and(|next| !next.has(PUNCTUATION));
    let labels = tokens[at..].iter().take(5).any(|token| token.is(":"));
    // "Living in Berlin now" leaves "I am" unsaid; a longer phrase is more likely the subject of a verb we missed.
    let phrase = tokens[at..].iter().take_while(|token| !token.has(PUNCTUATION));
    let is_remark = !phrase.clone().any(|token| token.is_auxiliary() || token.has(GENITIVE | COORDINATOR))
        && (word.form == Form::Past || phrase.clone().any(|token| token.has(CHANGE | RECENT | TIME) || token.name));
    match word.form {
        Form::Base if continues && !labels && !word.has(ADJECTIVE) => command(at),
        Form::Past | Form::Gerund
            if continues
                && !labels
                && is_remark
                && !word.has(ADJECTIVE | REACTION)
                && LEXICON.class(word.lemma).meets(VERB) =>
        {
            statement(tokens, 0, body, Link::Main, (body..body, at))
        }
        _ => clause_at(tokens, 0, body, Link::Main, Mood::Fragment),
    }
}

fn asks(tokens: &[Token], at: usize) -> bool {
    let (Some(first), Some(second)) = (tokens.get(at), tokens.get(at + 1)) else { return false };
    let inverted = |verb: &Token, subject: &Token| {
        verb.is_auxiliary()
            && !verb.is_any(["been", "being", "having", "be", "had", "gonna"])
            && (subject.has(SUBJECT | ADDRESSEE)
                || subject.is("there")
                || !verb.has(HAVE) && !verb.is("am") && (subject.has(POSSESSIVE | POINTER) || subject.is("the")))
    };
    let negated =
        second.has(NEGATION) && tokens.get(at + 2).is_some_and(|third| inverted(first, third) && third.has(SUBJECT));
    let wh = first.has(QUESTION)
        && (second.is_auxiliary()
            || !second.has(SUBJECT | POSSESSIVE | DETERMINER)
                && (!first.is_any(["which", "who", "when", "where"]) || at == 0));
    inverted(first, second) || negated || wh
}

/// The clause that starts at `at`, if one does.
fn boundary(tokens: &[Token], at: usize, current: &Clause) -> Option<Clause> {
    let token = &tokens[at];
    let reports = current.verb.is_some_and(|verb| {
        let says = |t: &Token| LEXICON.class(t.lemma).meets(REPORTING) || t.is_any(["sure", "news"]);
        let last =
            (verb.main..at).rev().take(3).find(|&n| !tokens[n].has(PRONOUN) && !tokens[n].is_any(["out", "like"]));
        last.is_some_and(|last| says(&tokens[last]) && (last <= verb.main + 3 || tokens[last - 1].is("to")))
    }) || current.mood == Mood::Question && tokens[at - 1].is_any(["mention", "know"]);
    if reports && !token.has(PUNCTUATION | COORDINATOR | SUBORDINATOR) {
        let inner = at + usize::from(token.is("that") && !tokens.get(at + 1)?.is_auxiliary());
        if let Some(head) = subject_and_verb(tokens, skip_adverbs(tokens, inner), true) {
            return Some(statement(tokens, at, inner, Link::Complement, head));
        }
    }
    // "When I was little my home was in Cork" has no comma to go by.
    let after_opening = current.link == Link::Subordinate
        && current.range.start == 0
        && token.is_any(["i", "we", "my", "our"])
        && tokens[at - 1].is_content()
        && current.verb.is_some_and(|verb| at > verb.main + 1);
    if after_opening && let Some(head) = subject_and_verb(tokens, at, true) {
        return Some(statement(tokens, at, at, Link::Main, head));
    }
    let separates = token.is_any([",", ";", "-", ":", "…", ".", "!"])
        || token.has(COORDINATOR) && !token.is_any(["or", "nor", "&"]);
    if !separates && !subordinates(token) {
        let head = subject_and_verb(tokens, at, true)
            .filter(|_| token.has(SUBJECT) && !token.is("it") && !token.has(ADDRESSEE))?;
        let runs_on = tokens[at - 1].has(CHANGE | CEASED | FILLER)
            || current.mood == Mood::Fragment && token.has(SPEAKER) && at > current.body + 3;
        return Some(statement(tokens, at, at, if runs_on { Link::Main } else { Link::Relative }, head));
    }
    let body = skip_lead_in(tokens, at);
    let first = tokens.get(body)?;
    let strong = tokens[at..body].iter().any(|token| token.is_any([";", "-", ":", "but", ".", "!"]));
    if subordinates(first) {
        let inner = skip_adverbs(tokens, body + 1 + usize::from(tokens.get(body + 1)?.is("that")));
        if let Some(head) = subject_and_verb(tokens, inner, true) {
            return Some(statement(tokens, at, inner, Link::Subordinate, head));
        }
    }
    if !separates {
        return None;
    }
    if first.is_any(["which", "who", "where"]) && token.is(",") {
        let finite = skip_adverbs(tokens, body + 1);
        let own_verb = tokens.get(finite).filter(|verb| verb.form != Form::None).map(|_| (body..body + 1, finite));
        let asked = own_verb.is_some() && tokens.get(finite + 1).is_some_and(|next| next.has(SUBJECT));
        if let Some(head) = own_verb.or_else(|| subject_and_verb(tokens, body + 1, true)).filter(|_| !asked) {
            return Some(statement(tokens, at, body, Link::Relative, head));
        }
    }
    let invites =
        first.is_any(["any", "anything", "want", "wanna", "got", "thoughts", "care"]) && tokens.last()?.is("?");
    if asks(tokens, body) || invites {
        return Some(clause_at(tokens, at, body, Link::Main, Mood::Question));
    }
    if let Some(finite) = shared_subject(tokens, at, body, current) {
        let link = if current.link == Link::Subordinate && current.range.start > 0 && !strong && !token.is(",") {
            Link::Relative
        } else {
            Link::Main
        };
        return Some(statement(tokens, at, body, link, (body..body, finite)));
    }
    let pleads = tokens[at..body].iter().any(|token| token.is("please"));
    let orders = first.has(ASKING)
        && tokens.get(body + 1).is_some_and(|next| {
            next.is_any(["me", "us"])
                || (strong || token.is(",") && tokens[body - 1].is_any([",", "so"])) && next.has(DETERMINER | PRONOUN)
        });
    if pleads || orders {
        return Some(clause_at(tokens, at, body, Link::Main, Mood::Command));
    }
    let relaxed = strong && !token.is(":")
        || current.link == Link::Subordinate && current.range.start == 0
        || current.mood == Mood::Command && token.is(",");
    let head = head(tokens, body, !relaxed)?;
    // In "tea, coffee and milk, I think" the clause starts at the later comma.
    let skips_comma = tokens[body..head.0.start].iter().any(|token| token.is(","))
        && !first.has(ADVERB | TIME)
        && !tokens[at..body].iter().any(|token| token.has(COORDINATOR) && first.has(PREPOSITION) || strong);
    (!skips_comma).then(|| statement(tokens, at, body, Link::Main, head))
}

/// The verb at `body`, if it continues the subject of the current clause: "I sold the Corolla and drive a Leaf".
fn shared_subject(tokens: &[Token], at: usize, body: usize, current: &Clause) -> Option<usize> {
    let previous = current.verb.filter(|_| current.mood == Mood::Statement)?;
    let finite = body
        + tokens[body..]
            .iter()
            .take_while(|token| token.has(ADVERB | NEGATION) || token.has(TIME) && token.is_any(["today", "yesterday"]))
            .count();
    let (verb, next) = (tokens.get(finite)?, tokens.get(finite + 1)?);
    let coordinated = tokens[at..body].iter().any(|token| token.has(COORDINATOR));
    let marked = tokens[at..finite].iter().any(|token| token.has(CHANGE | RECENT | CEASED) || token.is("but"));
    let complement = next.name
        || next.has(DETERMINER | PREPOSITION | POSSESSIVE | PRONOUN | NUMBER | PARTICLE | GENITIVE) && !next.is("of")
        || next.form == Form::Gerund;
    let stative = ["love", "hate", "prefer", "enjoy", "speak", "dislike", "eat", "own", "teach", "live", "use"]
        .iter()
        .any(|lemma| verb.means(lemma));
    let infinitive_before = (previous.main..at).any(|n| tokens[n].is("to") && tokens[n + 1].form == Form::Base);
    let governed =
        previous.unreal || previous.negated || previous.ended || previous.tense == Tense::Future || infinitive_before;
    let first_person = current.subject.is_empty()
        || tokens[current.subject.clone()]
            .last()
            .is_some_and(|last| last.has(SPEAKER) || last.plural || last.is_any(["they", "others"]));
    let fits = match verb.form {
        _ if verb.is_any(["be", "been", "being", "having"]) || verb.has(ADJECTIVE) => false,
        _ if verb.is_any(["have", "do"]) => first_person && (marked || !governed),
        _ if verb.is_auxiliary() => !tokens[finite - 1].is("so"),
        Form::Past => {
            (coordinated || previous.tense == Tense::Past && !next.has(PREPOSITION))
                && (complement
                    || marked
                    || finite > body
                    || previous.tense == Tense::Past && LEXICON.class(verb.lemma).meets(VERB) && next.plural)
        }
        Form::Base => {
            first_person
                && (marked || !governed && (complement || stative) && (coordinated || stative || verb.means("work")))
        }
        Form::Third => !first_person && (marked || complement || stative),
        _ => false,
    };
    (fits && (verb.is_auxiliary() || !next.is_auxiliary())).then_some(finite)
}
