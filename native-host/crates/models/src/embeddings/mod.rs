//! Measures how similar two labels are in meaning, with a local embedding model that is loaded on first use.

mod encoder;
mod pull;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, mpsc};

use tokio::sync::oneshot;

pub use encoder::{Encoder, cosine};
pub use pull::{NAME, Origin, Pulled, folder, pull, verify};

/// The cache is cleared above this many vectors, which take about 6 MB.
const MAX_CACHED: usize = 4096;

/// Pairs of texts, and where to send the answer.
type Request = (Vec<[String; 2]>, oneshot::Sender<Result<Vec<f64>, String>>);

pub struct Embeddings {
    folder: PathBuf,
    /// The tokenizer cannot move between threads, so one thread owns the model.
    worker: OnceLock<mpsc::Sender<Request>>,
    trouble: OnceLock<String>,
    has_warned: AtomicBool,
}

pub fn is_pulled(models: &Path) -> bool {
    [encoder::WEIGHTS, encoder::TOKENIZER].iter().all(|file| folder(models).join(file).is_file())
}

impl Embeddings {
    pub fn new(models: &Path) -> Embeddings {
        let trouble = OnceLock::new();
        if !is_pulled(models) {
            trouble.get_or_init(|| "their model is not on this machine".to_owned());
        }
        Embeddings { folder: folder(models), worker: OnceLock::new(), trouble, has_warned: AtomicBool::new(false) }
    }

    /// Returns the cosine similarity of each pair, or `None` if the model cannot be used.
    pub async fn closeness(&self, pairs: &[[String; 2]]) -> Option<Vec<f64>> {
        if self.trouble.get().is_some() {
            return None;
        }
        let worker = self.worker.get_or_init(|| {
            let ((sender, requests), folder) = (mpsc::channel(), self.folder.clone());
            std::thread::spawn(move || serve(&folder, &requests));
            sender
        });
        let (reply, answer) = oneshot::channel();
        // If the worker thread has ended, `reply` is dropped and the `await` below fails.
        let _ = worker.send((pairs.to_vec(), reply));
        let answer = answer.await.unwrap_or_else(|_| Err("it stopped".to_owned()));
        let note = |why| self.trouble.get_or_init(|| format!("the model in {} failed ({why})", self.folder.display()));
        answer.map_err(note).ok()
    }

    /// Returns a message about why embeddings were skipped. It is returned only once, so that the user sees it once.
    pub fn notice(&self) -> Option<String> {
        let trouble = self.trouble.get().filter(|_| !self.has_warned.swap(true, Ordering::Relaxed))?;
        Some(format!("Embeddings were skipped: {trouble}. `surefoot models pull` fetches it."))
    }
}

fn serve(folder: &Path, requests: &mpsc::Receiver<Request>) {
    let encoder = Encoder::load(folder).map_err(|error| error.to_string());
    let mut cache: HashMap<String, Vec<f32>> = HashMap::new();
    for (pairs, reply) in requests {
        if cache.len() > MAX_CACHED {
            cache.clear();
        }
        let answer = encoder.as_ref().map_err(String::clone).and_then(|encoder| {
            let new: BTreeSet<&String> = pairs.iter().flatten().filter(|text| !cache.contains_key(*text)).collect();
            let new: Vec<&str> = new.into_iter().map(String::as_str).collect();
            let vectors = encoder.embed(&new).map_err(|error| error.to_string())?;
            cache.extend(new.into_iter().map(str::to_owned).zip(vectors));
            Ok(pairs.iter().map(|[a, b]| cosine(&cache[a], &cache[b])).collect())
        });
        // The receiver is gone if the step was cancelled.
        let _ = reply.send(answer);
    }
}
