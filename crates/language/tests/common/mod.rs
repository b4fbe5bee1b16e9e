//! A container in miniature: extraction and the judge, folded over messages.
#![allow(dead_code, reason = "each test file uses its own part")]

use chrono::{DateTime, Months, Utc};
use memory_language::{Claim, Options, Role, Statement, Turn, Verdict, analyse, extract, judge};
use memory_time::Anchor;

/// Wednesday 11 March 2026, and the same day of later months.
pub fn month(offset: u32) -> Anchor {
    let at: DateTime<Utc> = "2026-03-11T10:00:00Z".parse().unwrap();
    Anchor { at: at + Months::new(offset), zone: chrono_tz::UTC, day_first: true }
}

pub fn user(text: &str) -> Turn<'_> {
    Turn { text, role: Role::User, speaker: None, anchor: month(0) }
}

pub fn assistant(text: &str) -> Turn<'_> {
    Turn { role: Role::Assistant, ..user(text) }
}

pub fn contents(turn: &Turn, earlier: &[Turn]) -> Vec<String> {
    extract(turn, earlier, &mut || ()).into_iter().map(|statement| statement.content).collect()
}

pub fn claim(content: &str, offset: u32) -> Claim {
    analyse(content, None, month(offset), false, &Options::default())
}

pub struct Memory {
    pub message: usize,
    pub statement: Statement,
    pub current: bool,
    claim: Claim,
}

/// The memories of messages said a month apart.
pub fn remember(messages: &[&str]) -> Vec<Memory> {
    let mut memories: Vec<Memory> = Vec::new();
    for (message, text) in messages.iter().enumerate() {
        let anchor = month(message as u32);
        for statement in extract(&Turn { anchor, ..user(text) }, &[], &mut || ()) {
            let claim = analyse(&statement.content, None, anchor, statement.marker, &Options::default());
            let mut current = true;
            for older in memories.iter_mut().filter(|older| older.current) {
                match judge(&older.claim, &claim) {
                    Verdict::Updates { .. } => older.current = false,
                    Verdict::Duplicate => current = false,
                    Verdict::Extends | Verdict::Unrelated => {}
                }
            }
            memories.push(Memory { message, statement, current, claim });
        }
    }
    memories
}

pub fn current(messages: &[&str]) -> Vec<String> {
    remember(messages).into_iter().filter(|memory| memory.current).map(|memory| memory.statement.content).collect()
}

/// The rows of the case files: verdict, first, second, a word of the first, a word of the second.
pub fn cases() -> Vec<[&'static str; 5]> {
    let files = [include_str!("../cases/everyday.tsv"), include_str!("../cases/varied.tsv")];
    let row = |line: &'static str| {
        let mut fields = line.split('\t');
        std::array::from_fn(|_| fields.next().unwrap_or(""))
    };
    files.iter().flat_map(|file| file.lines().skip(1)).map(row).collect()
}
