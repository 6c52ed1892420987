//! Opens what is to be reviewed, and records rulings from a file.

use std::path::{Path, PathBuf};

use super::{Filter, Format, Hiding, Listing, items_to_review, read_verdicts};
use crate::population::ReadOptions;
use crate::study::{Access, CoderName, OnConflict, Revealed, Study};
use crate::text::{Error, Result, suggest};

/// Whose journal rulings from a file go in, where no name is given.
const DEFAULT_REVIEWER: &str = "reviewer";

/// Everyone's answers, and their study unless they come from coders' files alone.
pub struct Reviewed {
    pub study: Option<Study>,
    pub revealed: Revealed,
}

impl Reviewed {
    /// `paths` name one study, or two or more sealed journals.
    pub fn open(paths: &[PathBuf], access: Access) -> Result<Self> {
        match paths {
            [folder] if !folder.is_file() => {
                let study = Study::open(folder)?;
                Ok(Self { revealed: study.reveal(access)?, study: Some(study) })
            }
            _ => Ok(Self { study: None, revealed: Revealed::from_coder_files(paths, access)? }),
        }
    }

    /// A filter for one question or stratum, as the user named them.
    pub fn filter(&self, question: Option<&str>, stratum: Option<String>) -> Result<Filter> {
        let strata = || self.revealed.design.strata.iter().map(|stratum| &stratum.name);
        if let Some(wanted) = &stratum
            && strata().all(|name| name != wanted)
        {
            let error = Error::new(format!("there is no stratum `{wanted}`"));
            return Err(error.hint(suggest(wanted, strata(), "strata")));
        }
        let question = question.map(|id| self.revealed.codebook.find(id)).transpose()?;
        Ok(Filter { question, stratum, ..Filter::default() })
    }

    pub fn list(&self, filter: &Filter, hiding: Hiding, format: Format) -> Result<String> {
        let cards = self.study.as_ref().map(Study::cards).transpose()?.unwrap_or_default();
        let items = items_to_review(&self.revealed, filter);
        Ok(Listing { revealed: &self.revealed, cards: &cards, items: &items, hiding }.render(format))
    }

    /// Records all of the file's rulings or none, and returns how many were new.
    pub fn rule_from_file(
        &mut self,
        file: &Path,
        options: &ReadOptions,
        reviewer: Option<CoderName>,
        on_conflict: OnConflict,
    ) -> Result<usize> {
        let study =
            self.study.as_ref().ok_or_else(|| Error::usage("rulings need the study, not its coder files"))?;
        let verdicts = read_verdicts(study, &self.revealed, file, options, on_conflict)?;
        if !verdicts.is_empty() {
            let reviewer = reviewer.map_or_else(|| DEFAULT_REVIEWER.parse(), Ok)?;
            study.ruling_desk(&reviewer)?.rule(&mut self.revealed, &verdicts)?;
        }
        Ok(verdicts.len())
    }
}
