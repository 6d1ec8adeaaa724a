//! A tab's history, as far as it tells a step back from a step forward.

use crate::flow::{Action, TabAction};

/// A tab's history of URLs, used to tell Back from Forward.
#[derive(Debug, Default)]
pub struct History {
    pub(super) addresses: Vec<String>,
    position: usize,
}

impl History {
    pub fn visit(&mut self, url: String) {
        if self.addresses.get(self.position) != Some(&url) {
            self.addresses.truncate(self.position + 1);
            self.addresses.push(url);
            self.position = self.addresses.len() - 1;
        }
    }

    /// Moves to `url` if it is the previous or next history entry, and returns the `Back` or `Forward` action.
    pub(super) fn traverse(&mut self, url: &String) -> Option<Action> {
        let behind = self.position.checked_sub(1).map(|position| (position, Action::Tab(TabAction::Back {})));
        let mut ways = behind.into_iter().chain([(self.position + 1, Action::Tab(TabAction::Forward {}))]);
        let (position, action) = ways.find(|(position, _)| self.addresses.get(*position) == Some(url))?;
        self.position = position;
        Some(action)
    }
}
