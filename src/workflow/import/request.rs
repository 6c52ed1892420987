//! What an import is asked to do.

use std::path::PathBuf;

use super::sheets::CodesFile;
use crate::codebook::Kind;
use crate::population::ReadOptions;
use crate::study::{CoderName, Method};
use crate::text::{FieldList, FieldPath};
use crate::workflow::arguments::ForStratum;
use crate::workflow::values::Alias;

pub(super) const FAILED: &str = "nothing was imported";

#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    pub inputs: Vec<CodesFile>,
    pub out: PathBuf,
    pub options: ReadOptions,
    pub codebook: Option<PathBuf>,
    pub coders: Vec<CoderName>,
    /// Each question's id, and its name in the files.
    pub questions: Vec<(String, String)>,
    /// The types of questions, where there is no codebook.
    pub types: Vec<(String, Kind)>,
    pub columns: Option<String>,
    pub coder_field: Option<FieldPath>,
    pub id: Vec<FieldPath>,
    pub show: Vec<FieldPath>,
    pub filters: Vec<String>,
    pub method: Option<Method>,
    pub weight: Option<FieldPath>,
    pub hits: Option<FieldPath>,
    pub strata: Option<FieldList>,
    pub population_sizes: Vec<ForStratum<u64>>,
    pub population_weights: Vec<ForStratum<f64>>,
    pub rules: Vec<(String, FieldPath)>,
    pub aliases: Vec<Alias>,
    pub model: Option<String>,
    pub seed: u64,
}

impl ImportRequest {
    /// The fields that say something of a card itself, whoever coded it.
    pub(super) fn fact_fields(&self) -> impl Iterator<Item = &FieldPath> {
        let single = [&self.weight, &self.hits]
            .into_iter()
            .flatten()
            .chain(self.strata.iter().flat_map(FieldList::fields));
        single.chain(&self.show).chain(self.rules.iter().map(|(_, field)| field))
    }
}
