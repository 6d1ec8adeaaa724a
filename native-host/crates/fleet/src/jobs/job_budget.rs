//! Charges a job's model calls to its API token, and enforces that token's credit and model tiers.

use std::sync::{Arc, MutexGuard};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use surefoot_base::settings::{ModelSettings, Settings};
use surefoot_base::threads::lock;
use surefoot_models::{Account, table};
use surefoot_store::{Claim, Token};
use tokio::sync::Mutex;

use super::node::Node;
use super::tokens;

pub struct JobBudget {
    node: Arc<Node>,
    claim: Claim,
    token: Option<String>,
    spent: Mutex<f64>,
    abandoned: std::sync::Mutex<f64>,
}

impl JobBudget {
    pub fn new(node: Arc<Node>, claim: Claim, token: Option<String>) -> JobBudget {
        JobBudget { node, claim, token, spent: Mutex::default(), abandoned: Default::default() }
    }

    /// Disables the healing models that the token may not use. An agent role whose model is not allowed gets the
    /// executor's model instead.
    pub async fn restrict(&self, settings: &mut Settings) {
        let Some(token) = self.token().await.ok().flatten().filter(|token| token.tiers.is_some()) else { return };
        let (known, executor) = (settings.clone(), settings.executor());
        let is_allowed = |own: &ModelSettings| table::find(&known, own).is_ok_and(|model| token.allows(&model.tier));
        settings.text.take_if(|own| !is_allowed(own));
        settings.vision.take_if(|own| !is_allowed(own));
        for role in [&mut settings.agent.planner, &mut settings.agent.analyser, &mut settings.agent.validator] {
            if !(if role.model.is_empty() { token.allows("fast") } else { is_allowed(role) }) {
                *role = ModelSettings { used_for: role.used_for, ..executor.clone() };
            }
        }
    }

    pub async fn charge_cancelled_calls(&self) {
        let dollars = std::mem::take(&mut *self.abandoned());
        if dollars > 0.0 {
            self.debit(dollars).await;
        }
    }

    fn abandoned(&self) -> MutexGuard<'_, f64> {
        lock(&self.abandoned)
    }

    /// Reads the token from the database on each call, because other jobs spend its credit too.
    async fn token(&self) -> Result<Option<Token>, String> {
        let Some(name) = &self.token else { return Ok(None) };
        let token = self.node.retry_until_ok(|| self.node.store.token(name)).await;
        token.map(Some).ok_or_else(|| format!("The token \"{name}\" has been removed."))
    }
}

impl Account for JobBudget {
    fn admit<'a>(&'a self, tier: &'a str) -> BoxFuture<'a, Result<(), String>> {
        let admit = async move {
            let Some(token) = self.token().await? else { return Ok(()) };
            let refusal = tokens::check_tier(&token, tier).and(tokens::check_credit(&token));
            refusal.map_err(|failure| format!("{} {}", failure.message, failure.remedy.unwrap_or_default()))
        };
        admit.boxed()
    }

    fn debit(&self, dollars: f64) -> BoxFuture<'_, ()> {
        let debit = async move {
            let mut spent = self.spent.lock().await;
            *spent += dollars;
            if !self.node.retry_until_ok(|| self.claim.charge(*spent)).await {
                self.node.attempt(self.claim.charge_late(dollars)).await;
            }
        };
        debit.boxed()
    }

    fn abandon(&self, dollars: f64) {
        *self.abandoned() += dollars;
    }
}
