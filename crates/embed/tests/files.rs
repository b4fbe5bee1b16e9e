//! Packing and opening, on a tiny model with random weights.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use memory_embed::{Embedder, Error, pack};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use tempfile::TempDir;

const CONFIG: &str = r#"{"hidden_size": 128, "intermediate_size": 256, "num_attention_heads": 2,
    "num_hidden_layers": 1, "max_position_embeddings": 16, "vocab_size": 5, "hidden_act": "gelu"}"#;
const VOCABULARY: &str = "[UNK]\n[CLS]\n[SEP]\ncat\n##s\n";

fn write_checkpoint(folder: &Path, seed: u64) {
    let mut shapes = Vec::new();
    for (table, rows) in [("word", 5), ("position", 16), ("token_type", 2)] {
        shapes.push((format!("embeddings.{table}_embeddings.weight"), vec![rows, 128]));
    }
    for (module, shape) in [
        ("embeddings.LayerNorm", vec![128]),
        ("encoder.layer.0.attention.self.query", vec![128, 128]),
        ("encoder.layer.0.attention.self.key", vec![128, 128]),
        ("encoder.layer.0.attention.self.value", vec![128, 128]),
        ("encoder.layer.0.attention.output.dense", vec![128, 128]),
        ("encoder.layer.0.attention.output.LayerNorm", vec![128]),
        ("encoder.layer.0.intermediate.dense", vec![256, 128]),
        ("encoder.layer.0.output.dense", vec![128, 256]),
        ("encoder.layer.0.output.LayerNorm", vec![128]),
    ] {
        shapes.push((format!("{module}.bias"), vec![shape[0]]));
        shapes.push((format!("{module}.weight"), shape));
    }
    let mut rng = fastrand::Rng::with_seed(seed);
    let noise: Vec<u8> = (0..256 * 128).flat_map(|_| (rng.f32() - 0.5).to_le_bytes()).collect();
    let tensors = shapes.into_iter().map(|(name, shape)| {
        let bytes = &noise[..4 * shape.iter().product::<usize>()];
        (name, TensorView::new(Dtype::F32, shape, bytes).unwrap())
    });
    fs::write(folder.join("model.safetensors"), safetensors::serialize(tensors, None).unwrap()).unwrap();
    fs::write(folder.join("config.json"), CONFIG).unwrap();
    fs::write(folder.join("vocab.txt"), VOCABULARY).unwrap();
}

fn packed() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("tiny.int8");
    write_checkpoint(folder.path(), 1);
    pack(folder.path(), &file).unwrap();
    (folder, file)
}

#[test]
fn dimensions_come_from_the_configuration() {
    let (_folder, file) = packed();
    let embedder = Embedder::open(&file).unwrap();
    assert_eq!((embedder.name(), embedder.dimensions()), ("tiny", 128));
    let embedding = embedder.embed(&[&"cats ".repeat(20)], &mut || ()).remove(0);
    assert_eq!((embedding.vector.len(), embedding.spans.len()), (128, 14));
    assert!((embedding.vector.iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-5);
}

#[test]
fn repacking_leaves_an_open_model_alone() {
    let (folder, file) = packed();
    let embed = |embedder: &Embedder| embedder.embed(&["cats"], &mut || ()).remove(0).vector;
    let old = Embedder::open(&file).unwrap();
    let before = embed(&old);
    write_checkpoint(folder.path(), 2);
    pack(folder.path(), &file).unwrap();
    assert_eq!(embed(&old), before);
    assert_ne!(embed(&Embedder::open(&file).unwrap()), before);
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let folder = TempDir::new().unwrap();
    assert!(matches!(Embedder::open(&folder.path().join("absent")), Err(Error::Missing { .. })));
    assert!(matches!(Embedder::open(folder.path()), Err(Error::Unreadable { .. })));
}

#[test]
fn truncation_and_flipped_bits_are_found() {
    let (_folder, file) = packed();
    let intact = fs::read(&file).unwrap();
    let is_damaged = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        matches!(Embedder::open(&file), Err(Error::Damaged { .. }))
    };
    assert!(!is_damaged(&intact));
    let mut rng = fastrand::Rng::with_seed(1);
    for position in (0..130).chain((0..50).map(|_| rng.usize(..intact.len()))).chain([intact.len() - 1]) {
        assert!(is_damaged(&intact[..position]), "cut at {position}");
        let mut flipped = intact.clone();
        flipped[position] ^= 1 << (position % 8);
        assert!(is_damaged(&flipped), "flipped at {position}");
    }
}

#[test]
fn the_packer_names_what_is_wrong_and_keeps_the_old_file() {
    let (folder, file) = packed();
    let intact = fs::read(&file).unwrap();
    for (name, contents, complaint) in [
        ("config.json", CONFIG.replace("128", "100"), "multiples of 128"),
        ("config.json", CONFIG.replace("heads\": 2", "heads\": 0"), "attention head"),
        ("config.json", CONFIG.replace("gelu", "relu"), "hidden_act"),
        ("config.json", CONFIG.replace("256", "384"), "instead of F32 [384, 128]"),
        ("config.json", CONFIG.replace("layers\": 1", "layers\": 2"), "no tensor encoder.layer.1"),
        ("config.json", "{".into(), "config.json"),
        ("vocab.txt", VOCABULARY.replace("[SEP]", "dog"), "no [SEP] token"),
        ("vocab.txt", VOCABULARY.replace("cat", "Cat"), "uncased"),
        ("vocab.txt", VOCABULARY.replace("cat\n", ""), "4 lines"),
        ("model.safetensors", "<html>".into(), "model.safetensors"),
    ] {
        write_checkpoint(folder.path(), 1);
        fs::write(folder.path().join(name), contents).unwrap();
        let output =
            Command::new(env!("CARGO_BIN_EXE_memory-pack-model")).arg(folder.path()).arg(&file).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains(complaint), "{complaint}: {message}");
        assert!(fs::read(&file).unwrap() == intact);
    }
}
