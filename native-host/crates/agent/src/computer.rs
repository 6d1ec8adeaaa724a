//! Supports Claude's computer-use toolset. Its actions are translated into calls of Surefoot's own tools, so the same
//! approval rules apply to them.

use serde_json::{Map, Value, json};
use surefoot_driver::NOTCH;

use crate::decision::Call;
use crate::tools::registry::{self, Id, TOOLS};

/// The disabled actions. Some have no equivalent flow step, and every turn includes a full screenshot anyway.
const LEFT_OUT: [&str; 5] = ["hold_key", "left_mouse_down", "left_mouse_up", "zoom", "cursor_position"];
const FOR_A_PAGE: [Id; 6] =
    [Id::Navigate, Id::GoBack, Id::SelectOption, Id::PageText, Id::SwitchToTab, Id::WaitForText];
const MAX_REPEATS: u64 = 20;

/// Returns the definitions of the computer-use toolset and of the Surefoot tools that it has no equivalent for.
pub fn tools(is_a_screen: bool) -> Vec<Value> {
    let configs: Map<_, _> = LEFT_OUT.map(|name| (name.to_owned(), json!({ "enabled": false }))).into_iter().collect();
    let ours = TOOLS
        .iter()
        .filter(|tool| matches!(tool.id, Id::Done | Id::Assert) || (!is_a_screen && FOR_A_PAGE.contains(&tool.id)));
    let ours = ours.map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": registry::schema(&tool.parameters()) }));
    [json!({ "type": "computer_toolset_20260801", "configs": configs })].into_iter().chain(ours).collect()
}

pub fn translate(call: Call) -> Vec<Call> {
    let input = Value::Object(call.arguments.clone());
    let (x, y, text) = (&input["coordinate"][0], &input["coordinate"][1], &input["text"]);
    let click = |button: &str, double: bool| {
        Call::new("click", json!({ "x": x, "y": y, "button": button, "double": double, "modifiers": text }))
    };
    vec![match call.tool.as_str() {
        "left_click" => click("left", false),
        "right_click" => click("right", false),
        "middle_click" => click("middle", false),
        "double_click" => click("left", true),
        "triple_click" => return vec![click("left", false), Call::new("press_key", json!({ "key": "Control+a" }))],
        "mouse_move" => Call::new("hover", json!({ "x": x, "y": y })),
        "left_click_drag" => {
            let from = &input["start_coordinate"];
            Call::new("drag", json!({ "x": from[0], "y": from[1], "to_x": x, "to_y": y }))
        }
        "scroll" => {
            let amount = input["scroll_amount"].as_f64().map(|notches| notches * NOTCH);
            Call::new("scroll", json!({ "x": x, "y": y, "direction": input["scroll_direction"], "amount": amount }))
        }
        "type" => Call::new("type_text", json!({ "text": text })),
        "key" => {
            let times = input["repeat"].as_u64().unwrap_or(1).clamp(1, MAX_REPEATS);
            return vec![Call::new("press_key", json!({ "key": text })); times as usize];
        }
        "wait" => Call::new("sleep", json!({ "ms": input["duration"].as_f64().unwrap_or(1.0) * 1000.0 })),
        _ => call,
    }]
}
