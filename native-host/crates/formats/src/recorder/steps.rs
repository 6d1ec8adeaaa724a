//! Converts one DevTools Recorder step to a flow step.

use surefoot_core::flow::{
    Action, CheckAction, Compare, ControlAction, Effect, FormatError, Input, InputAction, MouseButton, Step, TabAction,
    Viewport, escape_variables,
};
use surefoot_core::geometry::Point;
use surefoot_core::recording::relative_to;
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use url::{Origin, Url};

use super::selectors;
use super::source::{AssertedEvent, Button, Click, Common, EventKind, Kind, Operator, RecordedStep, Wait};
use crate::opened::{FILE_IS_NEEDED, chosen_file};

/// Returns the flow step, which has no id yet, and the URL of the popup or frame that it runs in, if any.
pub fn convert(
    step: RecordedStep,
    default_timeout: Option<u64>,
    base: Option<&Origin>,
) -> Result<(Step, Option<String>), FormatError> {
    let RecordedStep { common, kind } = step;
    let elsewhere = common.elsewhere().map(|url| address(url, base)).transpose();
    let elsewhere = elsewhere
        .map_err(|_| FormatError::new("target", "it should be \"main\", or the address of a popup or frame."))?;
    let note = match &kind {
        Kind::Navigate { url } if is_new_tab_page(url) => Some("The recording opened the new tab page."),
        Kind::CustomStep { .. } => Some("A custom step does nothing, as in Puppeteer without its extension."),
        Kind::Change { value } if chosen_file(value).is_some() => Some(FILE_IS_NEEDED),
        _ => None,
    };
    let action = action(kind, &common, base)?;
    // A `navigate` step already waits for its page, so its navigation event is dropped.
    let event = common
        .asserted_events
        .iter()
        .flatten()
        .last()
        .filter(|_| !matches!(action, Action::Tab(TabAction::Navigate { .. })));
    let effect = event.map(|AssertedEvent { kind: EventKind::Navigation, url }| {
        let address = url.as_deref().and_then(|url| address(url, base).ok());
        Effect { navigates: Some(address.unwrap_or_default()), ..Effect::default() }
    });
    let (note, timeout) = (note.map(str::to_owned), common.timeout.or(default_timeout));
    Ok((Step { note, effect, timeout, ..Step::new(String::new(), action) }, elsewhere))
}

fn action(kind: Kind, common: &Common, base: Option<&Origin>) -> Result<Action, FormatError> {
    use CheckAction::*;
    use ControlAction::*;
    use InputAction::*;
    use TabAction::*;
    let target = || target(common);
    Ok(match kind {
        Kind::Navigate { url } if is_new_tab_page(&url) => Action::Tab(Navigate { url: "about:blank".to_owned() }),
        Kind::Navigate { url } => Action::Tab(Navigate { url: address(&url, base)? }),
        Kind::SetViewport { width, height, device_scale_factor, is_mobile, has_touch } => {
            Action::Tab(SetViewport {
                viewport: Viewport {
                    // In Chrome, a scale factor of 0 means the screen's own pixel ratio.
                    scale: device_scale_factor.filter(|scale| ![0.0, 1.0].contains(scale)),
                    mobile: is_mobile.unwrap_or_default(),
                    touch: has_touch.unwrap_or_default(),
                    ..Viewport::new(width, height)
                },
            })
        }
        Kind::Click(click) => Action::Input(Click {
            menu: Vec::new(),
            button: button(&click),
            modifiers: Vec::new(),
            position: position(&click),
            hold: click.duration.map(|held| held as u64).filter(|held| *held > 0),
            target: target()?,
        }),
        Kind::DoubleClick(click) => {
            Action::Input(DoubleClick { button: button(&click), position: position(&click), target: target()? })
        }
        Kind::Hover {} => Action::Input(Hover { position: None, target: target()? }),
        Kind::Change { value } => match chosen_file(&value) {
            Some(file) => Action::Input(Upload { files: vec![file.to_owned()], drop: false, target: target()? }),
            None => Action::Input(Fill { value: Input::Text(escape_variables(&value)), target: target()? }),
        },
        Kind::KeyDown { key } => Action::Input(KeyDown { key }),
        Kind::KeyUp { key } => Action::Input(KeyUp { key }),
        Kind::Scroll { x, y } => {
            let frames = frames(common);
            let target = match common.selectors {
                Some(_) => Some(target()?),
                None if frames.is_empty() => None,
                None => Some(Target { frames, ..Target::page() }),
            };
            Action::Input(Scroll { x: x.unwrap_or_default(), y: y.unwrap_or_default(), target })
        }
        Kind::WaitForElement(wait) => wait_for(wait, target()?),
        Kind::WaitForExpression { expression } => {
            Action::Check(AssertScript { condition: expression, frames: frames(common) })
        }
        Kind::Close {} => Action::Tab(CloseTab {}),
        Kind::CustomStep { name } => Action::Control(Comment { text: format!("The custom step \"{name}\"") }),
        Kind::EmulateNetworkConditions { download, upload, latency } => Action::Tab(SetNetwork {
            download: Some(download).filter(|limit| *limit >= 0.0),
            upload: Some(upload).filter(|limit| *limit >= 0.0),
            latency: Some(latency).filter(|latency| *latency > 0.0),
        }),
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
    common.frame.iter().flatten().map(|index| Target::by(by_index(index))).collect()
}

fn button(click: &Click) -> MouseButton {
    match click.button {
        None | Some(Button::Primary) => MouseButton::Left,
        Some(Button::Auxiliary) => MouseButton::Middle,
        Some(Button::Secondary) => MouseButton::Right,
        Some(Button::Back) => MouseButton::Back,
        Some(Button::Forward) => MouseButton::Forward,
    }
}

fn position(click: &Click) -> Option<Point> {
    // Rounding down keeps a point at the element's far edge inside it.
    let tenths = |offset: f64| (offset.clamp(-1e6, 1e6) * 10.0).floor() / 10.0;
    Some(Point { x: tenths(click.offset_x?), y: tenths(click.offset_y?) })
}

/// Converts `waitForElement`. Puppeteer counts hidden elements too, and `visible: false` negates the whole condition.
fn wait_for(wait: Wait, target: Target) -> Action {
    // The types of `@puppeteer/replay` document `==` as the default, but its runner uses `>=`.
    let compare = match wait.operator.unwrap_or(Operator::AtLeast) {
        Operator::AtLeast => Compare::AtLeast,
        Operator::Exactly => Compare::Exactly,
        Operator::AtMost => Compare::AtMost,
    };
    let (count, not) = (wait.count.unwrap_or(1), wait.visible == Some(false));
    let (mut attributes, properties) = (wait.attributes.unwrap_or_default(), wait.properties.unwrap_or_default());
    attributes.values_mut().for_each(|text| *text = escape_variables(text));
    match (compare, count, not, attributes.len() + properties.len()) {
        (Compare::AtLeast, 1, false, 0) => Action::Check(CheckAction::AssertPresent { target }),
        _ => Action::Check(CheckAction::AssertMatches { count, compare, attributes, properties, not, target }),
    }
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
    Ok(escape_variables(base.map_or(url.as_str(), |base| relative_to(base, url.as_str()))))
}

/// Whether the URL is the new tab page. A recording begun in a fresh tab starts there, but headless browsers lack it.
fn is_new_tab_page(url: &str) -> bool {
    ["chrome://newtab", "chrome://new-tab-page", "edge://newtab"].contains(&url.trim_end_matches('/'))
}
