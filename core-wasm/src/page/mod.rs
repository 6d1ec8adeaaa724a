//! The code that runs in the page.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn title(prefix: String) -> Option<String> {
    Some(prefix + &web_sys::window()?.document()?.title())
}
