//! Which statements sum up a community.

use std::collections::{HashMap, HashSet};

use crate::Sentence;
use crate::infer::interests_in;
use crate::stance::Stance;
use crate::words::{DEFINING, PASSING, POINTING, stem};

const MOST_STATEMENTS: usize = 6;
pub const FEWEST_STATEMENTS: usize = 2;
/// A statement of less merit only fills a summary up to `FEWEST_STATEMENTS`.
const SOLID: i32 = 2;
/// The merit of an edge that a caller loaded.
const LOADED: i32 = 6;
/// In words that are not idle.
const SHORT_STATEMENT: usize = 9;
const LONG_STATEMENT: usize = 22;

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
    /// Lasting, plainly worded statements about names and pursuits have most. `None` for small talk.
    fn merit(&self, is_about_a_pursuit: bool) -> Option<i32> {
        if self.is_loaded {
            return Some(LOADED);
        }
        let Statement { text, source, relation, target, .. } = *self;
        let sentence = Sentence::new(text, Some(source), &[target.to_owned()]);
        let has = |list: &HashSet<&str>| {
            sentence.all_words.iter().any(|word| !word.is_name && list.contains(word.text.as_str()))
        };
        let follows = |word: &str| text.contains(&format!(" {word} {target}"));
        let is_name = |end: &str| !end.starts_with(char::is_lowercase);
        let (is_short, is_taste) = (sentence.words.len() <= SHORT_STATEMENT, relation.ends_with("likes"));
        // Whoever "loves the chickpeas" is answering a suggestion.
        let is_reply = is_taste && (follows("the") || follows("their"));
        let is_passing = has(&POINTING) || has(&PASSING) || is_reply || relation == "interested_in";
        if is_passing || sentence.words.is_empty() || sentence.words.len() > LONG_STATEMENT {
            return None;
        }
        let opens_plainly = text.starts_with(source);
        let is_defining = DEFINING.contains(relation) || relation.starts_with("has_favorite");
        let is_stance = Stance::read(&sentence).is_some_and(|stance| stance.is_lasting());
        let is_pursuit = is_about_a_pursuit && (is_taste || relation == "member_of" || relation == "has" && is_short);
        let is_tie = relation.ends_with("_of") && relation != "member_of" && is_short;
        let is_between_names =
            is_name(source) && is_name(target) && is_short && opens_plainly && !relation.starts_with("has_");
        let points = [
            (is_defining, 4),
            (is_stance, 1),
            (is_pursuit, 2),
            (is_tie, 2),
            (is_between_names || is_name(target) && is_taste && opens_plainly, 3),
        ];
        let merit: i32 = points.iter().filter(|(applies, _)| *applies).map(|(_, points)| points).sum();
        (merit > 0).then_some(merit + i32::from(is_about_a_pursuit) - i32::from(self.is_episode))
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
    let mut readings: Vec<(Option<i32>, String)> = statements.iter().map(&mut read).collect();
    // What comes up again matters more.
    readings.iter_mut().for_each(|(merit, subject)| *merit = merit.map(|merit| merit + i32::from(times[subject] > 1)));

    let mut order: Vec<usize> = (0..statements.len()).collect();
    order.sort_by(|a, b| {
        let (left, right) = (&statements[*a], &statements[*b]);
        let by_merit = readings[*b].0.cmp(&readings[*a].0);
        by_merit.then(right.centrality.total_cmp(&left.centrality)).then(left.text.len().cmp(&right.text.len()))
    });
    let (mut chosen, mut covered): (Vec<usize>, HashSet<_>) = Default::default();
    for at in order {
        let (merit, subject) = &readings[at];
        if chosen.len() == MOST_STATEMENTS
            || merit.is_none_or(|merit| merit < SOLID && chosen.len() >= FEWEST_STATEMENTS)
        {
            break;
        }
        let is_repeat = chosen.iter().any(|other| statements[*other].text == statements[at].text);
        if covered.insert((statements[at].source, subject)) && !is_repeat {
            chosen.push(at);
        }
    }
    chosen
}
