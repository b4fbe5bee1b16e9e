//! Embedding new items and keeping a container's index segments.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use memory_core::chain::Saying;
use memory_core::{Result, Time};
use memory_input::layout::opens_table;
use memory_search::{
    Entry, ItemKind, MemoryCodes, SharedWords, build_segment, encode_tokens, merge_segments, reindex_segment,
    segment_ords,
};

use super::Writer;
use super::vectors::renew_foreign_vectors;
use crate::endpoints::Model;
use crate::jobs::schedule;
use crate::store::{self, Chunk, StoredMemory};
use crate::{model, pg};

/// When the ordinals pass a multiple of the first number, the segments since the last multiple of the second become
/// one. So a write stores little, and a search reads one row for each 4,096 items and usually three or four more.
const MERGES: [(u32, u32); 3] = [(512, 4096), (64, 512), (8, 64)];
/// Token vectors are large, and bigger batches are no faster.
const EMBEDDING_BATCH: usize = 16;
const MOST_PENDING: usize = 64;
const MOST_COMPUTED: usize = 1024;

/// Something to make searchable.
pub struct Item {
    pub kind: ItemKind,
    pub text: String,
    /// Given when the text need not be embedded.
    pub encoding: Option<Encoding>,
    pub place: Option<ChunkPlace>,
    pub speaker: Option<String>,
    pub assistant: bool,
    pub said_at: Time,
    pub event: Option<(Time, Time)>,
}

/// Where a chunk, or the chunk that a memory came from, stands.
#[derive(Clone, Copy)]
pub struct ChunkPlace {
    pub ord: u32,
    pub document_number: u32,
    pub turn: u32,
}

#[derive(Clone)]
pub struct Encoding {
    pub model: i16,
    pub vector: Vec<f32>,
    pub tokens: Vec<u8>,
}

/// Changes to the index that are not stored yet.
pub struct Pending {
    first_ord: u32,
    next_ord: u32,
    added: Vec<(u32, Item)>,
    removed: BTreeSet<u32>,
    /// The chunk that is being ingested, which saves its memories a query.
    pub passage: Option<ChunkPlace>,
    /// Of the memories in stored segments, from the first lookup by meaning on.
    codes: Option<MemoryCodes>,
    /// See `built_in_vectors`.
    computed: HashMap<u32, Vec<f32>>,
    embeds_in_job: bool,
    /// The last chunk that named a table's columns, which saves each chunk of its rows a query.
    table: Option<Chunk>,
    /// The model that the container is searched with, and the one that it is on or moving to.
    pub own_model: i16,
    pub active: Model,
}

impl Pending {
    /// A caller's own vector.
    pub fn supplied(&self, vector: &[f32]) -> Result<Encoding> {
        Ok(Encoding { model: self.active.id, vector: self.active.supplied(vector)?, tokens: Vec::new() })
    }

    pub fn new(next_ord: u32) -> Pending {
        let (added, removed) = Default::default();
        Pending {
            first_ord: next_ord,
            next_ord,
            added,
            removed,
            passage: None,
            codes: None,
            computed: HashMap::new(),
            embeds_in_job: false,
            table: None,
            own_model: model::ID,
            active: Model::default(),
        }
    }

    /// For all that is added without a vector from now on. It can be found by its words meanwhile.
    pub(super) fn leave_embedding_to_a_job(&mut self) {
        self.embeds_in_job = true;
    }

    /// The ordinal that the next item will get.
    pub fn next_ord(&self) -> u32 {
        self.next_ord
    }
}

/// Returns the item's ordinal.
pub fn index_item(writer: &mut Writer, mut item: Item) -> Result<u32> {
    if !item.assistant && item.kind != ItemKind::Edge {
        item.speaker = writer.settings().speaker(item.speaker.as_deref()).map(String::from);
    }
    let ord = writer.index.next_ord;
    writer.index.next_ord += 1;
    writer.index.added.push((ord, item));
    if writer.index.added.len() == MOST_PENDING {
        store_added(writer)?;
    }
    Ok(ord)
}

/// Takes away an item's vector and every trace of it in its segment.
pub fn unindex(writer: &mut Writer, ord: u32) {
    if ord >= writer.index.first_ord {
        writer.index.added.retain(|(pending, _)| *pending != ord);
    } else {
        writer.index.removed.insert(ord);
    }
}

pub(super) fn flush_index(writer: &mut Writer) -> Result<()> {
    store_added(writer)?;
    store_removed(writer)
}

pub(super) fn chunk_place(writer: &Writer, chunk: u32) -> Option<ChunkPlace> {
    writer.index.passage.filter(|passage| passage.ord == chunk).or_else(|| {
        let (document_number, turn) = store::index::passage(writer.db, writer.container, chunk)?;
        Some(ChunkPlace { ord: chunk, document_number, turn })
    })
}

/// A saying's vector from the built-in model.
pub(super) fn encode(saying: &Saying) -> Result<Encoding> {
    let embedding = model::embed(&saying.content)?;
    let tokens = if saying.span.is_some() { Vec::new() } else { encode_tokens(&saying.content, &embedding) };
    Ok(Encoding { model: model::ID, vector: embedding.vector, tokens })
}

/// The memories that seem nearest to `vector`: up to `most` stored ones, and as many of those that are pending.
pub(super) fn near_ords(writer: &mut Writer, vector: &[f32], most: usize, least: f32) -> Result<Vec<u32>> {
    if writer.index.codes.is_none() {
        let (mut codes, mut outcome) = (MemoryCodes::new(writer.index.own_model as u16, vector.len()), Ok(()));
        store::visit_segments(writer.db, writer.container, &mut |bytes| {
            outcome = outcome.and(codes.add_segment(bytes))
        });
        outcome.map_err(store::corrupt)?;
        writer.index.codes = Some(codes);
    }
    let pending = pending_vectors(&writer.index).map(|(ord, own)| (memory_topics::cosine(vector, own), ord));
    let mut pending: Vec<(f32, u32)> = pending.filter(|(cosine, _)| *cosine >= least).collect();
    pending.sort_by(|a, b| b.0.total_cmp(&a.0));
    let stored = writer.index.codes.iter().flat_map(|codes| codes.nearest(vector, most, least));
    Ok(pending.into_iter().take(most).map(|(_, ord)| ord).chain(stored).collect())
}

/// Up to `most` memories that share rare words with `text`, and half as many of the latest.
pub(super) fn ords_by_words(writer: &Writer, text: &str, most: usize) -> Result<Vec<u32>> {
    let (mut shared, mut outcome) = (SharedWords::of(text), Ok(()));
    store::visit_segments(writer.db, writer.container, &mut |bytes| outcome = outcome.and(shared.add_segment(bytes)));
    outcome.map_err(store::corrupt)?;
    Ok([shared.nearest(most), store::chains::last_ords(writer.db, writer.container, most as i64 / 2)].concat())
}

/// The built-in model's vectors of these memories. Where an endpoint's are stored instead, they are computed.
pub(super) fn built_in_vectors(writer: &mut Writer, memories: &[StoredMemory]) -> Result<HashMap<u32, Vec<f32>>> {
    if writer.index.own_model == model::ID {
        return Ok(vectors_of(writer, &Vec::from_iter(memories.iter().map(|stored| stored.ord))));
    }
    let known = &mut writer.index.computed;
    if known.len() > MOST_COMPUTED {
        known.clear();
    }
    let missing = memories.iter().filter(|stored| !known.contains_key(&stored.ord));
    let (ords, texts): (Vec<u32>, Vec<&str>) = missing.map(|it| (it.ord, it.memory.summary.content.as_str())).unzip();
    known.extend(ords.into_iter().zip(model::embed_all(&texts)?.into_iter().map(|it| it.vector)));
    Ok(memories.iter().map(|stored| (stored.ord, known[&stored.ord].clone())).collect())
}

/// Of those memories that have one from the model that the container is searched with.
fn vectors_of(writer: &Writer, ords: &[u32]) -> HashMap<u32, Vec<f32>> {
    let pending = pending_vectors(&writer.index).filter(|(ord, _)| ords.contains(ord));
    let mut vectors: HashMap<u32, Vec<f32>> = pending.map(|(ord, vector)| (ord, vector.to_vec())).collect();
    if vectors.len() < ords.len() {
        let stored = store::models::vectors(writer.db, writer.container, ords, writer.index.own_model);
        vectors.extend(stored.into_iter().filter_map(|(ord, vector)| Some((ord, vector.0?))));
    }
    vectors
}

fn pending_vectors(index: &Pending) -> impl Iterator<Item = (u32, &[f32])> {
    let memories = index.added.iter().filter(|(_, item)| item.kind == ItemKind::Memory);
    let encoded = memories.filter_map(|(ord, item)| Some((*ord, item.encoding.as_ref()?)));
    encoded.filter(|(_, encoding)| encoding.model == index.own_model).map(|(ord, own)| (ord, own.vector.as_slice()))
}

/// What a chunk is indexed by.
pub(super) fn shown_text(writer: &mut Writer, chunk: &Chunk) -> String {
    let is_above = |table: &&Chunk| {
        (table.document, table.turn) == (chunk.document, chunk.turn) && table.position < chunk.position
    };
    let shown =
        store::shown(writer.db, writer.container, chunk, &chunk.content, writer.index.table.as_ref().filter(is_above));
    if opens_table(&chunk.content) {
        writer.index.table = Some(chunk.clone());
    }
    shown
}

/// Makes the terms of the first segment that reaches `from` again. Returns the ordinals that it covers.
pub fn reindex_from(writer: &mut Writer, from: u32) -> Result<Option<Range<u32>>> {
    let (db, container) = (writer.db, writer.container);
    let Some((first, last, old)) = store::rules::segment_reaching(db, container, from) else { return Ok(None) };
    let mut texts: HashMap<u32, String> = store::rules::statements(db, container, first, last).into_iter().collect();
    for chunk in store::rules::chunks(db, container, first, last) {
        texts.insert(chunk.ord, shown_text(writer, &chunk));
    }
    if writer.index.own_model == model::ID {
        renew_foreign_vectors(writer, first, last, &texts)?;
    }
    let mut text_of = |ord| {
        pg::poll();
        texts.remove(&ord).unwrap_or_default()
    };
    let new = reindex_segment(&old, &mut text_of).map_err(store::corrupt)?;
    if new != old {
        store::index::rewrite_segment(db, container, first, &new);
    }
    Ok(Some(first..last + 1))
}

fn store_added(writer: &mut Writer) -> Result<()> {
    let mut items = std::mem::take(&mut writer.index.added);
    if items.is_empty() {
        return Ok(());
    }
    let (first, next) = (writer.index.first_ord, writer.index.next_ord);
    writer.index.first_ord = next;
    let is_built_in = writer.index.own_model == model::ID;
    if is_built_in && !writer.index.embeds_in_job {
        embed(items.iter_mut().map(|(_, item)| item))?;
    }
    if !is_built_in || writer.index.embeds_in_job || writer.index.active.id != model::ID {
        schedule::embedding(writer.db, writer.container, first);
    }
    for (ord, item) in &items {
        if let Some(Encoding { model, vector, tokens }) = &item.encoding {
            store::index::insert_vector(writer.db, writer.container, *ord, *model, vector, tokens);
        }
    }

    let mut segment = build_segment(&items.iter().map(|(ord, item)| entry(*ord, item)).collect::<Vec<_>>());
    writer.index.codes.iter_mut().try_for_each(|codes| codes.add_segment(&segment)).map_err(store::corrupt)?;
    let mut start = first;
    if let Some((_, size)) = MERGES.into_iter().find(|(step, _)| first / step != next / step) {
        let older = store::index::segments_from(writer.db, writer.container, first / size * size);
        if let Some((oldest, _)) = older.first() {
            start = *oldest;
            let parts: Vec<&[u8]> = older.iter().map(|(_, data)| data.as_slice()).chain([&*segment]).collect();
            segment = merge_segments(&parts, &[]).map_err(store::corrupt)?;
            store::index::delete_segments(writer.db, writer.container, start, next);
        }
    }
    store::index::insert_segment(writer.db, writer.container, start, next - 1, &segment);
    Ok(())
}

fn store_removed(writer: &mut Writer) -> Result<()> {
    let mut ords: Vec<u32> = std::mem::take(&mut writer.index.removed).into_iter().collect();
    if !ords.is_empty() {
        store::index::delete_vectors(writer.db, writer.container, &ords);
    }

    while let Some((first, data)) =
        ords.last().and_then(|last| store::index::segment_holding(writer.db, writer.container, *last))
    {
        let without = ords.split_off(ords.partition_point(|ord| *ord < first));
        let segment = merge_segments(&[&data], &without).map_err(store::corrupt)?;
        if segment_ords(&segment).map_err(store::corrupt)?.is_empty() {
            store::index::delete_segments(writer.db, writer.container, first, first + 1);
        } else {
            store::index::rewrite_segment(writer.db, writer.container, first, &segment);
        }
    }
    Ok(())
}

fn embed<'a>(items: impl Iterator<Item = &'a mut Item>) -> Result<()> {
    let mut missing: Vec<&mut Item> = items.filter(|item| item.encoding.is_none()).collect();
    for batch in missing.chunks_mut(EMBEDDING_BATCH) {
        let texts: Vec<&str> = batch.iter().map(|item| item.text.as_str()).collect();
        let embeddings = model::embed_all(&texts)?;
        for (item, embedding) in batch.iter_mut().zip(embeddings) {
            // A memory from a chunk is matched word by word through that chunk's codes.
            let has_chunk = item.kind == ItemKind::Memory && item.place.is_some();
            let tokens = if has_chunk { Vec::new() } else { encode_tokens(&item.text, &embedding) };
            item.encoding = Some(Encoding { model: model::ID, vector: embedding.vector, tokens });
        }
    }
    Ok(())
}

fn entry(ord: u32, item: &Item) -> Entry<'_> {
    Entry {
        ord,
        kind: item.kind,
        text: &item.text,
        vector: item.encoding.as_ref().map(|encoding| encoding.vector.as_slice()),
        model: item.encoding.as_ref().map_or(model::ID, |encoding| encoding.model) as u16,
        document: item.place.map(|place| place.document_number),
        turn: item.place.map_or(0, |place| place.turn),
        passage: item.place.filter(|_| item.kind == ItemKind::Memory).map(|place| place.ord),
        speaker: item.speaker.as_deref(),
        assistant: item.assistant,
        said_at: item.said_at.timestamp(),
        event: item.event.map(|(start, end)| (start.timestamp(), end.timestamp())),
    }
}
