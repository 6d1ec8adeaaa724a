//! The `Language` trait, which covers what differs between the export languages, and helpers that they share.

use surefoot_core::words::identifier_words;

use crate::export::output::quoted;

/// Names a code template that each language supplies, with placeholders `{0}`, `{1}` and so on. A statement's template
/// may have several lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Snippet {
    // Statements. `Declare` and `Hoist` take a name, a value and a type.
    Do,
    Comment,
    Declare,
    Hoist,
    Assign,
    Print,
    /// Takes the actual value and the expected value.
    AssertEqual,
    If,
    ElseIf,
    Else,
    While,
    DoWhile,
    /// Ends a `DoWhile`, with its condition.
    Until,
    /// Takes a count and the loop's nesting depth.
    Repeat,
    /// Takes a variable, a list and the loop's nesting depth.
    ForEach,
    End,
    /// The body of an empty block, such as Python's `pass`.
    Nothing,
    /// Waits for an event. Takes the event's source, the event in lower, Pascal and snake case, a variable name, and
    /// the code that causes the event.
    Listen,
    /// The value of the event that `Listen` caught. Takes the same variable name.
    Heard,
    /// Answers the next dialog. Takes a page, and the answer as a call on `dialog`.
    OnceDialog,
    /// Registers a dismissal rule. Takes a page and the element to click.
    Dismiss,
    /// Adds a header to some requests. Takes their pattern, its name and its value.
    AddHeader,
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
    /// One option to select. Takes its key (such as `label`) in camel case and in Pascal case, and its value.
    Option,
    /// A list of options to select. Takes their key and the options.
    Options,
    Trim,
    /// A regular expression match. Takes the text, the pattern and the number of a group.
    Match,
    AsText,
    AsNumber,
    ParseJson,
    Field,
    Item,
    Length,
    /// One dialog's message. Takes the list of messages and an index.
    Message,
    Random,
    Number,
    Uuid,
    Timestamp,
    Today,
    // Calls of the helpers in the language's template.
    Appears,
    /// Takes a secret, which may be a code or an `otpauth://` address.
    OneTimeCode,
    AnswerDialogs,
    FindTab,
}

pub struct Call<'a> {
    /// The Playwright class of the receiver, such as `Page`.
    pub class: &'a str,
    /// The method's name in JavaScript. The options use their JavaScript names too.
    pub method: &'a str,
    pub arguments: Vec<String>,
    pub options: Vec<(&'a str, String)>,
    pub is_async: bool,
}

pub enum Part {
    Text(String),
    Code(String),
}

/// The type that a script's result is used as.
#[derive(Clone, Copy, PartialEq)]
pub enum ResultType {
    Nothing,
    Text,
    Truth,
    Anything,
}

pub trait Language: Sync {
    fn template(&self) -> &'static str;
    /// Returns the test's file name, given the words of the flow's name.
    fn file_name(&self, words: &[String]) -> String;
    /// Returns one level of indentation, and the number of levels at which the test's statements start.
    fn indent(&self) -> (&'static str, usize);
    fn phrase(&self, phrase: Snippet) -> &'static str;
    fn call(&self, on: &str, call: Call) -> String;
    /// Accesses a member that is a property in some languages and a method in others, such as `mouse` or `first`.
    fn member(&self, on: &str, name: &str) -> String;
    /// Returns the code for a value of the Playwright enum `kind`. `value` is spelt as in JavaScript.
    fn choice(&self, kind: &str, value: &str) -> String;
    fn expect(&self, subject: &str, not: bool, is_soft: bool, call: Call) -> String;
    /// Returns the arguments that make `evaluate` run a flow's script. `variables` holds pairs of key and expression.
    fn script(&self, function: &str, variables: &[(String, String)]) -> Vec<String>;

    /// Returns a value of the Playwright class `class`, whose constructor in Java takes the first `required` fields.
    fn object(&self, class: &str, required: usize, fields: &[(&str, String)]) -> String;

    fn float(&self, number: f64) -> String {
        number.to_string()
    }

    fn identifier(&self, words: &[String]) -> String {
        camel(words)
    }

    fn text(&self, parts: &[Part]) -> String {
        concatenate(parts)
    }

    /// Returns the code that passes a JavaScript function to the page. It is for the exporter's own functions only.
    fn function(&self, code: &str) -> String {
        quoted(code)
    }

    /// Adds the cast or type argument that an `evaluate` call needs for its result.
    fn typed(&self, call: String, _: ResultType) -> String {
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

/// Splits a name into lower-case ASCII words, which are valid in an identifier in every target language.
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

/// Converts a Playwright name to snake case: `toHaveURL` becomes `to_have_url`.
pub fn snake(name: &str) -> String {
    let name = name.replace("URL", "Url").replace("HTTPS", "Https").replace("JSP", "JsP");
    name.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

/// The templates that JavaScript, Java and C# have in common.
pub fn braces(phrase: Snippet) -> &'static str {
    match phrase {
        Snippet::Do => "{0};",
        Snippet::Comment => "// {0}",
        Snippet::Assign => "{0} = {1};",
        Snippet::If => "if ({0}) {",
        Snippet::ElseIf => "} else if ({0}) {",
        Snippet::Else => "} else {",
        Snippet::While => "while ({0}) {",
        Snippet::DoWhile => "do {",
        Snippet::Until => "} while ({0});",
        Snippet::End => "}",
        Snippet::True => "true",
        Snippet::False => "false",
        _ => "",
    }
}
