//! Describes the recorded control and the candidates for a model's prompt, with secrets redacted.

use surefoot_base::secrets::Secrets;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::pixels::PixelTarget;
use surefoot_core::probe::{Candidate, Snapshot, View};
use surefoot_core::target::Target;
use surefoot_models::{OfferedControl, Question};

/// Describes the recorded control. `action` is what the step does, as a verb such as "click".
pub fn question(target: &Target, recorded: &Fingerprint, action: &str, view: &View, secrets: &Secrets) -> Question {
    let quoted = |what: &str, text: &String| format!("{what} \"{text}\"");
    let context = recorded.row_key().iter().map(|key| quoted("in the row", key));
    let context = context.chain(recorded.sections.first().map(|title| quoted("under", title)));
    let context: Vec<String> =
        context.chain(recorded.dialog.iter().map(|title| quoted("in the dialog", title))).collect();
    let near = recorded.neighbours[..recorded.neighbours.len().min(6)].join(", ");
    Question {
        action: action.to_owned(),
        kind: recorded.kind().noun().to_owned(),
        label: secrets.redact(recorded.wording()),
        context: secrets.redact(&context.join(", ")),
        facts: safe(markup(recorded).into_iter().chain([("near", near)]), secrets),
        failed_selector: secrets.redact(&target.selectors.first().map(ToString::to_string).unwrap_or_default()),
        last_position: None,
        page_url: secrets.redact(without_tokens(&view.url)),
        page_title: secrets.redact(&view.title),
    }
}

pub fn offer(candidate: &Candidate, page: &Snapshot, secrets: &Secrets) -> OfferedControl {
    let fingerprint = &candidate.fingerprint;
    let row = fingerprint.row.iter().flat_map(|row| row.texts.iter().take(4)).cloned().collect::<Vec<_>>();
    let shown = [
        ("kind", fingerprint.kind().noun().to_owned()),
        ("label", fingerprint.wording().to_owned()),
        ("row", row.join(", ")),
        ("under", fingerprint.sections.first().cloned().unwrap_or_default()),
        ("dialog", fingerprint.dialog.clone().unwrap_or_default()),
    ];
    let order = page.candidates.iter().position(|other| other.handle == candidate.handle).unwrap_or_default();
    // A snapshot lists selector matches first, so reading order has to come from the elements' positions.
    let line = (fingerprint.rect.centre().y.max(0.0) / 16.0) as usize;
    OfferedControl {
        facts: safe(shown.into_iter().chain(markup(fingerprint)), secrets),
        order: (line << 20) + order,
        area: None,
    }
}

fn markup(fingerprint: &Fingerprint) -> [(&'static str, String); 8] {
    // Drop the trailing digits: they are a digest of the icon, which means nothing to a model.
    let icon = fingerprint.icon.trim_end_matches(|c: char| c.is_ascii_digit()).trim();
    [
        ("column", fingerprint.column.as_str()),
        ("placeholder", &fingerprint.placeholder),
        ("icon", icon),
        ("id", &fingerprint.id),
        ("test_id", &fingerprint.test_id),
        ("field_name", &fingerprint.field_name),
        ("link", without_tokens(&fingerprint.link)),
        ("classes", &fingerprint.classes[..fingerprint.classes.len().min(3)].join(" ")),
    ]
    .map(|(name, text)| (name, text.to_owned()))
}

fn safe(facts: impl Iterator<Item = (&'static str, String)>, secrets: &Secrets) -> Vec<(&'static str, String)> {
    facts.filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, secrets.redact(&text))).collect()
}

/// Strips a URL's query, fragment and `;` parameters, because they may hold a session token.
fn without_tokens(address: &str) -> &str {
    address.split(['?', '#', ';']).next().unwrap_or_default()
}

pub fn question_about_pixels(target: &PixelTarget, action: &str, secrets: &Secrets) -> Question {
    let recorded = surefoot_pixels::as_recorded(target);
    let noun = target.describe().split(' ').next().unwrap_or_default().to_owned();
    Question {
        kind: noun,
        ..question(
            &Target::default(),
            &Fingerprint { icon: String::new(), ..recorded },
            action,
            &View::default(),
            secrets,
        )
    }
}
