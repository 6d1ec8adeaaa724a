//! Makes one attempt at a step that has a target element.

use surefoot_base::outcome::{Failure, Heal, Rung};
use surefoot_base::secrets::REDACTED;
use surefoot_base::settings::Screenshots;
use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::flow::{Action, CheckAction, Input, InputAction, Read, SelectOption, Step, escape_variables};
use surefoot_core::probe::{Aim, Guard, InspectOptions, Need, NotYet, Purpose};
use surefoot_core::target::{ANY_ROW, Target};
use surefoot_driver::{Mark, now};
use surefoot_matcher::{Message, matches_own_row_key, relate_messages};
use surefoot_store::Slot;
use tokio::time::Instant;

use super::action_target::ActionTarget;
use super::ready::{Halt, InView};
use super::step_run::StepRun;
use super::{act, drag, expect, ready, upload};
use crate::heal::{Located, TargetFinder};

impl StepRun<'_, '_> {
    /// Finds the element and acts on it or checks it. Returns `None` if the element was not found.
    pub async fn try_on_element(
        &mut self,
        finder: &mut TargetFinder<'_>,
        is_last: bool,
        is_first: bool,
    ) -> Result<Option<Mark>, Halt> {
        let (tab, action) = (self.tab, &self.step.action);
        let Some(target) = action.target() else { return Ok(None) };
        if let Action::Check(check) = action
            && let Some(outcome) = self.try_on_all_matches(check, finder, target).await?
        {
            self.has_seen_target |= matches!(&outcome, Err(Halt::Unmet(failure)) if failure.attempts.is_empty());
            outcome?;
            if action.checks_absence() {
                self.confirm_absence(finder, is_last).await?;
            }
            return Ok(Some(tab.mark()));
        }
        // Find a drag's destination first, because only the handles from the latest search stay valid.
        self.slot = Slot::To;
        let destination = match &mut self.destination {
            Some(finder) => Some(drag::find_destination(finder, is_last).await?),
            None => None,
        };
        self.slot = Slot::Target;
        let (mut used, is_learnt) = (act::needs_of(action), target.fingerprint.is_some());
        let Some(located) = finder.look(is_last).await? else {
            let (mark, began) = (tab.mark(), now());
            let is_taken = self.try_on_hidden(finder, is_learnt).await?;
            self.input_began = Some(began).filter(|_| is_taken && !action.is_check());
            return Ok(is_taken.then_some(mark));
        };
        // During a drag, the dragged element covers the hover target, so require only that the target is visible.
        if tab.is_mouse_down() && matches!(action, Action::Input(InputAction::Hover { .. })) {
            (used.need, used.position) = (Need::Visible, None);
        }
        let aim = Aim {
            handle: located.handle(),
            need: used.need,
            position: used.position,
            through_controls: !is_learnt,
            nudge: None,
        };
        let seen = ready::bring_into_view(&located.place, &aim).await?;
        self.record_match(target, &located, &seen, finder.inspect_options()).await?;
        if let (Action::Input(InputAction::Drag { to, .. }), Some(destination)) = (action, &destination) {
            self.note_destination(to, destination, &seen).await?;
        }

        if self.replay.camera.mode == Screenshots::All && !action.is_check() {
            let camera = &mut self.replay.camera;
            let is_as_pictured = is_first && !seen.own.scrolled;
            match &self.result.before {
                Some(shot) if shot.outline == Some(seen.rect) => {}
                _ if is_as_pictured => self.result.before = camera.reuse_or_take(tab, seen.rect).await,
                _ => self.result.before = camera.take(tab, Some(seen.rect)).await,
            }
        }
        self.seen = Some(seen.clone());
        let (mark, plan, document) = (located.place.document.mark(), self.replay.plan, &located.place.document);
        self.expect_dialogs();
        let input = match action {
            Action::Input(input) => input,
            Action::Check(check) => {
                return self.read(check, document, located.handle(), false).await.map(|()| Some(mark));
            }
            Action::Tab(_) | Action::Control(_) => return Err(ready::misrouted().into()),
        };
        self.check_origin(document).await?;
        self.wait_for_postback(document, located.handle()).await?;
        self.begin_trial(input, &located).await?;
        let accepted = self.other_values();
        let watch = self.watch_in(document, accepted.as_ref()).await?;
        let (guard, began) = (Guard { watch, ..located.found.verified.guard(finder.inspect_options().clone()) }, now());
        let mut subject = ActionTarget {
            tab,
            place: &located.place,
            guard,
            aim,
            seen,
            accepted,
            needs_input: true,
            renamed: Vec::new(),
            is_secret: false,
            is_an_editor: false,
            warnings: &mut self.remarks,
        };
        let outcome = match (input, &destination) {
            (InputAction::Drag { to, to_position, .. }, Some(destination)) => {
                drag::drag(&subject, to, *to_position, destination).await
            }
            (InputAction::Upload { drop, .. }, _) => {
                upload::upload(&subject, &self.planned.uploads, *drop, self.timeout).await
            }
            _ => act::perform(input, &mut subject, plan).await,
        };
        let ActionTarget { is_secret, is_an_editor, needs_input, renamed, .. } = subject;
        self.replay.edited = is_an_editor.then(Instant::now).or(self.replay.edited);
        // A flow imported from another tool stores a password as plain text, so keep it out of the step's title.
        if let (true, Action::Input(InputAction::Fill { value: Input::Text(_), target })) = (is_secret, action) {
            let hidden =
                Action::Input(InputAction::Fill { value: Input::Text(REDACTED.to_owned()), target: target.clone() });
            self.result.title = Step { action: hidden, ..self.step.clone() }.describe();
        }
        if matches!(outcome, Err(Halt::NotYet(NotYet::FieldRewritten))) {
            self.replay.check_fields(false).await?;
        }
        outcome?;
        let (mark, began) = self.postback.take().unwrap_or((mark, began));
        if needs_input {
            self.input_began = Some(began);
            self.note_input(Some(located.found.verified.candidate().fingerprint.kind()));
        }
        renamed.iter().try_for_each(|(old, new)| self.check_option(old, new))?;
        Ok(Some(mark))
    }

    /// Runs a check that counts its target's matches, or expects none. Returns `None` for a check of one element.
    async fn try_on_all_matches(
        &mut self,
        check: &CheckAction,
        finder: &mut TargetFinder<'_>,
        target: &Target,
    ) -> Result<Option<Result<(), Halt>>, Halt> {
        Ok(Some(match check {
            CheckAction::AssertHidden { .. } if finder.is_showing().await? => {
                Err(expect::unmet(expect::still_visible()))
            }
            CheckAction::AssertHidden { .. } => Ok(()),
            CheckAction::AssertCount { count, .. } => expect::count(finder.count().await?, *count),
            CheckAction::AssertMatches { .. } | CheckAction::Store { read: Some(Read::Count), .. } => {
                self.try_on_matches(finder, target).await
            }
            _ => return Ok(None),
        }))
    }

    /// Handles a `<select>` option that matched by value but has a new label. Mere rewording becomes a heal, and a
    /// change of meaning fails the step.
    fn check_option(&mut self, old: &SelectOption, new: &SelectOption) -> Result<(), Failure> {
        let label = |option: &SelectOption| option.label.clone().unwrap_or_default();
        let becomes = self.other_values().unwrap_or_default();
        // Ignore a trailing count in the label, as in "Open (3)".
        let uncounted =
            |label: &str| label.trim_end_matches(|c: char| c.is_ascii_digit() || "() ".contains(c)).to_owned();
        let has_a_counter = label(old).ends_with(')') && uncounted(&label(old)) == uncounted(&label(new));
        if has_a_counter || becomes.contains(&label(new)) {
            return Ok(());
        }
        if relate_messages(&label(old), &label(new), true) != Message::Reworded {
            return Err(expect::mismatch(
                "The option with that value now means something else.",
                old.describe(),
                new.describe(),
            ));
        }
        let (expected, actual) = (format!("the option {}", old.describe()), format!("the option {}", new.describe()));
        self.changes.note(expected, actual).becomes = Some(escape_variables(&label(new)));
        Ok(())
    }

    /// Records the selector or heal that found the element. This runs before the input, which may remove the element.
    async fn record_match(
        &mut self,
        target: &Target,
        located: &Located,
        seen: &InView,
        inspect_options: &InspectOptions,
    ) -> Result<(), Halt> {
        let Located { place, found, .. } = located;
        let Fingerprint { path, rect, shadow, link, .. } = &found.verified.candidate().fingerprint;
        let at = || serde_json::json!({ "path": path, "box": rect, "shadow": shadow, "link": link.split('?').next() });
        tracing::debug!(at = %at(), "found the element");
        let selector = found.selector.map(|(index, matches)| (target.selectors[index].to_string(), matches));
        let is_a_fallback = found.selector.is_some_and(|(index, _)| target.selectors[index].fallback);
        let guess =
            selector.as_ref().filter(|_| target.fingerprint.is_none()).and_then(|(selector, matches)| match matches {
                _ if is_a_fallback => {
                    Some(format!("{} matches nothing, so the fallback {selector} was taken", target.selectors[0]))
                }
                2.. => Some(format!("{selector} matches {matches} elements, and the first was taken")),
                _ => None,
            });
        // A guess is proposed as a heal, except in three cases: a check with several matches is about any of them,
        // `learn` itself records which element is meant, and an agent's step is never healed.
        let heals =
            self.learnt.is_none() && !self.replay.is_agent_step && (is_a_fallback || !self.step.action.is_check());
        self.remarks = Vec::from_iter(guess.iter().filter(|_| !heals).map(|guess| format!("{guess}.")));
        self.result.selector = selector.map(|(selector, _)| selector);
        self.result.heal = heal(target, located, seen, inspect_options).await?;
        if let Some(guess) = guess.filter(|_| heals) {
            if !self.replay.options.heal_options.may_heal {
                let failure = Failure::test(format!("Its element is only a guess: {guess}."));
                return Err(failure.with_remedy("Repair the flow, and point at the element.").into());
            }
            let (old, new) = (target.clone(), place.describe(located.handle(), inspect_options).await??);
            let point = seen.rect.centre();
            self.result.heal =
                Some(Box::new(Heal { reasons: vec![guess], old, new, point, ..Heal::by(Rung::Selectors) }));
        }
        self.has_new_label = found.verified.has_new_label;
        if self.learnt.is_some() && target.fingerprint.is_none() {
            // A selector may match a wrapper while the click hits a control inside it. Learn that control.
            let element = seen.own.under;
            let target = Some(place.describe(element, inspect_options).await??);
            self.learnt
                .iter_mut()
                .for_each(|it| (it.target, it.is_same_element) = (target.clone(), element == located.handle()));
        }
        if target
            .fingerprint
            .as_deref()
            .is_some_and(|fingerprint| fingerprint.row.is_some() && fingerprint.row_key().is_empty())
        {
            let row =
                found.verified.candidate().fingerprint.row.iter().flat_map(|row| row.key.first().or(row.texts.first()));
            self.result.title =
                row.fold(self.step.describe(), |title, row| title.replace(ANY_ROW, &format!("in \"{row}\"")));
        }
        Ok(())
    }

    /// Records how a drag's destination was found. A step reports only one heal, so if both ends healed, the
    /// destination's heal waits for a later review.
    async fn note_destination(&mut self, to: &Target, destination: &Located, seen: &InView) -> Result<(), Halt> {
        let inspect_options = self.inspect_options(drag::purpose_of(to));
        match (heal(to, destination, seen, &inspect_options).await?, &self.result.heal) {
            (Some(heal), None) => (self.result.heal, self.slot) = (Some(heal), Slot::To),
            (Some(heal), Some(_)) => self.remarks.push(format!(
                "Where it ends has healed too, to {}. That comes up for review once this heal is accepted.",
                heal.new.describe()
            )),
            (None, _) => {}
        }
        if let Some(learnt) = self.learnt.as_mut().filter(|it| it.target.is_some() && to.fingerprint.is_none()) {
            let fingerprint = &destination.found.verified.candidate().fingerprint;
            // A container's contents change with every drop, so only a control or a heading is identified by its text.
            let is_by_text = fingerprint.kind() != Kind::Content || fingerprint.role == "heading";
            let inspect_options = if is_by_text {
                inspect_options
            } else {
                InspectOptions { purpose: Purpose::ReadText, ..inspect_options }
            };
            learnt.to = Some(destination.place.describe(destination.handle(), &inspect_options).await??);
        }
        Ok(())
    }
}

/// Builds the heal for a located element. Returns `None` if recorded selectors found it and its label is unchanged.
pub async fn heal(
    target: &Target,
    located: &Located,
    seen: &InView,
    inspect_options: &InspectOptions,
) -> Result<Option<Box<Heal>>, Halt> {
    let Some(healed) = located.healed_by() else { return Ok(None) };
    let began = std::time::Instant::now();
    let mut new = located.place.describe(located.handle(), inspect_options).await??;
    // Keep the old row key if it still fits. Reordered columns would give the row a new key, and the heal would look
    // like a switch to another record.
    if let Some(old) = target.fingerprint.as_deref().and_then(|old| old.row.as_ref()) {
        let mut kept = new.fingerprint.clone();
        kept.iter_mut().flat_map(|kept| &mut kept.row).for_each(|row| row.key.clone_from(&old.key));
        new.fingerprint = kept.filter(|kept| matches_own_row_key(kept)).or(new.fingerprint);
    }
    Ok(Some(Box::new(Heal {
        confidence: healed.verified.confidence,
        reasons: healed.verified.reasons.clone(),
        old: target.clone(),
        new,
        point: seen.rect.centre(),
        search_ms: (located.took + began.elapsed()).as_millis() as u64,
        ..Heal::by(healed.rung)
    })))
}
