//! The replies that the dashboard reads.

use schemars::SchemaGenerator;
use surefoot_runner::review::Restored;
use surefoot_store::{Machine, Token};

use super::{dashboard, fleet, heals, jobs};
use crate::jobs::schedules;

/// Adds them to the schemas that the TypeScript types are generated from.
pub fn describe_dashboard_replies(generator: &mut SchemaGenerator) {
    generator.subschema_for::<(dashboard::RunPage, dashboard::JobProgress, jobs::Queued, heals::Pending)>();
    generator.subschema_for::<(dashboard::FlowsFolder, Restored)>();
    generator.subschema_for::<(fleet::Flows, fleet::Trend, fleet::Spending, schedules::Summary, Machine, Token)>();
}
