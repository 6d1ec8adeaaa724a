//! What the three build scripts share: a work folder with the npm packages, and running the scripts in this folder.

use std::env;
use std::error::Error;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const NEEDS_NODE: &str = "Install Node.js 20 or later, with npm.";

pub struct Build {
    /// The workspace's folder.
    pub root: PathBuf,
    /// The calling crate's `OUT_DIR`.
    pub out: PathBuf,
    /// `target/embedded`. Every profile embeds the same files, so they all share this folder.
    pub work: PathBuf,
}

/// Runs a build script. `inputs` are the paths, from the workspace's folder, whose change makes cargo run it again.
pub fn main(inputs: &[&str], script: impl FnOnce(&Build) -> Outcome) -> ExitCode {
    match Build::prepare(inputs).and_then(|build| script(&build)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

pub fn run(command: &mut Command, remedy: &str) -> Outcome {
    let program = command.get_program().to_string_lossy().into_owned();
    // Cargo reads a build script's stdout as instructions.
    match command.stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{program}` failed ({status}). {remedy}").into()),
        Err(error) => Err(format!("`{program}` could not be started: {error}. {remedy}").into()),
    }
}

impl Build {
    fn prepare(inputs: &[&str]) -> Outcome<Build> {
        let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
        let root = package.ancestors().find(|folder| folder.join("package-lock.json").exists());
        let (root, out) = (root.ok_or("no workspace")?.to_owned(), PathBuf::from(env::var("OUT_DIR")?));
        for input in inputs.iter().chain(&["package-lock.json"]) {
            println!("cargo::rerun-if-changed={}", root.join(input).display());
        }
        // Cargo leaves out the first of these files if the target directory existed before cargo ran.
        let is_target =
            |folder: &&Path| ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|name| folder.join(name).exists());
        let work = out.ancestors().find(is_target).unwrap_or(&out).join("embedded");
        fs::create_dir_all(&work)?;
        let build = Build { root, out, work };
        build.install_npm_packages()?;
        Ok(build)
    }

    /// Waits until no other build uses the part of the work folder with this name. Dropping the file releases it.
    pub fn lock(&self, name: &str) -> Outcome<File> {
        let file = File::create(self.work.join(format!("{name}.lock")))?;
        file.lock()?;
        Ok(file)
    }

    /// Runs one of the scripts in native-host/build. Its first argument is the work folder.
    pub fn node(&self, script: &str, arguments: &[&OsStr]) -> Outcome {
        run(Command::new("node").arg(self.script(script)).arg(&self.work).args(arguments), NEEDS_NODE)
    }

    pub fn script(&self, name: &str) -> PathBuf {
        self.root.join("native-host/build").join(name)
    }

    /// A copy of the lock file that the npm packages were last installed from.
    pub fn installed_lock_file(&self) -> PathBuf {
        self.work.join("node_modules/.installed-lock")
    }

    /// They are installed in the work folder, so that a build never writes into the source tree.
    fn install_npm_packages(&self) -> Outcome {
        let _lock = self.lock("npm")?;
        let wanted = fs::read(self.root.join("package-lock.json"))?;
        if fs::read(self.installed_lock_file()).is_ok_and(|installed| installed == wanted) {
            return Ok(());
        }
        for file in ["package.json", "package-lock.json"] {
            fs::copy(self.root.join(file), self.work.join(file))?;
        }
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(&self.work);
        run(&mut npm, NEEDS_NODE)?;
        Ok(fs::write(self.installed_lock_file(), wanted)?)
    }
}
