//! docs/flow.schema.json is generated from the flow's types. scripts/generate writes it anew.
//! tests/browser/schema.test.js puts it to a real validator.

use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use surefoot_core::flow::{Flow, VERSION};

#[test]
fn the_generated_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/flow.schema.json");
    let schema = generate();
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, format!("{schema:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    assert!(published == schema, "it is stale. Run: scripts/generate");
}

/// Draft 7, which is what editors understand.
fn generate() -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Flow>().to_value();
    schema["title"] = "Surefoot flow".into();
    close_each_action(&mut schema["definitions"]["Step"]);
    add_checks(&mut schema);
    schema
}

/// Draft 7 can forbid unknown fields only where all the known ones are listed side by side.
fn close_each_action(step: &mut Value) {
    let step = step.as_object_mut().unwrap();
    step.shift_remove("additionalProperties");
    // Schemars lists every action's fields here as `true`, which would allow a `url` on a click.
    let common = step["properties"].as_object_mut().unwrap();
    common.retain(|_, rule| *rule != true);
    let common: Vec<String> = common.keys().cloned().collect();
    for action in step["oneOf"].as_array_mut().unwrap() {
        action["additionalProperties"] = false.into();
        for field in &common {
            action["properties"][field] = true.into();
        }
    }
}

/// What `Flow::check` asks beyond the types, as far as a schema can say it.
fn add_checks(schema: &mut Value) {
    let with = |fields: &[&str]| fields.iter().map(|field| json!({ "required": [field] })).collect::<Vec<_>>();
    let mut queries = with(&["testId", "label", "placeholder", "text", "css", "xpath", "frameIndex"]);
    queries.push(json!({ "anyOf": with(&["role", "name"]) }));
    let mut ways = with(&["fingerprint", "pixels"]);
    ways.push(json!({ "required": ["selectors"], "properties": { "selectors": { "type": "array", "minItems": 1 } } }));
    let side = json!({ "minimum": 1, "maximum": 10_000 });
    for (place, rules) in [
        ("/properties/version", json!({ "const": VERSION })),
        ("/properties/steps", json!({ "maxItems": 100_000 })),
        ("/definitions/Step/properties/timeout", json!({ "minimum": 1, "maximum": 86_400_000 })),
        ("/definitions/Viewport/properties/width", side.clone()),
        ("/definitions/Viewport/properties/height", side),
        ("/definitions/Viewport/properties/scale", json!({ "minimum": 0.1, "maximum": 8 })),
        ("/definitions/Input/anyOf/1/properties/secret", json!({ "pattern": "^[A-Za-z0-9_]+$" })),
        ("/definitions/SelectOption", json!({ "anyOf": with(&["label", "value", "id", "index"]) })),
        ("/definitions/Selector", json!({ "oneOf": queries })),
        ("/definitions/Target", json!({ "anyOf": ways })),
        ("/definitions/Target/properties/frames", json!({ "maxItems": 16 })),
    ] {
        let part = schema.pointer_mut(place).and_then(Value::as_object_mut).expect(place);
        part.extend(rules.as_object().unwrap().clone());
    }
    drop_number_formats(schema);
}

/// Formats such as `uint32` are Rust's, and strict validators refuse them.
fn drop_number_formats(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            fields.retain(|key, value| !(key == "format" && value.is_string()));
            fields.values_mut().for_each(drop_number_formats);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_number_formats),
        _ => {}
    }
}
