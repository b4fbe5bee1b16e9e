//! Whom a query asks about, and how far each item is about them.

use crate::ItemKind;
use crate::index::{Index, Item, UNNAMED};
use crate::question::{Question, Role};
use crate::segment::Traits;

/// The fit of an item that is plainly about someone else.
const ANOTHER: f32 = -0.4;
/// Less still for "my sister", whose words and vector are so like those of "I".
const STRAY_KIN: f32 = -0.9;
const LACKS_KIN: f32 = 0.2;

/// It has the name that the query asks about.
const HOLDS_NAME: u8 = 1;
/// It is about the kin that the query asks about, or has another of the query's names.
const RIGHT_KIN: u8 = 2;
const MENTIONS_KIN: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Person {
    Nobody,
    User,
    Speaker,
    /// Someone who is only spoken of.
    Other,
}

pub(crate) struct Subject<'a> {
    index: &'a Index,
    question: &'a Question,
    person: Person,
    /// The term of the name of a [`Person::Other`].
    other: Option<u32>,
    asks_of_kin: bool,
    /// By position.
    marks: Vec<u8>,
}

impl<'a> Subject<'a> {
    pub fn new(index: &'a Index, question: &'a Question) -> Self {
        let concepts = || question.concepts.iter().zip(&index.postings);
        // A word names someone if the texts that have it often open with it; in lower case, only as their subject.
        let other = concepts().find(|(concept, postings)| {
            let opens = |at: &&u32| concept.is_name || index[**at].traits.has(Traits::OF_OTHER);
            concept.role == Role::Person && 3 * postings.subject_of.iter().filter(opens).count() > postings.exact.len()
        });
        let person = match other {
            _ if !index.speaker_terms.is_empty() => Person::Speaker,
            _ if question.about_user => Person::User,
            Some(_) => Person::Other,
            None => Person::Nobody,
        };
        let other = other.filter(|_| person == Person::Other).map(|(concept, _)| concept.hash);
        let asks_of_kin = concepts().any(|(concept, _)| concept.role == Role::Kin);
        let mut subject = Self { index, question, person, other, asks_of_kin, marks: vec![0; index.items.len()] };
        for (concept, postings) in concepts() {
            let holders = postings.exact.iter().map(|(position, _)| *position);
            if subject.is_name(concept.hash) {
                subject.mark(holders, HOLDS_NAME);
            } else if concept.role == Role::Kin {
                subject.mark(postings.subject_of.iter().copied(), RIGHT_KIN);
                subject.mark(holders.chain(postings.related.iter().copied()), MENTIONS_KIN);
            } else if concept.role == Role::Person && concept.is_name {
                subject.mark(holders, RIGHT_KIN);
            }
        }
        subject
    }

    fn mark(&mut self, positions: impl Iterator<Item = u32>, mark: u8) {
        positions.for_each(|position| self.marks[position as usize] |= mark);
    }

    fn has(&self, position: u32, mark: u8) -> bool {
        self.marks[position as usize] & mark != 0
    }

    pub fn is_known(&self) -> bool {
        self.person != Person::Nobody
    }

    /// Whether the term is part of the name of someone whom the query asks about.
    fn is_name(&self, term: u32) -> bool {
        self.other == Some(term) || self.index.speaker_terms.contains(&term)
    }

    pub fn is_named_in(&self, position: u32) -> bool {
        self.has(position, HOLDS_NAME)
    }

    /// A message with a speaker's name is mostly addressed to them.
    fn is_about_named(&self, position: u32) -> bool {
        self.is_named_in(position) && (self.person == Person::Other || self.index[position].kind() != ItemKind::Chunk)
    }

    /// It is only about someone in a person's life whom the query does not ask about.
    #[inline(always)]
    fn is_of_stray_kin(&self, position: u32) -> bool {
        let traits = self.index[position].traits;
        traits.has(Traits::OF_KIN)
            && !traits.has(Traits::OF_SELF)
            && !self.question.about_anyone
            && !self.has(position, RIGHT_KIN)
    }

    /// The query asks about someone's kin, and the item is about that someone alone.
    #[inline(always)]
    fn lacks_kin(&self, position: u32) -> bool {
        self.asks_of_kin
            && !self.has(position, RIGHT_KIN | MENTIONS_KIN)
            && (self.index[position].traits.has(Traits::OF_SELF) || self.is_about_named(position))
    }

    /// 1 if the item is by or about the person whom the query asks about; below 0 if it is plainly about another.
    #[inline(always)]
    pub fn fit(&self, position: u32) -> f32 {
        self.fit_to_person(position) - LACKS_KIN * f32::from(self.lacks_kin(position))
    }

    /// The same, whichever of that person's kin the query asks about.
    #[inline(always)]
    pub fn fit_to_person(&self, position: u32) -> f32 {
        let item = &self.index[position];
        match self.person {
            Person::User if item.is_assistant() => 0.2 + 0.6 * f32::from(self.question.about_assistant),
            Person::Nobody => ANOTHER * f32::from(self.is_of_stray_kin(position)),
            _ if self.is_of_stray_kin(position) => STRAY_KIN,
            Person::User => fit_to_user(item),
            _ if self.is_about_named(position) => 1.0,
            Person::Other => 0.0,
            // Of several names, the first is usually the subject.
            Person::Speaker => {
                let spoke = 0.65 * f32::from(item.named_at != UNNAMED)
                    + 0.35 * f32::from(item.named_at == self.index.first_named_at);
                let is_of_another = item.traits.has(Traits::OF_OTHER) && !self.has(position, RIGHT_KIN);
                spoke * if is_of_another { 0.4 } else { 1.0 }
            }
        }
    }
}

#[inline(always)]
fn fit_to_user(item: &Item) -> f32 {
    match item.traits {
        traits if traits.has(Traits::OF_SELF) => 1.0,
        traits if traits.has(Traits::OF_OTHER) => ANOTHER,
        _ => 0.5 + 0.5 * item.flag(Traits::OF_KIN),
    }
}
