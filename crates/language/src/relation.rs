//! The relations that a clause states, for the entity graph.

use std::ops::Range;

use crate::Relation;
use crate::entity::{Entity, head_of, phrase_end};
use crate::frame::{Match, Sign};
use crate::lexicon::*;
use crate::names::{MAX_NAMES, add, written};
use crate::predicate::Predicate;
use crate::token::Token;

/// A longer phrase is a description, not an entity.
const MAX_TARGET_WORDS: usize = 5;

struct Writer<'a> {
    text: &'a str,
    speaker: &'a str,
    predicate: &'a Predicate<'a>,
}

impl Writer<'_> {
    /// A noun phrase without its article, if it is short enough to be an entity.
    fn phrase(&self, range: Range<usize>) -> Option<String> {
        let tokens = self.predicate.tokens;
        let end = phrase_end(tokens, range.clone());
        let idle = tokens[range.start..end]
            .iter()
            .take_while(|token| token.has(DETERMINER | POSSESSIVE | CURRENT | ADVERB) && !token.capital)
            .count();
        let phrase = &tokens[range.start + idle..end];
        let fits = phrase.iter().filter(|token| token.is_content()).count() <= MAX_TARGET_WORDS
            && phrase.iter().any(|token| token.is_content() && !token.has(VAGUE | EVALUATIVE | ADJECTIVE | TIME));
        (fits && !phrase.iter().any(|token| token.has(PRONOUN | QUESTION))).then(|| written(self.text, phrase))
    }

    /// The other names of a list that starts at `first` and ends the clause: "founded Tesla, SpaceX and Neuralink".
    fn listed_after(&self, first: usize) -> Vec<String> {
        let (tokens, end) = (self.predicate.tokens, self.predicate.end());
        let list = tokens.get(first..end).unwrap_or_default();
        let is_joint = |token: &Token| !token.quoted && token.is_any([",", "and"]);
        let is_list = list.iter().any(|token| token.is("and"))
            && list.iter().all(|token| is_joint(token) || token.is(".") || token.name && !token.has(TIME));
        let names = list.split(is_joint).skip(1).filter(|name| is_list && !name.is_empty());
        names.take(MAX_NAMES).map(|name| written(self.text, name)).collect()
    }

    /// Whether the object of a verb like "have", "use" or "like" is a thing, as it is not in "got promoted", "is on
    /// fire" or "loves the idea".
    fn is_a_thing(&self, relation: &str, range: Range<usize>) -> bool {
        let (tokens, verb) = (self.predicate.tokens, self.predicate.main());
        let end = phrase_end(tokens, range.clone());
        let phrase = &tokens[range.start..end];
        let Some(head) = head_of(tokens, range.start..end).map(|head| &tokens[head]) else { return false };
        let (first, after) = (&phrase[0], tokens[end..range.end.max(end)].first());
        if phrase.iter().any(|token| token.name) && !head.has(VAGUE | CHATTY) {
            return true;
        }
        let is_bare = phrase.iter().filter(|token| token.is_content() && !token.is("more")).count() == 1;
        let is_verb = matches!(first.form, Form::Gerund | Form::Base) && first.kind.is_none();
        let is_unfinished = is_verb
            && is_bare
            && (first.has(LIGHT | INTENT | PHATIC)
                || first.means("learn")
                || first.means("explore")
                || after.is_some_and(|next| next.has(PARTICLE) || next.is_any(["to", "about", "into", "more", "how"])));
        let points_back = first.has(POINTER)
            || first.is_any(["his", "her", "your"])
            || first.is("the") && is_bare && head.kind.is_none();
        let is_idiom = match relation {
            "has" => {
                first.has(PARTICLE)
                    || first.is_any(["rid", "gotta", "track", "no"])
                    || head.has(ABSTRACT | TIME | SEVERAL) && !head.has(PERSON)
                    || matches!(first.form, Form::Past | Form::Participle | Form::Gerund)
                        && (is_bare || verb.means("have"))
                    || verb.means("keep") && !first.has(DETERMINER | NUMBER) && !is_bare
            }
            "uses" => (verb.has(BE) || verb.means("take") || verb.means("run")) && head.kind.is_none() && !head.code,
            "member_of" => verb.means("pick"),
            _ => false,
        };
        !(is_unfinished || is_idiom || points_back && relation != "has" || head.has(VAGUE | CHATTY))
    }

    fn entity(&self, entity: &Entity) -> Option<String> {
        let tokens = &self.predicate.tokens[entity.range.clone()];
        match tokens.first() {
            _ if entity.is_speaker && entity.aspect.is_none() => Some(self.speaker.to_owned()),
            _ if entity.is_vague => None,
            _ if entity.role.is_some() => {
                let noun = tokens.iter().rposition(|token| token.has(PERSON) && !token.name)?;
                Some(written(self.text, &tokens[noun + 1..]).trim().to_owned())
            }
            Some(first) if first.has(SPEAKER) => {
                Some(format!("{}'s {}", self.speaker, written(self.text, &tokens[1..])))
            }
            Some(first) if first.is("the") => Some(written(self.text, &tokens[1..])),
            _ => Some(written(self.text, tokens)),
        }
    }

    /// Splits "Acme's CEO", "my manager" and "the CEO of Acme" into the role and whose it is.
    fn role(&self, entity: &Entity) -> Option<(String, String)> {
        let tokens = self.predicate.tokens;
        let range = entity.range.clone();
        let label = |range: Range<usize>| {
            let words = tokens[range].iter().filter(|token| token.is_content() && !token.has(CURRENT));
            words.map(|token| snake(&self.text[token.span.clone()])).collect::<Vec<_>>().join("_")
        };
        if let Some(of) = range.clone().find(|&at| tokens[at].is_any(["of", "at", "for", "on"])) {
            return Some((label(range.start..of), self.phrase(of + 1..range.end)?));
        }
        if let Some(genitive) = range.clone().rfind(|&at| tokens[at].has(GENITIVE)) {
            let owner = Entity::read(tokens, range.start..genitive, self.predicate.referents);
            return Some((label(genitive..range.end), self.entity(&owner)?));
        }
        let mine = tokens.get(range.start)?.has(POSSESSIVE) && entity.owner.same(&self.predicate.referents.speaker);
        mine.then(|| (label(range), self.speaker.to_owned()))
    }
}

fn snake(words: &str) -> String {
    let folded = memory_text::fold(words);
    let words = memory_text::words(&folded).map(|word| &folded[word.span]);
    words.filter(|word| memory_text::has_words(word)).collect::<Vec<_>>().join("_")
}

pub(crate) fn read(
    text: &str,
    speaker: &str,
    predicate: &Predicate,
    matches: &[Match],
    out: &mut Vec<Relation>,
    names: &mut Vec<String>,
) {
    let writer = Writer { text, speaker, predicate };
    let (tokens, subject, holds) = (predicate.tokens, predicate.subject, predicate.holds());
    let Some(source) = writer.entity(subject).filter(|source| !source.is_empty()) else { return };
    let first = out.len();
    let person = (subject.is_speaker || subject.head.has(PERSON) || subject.role.is_some()).then_some("person");
    let mut push = |source: &str,
                    relation_type: String,
                    target: String,
                    types: (Option<&'static str>, Option<&'static str>),
                    single_valued,
                    holds| {
        let relation = Relation {
            source: source.to_owned(),
            relation_type,
            target,
            source_type: types.0,
            target_type: types.1,
            single_valued,
            holds,
        };
        if !relation.target.is_empty() && relation.source != relation.target && !out.contains(&relation) {
            out.push(relation);
        }
        out.len() - first
    };
    let mut found = 0;
    for Match { frame, sign, captures } in matches {
        let (relation, range) = (frame.relation, if frame.is_role { &captures.object } else { &captures.value });
        let Some(target) = range.clone().and_then(|range| writer.phrase(range)) else { continue };
        let is_figure = frame.is_tie && !range.clone().is_some_and(|range| writer.is_a_thing(relation, range));
        if is_figure || relation == "works_as" && target.contains(" of ") {
            continue;
        }
        let target_type = frame.target_type.filter(|&kind| kind != "thing");
        let human =
            ["works_at", "works_as", "studies_at", "reports_to", "born_in", "partner_of", "leads"].contains(&relation);
        let is_worded = |word: &str| tokens[subject.range.end..predicate.end()].iter().any(|token| token.is(word));
        let is_named = range.as_ref().is_some_and(|range| tokens[range.start].name);
        let relation = match relation {
            "lives_in" if !subject.is_person || person.is_none() && is_worded("located") => "located_in",
            // A name alone does not tell a person from a firm.
            "lives_in" if person.is_none() && is_worded("based") => "based_in",
            "likes" if is_worded("interested") || is_worded("intrigued") => "interested_in",
            "has" if is_named && predicate.main().means("own") => "owns",
            "uses" if is_named && !subject.is_speaker && subject.is_person && predicate.main().means("run") => "runs",
            relation => relation,
        };
        if matches!(target_type, Some("place" | "organisation" | "person"))
            && range.as_ref().is_some_and(|range| !tokens[range.start].has(DETERMINER | POSSESSIVE))
        {
            add(names, target.clone());
        }
        let single = !frame.is_tie && !frame.is_role && *sign != Sign::Loose && !predicate.is_additive();
        found = push(
            &source,
            relation.to_owned(),
            target,
            (person.or(human.then_some("person")), target_type),
            single,
            holds != matches!(sign, Sign::Ends | Sign::Denies),
        );
        for other in range.iter().filter(|_| frame.is_tie).flat_map(|range| writer.listed_after(range.start)) {
            push(
                &source,
                relation.to_owned(),
                other,
                (person, None),
                false,
                holds != matches!(sign, Sign::Ends | Sign::Denies),
            );
        }
    }
    let (at, end) = (predicate.complement(), predicate.end());
    if subject.role.is_some() {
        let noun = subject
            .range
            .clone()
            .rfind(|&at| tokens[at].has(PERSON) && !tokens[at].name)
            .unwrap_or(subject.range.start);
        let role = Entity::read(tokens, subject.range.start..noun + 1, predicate.referents);
        if let Some((role, owner)) = writer.role(&role) {
            push(&source, format!("{role}_of"), owner, (person, None), false, true);
        }
    }
    let attribute = predicate.gives_identity();
    let is_now = predicate.main().has(BE) && predicate.verb.is_present()
        || predicate.main().means("become") && predicate.verb.happened();
    if is_now && at < end {
        let complement = predicate.entity(at..end);
        let inverse = complement.is_definite || complement.is_attribute && !complement.is_vague;
        let (role, holder) = if inverse && !subject.is_attribute {
            (&complement, Some(source.clone()))
        } else {
            (subject, writer.phrase(at..end).filter(|_| attribute))
        };
        if let (Some((label, owner)), Some(holder)) = (writer.role(role), holder) {
            if role.head.has(PERSON) && !label.starts_with("favo") {
                out_role(&mut push, (&holder, &label, owner), role, holds);
                return;
            } else if attribute && role.is_attribute {
                push(
                    &owner,
                    format!("has_{label}").replace("favourite", "favorite"),
                    holder,
                    (None, None),
                    true,
                    holds,
                );
                return;
            }
        }
        if let Some(place) = writer.phrase(at + 1..end).filter(|_| found == 0 && predicate.gives_place()) {
            push(&source, "located_in".to_owned(), place, (None, Some("place")), true, holds);
            return;
        }
    }
    // Any other verb between a subject and a name: "Elon Musk founded SpaceX", "is allergic to penicillin".
    let object = at
        + tokens[at..end]
            .iter()
            .take(2)
            .take_while(|token| {
                token.has(PREPOSITION)
                    || predicate.main().has(BE)
                        && (token.has(ADJECTIVE) || token.form == Form::Past || token.is("born"))
                        && !token.has(EVALUATIVE | REACTION)
            })
            .count();
    let ends = !holds || LEXICON.class(predicate.main().lemma).meets(ENDING);
    let named = tokens[object..end].first().is_some_and(|token| {
        token.name && !token.has(TIME) || token.is_place() || tokens[object - 1].is("to") && tokens[at].is("allergic")
    });
    let actual = predicate.verb.is_present() && !predicate.verb.progressive || predicate.verb.happened();
    if found == 0
        && named
        && actual
        && !ends
        && (object > at || !predicate.main().is_auxiliary())
        && !LEXICON.class(predicate.main().lemma).meets(PHATIC | INTENT)
        && let Some(target) = writer.phrase(object..end)
    {
        let verb = &text[predicate.main().span.clone()];
        let verb = if predicate.main().has(BE) {
            String::new()
        } else if predicate.main().form == Form::Base {
            crate::rewrite::third_person(verb)
        } else {
            verb.to_owned()
        };
        let label = snake(&format!("{verb} {}", written(text, &tokens[at..object])));
        for target in std::iter::once(target).chain(writer.listed_after(object)) {
            push(&source, label.clone(), target, (person, tokens[object].is_place().then_some("place")), false, holds);
        }
    }
}

type Types = (Option<&'static str>, Option<&'static str>);

fn out_role(
    push: &mut impl FnMut(&str, String, String, Types, bool, bool) -> usize,
    (holder, label, owner): (&str, &str, String),
    role: &Entity,
    holds: bool,
) {
    push(
        holder,
        format!("{label}_of"),
        owner,
        (Some("person"), role.head.of_kind("office").then_some("organisation")),
        false,
        holds,
    );
}
