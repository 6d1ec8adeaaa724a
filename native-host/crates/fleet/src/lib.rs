//! Unattended runs: the queue's jobs and schedules, the workers that run them, and the HTTP API.

pub mod jobs;
pub mod server;
