//! The two filter grammars. Both become a filter for `mem_search`, whose grammar includes v5's.

use serde_json::{Value, json};

use super::fields::checked;
use crate::store::metadata::Metadata;

const MOST_CONDITIONS: usize = 200;

fn is_key(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

fn group(operator: &str, mut operands: Vec<Value>) -> Value {
    if operands.len() == 1 { operands.remove(0) } else { json!({"operator": operator, "operands": operands}) }
}

pub struct Filter(pub Value);
checked!(Filter, from Value, {
    "type": "object",
    "description": "{field, operator, value, caseSensitive?}, or {operator: \"and\" | \"or\", operands}."
});

impl Filter {
    fn checked(filter: Value) -> Result<Filter, String> {
        check_v5(&filter, 1).map(|()| Filter(filter))
    }
}

fn check_v5(filter: &Value, level: usize) -> Result<(), String> {
    const MOST_LEVELS: usize = 5;
    let only = |known: &[&str]| {
        let mut keys = filter.as_object().into_iter().flat_map(|fields| fields.keys());
        keys.find(|key| !known.contains(&key.as_str())).map_or(Ok(()), |key| Err(format!("unknown key \"{key}\"")))
    };
    let operator = filter["operator"].as_str().ok_or("a filter is {field, operator, value} or {operator, operands}")?;
    if let "and" | "or" = operator {
        only(&["operator", "operands"])?;
        if level > MOST_LEVELS {
            return Err(format!("a filter has at most {MOST_LEVELS} levels"));
        }
        let operands = filter["operands"].as_array().filter(|all| (1..=MOST_CONDITIONS).contains(&all.len()));
        let operands = operands.ok_or_else(|| format!("operands must have 1 to {MOST_CONDITIONS} filters"))?;
        return operands.iter().try_for_each(|operand| check_v5(operand, level + 1));
    }
    only(&["field", "operator", "value", "caseSensitive"])?;
    filter["field"].as_str().filter(|field| is_key(field)).ok_or("field must be letters, digits, _, . or -")?;
    let value = &filter["value"];
    let fits = match operator {
        "eq" | "neq" => value.is_string() || value.is_number() || value.is_boolean(),
        "in" | "notIn" => value.is_array(),
        "gt" | "gte" | "lt" | "lte" => value.is_number() || value.as_str().is_some_and(|text| text.contains('-')),
        "contains" | "notContains" | "arrayContains" | "arrayNotContains" => value.is_string(),
        _ => return Err(format!("unknown operator \"{operator}\"")),
    };
    if !(filter["caseSensitive"].is_boolean() || filter["caseSensitive"].is_null()) {
        return Err("caseSensitive must be true or false".to_owned());
    }
    fits.then_some(()).ok_or_else(|| format!("the value is of the wrong type for \"{operator}\""))
}

pub struct LegacyFilter(Value);
checked!(LegacyFilter, from Value, {
    "type": ["object", "string"],
    "description": "{\"AND\": […]} or {\"OR\": […]} of {key, value, filterType?, numericOperator?, negate?, \
                    ignoreCase?} and of such groups, or the same as JSON text."
});

impl LegacyFilter {
    fn checked(filter: Value) -> Result<LegacyFilter, String> {
        let filter = match filter {
            Value::String(text) => serde_json::from_str(&text).map_err(|error| format!("not JSON: {error}"))?,
            other => other,
        };
        legacy_group(&filter, 1, &mut 0).map(LegacyFilter)
    }

    /// A request's `filters` and `filepath` as one filter.
    pub fn with_path(filter: Option<LegacyFilter>, path: Option<&str>) -> Option<Value> {
        let parts: Vec<Value> = filter.map(|own| own.0).into_iter().chain(path.map(Metadata::path_filter)).collect();
        (!parts.is_empty()).then(|| group("and", parts))
    }
}

fn legacy_group(filter: &Value, level: usize, conditions: &mut usize) -> Result<Value, String> {
    const MOST_LEVELS: usize = 8;
    let (operator, members) = match (filter["AND"].as_array(), filter["OR"].as_array()) {
        (Some(members), None) if !members.is_empty() => ("and", members),
        (None, Some(members)) if !members.is_empty() => ("or", members),
        _ => return Err("must be {\"AND\": […]} or {\"OR\": […]}, with at least one condition".to_owned()),
    };
    if level > MOST_LEVELS {
        return Err(format!("a filter has at most {MOST_LEVELS} levels"));
    }
    let mut operands = Vec::new();
    for member in members {
        if member.get("AND").or(member.get("OR")).is_some() {
            operands.push(legacy_group(member, level + 1, conditions)?);
        } else if *conditions == MOST_CONDITIONS {
            return Err(format!("a filter has at most {MOST_CONDITIONS} conditions"));
        } else {
            *conditions += 1;
            operands.push(legacy_condition(member)?);
        }
    }
    Ok(group(operator, operands))
}

fn legacy_condition(condition: &Value) -> Result<Value, String> {
    let key = condition["key"].as_str().filter(|key| is_key(key) && key.len() <= 64);
    let key = key.ok_or("a condition's key is 1 to 64 letters, digits, _, . or -")?;
    let text = match &condition["value"] {
        Value::String(text) => text.clone(),
        other @ (Value::Number(_) | Value::Bool(_)) => other.to_string(),
        _ => return Err(format!("the value for \"{key}\" must be a string")),
    };
    let flag = |name: &str| match (&condition[name], condition[name].as_str()) {
        (Value::Null | Value::Bool(false), _) | (_, Some("false")) => Ok(false),
        (Value::Bool(true), _) | (_, Some("true")) => Ok(true),
        _ => Err(format!("{name} must be true or false")),
    };
    let word = |name: &str, default| condition.get(name).filter(|word| !word.is_null()).map_or(default, Value::as_str);
    let (negate, case_sensitive) = (flag("negate")?, !flag("ignoreCase")?);
    let compare = |[plain, negated]: [&str; 2], value: Value| {
        let operator = if negate { negated } else { plain };
        json!({"field": key, "operator": operator, "value": value, "caseSensitive": case_sensitive})
    };
    let typed = serde_json::from_str::<Value>(&text).ok().filter(|value| value.is_number() || value.is_boolean());

    Ok(match word("filterType", Some("metadata")) {
        // Values always come as text, so "5" and "true" have to find the number and the boolean too.
        Some("metadata") => {
            let readings = [json!(text)].into_iter().chain(typed);
            group(if negate { "and" } else { "or" }, readings.map(|value| compare(["eq", "neq"], value)).collect())
        }
        Some("string_contains") => compare(["contains", "notContains"], text.into()),
        Some("array_contains") => compare(["arrayContains", "arrayNotContains"], text.into()),
        Some("numeric") => {
            let operators = match word("numericOperator", Some("=")) {
                Some("=") => ["eq", "neq"],
                Some(">") => ["gt", "lte"],
                Some(">=") => ["gte", "lt"],
                Some("<") => ["lt", "gte"],
                Some("<=") => ["lte", "gt"],
                _ => return Err("numericOperator is one of =, >, >=, <, <=".to_owned()),
            };
            compare(operators, typed.filter(Value::is_number).ok_or_else(|| format!("\"{text}\" is not a number"))?)
        }
        _ => return Err("filterType is metadata, numeric, string_contains or array_contains".to_owned()),
    })
}
