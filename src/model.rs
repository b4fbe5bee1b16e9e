//! The built-in models, each mapped once per process and shared through the page cache.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::thread::LocalKey;

use memory_core::chain::Judgement;
use memory_core::{Code, Error, Result, Settings};
use memory_embed::{Embedder, Embedding, Reranker};
use memory_judge::{Judge, Side};
use memory_language::{Role, Statement, Turn};
use memory_read::{Language, Models, Reading};

use crate::{config, pg};

/// The built-in model's number. The others are in `memory_store.models`.
pub const ID: i16 = 0;
pub const DIMENSIONS: usize = 384;

const REINSTALL: &str = "Install the model files again (./dev up does), or set memory.model_dir to their folder.";

type Slot<Model> = RefCell<Option<(PathBuf, Rc<Model>)>>;

thread_local! {
    static EMBEDDER: Slot<Embedder> = const { RefCell::new(None) };
    static MULTILINGUAL_EMBEDDER: Slot<Embedder> = const { RefCell::new(None) };
    static RERANKER: Slot<Reranker> = const { RefCell::new(None) };
    static TRAINED: Slot<Models> = const { RefCell::new(None) };
}

pub fn embedder(language: Language) -> Result<Rc<Embedder>> {
    let (slot, file) = match language {
        Language::English => (&EMBEDDER, memory_embed::EMBEDDER_FILE),
        Language::Other => (&MULTILINGUAL_EMBEDDER, memory_embed::MULTILINGUAL_EMBEDDER_FILE),
    };
    let embedder = open(slot, file, Embedder::open)?;
    if embedder.dimensions() != DIMENSIONS {
        return Err(Error::new(Code::Damaged, format!("{file} holds some other model"), REINSTALL));
    }
    Ok(embedder)
}

pub fn reranker() -> Result<Rc<Reranker>> {
    open(&RERANKER, memory_embed::RERANKER_FILE, Reranker::open)
}

pub fn language_of(text: &str) -> Result<Language> {
    trained(|models| models.language_of(text))
}

pub fn embed(text: &str) -> Result<Embedding> {
    Ok(embed_all(&[text])?.remove(0))
}

/// Each text with the model for its language. The two share one space.
pub fn embed_all(texts: &[&str]) -> Result<Vec<Embedding>> {
    let sorted = texts.iter().map(|text| Ok((*text, language_of(text)?))).collect::<Result<Vec<_>>>()?;
    let mut embeddings = Vec::with_capacity(texts.len());
    for run in sorted.chunk_by(|left, right| left.1 == right.1) {
        let texts: Vec<&str> = run.iter().map(|(text, _)| *text).collect();
        embeddings.extend(embedder(run[0].1)?.embed(&texts, &mut pg::poll));
    }
    Ok(embeddings)
}

/// Runs `work` with the trained readers and judges.
fn trained<T>(work: impl FnOnce(&Models) -> std::result::Result<T, memory_embed::Error>) -> Result<T> {
    work(&*open(&TRAINED, "", |folder| Ok(Models::new(folder)))?).map_err(explain)
}

pub fn read(settings: &Settings, turn: &Turn, earlier: &[Turn]) -> Result<Reading> {
    // So that an assistant's "you" has a name even where the user has yet to speak.
    let silent_user = settings.user_name.as_ref().map(|_| Turn { text: "", role: Role::User, speaker: None, ..*turn });
    let earlier: Vec<Turn> = silent_user.iter().chain(earlier).map(|turn| named(settings, *turn)).collect();
    trained(|models| memory_read::read(models, &named(settings, *turn), &earlier, &mut pg::poll))
}

/// The turn with the container's user for its speaker, if that is who spoke.
pub fn named<'a>(settings: &'a Settings, turn: Turn<'a>) -> Turn<'a> {
    if turn.role == Role::User { Turn { speaker: settings.speaker(turn.speaker), ..turn } } else { turn }
}

pub fn describe(turn: &Turn) -> Result<Statement> {
    trained(|models| memory_read::describe(models, turn, &mut pg::poll))
}

pub fn compare(judge: &Judge, older: &Side, newer: &Side) -> Result<Judgement> {
    Ok(compare_all(judge, &[(older, newer)])?.remove(0))
}

pub fn compare_all(judge: &Judge, pairs: &[(&Side, &Side)]) -> Result<Vec<Judgement>> {
    trained(|models| judge.compare(models, pairs, &mut pg::poll))
}

/// The names of the readers and judges, all of which can be opened.
pub fn trained_names() -> Result<String> {
    trained(|models| {
        let all = [models.get(Language::English)?, models.referee()?, models.get(Language::Other)?];
        Ok(all.map(memory_embed::Tuned::name).join(", "))
    })
}

/// Opens the English models and loads the word lists in the postmaster, so that no new connection has to. A fault is
/// reported at first use instead.
pub fn preload() {
    let _ = open(&EMBEDDER, memory_embed::EMBEDDER_FILE, |path| {
        let mut embedder = Embedder::open(path)?;
        embedder.make_resident();
        Ok(embedder)
    });
    memory_search::warm();
    let anchor = memory_core::Settings::default().anchor(memory_core::Time::UNIX_EPOCH);
    let _ = trained(|models| models.get(Language::English).map(drop));
    memory_language::analyse("I moved to Ghent today.", None, anchor);
}

fn open<Model>(
    slot: &'static LocalKey<Slot<Model>>,
    file: &str,
    load: fn(&Path) -> std::result::Result<Model, memory_embed::Error>,
) -> Result<Rc<Model>> {
    let path = config::model_dir().join(file);
    if let Some((_, model)) = slot.with_borrow(Clone::clone).filter(|(opened, _)| *opened == path) {
        return Ok(model);
    }
    let model = Rc::new(load(&path).map_err(explain)?);
    slot.set(Some((path, Rc::clone(&model))));
    Ok(model)
}

fn explain(error: memory_embed::Error) -> Error {
    match error {
        memory_embed::Error::Missing { .. } => Error::new(Code::MissingFile, error.to_string(), REINSTALL),
        memory_embed::Error::Damaged { .. } => Error::new(Code::Damaged, error.to_string(), REINSTALL),
        memory_embed::Error::Unreadable { .. } => {
            Error::new(Code::MissingFile, error.to_string(), "Let the account that runs the server read the file.")
        }
    }
}
