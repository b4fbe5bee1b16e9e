//! The judge's rules, with a container's settings taken into account.

use std::collections::HashMap;
use std::rc::Rc;

use memory_language::{Claim, Options, Verdict};
use sha2::{Digest, Sha256};

use super::{Judgement, Relation, judges};
use crate::{Settings, Time};

const MOST_CACHED_CLAIMS: usize = 512;

/// All that a claim is worked out from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wording {
    pub content: String,
    pub speaker: Option<String>,
    pub said_at: Time,
    pub marker: bool,
}

pub struct Judge {
    settings: Settings,
    options: Options,
    claims: HashMap<Wording, Rc<Claim>>,
}

impl Judge {
    pub fn new(settings: &Settings) -> Judge {
        let options = Options { single_valued: settings.single_valued.clone() };
        Judge { settings: settings.clone(), options, claims: HashMap::new() }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn claim(&mut self, wording: &Wording) -> Rc<Claim> {
        if let Some(claim) = self.claims.get(wording) {
            return Rc::clone(claim);
        }
        if self.claims.len() == MOST_CACHED_CLAIMS {
            self.claims.clear();
        }
        let Wording { content, speaker, said_at, marker } = wording;
        let anchor = self.settings.anchor(*said_at);
        let claim = Rc::new(memory_language::analyse(content, speaker.as_deref(), anchor, *marker, &self.options));
        self.claims.insert(wording.clone(), Rc::clone(&claim));
        claim
    }

    /// The keys that a memory is filed under. Two statements can be related only if one has the `partner` of a key of
    /// the other's. These are a stored format.
    pub fn keys(&mut self, wording: &Wording, caller_key: Option<&str>) -> Vec<i64> {
        let claim = self.claim(wording);
        let offers = claim.offers().into_iter().map(|key| (key << 2) as i64);
        let seeks = claim.seeks().into_iter().map(|key| (key << 2 | 1) as i64);
        let own = caller_key.map(|key| {
            let digest = u64::from_le_bytes(*Sha256::digest(key).first_chunk().expect("a digest has 32 bytes"));
            (digest << 2 | 2) as i64
        });
        let mut keys: Vec<i64> = offers.chain(seeks).chain(own).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// What is offered is found by what is sought, and the other way round. A caller's key finds itself.
    pub fn partner(key: i64) -> i64 {
        if key & 2 == 0 { key ^ 1 } else { key }
    }

    /// What the words alone say.
    pub fn compare(&mut self, older: &Wording, newer: &Wording) -> Judgement {
        let (relation, reason) = match memory_language::judge(&self.claim(older), &self.claim(newer)) {
            Verdict::Duplicate => (Relation::Same, String::new()),
            Verdict::Updates { reason } => (Relation::Updates, reason),
            Verdict::Extends => (Relation::Extends, String::new()),
            Verdict::Unrelated => (Relation::Unrelated, String::new()),
        };
        Judgement::sure(relation, judges::RULES, reason)
    }
}
