//! The window that a step on a desktop belongs to.

use serde::{Deserialize, Serialize};

/// A window's title, or its title with more that is known of it. In a title, `*` stands for any text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "give a window's title, or an object with `title`, `client` and `behind`")]
pub enum Window {
    Title(String),
    Details(WindowDetails),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WindowDetails {
    /// Left out for all that the client shows.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// The title of the remote desktop client that shows it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub client: String,
    /// The titles of the windows that may lie over it, such as a toolbox.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub behind: Vec<String>,
}

impl Window {
    pub fn new(details: WindowDetails) -> Window {
        if details.client.is_empty() && details.behind.is_empty() {
            Window::Title(details.title)
        } else {
            Window::Details(details)
        }
    }

    pub fn details(&self) -> WindowDetails {
        match self {
            Window::Title(title) => WindowDetails { title: title.clone(), ..WindowDetails::default() },
            Window::Details(details) => details.clone(),
        }
    }

    /// Its title, or else its client's.
    pub fn name(&self) -> &str {
        match self {
            Window::Details(WindowDetails { title, client, .. }) if title.is_empty() => client,
            Window::Title(title) | Window::Details(WindowDetails { title, .. }) => title,
        }
    }

    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Window::Title(title) => vec![title],
            Window::Details(WindowDetails { title, client, behind }) => {
                [title, client].into_iter().chain(behind).collect()
            }
        }
    }
}
