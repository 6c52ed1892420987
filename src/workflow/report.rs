//! Reports on one study, and comparisons of several.

use std::collections::BTreeSet;
use std::path::Path;

use crate::analysis::{Comparison, Report, Request};
use crate::present::Format;
use crate::study::{Access, Revealed, Study};
use crate::text::{Error, Result};

pub fn report(study: &Study, access: Access, request: &Request) -> Result<Report> {
    Report::new(&study.reveal(access)?, request)
}

/// Each study goes by the name of its folder.
pub fn compare(studies: &[Study], access: Access) -> Result<Comparison> {
    let reveal = |study: &Study| {
        Ok((study.folder().components().as_path().display().to_string(), study.reveal(access)?))
    };
    Comparison::new(&studies.iter().map(reveal).collect::<Result<Vec<_>>>()?)
}

/// The format that a file's name calls for, or `otherwise` where the name has no ending.
pub fn format_of(path: &Path, otherwise: Format) -> Result<Format> {
    if path.extension().is_none() {
        return Ok(otherwise);
    }
    Format::of_path(path).ok_or_else(|| {
        Error::usage(format!("cannot tell a format from the name {}", path.display()))
            .hint("end it in .txt, .md, .json, .csv or .html")
    })
}

/// Something that the shares can be broken down by.
pub enum GroupBy {
    Question(String),
    Field(String),
}

impl GroupBy {
    pub fn all(revealed: &Revealed) -> Vec<Self> {
        let questions = revealed.codebook.questions.iter().filter(|question| question.kind.has_options());
        let fields: BTreeSet<&String> = revealed.key.iter().flat_map(|entry| entry.fields.keys()).collect();
        let questions = questions.map(|question| Self::Question(question.id.clone()));
        questions.chain(fields.into_iter().cloned().map(Self::Field)).collect()
    }

    pub fn request(&self) -> Request {
        let by = match self {
            Self::Question(id) => id.clone(),
            Self::Field(name) => format!("field:{name}"),
        };
        Request { by: vec![by], ..Request::default() }
    }
}
