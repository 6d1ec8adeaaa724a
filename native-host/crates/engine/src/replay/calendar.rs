//! Picks a date in a calendar, which may show any month.

use surefoot_base::outcome::Failure;
use surefoot_core::probe::{Aim, CalendarClick, Guard, Handle, InspectOptions, Need, Purpose};

use super::action_target::ActionTarget;
use super::expect;
use super::ready::{self, Halt};

/// Clicks the day if its month is on show. Otherwise it pages once, and the step's next attempt looks again.
pub async fn pick(calendar: &mut ActionTarget<'_>, date: &str) -> Result<(), Halt> {
    let document = &calendar.place.document;
    let (button, shown) = match document.next_in_calendar(calendar.guard.handle, date).await?? {
        CalendarClick::Day(day) => return click(calendar, day).await,
        CalendarClick::Page(button, shown) => (button, shown),
    };
    if let Some(button) = button {
        click(calendar, button).await?;
        document.next_frame().await?;
    }
    let month = |date: &str| Some(date.chars().take(7).collect());
    let failure = Failure::test("The calendar could not be paged to that month.")
        .with_remedy("Change the step's date. If the month is far away, choose its year in a step before this one.");
    Err(expect::unmet(Failure { expected: month(date), actual: month(&shown), ..failure }))
}

async fn click(calendar: &mut ActionTarget<'_>, handle: Handle) -> Result<(), Halt> {
    let ActionTarget { tab, place, .. } = *calendar;
    let inspect_options = InspectOptions { purpose: Purpose::Point, ..calendar.guard.inspect_options.clone() };
    let wording = place.document.candidate(handle, &inspect_options).await??.fingerprint.wording().to_owned();
    let aim = Aim { handle, need: Need::Clickable, position: None, through_controls: true, nudge: None };
    let part = ActionTarget {
        tab,
        place,
        guard: Guard { handle, inspect_options, wording, row_texts: Vec::new(), ..calendar.guard.clone() },
        seen: ready::bring_into_view(place, &aim).await?,
        aim,
        accepted: None,
        needs_input: true,
        renamed: Vec::new(),
        is_secret: false,
        is_an_editor: false,
        warnings: calendar.warnings,
    };
    part.click().await
}
