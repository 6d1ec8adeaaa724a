//! Replaces the passwords in a converted recording with references to secrets.
//!
//! The DevTools Recorder stores a password as plain text, and not only in its final `change` step. It also appears
//! half-typed in earlier changes, in stray key steps, and in the field's `text/` selector.

use std::collections::BTreeMap;

use surefoot_core::credentials::{asks_for_a_secret, looks_like_a_secret, names_a_secret};
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{
    Action, Flow, Input, InputAction, Step, TabAction, escape_variables, fill_variables, secret_names,
};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use url::form_urlencoded;

const MODIFIERS: [&str; 6] = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];

/// Replaces each password with the name of a secret, and returns a map from those names to the passwords.
pub fn extract(flow: &mut Flow) -> BTreeMap<String, String> {
    let in_addresses = crate::browser_options::move_credentials(flow);
    let (application, steps) = (application_of(flow), &mut flow.steps);
    let fields = password_fields(steps);
    let is_password_field = |target: &Target| fields.iter().any(|field| is_same_field(field, target));
    *steps = without_keystrokes(std::mem::take(steps), is_password_field);

    let taken: Vec<String> = secret_names(&*steps).into_iter().map(str::to_owned).collect();
    let mut names = BTreeMap::<String, String>::new();
    for step in steps.iter_mut() {
        let Some(target) = step.action.target_mut().filter(|target| is_password_field(target)) else { continue };
        target.selectors.retain(|selector| selector.text.is_none());
        if let Action::Input(InputAction::Fill { value, .. }) = &mut step.action
            && let Some(password) = plain_text(value).filter(|password| !password.is_empty())
        {
            let next = secret_name(&application, taken.iter().chain(names.values()));
            *value = Input::Secret { secret: names.entry(password).or_insert(next).clone() };
        }
    }
    // Also remove text selectors that equal a password from all other targets. The field may not have been recognised
    // there, because its selectors can change after it is filled, as when it gains a class.
    let passwords: Vec<_> = names.keys().map(|password| escape_variables(password)).collect();
    for target in steps.iter_mut().filter_map(|step| step.action.target_mut()) {
        if target.selectors.iter().any(|selector| selector.text.is_none()) {
            target.selectors.retain(|selector| selector.text.as_ref().is_none_or(|text| !passwords.contains(text)));
        }
    }
    // A form sent with GET puts the password in the next address.
    for address in steps.iter_mut().filter_map(|step| step.effect.as_mut()?.navigates.as_mut()) {
        let query = address.split(['?', '#']).nth(1).unwrap_or_default();
        if form_urlencoded::parse(query.as_bytes()).any(|(_, value)| names.contains_key(&*value)) {
            address.clear();
        }
    }
    names.into_iter().map(|(password, name)| (name, password)).chain(in_addresses).collect()
}

/// Returns a secret name for one of the application's passwords that is not among `taken`.
pub fn secret_name<'a>(application: &str, taken: impl Iterator<Item = &'a String> + Clone) -> String {
    surefoot_core::recording::secret_name("password", application, |name| taken.clone().any(|it| it == name))
}

/// Identifies the application by the flow's base URL, or else its first absolute URL, or else its name.
fn application_of(flow: &Flow) -> String {
    let mut opened = flow.steps.iter().filter_map(|step| match &step.action {
        Action::Tab(TabAction::Navigate { url }) if url.contains("://") => Some(url),
        _ => None,
    });
    flow.base_url.as_ref().or_else(|| opened.next()).unwrap_or(&flow.name).clone()
}

fn password_fields(steps: &[Step]) -> Vec<Target> {
    let mut fields: Vec<Target> = Vec::new();
    let mut just_typed = None;
    for step in steps {
        let Action::Input(InputAction::Fill { value, target }) = &step.action else { continue };
        // The value "on" is excluded because it is what a checkbox such as "Show password" records.
        let is_named = match &target.fingerprint {
            _ if plain_text(value).is_some_and(|text| looks_like_a_secret(&text)) => true,
            Some(learnt) => learnt.kind() == Kind::Password,
            None => target.selectors.iter().any(names_a_password) && plain_text(value).as_deref() != Some("on"),
        };
        let is_repeat = just_typed == Some(value);
        if (is_named || is_repeat) && !fields.iter().any(|field| is_same_field(field, target)) {
            fields.push(target.clone());
        }
        just_typed = Some(value).filter(|_| is_named && plain_text(value).is_some_and(|text| !text.is_empty()));
    }
    fields
}

/// Whether the selector suggests a password field; a recording does not store the field's type. Only the part that
/// selects the element itself is examined, since `#password-reset input` may be any field.
pub fn names_a_password(selector: &Selector) -> bool {
    let own_part = match (&selector.css, &selector.xpath) {
        (Some(css), _) => last_part(css, &[' ', '>', '+', '~']),
        (_, Some(xpath)) => last_part(xpath, &['/']),
        _ => selector.name.as_deref().unwrap_or_default(),
    };
    // The names of attributes, such as `type` and `name`, say nothing about the field.
    let mut values = own_part.split(['[', ']']).map(|part| part.split_once('=').map_or(part, |(_, value)| value));
    values.any(|value| names_a_secret(value) || (value.contains(',') && asks_for_a_secret(value)))
}

/// What follows the last separator outside brackets.
fn last_part<'a>(path: &'a str, separators: &[char]) -> &'a str {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == ']' || c == ')') - i32::from(c == '[' || c == '(');
        depth == 0 && separators.contains(&c)
    };
    path.trim_end().rsplit(is_separator).next().unwrap_or(path)
}

/// Whether two targets have the same frames and selectors. Text selectors are ignored, as they change with the value.
fn is_same_field(one: &Target, other: &Target) -> bool {
    fn lasting(target: &Target) -> impl Iterator<Item = &Selector> {
        target.selectors.iter().filter(|selector| selector.text.is_none())
    }
    one.frames == other.frames && lasting(one).next().is_some() && lasting(one).eq(lasting(other))
}

/// Merges each entry of a password into one fill step, and drops the key steps that would reveal its characters.
fn without_keystrokes(steps: Vec<Step>, is_password_field: impl Fn(&Target) -> bool) -> Vec<Step> {
    let mut kept: Vec<Step> = Vec::new();
    // The index in `kept` of the fill step for the password that is being typed.
    let mut typing: Option<usize> = None;
    let merged = || Some("The keystrokes of this password were merged into one step.".to_owned());
    for mut step in steps {
        match (&step.action, typing) {
            _ if step.effect.is_some() => typing = None,
            (Action::Input(InputAction::Fill { target, .. }), _) if is_password_field(target) => {
                let is_same =
                    |index: &usize| kept[*index].action.target().is_some_and(|old| is_same_field(old, target));
                if let Some(index) = typing.filter(is_same) {
                    kept.remove(index);
                    step.note = merged();
                }
                typing = Some(kept.len());
            }
            (Action::Input(InputAction::KeyDown { key } | InputAction::KeyUp { key }), Some(_))
                if MODIFIERS.contains(&key.as_str()) => {}
            (Action::Input(InputAction::KeyUp { key }), Some(index))
                if key.chars().count() == 1 || key == "Backspace" =>
            {
                kept[index].note = merged();
                continue;
            }
            _ => typing = None,
        }
        kept.push(step);
    }
    kept
}

/// The text as it was typed, without the escapes that a flow needs.
pub fn plain_text(value: &Input) -> Option<String> {
    match value {
        Input::Text(text) => fill_variables(text, |_| Err(())).ok(),
        Input::Secret { .. } => None,
    }
}

#[cfg(test)]
mod tests {
    use super::super::recorder::selectors;
    use super::*;

    #[test]
    fn a_password_field_is_known_by_its_own_part_of_a_selector() {
        let is_password = |text: &str| names_a_password(&selectors::convert(&[text.to_owned()]).unwrap());
        for text in [
            "#id_password1",
            "form > input[type='password']",
            "[placeholder='Password, at least 8 letters']",
            "aria/Mot de passe",
            "xpath///*[@id=\"txtPwd\"]",
            "pierce/#user_pass",
        ] {
            assert!(is_password(text), "{text}");
        }
        for text in ["#passenger", "aria/Shipping", "#password-reset input", "xpath///*[@id=\"password-box\"]/input"] {
            assert!(!is_password(text), "{text}");
        }
    }
}
