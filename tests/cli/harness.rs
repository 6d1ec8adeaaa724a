//! A temporary project in which the real binary runs, cut off from this user's settings and keys.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const CLEARED_PREFIXES: [&str; 6] = ["SUREFOOT_", "ANTHROPIC_", "OPENAI_", "OPENROUTER_", "OLLAMA_", "XDG_"];

pub struct Project {
    root: PathBuf,
    _removed_on_drop: TempDir,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Project {
        let folder = tempfile::Builder::new().prefix("surefoot-test-").tempdir().unwrap();
        let project = Project { root: folder.path().canonicalize().unwrap(), _removed_on_drop: folder };
        fs::create_dir(project.path("")).unwrap();
        fs::create_dir(project.user_home()).unwrap();
        project
    }

    /// A path in the working directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join("project").join(name)
    }

    /// `SUREFOOT_HOME`, which does not exist at first.
    pub fn home(&self) -> PathBuf {
        self.root.join("state")
    }

    /// `HOME`.
    pub fn user_home(&self) -> PathBuf {
        self.root.join("user")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The binary, ready to be given more variables or pipes.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        for (name, _) in env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if CLEARED_PREFIXES.iter().any(|prefix| upper.starts_with(prefix))
                || upper.ends_with("_PROXY")
                || upper == "DISPLAY"
            {
                command.env_remove(name);
            }
        }
        command.args(args).current_dir(self.path("")).stdin(Stdio::null());
        command.env("SUREFOOT_KEYRING", "off").env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command.env("SUREFOOT_HOME", self.home()).env("HOME", self.user_home());
        command
    }

    pub fn surefoot(&self, args: &[&str]) -> Ended {
        self.command(args).output().unwrap().into()
    }
}

impl Ended {
    /// Asserts the exit code, and that stdout or stderr has each of `texts`.
    #[track_caller]
    pub fn expect(&self, code: i32, texts: &[&str]) -> &Ended {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, Some(code), "the output was:\n{all}");
        for text in texts {
            assert!(all.contains(text), "{text:?} is not in:\n{all}");
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("stdout is not JSON ({error}): {self:?}"))
    }
}

impl From<Output> for Ended {
    fn from(output: Output) -> Ended {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ended { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// The binary that cargo built beside the folder of this test executable.
pub fn binary() -> PathBuf {
    let this = env::current_exe().unwrap();
    let name = format!("surefoot{}", env::consts::EXE_SUFFIX);
    let found = this.ancestors().skip(1).map(|folder| folder.join(&name)).find(|path| Path::is_file(path));
    found.expect("the surefoot binary is not built. Run: cargo test --workspace")
}
