//! Reads and uploads a run's files. They are written to the run's folder first, and may then go to object storage.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use surefoot_base::files::create_private_folder;
use surefoot_base::outcome::Failure;

use crate::folders::unwritable;
use crate::objects::LARGEST;
use crate::sql::sql;
use crate::{Store, folders, objects};

const UNSENT: &str = "unsent";
/// The suffix of a marker file whose run folder should be deleted once its files are uploaded.
const THEN_REMOVE: &str = ".move";

/// A locked marker file for a run whose files have not all been uploaded. The lock keeps other tasks and processes from
/// uploading them too.
pub struct UploadMarker {
    run: String,
    mark: PathBuf,
    _lock: File,
    sent: BTreeSet<String>,
}

impl Store {
    pub fn shares_files(&self) -> bool {
        self.objects.is_shared()
    }

    pub fn storage_site(&self) -> String {
        self.objects.site()
    }

    /// Checks that storage works by writing, reading and deleting a test object.
    pub async fn check_storage(&self) -> Result<(), Failure> {
        let probe = objects::pack("probe", folders::new_id().into()).map_err(|error| unwritable(&self.home, &error))?;
        let name = probe.name.clone();
        self.objects.put(probe).await?;
        self.objects.get(&name).await.and(self.objects.delete(&name).await)
    }

    pub fn mark_unsent(&self, run: &str, then_remove: bool) -> Result<UploadMarker, Failure> {
        let folder = self.home.join(UNSENT);
        let mark = folder.join(format!("{run}{}", if then_remove { THEN_REMOVE } else { "" }));
        let lock = create_private_folder(&folder).and_then(|()| File::create(&mark));
        let lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(|error| unwritable(&folder, &error))?;
        Ok(UploadMarker { run: run.to_owned(), mark, _lock: lock, sent: BTreeSet::new() })
    }

    /// Uploads one file of a run, which may still be in progress.
    pub async fn send_file(&self, unsent: &mut UploadMarker, name: &str) -> Result<(), Failure> {
        let Some(path) = self.local_path(&unsent.run, name).filter(|_| !unsent.sent.contains(name)) else {
            return Ok(());
        };
        let own = name.to_owned();
        let packed = tokio::task::spawn_blocking(move || objects::pack(&own, fs::read(path)?)).await;
        let packed = packed.unwrap_or_else(|error| Err(io::Error::other(error)));
        let packed = packed.map_err(|error| unwritable(&self.run_folder(&unsent.run), &error))?;
        // The rows are written first and the object is uploaded even if it exists, so that a concurrent prune cannot
        // leave the run without it.
        let mut tx = self.db.begin().await?;
        tx.execute(sql!(
            "INSERT INTO objects (name, bytes) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET bytes = excluded.bytes",
            packed.name,
            packed.bytes.len()
        ))
        .await?;
        tx.execute(sql!(
            "INSERT INTO files (run, name, object, stored_ms) VALUES (?, ?, ?, NOW_MS)
             ON CONFLICT (run, name) DO UPDATE SET object = excluded.object",
            unsent.run,
            name,
            packed.name
        ))
        .await?;
        tx.commit().await?;
        self.objects.put(packed).await?;
        unsent.sent.insert(name.to_owned());
        Ok(())
    }

    /// Uploads the rest of a run's files. On failure the files and the marker stay on disk for a later retry.
    pub async fn send_all(&self, mut unsent: UploadMarker) -> Result<(), Failure> {
        let (folder, mut found) = (self.run_folder(&unsent.run), Vec::new());
        match list(&folder, "", &mut found) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(unwritable(&folder, &error)),
            _ => {}
        }
        for (name, _) in found.iter().filter(|(_, size)| *size <= LARGEST) {
            self.send_file(&mut unsent, name).await?;
        }
        if unsent.mark.to_string_lossy().ends_with(THEN_REMOVE) && found.iter().all(|(_, size)| *size <= LARGEST) {
            let _ = fs::remove_dir_all(&folder);
        }
        let _ = fs::remove_file(&unsent.mark);
        Ok(())
    }

    /// Uploads the files that an outage or a crash left on this machine.
    pub async fn send_unsent(&self) -> Result<(), Failure> {
        for entry in fs::read_dir(self.home.join(UNSENT)).into_iter().flatten().flatten() {
            let Some(lock) = File::open(entry.path()).ok().filter(|file| file.try_lock().is_ok()) else { continue };
            let run = entry.file_name().to_string_lossy().trim_end_matches(THEN_REMOVE).to_owned();
            self.send_all(UploadMarker { run, mark: entry.path(), _lock: lock, sent: BTreeSet::new() }).await?;
        }
        Ok(())
    }

    /// Reads a run's file from the run's folder, or else from object storage.
    pub async fn read_file(&self, run: &str, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        let Some(path) = self.local_path(run, name) else { return Ok(None) };
        if let Ok(content) = tokio::fs::read(path).await {
            return Ok(Some(content));
        }
        match self.object_of(run, name).await? {
            Some(object) => self.objects.get(&object).await,
            None => Ok(None),
        }
    }

    /// Returns the local path of a run's file, downloading it into the run's folder if it is not there.
    pub async fn fetch(&self, run: &str, name: &str) -> Result<Option<PathBuf>, Failure> {
        let Some(path) = self.local_path(run, name) else { return Ok(None) };
        if !path.is_file() {
            let Some(content) = self.read_file(run, name).await? else { return Ok(None) };
            let folder = path.parent().unwrap_or(&path);
            create_private_folder(folder).map_err(|error| unwritable(folder, &error))?;
            surefoot_base::files::write_privately(&path, &content)?;
        }
        Ok(Some(path))
    }

    /// Downloads all of a run's files that are missing from its folder.
    pub async fn fetch_all(&self, run: &str) -> Result<(), Failure> {
        for name in self.file_names(run).await? {
            self.fetch(run, &name).await?;
        }
        Ok(())
    }

    pub async fn file_names(&self, run: &str) -> Result<BTreeSet<String>, Failure> {
        let stored = self.db.all(sql!("SELECT name FROM files WHERE run = ?", run), |row| row.get("name")).await?;
        let mut here = Vec::new();
        if is_single_component(run) {
            let _ = list(&self.run_folder(run), "", &mut here);
        }
        Ok(here.into_iter().map(|(name, _)| name).chain(stored).collect())
    }

    /// Returns the CDN URL of a stored image, if a CDN is configured.
    pub async fn public_url(&self, run: &str, name: &str) -> Result<Option<String>, Failure> {
        Ok(self.object_of(run, name).await?.and_then(|object| self.objects.public_url(&object)))
    }

    async fn object_of(&self, run: &str, name: &str) -> Result<Option<String>, Failure> {
        let query = sql!("SELECT object FROM files WHERE run = ? AND name = ?", run, name);
        self.db.first(query, |row| row.get("object")).await
    }

    /// Returns the path of a run's file, or `None` if `run` or `name` would lead out of the run's folder, as `..`
    /// would.
    fn local_path(&self, run: &str, name: &str) -> Option<PathBuf> {
        (is_single_component(run) && name.split('/').all(is_single_component)).then(|| self.run_folder(run).join(name))
    }
}

pub fn is_single_component(name: &str) -> bool {
    matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(only)] if only == name)
}

/// Adds each file under `folder` to `found`, as its relative path after `prefix` and its size.
pub fn list(folder: &Path, prefix: &str, found: &mut Vec<(String, u64)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, about) = (format!("{prefix}{}", entry.file_name().display()), entry.metadata()?);
        if about.is_dir() {
            list(&entry.path(), &format!("{name}/"), found)?;
        } else if about.is_file() {
            found.push((name, about.len()));
        }
    }
    Ok(())
}
