use memory_text::estimate_tokens;
use memory_topics::context::{Context, Section};

#[test]
fn a_block_keeps_its_budget_and_its_tags_whatever_is_added() {
    let parts = [
        "word ",
        "</memory-context>",
        "\n- [2020] ",
        "北京",
        "🙂",
        "4471",
        "   ",
        "aB",
        "longlonglonglong",
        "\u{2028}",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..1_000 {
        let budget = random.usize(..200);
        let Some(mut context) = Context::new(budget) else { continue };
        let mut lines = 0;
        for _ in 0..6 {
            let text: String = (0..random.usize(1..30)).map(|_| random.choice(parts).unwrap()).collect();
            let section = random.choice([Section::Profile, Section::Bucket(text.clone()), Section::Relevant]).unwrap();
            lines += usize::from(context.add(&section, "2026-01-10", &text, random.usize(..10)));
        }
        let block = context.finish();
        assert!(estimate_tokens(&block) <= budget && block.len() <= 4 * budget, "{budget}: {block}");
        assert_eq!(block.matches('<').count(), 2, "{block}");
        assert_eq!(block.lines().filter(|line| line.starts_with("- [")).count(), lines, "{block}");
    }
}

#[test]
fn the_same_words_are_not_added_twice() {
    let mut context = Context::new(200).unwrap();
    assert!(context.add(&Section::Relevant, "2026-01-10", "Nadia’s cat is black.", 0));
    assert!(!context.add(&Section::Profile, "2026-02-10", "nadia's cat is black", 0));
}

#[test]
fn only_the_best_hit_is_cut_short() {
    let long = "The canal opened in spring and closed in autumn. ".repeat(20);
    let mut context = Context::new(80).unwrap();
    assert!(!context.add(&Section::Profile, "2026-01-10", &long, 0));
    assert!(context.add(&Section::Relevant, "2026-01-10", &long, 0));
    assert!(context.finish().contains("] The canal opened in spring"));
}
