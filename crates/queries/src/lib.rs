//! For build scripts: turns each `-- name: x` section of `<folder>/<file>.sql` into the item `<file>::X`.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

/// Writes `queries.rs` in `OUT_DIR`. `item` declares one statement, given its name and its text.
pub fn generate(folder: &str, item: impl Fn(&str, &str) -> String) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut files = fs::read_dir(folder)?.map(|entry| entry.map(|e| e.path())).collect::<Result<Vec<_>, _>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "sql"));
    files.sort();

    let mut code = String::new();
    for file in files {
        let topic = file.file_stem().and_then(|stem| stem.to_str()).ok_or("query file names must be UTF-8")?;
        writeln!(code, "pub mod {topic} {{")?;
        for section in fs::read_to_string(&file)?.split("-- name: ").skip(1) {
            let (name, text) = section.split_once('\n').ok_or("a query is missing under its name")?;
            writeln!(code, "{}", item(&name.trim().to_uppercase(), text.trim()))?;
        }
        writeln!(code, "}}")?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("queries.rs"), code)?)
}
