//! Prepares a flow for running. Errors that would certainly stop the run are reported before the first step.

use std::collections::BTreeMap;
use std::sync::Arc;

use regex_lite::Regex;
use surefoot_base::keys::Chord;
use surefoot_base::outcome::Failure;
use surefoot_base::secrets::Secrets;
use surefoot_base::settings::{ScreenChoice, Settings, parse_screen, parse_url};
use surefoot_core::flow::{
    Action, Block, BrowserOptions, CheckAction, ControlAction, Flow, FormatError, Input, InputAction, Step, TabAction,
    blocks, secret_in,
};
use surefoot_core::target::Target;
use surefoot_formats::base_url::Base;
use surefoot_formats::browser_options;
use surefoot_formats::flat_flow::{Files, FlatFlow, PlannedStep};
use surefoot_formats::variables::Variables;

use super::{clipboard, pixel_plan};

const EMPTY_TEXT: &str = "it is empty, and every text contains that. Give the text to look for.";

pub struct Plan {
    pub(super) layout: FlatFlow,
    /// For each step, the condition or loop that it begins, divides or ends.
    pub(super) blocks: Vec<Option<Block>>,
    pub(super) base: Base,
    pub browser_options: BrowserOptions,
    pub secrets: Secrets,
    /// The screen to connect to. `None` unless the flow names a screen or a step needs one.
    pub screen: Option<ScreenChoice>,
    /// For each step, whether it acts on pixels instead of the DOM.
    pub(super) on_pixels: Vec<bool>,
    pub(super) pastes: bool,
}

/// Values for one run, which override the flow's own. It does not derive `Debug`, because it can hold secrets.
#[derive(Clone, Default)]
pub struct Row {
    /// The row's position in its data file, counted from 1.
    pub number: Option<usize>,
    pub variables: BTreeMap<String, String>,
    /// Secret values by upper-case name.
    pub secrets: BTreeMap<String, String>,
}

impl Plan {
    pub fn new(
        flow: &Arc<Flow>,
        files: &Files,
        settings: &Settings,
        (row, secrets): (&Row, &BTreeMap<String, String>),
    ) -> Result<Plan, Failure> {
        let refuse = |error: FormatError| Failure::usage(error.to_string());
        let recorded = flow.base_url.as_deref().map(parse_url).transpose();
        let recorded = recorded.map_err(|remedy| refuse(FormatError::new("baseUrl", format!("{remedy}."))))?;
        let base = Base { current: settings.base_url.clone().or_else(|| recorded.clone()), recorded };

        let mut layout = FlatFlow::sharing(flow, files)?;
        row.variables.iter().for_each(|(name, text)| layout.variables.store(0, name, text.as_str().into()));
        let (mut variables, mut tabs) = (layout.variables.clone(), Vec::new());
        for (rule, scope) in &layout.dismiss {
            variables.fill_rule(rule, *scope).map_err(|error| Failure::usage(format!("a `dismiss` rule: {error}")))?;
        }
        let mut filled = Vec::new();
        for planned in &layout.steps {
            let step =
                validate_step(planned, &base, &mut variables, &mut tabs).map_err(|error| planned.refuse(error))?;
            // Keep a copy only if variables changed the step, so that a long flow is not held in memory twice.
            filled.push((step != *planned.step).then(|| Box::new(step)));
        }
        let rehearsed: Vec<&Step> =
            filled.iter().zip(&layout.steps).map(|(own, planned)| own.as_deref().unwrap_or(&planned.step)).collect();
        refuse_vacuous_flow(&layout.steps, &rehearsed)?;
        let browser_options = browser_options::in_force(flow, settings);
        let secrets = Secrets::gather((&rehearsed, &browser_options), &row.secrets, secrets)?;
        let own = flow.screen.as_deref().map(parse_screen).transpose();
        let own = own.map_err(|remedy| refuse(FormatError::new("screen", format!("{remedy}."))))?;
        // The `screen` setting applies only to flows that need a screen, so other flows in the same folder ignore it.
        let has_only_keys = |step: &&Step| {
            step.action.needs_no_page() || (matches!(step.action, Action::Input(_)) && step.action.target().is_none())
        };
        let is_wanted = own.is_some()
            || (rehearsed.iter().all(has_only_keys) && rehearsed.iter().any(|step| !step.action.needs_no_page()))
            || rehearsed
                .iter()
                .any(|step| step.window.is_some() || step.action.target().is_some_and(Target::is_on_the_screen));
        let screen = settings.screen.clone().or(own).filter(|_| is_wanted);
        let on_pixels = pixel_plan::on_pixels(rehearsed.iter().copied(), screen.is_some());
        let blocks = blocks(rehearsed.iter().map(|step| &step.action)).map_err(refuse)?;
        let pastes = rehearsed.iter().any(|step| clipboard::pastes(&step.action));
        Ok(Plan { layout, blocks, base, browser_options, secrets, screen, on_pixels, pastes })
    }

    /// Refuses an absence check that comes before any page is opened. Call this for a run in a new, blank tab.
    pub fn check_first_page(&self) -> Result<(), Failure> {
        let on_the_page = self.layout.steps.iter().zip(&self.on_pixels).filter(|(_, on_pixels)| !**on_pixels);
        let may_open = |action: &Action| {
            matches!(action, Action::Tab(TabAction::Navigate { .. }) | Action::Control(ControlAction::Do { .. }))
                || action.script().is_some()
        };
        let mut early = on_the_page.map(|(planned, _)| planned).take_while(|planned| !may_open(&planned.step.action));
        let problem = "no page is open yet, so this would pass on a blank tab. Put a `navigate` step before it.";
        let vacuous = early.find(|planned| self.screen.is_none() && planned.step.action.checks_absence());
        vacuous.map_or(Ok(()), |planned| Err(planned.refuse(FormatError::new("action", problem))))
    }

    /// The flow's steps, with those of the flows that it calls.
    pub fn steps(&self) -> &[PlannedStep] {
        &self.layout.steps
    }

    /// Where a `navigate` step leads, with any variable left as it is written.
    pub fn address_of(&self, planned: &PlannedStep) -> Option<String> {
        let Action::Tab(TabAction::Navigate { url }) = &planned.step.action else { return None };
        self.base.resolve(url).ok().map(String::from)
    }

    pub fn needs_the_agent(&self) -> bool {
        self.layout.steps.iter().any(|planned| planned.step.action.needs_the_agent())
    }

    pub fn needs_a_browser(&self) -> bool {
        let mut steps = self.layout.steps.iter().zip(&self.on_pixels).filter(|(it, _)| !it.step.action.needs_no_page());
        !matches!(self.screen, Some(ScreenChoice::Direct(_)))
            || steps.any(|(planned, is_on_pixels)| {
                !is_on_pixels || planned.step.action.target().is_some_and(|it| !it.is_on_the_screen())
            })
    }

    pub(super) fn text(&self, input: &Input) -> String {
        self.secrets.text(input)
    }
}

/// Refuses a flow that would pass no matter what the application does.
fn refuse_vacuous_flow(planned: &[PlannedStep], steps: &[&Step]) -> Result<(), Failure> {
    let only_prepares = |action: &Action| {
        let is_a_setting = matches!(action, Action::Tab(TabAction::SetViewport { .. } | TabAction::SetNetwork { .. }));
        is_a_setting
            || (action.needs_no_page()
                && !matches!(action, Action::Check(CheckAction::AssertVariable { .. }))
                && !action.needs_the_agent())
    };
    if steps.iter().all(|step| only_prepares(&step.action)) {
        return Err(Failure::usage("the flow has no step that does or checks anything.")
            .with_remedy("Record some steps into it, or give it `skip`."));
    }
    for (planned, step) in planned.iter().zip(steps) {
        let (field, expected) = match &step.action {
            Action::Check(CheckAction::AssertText { text, contains: true, .. }) => ("text", text),
            Action::Check(CheckAction::AssertTitle { title, contains: true }) => ("title", title),
            Action::Check(CheckAction::AssertUrl { url, contains: true }) => ("url", url),
            _ => continue,
        };
        if expected.trim().is_empty() {
            return Err(planned.refuse(FormatError::new(field, EMPTY_TEXT)));
        }
    }
    Ok(())
}

/// Validates a step without a browser, and returns it with its variables filled in. `tabs` holds the names of the tabs
/// that earlier steps open.
fn validate_step(
    planned: &PlannedStep,
    base: &Base,
    variables: &mut Variables,
    tabs: &mut Vec<String>,
) -> Result<Step, FormatError> {
    use CheckAction::*;
    use ControlAction::*;
    use InputAction::*;
    use TabAction::*;
    let step = variables.fill(&planned.step, planned.scope)?;
    let opens = matches!(step.action, Action::Tab(Navigate { .. }));
    if let Some((field, _)) = planned.step.variables_used().iter().find(|(_, name)| secret_in(name).is_some() && !opens)
    {
        return Err(FormatError::new(*field, "only an address takes ${$secret.NAME}. Write { \"secret\": \"NAME\" }."));
    }
    if let Some(origin) = step.origin.as_deref().filter(|origin| !matches!(*origin, "/" | "null")) {
        parse_url(origin).map_err(|remedy| FormatError::new("origin", format!("{remedy}.")))?;
    }
    match &step.action {
        Action::Tab(Navigate { url }) | Action::Check(AssertUrl { url, contains: false }) => {
            base.resolve(url).map_err(|problem| FormatError::new("url", problem))?;
        }
        Action::Input(Press { key, .. } | KeyDown { key } | KeyUp { key }) => {
            Chord::parse(key).map_err(|name| unknown_key(&name))?;
        }
        Action::Check(Store { pattern, .. }) => drop(pattern.as_deref().map(compile).transpose()?),
        Action::Check(AssertVariable { variable: name, .. }) | Action::Control(ForEach { list: name, .. }) => {
            let field = if step.action.is_check() { "variable" } else { "list" };
            variables.get(name, planned.scope).map_err(|problem| FormatError::new(field, problem))?;
        }
        Action::Tab(FindTab { name, .. }) => tabs.push(name.clone()),
        _ => {}
    }
    step.action.stores().into_iter().for_each(|variable| variables.promise(planned.scope, variable));
    pixel_plan::check(&step)?;
    match &step.tab {
        Some(name) if tabs.contains(name) => {}
        Some(name) if matches!(step.action, Action::Tab(Navigate { .. })) => tabs.push(name.clone()),
        Some(name) => {
            let problem =
                format!("no earlier step opens the tab \"{name}\". Give the step that opens it `effect.opensTab`.");
            return Err(FormatError::new("tab", problem));
        }
        None => {}
    }
    tabs.extend(step.effect.as_ref().and_then(|effect| effect.opens_tab.clone()));
    Ok(step)
}

pub fn compile(pattern: &str) -> Result<Regex, FormatError> {
    Regex::new(pattern)
        .map_err(|error| FormatError::new("pattern", format!("it is not a regular expression: {error}.")))
}

pub fn unknown_key(name: &str) -> FormatError {
    FormatError::new(
        "key",
        format!("\"{name}\" is not a key. Name keys as a page does, such as Enter, ArrowDown or Control+s."),
    )
}
