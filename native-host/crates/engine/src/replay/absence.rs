//! Confirms an absence check. A missing element counts only if the expected page has loaded and settled.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_core::address;
use surefoot_core::flow::Step;
use surefoot_core::words::{has_digit, words};
use surefoot_driver::now;

use super::expect;
use super::navigation_check::{SIGN_IN_FIRST, expects_sign_in_page};
use super::ready::Halt;
use super::step_run::StepRun;
use crate::heal::TargetFinder;

/// How long after the last input an element that was never seen may still turn up.
pub(super) const TIME_TO_SHOW: Duration = Duration::from_secs(1);
/// The longest that the check waits for a page that keeps sending requests.
const TIME_TO_FETCH: Duration = Duration::from_secs(3);

impl StepRun<'_, '_> {
    /// Checks that the target's absence is meaningful. Call this after failing to find the target. `is_last` means that
    /// the step will not try again.
    pub async fn confirm_absence(&mut self, finder: &mut TargetFinder<'_>, is_last: bool) -> Result<(), Halt> {
        if finder.has_an_invalid_selector() {
            return Err(expect::unparsed().into());
        }
        let unmet = |message: &str, remedy: &str| Err(expect::unmet(Failure::test(message).with_remedy(remedy)));
        let Some(place) = finder.place().await? else { return Err(expect::unmet(finder.failure())) };
        let page = place.document.page_state().await?;
        if self.tab.is_loading() || page.is_loading {
            return unmet(
                "The page is still loading, so it may yet show.",
                "If the page is only slow, raise the timeout.",
            );
        } else if page.is_blank && !self.has_seen_target {
            return unmet("The page is blank, so its absence proves nothing.", "Check the step that opens the page.");
        }
        let (name, url) = (page.clone().name(), self.tab.url());
        let recorded = self.step.effect.as_ref().and_then(|effect| effect.heading.as_deref());
        let recorded = recorded.and_then(|heading| self.replay.variables.fill_text(heading, self.planned.scope));
        let is_sign_in = page.asks_for_a_password
            && (address::is_for_signing_in(&url)
                || address::is_a_sign_in_title(&page.title)
                || address::is_a_sign_in_title(&name));
        let has_moved = self.replay.history.other_address.as_ref().is_some_and(|it| address::is_same_path(it, &url));
        match recorded {
            Some(recorded) if !is_same_heading(&recorded, &name, has_moved) => {
                let message = "This is another page than at recording, so its absence proves nothing.";
                let failure = expect::mismatch(message, expect::quoted(&recorded), expect::quoted(&name));
                return Err(expect::unmet(
                    failure.with_remedy("If the page was only renamed, repair the flow and accept the new heading."),
                ));
            }
            None if is_sign_in && !self.is_meant_to_be_at_sign_in() => {
                return unmet("This is the sign-in page, so its absence proves nothing.", SIGN_IN_FIRST);
            }
            _ => {}
        }
        let last_input = self.replay.history.inputs.last().map_or(0.0, |input| input.ended);
        let rested = Duration::from_millis((now() - last_input) as u64);
        let may_come = rested < TIME_TO_SHOW || (self.tab.is_fetching() && self.began.elapsed() < TIME_TO_FETCH);
        if may_come && !is_last && !self.has_seen_target {
            return unmet("The page has not come to rest.", "Raise the timeout.");
        }
        self.learn_heading(name);
        Ok(())
    }

    /// Whether the flow expects to be on the sign-in page: it went there on purpose, or is filling in a form there.
    fn is_meant_to_be_at_sign_in(&self) -> bool {
        let earlier = self.replay.plan.layout.steps[..self.index].iter().rev().map(|planned| &*planned.step);
        let mut inputs = earlier.filter(|step| !step.action.is_check() && !step.action.needs_no_page());
        let is_about_it = |step: &Step| expects_sign_in_page(step) || step.action.fills();
        let goes_on_there = self.later_steps().next().is_some_and(|next| next.step.action.fills());
        goes_on_there
            || inputs.next().is_none_or(is_about_it)
            || self.replay.plan.layout.steps[..self.index]
                .iter()
                .rev()
                .take(3)
                .any(|it| it.step.secrets().next().is_some())
    }
}

/// Whether two headings name the same page. Words with digits are ignored, as they may be counts or record ids. One
/// shared word is enough, unless the URL `has_moved`: then the heading is the only evidence, and every recorded word
/// must be present.
fn is_same_heading(recorded: &str, now: &str, has_moved: bool) -> bool {
    let lasting = |text: &str| words(text).into_iter().filter(|word| !has_digit(word)).collect::<Vec<_>>();
    let (recorded, now) = (lasting(recorded), lasting(now));
    let is_kept = |word: &String| now.iter().any(|it| it.trim_end_matches('s') == word.trim_end_matches('s'));
    recorded.iter().all(is_kept) || (!has_moved && recorded.iter().any(is_kept))
}
