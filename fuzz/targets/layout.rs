#![no_main]

use memory_input::layout;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    for paragraph in layout::paragraphs(text) {
        assert!(!paragraph.text().contains('\n'));
        for (at, c) in paragraph.text().char_indices() {
            assert!(text.get(paragraph.source(at..at + c.len_utf8())).is_some());
        }
        assert!(text.get(paragraph.source(0..paragraph.text().len())).is_some());
    }
    let passages: Vec<&str> = layout::passages(text, &[]).into_iter().map(|span| &text[span]).collect();
    assert_eq!(passages.concat(), text);
    for passage in &passages {
        layout::shown(passage, layout::opens_table(passages[0]).then_some(passages[0]));
    }
    assert_eq!(layout::blanked(text, &layout::marks(text), layout::Blank::OthersAndCode).len(), text.len());
});
