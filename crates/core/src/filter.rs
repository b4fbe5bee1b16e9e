//! Metadata filters: `{field, operator, value}`, `{operator: "and" | "or", operands}`, or `{"key": value, …}`.

use std::cmp::Ordering;

use serde::Deserialize;
use serde_json::{Map, Number, Value};

use crate::{Error, Json, Result, limits};

const MOST_CONDITIONS: usize = 200;
const MOST_LEVELS: usize = 8;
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
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Operator {
    Eq,
    Neq,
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
        let equal = |(field, value)| Condition { field, operator: Operator::Eq, value, case_sensitive: None };
        object.into_iter().map(equal).collect()
    };
    *conditions += parsed.len();
    limits::at_most("filter", *conditions, MOST_CONDITIONS, "conditions or more")?;
    parsed.iter().try_for_each(Condition::check)?;
    match parsed.len() {
        0 => Err(malformed("an operand is empty")),
        1 => Ok(Filter::Condition(parsed.remove(0))),
        _ => Ok(Filter::All(parsed.into_iter().map(Filter::Condition).collect())),
    }
}

impl Condition {
    fn check(&self) -> Result<()> {
        let value = &self.value;
        let (fits, wanted) = match self.operator {
            Operator::Eq | Operator::Neq => {
                (value.is_string() || value.is_number() || value.is_boolean(), "a string, a number or a boolean")
            }
            Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte => (value.is_number(), "a number"),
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
            Operator::Eq => self.equals(found),
            Operator::Neq => !self.equals(found),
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

    fn equals(&self, found: &Value) -> bool {
        match (found, &self.value) {
            (Value::String(found), Value::String(wanted)) => self.folded(found) == self.folded(wanted),
            (Value::Number(_), _) => self.order(found) == Some(Ordering::Equal),
            _ => *found == self.value,
        }
    }

    fn order(&self, found: &Value) -> Option<Ordering> {
        let (found, wanted): (&Number, &Number) = (found.as_number()?, self.value.as_number()?);
        match (found.as_i128(), wanted.as_i128()) {
            (Some(found), Some(wanted)) => Some(found.cmp(&wanted)),
            _ => found.as_f64()?.partial_cmp(&wanted.as_f64()?),
        }
    }

    fn is_part_of(&self, found: &Value) -> bool {
        found.as_str().zip(self.value.as_str()).is_some_and(|(all, part)| self.folded(all).contains(&self.folded(part)))
    }

    fn is_element_of(&self, found: &Value) -> bool {
        found.as_array().is_some_and(|elements| elements.iter().any(|element| self.equals(element)))
    }

    fn folded(&self, text: &str) -> String {
        if self.case_sensitive == Some(false) { memory_text::fold_case(text) } else { text.to_owned() }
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
