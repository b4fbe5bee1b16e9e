//! A search under a prefix. The containers' indexes are laid end to end and ranked as one, so a word that few of them
//! hold counts as rare, and only the containers of the best items are asked for rows.

use std::cell::OnceCell;
use std::collections::HashMap;

use memory_core::{Access, Result, Settings, limits};
use memory_search::{Row, Store};

use super::container::ContainerStore;
use super::encoding::{Encoded, Encodings};
use super::{Asking, Found, Request, best_of, ranked, usage};
use crate::access;
use crate::endpoints::{self, Model};
use crate::pg::{self, Db};
use crate::store::{self, Listed, Space};

/// Containers with more ordinals than this between them are ranked in several groups, which bounds the memory in use.
const GROUP_ORDINALS: u32 = 2_000_000;
/// Room for what a container gains while it is being read, which on Citus the next statement would see.
const SPARE_ORDINALS: u32 = 256;

/// The hits, best first. No container overrules another.
pub fn search_across(db: &Db, request: &Request) -> Result<Vec<Found>> {
    limits::query(&request.query)?;
    request.check()?;
    let mut containers = access::reached(db, &request.container)?;
    for other in &request.also {
        access::container(db, other, Access::Read)?;
        containers.extend(store::containers::between(db, other, other));
    }
    containers.sort_by(|one, other| (one.model, &one.container).cmp(&(other.model, &other.container)));
    containers.dedup_by(|one, other| one.container == other.container);

    let settings = access::shared_settings(db, &request.container)?;
    let mut encodings = Encodings::new(db, request, &settings)?;
    let texts = endpoints::reads::wordings(db, &request.container, &settings, &request.query, request.rewrite)?;
    let (asking, mut found) = (Asking::of(request, &settings), Vec::new());
    for members in groups(containers) {
        let model = Model::of(db, &members[0].name, &settings);
        for text in &texts {
            let encoded = encodings.of(db, &model, text)?;
            let mut union = Union { db, request, asking: &asking, encoded, members: &members, stores: HashMap::new() };
            let hits = ranked(&mut union, request, asking.depth(request.k), &settings, text, encoded)?;
            found.extend(hits.iter().filter_map(|hit| union.take(hit)));
        }
    }

    let mut by_container: Vec<(String, Vec<Found>)> = Vec::new();
    for row in found {
        match by_container.iter_mut().find(|(container, _)| *container == row.hit.container) {
            Some((_, rows)) => rows.push(row),
            None => by_container.push((row.hit.container.clone(), vec![row])),
        }
    }
    by_container.iter_mut().for_each(|(container, rows)| asking.order(db, container, request, rows));
    let found = best_of(db, request, by_container.into_iter().flat_map(|(_, rows)| rows).collect());
    usage::record_read_across(db, request, &found)?;
    Ok(found)
}

struct Member {
    name: String,
    /// Its ordinals, as the ranking sees them.
    span: std::ops::Range<u32>,
    settings: OnceCell<Settings>,
}

impl Member {
    fn renumbered(&self, row: Row) -> Row {
        let facts =
            row.facts.iter().map(|fact| self.span.start + fact).filter(|fact| self.span.contains(fact)).collect();
        Row { ord: self.span.start + row.ord, facts, ..row }
    }
}

/// Each group has one embedding model.
fn groups(containers: Vec<Listed>) -> Vec<Vec<Member>> {
    let mut groups: Vec<Vec<Member>> = Vec::new();
    let (mut last_model, mut end) = (None, 0);
    for Listed { container, model, ordinals } in containers {
        if last_model.replace(model) != Some(model) || end > GROUP_ORDINALS {
            groups.push(Vec::new());
            end = 0;
        }
        let span = end..end + ordinals + SPARE_ORDINALS;
        end = span.end;
        let last = groups.len() - 1;
        groups[last].push(Member { name: container, span, settings: OnceCell::new() });
    }
    groups
}

struct Union<'a> {
    db: &'a Db,
    request: &'a Request,
    asking: &'a Asking,
    encoded: &'a Encoded,
    members: &'a [Member],
    /// By the member's place.
    stores: HashMap<usize, ContainerStore<'a, 'a>>,
}

impl<'a> Union<'a> {
    fn place_of(&self, ord: u32) -> usize {
        self.members.partition_point(|member| member.span.end <= ord)
    }

    /// For each member that has some of `ords`, its place and its own numbers for them.
    fn split(&self, ords: &[u32]) -> Vec<(usize, Vec<u32>)> {
        let mut ords: Vec<(usize, u32)> = ords.iter().map(|ord| (self.place_of(*ord), *ord)).collect();
        ords.sort_unstable();
        let own = |(place, ord): &(usize, u32)| ord - self.members[*place].span.start;
        ords.chunk_by(|one, next| one.0 == next.0).map(|run| (run[0].0, run.iter().map(own).collect())).collect()
    }

    fn store(&mut self, place: usize) -> &mut ContainerStore<'a, 'a> {
        let Union { db, request, asking, encoded, members, .. } = *self;
        self.stores.entry(place).or_insert_with(|| {
            let Member { name, settings, .. } = &members[place];
            let settings = settings.get_or_init(|| access::settings(db, name).unwrap_or_else(|error| pg::raise(error)));
            ContainerStore::new(db, name, request, asking, encoded, settings, None)
        })
    }

    fn take(&mut self, hit: &memory_search::Hit) -> Option<Found> {
        let place = self.place_of(hit.ord);
        let own = memory_search::Hit { ord: hit.ord - self.members[place].span.start, ..hit.clone() };
        self.store(place).take(&own)
    }
}

impl Store for Union<'_> {
    fn segments(&mut self, visit: &mut dyn FnMut(u32, &[u8])) {
        let names: Vec<String> = self.members.iter().map(|member| member.name.clone()).collect();
        let mut place = 0;
        store::visit_segments_of(self.db, &names, |name, last_ord, bytes| {
            if names[place].as_bytes() != name {
                place = names.partition_point(|other| other.as_bytes() < name);
            }
            let span = &self.members[place].span;
            if (last_ord as usize) < span.len() {
                visit(span.start, bytes);
            }
        });
    }

    fn vectors(&mut self, ords: &[u32], visit: &mut dyn FnMut(u32, &[u8], &[u8])) {
        for (place, ords) in self.split(ords) {
            let Member { name, span, .. } = &self.members[place];
            let space = Space { model: self.encoded.model, with_tokens: self.encoded.tokens.is_some() };
            store::visit_vectors(self.db, name, &ords, space, |ord, vector, tokens| {
                visit(span.start + ord, vector, tokens);
            });
        }
    }

    fn rows(&mut self, ords: &[u32]) -> Vec<Row> {
        let mut rows = Vec::new();
        for (place, ords) in self.split(ords) {
            let own = self.store(place).rows(&ords);
            rows.extend(own.into_iter().map(|row| self.members[place].renumbered(row)));
        }
        rows
    }

    fn stand_in(&mut self, ord: u32) -> Option<Row> {
        let (place, members) = (self.place_of(ord), self.members);
        self.store(place).stand_in(ord - members[place].span.start).map(|row| members[place].renumbered(row))
    }

    fn eligible(&mut self) -> Vec<u32> {
        let mut ords = Vec::new();
        for (place, Member { span, .. }) in self.members.iter().enumerate() {
            let own = self.store(place).eligible();
            ords.extend(own.into_iter().map(|ord| span.start + ord).filter(|ord| span.contains(ord)));
        }
        ords
    }

    fn poll(&mut self) {
        pg::poll();
    }
}
