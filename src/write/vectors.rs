//! Vectors that arrive after their items: from an endpoint, or for a new model.

use std::collections::HashMap;

use half::f16;
use memory_core::Result;
use memory_search::{Codes, encode_tokens, recode_segment};

use super::Writer;
use crate::llm::Model;
use crate::pg::{self, Db, Row};
use crate::queries::{index, models as sql};
use crate::{model, stored};

/// An item that has no vector from some model.
pub struct Unembedded {
    pub ord: u32,
    pub text: String,
    /// A memory from a chunk is matched word by word through that chunk's codes.
    has_chunk: bool,
}

impl Unembedded {
    pub fn load(db: &Db, container: &str, model: i16, from: u32, most: usize) -> Vec<Unembedded> {
        let read =
            |row: &Row| Unembedded { ord: row.get(c"ord"), text: row.get(c"text"), has_chunk: row.get(c"has_chunk") };
        db.all(&sql::UNEMBEDDED, &[&container, &model, &from, &(most as i64)], read)
    }
}

/// The f16s of a halfvec, which starts with its length and two unused bytes.
pub fn halves(halfvec: &[u8]) -> &[u8] {
    halfvec.get(4..).unwrap_or_default()
}

/// The row's `embedding` column.
pub fn stored_vector(row: &Row) -> Option<Vec<f32>> {
    let widen = |half: &[u8; 2]| f16::from_ne_bytes(*half).to_f32();
    row.bytes(c"embedding", |bytes| {
        (!bytes.is_empty()).then(|| halves(bytes).as_chunks().0.iter().map(widen).collect())
    })
}

impl Writer<'_> {
    /// An empty container starts on the active model.
    pub(super) fn load_models(&mut self) {
        self.index.active = Model::active(self.db);
        if self.index.next_ord() == 0 {
            self.db.run(&sql::SWITCH_CONTAINER, &[&self.container, &self.index.active.id]);
        }
        self.index.own_model = Model::stored_for(self.db, self.container).id;
    }

    pub fn active_model(&self) -> &Model {
        &self.index.active
    }

    /// Stores the active model's `vectors`, or with `None` the built-in one's, for the items that still read the same.
    pub fn store_vectors(&mut self, items: &[Unembedded], vectors: Option<Vec<Vec<f32>>>) -> Result<()> {
        let (db, container, model) = (self.db, self.container, self.active_model());
        let Some(first) = items.first() else { return Ok(()) };
        let waiting = Unembedded::load(db, container, model.id, first.ord, items.len());
        let waiting: HashMap<u32, String> = waiting.into_iter().map(|item| (item.ord, item.text)).collect();
        let mut stored = Vec::new();
        for (at, item) in items.iter().enumerate().filter(|(_, item)| waiting.get(&item.ord) == Some(&item.text)) {
            let (vector, tokens) = match &vectors {
                Some(vectors) => (model.placed(&vectors[at]), Vec::new()),
                None => {
                    let embedding = model::embed(&item.text)?;
                    let tokens = if item.has_chunk { Vec::new() } else { encode_tokens(&item.text, &embedding) };
                    (embedding.vector, tokens)
                }
            };
            db.run(&index::INSERT_VECTOR, &[&container, &item.ord, &model.id, &vector, &tokens]);
            stored.push(item.ord);
        }
        if self.index.own_model == model.id { self.recode(&stored) } else { Ok(()) }
    }

    pub fn switch_model_if_ready(&mut self) -> Result<()> {
        let (db, container, model) = (self.db, self.container, self.active_model().id);
        if self.index.own_model == model || !Unembedded::load(db, container, model, 0, 1).is_empty() {
            return Ok(());
        }
        self.recode(&db.column::<u32>(&sql::EMBEDDED, &[&container, &model]))?;
        db.run(&sql::DELETE_OTHER_VECTORS, &[&container, &model]);
        db.run(&sql::SWITCH_CONTAINER, &[&container, &model]);
        self.index.own_model = model;
        Ok(())
    }

    /// Puts the codes of these items' vectors into their segments. `ords` ascend.
    fn recode(&self, mut ords: &[u32]) -> Result<()> {
        let (db, container, model) = (self.db, self.container, self.active_model().id);
        let read = |row: &Row| (row.get::<u32>(c"first_ord"), row.get::<Vec<u8>>(c"data"));
        while let Some((first, data)) =
            ords.last().and_then(|last| db.first(&index::SEGMENT_HOLDING, &[&container, last], read))
        {
            pg::poll();
            let (earlier, within) = ords.split_at(ords.partition_point(|ord| *ord < first));
            let mut codes = Codes::default();
            db.each(&sql::VECTORS, &[&container, &within, &model], |row| {
                codes.insert(row.get(c"ord"), model as u16, &stored_vector(row).unwrap_or_default());
            });
            db.run(
                &index::REWRITE_SEGMENT,
                &[&container, &first, &recode_segment(&data, &codes).map_err(stored::corrupt)?],
            );
            ords = earlier;
        }
        Ok(())
    }
}
