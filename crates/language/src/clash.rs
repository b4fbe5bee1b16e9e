//! Conflicts that the grammar sees by itself. A model still has its say, but need not be as sure.

use crate::Relation;
use crate::claim::Claim;
use crate::lexicon::*;
use crate::word::Word;

/// A subject, a verb and a value, with a word or two to spare.
const FEW_WORDS: usize = 6;
const FEWEST_WORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clash {
    None,
    Seen,
    /// Both statements are so short that little else can be meant.
    Plain,
}

impl Claim {
    /// Whether both tell of a change of one home, employer or the like.
    pub fn moves_on_from(&self, older: &Claim) -> bool {
        self.announces_change() && older.announces_change() && self.excludes(older)
    }

    /// Whether both say only that one home, employer or the like holds: "lives in Ghent" and "moved to Ghent".
    pub fn restates(&self, older: &Claim) -> bool {
        let is_one_value = matches!(self.relations(), [only] if only.single_valued && only.holds);
        is_one_value && self.relations() == older.relations() && self.words.len().max(older.words.len()) <= FEWEST_WORDS
    }

    fn excludes(&self, older: &Claim) -> bool {
        self.relations().iter().any(|new| older.relations().iter().any(|old| excludes(new, old)))
    }

    pub fn clash(&self, older: &Claim) -> Clash {
        let excludes = self.excludes(older);
        let has_another_figure = !self.about_person
            && self.affirms
            && self.is_parallel_to(older)
            && [(self, older), (older, self)].iter().all(|(one, other)| {
                let own = one.words.without(&other.words);
                !own.is_empty() && own.within(&one.figures)
            });
        let leaves = !self.outgoing.is_empty() && self.outgoing.within(&older.words);
        // "Joel switched to Merlin" does not say from what.
        let is_terse_change =
            self.change && self.has_the_subject_of(older) && self.words.len().max(older.words.len()) <= FEWEST_WORDS;
        match () {
            _ if (excludes || has_another_figure) && self.words.len().max(older.words.len()) <= FEW_WORDS => {
                Clash::Plain
            }
            _ if excludes || has_another_figure || leaves || is_terse_change => Clash::Seen,
            _ => Clash::None,
        }
    }
}

fn excludes(new: &Relation, old: &Relation) -> bool {
    let (one_source, targets) = (Word::of(&old.source) == Word::of(&new.source), [&old.target, &new.target]);
    let [old_target, new_target] = targets.map(|target| Word::of(&target.replace(' ', "_")));
    // A town may lie in the country or the county.
    let may_contain = new.target_type == Some("place") && LEXICON.scale(old_target) != LEXICON.scale(new_target);
    let has_ended = old_target == new_target && old.holds && !new.holds;
    let has_moved = old_target != new_target && old.holds && new.holds && old.single_valued && new.single_valued;
    old.relation_type == new.relation_type && one_source && (has_ended || has_moved && !may_contain)
}
