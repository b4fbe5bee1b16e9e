//! The tokeniser. A crate with a grammar of its own groups these tokens; none reads characters again.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::plain_punctuation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Letters,
    Digits,
    /// A run of a script that is written without spaces.
    Unspaced,
    Emoji,
    /// One character of any other kind.
    Symbol,
}

/// As many characters of one kind as stand together, with their accents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

impl Token {
    pub fn is_alphanumeric(&self) -> bool {
        matches!(self.kind, Kind::Letters | Kind::Digits)
    }
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// `None` for a mark, which belongs to the character before it.
fn kind(c: char) -> Option<Kind> {
    Some(match c {
        'a'..='z' | 'A'..='Z' => Kind::Letters,
        '0'..='9' => Kind::Digits,
        '\0'..='\x7f' | '\u{2bc}' | '\u{30fb}' | '\u{fe00}'..='\u{fe0f}' => Kind::Symbol,
        '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{3099}' | '\u{309a}' | '\u{ff9e}' | '\u{ff9f}' => return None,
        '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}' => Kind::Emoji,
        // Thai, Lao, Tibetan, Myanmar, Hangul, Khmer, kana and Han. Hangul has spaces, but glues particles to words.
        '\u{e00}'..='\u{109f}'
        | '\u{1100}'..='\u{11ff}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3005}'
        | '\u{3041}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9d}'
        | '\u{20000}'..='\u{323af}' => Kind::Unspaced,
        _ if is_combining_mark(c) => return None,
        _ if c.is_numeric() => Kind::Digits,
        _ if c.is_alphabetic() => Kind::Letters,
        _ => Kind::Symbol,
    })
}

/// Everything in `text` that is not blank, in order.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|(_, c)| !is_blank(*c))?;
        let own = kind(first).unwrap_or(Kind::Symbol);
        while characters.next_if(|(_, c)| kind(*c).is_none_or(|next| next == own && own != Kind::Symbol)).is_some() {}
        Some(Token { kind: own, span: start..characters.peek().map_or(text.len(), |(at, _)| *at) })
    })
}

/// The same tokens as a reader counts words: "B12" is one, and so is each character of an unspaced script.
pub fn words(text: &str) -> impl Iterator<Item = Token> {
    let mut tokens = tokens(text).peekable();
    let mut rest: Option<Token> = None;
    std::iter::from_fn(move || {
        let mut word = rest.take().or_else(|| tokens.next())?;
        if word.kind == Kind::Unspaced {
            let mut later = text[word.span.clone()].char_indices().skip(1);
            if let Some((length, _)) = later.find(|(_, c)| kind(*c).is_some()) {
                rest = Some(Token { kind: Kind::Unspaced, span: word.span.start + length..word.span.end });
                word.span.end = word.span.start + length;
            }
        }
        while let Some(next) =
            tokens.next_if(|next| word.is_alphanumeric() && next.is_alphanumeric() && next.span.start == word.span.end)
        {
            word = Token { kind: Kind::Letters, span: word.span.start..next.span.end };
        }
        Some(word)
    })
}

pub fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// Whether `gap` is one apostrophe, however it was typed.
pub fn is_apostrophe(gap: &str) -> bool {
    gap.parse().is_ok_and(|c| plain_punctuation(c) == '\'' || c == '`')
}

/// Whether a folded word is what follows the apostrophe of an English contraction.
pub fn is_clitic(folded: &str) -> bool {
    matches!(folded, "s" | "t" | "m" | "d" | "re" | "ve" | "ll")
}
