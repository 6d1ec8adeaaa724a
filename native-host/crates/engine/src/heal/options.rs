//! What a search may use.

use surefoot_models::Models;

/// The healing settings and the models that a search may use.
#[derive(Clone, Copy)]
pub struct HealOptions<'a> {
    /// If false, only the recorded selectors are used.
    pub may_heal: bool,
    pub threshold: f64,
    pub models: &'a Models,
}
