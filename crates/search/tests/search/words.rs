use memory_search::{ItemKind, terms};

use crate::store::{entry, found, query, store_of};

#[test]
fn spellings_of_one_word_share_a_term() {
    for (left, right) in [
        ("She went running", "go runs"),
        ("Zoë's CAFÉ", "zoe\u{2019}s cafe\u{301}"),
        ("\u{feff}children\r\n", "child"),
        ("Straße", "STRASSE"),
        ("favourite colours", "favorite color"),
        ("ＱＸ４４７１", "qx-4471"),
        ("I don't smoke", "smoking"),
    ] {
        assert_eq!(terms(left), terms(right));
        assert!(!terms(left).is_empty());
    }
    assert!(terms("what is it that they're doing?").is_empty());
}

#[test]
fn codes_addresses_and_unspaced_scripts_are_found() {
    let texts = [
        "Write to ann.lee@example.org",
        "Write to lee.ann@example.org",
        "我住在北京的朝阳区",
        "東京でラーメンを食べました",
        "ฉันชอบกินมะม่วง",
        "저는 서울에서 삽니다",
        "The rent is 1,400 euros",
        "Я живу в Москве",
        "See example.org/orders/ZB-77.pdf",
        "I write C++",
        "I write C#",
        "I work in IT",
        "Pizza night 🍕",
    ];
    let entries: Vec<_> = (0..).zip(texts).map(|(ord, text)| entry(ord, ItemKind::Memory, text)).collect();
    let mut store = store_of(&entries, 3);
    let queries = [
        "ann.lee@example.org",
        "LEE.ANN@example.org",
        "北京",
        "ラーメン",
        "มะม่วง",
        "서울",
        "1400",
        "москве",
        "zb77",
        "c++",
        "C#",
        "IT",
        "🍕",
    ];
    for (ord, text) in (0..).zip(queries) {
        assert_eq!(found(&mut store, &query(text))[0], ord, "{text}");
    }
}
