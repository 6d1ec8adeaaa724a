//! Actions on a tab as a whole: navigating it, and setting it up.

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::flow::viewport::Viewport;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, VariantNames)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(tag = "action"))]
#[serde(deny_unknown_fields, rename_all = "camelCase", rename_all_fields = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum TabAction {
    /// Opens a URL, absolute or relative to the base URL.
    Navigate {
        url: String,
    },
    Reload {},
    Back {},
    Forward {},
    /// Closes the step's tab.
    CloseTab {},
    /// Waits for a tab that is open or about to be, and names it. By `url` it also finds a frame.
    FindTab {
        name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        url: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        title: Option<String>,
        /// Its position among the tabs in the order that they opened, from 0.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        index: Option<u32>,
    },
    SetViewport {
        viewport: Viewport,
    },
    /// Slows the tab's network: bytes a second, and milliseconds of latency. What is left out is not limited.
    SetNetwork {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        download: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        upload: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        latency: Option<f64>,
    },
}
