//! Surefoot's native host. Its interface is the `surefoot` command; see docs/architecture.md.

// Entrances: parse, call, print.
mod cli;
mod mcp;
mod messaging;
mod server;

// Work: files in, runs and reports out.
mod brief;
mod draft;
mod formats;
mod jobs;
mod library;
mod locate;
mod record;
mod report;
mod review;
mod runs;
mod suite;
mod viewport;

// The agent, and the tools that it and MCP clients use the engine through.
mod agent;
mod tools;

// The engine: replay uses heal. The scribe turns input on pixels into steps.
mod heal;
mod replay;
mod scribe;

// Outside: each owns one outside thing.
mod browser;
mod desktop;
mod models;
mod store;

// Setting up, checking the set-up, and showing the product.
mod demo;
mod doctor;
mod install;

// What every layer shares.
mod assets;
mod digest;
mod files;
mod framing;
mod outcome;
mod pictures;
mod scratch;
mod secrets;
mod settings;
mod threads;
mod web;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

pub use cli::main;
