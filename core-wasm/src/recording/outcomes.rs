//! Attaches write requests to the recorded steps, and generalizes the URLs in their effects.

use std::collections::BTreeMap;

use super::entry::{Entry, EntryState};
use super::link::NUMBER_PATTERN;
use crate::address::Supplied;
use crate::flow::{Action, CheckAction, Effect, Input, InputAction, Step, TabAction, fill_variables, reference};
use crate::traffic::{Answer, Request, RequestKind};
use crate::{address, traffic};

/// Fills in the steps' effects. `steps[i]` is the step of `entries[i]`, already linked to the flow's `variables`.
/// `supplied` is what earlier steps have supplied, and `home` is the origin of the flow's base URL.
pub fn place(
    requests: &[Request],
    entries: &[Entry],
    steps: &mut [Step],
    (variables, mut supplied): (&BTreeMap<String, String>, Supplied),
    home: &str,
) {
    let mut acting: Vec<usize> = (0..entries.len()).filter(|index| entries[*index].may_cause(f64::INFINITY)).collect();
    acting.sort_by(|a, b| entries[*a].pressed.total_cmp(&entries[*b].pressed));
    let input = |entry: &Entry| traffic::Input::of(&entry.step.action, entry.pressed, entry.time.max(entry.answered));
    let inputs: Vec<_> = acting.iter().map(|index| input(&entries[*index])).collect();
    let typed: Vec<String> = entries.iter().filter_map(|entry| typed_by(&entry.step)).collect();
    let mut own: BTreeMap<usize, _> = acting.into_iter().zip(traffic::attribute(requests, &inputs, &typed)).collect();

    let (mut has_unsent_secret, mut private_fields) = (false, Vec::new());
    // Each address that the steps have led to, with the time of its step.
    let mut visited: Vec<(f64, String)> = Vec::new();
    for (index, (entry, step)) in entries.iter().zip(steps).enumerate() {
        supplied.typed.extend(typed_by(&entry.step));
        supplied.variables.extend(supplied_by(entry, step, variables));
        if let Action::Tab(TabAction::Navigate { url }) = &step.action {
            supplied.opened.extend([url].into_iter().chain(step.effect.iter().flat_map(|it| &it.navigates)).cloned());
        }
        // Steps without an element get no requests. A canvas may be a remote desktop, where every move sends one.
        let own = own.remove(&index).filter(|_| entry.element.is_some()).unwrap_or_default();
        let mut writes = traffic::writes_of(&own, &entry.step.action, &supplied, home);
        // The first write after a password may carry it under any name, and even a digest would help to guess it.
        has_unsent_secret |= matches!(entry.entry_state, EntryState::Secret(_)) || answers_with_a_secret(step);
        if !writes.is_empty() && std::mem::take(&mut has_unsent_secret) {
            let names = writes.iter().flat_map(|write| &write.constants).filter(|(_, value)| value.contains('#'));
            private_fields.extend(names.map(|(name, _)| name.clone()));
        }
        writes.iter_mut().for_each(|write| write.constants.retain(|name, _| !private_fields.contains(name)));
        if !writes.is_empty() {
            step.effect.get_or_insert_default().writes = writes;
        }
        let is_in_a_frame = step.action.target().is_some_and(|target| !target.frames.is_empty());
        let frame = own.iter().rfind(|own| is_in_a_frame && own.request.kind == RequestKind::Frame);
        if let Some(Answer::Status(status @ 400..)) = frame.map(|own| &own.request.answer) {
            step.effect.get_or_insert_default().status = Some(*status);
        }
        let opened = if let Action::Tab(TabAction::Navigate { url }) = &step.action { Some(url) } else { None };
        let address = step.effect.as_ref().and_then(|effect| effect.navigates.as_ref()).or(opened);
        visited.extend(address.map(|address| (entry.pressed, address.clone())));
        let Some(effect) = &mut step.effect else { continue };
        // An absence check's heading was read when its element was picked. Drop it if the flow has left
        // that page since.
        let picked_at = visited.iter().rfind(|(time, _)| *time <= entry.pressed);
        let has_moved =
            visited.last().is_some_and(|(_, now)| picked_at.is_none_or(|(_, then)| !address::is_same_path(then, now)));
        effect.heading.take_if(|_| has_moved);
        effect.navigates = effect.navigates.take().map(|address| supplied.generalize(&address, home));
        // Replace variables' values with references in the expected field value and heading, so that
        // they follow the variables.
        for text in effect.becomes.iter_mut().chain(&mut effect.heading) {
            for (name, value) in &supplied.variables {
                *text = crate::words::replace_words(text, value, &reference(name));
            }
        }
        step.effect.take_if(|effect| *effect == Effect::default());
    }
}

fn answers_with_a_secret(step: &Step) -> bool {
    step.effect.iter().flat_map(|effect| &effect.dialogs).any(|it| matches!(it.text, Some(Input::Secret { .. })))
}

pub fn typed_by(step: &Step) -> Option<String> {
    match &step.action {
        Action::Input(
            InputAction::Fill { value: Input::Text(text), .. } | InputAction::Type { value: Input::Text(text), .. },
        ) => fill_variables(text, |_| Err(())).ok().filter(|text| !text.is_empty()),
        Action::Input(InputAction::Select { options, .. }) => options.first()?.value.clone(),
        _ => None,
    }
}

/// The variable that the step typed or stored, with its value.
fn supplied_by(entry: &Entry, step: &Step, variables: &BTreeMap<String, String>) -> Option<(String, String)> {
    match (&step.action, &entry.entry_state) {
        (Action::Check(CheckAction::Store { variable, pattern, .. }), EntryState::Stored(text))
            if !text.is_empty() && pattern.as_deref() != Some(NUMBER_PATTERN) =>
        {
            Some((variable.clone(), text.clone()))
        }
        (Action::Input(InputAction::Fill { value: Input::Text(text), .. }), _) => variables
            .iter()
            .find(|(name, _)| reference(name) == *text)
            .map(|(name, value)| (name.clone(), value.clone())),
        _ => None,
    }
}
