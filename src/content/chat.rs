//! Conversations and tool calls, from the message formats of OpenAI, Anthropic, Gemini and ShareGPT.

use foldhash::HashMap;
use serde_json::Value;

use super::detect::json_document;
use crate::text::{Object, readable};

/// Members that only tie messages together.
const PLUMBING: [&str; 6] = ["id", "type", "call_id", "tool_call_id", "tool_use_id", "cache_control"];

#[derive(Debug, PartialEq)]
pub struct Turn {
    pub role: Role,
    /// The role as the card spells it.
    pub speaker: String,
    pub items: Vec<TurnItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
    Other,
}

#[derive(Debug, PartialEq)]
pub enum TurnItem {
    Words(String),
    Thinking(String),
    Call(Call),
    /// A result whose call is not on the card.
    Result(ToolResult),
    /// Whatever else the message holds, as an outline.
    Other(String),
}

#[derive(Debug, PartialEq)]
pub struct Call {
    pub tool: String,
    pub input: Value,
    pub result: Option<ToolResult>,
}

#[derive(Debug, PartialEq)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

impl Role {
    fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "system" | "developer" => Self::System,
            "user" | "human" | "customer" => Self::User,
            "assistant" | "gpt" | "model" | "ai" | "agent" => Self::Assistant,
            "tool" | "function" => Self::Tool,
            _ => Self::Other,
        }
    }
}

impl ToolResult {
    /// `steps` marks an error with `(error)`, and most tools start one with the word.
    pub fn new(text: &str) -> Self {
        let marked = text.strip_prefix("(error) ");
        let is_error =
            marked.is_some() || ["Error:", "error:", "ERROR:"].iter().any(|word| text.starts_with(word));
        Self { text: marked.unwrap_or(text).to_owned(), is_error }
    }
}

/// Removes the first of these members that is there.
fn take(object: &mut Object, names: &[&str]) -> Option<Value> {
    names.iter().find_map(|name| object.shift_remove(*name))
}

fn take_text(object: &mut Object, names: &[&str]) -> String {
    take(object, names).map(|value| readable(&value)).unwrap_or_default()
}

/// The members that nobody has taken, if any of them says something.
fn remainder(mut object: Object) -> Option<String> {
    object.retain(|name, value| !PLUMBING.contains(&name.as_str()) && !readable(value).is_empty());
    (!object.is_empty()).then(|| readable(&Value::Object(object)))
}

const INPUT: [&str; 4] = ["input", "arguments", "args", "parameters"];

/// A call and its id. Members beside the input join it, so that none is lost.
fn call(mut object: Object) -> (Call, String) {
    let id = take_text(&mut object, &["call_id", "id"]);
    if let Some(Value::Object(function)) = object.get("function").cloned() {
        object.shift_remove("function");
        object.extend(function);
    }
    let tool = take_text(&mut object, &["name"]);
    let input = take(&mut object, &INPUT).unwrap_or_default();
    let mut input = input.as_str().and_then(json_document).unwrap_or(input);
    let result = take(&mut object, &["result", "output"]).map(|result| ToolResult::new(&readable(&result)));
    object.retain(|name, _| !PLUMBING.contains(&name.as_str()));
    if !object.is_empty() {
        object.shift_insert(0, "input".to_owned(), input);
        input = Value::Object(object);
    }
    (Call { tool, input, result }, id)
}

fn is_call(value: &Value) -> bool {
    let call = value.get("function").unwrap_or(value);
    call.get("name").is_some() && INPUT.iter().any(|name| call.get(name).is_some())
}

/// The calls, if `value` is a list of nothing else.
pub fn calls(value: &Value) -> Option<Vec<Call>> {
    let items = value.as_array().filter(|items| !items.is_empty() && items.iter().all(is_call))?;
    items.iter().map(|item| Some(call(item.as_object()?.clone()).0)).collect()
}

/// The turns, if `value` is a list of messages.
pub fn turns(value: &Value) -> Option<Vec<Turn>> {
    let has_role = |message: &Value| {
        message.get("role").is_some() || (message.get("from").and(message.get("value"))).is_some()
    };
    let messages = value.as_array()?;
    let has_known_role = messages.iter().any(|message| {
        let role = message.get("role").or(message.get("from")).and_then(Value::as_str);
        role.is_some_and(|role| Role::named(role) != Role::Other)
    });
    if !has_known_role || !messages.iter().all(|message| has_role(message) || message.get("type").is_some()) {
        return None;
    }
    let mut conversation = TurnBuilder::default();
    for message in messages {
        conversation.add_message(message.as_object()?.clone());
    }
    conversation.turns.retain(|turn| !turn.items.is_empty());
    Some(conversation.turns)
}

/// The turns of a text in which lines such as `Human: …` and `Assistant: …` start them.
pub fn written_turns(text: &str) -> Option<Vec<Turn>> {
    let mut said: Vec<(&str, String)> = Vec::new();
    for line in text.trim_start().split_inclusive('\n') {
        match line.split_once(':').filter(|(speaker, _)| Role::named(speaker) != Role::Other) {
            Some((speaker, words)) => said.push((speaker, words.to_owned())),
            None => said.last_mut()?.1.push_str(line),
        }
    }
    let turn = |(speaker, words): (&str, String)| Turn {
        role: Role::named(speaker),
        speaker: speaker.to_owned(),
        items: vec![TurnItem::Words(words.trim().to_owned())],
    };
    let turns: Vec<Turn> = said.into_iter().map(turn).collect();
    let speaks = |role| turns.iter().any(|turn| turn.role == role);
    (speaks(Role::User) && speaks(Role::Assistant)).then_some(turns)
}

#[derive(Default)]
struct TurnBuilder {
    turns: Vec<Turn>,
    /// By id, the turn and the item of each call that has no result yet, oldest first.
    waiting: HashMap<String, std::collections::VecDeque<(usize, usize)>>,
}

impl TurnBuilder {
    fn add_message(&mut self, mut message: Object) {
        let Some(speaker) = take(&mut message, &["role", "from"]).map(|role| readable(&role)) else {
            // OpenAI's Responses format lists calls and results beside the messages.
            self.begin_turn("assistant".to_owned());
            return self.add_block(Value::Object(message));
        };
        let role = Role::named(&speaker);
        self.begin_turn(speaker);
        if role == Role::Tool {
            return self.add_result(message);
        }
        let thinking = take_text(&mut message, &["reasoning_content", "reasoning", "thinking"]);
        self.add_text(TurnItem::Thinking, thinking);
        let content = take(&mut message, &["content", "parts", "value", "text"]).unwrap_or_default();
        let is_empty = readable(&content).trim().is_empty() && !message.values().any(Value::is_array);
        match content {
            Value::Array(blocks) if blocks.iter().all(is_block) => {
                blocks.into_iter().for_each(|block| self.add_block(block));
            }
            words => self.add_text(TurnItem::Words, readable(&words)),
        }
        for name in ["tool_calls", "function_call"] {
            let calls = match message.shift_remove(name) {
                Some(Value::Array(calls)) => calls,
                other => Vec::from_iter(other),
            };
            for value in calls {
                match value {
                    Value::Object(object) => self.add_call(object),
                    other => self.add_text(TurnItem::Other, readable(&other)),
                }
            }
        }
        self.add_text(TurnItem::Other, remainder(message).unwrap_or_default());
        // That a reply was empty can be the very thing to code.
        if is_empty && self.turns.last().is_some_and(|turn| turn.items.is_empty()) {
            self.add(TurnItem::Other("(empty)".to_owned()));
        }
    }

    fn begin_turn(&mut self, speaker: String) {
        self.turns.push(Turn { role: Role::named(&speaker), speaker, items: Vec::new() });
    }

    fn add(&mut self, item: TurnItem) {
        self.turns.last_mut().expect("a turn has begun").items.push(item);
    }

    fn add_text(&mut self, item: fn(String) -> TurnItem, text: String) {
        if !text.trim().is_empty() {
            self.add(item(text));
        }
    }

    fn add_block(&mut self, block: Value) {
        let Value::Object(mut block) = block else { return };
        let kind = block.get("type").map(readable).unwrap_or_default();
        if kind.ends_with("tool_use") || kind.ends_with("_call") {
            return self.add_call(block);
        }
        if kind.ends_with("tool_result") || kind.ends_with("_call_output") {
            return self.add_result(block);
        }
        if let Some(Value::Object(call)) = block.get("functionCall") {
            return self.add_call(call.clone());
        }
        if let Some(Value::Object(result)) = block.get("functionResponse") {
            return self.add_result(result.clone());
        }
        if block.contains_key("thinking") {
            block.shift_remove("signature");
        }
        let count = block.len();
        self.add_text(TurnItem::Thinking, take_text(&mut block, &["thinking"]));
        self.add_text(TurnItem::Words, take_text(&mut block, &["text"]));
        let is_unknown = block.len() == count;
        let rest = if is_unknown { Some(readable(&Value::Object(block))) } else { remainder(block) };
        self.add_text(TurnItem::Other, rest.unwrap_or_default());
    }

    fn add_call(&mut self, object: Object) {
        let (call, id) = call(object);
        let turn = self.turns.len() - 1;
        if call.result.is_none() {
            self.waiting.entry(id).or_default().push_back((turn, self.turns[turn].items.len()));
        }
        self.add(TurnItem::Call(call));
    }

    /// Sets a result beside its call. Where neither has an id, they pair in order.
    fn add_result(&mut self, mut object: Object) {
        let id = take_text(&mut object, &["tool_call_id", "tool_use_id", "call_id"]);
        let is_marked = take_text(&mut object, &["is_error"]) == "true";
        let mut text = match take(&mut object, &["content", "output", "response", "value"]) {
            Some(Value::Array(blocks)) if blocks.iter().all(is_block) => {
                let text = |block: &Value| readable(block.get("text").unwrap_or(block));
                blocks.iter().map(text).collect::<Vec<_>>().join("\n")
            }
            other => readable(&other.unwrap_or_default()),
        };
        let place = self.waiting.get_mut(&id).and_then(|calls| calls.pop_front());
        if place.is_some() {
            object.shift_remove("name");
        }
        text.extend(remainder(object).map(|rest| format!("\n{rest}")));
        let mut result = ToolResult::new(&text);
        result.is_error |= is_marked;
        match place.map(|(turn, item)| &mut self.turns[turn].items[item]) {
            Some(TurnItem::Call(call)) => call.result = Some(result),
            _ => self.add(TurnItem::Result(result)),
        }
    }
}

/// Tells a block of content from a line of a list that somebody typed.
fn is_block(value: &Value) -> bool {
    ["type", "text", "functionCall", "functionResponse", "inlineData"]
        .iter()
        .any(|name| value.get(name).is_some())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::outline;
    use super::*;

    /// The turns of messages that have been stored on a card.
    fn stored(messages: Value) -> Vec<Turn> {
        turns(&outline::parse(&readable(&messages)).unwrap()).unwrap()
    }

    fn lookup(city: &str, text: &str, is_error: bool) -> TurnItem {
        let result = Some(ToolResult { text: text.to_owned(), is_error });
        TurnItem::Call(Call { tool: "weather".to_owned(), input: json!({ "city": city }), result })
    }

    #[test]
    fn results_find_their_calls_by_id_in_every_format() {
        let ask = json!({ "role": "user", "content": "Oslo or Rome?" });
        let function =
            |city: &str| json!({ "name": "weather", "arguments": json!({ "city": city }).to_string() });
        let completions = json!([ask,
            { "role": "assistant", "content": null, "tool_calls": [
                { "id": "a", "type": "function", "function": function("Oslo") },
                { "id": "b", "type": "function", "function": function("Rome") }] },
            { "role": "tool", "tool_call_id": "b", "name": "weather", "content": "Error: down" },
            { "role": "tool", "tool_call_id": "a", "content": "snow" }]);
        let anthropic = json!([ask,
            { "role": "assistant", "content": [
                { "type": "tool_use", "id": "a", "name": "weather", "input": { "city": "Oslo" } },
                { "type": "tool_use", "id": "b", "name": "weather", "input": { "city": "Rome" } }] },
            { "role": "user", "content": [
                { "type": "tool_result", "tool_use_id": "b", "content": "Error: down", "is_error": true },
                { "type": "tool_result", "tool_use_id": "a", "content": [{ "type": "text", "text": "snow" }] }] }]);
        let responses = json!([ask,
            { "type": "function_call", "call_id": "a", "name": "weather", "arguments": "{\"city\":\"Oslo\"}" },
            { "type": "function_call", "call_id": "b", "name": "weather", "arguments": "{\"city\":\"Rome\"}" },
            { "type": "function_call_output", "call_id": "b", "output": "Error: down" },
            { "type": "function_call_output", "call_id": "a", "output": "snow" }]);
        for messages in [completions, anthropic, responses] {
            let items: Vec<TurnItem> = stored(messages).into_iter().flat_map(|turn| turn.items).collect();
            let question = TurnItem::Words("Oslo or Rome?".to_owned());
            assert_eq!(items, [question, lookup("Oslo", "snow", false), lookup("Rome", "Error: down", true)]);
        }
    }

    #[test]
    fn a_typed_list_an_unknown_member_and_an_empty_reply_are_all_kept() {
        let turns = stored(json!([
            { "role": "user", "content": "- milk\n- size: large", "mood": "calm" },
            { "role": "assistant", "content": "" }]));
        let kept =
            [TurnItem::Words("- milk\n- size: large".to_owned()), TurnItem::Other("mood: calm".to_owned())];
        assert_eq!(turns[0].items, kept);
        assert_eq!(turns[1].items, [TurnItem::Other("(empty)".to_owned())]);
    }

    #[test]
    fn people_with_roles_are_no_chat_and_a_typed_dialogue_is_one() {
        assert_eq!(turns(&json!([{ "name": "Ann", "role": "editor" }])), None);
        let roles = |text| Some(Vec::from_iter(written_turns(text)?.iter().map(|turn| turn.role)));
        assert_eq!(
            roles("\n\nHuman: Hi\nthere\n\nAssistant: Hello"),
            Some(vec![Role::User, Role::Assistant])
        );
        assert_eq!(roles("System: Linux\nUser: root"), None);
    }
}
