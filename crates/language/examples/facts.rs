//! Shows what text becomes. Each line of input is a container; tabs separate messages said a month apart.
//!
//! `printf 'I live in Leeds.\tI moved to Ghent.\n' | cargo run -p memory-language --example facts`

use memory_language::{Claim, Options, Role, Turn, Verdict, analyse, extract, judge};
use memory_time::Anchor;

fn main() -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        let mut claims: Vec<Claim> = Vec::new();
        for (month, text) in (0..).zip(line?.split('\t')) {
            let at = chrono::DateTime::UNIX_EPOCH + chrono::Months::new(56 * 12 + month) + chrono::Days::new(9);
            let anchor = Anchor { at, zone: chrono_tz::UTC, day_first: true };
            println!("> {text}");
            for statement in extract(&Turn { text, role: Role::User, speaker: None, anchor }, &[], &mut || ()) {
                let claim = analyse(&statement.content, None, anchor, statement.marker, &Options::default());
                print!("  {}. {:?}: {}", claims.len() + 1, statement.kind, statement.content);
                for (number, older) in (1..).zip(&claims) {
                    match judge(older, &claim) {
                        Verdict::Duplicate => print!(" [repeats {number}]"),
                        Verdict::Updates { reason } => print!(" [updates {number}: {reason}]"),
                        Verdict::Extends => print!(" [extends {number}]"),
                        Verdict::Unrelated => {}
                    }
                }
                println!();
                claims.push(claim);
            }
        }
        println!();
    }
    Ok(())
}
