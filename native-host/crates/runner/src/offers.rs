//! Finds what would keep a recorded flow from running a second time, and changes it if the user agrees: the name of a
//! record that the flow creates, and a date that will soon be past.

use jiff::ZonedDateTime;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{Action, Flow, Input, InputAction, Step, reference};
use surefoot_core::recording::variable_name;
use surefoot_core::word_lists::pages::NAMING_FIELDS;
use surefoot_core::words::{is_volatile, replace_words, words};

/// A date that is further from today, such as a birthday, is meant as it is.
const MAX_DAYS: i32 = 366;
/// A company or a domain, a user and a password.
const MAX_SIGN_IN_FIELDS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    /// The id of the step that types the name or picks the date.
    pub step: String,
    pub kind: OfferKind,
    /// The name or the date.
    pub text: String,
    /// What it would become, with a generated value.
    pub instead: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OfferKind {
    Unique,
    Relative,
}

pub fn offers(flow: &Flow) -> Vec<Offer> {
    let now = ZonedDateTime::now();
    offers_on(flow, flow.timezone.as_deref().and_then(|zone| now.in_tz(zone).ok()).unwrap_or(now).date())
}

fn offers_on(flow: &Flow, today: Date) -> Vec<Offer> {
    let offer = |(index, step): (usize, &Step)| {
        let (kind, (text, instead)) = match &step.action {
            Action::Input(InputAction::PickDate { date, .. }) => (OfferKind::Relative, relative(date, today)?),
            Action::Input(InputAction::Fill { value: Input::Text(value), .. }) => match relative(value, today) {
                Some(texts) => (OfferKind::Relative, texts),
                None => {
                    (OfferKind::Unique, new_name(flow, index, value).map(|it| (it.clone(), numbered(&it, "$number")))?)
                }
            },
            _ => return None,
        };
        Some(Offer { step: step.id.clone(), kind, text, instead })
    };
    flow.steps.iter().enumerate().filter_map(offer).collect()
}

impl Offer {
    /// Changes the step, and the later ones that repeat its text. It does nothing if the step has changed since.
    pub fn apply(&self, flow: &mut Flow) {
        let Some(index) = flow.steps.iter().position(|step| step.id == self.step) else { return };
        let (step, text) = (&flow.steps[index], &self.text);
        let declared = match step.action.input() {
            Some(Input::Text(value)) => variable_in(flow, value).filter(|(_, value)| *value == text).map(|it| it.0),
            _ => None,
        };
        let Some(fingerprint) = step.action.fingerprint() else { return };
        let is_taken = |name: &str| {
            flow.variables.contains_key(name) || flow.steps.iter().any(|step| step.action.stores() == Some(name))
        };
        let name = declared.cloned().unwrap_or_else(|| variable_name(fingerprint, is_taken));
        let (slug, (of_slug, of_number)) = (words(text).join("-"), (format!("{name}_slug"), format!("{name}_number")));
        let (mut is_repeated, mut has_slug) = (false, false);
        for step in &mut flow.steps[index..] {
            let is_own = step.id == self.step;
            step.rewrite_texts(&mut |field, written| {
                let is_typed = matches!(field, "value" | "date");
                let new = match self.kind {
                    OfferKind::Relative if !is_typed || written == text => written.replace(text, &self.instead),
                    OfferKind::Unique if is_typed && written == text => reference(&name),
                    OfferKind::Unique if !is_typed && !is_own => {
                        let named = replace_words(written, text, &reference(&name));
                        let is_an_address = field == "url" || named.contains('/');
                        let new = if is_an_address {
                            replace_words(&named, &slug, &reference(&of_slug))
                        } else {
                            named.clone()
                        };
                        has_slug |= new != named;
                        new
                    }
                    _ => return,
                };
                is_repeated |= std::mem::replace(written, new) != *written;
            });
        }
        if has_slug {
            let gap = if text.contains(' ') { "-" } else { "" };
            flow.variables.insert(of_slug, format!("{slug}{gap}{}", reference(&of_number)));
            flow.variables.insert(name, numbered(text, &of_number));
            flow.variables.insert(of_number, reference("$number"));
        } else if self.kind == OfferKind::Unique && (is_repeated || flow.variables.contains_key(&name)) {
            flow.variables.insert(name, self.instead.clone());
        }
    }
}

fn relative(text: &str, today: Date) -> Option<(String, String)> {
    let date: Date = text.parse().ok().filter(|date: &Date| date.to_string() == text)?;
    let days = Some(today.until(date).ok()?.get_days()).filter(|days| days.abs() <= MAX_DAYS)?;
    Some((text.to_owned(), reference(&if days == 0 { "$today".to_owned() } else { format!("$today{days:+}") })))
}

/// Puts the variable where a number is least likely to be refused: before the domain of an address or the extension of
/// a file, and with a space only if the name has one already.
fn numbered(name: &str, variable: &str) -> String {
    let extension =
        name.rfind('.').filter(|at| *at > 0 && (2..=6).contains(&(name.len() - at)) && !name[*at..].contains(' '));
    let (stem, end) = name.split_at(name.find('@').or(extension).unwrap_or(name.len()));
    format!("{stem}{}{}{end}", if stem.contains(' ') { " " } else { "" }, reference(variable))
}

/// The variable that the text consists of, with its value.
fn variable_in<'a>(flow: &'a Flow, text: &str) -> Option<(&'a String, &'a String)> {
    flow.variables.iter().find(|(name, _)| reference(name) == text)
}

/// Returns what the step types, if that names a record which the flow then creates.
fn new_name(flow: &Flow, index: usize, value: &str) -> Option<String> {
    let (steps, variable) = (&flow.steps, variable_in(flow, value));
    let (field, text) = (steps[index].action.fingerprint()?, variable.map_or(value, |(_, text)| text));
    let is_one_line = field.kind() == Kind::Field && field.tag == "input";
    if !is_one_line || text.contains("${") || is_volatile(text) || !text.contains(char::is_alphabetic) {
        return None;
    }
    let writes = |step: &Step| step.effect.as_ref().is_some_and(|effect| !effect.writes.is_empty());
    let submit = index + steps[index..].iter().position(|step| writes(step) && !step.action.fills())?;
    let form = &steps[steps[..index].iter().rposition(writes).map_or(0, |at| at + 1)..submit];
    // A short form with one password signs in. One that registers a user asks for it twice, or asks for more.
    let passwords = form.iter().filter(|step| step.secrets().next().is_some()).count();
    let signs_in = passwords == 1 && form.iter().filter(|step| step.action.fills()).count() <= MAX_SIGN_IN_FIELDS;
    let types_it = |step: &Step| step.action.input() == steps[index].action.input();
    let leads_to_it = |step: &Step| {
        let addresses = step.effect.iter().flat_map(|it| it.writes.iter().map(|it| &it.url).chain(&it.navigates));
        let is_its_target =
            step.variables_used().iter().any(|(field, it)| *field == "target" && reference(it) == value);
        addresses.into_iter().any(|address| address.contains(value))
            || (is_its_target && step.action.fingerprint().is_some_and(|fingerprint| fingerprint.newest))
    };
    let is_named = matches!(&words(field.wording())[..], [word] if NAMING_FIELDS.split(' ').any(|it| it == word));
    let creates = steps[submit].effect.iter().flat_map(|it| &it.writes).any(|write| write.method == "POST");
    let is_new = (variable.is_some() && steps[submit..].iter().any(leads_to_it)) || (is_named && creates);
    (is_new && !signs_in && !steps[..index].iter().any(types_it)).then(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn field(name: &str) -> Value {
        json!({ "fingerprint": { "tag": "input", "role": "textbox", "name": name } })
    }

    fn submit(to: &str) -> Value {
        let effect = json!({ "writes": [{ "method": "POST", "url": "/new" }], "navigates": to });
        json!({ "action": "click", "effect": effect, "target": { "selectors": [{ "css": "button" }] } })
    }

    fn flow(variables: Value, steps: Value) -> Flow {
        Flow::parse(&json!({ "version": 1, "variables": variables, "steps": steps }).to_string()).unwrap()
    }

    fn accepted(mut flow: Flow) -> Flow {
        offers_on(&flow, Date::constant(2027, 1, 25)).iter().for_each(|offer| offer.apply(&mut flow));
        flow
    }

    #[test]
    fn a_new_records_name_is_offered_and_the_name_that_signs_in_is_not() {
        let flow = accepted(flow(
            json!({ "user": "ada", "project": "payroll" }),
            json!([
                { "action": "fill", "value": "${user}", "target": field("User") },
                { "action": "fill", "value": { "secret": "PASSWORD" }, "target": field("Password") },
                submit("/${user}"),
                { "action": "fill", "value": "${project}", "target": field("Project") },
                { "action": "fill", "value": "Pays the staff", "target": field("Description") },
                submit("/${user}/${project}"),
            ]),
        ));
        assert_eq!(json!(flow.variables), json!({ "user": "ada", "project": "payroll${$number}" }));
    }

    #[test]
    fn a_long_form_with_a_password_creates_a_record() {
        let fill = |name: &str, value: Value| json!({ "action": "fill", "value": value, "target": field(name) });
        let [name, host, user] = ["Name", "Host", "User"].map(|it| fill(it, json!(format!("Own {it}"))));
        let steps = json!([name, host, user, fill("Password", json!({ "secret": "KEY" })), submit("/sources")]);
        assert_eq!(accepted(flow(json!({}), steps)).variables["name"], "Own Name ${$number}");
    }

    #[test]
    fn an_address_made_from_the_name_gets_the_same_number() {
        let flow = accepted(flow(
            json!({}),
            json!([
                { "action": "fill", "value": "Spring sale", "target": field("Title") },
                submit("/posts/*"),
                { "action": "assertUrl", "url": "/posts/spring-sale" },
                { "action": "assertTitle", "title": "Spring sale | Blog" },
            ]),
        ));
        let variables = json!({
            "title": "Spring sale ${title_number}",
            "title_number": "${$number}",
            "title_slug": "spring-sale-${title_number}",
        });
        assert_eq!(json!(flow.variables), variables);
        assert_eq!(
            [&json!(flow)["steps"][2]["url"], &json!(flow)["steps"][3]["title"]],
            ["/posts/${title_slug}", "${title} | Blog"]
        );
    }

    #[test]
    fn a_near_date_becomes_relative_and_a_birthday_stays() {
        let flow = accepted(flow(
            json!({}),
            json!([
                { "action": "pickDate", "date": "2027-02-01", "target": field("Due") },
                { "action": "fill", "value": "1990-05-17", "target": field("Born") },
                { "action": "assertText", "text": "Due 2027-02-01", "target": field("Summary") },
            ]),
        ));
        let steps = &json!(flow)["steps"];
        assert_eq!(
            [&steps[0]["date"], &steps[1]["value"], &steps[2]["text"]],
            ["${$today+7}", "1990-05-17", "Due ${$today+7}"]
        );
    }

    #[test]
    fn the_number_goes_where_the_name_stays_valid() {
        let names = ["ada@example.com", "plan.txt", "Order for Mr. Lee"].map(|name| numbered(name, "n"));
        assert_eq!(names, ["ada${n}@example.com", "plan${n}.txt", "Order for Mr. Lee ${n}"]);
    }
}
