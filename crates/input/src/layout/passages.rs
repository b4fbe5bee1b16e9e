//! Cutting a message into the chunks that are searched.

use std::ops::Range;

use super::lines::{self, Kind};
use super::{Mapped, hidden, html};

/// About 200 tokens of English, which the embedding model reads whole.
const TARGET_BYTES: usize = 900;
/// A block of code or a row up to this long stays in one piece.
const LONGEST_WHOLE: usize = 3 * TARGET_BYTES;
/// More hidden bytes than this get a chunk of their own, which no search then has to load.
const MOST_HIDDEN: usize = 8 * 1024;

/// Ranges that follow one another and cover all of `text`. They end at a paragraph, sentence or word where one is in
/// reach, and never inside one of `unbroken`. Only what is shown counts towards their length.
pub fn passages(text: &str, unbroken: &[Range<usize>]) -> Vec<Range<usize>> {
    if text.len() <= TARGET_BYTES {
        return Vec::from_iter((!text.is_empty()).then_some(0..text.len()));
    }
    let visible = super::visible(text);
    let gaps = gaps(&visible, text.len());
    let mut cuts: Vec<usize> = cuts(&visible.text).into_iter().map(|at| place(text, &visible, &gaps, at)).collect();
    let hidden = hidden::spans(text);
    cuts.extend(hidden.iter().filter(|span| span.len() > MOST_HIDDEN).flat_map(|span| [span.start, span.end]));

    let unbroken = hidden::merged([unbroken, &hidden].concat());
    for cut in &mut cuts {
        if let Some(span) = unbroken.get(unbroken.partition_point(|span| span.end <= *cut)) {
            *cut = span.start.min(*cut);
        }
    }
    cuts.extend([0, text.len()]);
    cuts.sort_unstable();
    cuts.dedup();
    cuts.array_windows().map(|[start, end]| *start..*end).collect()
}

/// The stretches of the stored text that are not shown.
fn gaps(visible: &Mapped, length: usize) -> Vec<Range<usize>> {
    let mut done = 0;
    let gap = |kept: Range<usize>| std::mem::replace(&mut done, kept.end)..kept.start;
    visible.kept().chain(std::iter::once(length..length)).map(gap).filter(|gap| !gap.is_empty()).collect()
}

/// Where a cut in the visible text falls in the stored one. Between two elements, it falls before the tags that open
/// the second, so that each side still reads as HTML.
fn place(text: &str, visible: &Mapped, gaps: &[Range<usize>], at: usize) -> usize {
    let at = visible.source(at..at).start;
    let Some(gap) = gaps.get(gaps.partition_point(|gap| gap.end < at)).filter(|gap| gap.start <= at) else { return at };
    let markup = &text[gap.clone()];
    let closed = markup.rfind("</").and_then(|tag| Some(tag + markup[tag..].find('>')? + 1));
    let opens_row = markup.find("<tr").filter(|_| html::is_html(markup));
    gap.start + opens_row.or(closed).unwrap_or(0)
}

fn cuts(text: &str) -> Vec<usize> {
    let lines = lines::classify(text);
    let is_table = |kind| matches!(kind, Kind::Row | Kind::TableHeader | Kind::Rule);
    let mut whole = lines::fenced(text);
    // A table's header stays with its first row.
    let rows = lines.chunk_by(|line, next| line.kind != Kind::Row && is_table(line.kind) && is_table(next.kind));
    let rows = rows.filter(|lines| is_table(lines[0].kind));
    whole.extend(rows.map(|lines| lines[0].span.start..lines[lines.len() - 1].span.end));
    whole.retain(|span| span.len() <= LONGEST_WHOLE);
    let whole = hidden::merged(whole);

    let sentence_starts: Vec<usize> = memory_text::sentence_spans(text).map(|sentence| sentence.start).collect();
    let (mut cuts, mut start) = (Vec::new(), 0);
    while text.len() - start > TARGET_BYTES {
        // Two halves are better passages than a full one and a scrap.
        let reach = text.floor_char_boundary(start + TARGET_BYTES.min((text.len() - start) * 2 / 3));
        let mut end = best_end(text, start, reach, &sentence_starts);
        if let Some(span) = whole.get(whole.partition_point(|span| span.end <= end)).filter(|span| span.start < end) {
            end = if span.start > start { span.start } else { span.end };
        }
        cuts.extend((end < text.len()).then_some(end));
        start = end;
    }
    cuts
}

fn best_end(text: &str, start: usize, reach: usize, sentence_starts: &[usize]) -> usize {
    let earliest = start + (reach - start) / 4;
    let within = |at: &usize| *at > earliest;
    let from = sentence_starts.partition_point(|at| *at <= earliest);
    let sentences = &sentence_starts[from..sentence_starts.partition_point(|at| *at <= reach).max(from)];
    let opens_paragraph = |at: &&usize| {
        let before = &text[start..**at];
        before[before.trim_end().len()..].matches('\n').count() > 1
    };
    let after = |separator: char| text[start..reach].rfind(separator).map(|at| start + at + 1).filter(within);
    let sentence = sentences.iter().rfind(opens_paragraph).or(sentences.last()).copied();
    sentence.or_else(|| after('\n')).or_else(|| after(' ')).unwrap_or(reach)
}
