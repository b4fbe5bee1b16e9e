//! The one lasting process. It connects to no database, and starts a worker wherever one is due.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::config;
use crate::jobs::Lane;
use crate::jobs::board::NEVER;
use crate::pg::{self, Board, Child, LANES, export_worker};

const SECOND: i64 = 1_000_000;

export_worker!(mem_launcher);

pub fn register() {
    pg::register_launcher(c"memory launcher", c"mem_launcher");
}

/// One lane of one database.
#[derive(Default)]
struct Seat {
    worker: Option<Child>,
    last_visit: i64,
    /// How many workers in a row have died here.
    deaths: u32,
}

fn mem_launcher(_: usize) {
    pg::connect_worker(None);
    let Some(board) = pg::board() else { return };
    board.launcher.store(pg::process_number() + 1, SeqCst);
    // Keyed by the posting's place times LANES plus the lane, which is also the worker's argument.
    let mut seats: HashMap<usize, Seat> = HashMap::new();
    loop {
        list_databases(board, &mut seats);
        let now = pg::clock().timestamp_micros();
        let next = start_due(board, &mut seats, now).min(now + naptime());
        if pg::nap(Duration::from_micros((next - now).max(0) as u64) + Duration::from_millis(1)) {
            // The reload may have ended a pause.
            seats.values_mut().for_each(|seat| seat.last_visit = 0);
        }
    }
}

fn naptime() -> i64 {
    config::worker_naptime() * SECOND
}

/// Gives each database a posting, and frees those of dropped ones.
fn list_databases(board: &Board, seats: &mut HashMap<usize, Seat>) {
    let mut unposted: HashSet<u32> = pg::databases().into_iter().map(|database| database.to_u32()).collect();
    for (place, posting) in board.databases.iter().enumerate() {
        let keys = place * LANES..(place + 1) * LANES;
        let database = posting.database.load(SeqCst);
        if unposted.remove(&database) {
            keys.for_each(|key| _ = seats.entry(key).or_default());
        } else if database != 0 {
            posting.database.store(0, SeqCst);
            keys.for_each(|key| _ = seats.remove(&key));
        }
    }
    let free = board.databases.iter().enumerate().filter(|(_, posting)| posting.database.load(SeqCst) == 0);
    for ((place, posting), database) in free.zip(unposted) {
        posting.due.iter().for_each(|due| due.store(NEVER, SeqCst));
        posting.database.store(database, SeqCst);
        seats.extend((0..LANES).map(|lane| (place * LANES + lane, Seat::default())));
    }
}

/// Starts the workers that have waited longest, and returns when to look again.
fn start_due(board: &Board, seats: &mut HashMap<usize, Seat>, now: i64) -> i64 {
    let mut running = [0; LANES];
    let mut waiting = Vec::new();
    for (&key, seat) in seats.iter_mut() {
        let (posting, lane) = (&board.databases[key / LANES], key % LANES);
        if seat.worker.take_if(|worker| worker.has_stopped()).is_some() {
            seat.last_visit = now;
            seat.deaths = if posting.left_in_order[lane].load(SeqCst) { 0 } else { seat.deaths + 1 };
        }
        let posted = posting.due[lane].load(SeqCst).max(seat.last_visit);
        match seat {
            Seat { worker: Some(_), .. } => running[lane] += 1,
            Seat { deaths: 1.., .. } => {
                waiting.push((seat.last_visit + (SECOND << (seat.deaths - 1).min(16)).min(naptime()), key));
            }
            // The local worker posts for the other lanes, so only it needs to come unasked.
            _ if lane == Lane::Local as usize => waiting.push((posted.min(seat.last_visit + naptime()), key)),
            _ => waiting.push((posted, key)),
        }
    }
    waiting.sort_unstable();
    for (due, key) in waiting {
        let lane = key % LANES;
        if due > now {
            return due;
        }
        if running[lane] >= config::max_workers() {
            continue;
        }
        board.databases[key / LANES].left_in_order[lane].store(false, SeqCst);
        let Some(worker) = Child::start(c"memory worker", c"mem_worker", key) else {
            return now + SECOND;
        };
        seats.entry(key).or_default().worker = Some(worker);
        running[lane] += 1;
    }
    NEVER
}
