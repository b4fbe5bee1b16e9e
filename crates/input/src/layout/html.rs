//! HTML as Markdown, which the rest of the layout reads.

use std::ops::Range;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::Mapped;
use crate::lists::{BLOCK_TAGS, INLINE_TAGS};

/// Words in the `class` or `id` by which mail programs mark an earlier message, and a signature.
const QUOTING: [&str; 5] = ["gmail_quote", "yahoo_quoted", "protonmail_quote", "moz-cite-prefix", "signature"];
/// Outlook marks only the start of the earlier message.
const QUOTING_THE_REST: [&str; 2] = ["divRplyFwdMsg", "appendonsend"];

/// The text of a page or a mail, with its lists, tables and quotations as Markdown writes them.
pub fn html_as_text(html: &str) -> String {
    to_markdown(&Mapped::of(html)).text.trim().to_owned()
}

/// For text that was joined from fields: a subject and then an HTML body become one page. As they stand, they would pass
/// for somebody showing markup.
pub fn joined_as_html(text: &str) -> Option<String> {
    let opens_page = |at: &usize| text[*at..].starts_with("<!") || BLOCK_TAGS.has(tag_name(&text[*at..]));
    let (words, page) = text.split_at(text.match_indices('<').map(|(at, _)| at).find(opens_page)?);
    let paragraph = |line: &str| format!("<p>{}</p>\n", line.replace('&', "&amp;").replace('<', "&lt;"));
    (is_html(page) && !is_html(text)).then(|| words.lines().map(paragraph).collect::<String>() + page)
}

fn tag_name(tag: &str) -> &str {
    let name = tag.trim_start_matches(['<', '/']);
    &name[..name.bytes().take(16).take_while(u8::is_ascii_alphanumeric).count()]
}

/// Whether `text` is a page or a stretch of one, rather than prose that talks about tags.
pub(super) fn is_html(text: &str) -> bool {
    let is_block = |tag: &str| tag.starts_with('<') && BLOCK_TAGS.has(tag_name(tag));
    let text = text.trim_matches(memory_text::is_blank);
    if text.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype")) {
        return true;
    }
    let tags = || text.match_indices('<').map(|(at, _)| &text[at..]);
    let last_tag = text.rfind('<').map_or("", |at| &text[at..]);
    let meet = |tag: &str| {
        let after = tag[tag_name(tag).len() + 1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        is_block(tag) && after.strip_prefix('>').map(str::trim_start).is_some_and(is_block)
    };
    !text.contains("```")
        && (is_block(text) && tag_name(text) != "article" && tags().nth(1).is_some()
            || is_block(last_tag) && last_tag.starts_with("</") && text.ends_with('>') && !asks(text)
            || tags().any(|tag| tag.starts_with("</") && meet(tag)) && !asks(text)
            || tags().filter(|tag| tag_name(tag).eq_ignore_ascii_case("br")).nth(1).is_some() && !text.contains('|'))
}

/// Words and then markup: somebody is showing it. In a stretch of a page, the first tag closes something.
fn asks(text: &str) -> bool {
    let mut names = text.match_indices('<').map(|(at, _)| &text[at + 1..]);
    let is_inline = |tag: &&str| INLINE_TAGS.has(tag.trim_start_matches('/').split([' ', '>']).next().unwrap_or(""));
    names.find(|tag| !is_inline(tag)).is_some_and(|tag| !tag.starts_with('/') && !tag.starts_with("br"))
}

struct Writer<'a> {
    html: &'a Mapped,
    out: Mapped,
    /// How many line breaks stand before the next word, and what then opens its line.
    breaks: usize,
    marker: &'static str,
    space: bool,
    /// The element that hides or quotes what is in it, and how many of its name are open.
    hiding: Option<(String, usize)>,
    quoting: Option<(String, usize)>,
    preformatted: bool,
    /// Whether the table has headings. Mail is laid out in tables that have none.
    has_header: bool,
    is_header_row: bool,
    cells: usize,
}

pub(super) fn to_markdown(html: &Mapped) -> Mapped {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let mut writer = Writer {
        html,
        out: Mapped::default(),
        breaks: 0,
        marker: "",
        space: false,
        hiding: None,
        quoting: None,
        preformatted: false,
        has_header: false,
        is_header_row: false,
        cells: 0,
    };
    let mut done = 0;
    for token in Tokenizer::new_with_emitter(html.text.as_str(), emitter).flatten() {
        let span = match &token {
            Token::StartTag(tag) => tag.span,
            Token::EndTag(tag) => tag.span,
            Token::Comment(comment) => comment.span,
            Token::Doctype(doctype) => doctype.span,
            Token::ProcessingInstruction(instruction) => instruction.span,
            Token::String(_) | Token::Error(_) => continue,
        };
        // Text is taken from between the tags, as written, so that it maps back byte for byte.
        let start = html.text.floor_char_boundary(span.start).max(done);
        writer.words(done..start);
        done = html.text.ceil_char_boundary(span.end).max(start);
        match token {
            Token::StartTag(tag) => writer.open(&tag),
            Token::EndTag(tag) => writer.close(&String::from_utf8_lossy(&tag.name)),
            _ => {}
        }
    }
    writer.words(done..html.text.len());
    writer.out
}

impl Writer<'_> {
    fn open(&mut self, tag: &StartTag<usize>) {
        let name = String::from_utf8_lossy(&tag.name).into_owned();
        let attribute = |key: &str| tag.attributes.get(key.as_bytes()).map(|value| String::from_utf8_lossy(value));
        let marks = |words: &[&str]| {
            ["class", "id"].into_iter().filter_map(attribute).any(|value| words.iter().any(|word| value.contains(word)))
        };
        let is_void = tag.self_closing || matches!(&*name, "br" | "hr" | "img" | "meta" | "link" | "input" | "wbr");
        let is_invisible = attribute("style").is_some_and(|style| style.replace(' ', "").contains("display:none"));
        let hides = matches!(&*name, "style" | "script" | "title" | "template" | "svg" | "noscript")
            || is_invisible && matches!(&*name, "div" | "span");
        for (state, starts) in [(&mut self.hiding, hides), (&mut self.quoting, name == "blockquote" || marks(&QUOTING))]
        {
            match state {
                _ if is_void => {}
                Some((open, depth)) if *open == name => *depth += 1,
                None if starts => *state = Some((name.clone(), 1)),
                _ => {}
            }
        }
        if marks(&QUOTING_THE_REST) {
            self.quoting = Some((String::new(), 1));
        }
        match &*name {
            "br" if self.cells == 0 => self.breaks += 1,
            "li" => (self.breaks, self.marker) = (self.breaks.max(1), "- "),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if self.cells == 0 => (self.breaks, self.marker) = (2, "# "),
            "table" | "tr" => {
                self.end_row();
                self.has_header &= name == "tr";
            }
            "th" | "td" => self.open_cell(name == "th"),
            "pre" => self.fence(true),
            _ => self.part(&name),
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "tr" | "table" => {
                self.end_row();
                self.breaks = self.breaks.max(if name == "tr" { 1 } else { 2 });
            }
            "pre" => self.fence(false),
            "li" | "td" | "th" => {}
            _ => self.part(name),
        }
        for state in [&mut self.hiding, &mut self.quoting] {
            if let Some((_, depth)) = state.as_mut().filter(|(open, _)| open == name) {
                *depth -= 1;
            }
            state.take_if(|(_, depth)| *depth == 0);
        }
    }

    fn part(&mut self, name: &str) {
        match name {
            "thead" | "tbody" | "tfoot" => {}
            _ if !BLOCK_TAGS.has(name) => {}
            _ if self.cells > 0 => self.space = true,
            _ => self.breaks = 2,
        }
    }

    fn open_cell(&mut self, is_heading: bool) {
        if self.cells == 0 {
            self.is_header_row = is_heading && !self.has_header;
            self.has_header |= is_heading;
        }
        self.is_header_row &= is_heading;
        if self.has_header {
            self.cells += 1;
            self.write(if self.cells == 1 { "|" } else { " |" });
            self.space = true;
        } else {
            self.breaks = 2;
        }
    }

    fn end_row(&mut self) {
        if std::mem::take(&mut self.cells) > 0 {
            self.write(" |");
            self.breaks = 1;
            if self.is_header_row {
                self.write("|---|");
                self.breaks = 1;
            }
        }
    }

    fn fence(&mut self, opens: bool) {
        if self.preformatted != opens && self.cells == 0 {
            self.breaks = 1;
            self.write("```");
            (self.breaks, self.preformatted) = (1, opens);
        }
    }

    fn write(&mut self, markup: &str) {
        self.space = false;
        self.start_word();
        self.out.insert(markup);
    }

    fn start_word(&mut self) {
        if self.breaks > 0 || self.out.text.is_empty() {
            if !self.out.text.is_empty() {
                self.out.insert(&"\n\n"[..self.breaks.min(2)]);
            }
            self.out.insert(if self.quoting.is_some() { "> " } else { "" });
            self.out.insert(std::mem::take(&mut self.marker));
        } else if self.space {
            self.out.insert(" ");
        }
        (self.breaks, self.space) = (0, false);
    }

    fn words(&mut self, bytes: Range<usize>) {
        let html = self.html;
        let mut at = bytes.start;
        while let Some(c) = html.text[at..bytes.end].chars().next().filter(|_| self.hiding.is_none()) {
            let rest = &html.text[at..bytes.end];
            let is_plain = |c: char| c != '&' && (c != '|' || self.cells == 0) && !c.is_whitespace();
            let mut length = rest.find(|c| !is_plain(c)).unwrap_or(rest.len()).max(c.len_utf8());
            let entity = entity(rest).inspect(|(_, written)| length = *written).map(|(decoded, _)| decoded);
            match entity.as_deref().or((c == '|' && self.cells > 0).then_some("/")) {
                _ if c == '\n' && self.preformatted => self.breaks += 1,
                None if c.is_whitespace() && !self.preformatted => (length, self.space) = (c.len_utf8(), true),
                Some(decoded) if decoded.trim().is_empty() => self.space = true,
                Some(decoded) => {
                    self.start_word();
                    self.out.replace(html, at..at + length, decoded);
                }
                None => {
                    self.start_word();
                    self.out.copy(html, at..at + length);
                }
            }
            at += if c == '\n' { 1 } else { length };
        }
    }
}

/// What the character reference that opens `text` stands for, and its length.
fn entity(text: &str) -> Option<(String, usize)> {
    let length = text.strip_prefix('&')?.bytes().take(32).position(|byte| byte == b';')? + 2;
    let written = Some(&text[..length]).filter(|written| !written[1..].contains([' ', '&', '<', '\n']))?;
    match Tokenizer::new(written).flatten().find(|token| matches!(token, Token::String(_)))? {
        Token::String(decoded) => Some((String::from_utf8_lossy(&decoded).into_owned(), length)),
        _ => None,
    }
}
