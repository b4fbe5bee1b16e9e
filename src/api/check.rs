use std::collections::BTreeSet;

use memory_core::chain::is_one_chain;
use memory_core::{Access, Result};

use crate::access::{self, Readable};
use crate::pg::{self, Args, Db, export, record};
use crate::store;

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
                let mut all: Vec<String> = store::check::containers(db);
                all.retain(|container| readable.covers(container) && pg::in_scope(container));
                all
            }
        };
        let mut violations = Vec::new();
        for container in containers {
            let mut report = |invariant: &str, subject: String| {
                violations.push(Violation { container: container.clone(), invariant: invariant.to_owned(), subject });
            };
            store::check::rows(db, &container).into_iter().for_each(|(invariant, subject)| report(&invariant, subject));
            for chain in store::check::places(db, &container).chunk_by(|a, b| a.root == b.root) {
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
    for (first, last, data) in store::check::segments(db, container) {
        match memory_search::segment_ords(&data) {
            Ok(ords) if first >= next && ords.iter().all(|ord| (first..=last).contains(ord)) => indexed.extend(ords),
            _ => report("a segment is readable and holds only its own range", first.to_string()),
        }
        next = last + 1;
    }

    let mut items = BTreeSet::new();
    for ord in store::check::items(db, container) {
        if !items.insert(ord) {
            report("an ordinal names one item", ord.to_string());
        }
    }
    let embedded: BTreeSet<u32> = store::check::vectors(db, container).into_iter().collect();
    items.symmetric_difference(&indexed).for_each(|ord| report("the index agrees with the rows", ord.to_string()));
    let first_awaited = store::models::first_awaited(db, container).unwrap_or(u32::MAX);
    let unembedded = items.difference(&embedded).filter(|ord| **ord < first_awaited);
    unembedded
        .chain(embedded.difference(&items))
        .for_each(|ord| report("vectors agree with the rows", ord.to_string()));
}
