//! Tells from a request's call stack whether the user's input or a timer sent it.

use std::collections::VecDeque;

use surefoot_core::traffic::Trigger;

pub const SCRIPT: &str = include_str!("triggers.js");
pub const CHANNEL: &str = "callers";
/// A call whose request never reaches the network is forgotten after this many others.
const MAX_WAITING: usize = 200;
/// Firefox marks the first frame after an asynchronous step with that step's name, as in `setTimeout handler*poll@…`.
const TIMEOUT: &str = "setTimeout handler*";
const INTERVAL: &str = "setInterval handler*";
const PROMISE: &str = "promise callback*";

/// The calls whose requests have not been announced yet, each with its method and address.
#[derive(Default)]
pub struct Triggers(VecDeque<(String, (Trigger, u32))>);

impl Triggers {
    /// `report` is what `triggers.js` has sent.
    pub fn note(&mut self, report: &str) {
        let lines: Vec<&str> = report.lines().collect();
        let [request, is_callback, stack @ ..] = &lines[..] else { return };
        if self.0.len() == MAX_WAITING {
            self.0.pop_front();
        }
        self.0.push_back((request.to_string(), (trigger(stack, *is_callback == "true"), call_site(stack))));
    }

    /// The trigger and the call site of a request that the browser has announced.
    pub fn take(&mut self, method: &str, url: &str) -> (Trigger, u32) {
        let at = self.0.iter().position(|(own, _)| own.split_once(' ') == Some((method, url)));
        at.and_then(|at| self.0.remove(at)).map(|(_, found)| found).unwrap_or_default()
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
        steps += usize::from(frame.split('@').next().is_some_and(|name| name.contains('*')));
        steps < 2
    });
    surefoot_core::digest(&near.flat_map(|frame| frame.rsplit(':').take(2)).collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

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
