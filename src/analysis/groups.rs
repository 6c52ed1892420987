//! The cards and the population, divided by a field.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{FrameSize, Grouping, StratumIndex, Totals};
use crate::study::Revealed;
use crate::text::{Error, Result, fold_name, suggest, thousands};

/// More groups than this make no table that anyone could read.
const MOST_GROUPS: usize = 1_000;

/// The name of the group of rows that lack a field.
const NO_VALUE: &str = "(none)";

pub(super) struct FieldGroups {
    pub field: String,
    pub names: Vec<String>,
    pub grouping: Grouping,
    pub are_strata: bool,
}

impl FieldGroups {
    pub fn new(study: &Revealed, name: &str) -> Result<Self> {
        if let Some(strata) =
            Self::of_strata(study).filter(|strata| fold_name(&strata.field) == fold_name(name))
        {
            return Ok(strata);
        }
        let field = known_field(study, name)?;
        let values: Vec<&str> =
            study.key.iter().map(|entry| entry.fields.get(field).map_or("", |text| text.trim())).collect();
        let recorded =
            study.design.groups.iter().find(|(recorded, _)| fold_name(recorded) == fold_name(field));
        let recorded = recorded
            .map(|(_, groups)| groups)
            .filter(|groups| values.iter().all(|value| groups.contains_key(*value)));
        let distinct: BTreeSet<&str> = match recorded {
            Some(groups) => groups.keys().map(String::as_str).collect(),
            None => values.iter().copied().collect(),
        };
        if distinct.len() > MOST_GROUPS {
            let found = thousands(distinct.len());
            let most = thousands(MOST_GROUPS);
            return Err(Error::new(format!(
                "`{field}` has {found} values, and a report holds {most} groups"
            )));
        }
        let mut names: Vec<&str> = distinct.into_iter().collect();
        names.sort_by(|a, b| natural_order(a, b));
        let positions: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let strata = study.design.strata_by_name();
        let in_strata = |by_stratum: &BTreeMap<String, Totals>| {
            by_stratum
                .iter()
                .filter_map(|(name, totals)| Some((*strata.get(name.as_str())?, *totals)))
                .collect()
        };
        let grouping = Grouping {
            of_card: values.iter().map(|value| positions[value]).collect(),
            totals: recorded.map(|groups| names.iter().map(|name| in_strata(&groups[*name])).collect()),
        };
        Ok(Self {
            field: field.to_owned(),
            names: names.into_iter().map(group_name).collect(),
            grouping,
            are_strata: false,
        })
    }

    pub fn of_strata(study: &Revealed) -> Option<Self> {
        let field = study.design.strata_field.as_ref()?.to_string();
        let positions = study.design.strata_by_name();
        let strata = &study.design.strata;
        let totals = strata.iter().enumerate().map(|(at, stratum)| match stratum.size {
            FrameSize::Counted(totals) => Some([(StratumIndex::new(at), totals)].into()),
            FrameSize::Stated { .. } => None,
        });
        let of_card =
            study.key.iter().map(|entry| positions.get(entry.stratum.as_str()).map_or(0, |at| at.index()));
        Some(Self {
            field,
            names: strata.iter().map(|stratum| group_name(&stratum.name)).collect(),
            grouping: Grouping { of_card: of_card.collect(), totals: totals.collect() },
            are_strata: true,
        })
    }

    /// The groups of a field whose totals the draw recorded. A question stands for its rule.
    pub fn recorded(study: &Revealed, name: &str) -> Result<Self> {
        let design = &study.design;
        let is_recorded = |name: &str| design.groups.keys().any(|field| fold_name(field) == fold_name(name));
        let field = match design.rules.iter().find(|rule| fold_name(&rule.question) == fold_name(name)) {
            Some(rule) if !is_recorded(name) => rule.field.as_str(),
            _ => name,
        };
        let groups = is_recorded(field).then(|| Self::new(study, field)).transpose()?;
        groups.filter(|groups| groups.grouping.totals.is_some()).ok_or_else(|| {
            Error::new(format!(
                "cannot calibrate on `{name}`: its totals in the population were not recorded"
            ))
            .hint(suggest(name, design.groups.keys(), "recorded groups"))
            .hint("`draw` records the totals of each rule, and of each `--group FIELD`")
        })
    }
}

pub(super) fn group_name(value: &str) -> String {
    match value {
        "" => NO_VALUE.to_owned(),
        // A value that reads like no value gets quotes, and one more pair if it has them.
        _ if value.trim_matches('"') == NO_VALUE => format!("\"{value}\""),
        _ => value.to_owned(),
    }
}

/// Numbers by size, then words whatever their case, then the empty value.
fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let number =
        |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite()).unwrap_or(f64::INFINITY);
    let words = |text: &str| (text.is_empty(), text.to_lowercase());
    number(a).total_cmp(&number(b)).then_with(|| words(a).cmp(&words(b)))
}

/// The field as the study spells it.
pub(super) fn known_field<'a>(study: &'a Revealed, name: &str) -> Result<&'a str> {
    let in_key = study.key.iter().flat_map(|entry| entry.fields.keys());
    let fields: BTreeSet<&str> = in_key.chain(study.design.groups.keys()).map(String::as_str).collect();
    let found = fields.get(name).or_else(|| fields.iter().find(|field| fold_name(field) == fold_name(name)));
    found.copied().ok_or_else(|| {
        let questions = study.codebook.questions.iter().map(|question| question.id.as_str());
        let error = Error::new(format!("the study has no field or question `{name}`"));
        error.hint(suggest(name, fields.iter().copied().chain(questions), "fields and questions"))
    })
}
