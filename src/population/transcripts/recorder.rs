//! Builds steps from what a transcript says, in whichever format it is said.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::step::{RunFacts, RunName, Step, StepText, ToolCall};
use crate::text::{Place, readable};

const NO_RESULT: &str = "(no result)";

#[derive(Default)]
pub struct Recorder {
    /// By their keys.
    steps: IndexMap<String, (Step, StepText)>,
    runs: IndexMap<RunName, RunState>,
    /// For each call's id, its step and its position there.
    calls: HashMap<String, (usize, usize)>,
    /// How many lines were skipped, by their type.
    pub skipped: BTreeMap<String, u64>,
}

#[derive(Default)]
struct RunState {
    facts: RunFacts,
    steps: usize,
    last_step: Option<usize>,
    /// All that has come in since the last step began, and those parts of it that are not results.
    incoming: String,
    prompts: Vec<Value>,
}

/// Who a prompt is from.
#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    User,
    /// A system prompt, or a notice of the program that runs the agent.
    System,
}

/// What is known of a step as it begins.
pub struct StepStart {
    pub id: Option<String>,
    pub time: Option<String>,
    pub model: Option<String>,
    pub place: Place,
}

/// One run of a file.
pub struct RecordedRun {
    pub facts: RunFacts,
    pub steps: Vec<(Step, StepText)>,
}

impl Recorder {
    pub fn skip(&mut self, kind: &str) {
        *self.skipped.entry(kind.to_owned()).or_default() += 1;
    }

    fn run(&mut self, run: &RunName) -> &mut RunState {
        let position = self
            .runs
            .get_index_of(run)
            .unwrap_or_else(|| self.runs.insert_full(run.clone(), RunState::default()).0);
        &mut self.runs[position]
    }

    pub fn facts(&mut self, run: &RunName) -> &mut RunFacts {
        &mut self.run(run).facts
    }

    pub fn step(&mut self, index: usize) -> &mut Step {
        &mut self.steps[index].0
    }

    pub fn text_of(&self, index: usize) -> &StepText {
        &self.steps[index].1
    }

    /// The position of a step that begins here, or has begun under this id.
    pub fn begin(&mut self, run: &RunName, start: StepStart) -> usize {
        if let Some(index) = start.id.as_ref().and_then(|id| self.steps.get_index_of(id)) {
            return index;
        }
        let index = self.steps.len();
        let state = self.run(run);
        state.steps += 1;
        state.last_step = Some(index);
        let text = StepText {
            trigger: std::mem::take(&mut state.incoming),
            prompts: std::mem::take(&mut state.prompts),
            ..StepText::default()
        };
        let step = Step {
            key: start.id.clone().unwrap_or_else(|| format!("{run:?} {}", state.steps)),
            id: start.id,
            run: run.clone(),
            position: state.steps,
            time: start.time,
            model: start.model,
            place: start.place,
            usage: None,
            side_calls: Vec::new(),
            is_finished: false,
            written: 0,
            received: characters(&text.trigger),
            parts: 0,
        };
        self.steps.insert_full(step.key.clone(), (step, text)).0
    }

    /// Content that the model wrote.
    pub fn reply(&mut self, index: usize, content: Value) {
        for mut block in blocks(content) {
            match block["type"].as_str().unwrap_or_default() {
                "thinking" => self.think(index, block["thinking"].as_str().unwrap_or_default()),
                "redacted_thinking" => {}
                kind if kind.ends_with("tool_use") => {
                    let call = ToolCall { name: readable(&block["name"]), input: block["input"].take() };
                    self.call(index, block["id"].as_str(), call);
                }
                // A tool that runs on the server gives its result within the same message.
                kind if kind.ends_with("tool_result") => {
                    let run = self.steps[index].0.run.clone();
                    self.file_result(&run, block["tool_use_id"].as_str(), result_text(&block));
                }
                _ => {
                    let text = text_of(&block);
                    append(&mut self.wrote(index, &text).text, &text);
                }
            }
        }
    }

    pub fn think(&mut self, index: usize, text: &str) {
        append(&mut self.wrote(index, text).thinking, text);
    }

    pub fn call(&mut self, index: usize, id: Option<&str>, call: ToolCall) {
        let is_known = |&(step, position): &(usize, usize)| {
            step == index && self.steps[step].1.tools[position].input == call.input
        };
        if id.and_then(|id| self.calls.get(id)).is_some_and(is_known) {
            return;
        }
        self.calls.extend(id.map(|id| (id.to_owned(), (index, self.steps[index].1.tools.len()))));
        let text = self.wrote(index, &readable(&call.input));
        text.tools.push(call);
        text.results.push(NO_RESULT.to_owned());
    }

    fn wrote(&mut self, index: usize, part: &str) -> &mut StepText {
        let (step, text) = &mut self.steps[index];
        step.parts += 1;
        step.written += characters(part);
        text
    }

    /// Content that came to the model: prompts, notices and tools' results.
    pub fn receive(&mut self, run: &RunName, sender: Sender, content: Value) {
        for block in blocks(content) {
            if block["type"] == "tool_result" {
                self.result(run, block["tool_use_id"].as_str(), result_text(&block));
                continue;
            }
            let text = text_of(&block);
            let state = self.run(run);
            if state.facts.task.is_empty() && sender == Sender::User && !is_boilerplate(&text) {
                state.facts.task = text.trim().to_owned();
            }
            append(&mut state.incoming, &text);
            let role = if sender == Sender::User { "user" } else { "system" };
            state.prompts.push(json!({ "role": role, "content": text }));
        }
    }

    /// Files a result with its call, and makes it part of the next step's trigger.
    pub fn result(&mut self, run: &RunName, call_id: Option<&str>, text: String) {
        let tool = self.file_result(run, call_id, text.clone());
        let trigger = format!("Result of {}:\n{text}", tool.as_deref().unwrap_or("a tool"));
        let state = self.run(run);
        append(&mut state.incoming, &trigger);
        if tool.is_none() {
            state.prompts.push(json!({ "role": "tool", "content": text }));
        }
    }

    /// Returns the tool's name. With no id, a result is for the last step's first call that lacks one.
    fn file_result(&mut self, run: &RunName, call_id: Option<&str>, text: String) -> Option<String> {
        let (index, call) = match call_id {
            Some(id) => {
                *self.calls.get(id).filter(|(index, _)| self.steps[*index].0.run.source == run.source)?
            }
            None => {
                let index = self.run(run).last_step?;
                (index, self.steps[index].1.results.iter().position(|result| result == NO_RESULT)?)
            }
        };
        let (step, step_text) = &mut self.steps[index];
        step.parts += 1;
        step_text.results[call] = text;
        Some(step_text.tools[call].name.clone())
    }

    /// The steps, with each run's together, since a card's neighbours are the rows beside it.
    pub fn finish(mut self) -> Vec<RecordedRun> {
        let mut runs = Vec::new();
        for state in self.runs.values_mut() {
            if let Some(last) = state.last_step {
                self.steps[last].1.unanswered = std::mem::take(&mut state.prompts);
            }
            runs.push(RecordedRun { facts: std::mem::take(&mut state.facts), steps: Vec::new() });
        }
        for (step, text) in self.steps.into_values() {
            runs[self.runs.get_index_of(&step.run).expect("a step begins in its run")]
                .steps
                .push((step, text));
        }
        runs
    }
}

/// What an agent's harness sends in the user's name: text inside a tag, or a project's instructions.
fn is_boilerplate(text: &str) -> bool {
    let text = text.trim();
    let tag = text.strip_prefix('<').and_then(|rest| rest.split_once('>')).map(|(tag, _)| tag);
    let is_harness_tag = |tag: &str| {
        tag.contains(['-', '_']) && !tag.starts_with("teammate") && !tag.starts_with("user_query")
    };
    (text.ends_with('>') && tag.is_some_and(is_harness_tag)) || text.starts_with("# AGENTS.md instructions")
}

fn characters(text: &str) -> u64 {
    text.chars().count() as u64
}

/// Content is a list of blocks, or one block, or plain text.
fn blocks(content: Value) -> Vec<Value> {
    match content {
        Value::Array(blocks) => blocks,
        Value::Null => Vec::new(),
        other => vec![other],
    }
}

/// The text of all of some content's blocks.
pub fn content_text(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().map(text_of).collect::<Vec<_>>().join("\n\n"),
        block => text_of(block),
    }
}

fn result_text(block: &Value) -> String {
    let mark = if block["is_error"] == true { "(error) " } else { "" };
    format!("{mark}{}", content_text(&block["content"]))
}

/// Pictures and documents are named, since their bytes are not text. Any other block is given whole.
fn text_of(block: &Value) -> String {
    match block["type"].as_str() {
        Some(kind) if kind == "text" || kind.ends_with("_text") => readable(&block["text"]),
        Some("image_url" | "input_image") => "(image)".to_owned(),
        Some(kind @ ("input_audio" | "input_file")) => format!("({})", kind.trim_start_matches("input_")),
        Some(kind) if block["source"]["type"] == "base64" => format!("({kind})"),
        _ => readable(block),
    }
}

fn append(whole: &mut String, part: &str) {
    if !part.trim().is_empty() {
        whole.push_str(if whole.is_empty() { "" } else { "\n\n" });
        whole.push_str(part);
    }
}
