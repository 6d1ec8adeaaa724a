//! The engine. `replay` takes steps, and asks `heal` for their elements. `pixel_recorder` makes steps of input to a
//! screen that has only pixels.

pub mod heal;
pub mod pixel_recorder;
pub mod replay;
pub mod scene;
mod trial;
