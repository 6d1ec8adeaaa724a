//! Converts a Selenium IDE project, following what the IDE and its command-line runner do with it.

mod blocks;
mod commands;
mod dialogs;
mod facts;
mod locators;
mod older;
mod places;
pub mod readers;
pub mod source;
mod text;
mod typing;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use surefoot_base::settings::parse_url;
use surefoot_core::credentials::{looks_like_a_secret, names_a_secret};
use surefoot_core::flow::{Action, CheckAction, ControlAction, Flow, FormatError, Input, InputAction, Step};
use surefoot_core::recording::unused;

use super::browser_options::move_credentials;
use super::passwords::{names_a_password, plain_text, secret_name};
use crate::file_names::{FLOW_SUFFIX, slug, stem};
use crate::opened::assign_step_ids;
use source::{Command, Test};
use walk::{MAX_COMMANDS, Walk};

const NOT_STORED: &str = "nothing in it stores";

/// It has no `Debug`, so that its secrets cannot be printed by accident.
pub struct Project {
    /// Each test, and after them each suite whose tests share a browser.
    pub tests: Vec<Converted>,
    pub secrets: BTreeMap<String, String>,
    pub notices: Vec<String>,
}

pub struct Converted {
    /// The flow, with the steps of the tests that it calls with `run` inlined.
    pub flow: Flow,
    pub errors: Vec<FormatError>,
    pub notices: Vec<String>,
    /// For each `run` command, the range of steps that it became and the index of the test that it called.
    runs: Vec<(Range<usize>, usize)>,
}

pub fn convert(project: source::Project, path: &Path) -> Result<Project, FormatError> {
    let source::Project { dialect, mut notices, version, url, mut tests, suites } = project;
    let application = if url.contains("://") { url.clone() } else { stem(path) };
    if version.parse::<f64>().is_ok_and(|version| version >= 4.0) {
        return Err(FormatError::new("version", "projects of versions 1 to 3 can be read. Update Surefoot."));
    }
    if tests.is_empty() {
        return Err(FormatError::new("tests", "the project has no tests. Save it again from Selenium IDE."));
    }
    let base = parse_url(url.trim()).ok();
    if base.is_none() && !url.trim().is_empty() {
        notices.push("The project's `url` is no web address, so relative ones need --base-url.".to_owned());
    }

    // For each test index, `tags` lists the suites that run the test on its own, and `shared` names a suite that runs
    // it in a browser session shared with other tests.
    let (mut tags, mut shared) = (vec![Vec::new(); tests.len()], BTreeMap::new());
    let count = tests.len();
    for suite in &suites {
        let mut members = Vec::new();
        for id in suite.tests.iter().map(|test| test.as_str().or(test["id"].as_str()).unwrap_or_default()) {
            let same = (0..count).filter(|index| tests[*index].id == id);
            match same.clone().find(|index| !members.contains(index)).or(same.clone().next()) {
                Some(index) => members.push(index),
                None => notices.push(format!("The suite \"{}\" names a test that is not there: {id}", suite.name)),
            }
        }
        if suite.persist_session == Some(true) && members.len() > 1 {
            shared.extend(members.iter().map(|index| (*index, &suite.name)));
            let commands = members.iter().map(|index| Command::run(&tests[*index].id)).collect();
            tests.push(Test { name: suite.name.clone(), commands, ..Test::default() });
            tags.push(vec![suite.name.clone()]);
        } else {
            members.iter().for_each(|index| tags[*index].push(suite.name.clone()));
        }
    }

    let (mut converted, mut budget, mut passwords) = (Vec::new(), MAX_COMMANDS, BTreeMap::new());
    for (test, mut tags) in tests.iter().zip(tags) {
        let Walk { mut steps, names, windows, mut errors, mut notices, runs, .. } =
            Walk::through(test, &tests[..count], dialect, base.as_ref(), &mut budget);
        steps.iter_mut().for_each(|step| hide_password(&mut step.action, &application, &mut passwords));
        tags.dedup();
        let name = if test.name.trim().is_empty() { stem(path) } else { test.name.clone() };
        let mut flow = Flow { tags, steps, variables: names.unstored.clone(), ..Flow::new(name) };
        flow.base_url = base.as_ref().map(|_| url.trim().to_owned());
        for name in flow.variables.keys().filter(|name| !names.is_stored(name)) {
            notices.push(format!("test \"{}\": {NOT_STORED} ${{{name}}}. --var can give it a value.", flow.name));
        }
        let used = flow.steps.iter().flat_map(Step::variables_used).map(|(_, name)| name);
        flow.variables
            .extend(used.filter(|name| windows.contains(name)).map(|name| (name.clone(), name)).collect::<Vec<_>>());
        hide_credentials(&mut flow, &mut passwords);
        assign_step_ids(&mut flow);
        if let (true, Err(error)) = (errors.is_empty(), flow.check()) {
            errors.push(FormatError::new("", format!("test \"{}\": {}", flow.name, error.problem)));
        }
        converted.push(Converted { flow, errors, notices, runs });
    }
    if budget == 0 {
        let problem = format!("with each `run` written out, a project may have {MAX_COMMANDS} commands. Split it.");
        return Err(FormatError::new("tests", problem));
    }
    mark_skipped_tests(&mut converted, &shared);
    converted.iter_mut().zip(&tests).for_each(|(it, test)| it.flow.tags.extend(test.tags.clone()));
    let secrets = passwords.into_iter().map(|(password, name)| (name, password)).collect();
    Ok(Project { tests: converted, secrets, notices })
}

/// Marks as skipped the tests that should not run on their own. Selenium's runner runs only suites; in a project
/// without suites, every test that no other test calls is run.
fn mark_skipped_tests(tests: &mut [Converted], shared: &BTreeMap<usize, &String>) {
    let has_suites = tests.iter().any(|test| !test.flow.tags.is_empty());
    let called: BTreeSet<usize> = tests.iter().flat_map(|test| &test.runs).map(|(_, index)| *index).collect();
    for (index, test) in tests.iter_mut().enumerate().filter(|(_, test)| test.flow.tags.is_empty()) {
        test.flow.skip = match (shared.get(&index), called.contains(&index)) {
            (Some(suite), _) => Some(format!("It is a part of \"{suite}\".")),
            (None, true) => Some("Other tests run it.".to_owned()),
            (None, false) => has_suites.then(|| "It is in no suite.".to_owned()),
        };
        if called.contains(&index) {
            test.notices.retain(|notice| !notice.contains(NOT_STORED));
        }
    }
}

/// Takes `user:password@` out of the flow's addresses. Two tests may give one host different passwords.
fn hide_credentials(flow: &mut Flow, passwords: &mut BTreeMap<String, String>) {
    let moved = move_credentials(flow);
    for input in flow.browser_options.http_credentials.iter_mut().flat_map(|it| &mut it.password) {
        let Input::Secret { secret } = input else { continue };
        let Some(password) = moved.get(secret) else { continue };
        let next = unused(secret, |name| passwords.values().any(|it| it == name));
        secret.clone_from(passwords.entry(password.clone()).or_insert(next));
    }
}

/// Replaces a password in the action with a secret. `passwords` maps each password to its secret's name, so that a
/// password used in several tests becomes a single secret.
fn hide_password(action: &mut Action, application: &str, passwords: &mut BTreeMap<String, String>) {
    let is_named = match &*action {
        Action::Control(ControlAction::Set { variable, json, .. }) => !json && names_a_secret(variable),
        other => other.target().is_some_and(|target| target.selectors.iter().any(names_a_password)),
    };
    let (Action::Input(InputAction::Fill { value, .. } | InputAction::Type { value, .. })
    | Action::Control(ControlAction::Set { value, .. })
    | Action::Check(CheckAction::AssertValue { value, .. })) = action
    else {
        return;
    };
    if let Some(password) = plain_text(value).filter(|it| (is_named && !it.is_empty()) || looks_like_a_secret(it)) {
        let next = secret_name(application, passwords.values());
        *value = Input::Secret { secret: passwords.entry(password).or_insert(next).clone() };
    }
}

impl Project {
    /// Returns all conversion errors without duplicates. A test repeats the errors of every test that it calls.
    pub fn errors(&self) -> Vec<FormatError> {
        let mut seen = BTreeSet::new();
        self.tests.iter().flat_map(|test| &test.errors).filter(|error| seen.insert(&error.problem)).cloned().collect()
    }

    /// Returns the flows, each with a unique file name. An inlined `run` becomes a `call` step if the called flow has
    /// exactly the same steps.
    pub fn into_files(self) -> Vec<(PathBuf, Flow)> {
        let (mut taken, mut names) = (BTreeSet::new(), Vec::new());
        for test in &self.tests {
            let stem = slug(&test.flow.name).unwrap_or_else(|| "test".to_owned());
            let mut numbered = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
            names.push(numbered.find(|name| taken.insert(name.clone())).unwrap_or_default() + FLOW_SUFFIX);
        }
        let bare = |step: &Step| Step { id: String::new(), ..step.clone() };
        let mut flows: Vec<Flow> = self.tests.iter().map(|test| test.flow.clone()).collect();
        let mut called = BTreeSet::new();
        for (test, flow) in self.tests.iter().zip(&mut flows) {
            for (steps, index) in test.runs.iter().rev() {
                let other = &self.tests[*index].flow;
                // A called flow's own variables would shadow its caller's, so it must have none. A skipped flow runs
                // only when it is called, so its variables can be cleared below.
                if (other.variables.is_empty() || other.skip.is_some())
                    && flow.steps[steps.clone()].iter().map(bare).eq(other.steps.iter().map(bare))
                {
                    let call = Action::Control(ControlAction::Call {
                        flow: names[*index].clone(),
                        variables: BTreeMap::new(),
                    });
                    flow.steps.splice(steps.clone(), [Step::new(String::new(), call)]);
                    called.insert(*index);
                }
            }
            assign_step_ids(flow);
        }
        called.into_iter().for_each(|index| flows[index].variables.clear());
        names.into_iter().map(PathBuf::from).zip(flows).collect()
    }
}
