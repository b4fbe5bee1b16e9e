//! The kinds of value in requests. Each checks itself as it is read, and says the same in its schema.

use std::borrow::Cow;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::store::metadata::{Metadata, Object};
use crate::store::{Time, Window};

/// Makes a type out of the JSON that `$raw` takes, through its function `checked(raw) -> Result<Self, String>`.
macro_rules! checked {
    ($type:ty $(where [$($generics:tt)*])?, from $raw:ty, $schema:tt) => {
        impl<'de, $($($generics)*)?> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                Self::checked(<$raw as serde::Deserialize>::deserialize(source)?).map_err(serde::de::Error::custom)
            }
        }

        impl<$($($generics)*)?> schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}
pub(super) use checked;

/// From `MIN` to `MAX` characters.
#[derive(Clone)]
pub struct Text<const MIN: usize, const MAX: usize>(pub String);
checked!(Text<MIN, MAX> where [const MIN: usize, const MAX: usize], from String,
         {"type": "string", "minLength": MIN, "maxLength": MAX});

impl<const MIN: usize, const MAX: usize> Text<MIN, MAX> {
    fn checked(text: String) -> Result<Self, String> {
        match text.chars().count() {
            length if (MIN..=MAX).contains(&length) => Ok(Text(text)),
            length => Err(format!("must have {MIN} to {MAX} characters, not {length}")),
        }
    }
}

pub type Context = Text<0, 1500>;
pub type CallerId = Text<1, 255>;
pub type Question = Text<1, 100_000>;

/// A container's name, as the API allows it.
#[derive(Clone, PartialEq)]
pub struct Tag(pub String);
checked!(Tag, from String, {"type": "string", "pattern": "^[a-zA-Z0-9_:.-]{1,100}$"});

impl Tag {
    pub fn check(name: &str) -> Result<(), &'static str> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_:.-".contains(&byte);
        let is_good = (1..=100).contains(&name.len()) && name.bytes().all(is_allowed);
        is_good.then_some(()).ok_or("must be 1 to 100 letters, digits, or any of _ : . -")
    }

    fn checked(name: String) -> Result<Tag, &'static str> {
        Tag::check(&name).map(|()| Tag(name))
    }
}

/// A whole number from 1 to `MAX`, or its digits as a string.
#[derive(Clone, Copy)]
pub struct Count<const MAX: i64>(pub i64);
checked!(Count<MAX> where [const MAX: i64], from Value, {"type": "integer", "minimum": 1, "maximum": MAX});

impl<const MAX: i64> Count<MAX> {
    fn checked(value: Value) -> Result<Self, String> {
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        let whole = number.filter(|number| number.fract() == 0.0).map(|number| number as i64);
        let within = whole.filter(|count| (1..=MAX).contains(count));
        within.map(Count).ok_or_else(|| format!("must be a whole number from 1 to {MAX}"))
    }

    pub fn or(count: Option<Self>, default: i64) -> i64 {
        count.map_or(default, |count| count.0)
    }
}

pub type PageNumber = Count<1_000_000_000>;

pub fn window<const MAX: i64>(page: Option<PageNumber>, limit: Option<Count<MAX>>) -> Window {
    Window { page: Count::or(page, 1), limit: Count::or(limit, 10) }
}

#[derive(Clone, Copy)]
pub struct Fraction(pub f64);
checked!(Fraction, from f64, {"type": "number", "minimum": 0, "maximum": 1});

impl Fraction {
    fn checked(number: f64) -> Result<Fraction, &'static str> {
        (0.0..=1.0).contains(&number).then_some(Fraction(number)).ok_or("must be from 0 to 1")
    }

    pub fn or(fraction: Option<Fraction>, default: f64) -> f64 {
        fraction.map_or(default, |fraction| fraction.0)
    }
}

/// An ISO 8601 date or time. Without an offset it is in UTC.
#[derive(Clone)]
pub struct Stamp {
    pub time: Time,
    pub text: String,
}
checked!(Stamp, from String, {"type": "string", "description": "An ISO 8601 date or time."});

impl Stamp {
    fn checked(text: String) -> Result<Stamp, &'static str> {
        let with_offset = text.parse::<DateTime<chrono::FixedOffset>>().map(|time| time.to_utc());
        let day = || text.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN));
        let naive = || text.parse::<NaiveDateTime>().or_else(|_| day()).map(|time| time.and_utc());
        let time = with_offset.or_else(|_| naive()).map_err(|_| "must be an ISO 8601 date or time")?;
        Ok(Stamp { time, text })
    }
}

/// Flat metadata.
#[derive(Clone)]
pub struct Meta(pub Metadata);
checked!(Meta, from Object, {
    "type": "object",
    "additionalProperties": {"type": ["string", "number", "boolean", "array"], "items": {"type": "string"}}
});

impl Meta {
    fn checked(fields: Object) -> Result<Meta, String> {
        let is_flat = |value: &Value| match value {
            Value::Array(items) => items.iter().all(Value::is_string),
            other => !other.is_object(),
        };
        match fields.iter().find(|(_, value)| !is_flat(value)) {
            Some((key, _)) => Err(format!("\"{key}\" must be a string, a number, a boolean or an array of strings")),
            None => Ok(Meta(Metadata(fields))),
        }
    }
}

/// A list with commas, as in a query string.
#[derive(Default)]
pub struct Words(pub Vec<String>);
checked!(Words, from String, {"type": "string", "description": "A list with commas. The key may also be repeated."});

impl Words {
    fn checked(text: String) -> Result<Words, &'static str> {
        let words: Vec<String> = text.split(',').map(|word| word.trim().to_owned()).collect();
        if words.iter().any(String::is_empty) { Err("has an empty item") } else { Ok(Words(words)) }
    }

    /// Which of `known` are in the parameter `include`.
    pub fn included<const N: usize>(&self, known: [&str; N]) -> crate::error::Result<[bool; N]> {
        if self.0.iter().any(|word| !known.contains(&word.as_str())) {
            return Err(crate::error::Error::field("include", format_args!("must be among {}", known.join(", "))));
        }
        Ok(known.map(|name| self.0.iter().any(|word| word == name)))
    }
}

/// From 1 to `MAX` items.
pub struct List<T, const MAX: usize>(pub Vec<T>);

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match Vec::deserialize(source)? {
            items if (1..=MAX).contains(&items.len()) => Ok(List(items)),
            items => Err(D::Error::custom(format_args!("must have 1 to {MAX} items, not {}", items.len()))),
        }
    }
}

impl<T: JsonSchema, const MAX: usize> JsonSchema for List<T, MAX> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<Self>().into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "array", "items": generator.subschema_for::<T>(), "minItems": 1, "maxItems": MAX})
    }
}

/// For a field where `null` clears, and leaving it out keeps: use with `#[serde(default, deserialize_with)]`.
pub fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(source: D) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(source).map(Some)
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum TaskType {
    Memory,
    Superrag,
}

impl TaskType {
    pub fn extracts_facts(task: Option<TaskType>) -> Option<bool> {
        task.map(|task| task == TaskType::Memory)
    }
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Sort {
    #[default]
    CreatedAt,
    UpdatedAt,
    Position,
}

impl Sort {
    pub fn name(sort: Option<Sort>) -> &'static str {
        match sort.unwrap_or_default() {
            Sort::CreatedAt => "createdAt",
            Sort::UpdatedAt => "updatedAt",
            Sort::Position => "position",
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Asc,
    Desc,
}

/// v5 says `chunks` where the legacy API and SQL say `documents`.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum SearchMode {
    Hybrid,
    Memories,
    Documents,
    Chunks,
}

impl SearchMode {
    pub fn sql_name(self) -> &'static str {
        match self {
            SearchMode::Hybrid => "hybrid",
            SearchMode::Memories => "memories",
            SearchMode::Documents | SearchMode::Chunks => "documents",
        }
    }
}

#[derive(Clone, Eq, Ord, PartialEq, PartialOrd)]
pub struct BucketName(pub String);
checked!(BucketName, from String, {"type": "string", "pattern": "^[a-z0-9][a-z0-9_-]{0,63}$"});

impl BucketName {
    fn checked(name: String) -> Result<BucketName, &'static str> {
        let is_allowed = |(at, byte): (usize, u8)| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || (at > 0 && b"_-".contains(&byte))
        };
        let is_good = (1..=64).contains(&name.len()) && name.bytes().enumerate().all(is_allowed);
        is_good.then_some(BucketName(name)).ok_or("a bucket's name is 1 to 64 small letters, digits, _ or -")
    }
}
