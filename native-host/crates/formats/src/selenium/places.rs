//! Works out which page, window, frame and element a Selenium command acts on.

use surefoot_core::flow::{Action, TabAction, fill_variables};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;

use super::facts::{Fact, Subject};
use super::source::{Command, Dialect};
use super::text::bare;
use super::walk::Walk;
use super::{locators, older};
use crate::base_url::{Base, with_variables};

impl Walk<'_> {
    /// Returns the command's target, with the other recorded locators as fallback selectors.
    pub fn element(&mut self, command: &Command) -> Result<Target, String> {
        let mut target = self.locate(&command.target)?;
        // A locator with a variable gets no fallbacks: it may mean a different element on each run, whereas they would
        // always find the recorded one.
        for locator in command.fallbacks().filter(|locator| !locator.contains("${") && !command.target.contains("${")) {
            let Some(selector) = self.selectors(locator).into_iter().flatten().next() else { continue };
            let fallback = Selector { fallback: true, ..selector.clone() };
            if !target.selectors.contains(&selector) && !target.selectors.contains(&fallback) {
                target.selectors.push(fallback);
            }
        }
        Ok(target)
    }

    pub fn locate(&mut self, locator: &str) -> Result<Target, String> {
        // The IDE doubles backslashes in CSS, but handwritten locators do not, so both forms are accepted.
        let is_doubled = self.names.dialect == Dialect::Side;
        let locator = if is_doubled { locator.replace("\\\\", "\\") } else { locator.to_owned() };
        let locator = self.names.verbatim(locator.trim());
        Ok(Target { selectors: self.selectors(&locator)?, frames: self.frames()?, ..Target::default() })
    }

    fn selectors(&self, locator: &str) -> Result<Vec<Selector>, String> {
        match self.names.dialect {
            Dialect::Side => locators::selectors(locator),
            dialect => locators::selectors(&older::locator(locator, dialect)?),
        }
    }

    pub fn frames(&mut self) -> Result<Vec<Target>, String> {
        match self.facts.get(&Subject::Frame) {
            Fact::Frame(frames) => Ok(frames),
            _ => {
                Err("its frame depends on an earlier condition. Put `selectFrame relative=top` after that.".to_owned())
            }
        }
    }

    pub fn window(&mut self) -> Result<Option<String>, String> {
        match self.facts.get(&Subject::Window) {
            Fact::Window(name) => Ok(name),
            _ => Err("its window depends on an earlier condition. Put `selectWindow` after that.".to_owned()),
        }
    }

    pub fn open(&mut self, written: &str) -> Action {
        self.facts.set(Subject::Frame, Fact::Frame(Vec::new()));
        let url = self.names.verbatim(written.trim());
        // Selenium resolves the URL like a link, whereas a flow keeps the path of its base URL. If the results differ,
        // Selenium's absolute URL is used.
        let as_a_link = self.base.and_then(|base| base.join(&url).ok()).filter(|_| !url.starts_with("${"));
        let ours = Base { recorded: self.base.cloned(), current: self.base.cloned() }.resolve(&url).ok();
        Action::Tab(TabAction::Navigate {
            url: as_a_link.filter(|link| Some(link) != ours.as_ref()).map_or(url, |link| with_variables(&link)),
        })
    }

    pub fn select_frame(&mut self, written: &str) -> Result<(), String> {
        let written = self.constant(written).unwrap_or_else(|| written.to_owned());
        let mut frames = if written.trim() == "relative=top" { Vec::new() } else { self.frames()? };
        match written.trim().split_once('=').unwrap_or(("", written.trim())) {
            ("relative", "top") => {}
            ("relative", "parent" | "up") => drop(frames.pop()),
            (kind @ ("index" | ""), index) if kind == "index" || index.parse::<u32>().is_ok() => {
                let index = index.trim().parse().map_err(|_| "a frame's index must be a number. Or use a locator.")?;
                frames.push(Target::by(Selector { frame_index: Some(index), ..Selector::default() }));
            }
            _ => frames.push(Target { frames: Vec::new(), ..self.locate(&written)? }),
        }
        self.facts.set(Subject::Frame, Fact::Frame(frames));
        Ok(())
    }

    /// Switches the current window. Returns a `FindTab` action if the window must be looked up by title or index.
    pub fn select_window(&mut self, written: &str) -> Result<Option<Action>, String> {
        let (written, mut find) = (written.trim(), None);
        let mut found = |title: Option<String>, index| {
            let name = format!("window{}", self.steps.len() + 1);
            find = Some(Action::Tab(TabAction::FindTab { name: name.clone(), url: None, title, index }));
            Fact::Window(Some(name))
        };
        let handle = written.strip_prefix("handle=").unwrap_or(written);
        let window = match (written.strip_prefix("title="), written.strip_prefix("win_ser_")) {
            _ if ["", "null", "win_ser_local"].contains(&written) => Fact::Window(None),
            (Some(title), _) => found(Some(self.names.text(title)), None),
            (_, Some(number)) => number.parse().map_or(Fact::Unknown, |index| found(None, Some(index))),
            _ if handle.starts_with("${") => self.facts.get(&Subject::Variable(self.names.read(bare(handle)))),
            _ => Fact::Unknown,
        };
        // On an error the current window stays selected, so the error is not repeated for every later command.
        self.facts.set(Subject::Frame, Fact::Frame(Vec::new()));
        if !matches!(window, Fact::Window(_)) {
            return Err("no earlier command stores this window's handle. Give the command that opens the window a \
                window name in the IDE, or select it with title=."
                .to_owned());
        }
        self.facts.set(Subject::Window, window);
        Ok(find)
    }

    /// Returns the text with its variables filled in, or `None` if any of their values is known only at run time.
    pub fn constant(&mut self, written: &str) -> Option<String> {
        let value = |name: &str| match self.facts.get(&Subject::Variable(self.names.read(name))) {
            Fact::Text(text) => Ok(text),
            _ => Err(()),
        };
        fill_variables(written.trim(), value).ok()
    }
}
