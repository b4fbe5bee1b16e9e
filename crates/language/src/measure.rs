//! Quantities, dates and times, and what they are measures of.

use std::ops::Range;

use crate::assertion::{Assertion, Shape, Value, facet::*};
use crate::entity::{Entity, topic};
use crate::lexicon::{self, *};
use crate::predicate::{Predicate, tells};
use crate::token::Token;
use crate::verb::Tense;
use crate::word::{Word, Words};

const FREQUENCY: Word = crate::assertion::facet::FREQUENCY;
const NUMBER: Class = lexicon::NUMBER;
const PLAIN: Word = crate::assertion::facet::NUMBER;

#[derive(Default)]
struct Quantity {
    range: Range<usize>,
    facet: Word,
    value: Words,
    unit: Option<Word>,
    rate: Option<Word>,
    /// What is counted.
    nouns: Words,
    /// It describes one thing among others: "a 30-minute walk", "an iPhone 13".
    loose: bool,
}

/// Whether a date, time or amount starts at `at`.
pub(crate) fn starts_quantity(tokens: &[Token], at: usize, end: usize) -> bool {
    let at = at + usize::from(tokens[at..end].first().is_some_and(|token| token.is_any(["the", "about", "around"])));
    at < end && quantity(&tokens[..end], at).is_some_and(|found| found.facet != PLAIN && found.facet != COUNT)
}

fn quantity(tokens: &[Token], at: usize) -> Option<Quantity> {
    let token = &tokens[at];
    let ahead = |n: usize| tokens.get(at + n);
    let before = |n: usize| at.checked_sub(n).map(|at| &tokens[at]);
    let found = |facet: Word, length: usize, value: Words| {
        Some(Quantity { range: at..at + length, facet, value, ..Quantity::default() })
    };
    let only = |word: Word| [word].into_iter().collect::<Words>();
    let is_period =
        |token: &Token| token.dimension == Some(DURATION) || token.is_any(["night", "morning", "evening", "quarter"]);
    if token.quoted {
        return None;
    }
    if token.is_any(["every", "each"]) {
        let length = tokens[at..].iter().take(3).position(|token| is_period(token) || token.has(WEEKDAY))?;
        let facet = if tokens[at + length].has(WEEKDAY) { DAY } else { FREQUENCY };
        return found(
            facet,
            length + 1,
            tokens[at + usize::from(facet == DAY)..=at + length].iter().map(|token| token.stem).collect(),
        )
        .map(|mut found| {
            found.value = if facet == DAY { found.value } else { only(found.value.digest()) };
            found
        });
    }
    let times = token.has(NUMBER) && ahead(1).is_some_and(|next| next.is_any(["times", "days", "nights", "x"]));
    if token.has(lexicon::FREQUENCY) || times {
        let after = 1 + usize::from(times);
        let per = ahead(after)
            .filter(|word| word.is_any(["a", "per", "each", "every"]))
            .and(ahead(after + 1).filter(|word| is_period(word)));
        let count = if token.is("once") {
            Word::ascii("1")
        } else if token.is("twice") {
            Word::ascii("2")
        } else {
            token.stem
        };
        let periods = [("daily", "day"), ("weekly", "week"), ("monthly", "month"), ("yearly", "year")];
        let every = periods
            .iter()
            .find(|(adverb, _)| token.is(adverb))
            .map(|(_, period)| [Word::ascii("every"), Word::ascii(period)].into_iter().collect::<Words>().digest());
        match per {
            Some(period) => return found(FREQUENCY, after + 2, only(count.then(period.stem))),
            None if !times && !token.has(ADVERB) && ahead(1).is_none_or(|next| !tells(next)) => {
                return found(FREQUENCY, 1, only(every.unwrap_or(count)));
            }
            None => {}
        }
    }
    let beside_month = [
        ahead(1),
        ahead(2).filter(|_| tokens[at + 1].is("of")),
        before(1),
        before(2).filter(|_| tokens[at - 1].has(NUMBER | PUNCTUATION)),
        before(3).filter(|_| token.is_year),
    ];
    let dated_number = token.has(NUMBER)
        && !token.is_clock
        && (token.is_date
            || beside_month.iter().flatten().any(|word| word.has(MONTH))
            || token.has(ORDINAL) && ahead(1).is_none_or(|next| !tells(next))
            || token.is_year
                && before(1).is_some_and(|word| {
                    word.is_any(["in", "until", "for"]) || word.of_kind("quarter") || word.of_kind("season")
                }));
    let relative = token.is("next") && ahead(1).is_some_and(|next| is_period(next) || next.of_kind("season"));
    if token.has(WEEKDAY | MONTH) || dated_number || token.is("tomorrow") || token.of_kind("quarter") || relative {
        return found(DAY, 1 + usize::from(relative), only(tokens[at + usize::from(relative)].stem));
    }
    if token.is_any(["noon", "midnight"]) {
        return found(CLOCK, 1, only(token.stem));
    }
    let lasts = before(1).is_some_and(|word| word.has(BE | APPROXIMATE) || word.means("take") || word.means("last"));
    if let Some(unit) = ahead(1).filter(|unit| unit.dimension == Some(DURATION) && token.is_any(["a", "an"]) && lasts) {
        let alone = ahead(2).is_none_or(|next| next.has(PUNCTUATION | ADVERB));
        return found(DURATION, 2, only(Word::ascii("1")))
            .filter(|_| alone)
            .map(|one| Quantity { unit: Some(unit.stem), ..one });
    }
    let currency = token.dimension == Some(MONEY) && ahead(1).is_some_and(|next| next.has(NUMBER));
    if !currency && (!token.has(NUMBER) || token.is("one") && ahead(1).is_none_or(|next| !tells(next))) {
        return None;
    }
    let start = at + usize::from(currency);
    let mut end = start + tokens[start..].iter().take_while(|token| token.has(NUMBER)).count();
    let mut amount = Quantity {
        facet: PLAIN,
        value: only(tokens[start..end].iter().map(|token| token.stem).reduce(Word::then)?),
        ..Quantity::default()
    };
    let described =
        before(1).is_some_and(|word| word.has(INDEFINITE | POSSESSIVE | CURRENT | GENITIVE) || word.is("the"));
    if currency {
        (amount.facet, amount.unit) = (MONEY, Some(token.stem));
    } else if let Some((unit, dimension)) = tokens.get(end).and_then(|unit| Some((unit, unit.dimension?))) {
        (amount.facet, amount.unit) = (dimension, Some(unit.stem));
        end += 1;
        if dimension == CLOCK {
            amount.value.add(amount.unit.take()?);
        } else if dimension == DURATION
            && (tokens.get(end).is_some_and(|word| word.is("ago"))
                || before(1).is_some_and(|word| word.is_any(["last", "past", "next", "in", "first"])))
        {
            return None;
        }
    } else if token.is_clock
        || before(1).is_some_and(|word| word.is_any(["at", "until", "till"]))
            && token.is_hour
            && tokens.get(end).is_none_or(|next| !tells(next))
    {
        amount.facet = CLOCK;
    } else {
        let of = usize::from(tokens.get(end).is_some_and(|word| word.is("of")));
        let nouns = tokens[end + of..].iter().take(5).take_while(|token| {
            tells(token) && !token.has(TIME | lexicon::FREQUENCY) || token.is("times") || token.has(GENITIVE | CURRENT)
        });
        let length =
            nouns.clone().position(|token| token.plural && !token.name).map_or(nouns.count(), |plural| plural + 1);
        if length > 0 && described && !token.has(ORDINAL) {
            return None;
        } else if length > 0 {
            amount.nouns = tokens[end + of..end + of + length]
                .iter()
                .filter(|token| tells(token))
                .map(|token| token.stem)
                .collect();
            (amount.facet, amount.unit) = (COUNT, amount.nouns.iter().next_back());
            amount.loose = token.has(ORDINAL) || token.is("one") && !before(1).is_some_and(|verb| verb.has(HAVE));
            end += of + length;
        } else {
            let labels = before(1).is_some_and(|word| {
                tells(word)
                    && !word.has(DIMENSION | ATTRIBUTE | SEVERAL | APPROXIMATE)
                    && !word.is("page")
                    && word.form == Form::None
            });
            let versioned = tokens[..at].iter().any(|token| {
                ["require", "run", "target", "need"].iter().any(|verb| token.means(verb)) || token.is("on")
            });
            amount.loose = labels && !token.is_decimal && !versioned;
        }
    }
    amount.loose |= described;
    if let (Some(per), Some(period)) = (tokens.get(end), tokens.get(end + 1))
        && (per.is_any(["per", "/"]) || per.is_any(["a", "an", "each", "every"]) && is_period(period))
    {
        amount.rate = Some(period.stem);
        end += 2;
    }
    Some(Quantity { range: at..end, ..amount })
}

/// The quantities of a predicate, one per facet, without the values that a change leaves behind.
fn quantities(tokens: &[Token], range: Range<usize>, changing: bool) -> (Vec<Quantity>, Vec<Range<usize>>) {
    let (mut found, mut taken): (Vec<Quantity>, Vec<Range<usize>>) = Default::default();
    let mut outgoing = false;
    let mut at = range.start;
    while at < range.end {
        if changing && tokens[at].is_any(["from", "by", "to"]) {
            outgoing = !tokens[at].is("to");
        }
        let Some(next) = quantity(&tokens[..range.end], at) else {
            at += 1;
            continue;
        };
        at = next.range.end;
        taken.push(next.range.clone());
        match found.iter_mut().find(|known| known.facet == next.facet && next.facet != COUNT) {
            _ if outgoing => {}
            Some(known) => known.value = known.value.with(&next.value),
            None => found.push(next),
        }
    }
    (found, taken)
}

pub(crate) fn read(predicate: &Predicate, out: &mut Vec<Assertion>) {
    let (tokens, verb, end) = (predicate.tokens, predicate.verb, predicate.end());
    let passive = predicate.main().has(BE) || predicate.main().means("get");
    let at = Some(predicate.complement())
        .filter(|&at| {
            passive
                && at < end
                && (matches!(tokens[at].form, Form::Past | Form::Participle) || tokens[at].has(TIMELESS))
        })
        .unwrap_or(verb.main);
    let main = &tokens[at];
    let class = main.class | LEXICON.class(main.lemma);
    let to = (at + 1..end).find(|&at| tokens[at].is("to"));
    let directed =
        tokens[at + 1..end].iter().take(6).any(|token| token.is_any(["up", "down", "forward", "back"])) && to.is_some();
    let reaches = ["hit", "reach", "turn", "renew"].iter().any(|lemma| main.means(lemma))
        || main.means("weigh") && tokens[at + 1..end].first().is_some_and(|next| next.is("in"));
    let is_raised = main.means("get") && to.is_some_and(|to| tokens[to - 1].is_any(["raise", "rise"]));
    let changing = is_raised
        || class.meets(CHANGING) && (to.is_some() || main.means("reschedule") || main.means("postpone"))
        || directed && (class.meets(LIGHT | BE))
        || main.means("set") && to.is_some() && verb.happened();
    let changed = (changing || reaches) && (verb.happened() || verb.is_present() && main.has(BE));
    let record = verb.happened() && predicate.base.change && class.meets(LIGHT);
    let scheduled = verb.tense == Tense::Future && !predicate.subject.is_person;
    // "It doesn't open until 10" says that it opens at 10.
    let waits = verb.negated && tokens[at + 1..end].first().is_some_and(|next| next.is_any(["until", "till"]));
    if (verb.negated && !waits
        || verb.ended
        || verb.unreal
        || class.meets(INTENT) && at == verb.main && !(main.means("try") && verb.happened())
        || class.meets(PHATIC) && !main.means("see")
        || !(verb.is_present() || changed || record || scheduled))
        && !(main.means("need") && verb.is_present() && !verb.negated)
    {
        return;
    }
    // "We moved the launch to Friday" is about the launch.
    let object_end = (at + 1..end).find(|&at| {
        tokens[at].is_any(["to", "from", "by", "until", "for"]) || at > verb.main + 1 && tokens[at].has(PARTICLE)
    });
    let object_start = at + 1 + usize::from(tokens[at + 1..end].first().is_some_and(|token| token.has(PARTICLE)));
    let object = object_end
        .filter(|&object_end| {
            changed
                && changing
                && !is_raised
                && object_start < object_end
                && !tokens[object_start].has(ADVERB | PARTICLE | NUMBER)
        })
        .map(|object_end| predicate.entity(object_start..object_end));
    let from = object_end.filter(|_| object.is_some()).unwrap_or(at + 1);
    let entity = object.as_ref().unwrap_or(predicate.subject);
    // After a change, only what follows "to" is the value; a date beyond that says when it changed.
    let (found, taken) = quantities(tokens, from..end, changing);
    // Many figures in one clause make a report, not an attribute.
    if found.is_empty() || entity.is_vague || taken.len() > 5 || entity.head.has(VAGUE) && !entity.is_attribute {
        return;
    }
    let others = (from..end)
        .filter(|at| !taken.iter().any(|range| range.contains(at)))
        .take_while(|&at| !tokens[at].has(RELATIVE) && (at < taken[0].end || !tokens[at].is_any([",", "-", "but"])));
    let (mut words, mut aspect) = (Words::default(), entity.aspect);
    for token in others.map(|at| &tokens[at]).filter(|token| {
        let is_idle = token.has(PARTICLE | APPROXIMATE | EVALUATIVE)
            || token.is_any(["due", "max", "most", "left", "remaining"])
            || is_raised && token.is_any(["raise", "rise", "pay"]);
        tells(token) && !is_idle || token.has(SELECTOR)
    }) {
        if token.has(DIMENSION) && !token.has(TIME) {
            aspect = Some(LEXICON.attribute(token.stem));
        } else if !token.has(TIME | CURRENT) || token.is_any(["morning", "evening", "night"]) {
            words.add(LEXICON.attribute(token.stem));
        }
    }
    // "At the club I have 200 points" is about the club; "I have 200 points there" could be about anywhere.
    let opening = &tokens[predicate.clause.start..entity.range.start.clamp(predicate.clause.start, verb.finite)];
    opening
        .iter()
        .filter(|token| {
            object.is_none() && token.name && !token.has(TIME | SUBJECT) && !predicate.referents.speaker.has(token.word)
        })
        .for_each(|token| words.add(token.stem));
    if tokens[from..end].iter().any(|token| token.is("there")) {
        return;
    }
    let idle = ["use", "own", "weigh", "wear", "renew", "turn", "meet", "arrive", "expect", "have"]
        .iter()
        .any(|lemma| main.means(lemma))
        || class.meets(LIGHT | CHANGING)
        || main.is_auxiliary();
    let measured = found.iter().any(|quantity| ![DAY, CLOCK, FREQUENCY].contains(&quantity.facet));
    let days = found.iter().find(|quantity| quantity.facet == DAY);
    let recurs =
        days.is_some_and(|days| tokens[days.range.clone()].iter().any(|token| token.plural || token.is("every")));
    for quantity in &found {
        let when = [DAY, CLOCK].contains(&quantity.facet);
        let introduced = tokens[from..quantity.range.start].iter().any(|token| token.is_any(["to", "until", "for"]));
        if quantity.facet == DAY && (measured || verb.happened() && !introduced && !passive)
            || changed && when && !introduced
            || quantity.unit.is_some_and(|noun| LEXICON.class(noun).meets(VAGUE))
        {
            continue;
        }
        let mut about = words.with(&quantity.nouns);
        if entity.words.is_empty() && about.len() < 2 {
            continue;
        }
        let mut facet = quantity.facet;
        if facet == PLAIN
            && entity.is_person
            && about.is_empty()
            && aspect.is_none()
            && (main.has(BE) && !directed || main.means("turn"))
            || aspect == Some(AGE)
        {
            facet = AGE;
        }
        let earns =
            main.means("earn") && facet == PLAIN || facet == MONEY && (main.means("earn") || main.means("make"));
        if (earns || is_raised) && entity.is_person {
            about.add(Word::ascii("salary"));
        } else if !idle && (entity.is_person || facet != COUNT)
            || entity.is_person
                && about.is_empty()
                && !main.has(BE)
                && !changed
                && !main.means("weigh")
                && facet != AGE
                && entity.is_speaker
        {
            about.add(LEXICON.attribute(main.stem));
        }
        let dated = days.filter(|_| {
            quantity.facet != DAY
                && !changed
                && (measured
                    || entity.is_person
                    || tokens[from..end].iter().any(|token| token.plural && token.has(WEEKDAY)))
        });
        let plans = entity.is_person
            && object.is_none()
            && (when
                && (quantity.facet == DAY
                    || days.is_some()
                    || main.has(HAVE | BE)
                    || verb.progressive && verb.tense != Tense::Perfect)
                || days.is_some() && !recurs);
        let tally = verb.tense == Tense::Perfect && !entity.is_person && !passive && !main.has(HAVE);
        let hours = quantity.facet == DAY && recurs && found.len() > 1 && !main.has(BE);
        let bare = Entity { aspect, ..entity.clone() };
        out.push(Assertion {
            shape: Shape::Measure,
            topic: topic(entity.words.with(&about)),
            facet,
            unit: quantity.unit,
            rate: quantity.rate,
            amount: tokens[quantity.range.clone()].iter().find_map(|token| token.amount),
            value: Value::of(quantity.value.clone()),
            context: dated.map(|days| days.value.clone()).unwrap_or_default(),
            strict: !quantity.loose
                && !hours
                && !tally
                && !plans
                && (entity.is_person || entity.is_definite && !when || !entity.head.has(SEVERAL)),
            holds: predicate.base.holds || waits,
            additive: predicate.base.additive || main.means("support") && facet == PLAIN,
            change: predicate.base.change || changed,
            ongoing: verb.tense == Tense::Perfect && !changed,
            reason: match facet {
                DAY | CLOCK | FREQUENCY => "the schedule has changed",
                AGE => "a person has one age",
                _ => "the quantity has changed",
            },
            ..predicate.base.clone().about(&bare)
        });
    }
}
