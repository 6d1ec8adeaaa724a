//! Keeps extension/src/generated.ts in step with the replies to the side panel and the dashboard.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use serde_json::json;
use surefoot_runner::runs::repair::RepairAnswer;

use super::replies::{Notice, Reply};

#[test]
fn the_generated_types_are_current() {
    let mut generator = SchemaSettings::draft07().for_serialize().into_generator();
    generator.subschema_for::<(Reply, Notice, RepairAnswer)>();
    surefoot_fleet::server::describe_dashboard_replies(&mut generator);
    let schema = tempfile::NamedTempFile::new().unwrap();
    fs::write(&schema, json!({ "definitions": generator.take_definitions(true) }).to_string()).unwrap();

    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let output = Command::new("node").arg(package.join("build/typescript.js")).arg(schema.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let file = package.join("../extension/src/generated.ts");
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&file, &output.stdout).unwrap();
    }
    assert!(fs::read(file).unwrap() == output.stdout, "it is stale. Run: scripts/generate");
}
