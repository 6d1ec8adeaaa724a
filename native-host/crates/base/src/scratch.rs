//! Temporary folders that are deleted however this process ends, because they hold private data: a browser profile has
//! cookies, and a job's folder has uploads.
//!
//! A killed process cannot clean up, so a second process, the janitor, waits for this one to exit and then deletes the
//! folders.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::threads::lock;

const PREFIXES: [&str; 2] = ["surefoot-profile-", "surefoot-job-"];
const JANITOR: &str = "--janitor";
/// A file inside each folder that stays locked while the folder is in use.
const LOCK: &str = ".lock";

/// Whether this process is the `surefoot` binary. The janitor is the same executable started again, which would not
/// work for another one, such as a test binary.
static IS_THE_PROGRAM: AtomicBool = AtomicBool::new(false);
static TO_JANITOR: Mutex<Option<ChildStdin>> = Mutex::new(None);

#[derive(Clone, Copy)]
pub enum Use {
    Profile,
    Job,
}

pub struct Scratch {
    folder: PathBuf,
    group: Option<u32>,
    lock: Option<File>,
}

impl Scratch {
    pub fn new(used_for: Use) -> io::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = dunce::canonicalize(builder.prefix(PREFIXES[used_for as usize]).tempdir()?.keep())?;
        let mut scratch = Scratch { folder, group: None, lock: None };
        scratch.announce();
        scratch.lock.insert(File::create(scratch.folder.join(LOCK))?).lock()?;
        Ok(scratch)
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Sets the process group that writes to this folder. The group is killed before the folder is deleted.
    pub fn belongs_to(&mut self, process_group: Option<u32>) {
        self.group = process_group;
        self.announce();
    }

    /// Tells the janitor about this folder, starting the janitor if needed. If that fails, `Drop` still deletes the
    /// folder unless this process is killed.
    fn announce(&self) {
        let mut janitor = lock(&TO_JANITOR);
        if janitor.is_none() && IS_THE_PROGRAM.load(Ordering::Relaxed) {
            *janitor = spawn_janitor();
        }
        if let (Some(input), Ok(line)) = (janitor.as_mut(), serde_json::to_string(&(&self.folder, self.group))) {
            let _ = input.write_all(format!("{line}\n").as_bytes());
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.lock = None;
        remove(&self.folder, self.group);
    }
}

/// If this process was started as the janitor, waits for the parent to exit, deletes its folders and returns true.
pub fn serve_as_janitor() -> bool {
    if std::env::args_os().nth(1).is_none_or(|first| first != JANITOR) {
        IS_THE_PROGRAM.store(true, Ordering::Relaxed);
        return false;
    }
    remove_abandoned();
    let mut open: Vec<(PathBuf, Option<u32>)> = Vec::new();
    for line in io::stdin().lines().map_while(Result::ok) {
        open.retain(|(folder, _)| folder.exists());
        open.extend(serde_json::from_str(&line).ok().filter(|(folder, _): &(PathBuf, _)| is_ours(folder)));
    }
    open.iter().rev().filter(|(folder, _)| folder.exists()).for_each(|(folder, group)| remove(folder, *group));
    true
}

fn spawn_janitor() -> Option<ChildStdin> {
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.arg(JANITOR).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    command.current_dir(std::env::temp_dir());
    // Detach the janitor, so that Ctrl+C in the terminal does not kill it too.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0000_0008); // DETACHED_PROCESS
    let _turn = crate::program::starting();
    command.spawn().ok()?.stdin
}

/// Deletes unlocked folders that no janitor removed, for example after a power cut. Folders under a minute old are
/// skipped, because a new folder is briefly unlocked.
fn remove_abandoned() {
    let folders = fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
    for folder in folders.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path()) {
        let is_old = |lock: &File| {
            lock.metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 60))
        };
        if is_ours(&folder) && File::open(folder.join(LOCK)).is_ok_and(|lock| is_old(&lock) && lock.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn is_ours(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn remove(folder: &Path, group: Option<u32>) {
    end_group(group);
    // A process takes a moment to die, and on Windows its files stay locked until then.
    for _ in 0..100 {
        match fs::remove_dir_all(folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => std::thread::sleep(Duration::from_millis(30)),
            _ => return,
        }
    }
}

#[cfg(unix)]
fn end_group(leader: Option<u32>) {
    if let Some(group) = leader.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

/// There is nothing to kill here: the browser exits by itself when its pipe closes.
#[cfg(not(unix))]
fn end_group(_: Option<u32>) {}
