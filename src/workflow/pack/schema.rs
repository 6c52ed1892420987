//! The JSON Schema of a reply, within what both OpenAI's and Anthropic's structured outputs accept.
//!
//! OpenAI wants an object at the root and every property required. Anthropic takes no bounds on
//! numbers and no `uniqueItems`, so descriptions state those, and the reply is checked here anyway.

use serde_json::{Value as Json, json};

use crate::codebook::{Codebook, Kind, Question};
use crate::text::Object;

/// Anthropic's limit on properties with a choice of types.
const MOST_NULLABLE: usize = 16;

/// OpenAI's limits on enums: their values in all, and the length of one with over 250 values.
const MOST_ENUM_VALUES: usize = 1000;
const LONGEST_LARGE_ENUM: usize = 15_000;

pub fn answers(codebook: &Codebook) -> Json {
    let extras = [Question::new("note", Kind::Text), Question::new("flagged", Kind::Flag)];
    let is_optional = |position: usize, question: &Question| {
        position >= codebook.questions.len() || !question.is_required() || !question.when.is_empty()
    };
    let questions = || codebook.questions.iter().chain(&extras).enumerate();
    // Numbers come first, since other kinds have a blank value to fall back on.
    let mut nullable: Vec<_> =
        questions().filter(|(position, question)| is_optional(*position, question)).collect();
    nullable.sort_by_key(|(_, question)| question.kind != Kind::Number);
    nullable.truncate(MOST_NULLABLE);

    let mut enum_room = MOST_ENUM_VALUES;
    let mut properties = Object::from_iter([("card".to_owned(), json!({ "type": "string" }))]);
    for (position, question) in questions() {
        let blank = match nullable.iter().any(|(other, _)| *other == position) {
            _ if !is_optional(position, question) => Blank::Never,
            true => Blank::Null,
            false => Blank::Empty,
        };
        properties.insert(question.id.clone(), property(question, blank, &mut enum_room));
    }
    object(
        [("answers".to_owned(), json!({ "type": "array", "items": object(properties) }))]
            .into_iter()
            .collect(),
    )
}

/// How a question is left unanswered.
#[derive(Clone, Copy, PartialEq)]
enum Blank {
    Never,
    Null,
    /// Empty text, an empty list, or false.
    Empty,
}

fn object(properties: Object) -> Json {
    let required: Vec<&String> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn property(question: &Question, blank: Blank, enum_room: &mut usize) -> Json {
    let mut schema = match question.kind {
        Kind::Choice | Kind::Scale => options(question, blank, enum_room),
        Kind::Labels => json!({ "type": "array", "items": options(question, Blank::Never, enum_room) }),
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Number if blank != Blank::Empty => json!({ "type": "number" }),
        Kind::Number | Kind::Text => json!({ "type": "string" }),
    };
    if blank == Blank::Null {
        schema = json!({ "anyOf": [schema, { "type": "null" }] });
    }
    let range = (question.kind == Kind::Number).then(|| format!("Give {}.", question.expects()));
    let otherwise = if blank == Blank::Null { "null" } else { "empty or false" };
    let condition =
        question.condition_text().map(|condition| format!("Only when {condition}; otherwise {otherwise}."));
    let description: Vec<String> = range.into_iter().chain(condition).collect();
    if !description.is_empty() {
        schema["description"] = description.join(" ").into();
    }
    schema
}

fn options(question: &Question, blank: Blank, enum_room: &mut usize) -> Json {
    let ids = question.options.iter().map(|option| option.id.as_str());
    let ids: Vec<&str> = ids.chain((blank == Blank::Empty).then_some("")).collect();
    if ids.len() > *enum_room || (ids.len() > 250 && ids.concat().len() > LONGEST_LARGE_ENUM) {
        return json!({ "type": "string" });
    }
    *enum_room -= ids.len();
    json!({ "type": "string", "enum": ids })
}
