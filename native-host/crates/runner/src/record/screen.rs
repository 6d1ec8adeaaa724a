//! Records a flow on this machine's desktop, or on a VNC or RDP server that Surefoot shows in a browser window.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::threads::blocking;
use surefoot_core::flow::{Action, Flow, InputAction, Modifier, Step, StepIds, Viewport};
use surefoot_core::geometry::Point;
use surefoot_core::recording::Touch;
use surefoot_desktop::{Address, Frame, Input, Key, Screen};
use surefoot_driver::{BrowserError, Tab};
use surefoot_engine::pixel_recorder::PixelRecorder;
use surefoot_engine::scene::Scene;
use surefoot_formats::library::AutosavedFlow;
use surefoot_pixels::pictures;
use surefoot_pixels::space::Spot;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep};

use super::viewer::{self, ViewerInput};
use super::{Command, Progress};

pub const STOP_KEY: &str = "Control+Shift+F9";
const BETWEEN_CAPTURES: Duration = Duration::from_millis(70);
/// How long the system may take to tell of an input.
const INPUT_DELAY: Duration = Duration::from_millis(45);
/// How long to wait after the last input before checking the screen for its effect.
const REST: Duration = Duration::from_millis(500);

enum ScreenEvent {
    Scene(Scene),
    Touch(Touch),
    /// The recording was stopped. The value is true if it was stopped from the terminal.
    End(bool),
    Lost(Failure),
}

/// Records until the user stops, and saves the file after every action. The steps go into `flow` at `at`.
pub async fn record(
    (screen, viewer): (&Screen, Option<&Tab>),
    (flow, at): (Flow, usize),
    mut file: AutosavedFlow,
    settings: &Settings,
    commands: UnboundedReceiver<Command>,
    on_progress: &impl Fn(Progress),
) -> Result<(), Failure> {
    let out = file.file.clone();
    let with = |steps: &[Step]| {
        let mut flow = flow.clone();
        flow.steps.splice(at..at, steps.iter().cloned());
        flow
    };
    let save = |steps: &[Step]| {
        file.save(&with(steps))?;
        file.notice.take().into_iter().for_each(|notice| on_progress(Progress::Lost(notice)));
        on_progress(Progress::Flow(&with(steps), at..at + steps.len()));
        Ok(())
    };
    let on_lost = |why| on_progress(Progress::Lost(why));
    let steps = record_steps((screen, viewer), (&flow, &out), settings, commands, (save, on_lost)).await?;
    on_progress(Progress::Saved(&with(&steps), at..at + steps.len()));
    Ok(())
}

/// A flow without steps, for the screen as it is now.
pub async fn new_flow(address: &Address, screen: &Screen, out: &Path, settings: &Settings) -> Result<Flow, Failure> {
    let first = screen.capture().await?;
    let scale = settings.viewport.and_then(|chosen| chosen.scale).filter(|_| matches!(address, Address::Rdp { .. }));
    let viewport = Some(Viewport { scale, ..Viewport::new(first.width(), first.height()) });
    let screen = Some(address.to_string());
    Ok(Flow { screen, viewport, ..Flow::new(surefoot_formats::stem(out)) })
}

/// Records steps for the flow in the file `out` until the user stops. `viewer` is the tab that shows a server's screen.
/// `on_steps` is called when the recording has begun, and whenever its steps change.
pub async fn record_steps(
    (screen, viewer): (&Screen, Option<&Tab>),
    (flow, out): (&Flow, &Path),
    settings: &Settings,
    mut commands: UnboundedReceiver<Command>,
    (mut on_steps, on_lost): (impl FnMut(&[Step]) -> Result<(), Failure>, impl Fn(String)),
) -> Result<Vec<Step>, Failure> {
    let ocr = pictures::ocr(settings);
    ocr.warm_up()?;
    screen.require_unlocked().await?;
    let mut pixel_recorder = PixelRecorder::new(ocr, Some(out.parent().unwrap_or(out).to_owned()), None);
    pixel_recorder.application = surefoot_formats::stem(out);
    if let Some(at) = screen.pointer().await? {
        pixel_recorder.touch(Touch::Move { at: Point { x: at.x, y: at.y } }, 0.0)?;
    }
    pixel_recorder.see(Scene::of(screen).await?);

    // Analysing a screen is slower than the user's input, so events are queued with their timestamps.
    let ((sender, mut signs), began) = (unbounded_channel(), Instant::now());
    let tell = move |sign| drop(sender.send((sign, began.elapsed().as_secs_f64() * 1000.0)));
    let (touches, touched) = unbounded_channel();
    match viewer {
        Some(tab) => viewer::open(tab).await?,
        None => {
            let touches = touches.clone();
            surefoot_desktop::watch(move |touch| drop(touches.send(touch)))?;
        }
    }
    let mut recorded = Vec::new();
    on_steps(&recorded)?;
    let listen = async {
        let stopped = async {
            while commands.recv().await.is_some_and(|command| !matches!(command, Command::Stop)) {}
            // Wait for the key events that stopped the recording, which have not arrived yet.
            sleep(3 * BETWEEN_CAPTURES).await;
        };
        let shown = async {
            match viewer {
                Some(tab) => show(screen, tab, &touches).await,
                None => std::future::pending().await,
            }
        };
        tell(tokio::select! {
            () = stopped => ScreenEvent::End(true),
            ended = shown => ended.map_or_else(ScreenEvent::Lost, |()| ScreenEvent::End(false)),
            ended = watch(screen, touched, &tell) => ended.map_or_else(ScreenEvent::Lost, |()| ScreenEvent::End(false)),
        });
    };
    let write = async {
        while let Some((sign, time)) = signs.recv().await {
            let (touch, end) = match sign {
                ScreenEvent::Scene(scene) => {
                    pixel_recorder.see(scene);
                    continue;
                }
                ScreenEvent::Touch(touch @ Touch::Move { .. }) => {
                    pixel_recorder.touch(touch, time)?;
                    continue;
                }
                ScreenEvent::Touch(touch) => (touch, None),
                ScreenEvent::End(in_terminal) => (Touch::Leave, Some(Ok(in_terminal))),
                ScreenEvent::Lost(failure) => (Touch::Leave, Some(Err(failure))),
            };
            let outcome;
            (outcome, pixel_recorder) =
                blocking(move || Ok((pixel_recorder.touch(touch, time), pixel_recorder))).await?;
            if let Err(why) = outcome {
                on_lost(format!("An action was not recorded. {}", why.message));
            }
            pixel_recorder.warnings.drain(..).for_each(&on_lost);
            let mut steps = pixel_recorder.steps.clone();
            if matches!(end, Some(Ok(true))) && viewer.is_none() {
                drop_switch_to_terminal(&mut steps);
            }
            let mut ids = StepIds::beside(&flow.steps);
            steps.iter_mut().for_each(|step| step.id = ids.next(&step.action));
            if steps != recorded {
                recorded = steps;
                on_steps(&recorded)?;
            }
            if let Some(end) = end {
                return end.map(|_| recorded);
            }
        }
        Ok(recorded)
    };
    tokio::select! {
        steps = write => steps,
        never = async { listen.await; std::future::pending().await } => never,
    }
}

/// Passes screen captures and the user's input to `tell`, in order, until the user presses `STOP_KEY`.
async fn watch(
    screen: &Screen,
    mut touched: UnboundedReceiver<Touch>,
    tell: &impl Fn(ScreenEvent),
) -> Result<(), Failure> {
    let (mut last, mut rests_at) = (Frame::default(), None);
    loop {
        let frame = screen.capture().await?;
        // The pointer is asked for, because events about it may come later than the highlight that it causes.
        let seen = if frame == last { None } else { Some((screen.pointer().await?, screen.windows().await?)) };
        // Send the input before the frame, because a frame captured while the user acted may already show the effect.
        sleep(INPUT_DELAY).await;
        while let Ok(touch) = touched.try_recv() {
            if matches!(&touch, Touch::Key { key, modifiers, .. } if key == "F9" && *modifiers == [Modifier::Control, Modifier::Shift])
            {
                return Ok(());
            }
            if !matches!(touch, Touch::Move { .. }) {
                rests_at = Some(Instant::now() + REST);
            }
            tell(ScreenEvent::Touch(touch));
        }
        if let Some((pointer, system)) = seen {
            last = Arc::clone(&frame);
            pointer.into_iter().for_each(|at| tell(ScreenEvent::Touch(Touch::Move { at: Point { x: at.x, y: at.y } })));
            tell(ScreenEvent::Scene(Scene { frame, system }));
        }
        if rests_at.take_if(|at| *at <= Instant::now()).is_some() {
            tell(ScreenEvent::Touch(Touch::Rest));
        }
        sleep(BETWEEN_CAPTURES - INPUT_DELAY).await;
    }
}

/// Shows the screen in the tab and passes the user's input on, until the tab is closed.
async fn show(screen: &Screen, tab: &Tab, touches: &UnboundedSender<Touch>) -> Result<(), Failure> {
    let mut shown = Frame::default();
    loop {
        let frame = screen.capture().await?;
        let is_new = !Arc::ptr_eq(&frame, &std::mem::replace(&mut shown, Arc::clone(&frame)));
        let picture = blocking(move || Ok(is_new.then(|| pictures::to_inline((*frame).clone())))).await?;
        let seen = match viewer::exchange(tab, picture).await {
            Err(BrowserError::Closed | BrowserError::Gone) => return Ok(()),
            seen => seen?,
        };
        for ViewerInput { at, touch } in seen {
            let _ = touches.send(Touch::Move { at });
            screen.give(Input::Move(Spot::new(at.x, at.y))).await?;
            if let Some((touch, inputs)) = touch.map(|touch| (touch.clone(), inputs(touch))) {
                let _ = touches.send(touch);
                for input in inputs {
                    screen.give(input).await?;
                }
            }
        }
        sleep(Duration::from_millis(25)).await;
    }
}

fn inputs(touch: Touch) -> Vec<Input> {
    let keys = |modifiers: &[Modifier], is_down| {
        let each = modifiers.iter().filter_map(|modifier| Key::named(&format!("{modifier:?}")));
        each.map(|key| Input::Key(key, is_down)).collect::<Vec<_>>()
    };
    let held = |modifiers: &[Modifier], own: Vec<Input>| [keys(modifiers, true), own, keys(modifiers, false)].concat();
    match touch {
        Touch::Down { button, modifiers, .. } => held(&modifiers, vec![Input::Button(button, true)]),
        Touch::Up { .. } => surefoot_core::flow::MouseButton::ALL.map(|button| Input::Button(button, false)).to_vec(),
        Touch::Wheel { right, down, .. } => vec![Input::Wheel(right, down)],
        Touch::Key { key, modifiers, .. } => held(
            &modifiers,
            Key::named(&key).iter().flat_map(|key| [Input::Key(*key, true), Input::Key(*key, false)]).collect(),
        ),
        Touch::Move { .. } | Touch::Rest | Touch::Leave => Vec::new(),
    }
}

/// Removes a final Ctrl+C, and the click or Alt+Tab with which the user switched to the terminal to press it.
fn drop_switch_to_terminal(steps: &mut Vec<Step>) {
    let is_key = |step: &mut Step, wanted: &str| matches!(&step.action, Action::Input(InputAction::Press { key, .. }) if key.ends_with(wanted));
    if steps.pop_if(|step| is_key(step, "Control+c")).is_some() {
        steps.pop_if(|step| is_key(step, "+Tab") || matches!(step.action, Action::Input(InputAction::Click { .. })));
    }
}
