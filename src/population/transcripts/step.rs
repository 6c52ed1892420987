//! A step: one reply of a model, with what came in before it and the results of its calls.

use serde::Serialize;
use serde_json::{Value, json};

use super::weights::TokenCounts;
use crate::text::{Object, Place};

/// What is kept in memory of every step.
pub struct Step {
    /// The same in each copy of the step, as when a forked run repeats it.
    pub key: String,
    /// The format's own id. Without one, a step is named after its run and position.
    pub id: Option<String>,
    pub run: RunName,
    pub position: usize,
    pub time: Option<String>,
    pub model: Option<String>,
    pub place: Place,
    pub usage: Option<TokenCounts>,
    /// Further calls that were made for this step and are billed apart, such as an advisor's.
    pub side_calls: Vec<(String, TokenCounts)>,
    /// The transcript says that the reply was finished, so its token count is the final one.
    pub is_finished: bool,
    /// The characters that the model wrote, and those that came in before.
    pub written: u64,
    pub received: u64,
    /// How many blocks and results this copy has. A forked run may repeat only part of a step.
    pub parts: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RunName {
    pub session: String,
    /// The sub-agent, unless this is the session's own run.
    pub agent: Option<String>,
    /// Tells apart conversations that have one name, where a name need not be unique.
    pub source: Option<String>,
    /// It starts as a copy of another run.
    pub is_fork: bool,
}

impl std::fmt::Display for RunName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.session)?;
        self.agent.iter().try_for_each(|agent| write!(out, "/{agent}"))
    }
}

impl Step {
    /// Claude Code often logs a reply's usage only as it stood when the reply began. No text takes
    /// ten characters a token, so a count below that was not the final one.
    pub fn has_partial_count(&self) -> bool {
        const MOST_CHARACTERS_A_TOKEN: u64 = 10;
        self.usage
            .is_some_and(|usage| !self.is_finished && usage.output <= self.written / MOST_CHARACTERS_A_TOKEN)
    }

    /// Of two copies, the one with the lower rank is the original.
    pub fn rank(&self) -> (bool, bool) {
        (self.run.agent.is_some(), self.run.is_fork)
    }
}

/// What holds for a whole run.
#[derive(Clone, Default)]
pub struct RunFacts {
    /// The first prompt from a person, or a sub-agent's brief.
    pub task: String,
    /// A chat log's own short fields, such as a reward.
    pub meta: Object,
}

/// A step's text, which may be long.
#[derive(Default, Serialize)]
pub struct StepText {
    pub trigger: String,
    pub thinking: String,
    pub text: String,
    pub tools: Vec<ToolCall>,
    /// One for each call.
    pub results: Vec<String>,
    /// The messages in the trigger that are not results, and those after a run's last step.
    #[serde(skip)]
    pub prompts: Vec<Value>,
    #[serde(skip)]
    pub unanswered: Vec<Value>,
}

#[derive(Serialize)]
pub struct ToolCall {
    pub name: String,
    pub input: Value,
}

impl StepText {
    /// The step as part of a conversation, in OpenAI's shape.
    pub fn messages(self, position: usize) -> Vec<Value> {
        let id = |call: usize| format!("call-{position}-{}", call + 1);
        let mut reply = json!({ "role": "assistant", "content": self.text });
        if !self.thinking.is_empty() {
            reply["reasoning_content"] = self.thinking.into();
        }
        let call = |(at, call): (usize, &ToolCall)| json!({ "id": id(at), "type": "function", "function": { "name": call.name, "arguments": call.input.to_string() } });
        if !self.tools.is_empty() {
            reply["tool_calls"] = self.tools.iter().enumerate().map(call).collect();
        }
        let result = |(at, result): (usize, String)| json!({ "role": "tool", "tool_call_id": id(at), "content": result });
        let results = self.results.into_iter().enumerate().map(result);
        self.prompts.into_iter().chain([reply]).chain(results).chain(self.unanswered).collect()
    }
}
