use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

#[allow(dead_code)]
#[path = "crates/text/src/hash.rs"]
mod hash;

/// The crates that index terms, claim keys and entity keys are made by, and the libraries that they make them with.
const RULE_CRATES: [&str; 7] = ["evolve", "input", "judge", "language", "search", "text", "time"];
const RULE_LIBRARIES: [&str; 2] = ["rust-stemmers", "unicode-normalization"];

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::var("CARGO_CFG_TARGET_OS")? == "macos" {
        println!("cargo::rustc-link-arg=-Wl,-undefined,dynamic_lookup");
    }
    fs::write(Path::new(&std::env::var("OUT_DIR")?).join("rules.rs"), rules_fingerprint()?.to_string())?;
    memory_queries::generate("sql/citus", |name, text| {
        format!("pub static {name}: crate::pg::Query = crate::pg::Query(c{text:?});")
    })?;
    memory_queries::generate_functions("sql/queries")
}

/// Changes with their code and word lists, but not with their comments or layout.
fn rules_fingerprint() -> Result<i64, Box<dyn Error>> {
    let mut rules = format!("{:?}", char::UNICODE_VERSION);
    println!("cargo::rerun-if-changed=Cargo.lock");
    let lock = fs::read_to_string("Cargo.lock")?;
    rules.extend(lock.split("[[package]]").filter(|package| {
        RULE_LIBRARIES.iter().any(|library| package.trim_start().starts_with(&format!("name = \"{library}\"")))
    }));
    let folders =
        RULE_CRATES.iter().flat_map(|name| ["src", "data", "lexicon"].map(|part| format!("crates/{name}/{part}")));
    let mut left: Vec<PathBuf> = folders.map(PathBuf::from).filter(|folder| folder.exists()).collect();
    left.iter().for_each(|folder| println!("cargo::rerun-if-changed={}", folder.display()));
    while let Some(path) = left.pop() {
        if path.is_dir() {
            left.extend(
                fs::read_dir(&path)?.map(|entry| entry.map(|entry| entry.path())).collect::<Result<Vec<_>, _>>()?,
            );
            left.sort();
        } else if path.extension().is_some_and(|ending| ending == "rs" || ending == "txt") {
            let text = fs::read_to_string(&path)?;
            let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.starts_with("# "));
            rules.extend(lines.flat_map(str::split_whitespace).flat_map(|word| [word, " "]));
        }
    }
    Ok(hash::extend64(hash::EMPTY64, rules.as_bytes()) as i64)
}
