//! Checks a step's write requests (those that change data on the server) against the recorded ones.

use std::time::Duration;

use surefoot_core::address::Supplied;
use surefoot_core::flow::{Action, Input as Value, Step, Write};
use surefoot_core::traffic::{self, Case, Finding, Input, Patience, Request, Trouble, Verdict};
use tokio::time::{Instant, sleep};

use super::Replay;
use super::step::Taking;
use super::variables::Scope;
use crate::browser::now;
use crate::outcome::Failure;

const LOOK_AGAIN: Duration = Duration::from_millis(15);
/// How long a page gets to retry a failed request.
const TIME_TO_RETRY: Duration = Duration::from_millis(1500);
/// How many recent requests and inputs are considered. This is enough to recognise a page's polling.
const MOST_RECENT: usize = 300;

/// The inputs that a run has sent to its pages so far.
#[derive(Clone, Default)]
pub struct History {
    pub inputs: Vec<Input>,
    /// The URL of the page on which the run first typed a secret.
    pub sign_in_page: Option<String>,
    /// The last URL that a step led to instead of its recorded one.
    pub other_address: Option<String>,
    typed: Vec<String>,
    opened: Vec<String>,
    /// The requests that have already been attributed to earlier steps.
    credited: Vec<String>,
}

impl History {
    /// Records a step's input, which started at the time `began` on the page at `url`.
    pub fn add(&mut self, step: &Step, began: f64, url: &str) {
        if let Some(Value::Secret { .. }) = step.action.input() {
            self.sign_in_page.get_or_insert_with(|| url.to_owned());
        }
        self.inputs.push(Input::of(&step.action, began, now()));
        let (list, texts): (_, Vec<&String>) = match (&step.action, step.action.input()) {
            (Action::Navigate { url }, _) => {
                (&mut self.opened, step.effect.iter().flat_map(|effect| &effect.navigates).chain([url]).collect())
            }
            (Action::Select { options, .. }, _) => (&mut self.typed, options.iter().flat_map(|it| &it.value).collect()),
            (_, Some(Value::Text(text))) => (&mut self.typed, vec![text]),
            _ => return,
        };
        list.extend(texts.into_iter().filter(|text| !text.is_empty()).cloned());
        list.drain(..list.len().saturating_sub(MOST_RECENT));
    }
}

fn recent<T>(all: &[T]) -> &[T] {
    &all[all.len().saturating_sub(MOST_RECENT)..]
}

impl Replay<'_> {
    pub(super) fn supplied(&self, scope: Scope) -> Supplied {
        let open =
            self.variables.known(scope).filter(|(_, value)| !value.is_empty() && !self.plan.secrets.is_in(value));
        let variables = open.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Supplied { variables, typed: self.history.typed.clone(), opened: self.history.opened.clone() }
    }
}

impl Taking<'_, '_> {
    /// Calls `read` with the requests that started since the step's input began.
    pub fn with_requests<T: Default>(&self, read: impl FnOnce(&[Request]) -> T) -> T {
        let began = self.replay.history.inputs.last().map_or(0.0, |input| input.began);
        self.tabs.read_log(|log| {
            let all = log.requests.all();
            read(&all[all.partition_point(|request| request.began < began)..])
        })
    }

    pub fn has_written(&self) -> bool {
        self.with_requests(|requests| requests.iter().any(Request::is_a_write))
    }

    /// Waits for the outcome of the step's write requests. `Finding::Failed` is never returned: it becomes an `Err`.
    pub async fn judge_writes(&mut self, deadline: Instant) -> Result<Finding, Failure> {
        let recorded = self.step.effect.as_ref().map_or(&[][..], |effect| &effect.writes);
        if recorded.is_empty() && (self.replay.is_improvising || !self.has_written()) {
            return Ok(Finding::AsRecorded);
        }
        let (supplied, mut short_since) = (self.replay.supplied(self.planned.scope), None);
        let Verdict { finding, credited, .. } = loop {
            let verdict = self.verdict(recorded, &supplied);
            let until = match verdict.patience {
                Patience::None => break verdict,
                Patience::Short => deadline.min(*short_since.get_or_insert_with(Instant::now) + TIME_TO_RETRY),
                Patience::ToTheDeadline => deadline,
            };
            short_since.take_if(|_| verdict.patience == Patience::ToTheDeadline);
            if Instant::now() >= until {
                break verdict;
            }
            self.replay.dialogs.check()?;
            sleep(LOOK_AGAIN).await;
        };
        self.replay.history.credited.extend(credited);
        let Finding::Failed { trouble, expected, actual } = finding else { return Ok(finding) };
        let (message, remedy) = match trouble {
            // During `learn`, a refused request that is followed by a check is assumed to be what the flow tests.
            Trouble::Refused if recorded.is_empty() && self.replay.options.learns && self.checks_the_page_next() => {
                return Ok(Finding::AsRecorded);
            }
            Trouble::NotSent => (
                "The step was carried out, but unlike at recording the page did not send its request.",
                "Look at the screenshot for an error message. If the page no longer sends it, remove it from the step's `effect.writes`.",
            ),
            Trouble::NotAnswered => {
                ("The server did not answer the step's request.", "If it is only slow, raise the timeout.")
            }
            Trouble::Refused => (
                "The step's request failed.",
                "Look at the application's log. If the flow tests this refusal, record the step again.",
            ),
            Trouble::AnsweredWithAPage => (
                "The step's request got a web page in place of its data.",
                "A proxy or a maintenance page may have answered it, or the session may have ended.",
            ),
            Trouble::SentToSignIn => {
                ("The step's request was sent to the sign-in page.", super::arrival::SIGN_IN_FIRST)
            }
            Trouble::NoLongerRefused => (
                "The step's request was not refused as it was at recording.",
                "If that is intended, record the step again.",
            ),
        };
        let actual = Some(self.with_page_error(actual).await);
        Err(Failure { expected: Some(expected), actual, ..Failure::test(message).with_remedy(remedy) })
    }

    /// Returns the step's write requests in the form that a new recording would store in its effect.
    pub fn writes_now(&self) -> Vec<Write> {
        let (supplied, home) = (self.replay.supplied(self.planned.scope), self.replay.plan.base.home());
        self.tabs.read_log(|log| {
            let each =
                traffic::attribute(recent(log.requests.all()), recent(&self.replay.history.inputs), &supplied.typed);
            traffic::writes_of(each.last().map_or(&[], |own| own), &self.step.action, &supplied, &home)
        })
    }

    fn verdict(&self, recorded: &[Write], supplied: &Supplied) -> Verdict {
        let (history, base) = (&self.replay.history, &self.replay.plan.base);
        let requests = self.tabs.read_log(|log| recent(log.requests.all()).to_vec());
        traffic::judge(&Case {
            recorded,
            requests: &requests,
            inputs: recent(&history.inputs),
            credited: recent(&history.credited),
            supplied,
            home: &base.home(),
            folder: base.folder(),
            signs_out: super::arrival::means_to_reach_sign_in(self.step),
            allows_refusal: self.checks_the_page_next(),
        })
    }
}
