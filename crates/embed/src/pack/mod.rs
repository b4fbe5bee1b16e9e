//! Converts published checkpoints into packed models. Sections are written in the order that `model` reads them.

mod bert;
mod checkpoint;
mod deberta;
mod source;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use checkpoint::Checkpoint;
use source::{Config, read, write_vocabulary};

use crate::format::{Shape, Writer};
use crate::quantize;

/// Why a model could not be packed, and the file at fault.
#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", path.display())]
pub struct PackError {
    path: PathBuf,
    reason: String,
}

type Result<T> = std::result::Result<T, PackError>;

fn blame<Reason: ToString>(path: &Path) -> impl FnOnce(Reason) -> PackError {
    |reason| PackError { path: path.into(), reason: reason.to_string() }
}

/// Packs the BERT model in the folder `source` into the file `target`, which is replaced atomically. The model is
/// named after `target`, without its extension.
pub fn pack(source: &Path, target: &Path) -> Result<()> {
    let shape = bert::shape(&Config::read(source)?.of_type("bert")?)?;
    let tensors = source.join("model.safetensors");
    let bytes = read(&tensors)?;
    let checkpoint = Checkpoint::new(&tensors, &bytes, "bert.")?;
    let mut file = begin(&[source], target, &[shape], &checkpoint)?;
    bert::write(&mut file, &checkpoint, &shape)?;
    replace(target, &file.finish()).map_err(blame(target))
}

/// The same for an embedder and a trained head that carries its vectors into another model's space.
pub fn pack_bridged(source: &Path, head: &Path, target: &Path) -> Result<()> {
    let bare = bert::shape(&Config::read(source)?.of_type("bert")?)?;
    let tensors = source.join("model.safetensors");
    let (bytes, head_bytes) = (read(&tensors)?, read(head)?);
    let (checkpoint, head) = (Checkpoint::new(&tensors, &bytes, "bert.")?, Checkpoint::new(head, &head_bytes, "")?);
    let mut file = begin(&[source], target, &[Shape { outputs: bare.hidden, ..bare }], &checkpoint)?;
    bert::write(&mut file, &checkpoint, &bare)?;
    for name in ["pooler", "output"] {
        head.module(name, &[bare.hidden, bare.hidden])?.write_exact(&mut file);
    }
    replace(target, &file.finish()).map_err(blame(target))
}

/// The same for a DeBERTa model and the trained differences that each make a network of it. The
/// vocabulary of the model in `other` goes with it, to tell which of the two a text suits.
pub fn pack_tuned(source: &Path, differences: &[PathBuf], other: &Path, target: &Path) -> Result<()> {
    let config = Config::read(source)?.of_type("deberta-v2")?;
    let tensors = source.join("model.safetensors");
    let (bytes, contents) = (read(&tensors)?, differences.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?);
    let base = Checkpoint::new(&tensors, &bytes, "deberta.")?;
    let tuned = differences.iter().zip(&contents).map(|(path, bytes)| Checkpoint::new(path, bytes, ""));
    let tuned = tuned.collect::<Result<Vec<_>>>()?;
    let shapes = tuned.iter().map(|difference| deberta::shape(&config, difference)).collect::<Result<Vec<_>>>()?;
    let mut file = begin(&[source, other], target, &shapes, &base)?;
    for (difference, shape) in tuned.iter().zip(&shapes) {
        deberta::write(&mut file, &config, &base, difference, shape)?;
    }
    replace(target, &file.finish()).map_err(blame(target))
}

/// The header, and what a file's networks share.
fn begin(vocabularies: &[&Path], target: &Path, shapes: &[Shape], checkpoint: &Checkpoint) -> Result<Writer> {
    let mut file = Writer::new();
    file.counted_section(target.file_stem().ok_or("not a file name").map_err(blame(target))?.as_encoded_bytes());
    file.section(&[shapes.len() as u32]);
    shapes.iter().for_each(|shape| shape.write(&mut file));
    let Shape { words, hidden, .. } = shapes[0];
    vocabularies.iter().try_for_each(|folder| write_vocabulary(&mut file, folder))?;
    let vectors = checkpoint.tensor("embeddings.word_embeddings.weight", &[words, hidden])?;
    let (rows, scales): (Vec<_>, Vec<_>) = vectors.chunks_exact(hidden).map(quantize::table_row).unzip();
    file.section(&rows.concat());
    file.section(&scales);
    Ok(file)
}

/// Renames a complete file into place, so that processes which have mapped the old one keep it.
fn replace(target: &Path, contents: &[u8]) -> io::Result<()> {
    let partial = target.with_added_extension(format!("{}.partial", std::process::id()));
    let mut file = File::create(&partial)?;
    let outcome = file.write_all(contents).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&partial, target));
    if outcome.is_err() {
        // The first failure is the one worth reporting.
        let _ = fs::remove_file(&partial);
    }
    outcome
}
