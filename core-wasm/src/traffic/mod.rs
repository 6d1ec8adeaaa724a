//! Works out which requests a step caused, and checks its writes against the recorded ones.

mod attribution;
mod body;
mod comparison;
mod constants;
mod id_lists;
mod meaning;
mod noise;
mod reply;
mod request;
#[cfg(test)]
mod tests;
mod verdict;
mod writes;

pub use attribution::{CausedRequest, Input, attribute, recent};
pub use body::Body;
pub use comparison::{Comparison, Likeness};
pub use noise::{Noise, contains_typed_text, is_same_site, noise_in};
pub use request::{Answer, Reply, Request, RequestKind, Trigger};
pub use verdict::{Finding, Verdict, WaitPolicy, WriteCheck, WriteFailure, judge};
pub use writes::writes_of;
