//! What holds of actions, whichever they are.

use super::{Action, Input, MouseButton, SelectMode, SelectOption};
use crate::target::Target;

/// The target of an action, borrowed the way the action is.
macro_rules! target_of {
    ($action:expr, $borrow:ident) => {
        match $action {
            Action::Click { target, .. }
            | Action::DoubleClick { target, .. }
            | Action::Hover { target, .. }
            | Action::MouseDown { target, .. }
            | Action::MouseUp { target, .. }
            | Action::MouseOut { target }
            | Action::SetHtml { target, .. }
            | Action::AssertSelected { target, .. }
            | Action::AssertEditable { target, .. }
            | Action::AssertPresent { target }
            | Action::AssertMatches { target, .. }
            | Action::Drag { target, .. }
            | Action::Upload { target, .. }
            | Action::Type { target, .. }
            | Action::Fill { target, .. }
            | Action::Store { target, .. }
            | Action::AssertChecked { target, .. }
            | Action::AssertCount { target, .. }
            | Action::Select { target, .. }
            | Action::Check { target, .. }
            | Action::Submit { target }
            | Action::Wheel { target, .. }
            | Action::AssertText { target, .. }
            | Action::AssertValue { target, .. }
            | Action::AssertVisible { target }
            | Action::AssertHidden { target } => Some(target),
            Action::Press { target, .. } | Action::Scroll { target, .. } | Action::AssertScreenshot { target, .. } => {
                target.$borrow()
            }
            Action::Navigate { .. }
            | Action::Reload {}
            | Action::Back {}
            | Action::Forward {}
            | Action::CloseTab {}
            | Action::Call { .. }
            | Action::Do { .. }
            | Action::AssertTitle { .. }
            | Action::SetViewport { .. }
            | Action::TypeText { .. }
            | Action::KeyDown { .. }
            | Action::KeyUp { .. }
            | Action::AssertUrl { .. }
            | Action::FindTab { .. }
            | Action::SetNetwork { .. }
            | Action::Wait { .. }
            | Action::Set { .. }
            | Action::Script { .. }
            | Action::Log { .. }
            | Action::Comment { .. }
            | Action::AssertVariable { .. }
            | Action::AssertScript { .. }
            | Action::If { .. }
            | Action::ElseIf { .. }
            | Action::Else {}
            | Action::While { .. }
            | Action::Repeat { .. }
            | Action::ForEach { .. }
            | Action::End {} => None,
        }
    };
}

impl Action {
    /// A plain left click.
    pub fn click(target: Target) -> Action {
        Action::Click { button: MouseButton::Left, modifiers: Vec::new(), position: None, hold: None, target }
    }

    pub fn select(options: Vec<SelectOption>, target: Target) -> Action {
        Action::Select { options, mode: SelectMode::Replace, target }
    }

    pub fn target(&self) -> Option<&Target> {
        target_of!(self, as_ref)
    }

    pub fn target_mut(&mut self) -> Option<&mut Target> {
        target_of!(self, as_mut)
    }

    /// Its target, and where a drag ends.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.target().into_iter().chain(if let Action::Drag { to, .. } = self { Some(&**to) } else { None })
    }

    /// The files that its pixel targets' pictures are in.
    pub fn pictures(&self) -> impl Iterator<Item = &String> {
        let images = self.targets().filter_map(|target| target.pixels.as_ref()).map(|pixels| &pixels.image);
        images.filter(|image| !image.is_empty() && !image.starts_with("data:"))
    }

    /// Whether it only looks at the page.
    pub fn is_check(&self) -> bool {
        matches!(
            self,
            Action::Store { .. }
                | Action::AssertText { .. }
                | Action::AssertValue { .. }
                | Action::AssertUrl { .. }
                | Action::AssertTitle { .. }
                | Action::AssertChecked { .. }
                | Action::AssertCount { .. }
                | Action::AssertVisible { .. }
                | Action::AssertHidden { .. }
                | Action::AssertSelected { .. }
                | Action::AssertEditable { .. }
                | Action::AssertPresent { .. }
                | Action::AssertMatches { .. }
                | Action::AssertScreenshot { .. }
                | Action::AssertVariable { .. }
                | Action::AssertScript { .. }
        )
    }

    /// Whether it is a check that holds if its target is not there.
    pub fn checks_absence(&self) -> bool {
        match self {
            Action::AssertHidden { .. } | Action::AssertCount { count: 0, .. } => true,
            Action::AssertMatches { count, compare, not, .. } => compare.holds(0, *count) != *not,
            _ => false,
        }
    }

    /// Whether it is a check that some text or element is on show.
    pub fn checks_presence(&self) -> bool {
        match self {
            Action::AssertText { not, .. } => !not,
            Action::AssertVisible { .. } | Action::AssertPresent { .. } | Action::AssertTitle { .. } => true,
            Action::AssertCount { .. } | Action::AssertMatches { .. } => !self.checks_absence(),
            _ => false,
        }
    }

    /// Whether it puts a value into a field.
    pub fn fills(&self) -> bool {
        matches!(self, Action::Fill { .. } | Action::Type { .. } | Action::Select { .. })
    }

    /// Whether it begins a block, which an `end` closes.
    pub fn opens_block(&self) -> bool {
        matches!(
            self,
            Action::If { .. }
                | Action::While { .. }
                | Action::Repeat { .. }
                | Action::ForEach { .. }
                | Action::Do { performed: Some(_), .. }
        )
    }

    pub fn sentence(text: String, secrets: Vec<String>) -> Action {
        Action::Do { text, secrets, performed: None, fixed: Default::default() }
    }

    /// Whether it is a sentence that the agent has yet to perform.
    pub fn needs_the_agent(&self) -> bool {
        matches!(self, Action::Do { text, performed, .. } if performed.as_ref() != Some(text))
    }

    /// Whether it needs neither a page nor a screen.
    pub fn is_plain(&self) -> bool {
        matches!(
            self,
            Action::Wait { .. }
                | Action::Set { .. }
                | Action::Log { .. }
                | Action::Comment { .. }
                | Action::AssertVariable { .. }
                | Action::Else {}
                | Action::Repeat { .. }
                | Action::ForEach { .. }
                | Action::End {}
        ) || (matches!(self, Action::Do { .. }) && !self.needs_the_agent())
    }

    /// Whether it decides which step comes next.
    pub fn steers(&self) -> bool {
        self.opens_block() || matches!(self, Action::ElseIf { .. } | Action::Else {} | Action::End {})
    }

    /// The JavaScript that it runs, and the frames that it runs in.
    pub fn script(&self) -> Option<(&str, &[Target])> {
        match self {
            Action::Script { code, frames, .. }
            | Action::AssertScript { condition: code, frames }
            | Action::If { condition: code, frames }
            | Action::ElseIf { condition: code, frames }
            | Action::While { condition: code, frames, .. } => Some((code, frames)),
            _ => None,
        }
    }

    /// The variable that it gives a value.
    pub fn stores(&self) -> Option<&str> {
        match self {
            Action::Store { variable, .. } | Action::Set { variable, .. } | Action::ForEach { variable, .. } => {
                Some(variable)
            }
            Action::Script { variable, .. } => variable.as_deref(),
            _ => None,
        }
    }

    /// What it types, expects in a field, or gives a variable.
    pub fn input(&self) -> Option<&Input> {
        match self {
            Action::Fill { value, .. }
            | Action::Type { value, .. }
            | Action::TypeText { value }
            | Action::Set { value, .. }
            | Action::AssertValue { value, .. } => Some(value),
            _ => None,
        }
    }
}
