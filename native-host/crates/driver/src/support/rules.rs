//! What decides on the dialogs, the requests and the sign-in prompts of one run's tabs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use surefoot_base::files::real_path;
use surefoot_base::threads::lock;
use surefoot_core::traffic::{Request, RequestKind};
use tokio::sync::mpsc::UnboundedSender;

use super::requests::Outgoing;
use crate::access::{Credentials, belongs_to};
use crate::dialog::{DialogAnswer, DialogHandler, OpenDialog};
use crate::error::BrowserError;
use crate::held::{Held, HeldEvent, HeldRequest};
use crate::tabs::Emulation;

#[derive(Default)]
pub struct Rules {
    pub emulation: Mutex<Emulation>,
    pub proxy_credentials: Vec<Credentials>,
    /// Without one, dialogs are left to the person at the browser.
    pub dialog_handler: Mutex<Option<DialogHandler>>,
    /// Present while dialogs and requests are paused for someone to decide on.
    pub holder: Mutex<Option<UnboundedSender<Held>>>,
    /// Present while a step's requests are compared with the recorded ones before they leave.
    pub request_holder: Mutex<Option<UnboundedSender<HeldRequest>>>,
    /// During a run, the only folders whose files a tab may show.
    folders: Mutex<Option<Vec<PathBuf>>>,
    /// Each request that was answered with credentials, and the origin that asked.
    challenges: Mutex<HashSet<(String, String)>>,
}

/// What to do when a server or a proxy asks for a sign-in.
pub enum ChallengeAnswer {
    Credentials(Credentials),
    /// Leave it to the person at the browser.
    Prompt,
    Cancel,
}

impl Rules {
    pub fn new(proxy_credentials: Vec<Credentials>) -> Rules {
        Rules { proxy_credentials, ..Rules::default() }
    }

    pub fn confine_to(&self, folders: &[&Path]) {
        *lock(&self.folders) = Some(folders.iter().map(|folder| real_path(folder)).collect());
    }

    pub fn is_confined(&self) -> bool {
        lock(&self.folders).is_some()
    }

    /// Fails for a local file outside the allowed folders.
    pub fn check_address(&self, address: &str) -> Result<(), BrowserError> {
        let Some(url) = url::Url::parse(address).ok().filter(|url| url.scheme() == "file") else { return Ok(()) };
        let file = url.to_file_path().map(|file| real_path(&file));
        let holds_it = |folder: &PathBuf| file.as_ref().is_ok_and(|file| file.starts_with(folder));
        let is_allowed = lock(&self.folders).as_ref().is_none_or(|folders| folders.iter().any(holds_it));
        is_allowed.then_some(()).ok_or_else(|| BrowserError::Outside(address.to_owned()))
    }

    /// Gives an open dialog to whoever decides on it. `answer` is not called if that is the person at the browser.
    pub fn decide_dialog(&self, dialog: OpenDialog, answer: impl FnOnce(DialogAnswer) + Send + Sync + 'static) {
        let holder = lock(&self.holder).clone();
        match (holder, &*lock(&self.dialog_handler)) {
            (Some(holder), _) => drop(holder.send(Held::new(HeldEvent::Dialog(dialog), answer))),
            (None, Some(handler)) => answer(handler(dialog)),
            (None, None) => {}
        }
    }

    /// Gives a paused request to whoever decides on it, or else lets it go. `kind` is `None` for one that only fetches
    /// something to show, such as a picture. `resume` is called once, with whether the request may go on.
    pub fn decide_request(
        &self,
        id: String,
        kind: Option<RequestKind>,
        sent: &Outgoing,
        resume: impl FnOnce(bool) + Send + Sync + 'static,
    ) {
        let (holder, request_holder) = (lock(&self.holder).clone(), lock(&self.request_holder).clone());
        let (url, method) = (sent.url.to_owned(), sent.method.to_owned());
        if let Some(holder) = holder {
            let event = match kind {
                Some(RequestKind::Page | RequestKind::Frame) => {
                    HeldEvent::Page { url, method, is_top: kind == Some(RequestKind::Page) }
                }
                _ if matches!(sent.method, "GET" | "HEAD" | "OPTIONS") => return resume(true),
                _ => HeldEvent::Write { url, method, body: sent.body.unwrap_or_default().to_owned() },
            };
            return drop(holder.send(Held::new(event, move |answer| resume(answer.accept))));
        }
        let Some(holder) = request_holder else { return resume(true) };
        let request = Request { id, ..sent.summary(kind.unwrap_or_default()) };
        match url.starts_with("http") && (kind.is_some() || request.is_a_write()) {
            true => drop(holder.send(HeldRequest::new(request, resume))),
            false => resume(true),
        }
    }

    /// The request's headers with the extra ones of its origin, or `None` if that changes nothing. A browser may carry
    /// a header along a redirect, so those of other origins are taken out.
    pub fn headers_for(&self, sent: &Outgoing) -> Option<Vec<(String, String)>> {
        let emulation = lock(&self.emulation);
        let (extra, foreign): (Vec<_>, Vec<_>) =
            emulation.headers.iter().partition(|it| belongs_to(&it.origin, sent.url));
        let is_kept = |(name, value): &&(String, String)| {
            extra.iter().all(|it| !it.name.eq_ignore_ascii_case(name))
                && foreign.iter().all(|it| !it.name.eq_ignore_ascii_case(name) || it.value != *value)
        };
        let extra_pairs = extra.iter().map(|it| (it.name.clone(), it.value.clone()));
        Some(sent.headers.iter().filter(is_kept).cloned().chain(extra_pairs).collect())
            .filter(|all| *all != sent.headers)
    }

    /// A second challenge means that the password is wrong, and trying it again could lock the account.
    /// `is_attended` says whether a person can answer the browser's own prompt, which the request would wait for.
    pub fn answer_challenge(&self, request: String, asker: String, is_attended: bool) -> ChallengeAnswer {
        let emulation = lock(&self.emulation);
        let mut known = emulation.credentials.iter().chain(&self.proxy_credentials);
        match known.find(|it| belongs_to(&it.origin, &asker)) {
            None if is_attended => ChallengeAnswer::Prompt,
            Some(own) if lock(&self.challenges).insert((request, asker)) => ChallengeAnswer::Credentials(own.clone()),
            _ => ChallengeAnswer::Cancel,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::access::ExtraHeader;

    #[test]
    fn an_extra_header_goes_to_its_origin_and_does_not_follow_a_redirect() {
        let rules = Rules::default();
        let header = ExtraHeader { origin: "https://a.test".into(), name: "X-Key".into(), value: "4711".into() };
        lock(&rules.emulation).headers.push(header);
        let pair = |value: &str| vec![("X-Key".to_owned(), value.to_owned())];
        let sent = |url, headers| rules.headers_for(&Outgoing { url, headers, ..Outgoing::default() });
        assert_eq!(sent("https://a.test/x", pair("old")), Some(pair("4711")));
        assert_eq!(sent("https://b.test/x", pair("4711")), Some(Vec::new()));
        assert_eq!(sent("https://b.test/x", pair("its own")), None);
    }
}
