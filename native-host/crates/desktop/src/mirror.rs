//! A local copy of a remote screen, which the connection's background task keeps up to date.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use image::RgbImage;
use surefoot_base::threads::lock;

use crate::screen::Frame;

#[derive(Clone, Default)]
pub struct Mirror(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    frame: Frame,
    /// How many pixels have been received since the screen's size was last set.
    painted: usize,
    /// Why the connection ended.
    ended: Option<String>,
}

impl Mirror {
    pub fn resize(&self, width: u16, height: u16) {
        *lock(&self.0) = State { frame: Arc::new(RgbImage::new(width.into(), height.into())), ..State::default() };
    }

    /// Copies rows of RGBA pixels to the screen, with the first pixel at `left` and `top`.
    pub fn paint<'a>(&self, left: u16, top: u16, rows: impl Iterator<Item = &'a [u8]>) {
        let state = &mut *lock(&self.0);
        let frame = Arc::make_mut(&mut state.frame);
        for (y, row) in (top.into()..).zip(rows) {
            surefoot_pixels::paint_row(frame, left.into(), y, row, [0, 1, 2]);
            state.painted = state.painted.saturating_add(row.len() / 4);
        }
    }

    pub fn end(&self, why: String) {
        lock(&self.0).ended = Some(why);
    }

    /// The screen as it is now, or why the connection ended.
    pub fn frame(&self) -> Result<Frame, String> {
        let state = lock(&self.0);
        state.ended.clone().map_or_else(|| Ok(Arc::clone(&state.frame)), Err)
    }

    /// Waits until a whole screen has arrived, or the connection has ended.
    pub async fn filled(&self) {
        let is_ready = |state: &State| state.ended.is_some() || state.painted >= (state.frame.len() / 3).max(1);
        while !is_ready(&lock(&self.0)) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}
