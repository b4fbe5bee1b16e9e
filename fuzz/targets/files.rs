#![no_main]

use memory_import::{Format, Options, as_one_text, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Text, Format::Html, Format::Json, Format::Table, Format::Mail] {
        if let Ok(Ok(text)) = read("file", format, bytes, Options::default()).map(as_one_text) {
            assert!(!text.contains('\0'), "PostgreSQL cannot store it");
        }
    }
});
