//! Which names belong to one entity. Only clear cases: where two people fit a name, it stays by itself.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use memory_text::list::{section, set};

use crate::names::name_key;

const NAMES: &str = include_str!("../data/names.txt");
/// With more people than this under one surname, no short form of it is clear.
const MOST_NAMESAKES: usize = 50;

static TITLES: LazyLock<[HashSet<&str>; 3]> =
    LazyLock::new(|| ["titles", "male titles", "female titles"].map(|heading| set(NAMES, heading)));
static COMPANY_FORMS: LazyLock<HashSet<&str>> = LazyLock::new(|| set(NAMES, "company forms"));
/// From each short form to the given names that it can stand for.
static FULL_FORMS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut forms: HashMap<&str, Vec<&str>> = HashMap::new();
    for (full, short) in
        section(NAMES, "given names").flat_map(|line| line.split("; ")).filter_map(|entry| entry.split_once(' '))
    {
        short.split(' ').for_each(|short| forms.entry(short).or_default().push(full));
    }
    forms
});

pub struct Named<'a> {
    pub name: &'a str,
    pub entity_type: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
pub struct Group {
    /// Places in the list of names, the fullest first.
    pub members: Vec<usize>,
    /// The fullest name with a title that only another has: "Dr. Alexander Chen".
    pub full_name: Option<String>,
}

struct Person {
    place: usize,
    title: Option<String>,
    given: Vec<String>,
}

/// A name's key without its title, if it has one.
pub fn untitled(key: &str) -> Option<&str> {
    key.split_once(' ').filter(|(first, _)| is_title(first)).map(|(_, rest)| rest)
}

fn is_title(word: &str) -> bool {
    TITLES.iter().any(|titles| titles.contains(word))
}

pub fn groups(names: &[Named]) -> Vec<Group> {
    let mut families: BTreeMap<String, Vec<Person>> = BTreeMap::new();
    let mut companies: BTreeMap<String, Vec<(usize, Option<String>)>> = BTreeMap::new();
    for (place, named) in names.iter().enumerate() {
        let key = name_key(named.name);
        let is = |types: &[&str]| {
            named.entity_type.is_none_or(|given| types.iter().any(|name| given.eq_ignore_ascii_case(name)))
        };
        let (base, form) = match key.rsplit_once(' ') {
            Some((base, form)) if COMPANY_FORMS.contains(form) => (base, Some(form.to_owned())),
            _ => (key.as_str(), None),
        };
        let mut words: Vec<String> = key.split(' ').map(String::from).collect();
        let is_personal = form.is_none()
            && (2..=5).contains(&words.len())
            && !key.contains(char::is_numeric)
            && !key.contains("'s")
            && named.name.starts_with(char::is_uppercase);
        if is(&["person"]) && is_personal {
            let surname = words.pop().unwrap_or_default();
            let title = is_title(&words[0]).then(|| words.remove(0));
            families.entry(surname).or_default().push(Person { place, title, given: words });
        }
        if is(&["organisation", "organization", "company"]) {
            companies.entry(base.to_owned()).or_default().push((place, form));
        }
    }

    let mut groups: Vec<Group> = families
        .values()
        .filter(|family| (2..=MOST_NAMESAKES).contains(&family.len()))
        .flat_map(|family| people(family, names))
        .collect();
    let taken: HashSet<usize> = groups.iter().flat_map(|group| group.members.iter().copied()).collect();
    for mut company in companies.into_values().filter(|company| company.len() > 1) {
        company.sort_by(|a, b| a.1.cmp(&b.1));
        // Two entities of the very same name were told apart on purpose.
        if company.windows(2).all(|pair| pair[0].1 != pair[1].1)
            && company.iter().all(|(place, _)| !taken.contains(place))
            && company[0].1.is_none()
        {
            groups.push(Group { members: company.into_iter().map(|(place, _)| place).collect(), full_name: None });
        }
    }
    groups
}

/// A name joins the others only if all the names that it fits also fit each other.
fn people(family: &[Person], names: &[Named]) -> Vec<Group> {
    let fitting = |person: &Person, among: &[usize]| -> Vec<usize> {
        among
            .iter()
            .copied()
            .filter(|other| family[*other].place == person.place || fit(person, &family[*other]))
            .collect()
    };
    let all: Vec<usize> = (0..family.len()).collect();
    let agree = |group: &[usize]| group.iter().all(|a| group.iter().all(|b| a == b || fit(&family[*a], &family[*b])));
    let mut clear: Vec<usize> = all.iter().copied().filter(|at| agree(&fitting(&family[*at], &all))).collect();

    let mut groups = Vec::new();
    while let Some(first) = clear.first() {
        let mut members = fitting(&family[*first], &clear);
        clear.retain(|at| !members.contains(at));
        let fullness =
            |at: &usize| (family[*at].given.iter().map(String::len).sum::<usize>(), family[*at].title.is_some());
        members.sort_by_key(|at| std::cmp::Reverse(fullness(at)));
        let fullest = &family[members[0]];
        if members.len() > 1 && !fullest.given.is_empty() {
            let titled = members.iter().map(|at| &family[*at]).find(|person| person.title.is_some());
            let title = titled
                .filter(|_| fullest.title.is_none())
                .and_then(|person| names[person.place].name.split_whitespace().next());
            let full_name = title.map(|title| format!("{title} {}", names[fullest.place].name));
            groups.push(Group { members: members.iter().map(|at| family[*at].place).collect(), full_name });
        }
    }
    groups
}

fn fit(a: &Person, b: &Person) -> bool {
    let has =
        |person: &Person, titles: usize| person.title.as_deref().is_some_and(|title| TITLES[titles].contains(title));
    let titles_clash = (has(a, 1) && has(b, 2)) || (has(a, 2) && has(b, 1));
    // "Mrs Chen" is as likely to be Alex Chen's wife or mother.
    let is_unclear = |person: &Person| person.given.is_empty() && (has(person, 1) || has(person, 2));
    let same_word = |a: &String, b: &String| {
        let stands_for = |short: &String, full: &String| {
            (short.chars().count() == 1 && full.starts_with(short.as_str()))
                || FULL_FORMS.get(short.as_str()).is_some_and(|forms| forms.contains(&full.as_str()))
        };
        a == b || stands_for(a, b) || stands_for(b, a)
    };
    // "Royal Bank" is not "Royal Dutch Bank", so only initials and known given names may be left out.
    let (short, long) = if a.given.len() <= b.given.len() { (a, b) } else { (b, a) };
    let may_shorten = short.given.is_empty()
        || long.given[short.given.len()..].iter().all(|middle| middle.chars().count() == 1)
        || FULL_FORMS.values().flatten().any(|full| *full == long.given[0]);
    let is_twin = a.given == b.given && a.title == b.title;
    let lacks_title = |person: &Person, other: &Person| is_unclear(person) && other.title != person.title;
    !(titles_clash || is_twin || lacks_title(a, b) || lacks_title(b, a))
        && may_shorten
        && a.given.iter().zip(&b.given).all(|(a, b)| same_word(a, b))
}
