//! The word lists in each crate's data folder. `#` starts a comment line, and a file may have `[headings]`.

use std::collections::HashSet;

/// The lines that say something.
pub fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Each line with the heading above it.
pub fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut heading = "";
    lines(file).filter_map(move |line| {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|name| !name.contains(']')) {
            Some(name) => {
                heading = name;
                None
            }
            None => Some((heading, line)),
        }
    })
}

/// The lines under one heading.
pub fn section<'a>(file: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    entries(file).filter(move |(own, _)| *own == heading).map(|(_, line)| line)
}

/// The words under one heading. `@name` stands for the words under that one.
pub fn set<'a>(file: &'a str, heading: &str) -> HashSet<&'a str> {
    let words = |word: &'a str| word.strip_prefix('@').map_or([word].into(), |other| set(file, other));
    section(file, heading).flat_map(str::split_whitespace).flat_map(words).collect()
}

/// Each line as what stands before and after its first `separator`.
pub fn rows(file: &str, separator: char) -> impl Iterator<Item = (&str, &str)> {
    lines(file).map(move |line| line.split_once(separator).unwrap_or((line, "")))
}
