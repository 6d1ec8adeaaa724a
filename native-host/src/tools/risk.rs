//! Telling from words and markup whether an action deletes, submits or pays. Where in doubt, it does.

use serde::{Deserialize, Serialize};
use surefoot_core::outline::{Form, Nature};
use surefoot_core::words::{identifier_words, words};
use url::Url;

/// What needs a confirmation. Of several that apply, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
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

// A phrase is joined by hyphens. Scripts without spaces are sought within words.
const DELETES: &str = "delete remove erase discard destroy trash purge wipe revoke deactivate unsubscribe terminate \
    uninstall clear-all cancel-order cancel-subscription cancel-booking cancel-account cancel-plan close-account \
    empty-bin empty-basket empty-cart drop-table löschen entfernen stornieren kündigen supprimer effacer retirer \
    eliminar borrar quitar elimina cancella rimuovi excluir apagar remover verwijder verwijderen usuń radera удалить \
    削除 删除 刪除 삭제";
const PAYS: &str = "pay buy purchase donate refund charge transfer place-order place-your-order order-now \
    confirm-order complete-order submit-order confirm-payment submit-payment make-payment complete-payment \
    authorize-payment send-money book-now subscribe-now bezahlen zahlen zahlungspflichtig kaufen bestellen \
    überweisen payer acheter commander pagar comprar paga acquista betalen kopen zapłać kup betala оплатить купить \
    支払 購入 支付 付款 购买 결제 구매";
const SUBMITS: &str = "send submit save post publish confirm approve reject register sign-up invite subscribe \
    create update senden absenden abschicken speichern bestätigen envoyer soumettre enregistrer valider confirmer \
    enviar guardar confirmar invia salva conferma salvar verzenden versturen opslaan wyślij zapisz skicka spara \
    отправить сохранить 送信 保存 提交 发送 전송 저장";
const SEARCHES: &str = "search find filter suchen suche rechercher buscar cerca zoeken pesquisar найти 検索 搜索 검색";
const AGREES: &str = "yes ok okay continue proceed confirm sure ja oui sí si sim да はい 确定 확인";
const DECLINES: &str = "no not dont never keep nein non";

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

/// What a label or a dialog's message says will happen.
pub fn of_words(text: &str) -> Option<Class> {
    let lists = [(PAYS, Class::Pay), (DELETES, Class::Delete), (SUBMITS, Class::Submit)];
    let said = lists.into_iter().find(|(list, _)| has_any(&words(text), list)).map(|(_, class)| class);
    said.max(text.contains('🗑').then_some(Class::Delete))
}

/// A click on a button, a link or anything else that is no field.
pub fn of_pressing(it: &Nature) -> Option<Class> {
    if !it.link.is_empty() {
        return of_link(it);
    }
    let said = words(&it.words);
    let agrees = has_any(&said, AGREES) || of_words(&it.words).is_some();
    let in_dialog = of_words(&it.dialog).filter(|_| agrees && !has_any(&said, DECLINES));
    let of_form = it.form.as_ref().and_then(|form| of_form(form, false));
    of_button(&it.words, &it.hints).max(in_dialog).max(of_form)
}

/// The Enter key in a field. Without a form, a script may send what was typed.
pub fn of_entering(it: &Nature) -> Option<Class> {
    match &it.form {
        Some(form) => of_form(form, it.is_for_searching),
        None if it.is_for_searching => None,
        None => Some(Class::Submit).max(of_words(&it.dialog)),
    }
}

/// Some applications delete by a plain link.
pub fn of_address(address: &str) -> Option<Class> {
    let url = Url::parse(address).ok()?;
    let parts = url.path().split('/').map(|part| part.split('.').next().unwrap_or_default());
    let mut parts = parts.map(str::to_owned).chain(url.query_pairs().flat_map(|(name, value)| {
        let says_what_to_do = ["action", "do", "op", "cmd", "_method"].contains(&&*name);
        [name.into_owned()].into_iter().chain(says_what_to_do.then(|| value.into_owned()))
    }));
    let deletes = |part: String| matches!(&identifier_words(&part)[..], [verb] | [verb, _] if ["delete", "remove", "destroy"].contains(&verb.as_str()));
    parts.any(deletes).then_some(Class::Delete)
}

/// A link that says "Send" or "Buy" mostly leads to a form, which is judged in its turn, and a long one to an article.
fn of_link(it: &Nature) -> Option<Class> {
    let said = words(&it.words);
    let is_an_order = said.len() <= 4 && !said.first().is_some_and(|first| ["how", "why", "about"].contains(&&**first));
    let is_sure =
        |class: &Class| *class == Class::Delete || (*class == Class::Pay && said.iter().any(|it| it == "now"));
    let own = of_button(&it.words, &it.hints).filter(|class| is_an_order && is_sure(class));
    own.max(of_address(&it.link))
}

/// Its markup counts where its words say nothing, and always for deleting.
fn of_button(label: &str, hints: &str) -> Option<Class> {
    let is_mute = label.chars().filter(|letter| letter.is_alphabetic()).count() < 2;
    let hinted = of_words(&identifier_words(hints).join(" ")).filter(|class| is_mute || *class == Class::Delete);
    let said = words(label);
    let is_harmless = said.len() <= 3 && (has_any(&said, SEARCHES) || has_any(&said, DECLINES) || said == ["cancel"]);
    of_words(label)
        .max(hinted)
        .filter(|class| !is_harmless || of_words(label) == Some(*class) && *class != Class::Submit)
}

fn of_form(form: &Form, is_from_a_search_field: bool) -> Option<Class> {
    let (label, hints) = &form.button;
    let chosen = form.chosen.iter().filter_map(|option| of_words(option)).filter(|class| *class == Class::Delete).max();
    let grave = of_button(label, hints).max(chosen).max(of_address(&form.action));
    let grave = grave.max(form.takes_a_card.then_some(Class::Pay)).filter(|class| *class != Class::Submit);
    let says = of_words(label).is_some_and(|_| !matches!(&words(label)[..], [only] if only == "submit"));
    let searches = (form.is_for_searching || is_from_a_search_field && label.is_empty()) && !says;
    grave.or((!searches && !searches_by_label(label)).then_some(Class::Submit))
}

/// Whether the page may send a form by POST for it, without that being a submission.
pub fn is_a_search(it: &Nature) -> bool {
    it.is_for_searching
        || searches_by_label(&it.words)
        || it.form.as_ref().is_some_and(|form| of_form(form, false).is_none())
}

fn searches_by_label(label: &str) -> bool {
    let said = words(label);
    said.len() <= 3 && has_any(&said, SEARCHES) && of_words(label).is_none()
}

fn has_any(said: &[String], list: &str) -> bool {
    let joined = format!("-{}-", said.join("-"));
    list.split(' ').any(|listed| match listed.chars().all(|letter| letter >= '\u{2e80}') {
        true => joined.contains(listed),
        false => joined.contains(&format!("-{listed}-")),
    })
}

#[cfg(test)]
mod tests {
    use super::Class::{Delete, Pay, Submit};
    use super::*;

    fn button(words: &str) -> Nature {
        Nature { words: words.to_owned(), ..Nature::default() }
    }

    fn in_form(label: &str, form: Form) -> Nature {
        Nature { form: Some(Form { button: (label.to_owned(), String::new()), ..form }), ..button(label) }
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
            ("Cancel", None),
            ("Deleted items", None),
            ("Payments", None),
            ("Add to basket", None),
        ] {
            assert_eq!(of_pressing(&button(label)), class, "{label}");
        }
        let hinted = |label: &str, hints: &str| of_pressing(&Nature { hints: hints.to_owned(), ..button(label) });
        assert_eq!([hinted("×", "fa-trash"), hinted("", "sendButton")], [Some(Delete), Some(Submit)]);
        assert_eq!([hinted("Next", "btn-submit"), hinted("Cancel", "cancel-delete")], [None, None]);
    }

    #[test]
    fn agreeing_does_what_the_dialog_asks() {
        let answer = |label: &str| of_pressing(&Nature { dialog: "Delete Ann? Yes No".to_owned(), ..button(label) });
        assert_eq!(
            [answer("Yes"), answer("Confirm"), answer("No"), answer("Close")],
            [Some(Delete), Some(Delete), None, None]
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
            (in_form("Next", Form { takes_a_card: true, ..Form::default() }), Some(Pay)),
        ] {
            assert_eq!((of_pressing(&it), of_entering(&it)), (class, class), "{it:?}");
        }
    }

    #[test]
    fn a_link_is_only_followed_unless_it_gives_an_order() {
        let link =
            |label: &str, path: &str| of_pressing(&Nature { link: format!("http://a.test{path}"), ..button(label) });
        assert_eq!(
            [link("Remove", "/x"), link("Go", "/users/7/delete/"), link("×", "/?action=delete")],
            [Some(Delete); 3]
        );
        assert_eq!(
            [link("How to delete a user", "/help"), link("Send", "/new"), link("Find", "/?q=delete")],
            [None; 3]
        );
    }
}
