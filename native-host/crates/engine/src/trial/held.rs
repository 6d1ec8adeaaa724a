//! A trial in progress, and what it makes of the step's outcome.

use surefoot_base::outcome::Failure;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::expectation::Stopped;
use super::gate::Progress;
use super::sockets::Sockets;

/// The holding of one step's requests.
pub struct Trial {
    pub progress: watch::Receiver<Progress>,
    pub gate: AbortHandle,
    /// Present if only the requests can show that it is the same control.
    pub sockets: Option<Sockets>,
    pub label: String,
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.gate.abort();
    }
}

impl Trial {
    /// Resolves once a request has been stopped.
    pub async fn stopped(&self) -> Failure {
        let mut progress = self.progress.clone();
        let stopped = progress.wait_for(|it| it.stopped.is_some()).await.ok().and_then(|it| it.stopped.clone());
        match stopped {
            Some(stopped) => self.failure(stopped),
            None => std::future::pending().await,
        }
    }

    fn failure(&self, Stopped { expected, actual }: Stopped) -> Failure {
        let message = format!(
            "Its control now says \"{}\" and does something else. That request was stopped in the browser.",
            self.label
        );
        let remedy = "If the application is meant to work that way now, repair the flow.";
        Failure { expected: Some(expected), actual: Some(actual), ..Failure::test(message).with_remedy(remedy) }
    }

    /// Returns the step's outcome in the light of what was held. `Ok(true)` means that the recorded requests came.
    pub async fn conclude(&self, outcome: Result<(), Failure>) -> Result<bool, Failure> {
        let Progress { stopped, is_proven, .. } = self.progress.borrow().clone();
        if let Some(stopped) = stopped {
            return Err(self.failure(stopped));
        }
        let Some(sockets) = &self.sockets else { return outcome.map(|()| is_proven) };
        if sockets.has_held_a_message().await {
            let (expected, actual) = ("no message".to_owned(), "a message over a WebSocket".to_owned());
            return Err(self.failure(Stopped { expected, actual }));
        }
        match outcome {
            Err(failure) if !is_proven => Err(Failure {
                message: format!(
                    "Its control is gone. \"{}\" was tried in its place, and did not do the same.",
                    self.label
                ),
                ..failure
            }),
            outcome => outcome.map(|()| true),
        }
    }
}
