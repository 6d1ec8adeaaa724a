//! Converts the requests that a step caused to the writes that are stored in its effect.

use super::body::without_numbers;
use super::constants::stored_form;
use super::{CausedRequest, Reply, Request, RequestKind};
use crate::address::Supplied;
use crate::fingerprint::Fingerprint;
use crate::flow::{Action, InputAction, StatusClass, Write};
use crate::words::has_digit;

const MAX_WRITES: usize = 10;

/// Returns the writes that a replay of the step can be expected to repeat. `home` is the origin of the flow's base URL.
pub fn writes_of(own: &[CausedRequest], action: &Action, supplied: &Supplied, home: &str) -> Vec<Write> {
    let control = action.target().and_then(|target| target.fingerprint.as_deref());
    let first_load = own.iter().position(|own| own.request.kind != RequestKind::Script);
    // Keep only the first page load. Single sign-on posts further forms automatically, but not for a known user.
    let own =
        own.iter().enumerate().filter(|(at, own)| own.request.kind == RequestKind::Script || Some(*at) == first_load);
    let mut own: Vec<&CausedRequest> = own.map(|(_, own)| own).filter(|own| own.request.is_a_write()).collect();
    if matches!(
        action,
        Action::Input(InputAction::Fill { .. } | InputAction::Type { .. } | InputAction::TypeText { .. })
    ) {
        // The number of requests during typing depends on typing speed, so only a debounced save is kept.
        let is_one_save = own.iter().all(|it| it.is_timed && it.request.key() == own[0].request.key());
        own.retain(|_| is_one_save);
    } else if first_load.is_some() || own.iter().any(|own| !own.is_timed) {
        // Beside an immediate write or a page load, a timed write is an earlier field's autosave, which a faster run
        // may not send.
        own.retain(|own| !own.is_timed);
    }
    // Drop failed timed requests, and failures beside a successful write. They are not the purpose of the step.
    let has_succeeded = own.iter().any(|own| own.request.has_succeeded());
    own.retain(|own| match own.request.status_class() {
        Some(StatusClass::ServerError | StatusClass::ErrorInContent | StatusClass::NoAnswer) => {
            !has_succeeded && !own.is_timed
        }
        _ => !(has_succeeded && own.request.answer == super::Answer::Status(404)),
    });

    let mut writes: Vec<Write> = Vec::new();
    for own in own {
        let write = Write { delayed: own.is_delayed, ..write_of(own.request, control, supplied, home) };
        let count = writes.len();
        writes.retain(|known| {
            (&known.method, &known.url, &known.operation) != (&write.method, &write.url, &write.operation)
        });
        writes.push(Write { repeated: writes.len() < count, ..write });
    }
    writes.truncate(MAX_WRITES);
    writes
}

impl Write {
    /// Drops each constant that may stand for this text, which is a secret.
    pub fn forget_value(&mut self, text: &str) {
        self.constants.retain(|name, value| stored_form(name, text).is_none_or(|form| !value.contains(&form)));
    }
}

pub(super) fn write_of(request: &Request, control: Option<&Fingerprint>, supplied: &Supplied, home: &str) -> Write {
    let is_typed = |text: &String| supplied.typed.iter().any(|typed| without_numbers(typed) == *text);
    let mut operation = request.body.operation.clone();
    operation.retain(|_, value| !is_typed(value));
    // Only a `<button>`'s value names the operation. That of `<input type="submit">` is its label,
    // which may be reworded.
    let button = control.filter(|it| it.tag == "button" && !it.value.is_empty() && !has_digit(&it.value));
    if let Some(button) =
        button.filter(|it| request.body.has_field(&it.field_name) && request.body.has_value(&it.value))
    {
        operation.insert(without_numbers(&button.field_name), button.value.clone());
    }
    operation.retain(|_, value| control.is_none_or(|control| control.tag != "input" || control.wording() != value));
    let mut constants = request.body.constants.clone();
    // The control's own texts include its label and its record's number, and neither decides what the request does.
    let shown = control.into_iter().flat_map(|it| it.row.iter().flat_map(|row| &row.texts).chain([&it.name]));
    let numbers =
        shown.filter(|text| has_digit(text) || control.is_some_and(|it| it.tag == "input" && it.name == **text));
    let in_address = request.page.split('/').filter(|segment| has_digit(segment));
    let varying: Vec<&str> = supplied.typed.iter().chain(numbers).map(String::as_str).chain(in_address).collect();
    constants.retain(|name, value| {
        let is_data = |text: &&str| stored_form(name, text).as_ref() == Some(value);
        let is_repeated = operation.keys().any(|known| name.rsplit(['.', '?']).next() == Some(known));
        !is_repeated && !varying.iter().any(is_data)
    });
    Write {
        method: request.method.clone(),
        url: supplied.generalize(&request.url, home),
        status: request.status_class(),
        json: request.reply == Reply::Json,
        confirmed: request.confirmed.clone(),
        operation,
        constants,
        fields: request.body.fields.iter().filter(|name| !is_typed(name)).cloned().collect(),
        delayed: false,
        repeated: false,
    }
}
