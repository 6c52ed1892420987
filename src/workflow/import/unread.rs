//! Makes sure that no answer in the files is passed over in silence.

use super::gather::suggest_field;
use super::layout::{CoderColumns, Layout, Mapped};
use super::request::{FAILED, ImportRequest};
use super::sheets::Sheet;
use super::warning::ImportWarning;
use crate::text::{Error, FieldPath, Place, Problems, Result, fold_name, listed};

/// A misspelt name must not pass for a question that nobody answered.
pub fn check_fields(
    request: &ImportRequest,
    questions: &[Mapped],
    layout: &Layout,
    sheets: &[Sheet],
) -> Result<()> {
    if layout.coders.is_empty() {
        let error = suggest_field(Error::usage("found no coder's answers"), &"".into(), sheets);
        return Err(error.hint("name the coders with `--coders A,B`, or give each a file as NAME=FILE"));
    }
    let mut problems = Problems::default();
    let has = |slot: &CoderColumns, question: usize| sheets[slot.sheet].has(&slot.values[question]);
    for (position, coder) in layout.coders.iter().enumerate() {
        let own: Vec<&CoderColumns> =
            layout.slots.iter().filter(|slot| slot.coder == Some(position)).collect();
        for (question, mapped) in questions.iter().enumerate() {
            // JSON leaves out a value that is not set, so one coder may never use an optional one.
            let is_excused = |slot: &CoderColumns| {
                !mapped.is_required
                    && !sheets[slot.sheet].table.container.is_delimited()
                    && layout.slots.iter().any(|other| other.coder.is_some() && has(other, question))
            };
            let (field, searched) = match own.first() {
                Some(_) if own.iter().any(|slot| has(slot, question) || is_excused(slot)) => continue,
                Some(slot) => (slot.values[question].clone(), &sheets[slot.sheet..=slot.sheet]),
                None => (super::layout::expected(request, coder, mapped), sheets),
            };
            let error = Error::new(format!("there is no field `{field}` with answers of `{coder}`"));
            problems.push(suggest_field(error, &field, searched));
        }
    }
    for slot in
        layout.slots.iter().filter(|slot| slot.coder.is_none() && !sheets[slot.sheet].table.rows.is_empty())
    {
        if sheets[slot.sheet].is_final() && !(0..questions.len()).any(|question| has(slot, question)) {
            let fields = listed(slot.values.iter().map(|field| format!("`{field}`")), "or");
            problems.push(
                Error::new(format!("the rulings have no field {fields}"))
                    .at(Place::file(&sheets[slot.sheet].file)),
            );
        }
    }
    let hint = "`--questions Q=NAME` and `--columns PATTERN` say where the values are";
    problems.finish(FAILED).map_err(|error| error.hint(hint))
}

/// Warns of files with no answers, and of fields that look like answers and were not read.
pub fn warnings(
    request: &ImportRequest,
    questions: &[Mapped],
    layout: &Layout,
    sheets: &[Sheet],
) -> Vec<ImportWarning> {
    let read: Vec<&FieldPath> =
        layout.slots.iter().flat_map(CoderColumns::fields).chain(request.fact_fields()).collect();
    let looks_like_an_answer = |name: &String| {
        let name = fold_name(&name.replace('.', "_"));
        layout.coders.iter().any(|coder| name.starts_with(&(fold_name(coder.as_str()) + "_")))
            || questions.iter().any(|question| name.ends_with(&format!("_{}", fold_name(&question.name))))
    };
    let warning = |(position, sheet): (usize, &Sheet)| {
        let file = sheet.file.clone();
        if sheet.owner.is_none() && layout.slots.iter().all(|slot| slot.sheet != position) {
            let has_facts = request.fact_fields().any(|field| sheet.has(field));
            return (!has_facts).then_some(ImportWarning::NoQuestions { file });
        }
        let names = sheet.field_names().into_iter().filter(looks_like_an_answer);
        let unread: Vec<String> =
            names.filter(|name| !read.iter().any(|field| field.overlaps(&name.as_str().into()))).collect();
        (!unread.is_empty()).then_some(ImportWarning::UnreadFields { file, fields: unread })
    };
    let title = |sheet: &Sheet| {
        Some(ImportWarning::Title { file: sheet.file.clone(), header_line: sheet.table.title_above? })
    };
    sheets.iter().enumerate().filter_map(warning).chain(sheets.iter().filter_map(title)).collect()
}
