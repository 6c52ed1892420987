//! Writes a result to a file of the user's choosing, and never over anything that a study needs.

use std::path::{Path, PathBuf};

use crate::study::{Study, is_study_journal, write_whole};
use crate::text::{Error, IoContext, Result};

/// Writes `text`, which was made from `studies`, to `path` in one step.
pub fn save<'a>(path: &Path, text: &str, studies: impl IntoIterator<Item = &'a Study>) -> Result<()> {
    // A device or pipe, such as /dev/stdout, is written to and not replaced.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, text).cannot("write", path);
    }
    let real = real_path(path).cannot("write", path)?;
    let refuse =
        |what: String| Err(Error::new(format!("{} {what}", path.display())).hint("choose another name"));
    if Study::owner_of(&real).is_some() || is_study_journal(&real) {
        return refuse("would be one of a study's own files".to_owned());
    }
    for study in studies {
        // An input may be a folder of files.
        let holds_it = |input: &PathBuf| input.canonicalize().is_ok_and(|input| real.starts_with(input));
        if real.exists() && study.inputs()?.iter().any(holds_it) {
            return refuse(format!("is a file that the study {} was made from", study.argument()));
        }
    }
    write_whole(&real, text.as_bytes())
}

/// The path with its links followed, whether or not the file exists yet.
fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    path.canonicalize().or_else(|_| {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        Ok(folder.join(path.file_name().unwrap_or_default()))
    })
}
