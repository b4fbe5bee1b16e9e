use serde::Serialize;

/// Fixed instructions, a schema for the answer, and the data to work on. Stored text only ever appears in `input`,
/// as JSON strings.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub name: &'static str,
    pub instructions: &'static str,
    pub schema: &'static str,
    pub input: String,
}

/// The prompt whose files in `prompts/` have this name, with no input yet.
macro_rules! prompt {
    ($name:literal) => {
        $crate::Prompt {
            name: $name,
            instructions: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $name, ".txt")),
            schema: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $name, ".json")),
            input: String::new(),
        }
    };
}
pub(crate) use prompt;

/// What a chat template adds around the messages.
const TEMPLATE_TOKENS: usize = 64;

impl Prompt {
    pub(crate) fn with(self, input: &impl Serialize) -> Prompt {
        Prompt { input: serde_json::to_string(input).expect("our own types serialise"), ..self }
    }

    pub fn tokens(&self) -> usize {
        TEMPLATE_TOKENS + tokens(self.instructions) + tokens(&self.input)
    }
}

/// An estimate that errs high for any usual tokeniser.
pub fn tokens(text: &str) -> usize {
    let thirds = |byte: u8| if byte.is_ascii_alphabetic() || byte == b' ' { 1 } else { 2 };
    text.bytes().map(thirds).sum::<usize>().div_ceil(3)
}

/// The start of `text`, at most about `most` tokens long.
pub(crate) fn clipped(text: &str, most: usize) -> &str {
    let mut text = &text[..text.floor_char_boundary(most * 3)];
    while tokens(text) > most {
        text = &text[..text.floor_char_boundary(text.len() * 7 / 8)];
    }
    text
}
