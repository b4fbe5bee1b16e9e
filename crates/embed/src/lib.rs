//! In-process int8 inference for small BERT and DeBERTa models: embedding, reranking, tagging and classifying.
//!
//! A model is [`pack`]ed once, then mapped read-only, so that all processes share one copy. Inference starts no
//! threads and keeps nothing between calls. A text's result is the same, bit for bit, in any batch and on any CPU.

mod attention;
mod embedder;
mod embeddings;
mod encoder;
mod format;
mod head;
mod layer;
mod linear;
mod math;
mod matrix;
mod model;
mod pack;
mod quantize;
mod reranker;
mod simd;
#[cfg(test)]
mod tests;
mod tokenizer;
mod tuned;

use std::path::PathBuf;

pub use embedder::{Embedder, Embedding};
pub use encoder::Sequence;
pub use matrix::Matrix;
pub use pack::{PackError, pack, pack_bridged, pack_tuned};
pub use reranker::Reranker;
pub use tokenizer::Tokens;
pub use tuned::Tuned;

/// The name of the packed embedding model in a model folder.
pub const EMBEDDER_FILE: &str = "all-MiniLM-L6-v2.int8";
/// The name of the packed embedding model for other languages, whose vectors lie in the same space.
pub const MULTILINGUAL_EMBEDDER_FILE: &str = "paraphrase-multilingual-MiniLM-L12-v2.int8";
/// The name of the packed reranking model in a model folder.
pub const RERANKER_FILE: &str = "ms-marco-MiniLM-L6-v2.int8";
/// The name of the packed reader and judge for English.
pub const ENGLISH_FILE: &str = "english.int8";
/// The name of the packed larger judge for English.
pub const REFEREE_FILE: &str = "referee.int8";
/// The name of the packed reader and judge for other languages.
pub const MULTILINGUAL_FILE: &str = "multilingual.int8";

/// Why a packed model could not be opened.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("model file \"{}\" does not exist", path.display())]
    Missing { path: PathBuf },
    #[error("model file \"{}\" cannot be read: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("model file \"{}\" is damaged: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
}
