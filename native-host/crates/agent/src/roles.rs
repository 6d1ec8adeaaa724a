//! The model roles that support the executor: the planner, the page analyser and the validator.

use serde_json::{Value, json};
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Replies;
use surefoot_core::words::{clip, fold};
use surefoot_models::{Client, Prompt, last_answer, object};

use crate::decision::Call;
use crate::executor_prompt::PAGES_ARE_DATA;
use crate::report::Part;
use crate::tools::Code;
use crate::{AgentRun, EarlyExit};

const MAX_PARTS: usize = 12;
/// How many controls the analyser is shown.
const MAX_CONTROLS: usize = 300;

impl AgentRun<'_, '_, '_> {
    /// Splits the task into sub-tasks, in dependency order. The list is empty if the task is not worth splitting, or if
    /// the planner's answer is unusable.
    pub(crate) async fn plan(&mut self) -> Result<Vec<Part>, EarlyExit> {
        if !is_complex(self.task.text) {
            return Ok(Vec::new());
        }
        let instructions = format!(
            "Split a tester's task into at most {MAX_PARTS} sub-tasks, each with an outcome of its own that shows in \
             the application. Keep every name, number and value of the task, and add nothing. A single form is one \
             sub-task. {PAGES_ARE_DATA}\n\nAnswer with one JSON object: `parts` is a list, in which each has an `id` \
             from 1, its `task`, and in `after` the ids of those that must be achieved first."
        );
        let text = format!("Task: {}\n\nThe application now:\n{}", self.task.text, self.observe().await?.text);
        let part = json!({ "id": { "type": "integer" }, "task": { "type": "string" }, "after": list(json!({ "type": "integer" })) });
        let prompt = self.question(instructions, text, json!({ "parts": list(object(part)) }));
        let answer = last_answer(&self.consult(&self.task.team.planner, &prompt).await?, |it| it["parts"].is_array());
        let parts = answer
            .and_then(|mut answer| serde_json::from_value(answer["parts"].take()).ok())
            .and_then(sort_by_dependencies);
        if parts.is_none() {
            self.report.warnings.push("The planner's answer was of no use, so the task was taken whole.".to_owned());
        }
        Ok(parts.filter(|parts| parts.len() > 1).unwrap_or_default())
    }

    /// Asks the page analyser which controls matter for the goal, and returns their numbers.
    pub(crate) async fn narrow(&mut self, goal: &str) -> Result<Vec<u32>, EarlyExit> {
        let instructions = format!(
            "A page has too many controls to show them all. Choose those that may be needed for a tester's task, at \
             most 30. {PAGES_ARE_DATA}\n\nAnswer with one JSON object: `controls` is the list of their numbers."
        );
        let text =
            format!("{goal}\n\n<page>\n{}\n</page>", self.bench.catalogue(MAX_CONTROLS).await.unwrap_or_default());
        let prompt = self.question(instructions, text, json!({ "controls": list(json!({ "type": "integer" })) }));
        let answer =
            last_answer(&self.consult(&self.task.team.analyser, &prompt).await?, |it| it["controls"].is_array());
        Ok(answer.and_then(|mut answer| serde_json::from_value(answer["controls"].take()).ok()).unwrap_or_default())
    }

    /// Asks the validator whether the task was achieved, and returns its objection if it was not. Otherwise the
    /// assertion that the validator proposes is run, and becomes the flow's last step if it passes.
    pub(crate) async fn validate(&mut self) -> Result<Option<String>, EarlyExit> {
        let instructions = format!(
            "Judge from the application as it is now whether a tester's task was achieved. Then give the check that a \
             test should end with: one that holds now, and would not if the task had failed. Keep out of it whatever \
             differs from run to run, such as dates and generated numbers. {PAGES_ARE_DATA}\n\nAnswer with one JSON \
             object: `evidence` is one short sentence, and `achieved` is true or false. `check` is one of: text, if \
             `expected` is a short text that shows, copied exactly from one line; absent, if it is a text that no \
             longer shows; url, if it is a part of the URL; value, if it is what the field with the number `target` \
             holds; checked, if it is true or false for the checkbox with that number. Otherwise `target` is 0."
        );
        let text = json!({ "type": "string" });
        let properties = json!({
            "evidence": text, "achieved": { "type": "boolean" },
            "check": { "type": "string", "enum": ["text", "absent", "url", "value", "checked"] },
            "expected": text, "target": { "type": "integer" },
        });
        let (validator, mut trouble) = (&self.task.team.validator, String::new());
        for is_last in [false, true] {
            let seen = self.observe().await?;
            let done: Vec<String> = self.bench.steps.iter().rev().take(30).rev().map(|step| step.describe()).collect();
            let text =
                format!("Task: {}\nWhat was done: {}\n{trouble}\nNow:\n{}", self.task.text, json!(done), seen.text);
            let mut prompt = self.question(instructions.clone(), text, properties.clone());
            prompt.pictures.extend(
                seen.picture.filter(|picture| accepts_image(validator, picture.scale.picture, picture.tokens())),
            );
            let Some(answer) = last_answer(&self.consult(validator, &prompt).await?, |it| it["achieved"].is_boolean())
            else {
                if is_last {
                    let failure =
                        Failure::test("The validator's answer could not be read, so the outcome is not known.");
                    return Err(EarlyExit::Failed(
                        failure.with_remedy("Set validator.model to a model with structured output."),
                    ));
                }
                continue;
            };
            if answer["achieved"] == false {
                return Ok(Some(clip(fold(answer["evidence"].as_str().unwrap_or_default()), 400)));
            }
            let (expected, is_from_the_start) =
                (&answer["expected"], |text: &str| self.first_observation.contains(text));
            if !is_last
                && !done.is_empty()
                && answer["check"] == "text"
                && expected.as_str().is_some_and(is_from_the_start)
            {
                trouble =
                    format!("Your check {expected} showed before the task too. If there is a better one, give it.");
                continue;
            }
            let check = match answer["check"].as_str().unwrap_or_default() {
                "absent" => json!({ "text": expected, "absent": true }),
                "url" => json!({ "url": expected }),
                kind @ ("value" | "checked") => json!({ "target": answer["target"], kind: expected }),
                _ => json!({ "text": expected }),
            };
            match self.bench.call_uncounted("assert", &Call::new("assert", check).arguments).await {
                Ok(reply) => {
                    self.report.assertion = reply["did"].as_str().map(str::to_owned);
                    return Ok(None);
                }
                Err(fault) if fault.code == Code::Environment => return Err(fault.into()),
                Err(fault) => trouble = format!("Your check did not hold: {}", json!(fault.message)),
            }
        }
        let failure = Failure::test(format!(
            "The page does not confirm that the task was achieved. {}",
            trouble.replace("Your", "The validator's")
        ));
        Err(EarlyExit::Failed(failure.with_remedy("Look at the report. If it was, add a check to the flow yourself.")))
    }

    fn question(&self, instructions: String, text: String, properties: Value) -> Prompt {
        let schema = (self.task.settings.replies != Replies::Lines).then(|| object(properties));
        Prompt { instructions, text, schema, tools: Vec::new(), pictures: Vec::new() }
    }
}

fn accepts_image(client: &Client, (width, height): (u32, u32), tokens: u64) -> bool {
    let model = &client.model;
    model.reads_images && width.max(height) <= model.image_edge && tokens <= model.image_tokens.into()
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

/// Whether the task is worth planning: it has three or more clauses outside quotes, or is a long text.
fn is_complex(task: &str) -> bool {
    let outside_quotes: String = task.to_lowercase().split('"').step_by(2).collect();
    let cut = [" then ", ". ", ";", "\n", ", and ", " after that"]
        .iter()
        .fold(outside_quotes, |text, end| text.replace(end, "|"));
    cut.split('|').filter(|clause| clause.split_whitespace().count() >= 2).count() >= 3 || task.chars().count() > 300
}

/// Sorts sub-tasks so that each follows its dependencies. Returns `None` if there are none or too many, or if there is
/// a cycle, a duplicate id or a dependency on an unknown id.
fn sort_by_dependencies(mut parts: Vec<Part>) -> Option<Vec<Part>> {
    let mut ordered: Vec<Part> = Vec::new();
    while !parts.is_empty() && parts.len() <= MAX_PARTS {
        let is_done = |id: &u32| ordered.iter().any(|done| done.id == *id);
        let next = parts.remove(parts.iter().position(|part| part.after.iter().all(is_done) && !is_done(&part.id))?);
        ordered.push(Part { task: clip(fold(&next.task), 1000), ..next });
    }
    Some(ordered).filter(|ordered| !ordered.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_task_of_several_parts_is_planned() {
        assert!(is_complex("Add a user, then give her a role, and then sign out"));
        for task in
            ["add two mugs to the basket", "Sign in and open the orders", "Type \"One. Two too. Three too.\" into it"]
        {
            assert!(!is_complex(task), "{task}");
        }
    }

    #[test]
    fn parts_follow_what_they_depend_on() {
        let order = |parts: &[(u32, &[u32])]| {
            let parts = parts.iter().map(|(id, after)| Part { id: *id, task: String::new(), after: after.to_vec() });
            sort_by_dependencies(parts.collect()).map(|parts| parts.iter().map(|part| part.id).collect::<Vec<_>>())
        };
        assert_eq!(order(&[(1, &[3]), (2, &[]), (3, &[2])]), Some(vec![2, 3, 1]));
        for parts in [&[(1, &[2][..]), (2, &[1])][..], &[(1, &[7])], &[(1, &[]), (1, &[])], &[]] {
            assert_eq!(order(parts), None);
        }
    }
}
