//! Topics that are described rather than named: "my health", "the kitchen renovation".
//!
//! Similar vectors alone take "Doctor Who" for health and miss "levothyroxine". So a text needs two kinds of support
//! among these: the vocabulary of the domain, the words of the request, and a vector near the request, the domain's
//! examples or the texts that are already certain.

use crate::cosine;
use crate::lexicon::{Class, DOMAINS, Evidence, Found};
use crate::topic::Vectors;
use crate::words::Word;

/// Texts with at least this many points are taken.
const ENOUGH: f32 = 0.5;
/// Texts with this many help to find others.
const CERTAIN: f32 = 0.65;
const MOST_SEEDS: usize = 16;

pub struct Description {
    phrase: String,
    /// The domains that the request calls by name, with those that they include.
    domains: Vec<usize>,
    /// How many of `domains` were called; they come first.
    called: usize,
    /// The stems of the request's other words.
    terms: Vec<String>,
    /// The relatives that it is about: "my mother's health".
    relatives: Vec<Word>,
    is_own: bool,
}

/// What the words of one text say.
#[derive(Default)]
struct Clues {
    sure: usize,
    maybe: usize,
    /// Sure words of other domains.
    rival: usize,
    /// The share of the request's other words that it holds.
    terms: f32,
}

impl Description {
    pub fn new(request: &[Word], is_own: bool) -> Option<Description> {
        let is_relative = |word: &&Word| word.is(Class::Relative) && word.is_possessive;
        let relatives: Vec<Word> = request.iter().filter(is_relative).cloned().collect();
        let mut called = DOMAINS.find(request, |evidence| evidence == Evidence::Called);
        called.retain(|found| found.length > 1 || !is_relative(&&request[found.at]));
        // In "travel insurance" the last word says what it is, and the first only narrows it.
        let last = called.last().map_or(0, |found| found.at);
        called.retain(|found| found.at == last);
        let is_used = |at: usize| called.iter().any(|found| (found.at..found.at + found.length).contains(&at));
        let is_term = |word: &&Word| word.is_content() && !word.is(Class::Vague) && !is_relative(word);
        let others = request.iter().enumerate().filter(|(at, _)| !is_used(*at)).map(|(_, word)| word);
        let terms: Vec<String> = others.filter(is_term).map(|word| word.stem.clone()).collect();

        let mut domains: Vec<usize> = called.iter().map(|found| found.domain).collect();
        for member in called.iter().flat_map(|found| DOMAINS.family(found.domain)) {
            if !domains.contains(&member) {
                domains.push(member);
            }
        }
        let spelled =
            request.iter().map(|word| format!("{}{}", word.folded, if word.is_possessive { "'s" } else { "" }));
        let phrase = spelled.collect::<Vec<_>>().join(" ");
        let is_empty = domains.is_empty() && terms.is_empty();
        (!is_empty).then_some(Description { phrase, domains, called: called.len(), terms, relatives, is_own })
    }

    pub fn phrase(&self) -> &str {
        &self.phrase
    }

    /// Whether it is a domain of the lexicon, and so no name.
    pub fn is_everyday(&self) -> bool {
        !self.domains.is_empty() && self.terms.is_empty()
    }

    pub fn has_clue(&self, text: &[Word]) -> bool {
        let clues = self.clues(text);
        clues.sure + clues.maybe > 0 || clues.terms > 0.0
    }

    pub fn is_spelled_in(&self, note: &[Word]) -> bool {
        let clues = self.clues(note);
        (self.domains.is_empty() || clues.sure > 0) && (self.terms.is_empty() || clues.terms >= 1.0)
    }

    fn clues(&self, text: &[Word]) -> Clues {
        let found = DOMAINS.find(text, |evidence| evidence != Evidence::Called);
        let mut clues = Clues::default();
        for phrase in found.chunk_by(|left, right| left.at == right.at) {
            let has = |evidence, is_ours| {
                phrase
                    .iter()
                    .any(|found: &Found| found.evidence == evidence && self.domains.contains(&found.domain) == is_ours)
            };
            if has(Evidence::Sure, true) {
                clues.sure += 1;
            } else if has(Evidence::Maybe, true) {
                clues.maybe += 1;
            } else if has(Evidence::Sure, false) {
                clues.rival += 1;
            }
        }
        let held = self.terms.iter().filter(|term| text.iter().any(|word| word.stem == **term)).count();
        clues.terms = held as f32 / self.terms.len().max(1) as f32;
        clues
    }

    /// Whether the text is about the person that the request is about.
    fn fits_person(&self, text: &[Word]) -> bool {
        if !self.relatives.is_empty() {
            let is_plural = self.relatives.iter().any(|word| word.stem != word.folded || word.folded == "children");
            return is_plural || text.iter().any(|word| word.is(Class::Relative));
        }
        let is_about_relative = matches!(text, [owner, who, ..] if owner.is(Class::Own) && who.is(Class::Relative));
        let is_shared =
            self.domains.iter().all(|domain| DOMAINS.all[*domain].covers_relatives) || !self.terms.is_empty();
        !self.is_own || !is_about_relative || is_shared
    }

    pub fn scores(&self, texts: &[Vec<Word>], vectors: &mut Vectors) -> Vec<Option<f32>> {
        if texts.is_empty() {
            return Vec::new();
        }
        let examples =
            self.domains[..self.called].iter().flat_map(|domain| DOMAINS.all[*domain].examples.iter().copied());
        let probes = (vectors.embed)(&[self.phrase.as_str()].into_iter().chain(examples).collect::<Vec<_>>());
        let mut points = Vec::with_capacity(texts.len());
        for (at, text) in texts.iter().enumerate() {
            let (clues, vector) = (self.clues(text), vectors.of(at));
            let near = probes.iter().map(|probe| cosine(probe, vector)).fold(0.0, f32::max);
            let words = 0.35 * clues.sure.min(1) as f32 + 0.1 * clues.maybe.min(2) as f32 + 0.25 * clues.terms;
            points.push(if self.fits_person(text) { near + words - 0.05 * clues.rival.min(2) as f32 } else { 0.0 });
        }
        let seeds: Vec<Vec<f32>> = (0..texts.len())
            .filter(|at| points[*at] >= CERTAIN)
            .take(MOST_SEEDS)
            .map(|at| vectors.of(at).to_vec())
            .collect();
        let score = |(at, own): (usize, &f32)| {
            let vector = vectors.of(at);
            let near_seed = seeds.iter().map(|seed| cosine(seed, vector)).fold(0.0, f32::max);
            let total = own + 0.3 * (near_seed.min(0.7) - 0.35).max(0.0);
            (total >= ENOUGH).then(|| total.min(0.95))
        };
        points.iter().enumerate().map(score).collect()
    }
}
