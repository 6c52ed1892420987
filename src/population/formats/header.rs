//! Finds the rows of a table or sheet that name its columns.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use crate::population::options::ReadOptions;
use crate::population::values::number::Number;
use crate::population::values::placeholder::is_placeholder;
use crate::text::{Error, FieldPath, Result, counted, resembles};

/// How many rows are looked at.
pub const SAMPLE_ROWS: usize = 60;

pub const MOST_COLUMNS: usize = 20_000;

/// The columns of a table. Those that share a name, as in Jira's exports, make one field.
#[derive(Clone, Debug, Default)]
pub struct TableHeader {
    pub fields: IndexMap<String, Vec<usize>>,
    pub width: usize,
}

impl TableHeader {
    pub fn new(names: &[String]) -> Result<Self> {
        if names.len() > MOST_COLUMNS {
            return Err(Error::new(format!("the table has more than {}", counted(MOST_COLUMNS, "column"))));
        }
        let mut fields = IndexMap::<String, Vec<usize>>::new();
        let width = filled_width(names);
        for (column, name) in names[..width].iter().map(|name| name.trim()).enumerate() {
            let name = if name.is_empty() { unnamed(column) } else { name.to_owned() };
            fields.entry(name).or_default().push(column);
        }
        Ok(Self { fields, width })
    }

    /// A row's fields, from a function that gives the value of each cell that is not empty.
    pub fn values(
        &self,
        mut cell: impl FnMut(usize) -> Option<Value>,
    ) -> impl Iterator<Item = (&str, Value)> {
        self.fields
            .iter()
            .filter_map(move |(name, columns)| Some((&**name, field_value(columns, &mut cell)?)))
    }
}

/// Adds to the error about a `field` that a table lacks that its `names` may be its first row.
pub fn doubt_header(error: Error, field: &FieldPath, names: &[impl AsRef<str>]) -> Error {
    if names.iter().any(|name| resembles(field.as_str(), name.as_ref())) && !Number::is_one(field.as_str()) {
        return error;
    }
    error.hint("if the first row is data, give --no-header, and the columns are 1, 2, 3...")
}

pub fn title_warning(file: &Path, header_line: u64) -> String {
    format!(
        "line {header_line} of {} was taken for the header and the lines above it for a title; if not, give --header-line",
        file.display()
    )
}

/// The name of a column that has none.
pub fn unnamed(column: usize) -> String {
    format!("column_{}", column + 1)
}

/// Empty cells at the right edge are only trailing separators.
fn filled_width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
}

/// The cell of a single column, or the list of cells of several.
pub fn field_value(columns: &[usize], mut cell: impl FnMut(usize) -> Option<Value>) -> Option<Value> {
    if let [column] = columns {
        return cell(*column);
    }
    let items: Vec<Value> = columns.iter().filter_map(|&column| cell(column)).collect();
    (!items.is_empty()).then_some(Value::Array(items))
}

/// The header, and which of a table's first rows it takes up. An error comes with its row.
pub fn find(
    rows: &[Vec<String>],
    options: &ReadOptions,
) -> Result<(TableHeader, Range<usize>), (usize, Error)> {
    if options.no_header {
        let width = rows.iter().map(|row| filled_width(row)).max().unwrap_or(0);
        let names: Vec<String> = (1..=width).map(|column| column.to_string()).collect();
        return Ok((TableHeader::new(&names).map_err(|error| (0, error))?, 0..0));
    }
    let start = first_header_row(rows, options);
    let Some(names) = rows.get(start) else { return Ok((TableHeader::default(), 0..0)) };
    let header = TableHeader::new(names).map_err(|error| (start, error))?;
    if options.header_rows.is_none() && !options.edition.is_first() {
        refuse_further_rows(names, &rows[start + 1..]).map_err(|error| (start + 1, error))?;
    }
    Ok((header, start..rows.len().min(start + usize::from(options.header_rows.unwrap_or(1)))))
}

fn first_header_row(rows: &[Vec<String>], options: &ReadOptions) -> usize {
    let position = if options.header_line.is_some() { 0 } else { below_titles(rows) };
    // A row with stray separators is wider than the header, which must not pass for its title.
    let is_data = |row: &Vec<String>| {
        position + 1 == rows.len() || row.first().is_some_and(|cell| Number::is_one(cell))
    };
    let follows_a_table = position > 0 && filled_width(&rows[position - 1]) > 1;
    if follows_a_table && is_data(&rows[position]) && !options.edition.is_first() {
        return below_titles(&rows[..position]);
    }
    position
}

/// The first row that is no title: titles and export details fill fewer cells than the rows below.
pub fn below_titles(rows: &[Vec<String>]) -> usize {
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let mut lower: Vec<usize> = rows[rows.len() / 2..].iter().map(filled).collect();
    lower.sort_unstable();
    let typical = lower.get(lower.len() / 2).copied().unwrap_or(0);
    let is_header = |row: &Vec<String>| {
        // pandas and R leave the name of their index column empty.
        let named = filled(row) + usize::from(row.first().is_some_and(|cell| cell.is_empty()));
        named >= typical || (filled(row) > 2 && filled(row) * 2 > typical)
    };
    rows.iter().position(is_header).unwrap_or(0)
}

/// Survey tools put the questions' wording, units or internal ids between the names and the data.
fn refuse_further_rows(names: &[String], below: &[Vec<String>]) -> Result<()> {
    const MOST_FURTHER_ROWS: usize = 3;
    let below: Vec<&[String]> = below.iter().map(Vec::as_slice).filter(|row| *row != names).collect();
    let is_further = |&count: &usize| {
        let row = below[count - 1];
        let data = &below[count..];
        // The rows that may be further headers themselves say nothing of the columns' types.
        let sure_data = &below[MOST_FURTHER_ROWS.min(below.len())..];
        restates_first_name(row, names, data) || lacks_numbers(row, sure_data) || is_metadata(row, data)
    };
    let further = (1..below.len().min(MOST_FURTHER_ROWS + 1)).take_while(is_further);
    match further.count() {
        0 => Ok(()),
        further => Err(Error::new("this row looks like more of the header, and not like the rows below it")
            .hint(format!("if so, give --header-rows {}; if it is data, give --header-rows 1", further + 1))),
    }
}

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", |cell| cell.trim())
}

/// `Start Date` below `StartDate`.
fn restates_first_name(row: &[String], names: &[String], data: &[&[String]]) -> bool {
    let letters = |row: &[String]| cell(row, 0).replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let name = letters(names);
    names.len() > 1 && name.len() > 1 && letters(row) == name && data.iter().all(|row| letters(row) != name)
}

/// Words in each of several columns that otherwise hold numbers, or no number where the others have
/// theirs in the first column too.
fn lacks_numbers(row: &[String], data: &[&[String]]) -> bool {
    const FEWEST_ROWS: usize = 2;
    let is_numeric = |&column: &usize| {
        data.len() >= FEWEST_ROWS && data.iter().all(|row| Number::is_one(cell(row, column)))
    };
    let numeric: Vec<usize> = (0..row.len()).filter(is_numeric).collect();
    let is_blank = |&column: &usize| cell(row, column).is_empty();
    let is_words = |&column: &usize| {
        let text = cell(row, column);
        !text.is_empty() && !Number::is_one(text) && !is_placeholder(text)
    };
    let is_unnumbered = numeric.first() == Some(&0) && is_blank(&0);
    numeric.len() > 1 && numeric.iter().all(|column| is_words(column) || (is_unnumbered && is_blank(column)))
}

/// A JSON object in every cell.
fn is_metadata(row: &[String], data: &[&[String]]) -> bool {
    let is_all_objects = |row: &[String]| row[..filled_width(row)].iter().all(|cell| cell.starts_with("{\""));
    is_all_objects(row) && !data.iter().any(|row| is_all_objects(row))
}
