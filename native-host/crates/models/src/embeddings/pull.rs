//! Fetches the embedding model from Hugging Face or from a folder. Nothing else in Surefoot downloads anything.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use surefoot_base::digest::sha256;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Outgoing;
use surefoot_base::web::{client, root_cause};
use url::Url;

use super::encoder::{TOKENIZER, WEIGHTS};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);

struct Part {
    name: &'static str,
    in_repository: &'static str,
    bytes: u64,
    sha256: &'static str,
}

const PARTS: [Part; 2] = [
    Part {
        name: TOKENIZER,
        in_repository: "tokenizer.json",
        bytes: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    Part {
        name: WEIGHTS,
        in_repository: "onnx/model.onnx",
        bytes: 90_387_606,
        sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
];

pub enum Origin {
    /// Hugging Face, or a mirror of it.
    Hub(Url, Outgoing),
    Folder(PathBuf),
}

#[derive(PartialEq)]
pub enum Pulled {
    Now,
    Before,
}

/// Installs the model in the folder `models`. `on_progress` gets the bytes received so far and the total.
pub async fn pull(origin: &Origin, models: &Path, on_progress: &dyn Fn(u64, u64)) -> Result<Pulled, Failure> {
    let folder = folder(models);
    let missing: Vec<&Part> = PARTS.iter().filter(|part| !part.is_in(&folder)).collect();
    let (mut done, total) = (0, missing.iter().map(|part| part.bytes).sum());
    let unwritable = |error: io::Error| {
        Failure::environment(format!("{} cannot be written: {error}.", folder.display()))
            .with_remedy("Make room there, or set SUREFOOT_MODELS_FOLDER to another folder.")
    };
    for part in &missing {
        fs::create_dir_all(&folder).map_err(unwritable)?;
        // The file gets the default permissions, because the users of one machine may share the folder.
        let mut file = tempfile::Builder::new().make_in(&folder, |path| File::create_new(path)).map_err(unwritable)?;
        let mut take = |chunk: &[u8]| {
            done += chunk.len() as u64;
            on_progress(done.min(total), total);
            file.write_all(chunk).map_err(unwritable)
        };
        let source = match origin {
            Origin::Hub(hub, outgoing) => part.download(hub, outgoing, &mut take).await?,
            Origin::Folder(from) => part.copy(from, &mut take)?,
        };
        if !part.is(file.path()) {
            let problem = format!("{source} is not the expected file: its SHA-256 is not {}.", part.sha256);
            let failure = if matches!(origin, Origin::Hub(..)) { Failure::environment } else { Failure::usage };
            return Err(failure(problem).with_remedy(format!("It was not kept. {}", by_hand())));
        }
        file.persist(folder.join(part.name)).map_err(|failure| unwritable(failure.error))?;
    }
    Ok(if missing.is_empty() { Pulled::Before } else { Pulled::Now })
}

/// Whether all of the model's files are in `models` with the expected size and digest.
pub fn verify(models: &Path) -> bool {
    PARTS.iter().all(|part| part.is_in(&folder(models)))
}

type Take<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Failure>;

impl Part {
    /// Downloads this file, passing each chunk to `take`, and returns its URL for messages.
    async fn download(&self, hub: &Url, outgoing: &Outgoing, take: Take<'_>) -> Result<String, Failure> {
        let path =
            format!("{}/{REPOSITORY}/resolve/{REVISION}/{}", hub.path().trim_end_matches('/'), self.in_repository);
        let (mut url, source) = (hub.clone(), hub.origin().ascii_serialization() + &path);
        url.set_path(&path);
        let broken = |error: reqwest::Error| {
            Failure::environment(format!("{source} could not be fetched: {}.", root_cause(&error.without_url())))
                .with_remedy(format!(
                    "Check the network and `outgoing.proxy`, or name a mirror in HF_ENDPOINT. {}",
                    by_hand()
                ))
        };
        let client =
            client(&url, outgoing, |builder| builder.read_timeout(DOWNLOAD_TIMEOUT).connect_timeout(DOWNLOAD_TIMEOUT))?;
        let mut response =
            client.get(url).send().await.and_then(reqwest::Response::error_for_status).map_err(broken)?;
        let mut received = 0;
        while let Some(chunk) = response.chunk().await.map_err(broken)?.filter(|_| received <= self.bytes) {
            received += chunk.len() as u64;
            take(&chunk)?;
        }
        Ok(source)
    }

    /// Copies this file and returns its source path. `from` may be a clone of the repository, another machine's model
    /// folder, or the parent of that folder.
    fn copy(&self, from: &Path, take: Take<'_>) -> Result<String, Failure> {
        let places = [from.join(self.name), from.join(self.in_repository), folder(from).join(self.name)];
        let path = places.iter().find(|path| path.is_file()).unwrap_or(&places[0]);
        let unreadable = |error: io::Error| {
            Failure::usage(format!("{} cannot be read: {error}.", path.display())).with_remedy(by_hand())
        };
        let (mut file, mut chunk) = (File::open(path).map_err(unreadable)?.take(self.bytes + 1), vec![0; 1 << 20]);
        while let length @ 1.. = file.read(&mut chunk).map_err(unreadable)? {
            take(&chunk[..length])?;
        }
        Ok(path.display().to_string())
    }

    fn is_in(&self, folder: &Path) -> bool {
        self.is(&folder.join(self.name))
    }

    fn is(&self, path: &Path) -> bool {
        let has_its_size = fs::metadata(path).is_ok_and(|found| found.len() == self.bytes);
        has_its_size && fs::read(path).is_ok_and(|bytes| sha256(&bytes) == self.sha256)
    }
}

fn by_hand() -> String {
    format!(
        "To do it by hand, save tokenizer.json and onnx/model.onnx of {REPOSITORY} from Hugging Face into a folder, \
         and run `surefoot models pull --from FOLDER`."
    )
}

/// Returns the embedding model's folder inside the folder of local models.
pub fn folder(models: &Path) -> PathBuf {
    models.join(NAME)
}

pub const NAME: &str = "all-MiniLM-L6-v2";
