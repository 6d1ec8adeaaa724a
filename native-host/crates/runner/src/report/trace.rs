//! Writes a trace: one zip file with a suite's report, its results and each run's folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use surefoot_base::files;
use surefoot_base::outcome::{CaseResult, Failure, RunResult, SuiteResult};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{folder_of, suite};

pub fn write(result: &SuiteResult, path: &Path) -> Result<(), Failure> {
    let texts =
        [("report.html", suite::render(result)?), ("results.json", format!("{:#}\n", serde_json::json!(result)))];
    files::stream_privately(path, &mut |file| {
        let mut zip = ZipWriter::new(file);
        for (name, text) in &texts {
            start(&mut zip, name)?;
            zip.write_all(text.as_bytes())?;
        }
        for run in result.runs.iter().flat_map(CaseResult::attempts) {
            folder_of(run).map_or(Ok(()), |folder| add(&mut zip, folder, &format!("runs/{}", run.id)))?;
        }
        Ok(zip.finish().map(drop)?)
    })
}

/// Builds the zip for a single run from its result and `files`, which are names with their content.
pub fn of_one(run: &RunResult, files: Vec<(String, Vec<u8>)>) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
    let result = ("result.json".to_owned(), format!("{:#}\n", serde_json::json!(run)).into_bytes());
    for (name, content) in files.into_iter().chain([result]).collect::<BTreeMap<_, _>>() {
        start(&mut zip, &name)?;
        zip.write_all(&content)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn add(zip: &mut ZipWriter<impl Write + Seek>, path: &Path, name: &str) -> io::Result<()> {
    if !path.is_dir() {
        start(zip, name)?;
        return io::copy(&mut File::open(path)?, zip).map(drop);
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| add(zip, &entry.path(), &format!("{name}/{}", entry.file_name().display())))
}

fn start(zip: &mut ZipWriter<impl Write + Seek>, name: &str) -> io::Result<()> {
    let is_packed = name.ends_with(".jpg") || name.ends_with(".png");
    let method = if is_packed { CompressionMethod::Stored } else { CompressionMethod::Deflated };
    Ok(zip.start_file(name, SimpleFileOptions::default().compression_method(method))?)
}
