//! What the recorder and the picker are told when they start.

use serde::Deserialize;

use super::reader::Reader;
use crate::probe::{Lens, Purpose};
use crate::recording::Trace;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    test_id_attributes: Vec<String>,
    salt: u32,
    /// An uploaded file of more bytes than this is named but not kept.
    pub largest_file: Option<f64>,
}

impl Options {
    pub fn reader(&self, purpose: Purpose) -> Reader {
        Reader::new(Lens { purpose, test_id_attributes: self.test_id_attributes.clone() })
    }

    pub fn trace(&self, password: &str) -> Trace {
        Trace::of(password, self.salt)
    }
}
