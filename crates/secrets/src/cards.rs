//! Payment cards, and the short codes that go with them.

use std::ops::Range;

use memory_text::{Kind, fold};

use crate::lists::{CARD, CARD_CODE, DOOR, ORDINARY};

/// How far around a number the words say what it is.
const REACH: usize = 70;

pub(crate) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let is_number = |token: &memory_text::Token| token.kind == Kind::Digits && text[token.span.clone()].is_ascii();
    let numbers: Vec<Range<usize>> = memory_text::words(text).filter(is_number).map(|token| token.span).collect();
    let is_joined = |left: &Range<usize>, right: &Range<usize>| {
        left.len() >= 4 && matches!(&text[left.end..right.start], " " | "-" | "." | "\u{a0}" | "  " | " - ")
    };
    let mut last_card: Option<usize> = None;
    for mut groups in numbers.chunk_by(is_joined) {
        while let Some(first) = groups.first() {
            let card = (1..=groups.len().min(5)).rev().find(|count| is_card(text, &groups[..*count]));
            if let Some(count) = card {
                found.push(first.start..groups[count - 1].end);
                last_card = Some(groups[count - 1].end);
            } else if (3..=8).contains(&first.len()) && is_code(text, first, last_card) {
                found.push(first.clone());
            }
            groups = &groups[card.unwrap_or(1)..];
        }
    }
}

/// The nearest first.
fn words_before(text: &str, at: usize) -> Vec<String> {
    let mut words = words_in(&text[text.ceil_char_boundary(at.saturating_sub(REACH))..at]);
    words.reverse();
    words
}

fn words_in(text: &str) -> Vec<String> {
    let words = memory_text::words(text).filter(|word| word.kind != Kind::Symbol);
    words.map(|word| fold(&text[word.span])).collect()
}

fn is_card(text: &str, groups: &[Range<usize>]) -> bool {
    let lengths: Vec<usize> = groups.iter().map(Range::len).collect();
    let is_grouped = matches!(lengths[..], [4, 4, 4, 1..=4] | [4, 6, 4 | 5]);
    if !is_grouped && !matches!(lengths[..], [13..=19]) {
        return false;
    }
    let (start, end) = (groups[0].start, groups[groups.len() - 1].end);
    let digits: Vec<u32> = text[start..end].chars().filter_map(|c| c.to_digit(10)).collect();
    let doubled = |(place, digit): (usize, &u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    let is_valid = digits.iter().rev().enumerate().map(doubled).sum::<u32>() % 10 == 0;
    let has_issuer = matches!(digits[..], [4 | 6, ..] | [5, 0..=8, ..] | [2, 2..=7, ..] | [3, 0 | 4..=8, ..]);
    let is_whole = digits.len() == if matches!(digits[..], [3, 4 | 7, ..]) { 15 } else { 16 };

    let before = words_before(text, start);
    let after = words_in(&text[end..text.floor_char_boundary(end + REACH / 2)]);
    let is_called_card = before.iter().chain(&after).any(|word| CARD.contains(word.as_str()));
    let is_other = before.iter().take(4).any(|word| ORDINARY.contains(word.as_str()))
        && !before.iter().take(2).any(|word| CARD.contains(word.as_str()) && word != "card");
    let is_part =
        text[..start].strip_suffix(['.', '/', '-', '_']).is_some_and(|before| before.ends_with(char::is_alphanumeric));
    // A card with a slip of the finger is still a card.
    has_issuer
        && !is_other
        && !is_part
        && usize::from(is_valid) + usize::from(is_whole) + usize::from(is_called_card) >= 2
}

/// A card's security code, or a PIN that opens more than a door.
fn is_code(text: &str, number: &Range<usize>, last_card: Option<usize>) -> bool {
    let before = words_before(text, number.start);
    let near: Vec<&str> =
        before.iter().take(7).map(String::as_str).take_while(|word| word.parse::<u32>().is_err()).collect();
    let is_for_card = last_card.is_some_and(|end| number.start - end < 2 * REACH)
        || before.iter().any(|word| CARD.contains(word.as_str()));
    let is_named = near.iter().take(5).any(|word| CARD_CODE.contains(word))
        || is_for_card
            && (near.iter().take(3).any(|word| *word == "code") && !near.contains(&"zip")
                || near.iter().take(3).any(|word| *word == "back"));
    let is_pin = near.iter().position(|word| *word == "pin").is_some_and(|distance| {
        let is_linked = distance == 0
            || ["is", "its", "es", "est", "ist", "to", "was", "s", "number", "now"].contains(&near[0])
            || text[..number.start].trim_end().ends_with(':');
        is_linked && number.len() >= 4 && !before.iter().any(|word| DOOR.contains(word.as_str()))
    });
    let after = words_in(&text[number.end..text.floor_char_boundary(number.end + REACH / 2)]);
    let is_called_pin = matches!(&after[..], [is, my, ..] if is == "is" && my == "my")
        && after.iter().take(5).take_while(|word| !DOOR.contains(word.as_str())).any(|word| word == "pin");
    is_named && number.len() <= 4 && !text[number.end..].starts_with('/') || is_pin || is_called_pin
}
