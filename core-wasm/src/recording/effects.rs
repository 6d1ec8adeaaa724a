//! Attaches dialogs, downloads and new tabs to the steps that caused them.

use super::TabKey;
use super::entry::Entry;
use super::names::Secrets;
use crate::credentials::{asks_for_a_secret, looks_like_a_secret};
use crate::flow::{Dialog, DialogKind, Input, Step, escape_variables};
use crate::words::{clip, fold};

/// A `beforeunload` dialog that opens later than this after an action was caused by the browser's own buttons.
const LEAVING_WINDOW_MS: f64 = 1000.0;

#[derive(Debug)]
pub struct Consequence {
    what: ConsequenceKind,
    time: f64,
}

#[derive(Debug)]
enum ConsequenceKind {
    /// The last value is the digest of the answer, if the answer is a secret.
    Dialog(TabKey, Dialog, Option<u32>),
    /// The file's name, and whether the download was empty.
    Download(String, bool),
    Tab(String),
    /// A new tab's first page came with this error status.
    Status(u16),
}

impl Consequence {
    pub fn answer(tab: TabKey, kind: DialogKind, message: &str, accept: bool, text: String, time: f64) -> Consequence {
        let text = Some(text).filter(|_| kind == DialogKind::Prompt && accept);
        let digest =
            text.as_deref().filter(|text| asks_for_a_secret(message) || looks_like_a_secret(text)).map(crate::digest);
        let dialog = Dialog {
            exact: false,
            kind,
            message: escape_variables(&clip(fold(message), 200)),
            accept: accept || kind == DialogKind::Alert,
            text: text.filter(|_| digest.is_none()).map(|text| Input::Text(escape_variables(&text))),
        };
        Consequence { what: ConsequenceKind::Dialog(tab, dialog, digest), time }
    }

    pub fn download(name: String, time: f64) -> Consequence {
        Consequence { what: ConsequenceKind::Download(name, false), time }
    }

    pub fn status(status: u16, time: f64) -> Consequence {
        Consequence { what: ConsequenceKind::Status(status), time }
    }

    /// Marks a download as empty. Returns false if this is not a download.
    pub fn mark_download_empty(&mut self) -> bool {
        let ConsequenceKind::Download(_, is_empty) = &mut self.what else { return false };
        *is_empty = true;
        true
    }

    pub fn tab(name: String, time: f64) -> Consequence {
        Consequence { what: ConsequenceKind::Tab(name), time }
    }
}

/// Adds each consequence to the effect of the step that caused it. `steps[i]` is the step of `entries[i]`.
pub fn place(consequences: &[Consequence], entries: &[Entry], steps: &mut [Step], secrets: &mut Secrets) {
    for Consequence { what, time } in consequences {
        let Some(index) = entries.iter().rposition(|entry| entry.may_cause(*time)) else { continue };
        let cause = &entries[index];
        let mut effect = steps[index].effect.clone().unwrap_or_default();
        match what {
            ConsequenceKind::Dialog(tab, dialog, digest) => {
                let is_its_own = cause.tab == *tab && cause.element.is_some() && time - cause.time <= LEAVING_WINDOW_MS;
                if dialog.kind == DialogKind::BeforeUnload && !is_its_own {
                    continue;
                }
                let secret = digest.map(|digest| Input::Secret { secret: secrets.name(digest, &dialog.message) });
                if secret.is_some() {
                    steps[index].origin = Some(cause.origin.clone()).filter(|origin| !origin.is_empty());
                }
                effect.dialogs.push(Dialog { text: secret.or(dialog.text.clone()), ..dialog.clone() });
            }
            ConsequenceKind::Download(name, is_empty) => {
                (effect.downloads, effect.empty_download) = (Some(name.clone()), *is_empty)
            }
            ConsequenceKind::Status(status) => effect.status = Some(*status),
            // If one action opens several tabs, record the one that a step uses.
            ConsequenceKind::Tab(name)
                if effect.opens_tab.is_some() && steps.iter().all(|step| step.tab.as_ref() != Some(name)) => {}
            ConsequenceKind::Tab(name) => effect.opens_tab = Some(name.clone()),
        }
        steps[index].effect = Some(effect);
    }
}
