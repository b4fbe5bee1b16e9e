//! Topics that are described rather than named: "my health", "the kitchen renovation".
//!
//! Similar vectors alone take "Doctor Who" for health and miss "levothyroxine", and word lists alone take every figure
//! of speech. So the two are weighed together.

use crate::cosine;
use crate::lexicon::{Class, DOMAINS, Evidence, Found, is_in_name};
use crate::topic::Vectors;
use crate::words::Word;

/// Log-odds that a text is about the topic, for one unit of each of the `Clues`.
struct Weights {
    base: f32,
    near_request: f32,
    near_examples: f32,
    sure: f32,
    maybe: f32,
    kindred: f32,
    rival: f32,
    terms: f32,
}

/// For a request that is a whole domain: "my health".
const WHOLE_DOMAIN: Weights = Weights {
    base: -4.7,
    near_request: 0.0,
    near_examples: 8.0,
    sure: 4.4,
    maybe: 1.3,
    kindred: 0.0,
    rival: -0.6,
    terms: 0.0,
};
/// For one that narrows a domain, "my knee injury", or is outside them all, "my beekeeping".
const SPECIFIC: Weights = Weights {
    base: -4.5,
    near_request: 9.0,
    near_examples: 0.0,
    sure: 1.9,
    maybe: 0.5,
    kindred: 0.5,
    rival: -0.6,
    terms: 1.7,
};

#[derive(Clone)]
pub struct Description {
    phrase: String,
    /// The domains that the request calls by name, with those that they include.
    domains: Vec<usize>,
    /// What is said of the speaker's relatives belongs in them too.
    covers_relatives: bool,
    /// The request's other words.
    terms: Vec<Word>,
    /// The domains that those words belong to.
    kindred: Vec<usize>,
    whose: Whose,
}

#[derive(Clone)]
enum Whose {
    Anyone,
    /// "my health"
    Own,
    /// "my mother's health": the domains of the words for her.
    Relative(Vec<usize>),
    /// "my kids' schooling"
    Others,
}

/// What the words of one text say.
#[derive(Default)]
struct Clues {
    sure: usize,
    maybe: usize,
    kindred: usize,
    /// Sure words of other domains.
    rival: usize,
    /// The share of the request's terms that it holds.
    terms: f32,
}

impl Description {
    pub fn new(request: &[Word], is_own: bool) -> Option<Description> {
        let owner = request.iter().position(|word| word.is(Class::Relative) && word.is_possessive);
        let is_term = |at: &usize| request[*at].is_content() && !request[*at].is(Class::Vague) && Some(*at) != owner;
        let mut called = DOMAINS.find(request, |evidence| evidence == Evidence::Called);
        let whose = match owner {
            Some(at) => {
                let domains: Vec<usize> =
                    called.iter().filter(|found| found.at == at).map(|found| found.domain).collect();
                let is_one = !request[at].folded.ends_with('s') && request[at].folded != "children";
                if is_one && !domains.is_empty() { Whose::Relative(domains) } else { Whose::Others }
            }
            None if is_own => Whose::Own,
            None => Whose::Anyone,
        };
        // The head of the phrase says what it is: "travel insurance" is insurance, and so is "insurance for the trip".
        let first = (0..request.len()).find(is_term).unwrap_or(0);
        let head = (first..request.len()).take_while(|at| request[*at].is_content()).filter(is_term).last();
        let holds = |found: &Found, at: usize| (found.at..found.at + found.length).contains(&at);
        called.retain(|found| head.map_or(found.length > 1, |head| holds(found, head)));
        let others: Vec<usize> =
            (0..request.len()).filter(is_term).filter(|at| !called.iter().any(|found| holds(found, *at))).collect();
        let mut kindred = DOMAINS.find(request, |evidence| matches!(evidence, Evidence::Called | Evidence::Sure));
        kindred.retain(|found| others.contains(&found.at));

        let families = |found: &[Found]| {
            let mut domains: Vec<usize> = found.iter().flat_map(|found| DOMAINS.family(found.domain)).collect();
            domains.sort_unstable();
            domains.dedup();
            domains
        };
        let spell = |word: &Word| format!("{}{}", word.folded, if word.is_possessive { "'s" } else { "" });
        (!called.is_empty() || !others.is_empty()).then(|| Description {
            phrase: request.iter().map(spell).collect::<Vec<_>>().join(" "),
            domains: families(&called),
            covers_relatives: called.iter().any(|found| DOMAINS.all[found.domain].covers_relatives)
                || called.is_empty(),
            terms: others.iter().map(|at| request[*at].clone()).collect(),
            kindred: families(&kindred),
            whose,
        })
    }

    pub fn phrase(&self) -> &str {
        &self.phrase
    }

    pub fn terms(&self) -> &[Word] {
        &self.terms
    }

    pub fn without(&self, term: &Word) -> Description {
        let terms = self.terms.iter().filter(|other| other.folded != term.folded).cloned().collect();
        Description { terms, ..self.clone() }
    }

    /// Whether it is a domain of the lexicon, and so no name.
    pub fn is_whole_domain(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn has_clue(&self, text: &[Word]) -> bool {
        let clues = self.clues(text);
        clues.sure + clues.maybe > 0 || clues.terms > 0.0
    }

    pub fn is_spelled_in(&self, note: &[Word]) -> bool {
        let clues = self.clues(note);
        (self.domains.is_empty() || clues.sure > 0)
            && (self.terms.is_empty() || clues.terms >= 1.0)
            && self.fits_person(note)
    }

    fn clues(&self, text: &[Word]) -> Clues {
        let mut clues = Clues::default();
        for phrase in DOMAINS.find(text, |evidence| evidence != Evidence::Called).chunk_by(|a, b| a.at == b.at) {
            let is = |evidence, domains: &[usize]| {
                phrase.iter().any(|found| found.evidence == evidence && domains.contains(&found.domain))
            };
            if is(Evidence::Sure, &self.domains) {
                clues.sure += 1;
            } else if is(Evidence::Maybe, &self.domains) {
                clues.maybe += 1;
            } else if is(Evidence::Sure, &self.kindred) || is(Evidence::Maybe, &self.kindred) {
                clues.kindred += 1;
            } else if phrase.iter().any(|found| found.evidence == Evidence::Sure)
                && !text[phrase[0].at].is(Class::Relative)
            {
                clues.rival += 1;
            }
        }
        let holds = |term: &&Word| (0..text.len()).any(|at| text[at].stem == term.stem && !is_in_name(text, at, 1));
        // A vegetable is not yet "my vegetable garden".
        if !self.domains.is_empty() && clues.sure + clues.maybe == 0 {
            return Clues { kindred: 0, ..clues };
        }
        clues.terms = self.terms.iter().filter(holds).count() as f32 / self.terms.len().max(1) as f32;
        clues
    }

    /// Whether the text is about the person that the request is about.
    fn fits_person(&self, text: &[Word]) -> bool {
        let is_relative = |word: &Word| word.is(Class::Relative);
        let opens_with_own = text.first().is_some_and(|word| word.is(Class::Own));
        let is_about_relative = match text {
            [owner, rest @ ..] if owner.folded == "my" || owner.is_possessive => rest.iter().take(2).any(is_relative),
            _ => text.first().is_some_and(is_relative),
        };
        match &self.whose {
            Whose::Anyone => true,
            Whose::Own => self.covers_relatives || !is_about_relative,
            Whose::Others => !opens_with_own || text.iter().any(is_relative),
            Whose::Relative(domains) => {
                DOMAINS
                    .find(text, |evidence| evidence == Evidence::Sure)
                    .iter()
                    .any(|found| domains.contains(&found.domain))
                    || (self.covers_relatives && !opens_with_own && !text.iter().any(is_relative))
            }
        }
    }

    pub fn scores(&self, texts: &[Vec<Word>], vectors: &mut Vectors) -> Vec<Option<f32>> {
        if texts.is_empty() {
            return Vec::new();
        }
        let weights = if self.is_whole_domain() { &WHOLE_DOMAIN } else { &SPECIFIC };
        let request = (vectors.embed)(&[&self.phrase]).concat();
        let examples = self.domains.iter().flat_map(|domain| DOMAINS.all[*domain].examples.iter().copied());
        let examples = (vectors.embed)(&examples.collect::<Vec<_>>());
        let score = |(at, text): (usize, &Vec<Word>)| {
            let (clues, vector) = (self.clues(text), vectors.of(at));
            let log_odds = weights.base
                + weights.near_request * cosine(&request, vector)
                + weights.near_examples * examples.iter().map(|example| cosine(example, vector)).fold(0.0, f32::max)
                + weights.sure * clues.sure.min(1) as f32
                + weights.maybe * (clues.maybe + clues.sure.saturating_sub(1)).min(2) as f32
                + weights.kindred * clues.kindred.min(1) as f32
                + weights.rival * clues.rival.min(2) as f32
                + weights.terms * clues.terms * clues.terms;
            (log_odds >= 0.0 && self.fits_person(text)).then(|| (1.0 / (1.0 + (-log_odds).exp())).min(0.95))
        };
        texts.iter().enumerate().map(score).collect()
    }
}
