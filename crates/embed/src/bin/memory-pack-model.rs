//! Packs a downloaded BERT model into the file that the extension maps.

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [source, target] = &arguments[..] else {
        eprintln!("usage: memory-pack-model <folder with config.json, vocab.txt and model.safetensors> <out file>");
        return ExitCode::from(2);
    };
    match memory_embed::pack(source, target) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("memory-pack-model: {error}");
            ExitCode::FAILURE
        }
    }
}
