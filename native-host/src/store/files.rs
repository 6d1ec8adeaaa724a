//! A run's files. They begin in its folder, and may be sent on to object storage.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::sql::sql;
use super::{Store, create_private_folder, objects, unwritable};
use crate::outcome::Failure;

/// A larger download stays in the run's folder.
pub const LARGEST: u64 = 256 << 20;
const UNSENT: &str = "unsent";
/// Ends the name of a mark whose folder is to go once its files are stored.
const THEN_REMOVE: &str = ".move";

/// Marks a run whose files are yet to be stored. While it is held, nobody else sends them.
pub struct Unsent {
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

    /// Writes, reads and deletes an object.
    pub async fn check_storage(&self) -> Result<(), Failure> {
        let probe = objects::pack("probe", super::new_id().into()).map_err(|error| unwritable(&self.home, &error))?;
        let name = probe.name.clone();
        self.objects.put(probe).await?;
        self.objects.get(&name).await.and(self.objects.delete(&name).await)
    }

    pub fn mark_unsent(&self, run: &str, then_remove: bool) -> Result<Unsent, Failure> {
        let folder = self.home.join(UNSENT);
        let mark = folder.join(format!("{run}{}", if then_remove { THEN_REMOVE } else { "" }));
        let lock = create_private_folder(&folder).and_then(|()| File::create(&mark));
        let lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(|error| unwritable(&folder, &error))?;
        Ok(Unsent { run: run.to_owned(), mark, _lock: lock, sent: BTreeSet::new() })
    }

    /// Stores one file of a run that is still going.
    pub async fn send_file(&self, unsent: &mut Unsent, name: &str) -> Result<(), Failure> {
        let Some(path) = self.local_path(&unsent.run, name).filter(|_| !unsent.sent.contains(name)) else {
            return Ok(());
        };
        let own = name.to_owned();
        let packed = tokio::task::spawn_blocking(move || objects::pack(&own, fs::read(path)?)).await;
        let packed = packed.unwrap_or_else(|error| Err(io::Error::other(error)));
        let packed = packed.map_err(|error| unwritable(&self.run_folder(&unsent.run), &error))?;
        // The rows come first and the object is always put, so that a deletion under way cannot take it.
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

    /// Stores the rest of a run's files. If that fails they stay in its folder, and so does the mark.
    pub async fn send_all(&self, mut unsent: Unsent) -> Result<(), Failure> {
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

    /// Stores what an outage or a crash left behind on this machine.
    pub async fn send_unsent(&self) -> Result<(), Failure> {
        for entry in fs::read_dir(self.home.join(UNSENT)).into_iter().flatten().flatten() {
            let Some(lock) = File::open(entry.path()).ok().filter(|file| file.try_lock().is_ok()) else { continue };
            let run = entry.file_name().to_string_lossy().trim_end_matches(THEN_REMOVE).to_owned();
            self.send_all(Unsent { run, mark: entry.path(), _lock: lock, sent: BTreeSet::new() }).await?;
        }
        Ok(())
    }

    /// From the run's folder, or else from storage.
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

    /// Brings a file back into the run's folder, for a reader that needs a path.
    pub async fn fetch(&self, run: &str, name: &str) -> Result<Option<PathBuf>, Failure> {
        let Some(path) = self.local_path(run, name) else { return Ok(None) };
        if !path.is_file() {
            let Some(content) = self.read_file(run, name).await? else { return Ok(None) };
            let folder = path.parent().unwrap_or(&path);
            create_private_folder(folder).map_err(|error| unwritable(folder, &error))?;
            crate::files::write_privately(&path, &content)?;
        }
        Ok(Some(path))
    }

    /// The same for all of a run's files.
    pub async fn fetch_all(&self, run: &str) -> Result<(), Failure> {
        for name in self.file_names(run).await? {
            self.fetch(run, &name).await?;
        }
        Ok(())
    }

    pub async fn file_names(&self, run: &str) -> Result<BTreeSet<String>, Failure> {
        let stored = self.db.all(sql!("SELECT name FROM files WHERE run = ?", run), |row| row.get("name")).await?;
        let mut here = Vec::new();
        if is_a_name(run) {
            let _ = list(&self.run_folder(run), "", &mut here);
        }
        Ok(here.into_iter().map(|(name, _)| name).chain(stored).collect())
    }

    /// Where the CDN serves a picture, if there is a CDN.
    pub async fn public_url(&self, run: &str, name: &str) -> Result<Option<String>, Failure> {
        Ok(self.object_of(run, name).await?.and_then(|object| self.objects.public_url(&object)))
    }

    async fn object_of(&self, run: &str, name: &str) -> Result<Option<String>, Failure> {
        let query = sql!("SELECT object FROM files WHERE run = ? AND name = ?", run, name);
        self.db.first(query, |row| row.get("object")).await
    }

    /// `None` if the names lead anywhere but into a run's folder.
    fn local_path(&self, run: &str, name: &str) -> Option<PathBuf> {
        (is_a_name(run) && name.split('/').all(is_a_name)).then(|| self.run_folder(run).join(name))
    }
}

pub fn is_a_name(name: &str) -> bool {
    matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(only)] if only == name)
}

/// Each file's path from the run's folder, and its size.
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
