//! Text as words that remember their capitals, which is how a name is told from a common noun.

use memory_text::{Kind, fold, is_apostrophe, is_clitic, uninflected};

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// Lower case, without accents.
    pub folded: String,
    pub stem: String,
    pub is_capitalised: bool,
    /// It has a capital after its first letter.
    pub is_acronym: bool,
    pub opens_sentence: bool,
    /// Punctuation stands between it and the word before.
    pub follows_break: bool,
    pub is_possessive: bool,
    /// If it starts a mail address, all that stands before the @, folded.
    pub mailbox: Option<String>,
}

impl Word {
    pub fn has_digit(&self) -> bool {
        self.folded.chars().any(char::is_numeric)
    }

    /// Its script has no capitals, so nothing can be read into their absence.
    pub fn is_caseless(&self) -> bool {
        !self.folded.chars().any(char::is_lowercase)
    }
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut sentences = memory_text::sentence_spans(text).peekable();
    let mut previous_end = 0;
    for token in memory_text::words(text) {
        let written = &text[token.span.clone()];
        if matches!(token.kind, Kind::Symbol | Kind::Emoji) && !written.starts_with(['$', '£', '€', '¥', '₹']) {
            continue;
        }
        let (folded, gap) = (fold(written), &text[previous_end..token.span.start]);
        previous_end = token.span.end;
        let mut opens_sentence = gap.len() > 1 && gap.contains(':') || gap.contains('\n');
        while sentences.next_if(|sentence| sentence.start <= token.span.start).is_some() {
            opens_sentence = true;
        }
        if let Some(last) = words.last_mut() {
            if is_apostrophe(gap) && is_clitic(&folded) {
                last.is_possessive = folded == "s";
                continue;
            }
            last.is_possessive |= last.folded.ends_with('s') && gap.strip_suffix(' ').is_some_and(is_apostrophe);
        }
        let address = Some(&text[token.span.start..])
            .filter(|_| token.span.start == 0 || gap.contains([' ', '\n', '<', '(', ':']));
        let mailbox = address.and_then(|rest| {
            let end = rest.find(|c: char| !c.is_alphanumeric() && !"._+-".contains(c))?;
            rest[end..].starts_with('@').then(|| fold(&rest[..end]))
        });
        words.push(Word {
            mailbox,
            // The bare stem would make "religiously" religious and "hospitality" a hospital.
            stem: uninflected(&folded),
            folded,
            is_capitalised: written.starts_with(char::is_uppercase),
            is_acronym: written.chars().skip(1).any(char::is_uppercase),
            opens_sentence,
            follows_break: opens_sentence && !words.is_empty()
                || gap.contains([',', ';', ':', '(', ')', '!', '?', '—']),
            is_possessive: false,
        });
    }
    words
}
