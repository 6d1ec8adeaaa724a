//! What differs between the languages. Each says it in a file of its own.

use surefoot_core::words::identifier_words;

use super::super::quoted;

/// A piece of code, whose `{0}`, `{1}` and so on are filled in. A statement may have several lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phrase {
    // Statements. `Declare` and `Hoist` take a name, a value and a type.
    Do,
    Comment,
    Declare,
    Hoist,
    Assign,
    Print,
    /// The actual value, and the expected one.
    AssertEqual,
    If,
    ElseIf,
    Else,
    While,
    DoWhile,
    /// Ends a `DoWhile`, with its condition.
    Until,
    /// A count, and how deep the loop is.
    Repeat,
    /// A variable, a list, and how deep the loop is.
    ForEach,
    End,
    /// For a block without a statement.
    Nothing,
    /// What is listened to, the event in camel, Pascal and snake case, a name for it, and the steps that cause it.
    Listen,
    /// That event, by the name.
    Heard,
    /// A page, and the answer as a call on `dialog`.
    OnceDialog,
    /// A page, and the element to click.
    Dismiss,
    // Values.
    True,
    False,
    TextType,
    AnyType,
    PageType,
    ListType,
    Point,
    Size,
    Pattern,
    Environment,
    File,
    Files,
    List,
    /// Its key in camel and in Pascal case, and its value.
    Option,
    /// Their key, and the options.
    Options,
    Trim,
    /// Text, a pattern, and the number of a group.
    Match,
    AsText,
    AsNumber,
    ParseJson,
    Field,
    Item,
    Length,
    /// An item of a list of texts.
    Message,
    Random,
    Number,
    Uuid,
    Timestamp,
    Today,
    // Calls of the helpers in the language's template.
    Appears,
    AnswerDialogs,
    FindTab,
}

pub struct Call<'a> {
    /// The Playwright class of what it is called on.
    pub class: &'a str,
    /// As JavaScript names it, like the options.
    pub method: &'a str,
    pub arguments: Vec<String>,
    pub options: Vec<(&'a str, String)>,
    pub is_async: bool,
}

pub enum Part {
    Text(String),
    Code(String),
}

/// What a script's value is taken as.
#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    Nothing,
    Text,
    Truth,
    Anything,
}

pub trait Language: Sync {
    fn template(&self) -> &'static str;
    /// `words` are those of the flow's name.
    fn file_name(&self, words: &[String]) -> String;
    /// One level, and how many of them the test's statements have.
    fn indent(&self) -> (&'static str, usize);
    fn phrase(&self, phrase: Phrase) -> &'static str;
    fn call(&self, on: &str, call: Call) -> String;
    /// What some languages have as a property and others as a method, such as `mouse` and `first`.
    fn member(&self, on: &str, name: &str) -> String;
    /// A value of one of Playwright's enums, as JavaScript writes it.
    fn choice(&self, kind: &str, value: &str) -> String;
    fn expect(&self, subject: &str, not: bool, is_soft: bool, call: Call) -> String;
    /// The arguments that make `evaluate` run a flow's own script, with variables by their keys.
    fn script(&self, function: &str, variables: &[(String, String)]) -> Vec<String>;

    fn identifier(&self, words: &[String]) -> String {
        camel(words)
    }

    fn text(&self, parts: &[Part]) -> String {
        concatenate(parts)
    }

    /// A function of our own, to run in the page.
    fn function(&self, code: &str) -> String {
        quoted(code)
    }

    /// Gives a call of `evaluate` the type of its value.
    fn typed(&self, call: String, _: Gives) -> String {
        call
    }

    /// Only Playwright Test has soft assertions, and compares screenshots.
    fn is_playwright_test(&self) -> bool {
        false
    }
}

pub fn concatenate(parts: &[Part]) -> String {
    let each = parts.iter().map(|part| match part {
        Part::Text(text) => quoted(text),
        Part::Code(code) => code.clone(),
    });
    each.reduce(|all, part| format!("{all} + {part}")).unwrap_or_else(|| quoted(""))
}

/// In lower case, and only what any language takes in a name.
pub fn words_of(name: &str) -> Vec<String> {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
    let mut words = Vec::new();
    for word in plain.split_whitespace() {
        let has_digits = word.contains(|c: char| c.is_ascii_digit());
        words.extend(if has_digits { vec![word.to_owned()] } else { identifier_words(word) });
    }
    words.iter().map(|word| word.to_lowercase()).collect()
}

pub fn capital(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

pub fn pascal(words: &[String]) -> String {
    words.iter().map(|word| capital(word)).collect()
}

pub fn camel(words: &[String]) -> String {
    words.split_first().map(|(first, rest)| first.clone() + &pascal(rest)).unwrap_or_default()
}

/// A name of Playwright's in snake case.
pub fn snake(name: &str) -> String {
    let name = name.replace("URL", "Url").replace("JSP", "JsP");
    name.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

/// What JavaScript, Java and C# write alike.
pub fn braces(phrase: Phrase) -> &'static str {
    match phrase {
        Phrase::Do => "{0};",
        Phrase::Comment => "// {0}",
        Phrase::Assign => "{0} = {1};",
        Phrase::If => "if ({0}) {",
        Phrase::ElseIf => "} else if ({0}) {",
        Phrase::Else => "} else {",
        Phrase::While => "while ({0}) {",
        Phrase::DoWhile => "do {",
        Phrase::Until => "} while ({0});",
        Phrase::End => "}",
        Phrase::True => "true",
        Phrase::False => "false",
        _ => "",
    }
}
