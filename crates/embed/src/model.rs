//! A packed model, mapped into memory.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use memmap2::{Mmap, MmapMut, MmapOptions};

use crate::Error;
use crate::embeddings::{Embeddings, Words};
use crate::format::{self, Family, Reader, Shape};
use crate::head::Head;
use crate::layer::Layer;
use crate::tokenizer::Vocabulary;

const HUGE_PAGE: usize = 2 << 20;

/// One or more networks that share a vocabulary and its word vectors.
pub struct Model {
    file: Mmap,
    pub name: String,
    pub shapes: Vec<Shape>,
}

impl Model {
    /// `wanted` names the sort of model that `fits` recognises.
    pub fn open(path: &Path, wanted: &str, fits: fn(&[Shape]) -> bool) -> Result<Self, Error> {
        let file = map(path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::Missing { path: path.into() },
            _ => Error::Unreadable { path: path.into(), cause },
        })?;
        let damaged = |reason| Error::Damaged { path: path.into(), reason };
        let model = Self::check(file).map_err(damaged)?;
        if fits(&model.shapes) { Ok(model) } else { Err(damaged(format!("it does not hold {wanted}"))) }
    }

    fn check(file: Mmap) -> Result<Self, String> {
        format::verify(&file)?;
        let (name, shapes) = read_header(&mut Reader::new(&file)).ok_or("its header is incomplete")?;
        shapes.iter().try_for_each(Shape::check)?;
        let model = Self { name: String::from_utf8_lossy(name).into(), shapes, file };
        let last = model.shapes.len().checked_sub(1);
        last.and_then(|last| model.read_weights(last)).ok_or("its contents do not match its header")?;
        Ok(model)
    }

    /// Views of the mapping. Making them takes about a microsecond.
    pub fn weights(&self, network: usize) -> Weights<'_> {
        self.read_weights(network).expect("the same bytes were read when the model was opened")
    }

    fn read_weights(&self, network: usize) -> Option<Weights<'_>> {
        let file = &mut Reader::new(&self.file);
        read_header(file)?;
        let vocabulary = Vocabulary::read(file)?;
        let other_vocabulary = if self.shapes[0].family == Family::Bert { None } else { Some(Vocabulary::read(file)?) };
        let words = Words::read(file, &self.shapes[0])?;
        let networks = self.shapes[..=network].iter().map(|shape| {
            Some(Weights {
                shape,
                vocabulary,
                other_vocabulary,
                embeddings: Embeddings::read(file, words, shape)?,
                layers: (0..shape.layers).map(|_| Layer::read(file, shape)).collect::<Option<_>>()?,
                head: if shape.outputs > 0 { Some(Head::read(file, shape)?) } else { None },
            })
        });
        networks.collect::<Option<Vec<_>>>()?.pop()
    }

    pub fn make_resident(&mut self) {
        if let Ok(copy) = resident_copy(&self.file) {
            self.file = copy;
        }
    }
}

fn resident_copy(file: &[u8]) -> io::Result<Mmap> {
    let mut copy = MmapMut::map_anon(file.len().next_multiple_of(HUGE_PAGE))?;
    #[cfg(target_os = "linux")]
    let _ = copy.advise(memmap2::Advice::HugePage);
    copy[..file.len()].copy_from_slice(file);
    copy.make_read_only()
}

#[allow(unsafe_code)]
fn map(path: &Path) -> io::Result<Mmap> {
    // Checked first, because opening a named pipe would block.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = File::open(path)?;
    // SAFETY: the mapping is read-only, and model files are replaced by rename, never changed in place.
    unsafe { MmapOptions::new().populate().map(&file) }
}

fn read_header<'a>(file: &mut Reader<'a>) -> Option<(&'a [u8], Vec<Shape>)> {
    let name = file.counted_section()?;
    let [networks] = file.array::<u32, 1>()?;
    Some((name, (0..networks).map(|_| Shape::read(file)).collect::<Option<_>>()?))
}

pub struct Weights<'a> {
    pub shape: &'a Shape,
    pub vocabulary: Vocabulary<'a>,
    /// That of the model which reads what this one does not.
    pub other_vocabulary: Option<Vocabulary<'a>>,
    pub embeddings: Embeddings<'a>,
    pub layers: Vec<Layer<'a>>,
    pub head: Option<Head<'a>>,
}
