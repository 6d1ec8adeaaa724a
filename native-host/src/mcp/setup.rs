//! What the MCP server is started with.

use surefoot_runner::runs::{AgentControls, Runner, Task};

pub struct Setup {
    pub runner: Runner,
    pub task: Task,
    pub agent_controls: AgentControls,
    pub is_headed: bool,
    /// Whether the user can see the page, and so can be asked to type a password or solve a CAPTCHA.
    pub is_watched: bool,
}
