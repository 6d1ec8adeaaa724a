//! Asks the MCP client's user for confirmation through elicitation. The client's model cannot answer with a tool call.

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitationSchema, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use surefoot_agent::tools::{About, Answer, Question};

const KEY: &str = "confirmation";
const ALWAYS: &str = "always";

/// A pending question, which the client answers by repeating its tool call with the answer attached.
pub struct PendingQuestion {
    question: Question,
    state: String,
}

/// Asks the question. Returns it with the response to send if the client has to repeat its call to answer. Returns
/// `None` if it has been answered already, or was dropped because the client cannot ask its user.
pub async fn ask(
    question: Question,
    context: &RequestContext<RoleServer>,
) -> Option<(PendingQuestion, CallToolResponse)> {
    context.client_capabilities()?.elicitation.filter(|it| it.form.is_some() || it.url.is_none())?;
    let mut schema = ElicitationSchema::builder();
    if let About::Class(class) = question.about {
        let title = format!("Allow {} for the rest of the task", class.gerund());
        schema = schema.optional_bool_with(ALWAYS, |flag| flag.title(title).with_default(false));
    }
    let form = ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.text.clone(),
        requested_schema: schema.build().ok()?,
    };
    // From this protocol version on, a server may not send requests, so the question goes into the call's result.
    if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
        let state = format!("{:032x}", fastrand::u128(..));
        let requests = [(KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)))].into();
        return Some((
            PendingQuestion { question, state: state.clone() },
            InputRequiredResult::new(Some(requests), Some(state)).into(),
        ));
    }
    let result = context.ct.run_until_cancelled(context.peer.create_elicitation(form)).await?.ok()?;
    let _ = question.answer.send(answer_in(&json!(result)));
    None
}

impl PendingQuestion {
    pub fn is_answered_by(&self, request: &CallToolRequestParams) -> bool {
        request.request_state.as_ref() == Some(&self.state)
    }

    pub fn answer(self, request: &CallToolRequestParams) {
        let result = request.input_responses.as_ref().and_then(|responses| responses.get(KEY));
        let _ = self.question.answer.send(result.map_or(Answer::No, answer_in));
    }
}

fn answer_in(result: &Value) -> Answer {
    match (result["action"] == "accept", result["content"][ALWAYS] == true) {
        (true, true) => Answer::Always,
        (true, false) => Answer::Once,
        (false, _) => Answer::No,
    }
}
