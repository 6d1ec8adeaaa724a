//! Builds the page core, as wasm and as JavaScript, and the VNC viewer's script.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use surefoot_build::{Build, Outcome};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const INPUTS: [&str; 5] = [
    "core-wasm",
    "extension/src/viewer",
    "native-host/build/page-core.js",
    "native-host/build/page-scripts.js",
    "Cargo.lock",
];

fn main() -> ExitCode {
    surefoot_build::main(&INPUTS, |build| {
        let _lock = build.lock("page")?;
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(compile_page_core(build)?)
            .out_name("core")
            .no_modules(true)?
            .typescript(false)
            .generate(build.work.join("bindgen"))?;
        build.node("page-scripts.js", &[build.out.as_os_str()])
    })
}

/// The inner cargo inherits `RUSTC_WORKSPACE_WRAPPER`, so under clippy this also lints the code that only wasm has.
fn compile_page_core(build: &Build) -> Outcome<PathBuf> {
    let libraries =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).exists() {
        return Err(format!("Rust's wasm target is missing. Run: rustup target add {WASM_TARGET}").into());
    }
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["rustc", "--locked", "--package=surefoot-page", "--crate-type=cdylib", "--profile=page"])
        .args(["--target", WASM_TARGET, "--target-dir"])
        .arg(build.work.join("cargo"))
        .current_dir(&build.root)
        // wasm2js translates only the first version of wasm.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-cpu=mvp");
    surefoot_build::run(&mut cargo, "See the compiler's messages above.")?;
    Ok(build.work.join("cargo").join(WASM_TARGET).join("page/surefoot_page.wasm"))
}
