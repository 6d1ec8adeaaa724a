//! Converts values to and from JavaScript.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

pub(crate) type Reply = Result<JsValue, JsValue>;

pub(crate) fn take<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

pub(crate) fn to_js(value: &impl Serialize) -> Reply {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
