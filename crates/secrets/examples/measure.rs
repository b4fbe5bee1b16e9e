//! Scores the detector on JSON Lines of `{"text", "secrets"}` from standard input. A line without `secrets` has none.
//! With `--show` it also prints each miss and each false alarm.

use serde_json::Value;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shows = std::env::args().any(|argument| argument == "--show");
    let (mut secrets, mut redacted, mut clean, mut touched) = (0, 0, 0, 0);
    for line in std::io::stdin().lines() {
        let case: Value = serde_json::from_str(&line?)?;
        let text = case["text"].as_str().ok_or("a case has no text")?;
        let wanted: Vec<&str> = case["secrets"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let found = memory_secrets::find(text);
        for secret in &wanted {
            let start = text.find(secret).ok_or("a secret is not in its text")?;
            let is_covered = |at: usize| found.iter().any(|span| span.contains(&(start + at)));
            let open = secret.char_indices().filter(|(at, c)| c.is_alphanumeric() && !is_covered(*at)).count();
            secrets += 1;
            redacted += usize::from(open == 0);
            if shows && open > 0 {
                println!("missed {secret:?} in {:?}", memory_secrets::redact(text));
            }
        }
        if wanted.is_empty() {
            clean += 1;
            touched += usize::from(!found.is_empty());
            for span in found.iter().filter(|_| shows).take(1) {
                let before = &text[text.ceil_char_boundary(span.start.saturating_sub(60))..span.start];
                println!(
                    "touched {:?} after {before:?}",
                    &text[span.start..text.floor_char_boundary(span.end.min(span.start + 60))]
                );
            }
        }
    }
    println!("{redacted} of {secrets} secrets redacted whole; {touched} of {clean} other messages touched");
    Ok(())
}
