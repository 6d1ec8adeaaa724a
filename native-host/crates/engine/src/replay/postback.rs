//! Waits for a postback between two fields. Leaving one field makes such a page send its form and draw it anew, which
//! would wipe out what is typed into the next field in the meantime.

use std::time::Duration;

use surefoot_core::probe::{Caret, Handle, NotYet};
use surefoot_core::traffic::{Request, RequestKind};
use surefoot_driver::{Document, now};
use tokio::time::{Instant, sleep};

use super::action_target::ok_if_gone;
use super::ready::Halt;
use super::step_run::StepRun;

/// How long to wait for a request that only reads. It may be one that the server keeps open.
const TIME_FOR_A_READ: Duration = Duration::from_secs(3);
/// How long a page gets to begin a postback that is expected. Pages send it from a timer, and the browser reports it later.
const TIME_TO_BEGIN: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(10);

impl StepRun<'_, '_> {
    /// Moves the focus to the field. If the page then loads anything, waits for that, and has the field found again.
    pub async fn wait_for_postback(&mut self, document: &Document, field: Handle) -> Result<(), Halt> {
        let effect = self.step.effect.as_ref();
        let has_posted = effect.is_some_and(|effect| !effect.writes.is_empty() || effect.navigates.is_some());
        let may_post = has_posted || self.step.action.fingerprint().is_none();
        if !may_post || !self.step.action.fills() || self.replay.fields.filled.is_empty() || self.postback.is_some() {
            return Ok(());
        }
        let (mark, began, started) = (document.mark(), now(), Instant::now());
        if document.focus(field, Caret::Anywhere).await?.is_err() {
            return Ok(());
        }
        self.postback = Some((mark.clone(), began));
        ok_if_gone(document.next_frame().await, ())?;
        let caused = |is_meant: &dyn Fn(&Request) -> bool| {
            let is_a_load = |it: &Request| it.is_a_write() || (it.kind == RequestKind::Script && !it.is_a_poll());
            self.tabs.requests(|all| {
                all.iter().rev().take_while(|it| it.began >= began).any(|it| is_a_load(it) && is_meant(it))
            })
        };
        let time_to_begin = if has_posted || self.learnt.is_some() { TIME_TO_BEGIN } else { Duration::ZERO };
        while !(caused(&|_| true) || self.tab.is_loading() || self.tab.has_navigated(&mark)) {
            if started.elapsed() >= time_to_begin {
                return Ok(());
            }
            sleep(POLL).await;
        }
        let is_awaited = |it: &Request| it.ended.is_none() && (it.is_a_write() || started.elapsed() < TIME_FOR_A_READ);
        while caused(&is_awaited) && started.elapsed() < self.timeout {
            sleep(POLL).await;
        }
        self.tab.settle(&mark, started + self.timeout).await?;
        ok_if_gone(document.next_frame().await, ())?;
        Err(NotYet::Changed.into())
    }
}
