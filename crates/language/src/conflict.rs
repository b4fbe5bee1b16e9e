//! The rules by which one assertion rules out another.

use crate::assertion::{Assertion, Shape, Value, facet, family};
use crate::claim::Claim;
use crate::entity::topic;
use crate::lexicon::*;
use crate::word::{Word, Words};

/// Why `new` rules out `old`, if it does. Each comes with its claim.
pub(crate) fn conflict((older, old): (&Claim, &Assertion), (newer, new): (&Claim, &Assertion)) -> Option<&'static str> {
    match (old.shape, new.shape) {
        (_, Shape::Tie) if !new.holds => (old.holds && ends(old, new)).then_some(match new.facet {
            family::OUTGOING => "it was explicitly replaced",
            family::LIKE | family::PREFER => "the taste was withdrawn",
            _ => "it was said to have ended",
        }),
        (Shape::Tie, Shape::Tie) if old.holds => replaces(old, new).then_some("one of that kind has replaced another"),
        (Shape::Tie, Shape::Tie) => resumes(old, new).then_some("what was denied or had ended now holds"),
        (Shape::Tie, _) | (_, Shape::Tie) => None,
        _ => {
            let overlap = older.period.zip(newer.period).map(|(a, b)| a.start < b.end && b.start < a.end);
            let same_day = new.facet == facet::DAY && older.period.is_some() && older.period == newer.period;
            let other_period = (old.ongoing || new.ongoing) && overlap == Some(false) && !newer.marker;
            ((same_attribute(old, new) || has_grown(old, new)) && !same_day && !other_period && differs(old, new))
                .then_some(if new.holds { new.reason } else { "it was said to have ended" })
        }
    }
}

/// A running total that is larger although it counts no more widely: "20 videos so far", "30 videos of the series".
fn has_grown(old: &Assertion, new: &Assertion) -> bool {
    let counted = |side: &Assertion| side.topic.iter().filter(|&word| word != side.verb).collect::<Words>();
    let (before, after) = (counted(old).without(&old.owner), counted(new));
    let acquired = |side: &Assertion| ["buy", "get", "have"].iter().any(|verb| side.verb == Word::ascii(verb));
    let comparable = old.ongoing
        && new.ongoing
        && old.facet == new.facet
        && old.unit == new.unit
        && old.rate == new.rate
        && old.owner.same(&new.owner);
    let grew = old.amount.zip(new.amount).is_some_and(|(old, new)| new > old);
    comparable
        && grew
        && (old.verb == new.verb || acquired(old) && acquired(new))
        && !before.is_empty()
        && before.within(&after)
        && after.without(&before).len() <= 4
}

fn same_attribute(old: &Assertion, new: &Assertion) -> bool {
    let agree = |a: Option<Word>, b: Option<Word>| a.is_none() || b.is_none() || a == b;
    let contexts = old.context.same(&new.context)
        || new.change
            && (new.context.is_empty()
                || old.context.is_empty() && new.value.kind.is_none_or(|kind| !LEXICON.is_exclusive(kind)));
    let counted = [old, new].iter().any(|side| side.facet == facet::NUMBER && side.owner.has(side.head));
    let understood = |rate: Option<Word>| {
        new.change && !counted
            || rate.is_none_or(|rate| ["month", "year"].iter().any(|period| rate == Word::ascii(period)))
    };
    let rates = old.rate == new.rate || agree(old.rate, new.rate) && understood(old.rate.or(new.rate));
    let aspects = agree(old.aspect, new.aspect)
        || old.shape == Shape::Slot
            && new.shape == Shape::Slot
            && [old, new].iter().any(|slot| slot.facet != facet::IS)
        || [facet::DAY, facet::CLOCK].contains(&new.facet);
    same_topic(old, new) && same_facet(old, new) && contexts && aspects && rates
}

fn same_topic(old: &Assertion, new: &Assertion) -> bool {
    if old.topic.same(&new.topic) {
        return true;
    }
    if !new.change || !old.owner.same(&new.owner) {
        return false;
    }
    // "The Growth team was renamed" is about the team called Growth.
    if old.facet == facet::NAME && new.topic.same(&old.topic.with(&old.value.words)) {
        return true;
    }
    // After "the team meeting is on Monday", "the meeting has moved" is about it; the reverse is not safe.
    let named = new.topic.without(&new.owner);
    let dropped = old.topic.without(&new.topic);
    let selects =
        dropped.iter().any(|word| LEXICON.class(word).meets(SELECTOR | PERSON | NUMBER)) && old.shape == Shape::Slot;
    let counts_the_same = new.facet == facet::COUNT && old.unit == new.unit;
    let generic = dropped.iter().all(|word| LEXICON.class(word).meets(GENERIC));
    let anchored = new.topic.has(old.head)
        || generic
        || old.shape == Shape::Measure && (old.owner.has(old.head) || counts_the_same);
    let shorter = !named.is_empty() && new.topic.within(&old.topic) && anchored && !selects && (!new.holder || generic);
    let added = new.topic.without(&old.topic);
    let longer = old.topic.within(&new.topic)
        && !old.topic.same(&old.owner)
        && (added.iter().all(|word| LEXICON.class(word).meets(GENERIC))
            || new.shape == Shape::Measure
                && old.head == new.head
                && !new.owner.has(new.head)
                && added.iter().all(|word| new.verb == word)
            || counts_the_same && old.head == new.head && added.len() == 1 && added.has(new.verb))
        && !LEXICON.class(new.verb).meets(INTENT);
    shorter || longer
}

fn same_facet(old: &Assertion, new: &Assertion) -> bool {
    let either = |a: Word, b: Word| (old.facet, new.facet) == (a, b) || (old.facet, new.facet) == (b, a);
    if old.facet == new.facet {
        return old.unit.is_none()
            || new.unit.is_none()
            || old.unit == new.unit
            || new.facet != facet::COUNT
                && (new.change || new.facet != facet::MONEY && old.head == new.head && !old.owner.has(old.head));
    }
    let unitless = [old, new].iter().any(|side| side.facet == facet::NUMBER)
        && [old, new]
            .iter()
            .all(|side| side.shape == Shape::Measure && ![facet::DAY, facet::FREQUENCY].contains(&side.facet));
    let of_a_person = old.owner.has(old.head);
    unitless
        && (!of_a_person
            || new.change && new.facet == facet::NUMBER && ![facet::AGE, facet::DURATION].contains(&old.facet))
        || [facet::IS, facet::PLACE, facet::TOOL].iter().any(|&other| either(facet::ANY, other))
        || new.facet == facet::ANY
            && old.facet == facet::STATE
            && new.value.detail.len() == 1
            && old.value.words.iter().any(|state| new.value.words.iter().any(|word| LEXICON.opposed(state, word)))
        || either(facet::IS, facet::TOOL)
        || either(facet::IS, facet::NAME) && (new.change || old.holder || new.holder)
}

fn differs(old: &Assertion, new: &Assertion) -> bool {
    let (a, b) = (&old.value.words, &new.value.words);
    let nested = a.within(b) || b.within(a);
    match (old.holds, new.holds) {
        (true, false) if b.is_empty() => new.primary && !old.additive && old.verb != new.verb,
        (true, false) => nested && b.within(&old.value.detail),
        (false, true) => !old.historical && (a.is_empty() || a.same(b)),
        (false, false) => false,
        _ if new.facet == facet::STATE => a.iter().any(|a| b.iter().any(|b| LEXICON.opposed(a, b))),
        _ if old.additive
            || new.additive
            || old.value.partial && !new.change && old.shape == Shape::Slot && !old.strict =>
        {
            false
        }
        _ => {
            let rank = |words: Words| words.iter().any(|word| LEXICON.class(word).meets(RANK));
            let promoted = new.head == Word::ascii("occupation")
                && old.value.head == new.value.head
                && rank(b.without(a))
                && (new.change || rank(a.without(b)));
            let exclusive = new.change
                && (old.strict || old.shape != Shape::Measure || old.unit == new.unit || new.unit.is_none())
                || new.strict
                    && (old.strict
                        || old.shape == Shape::Slot && new.context.is_empty() && old.head != Word::ascii("occupation"));
            let renumbered = new.shape == Shape::Measure
                && new.change
                && new.facet == facet::DAY
                && b.len() < a.len()
                && b.iter().all(|day| LEXICON.class(day).meets(WEEKDAY))
                && a.iter().all(|day| LEXICON.class(day).meets(WEEKDAY));
            promoted || renumbered || exclusive && !nested && !(new.facet == facet::PLACE && may_contain(old, new))
        }
    }
}

/// Chicago is in Illinois, and a town that we do not know may be.
fn may_contain(old: &Assertion, new: &Assertion) -> bool {
    let known = |value: &Value| value.words.iter().find(|&word| LEXICON.regions(word).next().is_some());
    match (known(&old.value), known(&new.value)) {
        (Some(a), Some(b)) => {
            a == b || LEXICON.regions(a).any(|region| region == b) || LEXICON.regions(b).any(|region| region == a)
        }
        (Some(place), None) | (None, Some(place)) => !new.change && LEXICON.is_region(place),
        (None, None) => false,
    }
}

pub(crate) fn media_differ(a: &Value, b: &Value) -> bool {
    let kinds = |value: &Value| value.media.iter().filter_map(|word| LEXICON.get(word)?.kind).collect::<Words>();
    let (a, b) = (kinds(a), kinds(b));
    !a.is_empty() && !b.is_empty() && a.shared(&b) == 0
}

/// Whether `named` picks out the thing that `value` is about, rather than a word that describes it.
fn names(named: &Value, value: &Value, verb: Word) -> bool {
    let words = named.distinctive();
    let only_medium = words.within(&named.media);
    let covered = words.iter().all(|word| {
        value.detail.has(word)
            || word == verb && (words.len() > 1 || value.head.is_none() && !LEXICON.class(verb).meets(ABSTRACT))
    });
    let describes = words.iter().next_back().is_some_and(|last| value.modifiers.has(last) && named.head != value.head);
    !words.is_empty()
        && covered
        && !describes
        && !media_differ(named, value)
        && (!only_medium || value.distinctive().within(&value.media))
}

/// Losing a game of chess, or finishing a book about it, is not the end of chess.
fn names_another_thing(old: &Assertion, new: &Assertion) -> bool {
    let kind = |word| LEXICON.get(word).and_then(|entry| entry.kind);
    let is_the_same = |word: Word| {
        let class = LEXICON.class(word);
        let is_implied = kind(word).map_or(class.meets(VERB), |own| Some(own) == kind(old.verb));
        class.meets(HOLDING | EVALUATIVE)
            || is_implied
            || old.value.detail.has(word)
            || old.topic.has(word)
            || word == old.verb
    };
    [family::ANY, family::LEAVE, family::FINISH].contains(&new.facet)
        && !new.value.words.iter().filter(|&word| new.value.media.has(word)).all(is_the_same)
}

fn ends(old: &Assertion, new: &Assertion) -> bool {
    let named = &new.value;
    let tastes = [family::LIKE, family::PREFER];
    if new.facet == family::ROLE {
        return new.primary
            && old.holder
            && old.shape == Shape::Slot
            && !named.words.is_empty()
            && named.words.within(&old.value.words)
            && old.head != Word::ascii("partner");
    }
    if names_another_thing(old, new) {
        return false;
    }
    if new.facet == family::GONE
        && old.topic.without(&new.topic).within(&named.words)
        && topic(new.topic.with(&named.words)).within(&old.topic)
    {
        return old.facet != facet::NAME
            && old.facet != family::LIKE
            && !(old.facet == facet::STATE && !LEXICON.is_state(new.verb) && old.change);
    }
    if old.shape != Shape::Tie {
        // My wife's employer is not mine to leave.
        let relative =
            old.is_about_work() && old.topic.without(&old.owner).iter().any(|word| LEXICON.class(word).meets(PERSON));
        let theirs = new.topic.same(&old.owner) && !relative || new.topic.same(&old.topic);
        let by_value = old.shape == Shape::Slot
            && names(named, &old.value, old.verb)
            && named.distinctive().shared(&old.value.words) > 0;
        let whole = named.distinctive();
        let by_topic = !whole.is_empty()
            && !named.former
            && whole.within(&old.topic)
            && (whole.has(old.head)
                || old.shape == Shape::Measure && old.owner.has(old.head) && old.facet != facet::COUNT
                || old.topic.without(&whole).iter().all(|word| LEXICON.class(word).meets(MEDIUM)))
            && !old.topic.same(&old.owner)
            && !old.ongoing
            && old.facet != facet::STATE;
        let favorite = old.topic.has(Word::ascii("favorite"));
        let permanent = ["birthplace", "hometown"].iter().any(|noun| old.head == Word::ascii(noun));
        return theirs
            && !permanent
            && match new.facet {
                family::OUTGOING => {
                    by_value && (favorite || old.verb == new.verb || old.facet != facet::PLACE)
                        || old.shape == Shape::Measure && old.verb == new.verb && named.words.same(&old.value.words)
                }
                _ if favorite => tastes.contains(&new.facet) && by_value,
                family::ANY | family::GONE => by_value || by_topic,
                family::LEAVE => {
                    by_value
                        && new.context.is_empty()
                        && old.verb != Word::ascii("wear")
                        && (old.value.kind.is_none_or(|kind| !LEXICON.is_exclusive(kind)) || old.verb != family::HAVE)
                }
                family::FINISH => by_value && old.head == Word::ascii("reading"),
                family::HAVE => by_topic || by_value && old.value.kind.is_some(),
                family::USE => {
                    by_value && old.facet != facet::PLACE && !old.is_about_work() || by_topic && old.verb == new.verb
                }
                _ if named.words.is_empty() => old.is_about_work() && old.value.head == Some(new.verb),
                _ => by_value && old.verb == new.verb && old.facet == facet::STATE,
            };
    }
    // Cancelling a lesson does not end the learning, and lost glasses are still needed.
    let occasion = named.words.iter().any(|word| LEXICON.class(word).meets(OCCASION) && !old.value.detail.has(word));
    if new.verb == Word::ascii("cancel")
        && occasion
        && old.facet != family::INTEND
        && (old.ongoing || old.facet != old.verb || old.facet == family::BE)
        || new.verb == Word::ascii("lose") && old.verb == Word::ascii("wear")
    {
        return false;
    }
    let same_family = old.facet == new.facet || old.verb == new.verb && !tastes.contains(&old.facet);
    let held = [family::USE, family::SWITCH, family::MEMBER, family::HAVE];
    let applies = match new.facet {
        family::OUTGOING if old.facet == family::LIKE => new.verb == family::LIKE,
        family::OUTGOING if new.verb == Word::ascii("decide") => old.facet == family::INTEND || old.ongoing,
        family::OUTGOING => {
            !LEXICON.class(old.verb).meets(INTENT)
                && (old.verb == new.verb
                    || new.verb == Word::ascii("mean")
                    || LEXICON.class(new.verb).meets(CHANGING)
                    || !LEXICON.class(old.verb).meets(BE) && new.context.is_empty()
                    || held.contains(&old.facet)
                    || tastes.contains(&old.facet)
                    || named.words.has(old.verb))
        }
        family::ANY | family::GONE => {
            !tastes.contains(&old.facet)
                && (old.facet != family::BE
                    || old.value.head != named.head
                    || !LEXICON.class(new.verb).meets(VERB)
                    || new.change)
                && !old.value.words.has(Word::ascii("allergic"))
                && (old.facet != family::INTEND && !LEXICON.class(old.verb).meets(INTENT)
                    || ["cancel", "abandon", "scrap", "shelve", "give", "call"]
                        .iter()
                        .any(|verb| new.verb == Word::ascii(verb)))
        }
        family::INTEND => new.change && (old.facet == family::INTEND || old.ongoing),
        family::LEAVE => {
            !tastes.contains(&old.facet)
                && old.facet != family::HAVE
                && new.context.is_empty()
                && !LEXICON.class(old.verb).meets(INTENT)
        }
        family::FINISH if tastes.contains(&old.facet) => false,
        family::FINISH => {
            old.ongoing && !LEXICON.class(old.verb).meets(INTENT) && LEXICON.class(old.verb).meets(VERB)
                || old.facet == family::USE && old.verb != family::USE
        }
        family::LIKE => tastes.contains(&old.facet),
        family::BE => same_family && named.words.within(&old.value.detail),
        family::HAVE => {
            held.contains(&old.facet) && (!new.historical || new.context.is_empty() || old.context.same(&new.context))
        }
        family::USE => same_family || old.facet == family::SWITCH,
        _ => same_family || old.facet == family::SWITCH,
    };
    // "I gave up my plan to emigrate" ends "My plan is to emigrate".
    let its_subject = new.facet == family::ANY
        && old.facet == family::BE
        && old.owner.same(&new.topic)
        && !old.topic.same(&old.owner)
        && named.words.has(old.head)
        && LEXICON.class(old.head).meets(SEVERAL | INTENT)
        && old.value.detail.shared(&named.detail) > 0;
    if its_subject {
        return true;
    }
    if !old.topic.same(&new.topic) || old.value.partial && !named.partial {
        return false;
    }
    if named.words.is_empty() {
        // "I quit smoking" ends "I smoke" and "I am a smoker"; "I stopped running" does not end "I run a bakery".
        let habit = new.verb == Word::ascii("smoke") || old.value.kind == Some(Word::ascii("alcohol"));
        let has_one_sense = old.verb == new.verb && new.change && !LEXICON.class(old.verb).meets(MANIFOLD | INTENT);
        return same_family && (old.value.head.is_none() || habit || has_one_sense && new.context.is_empty())
            || old.facet == family::BE && old.value.head == Some(new.verb);
    }
    let elsewhere = !old.context.is_empty()
        && !new.context.is_empty()
        && old.context.shared(&new.context) == 0
        && old.facet == new.facet
        && new.facet != family::LIKE;
    // A plain denial must name the whole thing: not liking "the idea" says nothing against "the idea of a trip".
    let whole = new.fresh || old.value.distinctive().within(&named.detail) || old.value.head == named.head;
    let direct = tastes.contains(&old.facet)
        || new.facet == family::OUTGOING
        || named.words.shared(&old.value.words) > 0
        || named.words.has(old.verb)
        || named.kind.is_some_and(|kind| LEXICON.is_exclusive(kind));
    applies && direct && !elsewhere && whole && names(named, &old.value, old.verb)
}

fn resumes(old: &Assertion, new: &Assertion) -> bool {
    let same_family = old.facet == new.facet || old.verb == new.verb && old.facet != family::LIKE;
    let habit = (old.facet == family::ANY && old.verb != family::BE
        || old.facet == family::BE && old.value.words.has(new.verb))
        && new.fresh
        && new.facet != family::LIKE
        && !new.historical;
    let same_thing = if old.facet == family::BE {
        old.value.words.same(&new.value.detail) || old.value.words.has(new.verb) && old.value.words.len() == 1
    } else if old.value.words.is_empty() {
        same_family && new.value.head.is_none() && new.fresh && (old.fresh || !old.ongoing)
    } else {
        names(&old.value, &new.value, new.verb)
            && (new.value.distinctive().within(&old.value.detail)
                || new.fresh && old.value.head == new.value.head && old.facet != family::HAVE)
    };
    old.topic.same(&new.topic)
        && (same_family || habit)
        && old.facet != family::INTEND
        && !(old.facet == family::HAVE && new.historical && !new.context.same(&old.context))
        && same_thing
        && (!old.historical || old.facet == family::LIKE && new.fresh)
}

/// Two things of one kind, of which the newer takes the place of the older.
fn replaces(old: &Assertion, new: &Assertion) -> bool {
    let (a, b) = (&old.value, &new.value);
    let (gone, come) = (a.words.without(&b.words), b.words.without(&a.words));
    let open_ended = [family::LIKE, family::HAVE, family::BE, family::MEMBER, family::INTEND];
    let switched = new.facet == family::SWITCH
        && !open_ended.contains(&old.facet)
        && !LEXICON.class(old.verb).meets(PHATIC | INTENT);
    if !old.topic.same(&new.topic)
        || !(old.facet == new.facet || switched)
        || gone.is_empty()
        || come.is_empty()
        || old.additive
        || new.additive
        || a.partial
    {
        return false;
    }
    let same_context = old.context.same(&new.context);
    let prefers = new.facet == family::PREFER;
    let opposed = gone.iter().any(|a| come.iter().any(|b| LEXICON.opposed(a, b))) && gone.len() == 1 && come.len() == 1;
    if opposed && new.facet != family::BE {
        return (same_context || new.context.is_empty() && new.change)
            && (prefers
                || new.change
                    && (new.facet != family::HAVE || a.head.is_some_and(|head| LEXICON.class(head).meets(SINGLE))));
    }
    let same_head =
        a.head.is_some() && a.head == b.head && a.head.is_some_and(|head| !a.media.has(head) || prefers && new.change);
    let colors = [&gone, &come]
        .iter()
        .all(|words| words.iter().all(|word| LEXICON.get(word).is_some_and(|entry| entry.kind == Some(facet::COLOR))));
    let is_single = a.head.is_some_and(|head| LEXICON.class(head).meets(SINGLE));
    let cumulative = a.head.is_some_and(|head| LEXICON.class(head).meets(CUMULATIVE));
    if same_head
        && !cumulative
        && new.change
        && same_context
        && (new.facet == family::BE || new.facet == family::HAVE && (colors || is_single))
    {
        return true;
    }
    let same_kind = a.kind.is_some() && a.kind == b.kind;
    let same_purpose = same_context && !new.context.is_empty();
    let deliberate = prefers || switched;
    !open_ended.contains(&new.facet)
        && !LEXICON.class(new.verb).meets(INTENT)
        && new.change
        && (same_context || switched && new.context.is_empty())
        && (same_purpose && (deliberate || same_kind || new.facet == family::USE)
            || same_head && (deliberate || LEXICON.class(new.verb).meets(HABIT))
            || same_kind && deliberate)
}
