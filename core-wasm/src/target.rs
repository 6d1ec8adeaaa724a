//! The target of a step: its selectors, frames and fingerprint, or a description in pixels.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fingerprint::Fingerprint;
use crate::flow::escape_variables;
use crate::pixels::PixelTarget;
use crate::selector::Selector;

/// The end of a target's description when its row has no key. A run replaces it with the row that it used.
pub const ANY_ROW: &str = "in any row";

/// Fields that cannot be dropped, because the fingerprint would then match another control or any row.
const IDENTIFYING: [&str; 5] = ["name", "label", "text", "key", "under"];
/// Fields that hold the page's markup, and never typed text.
const MARKUP: [&str; 13] = [
    "picture",
    "kind",
    "side",
    "image",
    "shape",
    "tag",
    "role",
    "type",
    "id",
    "fieldName",
    "classes",
    "path",
    "attribute",
];

/// The element that a step acts on. Without a fingerprint it cannot be verified or healed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    /// Ways to reach it, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub selectors: Vec<Selector>,
    /// The frames around it, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Box<Fingerprint>>,
    /// A control that exists only as pixels: inside the element above, or else on the screen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixels: Option<Box<PixelTarget>>,
    /// A JPEG file that shows the element as it was, relative to the flow file. Only people look at it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub picture: String,
}

impl Target {
    /// A whole document, for a step that acts on the page of a frame.
    pub fn page() -> Target {
        Target::by(Selector::css("html"))
    }

    pub fn by(selector: Selector) -> Target {
        Target { selectors: vec![selector], ..Target::default() }
    }

    /// Applies `rewrite` to each text that identifies the target. These are the texts that may hold variables.
    pub fn rewrite_texts(&mut self, rewrite: &mut impl FnMut(&mut String)) {
        for mut selector in self.selectors.iter_mut().map(Some) {
            while let Some(Selector { test_id, name, label, placeholder, text, css, xpath, has_text, within, .. }) =
                selector
            {
                [test_id, name, label, placeholder, text, css, xpath, has_text]
                    .into_iter()
                    .flatten()
                    .for_each(&mut *rewrite);
                selector = within.as_deref_mut();
            }
        }
        if let Some(fingerprint) = &mut self.fingerprint {
            rewrite_fingerprint(fingerprint, rewrite);
        }
        self.pixels.iter_mut().flat_map(|pixels| pixels.texts_mut()).for_each(&mut *rewrite);
        for frame in &mut self.frames {
            frame.rewrite_texts(rewrite);
        }
    }

    /// Whether this is a pixel target on the screen itself, rather than inside an element.
    pub fn is_on_the_screen(&self) -> bool {
        self.pixels.is_some() && self.selectors.is_empty() && self.fingerprint.is_none()
    }

    /// Escapes a target captured from a page for use in a flow, so that no page text is read as a variable.
    pub fn escaped(mut self) -> Target {
        self.rewrite_texts(&mut |text| *text = escape_variables(text));
        self
    }

    /// Removes each part that contains private text. Returns false if such a part identifies the target
    /// and had to stay.
    pub fn leave_out(&mut self, is_private: &dyn Fn(&str) -> bool) -> bool {
        let Ok(mut described) = serde_json::to_value(&*self) else { return false };
        let is_whole = leave_out(&mut described, is_private);
        serde_json::from_value(described).map(|target| *self = target).is_ok() && is_whole
    }

    /// The best selector of each enclosing frame and then of the target, since it may be a frame that changed.
    pub fn best_selector(&self) -> String {
        let best = |target: &Target| target.selectors.first().map_or_else(|| target.describe(), ToString::to_string);
        self.frames.iter().chain([self]).map(best).collect::<Vec<_>>().join(" → ")
    }

    /// Describes the target for messages to the user.
    pub fn describe(&self) -> String {
        match (&self.fingerprint, self.selectors.first(), &self.pixels) {
            (_, _, Some(pixels)) => pixels.describe(),
            (Some(fingerprint), ..) => describe_fingerprint(fingerprint),
            _ if self.selectors == Target::page().selectors => "the page".to_owned(),
            (None, Some(selector), _) => selector.to_string(),
            (None, None, None) => "nothing".to_owned(),
        }
    }
}

fn rewrite_fingerprint(fingerprint: &mut Fingerprint, rewrite: &mut impl FnMut(&mut String)) {
    let Fingerprint { name, label, text, caption, beside, link, form, row, sections, dialog, look_alikes, .. } =
        fingerprint;
    let keys = row.iter_mut().flat_map(|row| &mut row.key);
    [name, label, text, caption, beside, link, form]
        .into_iter()
        .chain(keys)
        .chain(sections)
        .chain(dialog)
        .for_each(&mut *rewrite);
    look_alikes.iter_mut().for_each(|other| rewrite_fingerprint(other, rewrite));
}

fn leave_out(value: &mut Value, is_private: &dyn Fn(&str) -> bool) -> bool {
    let Value::Object(fields) = value else { return is_clean(value, is_private) };
    let mut is_whole = true;
    fields.retain(|name, field| {
        match field {
            _ if MARKUP.contains(&name.as_str()) || is_clean(field, is_private) => {}
            Value::Array(frames) if name == "frames" => {
                frames.iter_mut().for_each(|frame| is_whole &= leave_out(frame, is_private))
            }
            _ if IDENTIFYING.contains(&name.as_str()) => is_whole = false,
            Value::Array(_) if name == "row" => is_whole = false,
            Value::Array(items) => items.retain(|item| is_clean(item, is_private)),
            Value::Object(_) => is_whole &= leave_out(field, is_private),
            _ => return false,
        }
        true
    });
    is_whole
}

fn is_clean(value: &Value, is_private: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => !is_private(text),
        Value::Array(items) => items.iter().all(|item| is_clean(item, is_private)),
        Value::Object(fields) => {
            fields.iter().all(|(name, field)| MARKUP.contains(&name.as_str()) || is_clean(field, is_private))
        }
        _ => true,
    }
}

/// Describes a fingerprint. If its row has no key, any row matches, so the recorded row is not named.
fn describe_fingerprint(fingerprint: &Fingerprint) -> String {
    let has_other_text = |texts: &[String]| texts.iter().any(|text| text != fingerprint.wording());
    match &fingerprint.row {
        Some(row) if row.key.is_empty() && has_other_text(&row.texts) => {
            let alone = Fingerprint { row: None, dialog: None, sections: Vec::new(), ..fingerprint.clone() };
            format!("{} {ANY_ROW}", alone.describe())
        }
        _ => fingerprint.describe(),
    }
}
