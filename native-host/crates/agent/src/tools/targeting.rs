//! Resolves a tool call's control number, point, name or selector to a target that can be recorded in a step.

use surefoot_core::fingerprint::Kind;
use surefoot_core::geometry::{Placement, Point};
use surefoot_core::outline::ControlInfo;
use surefoot_core::probe::{Handle, Purpose, Scope, Search, Under};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use surefoot_core::words::fold;
use surefoot_engine::heal::FramedDocument;
use surefoot_engine::pixel_recorder::PointedTarget;
use tokio::time::{Instant, sleep};

use super::arguments::Arguments;
use super::fault::{Code, Fault};
use super::listing::{Entry, Survey};
use super::observe::describe;
use super::pixel_view;
use super::workbench::{APPEAR_TIMEOUT, PAUSE, Workbench};

pub struct ResolvedTarget {
    /// The target, ready to be stored in a step.
    pub target: Target,
    pub position: Option<Point>,
    pub control_info: ControlInfo,
    /// `None` on a screen.
    pub element: Option<(FramedDocument, Handle)>,
    pub frame: usize,
}

/// How a tool uses its target. `is_exact` means that the position within the element matters, as for a drag.
#[derive(Clone, Copy)]
pub struct TargetUse {
    pub purpose: Purpose,
    pub is_exact: bool,
}

impl From<Purpose> for TargetUse {
    fn from(purpose: Purpose) -> TargetUse {
        TargetUse { purpose, is_exact: false }
    }
}

impl ResolvedTarget {
    pub fn kind(&self) -> Option<Kind> {
        self.target
            .fingerprint
            .as_deref()
            .filter(|_| self.target.pixels.is_none())
            .map(|fingerprint| fingerprint.kind())
    }
}

pub fn no_target() -> Fault {
    Fault::bad_arguments("Say which element: with `target`, `x` and `y`, `name` or `selector`.")
}

impl Workbench<'_, '_> {
    /// Resolves the element that the call names, waiting briefly for it to appear. Gives `None` if the call names none.
    pub(super) async fn aim(
        &mut self,
        arguments: &Arguments,
        usage: TargetUse,
    ) -> Result<(Survey, Option<ResolvedTarget>), Fault> {
        let deadline = Instant::now() + APPEAR_TIMEOUT;
        loop {
            let (survey, scope) = self.survey_for(arguments).await?;
            let (name, selector) = (arguments.text("name"), arguments.text("selector"));
            let aimed =
                match (self.aim_directly(&survey, arguments, ["target", "x", "y"], usage).await?, selector, name) {
                    (Some(aimed), ..) => Ok(aimed),
                    (_, Some(text), _) => self.aim_by_selector(&survey, scope, &selector_of(text), usage).await,
                    (_, _, Some(name)) => self.aim_by_name(&survey, scope, name, usage).await,
                    _ => return Ok((survey, None)),
                };
            match aimed {
                Err(fault) if matches!(fault.code, Code::NotFound | Code::Stale) && Instant::now() < deadline => {
                    sleep(PAUSE).await
                }
                other => return other.map(|aimed| (survey, Some(aimed))),
            }
        }
    }

    /// Resolves a control number or a point, read from the arguments called `number`, `x` and `y`.
    pub(super) async fn aim_directly(
        &self,
        survey: &Survey,
        arguments: &Arguments,
        [number, x, y]: [&str; 3],
        usage: TargetUse,
    ) -> Result<Option<ResolvedTarget>, Fault> {
        Ok(Some(match (arguments.number(number), arguments.point(x, y)?) {
            (Some(number), _) => self.aim_at_entry(survey, self.numbers.find(survey, number as u32)?, usage).await?,
            (_, Some(Point { x, y })) => {
                self.aim_at_point(survey, Point { x: x * self.scale.x, y: y * self.scale.y }, usage).await?
            }
            _ => return Ok(None),
        }))
    }

    /// Resolves the focused element. Returns `None` if only the page's body has the focus.
    pub(super) async fn aim_at_focus(&self, survey: &Survey) -> Result<Option<ResolvedTarget>, Fault> {
        let Some((place, handle, _)) = self.receiver(None).await? else { return Ok(None) };
        let aimed = self.aim_at_element(survey, place, handle, Purpose::Edit).await?;
        Ok(Some(aimed).filter(|it| {
            it.target
                .fingerprint
                .as_deref()
                .is_some_and(|fingerprint| fingerprint.tag != "body" || it.control_info.takes_text)
        }))
    }

    pub(super) async fn aim_at_point(
        &self,
        survey: &Survey,
        at: Point,
        usage: TargetUse,
    ) -> Result<ResolvedTarget, Fault> {
        let outside = || Fault::bad_arguments("That point is outside the screenshot.");
        survey.viewport().contains(at).then_some(()).ok_or_else(outside)?;
        let (mut canvas, mut part) = (
            ResolvedTarget {
                target: Target::default(),
                position: None,
                control_info: ControlInfo::default(),
                element: None,
                frame: 0,
            },
            None,
        );
        if self.screen.is_none() {
            let (place, handle, placement) = self.receiver(Some(at)).await?.ok_or_else(outside)?;
            let rect = place.document.read(handle).await?.map_err(|_| Fault::stale())?.rect.unwrap_or_default();
            canvas = self.aim_at_element(survey, place, handle, usage.purpose).await?;
            if canvas.target.fingerprint.as_deref().is_none_or(|fingerprint| fingerprint.tag != "canvas") {
                // Most controls behave the same wherever they are clicked, and an offset breaks when they are restyled.
                let is_needed = usage.is_exact || matches!(canvas.kind(), Some(Kind::Content | Kind::Slider));
                return Ok(ResolvedTarget {
                    position: is_needed.then(|| rect.offset_of(placement.inward(at))),
                    ..canvas
                });
            }
            part = Some(placement.outward_rect(rect));
        }
        let element = canvas.element.is_some().then(|| canvas.target.clone());
        let PointedTarget { target, position, .. } =
            self.point_on(self.capture(part).await?, element, at, usage.is_exact).await?;
        let own = target.pixels.as_deref().map(pixel_view::control_info_of).unwrap_or_default();
        Ok(ResolvedTarget {
            target,
            position,
            control_info: ControlInfo { is_captcha: canvas.control_info.is_captcha, ..own },
            ..canvas
        })
    }

    pub(super) async fn aim_at_element(
        &self,
        survey: &Survey,
        place: FramedDocument,
        handle: Handle,
        purpose: Purpose,
    ) -> Result<ResolvedTarget, Fault> {
        let inspect_options = self.inspect_options(purpose);
        // This must precede `describe`, because it also makes the in-page script treat a doubtful field as secret.
        let mut control_info =
            place.document.control_info(handle, &inspect_options).await?.map_err(|_| Fault::stale())?;
        for (document, frame) in place.frames() {
            control_info.is_captcha |=
                document.control_info(*frame, &inspect_options).await?.map_err(|_| Fault::stale())?.is_captcha;
        }
        let target = place.describe(handle, &inspect_options).await?.map_err(|_| Fault::stale())?.escaped();
        let frame = survey.frames.iter().position(|frame| frame.place.document == place.document).unwrap_or_default();
        Ok(ResolvedTarget { target, position: None, control_info, element: Some((place, handle)), frame })
    }

    /// Returns the selector's visible matches in the frame `scope`, or in all frames if that is `None`.
    pub(super) async fn matches(
        &self,
        survey: &Survey,
        scope: Option<usize>,
        selector: &Selector,
        purpose: Purpose,
    ) -> Result<Vec<(FramedDocument, Handle)>, Fault> {
        self.tab()?;
        let (search, mut found) = (
            Search {
                inspect_options: self.inspect_options(purpose),
                selectors: vec![selector.clone()],
                scope: Scope::AllSelectors,
            },
            Vec::new(),
        );
        for (_, frame) in survey.frames.iter().enumerate().filter(|(index, _)| scope.is_none_or(|it| it == *index)) {
            let snapshot = frame.place.document.search(&search).await?;
            if snapshot.hits.iter().any(|hits| hits.invalid) {
                return Err(Fault::bad_arguments(format!("The browser cannot read the selector {selector}.")));
            }
            found.extend(snapshot.candidates.iter().filter(|it| it.visible).map(|it| (frame.place.clone(), it.handle)));
        }
        Ok(found)
    }

    async fn aim_at_entry(&self, survey: &Survey, entry: &Entry, usage: TargetUse) -> Result<ResolvedTarget, Fault> {
        match entry.line.handle.filter(|_| !entry.is_drawn) {
            Some(handle) => {
                self.aim_at_element(survey, survey.frames[entry.frame].place.clone(), handle, usage.purpose).await
            }
            None => self.aim_at_point(survey, entry.line.rect.centre(), usage).await,
        }
    }

    async fn aim_by_selector(
        &mut self,
        survey: &Survey,
        scope: Option<usize>,
        selector: &Selector,
        usage: TargetUse,
    ) -> Result<ResolvedTarget, Fault> {
        let mut found = self.matches(survey, scope, selector, usage.purpose).await?;
        if found.len() > 1 {
            let is_found = |entry: &&Entry| {
                found.iter().any(|(place, handle)| {
                    entry.line.handle == Some(*handle) && survey.frames[entry.frame].place.document == place.document
                })
            };
            return Err(self.ambiguous(
                survey,
                &selector.to_string(),
                &Vec::from_iter(survey.entries.iter().filter(is_found)),
            ));
        }
        let missing = || {
            Fault::new(
                Code::NotFound,
                format!("Nothing that shows matches {selector}."),
                "Call find_interactive_elements.",
            )
        };
        let (place, handle) = found.pop().ok_or_else(missing)?;
        self.aim_at_element(survey, place, handle, usage.purpose).await
    }

    async fn aim_by_name(
        &mut self,
        survey: &Survey,
        scope: Option<usize>,
        name: &str,
        usage: TargetUse,
    ) -> Result<ResolvedTarget, Fault> {
        let wanted = fold(name).to_lowercase();
        let own = |entry: &Entry| {
            let is_labelled = entry.is_drawn && entry.line.name.is_empty();
            if is_labelled { &entry.context } else { &entry.line.name }.trim_end_matches([':', '*', ' ']).to_lowercase()
        };
        let controls = survey.within(scope).filter(|entry| entry.is_a_control());
        let mut found: Vec<&Entry> = controls.filter(|entry| own(entry).contains(&wanted)).collect();
        let is_a_field = |entry: &Entry| {
            usage.purpose == Purpose::Edit && !matches!(entry.line.role.as_str(), "text" | "link" | "button")
        };
        let preferences: [&dyn Fn(&Entry) -> bool; 3] =
            [&|it| own(it) == wanted, &|it| !it.line.is_covered, &is_a_field];
        for is_preferred in preferences {
            if found.iter().any(|entry| is_preferred(entry)) {
                found.retain(|entry| is_preferred(entry));
            }
        }
        match found[..] {
            [entry] => self.aim_at_entry(survey, entry, usage).await,
            [] if self.screen.is_some() => {
                Err(Fault::new(Code::NotFound, format!("Nothing reads {name:?}."), "Give a point."))
            }
            [] => {
                self.aim_by_selector(survey, scope, &Selector { text: Some(fold(name)), ..Selector::default() }, usage)
                    .await
            }
            _ => Err(self.ambiguous(survey, &format!("{name:?}"), &found)),
        }
    }

    fn ambiguous(&mut self, survey: &Survey, sought: &str, found: &[&Entry]) -> Fault {
        let each = found
            .iter()
            .take(10)
            .map(|entry| format!(" {}.", describe(entry, Some(self.numbers.of(survey, entry)), 80)));
        let message = format!("Several elements match {sought}.{}", each.collect::<String>());
        Fault::new(Code::Ambiguous, message, "Give the number of the one that you mean.")
    }

    /// Finds the element at the point `at`, or the focused element if `at` is `None`, descending into frames.
    async fn receiver(&self, at: Option<Point>) -> Result<Option<(FramedDocument, Handle, Placement)>, Fault> {
        let (mut place, mut placement) = (FramedDocument::top(self.tab()?).await?, Placement::TOP);
        loop {
            match place.document.receiver(at.map(|at| placement.inward(at))).await? {
                Under::Blank => return Ok(None),
                Under::Element(handle) => return Ok(Some((place, handle, placement))),
                Under::Frame(frame, inner) => (place, placement) = (place.enter(frame).await?, placement.nest(inner)),
            }
        }
    }
}

/// Parses a CSS or XPath selector. Models also use other tools' prefixes, so `css=`, `xpath=` and `text=` work too.
pub fn selector_of(text: &str) -> Selector {
    match text.trim().split_once('=') {
        _ if text.trim().starts_with(['/', '(']) => Selector { xpath: Some(text.to_owned()), ..Selector::default() },
        Some(("xpath", xpath)) => Selector { xpath: Some(xpath.to_owned()), ..Selector::default() },
        Some(("text", words)) => {
            Selector { text: Some(fold(words.trim_matches(['"', '\'']))), partial: true, ..Selector::default() }
        }
        _ => Selector { pierce: true, ..Selector::css(text.trim().trim_start_matches("css=")) },
    }
}
