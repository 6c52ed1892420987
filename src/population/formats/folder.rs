//! A folder of text files, one row each.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::json;
use super::spool::{Converted, Spool};
use crate::population::fault::LONGEST_ROW;
use crate::population::options::ReadOptions;
use crate::population::places::Places;
use crate::population::source::{Source, read_text_up_to};
use crate::text::{Error, Object, Place, Result};

/// Rewrites the `files` as JSON Lines. A file's `id` is its path in the folder without its extension.
pub fn convert(folder: &Path, files: &[PathBuf], options: &ReadOptions) -> Result<Converted> {
    let mut spool = Spool::new()?;
    let mut digest = blake3::Hasher::new();
    let columns = ["id", "text"].map(String::from);
    for file in files {
        let id = name_within(folder, &file.with_extension(""));
        let text = read_text_up_to(&Source::path(file), options, LONGEST_ROW)?;
        let line = json::line(&Object::from_iter(columns.clone().into_iter().zip([id.into(), text.into()])));
        digest.update(line.as_bytes());
        spool.write(line.as_bytes())?;
    }
    Ok(Converted {
        store: spool.finish()?,
        digest: digest.finalize(),
        places: Places::Files(files.iter().map(Place::file).collect()),
        columns: columns.into(),
        title_above: None,
    })
}

/// A file's path from the folder, with forward slashes on every system.
pub fn name_within(folder: &Path, file: &Path) -> String {
    let inside = file.strip_prefix(folder).unwrap_or(file);
    inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The files at any depth that are not hidden, in order of name.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(shown) {
        let entry =
            entry.map_err(|cause| Error::new(format!("cannot read {}: {cause}", folder.display())))?;
        if entry.path().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
