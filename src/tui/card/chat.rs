//! Turns by role, and each call with its result beneath it.

use ratatui::style::Style;
use serde_json::Value;

use super::{Highlights, diff, json, log, push_content, push_text};
use crate::content::{Call, Role, ToolResult, Turn, TurnItem, is_diff, json_document, read_words};
use crate::text::{Object, one_line, readable, scalar_text};
use crate::tui::look;
use crate::tui::widgets::page::{FoldLabel, LandmarkKind, Page};

/// How many rows show before a fold.
const INPUT_ROWS: usize = 12;
const RESULT_ROWS: usize = 4;
const ERROR_ROWS: usize = 8;
/// A longer argument gets lines of its own.
const SHORT_ARGUMENT: usize = 100;

/// The argument that says most about a call, by the names that tools commonly give it.
const MAIN_ARGUMENTS: [&str; 8] =
    ["command", "cmd", "pattern", "file_path", "path", "query", "url", "description"];
/// What editing tools call the text before and after.
const EDIT_ARGUMENTS: [(&str, &str); 5] = [
    ("old_string", "new_string"),
    ("old_str", "new_str"),
    ("oldText", "newText"),
    ("old_text", "new_text"),
    ("search", "replace"),
];

pub fn push_turns(page: &mut Page, turns: &[Turn]) {
    let mut last_speaker = None;
    for turn in turns {
        let start = page.end();
        // The section's heading stands for the first turn.
        if last_speaker.is_some() {
            page.landmark_of(LandmarkKind::Turn);
        }
        let starts_with_call = matches!(turn.items.first(), Some(TurnItem::Call(_)));
        // A run of calls reads as one turn.
        if last_speaker.replace(&turn.speaker) != Some(&turn.speaker) || !starts_with_call {
            page.line(&one_line(&turn.speaker), style_of(turn.role));
        }
        page.indented(2, |page| turn.items.iter().for_each(|item| push_item(page, item)));
        if turn.role == Role::System && !starts_with_call && turns.len() > 1 {
            page.fold(start..page.end(), FoldLabel::Titled);
        }
    }
}

fn style_of(role: Role) -> Style {
    match role {
        Role::User => look::NOTABLE.bold(),
        Role::Assistant => look::GOOD.bold(),
        Role::System | Role::Tool | Role::Other => look::STRONG,
    }
}

fn push_item(page: &mut Page, item: &TurnItem) {
    match item {
        TurnItem::Words(words) => _ = push_content(page, &read_words(words)),
        TurnItem::Thinking(words) => {
            let start = page.end();
            page.line("thinking", look::QUIET.italic());
            page.dimmed(|page| page.indented(2, |page| push_text(page, words)));
            page.fold(start..page.end(), FoldLabel::Titled);
        }
        TurnItem::Call(call) => _ = push_call(page, call),
        TurnItem::Result(result) => push_result(page, "", result),
        TurnItem::Other(text) => {
            let start = page.end();
            page.dimmed(|page| push_text(page, text));
            page.fold_after(start, RESULT_ROWS);
        }
    }
}

/// The first call is what a card should open on.
pub fn push_calls(page: &mut Page, calls: &[Call]) -> Highlights {
    let all: Vec<Highlights> = calls.iter().map(|call| push_call(page, call)).collect();
    all.into_iter().next().unwrap_or_default()
}

fn push_call(page: &mut Page, call: &Call) -> Highlights {
    let start = page.end();
    page.push("● ", look::ACCENT);
    page.hang();
    page.push(&one_line(&call.tool), look::HEADING);
    page.push("  ", look::PLAIN);
    let mut input_end = start;
    page.indented(4, |page| {
        match &call.input {
            Value::Object(arguments) => push_arguments(page, arguments.clone()),
            other => push_block(page, &readable(other)),
        }
        input_end = page.fold_after(start, INPUT_ROWS);
    });
    if let Some(result) = &call.result {
        page.indented(2, |page| push_result(page, "", result));
    }
    vec![(start..start + 1, 1.0), (start..input_end, 0.2), (start..page.end(), 0.1)]
}

/// The main argument and the short ones go on the call's own line, and the rest below it.
fn push_arguments(page: &mut Page, mut arguments: Object) {
    let edit = take_edit(&mut arguments);
    let mut separator = "";
    if let Some(main) = MAIN_ARGUMENTS.iter().find_map(|name| arguments.shift_remove(*name)) {
        let main = match main {
            // Some shells take a command as a list of words.
            Value::Array(words) if words.iter().all(Value::is_string) => {
                Vec::from_iter(words.iter().map(readable)).join(" ")
            }
            other => readable(&other),
        };
        page.push(main.trim_end(), look::PLAIN);
        separator = if main.contains('\n') { "\n" } else { "  " };
    }
    let is_short = |value: &Value| {
        scalar_text(value).is_some_and(|text| text.len() <= SHORT_ARGUMENT && !text.contains('\n'))
    };
    for (name, value) in arguments.iter().filter(|(_, value)| is_short(value)) {
        page.push(&format!("{separator}{name}: "), look::QUIET);
        page.push(&readable(value), look::PLAIN);
        separator = "  ";
    }
    page.end_line();
    if let Some((old, new)) = edit {
        diff::push_edit(page, &old, &new);
    }
    for (name, value) in arguments.iter().filter(|(_, value)| !is_short(value)) {
        page.line(&format!("{name}:"), look::QUIET);
        page.indented(2, |page| match edits_in(value) {
            Some(edits) => edits.into_iter().for_each(|edit| push_arguments(page, edit)),
            None => push_block(page, &readable(value)),
        });
    }
}

fn take_edit(arguments: &mut Object) -> Option<(String, String)> {
    let (old, new) = EDIT_ARGUMENTS
        .iter()
        .find(|(old, new)| arguments.contains_key(*old) && arguments.contains_key(*new))?;
    Some((readable(&arguments.shift_remove(*old)?), readable(&arguments.shift_remove(*new)?)))
}

/// The items of a list of edits.
fn edits_in(value: &Value) -> Option<Vec<Object>> {
    let edit =
        |item: &Value| item.as_object().filter(|&item| take_edit(&mut item.clone()).is_some()).cloned();
    value.as_array()?.iter().map(edit).collect()
}

fn push_block(page: &mut Page, text: &str) {
    if is_diff(text) {
        page.end_line();
        diff::push_diff(page, text);
    } else {
        page.push(text.trim_end(), look::PLAIN);
    }
}

/// `tool` is empty where the call stands just above.
pub fn push_result(page: &mut Page, tool: &str, result: &ToolResult) {
    let start = page.end();
    if result.is_error {
        page.landmark_of(LandmarkKind::Error);
        page.push("✗ ", look::BAD.bold());
    } else {
        page.push("↳ ", look::QUIET);
    }
    page.hang();
    if !tool.is_empty() {
        page.push(&format!("{tool}  "), look::STRONG);
    }
    page.indented(2, |page| {
        let text = result.text.trim_matches(['\r', '\n']);
        match json_document(text) {
            Some(value) => json::push_json(page, &value),
            None if text.trim().is_empty() => page.push("(no output)", look::QUIET),
            None if is_diff(text) => diff::push_diff(page, text),
            None if result.is_error && text.lines().nth(log::SHORT_LOG).is_some() => {
                _ = log::push_log(page, text)
            }
            None => log::push_output(page, text, if result.is_error { look::BAD } else { look::PLAIN }),
        }
        page.fold_after(start, if result.is_error { ERROR_ROWS } else { RESULT_ROWS });
    });
}
