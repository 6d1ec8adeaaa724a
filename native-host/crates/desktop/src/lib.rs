//! Captures screens that have no DOM and sends input to them: this machine's desktop, or a VNC or RDP server. This layer
//! knows nothing about steps.

mod keys;
mod layouts;
mod mirror;
#[cfg(any(windows, target_os = "macos", test))]
mod monitors;
mod rdp;
mod screen;
mod vnc;

#[cfg(all(unix, not(target_os = "macos")))]
#[path = "x11/mod.rs"]
mod local;
#[cfg(any(windows, target_os = "macos"))]
#[path = "native/mod.rs"]
mod local;

use std::sync::{Arc, Mutex};

use euclid::Point2D;
use image::RgbImage;
use surefoot_base::outcome::Failure;
use surefoot_base::threads::{blocking, lock};
use surefoot_core::recording::Touch;
use surefoot_pixels::space::{Device, Spot};

pub use keys::Key;
pub use screen::{Frame, Input, ScreenOptions, SystemWindow, unusable};
pub use surefoot_base::settings::Address;

pub enum Screen {
    Local(Arc<Mutex<local::Desktop>>),
    Vnc(vnc::Client),
    Rdp(rdp::Client),
}

/// What `doctor` says of the desktop.
pub struct Findings {
    pub captured: (u32, u32),
    /// How many monitors the capture covers, if the system reports it.
    pub monitors: Option<usize>,
    /// The display scaling, if the system reports it.
    pub percent: Option<u32>,
    pub takes_input: bool,
}

impl Screen {
    pub async fn open(address: &Address, options: &ScreenOptions<'_>) -> Result<Screen, Failure> {
        tracing::info!(?address, "opening a screen");
        match address {
            Address::Desktop => Screen::local().await,
            Address::Vnc { host, port } => vnc::Client::connect(host, *port, options).await.map(Screen::Vnc),
            Address::Rdp { user, host, port } => {
                rdp::Client::connect(user, host, *port, options).await.map(Screen::Rdp)
            }
        }
    }

    pub async fn local() -> Result<Screen, Failure> {
        Ok(Screen::Local(Arc::new(Mutex::new(blocking(local::Desktop::open).await?))))
    }

    pub async fn capture(&self) -> Result<Frame, Failure> {
        match self {
            Screen::Local(desktop) => on(desktop, |desktop| desktop.capture().map(Arc::new)).await,
            Screen::Vnc(client) => client.frame(),
            Screen::Rdp(client) => client.frame(),
        }
    }

    pub async fn give(&self, input: Input) -> Result<(), Failure> {
        match self {
            Screen::Local(desktop) => on(desktop, move |desktop| desktop.give(input)).await,
            Screen::Vnc(client) => client.give(input).await,
            Screen::Rdp(client) => client.give(input),
        }
    }

    /// The windows from front to back. Returns `None` if there is no window system to ask, as on a remote screen.
    pub async fn windows(&self) -> Result<Option<Vec<SystemWindow>>, Failure> {
        let Screen::Local(desktop) = self else { return Ok(None) };
        on(desktop, |desktop| desktop.windows()).await
    }

    /// Where this machine's pointer is, in the pixels of a capture.
    pub async fn pointer(&self) -> Result<Option<Spot>, Failure> {
        let Screen::Local(desktop) = self else { return Ok(None) };
        on(desktop, |desktop| Ok(Some(desktop.pointer()?.to_f64() / desktop.to_device()))).await
    }

    /// The id of the window that keys go to. This is quicker than `windows`.
    pub async fn active_window(&self) -> Result<Option<u32>, Failure> {
        let Screen::Local(desktop) = self else { return Ok(None) };
        on(desktop, |desktop| desktop.active_window()).await
    }

    /// Asks the window system to bring a window forward. It may take a moment, or refuse.
    pub async fn activate(&self, id: u32) -> Result<(), Failure> {
        let Screen::Local(desktop) = self else { return Ok(()) };
        on(desktop, move |desktop| desktop.activate(id)).await
    }

    pub fn is_local(&self) -> bool {
        matches!(self, Screen::Local(_))
    }

    /// Fails if the system says that the screen is locked. A remote screen does not tell.
    pub async fn require_unlocked(&self) -> Result<(), Failure> {
        match self {
            Screen::Local(desktop) if on(desktop, |desktop| Ok(desktop.is_locked())).await? => {
                Err(unusable("is locked"))
            }
            _ => Ok(()),
        }
    }
}

/// Captures the desktop, and moves its pointer by a pixel and back to see that input arrives.
pub async fn examine() -> Result<Findings, Failure> {
    blocking(|| {
        let mut desktop = local::Desktop::open()?;
        let (picture, start): (RgbImage, Point2D<i32, Device>) = (desktop.capture()?, desktop.pointer()?);
        if desktop.is_locked() {
            return Err(unusable("is locked"));
        }
        let beside = Point2D::new(start.x + if start.x > 0 { -1 } else { 1 }, start.y);
        desktop.move_pointer(beside)?;
        let takes_input = desktop.pointer()? != start;
        desktop.move_pointer(start)?;
        Ok(Findings {
            captured: picture.dimensions(),
            monitors: desktop.monitors(),
            percent: desktop.scaling(),
            takes_input,
        })
    })
    .await
}

/// Calls `tell` from a background thread for each user input on this machine's desktop, until the process ends.
pub fn watch(tell: impl Fn(Touch) + Send + 'static) -> Result<(), Failure> {
    local::watch(tell)
}

async fn on<T: Send + 'static>(
    desktop: &Arc<Mutex<local::Desktop>>,
    work: impl FnOnce(&mut local::Desktop) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let desktop = Arc::clone(desktop);
    blocking(move || work(&mut lock(&desktop))).await
}
