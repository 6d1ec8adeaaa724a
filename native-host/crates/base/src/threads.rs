//! Concurrency helpers: locking a mutex, running blocking work, and a cancellation signal.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use crate::outcome::Failure;

/// A cancellation signal. A stop requested through one clone is seen by all clones.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

/// Locks a mutex and ignores poisoning, because the data that we guard stays valid after a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs blocking work, such as reading files or processing images, on Tokio's blocking thread pool.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Failure::environment(format!("Surefoot could not finish its work: {error}.")))?
}

impl Stop {
    pub fn request(&self) {
        self.0.send_replace(true);
    }

    pub fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn requested(&self) {
        let _ = self.0.subscribe().wait_for(|is_requested| *is_requested).await;
    }
}
