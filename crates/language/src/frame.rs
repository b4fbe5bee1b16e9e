//! The predicate patterns of `frames.txt`, and matching a clause against them.

use std::ops::Range;
use std::sync::LazyLock;

use crate::entity::{head_of, phrase_end};
use crate::lexicon::*;
use crate::token::Token;
use crate::word::{Word, WordMap};

/// The most tokens that a capture in the middle of a pattern takes.
const MAX_CAPTURE: usize = 9;

pub(crate) struct Frame {
    pub relation: &'static str,
    pub target_type: Option<&'static str>,
    /// A subject can have many.
    pub is_tie: bool,
    /// The subject holds a role in what the pattern captures as `$o`.
    pub is_role: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    State,
    Loose,
    Denies,
    Starts,
    Ends,
}

struct Pattern {
    frame: usize,
    sign: Sign,
    elements: Vec<Element>,
}

struct Element {
    choices: Vec<Choice>,
    optional: bool,
}

#[derive(Clone, Copy)]
enum Choice {
    Word(Word),
    Class(Class),
    Kind(Word),
    NoObject,
    Capture(&'static str, &'static str),
}

#[derive(Clone, Default)]
pub(crate) struct Captures {
    pub value: Option<Range<usize>>,
    pub object: Option<Range<usize>>,
}

pub(crate) struct Match {
    pub frame: &'static Frame,
    pub sign: Sign,
    pub captures: Captures,
}

#[derive(Default)]
pub(crate) struct Frames {
    frames: Vec<Frame>,
    patterns: Vec<Pattern>,
    /// The patterns that can start with a verb, in the order of the file.
    by_verb: WordMap<Vec<usize>>,
}

pub(crate) static FRAMES: LazyLock<Frames> = LazyLock::new(|| Frames::parse(include_str!("../lexicon/frames.txt")));

impl Frames {
    pub fn parse(file: &'static str) -> Frames {
        let mut all = Frames::default();
        let mut last = "";
        for (heading, line) in memory_text::list::entries(file) {
            if !std::ptr::eq(heading, last) {
                all.frames.push(Frame::parse(heading));
                last = heading;
            }
            let pattern = Pattern::parse(all.frames.len() - 1, line);
            let required = pattern.elements.iter().position(|element| !element.optional).unwrap_or(0);
            for choice in pattern.elements.iter().take(required + 1).flat_map(|element| &element.choices) {
                if let Choice::Word(verb) = choice {
                    all.by_verb.entry(*verb).or_default().push(all.patterns.len());
                }
            }
            all.patterns.push(pattern);
        }
        all
    }

    /// The first pattern of each frame that fits the predicate, which starts at its main verb.
    pub fn matches(
        &'static self,
        tokens: &[Token],
        predicate: Range<usize>,
        admits: impl Fn(Sign) -> bool,
    ) -> Vec<Match> {
        let verb = &tokens[predicate.start];
        let candidates = self.by_verb.get(&verb.lemma).or_else(|| self.by_verb.get(&verb.stem));
        let mut found: Vec<Match> = Vec::new();
        for pattern in candidates.into_iter().flatten().map(|&index| &self.patterns[index]) {
            let frame = &self.frames[pattern.frame];
            let mut captures = Captures::default();
            if !found.last().is_some_and(|last| std::ptr::eq(last.frame, frame))
                && admits(pattern.sign)
                && fits(&pattern.elements, &tokens[..predicate.end], predicate.start, &mut captures)
            {
                found.push(Match { frame, sign: pattern.sign, captures });
            }
        }
        found
    }
}

impl Frame {
    fn parse(heading: &'static str) -> Frame {
        let mut words = heading.split_ascii_whitespace();
        let sort = words.next().unwrap_or("");
        Frame {
            is_tie: sort == "many",
            is_role: sort == "role",
            relation: words.next().unwrap_or(""),
            target_type: words.next(),
        }
    }
}

impl Pattern {
    fn parse(frame: usize, line: &'static str) -> Pattern {
        let signs = [("~ ", Sign::Loose), ("! ", Sign::Denies), ("+ ", Sign::Starts), ("- ", Sign::Ends)];
        let signed = signs.iter().find_map(|&(mark, sign)| Some((line.strip_prefix(mark)?, sign)));
        let (line, sign) = signed.unwrap_or((line, Sign::State));
        let choice = |text: &'static str| match text.split_at_checked(1) {
            Some((".", "")) => Choice::NoObject,
            Some(("@", name)) => Class::named(name).map_or(Choice::Kind(Word::of(name)), Choice::Class),
            Some(("$", capture)) => {
                let (name, guard) = capture.split_once(':').unwrap_or((capture, ""));
                Choice::Capture(name, guard)
            }
            _ => Choice::Word(Word::of(text)),
        };
        let element = |text: &'static str| Element {
            choices: text.trim_end_matches('?').split('|').map(choice).collect(),
            optional: text.ends_with('?'),
        };
        Pattern { frame, sign, elements: line.split(' ').map(element).collect() }
    }
}

fn fits(elements: &[Element], tokens: &[Token], at: usize, captures: &mut Captures) -> bool {
    let Some((element, rest)) = elements.split_first() else { return true };
    let skipped =
        tokens.iter().skip(at).take_while(|token| token.has(ADVERB | NEGATION) && !token.has(PARTICLE)).count();
    let next = at + skipped;
    let word_fits = |at: usize, test: &dyn Fn(&Token) -> bool, captures: &mut Captures| {
        tokens.get(at).is_some_and(test) && fits(rest, tokens, at + 1, captures)
    };
    let chosen = element.choices.iter().any(|&choice| match choice {
        Choice::Word(word) => {
            let is = |token: &Token| !token.quoted && [token.word, token.lemma, token.stem].contains(&word);
            (at..=next).any(|at| word_fits(at, &is, captures))
        }
        Choice::Class(class) => word_fits(next, &|token| token.has(class), captures),
        Choice::Kind(kind) => word_fits(next, &|token| token.kind == Some(kind), captures),
        Choice::NoObject => tokens.get(next).is_none_or(|token| {
            token.has(PUNCTUATION | TIME | TEMPORARY | CAUSE) && !token.quoted
                || token.is_any(["in", "on", "this", "a_few"])
                || token.has(NUMBER) && tokens.get(next + 1).is_some_and(|unit| unit.has(TIME))
        }),
        Choice::Capture(name, guard) => capture(name, guard, rest, tokens, next, captures),
    });
    chosen || element.optional && fits(rest, tokens, at, captures)
}

fn capture(name: &str, guard: &str, rest: &[Element], tokens: &[Token], start: usize, captures: &mut Captures) -> bool {
    let Some(first) = tokens.get(start) else { return false };
    if name != "_" && (first.has(PREPOSITION | COORDINATOR) || first.has(PUNCTUATION) && !first.quoted) {
        return false;
    }
    let reach =
        tokens[start..].iter().take(MAX_CAPTURE).take_while(|token| !token.has(PUNCTUATION) || token.quoted).count();
    let determined = first.has(POSSESSIVE | DETERMINER) && !first.has(POINTER) && !first.is("her") && name != "_";
    let mut ends =
        if rest.is_empty() { tokens.len()..=tokens.len() } else { start + 1 + usize::from(determined)..=start + reach };
    let end = ends.find(|&end| {
        (name == "_" && guard.is_empty() || passes(guard, tokens, start..phrase_end(tokens, start..end)))
            && fits(rest, tokens, end, captures)
    });
    let range = end.map(|end| start..end);
    match name {
        "v" if range.is_some() => captures.value = range,
        "o" if range.is_some() => captures.object = range,
        _ => {}
    }
    end.is_some()
}

/// Whether a noun phrase is of the sort that a pattern asks for. Capitals help, but nothing depends on them.
pub(crate) fn passes(guard: &str, tokens: &[Token], range: Range<usize>) -> bool {
    let (phrase, range_start) = (&tokens[range.clone()], range.start);
    let Some(first) = phrase.first() else { return false };
    let Some(head) = head_of(tokens, range).map(|at| &tokens[at]) else {
        return guard.is_empty()
            || guard == "fan"
            || guard == "self" && (first.has(SPEAKER | POSSESSIVE) || first.is("themselves"));
    };
    let common = head.has(TIME | VAGUE | TEMPORARY | DISTANT) && (!head.name || head.has(WEEKDAY | MONTH))
        || head.has(NUMBER) && !head.name && phrase.len() == 1;
    let undetermined = !first.has(DETERMINER | POSSESSIVE);
    let plain = head.has(ADJECTIVE | PERSON | OCCASION)
        || head.form == Form::Gerund
        || ["dwelling", "surroundings", "whereabouts", "field", "tongue"].iter().any(|kind| head.of_kind(kind));
    let named = !common
        && !first.has(INDEFINITE | POSSESSIVE)
        && (head.name || undetermined && !plain && head.form != Form::Base && !(head.plural && head.kind.is_some()));
    let street = head.of_kind("street") && phrase.iter().filter(|token| token.is_content()).count() > 1
        || first.has(NUMBER) && phrase.len() > 2 && !head.has(TIME);
    match guard {
        "" => true,
        "name" => named,
        "place" => {
            !street && (head.is_place() || named && head.kind.is_none() && !head.has(ATTRIBUTE | GROUP | ABSTRACT))
        }
        "street" => street,
        "org" => {
            !common
                && !head.is_any(["home", "myself", "themselves", "free", "work"])
                && (head.name
                    || !head.of_kind("field")
                        && !head.has(OCCASION | ADJECTIVE | ABSTRACT)
                        && !phrase.iter().any(|token| token.has(NUMBER | APPROXIMATE))
                        && !head.means("living"))
        }
        "company" => {
            (named
                && !first.is("the")
                && !head.is_place()
                && !head.of_kind("service")
                && !head.has(PERSON | ABSTRACT)
                && !head.is_any(["work", "home", "school"])
                || head.of_kind("business"))
                && !head.has(GROUP)
                && !head.of_kind("school")
        }
        "job" => {
            (head.of_kind("job")
                || head.of_kind("office")
                || head.of_kind("print") && head.has(MEDIUM) && head.means("author")
                || head.means("director")
                || head.means("actor"))
                && !first.has(POSSESSIVE)
                && !phrase.iter().any(|token| {
                    token.has(GENITIVE | EVALUATIVE | FORMER)
                        || token.is_any(["keen", "amateur", "avid", "volunteer", "home", "aspiring", "hobby"])
                        || head.of_kind("office") && token.is_any(["school", "club", "team", "parish", "class"])
                })
        }
        "the" => {
            !common && (first.is("the") || first.has(POSSESSIVE) || phrase.iter().any(|token| token.has(GENITIVE)))
        }
        "a" => !common && !head.has(PERSON) && (first.has(INDEFINITE) || head.of_kind("car")),
        "thing" | "fan" => !common && !head.has(NUMBER),
        "club" => {
            named && head.kind.is_none() && tokens[..range_start].iter().any(|token| token.has(SPEAKER | SUBJECT))
        }
        "taste" => {
            !common && !first.has(INDEFINITE) && !head.of_kind("school") && !head.is_any(["trouble", "debt", "shape"])
        }
        "self" => phrase.len() == 1 && (head.means("user") || head.name),
        "tool" => phrase.iter().any(|token| token.kind.is_some_and(|kind| LEXICON.is_tool(kind))),
        "team" => {
            ["team", "squad", "department", "division", "unit"].iter().any(|noun| head.means(noun))
                && !first.has(INDEFINITE)
                && !phrase.iter().any(|token| token.of_kind("sport"))
        }
        "school" => {
            phrase.iter().any(|token| token.of_kind("school"))
                && phrase.iter().filter(|token| token.is_content()).count() > 1
        }
        kind => head.of_kind(kind),
    }
}
