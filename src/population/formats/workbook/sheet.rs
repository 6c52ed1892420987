//! A sheet's cells, row by row.

use calamine::{Data, Dimensions, Reader, Sheets};
use serde_json::Value;

use super::archive::{Bytes, damaged};
use crate::text::{Result, scalar_text};

/// A sheet's rows and columns in Excel. Cells beyond them come only from damaged files.
const SHEET_SIZE: (u32, u32) = (1 << 20, 1 << 14);

/// The day number of the year 10000, where Excel's calendar ends.
const LAST_SERIAL: f64 = 2_958_466.0;

/// A row that is not empty.
#[derive(Clone)]
pub struct SheetRow {
    /// From 0.
    pub row: u32,
    /// Those that are filled, in order of column.
    pub cells: Vec<(usize, Value)>,
}

impl SheetRow {
    /// The line number that a spreadsheet shows.
    pub fn number(&self) -> u64 {
        u64::from(self.row) + 1
    }

    fn position(&self, column: usize) -> Result<usize, usize> {
        self.cells.binary_search_by_key(&column, |cell| cell.0)
    }

    fn get(&self, column: usize) -> Option<&Value> {
        Some(&self.cells[self.position(column).ok()?].1)
    }

    fn fill(&mut self, column: usize, value: Value) {
        if let Err(position) = self.position(column) {
            self.cells.insert(position, (column, value));
        }
    }

    pub fn take(&mut self, column: usize) -> Option<Value> {
        let position = self.position(column).ok()?;
        Some(self.cells[position].1.take())
    }

    /// The text of each cell from the column `margin` on.
    pub fn texts(&self, margin: usize) -> Vec<String> {
        let mut texts = Vec::new();
        for (column, value) in &self.cells {
            texts.resize(column - margin, String::new());
            texts.push(scalar_text(value).unwrap_or_default().to_owned());
        }
        texts
    }
}

type Cells<'book> = Box<dyn Iterator<Item = Result<((u32, u32), Data)>> + 'book>;

/// An xlsx sheet streams past with no grid, so that a stray cell in a far corner costs nothing.
fn cells<'book>(workbook: &'book mut Sheets<Bytes>, sheet: &str) -> Result<Cells<'book>> {
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        let cells = std::iter::from_fn(move || reader.next_cell().map_err(damaged).transpose()).fuse();
        return Ok(Box::new(
            cells.map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into()))),
        ));
    }
    let grid = workbook.worksheet_range(sheet).map_err(damaged)?;
    let (top, left) = grid.start().unwrap_or_default();
    let places = (0..grid.height() as u32).flat_map({
        let width = grid.width() as u32;
        move |row| (0..width).map(move |column| (top + row, left + column))
    });
    Ok(Box::new(places.filter_map(move |place| Some(Ok((place, grid.get_value(place)?.clone()))))))
}

pub fn rows<'book>(
    workbook: &'book mut Sheets<Bytes>,
    sheet: &str,
) -> Result<impl Iterator<Item = Result<SheetRow>> + use<'book>> {
    let mut cells = cells(workbook, sheet)?;
    let mut current = None::<SheetRow>;
    let mut next_row = move || {
        for cell in &mut cells {
            let ((row, column), data) = cell?;
            let Some(value) = value(data) else { continue };
            if row >= SHEET_SIZE.0 || column >= SHEET_SIZE.1 {
                return Err(damaged("a cell lies outside the sheet"));
            }
            let finished = current.take_if(|current| current.row != row);
            let room = finished.as_ref().map_or(0, |finished| finished.cells.len());
            current
                .get_or_insert_with(|| SheetRow { row, cells: Vec::with_capacity(room) })
                .fill(column as usize, value);
            if finished.is_some() {
                return Ok(finished);
            }
        }
        Ok(current.take())
    };
    Ok(std::iter::from_fn(move || next_row().transpose()))
}

/// Merged cells. A file keeps the value in the first, and a reader sees it in all of them.
pub struct Merges {
    /// Those still to come, the first last.
    ahead: Vec<Dimensions>,
    /// Those that reach the current row, with their values.
    open: Vec<(Dimensions, Value)>,
}

impl Merges {
    pub fn new(mut ranges: Vec<Dimensions>) -> Self {
        ranges.sort_by_key(|range| std::cmp::Reverse(range.start));
        Self { ahead: ranges, open: Vec::new() }
    }

    /// Gives a row the values that reach it from above. Rows must come in order.
    pub fn fill_down(&mut self, row: &mut SheetRow) {
        self.advance(row);
        for (range, value) in &self.open {
            row.fill(range.start.1 as usize, value.clone());
        }
    }

    /// As [`Self::fill_down`], and spreads values sideways too, as far as the column `end`.
    pub fn fill(&mut self, row: &mut SheetRow, end: usize) {
        self.advance(row);
        for (range, value) in &self.open {
            let first = range.start.1 as usize;
            (first..end.clamp(first + 1, range.end.1.max(range.start.1) as usize + 1))
                .for_each(|column| row.fill(column, value.clone()));
        }
    }

    /// Whether the row that was filled last is one cell across all these `columns`.
    pub fn is_banner(&self, columns: &std::ops::Range<usize>) -> bool {
        let covers = |range: &Dimensions| {
            range.start.1 as usize <= columns.start && range.end.1 as usize + 1 >= columns.end
        };
        columns.len() > 1 && self.open.iter().any(|(range, _)| covers(range))
    }

    fn advance(&mut self, row: &SheetRow) {
        self.open.retain(|(range, _)| range.end.0 >= row.row);
        while let Some(range) = self.ahead.pop_if(|range| range.start.0 <= row.row) {
            if range.start.0 == row.row {
                self.open.extend(row.get(range.start.1 as usize).map(|value| (range, value.clone())));
            }
        }
    }
}

/// Numbers stay numbers, so that no decimal mark has to be guessed. Dates become ISO 8601.
fn value(cell: Data) -> Option<Value> {
    let text = match cell {
        Data::Empty => return None,
        Data::Int(number) => return Some(number.into()),
        Data::Float(number) => {
            let text = number.to_string();
            return Some(text.parse().map_or(Value::String(text), Value::Number));
        }
        Data::Bool(flag) => flag.to_string(),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text,
        Data::Error(error) => error.to_string(),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            format!("{:02}:{:02}:{:02}", seconds / 3600, (seconds / 60 % 60).abs(), (seconds % 60).abs())
        }
        Data::DateTime(time) if time.as_f64() >= LAST_SERIAL => time.as_f64().to_string(),
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
            }
        },
    };
    (!text.trim().is_empty()).then_some(Value::String(text))
}
