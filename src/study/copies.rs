//! The conflicted copies that a sync tool leaves beside a file, and logs that are read with theirs.
//!
//! Each tool names its copies in its own way, so they are known by what they hold.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::disk::Lock;
use super::ids::EntryId;
use super::journal::{End, Entry, Journal, first_line};
use crate::text::{IoContext, Result};

/// The files in a folder that may be journals or copies of them, in order of name.
pub(super) fn journals_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.cannot("read", folder)?;
    // A file that is still being written or fetched is hidden.
    paths.retain(|path| !name(path).starts_with('.') && name(path).contains(".jsonl") && path.is_file());
    paths.sort();
    Ok(paths)
}

fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The lines of a file and of its copies, each once. Their order means nothing.
pub(super) struct MergedLog<E> {
    /// Each with the digest of its line.
    pub entries: Vec<(EntryId, E)>,
    /// How many of the entries are in the file itself.
    own: usize,
    path: PathBuf,
    end: End,
}

impl<E: Entry> MergedLog<E> {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_where(path, |_| true)
    }

    /// For a folder of such logs, where an entry in another file counts only if it `belongs`.
    pub fn read_where(path: &Path, belongs: impl Fn(&E) -> bool) -> Result<Self> {
        let main = Journal::<E>::read(path)?;
        let end = main.end.clone();
        let mut seen = HashSet::default();
        let mut entries: Vec<_> = identified(main).filter(|(id, _)| seen.insert(*id)).collect();
        let own = entries.len();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        for other in journals_in(path.parent().unwrap_or(path))? {
            let is_copy = name(&other) != name(path)
                && name(&other).contains(&*stem)
                && serde_json::from_slice::<E>(&first_line(&other)?).is_ok();
            if is_copy {
                let lines = identified(Journal::<E>::read(&other)?);
                entries.extend(lines.filter(|(id, entry)| belongs(entry) && seen.insert(*id)));
            }
        }
        Ok(Self { entries, own, path: path.to_owned(), end })
    }

    /// Appends to the file, after whatever only its copies held. `lock` was taken before the reading.
    pub fn append(self, lock: Lock, new: impl IntoIterator<Item = E>) -> Result<()> {
        // Git keeps no empty folder.
        let folder = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder).cannot("create", folder)?;
        let from_copies = self.entries.into_iter().skip(self.own).map(|(_, entry)| entry);
        self.end.writer(lock)?.append(from_copies.chain(new))
    }
}

fn identified<E>(journal: Journal<E>) -> impl Iterator<Item = (EntryId, E)> {
    let Journal { bytes, lines, .. } = journal;
    lines.into_iter().map(move |line| (EntryId::of_content(bytes[line.span].trim_ascii()), line.entry))
}
