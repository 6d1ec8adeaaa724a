//! Enforces the spending cap. A model call is made only if its maximum cost still fits under the cap.

use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::future::BoxFuture;
use surefoot_base::threads::lock;

use crate::ModelError;

/// An account that pays for model calls and may run out of credit.
pub trait Account: Send + Sync {
    /// Checks that a model of this tier may be called now. The error gives the reason if not.
    fn admit<'a>(&'a self, tier: &'a str) -> BoxFuture<'a, Result<(), String>>;
    fn debit(&self, dollars: f64) -> BoxFuture<'_, ()>;
    /// Records the cost of a request that was cancelled before its reply. The provider bills at least this much.
    fn abandon(&self, dollars: f64);
}

pub struct Budget {
    pub account: Option<Arc<dyn Account>>,
    cap: f64,
    /// The dollars spent so far, plus the maximum cost of the calls in flight.
    committed: Mutex<f64>,
}

/// Money reserved for one request. Whatever is not spent through `settle` is released on drop.
pub struct Reservation<'a> {
    budget: &'a Budget,
    dollars: f64,
    /// The amount to charge if the reservation is dropped now.
    owed: f64,
}

impl Budget {
    pub fn new(cap: f64) -> Budget {
        Budget { account: None, cap, committed: Mutex::new(0.0) }
    }

    pub fn paid_by(self, account: Option<Arc<dyn Account>>) -> Budget {
        Budget { account, ..self }
    }

    pub fn reserve(&self, dollars: f64) -> Result<Reservation<'_>, ModelError> {
        let mut committed = self.committed();
        if dollars > 0.0 && *committed + dollars > self.cap {
            return Err(ModelError::OverBudget { cap: self.cap, committed: *committed, needed: dollars });
        }
        *committed += dollars;
        Ok(Reservation { budget: self, dollars, owed: 0.0 })
    }

    pub fn renew(&self) {
        *self.committed() = 0.0;
    }

    fn committed(&self) -> MutexGuard<'_, f64> {
        lock(&self.committed)
    }
}

impl Reservation<'_> {
    /// Awaits a request, and charges `dollars` if it is cancelled before it completes.
    pub async fn cover<T>(&mut self, dollars: f64, request: impl Future<Output = T>) -> T {
        self.owed = dollars;
        let answer = request.await;
        self.owed = 0.0;
        answer
    }

    pub fn settle(self, spent: f64) {
        *self.budget.committed() += spent;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *self.budget.committed() -= self.dollars - self.owed;
        self.budget.account.iter().for_each(|account| account.abandon(self.owed));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_under_way_count_in_full_and_finished_ones_as_spent() {
        let budget = Budget::new(1.0);
        let first = budget.reserve(0.75).unwrap();
        assert!(budget.reserve(0.5).is_err());
        first.settle(0.25);
        drop(budget.reserve(0.75).unwrap());
        assert!(budget.reserve(0.8).is_err());
        assert!(Budget::new(0.0).reserve(0.0).is_ok());
    }
}
