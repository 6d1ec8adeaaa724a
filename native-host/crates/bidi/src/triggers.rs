//! Tells from a request's call stack whether the user's input or a timer sent it.

use std::collections::VecDeque;

use surefoot_core::traffic::{Request, Trigger};

pub const SCRIPT: &str = include_str!("triggers.js");
pub const CHANNEL: &str = "callers";
/// A call whose request never reaches the network is forgotten after this many others.
const MAX_WAITING: usize = 200;
/// Firefox marks the first frame after an asynchronous step with that step's name, as in `setTimeout handler*poll@…`.
const TIMEOUT: &str = "setTimeout handler*";
const INTERVAL: &str = "setInterval handler*";
const PROMISE: &str = "promise callback*";

/// The calls whose requests have not been announced yet: the method and address, and the rest of the call's report.
#[derive(Default)]
pub struct Triggers(VecDeque<(String, String)>);

impl Triggers {
    /// `report` is what `triggers.js` has sent.
    pub fn note(&mut self, report: &str) {
        let Some((request, call)) = report.split_once('\n') else { return };
        if self.0.len() == MAX_WAITING {
            self.0.pop_front();
        }
        self.0.push_back((request.to_owned(), call.to_owned()));
    }

    /// Fills in what sent a request that the browser has announced with this method and address.
    pub fn describe(&mut self, request: &mut Request, method: &str, url: &str) {
        let at = self.0.iter().position(|(own, _)| own.split_once(' ') == Some((method, url)));
        let Some((_, call)) = at.and_then(|at| self.0.remove(at)) else { return };
        let lines: Vec<&str> = call.lines().collect();
        let [is_callback, stack @ ..] = &lines[..] else { return };
        request.trigger = trigger(stack, *is_callback == "true");
        request.call_site = call_site(stack);
        request.sent_by = outermost_function(stack);
        request.interval_set_by =
            stack.iter().position(|frame| frame.starts_with(INTERVAL)).map(|at| outermost_function(&stack[at..]));
    }
}

/// The frames after a listener's mark are those that added the listener, and they did not cause its event.
fn is_a_listener(frame: &str) -> bool {
    frame.split_once('*').is_some_and(|(step, _)| step.starts_with("Event"))
}

fn trigger(stack: &[&str], is_callback: bool) -> Trigger {
    // After an `await`, the stack goes on with the function's first caller, and no longer says what woke it.
    let awaited = stack.iter().position(|frame| frame.starts_with("async*"));
    // The listener of another request was added by the code that sent that request, which is a cause.
    let mut listeners = (0..stack.len()).filter(|at| is_a_listener(stack[*at]));
    let end = listeners.nth(is_callback.into()).into_iter().chain(awaited).min();
    let own = || stack[..end.unwrap_or(stack.len())].iter();
    let timers: Vec<_> = stack.iter().filter(|frame| frame.starts_with(TIMEOUT)).collect();
    let is_set_twice = timers.iter().enumerate().any(|(index, timer)| timers[..index].contains(timer));
    match () {
        () if own().any(|frame| frame.starts_with(INTERVAL)) => Trigger::Interval,
        () if own().any(|frame| frame.starts_with(TIMEOUT)) && is_set_twice => Trigger::TimerLoop,
        () if own().any(|frame| frame.starts_with(TIMEOUT)) => Trigger::Timer,
        () if is_callback || own().any(|frame| frame.starts_with(PROMISE)) => Trigger::Callback,
        () => Trigger::Event,
    }
}

/// A digest of the lines and columns of the frames before the second asynchronous step.
fn call_site(stack: &[&str]) -> u32 {
    let mut steps = 0;
    let near = stack.iter().take_while(|frame| {
        steps += usize::from(is_asynchronous(frame));
        steps < 2
    });
    surefoot_core::digest(&near.flat_map(|frame| frame.rsplit(':').take(2)).collect::<Vec<_>>().join(" "))
}

/// A digest of the name and script of the last function before the next asynchronous step.
fn outermost_function(stack: &[&str]) -> u32 {
    let callers = stack.iter().skip(1).take_while(|frame| !is_asynchronous(frame));
    let frame = callers.last().or(stack.first()).copied().unwrap_or_default();
    let function = frame.rsplitn(3, ':').last().and_then(|it| it.rsplit('*').next());
    surefoot_core::digest(function.unwrap_or_default())
}

fn is_asynchronous(frame: &str) -> bool {
    frame.split('@').next().is_some_and(|name| name.contains('*'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_traced_to_the_function_that_set_it() {
        let of = |stack: &str| {
            let (mut triggers, mut request) = (Triggers::default(), Request::default());
            triggers.note(&format!("POST /a|false|{stack}").replace('|', "\n"));
            triggers.describe(&mut request, "POST", "/a");
            request
        };
        let click = Some(of("send@a:1:1|onclick@a:2:1|EventListener.handleEvent*@a:9:1").sent_by);
        assert_eq!(of("send@a:1:1|setInterval handler*watch@a:3:1|onclick@a:2:1").interval_set_by, click);
        assert_eq!(of("send@a:1:1|setInterval handler*onclick@a:2:7|async*@a:9:1").interval_set_by, click);
        assert_ne!(of("send@a:1:1|setInterval handler*start@a:5:1").interval_set_by, click);
    }

    #[test]
    fn a_listener_that_a_timer_added_is_still_an_event() {
        let of = |stack: &str| trigger(&stack.split('|').collect::<Vec<_>>(), false);
        assert_eq!(of("save@a:1:1|EventListener.handleEvent*bind@a:2:1|setInterval handler*@a:3:1"), Trigger::Event);
        assert_eq!(of("poll@a:1:1|setInterval handler*@a:3:1"), Trigger::Interval);
        assert_eq!(of("save@a:1:1|setTimeout handler*typed@a:2:1|EventListener.handleEvent*@a:3:1"), Trigger::Timer);
        let after_a_request = ["next@a:1:1", "EventHandlerNonNull*sync@a:2:1", "setTimeout handler*@a:3:1"];
        assert_eq!(trigger(&after_a_request, true), Trigger::Timer);
        let again = "setTimeout handler*done@a:2:1|EventHandlerNonNull*poll@a:1:9";
        assert_eq!(of(&format!("poll@a:1:1|{again}|{again}")), Trigger::TimerLoop);
    }
}
