use chrono::TimeDelta;
use memory_core::Time;
use memory_evolve::alias::{self, Named};
use memory_evolve::merge::{Gist, similarity};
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
            Rival { value: number.to_string(), priority, valid_from, valid_until, stored_at: day(50), is_stated: false }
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

#[test]
fn only_wordings_of_one_statement_can_merge() {
    let may_merge = |left: &str, right: &str| {
        let [left, right] = [left, right].map(|text| Gist::new(&Sentence::new(text, None, &[])));
        left.keys().iter().any(|key| right.keys().contains(key)) && similarity(&left, &right, 1.0, false).is_some()
    };
    assert!(may_merge("I like Python", "Python is user's go-to language"));
    assert!(may_merge("User bought a sofa.", "User bought a couch for the study."));
    assert!(!may_merge("User has a dog.", "User has a dog bed."));
    assert!(!may_merge("User likes tea.", "User likes tea for Ana."));
    assert!(!may_merge("My favourite colour is orange.", "My favourite fruit is orange."));
    assert!(!may_merge("User walks to work.", "User walked to work."));
}

#[test]
fn any_text_can_be_read() {
    let pieces =
        ["I ", "User", "'s ", "likes ", "for ", "$s", "é", "北京", ",", "(", " is ", "plays ", "my ", "\u{301}"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let sentence = Sentence::new(&text, None, &["北京".to_owned()]);
        assert!(Gist::new(&sentence).keys().len() <= 2 && infer::evidence(&sentence, &[]).len() <= 1, "{text}");
        alias::groups(&[text.as_str(), "Dr. User"].map(|name| Named { name, entity_type: None }));
    }
}
