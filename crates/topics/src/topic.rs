//! Reading a request such as "forget everything about Project Titan", and picking the texts that it means.

use crate::described::Description;
use crate::lexicon::{Class, DOMAINS};
use crate::named::Name;
use crate::words::{Word, words};

/// Words of a request beyond these are not read.
const MOST_WORDS: usize = 200;

/// Gives a unit vector for each text.
pub type Embed<'a> = &'a mut dyn FnMut(&[&str]) -> Vec<Vec<f32>>;

/// A statement or a sentence that may be about the topic.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    /// Of unit length. It is computed if it is needed and not given.
    pub vector: Option<&'a [f32]>,
}

pub struct Topic {
    /// A text is about the topic if it is about any of these,
    wanted: Vec<Subject>,
    /// and none of these, which followed "except".
    spared: Vec<Subject>,
}

enum Subject {
    /// All the names must be mentioned: "the Lisbon trip", "Marta".
    Named(Vec<Name>),
    /// "Oleg's salary"
    Aspect(Name, Description),
    /// Capitals do not say which it is ("marta", "Health"), so the texts decide.
    Either(Name, Description),
    Described(Description),
}

impl Topic {
    pub fn parse(request: &str) -> Topic {
        let mut all = words(request);
        all.truncate(MOST_WORDS);
        // Capitals mean nothing in a request that is shouted.
        let is_shouted = all.len() > 2 && !request.chars().any(char::is_lowercase);
        all.iter_mut().for_each(|word| word.is_capitalised &= !is_shouted);
        let is_exception = |word: &Word| matches!(word.folded.as_str(), "except" | "but" | "excluding" | "apart");
        let (wanted, spared) = all.split_at(all.iter().position(is_exception).unwrap_or(all.len()));
        let spared: Vec<Word> = spared.iter().skip(1).skip_while(|word| word.folded == "keep").cloned().collect();
        Topic { wanted: subjects(wanted), spared: subjects(&spared) }
    }

    /// The same topic, in which no part of a name stands for the whole. `None` if that changes nothing.
    pub fn with_names_in_full(mut self) -> Option<Topic> {
        let mut has_changed = false;
        for subject in &mut self.wanted {
            let names = match subject {
                Subject::Named(names) => names,
                Subject::Aspect(name, _) | Subject::Either(name, _) => std::slice::from_mut(name),
                Subject::Described(_) => &mut [],
            };
            for name in names.iter_mut().filter(|name| name.has_parts()) {
                (name.has_namesake, has_changed) = (true, true);
            }
        }
        has_changed.then_some(self)
    }

    /// The topic without the instruction, for finding texts near it. None if names settle the matter.
    pub fn description(&self) -> Option<String> {
        let phrases: Vec<&str> = self.wanted.iter().filter_map(Subject::description).map(Description::phrase).collect();
        (!phrases.is_empty()).then(|| phrases.join(", "))
    }

    /// Whether it names someone or something that a later "she" or "it" could stand for.
    pub fn may_be_named(&self) -> bool {
        self.wanted.iter().any(|subject| match subject {
            Subject::Named(_) => true,
            Subject::Either(name, _) => name.words[0].is_capitalised,
            _ => false,
        })
    }

    /// Whether the words of a text give any reason to look at it. Cheap enough for a scan.
    pub fn has_clue(&self, text: &str) -> bool {
        let text = words(text);
        self.wanted.iter().any(|subject| {
            subject.names().iter().any(|name| name.may_be_in(&text))
                || subject.description().is_some_and(|description| description.has_clue(&text))
        })
    }

    /// Whether a label or a note, where capitals mean little, spells out the topic.
    pub fn is_spelled_in(&self, note: &str) -> bool {
        let note = words(note);
        let holds = |name: &Name| name.whole(&note).next().is_some() || name.score(&note).is_some();
        self.wanted.iter().any(|subject| match subject {
            Subject::Named(names) => names.iter().all(holds),
            Subject::Aspect(name, description) => holds(name) && description.is_spelled_in(&note),
            Subject::Either(name, description) => holds(name) || description.is_spelled_in(&note),
            Subject::Described(description) => description.is_spelled_in(&note),
        })
    }

    /// Whether the topic is the person who goes by this name.
    pub fn is_person(&self, speaker: &str) -> bool {
        let mut speaker = words(speaker);
        speaker.iter_mut().for_each(|word| (word.is_capitalised, word.opens_sentence) = (true, false));
        self.wanted.iter().any(|subject| match subject {
            Subject::Named(_) | Subject::Either(..) => {
                subject.names().iter().all(|name| name.score(&speaker).is_some())
            }
            _ => false,
        })
    }

    /// For each text that is about the topic, how sure that is, from 0.5 to 1.
    pub fn pick(&self, texts: &[Text], embed: Embed) -> Vec<Option<f32>> {
        let parsed: Vec<Vec<Word>> = texts.iter().map(|text| words(text.text)).collect();
        let mut vectors = Vectors { texts, computed: vec![None; texts.len()], embed };
        let mut best = vec![None; texts.len()];
        for subject in &self.wanted {
            for (best, score) in best.iter_mut().zip(subject.scores(&parsed, &mut vectors)) {
                *best = if score > *best { score } else { *best };
            }
        }
        for subject in &self.spared {
            for (best, score) in best.iter_mut().zip(subject.scores(&parsed, &mut vectors)) {
                *best = best.filter(|_| score.is_none());
            }
        }
        best
    }
}

/// The vectors of the texts, each computed when first needed.
pub(crate) struct Vectors<'a> {
    texts: &'a [Text<'a>],
    computed: Vec<Option<Vec<f32>>>,
    pub embed: Embed<'a>,
}

impl Vectors<'_> {
    pub fn of(&mut self, at: usize) -> &[f32] {
        let Text { text, vector } = self.texts[at];
        vector.unwrap_or_else(|| self.computed[at].get_or_insert_with(|| (self.embed)(&[text]).concat()))
    }
}

impl Subject {
    fn names(&self) -> &[Name] {
        match self {
            Subject::Named(names) => names,
            Subject::Aspect(name, _) | Subject::Either(name, _) => std::slice::from_ref(name),
            Subject::Described(_) => &[],
        }
    }

    fn description(&self) -> Option<&Description> {
        match self {
            Subject::Named(_) => None,
            Subject::Aspect(_, description) | Subject::Either(_, description) | Subject::Described(description) => {
                Some(description)
            }
        }
    }

    fn scores(&self, texts: &[Vec<Word>], vectors: &mut Vectors) -> Vec<Option<f32>> {
        let names: Vec<Name> = self.names().iter().map(|name| name.among(texts)).collect();
        let by_name =
            || texts.iter().map(|text| names.iter().try_fold(1.0, |least, name| Some(name.score(text)?.min(least))));
        match self {
            Subject::Named(_) => by_name().collect(),
            Subject::Aspect(_, description) => description
                .scores(texts, vectors)
                .into_iter()
                .zip(by_name())
                .map(|(score, named)| named.and(score))
                .collect(),
            Subject::Either(name, description) if is_used_as_name(name, description, texts) => by_name().collect(),
            Subject::Either(_, description) | Subject::Described(description) => {
                // "the lisbon trip": the texts show which word of a carelessly typed request is a name.
                match description.terms().iter().find(|term| is_always_capitalised(term, texts)) {
                    Some(term) if term.is_possessive => {
                        Subject::Aspect(Name::new(vec![term.clone()]), description.without(term)).scores(texts, vectors)
                    }
                    Some(term) => Subject::Named(vec![Name::new(vec![term.clone()])]).scores(texts, vectors),
                    None => description.scores(texts, vectors),
                }
            }
        }
    }
}

/// A name is what the texts capitalise inside a sentence, or what nobody ever writes in lower case.
fn is_used_as_name(name: &Name, description: &Description, texts: &[Vec<Word>]) -> bool {
    let uses: Vec<&Word> =
        texts.iter().flat_map(|text| name.whole(text).map(|at| &text[at + name.words.len() - 1])).collect();
    let inside = uses.iter().filter(|word| word.is_capitalised && !word.opens_sentence).count();
    let lower = uses.iter().filter(|word| !word.is_capitalised).count();
    match (name.words[0].is_capitalised, description.is_whole_domain()) {
        (true, false) => lower == 0 || lower < uses.len(),
        (true, true) => (inside > 0 && inside >= lower) || (lower < uses.len() && !DOMAINS.is_called(&name.words[0])),
        (false, false) => !uses.is_empty() && uses.len() >= 2 * lower,
        (false, true) => false,
    }
}

fn is_always_capitalised(term: &Word, texts: &[Vec<Word>]) -> bool {
    let inside = texts.iter().flatten().filter(|word| word.folded == term.folded && !word.opens_sentence);
    let (capitalised, lower): (Vec<&Word>, Vec<&Word>) = inside.partition(|word| word.is_capitalised);
    let is_common = is_vocabulary(term) || term.is(Class::Language) || term.is(Class::Kind);
    !is_common && capitalised.len() > 1 + 4 * lower.len()
}

/// The alternatives in a list: "Marta and Oleg", "food, diet or cooking".
fn subjects(request: &[Word]) -> Vec<Subject> {
    let is_name = |word: &Word| word.is_capitalised && !word.opens_sentence && word.folded != "i";
    let mut start =
        request.iter().position(|word| is_name(word) || (word.is_content() && !word.is(Class::Instruction)));
    // A name can be any word at all: "Will".
    start =
        start.or(Some(0).filter(|_| matches!(request, [word] if word.is_capitalised && !word.is(Class::Instruction))));
    let Some(start) = start else { return Vec::new() };
    // The words just before it say whose it is: "my job", "where I live".
    let lead = request[..start].iter().rev().take_while(|word| !word.is(Class::Instruction) && word.folded != "about");
    let request = &request[start - lead.count().min(3)..];
    let is_own = request.iter().any(|word| word.is(Class::Own));
    let parts = request.split(|word| matches!(word.folded.as_str(), "and" | "or"));
    parts
        .flat_map(|part| part.chunk_by(|_, next| !next.follows_break))
        .filter_map(|part| subject(part, is_own))
        .collect()
}

fn subject(part: &[Word], is_own: bool) -> Option<Subject> {
    let is_name_at = |at: usize| {
        let word = &part[at];
        let leads_name =
            || word.is_content() && part.get(at + 1).is_some_and(|next| next.is_capitalised || next.has_digit());
        let is_owner =
            || word.is_possessive && !word.is(Class::Relative) && !word.is(Class::Vague) && !is_vocabulary(word);
        let is_proper =
            word.is_capitalised && word.folded != "i" && (!word.opens_sentence || leads_name() || is_owner());
        let is_numbered = word.is(Class::Kind) && part.get(at + 1).is_some_and(Word::has_digit);
        let is_codename = |at: usize| {
            part.get(at).is_some_and(|word| word.is_content() && !word.is(Class::Vague) && !is_vocabulary(word))
        };
        let is_titled = (word.folded == "project" && is_codename(at + 1))
            || (at > 0 && part[at - 1].folded == "project" && is_codename(at));
        // "my PhD", "learning Japanese"
        let is_common = (word.is_acronym && is_vocabulary(word)) || (word.is(Class::Language) && part.len() > 1);
        (is_proper || is_numbered || is_titled || word.has_digit() || word.is_caseless()) && !is_common
    };
    let mut names: Vec<Name> = Vec::new();
    let mut rest: Vec<Word> = Vec::new();
    for (at, word) in part.iter().enumerate() {
        match names.last_mut() {
            _ if !is_name_at(at) => rest.push(word.clone()),
            Some(name) if is_name_at(at - 1) && !part[at - 1].is_possessive => name.words.push(word.clone()),
            _ => {
                let is_place = at > 0 && matches!(part[at - 1].folded.as_str(), "in" | "to");
                names.push(Name { is_place, ..Name::new(vec![word.clone()]) });
            }
        }
    }
    if names.is_empty() {
        let is_bare = part.iter().skip_while(|word| !word.is_content()).all(Word::is_content) && !is_own;
        let name = Name::new(part.iter().filter(|word| word.is_content() || part.len() == 1).cloned().collect());
        return match Description::new(part, is_own) {
            Some(description) if is_bare => Some(Subject::Either(name, description)),
            Some(description) => Some(Subject::Described(description)),
            None => (part.len() == 1 && part[0].is_capitalised).then(|| Subject::Named(vec![name])),
        };
    }
    let is_owner = names.len() == 1 && names[0].words.last().is_some_and(|word| word.is_possessive);
    Some(match Description::new(&rest, false).filter(|_| is_owner) {
        Some(description) => Subject::Aspect(names.remove(0), description),
        None => Subject::Named(names),
    })
}

fn is_vocabulary(word: &Word) -> bool {
    !DOMAINS.find(std::slice::from_ref(word), |_| true).is_empty()
}
