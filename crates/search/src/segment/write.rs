//! Building and merging. Both end in `write`, so a merged segment has the very bytes of one built at once.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use super::bytes::{PADDING, put_bytes, put_column, put_varint};
use super::{Entry, ItemKind, Segment, Space, Traits, VERSION, traits};
use crate::text::{self, Word};
use crate::{Corrupt, codes};

struct Record<'a> {
    ord: u32,
    traits: Traits,
    length: u16,
    document: Option<u32>,
    turn: u32,
    passage: Option<u32>,
    speaker: Option<&'a str>,
    said_at: i64,
    event: Option<(i64, i64)>,
    code: Option<(Space, Cow<'a, [u8]>)>,
}

struct Posting {
    hash: u32,
    item: u32,
    count: u8,
}

/// Indexes entries whose ordinals ascend.
pub fn build_segment(entries: &[Entry]) -> Vec<u8> {
    let mut postings = Vec::new();
    let mut records = Vec::with_capacity(entries.len());
    for (item, entry) in (0..).zip(entries) {
        let (traits, length, event) = read_words(entry, item, &mut postings);
        records.push(Record {
            ord: entry.ord,
            traits,
            length,
            document: entry.document,
            turn: entry.turn,
            passage: entry.passage,
            speaker: entry.speaker,
            said_at: entry.said_at,
            event,
            code: entry.vector.map(|vector| {
                (Space { model: entry.model, dimensions: vector.len() as u32 }, codes::encode(vector).into())
            }),
        });
    }
    write(&records, postings)
}

/// All that the rules about text make of an entry: its postings, traits, number of terms and event.
fn read_words(entry: &Entry, item: u32, postings: &mut Vec<Posting>) -> (Traits, u16, Option<(i64, i64)>) {
    let words = text::words(entry.text);
    let mut hashes: Vec<u32> = words.iter().filter_map(Word::term).map(|term| text::hash(&term)).collect();
    let (length, event) = (u16::try_from(hashes.len()).unwrap_or(u16::MAX), traits::event(entry));
    let traits = Traits::of(entry, &words, event.is_some(), &mut hashes);
    hashes.sort_unstable();
    postings.extend(hashes.chunk_by(u32::eq).map(|run| Posting {
        hash: run[0],
        item,
        count: run.len().min(255) as u8,
    }));
    (traits, length, event)
}

/// The segment as today's rules would build it from the text of each ordinal. The codes of its vectors stay.
pub fn reindex_segment(segment: &[u8], text_of: &mut dyn FnMut(u32) -> String) -> Result<Vec<u8>, Corrupt> {
    let (no_codes, mut postings) = (Codes::default(), Vec::new());
    let (mut records, _) = contents(&[segment], &[], &no_codes)?;
    for (item, record) in (0..).zip(&mut records) {
        let kind = record.traits.kind();
        let entry = Entry {
            ord: record.ord,
            kind,
            text: &text_of(record.ord),
            vector: None,
            model: 0,
            document: record.document,
            turn: record.turn,
            passage: record.passage,
            speaker: record.speaker,
            assistant: record.traits.has(Traits::ASSISTANT),
            said_at: record.said_at,
            event: record.event.filter(|_| kind != ItemKind::Chunk),
        };
        (record.traits, record.length, record.event) = read_words(&entry, item, &mut postings);
    }
    Ok(write(&records, postings))
}

/// Joins segments that cover disjoint, ascending ranges of ordinals, leaving no trace of the items in `without`.
pub fn merge_segments(segments: &[&[u8]], without: &[u32]) -> Result<Vec<u8>, Corrupt> {
    rewrite(segments, without, &Codes::default())
}

/// New vectors for items that are already indexed, by ordinal.
#[derive(Default)]
pub struct Codes(HashMap<u32, (Space, Vec<u8>)>);

impl Codes {
    pub fn insert(&mut self, ord: u32, model: u16, vector: &[f32]) {
        self.0.insert(ord, (Space { model, dimensions: vector.len() as u32 }, codes::encode(vector)));
    }
}

/// The segment with `new` in the place of those items' codes, if they had any.
pub fn recode_segment(segment: &[u8], new: &Codes) -> Result<Vec<u8>, Corrupt> {
    rewrite(&[segment], &[], new)
}

fn rewrite(segments: &[&[u8]], without: &[u32], new: &Codes) -> Result<Vec<u8>, Corrupt> {
    contents(segments, without, new).map(|(records, postings)| write(&records, postings))
}

fn contents<'a>(
    segments: &[&'a [u8]],
    without: &[u32],
    new: &'a Codes,
) -> Result<(Vec<Record<'a>>, Vec<Posting>), Corrupt> {
    let without: BTreeSet<u32> = without.iter().copied().collect();
    let mut records = Vec::new();
    let mut postings = Vec::new();
    for bytes in segments {
        let segment = Segment::parse(bytes)?;
        let mut codes: Vec<_> = segment
            .spaces
            .iter()
            .map(|(space, codes)| (*space, codes.chunks_exact(codes::code_len(space.dimensions as usize))))
            .collect();
        let mut renumbered = vec![None; segment.len()];
        for (item, new_number) in renumbered.iter_mut().enumerate() {
            let code = segment.space(item).map(|number| {
                let (space, remaining) = codes.get_mut(number).ok_or(Corrupt::Damaged)?;
                Ok((*space, remaining.next().ok_or(Corrupt::Damaged)?.into()))
            });
            if without.contains(&segment.ord(item)) {
                continue;
            }
            *new_number = Some(records.len() as u32);
            let speaker =
                segment.speaker(item).map(|number| segment.speakers.get(number).copied().ok_or(Corrupt::Damaged));
            records.push(Record {
                ord: segment.ord(item),
                traits: segment.traits(item),
                length: segment.length(item),
                document: segment.document(item),
                turn: segment.turn(item),
                passage: segment.passage(item),
                speaker: speaker.transpose()?,
                said_at: segment.said_at(item),
                event: segment.event(item),
                code: new.0.get(&segment.ord(item)).map(|(space, code)| (*space, code.into())).or(code.transpose()?),
            });
        }
        if !segment.hashes().is_sorted_by(|left, right| left < right) {
            return Err(Corrupt::Damaged);
        }
        for (term, hash) in segment.hashes().enumerate() {
            segment.postings_at(term, |item, count| {
                postings.extend(renumbered[item].map(|item| Posting { hash, item, count }))
            })?;
        }
    }
    Ok((records, postings))
}

/// The postings of each hash must be in item order.
fn write(records: &[Record], postings: Vec<Posting>) -> Vec<u8> {
    let speakers = distinct(records.iter().filter_map(|record| record.speaker));
    let space_of = |record: &Record| record.code.as_ref().map(|(space, _)| *space);
    let spaces = distinct(records.iter().filter_map(space_of));

    let mut out = vec![VERSION];
    put_bytes(&mut out, &records.iter().flat_map(|record| record.traits.0.to_le_bytes()).collect::<Vec<_>>());
    put_column(&mut out, (0..).zip(records).map(|(item, record)| i64::from(record.ord) - item));
    let mut column = |value: &dyn Fn(&Record) -> i64| put_column(&mut out, records.iter().map(value));
    column(&|record| record.length.into());
    column(&|record| record.document.map_or(-1, i64::from));
    column(&|record| record.turn.into());
    column(&|record| record.passage.map_or(0, |passage| i64::from(record.ord) - i64::from(passage)));
    column(&|record| number_in(&speakers, record.speaker));
    column(&|record| record.said_at);
    column(&|record| record.event.map_or(0, |(start, _)| start.wrapping_sub(record.said_at)));
    column(&|record| record.event.map_or(0, |(start, end)| end.wrapping_sub(start)));
    column(&|record| number_in(&spaces, space_of(record)));

    put_varint(&mut out, speakers.len() as u64);
    for speaker in speakers {
        put_bytes(&mut out, speaker.as_bytes());
    }
    put_varint(&mut out, spaces.len() as u64);
    for space in spaces {
        put_varint(&mut out, space.model.into());
        put_varint(&mut out, space.dimensions.into());
        let codes = records.iter().filter_map(|record| record.code.as_ref()).filter(|(own, _)| *own == space);
        put_bytes(&mut out, &codes.map(|(_, code)| code.as_ref()).collect::<Vec<_>>().concat());
    }
    write_postings(&mut out, postings);
    out.extend([0; PADDING]);
    out
}

fn write_postings(out: &mut Vec<u8>, mut postings: Vec<Posting>) {
    postings.sort_by_key(|posting| posting.hash);
    let (mut hashes, mut ends, mut lists) = (Vec::new(), Vec::new(), Vec::new());
    for list in postings.chunk_by(|left, right| left.hash == right.hash) {
        let mut next = 0;
        for posting in list {
            let repeated = posting.count != 1;
            put_varint(&mut lists, u64::from(posting.item - next) << 1 | u64::from(repeated));
            lists.extend(repeated.then_some(posting.count));
            next = posting.item + 1;
        }
        hashes.extend(list[0].hash.to_le_bytes());
        ends.push(lists.len() as i64);
    }
    put_bytes(out, &hashes);
    put_column(out, ends.iter().copied());
    put_bytes(out, &lists);
}

fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.collect::<BTreeSet<T>>().into_iter().collect()
}

fn number_in<T: Ord>(table: &[T], value: Option<T>) -> i64 {
    value.and_then(|value| table.binary_search(&value).ok()).map_or(-1, |number| number as i64)
}
