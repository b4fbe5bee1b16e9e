//! Prints the statements of each line of the input, and the verdicts between them. Tabs part a line's messages, which
//! are a month apart, and `⏎` is a line break.

use std::error::Error;
use std::path::PathBuf;

use chrono::TimeDelta;
use memory_core::chain::Saying;
use memory_core::{Origin, Role, Settings, Time};
use memory_judge::Judge;
use memory_language::Turn;
use memory_read::{Models, read};

fn main() -> Result<(), Box<dyn Error>> {
    let models = Models::new(&PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder of the packed models")?));
    for line in std::io::stdin().lines() {
        let line = line?.replace('⏎', "\n");
        println!("{line:?}");
        let (mut at, mut earlier) = (Time::from(std::time::SystemTime::now()), Vec::new());
        let (mut judge, mut known) = (Judge::new(&Settings::default()), Vec::new());
        for message in line.split('\t') {
            let (role, text) =
                message.strip_prefix("assistant: ").map_or((Role::User, message), |text| (Role::Assistant, text));
            let turn = Turn { text, role: role.into(), speaker: None, anchor: judge.settings().anchor(at) };
            // Only an assistant's turn is taken to be part of the same chat.
            earlier.retain(|before: &Turn| before.role != turn.role);
            let (reading, mut said) = (read(&models, &turn, &earlier, &mut || ())?, Vec::new());
            for statement in reading.statements {
                let leaning = if statement.stands_alone { "" } else { ", leaning" };
                println!("  {} ({:?}, {:?}{leaning})", statement.content, statement.kind, statement.weight);
                let saying = Saying { role, ..Saying::new(statement, Origin::Extracted, at) };
                for older in &known {
                    let (older, newer) = (judge.saying(older), judge.saying(&saying));
                    let judgement = judge.compare(&models, &[(&older, &newer)], &mut || ())?.remove(0);
                    let relation =
                        if judgement.contests() { "Contests".to_owned() } else { format!("{:?}", judgement.relation) };
                    println!(
                        "      {relation} ({:.3}, {}): {}",
                        judgement.confidence, judgement.judged_by, older.content
                    );
                }
                said.push(saying);
            }
            reading.to_forget.iter().for_each(|statement| println!("  to forget: {}", statement.content));
            if reading.denies_last_turn {
                println!("  denies the turn before");
            }
            known.extend(said);
            earlier = vec![turn];
            at += TimeDelta::days(30);
        }
    }
    Ok(())
}
