//! Conversations as the APIs have them: OpenAI's or Anthropic's `messages`, or the items of
//! OpenAI's Responses API, which Codex also logs.

use serde_json::Value;

use super::recorder::{Recorder, Sender, StepStart, content_text};
use super::step::{RunName, ToolCall};
use super::weights::TokenCounts;
use crate::text::{Object, Place, readable, scalar_text};

/// The most bytes in a field of a chat log that its steps carry along.
const LONGEST_META: usize = 200;

/// One conversation, message by message.
pub struct Conversation {
    pub run: RunName,
    pub model: Option<String>,
    /// The step that the model's next item belongs to, if it does not begin one.
    pub open_step: Option<usize>,
    pub last_step: Option<usize>,
    /// Something else marks where a reply ends, so a tool's result does not.
    pub has_reply_marks: bool,
}

impl Conversation {
    pub fn new(run: RunName) -> Self {
        Self { run, model: None, open_step: None, last_step: None, has_reply_marks: false }
    }

    /// A row of a chat log, which holds a whole conversation. `name` stands in for its id.
    pub fn record(recorder: &mut Recorder, mut row: Object, name: String, place: &Place) {
        let id = row.get("id").and_then(scalar_text).filter(|id| !id.is_empty());
        let run = RunName {
            session: id.map_or(name.clone(), str::to_owned),
            source: Some(format!("{place} {name}")),
            ..RunName::default()
        };
        let mut conversation = Self::new(run);
        conversation.model = row.get("model").and_then(Value::as_str).map(str::to_owned);
        recorder.receive(&conversation.run, Sender::System, row.shift_remove("system").unwrap_or_default());
        if let Some(Value::Array(messages)) = row.shift_remove("messages") {
            messages.into_iter().for_each(|message| conversation.add(recorder, message, None, place));
        }
        row.retain(|name, value| {
            name != "id"
                && name != "model"
                && scalar_text(value).is_some_and(|text| text.len() <= LONGEST_META)
        });
        recorder.facts(&conversation.run).meta = row;
    }

    pub fn is_item(item: &Object) -> bool {
        let is_of_a_model =
            |kind: &str| kind == "reasoning" || kind.ends_with("_call") || kind.ends_with("_call_output");
        item.get("role").is_some_and(Value::is_string)
            || item.get("type").and_then(Value::as_str).is_some_and(is_of_a_model)
    }

    pub fn add(&mut self, recorder: &mut Recorder, item: Value, time: Option<&str>, place: &Place) {
        let Value::Object(_) = item else { return recorder.skip("untyped") };
        let kind = item["type"].as_str().unwrap_or_default().to_owned();
        match item["role"].as_str() {
            Some("assistant" | "model") => self.message(recorder, item, time, place),
            Some("tool" | "function") => {
                self.result(recorder, item["tool_call_id"].as_str(), &item["content"])
            }
            Some("system" | "developer") => self.prompt(recorder, Sender::System, item),
            Some(_) => self.prompt(recorder, Sender::User, item),
            None if kind.ends_with("_output") => {
                self.result(recorder, item["call_id"].as_str(), item.get("output").unwrap_or(&item));
            }
            None if kind.ends_with("_call") => {
                let step = self.step(recorder, &item, time, place);
                let name = item["name"].as_str().unwrap_or(kind.trim_end_matches("_call")).to_owned();
                let input = ["arguments", "input", "action"].into_iter().find_map(|name| item.get(name));
                recorder.call(step, item["call_id"].as_str(), ToolCall { name, input: arguments(input) });
            }
            None if kind == "reasoning" => {
                let step = self.step(recorder, &item, time, place);
                ["summary", "content"]
                    .into_iter()
                    .for_each(|part| recorder.think(step, &content_text(&item[part])));
            }
            None => recorder.skip(if kind.is_empty() { "untyped" } else { &kind }),
        }
    }

    fn message(&mut self, recorder: &mut Recorder, mut message: Value, time: Option<&str>, place: &Place) {
        let step = self.step(recorder, &message, time, place);
        let thinking = ["reasoning_content", "reasoning"].into_iter().find_map(|name| message[name].as_str());
        recorder.think(step, thinking.unwrap_or_default());
        recorder.reply(step, message["content"].take());
        recorder.reply(step, message["refusal"].take());
        let legacy = message.get("function_call").filter(|call| call.is_object());
        for call in message["tool_calls"].as_array().into_iter().flatten().chain(legacy) {
            let function = call.get("function").filter(|function| function.is_object()).unwrap_or(call);
            let input = arguments(function.get("arguments").or(function.get("args")));
            recorder.call(step, call["id"].as_str(), ToolCall { name: readable(&function["name"]), input });
        }
        if message["usage"].is_object() {
            recorder.step(step).usage = Some(TokenCounts::read(&message["usage"]));
        }
        // An item of the Responses API is one part of a reply, and any other message is a whole one.
        if message["type"] != "message" || message["usage"].is_object() {
            self.open_step = None;
        }
    }

    fn prompt(&mut self, recorder: &mut Recorder, sender: Sender, mut message: Value) {
        self.open_step = None;
        recorder.receive(&self.run, sender, message["content"].take());
    }

    fn result(&mut self, recorder: &mut Recorder, call_id: Option<&str>, content: &Value) {
        if !self.has_reply_marks {
            self.open_step = None;
        }
        recorder.result(&self.run, call_id, content_text(content));
    }

    fn step(&mut self, recorder: &mut Recorder, item: &Value, time: Option<&str>, place: &Place) -> usize {
        let step = self.open_step.unwrap_or_else(|| {
            let time = time.or(item["timestamp"].as_str()).map(str::to_owned);
            let model = item["model"].as_str().map(str::to_owned).or_else(|| self.model.clone());
            recorder.begin(&self.run, StepStart { id: None, time, model, place: place.clone() })
        });
        recorder.step(step).is_finished = true;
        self.open_step = Some(step);
        self.last_step = Some(step);
        step
    }
}

/// OpenAI gives a call's arguments as JSON inside a string.
fn arguments(given: Option<&Value>) -> Value {
    let parsed = given.and_then(Value::as_str).and_then(|text| serde_json::from_str::<Object>(text).ok());
    parsed.map_or_else(|| given.cloned().unwrap_or_default(), Value::Object)
}
