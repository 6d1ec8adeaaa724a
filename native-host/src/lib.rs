//! Surefoot's native host. Its interface is the `surefoot` command; see docs/architecture.md.

// Entrances: parse, call, print.
mod cli;

// What every layer shares.
mod assets;
mod files;
mod outcome;
mod settings;

pub use cli::main;
