//! Starts a registered host the way a browser does, and talks to it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use surefoot_base::framing;
use surefoot_base::outcome::Failure;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::process::Command;
use tokio::time::timeout;

use super::check::Finding;
use crate::install;
use crate::install::Scope;

/// Long enough for a virus scanner to look at a new binary first.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

/// The size of the echo message. It exceeds one frame, so that chunking is tested in both directions.
const ECHO_MIB: usize = 2;

pub async fn with_each(hosts: &[PathBuf], scope: &Scope) -> Finding {
    for host in hosts {
        talk_to(host).await.map_err(|problem| {
            Failure::environment(format!("{} {problem}", host.display())).with_remedy(format!(
                "Run `{}`. If that does not help, ask whether a policy keeps programs in that folder from running.",
                install::command(scope)
            ))
        })?;
    }
    let hosts: Vec<String> = hosts.iter().map(|host| host.display().to_string()).collect();
    Ok(format!("{} shook hands and echoed {ECHO_MIB} MiB.", hosts.join(" and ")))
}

async fn talk_to(host: &Path) -> Result<(), String> {
    let mut command = Command::new(host);
    // A browser started from the desktop has none of this shell's variables.
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SUREFOOT_")) {
        command.env_remove(name);
    }
    command.arg(framing::origin()).current_dir(host.parent().unwrap_or(host)).kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("cannot be started: {error}."))?;
    let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err("has no pipes.".to_owned());
    };
    let Err(problem) = converse(input, output).await else { return Ok(()) };

    // The host's stdin is closed by now. Its stderr is the best clue to what went wrong.
    let mut said = Vec::new();
    let _ = timeout(Duration::from_secs(2), errors.take(1000).read_to_end(&mut said)).await;
    Err(match String::from_utf8_lossy(&said).trim() {
        "" => format!("{problem}."),
        said => format!("{problem}. It said: {said}"),
    })
}

async fn converse(mut input: impl AsyncWrite + Unpin, mut output: impl AsyncRead + Unpin) -> Result<(), String> {
    let mut ask = async |message: &Value| {
        // Ignore a write error: the host's answer, or the lack of one, explains more than "broken pipe".
        let exchange = async {
            let _ = framing::write(&mut input, message).await;
            framing::read(&mut output).await
        };
        match timeout(REPLY_TIMEOUT, exchange).await {
            Ok(Ok(Some(answer))) => Ok(answer),
            Ok(Ok(None)) => Err("ended without an answer".to_owned()),
            Ok(Err(error)) => Err(format!("wrote something that is not a frame ({error})")),
            Err(_) => Err(format!("gave no answer in {} s", REPLY_TIMEOUT.as_secs())),
        }
    };

    let hello = framing::hello();
    let answer = ask(&hello).await?;
    if ["type", "protocol", "version"].into_iter().any(|field| answer[field] != hello[field]) {
        let version = answer["version"].as_str().unwrap_or("unknown");
        return Err(format!("is another version of Surefoot ({version})"));
    }
    // Quotes, escapes and multi-byte characters are what a faulty split into chunks would corrupt.
    let pattern = "\"é€\\\n";
    let echo = json!({ "type": "echo", "text": pattern.repeat((ECHO_MIB << 20) / pattern.len()) });
    if ask(&echo).await? == echo { Ok(()) } else { Err("did not echo a long message unchanged".to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_silent_host_is_given_up_on() {
        let (ours, _theirs) = tokio::io::duplex(1024);
        let (output, input) = tokio::io::split(ours);
        assert_eq!(converse(input, output).await.unwrap_err(), "gave no answer in 30 s");
    }

    #[tokio::test]
    async fn a_host_that_only_shakes_hands_fails_the_echo() {
        let mut answers = Vec::new();
        for answer in [framing::hello(), json!({ "type": "echo", "text": "" })] {
            framing::write(&mut answers, &answer).await.unwrap();
        }
        assert!(converse(tokio::io::sink(), answers.as_slice()).await.unwrap_err().contains("did not echo"));
    }
}
