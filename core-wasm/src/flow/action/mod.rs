//! What a step can do, in four groups.
//!
//! Code that must handle every action matches on it without a `_` arm, and denies `clippy::wildcard_enum_match_arm`.
//! A new action therefore does not compile until each such place has decided what to do with it.

mod check;
mod control;
mod input;
mod properties;
mod tab;
mod title;

use serde::Serialize;

pub use check::CheckAction;
pub use control::ControlAction;
pub use input::InputAction;
pub use tab::TabAction;

/// A flow file does not show the groups. There the inner variant's name is the step's `action` field, and the variant's
/// fields stand beside it. `Step` does that flattening itself, so that an error can name the field that it is in.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Action {
    Tab(TabAction),
    Input(InputAction),
    Check(CheckAction),
    Control(ControlAction),
}

/// One choice among all the actions of all the groups.
#[cfg(feature = "schema")]
impl schemars::JsonSchema for Action {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let groups =
            [TabAction::json_schema, InputAction::json_schema, CheckAction::json_schema, ControlAction::json_schema];
        let groups = groups.map(|describe| describe(generator).to_value());
        let actions: Vec<_> = groups.iter().filter_map(|group| group["oneOf"].as_array()).flatten().collect();
        schemars::json_schema!({ "oneOf": actions })
    }
}
