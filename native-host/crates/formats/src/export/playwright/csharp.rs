//! The syntax for Playwright exports in C#, for NUnit.

use super::language::{Call, Language, ResultType, Snippet, braces, capital, pascal};
use crate::export::output::quoted;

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

    fn phrase(&self, phrase: Snippet) -> &'static str {
        match phrase {
            Snippet::Declare => "var {0} = {1};",
            Snippet::Hoist => "private {2} {0} = null!;",
            Snippet::Print => "Console.WriteLine({0});",
            Snippet::AssertEqual => "Assert.That({0}, Is.EqualTo({1}));",
            Snippet::If => "if ({0})\n{",
            Snippet::ElseIf => "}\nelse if ({0})\n{",
            Snippet::Else => "}\nelse\n{",
            Snippet::While => "while ({0})\n{",
            Snippet::DoWhile => "do\n{",
            Snippet::Repeat => "for (var round{1} = 0; round{1} < {0}; round{1}++)\n{",
            Snippet::ForEach => "foreach (var item{2} in (IEnumerable<object>){1})\n{\n\t{0} = item{2};",
            Snippet::Listen => "var {4}Event = await {0}.RunAndWaitFor{2}Async(async () =>\n{\n\t{5}\n});",
            Snippet::Heard => "{0}Event",
            Snippet::Dismiss => "await {0}.AddLocatorHandlerAsync({1}, it => it.ClickAsync());",
            Snippet::AddHeader => {
                "await page.Context.RouteAsync({0}, it => it.FallbackAsync(new() { Headers = new Dictionary<string, string>(it.Request.Headers) { [{1}] = {2} } }));"
            }
            Snippet::OneTimeCode => "OneTimeCode({0})",
            Snippet::TextType => "string",
            Snippet::AnyType => "object",
            Snippet::PageType => "IPage",
            Snippet::ListType => "List<string>",
            Snippet::Point => "new() { X = {0}, Y = {1} }",
            Snippet::Size => "{0}, {1}",
            Snippet::Pattern => "new Regex({0})",
            Snippet::Environment => "FromEnvironment({0})",
            Snippet::File => "{1}",
            Snippet::Files => "new string[] { {0} }",
            Snippet::List => "new[] { {0} }",
            Snippet::Option => "new() { {1} = {2} }",
            Snippet::Options => "new SelectOptionValue[] { {1} }",
            Snippet::Trim => "({0}).Trim()",
            Snippet::Match => "Regex.Match({0}, {1}).Groups[{2}].Value",
            Snippet::AsText => "AsText({0})",
            Snippet::AsNumber => "int.Parse({0})",
            Snippet::ParseJson => "await page.EvaluateAsync<object>(\"(text) => JSON.parse(text)\", {0})",
            Snippet::Field => "((IDictionary<string, object>){0})[{1}]",
            Snippet::Item => "((IList<object>){0})[{1}]",
            Snippet::Length => "((IList<object>){0}).Count",
            Snippet::Message => "{0}[{1}]",
            Snippet::Random => "string.Concat(Enumerable.Range(0, 8).Select(_ => (char)Random.Shared.Next(97, 123)))",
            Snippet::Number => "Random.Shared.Next(100000, 1000000).ToString()",
            Snippet::Uuid => "Guid.NewGuid().ToString()",
            Snippet::Timestamp => "DateTimeOffset.UtcNow.ToUnixTimeMilliseconds().ToString()",
            Snippet::Today => "DateOnly.FromDateTime(DateTime.Now).AddDays({0}).ToString(\"O\")",
            Snippet::Appears => "await Appears({0}, {1})",
            Snippet::AnswerDialogs => "AnswerDialogs({0}, {1})",
            Snippet::FindTab => "await FindTab({0}, {1}, {2})",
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

    fn object(&self, class: &str, _: usize, fields: &[(&str, String)]) -> String {
        let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{} = {value}", capital(name))).collect();
        format!("new {class} {{ {} }}", fields.join(", "))
    }

    fn float(&self, number: f64) -> String {
        format!("{number}f")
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
    fn typed(&self, call: String, gives: ResultType) -> String {
        let kind = match gives {
            ResultType::Nothing => return call,
            ResultType::Text => "string",
            ResultType::Truth => "bool",
            ResultType::Anything => "object",
        };
        match call.rsplit_once(".EvaluateAsync(\"") {
            Some((on, rest)) => format!("{on}.EvaluateAsync<{kind}>(\"{rest}"),
            None => call,
        }
    }
}
