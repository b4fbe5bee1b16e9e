//! Decides how a newer statement bears on an older one.
//!
//! A few `rules` are sure by themselves. For the rest a model gives chances (`pair`), and `bands` says how high they
//! must be.

mod bands;
mod keys;
mod pair;
mod rules;
mod shortlist;
mod side;
mod taste;

use std::collections::HashMap;
use std::rc::Rc;

use bands::Opinion;
use memory_core::Settings;
use memory_core::chain::{Judgement, Saying, Summary, Wording};
use memory_embed::Error;
use memory_language::{Claim, Clash};
use memory_read::{Language, Models};
use pair::Chances;
pub use shortlist::{Nearness, shortlist};
pub use side::Side;

const MOST_CACHED_CLAIMS: usize = 512;
/// The referee costs four times as much. A clash that the grammar sees goes to it beyond this number.
const MOST_REFEREED: usize = 3;

pub struct Judge {
    settings: Settings,
    claims: HashMap<Wording, Rc<Claim>>,
}

impl Judge {
    pub fn new(settings: &Settings) -> Judge {
        Judge { settings: settings.clone(), claims: HashMap::new() }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Of a stored memory, whose words have to be parsed.
    pub fn claim(&mut self, wording: &Wording) -> Rc<Claim> {
        self.claims.get(wording).cloned().unwrap_or_else(|| {
            let anchor = self.settings.anchor(wording.said_at);
            let named =
                self.settings.user_name.as_ref().map(|name| pair::renamed(&wording.content, "User", name.trim()));
            let speaker = self.settings.speaker(wording.speaker.as_deref());
            let claim = memory_language::analyse(named.as_ref().unwrap_or(&wording.content), speaker, anchor);
            self.keep(wording.clone(), claim.into())
        })
    }

    /// Takes the reader's claim for a new saying, so that its words are not parsed again.
    pub fn learn(&mut self, saying: &Saying) {
        if let Some(claim) = self.own_claim(saying) {
            self.keep(saying.wording(), Rc::clone(claim));
        }
    }

    /// The reader does not know that a "User" in the text has a name.
    fn own_claim<'a>(&self, saying: &'a Saying) -> Option<&'a Rc<Claim>> {
        saying.claim.as_ref().filter(|_| self.settings.user_name.is_none() || !saying.content.contains("User"))
    }

    fn keep(&mut self, wording: Wording, claim: Rc<Claim>) -> Rc<Claim> {
        if self.claims.len() == MOST_CACHED_CLAIMS {
            self.claims.clear();
        }
        self.claims.insert(wording, Rc::clone(&claim));
        claim
    }

    pub fn keys(&mut self, wording: &Wording, caller_key: Option<&str>) -> Vec<i64> {
        keys::keys(&self.claim(wording), &self.settings.single_valued, caller_key)
    }

    pub fn saying<'a>(&mut self, saying: &'a Saying) -> Side<'a> {
        let claim = self.own_claim(saying).cloned().unwrap_or_else(|| self.claim(&saying.wording()));
        Side::of_saying(saying, claim, &self.settings)
    }

    pub fn memory<'a>(&mut self, summary: &'a Summary) -> Side<'a> {
        Side::of_memory(summary, self.claim(&summary.wording()), &self.settings)
    }

    /// What can be said without a model, if anything.
    pub fn by_rules(&self, older: &Side, newer: &Side) -> Option<Judgement> {
        rules::decide(older, newer, &self.settings.single_valued)
    }

    /// A judgement for each `(older, newer)`. `poll` is called often, and may unwind to cancel the work.
    pub fn compare(
        &self,
        models: &Models,
        pairs: &[(&Side, &Side)],
        poll: &mut dyn FnMut(),
    ) -> Result<Vec<Judgement>, Error> {
        let (mut judgements, mut doubts) = (Vec::new(), Vec::new());
        for (at, &(older, newer)) in pairs.iter().enumerate() {
            let language = language_of(models, older, newer)?;
            // Outside English there is no telling whom a statement is about, so it is taken to be its speaker.
            let are_apart = language == Language::Other && !rules::have_one_speaker(older, newer);
            if let Some(judgement) = self.by_rules(older, newer).or_else(|| are_apart.then(rules::unrelated)) {
                judgements.push(judgement);
                continue;
            }
            let opinion = if language == Language::English { Opinion::Quick } else { Opinion::Multilingual };
            let chances = pair::chances(models.get(language)?, older, newer, poll);
            judgements.push(bands::judgement(older, newer, chances, opinion));
            doubts.extend(
                (opinion == Opinion::Quick && bands::needs_referee(chances, older, newer)).then_some((at, chances)),
            );
        }
        doubts.sort_by(|a, b| b.1.updates.total_cmp(&a.1.updates));
        let is_seen = |at: usize| bands::clash(pairs[at].0, pairs[at].1) != Clash::None;
        let heard = doubts.into_iter().enumerate().filter(|&(rank, (at, _))| rank < MOST_REFEREED || is_seen(at));
        for (_, (at, first)) in heard {
            let (older, newer) = pairs[at];
            let second = pair::chances(models.referee()?, older, newer, poll);
            judgements[at] = bands::judgement(older, newer, bands::combined(first, second), Opinion::Refereed);
        }
        Ok(judgements)
    }
}

/// The multilingual model reads English too.
fn language_of(models: &Models, older: &Side, newer: &Side) -> Result<Language, Error> {
    match models.language_of(newer.setting.map_or(newer.content, |setting| &setting.text))? {
        Language::English => models.language_of(older.content),
        Language::Other => Ok(Language::Other),
    }
}
