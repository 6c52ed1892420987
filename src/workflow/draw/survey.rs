//! A look at a population before any choice is made.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::Value;

use crate::codebook::Codebook;
use crate::population::{Cell, Number, Population, Progress, ReadOptions, Row, Source, WantedFields};
use crate::stats::cards_for_margin;
use crate::study::{Method, Plan, SampleSize};
use crate::text::{FieldPath, Object, Result};

#[derive(Clone, Debug)]
pub struct Survey {
    pub rows: u64,
    pub fields: Vec<FieldSurvey>,
}

/// What the first rows show of one field.
#[derive(Clone, Debug)]
pub struct FieldSurvey {
    pub path: FieldPath,
    /// A few different values, cut to a line.
    pub examples: Vec<String>,
    /// Every one of the first rows has a number here, so it could be the weight.
    pub is_numeric: bool,
    /// Every one of the first rows has a value of its own, so it could be the id.
    pub is_unique: bool,
}

/// Counts and checks the rows, and lists their fields, with the paths inside objects.
pub fn survey(sources: &[Source], options: &ReadOptions, progress: Progress) -> Result<Survey> {
    let population = Population::open(sources, options, progress)?;
    let head = population.head()?;
    let index = population.scan(&WantedFields::default(), progress, |(), _| Ok(()), |()| Ok(()))?;
    let names: IndexSet<String> =
        head.iter().flat_map(|row| paths(&row.fields)).chain(index.fields.keys().cloned()).collect();
    let field = |name: String| {
        let path = FieldPath::new(name);
        let cells: Vec<Cell> = head.iter().filter_map(|row| Cell::of(&path, &row.fields)).collect();
        let numbers = cells.iter().filter(|cell| Number::is_one(&cell.text)).count();
        let distinct = cells.iter().map(|cell| &cell.text).collect::<IndexSet<_>>().len();
        FieldSurvey {
            examples: examples(&path, &head),
            path,
            is_numeric: numbers == head.len(),
            is_unique: distinct == head.len(),
        }
    };
    Ok(Survey { rows: index.rows().into(), fields: names.into_iter().take(MOST_FIELDS).map(field).collect() })
}

const MOST_FIELDS: usize = 1000;

impl Survey {
    fn has(&self, path: &FieldPath) -> bool {
        self.fields.iter().any(|field| field.path.overlaps(path))
    }

    /// Whether the rows have every field that the codebook shows.
    pub fn suits(&self, codebook: &Codebook) -> bool {
        codebook.sections.iter().all(|section| self.has(&section.field))
    }

    /// Takes out of a plan, made for another file, what these rows cannot give.
    pub fn fit(&self, plan: &mut Plan) {
        plan.id.retain(|field| self.has(field));
        plan.show.retain(|field| self.has(field));
        plan.rules.retain(|(_, field)| self.has(field));
        plan.weight.take_if(|field| !self.has(field));
        plan.strata.take_if(|strata| !strata.fields().iter().all(|field| self.has(field)));
        if let Some(SampleSize::Hits(hits)) = &mut plan.size {
            *hits = (*hits).min(self.rows.max(1));
        }
    }
}

/// The hits that a plan's size comes to in a population of `rows`.
pub fn expected_hits(plan: &Plan, rows: u64) -> u64 {
    match plan.size {
        Some(SampleSize::Hits(hits)) => hits,
        Some(SampleSize::Every(step)) => rows.div_ceil(step.max(1)),
        Some(SampleSize::Margin(points)) => {
            cards_for_margin(points / 100.0, 0.5, (plan.method() == Method::Equal).then_some(rows))
        }
        None => rows,
    }
}

/// `issues-study` for `issues.csv`, or the first numbered name after it that is free.
pub fn vacant_folder(file: &Path) -> PathBuf {
    let stem = file.file_prefix().unwrap_or("new".as_ref()).to_string_lossy();
    let numbered = (2..1000).map(|number| format!("{stem}-study-{number}"));
    let mut names = [format!("{stem}-study")].into_iter().chain(numbered).map(PathBuf::from);
    names.find(|name| !name.exists()).unwrap_or_default()
}

/// The row's fields, each followed by the dotted paths inside it if it is an object.
pub(super) fn paths(fields: &Object) -> Vec<String> {
    let within = |(name, value): (&String, &Value)| {
        let inner = value.as_object().map(paths).unwrap_or_default();
        [name.clone()]
            .into_iter()
            .chain(inner.into_iter().map(|path| format!("{name}.{path}")))
            .collect::<Vec<_>>()
    };
    fields.iter().flat_map(within).collect()
}

pub(super) fn examples(field: &FieldPath, rows: &[Row]) -> Vec<String> {
    let values = rows.iter().filter_map(|row| field.text(&row.fields));
    let lines =
        values.map(|text| text.lines().next().unwrap_or_default().chars().take(80).collect::<String>());
    lines.collect::<IndexSet<_>>().into_iter().take(5).collect()
}
