//! The options that let the agent act without confirmation, and the terminal prompt that confirms other actions.

use std::io::IsTerminal;

use surefoot_agent::tools::{About, Answer, Class, Person, Question, Rules, parse_origin};
use surefoot_base::settings::{Settings, parse_steps};
use surefoot_base::threads::Stop;
use surefoot_runner::runs::AgentControls;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc;
use url::Origin;

#[derive(clap::Args)]
pub struct Allowed {
    /// Do not ask before these kinds of action
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    allow: Vec<Class>,
    /// Do not ask before going to this site
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = parse_origin)]
    allow_origin: Vec<Origin>,
    /// How many tool calls a task may take [default: 30, or 200 over MCP]
    #[arg(long, value_name = "N", value_parser = parse_steps)]
    pub max_steps: Option<usize>,
}

impl Allowed {
    pub fn apply(&self, settings: &mut Settings) {
        settings.agent.max_steps = self.max_steps.unwrap_or(settings.agent.max_steps);
    }

    /// Returns the permissions from the command line, with no user attached to answer questions.
    pub fn agent_controls(&self) -> AgentControls {
        let rules = Rules { classes: self.allow.clone(), origins: self.allow_origin.clone(), output: None };
        AgentControls { rules, ..AgentControls::default() }
    }
}

/// Starts a task that asks the agent's questions in the terminal. Returns `None` without a terminal, because piped
/// input must not count as the user's consent.
pub fn ask_in_terminal(sees_the_page: bool, stop: &Stop) -> Option<Person> {
    (std::io::stdin().is_terminal() && std::io::stderr().is_terminal()).then_some(())?;
    let ((questions, mut asked), stop) = (mpsc::unbounded_channel::<Question>(), stop.clone());
    let ask = async move {
        let mut lines = BufReader::new(tokio::io::stdin()).lines();
        while let Some(Question { about, text, answer }) = asked.recv().await {
            let choices = match about {
                About::Class(_) => "Type y for yes, a for all such in this task, or n for no.",
                About::Origin | About::Trial => "Type y for yes, or n for no.",
                About::HandOver => "Type y when that is done, or n to refuse.",
            };
            warn!("\n  {text}\n  {choices}");
            let Ok(Some(line)) = lines.next_line().await else { return };
            let _ = answer.send(match line.trim().to_lowercase().as_str() {
                "y" | "yes" => Answer::Once,
                "a" | "all" | "always" => Answer::Always,
                _ => Answer::No,
            });
        }
    };
    tokio::spawn(async move {
        tokio::select! {
            () = ask => {}
            () = stop.requested() => {}
        }
    });
    Some(Person { questions, sees_the_page })
}
