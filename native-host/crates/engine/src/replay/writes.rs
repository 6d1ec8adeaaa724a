//! Checks a step's write requests (those that change data on the server) against the recorded ones.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_core::address::Supplied;
use surefoot_core::flow::Write;
use surefoot_core::traffic;
use surefoot_core::traffic::{Finding, Request, Verdict, WaitPolicy, WriteCheck, WriteFailure, recent};
use surefoot_formats::variables::Scope;
use tokio::time::{Instant, sleep};

use super::state::Replay;
use super::step_run::StepRun;

pub(super) const LOOK_AGAIN: Duration = Duration::from_millis(15);
/// How long a page gets to retry a failed request.
const TIME_TO_RETRY: Duration = Duration::from_millis(1500);

impl Replay<'_> {
    /// Drops the constants that stand for a secret, which a field of any name may carry.
    pub(super) fn without_secrets(&self, mut writes: Vec<Write>) -> Vec<Write> {
        for secret in self.plan.secrets.hidden_texts() {
            writes.iter_mut().for_each(|write| write.forget_value(secret));
        }
        writes
    }

    pub(super) fn supplied(&self, scope: Scope) -> Supplied {
        let open =
            self.variables.known(scope).filter(|(_, value)| !value.is_empty() && !self.plan.secrets.is_in(value));
        let variables = open.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Supplied { variables, typed: self.history.typed.clone(), opened: self.history.opened.clone() }
    }
}

impl StepRun<'_, '_> {
    /// Calls `read` with the requests that started since the step's input began.
    pub fn with_requests<T: Default>(&self, mut read: impl FnMut(&[Request]) -> T) -> T {
        let began = self.replay.history.inputs.last().map_or(0.0, |input| input.began);
        self.tabs.requests(|all| read(&all[all.partition_point(|request| request.began < began)..]))
    }

    pub fn has_written(&self) -> bool {
        self.with_requests(|requests| requests.iter().any(Request::is_a_write))
    }

    /// Waits for the outcome of the step's write requests. `Finding::Failed` is never returned: it becomes an `Err`.
    pub async fn judge_writes(&mut self, deadline: Instant) -> Result<Finding, Failure> {
        let recorded = self.step.effect.as_ref().map_or(&[][..], |effect| &effect.writes);
        if recorded.is_empty() && (self.replay.is_agent_step || !self.has_written()) {
            return Ok(Finding::AsRecorded);
        }
        let (supplied, mut short_since) = (self.replay.supplied(self.planned.scope), None);
        let Verdict { finding, credited, .. } = loop {
            let verdict = self.verdict(recorded, &supplied);
            let until = match verdict.wait_policy {
                WaitPolicy::None => break verdict,
                WaitPolicy::Short => deadline.min(*short_since.get_or_insert_with(Instant::now) + TIME_TO_RETRY),
                WaitPolicy::ToTheDeadline => deadline,
            };
            short_since.take_if(|_| verdict.wait_policy == WaitPolicy::ToTheDeadline);
            if Instant::now() >= until {
                break verdict;
            }
            self.replay.dialogs.check()?;
            sleep(LOOK_AGAIN).await;
        };
        self.replay.history.credited.extend(credited);
        self.with_requests(|requests| {
            for Request { method, url, answer, .. } in requests.iter().filter(|request| request.is_a_write()) {
                tracing::debug!(%method, %url, ?answer, "the page sent a write");
            }
        });
        let Finding::Failed { trouble, expected, actual } = finding else { return Ok(finding) };
        let (message, remedy) = match trouble {
            // During `learn`, a refused request that is followed by a check is assumed to be what the flow tests.
            WriteFailure::Refused
                if recorded.is_empty() && self.replay.options.learns && self.checks_the_page_next() =>
            {
                return Ok(Finding::AsRecorded);
            }
            WriteFailure::NotSent => (
                "The step was carried out, but unlike at recording the page did not send its request.",
                "Look at the screenshot for an error message. If the page no longer sends it, repair the flow and accept the new outcome.",
            ),
            WriteFailure::NotAnswered => {
                ("The server did not answer the step's request.", "If it is only slow, raise the timeout.")
            }
            WriteFailure::Refused => (
                "The step's request failed.",
                "Look at the application's log. If the flow tests this refusal, repair it and accept the new outcome.",
            ),
            WriteFailure::AnsweredWithAPage => (
                "The step's request got a web page in place of its data.",
                "A proxy or a maintenance page may have answered it, or the session may have ended.",
            ),
            WriteFailure::SentToSignIn => {
                ("The step's request was sent to the sign-in page.", super::navigation_check::SIGN_IN_FIRST)
            }
            WriteFailure::DidSomethingElse => (
                "The step's request did something else than at recording.",
                "The server has received it, so check the application's data. If that is intended, repair the flow and accept the new outcome.",
            ),
            WriteFailure::NoLongerRefused => (
                "The step's request was not refused as it was at recording.",
                "If that is intended, repair the flow and accept the new outcome.",
            ),
        };
        let actual = Some(self.with_page_error(actual).await);
        Err(Failure { expected: Some(expected), actual, ..Failure::test(message).with_remedy(remedy) })
    }

    /// Returns the step's write requests in the form that a new recording would store in its effect.
    pub fn writes_now(&self) -> Vec<Write> {
        let (supplied, home) = (self.replay.supplied(self.planned.scope), self.replay.plan.base.home());
        let writes = self.tabs.requests(|requests| {
            let each = traffic::attribute(recent(requests), recent(&self.replay.history.inputs), &supplied.typed);
            traffic::writes_of(each.last().map_or(&[], |own| own), &self.step.action, &supplied, &home)
        });
        self.replay.without_secrets(writes)
    }

    fn verdict(&self, recorded: &[Write], supplied: &Supplied) -> Verdict {
        let (history, base) = (&self.replay.history, &self.replay.plan.base);
        let requests = self.tabs.requests(|requests| recent(requests).to_vec());
        traffic::judge(&WriteCheck {
            recorded,
            requests: &requests,
            inputs: recent(&history.inputs),
            credited: recent(&history.credited),
            supplied,
            home: &base.home(),
            folder: base.folder(),
            signs_out: super::navigation_check::expects_sign_in_page(self.step),
            allows_refusal: self.checks_the_page_next(),
        })
    }
}
