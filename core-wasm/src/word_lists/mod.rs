//! The human-language words that Surefoot goes by. Those of labels are data files, which `languages` reads.

pub mod credentials;
pub mod icons;
pub mod languages;
pub mod pages;
pub mod requests;
pub mod values;
