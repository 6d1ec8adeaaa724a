//! One recorded step as one step of a flow.

use surefoot_core::flow::{Action, Effect, FormatError, Input, MouseButton, Step, Viewport, escape_variables};
use surefoot_core::geometry::Point;
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use url::{Origin, Position, Url};

use super::selectors;
use super::source::{AssertedEvent, Button, Click, Common, EventKind, Kind, Operator, RecordedStep, Wait};

/// From here on a page may take a press for a long one. The Recorder notes shorter ones too.
const LONG_PRESS_MS: f64 = 500.0;

/// The step has no id yet.
pub fn convert(step: RecordedStep, default_timeout: Option<u64>, base: Option<&Origin>) -> Result<Step, FormatError> {
    let RecordedStep { common, kind } = step;
    if !common.is_in_main_page() {
        return Err(match common.target.as_deref().map(Url::parse) {
            Some(Ok(_)) => not_yet("target", "a step in a popup, or in a frame known by its address,"),
            _ => FormatError::new("target", "it should be \"main\", or the address of a popup or frame."),
        });
    }
    let note = match &kind {
        Kind::Click(click) | Kind::DoubleClick(click) => click
            .duration
            .filter(|held| *held >= LONG_PRESS_MS)
            .map(|held| format!("The button was held for {held:.0} ms in the recording. This is an ordinary click.")),
        Kind::Navigate { url } if is_new_tab_page(url) => Some("The recording opened the new tab page.".to_owned()),
        _ => None,
    };
    let action = action(kind, &common, base)?;
    // Opening a URL waits for its page anyway.
    let event = common.asserted_events.iter().flatten().last().filter(|_| !matches!(action, Action::Navigate { .. }));
    let effect = event.map(|AssertedEvent { kind: EventKind::Navigation, url }| {
        let address = url.as_deref().and_then(|url| address(url, base).ok());
        Effect { navigates: Some(address.unwrap_or_default()), ..Effect::default() }
    });
    Ok(Step { note, effect, timeout: common.timeout.or(default_timeout), ..Step::new(String::new(), action) })
}

fn action(kind: Kind, common: &Common, base: Option<&Origin>) -> Result<Action, FormatError> {
    let target = || target(common);
    Ok(match kind {
        Kind::Navigate { url } if is_new_tab_page(&url) => Action::Navigate { url: "about:blank".to_owned() },
        Kind::Navigate { url } => Action::Navigate { url: address(&url, base)? },
        Kind::SetViewport { width, height, device_scale_factor, is_mobile, has_touch } => Action::SetViewport {
            viewport: Viewport {
                // To Chrome, 0 means the screen's own ratio.
                scale: device_scale_factor.filter(|scale| ![0.0, 1.0].contains(scale)),
                mobile: is_mobile.unwrap_or_default(),
                touch: has_touch.unwrap_or_default(),
                ..Viewport::new(width, height)
            },
        },
        Kind::Click(click) => Action::Click {
            button: button(&click)?,
            modifiers: Vec::new(),
            position: position(&click),
            hold: None,
            target: target()?,
        },
        Kind::DoubleClick(click) => match button(&click)? {
            MouseButton::Left => {
                Action::DoubleClick { button: MouseButton::Left, position: position(&click), target: target()? }
            }
            _ => return Err(not_yet("button", "a double click with another button than the primary one")),
        },
        Kind::Hover {} => Action::Hover { position: None, target: target()? },
        Kind::Change { value } => Action::Fill { value: Input::Text(escape_variables(&value)), target: target()? },
        Kind::KeyDown { key } => Action::KeyDown { key },
        Kind::KeyUp { key } => Action::KeyUp { key },
        Kind::Scroll { x, y } => {
            let frames = frames(common);
            let target = match common.selectors {
                Some(_) => Some(target()?),
                None if frames.is_empty() => None,
                None => Some(Target { selectors: vec![Selector::css("html")], frames, ..Target::default() }),
            };
            Action::Scroll { x: x.unwrap_or_default(), y: y.unwrap_or_default(), target }
        }
        Kind::WaitForElement(wait) if waits_for_presence(&wait)? => Action::AssertVisible { target: target()? },
        Kind::WaitForElement(_) => Action::AssertHidden { target: target()? },
        Kind::Close {} => return Err(not_yet("type", "`close` before the last step")),
        Kind::CustomStep {} | Kind::EmulateNetworkConditions {} | Kind::WaitForExpression {} => {
            return Err(not_yet("type", &format!("`{}`", common.type_name)));
        }
    })
}

fn target(common: &Common) -> Result<Target, FormatError> {
    let chains = common.selectors.as_deref().unwrap_or_default();
    if chains.is_empty() {
        return Err(FormatError::new("selectors", "this step needs at least one selector. Add one."));
    }
    let mut target = Target { frames: frames(common), ..Target::default() };
    for (index, chain) in chains.iter().enumerate() {
        let selector = selectors::convert(chain.parts())
            .map_err(|problem| FormatError::new(format!("selectors[{index}]"), problem))?;
        target.selectors.push(selector);
    }
    Ok(target.escaped())
}

fn frames(common: &Common) -> Vec<Target> {
    let by_index = |index: &u32| Selector { frame_index: Some(*index), ..Selector::default() };
    common
        .frame
        .iter()
        .flatten()
        .map(|index| Target { selectors: vec![by_index(index)], ..Target::default() })
        .collect()
}

fn button(click: &Click) -> Result<MouseButton, FormatError> {
    match click.button {
        None | Some(Button::Primary) => Ok(MouseButton::Left),
        Some(Button::Auxiliary) => Ok(MouseButton::Middle),
        Some(Button::Secondary) => Ok(MouseButton::Right),
        Some(Button::Back | Button::Forward) => Err(not_yet("button", "a click with the back or forward button")),
    }
}

fn position(click: &Click) -> Option<Point> {
    // Rounding down keeps a point at the element's far edge inside it.
    let tenths = |offset: f64| (offset.clamp(-1e6, 1e6) * 10.0).floor() / 10.0;
    Some(Point { x: tenths(click.offset_x?), y: tenths(click.offset_y?) })
}

/// Whether the step waits for some element to match, or for none to.
fn waits_for_presence(wait: &Wait) -> Result<bool, FormatError> {
    for (field, wanted) in [("properties", &wait.properties), ("attributes", &wait.attributes)] {
        if wanted.as_ref().is_some_and(|wanted| !wanted.is_empty()) {
            return Err(not_yet(field, &format!("waiting for an element's {field}")));
        }
    }
    // Replay's types document `==` as the default, but its runner uses `>=`.
    let present = match (wait.operator.unwrap_or(Operator::AtLeast), wait.count.unwrap_or(1)) {
        (Operator::AtLeast, 1) => true,
        (Operator::Exactly | Operator::AtMost, 0) => false,
        (_, 1) => return Err(not_yet("operator", "waiting for a number of elements")),
        _ => return Err(not_yet("count", "waiting for a number of elements")),
    };
    // `visible: false` turns the whole condition round.
    Ok(present == wait.visible.unwrap_or(true))
}

/// The URL as a flow writes it: relative where it is on the base's origin.
fn address(text: &str, base: Option<&Origin>) -> Result<String, FormatError> {
    let url = Url::parse(text).map_err(|error| {
        FormatError::new("url", format!("{error}. Give a whole URL, such as https://example.com/."))
    })?;
    if url.password().is_some() {
        return Err(FormatError::new(
            "url",
            "it holds a password, which must not reach a flow or a report. Remove it.",
        ));
    }
    // A path that starts with two slashes would read as another host.
    let is_relative = base == Some(&url.origin())
        && url.username().is_empty()
        && url.path().starts_with('/')
        && !url.path().starts_with("//");
    Ok(escape_variables(if is_relative { &url[Position::BeforePath..] } else { url.as_str() }))
}

/// A recording begun in a fresh tab starts there, and a headless browser has no such page.
fn is_new_tab_page(url: &str) -> bool {
    ["chrome://newtab", "chrome://new-tab-page", "edge://newtab"].contains(&url.trim_end_matches('/'))
}

fn not_yet(field: &str, what: &str) -> FormatError {
    FormatError::new(field, format!("{what} cannot be converted yet. Change or remove the step."))
}
