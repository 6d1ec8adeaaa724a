//! Collects the tables of an HTML file, and the few other things that Selenese gives a meaning to.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

#[derive(Default)]
pub struct Page {
    pub title: String,
    /// The address in `<link rel="selenium.base">`.
    pub base: Option<String>,
    /// Whether the head has the profile of a Selenium IDE test case.
    pub has_profile: bool,
    pub tables: Vec<Table>,
    /// Whether `</body>` or `</html>` was reached.
    pub has_ended: bool,
}

#[derive(Default)]
pub struct Table {
    pub is_suite: bool,
    pub rows: Vec<Row>,
    pub has_ended: bool,
}

#[derive(Default)]
pub struct Row {
    pub line: usize,
    /// Whether it is in `<thead>` or has a `<th>`.
    pub is_heading: bool,
    /// The HTML comments just before it.
    pub comments: Vec<String>,
    pub cells: Vec<Cell>,
    /// Whether a `<` in a cell's text was not escaped, so that it swallowed the tag after it.
    pub is_garbled: bool,
}

#[derive(Default)]
pub struct Cell {
    pub text: String,
    /// The text with its tags left in.
    pub markup: String,
    /// The options of its `<datalist>`, if it has one.
    pub options: Option<Vec<String>>,
    pub link: Option<String>,
    pub tags: String,
}

/// Where the next text belongs.
#[derive(Clone, Copy, Default, PartialEq)]
enum Inside {
    #[default]
    Nothing,
    Title,
    Cell,
    List,
    Choice,
}

#[derive(Default)]
struct Reader {
    page: Page,
    inside: Inside,
    is_in_heading: bool,
    comments: Vec<String>,
}

pub fn parse(text: &str) -> Page {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let (mut reader, mut line, mut counted) = (Reader::default(), 1, 0);
    let source = |start: usize, end: usize| text.get(start..end).unwrap_or_default();
    for Ok(token) in Tokenizer::new_with_emitter(text, emitter) {
        match token {
            Token::StartTag(tag) => {
                line += source(counted, tag.span.start).matches('\n').count();
                counted = tag.span.start;
                reader.start(&tag, source(tag.span.start, tag.span.end), line);
            }
            Token::EndTag(tag) => reader.end(&tag.name, source(tag.span.start, tag.span.end)),
            Token::String(text) => reader.text(&String::from_utf8_lossy(&text)),
            Token::Comment(text) => reader.comments.push(String::from_utf8_lossy(&text).trim().to_owned()),
            _ => {}
        }
    }
    reader.page
}

impl Reader {
    fn start(&mut self, tag: &StartTag<usize>, source: &str, line: usize) {
        let attribute =
            |name: &str| tag.attributes.get(name.as_bytes()).map(|it| String::from_utf8_lossy(it).into_owned());
        let has = |name, value: &str| attribute(name).is_some_and(|it| it.trim().eq_ignore_ascii_case(value));
        match (tag.name.as_slice(), self.inside) {
            (b"title", Inside::Nothing) if self.page.title.is_empty() => self.inside = Inside::Title,
            (b"head", _) => self.page.has_profile = attribute("profile").is_some_and(|it| it.contains("selenium-ide")),
            (b"link", _) if has("rel", "selenium.base") => self.page.base = Some(attribute("href").unwrap_or_default()),
            (b"table", _) => {
                self.page.tables.push(Table { is_suite: has("id", "suiteTable"), ..Table::default() });
                (self.inside, self.is_in_heading, self.comments) = Default::default();
            }
            (b"thead" | b"tbody", _) => self.is_in_heading = tag.name.as_slice() == b"thead",
            (b"tr", _) => {
                let comments = std::mem::take(&mut self.comments);
                let row = Row { line, is_heading: self.is_in_heading, comments, ..Row::default() };
                self.page.tables.last_mut().into_iter().zip([row]).for_each(|(table, row)| table.rows.push(row));
                self.inside = Inside::Nothing;
            }
            (name @ (b"td" | b"th"), _) => {
                if let Some(row) = self.row() {
                    row.is_heading |= name == b"th";
                    row.cells.push(Cell { tags: attribute("data-tags").unwrap_or_default(), ..Cell::default() });
                    self.inside = Inside::Cell;
                }
            }
            (name @ b"datalist", Inside::Cell) | (name @ b"option", Inside::List | Inside::Choice) => {
                if let Some(cell) = self.cell() {
                    cell.options.get_or_insert_default().extend((name == b"option").then(String::new));
                }
                self.inside = if name == b"option" { Inside::Choice } else { Inside::List };
            }
            (name, Inside::Cell) => {
                if let Some(cell) = self.cell() {
                    cell.text.extend((name == b"br").then_some('\n'));
                    cell.link = cell.link.take().or(attribute("href"));
                }
                self.other_tag(source);
            }
            _ => {}
        }
    }

    fn end(&mut self, name: &[u8], source: &str) {
        match (name, self.inside) {
            (b"title", Inside::Title) | (b"td" | b"th" | b"tr" | b"tbody", _) => self.inside = Inside::Nothing,
            (b"thead", _) => (self.inside, self.is_in_heading) = Default::default(),
            (b"option", Inside::Choice) => self.inside = Inside::List,
            (b"datalist", Inside::List | Inside::Choice) => self.inside = Inside::Cell,
            (b"table", _) => {
                self.page.tables.iter_mut().rfind(|it| !it.has_ended).into_iter().for_each(|it| it.has_ended = true);
                self.inside = Inside::Nothing;
            }
            (b"body" | b"html", _) => self.page.has_ended = true,
            (_, Inside::Cell) => self.other_tag(source),
            _ => {}
        }
    }

    fn other_tag(&mut self, source: &str) {
        self.row().into_iter().for_each(|row| row.is_garbled |= source.matches('<').count() > 1);
        self.cell().into_iter().for_each(|cell| cell.markup += source);
    }

    fn text(&mut self, text: &str) {
        match (self.inside, self.cell()) {
            (Inside::Title, _) => self.page.title += text,
            (Inside::Cell, Some(cell)) => {
                cell.text += text;
                cell.markup += text;
            }
            (Inside::Choice, Some(cell)) => cell.options.iter_mut().flatten().rev().take(1).for_each(|it| *it += text),
            _ => {}
        }
    }

    fn row(&mut self) -> Option<&mut Row> {
        self.page.tables.last_mut()?.rows.last_mut()
    }

    fn cell(&mut self) -> Option<&mut Cell> {
        self.row()?.cells.last_mut()
    }
}
