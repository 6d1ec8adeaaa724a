//! A repair's questions and answers as text.

use surefoot_runner::report::text;
use surefoot_runner::runs::repair::{Difference, Pause, RepairAnswer, RepairPrompt};
use tokio::sync::mpsc::UnboundedSender;

const WORDS: [(&str, RepairAnswer); 14] = [
    ("point", RepairAnswer::Point),
    ("record", RepairAnswer::Record),
    ("done", RepairAnswer::Done),
    ("keep", RepairAnswer::Keep),
    ("cancel", RepairAnswer::Cancel),
    ("accept", RepairAnswer::Accept),
    ("retry", RepairAnswer::Retry),
    ("skip", RepairAnswer::Skip),
    ("delete", RepairAnswer::Delete),
    ("stop", RepairAnswer::Stop),
    ("yes", RepairAnswer::Yes),
    ("y", RepairAnswer::Yes),
    ("no", RepairAnswer::No),
    ("n", RepairAnswer::No),
];

pub fn listen(answers: UnboundedSender<RepairAnswer>) {
    // Reading stdin cannot be cancelled, so it runs on a detached thread.
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok).filter(|line| !line.trim().is_empty()) {
            let word = WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(line.trim())).map(|(_, answer)| *answer);
            match word.or_else(|| line.trim().parse().ok().map(|number| RepairAnswer::Choose { number })) {
                Some(answer) => drop(answers.send(answer)),
                None => say!("Type one of the words or numbers above."),
            }
        }
    });
}

/// `last` is the prompt before this one.
pub fn print(prompt: &RepairPrompt, last: &RepairPrompt) {
    // The newest recorded step changes with each key, so it is printed once another follows or the recording ends.
    if let RepairPrompt::Recording { steps: before, .. } = last {
        let (steps, until) = match prompt {
            RepairPrompt::Recording { steps, .. } => (steps, steps.len().saturating_sub(1)),
            _ => (before, before.len()),
        };
        steps.iter().take(until).skip(before.len().saturating_sub(1)).for_each(|step| say!("  + {step}"));
    }
    match prompt {
        RepairPrompt::Running => {}
        RepairPrompt::Paused(pause) => say!("{}", paused(pause)),
        RepairPrompt::Pointing => say!("Click the control in the page, or type cancel."),
        RepairPrompt::Recording { has_acted, stop_key, .. } => match (last, stop_key) {
            (RepairPrompt::Recording { stop_key: before, .. }, _) if before == stop_key => {}
            (_, Some(key)) => say!("Recording. Do it on the desktop, and then press {key}."),
            (_, None) => say!(
                "Recording. Do it in the application, and then type:\n  done    to put your steps in the place of this one\n  keep    {}\n  cancel  to change nothing",
                if *has_acted { "to add them after it" } else { "to add them before it, and try it again" }
            ),
        },
        RepairPrompt::Later { question, steps } => say!("  {}\n{question} [yes/no]", steps.join("\n  ")),
        RepairPrompt::Confirm { changes, remarks } => {
            for of_one_file in changes.chunk_by(|a, b| a.file == b.file) {
                say!("\n{}", of_one_file[0].file);
                for Difference { number, old, new, .. } in of_one_file {
                    old.iter().for_each(|title| say!("- {number:>3}. {title}"));
                    new.iter().for_each(|title| say!("+ {number:>3}. {title}"));
                }
            }
            remarks.iter().for_each(|remark| say!("{remark}"));
            say!("Save these changes? [yes/no]");
        }
    }
}

fn paused(pause: &Pause) -> String {
    let mut lines = match &pause.notice {
        Some(notice) => vec![notice.clone()],
        None => vec![
            format!("\nPaused at step {}: {}", pause.number, pause.title),
            format!("  {}", text::explain(&pause.failure, "  ")),
        ],
    };
    lines.push("Answer in the repair window, or type:".to_owned());
    let mut offer =
        |is_offered: bool, word: &str, what: &str| lines.extend(is_offered.then(|| format!("  {word:<7} {what}")));
    for (number, candidate) in (1..).zip(&pause.candidates) {
        offer(true, &format!("{number}"), &format!("use {}", candidate.description));
    }
    pause.accepts.iter().for_each(|step| offer(true, "accept", &format!("make it: {step}")));
    offer(pause.can_point && !pause.is_on_pixels, "point", "point at the right control");
    offer(pause.can_edit, "record", "take the step another way, or add steps");
    offer(true, "retry", if pause.has_acted { "take it again, with its input" } else { "try it again" });
    offer(pause.can_edit, "skip", "go on without it, this time");
    offer(pause.can_edit, "delete", "take it out of the flow");
    offer(true, "stop", "end the run here");
    lines.join("\n")
}
