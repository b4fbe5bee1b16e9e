//! The tokens of a text with what the lexicon says of them.

use std::ops::Range;

use crate::lexicon::{self, Class, Entry, Key, key};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    /// An apostrophe and the letters after it.
    Clitic,
    Number,
    Symbol,
}

struct Token {
    key: Key,
    kind: Kind,
    span: Range<usize>,
    /// No space separates it from the token before.
    glued: bool,
    starts_line: bool,
    entries: &'static [Entry],
    classes: u64,
}

/// A result and the index of the token after it.
pub(crate) type Parsed<T> = Option<(T, usize)>;

/// Every method accepts any index, and finds nothing outside the text.
pub(crate) struct Tokens<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

fn plain(symbol: char) -> char {
    match symbol {
        '`' => '\'',
        '\u{2012}'..='\u{2015}' | '−' => '-',
        '€' | '£' | '¥' | '₹' => '$',
        _ => memory_text::plain_punctuation(symbol),
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_word = |part: &memory_text::Token| {
            matches!(part.kind, memory_text::Kind::Letters | memory_text::Kind::Unspaced)
                || &text[part.span.clone()] == "_"
        };
        let mut parts = memory_text::tokens(text).peekable();
        let mut tokens: Vec<Token> = Vec::with_capacity(text.len().min(1024) / 4);
        while let Some(part) = parts.next() {
            let (at, after) = (part.span.start, part.span.end);
            let gap = &text[tokens.last().map_or(0, |last| last.span.end)..at];
            let (glued, starts_line) = (gap.is_empty() && at > 0, gap.contains('\n'));
            let c = text[at..].chars().next().map_or(' ', plain);
            let kind = match c {
                _ if is_word(&part) => Kind::Word,
                _ if text[at..after].bytes().all(|byte| byte.is_ascii_digit()) => Kind::Number,
                '\'' if glued && parts.peek().is_some_and(|next| next.span.start == after && is_word(next)) => {
                    Kind::Clitic
                }
                _ => Kind::Symbol,
            };
            let mut end = after;
            while let Some(next) = parts
                .next_if(|next| matches!(kind, Kind::Word | Kind::Clitic) && next.span.start == end && is_word(next))
            {
                end = next.span.end;
            }
            let key = match kind {
                Kind::Word | Kind::Number => key(&text[at..end]),
                Kind::Clitic => lexicon::clitic_key(&text[after..end]),
                Kind::Symbol => key(c.encode_utf8(&mut [0; 4])),
            };
            let entries = lexicon::entries(key);
            let classes = entries.iter().fold(0, |bits, entry| bits | entry.class.bit());
            tokens.push(Token { key, kind, span: at..end, glued, starts_line, entries, classes });
        }
        Self { text, tokens }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn kind(&self, i: usize) -> Option<Kind> {
        self.tokens.get(i).map(|token| token.kind)
    }

    pub fn text(&self, i: usize) -> &'a str {
        self.tokens.get(i).map_or("", |token| &self.text[token.span.clone()])
    }

    /// The bytes that a run of tokens covers.
    pub fn bytes(&self, run: &Range<usize>) -> Range<usize> {
        match self.tokens.get(run.clone()) {
            Some([first, .., last]) => first.span.start..last.span.end,
            Some([only]) => only.span.clone(),
            _ => 0..0,
        }
    }

    pub fn glued(&self, i: usize) -> bool {
        self.tokens.get(i).is_some_and(|token| token.glued)
    }

    pub fn starts_line(&self, i: usize) -> bool {
        self.tokens.get(i).is_some_and(|token| token.starts_line)
    }

    /// Whether the token is a number or starts any phrase of the lexicon.
    pub fn is_known(&self, i: usize) -> bool {
        self.tokens.get(i).is_some_and(|token| token.classes != 0 || token.kind == Kind::Number)
    }

    #[inline]
    pub fn is(&self, i: usize, word: &str) -> bool {
        self.tokens.get(i).is_some_and(|token| token.key == key(word))
    }

    #[inline]
    pub fn is_any(&self, i: usize, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(i, word))
    }

    pub fn ends_with(&self, i: usize, suffix: &str) -> bool {
        let word = self.text(i).as_bytes();
        word.len() > suffix.len() + 1 && word[word.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
    }

    /// The index after `word`, which must be there.
    #[inline]
    pub fn expect(&self, i: usize, word: &str) -> Option<usize> {
        self.is(i, word).then(|| i + 1)
    }

    /// The index after one of `words`, if there is one.
    #[inline]
    pub fn skip(&self, i: usize, words: &[&str]) -> usize {
        i + usize::from(self.is_any(i, words))
    }

    /// The value of a run of digits whose length is in `lengths`.
    pub fn digits(&self, i: usize, lengths: std::ops::RangeInclusive<usize>) -> Option<i32> {
        let token = self.tokens.get(i).filter(|t| t.kind == Kind::Number && lengths.contains(&t.span.len()))?;
        self.text[token.span.clone()].parse().ok()
    }

    /// The value of the longest phrase of a class that starts here.
    #[inline]
    pub fn find(&self, i: usize, class: Class) -> Parsed<i32> {
        self.longest(i, class.bit()).map(|(entry, end)| (entry.value, end))
    }

    pub fn has(&self, i: usize, class: Class) -> bool {
        self.find(i, class).is_some()
    }

    /// The index after a phrase of a class, if there is one.
    pub fn skip_class(&self, i: usize, class: Class) -> usize {
        self.find(i, class).map_or(i, |(_, end)| end)
    }

    /// The longest phrase that starts here, of any class in a set of [`Class::bit`]s.
    #[inline]
    pub fn longest(&self, i: usize, classes: u64) -> Parsed<&'static Entry> {
        let token = self.tokens.get(i).filter(|token| token.classes & classes != 0)?;
        let candidates = token.entries.iter().filter(|entry| entry.class.bit() & classes != 0);
        candidates.filter_map(|entry| Some((entry, self.phrase_end(i + 1, entry.rest)?))).max_by_key(|&(_, end)| end)
    }

    fn phrase_end(&self, from: usize, words: &str) -> Option<usize> {
        words.split_ascii_whitespace().try_fold(from, |i, word| {
            let joined = || self.glued(i) && self.is_any(i, &["-", ".", "'s", "'"]);
            self.expect(i, word).or_else(|| self.expect(i + 1, word).filter(|_| joined()))
        })
    }
}
