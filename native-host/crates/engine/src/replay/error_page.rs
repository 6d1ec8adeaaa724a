//! Ends a wait early when the tab shows an error page, on which nothing that is waited for will come.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_driver::Mark;
use tokio::time::Instant;

use super::step_run::StepRun;

/// How long an error page gets to move on by itself, or to show what a check expects of it.
const TIME_TO_MOVE_ON: Duration = Duration::from_secs(1);

impl StepRun<'_, '_> {
    /// The deadline for the step's effects, which is soon if its input has led to an error page.
    pub fn deadline_after(&self, mark: &Mark, deadline: Instant) -> Instant {
        if self.shows_an_error_page(mark) { deadline.min(Instant::now() + TIME_TO_MOVE_ON) } else { deadline }
    }

    /// Fails if an error page has come after the last step was judged, as through a delayed redirect.
    pub fn refuse_a_late_error_page(&mut self) -> Result<(), Failure> {
        let is_at_rest = self.tab.last_traffic().is_some_and(|time| time.elapsed() >= TIME_TO_MOVE_ON);
        let is_new = |mark: &Mark| self.shows_an_error_page(mark);
        if is_at_rest && !self.step.optional && self.replay.judged.as_ref().is_some_and(is_new) {
            self.refuse_an_unreachable_page()?;
            self.judge_status(self.tab.status(), &self.tab.url()).map_err(|failure| Failure {
                message: "The application has moved on to an error page.".to_owned(),
                ..failure
            })?;
        }
        Ok(())
    }

    /// An agent and `learn` may be out to reach that page.
    fn shows_an_error_page(&self, since: &Mark) -> bool {
        let (tab, status) = (self.tab, self.tab.status());
        let is_an_error = tab.unreachable().is_some() || (status >= Some(400) && !self.expects_status(status));
        let is_meant = self.replay.is_agent_step || self.replay.options.learns;
        is_an_error && !is_meant && tab.has_a_new_page(since) && !tab.is_loading() && !tab.is_fetching()
    }
}
