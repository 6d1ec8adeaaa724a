//! The tools that type, press keys and select options. Text written by a model never reaches a secret field.

use serde_json::{Value, json};
use surefoot_base::keys::Chord;
use surefoot_core::credentials::names_a_secret;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{Action, Input, InputAction, SelectOption, Step, escape_variables};
use surefoot_core::outline::ControlInfo;
use surefoot_core::probe::Purpose;
use surefoot_core::recording::secret_name;
use surefoot_core::words::fold;

use super::arguments::Arguments;
use super::fault::{Code, Fault};
use super::pointing::refuse_captcha;
use super::risk;
use super::risk::Class;
use super::targeting::{ResolvedTarget, no_target};
use super::workbench::Workbench;

const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];

impl Workbench<'_, '_> {
    pub(super) async fn type_text(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let named = self.aim_to_act(arguments, Purpose::Edit.into()).await?;
        let is_named = named.is_some();
        let (aimed, control_info) = self.target_or_focused(named).await?;
        let whole = arguments.given("text").replace("\r\n", "\n");
        let is_a_text_area =
            aimed.as_ref().and_then(|it| it.target.fingerprint.as_deref()).is_some_and(|it| it.tag == "textarea");
        let text = if is_a_text_area { &whole } else { whole.strip_suffix('\n').unwrap_or(&whole) };
        if text.contains(|c: char| c.is_control() && !(c == '\n' && control_info.is_multiline)) {
            return Err(Fault::bad_arguments(
                "The text holds a line break or a tab. Type each part by itself, with press_key between.",
            ));
        }
        let value = self.input_for(text, aimed.as_ref(), &control_info).await?;
        let clears =
            arguments.flag("clear").unwrap_or(is_named || control_info.is_all_selected) || control_info.is_secret;
        let action = match (aimed.as_ref().map(|aimed| (aimed.kind(), aimed.target.clone())), value.clone()) {
            (_, None) => None,
            (Some((Some(Kind::Select), _)), _) => {
                return Err(Fault::bad_arguments("That is a list. Use select_option."));
            }
            (Some((Some(Kind::Field | Kind::Password | Kind::Slider) | None, target)), Some(value)) => {
                let is_set_whole = clears || (target.pixels.is_none() && !control_info.takes_text);
                Some(if is_set_whole {
                    Action::Input(InputAction::Fill { value, target })
                } else {
                    Action::Input(InputAction::Type { value, target })
                })
            }
            (None, Some(value)) if self.pixel_focus.is_some() => Some(Action::Input(InputAction::TypeText { value })),
            _ => {
                return Err(Fault::new(
                    Code::NotFound,
                    "That is no field, or no field has the focus.",
                    "Give the field's number.",
                ));
            }
        };
        let mut reply = json!({ "did": "The user filled it in." });
        if let Some(action) = action {
            if text.contains('\n') && !is_a_text_area {
                self.permit(Some(Class::Submit), &action).await?;
            }
            self.ledger.borrow_mut().typed.extend((!control_info.is_for_searching).then(|| text.to_owned()));
            reply = self.run_key_action(aimed.as_ref(), action, matches!(value, Some(Input::Text(_)))).await?;
        }
        if arguments.is_on("press_enter") || text.len() < whole.len() {
            // What was typed may have changed the field, and with it what Enter would do.
            let (aimed, control_info) = self.target_or_focused(None).await?;
            let entered = self.press(aimed, control_info, "Enter").await;
            let entered = entered
                .map_err(|fault| Fault { message: format!("The text was typed. {}", fault.message), ..fault })?;
            reply["did"] = json!(format!("{}, and press Enter", reply["did"].as_str().unwrap_or_default()));
            entered.get("url").into_iter().for_each(|url| reply["url"] = url.clone());
        }
        Ok(reply)
    }

    pub(super) async fn press_key(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let named = self.aim_to_act(arguments, Purpose::Edit.into()).await?;
        let (aimed, control_info) = self.target_or_focused(named).await?;
        self.press(aimed, control_info, arguments.given("key")).await
    }

    pub(super) async fn select_option(&mut self, arguments: &Arguments) -> Result<Value, Fault> {
        let aimed = self.aim_to_act(arguments, Purpose::Edit.into()).await?.ok_or_else(no_target)?;
        if aimed.kind() != Some(Kind::Select) {
            return Err(Fault::new(
                Code::BadArguments,
                "That is not a native list.",
                "Click it, and then click the option.",
            ));
        }
        let known = &aimed.control_info.options;
        let find = |wanted: &str| {
            let wanted = fold(wanted);
            let by_label = known.iter().find(|(label, _)| label.to_lowercase() == wanted.to_lowercase());
            let found = by_label.or_else(|| known.iter().find(|(_, value)| *value == wanted)).ok_or_else(|| {
                let labels: Vec<&String> = known.iter().take(100).map(|(label, _)| label).collect();
                Fault::new(
                    Code::NotFound,
                    format!("It has no option {wanted:?}."),
                    format!("Its options are {labels:?}."),
                )
            });
            found.map(|(label, value)| SelectOption::new(Some(escape_variables(label)), Some(escape_variables(value))))
        };
        let options = arguments.given("option").split('\n').map(find).collect::<Result<Vec<_>, _>>()?;
        // Inside a form, approval is left to the submit button, whose risk check includes the chosen options.
        let labels = options.iter().flat_map(|option| &option.label).filter(|_| aimed.control_info.form.is_none());
        let class = labels.filter_map(|label| risk::of_words(label)).filter(|class| *class == Class::Delete).max();
        let action = Action::select(options, aimed.target.clone());
        self.permit(class, &action).await?;
        self.act_on(aimed, action).await
    }

    async fn press(
        &mut self,
        aimed: Option<ResolvedTarget>,
        control_info: ControlInfo,
        key: &str,
    ) -> Result<Value, Fault> {
        let key = key.replace("super", "Meta").replace("Page_", "Page").replace("KP_", "");
        let key = ["Up", "Down", "Left", "Right"].iter().fold(key, |key, way| match key.rsplit('+').next() {
            Some(last) if last.eq_ignore_ascii_case(way) => format!("{}Arrow{way}", &key[..key.len() - way.len()]),
            _ => key,
        });
        let mut held =
            Chord::parse(&key).map_err(|name| Fault::bad_arguments(format!("{name:?} is not a key.")))?.names();
        let last = held.pop().unwrap_or_default();
        if held.iter().any(|name| !MODIFIERS.contains(&name.as_str())) || last.contains(char::is_control) {
            return Err(Fault::bad_arguments("Press one key at a time, with Alt, Control, Meta or Shift if need be."));
        }
        if control_info.is_secret && !["Enter", "Tab", "Escape"].contains(&last.as_str()) {
            return Err(secret_field("Only Enter, Tab and Escape can be pressed in a secret field."));
        }
        let key = held
            .iter()
            .map(String::as_str)
            .chain([if last == " " { "Space" } else { &last }])
            .collect::<Vec<_>>()
            .join("+");
        let action =
            Action::Input(InputAction::Press { key, target: aimed.as_ref().map(|aimed| aimed.target.clone()) });
        let is_a_command = held.iter().any(|name| name != "Shift");
        let is_a_button = aimed
            .as_ref()
            .is_some_and(|it| matches!(it.kind(), Some(Kind::Button | Kind::Content)) && !control_info.takes_text);
        let is_focus_unknown = self.pixel_focus.is_some() && aimed.is_none() && !control_info.takes_text;
        match (last.to_lowercase().as_str(), &aimed) {
            ("enter" | " ", Some(aimed)) if is_a_button && !is_a_command => {
                self.permit_pressing(aimed, &action).await?
            }
            ("enter", _) if control_info.is_choosing && !is_a_command => {}
            ("enter", _) => {
                self.ledger.borrow_mut().presses = true;
                let class = risk::of_entering(&control_info).max(self.risk_on_screen(is_focus_unknown).await?);
                self.permit(class, &action).await?;
                self.gate.clear(Class::Submit);
            }
            (" ", _) if is_focus_unknown => {
                self.permit(Some(Class::Submit).max(self.risk_on_screen(true).await?), &action).await?
            }
            ("delete" | "backspace", _) if !control_info.takes_text => {
                self.permit(Some(Class::Delete), &action).await?
            }
            ("s", _) if is_a_command => self.permit(Some(Class::Submit), &action).await?,
            // Alt with a letter may be the access key of any button, so it needs approval.
            (key, _) if key.len() == 1 && held.iter().any(|name| name == "Alt") => {
                self.permit(Some(Class::Submit), &action).await?
            }
            _ => {}
        }
        let reply = self.run_key_action(aimed.as_ref(), action, !control_info.is_secret).await;
        if matches!(last.as_str(), "Tab" | "Enter" | "Escape") {
            self.pixel_focus = self.pixel_focus.take().map(|_| None);
        }
        reply
    }

    /// Runs a keyboard action. With `blocks_secret_fields`, input to secret fields is blocked meanwhile, even if the page moves
    /// the focus into one.
    async fn run_key_action(
        &mut self,
        aimed: Option<&ResolvedTarget>,
        action: Action,
        blocks_secret_fields: bool,
    ) -> Result<Value, Fault> {
        if let Some(aimed) = aimed.filter(|aimed| aimed.target.pixels.is_some()) {
            self.pixel_focus = Some(Some(aimed.control_info.clone()));
        }
        let element = aimed.and_then(|aimed| aimed.element.as_ref());
        let barred = element.map(|(place, _)| &place.document).filter(|_| blocks_secret_fields);
        if let Some(document) = barred {
            document.bar_secrets(true).await?;
        }
        let reply = self.take(action).await;
        if let Some(document) = barred {
            let _ = document.bar_secrets(false).await;
        }
        let mut reply = reply?;
        aimed.filter(|_| element.is_some()).into_iter().for_each(|aimed| reply["frame"] = json!(aimed.frame));
        Ok(reply)
    }

    /// Returns the element that will receive the keys: `named`, or else the focused one. On a screen or canvas the
    /// focus is known only after a click on a field. Otherwise any visible field may have it, so this fails if one of
    /// them is a secret field.
    async fn target_or_focused(
        &self,
        named: Option<ResolvedTarget>,
    ) -> Result<(Option<ResolvedTarget>, ControlInfo), Fault> {
        let aimed = match (named, &self.pixel_focus) {
            (Some(aimed), _)
                if aimed.target.pixels.is_none()
                    || (aimed.control_info.takes_text
                        && !aimed.target.pixels.iter().all(|it| it.wording().is_empty())) =>
            {
                Some(aimed)
            }
            (None, Some(Some(control_info))) => return Ok((None, control_info.clone())),
            (None, None) => self.aim_at_focus(&self.survey().await?).await?,
            (unsure, _) => {
                let survey = self.survey().await?;
                if survey.entries.iter().any(|entry| entry.is_drawn && names_a_secret(&entry.line.name)) {
                    return Err(secret_field(
                        "The screen has a secret field, and the keys might go there. Click a labelled field first.",
                    ));
                }
                unsure
            }
        };
        aimed.iter().try_for_each(refuse_captcha)?;
        let control_info = aimed.as_ref().map(|aimed| aimed.control_info.clone()).unwrap_or_default();
        Ok((aimed, control_info))
    }

    /// Returns the highest risk in the text on a screen or canvas when the focus is unknown (`is_focus_unknown`), because Enter
    /// would confirm whatever dialog is showing.
    async fn risk_on_screen(&self, is_focus_unknown: bool) -> Result<Option<Class>, Fault> {
        let entries = if is_focus_unknown { self.survey().await?.entries } else { Vec::new() };
        Ok(entries.iter().filter(|it| it.is_drawn).filter_map(|it| risk::of_words(&it.line.name)).max())
    }

    /// Decides what to type: plain text, or a named secret. Returns `None` if the user filled in the field instead, in
    /// which case a step that types a new secret has been recorded.
    async fn input_for(
        &mut self,
        text: &str,
        aimed: Option<&ResolvedTarget>,
        control_info: &ControlInfo,
    ) -> Result<Option<Input>, Fault> {
        let named = text.trim().strip_prefix("{{secret:").and_then(|rest| rest.strip_suffix("}}")).map(str::trim);
        let known = named.and_then(|name| self.secrets.iter().find(|known| known.eq_ignore_ascii_case(name)));
        match (control_info.is_secret, known) {
            (false, _) if text.contains("{{secret:") => Err(Fault::new(
                Code::Forbidden,
                "A secret goes only into a password or one-time-code field.",
                "Choose that field.",
            )),
            (false, _) => Ok(Some(Input::Text(escape_variables(text)))),
            (true, Some(secret)) => {
                // The field may be in another site's frame, so its origin must be approved before it gets a secret.
                if let Some((place, _)) = aimed.and_then(|aimed| aimed.element.as_ref()) {
                    let url = place.document.view().await?.url;
                    if !url.starts_with("about:") {
                        self.gate.permit_address(&url).await?;
                    }
                }
                Ok(Some(Input::Secret { secret: secret.clone() }))
            }
            (true, None) => {
                let field = aimed.map_or("the field that has the focus".to_owned(), |aimed| aimed.target.describe());
                if !self.secrets.is_empty()
                    && named.is_none()
                    && self.steps.iter().all(|step| step.secrets().next().is_none())
                {
                    return Err(secret_field(&format!(
                        "Type one of the secrets {:?} into it, as {{{{secret:NAME}}}}.",
                        self.secrets
                    )));
                }
                if !self.gate.hand_over(format!("Please fill in {field} yourself, and leave the rest.")).await {
                    return Err(secret_field("It takes a password or a code, and no text of yours is typed into it."));
                }
                let label = aimed
                    .and_then(|it| it.target.fingerprint.as_deref())
                    .map_or("", |fingerprint| fingerprint.wording());
                let application = self.replay.base().current.as_ref().map_or("screen", |base| base.as_str());
                let is_taken = |name: &str| self.secrets.iter().any(|it| it == name);
                let value = Input::Secret { secret: secret_name(label, application, is_taken) };
                let action = aimed.map_or(Action::Input(InputAction::TypeText { value: value.clone() }), |it| {
                    Action::Input(InputAction::Fill { value, target: it.target.clone() })
                });
                self.keep(Step { tab: self.tab_name.clone(), ..Step::new(String::new(), action) });
                Ok(None)
            }
        }
    }
}

fn secret_field(message: &str) -> Fault {
    Fault::new(
        Code::SecretField,
        message,
        "The user can name a secret with --secret NAME, or type it in a browser that shows.",
    )
}
