//! Converts the older tools' ways to open and select windows.

use surefoot_core::flow::{Action, Step, TabAction};

use crate::selenium::facts::{Fact, Subject};
use crate::selenium::source::{Command, Dialect};
use crate::selenium::walk::Walk;

impl Walk<'_> {
    pub(super) fn older_window(&mut self, command: &Command) -> Result<(), String> {
        let (name, written) = (command.command.as_str(), command.target.trim());
        let (kind, rest) = written.split_once('=').unwrap_or(("", written));
        let window = match (name, kind.to_lowercase().as_str(), rest.to_lowercase().as_str()) {
            ("openwindow", ..) => return self.open_window(written, command.value.trim()).map(drop),
            ("waitforpopup", ..) => {
                self.popup(rest, true);
                return Ok(());
            }
            ("selectpopup", "", "" | "null") | (_, "", "_blank") => self.popup("", false),
            ("deselectpopup", ..) | (_, "" | "name", "" | "null") | (_, "tab", "0") => Fact::Window(None),
            (_, "tab", "open") => self.open_window(&command.value, "")?,
            (_, "tab", "close") => return self.add(Action::Tab(TabAction::CloseTab {})),
            (_, "tab", number) if number.parse::<u32>().is_ok() => return self.select_as(&format!("win_ser_{number}")),
            (_, "name", _) => self.popup(rest, false),
            (_, "", _) if written.starts_with("win_ser_") => return self.select_as(written),
            // A bare text is a window's name, or else its title.
            (_, "", _) if self.facts.get(&subject(rest)) != Fact::Unknown => self.popup(rest, false),
            (_, "" | "title", _) => {
                let title = self.literal(rest).ok_or("a window cannot be found by a pattern. Give its whole title.")?;
                return self.select_as(&format!("title={title}"));
            }
            _ => {
                let ways = if self.names.dialect == Dialect::UiVision { "tab=1" } else { "name=" };
                return Err(format!("a flow cannot find a window by \"{written}\". Use {ways} or title=."));
            }
        };
        self.facts.set(Subject::Frame, Fact::Frame(Vec::new()));
        self.facts.set(Subject::Window, window);
        Ok(())
    }

    fn select_as(&mut self, written: &str) -> Result<(), String> {
        let find = self.select_window(written)?;
        self.steps.extend(find.map(|find| Step::new(String::new(), find)));
        Ok(())
    }

    /// Opens a tab, and leaves the current one selected.
    fn open_window(&mut self, url: &str, name: &str) -> Result<Fact, String> {
        let frames = self.frames()?;
        let navigate = self.open(if url.trim().is_empty() { "about:blank" } else { url });
        self.facts.set(Subject::Frame, Fact::Frame(frames));
        let tab = self.next_window(name);
        self.steps.push(Step { tab: Some(tab.clone()), ..Step::new(String::new(), navigate) });
        Ok(Fact::Window(Some(tab)))
    }

    /// Returns the popup of this name, or the latest one for no name. A flow cannot read a window's name, so an
    /// unknown one is taken for the next window that opened.
    fn popup(&mut self, name: &str, has_just_opened: bool) -> Fact {
        let name = if ["null", "_blank"].contains(&name) { "" } else { name };
        if let (known @ Fact::Window(_), false) = (self.facts.get(&subject(name)), has_just_opened) {
            return known;
        }
        let tab = self.next_window(name);
        if !name.is_empty() {
            self.notice(&format!(
                "The window \"{name}\" is found by the order in which windows open, not by its name."
            ));
        }
        let find = TabAction::FindTab { name: tab.clone(), url: None, title: None, index: Some(self.session.popups) };
        self.steps.push(Step::new(String::new(), Action::Tab(find)));
        Fact::Window(Some(tab))
    }

    /// Returns the tab name for a new window, and notes it under its own name and as the latest one.
    fn next_window(&mut self, name: &str) -> String {
        self.session.popups += 1;
        let tab = format!("popup{}", self.session.popups);
        for name in [name, ""] {
            self.facts.set(subject(name), Fact::Window(Some(tab.clone())));
        }
        tab
    }
}

/// The space keeps it apart from the test's own variables.
fn subject(name: &str) -> Subject {
    Subject::Variable(format!("window {name}"))
}
