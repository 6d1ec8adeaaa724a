//! Whole pieces of work, from files to results: runs, suites, recordings, reports and reviews.

pub mod access;
pub mod browsers;
pub mod draft;
pub mod heal_file;
pub mod locate;
pub mod offers;
pub mod record;
pub mod report;
pub mod result_summary;
pub mod review;
pub mod runs;
pub mod suite;
pub mod target_pictures;
