//! The mouse tools (click, hover, drag and scroll), and the approval and CAPTCHA checks that input tools share.

use serde_json::{Value, json};
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{Action, InputAction, Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_core::probe::Purpose;
use surefoot_core::target::Target;
use surefoot_driver::NOTCH;

use super::arguments::Arguments;
use super::fault::{Code, Fault};
use super::listing::Survey;
use super::risk;
use super::risk::Class;
use super::targeting::{ResolvedTarget, TargetUse, no_target};
use super::workbench::Workbench;

impl Workbench<'_, '_> {
    pub(super) async fn click(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let aimed = self.aim_to_act(arguments, Purpose::Point.into()).await?.ok_or_else(no_target)?;
        let button = serde_json::from_value(json!(arguments.text("button"))).unwrap_or_default();
        let held =
            arguments.text("modifiers").unwrap_or_default().split(['+', ',', ' ', '\n']).filter(|it| !it.is_empty());
        let modifiers = held.map(modifier).collect::<Result<Vec<_>, _>>()?;
        let (target, position) = (aimed.target.clone(), aimed.position);
        let is_plain = button == MouseButton::Left && modifiers.is_empty();
        let action = match (&aimed.element, aimed.kind()) {
            (_, Some(Kind::File)) => {
                return Err(Fault::new(
                    Code::Forbidden,
                    "The tools choose no files.",
                    "Say that the user has to record the upload.",
                ));
            }
            _ if arguments.is_on("double") => Action::Input(InputAction::DoubleClick { button, position, target }),
            (Some((place, handle)), Some(kind @ (Kind::Checkbox | Kind::Radio))) if is_plain => {
                let was = place.document.read(*handle).await?.map_err(|_| Fault::stale())?.checked;
                was.map_or(Action::click(target.clone()), |was| {
                    Action::Input(InputAction::Check { checked: kind == Kind::Radio || !was, target })
                })
            }
            _ => {
                Action::Input(InputAction::Click { button, modifiers, position, hold: None, menu: Vec::new(), target })
            }
        };
        if button != MouseButton::Right {
            self.permit_pressing(&aimed, &action).await?;
        }
        self.act_on(aimed, action).await
    }

    pub(super) async fn hover(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let aimed = self.aim_to_act(arguments, Purpose::Point.into()).await?.ok_or_else(no_target)?;
        let (action, focus) = (
            Action::Input(InputAction::Hover { position: aimed.position, target: aimed.target.clone() }),
            self.pixel_focus.clone(),
        );
        let reply = self.act_on(aimed, action).await;
        self.pixel_focus = self.pixel_focus.take().map(|_| focus.flatten());
        reply
    }

    pub(super) async fn drag(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let usage = TargetUse { purpose: Purpose::Point, is_exact: true };
        let from = self.aim_to_act(arguments, usage).await?.ok_or_else(no_target)?;
        let to = self.aim_directly(&self.survey().await?, arguments, ["to", "to_x", "to_y"], usage).await?;
        let to = to.ok_or_else(|| Fault::bad_arguments("Say where to drop it: with `to`, or `to_x` and `to_y`."))?;
        let action = Action::Input(InputAction::Drag {
            position: from.position,
            to_position: to.position,
            target: from.target.clone(),
            to: to.target.into(),
        });
        // A drag that starts and ends on the same button is a click, and needs the same approval.
        let is_a_click = action.targets().all(|target| *target == from.target) && from.kind() == Some(Kind::Button);
        let class =
            risk::of_words(&to.control_info.words).max(risk::of_pressing(&from.control_info).filter(|_| is_a_click));
        self.permit(class, &action).await?;
        self.act_on(from, action).await
    }

    pub(super) async fn scroll(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let (survey, mut aimed) = self.aim(arguments, Purpose::Inspect.into()).await?;
        if aimed.is_none() && (self.screen.is_some() || self.pixel_focus.is_some()) {
            aimed = Some(self.aim_at_point(&survey, survey.viewport().centre(), Purpose::Inspect.into()).await?);
        }
        let direction = arguments.text("direction").unwrap_or("down");
        let way = |size: Point, end: Point| {
            let by = |size: f64| arguments.number("amount").unwrap_or(0.8 * size).round();
            match direction {
                "up" => (0.0, -by(size.y)),
                "left" => (-by(size.x), 0.0),
                "right" => (by(size.x), 0.0),
                "top" => (0.0, -end.y),
                "bottom" => (0.0, end.y),
                _ => (0.0, by(size.y)),
            }
        };
        if let Some(aimed) = aimed.take_if(|aimed| aimed.target.pixels.is_some()) {
            let (right, down) = way(Point { x: 5.0 * NOTCH, y: 5.0 * NOTCH }, Point { x: 0.0, y: 30.0 * NOTCH });
            let [right, down] = [right, down].map(|by| ((by.abs() / NOTCH).ceil().min(50.0) * by.signum()) as i32);
            let action = Action::Input(InputAction::Wheel {
                right,
                down,
                position: aimed.position,
                target: aimed.target.clone(),
            });
            return self.act_on(aimed, action).await;
        }
        let named =
            arguments.text("frame").or(self.frame.as_deref()).map(|name| survey.frame_named(name)).transpose()?;
        let frame = aimed.as_ref().map(|aimed| aimed.frame).or(named).unwrap_or(0);
        let (place, inner) = (&survey.frames[frame].place, aimed.and_then(|it| it.element).map(|(_, handle)| handle));
        let scroller = place.document.scroller(inner).await?.ok_or_else(Fault::stale)?;
        let target = match scroller.handle {
            Some(handle) => Some(
                place
                    .describe(handle, &self.inspect_options(Purpose::ReadText))
                    .await?
                    .map_err(|_| Fault::stale())?
                    .escaped(),
            ),
            None if frame == 0 => None,
            None => Some(self.page_of(&survey, frame).await?),
        };
        let ((right, down), (offset, end)) = (way(scroller.size, scroller.end), (scroller.offset, scroller.end));
        let (x, y) = ((offset.x + right).clamp(0.0, end.x.max(0.0)), (offset.y + down).clamp(0.0, end.y.max(0.0)));
        if (Point { x, y }).distance(offset) < 1.0 {
            return Err(Fault::new(
                Code::ActionFailed,
                format!("It scrolls no further {direction}."),
                "Name an element in the part to scroll.",
            ));
        }
        let has_a_target = target.is_some();
        let mut reply = self.take(Action::Input(InputAction::Scroll { x, y, target })).await?;
        // Scrolling an element is optional on replay: a redesign may remove the element, and later steps scroll their
        // own targets into view anyway.
        self.steps.last_mut().into_iter().for_each(|step| step.optional = has_a_target);
        (reply["frame"], reply["isAtEnd"]) = (json!(frame), json!(y >= end.y - 1.0));
        Ok(reply)
    }

    /// The target for a frame's whole document.
    pub(super) async fn page_of(&self, survey: &Survey, frame: usize) -> Result<Target, Fault> {
        let mut page = Target::page();
        for (document, frame) in survey.frames[frame].place.frames() {
            page.frames.push(
                document
                    .describe(*frame, &self.inspect_options(Purpose::Inspect))
                    .await?
                    .map_err(|_| Fault::stale())?,
            );
        }
        Ok(page.escaped())
    }

    /// Like `targeting`, for tools that send input. If the page has a CAPTCHA, the user is first asked to solve it, unless
    /// the target is a plain link.
    pub(super) async fn aim_to_act(
        &mut self,
        arguments: &Arguments,
        usage: TargetUse,
    ) -> Result<Option<ResolvedTarget>, Fault> {
        let (survey, mut aimed) = self.aim(arguments, usage).await?;
        let page = survey.frames.first().map(|frame| frame.place.document.clone());
        let leaves =
            aimed.as_ref().is_some_and(|aimed| !aimed.control_info.link.is_empty() && !aimed.control_info.is_scripted);
        if !survey.has_captcha {
            self.solved = None;
        } else if self.solved.as_ref() != Some(&page) && !leaves {
            if !self.gate.hand_over("The page has a CAPTCHA. Please solve it.".to_owned()).await {
                let hint = "Turn it off in the test environment, or run with --headed in a terminal and solve it.";
                return Err(Fault::new(Code::Captcha, "The page has a CAPTCHA, and nobody solved it.", hint));
            }
            self.solved = Some(page);
            self.notices.push("The user has solved the CAPTCHA.".to_owned());
            aimed = self.aim(arguments, usage).await?.1;
        }
        aimed.iter().try_for_each(refuse_captcha).map(|()| aimed)
    }

    /// Gets any approval that is needed to activate the element, whether by a click or by Enter or Space.
    pub(super) async fn permit_pressing(&self, aimed: &ResolvedTarget, action: &Action) -> Result<(), Fault> {
        if aimed.control_info.takes_text || !matches!(aimed.kind(), None | Some(Kind::Button | Kind::Content)) {
            return Ok(());
        }
        if !aimed.control_info.link.is_empty() {
            self.gate.permit_address(&aimed.control_info.link).await?;
        }
        self.ledger.borrow_mut().presses = !risk::only_shows(&aimed.control_info);
        let class = risk::of_pressing(&aimed.control_info);
        if class.is_none() && risk::is_a_search(&aimed.control_info) {
            self.gate.clear(Class::Submit);
        }
        self.permit(class, action).await
    }

    pub(super) async fn permit(&self, class: Option<Class>, action: &Action) -> Result<(), Fault> {
        match class {
            Some(class) => self.gate.permit(class, &self.replay.secrets().redact(&action.describe())).await,
            None => Ok(()),
        }
    }

    pub(super) async fn act_on(&mut self, aimed: ResolvedTarget, action: Action) -> Result<Value, Fault> {
        if aimed.target.pixels.is_some() {
            self.pixel_focus = Some(Some(aimed.control_info).filter(|control_info| control_info.takes_text));
        }
        let mut reply = self.take(action).await?;
        aimed.element.iter().for_each(|_| reply["frame"] = json!(aimed.frame));
        Ok(reply)
    }
}

pub fn refuse_captcha(aimed: &ResolvedTarget) -> Result<(), Fault> {
    let fault = || {
        Fault::new(Code::Forbidden, "That is a part of a CAPTCHA, which only the user may use.", "Go on with the rest.")
    };
    if aimed.control_info.is_captcha { Err(fault()) } else { Ok(()) }
}

fn modifier(name: &str) -> Result<Modifier, Fault> {
    match name.to_lowercase().as_str() {
        "alt" => Ok(Modifier::Alt),
        "control" | "ctrl" => Ok(Modifier::Control),
        "meta" | "cmd" | "super" => Ok(Modifier::Meta),
        "shift" => Ok(Modifier::Shift),
        _ => Err(Fault::bad_arguments(format!("{name:?} is not Alt, Control, Meta or Shift."))),
    }
}
