//! Infers from an element's markup what using it would do, such as submitting a form or following a link.

use js_sys::Reflect;
use surefoot_core::credentials::names_a_secret;
use surefoot_core::fingerprint::Kind;
use surefoot_core::outline::{ControlInfo, Form};
use surefoot_core::probe::Entry;
use surefoot_core::word_lists::pages::SEARCH_FIELD_WORDS;
use surefoot_core::words::{clip, fold, identifier_words};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlAnchorElement, HtmlOptionElement};

use crate::reader::Reader;
use crate::{captions, dom, fields, labels, names, reader, roles};

const SUBMITS: &str = "button:not([type=button i], [type=reset i]), input:is([type=submit i], [type=image i])";
const TEXT_FIELDS: &str = "textarea, input:is(:not([type]), [type=text i], [type=search i], [type=email i], \
    [type=password i], [type=tel i])";
const SORTED_HEADERS: &str = ":is(th, [role=columnheader]):is([aria-sort], [class*=sort i])";
const SCRIPTED: &str = "[onclick], [data-method], [data-turbo-method], [data-remote], [hx-post], [hx-put], [hx-delete]";
const PERSONAL: &str = "textarea, [type=email i], [type=password i], [type=tel i]";
const DIALOGS: &str =
    "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [class*=modal i], [class*=dialog i]";
const CAPTCHA_WIDGETS: &str = ".g-recaptcha:not([data-size=invisible], button, input), .h-captcha:not(button), \
    .cf-turnstile, .frc-captcha, [class*=geetest i]";

pub fn nature(reader: &Reader, element: &Element) -> ControlInfo {
    let takes_text = fields::entry(element) == Some(Entry::Keys);
    let dialog = dom::self_and_ancestors(element)
        .filter(|outer| dom::is(outer, DIALOGS) && !dom::is(outer, "html, body"))
        .last();
    let length = fields::value(element).map(|value| value.encode_utf16().count() as f64);
    let sorts = dom::self_and_ancestors(element).any(|outer| dom::is(&outer, SORTED_HEADERS));
    ControlInfo {
        words: words(reader, element),
        role: if sorts { "columnheader".to_owned() } else { reader.role(element).to_string() },
        hints: hints(reader, element),
        is_scripted: dom::is(element, SCRIPTED),
        is_choosing: dom::is(element, "[aria-expanded=true][aria-activedescendant]:not([aria-activedescendant=''])"),
        link: link(element),
        dialog: dialog.map(|dialog| clip(names::visible_text(&dialog), 400)).unwrap_or_default(),
        form: form(reader, element),
        is_secret: is_secret(element),
        is_captcha: dom::self_and_ancestors(element).any(|outer| is_a_captcha(&outer)),
        is_for_searching: takes_text && is_for_searching(element),
        is_multiline: element.local_name() == "textarea" || roles::is_editor(element),
        is_all_selected: length == Some(0.0)
            || (number(element, "selectionStart") == Some(0.0) && number(element, "selectionEnd") == length),
        options: options(element),
        takes_text,
    }
}

/// Like `fields::is_secret`, which recording uses, but the text beside an unlabelled field also counts as its label.
pub fn is_secret(element: &Element) -> bool {
    let is_named_so = || names_of(element).iter().any(|name| names_a_secret(name));
    if fields::entry(element) == Some(Entry::Keys) && is_named_so() {
        fields::keep_secret(element);
    }
    fields::is_secret(element)
}

pub fn is_a_captcha(element: &Element) -> bool {
    let said =
        |names: &[&str]| names.iter().map(|name| dom::attribute(element, name).to_lowercase()).collect::<String>();
    let is_one = match element.local_name().as_str() {
        "iframe" => {
            let said = said(&["src", "title"]);
            ["captcha", "challenges.cloudflare.com", "arkoselabs"].iter().any(|name| said.contains(name))
                && !said.contains("size=invisible")
        }
        "img" | "canvas" => said(&["id", "class", "alt", "src"]).contains("captcha"),
        "input" => {
            let said = names_of(element).join(" ").to_lowercase();
            // A settings page may ask for a CAPTCHA service's API key, and that field is not a CAPTCHA.
            let asks = dom::is(element, TEXT_FIELDS) && said.contains("captcha") && !said.contains("key");
            asks || ["not a robot", "you are human", "i am human"].iter().any(|words| said.contains(words))
        }
        _ => dom::is(element, CAPTCHA_WIDGETS),
    };
    is_one && !labels::visible_parts(element).is_empty()
}

pub fn options(element: &Element) -> Vec<(String, String)> {
    let options = if element.local_name() == "select" { dom::select(element, "option") } else { Vec::new() };
    let options = options.iter().filter_map(|option| option.dyn_ref::<HtmlOptionElement>());
    options.map(|option| (fold(&option.label()), option.value())).collect()
}

fn words(reader: &Reader, element: &Element) -> String {
    let own = reader.words(element);
    let shown =
        if reader.kind(element) == Kind::Button { clip(names::visible_text(element), 120) } else { own.clone() };
    let others = [shown, fold(&dom::attribute(element, "title"))].into_iter().filter(|text| !own.contains(text));
    fold(&others.fold(own.clone(), |all, text| format!("{all} {text}")))
}

fn hints(reader: &Reader, element: &Element) -> String {
    let names = ["id", "name", "class", "data-method", "data-turbo-method", "data-action"];
    let own = names.iter().map(|name| dom::attribute(element, name));
    let test_id = reader.test_id(element).map(|(_, value)| value);
    own.chain(test_id).chain([reader::icon(element)]).collect::<Vec<_>>().join(" ")
}

fn link(element: &Element) -> String {
    let written = dom::attribute(element, "href");
    let url = element.dyn_ref::<HtmlAnchorElement>().map(HtmlAnchorElement::href).unwrap_or_default();
    let stays = written.trim().is_empty() || written.trim().starts_with('#') || url.starts_with("javascript:");
    if stays { String::new() } else { url }
}

fn form(reader: &Reader, element: &Element) -> Option<Form> {
    let is_a_button = dom::is(element, SUBMITS);
    if !is_a_button && !dom::is(element, "input:not([type=button i], [type=reset i]), select, textarea") {
        return None;
    }
    let form: Element = Reflect::get(element, &"form".into()).ok()?.dyn_into().ok()?;
    let button = if is_a_button { Some(element.clone()) } else { dom::select_first(&form, SUBMITS) };
    let stated = |name: &str| {
        let own = button.as_ref().and_then(|button| button.get_attribute(&format!("form{name}")));
        own.unwrap_or_else(|| dom::attribute(&form, name))
    };
    if stated("method").eq_ignore_ascii_case("dialog") {
        return None;
    }
    // An `<a>` element resolves a relative URL the same way as a form does.
    let anchor: HtmlAnchorElement = dom::document().create_element("a").ok()?.unchecked_into();
    anchor.set_href(&stated("action"));
    let typed: Vec<Element> = dom::select(&form, TEXT_FIELDS).into_iter().filter(dom::is_visible).collect();
    let chosen = dom::select(&form, "select").into_iter().flat_map(|select| fields::chosen(&select));
    let is_for_a_card = |field: &Element| {
        let words = identifier_words(&names_of(field).join(" ")).join(" ");
        dom::is(field, "[autocomplete*=cc- i]") || ["card number", "cvv", "cvc"].iter().any(|name| words.contains(name))
    };
    Some(Form {
        action: anchor.href(),
        button: button.as_ref().map(|button| (words(reader, button), hints(reader, button))).unwrap_or_default(),
        chosen: chosen.filter_map(|option| option.label).collect(),
        is_for_searching: is_in_a_search(&form) || (!typed.is_empty() && typed.iter().all(is_for_searching)),
        only_reads: stated("method").eq_ignore_ascii_case("get") && !typed.iter().any(|field| dom::is(field, PERSONAL)),
        takes_a_card: typed.iter().any(is_for_a_card),
    })
}

fn is_for_searching(field: &Element) -> bool {
    let words = identifier_words(&names_of(field).join(" "));
    dom::is(field, "[type=search i], [role=searchbox], [enterkeyhint=search i]")
        || is_in_a_search(field)
        || SEARCH_FIELD_WORDS.split(' ').any(|listed| words.iter().any(|word| word == listed))
}

fn is_in_a_search(element: &Element) -> bool {
    dom::self_and_ancestors(element).any(|outer| dom::is(&outer, "search, [role=search]"))
}

fn names_of(field: &Element) -> [String; 4] {
    let [name, id, prompt] = ["name", "id", "placeholder"].map(|name| dom::attribute(field, name));
    let label = Some(names::label(field)).filter(|label| !label.is_empty() || !prompt.is_empty());
    [label.unwrap_or_else(|| captions::caption(field, Kind::Field)), name, id, prompt]
}

fn number(element: &Element, property: &str) -> Option<f64> {
    Reflect::get(element, &property.into()).ok()?.as_f64()
}
