//! Tests of the real binary that need no browser. Run them with `cargo test --workspace`.

mod doctor;
mod export;
mod flow_files;
mod harness;
mod history;
mod import;
mod import_older;
mod install;
mod log;
mod messaging;
mod models;
mod refusals;
mod schema;
mod scripts;
mod suites;
