//! Reads the files that a user uploads, and passes files to a page from script, without the browser's file chooser.

use js_sys::{Array, Uint8Array};
use surefoot_core::probe::{FileContent, NotYet};
use wasm_bindgen::prelude::*;
use web_sys::{DataTransfer, DragEvent, DragEventInit, Element, File, FilePropertyBag, FileReader, HtmlInputElement};

use crate::fields::takes_files;
use crate::{dom, fields};

/// Returns the path to store a file at, relative to the flow's folder. Different files with the same
/// name get different subfolders.
pub fn path(file: &File) -> String {
    let is_plain = |c: char| !c.is_control() && !"/\\:*?\"<>|".contains(c);
    let name: String = file.name().chars().map(|c| if is_plain(c) { c } else { '_' }).collect();
    let digest = surefoot_core::digest(&format!("{name} {} {}", file.size() as u64, file.last_modified() as u64));
    format!("files/{digest:08x}/{}", if name.trim_matches('.').is_empty() { "file" } else { &name })
}

/// Reads a file, and calls `done` with its content in base64.
pub fn read(file: &File, done: impl FnOnce(String) + 'static) {
    let Ok(reader) = FileReader::new() else { return };
    let result = reader.clone();
    let on_load = Closure::once_into_js(move || {
        let url = result.result().ok().and_then(|url| url.as_string()).unwrap_or_default();
        done(url.rsplit_once(',').map_or("", |(_, base64)| base64).to_owned());
    });
    reader.set_onload(Some(on_load.unchecked_ref()));
    let _ = reader.read_as_data_url(file);
}

/// Puts the files into a file field, or drops them on any other element. The events have `isTrusted` set to false.
pub fn give(element: &Element, files: &[FileContent]) -> Result<(), NotYet> {
    let transfer = transfer(files).map_err(|_| NotYet::NotA("able to take these files".to_owned()))?;
    if takes_files(element) {
        element.unchecked_ref::<HtmlInputElement>().set_files(transfer.files().as_ref());
        fields::announce_change(element);
        return Ok(());
    }
    let options = DragEventInit::new();
    options.set_bubbles(true);
    options.set_cancelable(true);
    options.set_composed(true);
    options.set_data_transfer(Some(&transfer));
    for name in ["dragenter", "dragover", "drop"] {
        let _ = DragEvent::new_with_event_init_dict(name, &options).and_then(|event| element.dispatch_event(&event));
    }
    Ok(())
}

fn transfer(files: &[FileContent]) -> Result<DataTransfer, JsValue> {
    let transfer = DataTransfer::new()?;
    for FileContent { name, media_type, base64 } in files {
        let bytes: Vec<u8> = dom::window().atob(base64)?.chars().map(|byte| byte as u8).collect();
        let options = FilePropertyBag::new();
        options.set_type(media_type);
        let parts = Array::of1(&Uint8Array::from(&bytes[..]));
        transfer.items().add_with_file(&File::new_with_u8_array_sequence_and_options(&parts, name, &options)?)?;
    }
    Ok(transfer)
}
