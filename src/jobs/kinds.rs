//! Every kind of job, and the payloads that several share.

use memory_core::Json;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Job, Kind, Lane, enqueue};
use crate::pg::{self, Db};

pub static EVOLVE: Kind = local("evolve");
pub static EXPIRE: Kind = local("expire");
pub static ERASE: Kind = local("erase");
pub static TIDY: Kind = local("tidy");
pub static REINDEX: Kind = local("reindex");
pub static EMBED: Kind = network("embed");
pub static EXTRACT: Kind = network("extract");
pub static JUDGE: Kind = network("judge");
pub static INFER: Kind = network("infer");
pub static MERGE: Kind = network("merge");
pub static ALIAS: Kind = network("alias");
pub static SUMMARISE: Kind = network("summarise");

static KINDS: &[&Kind] =
    &[&EMBED, &EXTRACT, &JUDGE, &INFER, &MERGE, &ALIAS, &SUMMARISE, &REINDEX, &ERASE, &EVOLVE, &EXPIRE, &TIDY];

const fn local(name: &'static str) -> Kind {
    Kind { name, lane: Lane::Local, batch: 8, attempts: 5 }
}

const fn network(name: &'static str) -> Kind {
    Kind { name, lane: Lane::Network, batch: 64, attempts: 4 }
}

/// The names of the kinds in `lanes`.
pub fn kinds_in(lanes: &[Lane]) -> Vec<String> {
    KINDS.iter().filter(|kind| lanes.contains(&kind.lane)).map(|kind| kind.name.to_owned()).collect()
}

pub(super) fn kind_named(name: &str) -> Option<&'static Kind> {
    KINDS.iter().copied().find(|kind| kind.name == name)
}

/// The payload of a job that works through items in order: where to start.
#[derive(Deserialize, Serialize)]
pub struct Cursor {
    pub from: u32,
}

impl Cursor {
    pub fn queue(db: &Db, container: &str, kind: &Kind, subject: Option<Uuid>, from: u32) {
        enqueue(db, container, kind, subject, &Json::of(&Cursor { from }), pg::clock());
    }

    pub fn of(job: &Job) -> u32 {
        job.payload.parse::<Cursor>("payload").map_or(0, |cursor| cursor.from)
    }

    /// Of the jobs with one subject, the one that starts earliest covers the others, which are left to end as done.
    pub fn earliest(jobs: &[Job]) -> Vec<&Job> {
        let covers = |one: &Job, other: &Job| {
            (&one.container, one.subject) == (&other.container, other.subject)
                && (Cursor::of(one), one.id) < (Cursor::of(other), other.id)
        };
        jobs.iter().filter(|job| !jobs.iter().any(|other| covers(other, job))).collect()
    }
}

/// The payload of a `JUDGE` job.
#[derive(Deserialize, Serialize)]
pub struct Judged {
    pub memory: Uuid,
}
