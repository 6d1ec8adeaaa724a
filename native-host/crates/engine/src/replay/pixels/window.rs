//! Keeps a step to its window: finds it, brings it forward, and allows no input unless it is in front.

use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::threads::blocking;
use surefoot_core::flow::{Effect, MouseButton, WindowDetails};
use surefoot_desktop::SystemWindow;
use surefoot_pixels::space::{Spot, centre};
use surefoot_pixels::windows::{self, Title};
use tokio::time::Instant;

use super::PixelStepRun;
use crate::replay::surface::{Surface, SurfaceCapture};
use crate::scene::{OpenWindow, Scene, window_at};

/// Two clicks on a title must be this far apart, or they would maximise the window.
const BETWEEN_TRIES: Duration = Duration::from_millis(900);

/// What a run knows of the windows from its earlier steps.
#[derive(Default)]
pub struct WindowState {
    /// The window that was clicked last, and how many were open then.
    clicked: Option<(OpenWindow, usize)>,
    /// The shades of the title bar of a window that has the keyboard, where there is no window system to ask.
    active_look: Option<(i32, i32)>,
    last_try: Option<Instant>,
}

impl WindowState {
    /// Call this after a step has closed its window on purpose, so that nothing takes that for a lost connection.
    pub fn forget_window(&mut self) {
        self.clicked.take_if(|(own, _)| own.pictured.is_none());
    }

    pub fn forget_click(&mut self) {
        // No number of windows equals this, so the click no longer counts as having given its window the keyboard.
        self.clicked.iter_mut().for_each(|(_, count)| *count = usize::MAX);
    }
}

/// Why a step cannot use its window yet.
#[derive(Clone)]
pub enum Obstacle {
    Missing(Failure),
    Other(Failure),
}

impl PixelStepRun<'_, '_> {
    /// Waits for the screen to settle, and returns a view of the step's window. If that is not in front, it is asked to
    /// come forward, and the view is blank for now.
    pub async fn view(
        &mut self,
        surface: &Surface<'_>,
        since: Option<SurfaceCapture>,
    ) -> Result<SurfaceCapture, Failure> {
        let view = self.in_its_window(surface, surface.settled(since).await?).await?;
        let is_due = self.replay.pixels.windows.last_try.is_none_or(|last| last.elapsed() >= BETWEEN_TRIES);
        let Some(own) = view.window.as_ref().filter(|_| self.obstacle.is_some() && is_due) else { return Ok(view) };
        self.replay.pixels.windows.last_try = Some(Instant::now());
        match (&own.system, &own.pictured, surface) {
            (Some(system), _, Surface::Screen(screen)) if !system.is_active || !system.is_shown => {
                screen.activate(system.id).await?
            }
            (_, Some(pictured), _) => {
                let (spot, ends) = (centre(pictured.title_area), pictured.title_area.inflate(-2, 0).to_f64());
                let spots = [spot, (ends.min.x, spot.y).into(), (ends.max.x, spot.y).into()];
                let shows = |spot: &_| window_at(&view.windows, *spot).is_some_and(|it| it.area == own.area);
                if let Some(spot) = spots.into_iter().find(shows) {
                    surface.click(&view, spot, MouseButton::Left, 1).await?;
                    self.note_click(&view, spot);
                }
            }
            _ => {}
        }
        self.in_its_window(surface, surface.settled(None).await?).await
    }

    /// Cuts a capture down to the step's window, and sets `obstacle` if that is missing or not in front.
    pub async fn in_its_window(
        &mut self,
        surface: &Surface<'_>,
        mut view: SurfaceCapture,
    ) -> Result<SurfaceCapture, Failure> {
        let (wanted, system) = (self.wanted_window(), surface.system_windows().await?);
        self.require_client(wanted.as_ref(), system.as_deref())?;
        (self.obstacle, self.has_a_window_system) = (None, system.is_some());
        // A client that was recorded as a whole is the whole screen of a direct connection.
        let wanted = wanted.filter(|it| system.is_some() || !it.title.is_empty());
        if wanted.is_some() || system.is_some() {
            let title = wanted.as_ref().map(|it| it.title.clone()).filter(|title| !title.is_empty());
            view.windows = self.windows_in(&view, system, title).await?;
        }
        let Some(wanted) = wanted else { return Ok(view) };
        match self.choose(&wanted, &view.windows) {
            Ok(own) => {
                self.obstacle = self.in_front_of(own, &wanted, &view.windows).map(Obstacle::Other);
                (view.frame, view.window) = (own.alone(&view.whole), Some(own.clone()));
            }
            Err(obstacle) => self.obstacle = Some(obstacle),
        }
        if self.obstacle.is_some() {
            view.frame = Arc::new(windows::only(&view.whole, &[], &[]));
        }
        Ok(view)
    }

    /// Fails unless keys still go to the window of `view`. It is quick enough to be called before each key.
    pub async fn require_keyboard(&self, surface: &Surface<'_>, view: &SurfaceCapture) -> Result<(), Failure> {
        let clicked =
            self.replay.pixels.windows.clicked.as_ref().map(|(own, _)| own).filter(|own| own.client().is_some());
        let own = view.window.as_ref().or(clicked).and_then(|own| own.system.as_ref());
        let (Surface::Screen(screen), Some(own)) = (surface, own) else { return Ok(()) };
        if screen.active_window().await? == Some(own.id) {
            return Ok(());
        }
        if own.is_a_remote_client() && screen.windows().await?.iter().flatten().all(|it| it.id != own.id) {
            return Err(client_gone(&own.title));
        }
        Err(Failure::test(format!("The window \"{}\" lost the keyboard, so nothing more was typed.", own.title))
            .with_remedy("See which window came forward, in the step's picture."))
    }

    /// Remembers that the pointer has clicked in a window, which gives that window the keyboard.
    pub fn note_click(&mut self, view: &SurfaceCapture, at: Spot) {
        let own = view.window.as_ref().or_else(|| window_at(&view.windows, at));
        self.replay.pixels.windows.clicked = own.map(|own| (own.clone(), view.windows.len()));
    }

    /// Whether the windows have opened and closed that did so at recording. If not, returns what is amiss.
    pub async fn missing_window_effect(
        &self,
        surface: &Surface<'_>,
        (before, now): (&SurfaceCapture, &SurfaceCapture),
        effect: &Effect,
    ) -> Result<Option<String>, Failure> {
        let closes = before.window.as_ref().filter(|_| effect.closes_window);
        if effect.opens_window.is_none() && closes.is_none() {
            return Ok(None);
        }
        let system = surface.system_windows().await?;
        if closes.is_none_or(|own| own.pictured.is_some()) {
            self.require_client(self.wanted_window().as_ref(), system.as_deref())?;
        }
        let sought = effect.opens_window.clone().or(closes.map(|own| own.title.text().to_owned()));
        let open = self.windows_in(now, system, sought).await?;
        let is_new = |it: &&OpenWindow| !it.is_among(&before.windows);
        // In a picture, a larger window may only have been hidden until now.
        let is_a_dialog =
            |it: &&OpenWindow| it.pictured.is_none() || closes.is_none_or(|own| it.area.area() <= own.area.area());
        let has_the_keyboard = |it: &&OpenWindow| it.may_have_the_keyboard();
        let instead = open
            .iter()
            .filter(is_a_dialog)
            .filter(has_the_keyboard)
            .find(is_new)
            .map(|it| format!(" \"{}\" opened.", it.title.text()))
            .unwrap_or_default();
        let stays = |own: &&OpenWindow| {
            open.iter().any(|it| it.is_the_same_as(own) && it.title.is(own.title.text()) && it.is_shown())
        };
        Ok(match (&effect.opens_window, closes.filter(stays)) {
            (Some(title), _) if !open.iter().any(|it| it.title.is(title)) => {
                Some(format!("the window \"{title}\" did not open.{instead}"))
            }
            (_, Some(own)) => Some(format!("the window \"{}\" did not close.{instead}", own.title.text())),
            // An error message may take the dialog's place.
            (None, None) if !instead.is_empty() => Some(format!("another window came up:{instead}")),
            _ => None,
        })
    }

    async fn windows_in(
        &self,
        view: &SurfaceCapture,
        system: Option<Vec<SystemWindow>>,
        title: Option<String>,
    ) -> Result<Vec<OpenWindow>, Failure> {
        let (scene, ocr) = (Scene { frame: Arc::clone(&view.whole), system }, Arc::clone(self.replay.options.ocr));
        blocking(move || Ok(scene.windows_with(&ocr, title.as_deref())?)).await
    }

    /// Keys that name no window must stay in the remote client that was clicked last.
    fn wanted_window(&self) -> Option<WindowDetails> {
        let client = self.last_client().filter(|_| self.step.action.target().is_none());
        let implied = || Some(WindowDetails { client: client?.title.clone(), ..WindowDetails::default() });
        self.step.window().map(|window| window.details()).or_else(implied)
    }

    fn last_client(&self) -> Option<&SystemWindow> {
        self.replay.pixels.windows.clicked.as_ref()?.0.client()
    }

    fn require_client(&self, wanted: Option<&WindowDetails>, system: Option<&[SystemWindow]>) -> Result<(), Failure> {
        let is_meant = |last: &&SystemWindow| {
            wanted.is_none_or(|it| Title::exact(&last.title).is(&it.client) || it.client.is_empty())
        };
        let gone = self
            .last_client()
            .filter(is_meant)
            .filter(|last| system.is_some_and(|all| all.iter().all(|it| it.id != last.id)));
        // A published application shows each of its dialogs as a client window of its own.
        let is_the_last = system.is_some_and(|all| !all.iter().any(SystemWindow::is_a_remote_client));
        gone.filter(|_| is_the_last || wanted.is_none()).map_or(Ok(()), |last| Err(client_gone(&last.title)))
    }

    fn choose<'w>(&self, wanted: &WindowDetails, all: &'w [OpenWindow]) -> Result<&'w OpenWindow, Obstacle> {
        let name = if wanted.title.is_empty() { &wanted.client } else { &wanted.title };
        let same: Vec<&OpenWindow> = all.iter().filter(|it| it.is(wanted)).collect();
        let clicked = self.replay.pixels.windows.clicked.as_ref().map(|(own, _)| own);
        // Of several with the same title, one that has opened over the others is meant, or else the one in use.
        let is_on_top = |own: &&&OpenWindow| {
            clicked.is_some() && same[1..].iter().all(|it| it.over.iter().any(|(_, area, _)| *area == own.area))
        };
        let in_use = same.iter().find(|it| clicked.is_some_and(|own| own.is_the_same_as(it)));
        match (&same[..], same.first().filter(is_on_top).or(in_use)) {
            ([own], _) | (_, Some(own)) => Ok(own),
            ([], _) => {
                let has_its_client =
                    |it: &OpenWindow| it.client().is_some_and(|own| Title::exact(&own.title).is(&wanted.client));
                if !wanted.client.is_empty() && self.has_a_window_system && !all.iter().any(has_its_client) {
                    return Err(Obstacle::Other(client_gone(&wanted.client)));
                }
                let front = all
                    .iter()
                    .find(|it| it.is_shown())
                    .map(|it| format!(" The one in front is \"{}\".", it.title.text()));
                Err(Obstacle::Missing(
                    Failure::test(format!("The window \"{name}\" is not open, so nothing was touched.{}", front.unwrap_or_default()))
                        .with_remedy("Check the earlier steps. If a part of the title varies, write * for it in the step's `window`."),
                ))
            }
            _ => Err(Obstacle::Other(
                Failure::test(format!("{} windows are titled \"{name}\", so none was touched.", same.len()))
                    .with_remedy("Close the others before the run."),
            )),
        }
    }

    /// Says what keeps the window from taking input, if anything does.
    fn in_front_of(&mut self, own: &OpenWindow, wanted: &WindowDetails, all: &[OpenWindow]) -> Option<Failure> {
        let is_unexpected = |title: &Title| !wanted.behind.iter().any(|it| title.is(it));
        let over = own
            .over
            .iter()
            .find(|(title, _, is_a_dialog)| *is_a_dialog && is_unexpected(title))
            .map(|(title, ..)| title);
        let other = match &own.system {
            Some(system) if !system.is_active || !system.is_shown => {
                let active = all.iter().find(|it| it.system.as_ref().is_some_and(|it| it.is_active));
                Some(active.map(|it| it.title.text()))
            }
            _ if over.is_some() => Some(over.map(Title::text)),
            _ if own.pictured.is_none() => None,
            _ => (self.step.action.target().is_none() && !self.has_the_keyboard(own, all)).then_some(None),
        }?;
        let other = other.map(|title| format!(" \"{title}\" is in front.")).unwrap_or_default();
        let message =
            format!("The window \"{}\" does not come forward, so nothing was touched.{other}", own.title.text());
        Some(
            Failure::test(message)
                .with_remedy("If a dialog is in the way, see why it opened, or add steps that answer it."),
        )
    }

    /// In a picture, only the look of its title bar shows that a window has the keyboard.
    fn has_the_keyboard(&mut self, own: &OpenWindow, all: &[OpenWindow]) -> bool {
        let state = &mut self.replay.pixels.windows;
        let looks_active =
            |it: &OpenWindow| it.pictured.as_ref().zip(state.active_look).is_some_and(|(it, look)| it.has_look(look));
        let was_clicked =
            state.clicked.as_ref().is_some_and(|(it, count)| it.is_the_same_as(own) && *count == all.len());
        let has_it = looks_active(own) || (was_clicked && !all.iter().any(looks_active));
        if has_it {
            state.active_look = own.pictured.as_ref().map(|it| it.look);
        }
        has_it
    }
}

fn client_gone(title: &str) -> Failure {
    Failure::environment(format!("The remote desktop's window \"{title}\" has gone, so nothing more was sent."))
        .with_remedy("Connect again. With rdp:// as the screen, Surefoot makes the connection itself.")
}
