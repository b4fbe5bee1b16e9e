//! One container's tables, as the ranking code reads them.

use std::collections::HashMap;

use memory_core::{Mode, Settings};
use memory_evolve::vitality::Vitals;
use memory_search::{Row as Candidate, Store};
use uuid::Uuid;

use super::asking::Asking;
use super::edges::edge_hit;
use super::encoding::Encoded;
use super::passage::Said;
use super::rivals::Rivals;
use super::versions::Versions;
use super::visible::{believed, filtered, found_memory, load, passes};
use super::{Found, Hit, Request};
use crate::pg::{self, Db};
use crate::store::{self, Belief, FoundEdge, LabelledChunk, Shown, Space};

pub struct ContainerStore<'a, 'r> {
    db: &'a Db,
    container: &'a str,
    request: &'a Request,
    pub asking: &'a Asking,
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
        asking: &'a Asking,
        query: &'a Encoded,
        settings: &'a Settings,
        rivals: Option<&'a mut Rivals<'r>>,
    ) -> Self {
        ContainerStore { db, container, request, asking, query, settings, rivals, seen: HashMap::new() }
    }

    pub fn take(&mut self, ranked: &memory_search::Hit) -> Option<Found> {
        let mut found = self.seen.remove(&ranked.ord)?;
        (found.hit.score, found.points) = (f64::from(ranked.score), ranked.points);
        found.signals.clone_from(&ranked.signals);
        Some(found)
    }

    fn is_overruled(&mut self, id: Uuid) -> bool {
        self.rivals.as_mut().is_some_and(|rivals| rivals.overrule(self.container, id))
    }

    fn memory(&mut self, shown: Shown, vitals: Vitals) -> Option<Candidate> {
        let (lens, Belief { id, ord, .. }) = (&self.request.lens, shown.belief);
        let state = believed(self.db, self.container, lens, &shown.belief).filter(|state| lens.shows(state))?;
        let shown = filtered(self.db, self.container, self.request.filter.as_ref(), shown)?;
        if self.is_overruled(id) {
            return None;
        }
        // A guess is never the newer of two answers.
        let said_at = if shown.is_inference { 0 } else { shown.last_said_at.timestamp() };
        let weight = vitals.search_weight(self.settings, self.now(), shown.is_inference);
        let found = found_memory(self.container, lens, &state, shown);
        let (text, weight) = (found.hit.content.clone(), weight + self.asking.favour(&found));
        self.seen.insert(ord, found);
        Some(Candidate { ord, text, hidden: Vec::new(), facts: Vec::new(), said_at, weight })
    }

    /// The time at which strength is measured.
    fn now(&self) -> memory_core::Time {
        self.request.lens.asked_at.max(pg::now())
    }

    fn edge(&mut self, edge: FoundEdge) -> Option<Candidate> {
        let (ord, weight) = (edge.ord, edge.vitals.search_weight(self.settings, self.now(), false));
        let hit = edge_hit(self.container, edge, &self.request.lens, self.now())?;
        if self.request.filter.as_ref().is_some_and(|filter| !filter.matches(&hit.metadata)) {
            return None;
        }
        let (text, said_at) = (hit.content.clone(), hit.said_at.timestamp());
        let id = hit.id;
        self.seen.insert(ord, Found::new(hit, vec![id]));
        Some(Candidate { ord, text, hidden: Vec::new(), facts: Vec::new(), said_at, weight })
    }

    fn chunk(&mut self, row: LabelledChunk, said: &mut HashMap<u32, Said>) -> Option<Candidate> {
        let (lens, LabelledChunk { chunk, custom_id, source, metadata }) = (&self.request.lens, row);
        let passes = self.request.filter.as_ref().is_none_or(|filter| filter.matches(&metadata));
        if !passes || !lens.shows_passage(chunk.said_at, chunk.created_at) {
            return None;
        }
        let said = said.remove(&chunk.ord).unwrap_or_default();
        let cut = said.mask(&chunk, lens)?;
        let text = store::shown(self.db, self.container, &chunk, &cut.text, None);
        if text.trim().is_empty() {
            return None;
        }
        let Said { facts, memories, weight, has_forgotten, .. } = said;
        let hit = Hit {
            container: self.container.to_owned(),
            id: chunk.id,
            hit: "chunk",
            content: text.trim().to_owned(),
            score: 0.0,
            source,
            document_id: Some(chunk.document),
            custom_id,
            message_id: chunk.message_id,
            said_at: chunk.said_at,
            event_at: None,
            is_latest: true,
            is_inference: false,
            is_forgotten: lens.include_forgotten && (has_forgotten || !chunk.forgotten.is_empty()),
            metadata,
            related: None,
            valid_from: None,
            valid_until: None,
        };
        let found = Found { weight, ..Found::new(hit, memories) };
        let (said_at, weight) = (chunk.said_at.timestamp(), 1.0 + self.asking.favour(&found));
        self.seen.insert(chunk.ord, found);
        Some(Candidate { ord: chunk.ord, text, hidden: cut.removed, facts, said_at, weight })
    }
}

impl Store for ContainerStore<'_, '_> {
    fn segments(&mut self, visit: &mut dyn FnMut(u32, &[u8])) {
        store::visit_segments(self.db, self.container, &mut |bytes| visit(0, bytes));
    }

    fn vectors(&mut self, ords: &[u32], visit: &mut dyn FnMut(u32, &[u8], &[u8])) {
        let space = Space { model: self.query.model, with_tokens: self.query.tokens.is_some() };
        store::visit_vectors(self.db, self.container, ords, space, visit);
    }

    fn rows(&mut self, ords: &[u32]) -> Vec<Candidate> {
        let (db, container) = (self.db, self.container);
        let mut rows = Vec::new();
        let mut chunks = ords.to_vec();
        if self.request.mode != Mode::Documents {
            for (shown, vitals) in store::search::memories(db, container, ords) {
                chunks.retain(|other| *other != shown.belief.ord);
                rows.extend(self.memory(shown, vitals));
            }
        }
        if self.request.mode != Mode::Memories && !chunks.is_empty() {
            let as_written = self.request.mode == Mode::Documents;
            let mut said =
                Said::load(db, container, &self.request.lens, as_written, &chunks, |id| self.is_overruled(id));
            let mut others = chunks.clone();
            for row in store::search::chunks(db, container, &chunks) {
                others.retain(|other| *other != row.chunk.ord);
                rows.extend(self.chunk(row, &mut said));
            }
            if self.request.mode == Mode::Hybrid && !others.is_empty() {
                let found = store::edges::searched(db, container, &others);
                rows.extend(found.into_iter().filter_map(|edge| self.edge(edge)));
            }
        }
        rows
    }

    fn eligible(&mut self) -> Vec<u32> {
        let (db, container, Request { lens, filter, mode, .. }) = (self.db, self.container, self.request);
        let mut ords = Vec::new();
        if *mode != Mode::Documents {
            for (belief, labels) in store::search::all_memories(db, container) {
                let is_shown = believed(db, container, lens, &belief).is_some_and(|state| lens.shows(&state));
                if is_shown && passes(db, container, filter.as_ref(), &labels) {
                    ords.push(belief.ord);
                }
            }
        }
        if *mode != Mode::Memories {
            let mut documents = store::search::all_documents(db, container);
            documents.retain(|(_, metadata)| filter.as_ref().is_none_or(|filter| filter.matches(metadata)));
            let documents: Vec<Uuid> = documents.into_iter().map(|(id, _)| id).collect();
            let chunks = store::search::chunks_of(db, container, &documents).into_iter();
            ords.extend(chunks.filter(|(_, said, created)| lens.shows_passage(*said, *created)).map(|(ord, ..)| ord));
        }
        if *mode == Mode::Hybrid {
            ords.extend(store::edges::ordinals(db, container));
        }
        ords
    }

    fn stand_in(&mut self, ord: u32) -> Option<Candidate> {
        let (db, container, lens) = (self.db, self.container, &self.request.lens);
        let hidden = self.asking.has_stand_ins.then(|| store::chains::at_ords(db, container, &[ord]))?.pop()?;
        let versions = Versions { db, container, lens };
        let is_past = self.asking.admits(&versions, &hidden);
        let successor = if is_past { None } else { Some(versions.successor(&hidden)?) };
        let shown = successor.as_ref().unwrap_or(&hidden);
        let (state, found) = load(db, container, self.request, shown.ord)?;
        if !is_past && (!lens.shows(&state) || self.is_overruled(found.hit.id)) {
            return None;
        }
        let (text, said_at) = (found.hit.content.clone(), shown.memory.summary.last_said_at.timestamp());
        self.seen.insert(ord, found);
        let (facts, hidden) = successor.map(|it| (it.ord, hidden.memory.summary.content)).into_iter().unzip();
        Some(Candidate { ord, text, hidden, facts, said_at, weight: 1.0 })
    }

    fn poll(&mut self) {
        pg::poll();
    }
}
