//! A circuit breaker, so that a suite does not wait for an unavailable API again at every broken step.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use surefoot_base::threads::lock;
use tokio::time::Instant;

use crate::ModelError;

pub struct Breaker {
    /// How many consecutive failed calls open the breaker.
    threshold: u32,
    pause: Duration,
    state: Mutex<State>,
}

enum State {
    Closed {
        failures: u32,
    },
    /// After `until` the breaker is half open, and lets one probe call through at a time.
    Open {
        until: Instant,
        is_probing: bool,
        last: ModelError,
    },
}

/// Permission to make one call. If it is dropped without `record`, it counts as neither a success nor a failure.
pub struct Permit<'a> {
    breaker: &'a Breaker,
    is_probe: bool,
}

impl Breaker {
    pub fn new(threshold: u32, pause: Duration) -> Breaker {
        Breaker { threshold, pause, state: Mutex::new(State::Closed { failures: 0 }) }
    }

    pub fn admit(&self) -> Result<Permit<'_>, ModelError> {
        match &mut *self.state() {
            State::Closed { .. } => Ok(Permit { breaker: self, is_probe: false }),
            State::Open { until, is_probing, .. } if !*is_probing && Instant::now() >= *until => {
                *is_probing = true;
                Ok(Permit { breaker: self, is_probe: true })
            }
            State::Open { last, .. } => Err(ModelError::BreakerOpen { last: Box::new(last.clone()) }),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl Permit<'_> {
    pub fn is_probe(&self) -> bool {
        self.is_probe
    }

    pub fn record<T>(mut self, outcome: &Result<T, ModelError>) {
        // The flag is cleared so that `drop` cannot reset `is_probing` after a later probe has set it.
        let is_probe = std::mem::take(&mut self.is_probe);
        let breaker = self.breaker;
        let mut state = breaker.state();
        *state = match (&*state, outcome) {
            // This call began before the breaker opened. Only the probe decides now.
            (State::Open { .. }, _) if !is_probe => return,
            (_, Ok(_)) => State::Closed { failures: 0 },
            (State::Closed { failures }, Err(_)) if failures + 1 < breaker.threshold => {
                State::Closed { failures: failures + 1 }
            }
            (_, Err(error)) => {
                State::Open { until: Instant::now() + breaker.pause, is_probing: false, last: error.clone() }
            }
        };
    }
}

impl Drop for Permit<'_> {
    /// Lets the next call probe if this probe was cancelled. Otherwise the breaker would never close.
    fn drop(&mut self) {
        if self.is_probe
            && let State::Open { is_probing, .. } = &mut *self.breaker.state()
        {
            *is_probing = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use tokio::time::{advance, sleep, timeout};

    use super::*;

    const PAUSE: Duration = Duration::from_secs(60);
    const SECOND: Duration = Duration::from_secs(1);
    const FAULT: ModelError = ModelError::Timeout(SECOND);

    /// Simulates a call that takes a second, and returns whether the breaker let it through.
    async fn call(breaker: &Breaker, outcome: Result<(), ModelError>) -> bool {
        let Ok(permit) = breaker.admit() else { return false };
        sleep(SECOND).await;
        permit.record(&outcome);
        true
    }

    async fn fail(breaker: &Breaker, times: u32) {
        for _ in 0..times {
            assert!(call(breaker, Err(FAULT)).await);
        }
    }

    async fn opened() -> Breaker {
        let breaker = Breaker::new(3, PAUSE);
        fail(&breaker, 3).await;
        breaker
    }

    async fn half_opened() -> Breaker {
        let breaker = opened().await;
        advance(PAUSE).await;
        breaker
    }

    #[tokio::test(start_paused = true)]
    async fn it_stays_closed_while_failures_are_not_in_a_row() {
        let breaker = Breaker::new(3, PAUSE);
        fail(&breaker, 2).await;
        assert!(call(&breaker, Ok(())).await);
        fail(&breaker, 2).await;
        assert!(!breaker.admit().unwrap().is_probe());
    }

    #[tokio::test(start_paused = true)]
    async fn three_failures_open_it_for_the_whole_pause() {
        let breaker = opened().await;
        assert_eq!(breaker.admit().err(), Some(ModelError::BreakerOpen { last: Box::new(FAULT) }));
        advance(PAUSE - SECOND).await;
        assert!(breaker.admit().is_err());
        advance(SECOND).await;
        assert!(breaker.admit().unwrap().is_probe());
    }

    #[tokio::test(start_paused = true)]
    async fn one_of_many_concurrent_calls_probes() {
        let breaker = half_opened().await;
        let admitted = join_all((0..8).map(|_| call(&breaker, Ok(())))).await;
        assert_eq!(admitted.into_iter().filter(|admitted| *admitted).count(), 1);
    }

    #[tokio::test(start_paused = true)]
    async fn a_good_probe_closes_it_with_a_fresh_count() {
        let breaker = half_opened().await;
        assert!(call(&breaker, Ok(())).await);
        fail(&breaker, 3).await;
        assert!(breaker.admit().is_err());
    }

    #[tokio::test(start_paused = true)]
    async fn a_failed_probe_opens_it_for_another_pause() {
        let breaker = half_opened().await;
        fail(&breaker, 1).await;
        advance(PAUSE - SECOND).await;
        assert!(breaker.admit().is_err());
        advance(SECOND).await;
        assert!(breaker.admit().unwrap().is_probe());
    }

    #[tokio::test(start_paused = true)]
    async fn a_dropped_probe_gives_its_place_to_one_other() {
        let breaker = half_opened().await;
        assert!(timeout(SECOND / 2, call(&breaker, Ok(()))).await.is_err());
        let probe = breaker.admit().unwrap();
        assert!(probe.is_probe());
        assert!(breaker.admit().is_err());
    }

    #[tokio::test(start_paused = true)]
    async fn calls_from_before_it_opened_change_nothing() {
        let breaker = Breaker::new(3, PAUSE);
        let [good, bad, dropped] = [(); 3].map(|()| breaker.admit().unwrap());
        fail(&breaker, 3).await;
        good.record(&Ok(()));
        assert!(breaker.admit().is_err());
        advance(PAUSE).await;
        bad.record::<()>(&Err(FAULT));
        let _probe = breaker.admit().unwrap();
        drop(dropped);
        assert!(breaker.admit().is_err());
    }
}
