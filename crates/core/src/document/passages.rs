//! Cutting a message into the chunks that are searched.

use std::ops::Range;

/// About 200 tokens of English, which the embedding model reads whole.
const TARGET_BYTES: usize = 900;

/// Ranges that follow one another and cover all of `text`. They end at a paragraph, sentence or word where one is in
/// reach, and never inside one of `unbroken`, which are ordered and disjoint.
pub fn passages(text: &str, unbroken: &[Range<usize>]) -> Vec<Range<usize>> {
    let sentence_starts: Vec<usize> = match text.len() {
        0..=TARGET_BYTES => Vec::new(),
        _ => memory_text::sentences(text).iter().map(|sentence| sentence.start).collect(),
    };
    let mut passages = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let mut end = text.len();
        if end - start > TARGET_BYTES {
            // Two halves are better passages than a full one and a scrap.
            let reach = text.floor_char_boundary(start + TARGET_BYTES.min((end - start) * 2 / 3));
            end = best_end(text, start, reach, &sentence_starts);
            if let Some(span) = unbroken.get(unbroken.partition_point(|span| span.end <= end))
                && span.start < end
            {
                end = if span.start > start { span.start } else { span.end };
            }
        }
        passages.push(start..end);
        start = end;
    }
    passages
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_cover_the_text_and_break_no_span() {
        let pieces = ["A sentence ends. ", "word ", "北京", "\n\n", "\r\n", "unbrokenunbroken"];
        let mut random = fastrand::Rng::with_seed(13);
        for _ in 0..200 {
            let (mut text, mut spans) = (String::new(), Vec::new());
            for _ in 0..random.usize(..40) {
                let start = text.len();
                text += &random.choice(pieces).unwrap().repeat(random.usize(1..70));
                if random.u8(..4) == 0 {
                    spans.push(start..text.len());
                }
            }
            let passages = passages(&text, &spans);
            assert_eq!(passages.iter().map(|passage| &text[passage.clone()]).collect::<String>(), text);
            assert!(passages.iter().all(|passage| passage.len() <= TARGET_BYTES || spans.contains(passage)));
            assert!(spans.iter().all(|span| passages.iter().any(|p| p.start <= span.start && span.end <= p.end)));
        }
    }
}
