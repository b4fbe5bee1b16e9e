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
    BRANDS = "brands",
    CHOOSING = "choosing",
    CLOSING = "closing",
    OPENING = "opening",
    TELLING = "telling",
    COMMON = "common",
    KEY = "key",
    KEY_KIND = "key kind",
    LINK = "link",
    LOGIN = "login",
    NAMING = "naming",
    NOT_KEY = "not key",
    PASSWORD = "password",
    PREFIXES = "prefixes",
    PUBLIC_PREFIXES = "public prefixes",
    SETTING = "setting",
    STANDARDS = "standards",
    WALLET = "wallet",
);
