//! Lists the differences between a recorded control and the one that a heal found.

use schemars::JsonSchema;
use serde::Serialize;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::target::Target;

#[derive(Serialize, JsonSchema)]
pub struct Change {
    pub field: &'static str,
    pub old: String,
    pub new: String,
}

pub fn between(old: &Target, new: &Target) -> Vec<Change> {
    let (Some(old), Some(new)) = (&old.fingerprint, &new.fingerprint) else { return Vec::new() };
    let pairs = fields(old).into_iter().zip(fields(new));
    pairs.map(|((field, old), (_, new))| Change { field, old, new }).filter(|change| change.old != change.new).collect()
}

/// Returns the fields that describe the control itself, most informative first. Neighbours and look-alikes are left
/// out.
fn fields(seen: &Fingerprint) -> Vec<(&'static str, String)> {
    let rect = seen.rect.rounded();
    vec![
        ("Name", seen.name.clone()),
        ("Label", seen.label.clone()),
        ("Text", seen.text.clone()),
        ("Placeholder", seen.placeholder.clone()),
        ("Caption", seen.caption.clone()),
        ("Icon", seen.icon.clone()),
        ("Role", seen.role.clone()),
        ("Tag", seen.tag.clone()),
        ("Type", seen.input_type.clone()),
        ("Row", seen.row.as_ref().map(|row| row.texts.join(" · ")).unwrap_or_default()),
        ("Column", seen.column.clone()),
        ("Section", seen.sections.join(" ‹ ")),
        ("Dialog", seen.dialog.clone().unwrap_or_default()),
        ("Link", seen.link.clone()),
        ("Form", seen.form.clone()),
        ("Field name", seen.field_name.clone()),
        ("Value", seen.value.clone()),
        ("Test id", seen.test_id.clone()),
        ("Id", seen.id.clone()),
        ("Classes", seen.classes.join(" ")),
        ("Shadow hosts", seen.shadow.join(" › ")),
        ("Language", seen.language.clone()),
        ("Box", format!("{} × {} at {}, {}", rect.width, rect.height, rect.x, rect.y)),
    ]
}
