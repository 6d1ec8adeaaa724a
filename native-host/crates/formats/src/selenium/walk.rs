//! Converts a test's commands to steps in order, inlining the tests that it calls with `run`.

use std::ops::Range;

use surefoot_core::credentials::asks_for_a_secret;
use surefoot_core::flow::{Action, ControlAction, FormatError, Input, MAX_STEPS, Step};
use url::Url;

use super::blocks::OpenBlock;
use super::dialogs::{self, Dialogs};
use super::facts::{Fact, Facts, Subject};
use super::older::Session;
use super::source::{Command, Dialect, Test};
use super::text::{VariableNames, bare};

const DEEPEST_RUN: usize = 16;

pub struct Walk<'a> {
    pub tests: &'a [Test],
    pub base: Option<&'a Url>,
    /// How many more commands may be converted in the whole project.
    budget: &'a mut usize,
    pub steps: Vec<Step>,
    pub names: VariableNames,
    pub facts: Facts,
    dialogs: Dialogs,
    pub session: Session,
    /// The call stack of tests being converted, outermost first, each with the index of its current command.
    running: Vec<(&'a Test, usize)>,
    /// The variables that hold the handle of a window that a command opened.
    pub windows: Vec<String>,
    pub errors: Vec<FormatError>,
    pub notices: Vec<String>,
    /// For each of the test's own `run` commands, the range of steps that it became and the called test's index.
    pub runs: Vec<(Range<usize>, usize)>,
}

impl<'a> Walk<'a> {
    pub fn through(
        test: &'a Test,
        tests: &'a [Test],
        dialect: Dialect,
        base: Option<&'a Url>,
        budget: &'a mut usize,
    ) -> Walk<'a> {
        let (steps, session, dialogs, running, windows, errors, notices, runs) = Default::default();
        let (facts, names) = (Facts::at_the_start(), VariableNames::new(dialect));
        let mut walk = Walk {
            tests,
            base,
            budget,
            steps,
            names,
            facts,
            dialogs,
            session,
            running,
            windows,
            errors,
            notices,
            runs,
        };
        walk.test(test);
        std::mem::take(&mut walk.dialogs).finish(&mut walk.steps);
        walk
    }

    fn test(&mut self, test: &'a Test) {
        let mut open = Vec::new();
        for (index, command) in test.commands.iter().enumerate() {
            let Some(left) = self.budget.checked_sub(1) else { return };
            *self.budget = left;
            self.running.push((test, index));
            let outcome = match self.names.dialect {
                Dialect::Side => self.command(command, index, &mut open),
                _ => self.older_command(&test.commands, index, &mut open),
            };
            if let Err(problem) = outcome {
                self.error(&problem);
            }
            self.running.pop();
        }
        for OpenBlock { command, .. } in open.into_iter().filter(|block| block.label.is_none()) {
            let end = if test.commands[command].command.trim() == "do" { "repeatIf" } else { "end" };
            self.errors.push(FormatError::new("", format!("{}: no `{end}` closes it. Add one.", place(test, command))));
        }
    }

    fn place(&self) -> String {
        self.running.last().map(|(test, index)| place(test, *index)).unwrap_or_default()
    }

    pub fn error(&mut self, problem: &str) {
        self.errors.push(FormatError::new("", format!("{}: {problem}", self.place())));
    }

    pub fn notice(&mut self, text: &str) {
        let notice = format!("{}: {text}", self.place());
        self.notices.extend(Some(notice).filter(|notice| !self.notices.contains(notice)));
    }

    pub fn command(&mut self, command: &Command, index: usize, open: &mut Vec<OpenBlock>) -> Result<(), String> {
        let (name, first) = (command.command.trim(), self.steps.len());
        let mut actions = Vec::new();
        match name {
            "" => actions.extend(Some(command.comment.clone()).filter(|it| !it.is_empty()).map(comment)),
            _ if name.starts_with("//") || command.skip == Some(true) => actions.push(disabled(command)),
            "debugger" | "setSpeed" => {
                self.notice("It does nothing. To watch a run, use --headed and --slow-mo.");
                actions.push(disabled(command));
            }
            "open" => actions.push(self.open(&command.target)),
            "run" => self.run(&command.target)?,
            "type" | "sendKeys" => actions = self.typing(command)?,
            "selectFrame" => self.select_frame(&command.target)?,
            "selectWindow" => {
                let find = self.select_window(&command.target)?;
                self.steps.extend(find.map(|find| Step::new(String::new(), find)));
            }
            "storeWindowHandle" => {
                let written = if command.target.trim().is_empty() { &command.value } else { &command.target };
                let (variable, window) = (self.names.store(written)?, self.window()?);
                let value = Input::Text(window.clone().unwrap_or_else(|| "main".to_owned()));
                self.facts.set(Subject::Variable(variable.clone()), Fact::Window(window));
                self.steps.push(Step::new(
                    String::new(),
                    Action::Control(ControlAction::Set { variable, value, json: false }),
                ));
            }
            "if" | "while" | "times" | "forEach" | "do" | "elseIf" | "else" | "end" | "repeatIf" => {
                self.convert_control_flow(name, command, index, open)?
            }
            _ => match dialogs::role_of(name) {
                Some((kind, role)) => {
                    self.dialogs.take(kind, role, self.names.text(&command.target), &mut self.steps)?
                }
                None => actions.push(self.action(name, command)?),
            },
        }
        if name == "run" { Ok(()) } else { self.add_all(actions, command, first) }
    }

    /// Adds a command's last actions. Its steps start at `first`.
    pub fn add_all(&mut self, actions: Vec<Action>, command: &Command, first: usize) -> Result<(), String> {
        for action in actions {
            self.note_value(&action, command);
            self.add(action)?;
        }
        if self.steps.len() > first { self.finish(command, first) } else { Ok(()) }
    }

    pub fn add(&mut self, action: Action) -> Result<(), String> {
        for (variable, secret) in std::mem::take(&mut self.names.from_environment) {
            self.notice(&format!("It reads {} in place of {secret}.", surefoot_base::secrets::variable(&secret)));
            let value = Input::Secret { secret };
            self.steps
                .push(Step::new(String::new(), Action::Control(ControlAction::Set { variable, value, json: false })));
        }
        let tab = if action.needs_no_page() { Ok(None) } else { self.window() };
        self.steps.push(Step { tab: tab.clone().unwrap_or_default(), ..Step::new(String::new(), action) });
        tab.map(drop)
    }

    /// Records what is known about the value that the action stores, since a later `run` or `selectWindow` may use it.
    pub fn note_value(&mut self, action: &Action, command: &Command) {
        let Some(variable) = action.stores() else { return };
        let written = command.target.trim();
        let fact = match command.command.trim() {
            "store" if written.matches("${").count() == 1 && bare(written) != written => {
                self.facts.peek(&Subject::Variable(self.names.read(written)))
            }
            "store" if !written.contains("${") => Fact::Text(written.to_owned()),
            _ => Fact::Unknown,
        };
        self.facts.set(Subject::Variable(variable.to_owned()), fact);
    }

    /// Applies a command's comment, soft (`verify`) flag, timeout and opened window to its steps, which start at
    /// `first`.
    fn finish(&mut self, command: &Command, first: usize) -> Result<(), String> {
        let (name, last) = (command.command.trim(), self.steps.len() - 1);
        self.steps[first].note = Some(command.comment.clone()).filter(|note| !note.is_empty() && !name.is_empty());
        if matches!(self.steps[last].action, Action::Control(ControlAction::Comment { .. })) {
            return Ok(());
        }
        let checks = self.steps[first..].iter_mut().filter(|step| step.action.is_check());
        checks.for_each(|step| step.soft = name.starts_with("verify"));
        if name.starts_with("waitFor") && self.steps[last].action.input().is_none() && !name.ends_with("Text") {
            self.steps[last].timeout = command.value.trim().parse().ok().filter(|ms| (1..=86_400_000).contains(ms));
        }
        if command.opens_window == Some(true) {
            let unnamed = format!("window{}", last + 1);
            let name =
                self.names.store(Some(&command.window_handle_name).filter(|it| !it.is_empty()).unwrap_or(&unnamed))?;
            self.facts.set(Subject::Variable(name.clone()), Fact::Window(Some(name.clone())));
            self.steps[last].effect.get_or_insert_default().opens_tab = Some(name.clone());
            self.windows.push(name);
        }
        Ok(())
    }

    fn run(&mut self, written: &str) -> Result<(), String> {
        let name = self.constant(written).ok_or("which test it runs is known only during a run. Name the test.")?;
        let index = self.tests.iter().position(|test| test.name.trim() == name);
        let index = index.or_else(|| self.tests.iter().position(|test| test.id == name && !name.is_empty()));
        let index = index.ok_or_else(|| format!("the project has no test \"{name}\". Correct the name."))?;
        let (test, first) = (&self.tests[index], self.steps.len());
        if self.running.len() > DEEPEST_RUN || self.running.iter().any(|(outer, _)| std::ptr::eq(*outer, test)) {
            return Err(format!("\"{name}\" runs itself, or runs nest more than {DEEPEST_RUN} deep. Use a loop."));
        }
        self.test(test);
        if self.running.len() == 1 {
            self.runs.push((first..self.steps.len(), index));
        }
        Ok(())
    }
}

/// The limit on commands in a project. A called test's commands count again for each `run`.
pub const MAX_COMMANDS: usize = 5 * MAX_STEPS;

fn place(test: &Test, index: usize) -> String {
    let Command { command, place, .. } = &test.commands[index];
    let on = if place.is_empty() { "" } else { " on " };
    format!("test \"{}\", command {} (`{}`){on}{place}", test.name, index + 1, command.trim())
}

pub fn comment(text: String) -> Action {
    Action::Control(ControlAction::Comment { text })
}

fn disabled(command: &Command) -> Action {
    let name = command.command.trim().trim_start_matches('/');
    let parts = match name {
        "type" | "sendKeys" if asks_for_a_secret(&command.target) => [name, &command.target, ""],
        "store" if asks_for_a_secret(&command.value) => [name, "", &command.value],
        _ => [name, &command.target, &command.value],
    };
    comment(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" | "))
}
