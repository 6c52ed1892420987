//! Rows of another format, rewritten as JSON Lines in a temporary file.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::population::places::Places;
use crate::population::source::Store;
use crate::text::{IoContext, Result};

pub struct Spool {
    file: BufWriter<File>,
    pub bytes: u64,
}

/// A finished spool, and what is kept of the source that it was made from.
pub struct Converted {
    pub store: Store,
    pub digest: blake3::Hash,
    pub places: Places,
    pub columns: Vec<String>,
    /// The header's line, where rows above it were taken for a title.
    pub title_above: Option<u64>,
}

impl Spool {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().cannot("write in", std::env::temp_dir())?;
        Ok(Self { file: BufWriter::with_capacity(1 << 18, file), bytes: 0 })
    }

    pub fn write(&mut self, lines: &[u8]) -> Result<()> {
        self.bytes += lines.len() as u64;
        self.file.write_all(lines).or_else(|cause| Err(cause).cannot("write in", std::env::temp_dir()))
    }

    pub fn finish(self) -> Result<Store> {
        let file = self.file.into_inner().map_err(|error| error.into_error());
        Ok(Store::temporary(file.cannot("write in", std::env::temp_dir())?))
    }
}
