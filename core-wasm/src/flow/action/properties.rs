//! The properties that every action has, such as its target.

use super::{Action, CheckAction, ControlAction, InputAction};
use crate::fingerprint::Fingerprint;
use crate::flow::parts::{MouseButton, SelectMode, SelectOption};
use crate::flow::text::Input;
use crate::target::Target;

/// An action's target, as a shared or a mutable reference.
macro_rules! target_of {
    ($action:expr, $borrow:ident) => {{
        use CheckAction::*;
        use InputAction::*;
        match $action {
            Action::Input(input) => match input {
                Click { target, .. }
                | DoubleClick { target, .. }
                | Hover { target, .. }
                | MouseDown { target, .. }
                | MouseUp { target, .. }
                | MouseOut { target }
                | Drag { target, .. }
                | Upload { target, .. }
                | Type { target, .. }
                | Fill { target, .. }
                | Paste { target }
                | PickDate { target, .. }
                | SetHtml { target, .. }
                | Select { target, .. }
                | Check { target, .. }
                | Wheel { target, .. }
                | Submit { target } => Some(target),
                Press { target, .. } | Scroll { target, .. } => target.$borrow(),
                TypeText { .. } | KeyDown { .. } | KeyUp { .. } => None,
            },
            Action::Check(check) => match check {
                Store { target, .. }
                | AssertText { target, .. }
                | AssertValue { target, .. }
                | AssertChecked { target, .. }
                | AssertCount { target, .. }
                | AssertMatches { target, .. }
                | AssertSelected { target, .. }
                | AssertEditable { target, .. }
                | AssertPresent { target }
                | AssertVisible { target }
                | AssertHidden { target } => Some(target),
                AssertScreenshot { target, .. } => target.$borrow(),
                AssertUrl { .. } | AssertTitle { .. } | AssertVariable { .. } | AssertScript { .. } => None,
            },
            Action::Tab(_) | Action::Control(_) => None,
        }
    }};
}

impl Action {
    /// A plain left click.
    pub fn click(target: Target) -> Action {
        Action::Input(InputAction::Click {
            button: MouseButton::Left,
            modifiers: Vec::new(),
            position: None,
            hold: None,
            menu: Vec::new(),
            target,
        })
    }

    pub fn select(options: Vec<SelectOption>, target: Target) -> Action {
        Action::Input(InputAction::Select { options, mode: SelectMode::Replace, target })
    }

    pub fn target(&self) -> Option<&Target> {
        target_of!(self, as_ref)
    }

    pub fn target_mut(&mut self) -> Option<&mut Target> {
        target_of!(self, as_mut)
    }

    /// The fingerprint of its target.
    pub fn fingerprint(&self) -> Option<&Fingerprint> {
        self.target()?.fingerprint.as_deref()
    }

    /// Its target, and for a drag also the destination.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.target().into_iter().chain(if let Action::Input(InputAction::Drag { to, .. }) = self {
            Some(&**to)
        } else {
            None
        })
    }

    /// The files that its pixel targets' pictures are in.
    pub fn pictures(&self) -> impl Iterator<Item = &String> {
        let images = self.targets().filter_map(|target| target.pixels.as_ref()).map(|pixels| &pixels.image);
        images.filter(|image| !image.is_empty() && !image.starts_with("data:"))
    }

    /// Whether it only looks at the page.
    pub fn is_check(&self) -> bool {
        matches!(self, Action::Check(_))
    }

    /// Whether it is a check that holds if its target is not there.
    pub fn checks_absence(&self) -> bool {
        match self {
            Action::Check(CheckAction::AssertHidden { .. } | CheckAction::AssertCount { count: 0, .. }) => true,
            Action::Check(CheckAction::AssertMatches { count, compare, not, .. }) => compare.holds(0, *count) != *not,
            _ => false,
        }
    }

    /// Whether it is a check that some text or element is visible.
    pub fn checks_presence(&self) -> bool {
        match self {
            Action::Check(CheckAction::AssertText { not, .. }) => !not,
            Action::Check(
                CheckAction::AssertVisible { .. } | CheckAction::AssertPresent { .. } | CheckAction::AssertTitle { .. },
            ) => true,
            Action::Check(CheckAction::AssertCount { .. } | CheckAction::AssertMatches { .. }) => {
                !self.checks_absence()
            }
            _ => false,
        }
    }

    /// Whether it puts a value into a field.
    pub fn fills(&self) -> bool {
        matches!(self, Action::Input(InputAction::Fill { .. } | InputAction::Type { .. } | InputAction::Select { .. }))
    }

    /// Whether it begins a block, which an `end` closes.
    pub fn opens_block(&self) -> bool {
        matches!(
            self,
            Action::Control(
                ControlAction::If { .. }
                    | ControlAction::While { .. }
                    | ControlAction::Repeat { .. }
                    | ControlAction::ForEach { .. }
                    | ControlAction::Do { performed: Some(_), .. }
            )
        )
    }

    pub fn sentence(text: String, secrets: Vec<String>) -> Action {
        Action::Control(ControlAction::Do { text, secrets, performed: None, fixed: Default::default() })
    }

    /// Whether it is a sentence that the agent has yet to perform.
    pub fn needs_the_agent(&self) -> bool {
        matches!(self, Action::Control(ControlAction::Do { text, performed, .. }) if performed.as_ref() != Some(text))
    }

    /// Whether it can run with neither a page nor a screen.
    pub fn needs_no_page(&self) -> bool {
        use CheckAction::*;
        use ControlAction::*;
        matches!(
            self,
            Action::Control(Wait { .. } | Set { .. } | Log { .. } | Comment { .. })
                | Action::Check(AssertVariable { .. })
                | Action::Control(Else {} | Repeat { .. } | ForEach { .. } | End {})
        ) || (matches!(self, Action::Control(Do { .. })) && !self.needs_the_agent())
    }

    /// Whether it decides which step comes next.
    pub fn is_control_flow(&self) -> bool {
        self.opens_block()
            || matches!(
                self,
                Action::Control(ControlAction::ElseIf { .. } | ControlAction::Else {} | ControlAction::End {})
            )
    }

    /// The JavaScript that it runs, and the frames that it runs in.
    pub fn script(&self) -> Option<(&str, &[Target])> {
        match self {
            Action::Control(ControlAction::Script { code, frames, .. })
            | Action::Check(CheckAction::AssertScript { condition: code, frames })
            | Action::Control(
                ControlAction::If { condition: code, frames }
                | ControlAction::ElseIf { condition: code, frames }
                | ControlAction::While { condition: code, frames, .. },
            ) => Some((code, frames)),
            _ => None,
        }
    }

    /// The variable that it sets.
    pub fn stores(&self) -> Option<&str> {
        match self {
            Action::Check(CheckAction::Store { variable, .. })
            | Action::Control(ControlAction::Set { variable, .. } | ControlAction::ForEach { variable, .. }) => {
                Some(variable)
            }
            Action::Control(ControlAction::Script { variable, .. }) => variable.as_deref(),
            _ => None,
        }
    }

    /// The value that it types, expects in a field, or puts into a variable.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn input(&self) -> Option<&Input> {
        use CheckAction::*;
        use ControlAction::*;
        use InputAction::*;
        match self {
            Action::Input(Fill { value, .. } | Type { value, .. } | TypeText { value })
            | Action::Control(Set { value, .. })
            | Action::Check(AssertValue { value, .. }) => Some(value),
            Action::Tab(_)
            | Action::Input(
                Click { .. }
                | DoubleClick { .. }
                | Hover { .. }
                | MouseDown { .. }
                | MouseUp { .. }
                | MouseOut { .. }
                | Drag { .. }
                | Upload { .. }
                | Paste { .. }
                | PickDate { .. }
                | SetHtml { .. }
                | Select { .. }
                | Check { .. }
                | Press { .. }
                | KeyDown { .. }
                | KeyUp { .. }
                | Scroll { .. }
                | Wheel { .. }
                | Submit { .. },
            )
            | Action::Check(
                Store { .. }
                | AssertText { .. }
                | AssertUrl { .. }
                | AssertTitle { .. }
                | AssertChecked { .. }
                | AssertCount { .. }
                | AssertMatches { .. }
                | AssertSelected { .. }
                | AssertEditable { .. }
                | AssertVariable { .. }
                | AssertScript { .. }
                | AssertScreenshot { .. }
                | AssertPresent { .. }
                | AssertVisible { .. }
                | AssertHidden { .. },
            )
            | Action::Control(
                Call { .. }
                | Do { .. }
                | Script { .. }
                | Wait { .. }
                | Log { .. }
                | Comment { .. }
                | If { .. }
                | ElseIf { .. }
                | Else {}
                | While { .. }
                | Repeat { .. }
                | ForEach { .. }
                | End {},
            ) => None,
        }
    }
}
