//! Arguments that several commands take.

use std::path::PathBuf;

use crate::study::{CoderName, OnConflict, Study};
use crate::text::{Error, Result};

#[derive(Debug, clap::Args)]
pub struct StudyArg {
    /// The study's folder
    #[arg(value_name = "STUDY", default_value = ".")]
    pub folder: PathBuf,
}

impl StudyArg {
    pub fn open(&self) -> Result<Study> {
        Study::open(&self.folder)
    }
}

/// For clap, which puts `error:` before a parser's message itself.
pub fn name(text: &str) -> Result<CoderName, String> {
    text.parse().map_err(|error: Error| error.brief())
}

/// Reads `--replace`.
pub fn on_conflict(replace: bool) -> OnConflict {
    if replace { OnConflict::Replace } else { OnConflict::Refuse }
}

/// A size such as `50000`, `50k` or `2M`.
pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let lower = text.trim().to_lowercase();
    let digits = lower.trim_end_matches(char::is_alphabetic);
    let unit = match lower[digits.len()..].trim_end_matches('b') {
        "" => Some(1),
        "k" => Some(1_000),
        "m" => Some(1_000_000),
        _ => None,
    };
    let size = unit.and_then(|unit| digits.trim().parse::<usize>().ok()?.checked_mul(unit));
    size.filter(|&size| size > 0).ok_or("a size is a number of bytes, such as 50000, 50k or 2M")
}

/// `[STUDY] FILE`, which clap cannot express when options stand between the two.
pub fn study_and_file(paths: Vec<PathBuf>) -> Result<(PathBuf, PathBuf)> {
    match &paths[..] {
        [file] if !file.join("study.json").exists() || Study::open(".".as_ref()).is_ok() => {
            Ok((".".into(), file.clone()))
        }
        [study, file] => Ok((study.clone(), file.clone())),
        _ => Err(Error::usage("name the study, and then one file")),
    }
}
