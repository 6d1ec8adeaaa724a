//! The spending cap. A call is made only if the most that it can cost still fits.

use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::future::BoxFuture;

use super::ModelError;
use crate::threads::lock;

/// Someone who pays for the calls, and may have no money left.
pub trait Account: Send + Sync {
    /// Fails with why a model of this tier may not be asked now.
    fn admit<'a>(&'a self, tier: &'a str) -> BoxFuture<'a, Result<(), String>>;
    fn debit(&self, dollars: f64) -> BoxFuture<'_, ()>;
    /// A request was sent and its answer not awaited. The provider bills at least this much.
    fn abandon(&self, dollars: f64);
}

pub struct Budget {
    pub account: Option<Arc<dyn Account>>,
    cap: f64,
    /// What was spent, and the most that the calls under way can cost.
    committed: Mutex<f64>,
}

/// Money set aside for one request. What it does not `settle` goes back.
pub struct Reservation<'a> {
    budget: &'a Budget,
    dollars: f64,
    /// What is owed if it is dropped now.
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
    /// Awaits a request, which costs `dollars` if it is broken off.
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
