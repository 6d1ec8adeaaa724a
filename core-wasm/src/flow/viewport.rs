//! The size of a page.

use serde::{Deserialize, Serialize};

/// The viewport of a flow that names none.
pub const DEFAULT_VIEWPORT: Viewport = Viewport { width: 1280, height: 720, scale: None, mobile: false, touch: false };

/// The size of the page in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// The device pixel ratio; 1 if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mobile: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub touch: bool,
}

impl Viewport {
    pub fn new(width: u32, height: u32) -> Viewport {
        Viewport { width, height, scale: None, mobile: false, touch: false }
    }
}
