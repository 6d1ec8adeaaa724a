//! The debugging pipe: JSON messages, each ended by a NUL.
//!
//! A debugging port is not used, because on a shared desktop host every user could connect to it.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::thread;

use surefoot_driver::support::connection::parse;
use tokio::process::{Child, Command};

use crate::connection::{Connection, Wire, open_connection};

/// Starts the browser with a debugging pipe, and connects to it.
pub fn spawn(mut command: Command) -> io::Result<(Child, Connection)> {
    let (its_input, to_browser) = io::pipe()?;
    let (from_browser, its_output) = io::pipe()?;
    let starting = surefoot_base::program::starting();
    let child = spawn_with(&mut command, its_input, its_output)?;
    drop(starting);
    // The command holds copies of the browser's ends, which would hide the browser's exit.
    drop(command);

    let (connection, Wire { mut outgoing, incoming }) = open_connection();
    thread::Builder::new().spawn(move || {
        let mut to_browser = to_browser;
        while let Some(message) = outgoing.blocking_recv() {
            if to_browser.write_all(format!("{message}\0").as_bytes()).is_err() {
                break;
            }
        }
    })?;
    thread::Builder::new().spawn(move || {
        for bytes in BufReader::with_capacity(1 << 16, from_browser).split(0).map_while(Result::ok) {
            if parse(&bytes).is_ok_and(|message| incoming.send(message).is_err()) {
                break;
            }
        }
    })?;
    Ok((child, connection))
}

#[cfg(unix)]
fn spawn_with(command: &mut Command, input: PipeReader, output: PipeWriter) -> io::Result<Child> {
    use command_fds::{CommandFdExt, FdMapping};

    let ends =
        vec![FdMapping { parent_fd: input.into(), child_fd: 3 }, FdMapping { parent_fd: output.into(), child_fd: 4 }];
    command.as_std_mut().fd_mappings(ends).map_err(io::Error::other)?;
    command.arg("--remote-debugging-pipe").spawn()
}

#[cfg(windows)]
fn spawn_with(command: &mut Command, input: PipeReader, output: PipeWriter) -> io::Result<Child> {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let [input_handle, output_handle] = [input.as_raw_handle(), output.as_raw_handle()];
    for handle in [input_handle, output_handle] {
        // SAFETY: `input` and `output` own these handles, and keep them open until this function returns.
        if unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let ends = format!("--remote-debugging-io-pipes={},{}", input_handle as usize, output_handle as usize);
    command.arg("--remote-debugging-pipe").arg(ends).spawn()
}
