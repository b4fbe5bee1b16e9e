//! Numbers: payment cards, their security codes, PINs and recovery codes.

use std::ops::Range;

use memory_text::Kind;

use crate::cues::{Around, CARD, CARD_CODE, CODE, DOOR, OTHER_NUMBER, PASSWORD, PIN, RECOVERY, UNIT};

/// How far around a number the words say what it is.
const REACH: usize = 120;

pub(crate) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let is_number = |token: &memory_text::Token| token.kind == Kind::Digits && text[token.span.clone()].is_ascii();
    let numbers: Vec<Range<usize>> = memory_text::words(text).filter(is_number).map(|token| token.span).collect();
    let is_joined = |left: &Range<usize>, right: &Range<usize>| {
        left.len() >= 4 && matches!(&text[left.end..right.start], " " | "-" | "." | "\u{a0}" | "  " | " - ")
    };
    let mut last_card: Option<Range<usize>> = None;
    for mut groups in numbers.chunk_by(is_joined) {
        while let Some(first) = groups.first() {
            let card = (1..=groups.len().min(5)).rev().find(|count| is_card(text, &groups[..*count]));
            if let Some(count) = card {
                last_card = Some(first.start..groups[count - 1].end);
                found.extend(last_card.clone());
            } else if (3..=12).contains(&first.len()) && is_code(text, first, last_card.as_ref()) {
                found.push(first.clone());
            }
            groups = &groups[card.unwrap_or(1)..];
        }
    }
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

    let around = Around::of(text, &(start..end), REACH);
    let is_called_card = around.has(&CARD);
    let is_other = around.follows(&OTHER_NUMBER, 3, &[&CARD])
        || around.distance(&OTHER_NUMBER) == Some(1) && around.before.ends_with(" card ");
    let is_other = is_other && ![" to ", " with ", " on "].iter().any(|link| around.before.ends_with(link));
    let is_part =
        text[..start].strip_suffix(['.', '/', '-', '_']).is_some_and(|before| before.ends_with(char::is_alphanumeric));
    // A card with a slip of the finger is still a card.
    let signs = [has_issuer, is_valid, is_whole, is_called_card].into_iter().filter(|sign| *sign).count();
    signs >= 3 && !is_part && (!is_other || CARD_CODE.is_in(around.next(6)))
}

/// A card's security code, a recovery code, or a PIN that opens more than a door.
fn is_code(text: &str, number: &Range<usize>, last_card: Option<&Range<usize>>) -> bool {
    let (before, after) = (&text[..number.start], &text[number.end..]);
    let is_joined = |mark: Option<char>, next: Option<char>| {
        mark.is_some_and(|mark| "/-.,:_".contains(mark)) && next.is_some_and(|next| next.is_ascii_digit())
    };
    let is_port = before.ends_with(':') && after.starts_with('/');
    let is_amount = before.ends_with(['$', '€', '£', '#', '+']) || after.starts_with(['%', '€', '円']);
    let is_part = is_joined(before.chars().next_back(), before.chars().nth_back(1))
        || is_joined(after.chars().next(), after.chars().nth(1));
    let around = Around::of(text, number, REACH);
    if is_port || is_amount || UNIT.is_in(around.next(1)) {
        return false;
    }
    let is_expiry = number.len() == 4 && (around.before.ends_with(" exp ") || text[number.clone()].starts_with("20"));
    let follows_card = last_card.is_some_and(|card| {
        let is_amex = text[card.clone()].starts_with('3');
        number.start - card.end < REACH && number.len() == 3 + usize::from(is_amex) && !is_expiry
    });
    let is_year = number.len() == 4 && matches!(&text[number.start..number.start + 3], "199" | "200" | "201" | "202");
    let others = [&*OTHER_NUMBER, &*DOOR];
    let is_called_pin = around.follows(&PIN, if is_year { 1 } else { 16 }, &others)
        || around.follows(&PASSWORD, 3, &others)
        || !is_year && around.follows(&CODE, 6, &others) && around.follows(&CARD, 4, &others);
    let is_pin = is_called_pin && !around.follows(&DOOR, 8, &[&CARD])
        || around.after.starts_with(" is ") && PIN.is_in(around.next(5)) && !DOOR.is_in(around.next(5));
    match number.len() {
        3 | 4 if follows_card && !around.follows(&OTHER_NUMBER, 1, &[]) => {
            !is_joined(after.chars().next(), after.chars().nth(1))
        }
        3 | 4 if around.follows(&CARD_CODE, 5, &others) && !is_part => true,
        4.. if !is_year && around.follows(&RECOVERY, 40, &others) => true,
        4.. => is_pin && !is_part,
        _ => false,
    }
}
