//! The sections of `data/words.txt`.

use std::collections::HashSet;
use std::sync::LazyLock;

macro_rules! lists {
    ($($name:ident = $heading:literal),* $(,)?) => {
        $(pub(crate) static $name: LazyLock<HashSet<&str>> =
            LazyLock::new(|| memory_text::list::set(include_str!("../data/words.txt"), $heading));)*
    };
}

lists!(
    CARD = "card",
    CARD_CODE = "card code",
    COMMON = "common",
    DOOR = "door",
    KEY = "key",
    KEY_KIND = "key kind",
    LINK = "link",
    LOGIN = "login",
    NAMING = "naming",
    NOT_KEY = "not key",
    ORDINARY = "ordinary",
    PASSWORD = "password",
    PREFIXES = "prefixes",
    SETTING = "setting",
);
