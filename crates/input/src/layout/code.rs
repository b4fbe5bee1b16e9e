//! Code, logs and stack traces that were pasted without a fence.

use super::{Mapped, hidden, inline};

/// A line of prose that mentions some code has a sentence that is not code.
pub(super) fn is_code(line: &str) -> bool {
    let opens_with_code = |line: &str| {
        looks_like_code(line) && memory_text::sentence_spans(line).take(1).all(|first| looks_like_code(&line[first]))
    };
    opens_with_code(line) && (!may_be_formatted(line) || opens_with_code(&inline::plain(Mapped::of(line)).text))
}

/// Editors leave tags and character references in prose. A line that opens with a tag's attributes is source.
fn may_be_formatted(line: &str) -> bool {
    let has_attributes = hidden::opening_tag(line).is_some_and(|(_, length)| line[..length].contains('='));
    line.contains(['<', '&']) && !has_attributes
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
