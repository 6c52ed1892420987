//! What an import notices that may mean that answers were missed.

use std::fmt;
use std::path::PathBuf;

use crate::population::title_warning;
use crate::study::{CoderName, RowId};
use crate::text::{counted, some_of};

#[derive(Clone, Debug)]
pub enum ImportWarning {
    NoIds,
    Title {
        file: PathBuf,
        header_line: u64,
    },
    NoQuestions {
        file: PathBuf,
    },
    /// Fields that look like answers.
    UnreadFields {
        file: PathBuf,
        fields: Vec<String>,
    },
    UnlistedCoder(String),
    MissingAnswers {
        coder: CoderName,
        ids: Vec<RowId>,
    },
    /// In place of one warning for each, where there are many such coders.
    ManyMissingAnswers(Vec<CoderName>),
}

fn quoted(names: &[impl fmt::Display]) -> String {
    some_of(names.iter().map(|name| format!("`{name}`")))
}

impl fmt::Display for ImportWarning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoIds => out.write_str("no row has an `id`, so ids are row numbers"),
            Self::Title { file, header_line } => out.write_str(&title_warning(file, *header_line)),
            Self::NoQuestions { file } => {
                write!(out, "{} has no field for any question, so no answer was read from it", file.display())
            }
            Self::UnreadFields { file, fields } => {
                write!(out, "not read as answers from {}: {}", file.display(), quoted(fields))
            }
            Self::UnlistedCoder(name) => {
                write!(out, "the answers of `{name}` are left out, since `--coders` does not list them")
            }
            Self::MissingAnswers { coder, ids } => {
                write!(
                    out,
                    "`{coder}` has no answer for {}, kept as missing: {}",
                    counted(ids.len(), "id"),
                    some_of(ids)
                )
            }
            Self::ManyMissingAnswers(coders) => {
                let count = counted(coders.len(), "coder");
                write!(out, "{count} have no answer for some ids, kept as missing: {}", quoted(coders))
            }
        }
    }
}
