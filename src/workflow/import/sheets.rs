//! Splits the files of an import into sheets: lists of rows that share one layout.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexSet;
use serde_json::Value as Json;

use crate::population::{Container, ReadOptions, Row, Source, Table};
use crate::text::{Error, FieldPath, Object, Place, Result, fold_name, same_name};
use crate::workflow::replies::read_cells;

/// The name under which rulings stand where coders' names do.
pub const FINAL: &str = "final";

/// Members of a JSON document that hold a list of rows for each coder.
const GROUPS: [&str; 2] = ["readers", "coders"];

/// `FILE`, or `NAME=FILE` for a file of one coder.
#[derive(Clone, Debug)]
pub struct CodesFile {
    pub coder: Option<String>,
    pub file: PathBuf,
}

impl FromStr for CodesFile {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.split_once('=') {
            Some((coder, file)) if !Path::new(text).exists() => {
                Self { coder: Some(coder.trim().to_owned()), file: file.into() }
            }
            _ => Self { coder: None, file: text.into() },
        })
    }
}

pub struct Sheet {
    /// The one coder whose answers these are, where the call or the document says so.
    pub owner: Option<String>,
    pub file: PathBuf,
    pub table: Table,
    /// The names of its fields were taken from a row of the file, which may really be data.
    pub is_named_by_header: bool,
}

impl Sheet {
    /// Whether any row has the field, or a table has its column.
    pub fn has(&self, field: &FieldPath) -> bool {
        let columns = || self.table.columns.iter();
        let is_nested = || self.table.rows.iter().any(|row| field.is_in(&row.fields));
        columns().any(|column| same_name(column, field.as_str()))
            || (columns().any(|column| field.overlaps(&column.as_str().into())) && is_nested())
    }

    pub fn remove_columns(&mut self, is_removed: impl Fn(&str) -> bool) {
        let removed: foldhash::HashSet<&String> =
            self.table.columns.iter().filter(|name| is_removed(name)).collect();
        for row in &mut self.table.rows {
            let kept =
                std::mem::take(&mut row.fields).into_iter().filter(|(name, _)| !removed.contains(name));
            row.fields = kept.collect();
        }
    }

    /// The names of the columns, and of the fields one level inside them.
    pub fn field_names(&self) -> IndexSet<String> {
        let members = self.table.rows.iter().take(100).flat_map(|row| &row.fields);
        let inner = members.filter_map(|(name, value)| Some((name, value.as_object()?)));
        let inner = inner.flat_map(|(name, object)| object.keys().map(move |key| format!("{name}.{key}")));
        self.table.columns.iter().cloned().chain(inner).collect()
    }
}

/// `id` tells a row from a document that only holds lists of rows.
pub fn read(input: &CodesFile, options: &ReadOptions, id: &FieldPath) -> Result<Vec<Sheet>> {
    let source = Source::path(&input.file).rereadable()?;
    let file = source.name().to_owned();
    let table = read_cells(&source, options)?;
    let is_named_by_header = table.container.has_header() && !options.no_header && options.jq.is_none();
    let is_document = table.container == Container::Json && options.jq.is_none();
    let sheet = |owner: Option<&str>, table| Sheet {
        owner: owner.map(str::to_owned),
        file: file.clone(),
        table,
        is_named_by_header,
    };
    let list =
        |path: &str| read_cells(&source, &ReadOptions { rows: Some(path.to_owned()), ..options.clone() });
    let mut sheets = match &table.rows[..] {
        [only] if is_document && id.get(&only.fields).is_none() => match lists(&only.fields, options) {
            ListsOfRows::ByCoder(lists) => {
                let table =
                    |coder: &str, rows| in_memory(&format!("{}, list `{coder}`", file.display()), rows);
                lists.into_iter().map(|(coder, rows)| sheet(Some(coder), table(coder, rows))).collect()
            }
            ListsOfRows::One(path) => vec![sheet(input.coder.as_deref(), list(path)?)],
            ListsOfRows::None => vec![sheet(input.coder.as_deref(), table)],
        },
        _ => vec![sheet(input.coder.as_deref(), table)],
    };
    // A document may keep its rulings in a list of their own, beside the rows.
    let has_final = sheets.iter().any(|sheet| sheet.is_final() || sheet.has(&FINAL.into()));
    if input.coder.is_none() && !has_final && is_document {
        let rulings = list(FINAL).ok().filter(|rulings| *rulings != sheets[0].table);
        sheets.extend(rulings.map(|rulings| sheet(Some(FINAL), rulings)));
    }
    if sheets.iter().all(|sheet| sheet.table.rows.is_empty()) {
        return Err(Error::new("this file has no rows").at(Place::file(&file)));
    }
    Ok(sheets)
}

impl Sheet {
    pub fn is_final(&self) -> bool {
        self.owner.as_deref().is_some_and(|owner| fold_name(owner) == FINAL)
    }
}

enum ListsOfRows<'a> {
    ByCoder(Vec<(&'a str, &'a [Json])>),
    One(&'a str),
    None,
}

fn lists<'a>(document: &'a Object, options: &ReadOptions) -> ListsOfRows<'a> {
    fn of_rows(object: &Object) -> Vec<(&str, &[Json])> {
        let lists =
            object.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_array()?.as_slice())));
        lists.filter(|(_, rows)| rows.is_empty() || rows.iter().any(Json::is_object)).collect()
    }
    // With `--rows`, the user has pointed at this very object.
    let chosen = options.rows.as_ref().map(|_| document);
    let group = GROUPS.iter().find_map(|&name| document.get(name)?.as_object()).or(chosen);
    if let Some(by_coder) = group.map(of_rows).filter(|lists| !lists.is_empty()) {
        return ListsOfRows::ByCoder(by_coder);
    }
    let mut lists = of_rows(document);
    lists.retain(|(name, rows)| *name != FINAL && !rows.is_empty());
    match lists[..] {
        [(name, _)] => ListsOfRows::One(name),
        _ => ListsOfRows::None,
    }
}

/// Rows that are placed by their position in a list.
fn in_memory(list: &str, rows: &[Json]) -> Table {
    // Anything else than an object becomes a row with no id, which is then reported.
    let row = |(json, number): (&Json, usize)| Row {
        place: Place::file(format!("{list}, row {number}")),
        fields: json.as_object().cloned().unwrap_or_default(),
    };
    let rows: Vec<Row> = rows.iter().zip(1..).filter(|(json, _)| !json.is_null()).map(row).collect();
    let columns: IndexSet<String> = rows.iter().flat_map(|row| row.fields.keys().cloned()).collect();
    Table { columns: columns.into_iter().collect(), rows, ..Table::default() }
}
