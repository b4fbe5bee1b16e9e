//! The question that comes with a long paste.

use memory_text::sentence_spans;

use crate::lexicon::{self, Cue};

/// A shorter query is all question.
const SHORTEST_PASTE: usize = 300;
const LONGEST_QUESTION: usize = 300;

/// What the person wrote before or after the paste. It would drown in one query with it.
pub fn beside_paste(query: &str) -> Vec<&str> {
    let query = query.trim();
    let Some((first, rest)) = query.split_once('\n').filter(|_| query.len() >= SHORTEST_PASTE) else {
        let last = sentence_spans(query).last().map(|span| &query[span]);
        return Vec::from_iter(last.filter(|last| query.len() >= last.len() + SHORTEST_PASTE && asks(last)));
    };
    let (middle, last) = rest.rsplit_once('\n').unwrap_or(("", rest));
    let is_rule = |line: Option<&str>| line.is_some_and(|line| !memory_text::has_words(line));
    let first_is_apart = first.trim_end().ends_with(':') || is_rule(rest.lines().next()) || rest.starts_with("```");
    let ends = [(first.trim(), first_is_apart), (last.trim(), is_rule(middle.rsplit('\n').next()))];
    let is_own = |(line, is_apart): &(&str, bool)| {
        line.len() <= LONGEST_QUESTION && memory_text::has_words(line) && (*is_apart || asks(line))
    };
    ends.into_iter().filter(is_own).map(|(line, _)| line).collect()
}

fn asks(line: &str) -> bool {
    let opening = memory_text::words(line).next().map(|word| memory_text::fold(&line[word.span]));
    line.ends_with(['?', '？'])
        || matches!(opening.and_then(|word| lexicon::cue(&word)), Some(Cue::Asking | Cue::Auxiliary))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_beside_a_paste_are_taken() {
        let log = "09:14:02 WARN pool exhausted, retrying\n".repeat(40);
        assert_eq!(beside_paste(&format!("{log}which database do we use")), ["which database do we use"]);
        assert_eq!(beside_paste(&format!("Fix it my way:\n{log}\nAnd be brief.")), ["Fix it my way:", "And be brief."]);
        assert_eq!(beside_paste(&format!("{}Where do I live?", "It rained. ".repeat(40))), ["Where do I live?"]);
        assert!(beside_paste(&log).is_empty() && beside_paste("Hello!\n\nWhere do I live?").is_empty());
    }
}
