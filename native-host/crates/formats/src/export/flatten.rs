//! Flattens a flow for export: called flows are inlined, and declared variables become `set` steps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::web::take_user;
use surefoot_core::flow::{
    Action, BrowserOptions, CheckAction, ControlAction, Flow, FormatError, Input, InputAction, Step, blocks, reference,
    rewrite_script, split_name,
};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use url::Url;

use crate::base_url::Base;
use crate::browser_options;
use crate::flat_flow::Files;
use crate::{base_url, flat_flow};

pub struct Flat<'a> {
    pub flow: &'a Flow,
    pub base: Base,
    /// The flow's own folder.
    pub folder: PathBuf,
    /// With every password named as a secret.
    pub browser_options: BrowserOptions,
    pub steps: Vec<FlatStep>,
    pub dismiss: Vec<Target>,
    variables: BTreeSet<String>,
}

pub struct FlatStep {
    pub step: Step,
    /// The step's index in the outermost flow, or the index of the call that led to it.
    index: usize,
    /// For an inlined step, the name of the called flow and the step's index in it.
    inside: Option<(String, usize)>,
    pub uploads: Vec<PathBuf>,
}

/// Maps a called flow's own variables to their unique names in the flattened flow.
type Renamed = BTreeMap<String, String>;

pub fn flatten<'a>(flow: &'a Flow, files: &Files, settings: &Settings) -> Result<Flat<'a>, Failure> {
    flat_flow::check_files(flow, files)?;
    let recorded = flow.base_url.as_deref().and_then(|url| Url::parse(url).ok());
    let mut base = Base { current: settings.base_url.clone().or(recorded.clone()), recorded };
    base.current.iter_mut().for_each(|url| drop(take_user(url)));
    let dismiss = settings.dismiss.iter().map(|css| Target::by(Selector::css(css)).escaped()).collect();
    let (folder, mut browser_options) = (files.folder.to_owned(), browser_options::in_force(flow, settings));
    browser_options::hide_passwords(&mut browser_options, "");
    let mut flat = Flat { flow, base, folder, browser_options, steps: Vec::new(), dismiss, variables: BTreeSet::new() };
    flat.variables.extend(flow.steps.iter().filter_map(|step| step.action.stores()).map(str::to_owned));
    flat.variables.extend(flow.variables.keys().cloned());
    flat.declare(flow.variables.clone(), 0);
    flat.add(flow, files.folder, None, &Renamed::new(), files)?;
    Ok(flat)
}

impl Flat<'_> {
    /// Appends a flow's steps. For a called flow, `call` is the calling step and its index in the outermost flow.
    fn add(
        &mut self,
        flow: &Flow,
        folder: &Path,
        call: Option<(&Step, usize)>,
        names: &Renamed,
        files: &Files,
    ) -> Result<(), Failure> {
        use ControlAction::*;
        use InputAction::*;
        for rule in &flow.dismiss {
            let click = rename(&Step::new(String::new(), Action::click(rule.clone())), names);
            self.dismiss.extend(click.action.target().cloned());
        }
        let blocks = blocks(flow.steps.iter().map(|step| &step.action)).unwrap_or_default();
        for (own_index, step) in flow.steps.iter().enumerate() {
            let opener = blocks.get(own_index).copied().flatten().map(|block| &flow.steps[block.start].action);
            let (mut step, index) = (rename(step, names), call.map_or(own_index, |(_, index)| index));
            if let Some((call, _)) = call {
                (step.tab, step.timeout) = (step.tab.or(call.tab.clone()), step.timeout.or(call.timeout));
            }
            let find = |path: &String| files.find(path, folder).map_err(Failure::usage);
            let uploads = match &step.action {
                Action::Input(Upload { files, .. }) => files.iter().map(find).collect::<Result<_, _>>()?,
                Action::Control(Do { text, .. }) if step.action.needs_the_agent() => {
                    return Err(Failure::usage(format!("the sentence \"{text}\" has no steps yet."))
                        .with_remedy("Run the flow once, so that the agent performs it."));
                }
                Action::Control(Do { text, .. }) => {
                    self.push(Action::Control(Comment { text: text.clone() }), index);
                    continue;
                }
                Action::Control(End {}) if matches!(opener, Some(Action::Control(Do { .. }))) => {
                    continue;
                }
                Action::Control(Call { flow: path, variables: given }) => {
                    let file = find(path)?;
                    let (called, mut inner) = ((files.load)(&file)?, names.clone());
                    for name in called.variables.keys().chain(given.keys()).collect::<BTreeSet<_>>() {
                        let mut numbered =
                            (1..).map(|number| if number == 1 { name.clone() } else { format!("{name}{number}") });
                        inner.insert(
                            name.clone(),
                            numbered.find(|new| self.variables.insert(new.clone())).unwrap_or_default(),
                        );
                    }
                    let own = called.variables.iter().map(|(name, text)| (name, rename_text(text, &inner)));
                    let all = own.chain(given.iter().map(|(name, text)| (name, text.clone())));
                    self.push(Action::Control(Comment { text: called.name.clone() }), index);
                    self.declare(all.map(|(name, text)| (inner[name].clone(), text)).collect(), index);
                    self.add(&called, file.parent().unwrap_or(folder), Some((&step, index)), &inner, files)?;
                    continue;
                }
                _ => Vec::new(),
            };
            self.steps.push(FlatStep { step, index, inside: call.map(|_| (flow.name.clone(), own_index)), uploads });
        }
        Ok(())
    }

    /// Adds a `set` step for each variable, after the steps for the variables that its value refers to.
    fn declare(&mut self, mut pending: BTreeMap<String, String>, index: usize) {
        loop {
            let is_ready = |text: &str| !pending.keys().any(|name| text.contains(&reference(name)));
            let next = pending.iter().find(|(_, text)| is_ready(text)).map(|(name, _)| name.clone());
            let Some((variable, text)) =
                next.and_then(|name| pending.remove_entry(&name)).or_else(|| pending.pop_first())
            else {
                return;
            };
            self.push(Action::Control(ControlAction::Set { variable, value: Input::Text(text), json: false }), index);
        }
    }

    fn push(&mut self, action: Action, index: usize) {
        self.steps.push(FlatStep { step: Step::new(String::new(), action), index, inside: None, uploads: Vec::new() });
    }

    /// Rewrites a URL for tools that resolve it against the base URL like a link. The URL may contain variables.
    pub fn address(&self, written: &str) -> Result<String, String> {
        match &self.base.current {
            Some(base) if !written.starts_with("${") => {
                let (url, origin) = (self.base.resolve(written)?, base.origin().ascii_serialization());
                if base.join(written).as_ref() == Ok(&url) {
                    return Ok(written
                        .strip_prefix(&origin)
                        .filter(|rest| is_a_path(rest))
                        .unwrap_or(written)
                        .to_owned());
                }
                let whole = base_url::with_variables(&url);
                Ok(whole.strip_prefix(&origin).filter(|rest| is_a_path(rest)).unwrap_or(&whole).to_owned())
            }
            _ => Ok(written.to_owned()),
        }
    }
}

impl FlatStep {
    pub fn fault(&self, problem: &str) -> FormatError {
        let inside = self.inside.as_ref().map(|(flow, index)| format!("in step {} of \"{flow}\", ", index + 1));
        FormatError::new("", format!("{}{}: {problem}", inside.unwrap_or_default(), self.step.describe()))
            .in_step(self.index)
    }
}

fn is_a_path(text: &str) -> bool {
    text.starts_with('/') && !text.starts_with("//")
}

fn rename_text(text: &str, names: &Renamed) -> String {
    rewrite_script(text, |name| {
        let (name, path) = split_name(name);
        names.get(name).map(|new| reference(&format!("{new}{path}")))
    })
}

fn rename(step: &Step, names: &Renamed) -> Step {
    use CheckAction::*;
    use ControlAction::*;
    let mut step = step.clone();
    step.rewrite_texts(&mut |_, text| *text = rename_text(text, names));
    let (code, variables) = match &mut step.action {
        Action::Control(Script { code, variable, .. }) => (Some(code), variable.iter_mut().collect()),
        Action::Control(If { condition, .. } | ElseIf { condition, .. } | While { condition, .. })
        | Action::Check(AssertScript { condition, .. }) => (Some(condition), Vec::new()),
        Action::Check(Store { variable, .. })
        | Action::Control(Set { variable, .. })
        | Action::Check(AssertVariable { variable, .. }) => (None, vec![variable]),
        Action::Control(ForEach { list, variable }) => (None, vec![list, variable]),
        _ => (None, Vec::new()),
    };
    code.into_iter().for_each(|code| *code = rename_text(code, names));
    for variable in variables {
        let (name, path) = split_name(variable);
        *variable = format!("{}{path}", names.get(name).map_or(name, String::as_str));
    }
    step
}
