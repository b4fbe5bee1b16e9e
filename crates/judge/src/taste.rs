//! To a model, "used to like Eggers' films" sits well beside "has been enjoying Eggers' movies".

use std::collections::HashSet;

use memory_core::Kind;

use crate::Side;

/// Each holds the words for one medium. A taste for books on a subject outlives a taste for films on it.
const MEDIA: [&str; 3] =
    ["movie movies film films watching", "book books novels reading writing", "music songs album albums listening"];
const FILLERS: &str = "the a an of in on to about with by from s idea visiting genre works style";
const LIKING: &str = "like likes liked love loves loved enjoy enjoys enjoying enjoyed fascinated";
const DENYING: &str = "not t never no used but than hate hates dislike dislikes";

fn words(text: &str) -> HashSet<String> {
    let words = memory_text::words(text).filter(memory_text::Token::is_alphanumeric);
    words.map(|word| memory_text::fold(&text[word.span])).collect()
}

fn has_any(words: &HashSet<String>, list: &str) -> bool {
    list.split(' ').any(|word| words.contains(word))
}

pub fn is_withdrawn(older: &Side, newer: &Side) -> bool {
    if older.kind != Kind::Preference || !newer.claim.announces_change() {
        return false;
    }
    let (held, said) = (words(older.content), words(newer.setting.map_or(newer.content, |setting| &setting.text)));
    let likes = || newer.claim.relations().iter().filter(|relation| relation.relation_type == "likes");
    let is_held = |target: &str| {
        let mut subject = words(target);
        let media = MEDIA.map(|medium| (has_any(&subject, medium), has_any(&held, medium)));
        let is_elsewhere = media.contains(&(true, false)) && media.contains(&(false, true));
        subject.retain(|word| !MEDIA.iter().chain([&FILLERS]).flat_map(|list| list.split(' ')).any(|it| it == word));
        !is_elsewhere && !subject.is_empty() && subject.is_subset(&held)
    };
    has_any(&held, LIKING)
        && !has_any(&held, DENYING)
        && !said.contains("still")
        && older.claim.has_the_subject_of(&newer.claim)
        && likes().all(|relation| !relation.holds)
        && likes().any(|ended| is_held(&ended.target))
}
