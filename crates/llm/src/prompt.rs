use memory_text::estimate_tokens;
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
        TEMPLATE_TOKENS + estimate_tokens(self.instructions) + estimate_tokens(&self.input)
    }
}

/// The start of `text`, at most about `most` tokens long.
pub(crate) fn clipped(text: &str, most: usize) -> &str {
    let mut text = &text[..text.floor_char_boundary(most * 4)];
    while estimate_tokens(text) > most {
        text = &text[..text.floor_char_boundary(text.len() * 7 / 8)];
    }
    text
}
