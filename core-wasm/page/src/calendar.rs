//! Reads calendars: which date a cell stands for, and how to reach another month. It goes by what every calendar shows,
//! a grid that counts through a month under the month's name, and knows no particular widget.

use js_sys::{Array, Intl, Object, Reflect};
use surefoot_core::calendar::{Date, Month, month, month_in, month_offsets};
use surefoot_core::probe::{CalendarClick, NotYet};
use surefoot_core::word_lists::pages::{EARLIER_MONTH, LATER_MONTH, LONGER_THAN_A_MONTH};
use surefoot_core::words::{has_digit, identifier_words};
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::{dom, fields, handles, roles};

/// Anything with more elements is more than a calendar.
const MAX_ELEMENTS: usize = 1500;
const MAX_LEVELS: usize = 7;
const LANGUAGES: &str = "en de es fr it nl pl pt ru sv tr";

struct Grid {
    element: Element,
    /// The element around it that shows its month's name.
    headed: Element,
    month: Month,
    days: Vec<(Element, Date)>,
}

/// If the element is a day in a calendar, returns that calendar and the day's date.
pub fn day(element: &Element) -> Option<(Element, Date)> {
    number(element)?;
    let grid = grid_around(element)?;
    let (_, date) = grid.days.iter().find(|(day, _)| dom::contains(element, day) || dom::contains(day, element))?;
    let has_both_buttons = |outer: &Element| [false, true].iter().all(|later| pager(outer, *later).is_some());
    let calendar = small_ancestors(&grid.headed).take(4).find(has_both_buttons).unwrap_or(grid.headed.clone());
    Some((calendar, *date))
}

/// Whether the element pages a calendar to another month.
pub fn pages(element: &Element) -> bool {
    direction(element).is_some() && small_ancestors(element).any(|outer| !grids_in(&outer).is_empty())
}

pub fn next_click(calendar: &Element, date: Date) -> Result<CalendarClick, NotYet> {
    let grids = grids_in(calendar);
    let shown = grids.first().ok_or_else(|| NotYet::NotA("a calendar that shows a month".to_owned()))?.month;
    let Some(grid) = grids.iter().find(|grid| grid.month == date.month) else {
        let button = pager(calendar, date.month > shown).map(|button| handles::add(&button));
        return Ok(CalendarClick::Page(button, Date { month: shown, day: 1 }.to_string()));
    };
    let (day, _) = grid.days.iter().find(|(_, own)| *own == date).ok_or_else(|| NotYet::NoOption(date.to_string()))?;
    let is_disabled = dom::self_and_ancestors(day).take(3).any(|it| dom::is(&it, "[class*=disabled i], :disabled"));
    if is_disabled {
        return Err(NotYet::Disabled);
    }
    let control = roles::control_of(day).filter(|control| number(control).is_some());
    Ok(CalendarClick::Day(handles::add(control.as_ref().unwrap_or(day))))
}

/// Whether the text names a month and a year, and so changes as a calendar is paged.
pub fn names_a_month(text: &str) -> bool {
    MONTH_NAMES.with(|names| month_in(text, names)).is_some()
}

fn small_ancestors(element: &Element) -> impl Iterator<Item = Element> + use<> {
    let is_small = |outer: &Element| outer.query_selector_all("*").is_ok_and(|it| it.length() as usize <= MAX_ELEMENTS);
    dom::self_and_ancestors(element).take(MAX_LEVELS).take_while(is_small)
}

fn number(element: &Element) -> Option<u32> {
    let text = (element.child_element_count() <= 2).then(|| dom::text_content(element))?;
    text.parse().ok().filter(|number| (1..=31).contains(number) && text.len() <= 2)
}

/// The innermost visible elements that show a number from 1 to 31.
fn numbers_in(scope: &Element) -> Vec<(Element, u32)> {
    let is_innermost = |it: &Element| dom::child_elements(it).all(|child| dom::text_content(&child).is_empty());
    let numbered = dom::select(scope, "*").into_iter().filter_map(|it| number(&it).map(|number| (it, number)));
    numbered.filter(|(it, _)| is_innermost(it) && dom::is_visible(it)).collect()
}

fn grids_in(calendar: &Element) -> Vec<Grid> {
    // The 20th is never among the days of a neighbouring month.
    let middles = numbers_in(calendar).into_iter().filter(|(_, number)| *number == 20);
    let mut grids: Vec<Grid> = middles.filter_map(|(day, _)| grid_around(&day)).collect();
    grids.dedup_by(|a, b| a.element == b.element);
    grids
}

fn grid_around(day: &Element) -> Option<Grid> {
    let (element, mut cells) =
        small_ancestors(day).map(|it| (it.clone(), numbers_in(&it))).find(|it| it.1.len() >= 28)?;
    let offsets_of = |cells: &[(Element, u32)]| month_offsets(&cells.iter().map(|it| it.1).collect::<Vec<_>>());
    if offsets_of(&cells).is_none() {
        // The first column may hold the numbers of the weeks.
        let centre = |cell: &Element| dom::rect(cell).centre().x;
        let left = cells.iter().map(|(cell, _)| centre(cell)).fold(f64::INFINITY, f64::min);
        cells.retain(|(cell, _)| centre(cell) > left + 8.0);
    }
    let offsets = offsets_of(&cells)?;
    let heading = |outer: Element| {
        let holds_one_month = numbers_in(&outer).iter().filter(|(_, number)| *number == 20).count() <= 2;
        let month = MONTH_NAMES.with(|names| month_in(&texts_in(&outer), names))?;
        Some((outer, Some(month).filter(|_| holds_one_month)))
    };
    let headed = small_ancestors(&element).find_map(heading);
    let (middle, _) = cells.iter().find(|(_, number)| *number == 20)?;
    let stated = dom::self_and_ancestors(middle).take_while(|it| *it != element).find_map(|it| stated_month(&it));
    let month = stated.or(headed.as_ref().and_then(|(_, month)| *month))?;
    let days =
        cells.into_iter().zip(offsets).map(|((cell, day), by)| (cell, Date { month: month + by, day })).collect();
    Some(Grid { headed: headed.map_or(element.clone(), |(outer, _)| outer), element, month, days })
}

/// The month in a day's own label or data.
fn stated_month(day: &Element) -> Option<Month> {
    let names =
        ["data-date", "data-day", "data-value", "data-timestamp", "data-time", "datetime", "aria-label", "title"];
    names.iter().filter_map(|name| day.get_attribute(name)).find_map(|text| match text.parse::<f64>() {
        Ok(milliseconds) if milliseconds > 1e11 => {
            let date = js_sys::Date::new(&milliseconds.into());
            month(date.get_full_year(), date.get_month() + 1)
        }
        _ => MONTH_NAMES.with(|names| month_in(&text, names)),
    })
}

/// The visible texts and the values of the fields, because the month may be in a list and the year in a field.
fn texts_in(scope: &Element) -> String {
    let text = |element: Element| match fields::entry(&element) {
        _ if !dom::is_visible(&element) || dom::is(&element, "select *") => None,
        Some(_) if dom::is(&element, "select") => fields::chosen(&element).pop()?.label,
        // The field that the calendar fills shows the chosen date, and not the month on show.
        Some(_) => fields::value(&element).filter(|value| value.len() == 4),
        None => Some(dom::own_text(&element)),
    };
    dom::select(scope, "*").into_iter().filter_map(text).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
}

fn pager(calendar: &Element, later: bool) -> Option<Element> {
    let is_it = |it: &Element| direction(it) == Some(later) && dom::is_visible(it) && dom::rect(it).width <= 120.0;
    dom::select(calendar, "*").into_iter().find(is_it).map(|button| roles::control_of(&button).unwrap_or(button))
}

/// Whether the element says that it leads to the next month, or to the one before.
fn direction(element: &Element) -> Option<bool> {
    let text = dom::text_content(element);
    if has_digit(&text) || text.chars().count() > 24 || dom::select(element, "button, a").len() > 1 {
        return None;
    }
    let said = |part: &Element| {
        let names = ["aria-label", "title", "class", "name", "data-testid", "data-action"];
        identifier_words(&names.map(|name| dom::attribute(part, name)).join(" "))
    };
    let own: Vec<String> = said(element).into_iter().chain(identifier_words(&text)).chain([text]).collect();
    let around: Vec<String> = roles::control_of(element).iter().flat_map(said).chain(own.clone()).collect();
    let has = |words: &[String], list: &str| words.iter().any(|word| list.split(' ').any(|known| known == word));
    match (has(&own, EARLIER_MONTH), has(&own, LATER_MONTH)) {
        (earlier, later) if earlier != later && !has(&around, LONGER_THAN_A_MONTH) => Some(later),
        _ => None,
    }
}

thread_local! {
    static MONTH_NAMES: Vec<(String, u32)> = month_names();
}

/// The months' long and short names in the page's language, the browser's and some common ones.
fn month_names() -> Vec<(String, u32)> {
    let declared = dom::document().document_element().map(|root| dom::attribute(&root, "lang"));
    let own = declared.into_iter().chain(dom::window().navigator().language());
    let own: Vec<String> = own.filter(|it| surefoot_core::flow::is_locale(it)).collect();
    let mut names = Vec::new();
    for language in own.iter().filter_map(|tag| tag.split('-').next()).chain(LANGUAGES.split(' ')) {
        for length in ["long", "short"] {
            let options = Object::new();
            let _ = Reflect::set(&options, &"month".into(), &length.into());
            let format = Intl::DateTimeFormat::new(&Array::of1(&language.into()), &options).format();
            for number in 1..=12 {
                let date = js_sys::Date::new_with_year_month_day(2024, number as i32 - 1, 15);
                let name = format.call1(&JsValue::NULL, &date).ok().and_then(|name| name.as_string());
                let name = name.map(|name| name.trim_end_matches('.').to_lowercase()).filter(|name| !has_digit(name));
                names.extend(name.map(|name| (name, number)));
            }
        }
    }
    names
}
