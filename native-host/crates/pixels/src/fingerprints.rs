//! Converts controls that were read from pixels into fingerprints for the verifier.

use surefoot_core::fingerprint::{FROM_PIXELS, Fingerprint, Landmark, Row};
use surefoot_core::geometry::Rect;
use surefoot_core::pixels::{PixelKind, PixelTarget};

use crate::spelling::is_in_capitals;

pub fn as_recorded(target: &PixelTarget) -> Fingerprint {
    fingerprint(target, target.scale.unwrap_or(1.0), true)
}

/// Builds the fingerprint of a control. `is_drawn_alike` says whether a picture looks like the target's picture.
pub fn fingerprint(seen: &PixelTarget, scale: f64, is_drawn_alike: bool) -> Fingerprint {
    let (tag, role) = match (seen.kind, seen.kind()) {
        // If a flow gives only the text, treat it as a button, so that a button ranks above a heading with that text.
        (None, PixelKind::Text) | (_, PixelKind::Button) => ("button", "button"),
        (_, PixelKind::Text) => ("text", "button"),
        (_, PixelKind::Words) => ("words", "button"),
        (_, PixelKind::Expander) => ("expander", "button"),
        (_, PixelKind::Picture) => ("picture", "button"),
        (_, PixelKind::Field | PixelKind::Line | PixelKind::Value | PixelKind::Cell) => ("field", "textbox"),
        (_, PixelKind::Checkbox) => ("checkbox", "checkbox"),
    };
    let has_a_row = !seen.row.is_empty() || !seen.row_texts.is_empty();
    let unnamed = |other: &PixelTarget| fingerprint(other, scale, other.shape.is_empty());
    let landmarks: Vec<Landmark> = seen.around.iter().map(|near| landmark(&near.text, near.rect, scale)).collect();
    Fingerprint {
        tag: format!("{FROM_PIXELS}{tag}"),
        role: role.to_owned(),
        name: seen.wording().to_owned(),
        value: is_in_capitals(seen.wording())
            .filter(|_| seen.kind.is_some())
            .map(|it| it.to_string())
            .unwrap_or_default(),
        icon: match (seen.kind(), is_drawn_alike) {
            (PixelKind::Picture, true) => "likeness",
            (PixelKind::Picture, false) => "unlikeness",
            _ => "",
        }
        .to_owned(),
        rect: seen.rect.map(|rect| at_usual_size(rect, scale)).unwrap_or_default(),
        row: has_a_row.then(|| Row { key: seen.row.clone(), texts: seen.row_texts.clone(), ..Row::default() }),
        sections: Vec::from_iter(Some(seen.under.clone()).filter(|title| !title.is_empty())),
        neighbours: seen.around.iter().map(|near| near.text.clone()).collect(),
        landmarks,
        look_alikes: seen.look_alikes.iter().map(unnamed).collect(),
        ..Fingerprint::default()
    }
}

pub fn landmark(text: &str, rect: Rect, scale: f64) -> Landmark {
    Landmark { name: text.to_owned(), mark: String::new(), rect: at_usual_size(rect, scale) }
}

fn at_usual_size(rect: Rect, scale: f64) -> Rect {
    Rect::new(rect.x / scale, rect.y / scale, rect.width / scale, rect.height / scale)
}
