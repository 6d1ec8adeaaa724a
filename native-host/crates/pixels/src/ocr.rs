//! Runs OCR in a pool of long-lived Tesseract processes, because starting one takes as long as reading twenty lines.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use image::GrayImage;

const MAX_WORKERS: usize = 4;
/// How many lines a worker takes at a time.
const BATCH_SIZE: usize = 6;
const READ_TIMEOUT: Duration = Duration::from_secs(20);
#[cfg(windows)]
const WITHOUT_A_CONSOLE: u32 = 0x0800_0000;
const MAX_CACHED_LINES: usize = 20_000;

#[derive(Debug, thiserror::Error)]
pub enum OcrError {
    #[error("Reading a screen needs Tesseract, and {0} cannot be started: {1}.")]
    Missing(String, std::io::Error),
    #[error("Tesseract stopped: {0}.")]
    Stopped(String),
}

/// A recognised word, with its left and right x coordinates in the picture that was read.
#[derive(Clone, Debug)]
pub struct RawWord {
    pub text: String,
    pub left: i32,
    pub right: i32,
    /// From 0 to 100.
    pub confidence: f32,
}

/// Reads lines of dark text on white. Results are cached, so reading the same line again is free.
pub struct Ocr {
    program: PathBuf,
    language: String,
    workers: Mutex<Vec<Worker>>,
    known: Mutex<HashMap<u64, Vec<RawWord>>>,
}

impl Ocr {
    /// Creates the pool without starting a process. `language` uses Tesseract's names, such as `eng+deu`.
    pub fn new(program: PathBuf, language: &str) -> Ocr {
        Ocr { program, language: language.to_owned(), workers: Mutex::default(), known: Mutex::default() }
    }

    /// Starts the workers, which load their language while the caller does something else.
    pub fn warm_up(&self) -> Result<(), OcrError> {
        let mut workers = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        while workers.len() < std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS) {
            workers.push(Worker::start(self)?);
        }
        Ok(())
    }

    pub fn read(&self, lines: &[GrayImage]) -> Result<Vec<Vec<RawWord>>, OcrError> {
        let digests: Vec<u64> = lines.iter().map(digest).collect();
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() > MAX_CACHED_LINES {
            known.clear();
        }
        let mut new: Vec<(u64, &GrayImage)> = digests.iter().copied().zip(lines).collect();
        new.retain(|(digest, _)| !known.contains_key(digest));
        new.sort_by_key(|(digest, line)| (std::cmp::Reverse(line.width()), *digest));
        new.dedup_by_key(|(digest, _)| *digest);
        if !new.is_empty() {
            known.extend(self.read_in_parallel(&new)?);
        }
        Ok(digests.iter().map(|digest| known.get(digest).cloned().unwrap_or_default()).collect())
    }

    fn read_in_parallel(&self, lines: &[(u64, &GrayImage)]) -> Result<Vec<(u64, Vec<RawWord>)>, OcrError> {
        self.warm_up()?;
        let mut workers = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        let turns = Mutex::new(lines.chunks(BATCH_SIZE.min(lines.len().div_ceil(workers.len().max(1)))));
        let next = || turns.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = |worker: &mut Worker| {
            let mut read = Vec::new();
            while let Some(turn) = next() {
                let words =
                    worker.read(turn.iter().map(|(_, line)| *line)).map_err(|error| worker.stopped_error(&error))?;
                read.extend(turn.iter().map(|(digest, _)| *digest).zip(words));
            }
            Ok(read)
        };
        let each: Result<Vec<_>, OcrError> = std::thread::scope(|scope| {
            let threads: Vec<_> = workers.iter_mut().map(|worker| scope.spawn(|| work(worker))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        each.map(|each| each.concat()).inspect_err(|_| workers.clear())
    }
}

fn digest(line: &GrayImage) -> u64 {
    let mut hasher = DefaultHasher::new();
    (line.width(), line.as_raw()).hash(&mut hasher);
    hasher.finish()
}

struct Worker {
    child: Child,
    names: ChildStdin,
    rows: Receiver<String>,
    folder: tempfile::TempDir,
    pages: usize,
}

impl Worker {
    fn start(ocr: &Ocr) -> Result<Worker, OcrError> {
        let missing = |error| OcrError::Missing(ocr.program.display().to_string(), error);
        let folder = tempfile::Builder::new().prefix("surefoot-ocr-").tempdir().map_err(missing)?;
        let mut command = Command::new(&ocr.program);
        command.args(["stdin", "stdout", "--psm", "7", "--dpi", "200", "-l", &ocr.language]);
        for setting in ["stream_filelist=1", "tessedit_create_tsv=1", "tessedit_do_invert=0", "debug_file=log"] {
            command.args(["-c", setting]);
        }
        // Tesseract's own threads only slow each other down on lines this short.
        command.env("OMP_THREAD_LIMIT", "1").current_dir(&folder);
        // Ctrl+C ends a recording, but its last step still needs OCR. So the signal must not reach Tesseract.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, WITHOUT_A_CONSOLE);
        let _turn = surefoot_base::program::starting();
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(missing)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (names, out) = pipes.ok_or_else(|| OcrError::Stopped("it has no pipes".to_owned()))?;
        let (sender, rows) = channel();
        std::thread::spawn(move || {
            BufReader::new(out).lines().map_while(Result::ok).try_for_each(|row| sender.send(row))
        });
        Ok(Worker { child, names, rows, folder, pages: 0 })
    }

    fn read<'a>(&mut self, lines: impl Iterator<Item = &'a GrayImage>) -> std::io::Result<Vec<Vec<RawWord>>> {
        // Tesseract's output for a page is known to be complete only when the next page starts, so a
        // blank page goes last.
        let blank = GrayImage::from_pixel(8, 8, [255].into());
        let (first, mut names) = (self.pages + 1, String::new());
        let mut send = |line: &GrayImage| {
            self.pages += 1;
            let (name, head) =
                (format!("{}.pgm", self.pages - first), format!("P5 {} {} 255\n", line.width(), line.height()));
            names += &format!("{name}\n");
            std::fs::write(self.folder.path().join(name), [head.as_bytes(), line.as_raw()].concat())
        };
        lines.into_iter().try_for_each(&mut send)?;
        send(&blank)?;
        self.names.write_all(names.as_bytes())?;
        let mut words = vec![Vec::new(); self.pages - first];
        loop {
            let row = self.rows.recv_timeout(READ_TIMEOUT).map_err(std::io::Error::other)?;
            let cells: Vec<&str> = row.trim_end_matches('\r').split('\t').collect();
            let [level, page, .., left, _, width, _, confidence, text] = cells[..] else { continue };
            let Some(index) = page.parse::<usize>().ok().and_then(|page| page.checked_sub(first)) else { continue };
            let Some(line) = words.get_mut(index) else { return Ok(words) };
            if let ("5", Ok(left), Ok(width), Ok(confidence), false) =
                (level, left.parse(), width.parse::<i32>(), confidence.parse(), text.trim().is_empty())
            {
                line.push(RawWord { text: text.trim().to_owned(), left, right: left + width, confidence });
            }
        }
    }

    fn stopped_error(&mut self, error: &std::io::Error) -> OcrError {
        let mut log = String::new();
        let _ = std::fs::File::open(self.folder.path().join("log"))
            .and_then(|file| file.take(400).read_to_string(&mut log));
        OcrError::Stopped(log.lines().next().map_or_else(|| error.to_string(), str::to_owned))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
