//! Cargo builds a package's binary for `cargo test` only when the package has an integration test.
//! The tests in the workspace's `tests/` folder rely on this one for a fresh `surefoot`.

use std::process::Command;

#[test]
fn the_binary_starts_and_knows_its_version() {
    let output = Command::new(env!("CARGO_BIN_EXE_surefoot")).arg("--version").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), concat!("surefoot ", env!("CARGO_PKG_VERSION")));
}
