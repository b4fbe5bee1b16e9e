//! Code, logs and stack traces that were pasted without a fence.

/// A line of prose that mentions some code has a sentence that is not code.
pub(super) fn is_code(line: &str) -> bool {
    looks_like_code(line) && memory_text::sentence_spans(line).take(1).all(|first| looks_like_code(&line[first]))
}

fn looks_like_code(line: &str) -> bool {
    const OPENINGS: [&str; 16] = [
        "File \"",
        "Traceback ",
        "$ ",
        "//",
        "/*",
        "#!",
        "#include",
        "import ",
        "def ",
        "Caused by:",
        "Exception in ",
        "thread '",
        "ERROR ",
        "WARN ",
        "INFO ",
        "DEBUG ",
    ];
    const OPERATORS: [&str; 9] = ["==", "=>", "::", "()", "{{", "</", "/>", "&&", "+="];
    let first = line.split(' ').next().unwrap_or("");
    let reports_error =
        ["Error:", "Exception:", "ERROR:", "error:", "panic:"].iter().any(|ending| first.ends_with(ending));
    let stack_frame = first == "at" && line.ends_with(')');
    let symbols = line.bytes().filter(|byte| b"{}[]()<>=;\\|_".contains(byte)).count();
    let words = line.split_ascii_whitespace().count();
    let punctuated = line.ends_with([';', '{', '}']) && (symbols > 1 || words <= 3)
        || OPERATORS.iter().any(|operator| line.contains(operator)) && symbols * 2 > words;
    let keyed = line.starts_with('"') && line.contains("\": ") && words <= 6
        || line.contains("://")
            && line.bytes().filter(u8::is_ascii_digit).count() > 12
            && words > 4
            && !line.contains(", ");
    let assigns = line.split(' ').nth(1) == Some("=") && words > 3
        || first == "return" && words <= 4
        || first == "raise" && line.contains('(');
    let equation = assigns || line.contains(" = ") && line.bytes().any(|byte| byte.is_ascii_digit()) && words > 3;
    reports_error
        || equation
        || keyed
        || stack_frame
        || punctuated
        || symbols > words.max(2)
        || OPENINGS.iter().any(|opening| line.starts_with(opening))
}
