mod support;

#[test]
fn the_labelled_cases_are_right() {
    let (_, failures) = support::score(include_str!("dates.tsv"));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
