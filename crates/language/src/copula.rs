//! "X is Y": states, places, identities and the holders of roles.

use crate::assertion::{Assertion, Shape, Value, facet, family};
use crate::entity::{Entity, head_of, phrase_end};
use crate::frame::passes;
use crate::lexicon::*;
use crate::measure::starts_quantity;
use crate::predicate::{Predicate, tells};
use crate::verb::Tense;
use crate::word::{Word, Words};

const FAVORITE: Word = Word::ascii("favorite");

pub(crate) fn read(predicate: &Predicate, out: &mut Vec<Assertion>) {
    state(predicate, out);
    let (at, end) = (predicate.complement(), predicate.end());
    let is = predicate.main().has(BE) || predicate.main().means("remain") || predicate.main().is(":");
    let became = predicate.main().means("become") && predicate.verb.happened();
    if became && predicate.tokens[at..end].iter().any(|token| token.stem == FAVORITE) {
        holder(predicate, at, out);
    }
    if !is || predicate.subject.words.is_empty() || !predicate.verb.is_present() || at >= end {
        return;
    }
    if predicate.tokens[at].has(PREPOSITION) {
        if !out.iter().any(|found| found.facet == facet::STATE) {
            place(predicate, at, out);
        }
    } else if !holder(predicate, at, out) {
        identity(predicate, at, out);
    }
}

fn slot(predicate: &Predicate, entity: &Entity, facet: Word, value: Value, reason: &'static str) -> Assertion {
    Assertion { shape: Shape::Slot, facet, value, strict: true, reason, ..predicate.base.clone().about(entity) }
}

/// "The shop is closed", "I went vegan", "the build failed", "we disabled the cache".
fn state(predicate: &Predicate, out: &mut Vec<Assertion>) {
    let (tokens, verb, main, end) = (predicate.tokens, predicate.verb, predicate.main(), predicate.end());
    let becomes = ["become", "get", "go", "turn"].iter().any(|lemma| main.means(lemma));
    let mut entity = predicate.subject.clone();
    let (at, rest) = if main.has(BE) || main.is(":") || main.means("feel") || main.means("test") || becomes {
        let start = predicate.complement();
        let at = start
            + tokens[start..end]
                .iter()
                .take_while(|token| {
                    token.has(INDEFINITE | ADVERB)
                        || token.is_any(["back", "marked", "as", "strict", "an", "all"])
                        || becomes && token.is("into")
                })
                .count();
        let at = at
            + usize::from(
                at > start && tokens[at - 1].is("back") && tokens[at..end].first().is_some_and(|t| t.is("to")),
            );
        (at, at + 1)
    } else if predicate.complement() < end
        && passes("the", tokens, predicate.complement()..phrase_end(tokens, predicate.complement()..end))
        && verb.happened()
    {
        entity = predicate.entity(predicate.complement()..end);
        (verb.main, entity.range.end.clamp(verb.main, end))
    } else if !entity.is_person {
        (verb.main, verb.main + 1)
    } else {
        return;
    };
    let Some(word) = tokens[..end].get(at).filter(|word| LEXICON.is_state(word.word)) else { return };
    let event = verb.happened() && (becomes || word.form == Form::Past && !entity.is_person);
    let governs = word.has(PREPOSITION)
        && tokens[rest..end].first().is_some_and(|next| {
            !next.has(ADVERB | PUNCTUATION | TEMPORARY | COORDINATOR) && !next.is_any(["in", "on"])
        });
    let habit = at == verb.main && verb.tense == Tense::Present && !verb.progressive;
    if governs || habit || entity.is_vague || !(verb.is_present() || event) {
        return;
    }
    let limits = tokens[rest..end].iter().take_while(|token| {
        let dates_event = event && token.has(PREPOSITION | TIME);
        !(token.has(PUNCTUATION | COORDINATOR)
            || token.is_any(["by", "for", "with", "to", "until"])
            || token.is("at") && !entity.is_person
            || dates_event)
    });
    let context = limits
        .filter(|token| tells(token) && (token.has(WEEKDAY) || !token.has(TIME | NUMBER)))
        .map(|token| token.stem)
        .collect();
    let value = Value::of([word.word].into_iter().collect());
    let state = slot(predicate, &entity, facet::STATE, value, "the two states exclude each other");
    out.push(Assertion { context, change: state.change || event, ..state });
}

/// "The meeting is in Room 4."
fn place(predicate: &Predicate, at: usize, out: &mut Vec<Assertion>) {
    let (tokens, subject, end) = (predicate.tokens, predicate.subject, predicate.end());
    let locates = |&at: &usize| {
        let phrase = at + 1..phrase_end(tokens, at + 1..end);
        tokens[at].is_any(["in", "at", "on", "under", "behind", "inside"])
            && !phrase.is_empty()
            && !starts_quantity(tokens, at + 1, end)
            && (passes("name", tokens, phrase.clone())
                || passes("the", tokens, phrase.clone())
                || tokens[phrase].iter().any(|token| token.code))
    };
    let people = subject.is_speaker || subject.head.has(PERSON) || subject.role.is_some();
    let Some(at) = (at..end).find(locates).filter(|_| !people && !subject.is_vague && !subject.is_person) else {
        return;
    };
    let place = slot(predicate, subject, facet::PLACE, predicate.value(at + 1..end), "it is in one place at a time");
    out.push(Assertion { context: predicate.context(at..end, false), ..place });
}

/// "Jonas is the on-call lead", "tacos are my favourite food".
fn holder(predicate: &Predicate, at: usize, out: &mut Vec<Assertion>) -> bool {
    let (tokens, subject) = (predicate.tokens, predicate.subject);
    let mut role = predicate.entity(at..predicate.end());
    // "The lead engineer" is one person, although "an engineer" is not.
    role.is_attribute |= role.is_definite && role.head.of_kind("job") && !role.head.plural && subject.is_person;
    let titled = role.head.has(PERSON)
        && subject.is_person
        && (role.words.len() > 1 || role.head.of_kind("office"))
        && !role.head.plural;
    let praise = tokens[at].is("the")
        && !role.head.has(ATTRIBUTE)
        && !role.head.of_kind("job")
        && !role.words.has(Word::ascii("default"));
    let selected = subject.words.iter().any(|word| LEXICON.class(word).meets(SELECTOR));
    if !role.is_attribute
        || role.is_vague
        || !(role.is_definite || titled)
        || praise
        || selected
        || subject.words.is_empty()
        || subject.is_attribute && !role.words.has(FAVORITE) && !subject.is_person
    {
        return false;
    }
    if LEXICON.attribute(role.head.stem) == Word::ascii("partner") && !role.head.means("partner") {
        // Someone's wife is no longer their girlfriend.
        let stage = if role.head.is_any(["wife", "husband", "spouse"]) {
            "married"
        } else if role.head.is_any(["girlfriend", "boyfriend"]) {
            "dating"
        } else {
            "engaged"
        };
        out.push(slot(
            predicate,
            subject,
            facet::STATE,
            Value::of([Word::ascii(stage)].into_iter().collect()),
            "the two states exclude each other",
        ));
    }
    let value = predicate.subject_value();
    let first = out.len();
    attribute(predicate, &role, value, out);
    out[first].change |= role.is_new;
    true
}

/// "My manager is Dana", "the default branch is main".
fn identity(predicate: &Predicate, at: usize, out: &mut Vec<Assertion>) {
    let (tokens, subject, end) = (predicate.tokens, predicate.subject, predicate.end());
    let phrase = at..phrase_end(tokens, at..end);
    let first = &tokens[at];
    let head = head_of(tokens, phrase.clone()).map_or(first, |head| &tokens[head]);
    let selected = subject.words.iter().any(|word| LEXICON.class(word).meets(SELECTOR) && word != Word::ascii("best"));
    let bare_person = subject.is_person && !subject.is_definite && subject.aspect.is_none();
    if subject.is_vague || bare_person || starts_quantity(tokens, at, end) && !selected || first.has(PRONOUN) {
        return;
    }
    let graded = tokens[at - 1].is_any(["so", "very", "really", "quite", "too", "pretty", "super"]);
    let describes = !first.name
        && (graded
            || matches!(first.form, Form::Past | Form::Participle)
            || head.has(ADJECTIVE | EVALUATIVE | VAGUE)
            || LEXICON.is_state(head.word));
    let graded_code = subject.head.means("type") && tokens[at].span.len() <= 2;
    let identifies = graded_code
        || tokens[phrase.clone()].iter().any(|token| {
            token.name && !token.of_kind("tongue")
                || token.code
                || token.kind.is_some_and(|kind| LEXICON.is_exclusive(kind))
        });
    let named = passes("name", tokens, phrase.clone()) && !head.of_kind("tongue");
    let mut value = predicate.value(at..end);
    if graded_code {
        value = Value::of(
            tokens[at..end].iter().filter(|token| !token.has(PUNCTUATION | ADVERB)).map(|token| token.word).collect(),
        );
    }
    if head.of_kind("color")
        && !selected
        && !subject.head.means("color")
        && !subject.head.has(PERSON)
        && subject.aspect.is_none()
    {
        out.push(slot(predicate, subject, facet::COLOR, value, "it has one colour"));
        return;
    }
    let fits = match () {
        _ if selected || subject.aspect == Some(facet::NAME) => !head.has(EVALUATIVE) || identifies,
        _ if subject.head.has(PERSON) => named && !describes,
        _ if subject.is_attribute || subject.aspect.is_some() => {
            identifies && !matches!(first.form, Form::Past | Form::Participle)
                || !describes && (!first.has(INDEFINITE) || head.kind.is_some() || tokens[at..end].len() == 1)
        }
        _ => !describes && !first.has(NUMBER) && (named || identifies && first.has(INDEFINITE)) && !subject.head.plural,
    };
    if value.words.is_empty() {
        value = Value::of(
            tokens[at..end].iter().filter(|token| !token.has(PUNCTUATION | ADVERB)).map(|token| token.stem).collect(),
        );
    }
    // "Title: …" and "URL: …" could be of anything, and a long complement describes rather than names.
    let anonymous = predicate.main().is(":")
        && subject.words.len() == 1
        && !subject.is_definite
        && !subject.head.has(PERSON | IDENTITY)
        && !subject.head.is_any(["email", "address"]);
    let rambles = tokens[at..end].iter().filter(|token| token.is_content()).count() > 6
        && !subject.words.has(FAVORITE)
        && !tokens[subject.range.start].has(POSSESSIVE)
        && subject.range.len() < 3
        || tokens[phrase].len() > 8;
    let participle = matches!(first.form, Form::Past | Form::Participle)
        && !first.has(ADJECTIVE)
        && at + 2 < end
        && tokens[at + 1].has(PREPOSITION);
    if participle
        && !subject.is_person
        && !starts_quantity(tokens, at + 2, end)
        && !LEXICON.class(first.lemma).meets(SHARED)
    {
        // "The flat is heated by gas": a later "now" replaces it.
        let means = slot(predicate, subject, first.stem, predicate.value(at + 2..end), "it has one value at a time");
        out.push(Assertion { strict: false, ..means });
    } else if !fits
        && !anonymous
        && !describes
        && !rambles
        && !subject.is_person
        && head.form != Form::Gerund
        && !first.has(NUMBER)
        && tokens[at..end].iter().filter(|token| token.is_content()).count() <= 3
    {
        let identity = slot(predicate, subject, facet::IS, value, "it has one value at a time");
        out.push(Assertion { strict: false, ..identity });
    } else if fits && !rambles && !anonymous {
        attribute(predicate, subject, value, out);
    }
}

/// Records that the attribute `entity` has this value.
pub(crate) fn attribute(predicate: &Predicate, entity: &Entity, value: Value, out: &mut Vec<Assertion>) {
    let favorite = entity.words.has(FAVORITE);
    let facet = entity.aspect.filter(|aspect| [facet::NAME, facet::PLACE].contains(aspect)).unwrap_or(facet::IS);
    let reason = match () {
        _ if favorite => "there is one favourite",
        _ if entity.head.has(PERSON) => "the role has one holder",
        _ => "it has one value at a time",
    };
    let mut slot = slot(predicate, entity, facet, value, reason);
    slot.holder = (entity.head.has(PERSON) || entity.head.of_kind("job")) && !favorite;
    let titled = entity.words.iter().any(|word| LEXICON.class(word).meets(RANK | SELECTOR))
        || slot.holder && predicate.tokens[entity.range.start].is("the");
    slot.strict =
        !(entity.head.has(SEVERAL) && !favorite && !titled && !entity.is_new && !entity.head.means("language")
            || entity.head.has(VAGUE) && !entity.head.has(ATTRIBUTE));
    slot.strict &= titled || favorite || entity.head.has(ATTRIBUTE) || !entity.head.of_kind("job");
    slot.context = predicate.context(predicate.complement()..predicate.end(), false);
    if favorite {
        // "Black is her favourite": the value shows which favourite is meant.
        if entity.head.has(SELECTOR) {
            let kind: Words = slot.value.kind.into_iter().collect();
            slot.additive |= kind.is_empty();
            slot.topic = slot.topic.with(&kind);
        }
        let taste = Assertion { shape: Shape::Tie, topic: entity.owner.clone(), facet: family::LIKE, ..slot.clone() };
        out.push(slot);
        out.extend(Some(taste).filter(|taste| taste.holds));
    } else {
        out.push(slot);
    }
}
