//! The syntax for Playwright exports in C#, for NUnit.

use super::super::quoted;
use super::language::{Call, Gives, Language, Phrase, braces, capital, pascal};

pub struct CSharp;

impl Language for CSharp {
    fn template(&self) -> &'static str {
        include_str!("templates/csharp.jinja")
    }

    fn file_name(&self, words: &[String]) -> String {
        format!("{}Test.cs", pascal(words))
    }

    fn indent(&self) -> (&'static str, usize) {
        ("    ", 2)
    }

    fn phrase(&self, phrase: Phrase) -> &'static str {
        match phrase {
            Phrase::Declare => "var {0} = {1};",
            Phrase::Hoist => "private {2} {0} = null!;",
            Phrase::Print => "Console.WriteLine({0});",
            Phrase::AssertEqual => "Assert.That({0}, Is.EqualTo({1}));",
            Phrase::If => "if ({0})\n{",
            Phrase::ElseIf => "}\nelse if ({0})\n{",
            Phrase::Else => "}\nelse\n{",
            Phrase::While => "while ({0})\n{",
            Phrase::DoWhile => "do\n{",
            Phrase::Repeat => "for (var round{1} = 0; round{1} < {0}; round{1}++)\n{",
            Phrase::ForEach => "foreach (var item{2} in (IEnumerable<object>){1})\n{\n\t{0} = item{2};",
            Phrase::Listen => "var {4}Event = await {0}.RunAndWaitFor{2}Async(async () =>\n{\n\t{5}\n});",
            Phrase::Heard => "{0}Event",
            Phrase::Dismiss => "await {0}.AddLocatorHandlerAsync({1}, it => it.ClickAsync());",
            Phrase::TextType => "string",
            Phrase::AnyType => "object",
            Phrase::PageType => "IPage",
            Phrase::ListType => "List<string>",
            Phrase::Point => "new() { X = {0}, Y = {1} }",
            Phrase::Size => "{0}, {1}",
            Phrase::Pattern => "new Regex({0})",
            Phrase::Environment => "FromEnvironment({0})",
            Phrase::File => "{1}",
            Phrase::Files => "new string[] { {0} }",
            Phrase::List => "new[] { {0} }",
            Phrase::Option => "new() { {1} = {2} }",
            Phrase::Options => "new SelectOptionValue[] { {1} }",
            Phrase::Trim => "({0}).Trim()",
            Phrase::Match => "Regex.Match({0}, {1}).Groups[{2}].Value",
            Phrase::AsText => "AsText({0})",
            Phrase::AsNumber => "int.Parse({0})",
            Phrase::ParseJson => "await page.EvaluateAsync<object>(\"(text) => JSON.parse(text)\", {0})",
            Phrase::Field => "((IDictionary<string, object>){0})[{1}]",
            Phrase::Item => "((IList<object>){0})[{1}]",
            Phrase::Length => "((IList<object>){0}).Count",
            Phrase::Message => "{0}[{1}]",
            Phrase::Random => "string.Concat(Enumerable.Range(0, 8).Select(_ => (char)Random.Shared.Next(97, 123)))",
            Phrase::Number => "Random.Shared.Next(100000, 1000000).ToString()",
            Phrase::Uuid => "Guid.NewGuid().ToString()",
            Phrase::Timestamp => "DateTimeOffset.UtcNow.ToUnixTimeMilliseconds().ToString()",
            Phrase::Today => "DateOnly.FromDateTime(DateTime.Now).AddDays({0}).ToString(\"O\")",
            Phrase::Appears => "await Appears({0}, {1})",
            Phrase::AnswerDialogs => "AnswerDialogs({0}, {1})",
            Phrase::FindTab => "await FindTab({0}, {1}, {2})",
            _ => braces(phrase),
        }
    }

    fn call(&self, on: &str, Call { method, mut arguments, options, is_async, .. }: Call) -> String {
        let method = if method == "dblclick" { "DblClick".to_owned() } else { capital(method) };
        let options: Vec<_> = options.iter().map(|(name, value)| format!("{} = {value}", capital(name))).collect();
        arguments.extend((!options.is_empty()).then(|| format!("new() {{ {} }}", options.join(", "))));
        let arguments = arguments.join(", ");
        if is_async { format!("await {on}.{method}Async({arguments})") } else { format!("{on}.{method}({arguments})") }
    }

    fn member(&self, on: &str, name: &str) -> String {
        format!("{on}.{}", capital(name))
    }

    fn choice(&self, kind: &str, value: &str) -> String {
        format!("{kind}.{}", capital(value))
    }

    fn expect(&self, subject: &str, not: bool, _: bool, call: Call) -> String {
        self.call(&format!("Expect({subject}){}", if not { ".Not" } else { "" }), call)
    }

    fn script(&self, function: &str, variables: &[(String, String)]) -> Vec<String> {
        let pairs =
            variables.iter().map(|(key, value)| if key == value { key.clone() } else { format!("{key} = {value}") });
        let values = pairs.reduce(|all, pair| format!("{all}, {pair}")).map(|pairs| format!("new {{ {pairs} }}"));
        [quoted(function)].into_iter().chain(values).collect()
    }

    /// Adds the type argument to the last `EvaluateAsync("`, which comes after any locator and just before the script.
    fn typed(&self, call: String, gives: Gives) -> String {
        let kind = match gives {
            Gives::Nothing => return call,
            Gives::Text => "string",
            Gives::Truth => "bool",
            Gives::Anything => "object",
        };
        match call.rsplit_once(".EvaluateAsync(\"") {
            Some((on, rest)) => format!("{on}.EvaluateAsync<{kind}>(\"{rest}"),
            None => call,
        }
    }
}
