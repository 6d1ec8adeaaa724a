//! What work on several threads needs: a lock, a place for slow work, and a way to ask for an end.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use crate::outcome::Failure;

/// Asks some work to end. Its clones share the request.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

/// What these locks guard stays usable after a panic elsewhere.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads files or pictures on a thread that nothing else is waiting on.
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
