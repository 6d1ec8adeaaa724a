//! The diagnostics collected during a step: console errors, failed requests, a page snapshot and visual comparisons.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_core::geometry::Rect;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Evidence {
    /// When it began, from the start of the run.
    pub offset_ms: u64,
    /// Uncaught exceptions, and what the page gave to `console.error`.
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<FailedRequest>,
    /// The page when the step failed: an HTML file in the run's folder.
    pub snapshot: Option<String>,
    /// For a visual check that failed.
    pub comparison: Option<Box<Comparison>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedRequest {
    pub method: String,
    pub url: String,
    /// The server's answer, or else why there was none.
    pub status: Option<u16>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// Both are missing until there is a baseline.
    pub baseline: Option<Shot>,
    pub difference: Option<Shot>,
    pub actual: Shot,
    /// What `surefoot heals` knows the new picture by, if it is kept for review.
    pub id: Option<String>,
}

impl fmt::Display for FailedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = self.status.map(|status| status.to_string()).or(self.error.clone()).unwrap_or_default();
        write!(f, "{} {}: {outcome}", self.method, self.url)
    }
}

/// A screenshot of the viewport.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shot {
    /// A JPEG or PNG file in the run's folder. Steps may share one.
    pub file: String,
    /// The viewport's size in CSS pixels.
    pub width: f64,
    pub height: f64,
    /// The target's box in the viewport.
    pub outline: Option<Rect>,
}
