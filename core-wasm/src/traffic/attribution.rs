//! Works out which input caused which request.
//!
//! A request is attributed to the last input before it, if its call stack and the delay make that plausible. Analytics,
//! and requests that the page also sends while idle, are attributed to no input.

use std::collections::BTreeSet;

use super::noise::{contains_typed_text, noise_in};
use super::{Answer, Request, RequestKind, Trigger};
use crate::flow::{Action, InputAction};

/// An event handler runs within this time of the input, even on a slow machine.
const EVENT_MS: f64 = 500.0;
/// A delay this short counts as immediate. Such a timer only defers work until the page has rendered.
const IMMEDIATE_MS: f64 = 150.0;
/// A page receives a response up to this long before the browser reports the request as finished.
const CLOCK_SKEW_MS: f64 = 5.0;
const TIMER_MS: f64 = 1000.0;
/// How long after the last key an autosave may be sent.
const AUTOSAVE_MS: f64 = 3000.0;
const CALLBACK_MS: f64 = 30_000.0;

/// Input that a step gave. Times are milliseconds since the Unix epoch.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub began: f64,
    /// The time of the input's last key, or when its last dialog was answered.
    pub ended: f64,
    pub is_typing: bool,
    /// The label of the control that received the input.
    pub label: String,
}

/// A request that an input caused.
#[derive(Clone, Copy, Debug)]
pub struct CausedRequest<'a> {
    pub request: &'a Request,
    /// Whether the request waited for a timer or a slow response, so that another run may send it
    /// during a different step.
    pub is_delayed: bool,
    /// Whether the request waited for a timer.
    pub is_timed: bool,
}

impl Input {
    pub fn of(action: &Action, began: f64, ended: f64) -> Input {
        let label = action
            .target()
            .and_then(|target| target.fingerprint.as_deref())
            .map_or("", |fingerprint| fingerprint.wording());
        let is_typing = matches!(
            action,
            Action::Input(InputAction::Fill { .. } | InputAction::Type { .. } | InputAction::TypeText { .. })
        );
        Input { began, ended, is_typing, label: label.to_owned() }
    }
}

/// Returns the writes and page loads that each input caused. `requests` and `inputs` must be sorted by start time.
pub fn attribute<'a>(requests: &'a [Request], inputs: &[Input], typed: &[String]) -> Vec<Vec<CausedRequest<'a>>> {
    let mut own: Vec<Vec<CausedRequest>> = vec![Vec::new(); inputs.len()];
    let mut idle = BTreeSet::new();
    for (position, request) in requests.iter().enumerate() {
        let index = inputs.partition_point(|input| input.began <= request.began).checked_sub(1);
        let trigger = index.map_or(request.trigger, |index| trigger_of(request, &inputs[index], &own[index]));
        match index.filter(|index| may_cause(&inputs[*index], (request, trigger), &requests[..position], typed)) {
            Some(index) => {
                let is_late = trigger.is_timed() || request.began - inputs[index].ended > EVENT_MS;
                let is_delayed = is_late && request.kind == RequestKind::Script;
                own[index].push(CausedRequest { request, is_delayed, is_timed: is_delayed && trigger.is_timed() });
            }
            None => idle.extend([(request.key(), None), (request.key(), Some(request.call_site))]),
        }
    }
    for polled in own.iter().flat_map(|own| own.iter().filter(|it| is_polled(it.request, own))) {
        idle.insert((polled.request.key(), Some(polled.request.call_site)));
    }
    for (own, input) in own.iter_mut().zip(inputs) {
        // A button and a background poll may use the same URL, so the call site is used to tell them apart.
        let is_background = |request: &Request| {
            let call_site = Some(request.call_site).filter(|_| !request.trigger.is_timed());
            request.kind == RequestKind::Script && idle.contains(&(request.key(), call_site))
        };
        let caused: Vec<&Request> = own.iter().map(|own| own.request).collect();
        own.retain(|CausedRequest { request, .. }| {
            (request.is_a_write() || request.kind != RequestKind::Script)
                && !is_background(request)
                && noise_in(request, &input.label, typed).is_none()
                && !was_retried_successfully(request, requests, inputs)
                && !renews_a_session(request, &caused)
        });
    }
    own
}

/// Whether the request is a poll: it succeeded, and the same code still repeated it at least twice after a pause.
fn is_polled(first: &Request, own: &[CausedRequest]) -> bool {
    let repeats_it = |later: &Request| {
        first.ended.is_some_and(|ended| later.began - ended >= IMMEDIATE_MS)
            && (later.key(), later.call_site) == (first.key(), first.call_site)
            && later.body == first.body
    };
    first.kind == RequestKind::Script
        && first.has_succeeded()
        && own.iter().filter(|it| repeats_it(it.request)).count() >= 2
}

/// Returns the request's trigger. Where its stack trace misleads, it is a callback if one of the input's `own` untimed
/// requests has just ended.
fn trigger_of(request: &Request, input: &Input, own: &[CausedRequest]) -> Trigger {
    let has_just_ended =
        |own: &&CausedRequest| own.request.ended.is_some_and(|ended| (request.began - ended).abs() <= IMMEDIATE_MS);
    let is_misleading = match request.trigger {
        // The browser loses the trace across an `await`.
        Trigger::Event => request.began - input.ended > EVENT_MS,
        // Libraries such as Ext JS 3 set an interval to watch for a request's response, and run its callback from there.
        // A poll that the same code started differs in that it repeats.
        Trigger::Interval => {
            let is_watched = |it: &CausedRequest| request.interval_set_by == Some(it.request.sent_by);
            own.iter().filter(has_just_ended).any(is_watched) && own.iter().all(|it| it.request.key() != request.key())
        }
        _ => false,
    };
    match own.iter().rfind(has_just_ended) {
        _ if !is_misleading => request.trigger,
        Some(awaited) if !awaited.is_timed => Trigger::Callback,
        _ => Trigger::Timer,
    }
}

/// Whether the request failed and the page then retried it successfully, without further input.
pub(super) fn was_retried_successfully(failed: &Request, requests: &[Request], inputs: &[Input]) -> bool {
    if !failed.has_failed() {
        return false;
    }
    // These failures invite a retry, which may carry a new token or timestamp. After any other failure, a request with
    // different values is for another record.
    let may_differ = matches!(failed.answer, Answer::Status(401 | 403 | 408 | 419 | 429 | 502..=504) | Answer::Lost(_));
    requests.iter().any(|retry| {
        failed.ended.is_some_and(|ended| (0.0..=CALLBACK_MS).contains(&(retry.began + IMMEDIATE_MS - ended)))
            && retry.began > failed.began
            && !inputs.iter().any(|input| failed.began < input.began && input.began <= retry.began)
            && retry.key() == failed.key()
            && retry.has_succeeded()
            && (may_differ || retry.body.values == failed.body.values)
    })
}

fn may_cause(input: &Input, (request, trigger): (&Request, Trigger), earlier: &[Request], typed: &[String]) -> bool {
    let waited = request.began - input.ended;
    let since_input = || earlier.iter().rev().take_while(|other| other.began >= input.began);
    if since_input().any(|loaded| loaded.kind != RequestKind::Script && loaded.id == request.document) {
        return false;
    }
    match trigger {
        Trigger::Interval => false,
        _ if request.kind != RequestKind::Script => waited <= AUTOSAVE_MS || trigger == Trigger::Callback,
        Trigger::Event | Trigger::Callback => waited <= CALLBACK_MS && !continues_a_long_poll(input, request, earlier),
        Trigger::Timer if input.is_typing => waited <= AUTOSAVE_MS && contains_typed_text(request, typed),
        Trigger::Timer => waited <= TIMER_MS,
        // Some libraries schedule every promise step with the same timer, and some use one for retries.
        Trigger::TimerLoop => {
            (waited <= IMMEDIATE_MS && !input.is_typing)
                || since_input()
                    .any(|tried| tried.key() == request.key() && tried.has_failed() && !tried.trigger.is_timed())
        }
    }
}

/// Whether the request continues a long poll from before the input. A long poll is sent again as soon
/// as it is answered.
fn continues_a_long_poll(input: &Input, request: &Request, earlier: &[Request]) -> bool {
    let mut next = request;
    for other in earlier.iter().rev().filter(|other| other.key() == request.key()) {
        if other.ended.is_none_or(|ended| (next.began - ended).abs() > IMMEDIATE_MS) {
            return false;
        }
        if other.began < input.began {
            return next.began >= input.began && other.ended >= Some(input.began);
        }
        next = other;
    }
    false
}

/// Whether the request looks like a session refresh: it was sent after another was rejected, for example with 401, and
/// before that one's retry. After a rejected read, being sent at once is enough.
fn renews_a_session(request: &Request, caused: &[&Request]) -> bool {
    let mut refused =
        caused.iter().filter(|other| matches!(other.answer, Answer::Status(401 | 419) | Answer::ErrorInContent(_)));
    refused.any(|refused| {
        refused.key() != request.key()
            && refused.began < request.began
            && refused.ended.is_some_and(|ended| ended <= request.began + CLOCK_SKEW_MS)
            && (!refused.is_a_write() && refused.ended.is_some_and(|ended| request.began - ended <= IMMEDIATE_MS)
                || caused.iter().any(|retry| retry.key() == refused.key() && retry.began > request.began))
    })
}

/// The latest requests or inputs of a run. They are enough to recognise a page's polling.
pub fn recent<T>(all: &[T]) -> &[T] {
    &all[all.len().saturating_sub(300)..]
}
