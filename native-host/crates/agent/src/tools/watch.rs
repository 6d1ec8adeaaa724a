//! Intercepts a page's dialogs, form submissions, requests and navigations, and applies the approval rules to them.
//! This catches risky actions that could not be recognised from a control's label.

use std::cell::RefCell;
use std::pin::pin;
use std::time::Duration;

use surefoot_base::secrets::Secrets;
use surefoot_core::credentials::asks_for_a_secret;
use surefoot_core::flow::{Dialog, DialogKind, Input, escape_variables};
use surefoot_core::words::{clip, fold};
use surefoot_driver::{Held, HeldEvent, OpenDialog, Tabs};
use tokio::time::{Instant, timeout};
use url::{Position, Url};

use super::fault::{Code, Fault};
use super::gate::ApprovalGate;
use super::risk::{self, Class};
use super::traffic;

/// A decision that took longer than this is assumed to have waited for the user, so the page needs time to recover.
const USER_WAIT_THRESHOLD: Duration = Duration::from_millis(200);
const TIME_TO_RECOVER: Duration = Duration::from_secs(15);
const MAX_NOTED: usize = 20;

/// How the current action wants dialogs answered, and what the page has done since the action began.
#[derive(Default)]
pub struct ActionState {
    pub dismisses: bool,
    pub answer: Option<String>,
    pub dialogs: Vec<Dialog>,
    pub refusals: Vec<Fault>,
    /// Whether the action presses a button, which may send the texts in `typed` that were entered on this page.
    pub presses: bool,
    pub typed: Vec<String>,
    /// Whether a request was allowed through. If so, the action has taken effect even if something else is refused.
    pub has_sent: bool,
}

pub struct Watch<'a> {
    pub gate: &'a ApprovalGate,
    pub ledger: &'a RefCell<ActionState>,
    pub secrets: &'a Secrets,
}

impl Watch<'_> {
    /// Runs `work` while deciding on whatever the tabs intercept. `work` is not polled while the user is being asked,
    /// so that its timeouts do not fail a page that is only waiting for approval.
    pub async fn over<T>(&self, tabs: &Tabs, work: impl Future<Output = T>) -> T {
        let (mut holds, mut work) = (tabs.hold(), pin!(work));
        loop {
            let mut held = tokio::select! {
                biased;
                Some(held) = holds.incoming.recv() => Some(held),
                outcome = &mut work => return outcome,
            };
            let (began, marks) = (Instant::now(), Vec::from_iter(tabs.all().into_iter().map(|tab| (tab.mark(), tab))));
            while let Some(next) = held {
                self.decide(next).await;
                held = None;
                if began.elapsed() > USER_WAIT_THRESHOLD {
                    let recover = async {
                        for (mark, tab) in &marks {
                            let _ = tab.settle(mark, Instant::now() + TIME_TO_RECOVER).await;
                            let _ = timeout(TIME_TO_RECOVER, async { tab.top().await?.view().await }).await;
                        }
                    };
                    tokio::select! {
                        next = holds.incoming.recv() => held = next,
                        () = recover => {}
                    }
                }
            }
        }
    }

    async fn decide(&self, held: Held) {
        let verdict = match &held.event {
            HeldEvent::Dialog(question) => self.answer(question).await,
            HeldEvent::Page { url, method, is_top } => self.page(url, method, *is_top).await.map(|()| Some(None)),
            HeldEvent::Write { url, method, body } => self.write(url, method, body).await.map(|()| Some(None)),
        };
        match verdict {
            Ok(Some(text)) => held.release(text),
            Ok(None) => {}
            Err(fault) => note(&mut self.ledger.borrow_mut().refusals, fault),
        }
    }

    async fn page(&self, url: &str, method: &str, is_top: bool) -> Result<(), Fault> {
        if is_top {
            self.gate.permit_address(url).await?;
        }
        if method.eq_ignore_ascii_case("GET") {
            return Ok(());
        }
        let class = traffic::of_request(method, url, "", &[]).max(risk::of_address(url)).unwrap_or(Class::Submit);
        self.send(class, &format!("Let the page send a form to {}", self.short_url(url))).await
    }

    async fn write(&self, url: &str, method: &str, body: &str) -> Result<(), Fault> {
        let class = {
            let ActionState { presses, typed, .. } = &*self.ledger.borrow();
            // Pages poll and autosave on their own, so a request counts as submitting only after a button press.
            traffic::of_request(method, url, body, if *presses { typed } else { &[] })
                .filter(|class| *presses || *class != Class::Submit)
        };
        match class {
            Some(class) => self.send(class, &format!("Let the page send {method} to {}", self.short_url(url))).await,
            None => Ok(()),
        }
    }

    async fn send(&self, class: Class, what: &str) -> Result<(), Fault> {
        self.gate.permit(class, what).await?;
        self.ledger.borrow_mut().has_sent = true;
        Ok(())
    }

    /// Decides how to answer a dialog. `None` dismisses it and `Some` accepts it; the inner value is a prompt's text.
    async fn answer(&self, OpenDialog { kind, message, .. }: &OpenDialog) -> Result<Option<Option<String>>, Fault> {
        let message = clip(fold(&self.secrets.redact(message)), 200);
        let (dismisses, answer) = (self.ledger.borrow().dismisses, self.ledger.borrow().answer.clone());
        let accept = match kind {
            DialogKind::BeforeUnload => return Ok(Some(None)),
            DialogKind::Alert => true,
            DialogKind::Confirm => !dismisses,
            DialogKind::Prompt => !dismisses && answer.is_some(),
        };
        if accept && *kind == DialogKind::Prompt && asks_for_a_secret(&message) {
            let hint = "End the task, and say that the user has to do this.";
            return Err(Fault::new(Code::SecretField, format!("The prompt {message:?} asks for a secret."), hint));
        }
        let class = risk::of_words(&message).or((*kind == DialogKind::Confirm).then_some(Class::Submit));
        if let Some(class) = class.filter(|_| accept && *kind != DialogKind::Alert) {
            self.gate.permit(class, &format!("Press OK where the page asks {message:?}")).await?;
        }
        let answer = answer.filter(|_| accept && *kind == DialogKind::Prompt);
        let text = answer.as_deref().map(|text| Input::Text(escape_variables(text)));
        let dialog = Dialog { kind: *kind, message: escape_variables(&message), exact: false, accept, text };
        note(&mut self.ledger.borrow_mut().dialogs, dialog);
        Ok(accept.then_some(answer))
    }

    fn short_url(&self, address: &str) -> String {
        let bare = Url::parse(address).map(|url| url[Position::BeforeHost..Position::AfterPath].to_owned());
        clip(self.secrets.redact(&bare.unwrap_or_default()), 120)
    }
}

/// Appends to a list up to a limit, because a page can open dialogs and send requests endlessly.
fn note<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_NOTED {
        list.push(item);
    }
}
