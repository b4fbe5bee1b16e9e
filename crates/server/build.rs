//! Turns each `-- name: x` section of `sql/<file>.sql` into the constant `queries::<file>::X`.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=sql");
    let mut files = fs::read_dir("sql")?.map(|entry| entry.map(|e| e.path())).collect::<Result<Vec<_>, _>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "sql"));
    files.sort();

    let mut code = String::new();
    for file in files {
        let topic = file.file_stem().and_then(|stem| stem.to_str()).ok_or("query file names must be UTF-8")?;
        writeln!(code, "pub mod {topic} {{")?;
        for section in fs::read_to_string(&file)?.split("-- name: ").skip(1) {
            let (name, text) = section.split_once('\n').ok_or("a query is missing under its name")?;
            writeln!(code, "pub const {}: &str = {:?};", name.trim().to_uppercase(), text.trim())?;
        }
        writeln!(code, "}}")?;
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("queries.rs"), code)?;
    Ok(())
}
