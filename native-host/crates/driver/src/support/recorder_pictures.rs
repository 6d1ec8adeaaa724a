//! Takes the screenshots from which a recording cuts its targets' pictures, without holding up its other events.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use surefoot_core::recording::{Event, Gesture, Observation, PictureArea, TabKey};
use tokio::sync::Semaphore;

use super::recording_channel::Channel;
use crate::tab::{ImageFormat, Tab};

/// While this many screenshots are under way, the browser is busy and further elements get no picture.
const MAX_UNDER_WAY: usize = 3;
/// A tab in the background, or one that shows a dialog, draws nothing.
const TIMEOUT: Duration = Duration::from_secs(2);

pub struct RecorderPictures(Arc<Semaphore>);

impl Default for RecorderPictures {
    fn default() -> RecorderPictures {
        RecorderPictures(Arc::new(Semaphore::new(MAX_UNDER_WAY)))
    }
}

impl RecorderPictures {
    /// Answers a `Gesture::Shows` with a `Gesture::Screenshot`, unless its element goes in the meantime.
    pub fn take(&self, (key, tab): (TabKey, Tab), frame: String, shows: Observation, channel: Arc<Channel>) {
        let Ok(turn) = Arc::clone(&self.0).try_acquire_owned() else { return };
        let work = async move {
            let (Gesture::Shows(before), _turn) = (&shows.gesture, turn) else { return None };
            let (image, document) =
                tokio::join!(tab.capture(ImageFormat::Jpeg { quality: 90 }), tab.document_in(&frame));
            let after = document.ok()?.call_core("pictureArea", vec![shows.element.into()]).await.ok()?;
            let areas = Box::new([(**before).clone(), serde_json::from_value::<PictureArea>(after).ok()?]);
            let gesture = Gesture::Screenshot { areas, image: BASE64_STANDARD.encode(image.ok()?) };
            let observation = Box::new(Observation { gesture, ..shows });
            channel.send_event(Event::Observed { tab: key, frames: Vec::new(), observation });
            Some(())
        };
        tokio::spawn(tokio::time::timeout(TIMEOUT, work));
    }
}
