//! How the tabs of a recording report to its recorder. The page core runs in every document from its start, and
//! reports through a function that only its isolated world can see.

use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use surefoot_core::recording::{Event, Observation, TabKey};
use surefoot_page_assets::{CORE_JS, CORE_WASM};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::sign_in::site_origin;

/// The function that the driver must give to the isolated world. It takes a [`Report`] as JSON text.
pub const BINDING: &str = "surefootReport";

/// What all the tabs of one recording share.
pub struct Channel {
    /// To be run in each document. It defines `surefootRecord(isOn)` and `surefootPick(kind)`.
    pub script: String,
    signals: UnboundedSender<Signal>,
    pub(super) is_paused: AtomicBool,
}

pub enum Signal {
    InFrame(TabKey, String, Report),
    Event(Event),
    Closed(TabKey, f64),
    Stopped,
}

/// What the page core reports through the binding.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Report {
    /// The pointer or the focus has entered the frame.
    Entered,
    /// An element may have a closed shadow root.
    Suspects,
    Observed(Box<Observation>),
    /// The element that the user picked, or `None` if they pressed Escape.
    Picked(Option<Box<Observation>>),
}

impl Channel {
    pub fn new(test_id_attributes: &[String]) -> (Channel, UnboundedReceiver<Signal>) {
        let options = json!({ "testIdAttributes": test_id_attributes, "salt": fastrand::u32(..) });
        let script = format!(
            "{CORE_WASM};{CORE_JS};{{
            const report = (what) => {BINDING}(JSON.stringify(what));
            globalThis.surefootRecord = (isOn) => isOn ? surefoot.startRecording({options}, (observed) => report({{ observed }})) : surefoot.stopRecording();
            surefootRecord(true);
            surefoot.onSuspects(() => report('suspects'));
            addEventListener('load', () => report('suspects'));
            globalThis.surefootPick = (pick) => pick ? surefoot.startPicking({options}, pick, (picked) => report({{ picked }})) : surefoot.stopPicking();
            if (window !== top) for (const type of ['pointerover', 'focusin']) addEventListener(type, () => report('entered'), {{ capture: true, once: true }});
            }}"
        );
        let (signals, receiver) = mpsc::unbounded_channel();
        (Channel { script, signals, is_paused: AtomicBool::default() }, receiver)
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused.load(Ordering::Relaxed)
    }

    pub fn send(&self, signal: Signal) {
        // This fails only when the recording is over.
        let _ = self.signals.send(signal);
    }

    pub fn send_event(&self, event: Event) {
        self.send(Signal::Event(event));
    }
}

/// Reads the user's name from the headers that the browser sent for a document. No script can set those.
pub fn signed_in(url: &str, headers: &[(String, String)]) -> Option<Event> {
    let (_, value) = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("authorization"))?;
    let pair = BASE64_STANDARD.decode(value.strip_prefix("Basic ")?).ok()?;
    let username = String::from_utf8_lossy(&pair).split(':').next()?.to_owned();
    Some(Event::SignedIn { origin: site_origin(url)?, username })
}
