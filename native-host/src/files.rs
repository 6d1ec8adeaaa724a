//! Reading and writing the user's files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use crate::outcome::Failure;

const LARGEST_FILE_MIB: u64 = 64;

type Writer<'a> = &'a mut dyn FnMut(&mut File) -> io::Result<()>;

/// Reads text saved as UTF-8 or UTF-16, with or without a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    text_of(path, &read_bytes(path)?)
}

/// The same for a file's content.
pub fn text_of(path: &Path, bytes: &[u8]) -> Result<String, Failure> {
    decode(bytes).map_err(|problem| Failure::usage(format!("{}: {problem}", path.display())))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let unreadable = |problem: String| Failure::usage(format!("{}: {problem}", path.display()));
    let limit = LARGEST_FILE_MIB << 20;
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(|error| {
        unreadable(match error.kind() {
            io::ErrorKind::NotFound => "there is no such file. Check the path.".to_owned(),
            _ => format!("it cannot be read: {error}. Check the path and its permissions."),
        })
    })?;
    if bytes.len() as u64 > limit {
        return Err(unreadable(format!("it is larger than {LARGEST_FILE_MIB} MiB, the most that Surefoot reads.")));
    }
    Ok(bytes)
}

/// Replaces the file in one step, so that a crash or a full disk leaves the old one whole.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<(), Failure> {
    stream_atomically(path, &mut |file| file.write_all(content))
}

/// The same for content that is made as it is written.
pub fn stream_atomically(path: &Path, write: Writer) -> Result<(), Failure> {
    replace(path, write, false).map_err(|error| unwritable(path, &error))
}

/// Refuses a place that could not be written, before the work that makes its content.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    if path.is_dir() {
        return Err(Failure::usage(format!("{} is a folder.", path.display())).with_remedy("Name the file to write."));
    }
    let real = real_path(path);
    let folder = real.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&real);
    tempfile::tempfile_in(folder).map(drop).map_err(|error| unwritable(path, &error))
}

/// Replaces what `read_text` read. A byte-order mark stays, so that a diff does not show the first line.
pub fn rewrite_text(path: &Path, text: &str) -> Result<(), Failure> {
    let mut start = [0; 3];
    let has_mark =
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"\xef\xbb\xbf";
    write_atomically(path, [if has_mark { "\u{feff}" } else { "" }, text].concat().as_bytes())
}

/// `write_atomically`, for a file that only its owner may read.
pub fn write_privately(path: &Path, content: &[u8]) -> Result<(), Failure> {
    replace(path, &mut |file| file.write_all(content), true).map_err(|error| unwritable(path, &error))
}

pub fn stream_privately(path: &Path, write: Writer) -> Result<(), Failure> {
    replace(path, write, true).map_err(|error| unwritable(path, &error))
}

/// A new file that only its owner may read. Nothing waits for the disk, so it suits a picture for each step.
pub fn create_privately(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}

/// Keeps Surefoot's other processes from writing a file, until it is dropped.
pub struct Lock {
    path: PathBuf,
    _held: same_file::Handle,
}

/// The lock is on a file beside `path`, since `path` itself is replaced when it is written.
pub fn lock(path: &Path) -> Result<Lock, Failure> {
    let real = real_path(path);
    let beside = real.with_file_name(format!(".surefoot-{:08x}.lock", surefoot_core::digest(&real.to_string_lossy())));
    let take = || loop {
        fs::create_dir_all(beside.parent().unwrap_or(&beside))?;
        let file = File::create(&beside)?;
        file.lock()?;
        let held = same_file::Handle::from_file(file)?;
        // The last holder removes the file, so this may be a lock on one that is gone.
        if same_file::Handle::from_path(&beside).is_ok_and(|now| now == held) {
            return Ok(Lock { path: beside.clone(), _held: held });
        }
    };
    take().map_err(|error: io::Error| unwritable(path, &error))
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// By whatever path or link, and whether or not it exists yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or_else(|_| real_path(a) == real_path(b))
}

/// An absolute path with the links followed as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        real = dunce::canonicalize(&real).unwrap_or(real);
    }
    real
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::environment(format!("{} cannot be written: {error}.", path.display()))
        .with_remedy("Check that the folder is writable and that the disk has room.")
}

fn replace(path: &Path, write: Writer, is_private: bool) -> io::Result<()> {
    // Writing through a link keeps the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".surefoot-");
    // A temporary file is its owner's alone from the start.
    let mut file = if is_private {
        builder.tempfile_in(folder)?
    } else {
        builder.make_in(folder, |path| File::create_new(path))?
    };
    if let Some(old) = fs::metadata(&path).ok().filter(|_| !is_private) {
        file.as_file().set_permissions(old.permissions())?;
    }
    write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| "it is damaged UTF-16. Save it as UTF-8.".to_owned())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            // A file cut inside a character is reported by its parser, which knows the place.
            Err(error) if error.error_len().is_none() => String::from_utf8_lossy(bytes).into_owned(),
            Err(error) => {
                let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
                return Err(format!("line {line} is not UTF-8 text. Save the file as UTF-8."));
            }
        },
    };
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// With forward slashes, so that the flow works on any system.
pub fn relative_path(folder: &Path, file: &Path) -> String {
    let shared = folder.components().zip(file.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = file.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}
