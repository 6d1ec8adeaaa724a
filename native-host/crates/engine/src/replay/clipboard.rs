//! Pastes what the page has copied in this run, and never what the clipboard held before.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, InputAction};
use surefoot_core::probe::{Caret, NotYet};
use surefoot_driver::Tab;
use tokio::sync::Mutex;

use super::action_target::{ActionTarget, chord, ok_if_gone};
use super::ready::Halt;
use super::state::Replay;

/// A browser does not empty its clipboard for a script, so this text stands for an empty one.
const NOTHING: &str = "(nothing was copied)";
const FRAMES_TO_PASTE: usize = 60;

/// Flows that run at once share one clipboard, so those that paste take turns.
static CLIPBOARD: Mutex<()> = Mutex::const_new(());

impl Replay<'_> {
    /// In a flow that pastes, takes the clipboard and empties it. Call this before each input.
    pub(super) async fn reserve_clipboard(&mut self, tab: &Tab) -> Result<(), Failure> {
        if self.clipboard.is_some() || !self.plan.pastes {
            return Ok(());
        }
        self.clipboard = Some(CLIPBOARD.lock().await);
        Ok(tab.top().await?.set_clipboard(NOTHING).await?)
    }
}

pub fn pastes(action: &Action) -> bool {
    matches!(action, Action::Input(InputAction::Paste { .. }))
}

pub async fn paste(field: &mut ActionTarget<'_>) -> Result<(), Halt> {
    let (document, handle) = (&field.place.document, field.guard.handle);
    document.focus(handle, Caret::End).await??;
    let before = document.read(handle).await??.value;
    let shortcut = chord(if cfg!(target_os = "macos") { "Meta+v" } else { "Control+v" })?;
    field.guarded(field.tab.press(&shortcut)).await?;
    for _ in 0..FRAMES_TO_PASTE {
        match ok_if_gone(document.read(handle).await, Err(NotYet::Detached))?.map(|now| now.value) {
            Ok(Some(now)) if now.contains(NOTHING) => break,
            Ok(now) if now == before => ok_if_gone(document.next_frame().await, ())?,
            _ => return Ok(()),
        }
    }
    Err(Failure::test("There was nothing to paste: the page has copied nothing in this run.")
        .with_remedy("Check the earlier step that should copy it.")
        .into())
}
