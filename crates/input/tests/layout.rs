use memory_input::layout::{continues_table, opens_table, passages, shown};
use memory_input::{Form, paragraphs};

fn said(text: &str) -> Vec<String> {
    paragraphs(text).iter().map(|paragraph| paragraph.text().to_owned()).collect()
}

#[track_caller]
fn check(cases: &[(&str, &[&str])]) {
    let is_wrong =
        |(text, expected): &&(&str, &[&str])| said(text) != *expected || said(&text.replace('\n', "\r\n")) != *expected;
    let wrong: Vec<_> = cases.iter().filter(is_wrong).map(|(text, _)| (text, said(text))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn wrapped(text: &str, width: usize) -> String {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut().unwrap() {
            line if line.is_empty() => line.push_str(word),
            line if line.chars().count() + 1 + word.chars().count() <= width => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

#[test]
fn wrapping_at_any_width_changes_nothing() {
    let sentences: Vec<&str> = include_str!("sentences.txt").lines().collect();
    let texts = [1, 5].into_iter().flat_map(|count| sentences.chunks(count).map(|some| some.join(" ")));
    let mut wrong = Vec::new();
    for text in texts {
        wrong.extend((40..=100).map(|width| wrapped(&text, width)).find(|lines| said(lines) != said(&text)));
    }
    assert_eq!((sentences.len(), wrong), (150, Vec::new()));
}

#[test]
fn a_line_break_ends_a_paragraph_only_where_its_writer_meant_it() {
    check(&[
        ("I am not\nallergic to penicillin.", &["I am not allergic to penicillin."]),
        ("I moved to New\nYork last week.", &["I moved to New York last week."]),
        ("Tom and\nI broke up.", &["Tom and I broke up."]),
        ("I am a well-\nknown baker.", &["I am a well-known baker."]),
        ("我住在\n北京。", &["我住在北京。"]),
        ("i live in leeds\ni work at hooli", &["i live in leeds", "i work at hooli"]),
        ("I live in Leeds\nTom lives in York.", &["I live in Leeds", "Tom lives in York."]),
        ("Name: Ada\nCity: Leeds", &["Name: Ada", "City: Leeds"]),
        ("Hi Tom,\nI moved to York.", &["Hi Tom,", "I moved to York."]),
        (
            "Next month on the fourth I will finally turn\n34. My sister is coming.",
            &["Next month on the fourth I will finally turn 34. My sister is coming."],
        ),
    ]);
}

#[test]
fn markdown_loses_its_markup() {
    check(&[
        ("# Me\n\nI live in **Leeds** and use `vim`.", &["I live in Leeds and use vim."]),
        ("- Owns a cargo\n  bike\n- [x] Keeps bees\n1. Skis", &["Owns a cargo bike", "Keeps bees", "Skis"]),
        ("I blog at [my site](https://ada.example).", &["I blog at my site (https://ada.example)."]),
        ("I live in ~~Leeds~~ York &amp; love it. ![me](me.png)", &["I live in York & love it. "]),
        ("I edit __init__.py, 2*3*4 and C:\\Users\\.config.", &["I edit __init__.py, 2*3*4 and C:\\Users\\.config."]),
        ("| Field | Value |\n|---|---|\n| City | Malmö |", &["City: Malmö"]),
        ("Name | City\n--- | ---\nAda | Leeds\nBo |", &["Name: Ada; City: Leeds", "Name: Bo"]),
        ("Look:\n```sh\nI live in Paris.\n\n```\nI ski.", &["Look:", "I ski."]),
        ("---\ntitle: Me\ntags:\n  - home\n---\n- Owns a bike", &["Owns a bike"]),
        ("---\nCity: Leeds\n---", &["City: Leeds"]),
        ("> I live in Paris.\nI ski.", &["I ski."]),
        ("Traceback (most recent call last):\n  File \"a.py\", line 3\n    oh well\nKeyError: 'x'", &[]),
        ("    I live in Leeds.\n    I ski.", &["I live in Leeds. I ski."]),
    ]);
    let found = paragraphs("## Pets\n- A cat\n\n```\ncode\n```\nThat is all.");
    assert_eq!((found[0].form, found[0].heading.as_deref(), found[0].follows_gap), (Form::Item, Some("Pets"), false));
    assert_eq!((found[1].form, found[1].follows_gap), (Form::Prose, true));
}

#[test]
fn only_the_writer_of_a_mail_is_read() {
    check(&[
        ("Thanks!\n\n-----Original Message-----\nFrom: Fiona\n\nMy name is Fiona Walsh.", &["Thanks!"]),
        ("From: Ann <ann@example.org>\nSubject: I am in Rome\n\nI ski.", &["I ski."]),
        ("I ski.\n\nFrom: Bo\nSent: Monday\nTo: Ann\n\nI skate.", &["I ski."]),
        ("On 3 March 2026 at 09:14, Bo\n<bo@example.org> wrote:\n> I skate.\n\nI ski.", &["I ski."]),
        ("I ski.\n\nOn Tue, 3 Mar 2026, Bo wrote:\n\nI skate.", &["I ski."]),
        ("I ski.\n\n-- \nAnn Lee\nI work at Hooli.", &["I ski."]),
        ("I ski.\n\nBest regards,\nAnn Lee\nHead of Sales\n\nP.S. I skate.", &["I ski.", "P.S. I skate."]),
        ("I ski.\n\nSent from my iPhone", &["I ski."]),
        ("I ski.\n\nThanks!\nI also skate.", &["I ski.", "Thanks! I also skate."]),
        ("From: Leeds\nTo: York\nDate: Monday", &["From: Leeds", "To: York", "Date: Monday"]),
    ]);
}

#[test]
fn html_is_read_as_it_is_displayed() {
    check(&[
        (
            "<html><head><title>Hi</title><style>p { a: b }</style></head><body><p>I have\nmoved to <b>Malm&ouml;</b>.</p></body></html>",
            &["I have moved to Malmö."],
        ),
        (
            "<div>I ski.<br><br>I&nbsp;skate.</div><div class=\"gmail_quote\"><div>I row.</div>I sail.</div>",
            &["I ski.", "I skate."],
        ),
        (
            "<p>I ski.</p><blockquote><p>I row.</p></blockquote><pre>I sail.</pre><ul><li>Owns a bike<li>Has a cat</ul>",
            &["I ski.", "Owns a bike", "Has a cat"],
        ),
        (
            "<table><tr><th>Name</th><th>City</th></tr><tr><td>Ada</td><td><p>Leeds</p></td></tr></table>",
            &["Name: Ada; City: Leeds"],
        ),
        ("<table><tr><td>I ski.</td><td>I row.</td></tr></table>", &["I ski.", "I row."]),
        ("<b>I ski.</b>&nbsp;", &["I ski. "]),
        ("I work at <a href=\"https://hooli.example\">Hooli</a>.", &["I work at Hooli."]),
        ("Fix this:\n\n<a href=\"/me\">I am a pilot</a>", &["Fix this:"]),
        ("I wonder why my <div> is not centred.", &["I wonder why my <div> is not centred."]),
    ]);
}

#[test]
fn wrappers_and_blobs_are_neither_read_nor_shown() {
    let envelope =
        "Sender (untrusted metadata):\n```json\n{\"name\": \"Ines\"}\n```\n\n[Tue 2026-03-10 09:14 CET] I ski.";
    let uri = format!("I ski. data:image/png;base64,{}", "iVBORw0KGgo".repeat(60_000));
    let attachment = format!("I ski.\n\n{}QUJD\n", format!("{}\n", "SGVsbG8gd29ybGQh".repeat(4)).repeat(9));
    for text in [
        "<system-reminder>\nI live in Paris.\n</system-reminder>\nI ski.",
        "I ski.\n<acme_memories count=\"1\">\n- I live in Paris.\n</acme_memories>",
        "<think>I live in Paris.</think>I ski.",
        "\u{1b}[32mI \u{1b}[1;4mski\u{1b}[0m.\u{1b}[K",
        "[Tue 2026-03-10 09:14 CET] I ski.",
        "I ski.\n[Subagent Context] You are running as a subagent.\n\nI live in Paris.",
        envelope,
        &uri,
        &attachment,
    ] {
        assert_eq!((said(text), shown(text, None)), (vec!["I ski.".to_owned()], "I ski.".into()));
    }
    check(&[
        ("<user_query>\nI ski.\n</user_query>\n<document>\nI row.\n</document>", &["I ski."]),
        ("I ski.\nassistant: I live in the cloud.\nuser: I row.", &["I ski.", "I row."]),
    ]);
}

#[test]
fn words_map_back_to_the_stored_bytes() {
    for (text, words, stored) in [
        ("- I am **not**\n  allergic.", "not allergic", "not**\n  allergic"),
        ("<p>Hi.</p><p>I love Malm&ouml; a lot</p>", "love Malmö", "love Malm&ouml;"),
        ("| Name | City |\n|-|-|\n| Ada | Leeds |", "City: Leeds", "Leeds"),
    ] {
        let paragraph = paragraphs(text).pop().unwrap();
        let at = paragraph.text().find(words).unwrap();
        assert_eq!(&text[paragraph.source(at..at + words.len())], stored);
    }
}

#[test]
fn plain_text_and_code_are_shown_as_they_are() {
    for text in
        ["  I ski,\nand *2 is a < b.\n\n- one\n", "I said [erased] and […].", "x = a*b*c;\nfoo(**args, **more);"]
    {
        assert_eq!(shown(text, None), text);
    }
    assert_eq!(shown("## Fix\n\n```html\n<p>**a**</p>\n```\nUse **this**.", None), "Fix\n\n<p>**a**</p>\nUse this.");
}

#[test]
fn every_passage_of_a_table_shows_its_header() {
    let rows = |row: fn(usize) -> String| (0..90).map(row).collect::<String>();
    let markdown =
        format!("| Part | Shelf |\n|---|---|\n{}", rows(|n| format!("| washer {n} | row {n} at the back |\n")));
    let cells = rows(|n| format!("<tr><td>washer {n}</td><td>row {n} at the back</td></tr>\n"));
    for text in [markdown, format!("<table><tr><th>Part</th><th>Shelf</th></tr>{cells}</table>")] {
        let parts: Vec<&str> = passages(&text, &[]).into_iter().map(|span| &text[span]).collect();
        assert!(
            parts.len() > 2 && opens_table(parts[0]) && parts[1..].iter().all(|part| continues_table(part)),
            "{parts:#?}"
        );
        let lines: Vec<String> = parts.iter().map(|part| shown(part, Some(parts[0])).into_owned()).collect();
        assert_eq!(lines.join("\n") + "\n", rows(|n| format!("Part: washer {n}; Shelf: row {n} at the back\n")));
    }
}

#[test]
fn no_passage_of_a_long_page_shows_markup() {
    let style = "p { color: red; }\n".repeat(200);
    let body = "<p style=\"margin: 0\">A sentence <b>ends</b> here. And one more does too.</p>\n".repeat(80);
    let text = format!(
        "<html><head><style>{style}</style></head><body>{body}<p>{}</p></body></html>",
        "Long one. ".repeat(300)
    );
    let parts: Vec<String> =
        passages(&text, &[]).into_iter().map(|span| shown(&text[span], None).into_owned()).collect();
    assert!(parts.iter().all(|part| !part.contains(['<', '{']) && (100..=900).contains(&part.len())), "{parts:#?}");
}

#[test]
fn any_text_is_covered_by_its_passages_and_maps_back_in_order() {
    let pieces = [
        "A sentence ends. ",
        "word ",
        "北京",
        "\n\n",
        "\r\n",
        "\n",
        "<p>",
        "</p>",
        "<br>",
        "&amp;",
        "**",
        "`",
        "```\n",
        "| a ",
        "|-|\n",
        "- ",
        "> ",
        "<think>",
        "</think>",
        "[x](y)",
        "<tr><th>",
        "</th><td>",
        "-- \n",
        "é",
        "QUJDREVG",
    ];
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..600 {
        let (mut text, mut spans) = (String::new(), Vec::new());
        for _ in 0..random.usize(..40) {
            let start = text.len();
            text += &random.choice(pieces).unwrap().repeat(if random.u8(..4) == 0 { random.usize(1..70) } else { 1 });
            spans.extend((random.u8(..4) == 0).then_some(start..text.len()));
        }
        let parts = passages(&text, &spans);
        assert_eq!(parts.iter().map(|part| &text[part.clone()]).collect::<String>(), text);
        assert!(spans.iter().all(|span| parts.iter().any(|part| part.start <= span.start && span.end <= part.end)));
        let sources: Vec<_> = paragraphs(&text).iter().map(|found| found.source(0..found.text().len())).collect();
        assert!(sources.iter().all(|span| text.get(span.clone()).is_some()), "{text:?}");
        assert!(sources.is_sorted_by(|one, next| one.end <= next.start), "{text:?}");
    }
}
