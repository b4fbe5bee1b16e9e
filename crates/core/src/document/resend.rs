//! Recognising the messages of an append that are already stored.
//!
//! Some clients send only what is new. Others send the whole chat or its last few messages, perhaps with a turn edited,
//! a reply made anew, or late. Words alone cannot tell a resent "yes" from a new one, so the two lists are first lined
//! up on the longest run that they share.

use std::collections::HashMap;

use super::Message;
use super::overlap::overlaps;
use crate::Role;

/// Words that are stored more often than this say nothing about where a run starts.
const MOST_PLACES: usize = 64;

type Key<'a> = (Option<Role>, Option<&'a str>, Vec<&'a str>);

/// A message, and its place in the list that it came from.
struct Turn<'a> {
    index: usize,
    message: &'a Message,
    key: Key<'a>,
}

impl Turn<'_> {
    /// The same words under another id, or at another stated time, were said again.
    fn is_resent_as(&self, new: &Turn) -> bool {
        let (old_message, new_message) = (self.message, new.message);
        self.key == new.key
            && (old_message.id.is_none() || new_message.id.is_none() || old_message.id == new_message.id)
            && new_message.said_at.is_none_or(|at| old_message.said_at == Some(at))
    }

    fn is_users(&self) -> bool {
        self.message.role.is_none_or(|role| role == Role::User)
    }
}

#[derive(Clone, Copy)]
struct Run {
    old: usize,
    new: usize,
    length: usize,
}

/// For each incoming message, the index of the stored one that it is.
pub fn counterparts(stored: &[Message], incoming: &[Message]) -> Vec<Option<usize>> {
    let ((old_prompts, old), (new_prompts, new)) = (turns(stored), turns(incoming));
    let mut found = vec![None; incoming.len()];
    let prompts = places(&old_prompts);
    for prompt in &new_prompts {
        found[prompt.index] = prompts.get(&prompt.key).map(|places| old_prompts[places[0]].index);
    }

    let mut unused = places(&old);
    let Some(run) = shared_run(&old, &new, &unused) else { return found };
    let in_run = run.old..run.old + run.length;
    unused.values_mut().for_each(|places| places.retain(|place| !in_run.contains(place)));
    for (at, turn) in new.iter().enumerate() {
        // What follows the run can only be what was stored after it. An earlier turn may have been edited since.
        let fits = |place: &usize| (at < run.new || *place >= in_run.end) && old[*place].is_resent_as(turn);
        let place = match at.checked_sub(run.new).filter(|offset| *offset < run.length) {
            Some(offset) => Some(run.old + offset),
            None => unused.get_mut(&turn.key).and_then(|places| Some(places.remove(places.iter().position(fits)?))),
        };
        found[turn.index] = place.map(|place| old[place].index);
    }
    found
}

/// The system prompts, which may come with every call, and the rest.
fn turns(messages: &[Message]) -> (Vec<Turn<'_>>, Vec<Turn<'_>>) {
    let turns = messages.iter().enumerate().map(|(index, message)| Turn {
        index,
        message,
        key: (message.role, message.speaker.as_deref(), message.content.split_whitespace().collect()),
    });
    turns.partition(|turn| matches!(turn.message.role, Some(Role::System | Role::Developer)))
}

fn places<'a>(turns: &'a [Turn<'a>]) -> HashMap<&'a Key<'a>, Vec<usize>> {
    let mut places: HashMap<_, Vec<usize>> = HashMap::new();
    turns.iter().enumerate().for_each(|(place, turn)| places.entry(&turn.key).or_default().push(place));
    places
}

/// The longest that shows a resend, and of those the latest.
fn shared_run<'a>(old: &'a [Turn<'a>], new: &'a [Turn<'a>], places: &HashMap<&'a Key<'a>, Vec<usize>>) -> Option<Run> {
    let keys = |turns: &'a [Turn<'a>]| Vec::from_iter(turns.iter().map(|turn| &turn.key));
    let mut starts = vec![(0, 0)];
    starts.extend(overlaps(&keys(old), &keys(new)).iter().take(MOST_PLACES).map(|length| (old.len() - length, 0)));
    for (at, turn) in new.iter().enumerate() {
        let opens_run = |place: &&usize| **place == 0 || at == 0 || !old[**place - 1].is_resent_as(&new[at - 1]);
        let places = places.get(&turn.key).filter(|places| places.len() <= MOST_PLACES);
        starts.extend(places.into_iter().flatten().filter(opens_run).map(|place| (*place, at)));
    }
    let run = |(from, at): (usize, usize)| {
        let length = old[from..].iter().zip(&new[at..]).take_while(|(old, new)| old.is_resent_as(new)).count();
        Run { old: from, new: at, length }
    };
    let first_question = new.iter().position(Turn::is_users).unwrap_or(0);
    let last_question = old.iter().rposition(Turn::is_users);
    let shows_resend = |run: &Run| {
        let (opens, closes) = (run.new <= first_question, run.old + run.length == old.len());
        match run.length {
            0 => false,
            // A reply made anew, or an overlap of one.
            1 if opens => closes || Some(run.old) == last_question,
            1 => closes && new[run.new + 1..].iter().any(Turn::is_users),
            length => opens || closes || 2 * length >= new.len(),
        }
    };
    starts.into_iter().map(run).filter(shows_resend).max_by_key(|run| (run.length, run.old, std::cmp::Reverse(run.new)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Digits are system prompts, capitals the user's turns and small letters replies.
    fn new_part(stored: &str, incoming: &str) -> String {
        let message = |letter: char| {
            let role = match letter {
                '0'..='9' => Role::System,
                'A'..='Z' => Role::User,
                _ => Role::Assistant,
            };
            Message { role: Some(role), content: letter.into(), ..Message::default() }
        };
        let chat = |letters: &str| Vec::from_iter(letters.chars().map(message));
        let found = counterparts(&chat(stored), &chat(incoming));
        incoming.chars().zip(found).filter(|(_, found)| found.is_none()).map(|(letter, _)| letter).collect()
    }

    #[test]
    fn each_message_is_new_once() {
        for (stored, incoming, new) in [
            ("AaBb", "AaBbCc", "Cc"),
            ("Aa", "Az", "z"),
            ("AaBbz", "AaBzCc", "Cc"),
            ("AaBbCc", "AaXbCcDd", "XDd"),
            ("AaBbCcX", "AaXbCcDd", "Dd"),
            ("Aa", "XaBb", "XBb"),
            ("1Aa2Bb", "3AaBbCc", "3Cc"),
            ("1AaBbCc", "1bCcDd", "Dd"),
            ("AaBbCcDd", "Bb", ""),
            ("AaBbCcDd", "1AaB", "1"),
        ] {
            assert_eq!(new_part(stored, incoming), new, "{stored} then {incoming}");
        }
    }

    #[test]
    fn words_that_are_said_again_are_new() {
        for (stored, incoming, new) in [
            ("AaBb", "Ac", "Ac"),
            ("AaBa", "Ca", "Ca"),
            ("AaYk", "AaYkYk", "Yk"),
            ("AaYk", "YkYk", "Yk"),
            ("YkAaBb", "AaBbYk", "Yk"),
        ] {
            assert_eq!(new_part(stored, incoming), new, "{stored} then {incoming}");
        }
        assert_eq!(new_part(&"Y".repeat(500), &"Y".repeat(501)), "Y");
    }
}
