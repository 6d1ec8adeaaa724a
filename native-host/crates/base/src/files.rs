//! Reading and writing the user's files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::outcome::Failure;

pub const LARGEST_FILE_MIB: u64 = 64;

const TIME_TO_RELEASE: Duration = Duration::from_secs(3);

type Writer<'a> = &'a mut dyn FnMut(&mut File) -> io::Result<()>;

/// Reads text saved as UTF-8 or UTF-16, with or without a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    text_of(path, &read_bytes(path)?)
}

/// Decodes bytes as `read_text` does. `path` is used only in the error message.
pub fn text_of(path: &Path, bytes: &[u8]) -> Result<String, Failure> {
    decode(path, bytes, UTF_8).map(|(text, _)| text)
}

/// Like `text_of`, but bytes that are neither UTF-8 nor UTF-16 are read as `legacy`. Also returns the encoding used.
pub fn decode(path: &Path, bytes: &[u8], legacy: &'static Encoding) -> Result<(String, &'static Encoding), Failure> {
    // A byte-order mark takes precedence over this choice.
    let unmarked = match bytes {
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => legacy,
    };
    let (text, encoding, has_errors) = unmarked.decode(bytes);
    // A file that is cut off inside its last character is left to its parser, which can name the place.
    match text.split_once('\u{fffd}').filter(|(_, rest)| has_errors && !rest.is_empty()) {
        Some((before, _)) => {
            let (file, line, name) = (path.display(), before.split('\n').count(), encoding.name());
            Err(Failure::usage(format!("{file}: line {line} is not {name} text. Save the file as UTF-8.")))
        }
        None => Ok((text.trim_start_matches('\u{feff}').to_owned(), encoding)),
    }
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

/// Like `write_atomically`, but `write` streams the content into the file.
pub fn stream_atomically(path: &Path, write: Writer) -> Result<(), Failure> {
    replace(path, write, false).map_err(|error| unwritable(path, &error))
}

/// Fails if `path` cannot be written. Call it before the slow work that produces the file's content.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    if path.is_dir() {
        return Err(Failure::usage(format!("{} is a folder.", path.display())).with_remedy("Name the file to write."));
    }
    let real = real_path(path);
    let folder = real.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&real);
    tempfile::tempfile_in(folder).map(drop).map_err(|error| unwritable(path, &error))
}

/// Overwrites a text file as UTF-8. An existing UTF-8 byte-order mark is kept, so that the first line does not show up
/// in a diff.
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

/// Creates a file that only its owner may read. Unlike `write_privately` it does not sync to disk, so it is fast enough
/// for a screenshot of every step.
pub fn create_privately(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}

/// A lock that keeps other Surefoot processes from writing a file. Dropping it releases the lock.
pub struct Lock {
    path: PathBuf,
    _held: same_file::Handle,
}

/// Waits for the write lock of `path`. A separate lock file is used, because every write replaces `path` itself.
pub fn lock(path: &Path) -> Result<Lock, Failure> {
    let real = real_path(path);
    let beside = real.with_file_name(format!(".surefoot-{:08x}.lock", surefoot_core::digest(&real.to_string_lossy())));
    let take = || loop {
        fs::create_dir_all(beside.parent().unwrap_or(&beside))?;
        let file = File::create(&beside)?;
        file.lock()?;
        let held = same_file::Handle::from_file(file)?;
        // The previous holder deletes the lock file, so we may have locked a deleted file. If so, try again.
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

/// Returns whether two paths lead to the same file, following links. The file need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or_else(|_| real_path(a) == real_path(b))
}

/// Makes `path` absolute and resolves the symlinks in the part of it that exists.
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
    // Resolve symlinks first, so that the link's target is replaced and the link stays.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".surefoot-");
    // `tempfile_in` creates the file with owner-only permissions, so private content is never exposed.
    let mut file = if is_private {
        builder.tempfile_in(folder)?
    } else {
        builder.make_in(folder, |path| File::create_new(path))?
    };
    if let Some(old) = fs::metadata(&path).ok().filter(|_| !is_private) {
        file.as_file().set_permissions(old.permissions())?;
    }
    #[cfg(windows)]
    if is_private {
        crate::owner_only::restrict(file.path());
    }
    write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    let began = Instant::now();
    loop {
        match file.persist(&path) {
            Err(failure) if is_in_use(&failure.error) && began.elapsed() < TIME_TO_RELEASE => file = failure.file,
            outcome => return outcome.map(drop).map_err(|failure| failure.error),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Windows replaces no file that is open, and virus scanners and sync clients open each file that changes.
fn is_in_use(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

/// Creates a folder that only its owner can read, because the machine may have other users. An existing folder keeps
/// its permissions, since `SUREFOOT_HOME` may name one that is not ours to change.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    #[cfg(windows)]
    if let Some(outermost) = path.ancestors().take_while(|it| !it.exists() && *it != Path::new("")).last() {
        fs::create_dir_all(outermost).map(|()| crate::owner_only::restrict(outermost))?;
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Returns the path of `file` relative to `folder`, with forward slashes so that a flow works on any system. No
/// relative path leads to another drive, so a file there keeps its whole path.
pub fn relative_path(folder: &Path, file: &Path) -> String {
    let shared = folder.components().zip(file.components()).take_while(|(ours, theirs)| ours == theirs).count();
    if shared == 0 && file.is_absolute() {
        return file.to_string_lossy().replace('\\', "/");
    }
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = file.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use encoding_rs::WINDOWS_1252;

    use super::*;

    #[test]
    fn unicode_is_read_with_or_without_a_mark_and_anything_else_only_where_asked() {
        let file = Path::new("a.csv");
        for text in ["name\nZoë", "\u{feff}name\nZoë"] {
            let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
            for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                assert_eq!(text_of(file, &bytes).unwrap(), "name\nZoë");
                assert_eq!(decode(file, &bytes, WINDOWS_1252).unwrap().0, "name\nZoë");
            }
        }
        assert_eq!(decode(file, b"name\nZo\xeb", WINDOWS_1252).unwrap(), ("name\nZoë".to_owned(), WINDOWS_1252));
        assert!(text_of(file, b"name\nZo\xeb\n").unwrap_err().message.starts_with("a.csv: line 2 is not UTF-8"));
        assert!(decode(file, b"\xef\xbb\xbfZo\xeb\n", WINDOWS_1252).is_err());
    }
}
