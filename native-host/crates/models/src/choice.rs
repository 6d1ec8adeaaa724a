//! Asks a model to choose one of a numbered list of controls, or none of them.

use serde_json::{Value, json};
use surefoot_base::outcome::Usage;

use crate::prompt::{Prompt, TASK, describe, introduce, object};
use crate::question::one_line;
use crate::reply::{confidence, last_answer, line};
use crate::shrink::Picture;
use crate::{Client, ModelError, OfferedControl, Question};

/// The size limit of the list of controls in a prompt.
const MAX_BYTES: usize = 16_000;
const MAX_HEADINGS: usize = 12;
const LONGEST_FACT: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// The model picked the candidate at this index.
    Offer { index: usize, confidence: f64, evidence: String },
    /// The model gave no usable pick, for this reason.
    Nothing(String),
}

/// The candidates that fit into a prompt. A candidate's number is its position here, counted from 1.
pub struct CandidateList {
    /// Each listed candidate's index in the full list of candidates.
    pub indexes: Vec<usize>,
    lines: Vec<Value>,
}

impl Client {
    /// Asks which candidate is the control, using text only. `offers` must be ordered most relevant first, and
    /// `headings` are the page's headings.
    pub async fn choose(
        &self,
        question: &Question,
        headings: &[String],
        offers: &[OfferedControl],
        usage: &mut Usage,
    ) -> Result<Choice, String> {
        self.choose_from(question, headings, &CandidateList::of(offers), Vec::new(), usage).await
    }

    pub(crate) async fn choose_from(
        &self,
        question: &Question,
        headings: &[String],
        menu: &CandidateList,
        pictures: Vec<Picture>,
        usage: &mut Usage,
    ) -> Result<Choice, String> {
        let seen = if pictures.is_empty() {
            ""
        } else {
            " Each is outlined in the screenshot, with its number on a tag of the same colour."
        };
        let instructions = format!(
            "{TASK}\n\nThe page's controls are listed with numbers.{seen} Answer with one JSON object. Evidence is \
             one short sentence on what the page shows. Pick is the number of the control, or 0 if it is none of \
             them. Confidence runs from 0 to 1."
        );
        let headings: Vec<String> = headings.iter().take(MAX_HEADINGS).map(|text| one_line(text, 80)).collect();
        let text = format!(
            "{}{}\nThe page's headings:\n{}\nIts controls:\n{}",
            introduce(&pictures),
            describe(question, pictures.first().map(|screen| screen.scale)),
            json!(headings),
            menu.lines.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"),
        );
        let types = ["string", "integer", "number"].map(|name| json!({ "type": name }));
        let schema = object(json!({ "evidence": types[0], "pick": types[1], "confidence": types[2] }));
        let prompt = Prompt { instructions, text, schema: Some(schema), tools: Vec::new(), pictures };
        self.ask(&prompt, usage, |text| menu.read(text, self.confidence_floor)).await
    }
}

impl CandidateList {
    /// Takes candidates until `MAX_BYTES` is reached, so that the least relevant are left out, wherever they are on
    /// the page.
    pub fn of(offers: &[OfferedControl]) -> CandidateList {
        let mut room = MAX_BYTES;
        let each = offers.iter().enumerate().map_while(|(index, offer)| {
            let mut line = json!({ "number": offers.len() });
            offer.facts.iter().for_each(|(name, fact)| line[name] = one_line(fact, LONGEST_FACT).into());
            room = room.checked_sub(line.to_string().len() + 1)?;
            Some((index, line))
        });
        let mut kept: Vec<(usize, Value)> = each.collect();
        // The list is sorted into page order, so that it does not reveal our own ranking to the model.
        kept.sort_by_key(|(index, _)| offers[*index].order);
        (1..).zip(&mut kept).for_each(|(number, (_, line))| line["number"] = number.into());
        let (indexes, lines) = kept.into_iter().unzip();
        CandidateList { indexes, lines }
    }

    fn read(&self, text: &str, floor: f64) -> Result<Choice, ModelError> {
        let answer =
            last_answer(text, |value| value.get("pick").is_some_and(|pick| pick.is_null() || number(pick).is_some()))
                .ok_or_else(|| ModelError::UnparsableReply("it holds no JSON object with a number in `pick`".into()))?;
        let (pick, evidence) = (number(&answer["pick"]).unwrap_or(0), line(&answer["evidence"]));
        let index = usize::try_from(pick).ok().and_then(|pick| self.indexes.get(pick.checked_sub(1)?));
        Ok(match (pick, index, confidence(&answer, floor)) {
            (0, ..) => Choice::Nothing(format!("the model did not find it: {evidence}")),
            (_, None, _) => Choice::Nothing(format!("The model picked {pick}, which it was not offered.")),
            (.., Err(fault)) => Choice::Nothing(format!("The model's pick {fault}.")),
            (_, Some(index), Ok(confidence)) => Choice::Offer { index: *index, confidence, evidence },
        })
    }
}

fn number(value: &Value) -> Option<i64> {
    let whole = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.fract() == 0.0);
    whole.map(|number| number as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offers(count: usize) -> Vec<OfferedControl> {
        (0..count)
            .map(|at| OfferedControl { facts: vec![("label", "é".repeat(500))], order: count - at, area: None })
            .collect()
    }

    #[test]
    fn a_long_page_keeps_its_most_relevant_offers_in_the_pages_order() {
        let menu = CandidateList::of(&offers(5000));
        let bytes: usize = menu.lines.iter().map(|line| line.to_string().len() + 1).sum();
        assert!((MAX_BYTES - 500..=MAX_BYTES).contains(&bytes), "{bytes}");
        assert!(menu.indexes.iter().copied().eq((0..menu.indexes.len()).rev()));
    }

    #[test]
    fn only_an_offered_number_with_enough_confidence_is_a_pick() {
        let read = |pick: &str, confidence: f64| {
            CandidateList::of(&offers(2)).read(&format!("So: {{\"pick\": {pick}, \"confidence\": {confidence}}}"), 0.6)
        };
        for pick in ["1", "1.0", "\"1\""] {
            assert!(matches!(read(pick, 0.6), Ok(Choice::Offer { index: 1, .. })), "{pick}");
        }
        for (pick, confidence) in [("0", 1.0), ("null", 1.0), ("3", 1.0), ("-1", 1.0), ("1", 0.5), ("1", 90.0)] {
            assert!(matches!(read(pick, confidence), Ok(Choice::Nothing(_))), "{pick}");
        }
        for pick in ["1.5", "\"Save\"", "[1, 2]", "true"] {
            assert!(read(pick, 1.0).is_err(), "{pick}");
        }
    }
}
