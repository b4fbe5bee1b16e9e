//! Telling the launcher when a database needs a worker. Only a hint: the queue itself is in tables.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;

use memory_core::Time;

use super::Lane;
use crate::pg::{self, LANES};

pub const NEVER: i64 = i64::MAX;

thread_local! {
    /// What to post if the transaction commits.
    static WANTED: Cell<[i64; LANES]> = const { Cell::new([NEVER; LANES]) };
}

/// Asks for a round in this database at `at`, once the current transaction has committed. Cheap enough for a trigger.
pub fn wake(lane: Lane, at: Time) {
    if pg::board().is_none() {
        return;
    }
    let mut wanted = WANTED.get();
    wanted[lane as usize] = wanted[lane as usize].min(at.timestamp_micros());
    WANTED.set(wanted);
    pg::at_transaction_end(|committed| {
        for (lane, due) in Lane::ALL.into_iter().zip(WANTED.replace([NEVER; LANES])) {
            if committed && due != NEVER {
                post(lane, due);
            }
        }
    });
}

pub fn post(lane: Lane, due: i64) {
    let Some(board) = pg::board() else { return };
    let database = pg::this_database().to_u32();
    let posting = board.databases.iter().find(|posting| posting.database.load(SeqCst) == database);
    // With no posting the database is new to the launcher, which visits it as soon as it looks.
    let is_news = posting.is_none_or(|posting| due < posting.due[lane as usize].fetch_min(due, SeqCst));
    let launcher = board.launcher.load(SeqCst);
    if is_news && launcher > 0 {
        pg::wake_process(launcher - 1);
    }
}
