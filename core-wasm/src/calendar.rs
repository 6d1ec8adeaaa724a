//! Reads dates from the texts of a calendar.

use std::fmt;

use crate::words::words;

/// The number of months since the year 0, so that months can be compared and counted.
pub type Month = i32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    pub month: Month,
    pub day: u32,
}

impl Date {
    /// Reads `2027-01-31`.
    pub fn parse(text: &str) -> Option<Date> {
        let numbers: Vec<u32> = text.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [year, number, day @ 1..=31] = numbers[..] else { return None };
        Some(Date { month: month(year, number)?, day })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:02}-{:02}", self.month / 12, self.month % 12 + 1, self.day)
    }
}

/// `number` is 1 for January.
pub fn month(year: u32, number: u32) -> Option<Month> {
    ((1800..2300).contains(&year) && (1..=12).contains(&number)).then(|| (year * 12 + number - 1) as Month)
}

/// The month that a heading or a label names, such as "March 2027", "2027-03-15" or "2027年3月". `names` are the months'
/// names in lower case, each with its number.
pub fn month_in(text: &str, names: &[(String, u32)]) -> Option<Month> {
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let at = numbers.iter().position(|it| it.len() == 4 && it.parse().is_ok_and(|year| month(year, 1).is_some()))?;
    let year = numbers[at].parse().ok()?;
    let named = |word: &String| names.iter().find(|(name, _)| name == word).map(|(_, number)| *number);
    if let Some(number) = words(text).iter().find_map(named) {
        return month(year, number);
    }
    // A number counts only if a sign joins it to the year. Otherwise it may be the first day of the grid.
    let (before, after) = text.split_once(numbers[at])?;
    let number = match at.checked_sub(1) {
        _ if after.trim_start().starts_with(['-', '/', '.', '年', '년']) => numbers.get(at + 1)?,
        Some(earlier) if before.ends_with(['-', '/', '.']) => numbers[earlier],
        _ => return None,
    };
    month(year, number.parse().ok()?)
}

/// For the numbers in a month's grid, says which month each is of: -1 for the one before, 0 for the grid's own and 1 for
/// the next. Returns `None` unless they count through a whole month.
pub fn month_offsets(days: &[u32]) -> Option<Vec<Month>> {
    let counts_on = |pair: &[u32]| pair[1] == pair[0] + 1 || (pair[1] == 1 && pair[0] >= 28);
    let first = days.iter().position(|day| *day == 1)?;
    let length = days[first + 1..].iter().take_while(|day| **day != 1).count() + 1;
    let offset = |at: usize| Month::from(at >= first + length) - Month::from(at < first);
    (length >= 28 && days.len() <= 49 && days.windows(2).all(counts_on)).then(|| (0..days.len()).map(offset).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_is_read_from_its_name_or_its_number() {
        let names = [("march".to_owned(), 3), ("märz".to_owned(), 3), ("may".to_owned(), 5)];
        for text in ["March 2027", "15. März 2027", "2027-03-15", "2027年 3月", "2027년 3월", "03/2027", "15.03.2027"]
        {
            assert_eq!(month_in(text, &names), month(2027, 3), "{text}");
        }
        for text in ["March", "2027 1 2 3", "Order 4711 in May", "3/15/2027"] {
            assert_eq!(month_in(text, &names), None, "{text}");
        }
    }

    #[test]
    fn the_days_around_a_month_belong_to_its_neighbours() {
        let days: Vec<u32> = (30..=31).chain(1..=28).chain(1..=5).collect();
        let offsets = month_offsets(&days).unwrap();
        assert_eq!([offsets[1], offsets[2], offsets[29], offsets[30]], [-1, 0, 0, 1]);
        assert_eq!(month_offsets(&(1..=20).collect::<Vec<_>>()), None);
        assert_eq!(month_offsets(&(1..=30).map(|it| it % 7 + 1).collect::<Vec<_>>()), None);
    }

    #[test]
    fn a_date_is_written_as_it_is_read() {
        assert_eq!(Date::parse("2027-12-01").unwrap().to_string(), "2027-12-01");
        assert_eq!(["2027-13-01", "31.01.2027", "2027-01-32"].map(Date::parse), [None; 3]);
    }
}
