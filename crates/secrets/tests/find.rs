use memory_secrets::{find, redact, redact_json};

/// Each secret stands in «».
#[test]
fn secrets_go_and_the_words_around_them_stay() {
    let mut wrong = Vec::new();
    for marked in [
        "My Stripe key is «sk_live_EXAMPLEexample0000111122223333».",
        "The Visa, «4111 1111 1111 1111», exp 04/29, cvv «123».",
        "I teach piano. «<private>My salary is <PRIVATE>48,000</private> euros.</private>» Bye",
        "the wifi password is «Tr0ub4dor!x», come over",
        "My password is «correct horse battery staple».",
        "I changed my password from «Spring2024!» to «Summer2025!»",
        "DB_HOST=db.internal\nDB_PASS=«s3cr3t-v4lue»\nPORT=5432",
        "{\"user\": \"ann\", \"password\": \"«open sesame»\"}",
        "use postgres://app:«p@ss-w0rd»@db.example.org:5432/shop",
        "curl -H 'Authorization: Bearer «9f8e7d6c5b4a39281706f5e4d3c2b1a0»' https://example.org",
        "«-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAE\n-----END OPENSSH PRIVATE KEY-----» is it",
        "My debit card PIN is «7291».",
        "Mein Passwort ist «Sommer2024»",
        "The webmail opens with «Quince!Tower81», can you send it from there?",
        "Mot de passe oublié ? C'était «tartiflette2019x».",
        "I set «heron blanket orbit tin» as the backup passphrase.",
        "\u{1b}[32m«ghp_R8kd2LmQ7xVn4TzB9cWy1HsF6pJa3GeU5oXi»\u{1b}[0m",
        "key = sorted(urls[url_key])[0]\nlet secret: &SharedSecret = Tls13Suite::new(&AES_256_GCM);",
        "I use Bitwarden as my password manager. My ski pass is worth the extra 1200. The film opens with four old men rowing.",
        "My locker code is QX-4471, and the gate PIN is 2580.",
        "Order 4111111111111111 shipped, in commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "My password is too short, and the reset token has expired. The key is practice.",
        "password = os.environ['DB_PASSWORD']\nAPI_KEY=your_api_key_here",
        "My Netflix password is stored in 1Password.",
    ] {
        let text = marked.replace(['«', '»'], "");
        let expected: String = marked
            .split(['«', '»'])
            .enumerate()
            .map(|(at, part)| if at % 2 == 1 { "[redacted]" } else { part })
            .collect();
        wrong.extend((redact(&text) != expected || redact(&expected) != expected).then(|| redact(&text).into_owned()));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn json_keeps_its_keys_and_numbers() {
    let json = r#"{"password": "a\"b-C3po!", "n": 4111111111111111, "note": "hi\npwd: Tr0ub4dor\nbye"}"#;
    assert_eq!(
        redact_json(json),
        r#"{"password": "[redacted]", "n": 4111111111111111, "note": "hi\npwd: [redacted]\nbye"}"#
    );
}

#[test]
fn any_text_gives_ordered_spans_and_any_json_stays_valid() {
    let pieces = [
        "password",
        " is ",
        "=",
        ":",
        "\"",
        "'",
        "é",
        "北",
        "\n",
        " ",
        "Tr0ub4dor",
        "4111 ",
        "<private>",
        "</private>",
        "://",
        "@",
        "\\",
        "-----BEGIN PRIVATE KEY-----",
        "-----END",
        "sk-a1B2c3D4e5F6g7",
        " -p",
        "mysql ",
        "seed ",
        "token",
        "login ",
        "/",
        "\u{1}",
    ];
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..5_000 {
        let text: String = (0..random.usize(..14)).map(|_| random.choice(pieces).unwrap()).collect();
        let spans = find(&text);
        assert!(
            spans.iter().all(|span| text.get(span.clone()).is_some()) && spans.is_sorted_by(|a, b| a.end < b.start)
        );
        let json = serde_json::json!({"a": text, text.as_str(): [text]}).to_string();
        assert!(serde_json::from_str::<serde_json::Value>(&redact_json(&json)).is_ok(), "{json}");
    }
}

/// The rules have seen these cases since they were first scored, so this guards against decline and measures nothing.
#[test]
fn nearly_all_of_the_labelled_secrets_are_redacted_and_hardly_any_lookalike_is() {
    let (mut secrets, mut missed, mut touched) = (0, Vec::new(), Vec::new());
    for line in include_str!("../../../bench/cases/secrets.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let (text, wanted) = (case["text"].as_str().unwrap(), case["secrets"].as_array().unwrap());
        let redacted = redact(text);
        touched.extend((wanted.is_empty() && redacted != text).then(|| redacted.to_string()));
        secrets += wanted.len();
        missed.extend(wanted.iter().filter(|secret| redacted.contains(secret.as_str().unwrap())).cloned());
    }
    assert!(missed.len() * 100 <= secrets && touched.len() <= 1, "{missed:?} {touched:?}");
}
