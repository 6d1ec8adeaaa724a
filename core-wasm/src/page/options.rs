//! What the recorder and the picker are told when they start.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;

use super::reader::Reader;
use crate::probe::{Lens, Purpose};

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

    /// Tells whether two passwords of one recording are the same.
    pub fn digest(&self, password: &str) -> u32 {
        let mut hasher = DefaultHasher::new();
        (self.salt, password).hash(&mut hasher);
        hasher.finish() as u32
    }
}
