//! Finds the rows of answers in whatever a person or a model sent: a table, JSON, a client's
//! envelope, or prose with the rows somewhere in it.

mod prose;
mod terminal;

use serde_json::Value as Json;

use crate::population::{Container, ReadOptions, Source, Table, read_table, read_text};
use crate::text::{Error, Place, Result, fold_name, one_line, readable, unguard_cell};

/// How much of a reply with no answers is quoted.
const QUOTED_CHARACTERS: usize = 300;

/// A file's rows, without the guards that our own CSV puts before formulas.
pub fn read_cells(source: &Source, options: &ReadOptions) -> Result<Table> {
    let mut table = read_table(source, options)?;
    if table.container == (Container::Delimited { separator: b'|' }) {
        // The line below a Markdown table's header.
        let is_rule = |cell: &Json| {
            cell.as_str().is_some_and(|text| text.contains("--") && text.trim_matches(['-', ':']).is_empty())
        };
        table.rows.retain(|row| !row.fields.values().all(is_rule));
    }
    if table.container.is_delimited() {
        for cell in table.rows.iter_mut().flat_map(|row| row.fields.values_mut()) {
            if let Json::String(text) = cell
                && text.contains('\'')
            {
                *text = unguard_cell(text).into_owned();
            }
        }
    }
    Ok(table)
}

/// A field that has no place of its own in an answer or a ruling, as a line for its note.
pub fn remark(name: &str, value: &Json) -> Option<String> {
    let text = readable(value);
    (!text.trim().is_empty()).then(|| format!("{name}: {text}"))
}

/// The rows that have the field `key`. A model's reasoning is passed over, and every row outside it
/// is returned, so that two different answers to one card are refused and never chosen between.
pub fn keyed_rows(source: Source, options: &ReadOptions, key: &str) -> Result<Table> {
    let source = source.rereadable()?;
    let place = Place::file(source.name());
    // Each row must name a card, which shows up any row that a line break has split.
    let options = &ReadOptions { short_rows: true, ..options.clone() };
    let whole = read_cells(&source, options);
    let has_key = |table: &Table| table.columns.iter().any(|name| fold_name(name) == key);
    let no_rows = || Error::new(format!("found no row with a `{key}` field")).at(place.clone());
    let is_final = |table: &Table| match table.container {
        _ if options.jq.is_some() || options.rows.is_some() => true,
        Container::Json => has_key(table),
        // What was taken for a title may be a model's reasoning, or its earlier answers.
        Container::Delimited { .. } => {
            has_key(table) && (table.title_above.is_none() || options.header_line.is_some())
        }
        _ => true,
    };
    if whole.as_ref().map_or(options.jq.is_some(), is_final) {
        return whole.and_then(|table| if has_key(&table) { Ok(table) } else { Err(no_rows()) });
    }
    let Ok(text) = read_text(&source, options) else { return Err(whole.err().unwrap_or_else(no_rows)) };
    // A failed program leaves an empty file, which is not the same as `[]`.
    if text.trim().is_empty() {
        return Err(Error::new("this file is empty").at(place));
    }
    let text = terminal::as_displayed(&text);
    let found = prose::find(&text, key, source.name(), &|table| read_cells(table, options))?;
    match whole {
        Ok(table) if has_key(&table) && found.is_plain_table => Ok(table),
        _ if !found.rows.is_empty() => {
            let columns: indexmap::IndexSet<&String> =
                found.rows.iter().flat_map(|row| row.fields.keys()).collect();
            Ok(Table {
                columns: columns.into_iter().cloned().collect(),
                rows: found.rows,
                container: found.container,
                title_above: None,
            })
        }
        Ok(table) if table.columns.is_empty() => Ok(table),
        Err(error) if text.trim_start().starts_with(['{', '[']) => Err(error),
        _ => {
            let start: String = text.trim().chars().take(QUOTED_CHARACTERS).collect();
            Err(no_rows().details([format!("it starts: {}", one_line(&start))]))
        }
    }
}
