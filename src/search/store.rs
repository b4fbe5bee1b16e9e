//! One container's tables, as the ranking code reads them.

use std::collections::HashMap;

use memory_core::{Mode, Settings};
use memory_search::{Row as Candidate, Store};
use uuid::Uuid;

use super::encoding::Encoded;
use super::passage::Said;
use super::rivals::Rivals;
use super::visible::{believed, memory_hit, passes};
use super::{Found, Hit, Request};
use crate::graph::SearchedEdge;
use crate::pg::{self, Db, Row};
use crate::queries::edges;
use crate::queries::search as sql;
use crate::write::halves;
use crate::{evolve, stored};

pub struct ContainerStore<'a, 'r> {
    db: &'a Db,
    container: &'a str,
    request: &'a Request,
    query: &'a Encoded,
    settings: &'a Settings,
    rivals: Option<&'a mut Rivals<'r>>,
    /// Every row handed to the ranking so far, without its score.
    seen: HashMap<u32, Found>,
}

impl<'a, 'r> ContainerStore<'a, 'r> {
    pub fn new(
        db: &'a Db,
        container: &'a str,
        request: &'a Request,
        query: &'a Encoded,
        settings: &'a Settings,
        rivals: Option<&'a mut Rivals<'r>>,
    ) -> Self {
        ContainerStore { db, container, request, query, settings, rivals, seen: HashMap::new() }
    }

    pub fn take(&mut self, ranked: &memory_search::Hit) -> Option<Found> {
        let mut found = self.seen.remove(&ranked.ord)?;
        found.hit.score = f64::from(ranked.score);
        found.signals.clone_from(&ranked.signals);
        Some(found)
    }

    fn is_overruled(&mut self, id: Uuid) -> bool {
        self.rivals.as_mut().is_some_and(|rivals| rivals.overrule(self.container, id))
    }

    fn memory(&mut self, row: &Row) -> Option<Candidate> {
        let (lens, id) = (&self.request.lens, row.get(c"id"));
        let state = believed(self.db, self.container, lens, row).filter(|state| lens.shows(state))?;
        if !passes(self.db, self.container, self.request.filter.as_ref(), row) || self.is_overruled(id) {
            return None;
        }
        let hit = memory_hit(self.container, lens, &state, row);
        let (ord, text) = (row.get(c"ord"), hit.content.clone());
        self.seen.insert(ord, Found { hit, memories: vec![id], signals: Vec::new() });
        // A guess is never the newer of two answers.
        let is_inference = row.get(c"is_inference");
        let said_at = if is_inference { 0 } else { row.get::<memory_core::Time>(c"last_said_at").timestamp() };
        let weight = evolve::vitals(row).search_weight(self.settings, self.now(), is_inference);
        Some(Candidate { ord, text, hidden: Vec::new(), facts: Vec::new(), said_at, weight })
    }

    /// The time at which strength is measured.
    fn now(&self) -> memory_core::Time {
        self.request.lens.asked_at.max(pg::now())
    }

    fn edge(&mut self, SearchedEdge { ord, hit, weight }: SearchedEdge) -> Option<Candidate> {
        if self.request.filter.as_ref().is_some_and(|filter| !filter.matches(&hit.metadata)) {
            return None;
        }
        let (text, said_at) = (hit.content.clone(), hit.said_at.timestamp());
        self.seen.insert(ord, Found { memories: vec![hit.id], hit, signals: Vec::new() });
        Some(Candidate { ord, text, hidden: Vec::new(), facts: Vec::new(), said_at, weight })
    }

    fn chunk(&mut self, row: &Row, said: &mut HashMap<u32, Said>) -> Option<Candidate> {
        let (lens, chunk, metadata) = (&self.request.lens, stored::chunk(row), row.get(c"metadata"));
        let passes = self.request.filter.as_ref().is_none_or(|filter| filter.matches(&metadata));
        if !passes || !lens.shows_passage(chunk.said_at, chunk.created_at) {
            return None;
        }
        let said = said.remove(&chunk.ord).unwrap_or_default();
        let cut = said.mask(&chunk, lens)?;
        let Said { facts, memories, has_forgotten, .. } = said;
        let hit = Hit {
            container: self.container.to_owned(),
            id: chunk.id,
            hit: "chunk",
            content: cut.text.trim().to_owned(),
            score: 0.0,
            source: row.get(c"source"),
            document_id: Some(chunk.document),
            custom_id: row.get(c"custom_id"),
            message_id: chunk.message_id,
            said_at: chunk.said_at,
            event_at: None,
            is_latest: true,
            is_inference: false,
            is_forgotten: lens.include_forgotten && (has_forgotten || !chunk.forgotten.is_empty()),
            metadata,
            related: None,
        };
        self.seen.insert(chunk.ord, Found { hit, memories, signals: Vec::new() });
        let said_at = chunk.said_at.timestamp();
        Some(Candidate { ord: chunk.ord, text: cut.text, hidden: cut.removed, facts, said_at, weight: 1.0 })
    }
}

impl Store for ContainerStore<'_, '_> {
    fn segments(&mut self, visit: &mut dyn FnMut(&[u8])) {
        self.db.each(&sql::SEGMENTS, &[&self.container], |row| row.bytes(c"data", &mut *visit));
    }

    fn vectors(&mut self, ords: &[u32], visit: &mut dyn FnMut(u32, &[u8], &[u8])) {
        self.db.each(
            &sql::VECTORS,
            &[&self.container, &ords, &self.query.model, &self.query.tokens.is_some()],
            |row| {
                row.bytes(c"embedding", |vector| {
                    row.bytes(c"tokens", |tokens| visit(row.get(c"ord"), halves(vector), tokens));
                });
            },
        );
    }

    fn rows(&mut self, ords: &[u32]) -> Vec<Candidate> {
        let (db, container) = (self.db, self.container);
        let mut rows = Vec::new();
        let mut chunks = ords.to_vec();
        if self.request.mode != Mode::Documents {
            db.each(&sql::MEMORIES, &[&container, &ords], |row| {
                let ord: u32 = row.get(c"ord");
                chunks.retain(|other| *other != ord);
                rows.extend(self.memory(row));
            });
        }
        if self.request.mode != Mode::Memories && !chunks.is_empty() {
            let mut said = Said::load(db, container, self.request, &chunks, |id| self.is_overruled(id));
            let mut others = chunks.clone();
            db.each(&sql::CHUNKS, &[&container, &chunks], |row| {
                let ord: u32 = row.get(c"ord");
                others.retain(|other| *other != ord);
                rows.extend(self.chunk(row, &mut said));
            });
            if self.request.mode == Mode::Hybrid && !others.is_empty() {
                let found = SearchedEdge::load(db, container, &others, &self.request.lens, self.settings, self.now());
                rows.extend(found.into_iter().filter_map(|edge| self.edge(edge)));
            }
        }
        rows
    }

    fn eligible(&mut self) -> Vec<u32> {
        let (db, container, Request { lens, filter, mode, .. }) = (self.db, self.container, self.request);
        let mut ords = Vec::new();
        if *mode != Mode::Documents {
            db.each(&sql::ALL_MEMORIES, &[&container], |row| {
                let is_shown = believed(db, container, lens, row).is_some_and(|state| lens.shows(&state));
                if is_shown && passes(db, container, filter.as_ref(), row) {
                    ords.push(row.get(c"ord"));
                }
            });
        }
        if *mode != Mode::Memories {
            let mut documents: Vec<Uuid> = Vec::new();
            db.each(&sql::ALL_DOCUMENTS, &[&container], |row| {
                if filter.as_ref().is_none_or(|filter| filter.matches(&row.get(c"metadata"))) {
                    documents.push(row.get(c"id"));
                }
            });
            db.each(&sql::CHUNKS_OF, &[&container, &documents], |row| {
                if lens.shows_passage(row.get(c"said_at"), row.get(c"created_at")) {
                    ords.push(row.get(c"ord"));
                }
            });
        }
        if *mode == Mode::Hybrid {
            ords.extend(db.column::<u32>(&edges::ORDINALS, &[&container]));
        }
        ords
    }

    fn poll(&mut self) {
        pg::poll();
    }
}
