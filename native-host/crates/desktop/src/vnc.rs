//! A VNC client. A background task keeps a local copy of the server's screen up to date.

use std::sync::Mutex;
use std::time::Duration;

use euclid::Point2D;
use surefoot_base::outcome::Failure;
use surefoot_base::secrets;
use surefoot_base::threads::lock;
use surefoot_core::flow::MouseButton;
use surefoot_pixels::space::Remote;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use vnc::{PixelFormat, VncClient, VncConnector, VncEncoding, VncError, VncEvent, X11Event};

use crate::layouts::{HeldKeys, Layout};
use crate::mirror::Mirror;
use crate::screen::{Frame, Input, ScreenOptions, unusable};

const IO_TIMEOUT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(10);

pub struct Client {
    client: VncClient,
    mirror: Mirror,
    layout: Layout,
    held: Mutex<HeldKeys>,
    /// Where the pointer is, and a bit for each button that is down.
    pointer: Mutex<(Point2D<u16, Remote>, u8)>,
    task: JoinHandle<()>,
}

impl Client {
    pub async fn connect(host: &str, port: u16, options: &ScreenOptions<'_>) -> Result<Client, Failure> {
        let (secret, layout) = (options.secret.unwrap_or("VNC_PASSWORD"), Layout::of(options.keyboard));
        let connected = tokio::time::timeout(IO_TIMEOUT, Client::start(host, port, secret.to_owned(), layout)).await;
        let failure = |why: String| Failure::environment(format!("The VNC server at {host}:{port} {why}."));
        let supply = format!("Supply it in {}, or with `surefoot secret set {secret}`.", secrets::variable(secret));
        connected.unwrap_or(Err(VncError::General("it did not answer in time".to_owned()))).map_err(|error| match error
        {
            VncError::NoPassword => Failure::usage(failure("asks for a password".into()).message).with_remedy(supply),
            error if matches!(error, VncError::WrongPassword) || error.to_string().contains("uthentication fail") => {
                failure("refuses the password".into()).with_remedy(supply)
            }
            // The library gives this error for a screen that is larger than its limit.
            VncError::InvalidImageData => failure("has a screen of more than 8,294,400 pixels, or of none".into())
                .with_remedy("Share one monitor, of up to 3840x2160 pixels. Or use rdp://."),
            error => failure(format!("cannot be used: {error}"))
                .with_remedy("Check the address, and that the server allows VNC password authentication or none."),
        })
    }

    async fn start(host: &str, port: u16, secret: String, layout: Layout) -> Result<Client, VncError> {
        let stream = TcpStream::connect((host, port)).await?;
        stream.set_nodelay(true)?;
        let password = async move { secrets::lookup(&secret).ok_or(VncError::NoPassword) };
        let connector = VncConnector::new(stream).set_auth_method(password).allow_shared(true);
        // All these encodings are lossless. `CursorPseudo` makes the server leave the pointer out of the image.
        let encodings =
            [VncEncoding::Zrle, VncEncoding::Raw, VncEncoding::DesktopSizePseudo, VncEncoding::CursorPseudo];
        let connector = encodings.into_iter().fold(connector, VncConnector::add_encoding);
        let client = connector.set_pixel_format(PixelFormat::rgba()).build()?.try_start().await?.finish()?;
        let mirror = Mirror::default();
        let (own, theirs) = (client.clone(), mirror.clone());
        let task = tokio::spawn(async move {
            let ended = follow(&own, &theirs).await;
            theirs.end(ended.err().map(|error| error.to_string()).unwrap_or_default());
        });
        let client = Client { client, mirror, layout, held: Mutex::default(), pointer: Mutex::default(), task };
        client.mirror.filled().await;
        Ok(client)
    }

    pub fn frame(&self) -> Result<Frame, Failure> {
        self.mirror.frame().map_err(|_| disconnected())
    }

    pub async fn give(&self, input: Input) -> Result<(), Failure> {
        let events = {
            let (at, buttons) = &mut *lock(&self.pointer);
            let mut notch = 0;
            match input {
                // A capture has the same coordinates as the frame buffer, so no scaling is needed.
                Input::Move(spot) => *at = Point2D::new(spot.x as u16, spot.y as u16),
                Input::Button(button, is_down) => {
                    let bit = match button {
                        MouseButton::Left => 1,
                        MouseButton::Middle => 2,
                        MouseButton::Right => 4,
                        MouseButton::Back | MouseButton::Forward => 0,
                    };
                    *buttons = if is_down { *buttons | bit } else { *buttons & !bit };
                }
                Input::Wheel(right, down) => {
                    notch = [(down < 0, 8), (down > 0, 16), (right < 0, 32), (true, 64)]
                        .into_iter()
                        .find(|(is_it, _)| *is_it)
                        .map_or(0, |(_, bit)| bit)
                }
                Input::Key(..) => {}
            }
            let pointer = |buttons: u8| X11Event::PointerEvent((at.x, at.y, buttons).into());
            match input {
                // Some servers, such as QEMU's, turn a symbol into a bare key, and so need Shift to be sent too.
                Input::Key(key, is_down) => {
                    let keys = lock(&self.held).events(&self.layout, key, is_down);
                    keys.into_iter().map(|key| X11Event::KeyEvent((key.0.raw(), is_down).into())).collect()
                }
                Input::Wheel(..) => vec![pointer(*buttons | notch), pointer(*buttons)],
                _ => vec![pointer(*buttons)],
            }
        };
        for event in events {
            let sent = tokio::time::timeout(IO_TIMEOUT, self.client.input(event)).await;
            sent.ok().and_then(Result::ok).ok_or_else(disconnected)?;
        }
        Ok(())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Copies the server's updates into `mirror`. It polls, because the library's own wait for an event blocks all input.
async fn follow(client: &VncClient, mirror: &Mirror) -> Result<(), VncError> {
    let mut quiet_polls = 0_u32;
    loop {
        match client.poll_event().await? {
            Some(VncEvent::Error(error)) => return Err(VncError::General(error)),
            Some(VncEvent::SetResolution(size)) => {
                mirror.resize(size.width, size.height);
                client.input(X11Event::FullRefresh).await?;
            }
            Some(VncEvent::RawImage(rect, rgba)) => {
                mirror.paint(rect.x, rect.y, rgba.chunks(4 * usize::from(rect.width.max(1))));
                quiet_polls = 0;
            }
            Some(_) => {}
            None => {
                if quiet_polls.is_multiple_of(5) {
                    client.input(X11Event::Refresh).await?;
                }
                quiet_polls = quiet_polls.wrapping_add(1);
                tokio::time::sleep(POLL).await;
            }
        }
    }
}

fn disconnected() -> Failure {
    unusable("is disconnected: the VNC server has gone")
}
