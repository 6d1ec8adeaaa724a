//! The window in which a repair shows its pictures and takes answers. It needs no port.

use std::convert::Infallible;
use std::time::Duration;

use serde_json::json;
use surefoot_driver::{Browser, BrowserError, Tabs};
use surefoot_runner::runs::repair::{RepairAnswer, RepairPrompt};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch::Receiver;
use tokio::time::sleep;

use crate::assets::REPAIR_WINDOW;

const BETWEEN_EXCHANGES: Duration = Duration::from_millis(80);
/// How long the desktop gets to give the focus back to the application after the window has closed.
const TIME_TO_REFOCUS: Duration = Duration::from_millis(500);

/// Opens the window at the first question. If the person closes it, the terminal still takes answers, and the next
/// question opens it again. On the desktop it closes after each answer, because it would cover the application.
pub async fn show(
    browser: &Browser,
    mut prompts: Receiver<RepairPrompt>,
    answers: UnboundedSender<RepairAnswer>,
    is_on_the_desktop: bool,
) -> Infallible {
    while prompts.changed().await.is_ok() {
        if !asks(&prompts.borrow()) {
            continue;
        }
        let Ok(window) = browser.open_context().await else { continue };
        let exchanged = exchange(&window, &mut prompts, &answers, is_on_the_desktop).await;
        window.dispose().await;
        if let Ok(Some(answer)) = exchanged {
            sleep(TIME_TO_REFOCUS).await;
            let _ = answers.send(answer);
        }
    }
    std::future::pending().await
}

fn asks(prompt: &RepairPrompt) -> bool {
    !matches!(prompt, RepairPrompt::Running | RepairPrompt::Recording { stop_key: Some(_), .. })
}

/// Shows the prompts and sends the answers. With `closes`, it returns as soon as there is an answer or nothing to ask.
async fn exchange(
    window: &Tabs,
    prompts: &mut Receiver<RepairPrompt>,
    answers: &UnboundedSender<RepairAnswer>,
    closes: bool,
) -> Result<Option<RepairAnswer>, BrowserError> {
    let (tab, [script, styles]) = (window.first(), REPAIR_WINDOW);
    tab.evaluate(format!("{script}; start({})", json!(styles))).await?;
    prompts.mark_changed();
    loop {
        let news = prompts.has_changed().unwrap_or(false).then(|| prompts.borrow_and_update().clone());
        match &news {
            Some(prompt) if closes && !asks(prompt) => return Ok(None),
            Some(RepairPrompt::Paused(_) | RepairPrompt::Later { .. } | RepairPrompt::Confirm { .. }) => {
                tab.bring_to_front()
            }
            _ => {}
        }
        let given: Option<RepairAnswer> =
            BrowserError::parse(tab.evaluate(format!("exchange({})", json!(news))).await?)?;
        match given {
            Some(answer) if closes => return Ok(Some(answer)),
            // This fails only once the repair has ended.
            Some(answer) => drop(answers.send(answer)),
            None => sleep(BETWEEN_EXCHANGES).await,
        }
    }
}
