//! Joins the sheets' rows by id, so that each card has all that the files say of it.

use indexmap::IndexMap;

use super::ids::{are_positions, identify};
use super::request::ImportRequest;
use super::sheets::{self, Sheet};
use crate::population::{Cell, Filter, ReadOptions, Row, doubt_header};
use crate::study::RowId;
use crate::text::{Error, FieldPath, Place, Problems, Result, suggest};
use crate::workflow::totals_row;

/// One card's rows, each with the position of its sheet.
pub type CardRows<'a> = Vec<(usize, &'a Row)>;

/// The files' rows that pass the conditions.
pub struct Gathered {
    pub sheets: Vec<Sheet>,
    /// For each sheet and row.
    pub ids: Vec<Vec<Option<RowId>>>,
    pub options: ReadOptions,
    pub has_no_ids: bool,
    pub ids_are_positions: bool,
}

pub fn read(request: &ImportRequest, problems: &mut Problems) -> Result<Gathered> {
    let id = if request.id.is_empty() { vec!["id".into()] } else { request.id.clone() };
    let read = request.inputs.iter().map(|input| sheets::read(input, &request.options, &id[0]));
    let mut sheets: Vec<Sheet> = read.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    // Row numbers can name the rows of one wide table, but never join rows.
    let is_long = request.coder_field.is_some() || sheets[0].has(&"coder".into());
    let has_no_ids = request.id.is_empty() && sheets.len() == 1 && !is_long && !sheets[0].has(&id[0]);
    let id = if has_no_ids { &[] } else { &id[..] };
    for sheet in sheets.chunks(1).filter(|sheet| !sheet[0].table.rows.is_empty()) {
        let advise = |error: Error| error.hint("rows join by id; name its field with `--id`");
        id.iter().try_for_each(|field| require(sheet, field).map_err(advise))?;
    }
    request.fact_fields().chain(&request.coder_field).try_for_each(|field| require(&sheets, field))?;
    let compared = request.filters.iter().map(|condition| Filter::field_of(condition));
    let compared = compared.chain(request.weight.clone().map(Ok)).collect::<Result<Vec<_>>>()?;
    let options = sheets
        .iter()
        .try_fold(request.options.clone(), |options, sheet| sheet.table.conventions(&compared, &options))?;
    let mut ids = identify(&sheets, id, problems);
    let were_positions = are_positions(ids.iter().flatten().flatten());
    for condition in &request.filters {
        filter(&mut sheets, &mut ids, condition, &options)?;
    }
    if sheets.iter().all(|sheet| sheet.table.rows.is_empty()) {
        return Err(Error::new("no row passes `--where`"));
    }
    for sheet in &sheets {
        if let [.., above, last] = &sheet.table.rows[..] {
            totals_row::refuse(last, above)?;
        }
    }
    let ids_are_positions = were_positions || are_positions(ids.iter().flatten().flatten());
    Ok(Gathered { sheets, ids, options, has_no_ids, ids_are_positions })
}

/// Fails unless some sheet has the field.
fn require(sheets: &[Sheet], field: &FieldPath) -> Result<()> {
    if sheets.iter().any(|sheet| sheet.has(field)) {
        return Ok(());
    }
    let error = Error::new(format!("no row has the field `{field}`")).at(Place::file(&sheets[0].file));
    Err(suggest_field(error, field, sheets))
}

/// Adds what might be meant to an error about a `field` that the sheets lack.
pub fn suggest_field(error: Error, field: &FieldPath, sheets: &[Sheet]) -> Error {
    let names = Vec::from_iter(sheets.iter().flat_map(Sheet::field_names).collect::<indexmap::IndexSet<_>>());
    let error = error.hint(suggest(field.as_str(), &names, "fields"));
    if sheets.iter().any(|sheet| sheet.is_named_by_header) {
        doubt_header(error, field, &names)
    } else {
        error
    }
}

/// Removes the rows that fail a condition, and the same cards' rows from sheets that lack its field.
fn filter(
    sheets: &mut [Sheet],
    ids: &mut [Vec<Option<RowId>>],
    condition: &str,
    options: &ReadOptions,
) -> Result<()> {
    let filter = Filter::parse(condition, options)?;
    require(sheets, &filter.field)?;
    let mut passed = foldhash::HashSet::default();
    let mut failed = foldhash::HashSet::default();
    let mut verdicts = Vec::new();
    for (sheet, ids) in sheets.iter().zip(ids.iter()) {
        if !sheet.has(&filter.field) {
            verdicts.push(vec![true; ids.len()]);
            continue;
        }
        let keeps = |row: &Row| {
            filter
                .keeps(Cell::of(&filter.field, &row.fields).as_ref())
                .map_err(|error| error.at(row.place.clone()))
        };
        let kept = sheet.table.rows.iter().map(keeps).collect::<Result<Vec<_>>>()?;
        for (id, &keeps) in ids.iter().zip(&kept) {
            if keeps { &mut passed } else { &mut failed }.extend(id.clone());
        }
        verdicts.push(kept);
    }
    for ((sheet, ids), kept) in sheets.iter_mut().zip(ids).zip(verdicts) {
        let is_out =
            |id: &Option<RowId>| id.as_ref().is_some_and(|id| failed.contains(id) && !passed.contains(id));
        let rows = std::mem::take(&mut sheet.table.rows).into_iter().zip(std::mem::take(ids)).zip(kept);
        (sheet.table.rows, *ids) =
            rows.filter(|((_, id), keeps)| *keeps && !is_out(id)).map(|(row, _)| row).unzip();
    }
    Ok(())
}

pub fn join<'a>(sheets: &'a [Sheet], ids: &[Vec<Option<RowId>>]) -> IndexMap<RowId, CardRows<'a>> {
    let mut cards = IndexMap::<RowId, CardRows>::new();
    for (position, (sheet, ids)) in sheets.iter().zip(ids).enumerate() {
        for (id, row) in ids.iter().cloned().zip(&sheet.table.rows).filter_map(|(id, row)| Some((id?, row))) {
            cards.entry(id).or_default().push((position, row));
        }
    }
    cards
}

/// A fact about a card, on which all of its rows that state it must agree.
pub fn fact<T: PartialEq>(
    rows: &CardRows,
    field: &FieldPath,
    read: impl Fn(Cell) -> Result<T>,
) -> Result<Option<T>> {
    let mut found: Option<(T, &Place)> = None;
    for (cell, place) in rows.iter().filter_map(|(_, row)| Some((Cell::of(field, &row.fields)?, &row.place)))
    {
        let value = read(cell).map_err(|error| error.about(&format!("`{field}`: ")).at(place.clone()))?;
        match &found {
            Some((first, at)) if *first != value => {
                return Err(Error::new(format!("`{field}` differs from that of the same id at {at}"))
                    .at(place.clone()));
            }
            _ => found = found.or(Some((value, place))),
        }
    }
    Ok(found.map(|(value, _)| value))
}
