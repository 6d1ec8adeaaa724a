//! Words in the column headers and cells of tables.

/// Remarks that a list may put in brackets after a record's name, as in "Admin (you)".
pub const REMARKS: [&str; 6] = ["you", "me", "default", "current", "primary", "owner"];

/// Headers of columns that hold categories. Such a value does not identify a record, even if it is unique for now.
pub const CATEGORY_COLUMNS: &str = "type kind category class group department team role priority severity level plan tier stage \
    country region owner assignee manager author by tag tags";

/// Columns whose values name their records.
pub const NAME_COLUMNS: &str = "name title subject username email product item file description";

pub const NUMBER_COLUMNS: &str = "id no nr number ref reference code order invoice ticket";
