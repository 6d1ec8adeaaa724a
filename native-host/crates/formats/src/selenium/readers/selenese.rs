//! Reads tests that are HTML tables: Selenese test cases, suites that link to them, and Katalon Recorder's suites.

use std::path::{Path, PathBuf};

use surefoot_base::files;
use surefoot_core::flow::FormatError;
use surefoot_core::words::fold;
use url::Url;

use super::first_origin;
use super::html::{self, Cell, Page, Row, Table};
use crate::file_names::{has_suffix, stem};
use crate::selenium::commands::COMMON;
use crate::selenium::source::{Command, Dialect, Project, Suite, Test};

/// Returns `None` for text that is no such test.
pub fn read(text: &str, path: &Path) -> Option<Result<Project, FormatError>> {
    let page = page_of(text)?;
    let project = match () {
        // SideeX has tables like Katalon Recorder's, with other contents.
        _ if text.contains("content=\"sideex\"") => return None,
        _ if is_katalon(&page) || has_suffix(path, ".krecorder") => katalon_suite(&page, path),
        _ if has_commands(&page) => case(&page, &name_of(&page, path), "").map(|test| {
            // This is the event by which a macro saved as HTML starts itself.
            let dialect = if text.contains("kantuSaveAndRunMacro") { Dialect::UiVision } else { Dialect::Selenese };
            project(dialect, base_of(&page), vec![test])
        }),
        _ if is_suite(&page) || looks_like_a_suite(&page, path) => linked_suite(&page, path),
        _ => return None,
    };
    Some(project.map_err(|problem| FormatError::new("", problem)))
}

/// If a recorder saved this text, returns the test cases that it links to. A page that merely shows commands in a
/// table, as a manual may, gives `None`.
pub fn recorded_links(text: &str, path: &Path) -> Option<Vec<PathBuf>> {
    let page = page_of(text)?;
    if is_marked_case(&page) || is_katalon(&page) {
        return Some(Vec::new());
    }
    // A suite that links to a suite is refused, so the inner one must not be hidden by it.
    let cases = links(&page).filter_map(|(_, link)| linked_file(path, link)).filter(|file| linked_case(file).is_ok());
    is_suite(&page).then(|| cases.collect())
}

fn page_of(text: &str) -> Option<Page> {
    text.trim_start().starts_with('<').then(|| html::parse(text))
}

fn rows(page: &Page) -> impl Iterator<Item = &Row> {
    page.tables.iter().flat_map(|table| &table.rows)
}

fn is_marked_case(page: &Page) -> bool {
    page.base.is_some() || page.has_profile
}

/// Handwritten cases have no mark, so a well-known command counts too.
fn has_commands(page: &Page) -> bool {
    let is_known =
        |name: &str| COMMON.split(' ').any(|known| known.eq_ignore_ascii_case(name.trim().trim_end_matches("AndWait")));
    let is_a_report = page.tables.iter().any(|table| table.is_suite);
    is_marked_case(page) || (!is_a_report && rows(page).any(|row| row.cells.len() >= 3 && is_known(&row.cells[0].text)))
}

fn is_katalon(page: &Page) -> bool {
    let is_a_command = |row: &Row| match &row.cells[..] {
        [name, target, _] => {
            target.options.is_some() && !target.markup.contains("<input") && !name.text.trim().contains(' ')
        }
        _ => false,
    };
    let has_title = |table: &Table| table.rows.first().is_some_and(|row| row.is_heading && row.cells.len() == 1);
    !is_marked_case(page) && page.tables.iter().any(|table| has_title(table) && table.rows.iter().any(is_a_command))
}

/// Selenium's reports have a `suiteTable` too, but its links stay within the page.
fn is_suite(page: &Page) -> bool {
    page.tables.iter().any(|table| table.is_suite) && links(page).any(|(_, link)| !link.starts_with('#'))
}

fn looks_like_a_suite(page: &Page, path: &Path) -> bool {
    links(page).filter_map(|(_, link)| linked_file(path, link)).any(|file| linked_case(&file).is_ok())
}

fn links(page: &Page) -> impl Iterator<Item = (&Row, &str)> {
    rows(page).filter_map(|row| Some((row, row.cells.first()?.link.as_deref()?.trim())))
}

fn linked_file(suite: &Path, link: &str) -> Option<PathBuf> {
    let url = Url::from_file_path(files::real_path(suite)).ok()?.join(link).ok()?;
    let file = Some(url).filter(|url| url.scheme() == "file" && !url.has_host())?.to_file_path().ok()?;
    file.is_file().then(|| files::real_path(&file))
}

fn linked_case(file: &Path) -> Result<Page, String> {
    let text = files::read_text(file).map_err(|failure| failure.message)?;
    page_of(&text).filter(has_commands).ok_or_else(|| "it is not a Selenese test case. Link only to cases.".to_owned())
}

fn linked_suite(page: &Page, path: &Path) -> Result<Project, String> {
    require_end(page, is_suite(page), "")?;
    let (mut tests, mut members, mut base) = (Vec::<Test>::new(), Vec::new(), None);
    for (row, link) in links(page) {
        let at_link = |problem: &str| format!("line {}, the link to {link}: {problem}", row.line);
        let missing =
            "there is no such file. Put the test cases where the suite's links say, and import it from there.";
        let file = linked_file(path, link).ok_or_else(|| at_link(missing))?;
        let id = file.display().to_string();
        if !tests.iter().any(|test| test.id == id) {
            let linked = linked_case(&file).map_err(|problem| at_link(&problem))?;
            let name = Some(fold(&row.cells[0].text)).filter(|it| !it.is_empty()).unwrap_or_else(|| stem(&file));
            let mut test = case(&linked, &name, &format!(" of {link}"))?;
            if let Some(own) = base_of(&linked).filter(|own| base.get_or_insert_with(|| own.clone()) != own) {
                make_absolute(&mut test, &own);
            }
            tests.push(Test { id: id.clone(), ..test });
        }
        members.push(id);
    }
    with_suite(project(Dialect::Selenese, base, tests), name_of(page, path), members)
}

/// A project has one base URL, so a case with another one must name its pages in full.
fn make_absolute(test: &mut Test, base: &str) {
    for command in test.commands.iter_mut().filter(|it| it.command.starts_with("open") && !it.target.starts_with("${"))
    {
        if let Ok(url) = Url::parse(base).and_then(|base| base.join(&command.target)) {
            command.target = crate::base_url::with_variables(&url);
        }
    }
}

fn katalon_suite(page: &Page, path: &Path) -> Result<Project, String> {
    require_end(page, true, "")?;
    let mut tests = Vec::new();
    for (index, table) in page.tables.iter().enumerate() {
        let title = table.rows.iter().find(|row| row.is_heading).and_then(|row| row.cells.first());
        let (name, tags) = title.map(|cell| (fold(&cell.text), cell.tags.as_str())).unwrap_or_default();
        let tags = tags.split(',').map(fold).filter(|tag| !tag.is_empty()).collect();
        let commands = commands(table.rows.iter(), |cell| cell.markup.trim().to_owned(), "")?;
        tests.push(Test { id: format!("table {index} of {}", path.display()), name, commands, tags });
    }
    let members = tests.iter().map(|test| test.id.clone()).collect();
    with_suite(project(Dialect::Katalon, None, tests), name_of(page, path), members)
}

/// Both tools play a suite's cases in one browser, with the same variables.
fn with_suite(mut project: Project, name: String, mut members: Vec<String>) -> Result<Project, String> {
    for empty in project.tests.extract_if(.., |test| test.commands.is_empty()) {
        project.notices.push(format!("The test case \"{}\" has no commands, and is left out.", empty.name));
        members.retain(|id| *id != empty.id);
    }
    if project.tests.is_empty() {
        return Err("the suite has no test case with a command. Record one, and save the suite again.".to_owned());
    }
    let tests = members.into_iter().map(Into::into).collect();
    Ok(Project { suites: vec![Suite { name, persist_session: Some(true), tests }], ..project })
}

fn project(dialect: Dialect, base: Option<String>, tests: Vec<Test>) -> Project {
    Project { dialect, url: base.unwrap_or_else(|| first_origin(&tests)), tests, ..Project::default() }
}

fn base_of(page: &Page) -> Option<String> {
    page.base.as_ref().map(|base| base.trim().to_owned()).filter(|base| !base.is_empty())
}

/// The IDE gives a new file one of these titles, and does not change it when the file is saved.
fn name_of(page: &Page, path: &Path) -> String {
    let is_chosen = |title: &String| !["", "New Test", "Test Suite"].contains(&title.as_str());
    Some(fold(&page.title)).filter(is_chosen).unwrap_or_else(|| stem(path))
}

/// `of_file` follows each line number, to name a linked file.
fn case(page: &Page, name: &str, of_file: &str) -> Result<Test, String> {
    require_end(page, false, of_file)?;
    let commands = commands(rows(page), selenese_text, of_file)?;
    if commands.is_empty() && of_file.is_empty() {
        return Err("the test case has no commands. Record some, and save it again.".to_owned());
    }
    Ok(Test { name: name.to_owned(), commands, ..Test::default() })
}

/// HTML has no syntax errors, so a file that is cut short would otherwise lose its last checks unnoticed.
fn require_end(page: &Page, needs_last_tag: bool, of_file: &str) -> Result<(), String> {
    if page.tables.iter().all(|table| table.has_ended) && (page.has_ended || !needs_last_tag) {
        return Ok(());
    }
    let line = rows(page).last().map_or(1, |row| row.line);
    Err(format!(
        "the file ends too early, after line {line}{of_file}. Restore it from version control, or save it again."
    ))
}

fn commands<'a>(
    rows: impl Iterator<Item = &'a Row>,
    text_of: impl Fn(&Cell) -> String,
    of_file: &str,
) -> Result<Vec<Command>, String> {
    let mut commands = Vec::new();
    for row in rows.filter(|row| !row.is_heading) {
        let place = format!("line {}{of_file}", row.line);
        if row.is_garbled {
            return Err(format!("{place}: a `<` in this row is read as the start of a tag. Write it as `&lt;`."));
        }
        let [command, target, value] = [0, 1, 2].map(|at| row.cells.get(at).map(&text_of).unwrap_or_default());
        if row.cells.len() < 2 || command.is_empty() {
            continue;
        }
        // Katalon Recorder adds each edit of a target to its list. Once the target is not the recorded one, which is
        // the first, the others may be those of another element.
        let options: Vec<_> = row.cells[1].options.iter().flatten().map(|option| option.trim()).collect();
        let targets = Some(options).filter(|all| all.first() == Some(&target.as_str())).into();
        // A comment with tags is a disabled row, which may hold a password.
        let comment = row.comments.iter().filter(|it| !it.contains('<')).cloned().collect::<Vec<_>>().join("\n");
        commands.push(Command { command, target, value, targets, comment, place, ..Command::default() });
    }
    Ok(commands)
}

/// Selenese folds plain spaces, and writes those that count as `&nbsp;`. A cell of only that is empty.
fn selenese_text(cell: &Cell) -> String {
    let text = cell.text.trim_ascii().split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let inner = text.trim_matches('\u{a0}');
    let Some((before, after)) = text.split_once(inner).filter(|_| !inner.is_empty()) else { return String::new() };
    // The conversion trims its texts, so spaces at the ends are written as Selenese's variable for one.
    [before.replace('\u{a0}', "${space}"), inner.replace('\u{a0}', " "), after.replace('\u{a0}', "${space}")].concat()
}
