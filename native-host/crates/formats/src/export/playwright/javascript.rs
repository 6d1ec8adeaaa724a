//! The syntax for Playwright exports in TypeScript and JavaScript, for Playwright Test.

use super::language::{Call, Language, Part, ResultType, Snippet, braces, concatenate};
use crate::export::output::quoted;

pub struct JavaScript {
    pub is_typed: bool,
}

impl Language for JavaScript {
    fn template(&self) -> &'static str {
        include_str!("templates/javascript.jinja")
    }

    fn file_name(&self, words: &[String]) -> String {
        format!("{}.spec.{}", words.join("-"), if self.is_typed { "ts" } else { "js" })
    }

    fn indent(&self) -> (&'static str, usize) {
        ("  ", 1)
    }

    fn phrase(&self, phrase: Snippet) -> &'static str {
        match phrase {
            Snippet::Declare => "const {0} = {1};",
            Snippet::Hoist => {
                if self.is_typed {
                    "let {0}!: {2};"
                } else {
                    "let {0};"
                }
            }
            Snippet::Print => "console.log({0});",
            Snippet::AssertEqual => "expect({0}).toBe({1});",
            Snippet::Repeat => "for (let round{1} = 0; round{1} < {0}; round{1}++) {",
            Snippet::ForEach => "for ({0} of {1}) {",
            Snippet::Listen => "const {4}Promise = {0}.waitForEvent(\"{1}\");\n{5}",
            Snippet::Heard => "(await {0}Promise)",
            Snippet::OnceDialog => "{0}.once(\"dialog\", (dialog) => {1});",
            Snippet::Dismiss => "await {0}.addLocatorHandler({1}, (it) => it.click());",
            Snippet::AddHeader => {
                "await page.context().route({0}, (route) => route.fallback({ headers: { ...route.request().headers(), {1}: {2} } }));"
            }
            Snippet::OneTimeCode => "oneTimeCode({0})",
            Snippet::TextType => "string",
            Snippet::AnyType => "any",
            Snippet::PageType => "Page",
            Snippet::ListType => "string[]",
            Snippet::Point => "{ x: {0}, y: {1} }",
            Snippet::Size => "{ width: {0}, height: {1} }",
            Snippet::Pattern => "new RegExp({0})",
            Snippet::Environment => "fromEnvironment({0})",
            Snippet::File => "path.join(path.dirname(test.info().file), {0})",
            Snippet::Files => "[{0}]",
            Snippet::List => "[{0}]",
            Snippet::Option => "{ {0}: {2} }",
            Snippet::Options => "[{1}]",
            Snippet::Trim => "({0}).trim()",
            Snippet::Match => "({0}).match({1})?.[{2}] ?? \"\"",
            Snippet::AsText => "asText({0})",
            Snippet::AsNumber => "Number({0})",
            Snippet::ParseJson => "JSON.parse({0})",
            Snippet::Field => "{0}[{1}]",
            Snippet::Item => "{0}[{1}]",
            Snippet::Length => "{0}.length",
            Snippet::Message => "{0}[{1}]",
            Snippet::Random => "Array.from({ length: 8 }, () => String.fromCharCode(randomInt(97, 123))).join(\"\")",
            Snippet::Number => "String(randomInt(100000, 1000000))",
            Snippet::Uuid => "randomUUID()",
            Snippet::Timestamp => "String(Date.now())",
            Snippet::Today => "new Date(Date.now() + {0} * 86400000).toLocaleDateString(\"sv\")",
            Snippet::Appears => "await appears({0}, {1})",
            Snippet::AnswerDialogs => "answerDialogs({0}, [{1}])",
            Snippet::FindTab => "await findTab({0}, {1}, {2})",
            _ => braces(phrase),
        }
    }

    fn call(&self, on: &str, Call { method, mut arguments, options, is_async, .. }: Call) -> String {
        let options: Vec<_> = options.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        arguments.extend((!options.is_empty()).then(|| format!("{{ {} }}", options.join(", "))));
        format!("{}{on}.{method}({})", if is_async { "await " } else { "" }, arguments.join(", "))
    }

    fn member(&self, on: &str, name: &str) -> String {
        format!("{on}.{name}{}", if ["mouse", "keyboard"].contains(&name) { "" } else { "()" })
    }

    fn choice(&self, _: &str, value: &str) -> String {
        quoted(value)
    }

    fn expect(&self, subject: &str, not: bool, is_soft: bool, call: Call) -> String {
        self.call(
            &format!("expect{}({subject}){}", if is_soft { ".soft" } else { "" }, if not { ".not" } else { "" }),
            call,
        )
    }

    /// Passes the script as a string, so that a flow's code can run only in the page and never in the test process.
    fn script(&self, function: &str, variables: &[(String, String)]) -> Vec<String> {
        let pairs =
            variables.iter().map(|(key, value)| if key == value { key.clone() } else { format!("{key}: {value}") });
        let values = pairs.reduce(|all, pair| format!("{all}, {pair}")).map(|pairs| format!(", {{ {pairs} }}"));
        vec![format!("inPage({}{})", quoted(&function.replacen("(_, ", "(", 1)), values.unwrap_or_default())]
    }

    fn object(&self, _: &str, _: usize, fields: &[(&str, String)]) -> String {
        format!(
            "{{ {} }}",
            fields.iter().map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(", ")
        )
    }

    fn text(&self, parts: &[Part]) -> String {
        let each = parts.iter().map(|part| match part {
            Part::Text(text) => {
                let text = quoted(text);
                text[1..text.len() - 1].replace("\\\"", "\"").replace('`', "\\`").replace("${", "\\${")
            }
            Part::Code(code) => format!("${{{code}}}"),
        });
        if parts.len() < 2 { concatenate(parts) } else { format!("`{}`", each.collect::<String>()) }
    }

    fn function(&self, code: &str) -> String {
        if self.is_typed { code.replacen("(element", "(element: any", 1) } else { code.to_owned() }
    }

    fn typed(&self, call: String, gives: ResultType) -> String {
        let is_loose = self.is_typed && gives == ResultType::Anything;
        if is_loose { format!("({call}) as any") } else { call }
    }

    fn is_playwright_test(&self) -> bool {
        true
    }
}
