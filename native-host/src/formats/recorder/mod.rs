//! Converts the JSON of Chrome DevTools' Recorder, following what `@puppeteer/replay` does with it.

mod passwords;
mod selectors;
mod source;
mod steps;

use serde_json::Value;
use surefoot_core::flow::{Action, Flow, FormatError, Step, StepIds};
use url::Url;

pub use source::STEP_TYPES;
use source::{Kind, Recording};

use super::{Format, Opened};

/// Fails with every step that is wrong or has no equivalent, so that one pass of edits is enough.
pub fn convert(document: Value) -> Result<Opened, Vec<FormatError>> {
    let recording = Recording::read(document)?;
    let base = recording.steps.iter().find_map(|step| match &step.kind {
        Kind::Navigate { url } => Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")),
        _ => None,
    });
    let base = base.map(|url| url.origin());

    let mut flow = Flow::new(recording.title);
    flow.base_url = base.as_ref().map(|origin| origin.ascii_serialization());
    let mut errors = Vec::new();
    let count = recording.steps.len();
    for (index, step) in recording.steps.into_iter().enumerate() {
        // Every run closes its page at the end.
        if index + 1 == count && matches!(step.kind, Kind::Close {}) && step.common.is_in_main_page() {
            continue;
        }
        match steps::convert(step, recording.timeout, base.as_ref()) {
            // Ids by position, until the steps are final, let `check` speak of the recording's own steps.
            Ok(step) => flow.steps.push(Step { id: index.to_string(), ..step }),
            Err(error) => errors.push(error.in_step(index)),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    flow.check().map_err(|error| vec![error])?;

    let secrets = passwords::extract(&mut flow.steps);
    flow.steps = join_key_pairs(flow.steps);
    if let Some(Action::SetViewport { viewport }) = flow.steps.first().map(|step| &step.action) {
        flow.viewport = Some(*viewport);
        flow.steps.remove(0);
    }
    give_ids(&mut flow);
    Ok(Opened { flow, format: Format::Recorder, secrets })
}

/// For a recording whose steps have been learnt. Returns the names of the new secrets.
pub fn hide_passwords(flow: &mut Flow) -> Vec<String> {
    let secrets = passwords::extract(&mut flow.steps);
    if !secrets.is_empty() {
        give_ids(flow);
    }
    secrets.into_keys().collect()
}

/// Ids are digests of the steps, so they are made only once the passwords are out.
fn give_ids(flow: &mut Flow) {
    let mut ids = StepIds::default();
    for step in &mut flow.steps {
        step.id = ids.next(&step.action);
    }
}

fn join_key_pairs(steps: Vec<Step>) -> Vec<Step> {
    let mut joined: Vec<Step> = Vec::new();
    for step in steps {
        if let Action::KeyUp { key } = &step.action
            && let Some(down) = joined.last_mut()
            && matches!(&down.action, Action::KeyDown { key: held } if held == key)
        {
            down.action = Action::Press { key: key.clone(), target: None };
            down.effect = down.effect.take().or(step.effect);
            down.timeout = down.timeout.max(step.timeout);
        } else {
            joined.push(step);
        }
    }
    joined
}
