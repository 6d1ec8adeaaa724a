//! Decides which actions and origins are already allowed, and asks the user to approve the others.

use std::cell::RefCell;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};
use url::{Origin, Url};

use super::fault::{Code, Fault};
use super::risk::Class;

/// What the user allowed beforehand.
#[derive(Clone, Default)]
pub struct Rules {
    pub classes: Vec<Class>,
    /// The origins that are allowed in addition to that of the first page.
    pub origins: Vec<Origin>,
    /// Where files are saved. The run's folder if there is none.
    pub output: Option<PathBuf>,
}

/// A channel for asking the user. Dropping a question without answering it counts as a refusal.
#[derive(Clone)]
pub struct Person {
    pub questions: mpsc::UnboundedSender<Question>,
    /// Whether the user can see the page, which they need in order to type a password or solve a CAPTCHA.
    pub sees_the_page: bool,
}

pub struct Question {
    pub about: About,
    pub text: String,
    pub answer: oneshot::Sender<Answer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum About {
    Origin,
    /// The user is to do something in the page, and say when it is done.
    HandOver,
    /// A replay in the user's own tab is to try a control with another label.
    Trial,
    #[serde(untagged)]
    Class(Class),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    No,
    Once,
    /// For the rest of the task.
    Always,
}

pub struct ApprovalGate {
    person: Option<Person>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    classes: Vec<Class>,
    origins: Vec<Origin>,
    /// The classes approved for the current action. They also cover the dialogs and requests that the action causes.
    approved_for_action: Vec<Class>,
    /// True while the first page is being opened. Any origin that it redirects to is then allowed.
    is_opening: bool,
    is_handed_over: bool,
}

impl ApprovalGate {
    pub fn new(rules: &Rules, person: Option<Person>) -> ApprovalGate {
        let state = State { classes: rules.classes.clone(), origins: rules.origins.clone(), ..State::default() };
        ApprovalGate { person, state: RefCell::new(state) }
    }

    /// Discards the approvals that were given for the previous action.
    pub fn begin_action(&self) {
        self.state.borrow_mut().approved_for_action.clear();
    }

    /// Approves `class` for the current action without asking. A search that is sent by POST needs this, because its
    /// request looks like any other form submission.
    pub fn clear(&self, class: Class) {
        self.state.borrow_mut().approved_for_action.push(class);
    }

    /// Succeeds if `class` is already allowed or the user approves it. `what` describes the action, as a sentence
    /// without its full stop.
    pub async fn permit(&self, class: Class, what: &str) -> Result<(), Fault> {
        let is_allowed = {
            let State { classes, approved_for_action, is_handed_over, .. } = &*self.state.borrow();
            // Approval to delete or pay includes approval to submit, since both send something.
            let covers = |earlier: &Class| *earlier == class || class == Class::Submit;
            *is_handed_over || classes.contains(&class) || approved_for_action.iter().any(covers)
        };
        if !is_allowed {
            match self.ask(About::Class(class), format!("{what}? That counts as {}.", class.gerund())).await {
                Some(Answer::Always) => self.state.borrow_mut().classes.push(class),
                Some(Answer::Once) => {}
                said => return Err(refusal(what, class.gerund(), said, &format!("--allow {}", class.word()))),
            }
        }
        self.clear(class);
        Ok(())
    }

    pub fn has_origins(&self) -> bool {
        !self.state.borrow().origins.is_empty()
    }

    pub fn set_opening(&self, is_opening: bool) {
        self.state.borrow_mut().is_opening = is_opening;
    }

    pub fn allow_origin_of(&self, address: &str) {
        let origin = Url::parse(address).ok().map(|url| url.origin()).filter(Origin::is_tuple);
        self.state.borrow_mut().origins.extend(origin);
    }

    pub async fn permit_address(&self, address: &str) -> Result<(), Fault> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "blob"));
        let Some(origin) = url.map(|url| url.origin()).filter(Origin::is_tuple) else {
            let message = "Only http and https addresses can be opened.";
            return Err(Fault::new(Code::Forbidden, message, "Stay in the application."));
        };
        let is_free = {
            let state = self.state.borrow();
            if state.origins.contains(&origin) {
                return Ok(());
            }
            state.is_opening || state.is_handed_over
        };
        let site = origin.ascii_serialization();
        if !is_free {
            let said = self.ask(About::Origin, format!("Go to {site}? That is another site.")).await;
            if matches!(said, None | Some(Answer::No)) {
                return Err(refusal(
                    &format!("Go to {site}"),
                    "leaving the site",
                    said,
                    &format!("--allow-origin {site}"),
                ));
            }
        }
        self.state.borrow_mut().origins.push(origin);
        Ok(())
    }

    /// Asks the user to do something in the page, and returns whether they did. Meanwhile the page's requests and
    /// navigations need no approval, because the user causes them.
    pub async fn hand_over(&self, request: String) -> bool {
        if !self.person.as_ref().is_some_and(|person| person.sees_the_page) {
            return false;
        }
        self.state.borrow_mut().is_handed_over = true;
        let said = self.ask(About::HandOver, request).await;
        self.state.borrow_mut().is_handed_over = false;
        matches!(said, Some(Answer::Once | Answer::Always))
    }

    /// Asks the user. Returns `None` if there is nobody to answer.
    async fn ask(&self, about: About, text: String) -> Option<Answer> {
        let (answer, answered) = oneshot::channel();
        self.person.as_ref()?.questions.send(Question { about, text, answer }).ok()?;
        answered.await.ok()
    }
}

fn refusal(what: &str, counts_as: &str, said: Option<Answer>, flag: &str) -> Fault {
    let why = match said {
        Some(_) => "the user said no".to_owned(),
        None => format!("there is nobody to ask. The user can allow it with {flag}"),
    };
    let message = format!("{what}: that was not done. It counts as {counts_as}, and {why}.");
    Fault::new(Code::NotConfirmed, message, "Do not try it another way. If the task needs it, end the task and say so.")
}

/// Parses an origin such as `https://example.com`. A bare host such as `example.com` is taken to use https.
pub fn parse_origin(text: &str) -> Result<Origin, String> {
    let whole = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
    let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !text.contains('*'));
    url.map(|url| url.origin()).ok_or_else(|| "give a site, such as https://example.com".to_owned())
}
