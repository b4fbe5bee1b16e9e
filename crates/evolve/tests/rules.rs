use chrono::TimeDelta;
use memory_core::{Importance, Time};
use memory_evolve::alias::{self, Named};
use memory_evolve::merge::{Gist, similarity, wording};
use memory_evolve::rivalry::{Rival, resolve};
use memory_evolve::{Graph, Sentence, communities, infer};

#[test]
fn ranks_solve_the_pagerank_equation() {
    let mut random = fastrand::Rng::with_seed(1);
    let ring = (0..40).map(|node| (node, (node + 1) % 40, 1.0));
    let edges: Vec<_> = ring.chain((0..80).map(|_| (random.u32(..40), random.u32(..40), random.f32() + 0.1))).collect();
    let ranks = Graph::undirected(40, &edges).pagerank(&mut || {});
    let arcs = || edges.iter().flat_map(|&(a, b, weight)| [(a, b, f64::from(weight)), (b, a, f64::from(weight))]);
    let outflow = |node| arcs().filter(|arc| arc.0 == node).map(|arc| arc.2).sum::<f64>();
    for (node, rank) in (0..).zip(&ranks) {
        let shares = arcs().filter(|arc| arc.1 == node).map(|arc| ranks[arc.0 as usize] * arc.2 / outflow(arc.0));
        assert!((rank - 0.15 / 40.0 - 0.85 * shares.sum::<f64>()).abs() < 1e-7);
    }
}

#[test]
fn both_methods_agree_with_lone_nodes_and_uneven_weights() {
    let mut random = fastrand::Rng::with_seed(4);
    for nodes in 1..60 {
        let mut edge = |_| (random.u32(..nodes), random.u32(..nodes), 10_f32.powi(random.i32(-6..12)));
        let edges: Vec<_> = (1..nodes).map(&mut edge).collect();
        let arcs = edges.iter().flat_map(|&(a, b, weight)| [(a, b, weight), (b, a, weight)]);
        let expected = Graph::directed(nodes as usize, arcs).pagerank(&mut || {});
        let ranks = Graph::undirected(nodes as usize, &edges).pagerank(&mut || {});
        assert!(ranks.iter().zip(expected).all(|(rank, expected)| (rank - expected).abs() < 1e-6), "{edges:?}");
    }
}

#[test]
fn cliques_joined_by_one_edge_are_two_communities() {
    let clique = |first: u32| (first..first + 4).flat_map(move |a| (first..a).map(move |b| (a, b, 1.0)));
    let edges: Vec<_> = clique(0).chain(clique(4)).chain([(3, 4, 1.0)]).collect();
    assert_eq!(communities(&Graph::undirected(9, &edges), &mut || {}), [0, 0, 0, 0, 1, 1, 1, 1, 2]);
}

#[test]
fn names_merge_only_when_one_entity_fits() {
    let groups = |names: &[&str]| {
        let named: Vec<Named> = names.iter().map(|name| Named { name, entity_type: None }).collect();
        alias::groups(&named).into_iter().map(|group| group.members).collect::<Vec<_>>()
    };
    assert_eq!(groups(&["Dr. Chen", "Alex Chen", "Alexander Chen"]), [[2, 1, 0]]);
    assert_eq!(groups(&["Anthropic PBC", "Anthropic"]), [[1, 0]]);
    assert_eq!(groups(&["Dr. Chen", "Alex Chen", "Alexander Chen", "Mary Chen"]), [[2, 1]]);
    let unclear: [&[&str]; 5] = [
        &["Alex Chen", "Alexander Chen", "Alexandra Chen"],
        &["Mrs Chen", "Alex Chen"],
        &["Alex", "Alex Chen"],
        &["Royal Bank", "Royal Dutch Bank"],
        &["Sam Lee", "Sam Lee"],
    ];
    unclear.into_iter().for_each(|names| assert!(groups(names).is_empty(), "{names:?}"));
}

#[test]
fn rival_edges_never_overlap_once_resolved() {
    let mut random = fastrand::Rng::with_seed(2);
    let day = |number: i64| Time::UNIX_EPOCH + TimeDelta::days(number);
    for _ in 0..2000 {
        let mut rival = |number: u32| {
            let (start, priority) = (random.i64(0..20), random.i64(0..3));
            let (valid_from, valid_until) = (Some(day(start)), random.bool().then(|| day(start + random.i64(0..10))));
            Rival {
                value: number.to_string(),
                priority,
                importance: Importance::Medium,
                valid_from,
                valid_until,
                stored_at: day(50),
                is_stated: false,
            }
        };
        let rivals: Vec<Rival> = (0..5).map(&mut rival).collect();
        let rulings = resolve(&rivals, &mut || {});
        for at in (0..35).map(day) {
            let holding = rivals.iter().zip(&rulings).filter(|(rival, ruling)| {
                ruling.from.or(rival.valid_from) <= Some(at)
                    && ruling.until.or(rival.valid_until).is_none_or(|end| at <= end)
            });
            assert!(holding.count() <= 1);
        }
    }
}

fn gist(text: &str) -> Gist {
    let names = ["Python", "Ana", "Bo", "Max"].map(String::from).into_iter().filter(|name| text.contains(name));
    Gist::new(&Sentence::new(text, None, &names.collect::<Vec<_>>()))
}

fn may_merge(left: &str, right: &str) -> bool {
    let (left, right) = (gist(left), gist(right));
    left.keys().iter().any(|key| right.keys().contains(key)) && similarity(&left, &right, 1.0, false).is_some()
}

fn cases(file: &str) -> impl Iterator<Item = Vec<&str>> {
    file.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('|').collect())
}

#[test]
fn wordings_of_one_statement_can_merge() {
    let pairs =
        |case: Vec<&'static str>| -> Vec<_> { case.iter().flat_map(|a| case.iter().map(move |b| (*a, *b))).collect() };
    let missed: Vec<_> =
        cases(include_str!("same.txt")).flat_map(pairs).filter(|(a, b)| a < b && !may_merge(a, b)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn different_statements_never_merge() {
    let merged: Vec<_> = cases(include_str!("different.txt")).filter(|pair| may_merge(pair[0], pair[1])).collect();
    assert!(merged.is_empty(), "{merged:#?}");
}

#[test]
fn a_merged_memory_is_one_sentence_that_keeps_each_detail() {
    for (said, expected) in [
        (&["I like tea.", "I'm a big fan of tea."][..], "I like tea."),
        (&["I prefer tea with milk.", "I love tea."], "I love tea and prefer it with milk."),
        (&["I like tea.", "I drink tea every day."], "I like tea and drink it every day."),
        (
            &["I love Python for scripting.", "I prefer Python for AI."],
            "I prefer Python for AI, and I love Python for scripting.",
        ),
        (
            &["I like window seats.", "I always choose a window seat."],
            "I like window seats and always choose a window seat.",
        ),
        (&["User bought a sofa.", "User bought a couch for the study."], "User bought a couch for the study."),
    ] {
        let gists: Vec<Gist> = said.iter().map(|text| gist(text)).collect();
        assert_eq!(wording(&gists.iter().collect::<Vec<_>>()), expected);
    }
}

#[test]
fn any_text_can_be_read() {
    let pieces = [
        "I ",
        "User",
        "'s ",
        "likes ",
        "for ",
        "$s",
        "é",
        "北京",
        ",",
        "(",
        " is ",
        "plays ",
        "my ",
        "\u{301}",
        "not ",
        "n't ",
        "work ",
        "remotely ",
        "daily ",
        "of ",
        ". ",
        "hiker ",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let sentence = Sentence::new(&text, None, &["北京".to_owned()]);
        let gist = Gist::new(&sentence);
        assert!(wording(&[&gist, &self::gist("I use é daily")]).len() <= text.len() + 30, "{text}");
        assert!(gist.keys().len() <= 2 && infer::evidence(&sentence, &[]).len() <= 1, "{text}");
        alias::groups(&[text.as_str(), "Dr. User"].map(|name| Named { name, entity_type: None }));
    }
}
