//! The diagnostic log. It goes to stderr, or to a file when the browser has started the host.
//!
//! Only Surefoot's own crates are logged, because libraries log request headers and tool arguments. Every line is
//! redacted like all other output.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tracing::Metadata;
use tracing_subscriber::filter::{LevelFilter, Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::outcome::Failure;
use crate::secrets::redact_known;

pub const VARIABLE: &str = "SUREFOOT_LOG";
/// The target of the lines that hold the matcher's whole input at each search. scripts/capture-cases reads them. They
/// cost an extra snapshot and hold the page's text, so they are logged only if the variable names them.
pub const SNAPSHOT_LOG: &str = "surefoot_snapshots";
/// When the host starts, a larger file is renamed to `host.log.old`, which replaces the previous one.
const LARGEST_FILE: u64 = 1 << 20;

/// Starts logging to stderr. Without `is_verbose` or the variable, nothing is logged.
pub fn to_stderr(is_verbose: bool) -> Result<(), Failure> {
    start(read_filter(if is_verbose { LevelFilter::DEBUG } else { LevelFilter::OFF })?, io::stderr());
    Ok(())
}

/// Starts logging to [`host_file`]. The host must work without a log, so a wrong filter or a full disk is no error.
pub fn to_host_file(home: &Path) {
    let filter = read_filter(LevelFilter::INFO).unwrap_or_else(|_| Targets::new().with_default(LevelFilter::INFO));
    if let Ok(file) = open(&host_file(home)) {
        start(filter, file);
    }
}

pub fn host_file(home: &Path) -> PathBuf {
    home.join("logs").join("host.log")
}

/// `default` is the level of the crates that the variable says nothing about.
fn read_filter(default: LevelFilter) -> Result<Targets, Failure> {
    let text = std::env::var(VARIABLE).unwrap_or_default().replace(' ', "").to_lowercase();
    // Of two entries for the same target, the later one counts.
    let whole = format!("{default},{SNAPSHOT_LOG}=off,{text}");
    // The parser takes any unknown word for a crate's name, and a misspelt level would then log nothing.
    let is_ours = |filter: &Targets| filter.iter().all(|(target, _)| target.starts_with("surefoot"));
    whole.trim_end_matches(',').parse().ok().filter(is_ours).ok_or_else(|| {
        Failure::usage(format!("{VARIABLE} is \"{text}\", which is no log level."))
            .with_remedy("Give off, error, warn, info, debug or trace, or a list such as info,surefoot_driver=trace.")
    })
}

fn open(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        fs::rename(path, path.with_extension("log.old"))?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path)
}

fn start(filter: Targets, out: impl Write + Send + 'static) {
    let lines = tracing_subscriber::fmt::layer().with_writer(Mutex::new(Redacting(out)));
    let is_ours = filter_fn(|event: &Metadata| event.target().starts_with("surefoot"));
    let _ = tracing_subscriber::registry().with(lines).with(filter).with(is_ours).try_init();
}

/// The formatter hands over each event in one call of `write`, so no secret is split between two calls.
struct Redacting<W>(W);

impl<W: Write> Write for Redacting<W> {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = redact_known(String::from_utf8_lossy(event).trim_end());
        // Text from a page must not be able to forge a line or send the terminal an escape sequence.
        self.0.write_all(format!("{}\n", line.replace(char::is_control, " ")).as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_loses_secrets_credentials_and_control_characters() {
        crate::secrets::hide_from_log("s3cr3t value");
        let mut out = Redacting(Vec::new());
        out.write_all(b"typed s3cr3t value at http://u:pw@a.test/?q=s3cr3t%20value&token=abcdef123456\nforged\n")
            .unwrap();
        let line = String::from_utf8(out.0).unwrap();
        assert_eq!(line, "typed [secret] at http://a.test/?q=[secret]&token=REMOVED forged\n");
    }
}
