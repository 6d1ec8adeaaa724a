//! Looks at the page or the screen after a step has failed, for the person who repairs it: which controls could be its
//! target, and how the step would have to read in order to hold.

use std::sync::Arc;

use surefoot_base::outcome::{Failure, Heal, Rung};
use surefoot_base::threads::blocking;
use surefoot_core::credentials::clean_address;
use surefoot_core::flow::{Action, CheckAction, Input, InputAction, Step, escape_variables};
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::pixels::PixelTarget;
use surefoot_core::probe::{Handle, InspectOptions, Reading};
use surefoot_core::target::Target;
use surefoot_core::words::{clip, fold, replace_words};
use surefoot_desktop::Frame;
use surefoot_driver::Tab;
use surefoot_formats::flat_flow::PlannedStep;
use surefoot_matcher::{LEXICON, MAX_EXPLAINED, Rules};
use surefoot_pixels::space::stored;
use surefoot_pixels::{Pointer, Screen, pictures};

use super::state::Replay;
use super::surface::Surface;
use super::{act, drag};
use crate::heal::{FramedDocument, TargetFinder};
use crate::pixel_recorder::PixelRecorder;
use crate::scene::{Scene, window_at};

/// Of a longer text, a check keeps only the beginning.
const LONGEST_TEXT: usize = 200;

#[derive(Default)]
pub struct Examination {
    /// The page or the screen, with secrets painted out.
    pub frame: Option<Frame>,
    pub suggestions: Vec<Suggestion>,
    /// Whether it is the end of a drag that is missing, and not its start.
    pub is_about_the_drop: bool,
    /// The step with the text, the value or the number that is there now.
    pub amended: Option<Step>,
    is_a_mismatch: bool,
    /// The document in which the suggestions are outlined.
    outlined: Option<FramedDocument>,
    tab: Option<Tab>,
}

pub struct Suggestion {
    /// As it would be written to the flow.
    pub target: Target,
    /// Its box, in shares of the frame's width and height.
    pub area: Rect,
}

impl Examination {
    /// The window in which the repair asks may be covering the application, where the person is now to act.
    pub fn bring_page_to_front(&self) {
        self.tab.iter().for_each(|tab| tab.bring_to_front());
    }

    pub async fn remove_outlines(&self) {
        if let Some(place) = &self.outlined {
            // This fails only if the document has gone, with its outlines.
            let _ = place.document.highlight_all(&[]).await;
        }
    }
}

impl Replay<'_> {
    /// Examines the step at `index` in the plan, and outlines the suggestions in the page. Whatever cannot be found out
    /// is left out, because the person can still point or record.
    pub async fn examine(&mut self, index: usize, failure: &Failure) -> Examination {
        let is_a_mismatch = failure.expected.is_some();
        let (planned, mut found) =
            (&self.plan.layout.steps[index], Examination { is_a_mismatch, ..Default::default() });
        let Ok(mut step) = self.variables.fill(&planned.step, planned.scope) else { return found };
        if self.plan.on_pixels[index] {
            let _ = self.examine_pixels(index, &step, &mut found).await;
        } else if let Some(tabs) = self.tabs
            && !matches!(step.action, Action::Tab(_))
            && let Ok(tab) = self.tab_for(&mut step, tabs).await
        {
            let _ = self.examine_page(index, &step, &tab, &mut found).await;
            found.tab = Some(tab);
        }
        found
    }

    /// Returns a target that the person has pointed at as it would be written to the step at `index`, with its
    /// variables. `None` if a secret is a part of what identifies it.
    pub fn written_form(&mut self, index: usize, new: Target) -> Option<Target> {
        let planned = &self.plan.layout.steps[index];
        let written = planned.step.action.target()?;
        let old = self.variables.fill_rule(written, planned.scope).ok()?;
        let mut target =
            self.storable_healed_target(&Heal { old, new, ..Heal::by(Rung::Selectors) }, written, planned)?;
        // Only a record that the flow has named can be the newest of that name.
        let has_variables = !self.variables.used_by(&target, planned.scope).is_empty();
        target.fingerprint.iter_mut().for_each(|fingerprint| fingerprint.newest &= has_variables);
        Some(target)
    }

    /// Describes the control at a point of an examined frame, which is given in shares of its width and height.
    pub async fn point_at_pixels(&mut self, index: usize, frame: Frame, at: Point) -> Result<Option<Target>, Failure> {
        let mut recorder = PixelRecorder::new(Arc::clone(self.options.ocr), None, None);
        let at = Point { x: at.x * f64::from(frame.width()), y: at.y * f64::from(frame.height()) };
        let system = match &self.pixels.surface {
            Some(surface) => surface.system_windows().await?,
            None => None,
        };
        recorder.see(Scene { frame, system });
        let pointed = blocking(move || recorder.point_at(at, false)).await?;
        Ok(self.with_pixels_of(index, pointed.target))
    }

    fn with_pixels_of(&mut self, index: usize, new: Target) -> Option<Target> {
        let pixels = self.written_form(index, Target { pixels: new.pixels, ..Target::default() })?.pixels;
        Some(Target { pixels, ..self.plan.layout.steps[index].step.action.target()?.clone() })
    }

    async fn examine_pixels(&mut self, index: usize, step: &Step, found: &mut Examination) -> Option<()> {
        let planned = &self.plan.layout.steps[index];
        let frame = self.pixels.surface.as_ref()?.capture().await.ok()?.frame;
        found.frame = Some(Arc::clone(&frame));
        let (sought, ocr) = (step.action.target()?.pixels.clone()?, Arc::clone(self.options.ocr));
        let whole = Rect::new(0.0, 0.0, frame.width().into(), frame.height().into());
        let scene = Scene { frame, system: self.pixels.surface.as_ref()?.system_windows().await.ok()? };
        let search = move || {
            let open = scene.windows(&ocr)?;
            let own = sought.window.as_ref().and_then(|wanted| open.iter().find(|it| it.is(&wanted.details())));
            let frame = own.map_or_else(|| Arc::clone(&scene.frame), |own| own.alone(&scene.frame));
            let screen = Screen::new(&frame, &ocr);
            let outcome = surefoot_pixels::find(&screen, &sought, Rules::new(LEXICON))?;
            let reading = outcome.found.as_ref().map(|(area, _)| screen.reading(*area)).transpose()?;
            let mut described = Vec::new();
            for sighting in outcome.sightings.iter().take(MAX_EXPLAINED) {
                let pixels = surefoot_pixels::describe(&screen, Pointer::Box(sighting.area))?.map(pictures::target_of);
                let window = window_at(&open, sighting.area.center().to_f64()).and_then(|own| own.named());
                described.extend(pixels.map(|pixels| (stored(sighting.area), PixelTarget { window, ..pixels })));
            }
            Ok((reading.filter(|it| !it.is_masked).map(|it| it.text()), described))
        };
        let (text, described) = blocking(search).await.ok()?;
        let reading = text.map(|text| Reading { value: Some(text.clone()), text, ..Reading::default() });
        found.amended = reading
            .filter(|_| found.is_a_mismatch && step.action.is_check())
            .and_then(|it| self.with_reading(planned, &it));
        for (rect, pixels) in described {
            let target = self.with_pixels_of(index, Target { pixels: Some(pixels.into()), ..Target::default() });
            found.suggestions.extend(target.map(|target| Suggestion { target, area: share(rect, whole) }));
        }
        Some(())
    }

    async fn examine_page(&mut self, index: usize, step: &Step, tab: &Tab, found: &mut Examination) -> Option<()> {
        let planned = &self.plan.layout.steps[index];
        let surface = Surface::Page { tab: tab.clone(), part: None, secrets: &self.plan.secrets };
        let Some(target) = step.action.target() else {
            found.frame = surface.capture().await.ok().map(|capture| capture.frame);
            found.amended = self.with_page(planned, tab).await;
            return Some(());
        };
        let test_id_attributes = self.options.settings.test_id_attributes.clone();
        let mut options = InspectOptions { purpose: act::needs_of(&step.action).purpose, test_id_attributes };
        let mut finder = TargetFinder::new(tab, target, options.clone(), self.options.heal_options);
        let mut located = finder.look(true).await.ok().flatten();
        if let (Action::Input(InputAction::Drag { to, .. }), Some(_)) = (&step.action, &located) {
            (options.purpose, found.is_about_the_drop) = (drag::purpose_of(to), true);
            finder = TargetFinder::new(tab, to, options.clone(), self.options.heal_options);
            located = finder.look(true).await.ok().flatten();
        }
        found.frame = surface.capture().await.ok().map(|capture| capture.frame);
        found.amended = match (&step.action, &located) {
            _ if !found.is_a_mismatch => None,
            (Action::Check(CheckAction::AssertCount { .. }), _) => {
                with_count(&planned.step, finder.count().await.ok()??)
            }
            (action, None) if action.checks_absence() => self.with_page(planned, tab).await,
            (_, Some(it)) => self.with_reading(planned, &it.place.document.read(it.handle()).await.ok()?.ok()?),
            (_, None) => None,
        };
        if found.is_a_mismatch || step.action.checks_absence() {
            return Some(());
        }
        let (place, handles) = match located {
            Some(located) => (located.place.clone(), vec![located.handle()]),
            // What resembles a calendar's frame is other frames, and no calendar.
            None if matches!(step.action, Action::Input(InputAction::PickDate { .. })) => return Some(()),
            None => {
                let place = finder.place().await.ok()??;
                (place, finder.likeliest(MAX_EXPLAINED))
            }
        };
        let (view, placement) = (tab.top().await.ok()?.view().await.ok()?, place.placement(None).await.ok()?.ok()?);
        let (scroll, mut outlined) = (place.document.view().await.ok()?.scroll, Vec::<Handle>::new());
        for handle in handles {
            let Ok(Ok(target)) = place.describe(handle, &options).await else { continue };
            let rect = target.fingerprint.as_deref()?.rect.moved_by(Point::default().minus(scroll));
            let area = share(placement.outward_rect(rect), Rect::new(0.0, 0.0, view.width, view.height));
            if let Some(target) = self.written_form(index, target) {
                found.suggestions.push(Suggestion { target, area });
                outlined.push(handle);
            }
        }
        found.outlined.insert(place).document.highlight_all(&outlined).await.ok()
    }

    /// The step with what its element shows now, if that is another step.
    fn with_reading(&mut self, planned: &PlannedStep, reading: &Reading) -> Option<Step> {
        let (mut step, mut written) = (Step::clone(&planned.step), |text: &str| self.written_text(planned, text));
        let value = reading.value.as_deref().filter(|_| !reading.is_secret);
        match &mut step.action {
            Action::Check(CheckAction::AssertText { text, contains, not: false, .. }) if !reading.is_secret => {
                let shown = Some(clip(reading.text.clone(), LONGEST_TEXT)).filter(|shown| !shown.is_empty())?;
                (*text, *contains) = (written(&shown)?, shown != reading.text);
            }
            Action::Check(CheckAction::AssertValue { value: Input::Text(text), not: false, .. }) => {
                *text = written(value?)?
            }
            Action::Check(CheckAction::AssertChecked { checked, .. }) => *checked = reading.checked?,
            Action::Check(CheckAction::AssertSelected { label, .. }) => *label = written(reading.chosen.first()?)?,
            Action::Check(CheckAction::AssertEditable { editable, .. }) => *editable = reading.is_editable,
            Action::Input(InputAction::Fill { value: typed, .. }) => {
                let becomes = Some(written(value?)?).filter(|now| Input::Text(now.clone()) != *typed)?;
                step.effect.get_or_insert_default().becomes = Some(becomes);
            }
            _ => {}
        }
        Some(step).filter(|step| *step != *planned.step)
    }

    /// The step with the page's address, title or heading as it is now, if that is another step.
    async fn with_page(&mut self, planned: &PlannedStep, tab: &Tab) -> Option<Step> {
        let (mut step, top) = (Step::clone(&planned.step), tab.top().await.ok()?);
        match (&mut step.action, step.effect.as_mut().and_then(|effect| effect.heading.as_mut())) {
            (Action::Check(CheckAction::AssertUrl { url, contains }), _) => {
                let now = self.plan.base.shorten(&clean_address(&tab.url()));
                (*url, *contains) = (self.written_text(planned, &now)?, false);
            }
            (Action::Check(CheckAction::AssertTitle { title, contains }), _) => {
                (*title, *contains) = (self.written_text(planned, &fold(&top.view().await.ok()?.title))?, false);
            }
            (_, Some(heading)) => *heading = self.written_text(planned, &top.page_state().await.ok()?.name())?,
            _ => {}
        }
        Some(step).filter(|step| *step != *planned.step)
    }

    /// The text with references to the variables that the step uses. `None` if it holds a secret.
    fn written_text(&mut self, planned: &PlannedStep, text: &str) -> Option<String> {
        let variables = self.variables.used_in(&planned.step, planned.scope);
        let follow = |text: String, (reference, value): &(String, String)| replace_words(&text, value, reference);
        let known = variables.iter().filter(|(_, value)| !value.is_empty());
        (!self.plan.secrets.is_in(text)).then(|| known.fold(escape_variables(text), follow))
    }
}

fn with_count(step: &Step, now: u32) -> Option<Step> {
    let Action::Check(CheckAction::AssertCount { count, target }) = &step.action else { return None };
    let action = Action::Check(CheckAction::AssertCount { count: now, target: target.clone() });
    (now != *count).then(|| Step { action, ..step.clone() })
}

fn share(rect: Rect, whole: Rect) -> Rect {
    Rect::new(rect.x / whole.width, rect.y / whole.height, rect.width / whole.width, rect.height / whole.height)
}
