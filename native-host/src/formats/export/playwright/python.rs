//! The syntax for Playwright exports in Python, for pytest with pytest-playwright.

use super::super::quoted;
use super::language::{Call, Language, Phrase, snake};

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

    fn phrase(&self, phrase: Phrase) -> &'static str {
        match phrase {
            Phrase::Do => "{0}",
            Phrase::Comment => "# {0}",
            Phrase::Declare => "{0} = {1}",
            Phrase::Hoist => "",
            Phrase::Assign => "{0} = {1}",
            Phrase::Print => "print({0})",
            Phrase::AssertEqual => "assert {0} == {1}",
            Phrase::If => "if {0}:",
            Phrase::ElseIf => "elif {0}:",
            Phrase::Else => "else:",
            Phrase::While => "while {0}:",
            Phrase::DoWhile => "while True:",
            Phrase::Until => "\tif not {0}:\n\t\tbreak",
            Phrase::Repeat => "for _ in range({0}):",
            Phrase::ForEach => "for {0} in {1}:",
            Phrase::End => "",
            Phrase::Nothing => "pass",
            Phrase::Listen => "with {0}.expect_{3}() as {4}_info:\n\t{5}",
            Phrase::Heard => "{0}_info.value",
            Phrase::OnceDialog => "{0}.once(\"dialog\", lambda dialog: {1})",
            Phrase::Dismiss => "{0}.add_locator_handler({1}, lambda it: it.click())",
            Phrase::True => "True",
            Phrase::False => "False",
            Phrase::TextType => "str",
            Phrase::AnyType => "object",
            Phrase::PageType => "Page",
            Phrase::ListType => "list",
            Phrase::Point => "{\"x\": {0}, \"y\": {1}}",
            Phrase::Size => "{\"width\": {0}, \"height\": {1}}",
            Phrase::Pattern => "re.compile({0})",
            Phrase::Environment => "os.environ[{0}]",
            Phrase::File => "Path(__file__).parent / {0}",
            Phrase::Files => "[{0}]",
            Phrase::List => "[{0}]",
            Phrase::Option => "{2}",
            Phrase::Options => "{0}=[{1}]",
            Phrase::Trim => "{0}.strip()",
            Phrase::Match => "re.search({1}, {0})[{2}]",
            Phrase::AsText => "as_text({0})",
            Phrase::AsNumber => "int({0})",
            Phrase::ParseJson => "json.loads({0})",
            Phrase::Field => "{0}[{1}]",
            Phrase::Item => "{0}[{1}]",
            Phrase::Length => "len({0})",
            Phrase::Message => "{0}[{1}]",
            Phrase::Random => "\"\".join(random.choices(string.ascii_lowercase, k=8))",
            Phrase::Number => "str(random.randrange(100000, 1000000))",
            Phrase::Uuid => "str(uuid.uuid4())",
            Phrase::Timestamp => "str(time.time_ns() // 1000000)",
            Phrase::Today => "str(datetime.date.today() + datetime.timedelta(days={0}))",
            Phrase::Appears => "appears({0}, {1})",
            Phrase::AnswerDialogs => "answer_dialogs({0}, [{1}])",
            Phrase::FindTab => "find_tab({0}, {1}, {2})",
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

    fn identifier(&self, words: &[String]) -> String {
        words.join("_")
    }
}
