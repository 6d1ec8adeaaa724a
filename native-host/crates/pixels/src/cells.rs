//! Names a table's cell by its column's header and its row, and finds it again by them.

use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_core::words::is_volatile;

use crate::controls::Control;
use crate::known_texts::KnownTexts;
use crate::layout::Grid;
use crate::ocr::OcrError;
use crate::screen::Screen;
use crate::space::{Area, Spot, centre, share_in};
use crate::spelling::{could_fit, normalize_for_ocr};

/// How many of a row's first cells may name it.
const KEY_COLUMNS: usize = 4;

pub struct Cell {
    pub grid: Grid,
    pub column: usize,
    pub row: usize,
}

impl Cell {
    pub fn at(screen: &Screen, spot: Spot) -> Option<Cell> {
        let (x, y) = (spot.x as i32, spot.y as i32);
        screen.grids().iter().rev().find_map(|grid| {
            let column = grid.headers.iter().position(|header| (header.min.x - 1..=header.max.x).contains(&x))?;
            let row = grid.rows.iter().position(|row| (row.min.y - 1..=row.max.y).contains(&y))?;
            Some(Cell { grid: grid.clone(), column, row })
        })
    }

    pub fn area(&self) -> Area {
        self.grid.cell(self.column, self.row)
    }

    /// Whether its columns are lettered and its rows numbered.
    pub fn is_in_a_sheet(&self, screen: &Screen) -> Result<bool, OcrError> {
        Ok(Series::letters(&self.grid, screen).value_at(screen, self.column.max(1) - 1)?.is_some())
    }

    /// The cell as a target, and the texts that name it. Returns `None` if nothing tells it from the other cells.
    pub fn control(&self, screen: &Screen) -> Result<Option<(Control, Vec<Area>)>, OcrError> {
        let (grid, is_a_sheet) = (&self.grid, self.is_in_a_sheet(screen)?);
        let unique = |own: Area, others: &mut dyn Iterator<Item = Area>| {
            let Some(own) = screen.cell_text(own) else { return Ok(None) };
            let is_as_long = |other: &Area| *other != own && (other.width() - own.width()).abs() * 5 <= own.width();
            let others: Vec<Area> = others.filter_map(|it| screen.cell_text(it)).filter(is_as_long).collect();
            screen.read(others.iter().copied().chain([own]))?;
            screen.read_until_sure([own])?;
            let text = screen.text(own);
            let is_repeated = others.iter().any(|it| normalize_for_ocr(&screen.text(*it)) == normalize_for_ocr(&text));
            Ok::<_, OcrError>((!is_repeated && screen.line(own).trimmed().confidence() >= 60.0).then_some((text, own)))
        };
        let is_a_name =
            |(text, _): &(String, Area)| text.chars().filter(|it| it.is_alphabetic()).count() > 1 && !is_volatile(text);
        let in_row = |row: usize| (0..grid.headers.len()).map(move |column| grid.cell(column, row));
        let in_column = |column: usize| (0..grid.rows.len()).map(move |row| grid.cell(column, row));
        let numbered = |series: Series, index: usize, write: fn(i64) -> String| {
            Ok::<_, OcrError>(series.value_at(screen, index)?.map(|value| (write(value), series.cells[index])))
        };
        let column = match (is_a_sheet, self.column) {
            (true, 0) => None,
            // A sheet's own headings are in its first row. They stay with their data if a column is inserted.
            (true, column) => {
                let has_headings = self.row > 0 && Series::numbers(grid).value_at(screen, 0)? == Some(1);
                let heading = if has_headings { unique(grid.cell(column, 0), &mut in_row(0))? } else { None };
                match heading.filter(is_a_name) {
                    Some(heading) => Some(heading),
                    None => numbered(Series::letters(grid, screen), column - 1, letters)?,
                }
            }
            (false, column) => unique(grid.headers[column], &mut grid.headers.iter().copied())?,
        };
        let Some((column, header)) = column else { return Ok(None) };
        let mut keys = Vec::new();
        for column in (usize::from(is_a_sheet)..grid.headers.len()).take(KEY_COLUMNS) {
            // The cell's own text may be about to change, unless it is what the row is known by.
            let is_own = column == self.column && column > usize::from(is_a_sheet);
            if !is_own && !keys.iter().any(is_a_name) {
                keys.extend(unique(grid.cell(column, self.row), &mut in_column(column))?);
            }
        }
        let is_a_number = |(text, _): &&(String, Area)| {
            text.chars().all(|it| it.is_alphanumeric() || it == '-') && text.matches('-').count() < 2
        };
        let row = match keys.iter().find(|key| is_a_name(key)) {
            Some(key) => Some(key.clone()),
            None if is_a_sheet => numbered(Series::numbers(grid), self.row, |number| number.to_string())?,
            None => keys.iter().find(is_a_number).cloned(),
        };
        let mut control = Control::new(PixelKind::Cell, self.area());
        control.seen.column = column;
        Ok(match row {
            Some((row, key)) => {
                control.seen.row = vec![row];
                Some((control, vec![header, key]))
            }
            None => None,
        })
    }
}

/// The cells that are in the target's column and row.
pub fn cells(names: &KnownTexts, target: &PixelTarget) -> Result<Vec<Control>, OcrError> {
    let (screen, mut controls) = (names.screen, Vec::new());
    let holding = |cells: Vec<(usize, Area)>, wanted: &str| {
        let texts = cells.into_iter().filter_map(|(index, cell)| Some((index, screen.cell_text(cell)?)));
        let texts: Vec<(usize, Area)> = texts.filter(|(_, it)| could_fit(wanted, it.width(), it.height())).collect();
        let found =
            || texts.iter().filter(|(_, it)| names.known(*it) == Some(wanted)).map(|(index, _)| *index).collect();
        screen.read(texts.iter().map(|(_, text)| *text))?;
        if Vec::is_empty(&found()) {
            screen.read_until_sure(texts.iter().map(|(_, text)| *text))?;
        }
        Ok::<Vec<usize>, OcrError>(found())
    };
    for grid in screen.grids() {
        let series = Series::letters(grid, screen);
        let is_a_sheet = series.value_at(screen, 0)?.is_some();
        let headings =
            (0..grid.headers.len()).map(|it| (it, if is_a_sheet { grid.cell(it, 0) } else { grid.headers[it] }));
        let letter = letters_value(&target.column).filter(|_| is_a_sheet);
        let columns = match letter.map(|value| series.index_of(screen, value)).transpose()?.flatten() {
            Some(index) => vec![index + 1],
            None => holding(headings.collect(), &target.column)?,
        };
        let mut rows: Vec<usize> = (0..grid.rows.len()).filter(|_| !columns.is_empty()).collect();
        for key in &target.row {
            let mut found = Vec::new();
            if let Some(number) = key.parse().ok().filter(|_| is_a_sheet && !rows.is_empty()) {
                found.extend(Series::numbers(grid).index_of(screen, number)?);
            }
            let is_by_text = !(is_a_sheet && key.parse::<i64>().is_ok());
            for column in (usize::from(is_a_sheet)..grid.headers.len()).take(KEY_COLUMNS) {
                if found.is_empty() && is_by_text {
                    found = holding(rows.iter().map(|row| (*row, grid.cell(column, *row))).collect(), key)?;
                }
            }
            rows.retain(|row| found.contains(row));
        }
        for (column, row) in columns.iter().flat_map(|column| rows.iter().map(move |row| (*column, *row))) {
            let mut control = Control::new(PixelKind::Cell, grid.cell(column, row));
            (control.seen.column, control.seen.row_texts) = (target.column.clone(), target.row.clone());
            if !controls.iter().any(|known: &Control| known.area.contains(control.area.center())) {
                controls.push(control);
            }
        }
    }
    Ok(controls)
}

/// A sheet's column letters or row numbers. OCR is unreliable on a single character, so neighbours must agree.
struct Series {
    cells: Vec<Area>,
    parse: fn(&str) -> Option<i64>,
}

impl Series {
    fn letters(grid: &Grid, screen: &Screen) -> Series {
        let is_short = |cell: &&Area| screen.cell_text(**cell).is_none_or(|it| it.width() <= 3 * screen.layout.em);
        let is_lettered =
            grid.is_ruled && screen.cell_text(grid.headers[0]).is_none_or(|it| it.width() <= 2 * screen.layout.em);
        let cells = grid.headers[1..].iter().filter(|_| is_lettered).take_while(is_short).copied().collect();
        Series { cells, parse: |text| letters_value(&text.to_uppercase()) }
    }

    fn numbers(grid: &Grid) -> Series {
        Series { cells: (0..grid.rows.len()).map(|row| grid.cell(0, row)).collect(), parse: |text| text.parse().ok() }
    }

    /// What each of these cells, as it is read, makes the value of the cell at `index`.
    fn votes(&self, screen: &Screen, index: usize, reach: usize) -> Result<Vec<(usize, i64)>, OcrError> {
        let near = index.saturating_sub(reach)..(index + reach + 1).min(self.cells.len());
        let texts: Vec<(usize, Area)> = near.filter_map(|at| Some((at, screen.cell_text(self.cells[at])?))).collect();
        screen.read(texts.iter().map(|(_, text)| *text))?;
        let vote =
            |(at, text): (usize, Area)| Some((at, (self.parse)(&screen.line(text).text())? + index as i64 - at as i64));
        Ok(texts.into_iter().filter_map(vote).collect())
    }

    /// Rows and columns may be hidden, so a value must be read in the cell itself or on both sides of it.
    fn value_at(&self, screen: &Screen, index: usize) -> Result<Option<i64>, OcrError> {
        for reach in [1, 3] {
            let votes = self.votes(screen, index, reach)?;
            let holds = |value: &i64| {
                let agreeing: Vec<usize> = votes.iter().filter(|(_, it)| it == value).map(|(at, _)| *at).collect();
                let is_spanned = (index == 0 || agreeing[0] <= index)
                    && (index + 1 == self.cells.len() || agreeing[agreeing.len() - 1] >= index);
                agreeing.len() >= 2 && is_spanned && *value > 0
            };
            if let Some(value) = votes.iter().map(|(_, value)| *value).find(holds) {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn index_of(&self, screen: &Screen, wanted: i64) -> Result<Option<usize>, OcrError> {
        let mut left = 0..self.cells.len() as i64;
        let mut guess = 0;
        while left.contains(&guess) {
            guess = match self.value_at(screen, guess as usize)? {
                Some(value) if value == wanted => return Ok(Some(guess as usize)),
                Some(value) => {
                    left = if value < wanted { guess + 1..left.end } else { left.start..guess };
                    (guess + wanted - value).min(left.end - 1).max(left.start)
                }
                None => {
                    left.start = guess + 1;
                    guess + 1
                }
            };
        }
        Ok(None)
    }
}

/// 1 for column A, and 27 for AA.
fn letters_value(text: &str) -> Option<i64> {
    let is_valid = (1..=3).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_uppercase());
    is_valid.then(|| text.bytes().fold(0, |value, letter| value * 26 + i64::from(letter - b'A' + 1)))
}

fn letters(value: i64) -> String {
    if value < 1 {
        String::new()
    } else {
        format!("{}{}", letters((value - 1) / 26), char::from(b'A' + ((value - 1) % 26) as u8))
    }
}

impl Screen<'_> {
    /// Whether the box is a cell of a grid with lines, where keys move to other cells instead of editing text.
    pub fn is_a_cell(&self, area: Area) -> bool {
        Cell::at(self, centre(area))
            .is_some_and(|cell| cell.grid.is_ruled && share_in(cell.area(), area.inflate(2, 2)) > 0.8)
    }

    /// The box of a cell's text, without the icons and the sorting arrow beside it.
    fn cell_text(&self, cell: Area) -> Option<Area> {
        let is_its_own = |run: &Area| cell.inflate(1, 3).contains_box(run) && run.width() >= 2 * self.layout.em;
        let whole = self.writing_in(cell.inflate(-1, 0))?;
        let run = self.layout.runs.iter().copied().filter(is_its_own).max_by_key(|run| run.width());
        Some(run.filter(|run| whole.width() > run.width() + self.layout.em).unwrap_or(whole))
    }
}
