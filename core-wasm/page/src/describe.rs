//! Builds the target that a flow stores for an element: its selectors, its fingerprint and its look-alikes.

use surefoot_core::escape::css_identifier;
use surefoot_core::fingerprint::{Fingerprint, Kind, MAX_ALIKE, MAX_LOOK_ALIKES, Row};
use surefoot_core::labels::names_an_action;
use surefoot_core::labels::neighbours::{confusability_rank, depicts, note_neighbours};
use surefoot_core::probe::{Purpose, Wanted};
use surefoot_core::target::Target;
use surefoot_core::words::words;
use web_sys::Element;

use crate::calendar::names_a_month;
use crate::options::Options;
use crate::reader::{LONGEST_TEXT, Reader};
use crate::shortlist::Shortlist;
use crate::{captions, dom, generate, labels, names, query, reader, roles, row_keys, rows};

/// Limits the search for neighbours with distinct names. In a long table, all nearby controls share the same few names.
const MAX_CONTROLS: usize = 200;
const MAX_ROW_TEXTS: usize = 8;
/// How many look-alikes from other rows are kept. Row keys tell rows apart, so a few examples are enough.
const MAX_OTHER_ROWS: usize = 2;

pub fn target(reader: &Reader, element: &Element) -> Target {
    let (mut fingerprint, row) = keyed_fingerprint(reader, element);
    let others = nearest_first(reader, element, &fingerprint);
    fingerprint.look_alikes = look_alikes(reader, element, &fingerprint, &others);
    let is_a_control = |other: &&Element| reader.kind(other) != Kind::Content && dom::is_visible(other);
    let controls = others.iter().take(MAX_CONTROLS).filter(is_a_control);
    note_neighbours(&mut fingerprint, controls.map(|control| reader.landmark(control)));
    fingerprint.alike = alike(reader, element, &fingerprint);
    if let Some(row) = &mut fingerprint.row {
        row.truncate(MAX_ROW_TEXTS);
    }
    if reader.inspect_options.purpose == Purpose::ReadText {
        let text = names::visible_text(element);
        fingerprint.unique_text = (1..=LONGEST_TEXT).contains(&text.len()) && query::showing_text(&text).len() == 1;
    }
    let has_words = !fingerprint.wording().is_empty() && fingerprint.role != "searchbox";
    if !has_words && !matches!(fingerprint.kind(), Kind::Content | Kind::Frame) && fingerprint.row.is_none() {
        fingerprint.known_as = captions::known_as(element, fingerprint.kind());
    }
    if !has_words && fingerprint.kind() == Kind::Button && fingerprint.known_as.is_empty() {
        fingerprint.known_as = captions::tooltip(element);
    }
    let selectors = generate::selectors(reader, element, &fingerprint, row.as_ref());
    Target { selectors, fingerprint: Some(fingerprint.into()), ..Target::default() }
}

/// A calendar's target leaves out whatever depends on the month on show.
pub fn calendar(options: &Options, element: &Element) -> Target {
    let mut target = target(&options.reader(Purpose::ReadText), element);
    target.selectors.retain(|selector| !names_a_month(&selector.to_string()));
    if let Some(fingerprint) = &mut target.fingerprint {
        (fingerprint.neighbours, fingerprint.landmarks, fingerprint.unique_text) = Default::default();
        fingerprint.sections.retain(|title| !names_a_month(title));
        let texts = [&mut fingerprint.name, &mut fingerprint.caption].into_iter().chain(&mut fingerprint.dialog);
        texts.filter(|text| names_a_month(text)).for_each(String::clear);
    }
    target
}

fn keyed_fingerprint(reader: &Reader, element: &Element) -> (Fingerprint, Option<Element>) {
    let mut fingerprint = reader.fingerprint(element);
    let row = rows::find(reader, element, &fingerprint);
    if let (Some(found), Some(described)) = (&row, &mut fingerprint.row) {
        let (key, is_shared) = row_keys::key(reader, found, element);
        described.key = key;
        // An application's ids differ between databases, so one is used only where no text will do.
        if !is_shared {
            described.id.clear();
        }
    }
    let is_a_record = |row: &rows::Record| row_keys::names_a_record(reader, row, element, &fingerprint);
    if fingerprint.row_key().is_empty() || !row.as_ref().is_some_and(is_a_record) {
        fingerprint.row = None;
    }
    if reader.inspect_options.purpose == Purpose::Point && shows_only_a_value(element, &fingerprint) {
        (fingerprint.name, fingerprint.text) = Default::default();
    }
    (fingerprint, row.and_then(|row| row.element))
}

/// Whether the element is a grid's cell, or fills one. Its row and column identify it, and its text may be edited.
fn shows_only_a_value(element: &Element, fingerprint: &Fingerprint) -> bool {
    let cell = element.closest("[role=gridcell]").ok().flatten();
    let text = fingerprint.wording();
    fingerprint.is_a_cell()
        && cell.is_some_and(|cell| dom::text_content(&cell) == dom::text_content(element))
        && !fingerprint.row_key().iter().any(|key| key == text)
        && !names_an_action(text)
}

/// Returns the page's other controls and the elements with this one's tag and first class, nearest
/// first. Hidden ones come last.
fn nearest_first(reader: &Reader, element: &Element, fingerprint: &Fingerprint) -> Vec<Element> {
    let class = fingerprint.classes.first().map(|class| format!(".{}", css_identifier(class))).unwrap_or_default();
    let built_alike = css_identifier(&fingerprint.tag) + &class;
    let css = match fingerprint.kind() {
        Kind::Frame => "iframe, frame".to_owned(),
        _ if dom::is(element, roles::CONTROLS) => roles::CONTROLS.to_owned(),
        _ => format!("{}, {built_alike}", roles::CONTROLS),
    };
    let centre = dom::rect(element).centre();
    let distance = |other: &Element| {
        let rect = dom::to_rect(&other.get_bounding_client_rect());
        if rect.area() > 0.0 { rect.centre().distance(centre) as u32 } else { u32::MAX }
    };
    let wanted = Wanted { words: words(fingerprint.wording()), ..Wanted::of(fingerprint, false) };
    let found = match Shortlist::of(reader, &wanted, std::slice::from_ref(element)) {
        Some(shortlist) => shortlist.select(reader, &css),
        None => reader.select_everywhere(&css),
    };
    let mut others = query::distinct(found.into_iter().filter(|other| other != element));
    others.sort_by_cached_key(distance);
    others
}

fn look_alikes(reader: &Reader, element: &Element, fingerprint: &Fingerprint, others: &[Element]) -> Vec<Fingerprint> {
    let reads_text = reader.inspect_options.purpose == Purpose::ReadText;
    let label = |element: &Element| if reads_text { String::new() } else { reader.words(element) };
    let (own_label, own_test_id) = (label(element), reader.test_id(element));
    let likeness = |other: &Element| {
        if reader.kind(other) != fingerprint.kind() {
            return None;
        }
        let theirs = label(other);
        let shares_attribute = (own_test_id.is_some() && reader.test_id(other) == own_test_id)
            || (!fingerprint.field_name.is_empty() && dom::attribute(other, "name") == fingerprint.field_name);
        let markup = || [reader::icon(other), dom::attribute(other, "id"), dom::attribute(other, "class")].join(" ");
        confusability_rank(&own_label, &theirs, shares_attribute, || reader::classes(other) == fingerprint.classes)
            .or_else(|| {
                (fingerprint.kind() == Kind::Button && theirs.is_empty() && depicts(&own_label, &markup())).then_some(1)
            })
            .filter(|rank| *rank == 0 || !labels::visible_parts(other).is_empty())
            .filter(|_| !dom::contains(other, element) && !dom::contains(element, other))
    };
    let mut ranked: Vec<(u8, &Element)> = others.iter().filter_map(|other| Some((likeness(other)?, other))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);

    let mut other_rows = 0;
    let mut chosen = Vec::new();
    for (_, other) in ranked.into_iter().take(3 * MAX_LOOK_ALIKES) {
        // The row key is the slowest part of a fingerprint to compute, so skip surplus rows before computing it.
        let is_elsewhere = |theirs: Row| fingerprint.row.as_ref().is_none_or(|own| own.texts != theirs.texts);
        if other_rows >= MAX_OTHER_ROWS && reader.row(other, &reader.own_fingerprint(other)).is_some_and(is_elsewhere) {
            continue;
        }
        let (mut theirs, _) = keyed_fingerprint(reader, other);
        let is_in_another_row = theirs.row.is_some() && theirs.row_key() != fingerprint.row_key();
        other_rows += usize::from(is_in_another_row);
        if !is_in_another_row || other_rows <= MAX_OTHER_ROWS {
            theirs.language.clear();
            theirs.row.iter_mut().for_each(|row| row.truncate(if is_in_another_row { MAX_ROW_TEXTS } else { 0 }));
            chosen.push(theirs);
        }
        if chosen.len() == MAX_LOOK_ALIKES {
            break;
        }
    }
    chosen
}

/// Counts the visible elements of the same kind that have the same DOM path, ignoring sibling positions.
fn alike(reader: &Reader, element: &Element, fingerprint: &Fingerprint) -> usize {
    let steps: Vec<String> = fingerprint.shape().split('/').skip(1).map(css_identifier).collect();
    let most = if fingerprint.wording().is_empty() && fingerprint.row.is_none() { usize::MAX } else { MAX_ALIKE };
    let top = if fingerprint.shadow.is_empty() { "" } else { ":host > " };
    let found = dom::select(&element.get_root_node(), &format!("{top}{}", steps.join(" > ")));
    found
        .iter()
        .filter(|other| reader.kind(other) == fingerprint.kind() && !labels::visible_parts(other).is_empty())
        .take(most)
        .count()
}
