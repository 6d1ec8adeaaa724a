//! The parts that every driver needs and that depend on no protocol. Only drivers use them.

pub mod connection;
pub mod launch;
pub mod opened;
pub mod recorder;
mod recorder_pictures;
pub mod recording_channel;
pub mod requests;
pub mod rules;
pub mod scripts;
pub mod timeout;
pub mod upload;
