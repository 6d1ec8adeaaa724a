//! Dialogs, downloads and new tabs, each placed on the step that caused it.

use super::names::Secrets;
use super::{Entry, TabKey};
use crate::flow::{Dialog, DialogKind, Input, Step, escape_variables};
use crate::words::{clip, fold, names_a_password};

/// A question about leaving that comes later than this after an action came from the browser's own buttons.
const LEAVING_WINDOW_MS: f64 = 1000.0;

#[derive(Debug)]
pub struct Consequence {
    what: What,
    time: f64,
}

#[derive(Debug)]
enum What {
    /// With the digest of the answer, if that is a password.
    Dialog(TabKey, Dialog, Option<u32>),
    Download(String),
    Tab(String),
}

impl Consequence {
    pub fn answer(tab: TabKey, kind: DialogKind, message: &str, accept: bool, text: String, time: f64) -> Consequence {
        let text = Some(text).filter(|_| kind == DialogKind::Prompt && accept);
        let digest = text.as_deref().filter(|_| names_a_password(message)).map(crate::digest);
        let dialog = Dialog {
            exact: false,
            kind,
            message: escape_variables(&clip(fold(message), 200)),
            accept: accept || kind == DialogKind::Alert,
            text: text.filter(|_| digest.is_none()).map(|text| Input::Text(escape_variables(&text))),
        };
        Consequence { what: What::Dialog(tab, dialog, digest), time }
    }

    pub fn download(name: String, time: f64) -> Consequence {
        Consequence { what: What::Download(name), time }
    }

    pub fn tab(name: String, time: f64) -> Consequence {
        Consequence { what: What::Tab(name), time }
    }
}

/// `steps` are the steps of `entries`.
pub fn place(consequences: &[Consequence], entries: &[Entry], steps: &mut [Step], secrets: &mut Secrets) {
    for Consequence { what, time } in consequences {
        let Some(index) = entries.iter().rposition(|entry| entry.may_cause(*time)) else { continue };
        let cause = &entries[index];
        let mut effect = steps[index].effect.clone().unwrap_or_default();
        match what {
            What::Dialog(tab, dialog, digest) => {
                let is_its_own = cause.tab == *tab && cause.element.is_some() && time - cause.time <= LEAVING_WINDOW_MS;
                if dialog.kind == DialogKind::BeforeUnload && !is_its_own {
                    continue;
                }
                let secret = digest.map(|digest| Input::Secret { secret: secrets.name(digest, "") });
                effect.dialogs.push(Dialog { text: secret.or(dialog.text.clone()), ..dialog.clone() });
            }
            What::Download(name) => effect.downloads = Some(name.clone()),
            // Of several tabs from one action, the one that is used is the one to know.
            What::Tab(name)
                if effect.opens_tab.is_some() && steps.iter().all(|step| step.tab.as_ref() != Some(name)) => {}
            What::Tab(name) => effect.opens_tab = Some(name.clone()),
        }
        steps[index].effect = Some(effect);
    }
}
