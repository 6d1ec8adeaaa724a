//! Connects a running job to the database: renews the lease, stores events, and receives answers and cancellations.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use surefoot_agent::tools::{Answer, Person, Question};
use surefoot_base::threads::Stop;
use surefoot_store::{Claim, OpenQuestion, UploadMarker};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use super::node::Node;

const POLL: Duration = Duration::from_millis(250);
/// How long a question stays open before it counts as refused, so that it cannot block a worker indefinitely.
const TIME_TO_ANSWER: Duration = Duration::from_secs(600);
const TIME_FOR_A_PICTURE: Duration = Duration::from_secs(3);

/// The background tasks that report for one job. Dropping it stops them, so the lease is no longer renewed.
pub struct Relay {
    /// Requested when the job is cancelled or this worker loses the lease.
    pub stop: Stop,
    news: mpsc::UnboundedSender<RelayMessage>,
    questions: mpsc::UnboundedSender<Question>,
    _tasks: JoinSet<()>,
}

enum RelayMessage {
    Event(&'static str, Value),
    Question(Question),
    /// Asks for a reply once all earlier messages are stored. The reply is the upload marker of the run's files.
    Flush(oneshot::Sender<Option<UploadMarker>>, Option<UploadMarker>),
}

impl Relay {
    pub fn start(node: Arc<Node>, claim: Claim) -> Relay {
        let ((news, heard), (pictured, ready)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let ((questions, asked), stop, mut tasks) = (mpsc::unbounded_channel(), Stop::default(), JoinSet::new());
        tasks.spawn(store_pictures(node.clone(), heard, asked, pictured));
        tasks.spawn(report(node, claim, ready, stop.clone()));
        Relay { stop, news, questions, _tasks: tasks }
    }

    pub fn tell(&self, kind: &'static str, data: Value) {
        let _ = self.news.send(RelayMessage::Event(kind, data));
    }

    pub fn person(&self) -> Person {
        Person { questions: self.questions.clone(), sees_the_page: false }
    }

    pub async fn flush(&self) -> Option<UploadMarker> {
        let (reply, flushed) = oneshot::channel();
        self.news.send(RelayMessage::Flush(reply, None)).ok()?;
        flushed.await.ok()?
    }
}

/// Uploads each screenshot before forwarding the event that names it, so that another machine can show it at once.
async fn store_pictures(
    node: Arc<Node>,
    mut heard: mpsc::UnboundedReceiver<RelayMessage>,
    mut asked: mpsc::UnboundedReceiver<Question>,
    onward: mpsc::UnboundedSender<RelayMessage>,
) {
    let (mut unsent, mut is_live) = (None, node.store.shares_files());
    loop {
        let mut news = tokio::select! {
            biased;
            Some(news) = heard.recv() => news,
            Some(question) = asked.recv() => RelayMessage::Question(question),
            else => return,
        };
        match &mut news {
            RelayMessage::Event("run", data) => {
                unsent = node.store.mark_unsent(data["run"].as_str().unwrap_or_default(), true).ok()
            }
            RelayMessage::Event(_, data) => {
                for shot in [&data["step"]["before"], &data["step"]["after"], &data["action"]["shot"]] {
                    if let Some((unsent, file)) = unsent.as_mut().zip(shot["file"].as_str()).filter(|_| is_live) {
                        is_live =
                            matches!(timeout(TIME_FOR_A_PICTURE, node.store.send_file(unsent, file)).await, Ok(Ok(())));
                    }
                }
            }
            RelayMessage::Flush(_, mark) => *mark = unsent.take(),
            RelayMessage::Question(_) => {}
        }
        let _ = onward.send(news);
    }
}

async fn report(node: Arc<Node>, claim: Claim, mut ready: mpsc::UnboundedReceiver<RelayMessage>, stop: Stop) {
    let (mut told, mut events, mut dialogue) = (0, Vec::new(), QuestionQueue::default());
    loop {
        let (mut batch, mut flush) = (Vec::new(), None);
        let _ = timeout(POLL, ready.recv_many(&mut batch, 100)).await;
        for news in batch {
            match news {
                RelayMessage::Event(kind, data) => events.push((kind, data)),
                RelayMessage::Question(question) => dialogue.waiting.push_back(question),
                RelayMessage::Flush(reply, mark) => flush = Some((reply, mark)),
            }
        }
        events.extend(dialogue.ask_next());
        let signals = node.retry_until_ok(|| claim.report::<Answer>(told, &events)).await;
        told += std::mem::take(&mut events).len();
        if signals.as_ref().is_none_or(|signals| signals.is_stopping) {
            stop.request();
        }
        events.extend(dialogue.receive_answer(signals.and_then(|signals| signals.answer)));
        if let Some((reply, mark)) = flush {
            let _ = reply.send(mark);
        }
    }
}

/// The agent's questions to the user. Only one is open at a time, and the others wait.
#[derive(Default)]
struct QuestionQueue {
    waiting: VecDeque<Question>,
    open: Option<(Question, Instant)>,
    count: u32,
}

impl QuestionQueue {
    fn ask_next(&mut self) -> Option<(&'static str, Value)> {
        let question = self.waiting.pop_front_if(|_| self.open.is_none())?;
        self.count += 1;
        let about = json!(question.about).as_str().unwrap_or_default().to_owned();
        let asked = OpenQuestion { number: self.count, about, text: question.text.clone() };
        self.open = Some((question, Instant::now()));
        Some(("question", json!({ "question": asked })))
    }

    fn receive_answer(&mut self, answer: Option<(u32, Answer)>) -> Option<(&'static str, Value)> {
        let answer = answer.filter(|(number, _)| *number == self.count).map(|(_, answer)| answer);
        let (question, _) = self.open.take_if(|(_, since)| answer.is_some() || since.elapsed() > TIME_TO_ANSWER)?;
        let given = answer.unwrap_or(Answer::No);
        let _ = question.answer.send(given);
        Some(("answered", json!({ "answer": given, "isUnanswered": answer.is_none() })))
    }
}
