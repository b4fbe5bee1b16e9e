//! Metadata filters: `{field, operator, value}`, `{operator: "and" | "or", operands}`, or `{"key": value, …}`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use chrono::{NaiveTime, TimeDelta};
use chrono_tz::Tz;
use serde::Deserialize;
use serde_json::{Map, Number, Value};

use crate::{Error, Json, Result, Time, limits};

const MOST_CONDITIONS: usize = 200;
const MOST_LEVELS: usize = 8;
const MOST_CHOICES: usize = 1_000;
const SHAPES: &str = "A filter is {\"key\": \"value\"}, {\"field\": …, \"operator\": …, \"value\": …} \
                      or {\"operator\": \"and\", \"operands\": […]}.";

#[derive(Debug)]
pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Condition(Condition),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Condition {
    field: String,
    operator: Operator,
    value: Value,
    case_sensitive: Option<bool>,
    /// The value of a comparison, if it is a date.
    #[serde(skip)]
    period: Option<Range<Time>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Operator {
    Eq,
    Neq,
    In,
    NotIn,
    Gt,
    Gte,
    Lt,
    Lte,
    Contains,
    NotContains,
    ArrayContains,
    ArrayNotContains,
}

impl Filter {
    /// `None` for a filter that lets everything through.
    pub fn parse(json: &Json) -> Result<Option<Filter>> {
        if json.is_null() || *json == Json::default() {
            return Ok(None);
        }
        read(json.parse("filter")?, 1, &mut 0).map(Some)
    }

    pub fn matches(&self, metadata: &Json) -> bool {
        self.holds(&serde_json::from_str(metadata.text()).unwrap_or_else(|_| readable_part(metadata)))
    }

    fn holds(&self, metadata: &Map<String, Value>) -> bool {
        match self {
            Filter::All(filters) => filters.iter().all(|filter| filter.holds(metadata)),
            Filter::Any(filters) => filters.iter().any(|filter| filter.holds(metadata)),
            Filter::Condition(condition) => condition.holds(metadata.get(&condition.field).unwrap_or(&Value::Null)),
        }
    }
}

fn malformed(problem: impl std::fmt::Display) -> Error {
    Error::invalid(format!("invalid filter: {problem}"), SHAPES)
}

fn read(value: Value, level: usize, conditions: &mut usize) -> Result<Filter> {
    let Value::Object(mut object) = value else {
        return Err(malformed(format_args!("{} is not an object", Error::excerpt(&value.to_string()))));
    };
    if let Some(operands) = object.remove("operands") {
        limits::at_most("filter", level, MOST_LEVELS, "levels")?;
        let group = match object.remove("operator").as_ref().and_then(Value::as_str) {
            Some("and") => Filter::All,
            Some("or") => Filter::Any,
            _ => return Err(malformed("a group's operator is \"and\" or \"or\"")),
        };
        if let Some(key) = object.keys().next() {
            return Err(malformed(format_args!("unknown key \"{}\" in a group", Error::excerpt(key))));
        }
        return match operands {
            Value::Array(operands) if !operands.is_empty() => operands
                .into_iter()
                .map(|operand| read(operand, level + 1, conditions))
                .collect::<Result<_>>()
                .map(group),
            _ => Err(malformed("operands must be an array of at least one filter")),
        };
    }

    // Metadata may have a key called "field" or "operator", but a mistyped condition is far more likely than two.
    let keywords = ["field", "operator", "value"].iter().filter(|key| object.contains_key(**key)).count();
    let is_group = matches!(object.get("operator").and_then(Value::as_str), Some("and" | "or"));
    let mut parsed = if keywords > 1 || is_group {
        vec![Condition::deserialize(Value::Object(object)).map_err(malformed)?]
    } else {
        let equal =
            |(field, value)| Condition { field, operator: Operator::Eq, value, case_sensitive: None, period: None };
        object.into_iter().map(equal).collect()
    };
    *conditions += parsed.len();
    limits::at_most("filter", *conditions, MOST_CONDITIONS, "conditions or more")?;
    parsed.iter_mut().try_for_each(Condition::check)?;
    match parsed.len() {
        0 => Err(malformed("an operand is empty")),
        1 => Ok(Filter::Condition(parsed.remove(0))),
        _ => Ok(Filter::All(parsed.into_iter().map(Filter::Condition).collect())),
    }
}

fn is_scalar(value: &Value) -> bool {
    value.is_string() || value.is_number() || value.is_boolean()
}

fn time(text: &str) -> Option<Time> {
    memory_time::parse_timestamp(text, Tz::UTC, None).ok()
}

/// A date without a time stands for its whole day.
fn period(text: &str) -> Option<Range<Time>> {
    let start = time(text)?;
    let is_day = start.time() == NaiveTime::MIN && !text.contains(':');
    Some(start..start + if is_day { TimeDelta::days(1) } else { TimeDelta::nanoseconds(1) })
}

fn order_of_numbers(found: &Number, wanted: &Number) -> Option<Ordering> {
    match (found.as_i128(), wanted.as_i128()) {
        (Some(found), Some(wanted)) => Some(found.cmp(&wanted)),
        _ => found.as_f64()?.partial_cmp(&wanted.as_f64()?),
    }
}

impl Condition {
    fn check(&mut self) -> Result<()> {
        let value = &self.value;
        let (fits, wanted) = match self.operator {
            Operator::Eq | Operator::Neq => (is_scalar(value), "a string, a number or a boolean"),
            Operator::In | Operator::NotIn => {
                limits::at_most("a filter's list", value.as_array().map_or(0, Vec::len), MOST_CHOICES, "values")?;
                (
                    value.as_array().is_some_and(|all| all.iter().all(is_scalar)),
                    "an array of strings, numbers or booleans",
                )
            }
            Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte => {
                // "1700000000" is more likely a number in quotes than a Unix time.
                self.period = value.as_str().filter(|text| text.parse::<f64>().is_err()).and_then(period);
                (value.is_number() || self.period.is_some(), "a number, or a date such as \"2026-03-12\"")
            }
            _ => (value.is_string(), "a string"),
        };
        if self.field.is_empty() {
            return Err(malformed("a field's name is empty"));
        }
        if !fits {
            let (field, value) = (Error::excerpt(&self.field), Error::excerpt(&value.to_string()));
            return Err(malformed(format_args!("the value for \"{field}\" must be {wanted}, not {value}")));
        }
        Ok(())
    }

    /// A negative operator holds wherever its positive twin does not, so also where the key is missing.
    fn holds(&self, found: &Value) -> bool {
        match self.operator {
            Operator::Eq => self.equals(found, &self.value),
            Operator::Neq => !self.equals(found, &self.value),
            Operator::In => self.is_a_choice(found),
            Operator::NotIn => !self.is_a_choice(found),
            Operator::Gt => self.order(found).is_some_and(Ordering::is_gt),
            Operator::Gte => self.order(found).is_some_and(Ordering::is_ge),
            Operator::Lt => self.order(found).is_some_and(Ordering::is_lt),
            Operator::Lte => self.order(found).is_some_and(Ordering::is_le),
            Operator::Contains => self.is_part_of(found),
            Operator::NotContains => !self.is_part_of(found),
            Operator::ArrayContains => self.is_element_of(found),
            Operator::ArrayNotContains => !self.is_element_of(found),
        }
    }

    fn equals(&self, found: &Value, wanted: &Value) -> bool {
        match (found, wanted) {
            (Value::String(found), Value::String(wanted)) => self.folded(found) == self.folded(wanted),
            (Value::Number(found), Value::Number(wanted)) => order_of_numbers(found, wanted) == Some(Ordering::Equal),
            _ => found == wanted,
        }
    }

    fn is_a_choice(&self, found: &Value) -> bool {
        self.value.as_array().is_some_and(|choices| choices.iter().any(|choice| self.equals(found, choice)))
    }

    fn order(&self, found: &Value) -> Option<Ordering> {
        let Some(period) = &self.period else { return order_of_numbers(found.as_number()?, self.value.as_number()?) };
        let found = time(found.as_str()?)?;
        Some(if period.contains(&found) { Ordering::Equal } else { found.cmp(&period.start) })
    }

    fn is_part_of(&self, found: &Value) -> bool {
        found
            .as_str()
            .zip(self.value.as_str())
            .is_some_and(|(all, part)| self.folded(all).contains(&*self.folded(part)))
    }

    fn is_element_of(&self, found: &Value) -> bool {
        found.as_array().is_some_and(|elements| elements.iter().any(|element| self.equals(element, &self.value)))
    }

    fn folded<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.case_sensitive == Some(false) { memory_text::fold_case(text).into() } else { text.into() }
    }
}

/// 0.1.0 stored numbers and nesting that cannot be read. The other keys still count.
fn readable_part(metadata: &Json) -> Map<String, Value> {
    let fields = metadata.parse::<std::collections::BTreeMap<String, Json>>("metadata").unwrap_or_default();
    fields.into_iter().filter_map(|(key, value)| Some((key, value.parse("metadata").ok()?))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn arbitrary(random: &mut fastrand::Rng, depth: u32) -> Value {
        const WORDS: [&str; 9] = ["field", "operator", "value", "operands", "and", "or", "eq", "gt", "contains"];
        match random.u32(..if depth == 0 { 4 } else { 7 }) {
            0 => json!(random.i64(-2..3)),
            1 => json!(random.bool()),
            2 | 3 => json!(random.choice(WORDS)),
            4 => (0..random.usize(..3)).map(|_| arbitrary(random, depth - 1)).collect(),
            _ => {
                (0..random.usize(..4)).map(|_| (random.choice(WORDS).unwrap(), arbitrary(random, depth - 1))).collect()
            }
        }
    }

    #[test]
    fn any_json_is_a_filter_or_an_error_with_a_hint() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut matched = 0;
        for _ in 0..20_000 {
            match Filter::parse(&Json::of(&arbitrary(&mut random, 3))) {
                Ok(filter) => matched += usize::from(filter.is_some_and(|f| f.matches(&Json::of(&json!({"eq": 1}))))),
                Err(error) => assert!(!error.hint.is_empty()),
            }
        }
        assert!(matched > 0);
    }

    #[test]
    fn a_negative_operator_is_the_complement_of_its_twin() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2_000 {
            let metadata = Json::of(&json!({"key": arbitrary(&mut random, 1)}));
            let holds = |operator| {
                let filter = Json::of(&json!({"field": "key", "operator": operator, "value": "or"}));
                Filter::parse(&filter).unwrap().unwrap().matches(&metadata)
            };
            for (positive, negative) in
                [("eq", "neq"), ("contains", "notContains"), ("arrayContains", "arrayNotContains")]
            {
                assert_ne!(holds(positive), holds(negative), "{positive} on {metadata:?}");
            }
        }
    }
}
