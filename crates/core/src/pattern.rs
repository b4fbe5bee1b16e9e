//! A pattern is a container's name, or a prefix followed by `*`. Grants, settings and `memory.scope` use them.

use crate::{Result, limits};

pub const EVERYTHING: &str = "*";

pub fn check(what: &str, pattern: &str) -> Result<()> {
    if pattern == EVERYTHING { Ok(()) } else { limits::name(what, pattern.strip_suffix('*').unwrap_or(pattern)) }
}

pub fn covers(pattern: &str, container: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == container, |prefix| container.starts_with(prefix))
}

/// Whether `pattern` covers every container that the pattern `inner` does.
pub fn includes(pattern: &str, inner: &str) -> bool {
    match inner.strip_suffix('*') {
        Some(prefix) => pattern.ends_with('*') && covers(pattern, prefix),
        None => covers(pattern, inner),
    }
}

/// The pattern for what both cover, if anything.
pub fn overlap<'a>(one: &'a str, other: &'a str) -> Option<&'a str> {
    if includes(one, other) { Some(other) } else { includes(other, one).then_some(one) }
}

/// The first and the last name that it covers, in the order of bytes.
pub fn bounds(pattern: &str) -> (&str, String) {
    match pattern.strip_suffix('*') {
        Some(prefix) => (prefix, prefix.chars().chain([char::MAX; limits::NAME_BYTES / 4 + 1]).collect()),
        None => (pattern, pattern.to_owned()),
    }
}

/// Every pattern that covers `container`, from the widest to the narrowest.
pub fn covering(container: &str) -> Vec<String> {
    let cuts = container.char_indices().map(|(at, _)| at).chain([container.len()]);
    let mut patterns: Vec<String> = cuts.map(|at| format!("{}*", &container[..at])).collect();
    if !container.ends_with('*') {
        patterns.push(container.to_owned());
    }
    patterns
}

/// Every pattern that includes the pattern `inner`, from the widest to the narrowest.
pub fn including(inner: &str) -> Vec<String> {
    let mut patterns = covering(inner.strip_suffix('*').unwrap_or(inner));
    patterns.retain(|pattern| includes(pattern, inner));
    patterns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covering_lists_exactly_the_patterns_that_cover() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || (0..random.usize(1..4)).map(|_| random.choice(['a', 'é', '*']).unwrap()).collect::<String>();
        for _ in 0..2000 {
            let (pattern, container) = (word(), word());
            let ((first, last), other) = (bounds(&pattern), word());
            assert_eq!((first..=&*last).contains(&&*container), covers(&pattern, &container), "{pattern} {container}");
            let both = overlap(&pattern, &other).is_some_and(|both| covers(both, &container));
            assert_eq!(both, covers(&pattern, &container) && covers(&other, &container), "{pattern} {other}");
            assert_eq!(covering(&container).contains(&pattern), covers(&pattern, &container), "{pattern} {container}");
        }
    }

    #[test]
    fn a_prefix_includes_only_narrower_patterns() {
        assert!(includes("a*", "ab*") && includes("a*", "a*") && includes("a*", "a"));
        assert!(!includes("ab*", "a*") && !includes("a", "a*") && !includes("a**", "a*"));
        assert_eq!(including("ab*"), ["*", "a*", "ab*"]);
    }
}
