//! The syntax for Playwright exports in Java, for JUnit 5.

use super::super::quoted;
use super::language::{Call, Gives, Language, Phrase, braces, capital, pascal};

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

    fn phrase(&self, phrase: Phrase) -> &'static str {
        match phrase {
            Phrase::Declare => "{2} {0} = {1};",
            Phrase::Hoist => "private {2} {0};",
            Phrase::Print => "System.out.println({0});",
            Phrase::AssertEqual => "assertEquals({1}, {0});",
            Phrase::Repeat => "for (int round{1} = 0; round{1} < {0}; round{1}++) {",
            Phrase::ForEach => "for (Object item{2} : (List<?>) {1}) {\n\t{0} = item{2};",
            Phrase::Listen => "{2} {4}Event = {0}.waitFor{2}(() -> {\n\t{5}\n});",
            Phrase::Heard => "{0}Event",
            Phrase::OnceDialog => "{0}.onceDialog(dialog -> {1});",
            Phrase::Dismiss => "{0}.addLocatorHandler({1}, Locator::click);",
            Phrase::TextType => "String",
            Phrase::AnyType => "Object",
            Phrase::PageType => "Page",
            Phrase::ListType => "List<String>",
            Phrase::Point => "new Position({0}, {1})",
            Phrase::Size => "{0}, {1}",
            Phrase::Pattern => "Pattern.compile({0})",
            Phrase::Environment => "fromEnvironment({0})",
            Phrase::File => "Paths.get({1})",
            Phrase::Files => "new Path[] {{0}}",
            Phrase::List => "List.of({0})",
            Phrase::Option => "new SelectOption().set{1}({2})",
            Phrase::Options => "new SelectOption[] {{1}}",
            Phrase::Trim => "({0}).trim()",
            Phrase::Match => "Pattern.compile({1}).matcher({0}).results().findFirst().orElseThrow().group({2})",
            Phrase::AsText => "asText({0})",
            Phrase::AsNumber => "Integer.parseInt({0})",
            Phrase::ParseJson => "page.evaluate(\"(text) => JSON.parse(text)\", {0})",
            Phrase::Field => "((Map<?, ?>) {0}).get({1})",
            Phrase::Item => "((List<?>) {0}).get({1})",
            Phrase::Length => "((List<?>) {0}).size()",
            Phrase::Message => "{0}.get({1})",
            Phrase::Random => {
                "new Random().ints(8, 97, 123).mapToObj(Character::toString).reduce(\"\", String::concat)"
            }
            Phrase::Number => "String.valueOf(100000 + new Random().nextInt(900000))",
            Phrase::Uuid => "UUID.randomUUID().toString()",
            Phrase::Timestamp => "String.valueOf(System.currentTimeMillis())",
            Phrase::Today => "LocalDate.now().plusDays({0}).toString()",
            Phrase::Appears => "appears({0}, {1})",
            Phrase::AnswerDialogs => "answerDialogs({0}, {1})",
            Phrase::FindTab => "findTab({0}, {1}, {2})",
            _ => braces(phrase),
        }
    }

    fn call(&self, on: &str, Call { class, method, mut arguments, options, .. }: Call) -> String {
        let method = if method == "goto" { "navigate" } else { method };
        let setters: String = options.iter().map(|(name, value)| format!(".set{}({value})", capital(name))).collect();
        arguments.extend((!options.is_empty()).then(|| format!("new {class}.{}Options(){setters}", capital(method))));
        format!("{on}.{method}({})", arguments.join(", "))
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
            .chain((!pairs.is_empty()).then(|| format!("Map.of({})", pairs.join(", "))))
            .collect()
    }

    fn typed(&self, call: String, gives: Gives) -> String {
        match gives {
            Gives::Text => format!("(String) {call}"),
            Gives::Truth => format!("(Boolean) {call}"),
            Gives::Nothing | Gives::Anything => call,
        }
    }
}
