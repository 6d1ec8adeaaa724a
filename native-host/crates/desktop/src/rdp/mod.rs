//! An RDP client that needs no window. A thread of its own keeps a local copy of the session's screen up to date.

mod certificate;
#[cfg(test)]
mod nla_test;
mod session;
mod sign_in;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use ironrdp_input::{MousePosition, Operation, Scancode, WheelRotations};
use surefoot_base::outcome::Failure;
use surefoot_base::secrets;
use surefoot_base::threads::lock;
use surefoot_core::flow::MouseButton;
use surefoot_pixels::space::Spot;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::keys::Key;
use crate::layouts::{HeldKeys, Layout};
use crate::mirror::Mirror;
use crate::screen::{Frame, Input, ScreenOptions, unusable};
use sign_in::SignIn;

const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(30);
/// A server need not draw the parts of its screen that are black, so a whole picture may never arrive.
const FIRST_PICTURE_TIMEOUT: Duration = Duration::from_secs(5);
const WHEEL_NOTCH: i32 = 120;

pub struct Client {
    mirror: Mirror,
    inputs: UnboundedSender<Vec<Operation>>,
    layout: Layout,
    held: Mutex<HeldKeys>,
}

impl Client {
    pub async fn connect(user: &str, host: &str, port: u16, options: &ScreenOptions<'_>) -> Result<Client, Failure> {
        let (secret, layout) = (options.secret.unwrap_or("RDP_PASSWORD"), Layout::of(options.keyboard));
        let password = secrets::lookup(secret).ok_or_else(|| {
            Failure::usage(format!("Signing in to {host} needs the secret {secret}.")).with_remedy(format!(
                "Supply it in {}, or with `surefoot secret set {secret}`.",
                secrets::variable(secret)
            ))
        })?;
        let file_name = format!("{}-{port}.sha256", host.to_lowercase().replace(':', "_"));
        let sign_in = Arc::new(SignIn {
            host: host.to_owned(),
            port,
            user: user.to_owned(),
            password,
            secret: secret.to_owned(),
            size: options.size,
            keyboard_id: layout.id,
            known_certificate: options.home.join("rdp-certificates").join(file_name),
        });
        let (mirror, (inputs, received), (tell, signed_in)) =
            (Mirror::default(), unbounded_channel(), oneshot::channel());
        let (own, theirs) = (Arc::clone(&sign_in), mirror.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| sign_in.failure(&format!("cannot be used: {error}")))?;
        // IronRDP's futures cannot move between threads, and decoding would hold up other runs.
        std::thread::spawn(move || {
            // A panic drops this too, so that the last picture is never taken for a live screen.
            let mut ending = Ending(theirs, "the client has stopped".to_owned());
            runtime.block_on(async {
                let connected = timeout(SIGN_IN_TIMEOUT, own.connect()).await;
                let silent =
                    || own.failure("did not answer in time").with_remedy("Check the address and the firewall.");
                match connected.unwrap_or_else(|_| Err(silent())) {
                    Ok((stream, connected)) => {
                        drop(tell.send(Ok(())));
                        if let Err(why) = session::run(stream, connected, &ending.0, received).await {
                            ending.1 = why.to_string();
                        }
                    }
                    Err(failure) => drop(tell.send(Err(failure))),
                }
            });
        });
        signed_in.await.unwrap_or_else(|_| Err(sign_in.failure("sent something that cannot be read")))?;
        let _ = timeout(FIRST_PICTURE_TIMEOUT, mirror.filled()).await;
        mirror.frame().map_err(|why| sign_in.refusal(&format!("ended the session at once ({why})")))?;
        let client = Client { mirror, inputs, layout, held: Mutex::default() };
        // A server may paint the pointer into its picture, over a control, until the client has moved it.
        client.give(Input::Move(Spot::new(0.0, f64::from(options.size.height / 2))))?;
        Ok(client)
    }

    pub fn frame(&self) -> Result<Frame, Failure> {
        self.mirror.frame().map_err(|why| {
            unusable(&format!("is disconnected: the RDP session has ended ({why})"))
                .with_remedy("Check the network, and that nobody else signs in as this user during a run.")
        })
    }

    pub fn give(&self, input: Input) -> Result<(), Failure> {
        let operations = match input {
            Input::Move(spot) => vec![Operation::MouseMove(MousePosition { x: spot.x as u16, y: spot.y as u16 })],
            Input::Button(button, true) => vec![Operation::MouseButtonPressed(rdp_button(button))],
            Input::Button(button, false) => vec![Operation::MouseButtonReleased(rdp_button(button))],
            Input::Wheel(right, down) => {
                let (is_vertical, rotation_units) = (down != 0, ((right - down) * WHEEL_NOTCH) as i16);
                vec![Operation::WheelRotations(WheelRotations { is_vertical, rotation_units })]
            }
            Input::Key(key, is_down) => {
                let keys = lock(&self.held).events(&self.layout, key, is_down);
                keys.into_iter().map(|key| self.key_operation(key, is_down)).collect::<Result<_, _>>()?
            }
        };
        self.frame()?;
        // If the session ends at this very moment, the next capture says so.
        let _ = self.inputs.send(operations);
        Ok(())
    }

    fn key_operation(&self, key: Key, is_down: bool) -> Result<Operation, Failure> {
        Ok(match (self.layout.position(key), key.0.key_char(), is_down) {
            (Some((code, _)), _, true) => Operation::KeyPressed(Scancode::from_u16(code)),
            (Some((code, _)), _, false) => Operation::KeyReleased(Scancode::from_u16(code)),
            (None, Some(character), true) => Operation::UnicodeKeyPressed(character),
            (None, Some(character), false) => Operation::UnicodeKeyReleased(character),
            (None, None, _) => {
                return Err(Failure::usage(format!("{} cannot be sent over RDP.", key.name().unwrap_or_default())));
            }
        })
    }
}

/// Ends the mirror, with this reason, when it is dropped.
struct Ending(Mirror, String);

impl Drop for Ending {
    fn drop(&mut self) {
        self.0.end(std::mem::take(&mut self.1));
    }
}

fn rdp_button(button: MouseButton) -> ironrdp_input::MouseButton {
    match button {
        MouseButton::Left => ironrdp_input::MouseButton::Left,
        MouseButton::Middle => ironrdp_input::MouseButton::Middle,
        MouseButton::Right => ironrdp_input::MouseButton::Right,
        MouseButton::Back => ironrdp_input::MouseButton::X1,
        MouseButton::Forward => ironrdp_input::MouseButton::X2,
    }
}
