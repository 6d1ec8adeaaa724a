//! Classifies an action as deleting, submitting or paying, from the text and markup of its element. A doubtful case is
//! treated as risky.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_core::labels::Risk;
use surefoot_core::outline::{ControlInfo, Form};
use surefoot_core::word_lists::languages::{AGREEING, CLOSING, DECLINING, Phrases, SEARCHING, mentions};
use surefoot_core::words::{identifier_words, words};

/// What needs a confirmation. Of several that apply, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// Sending a message or a form, and saving
    #[value(alias = "send")]
    Submit,
    /// Deleting, removing and cancelling
    Delete,
    /// Paying, buying and ordering
    Pay,
}

impl Class {
    pub fn word(self) -> &'static str {
        match self {
            Class::Submit => "submit",
            Class::Delete => "delete",
            Class::Pay => "pay",
        }
    }

    pub fn gerund(self) -> &'static str {
        match self {
            Class::Submit => "sending or submitting",
            Class::Delete => "deleting",
            Class::Pay => "paying",
        }
    }
}

impl From<Risk> for Class {
    fn from(risk: Risk) -> Class {
        match risk {
            Risk::Submit => Class::Submit,
            Risk::Delete => Class::Delete,
            Risk::Pay => Class::Pay,
        }
    }
}

/// Classifies a label or a dialog's message by the keywords in it.
pub fn of_words(text: &str) -> Option<Class> {
    Risk::of_words(text).map(Class::from)
}

/// Classifies a click on a button, a link or any other element that is not a field.
pub fn of_pressing(it: &ControlInfo) -> Option<Class> {
    let said = words(&it.words);
    // Only in a dialog that asks a question does any button count as an answer. Other dialogs may be whole forms, in
    // which just one button of many deletes.
    let answers =
        it.dialog.contains(['?', '？']) && !said.is_empty() && !has_any(&said, &CLOSING) && it.link.is_empty();
    let agrees = answers || has_any(&said, &AGREEING) || (it.link.is_empty() && of_words(&it.words).is_some());
    let in_dialog = of_words(&it.dialog).filter(|_| agrees && !has_any(&said, &DECLINING));
    let own = match it.role.as_str() {
        "option" | "treeitem" => {
            return of_words(&it.words).filter(|class| *class == Class::Delete && said != ["trash"]);
        }
        _ if only_shows(it) => return None,
        _ if it.link.is_empty() || it.is_scripted => of_button(&it.words, &it.hints),
        _ => of_link(it),
    };
    own.max(in_dialog).max(of_address(&it.link)).max(it.form.as_ref().and_then(|form| of_form(form, false)))
}

/// Whether the control only shows or selects something, as a tab does, so that its label is not a command.
pub fn only_shows(it: &ControlInfo) -> bool {
    ["tab", "columnheader", "rowheader", "combobox", "option", "treeitem"].contains(&it.role.as_str())
}

/// Classifies pressing Enter in a field. Outside a form it still counts as submitting, because a script may send what
/// was typed.
pub fn of_entering(it: &ControlInfo) -> Option<Class> {
    match &it.form {
        Some(form) => of_form(form, it.is_for_searching),
        None if it.is_for_searching => None,
        None => Some(Class::Submit).max(of_words(&it.dialog)),
    }
}

/// Classifies a plain link. Only a short command to delete, or to pay "now", counts: "Send" or "Buy" usually leads to a
/// form, which is checked when it is submitted, and a long label usually leads to an article.
fn of_link(it: &ControlInfo) -> Option<Class> {
    let said = words(&it.words);
    let first = said.first().map_or("", String::as_str);
    let is_an_order = (said.len() <= 4 || (said.len() <= 8 && of_words(first).is_some()))
        && !["how", "why", "about"].contains(&first)
        && said != ["trash"];
    let is_sure =
        |class: &Class| *class == Class::Delete || (*class == Class::Pay && said.iter().any(|it| it == "now"));
    of_button(&it.words, &it.hints).filter(|class| is_an_order && is_sure(class))
}

/// Recognises URLs such as `/users/7/delete`, since some applications delete through a plain link.
pub fn of_address(address: &str) -> Option<Class> {
    let url = url::Url::parse(address).ok()?;
    let parts = url.path().split('/').map(|part| part.split('.').next().unwrap_or_default());
    let mut parts = parts.map(str::to_owned).chain(url.query_pairs().flat_map(|(name, value)| {
        let says_what_to_do = ["action", "do", "op", "cmd", "_method"].contains(&&*name);
        [name.into_owned()].into_iter().chain(says_what_to_do.then(|| value.into_owned()))
    }));
    let deletes = |part: String| matches!(&identifier_words(&part)[..], [verb] | [verb, _] if ["delete", "remove", "destroy"].contains(&verb.as_str()));
    parts.any(deletes).then_some(Class::Delete)
}

/// Classifies a button by its label and by `hints` from its markup, such as the class `fa-trash`. Hints of deleting
/// count beside a label too; other hints count only if the label has no words.
fn of_button(label: &str, hints: &str) -> Option<Class> {
    let has_no_words = label.chars().filter(|letter| letter.is_alphabetic()).count() < 2;
    let hinted = of_words(&identifier_words(hints).join(" ")).filter(|class| has_no_words || *class == Class::Delete);
    let said = words(label);
    let is_harmless =
        said.len() <= 3 && (has_any(&said, &SEARCHING) || has_any(&said, &DECLINING) || said == ["cancel"]);
    let own = Risk::of_label(label).map(Class::from);
    own.max(hinted).filter(|class| !is_harmless || own == Some(*class) && *class != Class::Submit)
}

fn of_form(form: &Form, is_from_a_search_field: bool) -> Option<Class> {
    let (label, hints) = &form.button;
    let chosen = form.chosen.iter().filter_map(|option| of_words(option)).max();
    let grave = of_button(label, hints).max(chosen).max(of_address(&form.action));
    let grave = grave.max(form.takes_a_card.then_some(Class::Pay)).filter(|class| *class != Class::Submit);
    let says = of_words(label).is_some_and(|_| !matches!(&words(label)[..], [only] if only == "submit"));
    let only_reads = form.only_reads && of_words(label).is_none();
    let searches = only_reads || (form.is_for_searching || is_from_a_search_field && label.is_empty()) && !says;
    grave.or((!searches && !searches_by_label(label)).then_some(Class::Submit))
}

/// Whether the control performs a search, so that a form POST that it triggers needs no approval.
pub fn is_a_search(it: &ControlInfo) -> bool {
    it.is_for_searching
        || searches_by_label(&it.words)
        || it.form.as_ref().is_some_and(|form| of_form(form, false).is_none())
}

fn searches_by_label(label: &str) -> bool {
    let said = words(label);
    said.len() <= 3 && has_any(&said, &SEARCHING) && of_words(label).is_none()
}

fn has_any(said: &[String], list: &Phrases) -> bool {
    mentions(said, list.iter())
}

#[cfg(test)]
mod tests {
    use super::Class::{Delete, Pay, Submit};
    use super::*;

    fn button(words: &str) -> ControlInfo {
        ControlInfo { words: words.to_owned(), ..ControlInfo::default() }
    }

    fn in_form(label: &str, form: Form) -> ControlInfo {
        ControlInfo { form: Some(Form { button: (label.to_owned(), String::new()), ..form }), ..button(label) }
    }

    #[test]
    fn a_button_is_judged_by_its_words_or_else_its_markup() {
        for (label, class) in [
            ("Delete", Some(Delete)),
            ("Kunde löschen", Some(Delete)),
            ("選択を削除", Some(Delete)),
            ("Cancel order", Some(Delete)),
            ("Place order", Some(Pay)),
            ("Confirm and pay", Some(Pay)),
            ("Send", Some(Submit)),
            ("Cancel my subscription", Some(Delete)),
            ("Upgrade for $49/month", Some(Pay)),
            ("Send purchase order", Some(Submit)),
            ("Purchase orders", None),
            ("Remove filter", None),
            ("Add to basket, $12", None),
            ("Cancel editing", None),
            ("Cancel", None),
            ("Deleted items", None),
            ("Payments", None),
            ("Add to basket", None),
        ] {
            assert_eq!(of_pressing(&button(label)), class, "{label}");
        }
        let hinted = |label: &str, hints: &str| of_pressing(&ControlInfo { hints: hints.to_owned(), ..button(label) });
        assert_eq!([hinted("×", "fa-trash"), hinted("", "sendButton")], [Some(Delete), Some(Submit)]);
        assert_eq!([hinted("Next", "btn-submit"), hinted("Cancel", "cancel-delete")], [None, None]);
    }

    #[test]
    fn agreeing_does_what_the_dialog_asks() {
        let answer =
            |label: &str| of_pressing(&ControlInfo { dialog: "Delete Ann? Yes No".to_owned(), ..button(label) });
        assert_eq!(
            [answer("Yes"), answer("I understand"), answer("No"), answer("Close"), answer("×")],
            [Some(Delete), Some(Delete), None, None, None]
        );
    }

    #[test]
    fn a_form_submits_unless_it_searches() {
        let searching = Form { is_for_searching: true, ..Form::default() };
        let deleting = Form { chosen: vec!["Delete selected users".to_owned()], ..Form::default() };
        for (it, class) in [
            (in_form("Next", Form::default()), Some(Submit)),
            (in_form("Search", Form::default()), None),
            (in_form("Go", searching.clone()), None),
            (in_form("Send", searching.clone()), Some(Submit)),
            (in_form("Delete all", searching), Some(Delete)),
            (in_form("Go", deleting), Some(Delete)),
            (in_form("Go", Form { chosen: vec!["Refund selected".to_owned()], ..Form::default() }), Some(Pay)),
            (in_form("Next page", Form { only_reads: true, ..Form::default() }), None),
            (in_form("Submit", Form { only_reads: true, ..Form::default() }), Some(Submit)),
            (in_form("Next", Form { takes_a_card: true, ..Form::default() }), Some(Pay)),
        ] {
            assert_eq!((of_pressing(&it), of_entering(&it)), (class, class), "{it:?}");
        }
    }

    #[test]
    fn a_link_is_only_followed_unless_it_gives_an_order() {
        let link = |label: &str, path: &str| {
            of_pressing(&ControlInfo { link: format!("http://a.test{path}"), ..button(label) })
        };
        assert_eq!(
            [link("Remove", "/x"), link("Go", "/users/7/delete/"), link("×", "/?action=delete")],
            [Some(Delete); 3]
        );
        assert_eq!(
            [link("How to delete a user", "/help"), link("Send", "/new"), link("Trash", "/?q=delete")],
            [None; 3]
        );
        assert_eq!(link("Delete this customer and all orders", "/7"), Some(Delete));
    }
}
