//! Splits a sentence into clauses and finds the subject and verb of each.

use std::ops::Range;

use crate::lexicon::*;
use crate::token::Token;
use crate::verb::{Tense, Verb, skip_adverbs};

/// How far to look for the verb after a subject, or the subject after an opening phrase.
const REACH: usize = 14;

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
fn skip_lead_in(tokens: &[Token], mut at: usize) -> usize {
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

/// A subject and the finite verb that goes with it.
type Head = (Range<usize>, usize);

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

/// A subject and verb at `at`, or after an opening phrase such as "Last week" or "For travel,".
fn head(tokens: &[Token], at: usize, strict: bool) -> Option<Head> {
    let at = skip_adverbs(tokens, at);
    let first = tokens.get(at)?;
    if first.is(",") {
        return head(tokens, skip_lead_in(tokens, at), strict);
    }
    let fronted = first.has(PREPOSITION | TIME | DISTANT | CAUSE | TEMPORARY)
        || first.is_any(["this", "every", "a_few", "a_couple_of", "most"])
        || first.has(NUMBER)
        || matches!(first.form, Form::Gerund | Form::Past);
    let ahead = || (at + 1..tokens.len().min(at + REACH)).take_while(|&next| !tokens[next].is_auxiliary());
    let after_phrase = || {
        let comma = ahead().find(|&next| tokens[next].is(","));
        let after_comma =
            comma.and_then(|comma| subject_and_verb(tokens, skip_adverbs(tokens, skip_lead_in(tokens, comma)), strict));
        let starts_subject = |&next: &usize| {
            let token = &tokens[next];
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
fn subject_and_verb(tokens: &[Token], start: usize, strict: bool) -> Option<Head> {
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
    if before.is("to") || before.has(GENITIVE | POSSESSIVE | COORDINATOR) && !token.is_auxiliary() {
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
        Form::Third => !ends || !strict && end == start + 1,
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
        return Some(statement(tokens, at, body, Link::Main, (body..body, finite)));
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
