//! Commands for which chromiumoxide's types are too strict.

use chromiumoxide::types::{Command, Method, MethodId};
use serde_json::Value;

/// A typed command whose reply is read as plain JSON, because newer browsers add enum values to it.
#[derive(serde::Serialize)]
#[serde(transparent)]
pub(super) struct Loose<C>(pub C);

impl<C: Method> Method for Loose<C> {
    fn identifier(&self) -> MethodId {
        self.0.identifier()
    }
}

impl<C: Command> Command for Loose<C> {
    type Response = Value;
}

/// A command by its name, for one that its type cannot express.
pub(super) struct Raw(pub &'static str, pub Value);

impl serde::Serialize for Raw {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.serialize(serializer)
    }
}

impl Method for Raw {
    fn identifier(&self) -> MethodId {
        self.0.into()
    }
}

impl Command for Raw {
    type Response = Value;
}
