//! Tries to reach a missing or covered target, by hovering over its container and applying the user's `dismiss` rules.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_core::probe::{Aim, Need, Purpose};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use tokio::time::Instant;

use super::action_target::ActionTarget;
use super::ready;
use super::ready::Halt;
use super::step_run::StepRun;
use crate::heal::{HealOptions, TargetFinder};

/// A banner that is still there after this many clicks is not going to close.
const MAX_CLICKS: usize = 3;
/// How long to wait between clicks of one rule, so that a banner can close, and before hovering, so that the target can
/// appear by itself.
const PAUSE: Duration = Duration::from_millis(500);

pub struct Obstacles {
    began: Instant,
    /// The rule's index and the time of each click so far.
    clicks: Vec<(usize, Instant)>,
    hovered: Option<Instant>,
}

impl Obstacles {
    pub fn new() -> Obstacles {
        Obstacles { began: Instant::now(), clicks: Vec::new(), hovered: None }
    }

    fn allows(&self, rule: usize) -> bool {
        let mut clicks = self.clicks.iter().filter(|(own, _)| *own == rule);
        clicks.clone().count() < MAX_CLICKS && clicks.all(|(_, time)| time.elapsed() >= PAUSE)
    }
}

impl StepRun<'_, '_> {
    pub async fn clear_the_way(
        &mut self,
        obstacles: &mut Obstacles,
        finder: &mut TargetFinder<'_>,
        is_covered: bool,
    ) -> Result<(), Failure> {
        // Hover first, because it needs the element handles of the last search, which a rule's search would replace.
        let may_hover = !self.step.action.is_check() && !self.step.optional && obstacles.began.elapsed() >= PAUSE;
        // The container may still have been moving, as in a dialog that opens, so the hover is repeated.
        let is_due = may_hover && obstacles.hovered.is_none_or(|time| time.elapsed() >= PAUSE);
        if is_due && false_if_not_ready(self.hover_over_holder(finder, is_covered).await)? {
            obstacles.hovered = Some(Instant::now());
        }
        for (index, rule) in self.rules().iter().enumerate() {
            if obstacles.allows(index) && false_if_not_ready(self.dismiss(rule).await)? {
                obstacles.clicks.push((index, Instant::now()));
                self.result.warnings.push(format!("A dismissal rule clicked {}.", rule.describe()));
            }
        }
        Ok(())
    }

    fn rules(&mut self) -> Vec<Target> {
        let replay = &mut *self.replay;
        let in_flows =
            replay.plan.layout.dismiss.iter().filter_map(|(rule, scope)| replay.variables.fill_rule(rule, *scope).ok());
        let by_css = |css: &String| Target {
            selectors: vec![Selector { pierce: true, ..Selector::css(css) }],
            ..Target::default()
        };
        in_flows.chain(replay.options.settings.dismiss.iter().map(by_css)).collect()
    }

    /// Clicks the rule's element if it is there. A rule is never healed, so that only what the user named is clicked.
    async fn dismiss(&self, rule: &Target) -> Result<bool, Halt> {
        let mut finder = TargetFinder::new(
            self.tab,
            rule,
            self.inspect_options(Purpose::Point),
            HealOptions { may_heal: false, ..self.replay.options.heal_options },
        );
        let Some(located) = finder.look(true).await? else { return Ok(false) };
        let aim = Aim {
            handle: located.handle(),
            need: Need::Clickable,
            position: None,
            through_controls: false,
            nudge: None,
        };
        let (place, guard) = (&located.place, located.found.verified.guard(finder.inspect_options().clone()));
        let seen = ready::bring_into_view(place, &aim).await?;
        let subject = ActionTarget {
            tab: self.tab,
            place,
            guard,
            aim,
            seen,
            accepted: None,
            needs_input: true,
            renamed: Vec::new(),
            is_secret: false,
            is_an_editor: false,
            warnings: &mut Vec::new(),
        };
        subject.click().await.map(|()| true)
    }

    /// Hovers over the container of a hidden target. The recorder cannot read cross-origin style sheets, so it may have
    /// missed a hover that reveals the target.
    async fn hover_over_holder(&self, finder: &mut TargetFinder<'_>, is_covered: bool) -> Result<bool, Halt> {
        let Some((place, handle)) = finder.holder(is_covered).await? else { return Ok(false) };
        let aim = Aim { handle, need: Need::Hoverable, position: None, through_controls: true, nudge: None };
        self.tab.move_mouse(ready::bring_into_view(&place, &aim).await?.point).await?;
        Ok(true)
    }
}

/// Maps "not ready yet" to `false`, so that the click or hover is retried after the next search.
fn false_if_not_ready(outcome: Result<bool, Halt>) -> Result<bool, Failure> {
    match outcome {
        Err(Halt::Failed(failure)) => Err(*failure),
        other => Ok(other.unwrap_or(false)),
    }
}
