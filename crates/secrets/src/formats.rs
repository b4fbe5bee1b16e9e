//! Credentials that show what they are by their form.

use std::ops::Range;
use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, DefaultPolicy};

use crate::lists::PREFIXES;
use crate::value::{could_be_password, is_placeholder};

/// The library refuses a text with too many findings, and no text this short has so many.
const WINDOW: usize = 64 * 1024;
/// Longer than any one credential but a private key, which is found here without the library.
const OVERLAP: usize = 4096;
/// It takes any value after a name such as `password`, also in prose and in code, so `labelled` does that instead.
const BY_LABEL: &str = "generic-token";

static REGISTRY: LazyLock<BuiltInRegistry> =
    LazyLock::new(|| BuiltInRegistry::with_built_in().expect("the library's own detectors are valid"));

pub(crate) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut start = 0;
    while start < text.len() {
        let end = text.ceil_char_boundary(start + WINDOW + OVERLAP);
        let findings = REGISTRY.scan(&text[start..end], &DefaultPolicy).unwrap_or_default();
        let spans = findings.iter().filter(|finding| finding.detector() != BY_LABEL).map(|finding| finding.range());
        found.extend(
            spans
                .map(|span| start + span.start()..start + span.end())
                .filter(|span| !is_placeholder(&text[span.clone()]) || span.len() > 200),
        );
        start = text.ceil_char_boundary(start + WINDOW);
    }
    private_keys(text, found);
    prefixed(text, found);
    in_addresses(text, found);
    in_elements(text, found);
    in_wifi_codes(text, found);
}

/// `<password>S3cret</password>`.
fn in_elements(text: &str, found: &mut Vec<Range<usize>>) {
    for (end, _) in text.match_indices("</") {
        let after = &text[end + 2..text.ceil_char_boundary(end + 40)];
        let name = after.split('>').next().unwrap_or("").to_lowercase();
        if ["password", "passphrase", "secret", "apikey", "api_key"].iter().any(|word| name.ends_with(word)) {
            let before = &text[text.floor_char_boundary(end.saturating_sub(200))..end];
            let value = before.rsplit_once('>').map_or("", |(_, value)| value);
            found.extend(could_be_password(value.trim()).then_some(end - value.len()..end));
        }
    }
}

/// What a QR code for a network holds: `WIFI:T:WPA;S:name;P:S3cret;;`.
fn in_wifi_codes(text: &str, found: &mut Vec<Range<usize>>) {
    for (at, _) in text.match_indices("WIFI:") {
        let code = &text[at..text.ceil_char_boundary(at + 200)];
        let start = code.find(";P:").map(|field| field + 3);
        found.extend(start.and_then(|start| Some(at + start..at + start + code[start..].find(';')?)));
    }
}

/// Also one that was cut short, or whose line breaks were lost or escaped.
fn private_keys(text: &str, found: &mut Vec<Range<usize>>) {
    let mut done = 0;
    for (at, _) in text.match_indices("-----BEGIN ") {
        let title = text[at + 5..text.ceil_char_boundary(at + 60)].split("-----").next().unwrap_or("");
        if at < done || !title.contains("PRIVATE KEY") {
            continue;
        }
        let body = text.ceil_char_boundary(at + title.len() + 10);
        let near = &text[body..text.ceil_char_boundary(body + 16 * 1024)];
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=\\.…".contains(c);
        let lines = near.split_inclusive(char::is_whitespace);
        let unclosed =
            lines.take_while(|line| line.trim().is_empty() || line.len() > 16 && line.trim().chars().all(is_base64));
        let closing = near.find("-----").filter(|end| near[*end..].starts_with("-----END"));
        let closed = closing.and_then(|end| Some(end + 5 + near[end + 5..].find("-----")? + 5));
        let length = closed.unwrap_or_else(|| near[..unclosed.map(str::len).sum()].trim_end().len());
        done = body + length;
        found.extend((length > 0).then_some(at..done));
    }
}

/// The runs of characters that a token may have.
fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    let mut end = 0;
    text.as_bytes().chunk_by(move |left, right| is_inside(left) == is_inside(right)).filter_map(move |run| {
        end += run.len();
        let stops = run.iter().rev().take_while(|byte| **byte == b'.').count();
        is_inside(&run[0]).then_some(end - run.len()..end - stops)
    })
}

fn prefixed(text: &str, found: &mut Vec<Range<usize>>) {
    for span in runs(text).filter(|span| span.len() >= 16) {
        let run = &text[span.clone()];
        let Some(prefix) = (3..16).rev().find(|length| PREFIXES.contains(&run[..*length])) else { continue };
        let is_code = |part: &str| {
            let capitals = part.bytes().filter(u8::is_ascii_uppercase).count();
            part.len() >= 8
                && (part.bytes().filter(u8::is_ascii_digit).count() >= 2 || capitals >= 4 && capitals < part.len())
        };
        if run[prefix..].split(['-', '_', '.']).any(is_code)
            && !is_placeholder(run)
            && !text[..span.start].ends_with(['+', ','])
        {
            found.push(span);
        }
    }
}

/// The password of `scheme://user:password@host`, and the address of a webhook, which is all that guards it.
fn in_addresses(text: &str, found: &mut Vec<Range<usize>>) {
    for (at, _) in text.match_indices("://") {
        let start = at + 3;
        let near = &text[start..text.ceil_char_boundary(start + 400)];
        let address = near.split(|c: char| c.is_whitespace() || "\"'`<>".contains(c)).next().unwrap_or("");
        if let Some((user, rest)) = address.split_once(':').filter(|(user, _)| !user.contains(['/', '?', '['])) {
            let is_port = rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['/', '?']);
            let password = rest.rsplit_once('@').map_or("", |(password, _)| password);
            let is_example = ["password", "pass", "pwd"].iter().any(|word| word.eq_ignore_ascii_case(password));
            if !is_port && !is_example && !is_placeholder(password) {
                found.push(start + user.len() + 1..start + user.len() + 1 + password.len());
            }
        }
        let hooks = ["hooks.slack.com/services/", "/api/webhooks/", "hooks.zapier.com/hooks/catch/", "/webhookb2/"];
        if let Some(path) = hooks.iter().find_map(|hook| Some(address.find(hook)? + hook.len())) {
            let end = address.trim_end_matches(['.', ',', ')']).len();
            let scheme = text[..at].trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
            found.extend((end > path + 16 && !is_placeholder(&address[path..])).then_some(scheme..start + end));
        }
    }
}
