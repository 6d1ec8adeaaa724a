//! A flow made ready to run. Whatever would stop it for certain is refused before step one.

use std::collections::BTreeMap;

use surefoot_core::flow::{Action, Flow, FormatError, Input, Step, fill_variables};
use url::Url;

use super::address::Base;
use crate::browser::Chord;
use crate::outcome::Failure;
use crate::secrets::{self, Secrets};
use crate::settings::parse_url;

pub struct Plan {
    /// The flow's steps, with their variables filled in.
    pub steps: Vec<Step>,
    pub(super) base: Base,
    pub(super) secrets: Secrets,
}

impl Plan {
    pub fn new(flow: &Flow, base_url: Option<&Url>, secrets: &BTreeMap<String, String>) -> Result<Plan, Failure> {
        let refuse = |error: FormatError| Failure::usage(error.to_string());
        let recorded = flow.base_url.as_deref().map(parse_url).transpose();
        let recorded = recorded.map_err(|remedy| refuse(FormatError::new("baseUrl", format!("{remedy}."))))?;
        let base = Base { current: base_url.cloned().or_else(|| recorded.clone()), recorded };

        let prepared = flow
            .steps
            .iter()
            .enumerate()
            .map(|(index, step)| prepare(step, flow, &base).map_err(|error| refuse(error.in_step(index))));
        let steps = prepared.collect::<Result<_, _>>()?;
        let secrets = Secrets::gather(&flow.steps.iter().collect::<Vec<_>>(), secrets).map_err(|missing| {
            let variables: Vec<String> = missing.iter().map(|name| secrets::variable(name)).collect();
            let noun = if missing.len() == 1 { "secret" } else { "secrets" };
            Failure::usage(format!("the flow needs the {noun} {}.", missing.join(", ")))
                .with_remedy(format!("Set {} in the environment.", variables.join(" and ")))
        })?;
        Ok(Plan { steps, base, secrets })
    }

    pub(super) fn text<'a>(&'a self, input: &'a Input) -> &'a str {
        match input {
            Input::Text(text) => text,
            Input::Secret { secret } => self.secrets.value(secret),
        }
    }
}

fn prepare(step: &Step, flow: &Flow, base: &Base) -> Result<Step, FormatError> {
    let mut step = step.clone();
    let mut unknown = None;
    let mut fill = |field: &'static str, text: &mut String| match fill_variables(text, |name| {
        flow.variables.get(name).cloned().ok_or_else(|| name.to_owned())
    }) {
        Ok(filled) => *text = filled,
        Err(name) => drop(unknown.get_or_insert((field, name))),
    };
    match &mut step.action {
        Action::Navigate { url } | Action::AssertUrl { url, .. } => fill("url", url),
        Action::Fill { value: Input::Text(text), .. } | Action::AssertValue { value: Input::Text(text), .. } => {
            fill("value", text)
        }
        Action::AssertText { text, .. } => fill("text", text),
        Action::Select { options, .. } => {
            options
                .iter_mut()
                .flat_map(|option| option.label.iter_mut().chain(&mut option.value))
                .for_each(|text| fill("options", text));
        }
        _ => {}
    }
    if let Some(target) = step.action.target_mut() {
        target.rewrite_texts(&mut |text| fill("target", text));
    }
    if let Some((field, name)) = unknown {
        let problem = format!(
            "the variable \"{name}\" has no value. Add it to `variables`, or write ${{$}} for a plain dollar sign."
        );
        return Err(FormatError::new(field, problem));
    }

    match &step.action {
        Action::Navigate { url } | Action::AssertUrl { url, contains: false } => {
            base.resolve(url).map_err(|problem| FormatError::new("url", problem))?;
        }
        Action::Press { key, .. } | Action::KeyDown { key } | Action::KeyUp { key } => {
            Chord::parse(key).map_err(|name| unknown_key(&name))?;
        }
        _ => {}
    }
    let lacks = |field, what| {
        Err(FormatError::new(
            field,
            format!("this Surefoot cannot replay {what}. Remove the step, or update Surefoot."),
        ))
    };
    if step.action.target().is_some_and(|target| target.pixels.is_some()) {
        return lacks("target.pixels", "pixel targets");
    }
    if step.tab.is_some() {
        return lacks("tab", "steps in another tab");
    }
    Ok(step)
}

pub fn unknown_key(name: &str) -> FormatError {
    FormatError::new(
        "key",
        format!("\"{name}\" is not a key. Name keys as a page does, such as Enter, ArrowDown or Control+s."),
    )
}
