//! Wraps stdin and stdout as two channels of whole native-messaging messages.

use std::io;

use serde_json::Value;
use surefoot_base::framing;
use surefoot_base::framing::Error;
use surefoot_base::outcome::Failure;
use tokio::io::{AsyncWrite, BufReader};
use tokio::sync::mpsc;
use tokio::sync::mpsc::{Receiver, UnboundedSender};
use tokio::task::JoinHandle;

pub struct Port {
    /// Ends when the browser closes the port, or after an error that leaves the rest unreadable.
    pub incoming: Receiver<Result<Value, Error>>,
    pub outgoing: UnboundedSender<Value>,
    writer: JoinHandle<Result<(), Error>>,
}

impl Port {
    pub fn open() -> io::Result<Port> {
        let mut output = take_stdout()?;
        let (outgoing, mut to_write) = mpsc::unbounded_channel();
        let writer = tokio::spawn(async move {
            while let Some(message) = to_write.recv().await {
                framing::write(&mut output, &message).await?;
            }
            Ok(())
        });

        let (received, incoming) = mpsc::channel(16);
        tokio::spawn(async move {
            let mut input = BufReader::new(tokio::io::stdin());
            while let Some(message) = framing::read(&mut input).await.transpose() {
                let can_go_on = matches!(message, Ok(_) | Err(Error::Malformed(_)));
                if received.send(message).await.is_err() || !can_go_on {
                    break;
                }
            }
        });
        Ok(Port { incoming, outgoing, writer })
    }

    /// Waits until all queued messages are written. Drop every clone of `outgoing` first, or this never returns.
    pub async fn close(self) -> Result<(), Error> {
        drop(self.outgoing);
        self.writer.await.map_err(io::Error::other)?
    }
}

/// Reserves stdout for frames and redirects all other output to stderr, because one stray byte closes the port.
#[cfg(unix)]
fn take_stdout() -> io::Result<impl AsyncWrite + Unpin> {
    use std::os::fd::AsFd;

    let frames = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(tokio::fs::File::from_std(frames.into()))
}

#[cfg(not(unix))]
fn take_stdout() -> io::Result<impl AsyncWrite + Unpin> {
    Ok(tokio::io::stdout())
}

pub(super) fn failed(error: framing::Error) -> Failure {
    Failure::environment(format!("Native messaging failed: {error}."))
        .with_remedy("Try again. If it keeps happening, run `surefoot doctor` in a terminal.")
}
