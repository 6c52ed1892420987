//! The first pass: every row's id, weight and groups, in a few dozen bytes a row.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::reader::JoinedPopulation;
use crate::draw::{IdOrder, Unit};
use crate::population::{Cell, Index, JoinedRow, Progress, ScannedRow, Slot, SortKey, compound_key};
use crate::study::RowId;
use crate::text::{Error, Result, counted, fold_name, thousands};

/// A weight of 1, in the frame's billionths.
pub(super) const ONE: u128 = 1_000_000_000;

/// With the most rows and hits, products of this still fit in 128 bits.
const HEAVIEST: u128 = 10_u128.pow(15);

const MOST_GROUPS: usize = 50_000;

/// Parts the values of several fields in [`ScannedFrame::combined`], until they are given their name.
pub(super) const VALUE_SEPARATOR: char = '\0';

/// The rows that can be drawn, in file order, and an account of the others. A thread makes one
/// for each run of rows that it scans, and they are joined end to end.
#[derive(Default)]
pub(super) struct ScannedFrame {
    pub units: Vec<Unit>,
    /// One for each of the reader's grouped fields.
    pub columns: Vec<CodedColumn>,
    /// The combinations of values, where the strata are made of several fields.
    pub combined: Option<CodedColumn>,
    /// For each unit, a key for each field of the order.
    pub sort_keys: Vec<SortKey>,
    pub excluded: Vec<(Unit, RowId)>,
    /// How many rows each filter removed, and how many each joined file did not match.
    pub filtered: Vec<u64>,
    pub unmatched: Vec<u64>,
    /// For each wanted field, whether any row that was asked for it had it.
    seen: Vec<AtomicBool>,
}

/// The values of one field. The empty value stands for an absent one.
#[derive(Default)]
pub(super) struct CodedColumn {
    pub values: IndexSet<String, foldhash::fast::RandomState>,
    /// For each unit, the position of its value.
    pub codes: Vec<u32>,
}

impl CodedColumn {
    fn code(&mut self, value: &str) -> u32 {
        self.values.get_index_of(value).unwrap_or_else(|| self.values.insert_full(value.to_owned()).0) as u32
    }

    /// `name` is that of the field, for the error.
    fn append(&mut self, more: Self, name: impl std::fmt::Display) -> Result<()> {
        let codes: Vec<u32> = more.values.iter().map(|value| self.code(value)).collect();
        self.codes.extend(more.codes.iter().map(|&code| codes[code as usize]));
        if self.values.len() <= MOST_GROUPS {
            return Ok(());
        }
        Err(Error::new(format!("{name} has more than {} different values", thousands(MOST_GROUPS)))
            .hint("strata, groups and rules need a field with few values"))
    }

    /// An excluded row has no unit, but its value still names a group.
    fn add(&mut self, value: &str, fate: Fate) {
        let code = self.code(value);
        if fate == Fate::Drawable {
            self.codes.push(code);
        }
    }

    /// Gives each value a new name, which several may share, and puts the names in order.
    pub fn rename(&mut self, name: impl Fn(&str) -> String) {
        let names: Vec<String> = self.values.iter().map(|value| name(value)).collect();
        self.values = names.iter().cloned().collect();
        self.values.sort_unstable();
        let codes: Vec<u32> = names.iter().map(|name| self.code(name)).collect();
        self.codes.iter_mut().for_each(|code| *code = codes[*code as usize]);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Drawable,
    Excluded,
}

struct Scan<'a> {
    reader: &'a JoinedPopulation,
    order: IdOrder,
    excluded: &'a HashSet<String>,
}

impl ScannedFrame {
    pub fn scan(
        reader: &JoinedPopulation,
        seed: u64,
        excluded: &HashSet<String>,
        progress: Progress,
    ) -> Result<(Self, Index)> {
        let scan = Scan { reader, order: IdOrder::new(seed), excluded };
        let mut frame = Self::new(reader);
        let index = reader.population.scan(
            &reader.wanted,
            progress,
            |part: &mut Option<Self>, record| {
                scan.visit(part.get_or_insert_with(|| Self::new(reader)), record)
            },
            |part| part.map_or(Ok(()), |part| frame.append(part, reader)),
        )?;
        frame.check_fields(reader, &index)?;
        frame.check_ids(reader, &index)?;
        Ok((frame, index))
    }

    fn new(reader: &JoinedPopulation) -> Self {
        Self {
            columns: reader.grouped.iter().map(|_| CodedColumn::default()).collect(),
            combined: (reader.strata_fields > 1).then(CodedColumn::default),
            filtered: vec![0; reader.filters.len()],
            unmatched: vec![0; reader.joins.len()],
            seen: reader.wanted.slots().map(|_| false.into()).collect(),
            ..Self::default()
        }
    }

    fn append(&mut self, part: Self, reader: &JoinedPopulation) -> Result<()> {
        self.units.extend(part.units);
        self.sort_keys.extend(part.sort_keys);
        self.excluded.extend(part.excluded);
        let counts = self.filtered.iter_mut().chain(&mut self.unmatched);
        counts.zip(part.filtered.iter().chain(&part.unmatched)).for_each(|(count, more)| *count += more);
        self.seen.iter_mut().zip(part.seen).for_each(|(seen, here)| *seen.get_mut() |= here.into_inner());
        for ((column, more), &slot) in self.columns.iter_mut().zip(part.columns).zip(&reader.grouped) {
            column.append(more, format_args!("`{}`", reader.wanted.field(slot)))?;
        }
        if let Some((column, more)) = self.combined.as_mut().zip(part.combined) {
            column.append(more, "--strata")?;
        }
        Ok(())
    }

    /// A field that no row has is a mistake, whatever it was wanted for.
    fn check_fields(&self, reader: &JoinedPopulation, index: &Index) -> Result<()> {
        let require = |slot: Slot| {
            let field = reader.wanted.field(slot);
            let missing = || reader.advise(Error::new(format!("no row has a value for `{field}`")), field);
            if self.seen[slot.index()].load(Relaxed) { Ok(()) } else { Err(missing()) }
        };
        if index.rows() == 0 {
            return Err(Error::new(format!("{} has no rows", index.files[0].name.display())));
        }
        let mut left = u64::from(index.rows());
        for ((slot, filter), removed) in reader.filters.iter().zip(&self.filtered) {
            if !index.fields.keys().any(|name| fold_name(name) == fold_name(filter.field.as_str())) {
                require(*slot)?;
            }
            if *removed == left {
                let field = &filter.field;
                let rows = counted(left, "row");
                let examples = super::survey::examples(field, &reader.head).join("`, `");
                return Err(Error::new(format!("the condition on `{field}` leaves none of {rows}")).hint(
                    format!("a row must meet every --where; `{field}` has values such as `{examples}`"),
                ));
            }
            left -= removed;
        }
        if self.units.is_empty() {
            return Err(Error::new("every row is excluded, so none is left to draw")
                .hint("to code an earlier study's cards again, use `blindcode recode --same-cards`"));
        }
        reader.grouped.iter().chain(&reader.order).copied().try_for_each(require)
    }

    /// Finds repeated ids by their hashes, and reads those rows again to be sure.
    fn check_ids(&self, reader: &JoinedPopulation, index: &Index) -> Result<()> {
        let units = || self.units.iter().chain(self.excluded.iter().map(|(unit, _)| unit));
        let mut keys: Vec<u64> =
            if reader.id.is_empty() { Vec::new() } else { units().map(|unit| unit.key).collect() };
        keys.par_sort_unstable();
        let repeated: HashSet<u64> =
            keys.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
        let mut first_rows = foldhash::HashMap::default();
        for unit in units().take_while(|_| !repeated.is_empty()).filter(|unit| repeated.contains(&unit.key)) {
            let Some(first) = first_rows.insert(unit.key, unit.row) else { continue };
            let rows = reader.fetch(index, [first, unit.row])?;
            let [id, other] = [first, unit.row].map(|row| reader.id_of(row, &rows[&row].fields));
            if id == other {
                let error = Error::new(format!("the id `{id}` is here and at {}", rows[&first].place));
                let advice = "remove the repeats, or name fields that tell rows apart, as in --id run,n";
                let hint = format!("{} repeated; {advice}", counted(repeated.len(), "id"));
                return Err(error.at(rows[&unit.row].place.clone()).hint(hint));
            }
        }
        Ok(())
    }
}

impl Scan<'_> {
    fn visit(&self, part: &mut ScannedFrame, record: &ScannedRow) -> Result<()> {
        let reader = self.reader;
        let joined = self.joined(record, &mut part.unmatched)?;
        let cell = |slot: Slot| {
            let cell = record.cell(slot).or_else(|| joined.iter().find_map(|row| row.cell(slot)))?;
            part.seen[slot.index()].store(true, Relaxed);
            Some(cell)
        };
        for ((slot, filter), removed) in reader.filters.iter().zip(&mut part.filtered) {
            if !filter.keeps(cell(*slot).as_ref())? {
                *removed += 1;
                return Ok(());
            }
        }
        let id = self.id(record.number, cell)?;
        let weight = reader.weight.map_or(Ok(ONE), |slot| self.weight(slot, cell(slot)))?;
        let unit = Unit { weight, key: self.order.key(&id), row: record.number, ..Unit::default() };
        let is_excluded = !self.excluded.is_empty() && self.excluded.contains(&*id);
        let fate = if is_excluded { Fate::Excluded } else { Fate::Drawable };
        let mut combination = String::new();
        for (position, (column, &slot)) in part.columns.iter_mut().zip(&reader.grouped).enumerate() {
            let cell = cell(slot);
            let value = cell.as_ref().map_or("", |cell| &cell.text);
            column.add(value, fate);
            if part.combined.is_some() && position < reader.strata_fields {
                combination.extend((position > 0).then_some(VALUE_SEPARATOR));
                combination.extend(value.split(VALUE_SEPARATOR));
            }
        }
        if let Some(column) = &mut part.combined {
            column.add(&combination, fate);
        }
        if is_excluded {
            part.excluded.push((unit, RowId::new(id)));
            return Ok(());
        }
        for &slot in &reader.order {
            part.sort_keys.push(SortKey::new(cell(slot).as_ref(), &reader.options)?);
        }
        part.units.push(unit);
        Ok(())
    }

    /// The rows that the joined files add. A file may be joined by a field from an earlier one.
    fn joined<'row>(
        &'row self,
        record: &ScannedRow<'row>,
        unmatched: &mut [u64],
    ) -> Result<Vec<&'row JoinedRow>> {
        let mut rows: Vec<&JoinedRow> = Vec::new();
        for (join, unmatched) in self.reader.joins.iter().zip(unmatched) {
            let known = |slot| record.cell(slot).or_else(|| rows.iter().find_map(|row| row.cell(slot)));
            let Some(row) = join.find(known) else {
                *unmatched += 1;
                continue;
            };
            let differs = |&slot: &Slot| {
                row.cell(slot).is_some_and(|new| known(slot).is_some_and(|old| old.text != new.text))
            };
            if let Some(slot) = self.reader.wanted.slots().find(differs) {
                let field = self.reader.wanted.field(slot);
                let place = join.population.place(&join.index, row.number);
                return Err(Error::new(format!("`{field}` has one value here and another at {place}"))
                    .hint("give the field another name in one of the files"));
            }
            rows.push(row);
        }
        Ok(rows)
    }

    fn id<'row>(&self, number: u32, cell: impl Fn(Slot) -> Option<Cell<'row>>) -> Result<Cow<'row, str>> {
        match self.reader.unused_id.map(&cell) {
            None => {
                compound_key(self.reader.id.iter().copied(), cell).map_err(|slot| self.absent("id", slot))
            }
            Some(None) => Ok((number + 1).to_string().into()),
            Some(Some(_)) => Err(Error::new("this row has an `id`, and the first rows have none")
                .hint("give every row an id, or name another field with --id")),
        }
    }

    fn weight(&self, slot: Slot, cell: Option<Cell>) -> Result<u128> {
        let cell = cell.ok_or_else(|| self.absent("weight", slot))?;
        let field = self.reader.wanted.field(slot);
        let advise = |error: Error| {
            error.hint(format!("the weight `{field}` is a number from 0 to 1e15 in every row"))
        };
        let number = cell.number(self.reader.options.decimal).map_err(advise)?;
        match number.billionths().filter(|&weight| weight <= HEAVIEST * ONE) {
            _ if number.is_negative() => {
                Err(advise(Error::new(format!("the weight {} is negative", cell.text))))
            }
            Some(weight) => Ok(weight),
            None => Err(advise(Error::new(format!("the weight {} is too large", cell.text)))),
        }
    }

    #[cold]
    fn absent(&self, role: &str, slot: Slot) -> Error {
        let field = self.reader.wanted.field(slot);
        self.reader.advise(Error::new(format!("this row has no value for its {role}, `{field}`")), field)
    }
}
