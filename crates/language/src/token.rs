//! Cuts a sentence into words and looks each one up.

use std::ops::Range;

use memory_text::{Kind, is_blank, plain_punctuation};

use crate::lexicon::*;
use crate::word::Word;

#[derive(Clone, Debug, Default)]
pub(crate) struct Token {
    pub span: Range<usize>,
    /// As written, with contractions spelled out.
    pub word: Word,
    /// The base of a verb, the singular of a noun.
    pub lemma: Word,
    /// The lemma, or the synonym that stands for it.
    pub stem: Word,
    pub class: Class,
    pub form: Form,
    pub kind: Option<Word>,
    pub dimension: Option<Word>,
    pub plural: bool,
    /// Starts with a capital letter.
    pub capital: bool,
    /// Capitalised where grammar does not ask for it, or in quotes.
    pub name: bool,
    pub quoted: bool,
    /// Holds a digit or the punctuation of an address or identifier.
    pub code: bool,
    pub is_year: bool,
    /// For a verb that the lexicon lacks, what its forms have in common: "gambl".
    pub root: Option<Word>,
    /// Written as part of the word before it ("'m", "n't").
    pub clitic: bool,
}

impl Token {
    #[inline(always)]
    pub fn is(&self, word: &str) -> bool {
        self.word == Word::ascii(word) && !self.quoted
    }

    #[inline(always)]
    pub fn is_any<const N: usize>(&self, words: [&str; N]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    /// Whether this is any form of `lemma`.
    #[inline(always)]
    pub fn means(&self, lemma: &str) -> bool {
        self.lemma == Word::ascii(lemma) || self.stem == Word::ascii(lemma)
    }

    pub fn has(&self, class: Class) -> bool {
        self.class.meets(class)
    }

    pub fn of_kind(&self, kind: &str) -> bool {
        self.kind == Some(Word::ascii(kind))
    }

    pub fn is_auxiliary(&self) -> bool {
        self.has(BE | HAVE | DO | MODAL)
    }

    /// Whether the word carries meaning, as opposed to grammar.
    pub fn is_content(&self) -> bool {
        let grammar = DETERMINER | POSSESSIVE | PRONOUN | PREPOSITION | NEGATION | COORDINATOR | SUBORDINATOR;
        !self.is_auxiliary() && !self.has(grammar | RELATIVE | QUESTION | ADVERB | PUNCTUATION | GENITIVE | CONDITION)
    }

    pub fn is_place(&self) -> bool {
        LEXICON.get(self.word).is_some_and(|entry| entry.is_place)
    }

    /// The word under which it is compared as a verb.
    pub fn verb(&self) -> Word {
        self.root.unwrap_or_else(|| LEXICON.attribute(self.stem))
    }

    /// Reads the token as a name, whatever else the word can be.
    pub fn make_name(&mut self) {
        self.name = true;
        self.class = Class::default();
        self.form = Form::None;
    }

    /// Reads a possessive "'s" as "is" or "has".
    pub fn make_verb(&mut self, verb: &str) {
        *self = Token { clitic: true, ..look_up(verb, self.span.clone()) };
    }
}

/// The tokens of `text[range]`, with spans into `text`.
pub(crate) fn tokenize(text: &str, range: Range<usize>) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(range.len() / 4 + 2);
    let mut at = range.start;
    while let Some(c) = text[at..range.end].chars().next() {
        let rest = &text[at..range.end];
        let mut length = c.len_utf8();
        if c.is_alphanumeric() || matches!(c, '#' | '@' | '+' | '-' | '/') && starts_word(text, at, &rest[1..], c) {
            length = word_length(rest);
            push_word(&mut tokens, text, at..at + length);
        } else if matches!(c, '$' | '€' | '£' | '¥' | '₹' | '%' | '&' | '°') {
            tokens.push(look_up(&rest[..length], at..at + length));
        } else if !is_blank(c) && !matches!(c, '*' | '`' | '_') {
            let mark = if matches!(c, '—' | '–') { '-' } else { plain_punctuation(c) };
            let word = Word::of(mark.encode_utf8(&mut [0; 4]));
            tokens.push(Token { span: at..at + length, word, class: PUNCTUATION, ..Token::default() });
        }
        at += length;
    }
    join_abbreviations(&mut tokens);
    join_phrases(&mut tokens);
    mark_quotations(&mut tokens);
    mark_names(&mut tokens, &text[range]);
    read_clitics(&mut tokens);
    tokens
}

/// "#general", "@kit", "+44", "-18" and "/etc" are words.
fn starts_word(text: &str, at: usize, rest: &str, sign: char) -> bool {
    let signs_number = matches!(sign, '+' | '-');
    text[..at].chars().next_back().is_none_or(is_blank)
        && rest.starts_with(|c: char| if signs_number { c.is_ascii_digit() } else { c.is_alphanumeric() })
}

fn in_word(kind: Kind) -> bool {
    !matches!(kind, Kind::Symbol | Kind::Emoji)
}

/// The length of the tokens that open `text` and make one word, as in "e-mail", "9:30" or "ann@example.org".
fn word_length(text: &str) -> usize {
    let mut parts = memory_text::tokens(text).peekable();
    let mut end = 0;
    while let Some(part) = parts.next_if(|part| part.span.start == end) {
        let (previous, c) = (text[..end].chars().next_back().unwrap_or(' '), text[end..].chars().next().unwrap_or(' '));
        let word_follows = parts.peek().is_some_and(|next| next.span.start == part.span.end && in_word(next.kind));
        let rest = &text[part.span.end..];
        let next = rest.chars().next().unwrap_or(' ');
        let between_digits = previous.is_ascii_digit() && next.is_ascii_digit();
        let joins = match plain_punctuation(c) {
            _ if end == 0 || in_word(part.kind) => true,
            '-' | '_' | '@' | '&' | '\'' | '=' => word_follows,
            '.' => word_follows && !(previous.is_lowercase() && next.is_uppercase()),
            '/' => next == '/' || word_follows && (!previous.is_ascii_digit() || between_digits),
            ':' => between_digits || rest.starts_with("//"),
            ',' | '–' => between_digits,
            '+' | '#' => !previous.is_ascii_digit(),
            _ => false,
        };
        if !joins {
            break;
        }
        end = part.span.end;
    }
    end
}

fn push_word(tokens: &mut Vec<Token>, text: &str, span: Range<usize>) {
    let word = &text[span.clone()];
    let mut split = |at: usize, first: &str, second: &str, clitic: bool| {
        let capital = word.starts_with(char::is_uppercase);
        tokens.push(Token { capital, ..look_up(first, span.start..span.start + at) });
        tokens.push(Token { clitic, ..look_up(second, span.start + at..span.end) });
    };
    if let Some((at, mark)) = word.char_indices().rfind(|&(_, c)| plain_punctuation(c) == '\'') {
        let (host, ending) = (&word[..at], Word::of(&word[at + mark.len_utf8()..]));
        let endings = [("s", "'s"), ("m", "am"), ("re", "are"), ("ve", "have"), ("ll", "will"), ("d", "would")];
        if let Some((_, full)) = endings.iter().find(|(short, _)| Word::ascii(short) == ending) {
            return split(at, host, full, true);
        }
        if let Some(verb) = host.strip_suffix(['n', 'N']).filter(|verb| !verb.is_empty() && ending == Word::ascii("t"))
        {
            let irregular = [("ca", "can"), ("wo", "will"), ("sha", "shall"), ("ai", "is")];
            let full = irregular.iter().find(|(short, _)| short.eq_ignore_ascii_case(verb));
            return split(verb.len(), full.map_or(verb, |(_, full)| full), "not", true);
        }
    }
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        let digits = word.find(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | ',' | ':')).unwrap_or(word.len());
        let unit = word[digits..].trim_start_matches('-');
        if unit.eq_ignore_ascii_case("am") || (unit.len() > 1 || unit == "g") && look_up(unit, 0..0).dimension.is_some()
        {
            return split(digits, &word[..digits], unit, false);
        }
    } else if let Some((first, second)) =
        LEXICON.contraction(Word::of(word)).filter(|_| word.bytes().all(|b| b.is_ascii_alphabetic()))
    {
        let shared = first.bytes().zip(word.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        return split(shared, first, second, true);
    }
    tokens.push(look_up(word, span));
}

fn look_up(text: &str, span: Range<usize>) -> Token {
    let numeric = text.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
    let word = if numeric { Word::of(&text.replace(',', "")) } else { Word::of(text) };
    let mut token = from_word(word, span);
    token.capital = text.starts_with(char::is_uppercase);
    token.code =
        text.len() > 1 && text.contains(['@', '.', '_', '/', '#']) || text.contains(|c: char| c.is_ascii_digit());
    if numeric {
        let ordinal = ["st", "nd", "rd", "th"].iter().any(|ending| strip(text, ending).is_some());
        token.class = if ordinal { NUMBER | ORDINAL } else { NUMBER };
        read_number(&mut token, if ordinal { &text[..text.len() - 2] } else { text });
    } else if text == "'s" {
        token.class = GENITIVE;
    } else if token.form == Form::None && token.is_content() && !token.code {
        inflect(&mut token, text);
        guess_class(&mut token, text);
        if LEXICON.get(token.lemma).is_none() && token.stem == token.lemma {
            let root = ["ing", "ed", "es", "s", "e"].iter().find_map(|ending| strip(text, ending));
            token.root = root.filter(|root| root.len() > 2).map(Word::of);
        }
    }
    token
}

/// "3rd" is 3, "9:00" is 9, and "90k" is 90000.
fn read_number(token: &mut Token, digits: &str) {
    let value = digits.parse::<u32>().ok();
    token.is_year = digits.len() == 4 && value.is_some_and(|year| (1900..2200).contains(&year));
    let plain = digits.strip_suffix(":00").or(digits.strip_suffix(".00")).unwrap_or(digits).replace(',', "");
    token.stem = strip(&plain, "k")
        .filter(|_| !digits.contains('.'))
        .map_or(Word::of(&plain), |thousands| Word::of(thousands).append("000"));
}

/// The endings of adjectives and adverbs that the lexicon does not list.
fn guess_class(token: &mut Token, text: &str) {
    let ends = |endings: &[&str]| endings.iter().any(|ending| strip(text, ending).is_some_and(|root| root.len() > 3));
    if token.capital || LEXICON.get(token.word).is_some() {
    } else if ends(&["ally", "sly", "tly", "ely", "gly", "ully", "dly", "rly", "ably", "ily"]) {
        token.class = ADVERB;
    } else if ends(&["ful", "ous", "ive", "able", "ible", "less", "ical", "istic"]) {
        token.class = ADJECTIVE;
    }
}

fn from_word(word: Word, span: Range<usize>) -> Token {
    let entry = LEXICON.get(word).copied().unwrap_or_default();
    let mut token = Token { span, word, lemma: word, class: entry.class, ..Token::default() };
    if let Some((base, form)) = entry.irregular {
        (token.lemma, token.form) = (base, form);
    } else if token.is_auxiliary() {
        let bases = [(BE, "be"), (HAVE, "have"), (DO, "do")];
        token.lemma = bases.iter().find(|(class, _)| token.has(*class)).map_or(word, |(_, base)| Word::ascii(base));
        token.form = match () {
            _ if token.is_any(["was", "were", "had", "did"]) => Form::Past,
            _ if token.is_any(["being", "having"]) => Form::Gerund,
            _ if token.is_any(["is", "has", "does"]) => Form::Third,
            _ if token.is("been") => Form::Participle,
            _ => Form::Base,
        };
    } else if token.has(VERB) {
        token.form = Form::Base;
    }
    token.stem = entry.synonym.unwrap_or(token.lemma);
    let meaning = LEXICON.get(token.stem).copied().unwrap_or_default();
    token.class = token.class | meaning.class.only(NOUN_CLASSES | SELECTOR | IDENTITY);
    token.kind = entry.kind.or(meaning.kind);
    token.dimension = entry.dimension.or(meaning.dimension);
    token.plural = token.is_any(["children", "people", "men", "women"]);
    token
}

fn strip<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let (root, tail) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
    tail.eq_ignore_ascii_case(ending).then_some(root)
}

/// Finds the lemma of a regularly inflected word.
fn inflect(token: &mut Token, text: &str) {
    let is_verb = |word: &Word| LEXICON.class(*word).meets(VERB | DO);
    for (ending, form) in [("ing", Form::Gerund), ("ed", Form::Past)] {
        let Some(root) = strip(text, ending).filter(|root| root.len() > 1 && root.is_ascii()) else { continue };
        let (shorter, last) = root.split_at(root.len() - 1);
        let undoubled = shorter.ends_with(last).then(|| Word::of(shorter));
        let with_y = last.eq_ignore_ascii_case("i").then(|| Word::of(shorter).append("y"));
        let mut bases =
            [Some(Word::of(root).append("e")), Some(Word::of(root)), undoubled, with_y].into_iter().flatten();
        if let Some(base) = bases.find(is_verb) {
            if token.stem == token.word {
                token.stem = LEXICON.get(base).and_then(|entry| entry.synonym).unwrap_or(base);
            }
            (token.lemma, token.form) = (base, form);
        } else if root.len() > 3 && !root.ends_with('e') && !token.has(TIME | PRONOUN) && !token.is_place() {
            token.form = form;
        }
        return;
    }
    let Some(root) = strip(text, "s").filter(|root| root.len() > 2 && !root.ends_with(['s', 'S', 'u'])) else {
        if let Some(root) = strip(text, "ie").filter(|_| token.stem == token.word && LEXICON.get(token.word).is_none())
        {
            token.stem = Word::of(root).append("y");
        }
        return;
    };
    if token.has(FILLER | ATTRIBUTE) || token.is_place() || token.kind.is_some() {
        return;
    }
    let hisses = ["sses", "shes", "ches", "xes", "oes"].iter().any(|ending| strip(text, ending).is_some());
    let singular = match (strip(text, "ies"), strip(text, "es")) {
        _ if LEXICON.get(Word::of(root)).is_some() => Word::of(root),
        (Some(root), _) => Word::of(root).append("y"),
        (_, Some(root)) if hisses => Word::of(root),
        _ => Word::of(root),
    };
    let base = from_word(singular, 0..0);
    token.plural = true;
    token.lemma = singular;
    if token.stem == token.word {
        token.stem = if base.form == Form::Base || base.form == Form::None { base.stem } else { singular };
    }
    token.class = token.class | base.class.only(NOUN_CLASSES);
    token.kind = base.kind;
    token.dimension = token.dimension.or(base.dimension);
    if base.has(VERB) {
        token.form = Form::Third;
    }
}

/// The full stop of "Dr." or "J." belongs to the word.
fn join_abbreviations(tokens: &mut Vec<Token>) {
    let last = tokens.last().map_or(0, |token| token.span.end);
    tokens.dedup_by(|stop, word| {
        let joins = stop.is(".")
            && stop.span.start == word.span.end
            && stop.span.end < last
            && (word.has(ABBREVIATION) || word.span.len() == 1 || word.is_any(["a.m", "p.m"]));
        if joins {
            word.span.end = stop.span.end;
        }
        joins
    });
    // The comma of "Acme, Inc." parts nothing.
    tokens.dedup_by(|suffix, comma| {
        let joins = comma.is(",") && suffix.is_any(["inc", "ltd", "llc", "plc", "corp", "gmbh", "jr", "sr"]);
        if joins {
            std::mem::swap(suffix, comma);
        }
        joins
    });
}

fn join_phrases(tokens: &mut Vec<Token>) {
    let mut at = 0;
    while at < tokens.len() {
        if let Some((word, length)) = LEXICON.phrase(tokens[at..].iter().map(|token| token.word)) {
            let span = tokens[at].span.start..tokens[at + length - 1].span.end;
            tokens[at] = Token { capital: tokens[at].capital, ..from_word(word, span) };
            tokens.drain(at + 1..at + length);
        }
        at += 1;
    }
}

/// Words in quotes are somebody else's, or a title: none of them is grammar.
fn mark_quotations(tokens: &mut [Token]) {
    let mut at = 0;
    while at < tokens.len() {
        let mark = tokens[at].word;
        let opens =
            tokens[at].is("\"") || tokens[at].is("'") && (at == 0 || tokens[at - 1].span.end < tokens[at].span.start);
        if opens && let Some(length) = tokens[at + 1..].iter().take(80).position(|token| token.word == mark) {
            for token in &mut tokens[at..at + length + 2] {
                let ignored =
                    token.has(PUNCTUATION | GENITIVE | DETERMINER) || token.is_any(["of", "and", "in", "on", "to"]);
                token.make_name();
                token.quoted = true;
                if ignored {
                    token.class = PUNCTUATION;
                }
            }
            at += length + 1;
        } else if tokens[at].is("'")
            && at > 0
            && tokens[at - 1].span.end == tokens[at].span.start
            && tokens[at - 1].plural
        {
            tokens[at].class = GENITIVE;
        }
        at += 1;
    }
}

fn mark_names(tokens: &mut [Token], sentence: &str) {
    let shouted = !sentence.contains(char::is_lowercase);
    for at in (0..tokens.len()).filter(|_| !shouted) {
        let opens = at == 0 || tokens[at - 1].has(PUNCTUATION) && !tokens[at - 1].is_any([",", "("]);
        let before_verb =
            tokens.get(at + 1).is_some_and(|next| next.has(GENITIVE) || matches!(next.form, Form::Third | Form::Past));
        let token = &mut tokens[at];
        if token.is_any(["will", "may"]) && opens && before_verb {
            token.make_name();
        } else if token.capital
            && !opens
            && !token.quoted
            && !token.is("i")
            && (token.is_content() || token.is_any(["will", "may", "us", "it", "who"]))
        {
            token.name = true;
            token.form = Form::None;
            token.class = token.class.only(NOUN_CLASSES | MONTH | NUMBER | TITLE | RANK | ABBREVIATION | MARKER);
        }
    }
    // In lower case, "may" after a preposition or beside a number is the month.
    for at in 1..tokens.len() {
        if tokens[at].is("am") && tokens[at - 1].has(NUMBER) {
            tokens[at] = from_word(Word::ascii("a.m"), tokens[at].span.clone());
        }
        if tokens[at].is("may") && tokens[at - 1].has(PREPOSITION | NUMBER) {
            tokens[at].class = TIME | MONTH;
            tokens[at].form = Form::None;
        }
    }
}

/// Decides what "'s" and "'d" stand for, where the next word shows it.
fn read_clitics(tokens: &mut [Token]) {
    for at in 1..tokens.len() {
        if !tokens[at].clitic || tokens[at].quoted {
            continue;
        }
        let Some(next) = tokens[at + 1..].iter().take(4).find(|token| !token.has(ADVERB | NEGATION)) else { continue };
        let perfect = next.is_any(["been", "got", "had"]) || next.form == Form::Participle;
        let changed = next.form == Form::Past && LEXICON.class(next.lemma).meets(CHANGING);
        let after_pronoun = tokens[at - 1].has(PRONOUN | QUESTION | POINTER);
        let predicate =
            next.has(PREPOSITION | POSSESSIVE | INDEFINITE) || next.is("the") || tokens[at + 1].has(NEGATION);
        if tokens[at].is("would") && (perfect || next.form == Form::Past) {
            tokens[at].make_verb("had");
        } else if tokens[at].has(GENITIVE) && (perfect || changed && after_pronoun) {
            tokens[at].make_verb("has");
        } else if tokens[at].has(GENITIVE) && (after_pronoun || predicate) {
            tokens[at].make_verb("is");
        }
    }
}
