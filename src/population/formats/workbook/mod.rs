//! One sheet of a workbook: .xlsx, .xls or .ods.

mod archive;
mod open_document;
mod sheet;

use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use calamine::{Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};

use super::header::{self, SAMPLE_ROWS, TableHeader};
use super::spool::{Converted, Spool};
use crate::population::options::{Edition, ReadOptions};
use crate::population::places::Places;
use crate::population::source::Store;
use crate::text::{Error, IoContext, Place, Result, fold_name, listed, suggest};
use archive::{Bytes, damaged, too_large};
use sheet::{Merges, SheetRow};

/// The first bytes of an .xlsx or .ods file, and those of an .xls file.
pub const ZIP: &[u8] = b"PK\x03\x04";
pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// The most bytes that a sheet's rows may come to. Many cells can share one long string.
const LARGEST_SHEET: u64 = 900 << 20;

/// Rewrites the sheet as JSON Lines.
pub fn convert(store: &Store, magic: &[u8], name: &Path, options: &ReadOptions) -> Result<Converted> {
    let place = Place::file(name);
    let in_file = |error: Error| error.at(place.clone());
    let OpenSheet { mut workbook, name: sheet, mut merges } =
        OpenSheet::new(store, magic, name, options).map_err(in_file)?;
    if options.edition == Edition::First {
        merges.clear();
    }
    let is_above_header = |row: &SheetRow| options.header_line.is_some_and(|line| row.number() < line);
    let rows = sheet::rows(&mut workbook, &sheet).map_err(in_file)?;
    let mut rows =
        rows.map(|row| row.map_err(in_file)).filter(|row| !row.as_ref().is_ok_and(is_above_header));

    let first: Vec<SheetRow> = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_>>()?;
    let margin = first.iter().map(|row| row.cells[0].0).min().unwrap_or(0);
    let mut upper_merges = Merges::new(merges.clone());
    let texts = |mut row: SheetRow| {
        upper_merges.fill_down(&mut row);
        row.texts(margin)
    };
    let texts: Vec<Vec<String>> = first.iter().cloned().map(texts).collect();
    let (header, header_rows) =
        header::find(&texts, options).map_err(|(row, error)| error.at(place.line(first[row].number())))?;
    let title_above = (header_rows.start > 0).then(|| first[header_rows.start].number());
    let names = if options.edition == Edition::First { None } else { texts[header_rows.clone()].first() };
    let table = SheetTable::new(header, margin, names);

    let mut merges = Merges::new(merges);
    let mut spool = Spool::new()?;
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for row in first.into_iter().skip(header_rows.end).map(Ok).chain(rows) {
        let mut row = row?;
        merges.fill(&mut row, table.columns.end);
        if merges.is_banner(&table.columns) || table.is_beside(&row) {
            continue;
        }
        lines.push(row.row + 1);
        table.write(row, &mut line);
        spool.write(&line)?;
        if spool.bytes > LARGEST_SHEET {
            return Err(in_file(too_large(format!(
                "this sheet's rows come to more than {} MiB",
                LARGEST_SHEET >> 20
            ))));
        }
    }
    Ok(Converted {
        store: spool.finish()?,
        digest: store.digest().cannot("read", name)?,
        places: Places::Derived(lines, Box::new(Places::Lines(place))),
        columns: table.header.fields.into_keys().collect(),
        title_above,
    })
}

/// Where a table stands on its sheet.
struct SheetTable {
    header: TableHeader,
    columns: Range<usize>,
    /// From the first column that has a name to the last. A row with no cell here is a note beside the table.
    named: Range<usize>,
}

impl SheetTable {
    fn new(header: TableHeader, margin: usize, names: Option<&Vec<String>>) -> Self {
        let columns = margin..margin + header.width;
        let unnamed = names.and_then(|names| names.iter().position(|name| !name.is_empty())).unwrap_or(0);
        Self { header, named: margin + unnamed..columns.end, columns }
    }

    fn is_beside(&self, row: &SheetRow) -> bool {
        !row.cells.iter().any(|(column, _)| self.named.contains(column))
    }

    /// Replaces `line` with the row as JSON. A cell beside the table is named after its column.
    fn write(&self, mut row: SheetRow, line: &mut Vec<u8>) {
        use serde::Serializer;
        let beside: Vec<_> = row.cells.extract_if(.., |(column, _)| !self.columns.contains(column)).collect();
        let name = |column: usize| {
            header::unnamed(column.checked_sub(self.columns.start).unwrap_or(self.header.width + column))
        };
        let beside: Vec<_> = beside.into_iter().map(|(column, value)| (name(column), value)).collect();
        let fields = self.header.values(|column| row.take(self.columns.start + column));
        let fields = fields.chain(beside.iter().map(|(name, value)| (name.as_str(), value.clone())));
        line.clear();
        serde_json::Serializer::new(&mut *line).collect_map(fields).expect("JSON values serialise");
        line.push(b'\n');
    }
}

struct OpenSheet {
    workbook: Sheets<Bytes>,
    name: String,
    merges: Vec<Dimensions>,
}

impl OpenSheet {
    fn new(store: &Store, magic: &[u8], file: &Path, options: &ReadOptions) -> Result<Self> {
        let open = || store.open().map(BufReader::new).cannot("read", file);
        let mut has_merges = true;
        let mut merges_by_sheet = Vec::new();
        let mut workbook = if magic == COMPOUND_FILE {
            let advise = |cause| damaged(cause).hint("if it has a password, save a copy without one");
            Sheets::Xls(Xls::new(open()?).map_err(advise)?)
        } else {
            let contents = archive::inspect(open()?)?;
            has_merges = contents.has_merges;
            if contents.is_open_document {
                merges_by_sheet = open_document::merges(open()?)?;
                Sheets::Ods(Ods::new(open()?).map_err(damaged)?)
            } else {
                Sheets::Xlsx(Xlsx::new(open()?).map_err(damaged)?)
            }
        };
        let name = choose_sheet(&mut workbook, options.sheet.as_deref())?;
        let merges = match &mut workbook {
            Sheets::Xlsx(workbook) if has_merges => {
                workbook.merge_cells_by_sheet_name(&name).map_err(damaged)?
            }
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(&name).map_err(damaged)?,
            other => {
                let mut sheets = other.sheet_names().into_iter().zip(merges_by_sheet);
                sheets.find(|(sheet, _)| *sheet == name).map(|(_, merges)| merges).unwrap_or_default()
            }
        };
        Ok(Self { workbook, name, merges })
    }
}

/// The `wanted` sheet, or else the only visible one that holds a table. One column of text
/// beside a table is taken for notes.
fn choose_sheet(workbook: &mut Sheets<Bytes>, wanted: Option<&str>) -> Result<String> {
    let names = workbook.sheet_names();
    if let Some(wanted) = wanted {
        let by_name = names.iter().find(|name| fold_name(name) == fold_name(wanted));
        let by_position = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let missing =
            || Error::new(format!("there is no sheet `{wanted}`")).hint(suggest(wanted, &names, "sheets"));
        return by_name.or_else(by_position).cloned().ok_or_else(missing);
    }
    let mut tables = Vec::new();
    let mut notes = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let rows = sheet::rows(workbook, &sheet.name)?.take(SAMPLE_ROWS).collect::<Result<Vec<_>>>()?;
            match rows.iter().map(|row| row.cells.len()).max() {
                Some(1) => notes.push(sheet.name.clone()),
                Some(_) => tables.push(sheet.name.clone()),
                None => {}
            }
        }
    }
    let filled = if tables.is_empty() { notes } else { tables };
    if filled.len() > 1 {
        let choices = listed(filled.iter().map(|name| format!("`{name}`")), "or");
        return Err(Error::new("several sheets hold data").hint(format!("choose {choices} with --sheet")));
    }
    filled.into_iter().chain(names).next().ok_or_else(|| damaged("it has no sheets"))
}
