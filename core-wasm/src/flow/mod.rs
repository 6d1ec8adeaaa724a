//! The flow file, `NAME.flow.json`. Its format is a promise: see docs/flow-format.md.

mod action;
mod baselines;
mod blocks;
mod browser_options;
mod check;
mod effect;
mod json;
mod parts;
mod read;
mod step;
mod text;
mod viewport;
mod window;
mod write;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use action::{Action, CheckAction, ControlAction, InputAction, TabAction};
pub use baselines::{FIREFOX_BASELINES, baseline_for, baselines};
pub use blocks::{Block, MAX_ROUNDS, blocks};
pub use browser_options::{
    BASE_ORIGIN, BrowserOptions, ClientCertificate, ColorScheme, Geolocation, Header, HttpCredentials, PERMISSIONS,
    Proxy,
};
pub use check::{LONGEST_SENTENCE, is_locale, is_secret_name};
pub use effect::{Dialog, DialogKind, Effect, StatusClass, Write};
pub use parts::{Amount, Compare, Modifier, MouseButton, Read, SelectMode, SelectOption};
pub use read::{FormatError, MAX_STEPS, closest, parse_json, read_part};
pub use step::{Step, StepIds};
pub use text::{
    Input, LONGEST_TEXT, escape_variables, fill_variables, is_variable_name, reference, rewrite_script, secret_in,
    secret_reference, split_name,
};
pub use viewport::{DEFAULT_VIEWPORT, Viewport};
pub use window::{Window, WindowDetails};
pub use write::field_text;

use crate::target::Target;

/// The format version that this build reads and writes.
pub const VERSION: u32 = 1;

/// A recorded browser test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Flow {
    /// Where an editor finds this format's JSON Schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The format version: 1.
    pub version: u32,
    #[serde(default)]
    pub name: String,
    /// What `--tag` chooses flows by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Why it is passed over when its folder is run. It still runs when it is named or called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<String>,
    /// Running it twice does no harm, so a worker may run it again after it has acted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub safe_to_repeat: bool,
    /// What relative URLs are resolved against. `--base-url` replaces it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// Where its pixel targets are: `desktop`, `rdp://USER@HOST:PORT`, `vnc://HOST:PORT`, or a web client's URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    /// The secret that is the server's password; `RDP_PASSWORD` or `VNC_PASSWORD` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen_secret: Option<String>,
    /// The program that is started before the first step and closed after the last, by its name in the settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Viewport>,
    /// The language and region that pages see, such as `de-CH`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    /// The time zone that pages see, such as `Europe/Zurich`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    #[serde(rename = "use", default, skip_serializing_if = "parts::is_default")]
    pub browser_options: BrowserOptions,
    /// Values for `${name}` in the steps' text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    /// Controls that close a banner or a widget. One is clicked if it shows while a step's target is out of reach.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dismiss: Vec<Target>,
    pub steps: Vec<Step>,
}

impl Flow {
    pub fn new(name: impl Into<String>) -> Flow {
        Flow {
            schema: None,
            version: VERSION,
            name: name.into(),
            tags: Vec::new(),
            skip: None,
            safe_to_repeat: false,
            base_url: None,
            screen: None,
            screen_secret: None,
            program: None,
            viewport: None,
            locale: None,
            timezone: None,
            browser_options: BrowserOptions::default(),
            variables: BTreeMap::new(),
            dismiss: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// The flow's first `count` steps, with an `end` for each condition or loop that they leave open.
    pub fn first_steps(&self, count: usize) -> Flow {
        let (mut steps, end) = (self.steps[..count].to_vec(), Action::Control(ControlAction::End {}));
        let ends = steps.iter().filter(|step| step.action == end).count();
        let open = steps.iter().filter(|step| step.action.opens_block()).count().saturating_sub(ends);
        steps.extend(std::iter::repeat_n(Step::new(String::new(), end), open));
        Flow { steps, ..self.clone() }
    }

    pub fn secret_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.browser_options.secrets().collect();
        names.extend(
            secret_names(&self.steps).into_iter().filter(|name| self.browser_options.secrets().all(|it| it != *name)),
        );
        names
    }
}

/// The names of the secrets that these steps type or check, each once, in order of first use.
pub fn secret_names<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for name in steps.into_iter().flat_map(Step::secrets) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
