//! Surefoot's native host. Its interface is the `surefoot` command; see docs/architecture.md.

// Entry points: they parse a request, call the layers below and print the result.
mod cli;
mod mcp;
mod messaging;
mod server;

// Application logic: reading flows, running them and writing reports.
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

// The agent, and the tools through which the agent and MCP clients drive the engine.
mod agent;
mod tools;

// The engine: replay, the healing that replay uses, and the recorder that turns input on pixels into steps.
mod heal;
mod replay;
mod scribe;

// Adapters: each module wraps one external system.
mod browser;
mod desktop;
mod models;
mod store;

// Installation, diagnostics and the demo.
mod demo;
mod doctor;
mod install;

// Types and utilities that all layers share.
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
