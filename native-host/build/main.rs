//! Builds what the binary embeds: the page core, as wasm and as JavaScript, the extension and the lexicon.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const NEEDS_NODE: &str = "Install Node.js 20 or later, with npm.";

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Outcome {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).parent().ok_or("no workspace")?.to_owned();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["core-wasm", "extension", "native-host/build", "manifest.json", "package-lock.json", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    // Every profile embeds the same page core, so they share one work folder in the target directory.
    // Cargo leaves out the first of these files if the directory was there before it.
    let is_target = |folder: &&Path| ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|name| folder.join(name).exists());
    let target = out.ancestors().find(is_target).unwrap_or(&out);
    let work = target.join("embedded");
    fs::create_dir_all(&work)?;
    let lock = File::create(work.join("lock"))?;
    lock.lock()?;

    install_node_tools(&root, &work)?;
    let wasm = compile_page_core(&root, &work)?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .out_name("core")
        .no_modules(true)?
        .typescript(false)
        .generate(work.join("bindgen"))?;

    let mut bundle = Command::new("node");
    bundle.arg(root.join("native-host/build/bundle.js")).arg(&work).arg(out.join("extension"));
    run(bundle.arg(env::var("CARGO_PKG_VERSION")?), NEEDS_NODE)?;

    make_lexicon(&root, &work, &out)?;
    list_extension_files(&out)
}

/// Installs the npm packages beside the build's other work, leaving the source tree alone.
fn install_node_tools(root: &Path, work: &Path) -> Outcome {
    let wanted = fs::read(root.join("package-lock.json"))?;
    let installed = work.join("node_modules/.installed-lock");
    if fs::read(&installed).is_ok_and(|lock| lock == wanted) {
        return Ok(());
    }
    for file in ["package.json", "package-lock.json"] {
        fs::copy(root.join(file), work.join(file))?;
    }
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(work);
    run(&mut npm, NEEDS_NODE)?;
    Ok(fs::write(installed, wanted)?)
}

/// Takes seconds, so it is done again only when its script or its source is newer.
fn make_lexicon(root: &Path, work: &Path, out: &Path) -> Outcome {
    let (script, lexicon) = (root.join("native-host/build/lexicon.js"), work.join("lexicon.txt"));
    let changed = |file: &Path| fs::metadata(file).and_then(|found| found.modified()).ok();
    if changed(&lexicon) <= changed(&script).max(changed(&work.join("node_modules/.installed-lock"))) {
        let unfinished = lexicon.with_extension("part");
        run(Command::new("node").arg(script).arg(work).arg(&unfinished), NEEDS_NODE)?;
        fs::rename(unfinished, &lexicon)?;
    }
    Ok(fs::copy(lexicon, out.join("lexicon.txt")).map(drop)?)
}

fn compile_page_core(root: &Path, work: &Path) -> Outcome<PathBuf> {
    let libraries =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).exists() {
        return Err(format!("Rust's wasm target is missing. Run: rustup target add {WASM_TARGET}").into());
    }
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["rustc", "--locked", "--package=surefoot-core", "--crate-type=cdylib", "--profile=page"])
        .args(["--target", WASM_TARGET, "--target-dir"])
        .arg(work.join("cargo"))
        .current_dir(root)
        // wasm2js translates only the first version of wasm.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-cpu=mvp")
        // Under `cargo clippy` this would lint the core instead of reusing its build.
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    run(&mut cargo, "See the compiler's messages above.")?;
    Ok(work.join("cargo").join(WASM_TARGET).join("page/surefoot_core.wasm"))
}

/// Writes the table that `assets.rs` includes. That file embeds the two cores itself.
fn list_extension_files(out: &Path) -> Outcome {
    let mut rows = Vec::new();
    for entry in fs::read_dir(out.join("extension"))? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()).ok_or("a file name is not UTF-8")?;
        if !name.starts_with("core-") {
            rows.push(format!("({name:?}, include_bytes!({path:?})),\n"));
        }
    }
    rows.sort();
    Ok(fs::write(out.join("extension_files.rs"), format!("&[\n{}]", rows.concat()))?)
}

fn run(command: &mut Command, remedy: &str) -> Outcome {
    let program = command.get_program().to_string_lossy().into_owned();
    // Cargo reads a build script's stdout as instructions.
    match command.stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{program}` failed ({status}). {remedy}").into()),
        Err(error) => Err(format!("`{program}` could not be started: {error}. {remedy}").into()),
    }
}
