//! Tests of the real binary that need no browser. Run them with `cargo test --workspace`.

mod harness;
mod install;
