//! Converts the JSON of Chrome DevTools' Recorder, following what `@puppeteer/replay` does with it.

pub(super) mod selectors;
mod source;
mod steps;

use serde_json::Value;
use surefoot_core::flow::{Action, Flow, FormatError, InputAction, Step, TabAction};
use url::Url;

pub use source::STEP_TYPES;

use super::passwords;
use crate::opened::{Format, Opened, assign_step_ids};
use source::{Kind, Recording};

/// Converts a recording to a flow. The error lists every invalid or unsupported step, so all can be fixed at once.
pub fn convert(document: Value) -> Result<Opened, Vec<FormatError>> {
    let recording = Recording::read(document)?;
    let base = recording.steps.iter().find_map(|step| match &step.kind {
        Kind::Navigate { url } => Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")),
        _ => None,
    });
    let base = base.map(|url| url.origin());

    let mut flow = Flow::new(recording.title);
    flow.base_url = base.as_ref().map(|origin| origin.ascii_serialization());
    let (mut errors, mut notices, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
    let count = recording.steps.len();
    for (index, step) in recording.steps.into_iter().enumerate() {
        // A final `close` step is dropped, because every run closes its page anyway.
        if index + 1 == count && matches!(step.kind, Kind::Close {}) && step.common.elsewhere().is_none() {
            continue;
        }
        match steps::convert(step, recording.timeout, base.as_ref()) {
            Ok((step, address)) => {
                notices.extend(step.note.iter().map(|note| format!("step {}: {note}", index + 1)));
                // These ids are temporary and positional, so that errors from `check` refer to the recording's steps.
                flow.steps.push(Step { id: index.to_string(), ..step });
                addresses.push(address);
            }
            Err(error) => errors.push(error.in_step(index)),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    flow.check().map_err(|error| vec![error])?;

    flow.steps = in_their_tabs(flow.steps, addresses);
    let secrets = passwords::extract(&mut flow);
    flow.steps = join_key_pairs(flow.steps);
    if let Some(Action::Tab(TabAction::SetViewport { viewport })) = flow.steps.first().map(|step| &step.action) {
        flow.viewport = Some(*viewport);
        flow.steps.remove(0);
    }
    assign_step_ids(&mut flow);
    Ok(Opened { flow, format: Format::Recorder, secrets, notices })
}

/// Assigns steps to named tabs, inserting `FindTab` steps. A recording identifies a popup, or a frame in another
/// process, only by its URL at each step.
fn in_their_tabs(steps: Vec<Step>, addresses: Vec<Option<String>>) -> Vec<Step> {
    let (mut placed, mut known, mut last) = (Vec::new(), std::collections::BTreeMap::new(), None);
    for (mut step, address) in steps.into_iter().zip(addresses) {
        if let Some(url) = &address {
            let next = if known.is_empty() { "popup".to_owned() } else { format!("popup{}", known.len() + 1) };
            let name = known.entry(url.clone()).or_insert(next).clone();
            step.tab = Some(name.clone());
            if address != last {
                let find = Action::Tab(TabAction::FindTab { name, url: Some(url.clone()), title: None, index: None });
                placed.push(Step { timeout: step.timeout, ..Step::new(String::new(), find) });
            }
        }
        last = address;
        placed.push(step);
    }
    placed
}

fn join_key_pairs(steps: Vec<Step>) -> Vec<Step> {
    let mut joined: Vec<Step> = Vec::new();
    for step in steps {
        if let Action::Input(InputAction::KeyUp { key }) = &step.action
            && let Some(down) = joined.last_mut()
            && matches!(&down.action, Action::Input(InputAction::KeyDown { key: held }) if held == key)
        {
            down.action = Action::Input(InputAction::Press { key: key.clone(), target: None });
            down.effect = down.effect.take().or(step.effect);
            down.timeout = down.timeout.max(step.timeout);
        } else {
            joined.push(step);
        }
    }
    joined
}
