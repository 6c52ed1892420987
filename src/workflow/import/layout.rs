//! Works out where in each sheet each coder's values are.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::gather::CardRows;
use super::request::ImportRequest;
use super::sheets::{FINAL, Sheet};
use super::warning::ImportWarning;
use crate::codebook::{Codebook, Question};
use crate::population::Row;
use crate::study::{CoderName, MOST_SEATS};
use crate::text::{Error, FieldPath, Place, Result, counted, fold_name, same_name};

const SHARED_PATTERNS: [&str; 2] = ["{coder}_{question}", "{coder}.{question}"];
const OWN_PATTERN: &str = "{question}";

/// A question, and its name in the files.
#[derive(Clone, Debug)]
pub struct Mapped {
    pub id: String,
    pub name: String,
    pub is_required: bool,
}

/// What the call says about the layout.
struct LayoutFlags<'a> {
    coders: &'a [CoderName],
    pattern: Option<&'a str>,
    coder_field: Option<&'a FieldPath>,
    questions: &'a [Mapped],
}

/// The questions that were asked, in the codebook's order, and where their values are.
pub fn find(
    request: &ImportRequest,
    codebook: Option<&Codebook>,
    sheets: &[Sheet],
) -> Result<(Vec<Mapped>, Layout)> {
    let stated = |questions| LayoutFlags {
        coders: &request.coders,
        pattern: request.columns.as_deref(),
        coder_field: request.coder_field.as_ref(),
        questions,
    };
    let mut questions = mapped(request, codebook)?;
    let all = questions.clone();
    if request.questions.is_empty() {
        let slots = stated(&all).resolve(sheets)?.slots;
        let is_there = |question: usize| {
            slots.iter().any(|slot| slot.coder.is_some() && sheets[slot.sheet].has(&slot.values[question]))
        };
        if !slots.is_empty() {
            questions = questions
                .into_iter()
                .zip(0..)
                .filter(|(_, question)| is_there(*question))
                .map(|(mapped, _)| mapped)
                .collect();
        }
    }
    let layout = stated(&questions).resolve(sheets)?;
    Ok((questions, layout))
}

fn mapped(request: &ImportRequest, codebook: Option<&Codebook>) -> Result<Vec<Mapped>> {
    let Some(codebook) = codebook else {
        let map =
            |(id, name): &(String, String)| Mapped { id: id.clone(), name: name.clone(), is_required: false };
        if request.questions.is_empty() {
            return Err(Error::usage("say what was asked").hint("give `--questions`, `--codebook` or both"));
        }
        return Ok(request.questions.iter().map(map).collect());
    };
    let mut names = vec![None; codebook.questions.len()];
    for (id, name) in &request.questions {
        if names[codebook.find(id)?.index()].replace(name).is_some() {
            return Err(Error::usage(format!("`--questions` names `{id}` twice")));
        }
    }
    let map = |(question, name): (&Question, Option<&String>)| {
        let name = name.or(request.questions.is_empty().then_some(&question.id))?.clone();
        Some(Mapped {
            id: question.id.clone(),
            name,
            is_required: question.is_required() && question.when.is_empty(),
        })
    };
    Ok(codebook.questions.iter().zip(names).filter_map(map).collect())
}

/// Where one coder's values are in one sheet.
pub struct CoderColumns {
    pub sheet: usize,
    /// A coder's position, or `None` for the rulings.
    pub coder: Option<usize>,
    /// One for each question.
    pub values: Vec<FieldPath>,
    /// Those that the sheet has.
    pub notes: Vec<FieldPath>,
    pub flagged: Option<FieldPath>,
}

impl CoderColumns {
    /// One `final` column that does not say which question it is about.
    pub fn is_lone_final(&self) -> bool {
        self.coder.is_none() && self.values.iter().all(|field| field.as_str() == FINAL)
    }

    pub fn fields(&self) -> impl Iterator<Item = &FieldPath> {
        self.values.iter().chain(&self.notes).chain(&self.flagged)
    }
}

pub struct Layout {
    pub coders: Vec<CoderName>,
    pub slots: Vec<CoderColumns>,
    pub warnings: Vec<ImportWarning>,
    /// One for each sheet.
    by_sheet: Vec<SheetSlots>,
}

/// Which of the slots each row of one sheet fills.
#[derive(Default)]
struct SheetSlots {
    in_every_row: Vec<usize>,
    /// In a long table, the field that names each row's coder, and the slot for each name.
    coder_field: Option<FieldPath>,
    by_name: HashMap<String, usize>,
}

fn place(pattern: &str, coder: &str, name: &str) -> FieldPath {
    FieldPath::new(pattern.replace("{coder}", coder).replace("{question}", name))
}

/// Where a coder's value would be in a wide table.
pub fn expected(request: &ImportRequest, coder: &CoderName, question: &Mapped) -> FieldPath {
    place(request.columns.as_deref().unwrap_or(SHARED_PATTERNS[0]), coder.as_str(), &question.name)
}

impl LayoutFlags<'_> {
    fn holds(&self, sheet: &Sheet, pattern: &str, coder: &str) -> bool {
        self.questions.iter().any(|question| sheet.has(&place(pattern, coder, &question.name)))
    }

    fn own_pattern(&self) -> &str {
        self.pattern.filter(|pattern| !pattern.contains("{coder}")).unwrap_or(OWN_PATTERN)
    }

    /// The pattern under which a sheet has columns for this coder by name.
    fn shared_pattern(&self, sheet: &Sheet, coder: &str) -> Option<&str> {
        let patterns = self.pattern.map_or_else(|| SHARED_PATTERNS.to_vec(), |pattern| vec![pattern]);
        patterns.into_iter().find(|pattern| pattern.contains("{coder}") && self.holds(sheet, pattern, coder))
    }

    /// Who has values in the sheet, under which pattern, and in which rows. `unnamed` gives the
    /// coder of a file that names none.
    fn named_columns<'a>(
        &'a self,
        sheet: &Sheet,
        unnamed: &mut dyn FnMut(&Sheet) -> Option<String>,
    ) -> Result<Vec<NamedColumns<'a>>> {
        let named = |coder: &str| {
            Some(NamedColumns {
                name: coder.to_owned(),
                pattern: self.shared_pattern(sheet, coder)?,
                field: None,
            })
        };
        let own = |name: String, field: Option<FieldPath>| NamedColumns {
            name,
            pattern: self.own_pattern(),
            field,
        };
        let mut named_columns: Vec<NamedColumns> = match &sheet.owner {
            Some(owner) => vec![named(owner).unwrap_or_else(|| own(owner.clone(), None))],
            None => self.coders.iter().filter_map(|coder| named(coder.as_str())).collect(),
        };
        let coder_field = self.coder_field.cloned().unwrap_or_else(|| "coder".into());
        if named_columns.is_empty() && self.holds(sheet, self.own_pattern(), "") {
            if self.coder_field.is_some() || sheet.has(&coder_field) {
                let names = coders_in(sheet, &coder_field)?.into_iter();
                named_columns.extend(names.map(|name| own(name, Some(coder_field.clone()))));
            } else {
                named_columns.extend(unnamed(sheet).map(|name| own(name, None)));
            }
        }
        if !sheet.is_final() {
            let is_value =
                |row: &Row| FieldPath::from(FINAL).get(&row.fields).is_some_and(|value| !value.is_object());
            let lone = || {
                sheet.table.rows.iter().any(is_value).then(|| NamedColumns {
                    name: FINAL.to_owned(),
                    pattern: FINAL,
                    field: None,
                })
            };
            named_columns.extend(named(FINAL).into_iter().chain(lone()));
        }
        Ok(named_columns)
    }

    fn resolve(&self, sheets: &[Sheet]) -> Result<Layout> {
        let by_sheet = sheets.iter().map(|_| SheetSlots::default()).collect();
        let mut layout =
            Layout { coders: self.coders.to_vec(), slots: Vec::new(), warnings: Vec::new(), by_sheet };
        let owners: Vec<&str> = sheets.iter().filter_map(|sheet| sheet.owner.as_deref()).collect();
        let stem = |sheet: &Sheet| sheet.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let is_named_after = |sheet: &Sheet, coder: &CoderName| same_name(&stem(sheet), coder.as_str());
        let has_file = |coder: &CoderName| {
            owners.contains(&coder.as_str()) || sheets.iter().any(|sheet| is_named_after(sheet, coder))
        };
        let mut unplaced = self.coders.iter().filter(|coder| !has_file(coder));
        // A file's own name counts before its place among the arguments.
        let mut unnamed = |sheet: &Sheet| match self.coders {
            [] => Some(stem(sheet)),
            [only] if owners.is_empty() => Some(only.to_string()),
            coders => coders
                .iter()
                .find(|coder| is_named_after(sheet, coder))
                .or_else(|| unplaced.next())
                .map(CoderName::to_string),
        };
        for (position, sheet) in sheets.iter().enumerate() {
            let named_columns = self.named_columns(sheet, &mut unnamed)?;
            if named_columns.is_empty() && self.holds(sheet, self.own_pattern(), "") {
                let error =
                    Error::new("it is not clear whose answers this file holds").at(Place::file(&sheet.file));
                return Err(error.hint("name it as NAME=FILE"));
            }
            named_columns.into_iter().try_for_each(|named| layout.seat(self, named, position, sheet))?;
        }
        Ok(layout)
    }
}

/// Columns that belong to a name, before it is known whether that is a coder's.
struct NamedColumns<'a> {
    name: String,
    pattern: &'a str,
    field: Option<FieldPath>,
}

impl Layout {
    /// Each of a card's rows, once for each coder who has columns in it.
    pub fn columns_in<'a>(&'a self, rows: &'a CardRows) -> impl Iterator<Item = (&'a CoderColumns, &'a Row)> {
        rows.iter().flat_map(move |&(sheet, row)| {
            let SheetSlots { in_every_row, coder_field, by_name } = &self.by_sheet[sheet];
            let named = coder_field.as_ref().and_then(|field| by_name.get(&field.text(&row.fields)?));
            named.into_iter().chain(in_every_row).map(move |&slot| (&self.slots[slot], row))
        })
    }

    fn seat(
        &mut self,
        stated: &LayoutFlags,
        named: NamedColumns,
        sheet: usize,
        source: &Sheet,
    ) -> Result<()> {
        let lowered = named.name.to_lowercase();
        let known = self.coders.iter().position(|coder| coder.as_str().to_lowercase() == lowered);
        let coder = match known {
            Some(position) => Some(position),
            None if fold_name(&named.name) == FINAL => None,
            None if self.coders.len() == MOST_SEATS => {
                let error = Error::new(format!("there are more than {}", counted(MOST_SEATS, "coder")));
                return Err(error.at(Place::file(&source.file)));
            }
            None if stated.coders.is_empty() => {
                self.coders
                    .push(named.name.parse().map_err(|error: Error| error.at(Place::file(&source.file)))?);
                Some(self.coders.len() - 1)
            }
            None if named.field.is_none() => {
                self.warnings.push(ImportWarning::UnlistedCoder(named.name));
                return Ok(());
            }
            None => {
                let error =
                    Error::new(format!("there are rows of `{}`, whom `--coders` does not list", named.name));
                return Err(error
                    .at(Place::file(&source.file))
                    .hint("list them too, or leave their rows out with `--where`"));
            }
        };
        let field = |name: &str| place(named.pattern, &named.name, name);
        let values: Vec<FieldPath> = stated.questions.iter().map(|question| field(&question.name)).collect();
        let beside = |name: &str| {
            let field =
                if named.pattern == FINAL { place(SHARED_PATTERNS[0], FINAL, name) } else { field(name) };
            (source.has(&field) && !values.iter().any(|value| value.overlaps(&field))).then_some(field)
        };
        let notes = ["note", "reason"].into_iter().filter_map(beside).collect();
        let flagged = beside("flagged");
        let in_sheet = &mut self.by_sheet[sheet];
        if named.field.is_some() {
            in_sheet.coder_field = named.field;
            in_sheet.by_name.insert(named.name, self.slots.len());
        } else {
            in_sheet.in_every_row.push(self.slots.len());
        }
        self.slots.push(CoderColumns { sheet, coder, values, notes, flagged });
        Ok(())
    }
}

fn coders_in(sheet: &Sheet, field: &FieldPath) -> Result<IndexSet<String>> {
    let name = |row: &Row| {
        field
            .text(&row.fields)
            .ok_or_else(|| Error::new(format!("this row has no coder in `{field}`")).at(row.place.clone()))
    };
    sheet.table.rows.iter().map(name).collect()
}
