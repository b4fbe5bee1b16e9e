//! Scores files of cases in the format of `tests/dates.tsv`, and prints the rows that fail.

#[path = "../tests/support/mod.rs"]
mod support;

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        let (total, failures) = support::score(&std::fs::read_to_string(&path)?);
        println!("{path}: {} of {total} right", total - failures.len());
        failures.iter().for_each(|failure| println!("  {failure}"));
    }
    Ok(())
}
