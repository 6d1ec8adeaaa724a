//! Computes a schedule's times from a cron expression and a time zone.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use surefoot_base::outcome::Failure;

const LONGEST: usize = 200;

pub struct Times {
    cron: Cron,
    pub zone: TimeZone,
}

impl Times {
    /// Parses a cron expression. If `zone` is `None`, this machine's time zone is used.
    pub fn parse(expression: &str, zone: Option<&str>) -> Result<Times, Failure> {
        let refuse = |why: String| {
            let shown = surefoot_core::words::clip(expression.to_owned(), LONGEST);
            Failure::usage(format!("\"{shown}\" is not a cron expression: {}.", why.trim_end_matches('.')))
                .with_remedy("Give minute, hour, day, month and weekday in quotes, such as \"30 2 * * mon-fri\".")
        };
        if expression.len() > LONGEST {
            return Err(refuse(format!("it is longer than {LONGEST} characters")));
        }
        let parser =
            CronParser::builder().seconds(Seconds::Optional).fixed_time_rule(FixedTimeRule::NoWildcard).build();
        let cron = parser.parse(expression.trim()).map_err(|error| refuse(error.to_string()))?;
        Ok(Times { cron, zone: zone.map_or_else(own_zone, zone_named)? })
    }

    /// Returns the first scheduled time after `time`, or `None` if there is none.
    pub fn after(&self, time: Timestamp) -> Option<Timestamp> {
        let whole = Timestamp::from_second(time.as_second()).ok()?;
        self.cron
            .find_next_occurrence(&whole.to_zoned_datetime(self.zone.clone()), false)
            .ok()
            .map(|next| next.timestamp())
    }

    pub fn describe(&self) -> String {
        self.cron.describe()
    }
}

pub fn zone_named(name: &str) -> Result<TimeZone, Failure> {
    TimeZone::get(name.trim()).map_err(|_| {
        Failure::usage(format!("There is no time zone \"{name}\"."))
            .with_remedy("Name one such as Europe/Zurich or UTC.")
    })
}

/// Returns this machine's time zone. It must have an IANA name, because other servers look it up by name.
fn own_zone() -> Result<TimeZone, Failure> {
    let own = TimeZone::try_system().unwrap_or(TimeZone::UTC);
    zone_named(own.iana_name().unwrap_or_default()).map_err(|_| {
        Failure::usage("This machine's time zone has no name.")
            .with_remedy("Give one, such as --timezone Europe/Zurich.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(cron: &str, zone: &str, from: &str, count: usize) -> Vec<String> {
        let times = Times::parse(cron, Some(zone)).unwrap();
        let all = std::iter::successors(times.after(from.parse().unwrap()), |last| times.after(*last));
        all.take(count)
            .map(|time| time.to_zoned_datetime(times.zone.clone()).strftime("%d %H:%M%:z").to_string())
            .collect()
    }

    #[test]
    fn a_fixed_time_runs_once_on_the_days_that_clocks_change() {
        let spring = times("30 2 * * *", "Europe/Zurich", "2027-03-27T00:00:00Z", 3);
        assert_eq!(spring, ["27 02:30+01:00", "28 03:00+02:00", "29 02:30+02:00"]);
        let autumn = times("30 2 * * *", "Europe/Zurich", "2027-10-30T12:00:00Z", 2);
        assert_eq!(autumn, ["31 02:30+02:00", "01 02:30+01:00"]);
        // A server that starts in the repeated hour does not run it a second time.
        assert_eq!(times("30 2 * * *", "Europe/Zurich", "2027-10-31T01:10:00Z", 1), ["01 02:30+01:00"]);
        assert_eq!(times("15 2 * * *", "Australia/Lord_Howe", "2027-10-02T12:00:00Z", 1), ["03 02:30+11:00"]);
    }

    #[test]
    fn an_interval_keeps_its_pace_when_clocks_change() {
        let autumn = times("0 * * * *", "Europe/Zurich", "2027-10-30T23:30:00Z", 3);
        assert_eq!(autumn, ["31 02:00+02:00", "31 02:00+01:00", "31 03:00+01:00"]);
        let spring = times("*/30 * * * *", "Europe/Zurich", "2027-03-28T00:10:00Z", 3);
        assert_eq!(spring, ["28 01:30+01:00", "28 03:00+02:00", "28 03:30+02:00"]);
    }

    #[test]
    fn names_are_read_in_any_case_and_a_day_that_never_comes_has_no_time() {
        assert_eq!(times(" 0 6 * JAN Mon ", "utc", "2027-01-01T00:00:00.5Z", 1), ["04 06:00+00:00"]);
        assert_eq!(times("@daily", "UTC", "2027-01-01T00:00:00Z", 1), ["02 00:00+00:00"]);
        assert!(times("0 0 30 2 *", "UTC", "2027-01-01T00:00:00Z", 1).is_empty());
        for wrong in ["", "61 * * * *", "* * *", "*/0 * * * *", "é * * * *"] {
            assert!(Times::parse(wrong, Some("UTC")).is_err(), "{wrong}");
        }
    }
}
