//! Which statements sum up a community.

use std::collections::{HashMap, HashSet};

use crate::Sentence;
use crate::infer::interests_in;
use crate::words::{DEFINING, PASSING, POINTING, stem};

const MOST_STATEMENTS: usize = 6;
/// A statement of less merit is small talk, and is used only to fill a summary up to `FEWEST_STATEMENTS`.
const LEAST_MERIT: i32 = 4;
pub const FEWEST_STATEMENTS: usize = 2;
/// Where enough statements have this much, the others are left out.
const HIGH_MERIT: i32 = 5;
/// In characters.
const SHORT_STATEMENT: usize = 45;
const LONG_STATEMENT: usize = 120;

/// An edge inside the community, and the words that state it.
pub struct Statement<'a> {
    pub text: &'a str,
    pub source: &'a str,
    /// A `relation_key`.
    pub relation: &'a str,
    pub target: &'a str,
    /// The product of the ranks of its ends.
    pub centrality: f64,
    pub is_episode: bool,
    /// A caller loaded it.
    pub is_loaded: bool,
}

impl Statement<'_> {
    /// Lasting, plainly worded statements about names and pursuits have most.
    fn merit(&self, is_about_a_pursuit: bool) -> i32 {
        let relation = self.relation;
        let is_defining = DEFINING.contains(relation) || relation.starts_with("has_favorite");
        // "Ana's plan is Bo" is more often a misreading than a fact.
        let is_attribute = relation.starts_with("has_") && !is_defining;
        let sentence = Sentence::new(self.text, None, &[]);
        let pointers = sentence.all_words.iter().filter(|word| !word.is_name && POINTING.contains(word.text.as_str()));
        let is_name = |end: &str| !end.starts_with(char::is_lowercase);
        let is_short = |most: usize| self.text.chars().nth(most).is_none();
        let points = [
            (self.is_loaded, 5),
            (is_defining, 3),
            (relation.ends_with("_of") || relation.ends_with("likes"), 1),
            (self.text.starts_with(self.source) || is_defining, 1),
            (is_name(self.target), 2),
            (is_about_a_pursuit, 2),
            (relation == "likes" && is_short(SHORT_STATEMENT), 1),
            (!self.is_episode, 1),
            (is_attribute, -2),
            (relation == "interested_in", -2),
            (sentence.words.iter().any(|word| !word.is_name && PASSING.contains(word.text.as_str())), -3),
            (!is_name(self.source), -2),
            (!is_short(LONG_STATEMENT), -2),
        ];
        points.iter().filter(|(applies, _)| *applies).map(|(_, points)| points).sum::<i32>()
            - 2 * pointers.count() as i32
    }
}

/// The places of the statements to show, best first. No two are about the same thing.
pub fn choose(statements: &[Statement], poll: &mut dyn FnMut()) -> Vec<usize> {
    let mut times: HashMap<String, i32> = HashMap::new();
    let mut read = |statement: &Statement| {
        poll();
        let target = Sentence::new(statement.target, None, &[]);
        let pursuit = interests_in(&target.words).next().map(|(_, interest)| interest.to_owned());
        let merit = statement.merit(pursuit.is_some());
        let is_thing = statement.target.starts_with(char::is_lowercase);
        let subject = pursuit.filter(|_| is_thing).unwrap_or_else(|| stem(statement.target));
        *times.entry(subject.clone()).or_default() += 1;
        (merit, subject)
    };
    let mut readings: Vec<(i32, String)> = statements.iter().map(&mut read).collect();
    // What comes up again matters more.
    readings.iter_mut().for_each(|(merit, subject)| *merit += i32::from(times[subject] > 1));

    let mut order: Vec<usize> = (0..statements.len()).collect();
    order.sort_by(|a, b| {
        let (left, right) = (&statements[*a], &statements[*b]);
        let by_merit = readings[*b].0.cmp(&readings[*a].0);
        by_merit.then(right.centrality.total_cmp(&left.centrality)).then(left.text.len().cmp(&right.text.len()))
    });
    let is_rich = order.get(FEWEST_STATEMENTS).is_some_and(|at| readings[*at].0 >= HIGH_MERIT);
    let least = if is_rich { HIGH_MERIT } else { LEAST_MERIT };
    let (mut chosen, mut covered): (Vec<usize>, HashSet<_>) = Default::default();
    for at in order {
        let (merit, subject) = &readings[at];
        if chosen.len() == MOST_STATEMENTS || (*merit < least && chosen.len() >= FEWEST_STATEMENTS) {
            break;
        }
        let is_repeat = chosen.iter().any(|other| statements[*other].text == statements[at].text);
        if covered.insert((statements[at].source, subject)) && !is_repeat {
            chosen.push(at);
        }
    }
    chosen
}
