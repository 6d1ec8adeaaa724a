//! What a step was recorded to send, and what becomes of each request that is held during its trial.

use surefoot_core::address::{Fit, Supplied};
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::flow::Write;
use surefoot_core::traffic::{
    Comparison, Input, Likeness, Noise, Request, RequestKind, attribute, contains_typed_text, noise_in,
};

pub struct Expectation {
    pub writes: Vec<Write>,
    /// The address that the step led to, or an empty string.
    pub led_to: String,
    /// The writes that earlier fields send by themselves.
    pub autosaves: Vec<Write>,
    /// The label gave no reason to take the control for the recorded one.
    pub needs_proof: bool,
    /// The run's latest inputs. The last is this step's.
    pub inputs: Vec<Input>,
    /// The control as recorded, and as it is now.
    pub controls: [Fingerprint; 2],
    pub supplied: Supplied,
    /// The address of the page that gets the click.
    pub page: String,
    pub home: String,
    pub folder: String,
}

/// A request that was not let through, beside what was expected.
#[derive(Clone)]
pub struct Stopped {
    pub expected: String,
    pub actual: String,
}

pub enum Ruling {
    /// It is the recorded write with this index, or with `None` the recorded page.
    Recorded(Option<usize>, Likeness),
    Harmless,
    /// It waits until it is known whether the click caused it.
    Unexpected,
    Stop,
}

impl Expectation {
    /// `has_written` says whether one of the recorded writes has been let through already.
    pub fn rule_on(&self, request: &Request, has_written: bool) -> Ruling {
        let comparison = self.comparison();
        let is_harmful = || comparison.is_harmful(&self.writes, &self.led_to, request);
        if !request.is_a_write() {
            let fits =
                !self.led_to.is_empty() && self.supplied.fit(&self.led_to, &request.url, &self.folder) == Fit::Yes;
            return match request.kind {
                RequestKind::Page if fits && self.writes.is_empty() => Ruling::Recorded(None, Likeness::Same),
                _ if has_written => Ruling::Harmless,
                RequestKind::Page if self.needs_proof => Ruling::Stop,
                _ if is_harmful() => Ruling::Stop,
                _ => Ruling::Harmless,
            };
        }
        let each = self.writes.iter().map(|write| comparison.likeness(write, request)).enumerate();
        let is_an_autosave = || self.autosaves.iter().any(|it| comparison.likeness(it, request) != Likeness::Other);
        match each.max_by_key(|(_, likeness)| *likeness) {
            Some((index, Likeness::Same)) => Ruling::Recorded(Some(index), Likeness::Same),
            Some((index, Likeness::Compatible)) if !self.needs_proof => {
                Ruling::Recorded(Some(index), Likeness::Compatible)
            }
            _ if is_an_autosave() || self.noise_in(request) == Some(Noise::Certain) => Ruling::Harmless,
            // Without a recorded write there is nothing to compare with, and the label has to do.
            None if !self.needs_proof && !is_harmful() => Ruling::Harmless,
            _ => Ruling::Unexpected,
        }
    }

    /// Whether the click caused this unexpected write. `all` are the run's requests, which tell a poll or an autosave
    /// from the click's own. `None` if it is not among them, as a beacon never is.
    pub fn is_own(&self, request: &Request, all: &[Request]) -> Option<bool> {
        let logged = all.iter().rfind(|it| it.id == request.id)?;
        let own = attribute(all, &self.inputs, &self.supplied.typed).pop().unwrap_or_default();
        let is_an_autosave = logged.trigger.is_timed() && contains_typed_text(logged, &self.supplied.typed);
        Some(own.iter().any(|it| it.request.id == request.id) && !is_an_autosave)
    }

    pub fn noise_in(&self, request: &Request) -> Option<Noise> {
        let labels = self.controls.each_ref().map(Fingerprint::wording).join(" ");
        noise_in(&Request { page: self.page.clone(), ..request.clone() }, &labels, &self.supplied.typed)
    }

    pub fn stop(&self, request: &Request) -> Stopped {
        let (expected, actual) = self.comparison().contrast(&self.writes, request);
        let expected = match (expected.is_empty(), self.led_to.is_empty()) {
            (false, _) => expected,
            (true, false) => format!("no write, and the page {}", self.led_to),
            (true, true) => "no write".to_owned(),
        };
        Stopped { expected, actual }
    }

    fn comparison(&self) -> Comparison<'_> {
        Comparison {
            supplied: &self.supplied,
            home: &self.home,
            folder: &self.folder,
            page: &self.page,
            controls: self.controls.each_ref(),
        }
    }
}
