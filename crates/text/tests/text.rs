use memory_text::{Kind, fold, hash, is_blank, list, sentences, tokens, uninflected, words};

#[test]
fn sentences_survive_abbreviations_and_wrapped_lines() {
    let text = "Dr. Chen paid $3.50 on Main St. I saw it with\r\nthe others.\nnext line";
    let found: Vec<&str> = sentences(text).into_iter().map(|span| &text[span]).collect();
    assert_eq!(found, ["Dr. Chen paid $3.50 on Main St.", "I saw it with\r\nthe others.", "next line"]);
}

#[test]
fn spellings_of_one_name_fold_alike() {
    for (left, right) in
        [("Søren", "SOREN"), ("Straße", "strasse"), ("Zoë", "zoe\u{308}"), ("O’Neil", "o´neil"), ("Łódź", "Lodz")]
    {
        assert_eq!(fold(left), fold(right));
    }
    assert_ne!(fold("कल"), fold("काल"));
}

#[test]
fn inflections_share_a_form_and_relatives_do_not() {
    for forms in [
        "vote voted voting votes",
        "tax taxes taxed",
        "run running runs",
        "allergy allergies",
        "movie movies",
        "hospital hospitals",
        "medication medications",
        "operate operated operating",
        "illness illnesses",
    ] {
        let keys: Vec<String> = forms.split(' ').map(uninflected).collect();
        assert!(keys.iter().all(|other| *other == keys[0]), "{keys:?}");
    }
    for (left, right) in
        [("car", "caring"), ("religious", "religiously"), ("hospital", "hospitality"), ("organ", "organization")]
    {
        assert_ne!(uninflected(left), uninflected(right));
    }
}

#[test]
fn words_join_letters_to_digits_and_part_unspaced_scripts() {
    let text = "B12, cafe\u{301}-bar 北京🍕";
    let found: Vec<&str> = words(text).map(|word| &text[word.span]).collect();
    assert_eq!(found, ["B12", ",", "cafe\u{301}", "-", "bar", "北", "京", "🍕"]);
    assert_eq!(tokens("B12").map(|token| token.kind).collect::<Vec<_>>(), [Kind::Letters, Kind::Digits]);
}

#[test]
fn tokens_words_and_sentences_hold_all_that_is_not_blank() {
    let pieces =
        ["a", "É", "\u{301}", "7", "北", "ก\u{e31}", "🍕", "\u{200d}", " ", "\n", ". ", "\"", "Dr.", "\u{feff}", "\0"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..5_000 {
        let text: String = (0..random.usize(..14)).map(|_| random.choice(pieces).unwrap()).collect();
        let spans = |found: &mut dyn Iterator<Item = memory_text::Token>| found.map(|token| token.span).collect();
        for spans in [spans(&mut tokens(&text)), spans(&mut words(&text)), sentences(&text)] {
            let kept: String = spans.into_iter().map(|span| &text[span]).collect();
            assert_eq!(kept.replace(is_blank, ""), text.replace(is_blank, ""));
        }
    }
}

#[test]
fn hashes_are_the_published_ones() {
    assert_eq!(hash::extend32(0x811c_9dc5, b"a"), 0xe40c_292c);
    assert_eq!(hash::extend64(hash::EMPTY64, b"a"), 0xaf63_dc4c_8601_ec8c);
    assert_eq!(hash::extend128(hash::EMPTY128, b"a"), 0xd228_cb69_6f1a_8caf_7891_2b70_4e4a_8964);
}

#[test]
fn a_list_can_include_another() {
    let file = "# Pets\n[small]\ncat\n\n[all]\n@small dog\n";
    assert_eq!(list::set(file, "all"), ["cat", "dog"].into());
}
