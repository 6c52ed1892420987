//! Append-only files of JSON lines: coders' and reviewers' journals, and the logs.
//!
//! Entries are appended in groups. A group counts only once its last line is whole, so a crash
//! leaves all of a group or none.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk::{self, Lock};
use crate::text::{Error, IoContext, Place, Result};

pub(super) trait Entry: Serialize + DeserializeOwned + Send {
    /// Whether more lines of its group follow.
    fn continues(&self) -> bool {
        false
    }
}

pub(super) struct Line<E> {
    pub entry: E,
    pub number: usize,
    /// Where it lies in the file, with its line feed.
    pub span: Range<usize>,
}

/// One file, as it was read.
pub(super) struct Journal<E> {
    pub bytes: Vec<u8>,
    pub lines: Vec<Line<E>>,
    pub end: End,
}

/// How a file ends, which is all that its next writer needs to know.
#[derive(Clone, Debug)]
pub(super) struct End {
    path: PathBuf,
    /// The length of the whole groups, and the number of their last line.
    len: usize,
    last_line: usize,
    /// An editor may have dropped the last line feed.
    is_unterminated: bool,
    /// What follows the last whole group.
    rest: Vec<u8>,
}

/// Git puts these between two copies' lines where it has not been told to keep both.
fn is_conflict_marker(line: &[u8]) -> bool {
    [b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>"].iter().any(|marker| line.starts_with(*marker))
}

/// A journal's first entry, unparsed. Nothing after it is read.
pub(super) fn first_line(path: &Path) -> Result<Vec<u8>> {
    let mut lines = BufReader::new(File::open(path).cannot("read", path)?).split(b'\n');
    let first = lines.find(|line| !line.as_ref().is_ok_and(|line| is_conflict_marker(line)));
    Ok(first.transpose().cannot("read", path)?.unwrap_or_default())
}

impl<E: Entry> Journal<E> {
    /// Reads a journal. One that does not exist is empty.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes.cannot("read", path)?,
        };
        let mut lines = Vec::<Line<E>>::new();
        for (index, (parsed, span)) in disk::parse_lines(&bytes, &Place::file(path)).into_iter().enumerate() {
            let line = &bytes[span.clone()];
            match parsed {
                Ok(entry) => lines.push(Line { entry, number: index + 1, span }),
                Err(_) if is_conflict_marker(line) || line.trim_ascii().is_empty() => {}
                Err(error) if line.ends_with(b"\n") => return Err(error),
                Err(_) => {}
            }
        }
        while lines.pop_if(|line| line.entry.continues()).is_some() {}
        let len = lines.last().map_or(0, |line| line.span.end);
        let end = End {
            path: path.to_owned(),
            len,
            last_line: lines.last().map_or(0, |line| line.number),
            is_unterminated: bytes[..len].last().is_some_and(|&byte| byte != b'\n'),
            rest: bytes[len..].to_vec(),
        };
        Ok(Self { bytes, lines, end })
    }
}

impl End {
    /// Where a write was cut short, if one was.
    pub fn torn(&self) -> Option<Place> {
        let rest = self.rest.trim_ascii();
        let is_torn = !rest.is_empty() && !is_conflict_marker(rest);
        is_torn.then(|| Place::file(&self.path).line(self.last_line as u64 + 1))
    }

    /// Opens the journal for appending. Torn bytes move to a `.torn` file beside it.
    pub fn writer(&self, lock: Lock) -> Result<Writer> {
        if self.torn().is_some() {
            let aside = self.path.with_extension("torn");
            let mut file = File::options().create(true).append(true).open(&aside).cannot("write", &aside)?;
            let saved = file.write_all(&[self.rest.trim_ascii(), b"\n"].concat());
            saved.and_then(|()| disk::sync(&file)).cannot("write", &aside)?;
        }
        let has_rest = !self.rest.is_empty();
        let mut writer = Writer { path: self.path.clone(), len: self.len as u64, has_rest, _lock: lock };
        if has_rest || self.is_unterminated {
            writer.write(if self.is_unterminated { b"\n" } else { b"" })?;
        }
        Ok(writer)
    }
}

/// The only writer of one journal.
#[derive(Debug)]
pub(super) struct Writer {
    path: PathBuf,
    /// The length of the whole groups.
    len: u64,
    /// A write that failed may have left bytes past `len`.
    has_rest: bool,
    _lock: Lock,
}

impl Writer {
    /// Appends one group, and returns once it is on the disk.
    pub fn append<E: Entry>(&mut self, group: impl IntoIterator<Item = E>) -> Result<()> {
        let bytes = disk::lines(group);
        if bytes.is_empty() { Ok(()) } else { self.write(&bytes) }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        // Git or a synced folder can replace the file, and writes to the old one would be lost.
        // So it is opened by name each time. Appending overwrites nothing, even where locks do not work.
        let open = File::options().append(true).create(self.len == 0).open(&self.path);
        let mut file = open.cannot("write", &self.path)?;
        let found = file.metadata().cannot("write", &self.path)?.len();
        if found < self.len || (found > self.len && !self.has_rest) {
            let error = Error::new(format!("another program has changed {}", self.path.display()));
            return Err(error.hint("quit and start again, to go on from the file as it now is"));
        }
        let mut append = || {
            if found > self.len {
                self.cut_rest()?;
            }
            file.write_all(bytes)?;
            disk::sync(&file)
        };
        if let Err(cause) = append() {
            // If this fails too, the next write or reader finds the torn bytes.
            self.has_rest = self.cut_rest().is_err();
            return Err(cause).cannot("write", &self.path);
        }
        if self.len == 0 {
            disk::sync_folder(disk::parent(&self.path));
        }
        self.len += bytes.len() as u64;
        self.has_rest = false;
        Ok(())
    }

    fn cut_rest(&self) -> io::Result<()> {
        File::options().write(true).open(&self.path)?.set_len(self.len)
    }
}
