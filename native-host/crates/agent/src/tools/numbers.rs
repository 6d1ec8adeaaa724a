//! Assigns the numbers by which a model refers to controls. A number is never reused for another control, so a model
//! with an outdated view of the page gets an error instead of clicking the wrong thing.

use std::collections::VecDeque;

use surefoot_driver::Document;

use super::fault::{Code, Fault};
use super::listing::{Entry, Survey};

const MAX_KEPT: usize = 5000;

#[derive(Default)]
pub struct Numbers {
    /// Oldest first.
    known: VecDeque<Known>,
    last: u32,
}

struct Known {
    number: u32,
    document: Option<Document>,
    entry: Entry,
}

impl Numbers {
    pub fn of(&mut self, survey: &Survey, entry: &Entry) -> u32 {
        if let Some(number) = self.given_to(survey, entry) {
            return number;
        }
        self.last += 1;
        let document = survey.frames.get(entry.frame).map(|frame| frame.place.document.clone());
        self.known.push_back(Known { number: self.last, document, entry: entry.clone() });
        self.known.drain(..self.known.len().saturating_sub(MAX_KEPT));
        self.last
    }

    pub fn given_to(&self, survey: &Survey, entry: &Entry) -> Option<u32> {
        self.known.iter().rfind(|known| known.is(entry) && known.reads_as(survey, entry)).map(|known| known.number)
    }

    /// Finds the numbered control in the current survey. A control that the page has re-rendered is still found,
    /// provided that it has a name and is the only one with its role, name and context.
    pub fn find<'s>(&self, survey: &'s Survey, number: u32) -> Result<&'s Entry, Fault> {
        let Some(known) = self.known.iter().find(|known| known.number == number) else {
            let hint = "Use a number from the last observation, or from find_interactive_elements.";
            return Err(Fault::new(Code::NotFound, format!("No control has the number {number}."), hint));
        };
        let alike: Vec<&Entry> = survey.entries.iter().filter(|entry| known.reads_as(survey, entry)).collect();
        let only = alike.first().filter(|_| alike.len() == 1 && !known.entry.line.name.is_empty());
        alike.iter().find(|entry| known.is(entry)).or(only).copied().ok_or_else(Fault::stale)
    }
}

impl Known {
    fn is(&self, now: &Entry) -> bool {
        let then = &self.entry;
        then.line.handle == now.line.handle && (!then.is_drawn || then.line.rect.contains(now.line.rect.centre()))
    }

    /// Whether `now` has the same role, name, context and document. Comparing elements is not enough, because
    /// frameworks reuse a row's elements for another record.
    fn reads_as(&self, survey: &Survey, now: &Entry) -> bool {
        let then = &self.entry;
        (&then.line.role, &then.line.name, &then.context) == (&now.line.role, &now.line.name, &now.context)
            && now.is_a_control()
            && self.document.as_ref() == survey.frames.get(now.frame).map(|frame| &frame.place.document)
    }
}
