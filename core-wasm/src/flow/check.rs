//! Validates the rules of a flow that its Rust types cannot express.

use std::collections::BTreeSet;

use super::{
    Action, Amount, CheckAction, ControlAction, Flow, FormatError, Input, InputAction, Read, SelectOption, Step,
    TabAction, Viewport, blocks, is_variable_name,
};
use crate::calendar::Date;
use crate::selector::Selector;
use crate::target::Target;

/// In characters.
pub const LONGEST_SENTENCE: usize = 2000;
const MAX_FRAMES: usize = 16;
const MAX_NOTCHES: u32 = 1000;
const LONGEST_TIMEOUT_MS: u64 = 24 * 60 * 60 * 1000;

impl Flow {
    /// Checks what the types alone do not.
    pub fn check(&self) -> Result<(), FormatError> {
        self.viewport.as_ref().map_or(Ok(()), check_viewport)?;
        if self.locale.as_deref().is_some_and(|locale| !is_locale(locale)) {
            return Err(FormatError::new("locale", "give a language tag, such as en-GB or de-CH."));
        }
        if self.screen_secret.as_deref().is_some_and(|name| !is_secret_name(name)) {
            return Err(FormatError::new("screenSecret", "name a secret with letters, digits and _ only."));
        }
        self.browser_options.check()?;
        for (index, rule) in self.dismiss.iter().enumerate() {
            check_framed(rule, &format!("dismiss[{index}]"))?;
            if rule.pixels.is_some() {
                return Err(FormatError::new(
                    format!("dismiss[{index}].pixels"),
                    "a rule needs an element. Use an optional step instead.",
                ));
            }
        }
        let mut ids = BTreeSet::new();
        for (index, step) in self.steps.iter().enumerate() {
            if !ids.insert(&step.id) {
                let problem = format!("an earlier step has the id \"{}\" too. Give each step its own.", step.id);
                return Err(FormatError::new("id", problem).in_step(index));
            }
            check_step(step).map_err(|error| error.in_step(index))?;
        }
        blocks(self.steps.iter().map(|step| &step.action)).map(drop)
    }
}

/// Whether the text has the form of a language tag, such as `de-CH`.
pub fn is_locale(text: &str) -> bool {
    let is_part = |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.split('-').all(is_part) && text.split('-').next().is_some_and(|language| (2..=3).contains(&language.len()))
}

pub fn is_secret_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn check_step(step: &Step) -> Result<(), FormatError> {
    use CheckAction::*;
    use ControlAction::*;
    use InputAction::*;
    use TabAction::*;
    if step.timeout.is_some_and(|timeout| !(1..=LONGEST_TIMEOUT_MS).contains(&timeout)) {
        return Err(FormatError::new("timeout", format!("give it in milliseconds, from 1 to {LONGEST_TIMEOUT_MS}.")));
    }
    if step.inputs().any(|input| matches!(input, Input::Secret { secret } if !is_secret_name(secret))) {
        return Err(FormatError::new("value.secret", "name a secret with letters, digits and _ only."));
    }
    if !step.secrets_in_address().all(is_secret_name) {
        return Err(FormatError::new("url", "name a secret with letters, digits and _ only."));
    }
    if step.effect.as_ref().and_then(|effect| effect.status).is_some_and(|status| !(100..600).contains(&status)) {
        return Err(FormatError::new("effect.status", "give an HTTP status, such as 404."));
    }
    if step.action.stores().is_some_and(|variable| !is_variable_name(variable)) {
        return Err(FormatError::new("variable", "name a variable with letters, digits, _ and - only."));
    }
    if step.window.is_some() && step.action.target().is_some() {
        return Err(FormatError::new("window", "it is for keys without a target. Put it in `target.pixels`."));
    }
    if step.window().is_some_and(|window| !window.name().contains(char::is_alphanumeric)) {
        return Err(FormatError::new("window", "give the window's title, or leave the field out."));
    }
    if let Some((_, frames)) = step.action.script() {
        check_frames(frames, "frames")?;
    }
    match &step.action {
        Action::Tab(SetViewport { viewport }) => check_viewport(viewport)?,
        Action::Input(Select { options, .. }) if options.contains(&SelectOption::default()) => {
            return Err(FormatError::new("options", "give each option a `label` or a `value`."));
        }
        Action::Check(Store { read: Some(_), attribute: Some(_), .. }) => {
            return Err(FormatError::new("attribute", "give either `read` or `attribute`."));
        }
        Action::Tab(FindTab { url, title, index, .. })
            if [url.is_some(), title.is_some(), index.is_some()].iter().filter(|is_given| **is_given).count() != 1 =>
        {
            return Err(FormatError::new("url", "give exactly one of `url`, `title` and `index`."));
        }
        Action::Control(Wait { ms: Amount::Number(ms) }) | Action::Input(Click { hold: Some(ms), .. })
            if *ms > LONGEST_TIMEOUT_MS =>
        {
            let field = if matches!(step.action, Action::Control(Wait { .. })) { "ms" } else { "hold" };
            return Err(FormatError::new(field, format!("give it in milliseconds, up to {LONGEST_TIMEOUT_MS}.")));
        }
        Action::Check(AssertScreenshot { tolerance: Some(share), .. }) if !(0.0..=1.0).contains(share) => {
            return Err(FormatError::new("tolerance", "give the share of the pixels that may differ, from 0 to 1."));
        }
        Action::Check(AssertScreenshot { masks, .. }) => {
            masks.iter().enumerate().try_for_each(|(index, mask)| check_framed(mask, &format!("masks[{index}]")))?
        }
        Action::Check(
            AssertCount { target, .. } | AssertMatches { target, .. } | Store { read: Some(Read::Count), target, .. },
        ) if target.selectors.is_empty() => {
            return Err(FormatError::new("target.selectors", "counting needs a selector. Add one."));
        }
        Action::Control(Call { .. }) if step.optional || step.soft || step.effect.is_some() => {
            let field = if step.optional {
                "optional"
            } else if step.soft {
                "soft"
            } else {
                "effect"
            };
            return Err(FormatError::new(field, "a call cannot have this. Put it on the steps of the called flow."));
        }
        Action::Input(Wheel { right, down, .. }) if right.unsigned_abs().max(down.unsigned_abs()) > MAX_NOTCHES => {
            return Err(FormatError::new(
                "down",
                format!("turn the wheel by at most {MAX_NOTCHES} notches in a step."),
            ));
        }
        Action::Control(Do { text, .. }) if text.trim().is_empty() || text.chars().count() > LONGEST_SENTENCE => {
            return Err(FormatError::new("text", format!("say what to do, in up to {LONGEST_SENTENCE} characters.")));
        }
        Action::Control(Do { secrets, .. }) if !secrets.iter().all(|name| is_secret_name(name)) => {
            return Err(FormatError::new("secrets", "name a secret with letters, digits and _ only."));
        }
        Action::Input(PickDate { date, .. }) if !date.contains("${") && Date::parse(date).is_none() => {
            return Err(FormatError::new("date", "give a date such as 2027-01-31, or ${$today+7}."));
        }
        Action::Input(Click { menu, target, .. }) if !menu.is_empty() && target.pixels.is_none() => {
            return Err(FormatError::new("menu", "it needs a pixel target. On a page, give each item a step."));
        }
        Action::Input(Click { menu, .. }) if menu.iter().any(|item| item.trim().is_empty()) => {
            return Err(FormatError::new("menu", "give the text of each item."));
        }
        Action::Input(Drag { to, .. }) => check_framed(to, "to")?,
        _ => {}
    }
    step.action.target().map_or(Ok(()), |target| check_framed(target, "target"))
}

fn check_framed(target: &Target, field: &str) -> Result<(), FormatError> {
    check_frames(&target.frames, &format!("{field}.frames"))?;
    check_target(target, field)
}

fn check_frames(frames: &[Target], field: &str) -> Result<(), FormatError> {
    if frames.len() > MAX_FRAMES {
        return Err(FormatError::new(field, format!("frames nest at most {MAX_FRAMES} deep.")));
    }
    for (index, frame) in frames.iter().enumerate() {
        let field = format!("{field}[{index}]");
        if !frame.frames.is_empty() {
            return Err(FormatError::new(field, "list nested frames one after another, outermost first."));
        }
        check_target(frame, &field)?;
    }
    Ok(())
}

fn check_target(target: &Target, field: &str) -> Result<(), FormatError> {
    if target.selectors.is_empty() && target.fingerprint.is_none() && target.pixels.is_none() {
        return Err(FormatError::new(field, "it names no element. Add \"selectors\": [{\"css\": \"...\"}]."));
    }
    if let Some(pixels) = &target.pixels {
        let is_unnamed = pixels.kind.is_none()
            && [&pixels.text, &pixels.label, &pixels.column, &pixels.image].iter().all(|it| it.is_empty());
        if is_unnamed || pixels.scale.is_some_and(|scale| !(0.1..=20.0).contains(&scale)) {
            let problem = "give it a `text`, a `label`, a `column` or an `image`, and keep its `scale` from 0.1 to 20.";
            return Err(FormatError::new(format!("{field}.pixels"), problem));
        }
    }
    let is_whole = |selector: &Selector| {
        std::iter::successors(Some(selector), |part| part.within.as_deref()).all(|part| part.query().is_some())
    };
    match target.selectors.iter().position(|selector| !is_whole(selector)) {
        Some(index) => Err(FormatError::new(
            format!("{field}.selectors[{index}]"),
            "a selector needs exactly one of testId, role and name, label, placeholder, text, css, xpath and frameIndex.",
        )),
        None => Ok(()),
    }
}

fn check_viewport(viewport: &Viewport) -> Result<(), FormatError> {
    let sides_fit = [viewport.width, viewport.height].iter().all(|side| (1..=10_000).contains(side));
    if sides_fit && viewport.scale.is_none_or(|scale| (0.1..=8.0).contains(&scale)) {
        return Ok(());
    }
    Err(FormatError::new("viewport", "keep width and height from 1 to 10000, and scale from 0.1 to 8."))
}
