//! The syntax for Playwright exports in Java, for JUnit 5.

use super::language::{Call, Language, ResultType, Snippet, braces, capital, pascal};
use crate::export::output::quoted;

pub struct Java;

impl Language for Java {
    fn template(&self) -> &'static str {
        include_str!("templates/java.jinja")
    }

    fn file_name(&self, words: &[String]) -> String {
        format!("{}Test.java", pascal(words))
    }

    fn indent(&self) -> (&'static str, usize) {
        ("    ", 2)
    }

    fn phrase(&self, phrase: Snippet) -> &'static str {
        match phrase {
            Snippet::Declare => "{2} {0} = {1};",
            Snippet::Hoist => "private {2} {0};",
            Snippet::Print => "System.out.println({0});",
            Snippet::AssertEqual => "assertEquals({1}, {0});",
            Snippet::Repeat => "for (int round{1} = 0; round{1} < {0}; round{1}++) {",
            Snippet::ForEach => "for (Object item{2} : (List<?>) {1}) {\n\t{0} = item{2};",
            Snippet::Listen => "{2} {4}Event = {0}.waitFor{2}(() -> {\n\t{5}\n});",
            Snippet::Heard => "{0}Event",
            Snippet::OnceDialog => "{0}.onceDialog(dialog -> {1});",
            Snippet::Dismiss => "{0}.addLocatorHandler({1}, Locator::click);",
            Snippet::AddHeader => {
                "page.context().route({0}, route -> {\n\tMap<String, String> $headers = new HashMap<>(route.request().headers());\n\
                \t$headers.put({1}, {2});\n\troute.fallback(new Route.FallbackOptions().setHeaders($headers));\n});"
            }
            Snippet::OneTimeCode => "oneTimeCode({0})",
            Snippet::TextType => "String",
            Snippet::AnyType => "Object",
            Snippet::PageType => "Page",
            Snippet::ListType => "List<String>",
            Snippet::Point => "new Position({0}, {1})",
            Snippet::Size => "{0}, {1}",
            Snippet::Pattern => "Pattern.compile({0})",
            Snippet::Environment => "fromEnvironment({0})",
            Snippet::File => "Paths.get({1})",
            Snippet::Files => "new Path[] {{0}}",
            Snippet::List => "List.of({0})",
            Snippet::Option => "new SelectOption().set{1}({2})",
            Snippet::Options => "new SelectOption[] {{1}}",
            Snippet::Trim => "({0}).trim()",
            Snippet::Match => "Pattern.compile({1}).matcher({0}).results().findFirst().orElseThrow().group({2})",
            Snippet::AsText => "asText({0})",
            Snippet::AsNumber => "Integer.parseInt({0})",
            Snippet::ParseJson => "page.evaluate(\"(text) => JSON.parse(text)\", {0})",
            Snippet::Field => "((Map<?, ?>) {0}).get({1})",
            Snippet::Item => "((List<?>) {0}).get({1})",
            Snippet::Length => "lengthOf({0})",
            Snippet::Message => "{0}.get({1})",
            Snippet::Random => {
                "new Random().ints(8, 97, 123).mapToObj(Character::toString).reduce(\"\", String::concat)"
            }
            Snippet::Number => "String.valueOf(100000 + new Random().nextInt(900000))",
            Snippet::Uuid => "UUID.randomUUID().toString()",
            Snippet::Timestamp => "String.valueOf(System.currentTimeMillis())",
            Snippet::Today => "LocalDate.now().plusDays({0}).toString()",
            Snippet::Appears => "appears({0}, {1})",
            Snippet::AnswerDialogs => "answerDialogs({0}, {1})",
            Snippet::FindTab => "findTab({0}, {1}, {2})",
            _ => braces(phrase),
        }
    }

    fn call(&self, on: &str, Call { class, method, mut arguments, options, .. }: Call) -> String {
        let method = if method == "goto" { "navigate" } else { method };
        let setters: String = options.iter().map(|(name, value)| format!(".set{}({value})", capital(name))).collect();
        arguments.extend((!options.is_empty()).then(|| format!("new {class}.{}Options(){setters}", capital(method))));
        format!("{on}.{method}({})", arguments.join(", "))
    }

    fn object(&self, class: &str, required: usize, fields: &[(&str, String)]) -> String {
        let arguments: Vec<_> = fields[..required].iter().map(|(_, value)| value.as_str()).collect();
        let setters: String =
            fields[required..].iter().map(|(name, value)| format!(".set{}({value})", capital(name))).collect();
        format!("new {class}({}){setters}", arguments.join(", "))
    }

    fn member(&self, on: &str, name: &str) -> String {
        format!("{on}.{name}()")
    }

    fn choice(&self, kind: &str, value: &str) -> String {
        format!("{kind}.{}", value.to_uppercase())
    }

    fn expect(&self, subject: &str, not: bool, _: bool, call: Call) -> String {
        let method = call.method.replace("toHave", "has").replace("toContain", "contains").replace("toBe", "is");
        let class = format!("{}Assertions", call.class);
        self.call(
            &format!("assertThat({subject}){}", if not { ".not()" } else { "" }),
            Call { class: &class, method: &method, ..call },
        )
    }

    fn script(&self, function: &str, variables: &[(String, String)]) -> Vec<String> {
        let pairs: Vec<_> = variables.iter().map(|(key, value)| format!("{}, {value}", quoted(key))).collect();
        [quoted(function)]
            .into_iter()
            .chain((!pairs.is_empty()).then(|| format!("namedValues({})", pairs.join(", "))))
            .collect()
    }

    fn typed(&self, call: String, gives: ResultType) -> String {
        match gives {
            ResultType::Text => format!("(String) {call}"),
            ResultType::Truth => format!("(Boolean) {call}"),
            ResultType::Nothing | ResultType::Anything => call,
        }
    }
}
