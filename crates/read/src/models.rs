//! The packed models, and which of them a text needs.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use memory_embed::{ENGLISH_FILE, Error, MULTILINGUAL_FILE, REFEREE_FILE, Tuned};
use memory_text::Kind;

/// Enough to tell a language by.
const WORDS_WEIGHED: usize = 48;
/// No single Latin word, which may be a loan or a name, counts for more.
const MOST_FOR_A_WORD: f32 = 5.0;
const FOREIGN_ABOVE: f32 = 1.0;
/// No other language has these as common words.
const ENGLISH_WORDS: [&str; 14] =
    ["the", "my", "what", "where", "when", "who", "which", "how", "and", "with", "have", "does", "you", "user"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Other,
}

/// Each is mapped when it is first needed.
pub struct Models {
    folder: PathBuf,
    english: OnceCell<Tuned>,
    multilingual: OnceCell<Tuned>,
    referee: OnceCell<Tuned>,
}

impl Models {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            english: OnceCell::new(),
            multilingual: OnceCell::new(),
            referee: OnceCell::new(),
        }
    }

    pub fn get(&self, language: Language) -> Result<&Tuned, Error> {
        match language {
            Language::English => self.open(&self.english, ENGLISH_FILE),
            Language::Other => self.open(&self.multilingual, MULTILINGUAL_FILE),
        }
    }

    /// A larger judge for English, with no reader.
    pub fn referee(&self) -> Result<&Tuned, Error> {
        self.open(&self.referee, REFEREE_FILE)
    }

    fn open<'a>(&self, slot: &'a OnceCell<Tuned>, file: &str) -> Result<&'a Tuned, Error> {
        if let Some(model) = slot.get() {
            return Ok(model);
        }
        let model = Tuned::open(&self.folder.join(file))?;
        Ok(slot.get_or_init(|| model))
    }

    /// Whichever model's vocabulary finds the words likelier. Capitalised Latin words after the first are names, and they,
    /// acronyms and "a" belong to no one language.
    pub fn language_of(&self, text: &str) -> Result<Language, Error> {
        if is_plainly_english(text) {
            return Ok(Language::English);
        }
        let english = self.get(Language::English)?;
        let words = memory_text::tokens(text).filter(|token| matches!(token.kind, Kind::Letters | Kind::Unspaced));
        let is_name =
            |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase()) && word.contains(char::is_lowercase);
        let words = words.map(|token| &text[token.span]).take(WORDS_WEIGHED).enumerate();
        let is_anywhere = |word: &str| {
            word == "a"
                || word.len() > 1 && word.bytes().all(|c| c.is_ascii_uppercase()) && text.contains(char::is_lowercase)
        };
        let foreignness =
            words.filter(|(at, word)| (*at == 0 || !is_name(word)) && !is_anywhere(word)).map(|(_, word)| {
                let word = &word[..word.floor_char_boundary(60)];
                let accents = word.chars().filter(|c| !c.is_ascii()).count() as f32;
                let most = MOST_FOR_A_WORD + 2.0 * accents;
                english.foreignness(&if word == "I" { word.into() } else { word.to_lowercase() }).clamp(-most, most)
                    + 3.0 * accents.min(1.0)
            });
        let (total, least) = foreignness.fold((0.0, f32::MAX), |(total, least), word| (total + word, least.min(word)));
        Ok(if total > FOREIGN_ABOVE || total > 0.0 && least >= 0.0 { Language::Other } else { Language::English })
    }
}

/// Spares most searches the opening of a model. A name alone is of no language.
fn is_plainly_english(text: &str) -> bool {
    let words: Vec<&str> = memory_text::words(text).take(WORDS_WEIGHED).map(|word| &text[word.span]).collect();
    let is_english = |word: &&&str| ENGLISH_WORDS.iter().any(|listed| word.eq_ignore_ascii_case(listed));
    let is_name = words.len() <= 2 && words.iter().all(|word| !word.starts_with(char::is_lowercase));
    let english = words.iter().filter(is_english).count();
    match words.iter().filter(|word| !word.is_ascii()).count() {
        0 => is_name || 7 * english >= words.len(),
        1 => words.len() > 2 && 5 * english >= words.len(),
        _ => false,
    }
}
