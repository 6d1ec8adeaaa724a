//! Introduces a variable for typed or stored text that later steps repeat, and makes those steps refer to it.

use super::{names, records};
use crate::address::has_segment;
use crate::fingerprint::{Fingerprint, Kind};
use crate::flow::{Action, CheckAction, Flow, Input, InputAction, Step, TabAction, reference};
use crate::word_lists::pages::SEARCH_STEP_WORDS;
use crate::words::{fold, has_digit, identifier_words, is_volatile, replace_words};

/// Picks a record's number out of a sentence such as "Order A-17 was created".
pub const NUMBER_PATTERN: &str = r"(?:\w+-)*\w*\d[\w-]*";
/// Only this many recent texts are tracked, because the whole recording is linked again after every action.
const MAX_SOURCES: usize = 32;

/// Text that later steps may repeat.
struct Source {
    /// The step that typed or stored it.
    index: usize,
    text: String,
    variable: String,
    origin: Origin,
    is_linked: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The text was typed to search for something that already exists.
    Searched,
    /// The text was typed as data, so a record that shows it later was created by the flow.
    Entered,
    Stored,
    /// The text is the only number in a longer stored text.
    StoredNumber,
}

impl Source {
    fn is_stored(&self) -> bool {
        matches!(self.origin, Origin::Stored | Origin::StoredNumber)
    }
}

/// Links the recorded steps, which begin at index `first`. `stored` has the text that each of them stored, if any.
pub fn link(flow: &mut Flow, first: usize, stored: &[Option<&str>]) {
    let mut sources: Vec<Source> = Vec::new();
    let mut taken: Vec<String> = flow.variables.keys().cloned().collect();
    for step in flow.steps[..first].iter().chain(&flow.steps[first + stored.len()..]) {
        taken.extend(step.action.stores().map(str::to_owned));
    }

    for index in 0..first + stored.len() {
        let (earlier, rest) = flow.steps.split_at_mut(index);
        let step = &mut rest[0];
        if index >= first {
            // Try stored text first, because it identifies one record. Then try the longest, so that "Acme" does not
            // match inside "Acme Ltd".
            sources.sort_by_key(|source| std::cmp::Reverse((source.is_stored(), source.text.len(), source.index)));
            for position in 0..sources.len() {
                // A step that stores a whole text cannot also store a part of it.
                let own = &sources[position];
                let is_ruled_out = sources
                    .iter()
                    .any(|other| other.is_linked && other.index == own.index && other.origin != own.origin);
                if !is_ruled_out
                    && follow(step, own, earlier)
                    && !std::mem::replace(&mut sources[position].is_linked, true)
                {
                    let source = &sources[position];
                    declare(source, &mut earlier[source.index], &mut flow.variables);
                }
            }
        }
        let stored = index.checked_sub(first).and_then(|recorded| stored[recorded]);
        let offered = sources_of(step, index, stored, &flow.variables, &mut taken, &sources);
        sources.extend(offered);
        if sources.len() > MAX_SOURCES {
            sources.sort_by_key(|source| std::cmp::Reverse(source.index));
            sources.truncate(MAX_SOURCES);
        }
    }
}

type Variables = std::collections::BTreeMap<String, String>;

/// Returns the texts from this step that later steps may repeat. Also names the variable of a `store` step.
fn sources_of(
    step: &mut Step,
    index: usize,
    stored: Option<&str>,
    variables: &Variables,
    taken: &mut Vec<String>,
    known: &[Source],
) -> Vec<Source> {
    let Some(fingerprint) = step.action.target().and_then(|target| target.fingerprint.clone()) else {
        return Vec::new();
    };
    let mut name = || {
        let name = names::variable_name(&fingerprint, |name| taken.iter().any(|other| other == name));
        taken.push(name.clone());
        name
    };
    let source =
        |text: &str, variable, origin| Source { index, text: text.to_owned(), variable, origin, is_linked: false };
    match (&mut step.action, stored) {
        (Action::Check(CheckAction::Store { variable, .. }), Some(text)) => {
            *variable = name();
            let parts = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'));
            let number = match parts.filter(|part| has_digit(part)).collect::<Vec<_>>()[..] {
                [number] if number != text && number.is_ascii() => {
                    Some(source(number, variable.clone(), Origin::StoredNumber))
                }
                _ => None,
            };
            let sources = [source(text, variable.clone(), Origin::Stored)].into_iter().chain(number);
            sources.filter(|source| source.text.chars().count() >= 2).collect()
        }
        (Action::Input(InputAction::Fill { value: Input::Text(value), .. }), _) => {
            let declared = variables.iter().find(|(name, _)| reference(name) == *value);
            let text = declared.map_or(&*value, |(_, text)| text);
            let is_usable = (3..=100).contains(&text.chars().count())
                && !is_volatile(text)
                && !text.contains("${")
                && *text == fold(text);
            // If the page already showed this text before it was typed, the typing did not create it.
            let was_there = fingerprint.neighbours.iter().chain(&fingerprint.sections).any(|shown| shown == text);
            if !is_usable || known.iter().any(|source| source.text == *text && source.origin == Origin::Entered) {
                return Vec::new();
            }
            let origin = if searches(&fingerprint) { Origin::Searched } else { Origin::Entered };
            let variable = declared.map_or_else(name, |(name, _)| name.clone());
            let is_a_label = was_there && fingerprint.row.is_none() && origin == Origin::Entered;
            vec![source(text, variable, if is_a_label { Origin::Searched } else { origin })]
        }
        _ => Vec::new(),
    }
}

/// Makes the step that a source came from set its variable.
fn declare(source: &Source, step: &mut Step, variables: &mut Variables) {
    match &mut step.action {
        Action::Input(InputAction::Fill { value, .. }) => {
            variables.insert(source.variable.clone(), source.text.clone());
            *value = Input::Text(reference(&source.variable));
        }
        Action::Check(CheckAction::Store { pattern, .. }) if source.origin == Origin::StoredNumber => {
            *pattern = Some(NUMBER_PATTERN.to_owned())
        }
        _ => {}
    }
}

/// Replaces the source's text in the step with a reference to its variable. Returns whether anything was replaced.
fn follow(step: &mut Step, source: &Source, earlier: &[Step]) -> bool {
    let reference = reference(&source.variable);
    let is_stored = source.is_stored();
    let (before, since) = earlier.split_at(source.index + 1);
    let is_saved = source.origin == Origin::Entered && saves(since);
    match step.action.target_mut() {
        Some(target) if is_stored => records::identify_by(target, &source.text),
        Some(target) if is_saved => records::identify_as_new(target, &source.text, before),
        _ => {}
    }
    // A word that was in an address before it was typed, such as "admin", is a part of the application.
    let is_a_route = before.iter().flat_map(addresses).any(|address| has_segment(address, &source.text));
    let led_there = step.effect.iter().flat_map(|it| &it.navigates).any(|address| has_segment(address, &source.text));
    let mut follows = led_there
        && !is_a_route
        && (is_saved || (source.origin == Origin::Entered && saves(std::slice::from_ref(step))));
    step.rewrite_texts(&mut |field, text| {
        let is_an_address =
            field == "url" || (text.starts_with('/') && !text.contains('[')) || text.starts_with("a[href");
        // Search text is replaced only where it is the whole text. A search for "Order" does not mean that "Order
        // history" depends on it.
        let may_be_a_part = match field {
            "value" | "options" => false,
            _ if is_an_address => is_stored || (is_saved && !is_a_route),
            _ => is_stored || is_saved,
        };
        let rewritten = match *text == source.text {
            true => reference.clone(),
            false if may_be_a_part && (is_an_address || !text.contains(['>', '['])) => {
                replace_words(text, &source.text, &reference)
            }
            false => return,
        };
        follows |= std::mem::replace(text, rewritten) != *text;
    });
    follows
}

/// The addresses that a step opens or leads to.
fn addresses(step: &Step) -> impl Iterator<Item = &String> {
    let opened = if let Action::Tab(TabAction::Navigate { url }) = &step.action { Some(url) } else { None };
    opened.into_iter().chain(step.effect.iter().flat_map(|effect| &effect.navigates))
}

/// Whether the field or button is part of a search or filter.
fn searches(control: &Fingerprint) -> bool {
    let said = [control.wording(), &control.placeholder, &control.field_name, &control.id, &control.form].join(" ");
    matches!(control.role.as_str(), "searchbox" | "combobox")
        || identifier_words(&said).iter().any(|word| SEARCH_STEP_WORDS.split(' ').any(|sign| sign == word))
}

/// Whether these steps, which follow a fill, submit its text as data and not as a search.
fn saves(steps: &[Step]) -> bool {
    let sends = |step: &&Step| match &step.action {
        Action::Input(InputAction::Click { target, .. }) => {
            target.fingerprint.as_deref().is_some_and(|fingerprint| fingerprint.kind() == Kind::Button)
        }
        Action::Input(InputAction::Press { key, .. }) => key.ends_with("Enter"),
        action => matches!(action, Action::Input(InputAction::Submit { .. })),
    };
    steps.iter().find(sends).is_some_and(|step| !step.action.fingerprint().is_some_and(searches))
}
