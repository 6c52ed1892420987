//! Reads a whole file into memory: answers, rulings, codings to import.

use indexmap::IndexSet;

use super::chunks::{Chunk, Chunks};
use super::input::{Container, Input};
use super::jq;
use super::needed::Needed;
use super::options::ReadOptions;
use super::source::Source;
use crate::text::{Object, Place, Result};

/// One row. A table's cells are strings, or numbers in a workbook, and empty ones are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub place: Place,
    pub fields: Object,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// Every field's name in file order, including those of columns that are empty throughout.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    pub container: Container,
    /// The header's line, where rows above it were taken for a title.
    pub title_above: Option<u64>,
}

/// The rows of a source in any format. A folder gives one row a file, with `id` and `text`.
pub fn read_table(source: &Source, options: &ReadOptions) -> Result<Table> {
    let input = jq::open(source, options, &|_, _| ())?;
    let rows = first_rows(&input, usize::MAX, u64::MAX)?;
    let mut columns: IndexSet<&String> = input.columns.iter().collect();
    rows.iter().flat_map(|row| row.fields.keys()).for_each(|name| _ = columns.insert(name));
    let columns = columns.into_iter().cloned().collect();
    Ok(Table { columns, rows, container: input.container, title_above: input.title_above })
}

/// Rows from the start, until there are `most_rows` or they cover `most_bytes`.
pub(super) fn first_rows(input: &Input, most_rows: usize, most_bytes: u64) -> Result<Vec<Row>> {
    let mut chunks = Chunks::new(input, &Needed::All, None)?;
    let mut chunk = Chunk::default();
    let mut rows = Vec::new();
    while rows.len() < most_rows
        && (rows.is_empty() || chunk.offset < most_bytes)
        && chunks.next(&mut chunk)?
    {
        for (row, line) in chunk.located_rows().take(most_rows - rows.len()) {
            rows.push(Row { place: input.places.of(line), fields: input.parse(&chunk.text()[row], line)? });
        }
    }
    Ok(rows)
}
