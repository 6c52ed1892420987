//! Fields that another file adds to a population's rows, matched by a key.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;

use super::record::{ScannedRow, Slot, WantedFields};
use super::scan::{Index, Population};
use super::source::Progress;
use super::values::cell::Cell;
use crate::text::{Error, FieldPath, Result, suggest};

pub struct Join {
    pub population: Population,
    pub index: Index,
    key: Vec<Slot>,
    rows: HashMap<Box<str>, JoinedRow>,
}

/// One row of the joined file, with only the wanted fields.
pub struct JoinedRow {
    pub number: u32,
    cells: Box<[(Slot, Cell<'static>)]>,
    matched: AtomicBool,
}

/// Parts the values in a join's key. Unlike the `:` of an id, no value holds it.
const KEY_SEPARATOR: &str = "\0";

/// The values of several fields as one id, with `:` between them. Fails with the first field that is absent.
pub fn compound_key<'row, Field: Copy>(
    fields: impl IntoIterator<Item = Field>,
    cell: impl FnMut(Field) -> Option<Cell<'row>>,
) -> Result<Cow<'row, str>, Field> {
    joined(":", fields, cell)
}

fn joined<'row, Field: Copy>(
    separator: &str,
    fields: impl IntoIterator<Item = Field>,
    mut cell: impl FnMut(Field) -> Option<Cell<'row>>,
) -> Result<Cow<'row, str>, Field> {
    let mut parts = fields.into_iter().map(|field| cell(field).map(|cell| cell.text).ok_or(field));
    let first = parts.next().unwrap_or(Ok(Cow::Borrowed("")))?;
    parts.try_fold(first, |key, part| Ok(format!("{key}{separator}{}", part?).into()))
}

impl Join {
    /// Reads the `wanted` fields of every row. `key` must be among them, and unique.
    pub fn load(
        population: Population,
        key: Vec<Slot>,
        wanted: &WantedFields,
        progress: Progress,
    ) -> Result<Self> {
        let names = Vec::from_iter(population.names(&population.head()?));
        let mut rows = HashMap::default();
        let mut repeat = None;
        let visit = |part: &mut Vec<_>, record: &ScannedRow| {
            let text = joined(KEY_SEPARATOR, key.iter().copied(), |slot| record.cell(slot));
            let text = text.map_err(|slot| no_key(wanted.field(slot), &names))?;
            let others = wanted.slots().filter(|slot| !key.contains(slot));
            let cells = others.filter_map(|slot| Some((slot, record.cell(slot)?.into_owned()))).collect();
            part.push((
                Box::<str>::from(text),
                JoinedRow { number: record.number, cells, matched: false.into() },
            ));
            Ok(())
        };
        let index = population.scan(wanted, progress, visit, |part| {
            for (text, row) in part {
                match rows.entry(text) {
                    Entry::Vacant(free) => _ = free.insert(row),
                    Entry::Occupied(taken) => {
                        repeat.get_or_insert_with(|| (taken.key().clone(), taken.get().number, row.number));
                    }
                }
            }
            Ok(())
        })?;
        if let Some((text, first, second)) = repeat {
            let text = text.replace(KEY_SEPARATOR, ":");
            let message = format!("the key `{text}` is here and at {}", population.place(&index, first));
            let error = Error::new(message).at(population.place(&index, second));
            return Err(error.hint("a joined file has one row for each key"));
        }
        Ok(Self { population, index, key, rows })
    }

    /// The row whose key is in the cells that `cell` gives.
    pub fn find<'row>(&self, cell: impl Fn(Slot) -> Option<Cell<'row>>) -> Option<&JoinedRow> {
        let row = self.rows.get(&*joined(KEY_SEPARATOR, self.key.iter().copied(), cell).ok()?)?;
        row.matched.store(true, Ordering::Relaxed);
        Some(row)
    }

    /// How many of this file's rows [`Self::find`] has never given.
    pub fn unused_rows(&self) -> usize {
        self.rows.values().filter(|row| !row.matched.load(Ordering::Relaxed)).count()
    }
}

impl JoinedRow {
    pub fn cell(&self, slot: Slot) -> Option<Cell<'_>> {
        let (_, cell) = self.cells.iter().find(|(known, _)| *known == slot)?;
        Some(Cell { text: Cow::Borrowed(&cell.text), typed: cell.typed })
    }
}

fn no_key(field: &FieldPath, names: &[String]) -> Error {
    Error::new(format!("this row has no `{field}` to join on"))
        .hint(format!("{}; name the key as --join KEY=FILE", suggest(field.as_str(), names, "fields")))
}
