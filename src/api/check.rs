use std::collections::BTreeSet;

use memory_core::chain::is_one_chain;
use memory_core::{Access, Result};

use crate::access::{self, Readable};
use crate::pg::{Args, Db, export, record};
use crate::queries::check as sql;
use crate::stored;

export!(Reads: mem_check);

record! {
    /// `memory.violation`
    struct Violation { container: String, invariant: String, subject: String }
}

fn mem_check(args: &Args) -> Result<Vec<Violation>> {
    args.no_options()?;
    let chosen: Option<String> = args.get("container")?;
    Db::read(|db| {
        let containers = match chosen {
            Some(container) => access::container(db, &container, Access::Read).map(|_| vec![container])?,
            None => {
                let readable = Readable::load(db);
                let mut all: Vec<String> = db.column(&sql::CONTAINERS, &[]);
                all.retain(|container| readable.covers(container) && access::in_scope(container));
                all
            }
        };
        let mut violations = Vec::new();
        for container in containers {
            let mut report = |invariant: &str, subject: String| {
                violations.push(Violation { container: container.clone(), invariant: invariant.to_owned(), subject });
            };
            db.each(&sql::ROWS, &[&container], |row| report(&row.get::<String>(c"invariant"), row.get(c"subject")));
            for chain in db.all(&sql::PLACES, &[&container], stored::place).chunk_by(|a, b| a.root == b.root) {
                if !is_one_chain(chain) {
                    report("a chain's versions are linked and numbered in order", chain[0].root.to_string());
                }
            }
            check_index(db, &container, &mut report);
        }
        Ok(violations)
    })
}

fn check_index(db: &Db, container: &str, report: &mut impl FnMut(&str, String)) {
    let mut indexed = BTreeSet::new();
    let mut next = 0;
    db.each(&sql::SEGMENTS, &[&container], |row| {
        let (first, last): (u32, u32) = (row.get(c"first_ord"), row.get(c"last_ord"));
        match row.bytes(c"data", memory_search::segment_ords) {
            Ok(ords) if first >= next && ords.iter().all(|ord| (first..=last).contains(ord)) => indexed.extend(ords),
            _ => report("a segment is readable and holds only its own range", first.to_string()),
        }
        next = last + 1;
    });

    let mut items = BTreeSet::new();
    for ord in db.column::<u32>(&sql::ITEMS, &[&container]) {
        if !items.insert(ord) {
            report("an ordinal names one item", ord.to_string());
        }
    }
    let embedded: BTreeSet<u32> = db.column(&sql::VECTORS, &[&container]).into_iter().collect();
    items.symmetric_difference(&indexed).for_each(|ord| report("the index agrees with the rows", ord.to_string()));
    let first_awaited = db.value::<u32>(&crate::queries::models::FIRST_AWAITED, &[&container]).unwrap_or(u32::MAX);
    let unembedded = items.difference(&embedded).filter(|ord| **ord < first_awaited);
    unembedded
        .chain(embedded.difference(&items))
        .for_each(|ord| report("vectors agree with the rows", ord.to_string()));
}
