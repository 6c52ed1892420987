//! Claude Code's transcripts: one line for each block of a message.

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::recorder::{Recorder, Sender, StepStart};
use super::step::RunName;
use super::weights::TokenCounts;
use crate::population::formats::json;
use crate::text::{Error, Place, Result};

/// One line, with the members of every format that has a line for each event. Their shapes vary
/// with its type, so each is checked only when it is used.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LogLine {
    #[serde(rename = "type")]
    pub kind: Value,
    pub timestamp: Value,
    pub message: Option<Box<RawValue>>,
    pub payload: Option<Value>,
    uuid: Value,
    session_id: Value,
    agent_id: Value,
    is_sidechain: Value,
    is_meta: Value,
    attachment: Value,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    #[serde(default)]
    content: Value,
    stop_reason: Option<String>,
    usage: Option<Value>,
}

#[derive(Default)]
pub struct ClaudeCodeLog {
    lines_seen: HashSet<String>,
}

impl LogLine {
    pub fn is_from_claude_code(&self) -> bool {
        let is_message = self.message.is_some() && (self.kind == "user" || self.kind == "assistant");
        is_message || self.attachment["type"] == "queued_command"
    }

    /// `file` names the session where the line does not.
    fn run(&self, file: &str) -> RunName {
        let agent = self.agent_id.as_str().or((self.is_sidechain == true).then_some("sidechain"));
        let session = self.session_id.as_str().unwrap_or(file).to_owned();
        RunName { session, agent: agent.map(str::to_owned), ..RunName::default() }
    }
}

impl ClaudeCodeLog {
    pub fn add(
        &mut self,
        recorder: &mut Recorder,
        mut line: LogLine,
        file: &str,
        place: Place,
    ) -> Result<()> {
        let run = line.run(file);
        let is_repeat = line.uuid.as_str().is_some_and(|uuid| !self.lines_seen.insert(uuid.to_owned()));
        let once = |content: Value| if is_repeat { Value::Null } else { content };
        // A prompt or a worker's notice that came while the model was at work.
        if line.attachment["type"] == "queued_command" {
            let sender = if line.attachment["commandMode"] == "task-notification" {
                Sender::System
            } else {
                Sender::User
            };
            recorder.receive(&run, sender, once(line.attachment["prompt"].take()));
            return Ok(());
        }
        let message: Message =
            json::parse(line.message.as_deref().map_or("", RawValue::get)).map_err(|fault| fault.error)?;
        if message.model.as_deref() == Some("<synthetic>") {
            recorder.skip("<synthetic>");
            return Ok(());
        }
        if line.kind == "user" {
            let sender = if line.is_meta == true { Sender::System } else { Sender::User };
            recorder.receive(&run, sender, once(message.content));
            return Ok(());
        }
        let (Some(id), Some(model)) = (message.id, message.model) else {
            return Err(Error::new("this assistant message lacks its `id` or its `model`"));
        };
        let time = line.timestamp.as_str().map(str::to_owned);
        let index = recorder.begin(&run, StepStart { id: Some(id), time, model: Some(model.clone()), place });
        let step = recorder.step(index);
        step.is_finished |= message.stop_reason.is_some();
        if let Some(usage) = &message.usage {
            // Each line of a message repeats its usage so far, so the largest value is the final one.
            step.usage = Some(step.usage.unwrap_or_default().max(TokenCounts::read(usage)));
            let side_calls = side_calls(usage, &model);
            if side_calls.len() >= step.side_calls.len() {
                step.side_calls = side_calls;
            }
        }
        recorder.reply(index, once(message.content));
        Ok(())
    }
}

/// A usage's own counts are the sums of its iterations of type `message`, and leave out the others.
fn side_calls(usage: &Value, model: &str) -> Vec<(String, TokenCounts)> {
    let iterations = usage["iterations"].as_array().into_iter().flatten();
    let others = iterations.filter(|call| call["type"].as_str().is_some_and(|kind| kind != "message"));
    others.map(|call| (call["model"].as_str().unwrap_or(model).to_owned(), TokenCounts::read(call))).collect()
}
