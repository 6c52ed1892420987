//! JSON with one member to a line, but for the lists and objects that fit on one.

use serde_json::Value;

use crate::tui::look;
use crate::tui::widgets::page::Page;

/// The most bytes in a list or object that stays on one line.
const ONE_LINE: usize = 64;

pub fn push_json(page: &mut Page, value: &Value) {
    let (brackets, members): (_, Vec<(Option<&str>, &Value)>) = match value {
        Value::Array(items) => (["[", "]"], items.iter().map(|item| (None, item)).collect()),
        Value::Object(members) => {
            (["{", "}"], members.iter().map(|(name, value)| (Some(&**name), value)).collect())
        }
        Value::String(_) => return page.push(&value.to_string(), look::PLAIN),
        _ => return page.push(&value.to_string(), look::NOTABLE),
    };
    let is_short = room_left(value, ONE_LINE).is_some();
    let push_members = |page: &mut Page| {
        for (position, (name, value)) in members.iter().enumerate() {
            if position > 0 {
                page.push(if is_short { ", " } else { ",\n" }, look::QUIET);
            }
            if let Some(name) = name {
                page.push(&format!("{}: ", Value::from(*name)), look::CODE);
            }
            push_json(page, value);
        }
    };
    page.push(brackets[0], look::QUIET);
    if is_short {
        push_members(page);
    } else {
        page.end_line();
        page.indented(2, push_members);
    }
    page.push(brackets[1], look::QUIET);
}

/// What is left of `room` bytes after `value` on one line. It stops counting once there is none.
fn room_left(value: &Value, room: usize) -> Option<usize> {
    match value {
        Value::Array(items) => {
            items.iter().try_fold(room, |room, item| room_left(item, room.checked_sub(2)?))
        }
        Value::Object(members) => members
            .iter()
            .try_fold(room, |room, (name, value)| room_left(value, room.checked_sub(name.len() + 6)?)),
        Value::String(text) => room.checked_sub(text.len() + 2),
        other => room.checked_sub(other.to_string().len()),
    }
}
