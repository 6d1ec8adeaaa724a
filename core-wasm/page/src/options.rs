//! The options that the recorder and the picker are started with.

use serde::Deserialize;
use surefoot_core::probe::{InspectOptions, Purpose};
use surefoot_core::recording::Trace;

use crate::reader::Reader;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    test_id_attributes: Vec<String>,
    salt: u32,
    /// The size limit for uploads, in bytes. A larger file's name is recorded, but its content is not stored.
    pub largest_file: Option<f64>,
}

impl Options {
    pub fn reader(&self, purpose: Purpose) -> Reader {
        Reader::new(InspectOptions { purpose, test_id_attributes: self.test_id_attributes.clone() })
    }

    pub fn trace(&self, password: &str) -> Trace {
        Trace::of(password, self.salt)
    }
}
