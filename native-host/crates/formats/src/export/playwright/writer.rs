//! Collects the lines of an exported test, and allocates the identifiers in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use surefoot_core::words::fold;

use super::super::flatten::Flat;
use super::language::{Call, Language, Snippet, words_of};

/// The keywords of all the languages, and the names that the templates use.
const RESERVED: &str = "abstract and any appears arguments as assert async await base bool boolean break byte case catch \
    char checked class const continue datetime debugger decimal def default del delegate delete dialog do double elif \
    else enum eval event except expect explicit export extends extern false final finally fixed float for foreach from \
    function global goto if implements implicit import in instanceof int interface internal is it json lambda len let \
    lock long namespace native new nonlocal not null object operator or os out override package page params pass path \
    playwright print private process protected public pytest raise random range re readonly ref return sbyte sealed \
    short sizeof stackalloc static str strictfp string struct super switch synchronized test this throw throws time \
    transient true try typeof uint ulong unchecked undefined unsafe ushort using uuid var virtual void volatile while \
    with yield console astext inpage findtab answerdialogs fromenvironment onetimecode route";

pub type Options<'a> = Vec<(&'a str, String)>;

pub struct Writer<'a> {
    pub language: &'a dyn Language,
    pub flat: &'a Flat<'a>,
    /// The folder that the exported file will be written to.
    pub folder: &'a Path,
    pub lines: Vec<String>,
    pub depth: usize,
    /// The declarations that go before the test's statements.
    pub hoisted: Vec<String>,
    /// What the template must import or define.
    pub uses: BTreeSet<String>,
    pub notices: BTreeSet<String>,
    pub variables: BTreeMap<String, Variable>,
    /// Maps each tab's name in the flow to its variable in the code.
    pub tabs: BTreeMap<String, String>,
    /// The element path of the rich text editor that was last typed into. Its caret is already at the end.
    pub editor: Option<String>,
    taken: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// Whether the variable always holds a string. Otherwise it may hold any JSON value.
    pub is_text: bool,
    /// Whether it is declared before the test's statements, because it is assigned more than once or inside a block.
    pub is_hoisted: bool,
}

impl<'a> Writer<'a> {
    pub fn new(language: &'a dyn Language, flat: &'a Flat<'a>, folder: &'a Path) -> Writer<'a> {
        let (lines, depth, hoisted, uses, notices, variables, tabs, editor, taken) = Default::default();
        Writer { language, flat, folder, lines, depth, hoisted, uses, notices, variables, tabs, editor, taken }
    }

    /// Returns an identifier based on `wanted` that is neither reserved nor already in use.
    pub fn new_name(&mut self, wanted: &str) -> String {
        let mut words = words_of(wanted);
        if words.first().is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
            words.insert(0, "value".to_owned());
        }
        let joined = words.concat();
        let is_a_counter =
            ["round", "item"].contains(&joined.trim_end_matches(|c: char| c.is_ascii_digit())) && joined.len() > 4;
        if RESERVED.split(' ').any(|word| word == joined) || is_a_counter {
            words.push("value".to_owned());
        }
        let name = self.language.identifier(&words);
        let mut numbered = (1..).map(|number| if number == 1 { name.clone() } else { format!("{name}_{number}") });
        numbered.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    /// Fills in a phrase's template. This takes a single pass, so a `{0}` inside a value is left as it is.
    pub fn phrase(&mut self, phrase: Snippet, values: &[&str]) -> String {
        self.uses.insert(format!("{phrase:?}"));
        let mut pieces = self.language.phrase(phrase).split('{');
        let mut code = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece
                .split_once('}')
                .and_then(|(index, rest)| Some((values.get(index.parse::<usize>().ok()?)?, rest)))
            {
                Some((value, rest)) => {
                    let line = code.rsplit('\n').next().unwrap_or_default();
                    let indent = format!("\n{}", "\t".repeat(line.len() - line.trim_start_matches('\t').len()));
                    code.extend([value.replace('\n', &indent).as_str(), rest]);
                }
                None => code.extend(["{", piece]),
            }
        }
        code
    }

    /// Writes a statement. A tab at the start of a line stands for one more level.
    pub fn write_statement(&mut self, phrase: Snippet, values: &[&str]) {
        let indent = "\t".repeat(self.depth);
        let code = self.phrase(phrase, values);
        self.lines.extend(code.lines().map(|line| format!("{indent}{line}")));
    }

    pub fn comment(&mut self, text: &str) {
        // Java reads `\u000a` as a line break even in a comment.
        let line = fold(&text.replace(char::is_control, " ")).replace("\\u", "\\ u");
        self.write_statement(Snippet::Comment, &[line.trim_end_matches('\\')]);
    }

    /// Returns the code for a call that is not awaited, such as one that builds a locator.
    pub fn narrow(&self, on: &str, class: &str, method: &str, arguments: Vec<String>, options: Options) -> String {
        self.language.call(on, Call { class, method, arguments, options, is_async: false })
    }

    pub fn call(&self, on: &str, class: &str, method: &str, arguments: Vec<String>, options: Options) -> String {
        self.language.call(on, Call { class, method, arguments, options, is_async: true })
    }

    /// Writes a call as a statement.
    pub fn run(&mut self, on: &str, class: &str, method: &str, arguments: Vec<String>, options: Options) {
        let call = self.call(on, class, method, arguments, options);
        self.write_statement(Snippet::Do, &[&call]);
    }

    pub fn bool_literal(&mut self, value: bool) -> String {
        self.phrase(if value { Snippet::True } else { Snippet::False }, &[])
    }

    /// Writes an assignment, which also declares the variable unless it is hoisted.
    pub fn assign(&mut self, name: &str, value: &str, kind: Snippet, is_hoisted: bool) {
        let kind = self.phrase(kind, &[]);
        self.write_statement(if is_hoisted { Snippet::Assign } else { Snippet::Declare }, &[name, value, &kind]);
    }

    pub fn hoist(&mut self, name: &str, kind: Snippet) {
        self.uses.extend((kind == Snippet::PageType).then(|| "HoistedPage".to_owned()));
        let kind = self.phrase(kind, &[]);
        let line = self.phrase(Snippet::Hoist, &[name, "", &kind]);
        self.hoisted.extend(Some(line).filter(|line| !line.is_empty()));
    }

    /// Ends the block whose body began at line `start`. A body without statements gets a placeholder, such as `pass`.
    pub fn end_block(&mut self, start: usize) {
        let comment = self.language.phrase(Snippet::Comment).trim_end_matches("{0}");
        if self.lines[start..].iter().all(|line| line.trim_start().starts_with(comment.trim())) {
            self.write_statement(Snippet::Nothing, &[]);
        }
        self.depth = self.depth.saturating_sub(1);
    }
}
