//! Works out how a file writes numbers and dates, or refuses where it leaves that in doubt.

use super::options::{DateOrder, Decimal, ReadOptions};
use super::rows::{Row, Table};
use super::values::cell::Cell;
use super::values::date::Moment;
use super::values::filter::Filter;
use super::values::number::{Number, ambiguous};
use crate::text::{Error, FieldPath, Result, same_name, suggest};

fn readings(text: &str) -> [Option<Number>; 2] {
    [Decimal::Point, Decimal::Comma].map(|mark| Number::read(text, mark))
}

/// Refuses a number such as `1.234`, for a file whose decimal mark may be a comma.
pub fn refuse_doubtful(text: &str) -> Result<()> {
    match readings(text) {
        [Some(a), Some(b)] if a != b => Err(ambiguous(text)),
        _ => Ok(()),
    }
}

/// `options`, with the decimal mark and the order of dates that `fields` show in the `rows`.
pub(super) fn settle(
    rows: &[Row],
    fields: &[FieldPath],
    has_semicolons: bool,
    options: &ReadOptions,
) -> Result<ReadOptions> {
    let cells_of =
        |row: &Row| fields.iter().filter_map(|field| Cell::of(field, &row.fields)).collect::<Vec<_>>();
    let mut options = options.clone();
    options.infer(&rows.iter().flat_map(cells_of).collect::<Vec<_>>());
    // Semicolons part the cells where the decimal mark is a comma, so there `1.234` is in doubt too.
    if options.decimal.is_some() || !has_semicolons {
        return Ok(options);
    }
    let mut texts = rows.iter().flat_map(|row| row.fields.values().filter_map(|value| value.as_str()));
    if texts.any(|text| text.contains(',') && matches!(readings(text), [None, Some(_)])) {
        return Ok(ReadOptions { decimal: Some(Decimal::Comma), ..options });
    }
    for row in rows {
        cells_of(row)
            .iter()
            .try_for_each(|cell| refuse_doubtful(&cell.text))
            .map_err(|error| error.at(row.place.clone()))?;
    }
    Ok(options)
}

impl Table {
    /// `options`, with the conventions that these `fields` show.
    pub fn conventions(&self, fields: &[FieldPath], options: &ReadOptions) -> Result<ReadOptions> {
        settle(&self.rows, fields, self.container.has_semicolons(), options)
    }

    /// Removes the rows that fail one of the `--where` conditions.
    pub fn keep_rows(&mut self, conditions: &[String], options: &ReadOptions) -> Result<()> {
        for condition in conditions {
            let field = Filter::field_of(condition)?;
            let is_known = self.columns.iter().any(|name| same_name(name, field.as_str()));
            if !is_known && !self.rows.iter().any(|row| field.is_in(&row.fields)) {
                let error = Error::new(format!("no row has the field `{field}`"));
                return Err(error.hint(suggest(field.as_str(), &self.columns, "fields")));
            }
            let filter = Filter::parse(condition, &self.conventions(&[field], options)?)?;
            for row in std::mem::take(&mut self.rows) {
                let keeps = filter.keeps(Cell::of(&filter.field, &row.fields).as_ref());
                if keeps.map_err(|error| error.at(row.place.clone()))? {
                    self.rows.push(row);
                }
            }
        }
        Ok(())
    }
}

impl ReadOptions {
    /// Sets the decimal mark and the order of dates where `cells` show them, so that one value such
    /// as `1,5` or `31/01/2024` settles its ambiguous neighbours.
    fn infer(&mut self, cells: &[Cell]) {
        let texts = || cells.iter().filter(|cell| !cell.typed).map(|cell| &*cell.text);
        self.decimal = self.decimal.or_else(|| {
            texts().find_map(|text| {
                only_one([Decimal::Point, Decimal::Comma], |mark| Number::read(text, mark).is_some())
            })
        });
        self.date_order = self.date_order.or_else(|| {
            let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
            texts().find_map(|text| only_one(orders, |order| Moment::read(text, order).is_some()))
        });
    }
}

fn only_one<T: Copy>([a, b]: [T; 2], fits: impl Fn(T) -> bool) -> Option<T> {
    (fits(a) != fits(b)).then(|| if fits(a) { a } else { b })
}
