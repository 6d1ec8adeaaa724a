//! Selectors as structured data, so that text from a page never has to be parsed out of a selector string.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One way to reach an element. It has exactly one of `testId`, `role` (with or without `name`),
/// `name`, `label`, `placeholder`, `text`, `css`, `xpath` and `frameIndex`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    /// The attribute that holds `testId`, where it is not `data-testid`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// The whole accessible name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    /// The text of the innermost element that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Lets `text` match a part of the element's text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
    /// Lets `css` match inside shadow roots.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pierce: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub xpath: Option<String>,
    /// A frame by its position among the document's frames, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame_index: Option<u32>,
    /// Keeps the matches in which some piece of text is exactly this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_text: Option<String>,
    /// Searches inside what this selector matches, and in its shadow root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Box<Selector>>,
    /// Without a fingerprint to verify its match, it is tried only once the others have found nothing for a while.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fallback: bool,
}

/// The part of a selector that picks elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query<'a> {
    TestId { attribute: &'a str, value: &'a str },
    Aria { role: Option<&'a str>, name: Option<&'a str> },
    Label(&'a str),
    Placeholder(&'a str),
    Text { text: &'a str, partial: bool },
    Css { css: &'a str, pierce: bool },
    Xpath(&'a str),
    FrameIndex(u32),
}

pub const DEFAULT_TEST_ID: &str = "data-testid";

impl Selector {
    pub fn css(css: impl Into<String>) -> Selector {
        Selector { css: Some(css.into()), ..Selector::default() }
    }

    pub fn inside(self, outer: Selector) -> Selector {
        let within = match self.within {
            Some(inner) => inner.inside(outer),
            None => outer,
        };
        Selector { within: Some(Box::new(within)), ..self }
    }

    /// Whether the selector relies only on an element's position, and not on the element's own id or attributes.
    pub fn is_a_path(&self) -> bool {
        let own = self.css.as_deref().and_then(|css| css.rsplit('>').next());
        self.xpath.is_some() || own.is_some_and(|own| !own.contains(['#', '[']))
    }

    /// `None` unless the selector holds exactly one query.
    pub fn query(&self) -> Option<Query<'_>> {
        let attribute = self.attribute.as_deref().unwrap_or(DEFAULT_TEST_ID);
        let (role, name) = (self.role.as_deref(), self.name.as_deref());
        let mut queries = [
            self.test_id.as_deref().map(|value| Query::TestId { attribute, value }),
            role.or(name).map(|_| Query::Aria { role, name }),
            self.label.as_deref().map(Query::Label),
            self.placeholder.as_deref().map(Query::Placeholder),
            self.text.as_deref().map(|text| Query::Text { text, partial: self.partial }),
            self.css.as_deref().map(|css| Query::Css { css, pierce: self.pierce }),
            self.xpath.as_deref().map(Query::Xpath),
            self.frame_index.map(Query::FrameIndex),
        ]
        .into_iter()
        .flatten();
        queries.next().filter(|_| queries.next().is_none())
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(outer) = &self.within {
            write!(f, "{outer} >> ")?;
        }
        match self.query() {
            Some(Query::TestId { attribute, value }) => write!(f, "[{attribute}={value:?}]"),
            Some(Query::Aria { role, name: None }) => write!(f, "role={}", role.unwrap_or("*")),
            Some(Query::Aria { role, name: Some(name) }) => {
                write!(f, "role={}[name={name:?}]", role.unwrap_or("*"))
            }
            Some(Query::Label(label)) => write!(f, "label={label:?}"),
            Some(Query::Placeholder(text)) => write!(f, "placeholder={text:?}"),
            Some(Query::Text { text, partial }) => write!(f, "text{}={text:?}", if partial { "*" } else { "" }),
            Some(Query::Css { css, pierce }) => write!(f, "{}{css}", if pierce { "pierce=" } else { "" }),
            Some(Query::Xpath(xpath)) => write!(f, "xpath={xpath}"),
            Some(Query::FrameIndex(index)) => write!(f, "frame {index}"),
            None => f.write_str("(no selector)"),
        }?;
        match &self.has_text {
            Some(text) => write!(f, " with {text:?}"),
            None => Ok(()),
        }
    }
}
