//! Reads the page's overall state (heading, errors, sign-in form), which is used to check where a step has led.

use js_sys::Reflect;
use surefoot_core::probe::PageState;
use surefoot_core::words::fold;
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::{dom, names};

const TEXT_FIELDS: &str = "input:is(:not([type]), [type=text i], [type=email i], [type=tel i]), textarea";
const ERRORS: &str = "[class*=error i], [class*=invalid i], .alert-danger, .negative.message";
/// Pages use `role=alert` for success messages too, so those are excluded by class.
const ALERTS: &str = "[role=alert]:not([class*=success i], [class*=info i], [class*=positive i])";
/// Excludes an `h1` that is a link or is in the navigation. That is usually the site's name, the same on every page.
const PAGE_HEADINGS: &str = "h1:not(nav *, [role=navigation] *, .navbar *, a *, :has(> a[href='/']))";
const CONTROLS: &str = "a, button, input, select, textarea, label";
/// A page with more text than this is not a sign-in page, but a content page that also has a sign-in form.
const LONGEST_SIGN_IN_PAGE: usize = 1500;
const LONGEST_ERROR: usize = 300;
const MAX_ERRORS: usize = 20;

pub fn read() -> PageState {
    let roots = dom::roots(&dom::document());
    let shown = |css: &str| -> Vec<Element> {
        roots.iter().flat_map(|root| dom::select(root, css)).filter(dom::is_visible).collect()
    };
    let text = dom::document().body().map(|body| fold(&body.inner_text())).unwrap_or_default();
    let is_an_error = |element: &Element| {
        !dom::is(element, CONTROLS) && dom::select_first(element, "input, select, textarea").is_none()
    };
    let messages = |css: &str| -> Vec<String> {
        let texts = shown(css).into_iter().filter(is_an_error).take(MAX_ERRORS).map(|it| names::visible_text(&it));
        texts.filter(|text| (3..=LONGEST_ERROR).contains(&text.len())).collect()
    };
    let invalid = || {
        let message = Reflect::get(shown(":user-invalid").first()?, &"validationMessage".into());
        message.ok()?.as_string()
    };
    let passwords = shown("input[type=password i]").len();
    PageState {
        is_loading: dom::document().ready_state() == "loading" || !shown("[aria-busy=true]").is_empty(),
        is_blank: text.is_empty()
            && shown("img, svg, canvas, video, iframe, frame, input, button, select, textarea, h1, p, td").is_empty(),
        title: fold(&dom::document().title()),
        heading: shown(PAGE_HEADINGS).first().map(names::visible_text).unwrap_or_default(),
        has_a_password_field: passwords > 0,
        asks_for_a_password: passwords == 1 && shown(TEXT_FIELDS).len() <= 2 && text.len() <= LONGEST_SIGN_IN_PAGE,
        has_a_service_worker: has_a_service_worker(),
        errors: messages(ERRORS),
        alert: messages(ALERTS).into_iter().next().or_else(invalid),
    }
}

fn has_a_service_worker() -> bool {
    let inner = |outer: JsValue, name: &str| Reflect::get(&outer, &name.into()).ok().filter(JsValue::is_object);
    ["navigator", "serviceWorker", "controller"].into_iter().try_fold(dom::window().into(), inner).is_some()
}
