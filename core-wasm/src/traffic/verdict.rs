//! Compares a step's write requests with the recorded ones, and checks that unrecorded writes do not fail.

use super::attribution::was_retried_successfully;
use super::meaning::{changed_constants, cover_several_records, is_another_operation, is_named_as_a_read};
use super::noise::contains_typed_text;
use super::writes::write_of;
use super::{Answer, CausedRequest, Input, Reply, Request, RequestKind, attribute};
use crate::address::{self, Fit, Supplied};
use crate::flow::{StatusClass, Write};

/// The input to `judge`: the requests seen so far, and the recorded writes to compare them with.
pub struct WriteCheck<'a> {
    pub recorded: &'a [Write],
    /// The run's latest requests and inputs. The last input is the step's.
    pub requests: &'a [Request],
    pub inputs: &'a [Input],
    /// The ids of the requests that were already matched to earlier steps.
    pub credited: &'a [String],
    pub supplied: &'a Supplied,
    /// The origin of the base URL. `folder` is its path.
    pub home: &'a str,
    pub folder: &'a str,
    /// Whether the step is expected to lead to the sign-in page.
    pub signs_out: bool,
    /// Whether the next step checks the page's text, in which case the flow may be testing that a request is rejected.
    pub allows_refusal: bool,
}

#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// The result if no further requests or responses arrive.
    pub finding: Finding,
    pub wait_policy: WaitPolicy,
    /// The ids of the requests that matched recorded writes.
    pub credited: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    AsRecorded,
    /// The step succeeded, but with a different request or status. `is_unredirected` means that the recorded response
    /// was a redirect and this one is not.
    Changed {
        expected: String,
        actual: String,
        is_unredirected: bool,
    },
    Failed {
        trouble: WriteFailure,
        expected: String,
        actual: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteFailure {
    NotSent,
    NotAnswered,
    Refused,
    SentToSignIn,
    AnsweredWithAPage,
    /// The write was rejected when it was recorded, and now succeeds or fails differently.
    NoLongerRefused,
    /// The request succeeded, but it is another operation or covers other records.
    DidSomethingElse,
}

/// How long to keep waiting, because the finding may still change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitPolicy {
    None,
    /// The page may retry in a moment, or a response is still being read.
    Short,
    ToTheDeadline,
}

pub fn judge(case: &WriteCheck) -> Verdict {
    let requests = case.with_unconfirmed_as_errors();
    let case = &WriteCheck { requests: &requests, ..*case };
    let mut each = attribute(case.requests, case.inputs, &case.supplied.typed);
    let (own, before) = (each.pop().unwrap_or_default(), each.pop().unwrap_or_default());
    let matches: Vec<Vec<&Request>> = case.recorded.iter().map(|write| case.matches(write, &own, &before)).collect();
    let credited: Vec<String> = matches.iter().flatten().map(|request| request.id.clone()).collect();
    let others: Vec<&CausedRequest> =
        own.iter().filter(|own| own.request.is_a_write() && !credited.contains(&own.request.id)).collect();

    let mut findings = Vec::new();
    for (write, matches) in case.recorded.iter().zip(&matches) {
        match matches.is_empty() {
            true => findings.push(case.missing(write, &others)),
            false => findings.extend(matches.iter().map(|request| case.compare(write, request))),
        }
        // A `*` in its address may also fit the request of another recorded write.
        let is_its_own = |it: &&Request| case.recorded.iter().filter(|write| case.is(write, it)).count() == 1;
        let matches: Vec<&Request> = matches.iter().copied().filter(is_its_own).collect();
        if !write.repeated && !is_named_as_a_read(write) && cover_several_records(&matches) {
            let actual = format!("{} such requests, for different records", matches.len());
            let (trouble, expected) = (WriteFailure::DidSomethingElse, format!("{write}, for one record"));
            findings.push((Finding::Failed { trouble, expected, actual }, WaitPolicy::None));
        }
    }
    findings.extend(others.iter().filter(|own| !own.is_delayed).map(|own| case.unrecorded(own.request)));
    if matches.iter().flatten().chain(others.iter().map(|own| &own.request)).any(|request| request.is_unread) {
        findings.push((Finding::AsRecorded, WaitPolicy::Short));
    }
    let wait_policy = findings.iter().map(|(_, wait_policy)| *wait_policy).max().unwrap_or(WaitPolicy::None);
    let severity_rank = |finding: &Finding| match finding {
        Finding::Failed { trouble: WriteFailure::NotSent, .. } => 1,
        Finding::Failed { .. } => 0,
        Finding::Changed { .. } => 2,
        Finding::AsRecorded => 3,
    };
    let (finding, own_policy) = findings
        .into_iter()
        .min_by_key(|(finding, _)| severity_rank(finding))
        .unwrap_or((Finding::AsRecorded, wait_policy));
    // Once a write has failed, do not wait for the writes that should have followed it.
    Verdict { wait_policy: if severity_rank(&finding) == 0 { own_policy } else { wait_policy }, finding, credited }
}

impl<'a> WriteCheck<'a> {
    /// Only the recording shows that a reply's `result` is where the API reports errors. In another API it is data.
    fn with_unconfirmed_as_errors(&self) -> Vec<Request> {
        let mut requests = self.requests.to_vec();
        for request in &mut requests {
            let confirmed = self.recorded.iter().filter(|write| !write.confirmed.is_empty() && self.is(write, request));
            let names: Vec<&String> = confirmed.flat_map(|write| &write.confirmed).collect();
            request.expect_confirmation(&names);
        }
        requests
    }

    /// Returns the requests that match this write: those attributed to the step, or else the likeliest other one.
    fn matches(&self, write: &Write, own: &[CausedRequest<'a>], before: &[CausedRequest<'a>]) -> Vec<&'a Request> {
        let began = self.inputs.last().map_or(0.0, |input| input.began);
        let is_it = |request: &&Request| {
            self.is(write, request)
                && !self.credited.contains(&request.id)
                && !was_retried_successfully(request, self.requests, self.inputs)
        };
        let own: Vec<&Request> =
            own.iter().filter(|own| write.delayed || !own.is_delayed).map(|own| own.request).filter(is_it).collect();
        if !own.is_empty() {
            return own;
        }
        let (earlier, later) = self.requests.split_at(self.requests.partition_point(|request| request.began < began));
        let is_a_poll = |request: &Request| {
            request.trigger.is_timed() && earlier.iter().any(|it| it.key() == request.key() && it.trigger.is_timed())
        };
        let later = later.iter().filter(|request| write.delayed || !is_a_poll(request));
        // Timing differs between a person and a replay, so a write that was recorded after this input
        // may now come before it.
        let on_this_page = earlier.iter().rev().take_while(|request| request.kind != RequestKind::Page);
        let is_carried_over = |request: &&Request| {
            write.delayed || before.iter().any(|own| !own.is_delayed && own.request.id == request.id)
        };
        let mut rest: Vec<&Request> = later.filter(is_it).collect();
        let has_just_typed = self.inputs.last().is_some_and(|input| input.is_typing);
        if rest.is_empty() && !has_just_typed {
            rest.extend(on_this_page.filter(is_carried_over).find(is_it));
        }
        let as_recorded = rest.iter().find(|request| request.status_class() == write.status);
        as_recorded.or(rest.last()).copied().into_iter().collect()
    }

    fn is(&self, write: &Write, request: &Request) -> bool {
        let body = &request.body;
        let says = |(name, value): (&String, &String)| body.says(name, value);
        // Fields vary with the data, so a request matches if it has at least half of the recorded ones.
        let kept = write.fields.iter().filter(|name| body.fields.contains(name)).count();
        let is_unread = body.fields.is_empty() && body.values.is_empty();
        write.method.eq_ignore_ascii_case(&request.method)
            && self.supplied.fit(&write.url, &request.url, self.folder) != Fit::No
            && (is_unread || (write.operation.iter().all(says) && 2 * kept >= write.fields.len()))
    }

    fn compare(&self, write: &Write, request: &Request) -> (Finding, WaitPolicy) {
        let (expected, actual) = (write.to_string(), self.describe(request));
        let retry = if request.kind == RequestKind::Script { WaitPolicy::Short } else { WaitPolicy::None };
        let is_a_page = write.json && request.reply == Reply::Html && self.is(write, request);
        let (trouble, wait_policy) = match (write.status, request.status_class()) {
            _ if self.is_sent_to_sign_in(request) => (WriteFailure::SentToSignIn, WaitPolicy::None),
            _ if is_a_page && request.kind == RequestKind::Script && request.has_succeeded() => {
                let (expected, actual) = (expected + " with JSON", actual + " with a web page");
                return (
                    Finding::Failed { trouble: WriteFailure::AnsweredWithAPage, expected, actual },
                    WaitPolicy::None,
                );
            }
            (Some(_), None) if request.answer == Answer::Pending => {
                (WriteFailure::NotAnswered, WaitPolicy::ToTheDeadline)
            }
            (None, None) if request.answer == Answer::Pending => return (Finding::AsRecorded, WaitPolicy::Short),
            (then, now) if now.is_none() || then == now => {
                return (self.unless_its_constants_changed(write, request, Finding::AsRecorded), WaitPolicy::None);
            }
            (Some(then), _) if !then.is_a_success() => (WriteFailure::NoLongerRefused, WaitPolicy::None),
            _ if request.has_failed() => (WriteFailure::Refused, retry),
            (None, _) => {
                return (self.unless_its_constants_changed(write, request, Finding::AsRecorded), WaitPolicy::None);
            }
            _ if request.reply == Reply::Failed && request.kind == RequestKind::Script => {
                (WriteFailure::Refused, retry)
            }
            (Some(then), _) => {
                let changed = Finding::Changed { expected, actual, is_unredirected: then == StatusClass::Redirect };
                return (self.unless_its_constants_changed(write, request, changed), WaitPolicy::None);
            }
        };
        (Finding::Failed { trouble, expected, actual }, wait_policy)
    }

    fn unless_its_constants_changed(&self, write: &Write, request: &Request, otherwise: Finding) -> Finding {
        let now = write_of(request, None, self.supplied, self.home);
        let changes = changed_constants(write, &now, contains_typed_text(request, &self.supplied.typed));
        if changes.is_empty() {
            return otherwise;
        }
        let (expected, actual) =
            (write.to_string(), format!("{}, sent with {}", self.describe(request), changes.join(", ")));
        // A name can mislead, so a changed read still waits for a review.
        if is_named_as_a_read(&now) {
            Finding::Changed { expected, actual, is_unredirected: false }
        } else {
            Finding::Failed { trouble: WriteFailure::DidSomethingElse, expected, actual }
        }
    }

    fn missing(&self, write: &Write, others: &[&CausedRequest]) -> (Finding, WaitPolicy) {
        let mut instead = others.iter().filter(|own| write.delayed || !own.is_timed);
        let Some(CausedRequest { request, .. }) =
            instead.clone().find(|own| own.request.has_failed()).or(instead.next_back())
        else {
            let began = self.inputs.last().map_or(0.0, |input| input.began);
            let has_left = |request: &Request| {
                request.kind == RequestKind::Page && request.began >= began && request.ended.is_some()
            };
            let wait_policy =
                if self.requests.iter().any(has_left) { WaitPolicy::Short } else { WaitPolicy::ToTheDeadline };
            let (expected, actual) = (write.to_string(), "no such request".to_owned());
            return (Finding::Failed { trouble: WriteFailure::NotSent, expected, actual }, wait_policy);
        };
        let (expected, actual) = (write.to_string(), self.describe(request));
        let label = self.inputs.last().map_or("", |input| &input.label);
        let is_another = || {
            let mut now = write_of(request, None, self.supplied, self.home);
            // A submit button's name and value are known as the operation only from the recording.
            let kept = write.operation.iter().filter(|(name, value)| request.body.says(name, value));
            now.operation.extend(kept.map(|(name, value)| (name.clone(), value.clone())));
            is_another_operation(write, &now, label)
        };
        // The recorded write may still follow, so another success is not final at once.
        match self.compare(write, request) {
            (Finding::AsRecorded | Finding::Changed { .. }, _) if is_another() => {
                (Finding::Failed { trouble: WriteFailure::DidSomethingElse, expected, actual }, WaitPolicy::Short)
            }
            (Finding::AsRecorded, wait_policy) => {
                (Finding::Changed { expected, actual, is_unredirected: false }, wait_policy.max(WaitPolicy::Short))
            }
            (finding @ Finding::Failed { trouble: WriteFailure::DidSomethingElse, .. }, _) => {
                (finding, WaitPolicy::Short)
            }
            other => other,
        }
    }

    fn unrecorded(&self, request: &Request) -> (Finding, WaitPolicy) {
        let has_data = request.method != "POST" || contains_typed_text(request, &self.supplied.typed);
        let is_typing = self.inputs.last().is_some_and(|input| input.is_typing);
        let (trouble, wait_policy) = match request.answer {
            // If the step has recorded writes, an extra POST with none of the flow's data is only a side effect.
            _ if !self.recorded.is_empty() && !has_data => return (Finding::AsRecorded, WaitPolicy::None),
            _ if self.is_sent_to_sign_in(request) => (WriteFailure::SentToSignIn, WaitPolicy::None),
            Answer::Pending if is_typing => return (Finding::AsRecorded, WaitPolicy::None),
            Answer::Pending if has_data => (WriteFailure::NotAnswered, WaitPolicy::ToTheDeadline),
            // The request may be a long poll, so having no response is not a failure.
            Answer::Pending => return (Finding::AsRecorded, WaitPolicy::ToTheDeadline),
            Answer::Status(400..500) | Answer::ErrorInContent(_) if is_typing || self.allows_refusal => {
                return (Finding::AsRecorded, WaitPolicy::None);
            }
            // Pages also use POST for queries, where an error in the body can be a normal negative answer.
            Answer::ErrorInContent(_) if !has_data && request.body.operation.is_empty() => {
                return (Finding::AsRecorded, WaitPolicy::None);
            }
            _ if request.has_failed() && request.kind == RequestKind::Script => {
                (WriteFailure::Refused, WaitPolicy::Short)
            }
            _ if request.has_failed() => (WriteFailure::Refused, WaitPolicy::None),
            _ => return (Finding::AsRecorded, WaitPolicy::None),
        };
        let expected = "that it succeeds".to_owned();
        (Finding::Failed { trouble, expected, actual: self.describe(request) }, wait_policy)
    }

    /// Whether a script's request was unexpectedly redirected to sign-in. A page load is checked by its
    /// content instead.
    fn is_sent_to_sign_in(&self, request: &Request) -> bool {
        request.kind == RequestKind::Script
            && request.redirect.as_deref().is_some_and(address::is_for_signing_in)
            && !self.signs_out
            && !address::mentions_signing_out(&request.url)
    }

    fn describe(&self, request: &Request) -> String {
        let url = request.url.strip_prefix(self.home).filter(|rest| rest.starts_with('/')).unwrap_or(&request.url);
        let write = Write { url: url.to_owned(), status: None, ..write_of(request, None, self.supplied, self.home) };
        let to = request.redirect.as_ref().map(|to| format!(" to {}", to.strip_prefix(self.home).unwrap_or(to)));
        match &request.answer {
            Answer::Pending => format!("{write}, not answered"),
            Answer::Cancelled => format!("{write}, called off"),
            Answer::Lost(error) => format!("{write}, failed with {error}"),
            Answer::ErrorInContent(status) if request.error.is_empty() => {
                format!("{write}, answered {status} with an error in its JSON")
            }
            Answer::ErrorInContent(status) => {
                format!("{write}, answered {status} with the error \"{}\"", request.error)
            }
            Answer::Status(status) => {
                let has_failed_there = to.is_some() && request.reply == Reply::Failed;
                let end = if has_failed_there { ", which failed" } else { "" };
                format!("{write}, answered {status}{}{end}", to.unwrap_or_default())
            }
        }
    }
}
