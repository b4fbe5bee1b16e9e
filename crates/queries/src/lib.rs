//! For build scripts: turns each `-- name:` section of `<folder>/<file>.sql` into an item of the module `<file>`.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Writes `queries.rs` in `OUT_DIR`. `item` declares one statement, given its name in capitals and its text.
pub fn generate(folder: &str, item: impl Fn(&str, &str) -> String) -> Result<()> {
    write_modules(folder, "queries.rs", "", |name, text| Ok(item(&name.to_uppercase(), text)))
}

/// Writes `functions.rs` in `OUT_DIR`. Each section is named by a Rust signature, and its text refers to the arguments
/// as `$argument` or `$argument.field`. The including module supplies `Db`, `Query`, `Outcome` and the types.
pub fn generate_functions(folder: &str) -> Result<()> {
    write_modules(folder, "functions.rs", "use super::*;", function)
}

fn write_modules(folder: &str, output: &str, opening: &str, item: impl Fn(&str, &str) -> Result<String>) -> Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "sql"));
    files.sort();

    let mut code = String::new();
    for file in files {
        let topic = file.file_stem().and_then(|stem| stem.to_str()).ok_or("query file names must be UTF-8")?;
        writeln!(code, "pub mod {topic} {{ {opening}")?;
        for section in fs::read_to_string(&file)?.split("-- name: ").skip(1) {
            let (name, text) = section.split_once('\n').ok_or("a query is missing under its name")?;
            writeln!(code, "{}", item(name.trim(), text.trim())?)?;
        }
        writeln!(code, "}}")?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join(output), code)?)
}

/// One with an argument `visit` is lent the rows themselves, so only the including module may call it.
fn function(signature: &str, text: &str) -> Result<String> {
    let (name, rest) = signature.split_once('(').ok_or_else(|| format!("query {signature} has no argument list"))?;
    let arguments: Vec<&str> = rest.split(", ").filter_map(|argument| Some(argument.split_once(": ")?.0)).collect();
    let (text, values) = numbered(text, &arguments);
    let values: String = values.iter().map(|value| format!("&{value}, ")).collect();
    let (visibility, body) = match arguments.contains(&"visit") {
        true => ("pub(super)", format!("db.each(&QUERY, &[{values}], visit)")),
        false => ("pub", format!("Outcome::of(db, &QUERY, &[{values}])")),
    };
    Ok(format!(
        "#[allow(clippy::too_many_arguments, clippy::type_complexity)]
        {visibility} fn {name}(db: &Db, {rest} {{ static QUERY: Query = Query(c{text:?}); {body} }}"
    ))
}

/// The text with numbered parameters, and the expression behind each. A leading `container` is always the first.
fn numbered<'a>(text: &'a str, arguments: &[&'a str]) -> (String, Vec<&'a str>) {
    let mut values: Vec<&str> = arguments.iter().copied().take(1).filter(|first| *first == "container").collect();
    let mut pieces = text.split('$');
    let mut numbered = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| !(c.is_ascii_alphanumeric() || "_.".contains(c))).unwrap_or(piece.len());
        let value = piece[..end].trim_end_matches('.');
        let is_comment = numbered.rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with("--"));
        if is_comment || !arguments.contains(&value.split('.').next().unwrap_or_default()) {
            numbered += &format!("${piece}");
            continue;
        }
        if !values.contains(&value) {
            values.push(value);
        }
        let number = values.iter().take_while(|known| **known != value).count() + 1;
        numbered += &format!("${number}{}", &piece[value.len()..]);
    }
    (numbered, values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_become_numbers_and_other_dollars_stay() {
        let text = "-- By $row.id.\nSELECT $row.id, '$.a == $name' WHERE c = $container AND b = $row.id::text";
        let (numbered, values) = numbered(text, &["container", "row"]);
        assert_eq!(numbered, "-- By $row.id.\nSELECT $2, '$.a == $name' WHERE c = $1 AND b = $2::text");
        assert_eq!(values, ["container", "row.id"]);
    }
}
