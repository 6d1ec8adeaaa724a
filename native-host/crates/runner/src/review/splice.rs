//! Replacing one field of a step in the text of a flow, so that the diff shows that field and nothing else.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use surefoot_core::flow::field_text;

#[derive(Deserialize)]
struct Steps<'a> {
    #[serde(borrow)]
    steps: Vec<BTreeMap<String, &'a RawValue>>,
}

/// Returns `text` with `field` of the step at `index` set to `value`, or `None` if that step has no such field.
pub fn replace(text: &str, index: usize, field: &str, value: &Value) -> Option<String> {
    let old = serde_json::from_str::<Steps>(text).ok()?.steps.get(index)?.get(field)?.get();
    let start = old.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
    let (before, after) = (text.get(..start)?, text.get(start + old.len()..)?);

    let indent = |line: &str| line[..line.len() - line.trim_start_matches([' ', '\t']).len()].to_owned();
    let own = indent(before.rsplit('\n').next()?);
    let level = text.lines().map(indent).find(|level| !level.is_empty()).unwrap_or_default();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let written = field_text(field, value);
    let mut lines = written.lines();
    let first = lines.next()?;
    // `field_text` indents a step's field by three levels of two spaces. Convert that to the file's own indentation.
    let moved = |line: &str| {
        let depth = (indent(line).len() / 2).saturating_sub(3);
        [line_end, &own, &level.repeat(depth), line.trim_start()].concat()
    };
    Some([before, first, &lines.map(moved).collect::<String>(), after].concat())
}

#[cfg(test)]
mod tests {
    use surefoot_core::flow::{Action, Flow, Step};
    use surefoot_core::selector::Selector;
    use surefoot_core::target::Target;

    use super::*;

    fn flow(css: &str) -> Flow {
        let click = |id: &str, css: &str| {
            let target = Target { selectors: vec![Selector::css(css.repeat(40)); 3], ..Target::default() };
            Step::new(id.to_owned(), Action::click(target))
        };
        Flow { steps: vec![click("a", "#é"), click("b", css), click("c", "#c")], ..Flow::new("f") }
    }

    #[test]
    fn only_the_target_changes_however_the_file_was_saved() {
        let (old, new) = (flow("#old"), flow("#new"));
        let ways: [fn(String) -> String; 4] = [
            |text| text,
            |text| text.replace('\n', "\r\n"),
            |text| text.replace("  ", "\t"),
            |text| text.replace("  ", "    "),
        ];
        for saved in ways {
            let spliced = replace(&saved(old.to_text()), 1, "target", &serde_json::json!(new.steps[1].action.target()));
            assert_eq!(spliced, Some(saved(new.to_text())));
        }
        assert_eq!(replace(&old.to_text(), 1, "to", &Value::Null), None);
    }
}
