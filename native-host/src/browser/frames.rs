//! Naming a tab's frames the way a step does.

use surefoot_core::target::Target;

use super::connection::{BrowserError, Session};
use super::tab::Tab;

impl Tab {
    /// Each frame below the top one, with its address.
    pub fn frame_urls(&self) -> Vec<(String, String)> {
        let activity = self.shared.activity.borrow();
        let inner = activity.frames.iter().filter(|(id, _)| **id != activity.top);
        inner.map(|(id, frame)| (id.clone(), frame.url.clone())).collect()
    }

    /// The targets that lead to a frame. A cross-origin frame cannot see its own element, so each parent describes its child.
    pub async fn frames_to(&self, frame: &str, test_id_attributes: &[String]) -> Result<Vec<Target>, BrowserError> {
        let lineage = self.lineage(frame)?;
        let mut chain = Vec::new();
        for ((parent, session), (child, _)) in lineage.iter().zip(&lineage[1..]) {
            let document = self.document(parent.clone(), session.clone()).await?;
            chain.push(document.describe_child(child, test_id_attributes).await?);
        }
        Ok(chain)
    }

    /// The frames from the top down to this one, each with its session.
    pub(super) fn lineage(&self, frame: &str) -> Result<Vec<(String, Session)>, BrowserError> {
        let activity = self.shared.activity.borrow();
        let mut frames = vec![frame.to_owned()];
        while frames[0] != activity.top {
            frames.insert(
                0,
                activity.frames.get(&frames[0]).and_then(|frame| frame.parent.clone()).ok_or(BrowserError::Gone)?,
            );
        }
        let mut session = self.shared.session.clone();
        let with_session = |frame| {
            session = activity.sessions.get(&frame).unwrap_or(&session).clone();
            (frame, session.clone())
        };
        Ok(frames.into_iter().map(with_session).collect())
    }
}
