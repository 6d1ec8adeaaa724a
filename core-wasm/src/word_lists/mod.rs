//! Every list of human-language words that Surefoot goes by. These files hold data only, and no logic.

pub mod credentials;
pub mod icons;
pub mod labels;
pub mod pages;
pub mod requests;
pub mod risk;
pub mod rows;
pub mod translations;
pub mod values;
