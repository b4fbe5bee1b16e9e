//! What the words alone decide. The embedder here finds no two texts alike, so `./dev bench truth` measures the rest.

use memory_topics::{Text, Topic, pieces};

fn picked<'a>(request: &str, texts: &[&'a str]) -> Vec<&'a str> {
    let topic = Topic::parse(request);
    let candidates: Vec<Text> = texts.iter().map(|text| Text { text, vector: Some(&[0.2]) }).collect();
    let scores = topic.pick(&candidates, &mut |texts| vec![vec![1.0]; texts.len()]);
    let picked: Vec<&str> = texts.iter().zip(scores).filter_map(|(text, score)| score.map(|_| *text)).collect();
    assert!(picked.iter().all(|text| topic.has_clue(text)), "a scan would not find all of {picked:?}");
    picked
}

#[track_caller]
fn check(request: &str, taken: &[&str], left: &[&str]) {
    assert_eq!(picked(request, &[taken, left].concat()), taken, "{request}");
}

#[test]
fn a_name_takes_its_short_forms_and_leaves_lookalikes() {
    let taken =
        ["Priya leads Project Titan.", "Titan is late.", "The Titan prototype failed.", "project titan slipped"];
    let left =
        ["Project Atlas is late.", "The case is titanium.", "We hired Titan Logistics.", "He is a titan of jazz."];
    for request in ["Forget everything about Project Titan", "project titan", "PLEASE FORGET PROJECT TITAN"] {
        check(request, &taken, &left);
    }
    check("the Northgate Choir", &["I sing at Northgate."], &["Northgate station shut.", "The Southbank Choir sang."]);
    check("the Boston Marathon", &["I ran the marathon in Boston."], &["I live in Boston."]);
    check("Room 101", &["We meet in room 101."], &["We meet in Room 102.", "I take the 101."]);
    check("Oman", &["I flew to Oman."], &["I like Roman history."]);
}

#[test]
fn a_name_is_told_from_the_common_word() {
    check("Pepper", &["I walk Pepper daily.", "Pepper's lead broke."], &["I put black pepper on it."]);
    check("Victoria", &["I met Victoria."], &["I live on Victoria Road."]);
    check("Paper Lanterns", &["I quit Paper Lanterns."], &["We hung paper lanterns outside."]);
    check("Forget Will", &["I owe Will a dinner."], &["Will you call?", "I will call.", "I made a will."]);
}

#[test]
fn a_name_is_found_however_it_is_typed() {
    let taken = ["\u{feff}Ine\u{302}s is here.\r\n", "I met INES.", "i told ines", "Inês’s cat ran off."];
    check("forget Inês", &taken, &["Agnes is here."]);
    check("北京", &["我住在北京"], &["我住在南京"]);
}

#[test]
fn lists_exceptions_and_aspects_combine() {
    let [marta, both, oleg, pay] = ["I met Marta.", "Marta flew to Lisbon.", "I met Oleg.", "Oleg's salary is high."];
    check("Marta and Oleg", &[marta, both, oleg, pay], &["I met Olga."]);
    check("everything about Marta except the Lisbon trip", &[marta], &[both, oleg]);
    check("Oleg's salary", &[pay], &[oleg, "My salary is low.", "Olga's salary is high."]);
    check("the lisbon trip", &[both, "I like Lisbon."], &["The Dublin trip was wet."]);
    check("my time in Berlin", &["I lived in East Berlin."], &["I like Irving Berlin."]);
}

#[test]
fn a_domain_takes_its_vocabulary_for_the_right_person() {
    let (own, hers) = (["I take bisoprolol.", "User has tendonitis."], ["My mum has asthma."]);
    check("my health", &own, &[hers[0], "I love Doctor Who.", "I play the cello."]);
    check("my mother's health", &hers, &[own[0], "My brother has asthma.", "My mum plays chess."]);
    check("cooking", &["I cook daily."], &["Tim Cook spoke."]);
}

#[test]
fn a_request_without_a_topic_takes_nothing() {
    for request in ["forget everything", "everything about the", "please delete it all", "?!", "and, or"] {
        check(request, &[], &["I have asthma.", "Please forget everything about the thing."]);
    }
}

#[test]
fn no_input_panics_and_pieces_keep_every_word() {
    let parts = [
        "my", "Titan", "'s", " ", " ", ", ", ". ", "and", "except", "é", "北", "\u{301}", "$", "4", "project", "ing",
        "\n",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1_000 {
        let mut text = || (0..random.usize(..12)).map(|_| random.choice(parts).unwrap()).collect::<String>();
        let (request, text) = (text(), text());
        picked(&request, &[&text]);
        let topic = Topic::parse(&request);
        let _ = (topic.is_spelled_in(&text), topic.is_person(&text));

        let cuts: Vec<usize> = (0..3).map(|_| random.usize(..=text.len())).collect();
        let kept: String = pieces(&text, &[], cuts).into_iter().map(|piece| &text[piece]).collect();
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        assert_eq!(letters(&kept), letters(&text));
    }
}
