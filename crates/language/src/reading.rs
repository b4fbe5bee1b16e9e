//! Turns a predicate into assertions: by the frames it fits, as a copula, as a measure, or as a plain tie.

use std::ops::Range;

use crate::assertion::{Assertion, Shape, Value, facet, family};
use crate::ending::ends_only_in_part;
use crate::entity::{Entity, USER, phrase_end, topic};
use crate::frame::{FRAMES, Match, Sign, Term};
use crate::lexicon::*;
use crate::measure::starts_quantity;
use crate::predicate::{Predicate, tells};
use crate::token::tokenize;
use crate::verb::Tense;
use crate::word::{Word, Words};
use crate::{Options, copula, measure};

/// The assertions of a predicate, and the frames that gave them.
pub(crate) fn read(predicate: &Predicate, options: &Options) -> (Vec<Assertion>, Vec<Match>) {
    let mut out = Vec::new();
    let verb = predicate.verb;
    // "I have lived here for years" is still so; "I have lived in Rome" need not be.
    let lasts = predicate.main().has(BE)
        || predicate.main().is("got")
        || predicate.words().iter().any(|token| {
            token.is_any(["for", "since", "always", "never", "liked", "loved", "enjoyed"]) || token.has(CHANGE | RECENT)
        });
    let admits = |sign| match sign {
        Sign::Starts | Sign::Ends => verb.happened() || verb.is_present() && !verb.negated && predicate.main().has(BE),
        _ => verb.is_present() && (verb.tense != Tense::Perfect || verb.progressive || lasts),
    };
    let mut matches = FRAMES.matches(predicate.tokens, verb.main..predicate.end(), admits);
    matches.retain(|found| from_frame(predicate, found, &mut out).is_some());
    copula::read(predicate, &mut out);
    measure::read(predicate, &mut out);
    if !matches.iter().any(|found| found.frame.is_tie && found.captures.value.is_some()) {
        out.extend(plain_tie(predicate));
    }
    let kinds: Vec<Assertion> = out.iter().filter_map(|tie| kind_slot(predicate, tie)).collect();
    out.extend(kinds);
    declared(predicate, options, &mut out);
    let tastes = out.iter().any(|assertion| assertion.facet == family::LIKE);
    let outgoing =
        matches.iter().find_map(|found| found.captures.outgoing.clone()).or_else(|| contrast(predicate, tastes));
    if let Some(range) = outgoing.filter(|_| {
        predicate.main().is("meant")
            || predicate.main().means("decide") && verb.happened()
            || !verb.negated
                && !verb.ended
                && !LEXICON.class(predicate.main().lemma).meets(INTENT | PHATIC)
                && (!out.is_empty() || verb.happened() && LEXICON.class(predicate.main().lemma).meets(CHANGING))
    }) {
        let ended = tie(predicate, family::OUTGOING, predicate.value(range));

        out.iter_mut().for_each(|assertion| assertion.change |= assertion.shape == Shape::Measure);
        out.push(Assertion {
            holds: false,
            change: true,
            fresh: ended.fresh || predicate.main().is("meant"),
            primary: false,
            verb: if tastes { family::LIKE } else { ended.verb },
            ..ended
        });
    }
    (out, matches)
}

/// What the predicate says of its subject under another name: "my sister Jo" as my sister, and "our team" as us.
pub(crate) fn under_other_names(predicate: &Predicate, options: &Options) -> Vec<Assertion> {
    let read_as = |subject: &Entity, base: Assertion| {
        let (antecedent, clause) = (predicate.antecedent.clone(), predicate.clause.clone());
        read(&Predicate { subject, antecedent, clause, base, ..*predicate }, options).0
    };
    let (subject, base) = (predicate.subject, predicate.base.clone());
    if let Some(role) = &subject.role {
        let by_role = Entity { words: role.clone(), owner: role.clone(), ..subject.clone() };
        let slots = read_as(&by_role, Assertion { by_role: true, ..base }).into_iter();
        slots.filter(|slot| slot.shape != Shape::Tie).map(|slot| Assertion { strict: false, ..slot }).collect()
    } else if subject.head.has(COLLECTIVE) && subject.is_definite && subject.words.without(&subject.owner).len() == 1 {
        let us = Entity { range: subject.range.clone(), ..Entity::speaker(predicate.referents) };
        let mut said = read_as(&us, Assertion { as_us: true, ..base });
        said.retain(|tie| tie.shape == Shape::Tie && tie.facet != family::BE && subject.owner.same(&us.words));
        said
    } else {
        Vec::new()
    }
}

fn tie(predicate: &Predicate, family: Word, value: Value) -> Assertion {
    Assertion {
        shape: Shape::Tie,
        facet: family,
        value,
        ongoing: predicate.verb.progressive,
        ..predicate.base.clone().about(predicate.subject)
    }
}

/// What follows "instead of" or ", not".
fn contrast(predicate: &Predicate, tastes: bool) -> Option<Range<usize>> {
    let (tokens, end) = (predicate.tokens, predicate.clause.end);
    let fronted = (predicate.clause.start..predicate.subject.range.start.min(end))
        .find(|&at| tokens[at].has(CONTRAST))
        .map(|at| at + 1..predicate.subject.range.start);
    let at = predicate.end();
    let after = at + 1 + usize::from(tokens.get(at + 1).is_some_and(|next| next.has(PREPOSITION)));
    let than = (predicate.verb.main + 2..end.saturating_sub(1))
        .find(|&at| tokens[at].is("more_than") || tokens[at].is("than") && tokens[at - 1].is("so"));
    let outgrown =
        than.filter(|&at| predicate.base.fresh && tastes && !tokens[at + 1].has(NUMBER)).map(|at| at + 1..end);
    let without = (predicate.verb.main + 1..end).find(|&at| tokens[at].is("without") && predicate.base.change);
    let changed = predicate.verb.happened() && LEXICON.class(predicate.main().lemma).meets(CHANGING);
    let from = (predicate.verb.main + 1..end).find(|&at| changed && tokens[at].is("from"));
    let source = from.and_then(|from| Some(from + 1..(from + 2..end).find(|&at| tokens[at].is("to"))?));
    fronted
        .or(source)
        .or(outgrown)
        .or(without.map(|at| at + 1..end))
        .or((after < end && tokens[at].has(CONTRAST | NEGATION)).then_some(after..end))
}

fn from_frame(predicate: &Predicate, found: &Match, out: &mut Vec<Assertion>) -> Option<()> {
    let (frame, subject, end) = (found.frame, predicate.subject, predicate.end());
    let event = matches!(found.sign, Sign::Starts | Sign::Ends);
    if frame.is_tie
        && [family::ANY, family::GONE, family::ROLE].contains(&frame.facet)
        && ends_only_in_part(predicate, found)
    {
        return None;
    }
    let object = found.captures.object.clone().map(|range| predicate.entity(range));
    let value = match frame.value {
        Term::Subject => predicate.subject_value(),
        Term::Verb => Value::of([predicate.main().stem].into_iter().collect()),
        Term::Word(_) if !predicate.base.holds => return None,
        Term::Word(word) => Value::of([word].into_iter().collect()),
        _ => found.captures.value.clone().map(|range| predicate.value(range)).unwrap_or_else(|| {
            let alone = predicate.tokens[predicate.verb.main..end].iter().find(|token| token.is("alone"));
            Value::of(alone.map(|token| token.word).into_iter().collect())
        }),
    };
    let value =
        match found.captures.value.as_ref().filter(|_| frame.facet == facet::STATE && frame.value == Term::Value) {
            Some(range) => Value::of([predicate.tokens[range.start].word].into_iter().collect()),
            None => value,
        };
    let by_herself = found.captures.value.is_some()
        && value.words.is_empty()
        && frame.topic.contains(&Term::Word(Word::ascii("household")));
    let value = if by_herself {
        Value::of(
            [if predicate.words().iter().any(|token| token.is("with")) { USER } else { Word::ascii("alone") }]
                .into_iter()
                .collect(),
        )
    } else {
        value
    };
    if found.captures.value.is_some() && value.words.is_empty() && frame.value == Term::Value {
        return None;
    }
    let after_value =
        found.captures.value.clone().map_or(predicate.verb.main + 1, |range| phrase_end(predicate.tokens, range));
    let context_end =
        found.captures.outgoing.as_ref().filter(|old| old.start > after_value).map_or(end, |old| old.start - 1);
    let ends = matches!(found.sign, Sign::Ends | Sign::Denies);
    let mut assertion =
        if frame.is_tie { tie(predicate, frame.facet, value) } else { slot(predicate, found, object.as_ref(), value)? };
    assertion.holds = predicate.base.holds != ends;
    let changed = event || frame.is_tie && found.sign == Sign::Denies;
    assertion.change |= changed;
    assertion.fresh |= changed;
    assertion.historical |= !frame.is_tie && found.sign == Sign::Ends && assertion.value.words.is_empty();
    assertion.context = predicate.context(
        after_value.min(context_end)..context_end,
        frame.is_tie || frame.facet == facet::TOOL && object.is_none(),
    );
    if frame.relation == Some("works_as") {
        // Two titles at one employer exclude each other.
        let employer = predicate.tokens[after_value.min(end)..end].first().is_some_and(|next| next.is("at"));
        assertion.context = if employer { predicate.value(after_value + 1..end).words } else { Words::default() };
        assertion.strict |= employer;
    }
    if assertion.facet == family::LIKE && frame.value == Term::Subject {
        // "Jazz no longer interests me" is about my tastes.
        assertion.topic = predicate.referents.speaker.clone();
        return predicate
            .words()
            .iter()
            .any(|token| token.is("me") || assertion.topic.has(token.word))
            .then(|| out.push(assertion));
    } else if assertion.facet == family::DISLIKE {
        (assertion.facet, assertion.holds) = (family::LIKE, !assertion.holds);
    } else if assertion.facet == family::GONE && frame.value == Term::Value {
        if subject.is_speaker {
            return None;
        }
        assertion.topic = [USER].into_iter().collect();
    } else if assertion.facet == family::GONE {
        if subject.is_speaker || subject.is_vague || predicate.main().means("die") && !subject.is_person {
            return None;
        }
        let owner = if subject.is_definite { subject.owner.clone() } else { [USER].into_iter().collect() };
        (assertion.value, assertion.topic) = (Value::of(subject.words.without(&owner)), owner);
    } else if assertion.facet == family::LEAVE
        && predicate.words().iter().any(|token| token.is_any(["early", "late", "at"]))
        && !assertion.value.words.has(Word::ascii("occupation"))
    {
        return None;
    } else if assertion.facet == family::HAVE && event {
        // Buying one does not say that another has gone.
        assertion.change = predicate.base.change;
        assertion.historical = true;
    }
    let personal = frame.topic.contains(&Term::Subject) && subject.is_person;
    let intangible = assertion.facet == family::HAVE
        && assertion.value.head.is_some_and(|head| {
            LEXICON.class(head).meets(ABSTRACT | TIME | SEVERAL) && !LEXICON.class(head).meets(PERSON)
        });
    if intangible || personal && predicate.is_temporary(event) || frame.is_tie && subject.is_vague {
        return None;
    }
    narrow_denial(predicate, &mut assertion, event);
    out.push(assertion);
    Some(())
}

/// "I don't drink coffee after noon" denies less than "I don't drink coffee".
fn narrow_denial(predicate: &Predicate, assertion: &mut Assertion, event: bool) {
    let withdrawn = assertion.facet == family::LIKE && assertion.fresh;
    if assertion.shape == Shape::Tie && !assertion.holds && !event && !withdrawn {
        let rest = predicate.tokens[predicate.verb.main + 1..predicate.clause.end]
            .iter()
            .take_while(|token| !token.has(PUNCTUATION | SUBORDINATOR | CONTRAST) || token.quoted);
        let limits = rest
            .skip_while(|token| !token.has(PREPOSITION | RELATIVE | QUESTION))
            .filter(|token| tells(token) && (token.has(WEEKDAY) && token.plural || !predicate.verb.ended));
        let limits: Words = limits.map(|token| LEXICON.attribute(token.stem)).collect();
        let first = predicate.tokens[predicate.verb.main + 1..predicate.clause.end]
            .iter()
            .filter(|token| tells(token) && token.has(ADJECTIVE | PARTICLE));
        assertion.value.words = assertion.value.words.with(&limits.without(&first.map(|token| token.stem).collect()));
    }
}

fn slot(predicate: &Predicate, found: &Match, object: Option<&Entity>, value: Value) -> Option<Assertion> {
    let (frame, subject) = (found.frame, predicate.subject);
    let entity = if frame.topic.contains(&Term::Object) { object? } else { subject };
    let open = [facet::IS, facet::ANY, facet::TOOL].contains(&frame.facet) && frame.topic.len() == 1;
    let measured =
        found.captures.value.as_ref().is_some_and(|range| starts_quantity(predicate.tokens, range.start, range.end));
    let people = object.is_none() && (subject.is_speaker || subject.head.has(PERSON) || subject.role.is_some());
    let of_subject = frame.topic.contains(&Term::Subject);
    if entity.is_vague && (of_subject || object.is_some())
        || measured && (open || frame.facet == facet::PLACE)
        || (open || frame.relation == Some("located_in")) && people && of_subject
    {
        return None;
    }
    let mut slot = Assertion {
        shape: Shape::Slot,
        facet: frame.facet,
        value,
        reason: frame.reason,
        ..predicate.base.clone().about(entity)
    };
    let named: Words =
        frame.topic.iter().filter_map(|term| if let Term::Word(word) = term { Some(*word) } else { None }).collect();
    if !of_subject && object.is_some() && !entity.is_definite && entity.is_attribute && frame.value != Term::Subject {
        // "I got a new phone", "Sam changed dentists": it is the subject's.
        (slot.topic, slot.owner) = (topic(slot.topic.with(&subject.words)), subject.words.clone());
    }
    slot.topic = if of_subject || object.is_some() { topic(slot.topic.with(&named)) } else { named.clone() };
    if frame.facet == facet::TOOL && !of_subject {
        slot.owner = subject.words.clone();
    }
    slot.head = named.iter().next_back().unwrap_or(slot.head);
    slot.strict = found.sign != Sign::Loose;
    slot.holder =
        frame.value == Term::Subject || frame.target_type == Some("person") || open && entity.head.has(PERSON);
    if let Some(aspect) = entity.aspect.filter(|aspect| open && [facet::NAME, facet::PLACE].contains(aspect)) {
        slot.facet = aspect;
    } else if frame.facet == facet::ANY && of_subject && subject.is_person {
        slot.facet = facet::TOOL;
    } else if frame.facet == facet::PLACE && !entity.is_person {
        slot.reason = "it is in one place at a time";
    } else if frame.facet == facet::NAME {
        slot.strict &= !entity.head.has(SEVERAL);
    }
    Some(slot)
}

/// Any other statement about how things are: "I collect stamps", "I am allergic to nuts".
fn plain_tie(predicate: &Predicate) -> Option<Assertion> {
    let (main, at, end) = (predicate.main(), predicate.complement(), predicate.end());
    let class = LEXICON.class(main.lemma);
    if predicate.verb.tense == Tense::Future && predicate.subject.is_person && !main.is_auxiliary() {
        let plan = tie(predicate, family::INTEND, predicate.value(predicate.verb.main..end));
        return Some(plan).filter(|plan| plan.value.words.len() > 1);
    }
    let feels = main.means("feel")
        && (!predicate.verb.negated || predicate.base.change)
        && predicate.tokens[at..end].first().is_some_and(|first| first.has(ADJECTIVE) || first.form == Form::Past);
    let state = predicate.verb.tense == Tense::Present
        || predicate.verb.progressive
        || main.has(BE) && !predicate.verb.negated
        || predicate.verb.negated && at == end && predicate.tokens.get(end).is_some_and(|next| next.is("since"));
    if !predicate.verb.is_present()
        || !state
        || class.meets(PHATIC | CHATTY) && !main.means("see") && !feels
        || main.has(BE) && predicate.tokens[at..end].iter().any(|token| token.is_any(["it", "them"]))
        || predicate.subject.is_vague
        || predicate.subject.words.is_empty()
        || predicate.is_temporary(false)
    {
        return None;
    }
    let first = predicate.tokens[at..end].first();
    if first.is_some_and(|first| {
        first.has(REACTION | RELATIVE | QUESTION) && !first.has(DETERMINER)
            || first.is("that") && end - at > 3
            || first.has(EVALUATIVE) && main.has(BE)
    }) {
        return None;
    }
    let object = at + predicate.tokens[at..end].iter().take_while(|token| token.has(PREPOSITION)).count();
    // In "gave up freelancing for a staff job", what ended is the verb alone.
    let for_another = predicate.verb.ended
        && predicate.tokens[predicate.verb.finite].means("give")
        && first.is_some_and(|first| first.is_any(["for", "to"]));
    let end = if for_another { object } else { end };
    let mut tie = tie(predicate, if feels { family::BE } else { main.verb() }, predicate.value(object..end));
    let lasts = predicate.verb.tense == Tense::Perfect;
    if let Some(root) = predicate.tokens[at..end]
        .iter()
        .take(2)
        .find_map(|token| token.denies)
        .filter(|_| main.has(BE) && tie.value.words.len() == 1 && (tie.value.detail.len() == 1 || lasts))
    {
        (tie.value, tie.holds) = (Value::of([root].into_iter().collect()), !tie.holds);
        if predicate.subject.is_person && predicate.tokens[at..end].iter().any(|token| token.is_free_of) {
            // Being dairy-free is having given up dairy.
            (tie.facet, tie.verb) = (family::ANY, family::ANY);
        }
        return Some(tie);
    }
    let direct = object == at
        && at < end
        && !predicate.tokens[at].has(NUMBER | TIME | FREQUENCY | PUNCTUATION)
        && !predicate.tokens[at].is("every");
    if !direct && tie.holds {
        tie.value.head = None;
    }
    tie.context = predicate.context(phrase_end(predicate.tokens, object..end)..end, true);
    narrow_denial(predicate, &mut tie, false);
    // With these verbs the object is the whole point, so a phrase we could not read says nothing.
    let needs_object = main.is_auxiliary() || main.means("get") || main.means("make") || main.means("take");
    if main.has(HAVE) || needs_object && tie.value.words.is_empty() {
        return None;
    }
    (!tie.value.words.is_empty()
        || !predicate.tokens[at..end].iter().any(|token| token.has(PRONOUN | POINTER | QUESTION) && !token.is("there")))
    .then_some(tie)
}

/// Using Vim says which editor one uses.
fn kind_slot(predicate: &Predicate, tie: &Assertion) -> Option<Assertion> {
    let kind = tie.value.kind.filter(|&kind| LEXICON.is_exclusive(kind))?;
    let opinion = [family::LIKE, family::PREFER, family::MEMBER, family::INTEND].contains(&tie.facet)
        || LEXICON.class(tie.verb).meets(INTENT)
        || LEXICON.class(tie.verb).meets(SPREADING)
        || tie.facet == Word::ascii("learn")
        || tie.verb == Word::ascii("work");
    let applies = tie.shape == Shape::Tie && tie.holds && !opinion && !tie.value.partial;
    applies.then(|| Assertion {
        shape: Shape::Slot,
        topic: topic(tie.topic.iter().chain([kind]).collect()),
        head: kind,
        owner: tie.topic.clone(),
        facet: facet::IS,
        strict: !tie.context.is_empty() || !predicate.subject.is_person,
        reason: "one of that kind is in use at a time",
        ..tie.clone()
    })
}

/// The attributes and verbs that the user has declared to hold one value.
fn declared(predicate: &Predicate, options: &Options, out: &mut Vec<Assertion>) {
    const REASON: &str = "the attribute is declared to hold one value";
    let (tokens, end) = (predicate.tokens, predicate.end());
    for phrase in options.single_valued.iter().filter(|_| predicate.verb.is_present() || predicate.verb.happened()) {
        let wanted = tokenize(phrase, 0..phrase.floor_char_boundary(200));
        let wanted: Vec<Word> =
            wanted.iter().filter(|token| !token.has(BE | PUNCTUATION)).map(|token| token.stem).collect();
        let stems: Vec<Word> = predicate.words().iter().map(|token| token.stem).collect();
        let Some(at) = stems
            .windows(wanted.len().max(1))
            .position(|window| window == wanted)
            .map(|at| at + predicate.clause.start)
        else {
            continue;
        };
        let name: Words = wanted.iter().map(|&word| LEXICON.attribute(word)).collect();
        let in_subject = at < predicate.verb.finite;
        let after = if in_subject { predicate.complement() } else { at + wanted.len() };
        let after = after.min(end)
            + tokens[after.min(end)..end]
                .iter()
                .take_while(|token| token.has(PREPOSITION | PUNCTUATION) && !token.quoted)
                .count();
        // "My hobby is fencing" has no verb "fence".
        let after = if in_subject && predicate.verb.progressive { predicate.verb.main } else { after };
        let mut value = predicate.value(after..end);
        if value.words.is_empty() && at > predicate.verb.main {
            // "is on the Pro plan": the value comes before the noun.
            value = Value::of(
                tokens[predicate.verb.main + 1..at]
                    .iter()
                    .rev()
                    .take_while(|token| tells(token))
                    .map(|token| token.stem)
                    .collect(),
            );
        }
        let changed = LEXICON.class(predicate.main().lemma).meets(CHANGING);
        if !value.words.is_empty() && (predicate.verb.is_present() || changed) {
            let slot = Assertion {
                shape: Shape::Slot,
                facet: facet::IS,
                value,
                strict: true,
                reason: REASON,
                ..predicate.base.clone().about(predicate.subject)
            };
            out.insert(0, Assertion { topic: topic(slot.topic.with(&name)), ..slot });
        }
    }
}
