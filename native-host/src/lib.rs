//! The `surefoot` command. This crate holds the entrances and the set-up, and the crates under `crates/` do the work.
//! See docs/architecture.md.

mod assets;
mod cli;
mod demo;
mod doctor;
mod install;
mod mcp;
mod messaging;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

pub use cli::main;
