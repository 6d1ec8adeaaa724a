//! Runs the steps that use all of a selector's matches, whether visible or not.

use serde_json::{Map, Value};
use surefoot_core::flow::{Action, CheckAction};
use surefoot_core::probe::Handle;
use surefoot_core::target::Target;
use surefoot_driver::Document;

use super::expect;
use super::ready::Halt;
use super::script::require_scripts;
use super::step_run::StepRun;
use crate::heal::TargetFinder;

/// JavaScript that tests whether `this` has the wanted properties. Nested objects are matched as subsets.
const HAS_PROPERTIES: &str = "function (wanted) {
    const has = (actual, part) => Object(part) === part
        ? Object(actual) === actual && Object.keys(part).every((key) => has(actual[key], part[key]))
        : actual === part;
    return has(this, wanted);
}";

impl StepRun<'_, '_> {
    /// Runs `assertMatches`, or a `store` step that saves the number of matches.
    pub async fn try_on_matches(&mut self, finder: &mut TargetFinder<'_>, target: &Target) -> Result<(), Halt> {
        let (place, action) = (finder.place().await?, &self.step.action);
        let attributes = match action {
            Action::Check(CheckAction::AssertMatches { attributes, .. }) => attributes.iter().collect(),
            _ => Vec::new(),
        };
        let Some(place) = place else { return Err(expect::unmet(finder.failure())) };
        place.document.open_closed_roots(false).await?;
        let found = place.document.match_all(&target.selectors, finder.inspect_options(), &attributes).await?;
        let (found, have_attributes) = found.ok_or_else(expect::unparsed)?;
        let Action::Check(CheckAction::AssertMatches { count, compare, properties, not, .. }) = action else {
            self.store(found.len().into());
            return Ok(());
        };
        let unmet = if !compare.holds(found.len() as u32, *count) {
            Some(found.len().to_string())
        } else if !have_attributes {
            Some(format!("{}, not all with those attributes", found.len()))
        } else if !self.have_properties(&place.document, &found, properties).await? {
            Some(format!("{}, not all with those properties", found.len()))
        } else {
            None
        };
        if unmet.is_some() == *not {
            return Ok(());
        }
        let expected = format!("{}{} {count}", if *not { "not " } else { "" }, compare.words());
        let actual = unmet.unwrap_or_else(|| found.len().to_string());
        Err(expect::unmet(expect::mismatch("Its matches are not as expected.", expected, actual)))
    }

    /// Whether every element has the properties. The test runs in the page's own JavaScript context, because a
    /// component's custom properties are not visible from the isolated one.
    async fn have_properties(
        &self,
        document: &Document,
        elements: &[Handle],
        properties: &Map<String, Value>,
    ) -> Result<bool, Halt> {
        for element in elements.iter().filter(|_| !properties.is_empty()) {
            require_scripts(self.tab)?;
            let element = document.in_page(Some(*element)).await?;
            if element.call(HAS_PROPERTIES.to_owned(), vec![properties.clone().into()]).await? != Ok(true.into()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
