//! The syntax for Playwright exports in Python, for pytest with pytest-playwright.

use super::language::{Call, Language, Snippet, snake};
use crate::export::output::quoted;

pub struct Python;

impl Language for Python {
    fn template(&self) -> &'static str {
        include_str!("templates/python.jinja")
    }

    fn file_name(&self, words: &[String]) -> String {
        format!("test_{}.py", words.join("_"))
    }

    fn indent(&self) -> (&'static str, usize) {
        ("    ", 1)
    }

    fn phrase(&self, phrase: Snippet) -> &'static str {
        match phrase {
            Snippet::Do => "{0}",
            Snippet::Comment => "# {0}",
            Snippet::Declare => "{0} = {1}",
            Snippet::Hoist => "",
            Snippet::Assign => "{0} = {1}",
            Snippet::Print => "print({0})",
            Snippet::AssertEqual => "assert {0} == {1}",
            Snippet::If => "if {0}:",
            Snippet::ElseIf => "elif {0}:",
            Snippet::Else => "else:",
            Snippet::While => "while {0}:",
            Snippet::DoWhile => "while True:",
            Snippet::Until => "\tif not {0}:\n\t\tbreak",
            Snippet::Repeat => "for _ in range({0}):",
            Snippet::ForEach => "for {0} in {1}:",
            Snippet::End => "",
            Snippet::Nothing => "pass",
            Snippet::Listen => "with {0}.expect_{3}() as {4}_info:\n\t{5}",
            Snippet::Heard => "{0}_info.value",
            Snippet::OnceDialog => "{0}.once(\"dialog\", lambda dialog: {1})",
            Snippet::Dismiss => "{0}.add_locator_handler({1}, lambda it: it.click())",
            Snippet::AddHeader => {
                "page.context.route({0}, lambda route: route.fallback(headers={**route.request.headers, {1}: {2}}))"
            }
            Snippet::OneTimeCode => "one_time_code({0})",
            Snippet::True => "True",
            Snippet::False => "False",
            Snippet::TextType => "str",
            Snippet::AnyType => "object",
            Snippet::PageType => "Page",
            Snippet::ListType => "list",
            Snippet::Point => "{\"x\": {0}, \"y\": {1}}",
            Snippet::Size => "{\"width\": {0}, \"height\": {1}}",
            Snippet::Pattern => "re.compile({0})",
            Snippet::Environment => "os.environ[{0}]",
            Snippet::File => "Path(__file__).parent / {0}",
            Snippet::Files => "[{0}]",
            Snippet::List => "[{0}]",
            Snippet::Option => "{2}",
            Snippet::Options => "{0}=[{1}]",
            Snippet::Trim => "{0}.strip()",
            Snippet::Match => "re.search({1}, {0})[{2}]",
            Snippet::AsText => "as_text({0})",
            Snippet::AsNumber => "int({0})",
            Snippet::ParseJson => "json.loads({0})",
            Snippet::Field => "{0}[{1}]",
            Snippet::Item => "{0}[{1}]",
            Snippet::Length => "len({0})",
            Snippet::Message => "{0}[{1}]",
            Snippet::Random => "\"\".join(random.choices(string.ascii_lowercase, k=8))",
            Snippet::Number => "str(random.randrange(100000, 1000000))",
            Snippet::Uuid => "str(uuid.uuid4())",
            Snippet::Timestamp => "str(time.time_ns() // 1000000)",
            Snippet::Today => "str(datetime.date.today() + datetime.timedelta(days={0}))",
            Snippet::Appears => "appears({0}, {1})",
            Snippet::AnswerDialogs => "answer_dialogs({0}, [{1}])",
            Snippet::FindTab => "find_tab({0}, {1}, {2})",
        }
    }

    fn call(&self, on: &str, Call { method, mut arguments, options, .. }: Call) -> String {
        // In Python, `wait_for_function` takes the script's argument only as the keyword `arg`.
        if let ("waitForFunction", [_, value]) = (method, arguments.as_mut_slice()) {
            *value = format!("arg={value}");
        }
        arguments.extend(options.iter().map(|(name, value)| format!("{}={value}", snake(name))));
        format!("{on}.{}({})", if method == "or" { "or_".to_owned() } else { snake(method) }, arguments.join(", "))
    }

    fn member(&self, on: &str, name: &str) -> String {
        format!("{on}.{}", snake(name))
    }

    fn choice(&self, _: &str, value: &str) -> String {
        quoted(value)
    }

    fn expect(&self, subject: &str, not: bool, _: bool, call: Call) -> String {
        let method = format!("{}{}", if not { "not_" } else { "" }, call.method);
        self.call(&format!("expect({subject})"), Call { method: &method, ..call })
    }

    fn script(&self, function: &str, variables: &[(String, String)]) -> Vec<String> {
        let pairs: Vec<_> = variables.iter().map(|(key, value)| format!("{}: {value}", quoted(key))).collect();
        [quoted(function)].into_iter().chain((!pairs.is_empty()).then(|| format!("{{{}}}", pairs.join(", ")))).collect()
    }

    fn object(&self, _: &str, _: usize, fields: &[(&str, String)]) -> String {
        format!(
            "{{{}}}",
            fields.iter().map(|(name, value)| format!("{}: {value}", quoted(name))).collect::<Vec<_>>().join(", ")
        )
    }

    fn identifier(&self, words: &[String]) -> String {
        words.join("_")
    }
}
