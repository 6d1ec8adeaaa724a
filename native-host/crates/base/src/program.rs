//! Starts the desktop program that a flow names, and closes it again. A flow gives only a name, and the settings say
//! what that name starts, so that a flow from someone else cannot run a command.

use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::outcome::Failure;
use crate::secrets;
use crate::settings::Settings;

/// How long a program may take to end by itself, after it has been asked to.
const TIME_TO_END: Duration = Duration::from_secs(3);

/// Hold this while starting a process. On Windows a new process inherits every handle that is inheritable at that
/// moment, and one that held the browser's pipe would hide the browser's exit.
pub fn starting() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    crate::threads::lock(&TURN)
}

/// A running program. It is closed when this is dropped.
pub struct Program(Child);

impl Program {
    /// Returns `None` if the settings give the name no command, as they may on a machine whose screen is remote.
    pub fn start(name: &str, settings: &Settings) -> Result<Option<Program>, Failure> {
        let (words, folder) = settings.programs.get(&name.to_lowercase().replace('-', "_")).ok_or_else(|| {
            Failure::usage(format!("The program \"{name}\" is not one that the settings allow.")).with_remedy(format!(
                "Give its command in surefoot.toml, under [programs]: {name} = [\"program\", \"argument\"]"
            ))
        })?;
        let Some((first, arguments)) = words.split_first() else { return Ok(None) };
        let own = folder.join(first);
        let mut command = Command::new(if own.is_file() { own.as_os_str() } else { first.as_ref() });
        command.args(arguments).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        for name in secrets::private_variables() {
            command.env_remove(name);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let _turn = starting();
        let child = command.spawn().map_err(|error| {
            Failure::environment(format!("The program \"{name}\" cannot be started as {first}: {error}."))
                .with_remedy("Correct its command under [programs] in surefoot.toml.")
        })?;
        Ok(Some(Program(child)))
    }

    /// Ends the program and whatever it has started.
    #[cfg(unix)]
    fn end(&self, by_force: bool) {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(&self.0), if by_force { Signal::KILL } else { Signal::TERM });
    }

    #[cfg(windows)]
    fn end(&self, by_force: bool) {
        let mut command = Command::new("taskkill");
        let _ = command.args(["/T", "/PID", &self.0.id().to_string()]).args(by_force.then_some("/F")).output();
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.end(false);
        let began = Instant::now();
        while matches!(self.0.try_wait(), Ok(None)) && began.elapsed() < TIME_TO_END {
            std::thread::sleep(Duration::from_millis(20));
        }
        self.end(true);
        let _ = self.0.wait();
    }
}
