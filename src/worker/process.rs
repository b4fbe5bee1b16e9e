//! A short-lived process that serves one lane of one database, so that it is never in the way of dropping that.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use memory_core::Result;

use crate::jobs::board::{self, NEVER};
use crate::jobs::{self, Lane, Runner};
use crate::pg::{self, LANES, Posting, export_worker};
use crate::{config, store};

/// After this long a worker gives its place to other databases.
const TURN: Duration = Duration::from_secs(10);
/// How long it waits for more work, which saves a steady trickle from starting a process each time.
const LINGER: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(20);
/// A job that is due and could not be claimed is locked by a writer, who will post again when it commits.
const LOCKED_DELAY_MICROS: i64 = 5_000_000;

export_worker!(mem_worker);

fn mem_worker(key: usize) {
    let Some(board) = pg::board() else { return };
    let (posting, lane) = (&board.databases[key / LANES], Lane::ALL[key % LANES]);
    let database = posting.database.load(SeqCst);
    if database == 0 {
        return;
    }
    let transactions = pg::connect_worker(Some(database.into()));
    match serve(&Runner::of_worker(&transactions, &super::DUTIES, lane), posting, lane) {
        Ok(()) => posting.left_in_order[lane as usize].store(true, SeqCst),
        Err(error) => pgrx::log!("memory worker stopped: {error}"),
    }
}

fn serve(runner: &Runner, posting: &Posting, lane: Lane) -> Result<()> {
    let due = &posting.due[lane as usize];
    let started = Instant::now();
    loop {
        due.store(NEVER, SeqCst);
        if config::is_paused() || !is_installed(runner) {
            return Ok(());
        }
        // A job that saw half of the tables would take the rest for gone.
        if runner.transaction(|db| Ok(store::jobs::is_being_restored(db)))? {
            board::post(lane, pg::clock().timestamp_micros() + LOCKED_DELAY_MICROS);
            return Ok(());
        }
        let has_worked = runner.round()?;
        let now = pg::clock().timestamp_micros();
        for other in Lane::ALL {
            match runner.transaction(|db| Ok(jobs::earliest(db, &[other])))?.map(|at| at.timestamp_micros()) {
                _ if other == lane && has_worked => board::post(lane, now),
                Some(at) if other == lane && at <= runner.round_began().timestamp_micros() => {
                    board::post(lane, now + LOCKED_DELAY_MICROS);
                }
                Some(at) => board::post(other, at),
                None => {}
            }
        }
        pg::report_activity(None);

        let idle_since = Instant::now();
        pg::nap(Duration::ZERO);
        while due.load(SeqCst) > pg::clock().timestamp_micros() {
            if idle_since.elapsed() > LINGER {
                return Ok(());
            }
            pg::nap(GLANCE);
            pg::poll();
        }
        if started.elapsed() > TURN {
            return Ok(());
        }
    }
}

/// False also while the extension is of another version than this library, and in a read-only database.
fn is_installed(runner: &Runner) -> bool {
    runner.transaction(|_| pg::check_schema().map(|()| !pg::is_read_only())).unwrap_or(false)
}
