//! Holding a step's writes to the recorded ones, and to the rules for those that nobody recorded.

use super::cause::is_made_good;
use super::noise::carries;
use super::writes::write_of;
use super::{Answer, Input, Own, Reply, Request, RequestKind, attribute};
use crate::address::{self, Fit, Supplied};
use crate::flow::{StatusClass, Write};

/// A step's writes so far, and what they are held to.
pub struct Case<'a> {
    pub recorded: &'a [Write],
    /// The run's latest requests and inputs. The last input is the step's.
    pub requests: &'a [Request],
    pub inputs: &'a [Input],
    /// The ids of the requests that earlier steps were credited with.
    pub credited: &'a [String],
    pub supplied: &'a Supplied,
    /// The base URL's origin and path.
    pub home: &'a str,
    pub folder: &'a str,
    /// The step is known to lead to the sign-in page.
    pub signs_out: bool,
    /// The next step checks what the page says, so a refusal may be what the flow is about.
    pub allows_refusal: bool,
}

#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// What holds if nothing more happens.
    pub finding: Finding,
    pub patience: Patience,
    /// The ids of the requests that it rests on.
    pub credited: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    AsRecorded,
    /// The step succeeded in another way. `is_unredirected`: a form was answered with a page, where it had redirected.
    Changed {
        expected: String,
        actual: String,
        is_unredirected: bool,
    },
    Failed {
        trouble: Trouble,
        expected: String,
        actual: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    NotSent,
    NotAnswered,
    Refused,
    SentToSignIn,
    AnsweredWithAPage,
    /// It was refused at recording, and now is not, or in another way.
    NoLongerRefused,
}

/// How long the finding may still change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patience {
    None,
    /// The page may try again in a moment, or an answer is still being read.
    Short,
    ToTheDeadline,
}

pub fn judge(case: &Case) -> Verdict {
    let mut each = attribute(case.requests, case.inputs, &case.supplied.typed);
    let (own, before) = (each.pop().unwrap_or_default(), each.pop().unwrap_or_default());
    let matches: Vec<Vec<&Request>> = case.recorded.iter().map(|write| case.matches(write, &own, &before)).collect();
    let credited: Vec<String> = matches.iter().flatten().map(|request| request.id.clone()).collect();
    let others: Vec<&Own> =
        own.iter().filter(|own| own.request.is_a_write() && !credited.contains(&own.request.id)).collect();

    let mut findings = Vec::new();
    for (write, matches) in case.recorded.iter().zip(&matches) {
        match matches.is_empty() {
            true => findings.push(case.missing(write, &others)),
            false => findings.extend(matches.iter().map(|request| case.compare(write, request))),
        }
    }
    findings.extend(others.iter().filter(|own| !own.is_delayed).map(|own| case.unrecorded(own.request)));
    if matches.iter().flatten().chain(others.iter().map(|own| &own.request)).any(|request| request.is_unread) {
        findings.push((Finding::AsRecorded, Patience::Short));
    }
    let patience = findings.iter().map(|(_, patience)| *patience).max().unwrap_or(Patience::None);
    let gravity = |finding: &Finding| match finding {
        Finding::Failed { trouble: Trouble::NotSent, .. } => 1,
        Finding::Failed { .. } => 0,
        Finding::Changed { .. } => 2,
        Finding::AsRecorded => 3,
    };
    let (finding, own_patience) =
        findings.into_iter().min_by_key(|(finding, _)| gravity(finding)).unwrap_or((Finding::AsRecorded, patience));
    // What should have followed a write that failed is not worth waiting for.
    Verdict { patience: if gravity(&finding) == 0 { own_patience } else { patience }, finding, credited }
}

impl<'a> Case<'a> {
    /// The requests that are this write: the step's own if there are any, and else the likeliest of the rest.
    fn matches(&self, write: &Write, own: &[Own<'a>], before: &[Own<'a>]) -> Vec<&'a Request> {
        let began = self.inputs.last().map_or(0.0, |input| input.began);
        let is_it = |request: &&Request| {
            self.is(write, request)
                && !self.credited.contains(&request.id)
                && !is_made_good(request, self.requests, self.inputs)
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
        // A person is slower than a replay, so what came before the input now may have come after it then.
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
        let says = |(name, value): (&String, &String)| match body.operation.get(name) {
            Some(now) => now == value,
            None => body.fields.contains(name) && body.has_value(value),
        };
        // Fields come and go with the data, so only a request that has few of them is another.
        let kept = write.fields.iter().filter(|name| body.fields.contains(name)).count();
        let is_unread = body.fields.is_empty() && body.values.is_empty();
        write.method.eq_ignore_ascii_case(&request.method)
            && self.supplied.fit(&write.url, &request.url, self.folder) != Fit::No
            && (is_unread || (write.operation.iter().all(says) && 2 * kept >= write.fields.len()))
    }

    fn compare(&self, write: &Write, request: &Request) -> (Finding, Patience) {
        let (expected, actual) = (write.to_string(), self.describe(request));
        let retry = if request.kind == RequestKind::Script { Patience::Short } else { Patience::None };
        let is_a_page = write.json && request.reply == Reply::Html && self.is(write, request);
        let (trouble, patience) = match (write.status, request.status_class()) {
            _ if self.is_sent_to_sign_in(request) => (Trouble::SentToSignIn, Patience::None),
            _ if is_a_page && request.kind == RequestKind::Script && request.has_succeeded() => {
                let (expected, actual) = (expected + " with JSON", actual + " with a web page");
                return (Finding::Failed { trouble: Trouble::AnsweredWithAPage, expected, actual }, Patience::None);
            }
            (Some(_), None) if request.answer == Answer::Pending => (Trouble::NotAnswered, Patience::ToTheDeadline),
            (None, None) if request.answer == Answer::Pending => return (Finding::AsRecorded, Patience::Short),
            (then, now) if now.is_none() || then == now => return (Finding::AsRecorded, Patience::None),
            (Some(then), _) if !then.is_a_success() => (Trouble::NoLongerRefused, Patience::None),
            _ if request.has_failed() => (Trouble::Refused, retry),
            (None, _) => return (Finding::AsRecorded, Patience::None),
            _ if request.reply == Reply::Failed && request.kind == RequestKind::Script => (Trouble::Refused, retry),
            (Some(then), _) => {
                let is_unredirected = then == StatusClass::Redirect;
                return (Finding::Changed { expected, actual, is_unredirected }, Patience::None);
            }
        };
        (Finding::Failed { trouble, expected, actual }, patience)
    }

    fn missing(&self, write: &Write, others: &[&Own]) -> (Finding, Patience) {
        let mut instead = others.iter().filter(|own| write.delayed || !own.is_timed);
        let Some(Own { request, .. }) = instead.clone().find(|own| own.request.has_failed()).or(instead.next_back())
        else {
            let began = self.inputs.last().map_or(0.0, |input| input.began);
            let has_left = |request: &Request| {
                request.kind == RequestKind::Page && request.began >= began && request.ended.is_some()
            };
            let patience = if self.requests.iter().any(has_left) { Patience::Short } else { Patience::ToTheDeadline };
            let (expected, actual) = (write.to_string(), "no such request".to_owned());
            return (Finding::Failed { trouble: Trouble::NotSent, expected, actual }, patience);
        };
        match self.compare(write, request) {
            (Finding::AsRecorded, patience) => {
                let (expected, actual) = (write.to_string(), self.describe(request));
                (Finding::Changed { expected, actual, is_unredirected: false }, patience.max(Patience::Short))
            }
            other => other,
        }
    }

    fn unrecorded(&self, request: &Request) -> (Finding, Patience) {
        let has_data = request.method != "POST" || carries(request, &self.supplied.typed);
        let is_typing = self.inputs.last().is_some_and(|input| input.is_typing);
        let (trouble, patience) = match request.answer {
            // Beside writes that went as recorded, one that has none of the flow's data is a side effect.
            _ if !self.recorded.is_empty() && !has_data => return (Finding::AsRecorded, Patience::None),
            _ if self.is_sent_to_sign_in(request) => (Trouble::SentToSignIn, Patience::None),
            Answer::Pending if is_typing => return (Finding::AsRecorded, Patience::None),
            Answer::Pending if has_data => (Trouble::NotAnswered, Patience::ToTheDeadline),
            // It may be a long poll.
            Answer::Pending => return (Finding::AsRecorded, Patience::ToTheDeadline),
            Answer::Status(400..500) | Answer::ErrorInContent(_) if is_typing || self.allows_refusal => {
                return (Finding::AsRecorded, Patience::None);
            }
            // Pages also ask questions by POST, to which "no" is a good answer.
            Answer::ErrorInContent(_) if !has_data && request.body.operation.is_empty() => {
                return (Finding::AsRecorded, Patience::None);
            }
            _ if request.has_failed() && request.kind == RequestKind::Script => (Trouble::Refused, Patience::Short),
            _ if request.has_failed() => (Trouble::Refused, Patience::None),
            _ => return (Finding::AsRecorded, Patience::None),
        };
        let expected = "that it succeeds".to_owned();
        (Finding::Failed { trouble, expected, actual: self.describe(request) }, patience)
    }

    /// Where a form's own page goes is judged by what that page shows.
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
