//! Takes chosen fields out of a row without parsing the rest.

use std::ops::Range;

use indexmap::IndexMap;

use super::fault::SyntaxFault;
use super::formats::header::field_value;
use super::formats::json;
use super::formats::skim::Skimmer;
use super::input::{Input, Syntax};
use super::values::cell::Cell;
use crate::text::{FieldPath, Result, fold_name};

/// Names are counted up to this many, since some files use data for names.
const MOST_NAMES: usize = 20_000;

/// The fields that a scan takes from each row.
#[derive(Clone, Debug, Default)]
pub struct WantedFields(Vec<FieldPath>);

/// One of the [`WantedFields`] fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(usize);

impl Slot {
    /// Its position among [`WantedFields::slots`].
    pub fn index(self) -> usize {
        self.0
    }
}

impl WantedFields {
    pub fn add(&mut self, field: &FieldPath) -> Slot {
        Slot(self.0.iter().position(|known| known == field).unwrap_or_else(|| {
            self.0.push(field.clone());
            self.0.len() - 1
        }))
    }

    pub fn field(&self, slot: Slot) -> &FieldPath {
        &self.0[slot.0]
    }

    pub fn fields(&self) -> &[FieldPath] {
        &self.0
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.0.len()).map(Slot)
    }
}

/// Which rows carry a value for one top-level field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldUse {
    pub rows: u32,
    /// The first and last such row, from 0.
    pub first: u32,
    pub last: u32,
    /// The longest value as written, in bytes.
    pub longest: usize,
}

impl FieldUse {
    pub(super) const NONE: Self = Self { rows: 0, first: u32::MAX, last: 0, longest: 0 };

    fn one(row: u32, length: usize) -> Self {
        Self { rows: 1, first: row, last: row, longest: length }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
        self.longest = self.longest.max(other.longest);
    }
}

/// A top-level name that has been met.
struct KnownName {
    text: String,
    used: FieldUse,
    /// The last row that had it, and where its value was there.
    seen_in: Option<u32>,
    value: Range<usize>,
}

/// The names that can supply one wanted field.
#[derive(Clone, Default)]
struct Suppliers {
    /// Those that are the field itself, the exact spelling first.
    whole: Vec<usize>,
    /// Those that its path starts with.
    parents: Vec<usize>,
}

/// One thread's reader of one input's rows.
pub(super) struct FieldPicker<'scan> {
    pub input: &'scan Input,
    wanted: &'scan WantedFields,
    suppliers: Vec<Suppliers>,
    /// By their spelling in the file. A table's are in the order of its header's fields.
    names: IndexMap<Box<[u8]>, KnownName, foldhash::fast::RandomState>,
    /// The name at each position of the previous row, which the next row nearly always repeats.
    guesses: Vec<usize>,
    skimmer: Skimmer,
    cells: Vec<Range<usize>>,
    /// The current row written again, where it was not strict JSON.
    mended: Option<String>,
}

impl<'scan> FieldPicker<'scan> {
    pub fn new(input: &'scan Input, wanted: &'scan WantedFields) -> Self {
        let mut picker = Self {
            input,
            wanted,
            suppliers: vec![Suppliers::default(); wanted.0.len()],
            names: IndexMap::default(),
            guesses: Vec::new(),
            skimmer: Skimmer::default(),
            cells: Vec::new(),
            mended: None,
        };
        let is_table = matches!(input.syntax, Syntax::Table(_));
        for name in &input.columns {
            let spelling =
                if is_table { name.clone() } else { serde_json::Value::from(name.as_str()).to_string() };
            picker.learn(spelling.as_bytes(), name.clone());
        }
        picker
    }

    fn learn(&mut self, spelling: &[u8], text: String) -> Option<usize> {
        let index = self.names.len();
        let folded = fold_name(&text);
        let mut supplies = false;
        for (path, suppliers) in self.wanted.0.iter().map(FieldPath::as_str).zip(&mut self.suppliers) {
            if fold_name(path) == folded {
                suppliers.whole.insert(if path == text { 0 } else { suppliers.whole.len() }, index);
            } else if path.match_indices('.').any(|(dot, _)| fold_name(&path[..dot]) == folded) {
                suppliers.parents.push(index);
            } else {
                continue;
            }
            supplies = true;
        }
        let name = KnownName { text, used: FieldUse::NONE, seen_in: None, value: 0..0 };
        (supplies || index < MOST_NAMES).then(|| self.names.insert_full(spelling.into(), name).0)
    }

    /// Checks the whole of row `number` and finds its fields.
    pub fn read<'row>(&'row mut self, text: &'row str, number: u32) -> Result<ScannedRow<'row>, SyntaxFault> {
        self.mended = None;
        if let Syntax::Table(dialect) = &self.input.syntax {
            dialect.split(text, &mut self.cells)?;
            for (name, columns) in self.names.values_mut().zip(dialect.header.fields.values()) {
                let mut cells = columns.iter().filter_map(|&column| self.cells.get(column));
                if let Some(cell) =
                    cells.find(|&cell| !dialect.delimiters.is_empty(&text.as_bytes()[cell.clone()]))
                {
                    name.note(number, cell.clone(), true);
                }
            }
        } else if self.skimmer.skim(text.as_bytes()) {
            self.note_members(text, number);
        } else {
            let mended = json::line(&json::parse_object(text)?);
            self.skimmer.skim(mended.as_bytes());
            self.note_members(&mended, number);
            self.mended = Some(mended);
        }
        Ok(ScannedRow { text: self.mended.as_deref().unwrap_or(text), picker: self, number })
    }

    fn note_members(&mut self, text: &str, number: u32) {
        let members = std::mem::take(&mut self.skimmer.members);
        self.guesses.resize(self.guesses.len().max(members.len()), usize::MAX);
        for (position, member) in members.iter().enumerate() {
            let spelling = &text.as_bytes()[member.name.clone()];
            if self.names.get_index(self.guesses[position]).is_none_or(|(known, _)| **known != *spelling) {
                let known = self.names.get_index_of(spelling);
                let learn = || self.learn(spelling, json::string(&text[member.name.clone()]).into_owned());
                let Some(index) = known.or_else(learn) else { continue };
                self.guesses[position] = index;
            }
            let filled = !matches!(&text.as_bytes()[member.value.clone()], b"null" | b"\"\"");
            self.names[self.guesses[position]].note(number, member.value.clone(), filled);
        }
        self.skimmer.members = members;
    }

    /// Every top-level field that this thread has met.
    pub fn field_uses(self) -> Vec<(String, FieldUse)> {
        self.names.into_values().map(|name| (name.text, name.used)).collect()
    }
}

impl KnownName {
    fn note(&mut self, row: u32, value: Range<usize>, filled: bool) {
        if filled {
            self.used.add(FieldUse::one(row, value.len()));
        }
        (self.seen_in, self.value) = (Some(row), value);
    }
}

/// One row during a scan.
pub struct ScannedRow<'row> {
    picker: &'row FieldPicker<'row>,
    text: &'row str,
    /// The row's position in the whole population, from 0.
    pub number: u32,
}

impl<'row> ScannedRow<'row> {
    pub fn cell(&self, slot: Slot) -> Option<Cell<'row>> {
        let suppliers = &self.picker.suppliers[slot.0];
        let present = |index: &&usize| self.picker.names[**index].seen_in == Some(self.number);
        if let Some(&index) = suppliers.whole.iter().find(present) {
            let value = &self.text[self.picker.names[index].value.clone()];
            match (&self.picker.input.syntax, value.as_bytes()[0]) {
                (Syntax::Table(dialect), _) if dialect.header.fields[index].len() > 1 => {}
                (Syntax::Table(dialect), _) => return Cell::trimmed(dialect.delimiters.unquote(value)),
                (_, b'"') => return Cell::trimmed(json::string(value)),
                (_, b'n') => return None,
                (_, b'{' | b'[') => {}
                // serde_json spells an exponent its own way, and an id must read alike in both passes.
                (_, b'-' | b'0'..=b'9') if value.contains(['e', 'E']) => {}
                (_, first) => return Some(Cell { text: value.into(), typed: !first.is_ascii_alphabetic() }),
            }
        }
        let members = suppliers.whole.iter().chain(&suppliers.parents).filter(present);
        Cell::of(self.picker.wanted.field(slot), &members.filter_map(|&index| self.member(index)).collect())
    }

    fn member(&self, index: usize) -> Option<(String, serde_json::Value)> {
        let name = &self.picker.names[index];
        let value = match &self.picker.input.syntax {
            Syntax::Table(dialect) => field_value(&dialect.header.fields[index], |column| {
                dialect.value(self.text, &self.picker.cells, column)
            }),
            _ => json::parse(&self.text[name.value.clone()]).ok(),
        };
        Some((name.text.clone(), value?))
    }
}
