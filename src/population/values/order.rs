//! Orders of rows, which take numbers as numbers and dates as dates.

use rayon::prelude::*;

use super::cell::Cell;
use super::date::parse_date;
use super::number::Number;
use crate::population::options::ReadOptions;
use crate::text::Result;

/// A value to sort by. Numbers come before dates, dates before text, and absent values last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    Number(Number),
    Moment(i128),
    Text(Box<str>),
    Absent,
}

impl SortKey {
    pub fn new(cell: Option<&Cell>, options: &ReadOptions) -> Result<Self> {
        let Some(cell) = cell else { return Ok(Self::Absent) };
        if Number::is_one(&cell.text) {
            return cell.number(options.decimal).map(Self::Number);
        }
        let moment = parse_date(&cell.text, options.date_order)?;
        Ok(moment
            .map_or_else(|| Self::Text(cell.text.as_ref().into()), |moment| Self::Moment(moment.nanoseconds)))
    }
}

/// The rows in order of their keys, of which `keys` holds `width` a row. Ties keep their order.
pub fn sorted_rows(keys: &[SortKey], width: usize) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..keys.len() / width).collect();
    rows.par_sort_by_key(|row| &keys[row * width..][..width]);
    rows
}
