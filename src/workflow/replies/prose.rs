//! Reads a reply from start to end, and takes every piece of JSON and every table that holds answers.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::population::{Container, Row, Source, Table, parse_json};
use crate::text::{Error, Place, Result, fold_name, same_name};

/// What models and clients put around reasoning. Some leave the first mark to their prompt.
const REASONING: [(&str, &str); 8] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<scratchpad>", "</scratchpad>"),
    ("[THINK]", "[/THINK]"),
    ("Thinking...", "...done thinking."),
    ("<|channel|>analysis", "<|channel|>final"),
];

/// The members in which clients' envelopes carry the reply as text.
const TEXT_MEMBERS: [&str; 9] =
    ["result", "text", "content", "response", "output", "output_text", "completion", "message", "arguments"];

/// The words that mark a part of an envelope, by its name, type or role, as something else than the reply.
const OTHER_PARTS: [&str; 8] =
    ["reasoning", "thinking", "thought", "user", "system", "prompt", "command_execution", "tool_result"];

/// The most envelopes and lists that answers may lie within.
const DEEPEST_ENVELOPE: usize = 10;

#[derive(Default)]
pub struct FoundRows {
    pub rows: Vec<Row>,
    pub container: Container,
    /// It has no reasoning, Markdown or JSON rows.
    pub is_plain_table: bool,
}

/// Reads one table, given with blank lines in place of all that stood above it.
pub type TableReader<'a> = &'a dyn Fn(&Source) -> Result<Table>;

pub fn find(text: &str, key: &str, name: &Path, read_table: TableReader) -> Result<FoundRows> {
    Search { key, name, read_table, depth: 0, envelope: None }.in_prose(text)
}

#[derive(Clone, Copy)]
struct Search<'a> {
    key: &'a str,
    name: &'a Path,
    read_table: TableReader<'a>,
    depth: usize,
    /// The line of the envelope that the text in hand came out of.
    envelope: Option<u64>,
}

/// A text, and where its lines start.
struct Lines<'text> {
    text: &'text str,
    starts: Vec<usize>,
}

impl<'text> Lines<'text> {
    fn new(text: &'text str) -> Self {
        Self { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect() }
    }

    /// The line, from 1, on which a part of the text starts.
    fn line_of(&self, part: &str) -> u64 {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        self.starts.partition_point(|&start| start <= offset) as u64
    }
}

/// A part of a reply that may hold answers. Nothing is made of it until the reasoning is known.
enum Piece<'text> {
    Json(&'text RawValue),
    Table(&'text str),
    /// A row's key outside any valid JSON, and the text from the last bracket that failed to parse.
    Broken(&'text str),
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~")
}

fn json_at(text: &str) -> Option<&RawValue> {
    serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().next()?.ok()
}

impl Search<'_> {
    fn place(&self, lines: &Lines, part: &str) -> Place {
        Place::file(self.name).line(self.envelope.unwrap_or_else(|| lines.line_of(part)))
    }

    fn in_prose(self, text: &str) -> Result<FoundRows> {
        let lines = Lines::new(text);
        let (pieces, has_marks) = self.pieces(&lines)?;
        let mut found = FoundRows { is_plain_table: !has_marks, ..FoundRows::default() };
        for piece in pieces {
            match piece {
                Piece::Json(json) => {
                    let before = found.rows.len();
                    self.in_json(json, &lines, &mut found.rows)?;
                    found.is_plain_table &= found.rows.len() == before;
                }
                Piece::Table(table) => {
                    found.is_plain_table &= !table.starts_with('|');
                    let table = (self.read_table)(&Source::memory(self.name, padded(&lines, table)))?;
                    found.container = table.container;
                    found.rows.extend(table.rows);
                }
                Piece::Broken(rest) => {
                    let cause = parse_json(&padded(&lines, rest), &Place::file(self.name)).err();
                    let unreadable =
                        || Error::new("this answer is not valid JSON").at(self.place(&lines, rest));
                    return Err(cause.unwrap_or_else(unreadable));
                }
            }
        }
        Ok(found)
    }

    /// The pieces outside the reasoning, and whether there was any reasoning or fence. A mark inside
    /// a JSON string is only text, since valid JSON is passed over whole.
    fn pieces<'text>(&self, lines: &Lines<'text>) -> Result<(Vec<Piece<'text>>, bool)> {
        let mut rest = lines.text;
        let mut pieces = Vec::new();
        let mut has_marks = false;
        // Where reasoning began: among the pieces, and in the text.
        let mut reasoning = None::<(usize, &str)>;
        let mut unparsed = None;
        let mut line_above = "";
        let mut is_line_start = true;
        while let Some(next) = rest.chars().next() {
            let mut length = next.len_utf8();
            if let Some((_, close)) = REASONING.iter().find(|(_, close)| rest.starts_with(close)) {
                pieces.truncate(reasoning.take().map_or(0, |(start, _)| start));
                has_marks = true;
                length = close.len();
            } else if REASONING.iter().any(|(open, _)| is_line_start && rest.starts_with(open)) {
                reasoning = reasoning.or(Some((pieces.len(), rest)));
            } else if is_line_start && let Some(table) = self.table_at(rest, line_above) {
                pieces.push(Piece::Table(table));
                length = table.len();
            } else if self.starts_with_key(rest) {
                pieces.push(Piece::Broken(unparsed.unwrap_or(rest)));
            } else if matches!(next, '[' | '{') {
                match json_at(rest) {
                    Some(json) => {
                        pieces.push(Piece::Json(json));
                        length = json.get().len();
                    }
                    None => unparsed = Some(rest),
                }
            }
            if is_line_start && !next.is_whitespace() {
                line_above = rest;
                has_marks |= is_fence(rest);
            }
            let (taken, after) = rest.split_at(length);
            let ends_reasoning = length > 1 && REASONING.iter().any(|(_, close)| taken == *close);
            is_line_start =
                taken.ends_with('\n') || ends_reasoning || (is_line_start && next.is_whitespace());
            rest = after;
        }
        match reasoning {
            Some((_, start)) => {
                Err(Error::new("the reply ends before this reasoning does, so it has no final answer")
                    .at(self.place(lines, start)))
            }
            None => Ok((pieces, has_marks)),
        }
    }

    /// `"card":` or `'card':`; or the bare key of a row in YAML or JavaScript.
    fn starts_with_key(&self, text: &str) -> bool {
        let quoted = || text.strip_prefix(['"', '\''])?.strip_prefix(self.key)?.strip_prefix(['"', '\'']);
        let bare = || text.strip_prefix(['-', '{'])?.trim_start_matches(' ').strip_prefix(self.key);
        quoted().or_else(bare).is_some_and(|after| after.trim_start().starts_with(':'))
    }

    /// The table whose header starts `text`, up to the next fence, mark of reasoning, or JSON. Outside a
    /// fence or a Markdown table, the key must be its first column, since prose has commas too.
    fn table_at<'text>(&self, text: &'text str, line_above: &str) -> Option<&'text str> {
        if text.starts_with(['[', '{']) || text.starts_with(char::is_whitespace) {
            return None;
        }
        let cells: Vec<&str> = text.lines().next()?.split([',', ';', '\t', '|']).collect();
        let is_marked_out = is_fence(line_above) || text.starts_with('|');
        let searched = if is_marked_out { &cells[..] } else { &cells[..1] };
        if cells.len() < 2
            || !searched.iter().any(|cell| same_name(cell.trim_matches(['"', ' ', '*', '`']), self.key))
        {
            return None;
        }
        let mut is_quoted = false;
        let is_inside = |line: &&str| {
            let is_marked =
                REASONING.iter().any(|(open, close)| line.starts_with(open) || line.contains(close));
            let ends = !is_quoted
                && (is_fence(line)
                    || is_marked
                    || line.starts_with('|') != text.starts_with('|')
                    || line.starts_with(['[', '{']));
            is_quoted ^= line.matches('"').count() % 2 == 1;
            !ends
        };
        let length = text.split_inclusive('\n').take_while(is_inside).map(str::len).sum();
        (length > 0).then(|| &text[..length])
    }

    fn in_json(self, json: &RawValue, lines: &Lines, rows: &mut Vec<Row>) -> Result<()> {
        if self.depth > DEEPEST_ENVELOPE || !json.get().to_lowercase().contains(self.key) {
            return Ok(());
        }
        let inner = Self { depth: self.depth + 1, ..self };
        if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json.get()) {
            // In a list of answers, one that lacks its key is an answer too, and will be refused.
            let are_rows =
                items.iter().any(|item| self.row(item, lines).is_some_and(|row| self.is_keyed(&row)));
            for item in items {
                match self.row(item, lines) {
                    Some(row) if are_rows => rows.push(row),
                    _ => inner.in_json(item, lines, rows)?,
                }
            }
        } else if let Some(row) = self.row(json, lines) {
            if self.is_keyed(&row) {
                rows.push(row);
            } else if is_reply(&row) {
                inner.in_members(json, lines, rows)?;
            }
        }
        Ok(())
    }

    fn in_members(self, object: &RawValue, lines: &Lines, rows: &mut Vec<Row>) -> Result<()> {
        let members: IndexMap<String, &RawValue> = serde_json::from_str(object.get()).unwrap_or_default();
        for (name, value) in members.into_iter().filter(|(name, _)| !is_other_part(name)) {
            match serde_json::from_str::<String>(value.get()) {
                Ok(text) if TEXT_MEMBERS.contains(&name.as_str()) => {
                    let envelope = self.envelope.or(Some(lines.line_of(value.get())));
                    rows.extend(Self { envelope, ..self }.in_prose(&text)?.rows);
                }
                _ => self.in_json(value, lines, rows)?,
            }
        }
        Ok(())
    }

    fn row(&self, json: &RawValue, lines: &Lines) -> Option<Row> {
        let place = self.place(lines, json.get());
        match parse_json(json.get(), &place).ok()? {
            serde_json::Value::Object(fields) => Some(Row { place, fields }),
            _ => None,
        }
    }

    /// A schema that the model repeats has an object under the key.
    fn is_keyed(&self, row: &Row) -> bool {
        row.fields.iter().any(|(name, value)| same_name(name, self.key) && !value.is_object())
    }
}

fn is_other_part(word: &str) -> bool {
    let word = fold_name(word);
    OTHER_PARTS.iter().any(|part| word.starts_with(part))
}

fn is_reply(envelope: &Row) -> bool {
    let marks = ["type", "role"].into_iter().filter_map(|name| envelope.fields.get(name)?.as_str());
    !marks.clone().any(is_other_part) && envelope.fields.get("thought").is_none_or(|thought| *thought != true)
}

/// Blank lines stand in for what is above, so that errors name the reply's own lines.
fn padded(lines: &Lines, part: &str) -> String {
    "\n".repeat(lines.line_of(part) as usize - 1) + part
}
