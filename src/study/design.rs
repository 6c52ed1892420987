//! How the cards were selected, and what the estimators need to know of the population.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Recipe, RowId};
use crate::model::{FrameSize, Totals};
use crate::text::{FieldList, FieldPath};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Design {
    /// `None` for an import with no stated design, which describes its cards only.
    pub method: Option<Method>,
    /// Seeds the draw, the labels and the seats.
    pub seed: u64,
    pub weight: Option<FieldPath>,
    /// The field, or fields, whose values divide the population into `strata`.
    pub strata_field: Option<FieldList>,
    /// One stratum with an empty name where there is no such field.
    pub strata: Vec<Stratum>,
    /// The mean weight of the frame, against which `Totals` sorts rows into heavy and slight.
    pub mean_weight: Option<f64>,
    /// Totals by field, then by value, then by stratum. An absent field has the empty value.
    pub groups: BTreeMap<String, BTreeMap<String, BTreeMap<String, Totals>>>,
    pub rules: Vec<Rule>,
    /// The `--where` conditions that define the population.
    pub filters: Vec<String>,
    /// Rows of the population that were removed before the draw. No other total counts them.
    pub excluded: Vec<Excluded>,
    /// Our own walk went through the rows in order of the first rule's class.
    pub sorted_by_rule: bool,
    /// Ids are only positions or card labels, and mean nothing in another study unless it has this
    /// population's digest.
    pub ids_are_row_numbers: bool,
    /// The file may have a decimal comma and did not show it, so `1.234` in the key is ambiguous.
    pub decimal_in_doubt: bool,
    /// The files that were read.
    pub sources: Vec<String>,
    /// The digest of the population's bytes; `None` for an import.
    pub digest: Option<String>,
    /// What it takes to replay the draw; `None` for an import.
    pub recipe: Option<Recipe>,
}

impl Design {
    pub fn hits(&self) -> u64 {
        self.strata.iter().map(|stratum| stratum.hits).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Chance in proportion to weight
    Pps,
    /// Equal chances within a stratum
    Equal,
    /// Every row
    Census,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stratum {
    pub name: String,
    pub hits: u64,
    /// Every row was taken once, whatever the method.
    pub take_all: bool,
    pub size: FrameSize,
}

/// A hidden rater for one question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub question: String,
    pub field: FieldPath,
    /// It was attached to a study that had already been drawn.
    pub added_afterwards: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excluded {
    pub id: RowId,
    pub weight: Option<f64>,
}
