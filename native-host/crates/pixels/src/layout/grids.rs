//! Finds tables: a header row with lines between its columns, and the rows below it. The rows may be ruled or not.

use std::ops::Range;

use super::Layout;
use crate::space::{Area, area};

/// The minimum difference in shade across a grid line.
const CONTRAST: i32 = 9;

#[derive(Clone, Debug)]
pub struct Grid {
    /// The header's cells, from left to right.
    pub headers: Vec<Area>,
    /// The rows below the header, each as wide as the grid.
    pub rows: Vec<Area>,
    /// Whether lines separate the cells, as in a spreadsheet.
    pub is_ruled: bool,
}

impl Grid {
    pub fn cell(&self, column: usize, row: usize) -> Area {
        let (column, row) = (self.headers[column], self.rows[row]);
        area(column.min.x, row.min.y, column.width(), row.height())
    }
}

impl Layout {
    /// The grids, from top to bottom.
    pub fn grids(&self) -> Vec<Grid> {
        let mut levels: Vec<i32> = self.runs.iter().map(|run| run.center().y).collect();
        levels.sort_unstable();
        levels.dedup_by(|next, last| *next - *last <= self.em / 3);
        let mut grids: Vec<Grid> = Vec::new();
        for y in levels {
            let walls = self.walls_at(y);
            // Neighbouring boxes have a gap between them, whereas the columns of a table share a line.
            let is_a_column = |column: &Range<i32>| column.len() as i32 >= self.ems(1.6);
            let columns: Vec<Range<i32>> = walls.windows(2).map(|pair| pair[0].end..pair[1].start).collect();
            for columns in columns.split(|column| !is_a_column(column)).filter(|columns| columns.len() >= 2) {
                let is_inside = |grid: &Grid| {
                    let all = grid.rows.iter().fold(grid.headers[0], |all, row| all.union(row));
                    grid.is_ruled && columns.iter().any(|column| all.contains((column.start + 2, y).into()))
                };
                if !grids.iter().any(is_inside) {
                    grids.extend(self.grid_under(columns, y));
                }
            }
        }
        // A toolbar above a spreadsheet may pass for the header of a table without lines.
        let ruled: Vec<Area> = grids.iter().filter(|grid| grid.is_ruled).map(|grid| grid.rows[0]).collect();
        grids.retain(|grid| grid.is_ruled || !grid.rows.iter().any(|row| ruled.iter().any(|it| it.intersects(row))));
        grids
    }

    /// The vertical lines that cross a line of text. Unlike a letter's stem, they reach beyond it.
    fn walls_at(&self, y: i32) -> Vec<Range<i32>> {
        let reach = self.ems(0.6) + 1;
        let is_wall = |x: &i32| {
            let sign = self.step(*x, y).signum();
            (y - reach..=y + reach).filter(|y| self.step(*x, *y) * sign < CONTRAST).nth(1).is_none()
        };
        let is_drawn = |x: &i32| {
            self.blobs.iter().any(|blob| {
                blob.width() > 4 && blob.inflate(1, 0).contains((*x, y).into()) && blob.height() > 2 * reach
            })
        };
        let mut found: Vec<i32> = (1..self.grey.width - 1).filter(is_wall).filter(|x| !is_drawn(x)).collect();
        // A maximised window's table ends at the screen's edge.
        found.splice(0..0, [0]);
        found.push(self.grey.width - 1);
        found.chunk_by(|a, b| b - a <= 4).map(|it| it[0] + 1..it[it.len() - 1]).collect()
    }

    fn step(&self, x: i32, y: i32) -> i32 {
        self.grey.at(x + 1, y) - self.grey.at(x - 1, y)
    }

    /// Where the vertical line just before `x` ends, going up or down from `y`.
    fn wall_end(&self, x: i32, y: i32, way: i32) -> i32 {
        let (mut end, mut at) = (y, y);
        while (0..self.grey.height).contains(&at) && (at - end).abs() <= 4 {
            end = if (x - 3..=x).any(|x| self.step(x, at).abs() >= CONTRAST) { at } else { end };
            at += way;
        }
        end
    }

    fn grid_under(&self, columns: &[Range<i32>], y: i32) -> Option<Grid> {
        // The lines between a header's cells begin at its top. The others are the sides of the panes around it.
        let begins = |index: &usize| y - self.wall_end(columns[*index].start, y, -1) <= self.ems(2.2);
        let inner: Vec<usize> = (1..columns.len()).filter(begins).collect();
        // A table may be narrower than its pane, which leaves a last column without a header.
        let is_named = |column: &Range<i32>| {
            self.grey.contrast(area(column.start + 3, y - self.em / 2, column.len() as i32 - 6, self.em)) >= 40
        };
        let columns = &columns[inner.first()? - 1..=*inner.iter().rfind(|index| is_named(&columns[**index]))?];
        let mut ends: Vec<i32> = columns[1..].iter().map(|column| self.wall_end(column.start, y, 1)).collect();
        ends.sort_unstable();
        let (across, end) = (columns[0].start..columns[columns.len() - 1].end, ends[ends.len() / 2]);
        let cell = |column: &Range<i32>, rows: &Range<i32>| {
            area(column.start, rows.start, column.len() as i32, rows.len() as i32)
        };
        let level = y - self.ems(0.6) - 1..y + self.ems(0.6) + 2;
        let headers: Vec<Area> = columns.iter().map(|column| cell(column, &level)).collect();
        if columns.iter().filter(|column| is_named(column)).count() < (columns.len() / 2).max(2) {
            return None;
        }
        // The outer columns may reach into the empty part of the pane, so the lines are looked for between them.
        let inner = columns[1].start..columns[columns.len() - 1].start;
        let ruled = self.ruled_rows(if inner.is_empty() { &across } else { &inner }, y + self.em / 2..end + 3);
        if let [.., _, last] = &ruled[..] {
            let (walls, mut headers) = (self.walls_at((last.start + last.end) / 2), headers);
            let own = headers.last_mut()?;
            let is_inside = |wall: &&Range<i32>| (own.min.x + self.ems(1.6)..own.max.x).contains(&wall.start);
            own.max.x = walls.iter().find(is_inside).map_or(own.max.x, |wall| wall.start);
            let across = across.start..own.max.x;
            return Some(Grid {
                headers,
                rows: ruled.iter().map(|rows| cell(&across, rows)).collect(),
                is_ruled: true,
            });
        }
        let rows = self.aligned_rows(&headers).filter(|_| end - y <= self.ems(2.2))?;
        Some(Grid { headers, rows: rows.iter().map(|rows| cell(&across, rows)).collect(), is_ruled: false })
    }

    fn is_a_line(&self, across: Range<i32>, y: i32) -> bool {
        let samples = across.step_by(3);
        let is_blank = |x: &i32| (self.grey.at(*x, y + 1) - self.grey.at(*x, y - 1)).abs() < CONTRAST;
        samples.clone().filter(is_blank).nth(samples.len() / 5).is_none()
    }

    fn ruled_rows(&self, across: &Range<i32>, down: Range<i32>) -> Vec<Range<i32>> {
        let edges: Vec<i32> = down.filter(|y| self.is_a_line(across.clone(), *y)).collect();
        let lines: Vec<&[i32]> = edges.chunk_by(|a, b| b - a <= 3).collect();
        let rows = lines.windows(2).map(|pair| pair[0][pair[0].len() - 1]..pair[1][0] + 1);
        let rows = rows.filter(|rows| rows.len() as i32 >= self.em * 9 / 10);
        rows.take_while(|rows| rows.len() as i32 <= 5 * self.em).collect()
    }

    /// The lines of text below the headers, if their texts line up with the headers as a table's do.
    fn aligned_rows(&self, headers: &[Area]) -> Option<Vec<Range<i32>>> {
        let all = headers.iter().fold(headers[0], |all, header| all.union(header));
        let is_below = |run: &&Area| run.min.y >= all.max.y && all.x_range().contains(&run.center().x);
        let mut below: Vec<Area> = self.runs.iter().filter(is_below).copied().collect();
        below.sort_by_key(|run| run.center().y);
        let (mut rows, mut last) = (Vec::new(), all.center().y);
        for line in below.chunk_by(|a, b| b.center().y - a.center().y <= self.em / 2) {
            let y = line.iter().max_by_key(|run| run.width())?.center().y;
            if y - std::mem::replace(&mut last, y) > 4 * self.em {
                break;
            }
            rows.push((y - self.ems(0.75)..y + self.ems(0.75) + 1, line));
        }
        let lines_up = |header: &&Area| {
            let own = self.runs_in(header.inflate(0, 3)).max_by_key(|run| run.width());
            let fits = |run: &Area| {
                let off = own.map_or(i32::MAX, |own| (own.min.x - run.min.x).abs().min((own.max.x - run.max.x).abs()));
                off <= self.ems(0.7) && run.min.x >= header.min.x && run.max.x <= header.max.x
            };
            rows.iter().filter(|(_, line)| line.iter().any(fits)).count() * 4 >= rows.len().max(1)
        };
        let crosses =
            |run: &Area| headers[1..].iter().any(|header| run.inflate(-3, 0).x_range().contains(&header.min.x));
        // A form has boxes in some columns, whereas a line above or below a header goes across all of them.
        let line = |header: &Area, way: i32| {
            let is_drawn = |y: &i32| self.is_a_line(header.min.x + 2..header.max.x - 2, *y);
            (self.em / 2..2 * self.em).map(|by| all.center().y + way * by).find(is_drawn)
        };
        let is_even = |way: i32| {
            let first = line(&headers[0], way);
            headers
                .iter()
                .map(|it| line(it, way))
                .all(|it| it.zip(first).map_or(it == first, |(a, b)| (a - b).abs() <= 2))
        };
        let has_words = |header: &&Area| self.runs_in(header.inflate(0, 3)).any(|run| run.width() >= 2 * run.height());
        let is_a_table = is_even(1)
            && is_even(-1)
            && headers.iter().filter(has_words).count() * 3 >= (headers.len() * 2).max(6)
            && headers[1..].iter().any(|header| lines_up(&header))
            && rows.iter().filter(|(_, line)| line.iter().any(crosses)).count() * 5 <= rows.len();
        is_a_table.then(|| rows.into_iter().map(|(rows, _)| rows).collect())
    }
}
