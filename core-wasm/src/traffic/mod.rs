//! Works out which requests a step caused, and checks its writes against the recorded ones.

mod body;
mod cause;
mod noise;
mod reply;
mod request;
#[cfg(test)]
mod tests;
mod verdict;
mod writes;

pub use body::Body;
pub use cause::{Input, Own, attribute};
pub use noise::is_same_site;
pub use reply::error_in;
pub use request::{Answer, Reply, Request, RequestKind, Trigger};
pub use verdict::{Case, Finding, Patience, Trouble, Verdict, judge};
pub use writes::writes_of;
