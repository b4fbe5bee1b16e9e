//! Packs a downloaded model into the file that the extension maps.

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let packed = match &arguments[..] {
        [source, target] => memory_embed::pack(source, target),
        [source, head, target] => memory_embed::pack_bridged(source, head, target),
        [source, differences @ .., other, target] => memory_embed::pack_tuned(source, differences, other, target),
        _ => {
            eprintln!(
                "usage: memory-pack-model <model's folder> [<trained head> | <trained difference>... <other model's folder>] <out file>"
            );
            return ExitCode::from(2);
        }
    };
    match packed {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("memory-pack-model: {error}");
            ExitCode::FAILURE
        }
    }
}
