//! Vectors that arrive after their items: from an endpoint, or for a new model.

use std::collections::HashMap;

use memory_core::Result;
use memory_read::Language;
use memory_search::{Codes, encode_tokens, recode_segment};

use super::Writer;
use crate::endpoints::Model;
use crate::jobs::schedule;
use crate::store::{self, Unembedded};
use crate::{model, pg};

/// An empty container starts on the active model.
pub(super) fn load_models(writer: &mut Writer) {
    writer.index.active = Model::active(writer.db);
    if writer.index.next_ord() == 0 {
        store::models::switch_container(writer.db, writer.container, writer.index.active.id);
    }
    writer.index.own_model = Model::stored_for(writer.db, writer.container).id;
}

/// Stores the active model's `vectors`, or with `None` the built-in one's, for the items that still read the same.
pub fn store_vectors(writer: &mut Writer, items: &[Unembedded], vectors: Option<Vec<Vec<f32>>>) -> Result<()> {
    let (db, container, model) = (writer.db, writer.container, &writer.index.active);
    let Some(first) = items.first() else { return Ok(()) };
    let waiting = store::models::unembedded(db, container, model.id, first.ord, items.len() as i64);
    let waiting: HashMap<u32, String> = waiting.into_iter().map(|item| (item.ord, item.text)).collect();
    let mut stored = Vec::new();
    for (at, item) in items.iter().enumerate().filter(|(_, item)| waiting.get(&item.ord) == Some(&item.text)) {
        let (vector, tokens) = match &vectors {
            Some(vectors) => (model.placed(&vectors[at]), Vec::new()),
            None => {
                let text = memory_input::layout::shown(&item.text, None);
                let embedding = model::embed(&text)?;
                let tokens = if item.has_chunk { Vec::new() } else { encode_tokens(&text, &embedding) };
                (embedding.vector, tokens)
            }
        };
        store::index::insert_vector(db, container, item.ord, model.id, &vector, &tokens);
        stored.push(item.ord);
    }
    if writer.index.own_model == model.id { recode(writer, &stored) } else { Ok(()) }
}

/// Text in another language may have a vector from the English model, which says little about it. A job makes another.
pub(super) fn renew_foreign_vectors(
    writer: &Writer,
    first: u32,
    last: u32,
    texts: &HashMap<u32, String>,
) -> Result<()> {
    let mut foreign = Vec::new();
    for ord in store::models::not_given(writer.db, writer.container, model::ID, first, last) {
        pg::poll();
        if texts.get(&ord).map(|text| model::language_of(text)).transpose()? == Some(Language::Other) {
            foreign.push(ord);
        }
    }
    if !foreign.is_empty() {
        store::index::delete_vectors(writer.db, writer.container, &foreign);
        schedule::embedding(writer.db, writer.container, first);
    }
    Ok(())
}

pub fn switch_model_if_ready(writer: &mut Writer) -> Result<()> {
    let (db, container, model) = (writer.db, writer.container, writer.index.active.id);
    if writer.index.own_model == model || !store::models::unembedded(db, container, model, 0, 1).is_empty() {
        return Ok(());
    }
    recode(writer, &store::models::embedded(db, container, model))?;
    store::models::delete_other_vectors(db, container, model);
    store::models::switch_container(db, container, model);
    writer.index.own_model = model;
    Ok(())
}

/// Puts the codes of these items' vectors into their segments. `ords` ascend.
fn recode(writer: &Writer, mut ords: &[u32]) -> Result<()> {
    let (db, container, model) = (writer.db, writer.container, writer.index.active.id);

    while let Some((first, data)) = ords.last().and_then(|last| store::index::segment_holding(db, container, *last)) {
        pg::poll();
        let (earlier, within) = ords.split_at(ords.partition_point(|ord| *ord < first));
        let mut codes = Codes::default();
        for (ord, vector) in store::models::vectors(db, container, within, model) {
            codes.insert(ord, model as u16, &vector.0.unwrap_or_default());
        }
        store::index::rewrite_segment(db, container, first, &recode_segment(&data, &codes).map_err(store::corrupt)?);
        ords = earlier;
    }
    Ok(())
}
