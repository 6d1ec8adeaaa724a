//! Repeats a request that may succeed next time, with jittered exponential backoff.

use std::time::Duration;

use crate::ModelError;

/// The longest `Retry-After` to obey, unless `backoff_max` is longer. Rate limits are counted per minute, and a longer
/// wait is not worth blocking a run for.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub struct Policy {
    pub retries: u32,
    pub backoff_min: Duration,
    pub backoff_max: Duration,
}

/// The error of one failed request, and whether and when to retry.
#[derive(Debug)]
pub struct RequestFailure {
    pub error: ModelError,
    pub is_final: bool,
    /// How long the server asked us to wait before retrying.
    pub retry_after: Option<Duration>,
}

impl From<ModelError> for RequestFailure {
    fn from(error: ModelError) -> RequestFailure {
        use ModelError::{Network, RateLimit, Server, Timeout};
        let is_final = !matches!(error, Network(_) | Timeout(_) | RateLimit(_) | Server(_));
        RequestFailure { error, is_final, retry_after: None }
    }
}

impl Policy {
    /// Calls `request` with retries, and returns the first success or the last error.
    pub async fn run<T, F>(self, mut request: impl FnMut() -> F) -> Result<T, ModelError>
    where
        F: Future<Output = Result<T, RequestFailure>>,
    {
        let mut retried = 0;
        loop {
            let failure = match request().await {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let asked = failure.retry_after.unwrap_or_default();
            if failure.is_final || retried >= self.retries || asked > LONGEST_WAIT.max(self.backoff_max) {
                return Err(failure.error);
            }
            tokio::time::sleep(self.backoff(retried).max(asked)).await;
            retried += 1;
        }
    }

    /// Returns a random delay from a range that doubles with each retry, so that parallel flows do not retry together.
    fn backoff(self, retried: u32) -> Duration {
        let most = self.backoff_min.saturating_mul(2u32.saturating_pow(retried + 1)).min(self.backoff_max);
        let least = (most / 2).max(self.backoff_min).min(most);
        least + (most - least).mul_f64(fastrand::f64())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::future::ready;

    use tokio::time::Instant;

    use super::*;

    const POLICY: Policy =
        Policy { retries: 2, backoff_min: Duration::from_secs(1), backoff_max: Duration::from_secs(10) };

    /// Returns the outcome, and the seconds waited between requests. `respond` is given the request's index.
    async fn run(
        policy: Policy,
        respond: impl Fn(usize) -> Result<(), RequestFailure>,
    ) -> (Result<(), ModelError>, Vec<f64>) {
        let mut times = Vec::new();
        let outcome = policy
            .run(|| {
                times.push(Instant::now());
                ready(respond(times.len() - 1))
            })
            .await;
        assert_eq!(times.last(), Some(&Instant::now()), "it waited after the last request");
        (outcome, times.windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()).collect())
    }

    fn fault(index: usize) -> Result<(), RequestFailure> {
        Err(ModelError::Server(index.to_string()).into())
    }

    fn limited(seconds: u64) -> Result<(), RequestFailure> {
        Err(RequestFailure {
            retry_after: Some(Duration::from_secs(seconds)),
            ..ModelError::RateLimit(String::new()).into()
        })
    }

    #[tokio::test(start_paused = true)]
    async fn waits_double_up_to_the_cap_and_the_last_error_is_given() {
        let (outcome, waits) = run(Policy { retries: 5, ..POLICY }, fault).await;
        assert_eq!(outcome, Err(ModelError::Server("5".into())));
        let windows = [1.0..=2.0, 2.0..=4.0, 4.0..=8.0, 5.0..=10.0, 5.0..=10.0];
        assert_eq!(waits.len(), windows.len());
        assert!(waits.iter().zip(windows).all(|(wait, window)| window.contains(wait)), "{waits:?}");
    }

    #[test]
    fn waits_are_jittered_even_at_the_cap() {
        for retried in [0, 9] {
            assert!((0..20).map(|_| POLICY.backoff(retried)).collect::<BTreeSet<_>>().len() > 10);
        }
    }

    #[test]
    fn the_cap_wins_over_a_larger_minimum() {
        assert_eq!(Policy { backoff_min: Duration::from_secs(30), ..POLICY }.backoff(0), POLICY.backoff_max);
    }

    #[tokio::test(start_paused = true)]
    async fn a_success_ends_the_retries() {
        let (outcome, waits) = run(POLICY, |index| if index == 0 { fault(index) } else { Ok(()) }).await;
        assert_eq!((outcome, waits.len()), (Ok(()), 1));
    }

    #[tokio::test(start_paused = true)]
    async fn a_final_error_is_not_retried() {
        let (outcome, waits) = run(POLICY, |_| Err(ModelError::Quota(String::new()).into())).await;
        assert_eq!((outcome, waits), (Err(ModelError::Quota(String::new())), vec![]));
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_is_obeyed_beyond_the_cap() {
        assert_eq!(run(POLICY, |_| limited(25)).await.1, [25.0, 25.0]);
    }

    #[tokio::test(start_paused = true)]
    async fn an_unreasonable_retry_after_ends_the_call_at_once() {
        assert_eq!(run(POLICY, |_| limited(3600)).await, (Err(ModelError::RateLimit(String::new())), vec![]));
    }
}
