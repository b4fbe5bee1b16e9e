//! Times the first call, which builds the word table, and then `date_statement` on each line of a file (best of 20).

use std::hint::black_box;
use std::time::Instant;

use chrono::DateTime;
use memory_time::{Anchor, Tense, date_statement};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: speed FILE")?)?;
    let anchor = Anchor { at: DateTime::UNIX_EPOCH, zone: chrono_tz::Europe::London, day_first: false };
    let time = |lines: &[&str]| {
        let start = Instant::now();
        lines.iter().for_each(|line| drop(black_box(date_statement(line, anchor, Tense::Unknown))));
        start.elapsed() / lines.len().max(1) as u32
    };
    println!("first call: {:?}", time(&["today"]));
    let lines: Vec<_> = text.lines().collect();
    println!("per line: {:?}", (0..20).map(|_| time(&lines)).min().unwrap_or_default());
    Ok(())
}
