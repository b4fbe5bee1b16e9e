//! The OpenAPI 3.1 document, made from the routes and the types that they read and write.

use axum::http::StatusCode;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::route::Route;

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    })
}

pub fn input_schema<T: JsonSchema>() -> Value {
    settings().into_generator().subschema_for::<T>().to_value()
}

pub fn output_schema<T: JsonSchema>() -> Value {
    settings().for_serialize().into_generator().subschema_for::<T>().to_value()
}

pub fn add_query_parameters(operation: &mut Value, schema: &Value) {
    let properties = schema["properties"].as_object().into_iter().flatten();
    if let Some(parameters) = operation["parameters"].as_array_mut() {
        parameters.extend(properties.map(|(name, schema)| json!({"name": name, "in": "query", "schema": schema})));
    }
}

fn operation(route: &Route, path: &str) -> Value {
    let parameter = |name: &str| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
    let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let words = path.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut operation = json!({
        "operationId": format!("{}_{}", route.method.as_str().to_lowercase(), words.collect::<Vec<_>>().join("_")),
        "summary": route.summary,
        "description": format!("Needs a key with {} access.", route.access.name()),
        "tags": [if path.starts_with("/v") { "legacy" } else { "v5" }],
        "parameters": names.map(parameter).collect::<Value>(),
        "responses": {"default": {"$ref": "#/components/responses/Error"}},
    });
    (route.describe_input)(&mut operation);
    for status in route.statuses {
        let mut response = json!({"description": status.canonical_reason()});
        if *status != StatusCode::NO_CONTENT {
            response["content"] = json!({"application/json": {"schema": (route.output_schema)()}});
        }
        operation["responses"][status.as_str()] = response;
    }
    operation
}

pub fn document(routes: &[Route]) -> Value {
    let mut document: Value = serde_json::from_str(include_str!("openapi.json")).expect("the frame is valid JSON");
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    for route in routes {
        let path = route.path.replace("{*", "{");
        document["paths"][&path][route.method.as_str().to_lowercase()] = operation(route, &path);
    }
    document
}
