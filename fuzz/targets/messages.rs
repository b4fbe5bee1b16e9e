#![no_main]

use memory_core::Json;
use memory_core::filter::Filter;
use memory_input::layout::without_recalled;
use memory_input::messages::{Options, from_item, from_text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options { zone: chrono_tz::Europe::London, day_first: Some(true) };
    let text = &*String::from_utf8_lossy(bytes);
    let read = from_text(text, options);
    if let Ok(json) = serde_json::from_slice(&memory_input::storable_json(bytes)) {
        _ = from_item(&json, options);
        let json = Json::of(&json);
        _ = Filter::parse(&json).map(|filter| filter.is_some_and(|filter| filter.matches(&json)));
    } else if let Some(messages) = read.ok().filter(|_| !text.contains("[{")) {
        let parts = messages.iter().flat_map(|message| [&*message.opening, &message.content, &message.closing]);
        assert_eq!(parts.collect::<String>(), without_recalled(text));
    }
});
