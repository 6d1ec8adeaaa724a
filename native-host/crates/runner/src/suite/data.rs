//! Reads a CSV data file, accepting the encodings, delimiters and title lines that spreadsheets produce.

use std::path::Path;

use encoding_rs::WINDOWS_1252;
use surefoot_base::files;
use surefoot_base::outcome::Failure;

const MAX_ROWS: usize = 10_000;
const MAX_TITLE_LINES: usize = 10;
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// A delimiter that does not occur in text. It is used for a single-column file, where a comma is part of a value.
const NO_DELIMITER: u8 = 0x1f;

/// It has no `Debug`, because it can hold secrets.
pub struct Table {
    pub columns: Vec<String>,
    /// Every row has exactly one cell for each column.
    pub rows: Vec<Vec<String>>,
    pub notice: Option<String>,
}

/// Reads the file. `is_known` says whether a name is a flow variable, which tells the header from title lines above it.
pub fn read(path: &Path, is_known: &dyn Fn(&str) -> bool) -> Result<Table, Failure> {
    let bytes = files::read_bytes(path)?;
    let refuse = |problem: String| Failure::usage(format!("{}: {problem}", path.display()));
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(refuse("this is a workbook. Save it as CSV UTF-8.".to_owned()));
    }
    // Excel's plain "CSV" is in the system's code page.
    let (text, encoding) = files::decode(path, &bytes, WINDOWS_1252)?;
    let notice = "it is not UTF-8, and was read as Windows-1252. If letters come out wrong, save it as CSV UTF-8.";
    let notice = (encoding == WINDOWS_1252).then(|| format!("{}: {notice}", path.display()));
    parse(&text, is_known).map(|table| Table { notice, ..table }).map_err(refuse)
}

fn parse(text: &str, is_known: &dyn Fn(&str) -> bool) -> Result<Table, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    // Excel names the delimiter in a first line such as `sep=;`. Blank that line, so that line numbers stay correct.
    let (named, text) = match first.trim_matches('"').to_lowercase().strip_prefix("sep=").map(str::as_bytes) {
        Some([delimiter, ..]) => (Some(*delimiter), format!("\n{rest}")),
        _ => (None, text.clone()),
    };
    let text = without_title(&text, is_known);
    let header = text.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
    let delimiter = named.unwrap_or_else(|| delimiter_of(header));
    let is_spaced = header.contains(&format!("{} ", char::from(delimiter)));
    let text = if is_spaced { without_padding(&text, delimiter) } else { text };

    // Append a sentinel row. An unclosed quote swallows it, which is how that error is detected.
    let ended = format!("{text}\n\0\n");
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(ended.as_bytes());
    let (mut columns, mut rows) = (Vec::<String>::new(), Vec::new());
    for record in reader.records() {
        let record = record.map_err(|error| format!("{error}. Save it as CSV UTF-8."))?;
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let line = || ended[..ended.len() - ended[start..].trim_start_matches('\n').len()].matches('\n').count() + 1;
        let mut cells: Vec<String> = record.iter().map(str::to_owned).collect();
        if cells.iter().any(|cell| cell.ends_with("\n\0\n")) {
            return Err(format!("line {} opens a quote that is never closed. Close it, or double it.", line()));
        }
        if cells == ["\0"] || cells.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        if columns.is_empty() {
            columns = cells.iter().map(|name| name.trim().to_owned()).collect();
            let mut seen = std::collections::BTreeSet::new();
            if let Some(name) = columns.iter().find(|name| !name.is_empty() && !seen.insert(name.to_lowercase())) {
                return Err(format!("line {} has the column \"{name}\" twice. Rename one.", line()));
            }
            continue;
        }
        let has_no_name = |index: usize| columns.get(index).is_none_or(String::is_empty);
        if let Some(index) = (0..cells.len()).find(|index| has_no_name(*index) && !cells[*index].trim().is_empty()) {
            let remedy = "Name the column in the first line, or put a value that holds the delimiter in quotes.";
            return Err(format!("line {} has a value in column {}, which has no name. {remedy}", line(), index + 1));
        }
        if rows.len() == MAX_ROWS {
            return Err(format!("it has more than {MAX_ROWS} rows. Split it."));
        }
        cells.resize(columns.len(), String::new());
        rows.push(cells);
    }
    if rows.is_empty() {
        return Err("it has no rows. Name the variables in its first line, and give their values below.".to_owned());
    }
    Ok(Table { columns, rows, notice: None })
}

/// Blanks the title lines above the header, which is the first line that names a variable. Line numbers stay the same.
fn without_title(text: &str, is_known: &dyn Fn(&str) -> bool) -> String {
    let names_in = |line: &str| {
        let cells = line.split(char::from(delimiter_of(line))).map(|cell| cell.trim().trim_matches('"').trim());
        let cells: Vec<&str> = cells.filter(|cell| !cell.is_empty()).collect();
        let known: std::collections::BTreeSet<&&str> = cells.iter().filter(|cell| is_known(cell)).collect();
        (known.len(), cells.len())
    };
    let mut lines = text.lines().take(MAX_TITLE_LINES).map(names_in).enumerate().filter(|(_, (known, _))| *known > 0);
    // A one-cell title may happen to be a variable's name, so prefer a later line that names several variables.
    // Otherwise take the first match, because a data row can contain any value.
    let header = match (lines.next(), lines.next()) {
        (Some((_, (_, 1))), Some((second, (2.., _)))) => second,
        (first, _) => first.map_or(0, |(first, _)| first),
    };
    "\n".repeat(header) + text.splitn(header + 1, '\n').last().unwrap_or_default()
}

fn delimiter_of(header: &str) -> u8 {
    let unquoted: String = header.split('"').step_by(2).collect();
    let count = |delimiter: &u8| unquoted.bytes().filter(|byte| byte == delimiter).count();
    // On a tie the comma loses: a column name may contain a comma, but rarely one of the other delimiters.
    DELIMITERS.into_iter().filter(|delimiter| count(delimiter) > 0).max_by_key(count).unwrap_or(NO_DELIMITER)
}

/// Removes the spaces after each delimiter outside quotes, which are common in files typed by hand.
fn without_padding(text: &str, delimiter: u8) -> String {
    let delimiter = char::from(delimiter).to_string();
    let tighten = |unquoted: &str| {
        let mut cells = unquoted.split(&delimiter);
        let first = cells.next().unwrap_or_default().to_owned();
        cells.fold(first, |line, cell| line + &delimiter + cell.trim_start_matches(' '))
    };
    let parts =
        text.split('"').enumerate().map(|(index, part)| if index % 2 == 0 { tighten(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Table, String> {
        super::parse(text, &|name| ["name", "note"].contains(&name))
    }

    #[test]
    fn every_way_of_saving_reads_the_same() {
        for text in [
            "name,note\nZoë,\"a, \"\"b\"\";\nc\"\n007,\n",
            "sep=;\r\n\r\n;;\r\nname;note;\r\nZoë;\"a, \"\"b\"\";\r\nc\";\r\n;;\r\n007",
            "\"name\"\t\"note\"\rZoë\t\"a, \"\"b\"\";\rc\"\r  \r007\t",
            "Export, March\n\nname;note\nZoë;\"a, \"\"b\"\";\nc\"\n007;\n",
            "name,,\nname,note,\nZoë,\"a, \"\"b\"\";\nc\"\n007,\n",
            "name, note\nZoë, \"a, \"\"b\"\";\nc\"\n007, \n\n",
        ] {
            let Table { columns, rows, .. } = parse(text).unwrap();
            let rows: Vec<_> = rows.iter().map(|row| &row[..2]).collect();
            assert_eq!(columns[..2], ["name", "note"], "{text}");
            assert_eq!(rows, [["Zoë", "a, \"b\";\nc"], ["007", ""]], "{text}");
        }
        assert_eq!(parse("price\n1,5\n5\" disk").unwrap().rows, [["1,5"], ["5\" disk"]]);
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (text, problem) in [
            ("a,b\n\n1,2,3", "line 3 has a value in column 3"),
            ("a,b\n1,2\n\"3,4\n5,6", "line 3 opens a quote"),
            ("a,A\n1,2", "line 1 has the column \"A\" twice"),
            ("a,b\n,\n", "no rows"),
            (&"a\n".repeat(MAX_ROWS + 2), "more than 10000 rows"),
        ] {
            assert!(parse(text).err().unwrap().contains(problem), "{problem}");
        }
    }
}
