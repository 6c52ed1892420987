//! Parquet, as one file or a folder of shards. Its rows stream past as JSON Lines that hold only
//! the needed columns, so that they mean exactly what they would in JSON.

mod column;
mod nesting;
mod scalar;
mod shard;

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use parquet::errors::ParquetError;

use super::folder::name_within;
use crate::population::needed::Needed;
use crate::population::options::InputFormat;
use crate::population::places::Places;
use crate::population::source::{ByteStream, RunningDigest, Store};
use crate::text::{Error, Place, Result};
use shard::{Batches, Shard};

/// The mark that a file starts with, and the first byte of what follows it. A table's header could
/// start with the mark alone.
pub fn starts_a_file(head: &[u8]) -> bool {
    matches!(head, [b'P', b'A', b'R', b'1', ..0x20, ..] if !head[4].is_ascii_whitespace())
}

#[derive(Clone)]
pub struct Shards(Vec<Shard>);

fn damaged(name: &Path, cause: ParquetError) -> Error {
    Error::new(format!("this is not a readable Parquet file: {cause}")).at(Place::file(name))
}

impl Shards {
    pub fn one(name: &Path, store: Store) -> Result<Self> {
        Ok(Self(vec![Shard::open(name.into(), String::new(), store).map_err(|cause| damaged(name, cause))?]))
    }

    /// The Parquet files among a folder's `files`, if it has any. Writers keep their own records
    /// under names that start with `_`.
    pub fn in_folder(folder: &Path, files: &[PathBuf]) -> Result<Option<Self>> {
        let mut shards = Vec::new();
        for file in files.iter().filter(|file| InputFormat::by_name(file) == Some(InputFormat::Parquet)) {
            let inner_name = name_within(folder, file);
            if !inner_name.split('/').any(|part| part.starts_with('_') && !part.contains('=')) {
                let shard = Shard::open(file.clone(), inner_name, Store::File(file.clone()));
                shards.push(shard.map_err(|cause| damaged(file, cause))?);
            }
        }
        Ok((!shards.is_empty()).then_some(Self(shards)))
    }

    pub fn columns(&self) -> Vec<String> {
        self.0.iter().flat_map(|shard| &shard.columns).collect::<IndexSet<_>>().into_iter().cloned().collect()
    }

    /// Each shard, with the number of rows before its first.
    fn with_offsets(&self) -> impl Iterator<Item = (u64, &Shard)> {
        self.0.iter().scan(0, |before, shard| {
            Some((std::mem::replace(before, shard.rows.saturating_add(*before)), shard))
        })
    }

    pub fn places(&self) -> Places {
        Places::Shards(
            self.with_offsets().map(|(before, shard)| (before, Place::file(&shard.name))).collect(),
        )
    }

    pub fn size(&self) -> u64 {
        self.0.iter().map(|shard| shard.inner_name.len() as u64 + shard.bytes.size).sum()
    }

    /// The digest of each shard's name within the folder and its bytes. One file's is its own.
    pub fn digest(&self) -> io::Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        for shard in &self.0 {
            hasher.update(shard.inner_name.as_bytes()).update_reader(shard.bytes.store.open()?)?;
        }
        Ok(hasher.finalize())
    }

    /// The rows as JSON Lines.
    pub fn stream(&self, needed: &Needed, tally: Option<&RunningDigest>) -> ByteStream {
        Box::new(RowStream {
            shards: self.0.clone().into_iter(),
            needed: needed.clone(),
            tally: tally.cloned(),
            current: None,
            lines: Cursor::default(),
        })
    }

    /// Each of these `rows`, which ascend from 0, as JSON.
    pub fn fetch(&self, mut rows: &[u64], needed: &Needed) -> Result<Vec<Vec<u8>>> {
        let mut fetched = Vec::new();
        for (before, shard) in self.with_offsets() {
            let inside =
                rows.split_off(..rows.partition_point(|&row| row < before + shard.rows)).unwrap_or_default();
            if !inside.is_empty() {
                let inside: Vec<u64> = inside.iter().map(|row| row - before).collect();
                let lines = shard.fetch(&inside, needed).map_err(|cause| damaged(&shard.name, cause))?;
                fetched.extend(lines.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec));
            }
        }
        Ok(fetched)
    }
}

struct RowStream {
    shards: std::vec::IntoIter<Shard>,
    needed: Needed,
    tally: Option<RunningDigest>,
    current: Option<OpenShard>,
    lines: Cursor<Vec<u8>>,
}

struct OpenShard {
    shard: Shard,
    batches: Batches,
    rows_read: u64,
    /// The file's bytes, which go to the tally in step with its rows.
    untallied: io::Take<ByteStream>,
}

impl RowStream {
    /// False at the end of the last shard.
    fn refill(&mut self) -> io::Result<bool> {
        let unreadable = |shard: &Shard, cause| {
            io::Error::other(format!("{} {cause}", shard.inner_name).trim_start().to_owned())
        };
        let open = match &mut self.current {
            Some(open) => open,
            None => {
                let Some(shard) = self.shards.next() else { return Ok(false) };
                let batches = shard.batches(&self.needed).map_err(|cause| unreadable(&shard, cause))?;
                let bytes = Cursor::new(shard.inner_name.clone()).chain(shard.bytes.store.open()?);
                let size = shard.inner_name.len() as u64 + shard.bytes.size;
                let untallied = (Box::new(bytes) as ByteStream).take(size);
                self.current.insert(OpenShard { shard, batches, rows_read: 0, untallied })
            }
        };
        self.lines.set_position(0);
        self.lines.get_mut().clear();
        let rows =
            open.batches.next(self.lines.get_mut()).map_err(|cause| unreadable(&open.shard, cause))? as u64;
        if let Some(tally) = &self.tally {
            let rows_left = open.shard.rows - open.rows_read;
            let bytes_left = open.untallied.limit();
            let share = if rows == rows_left { bytes_left } else { bytes_left / rows_left * rows };
            tally.read_all(open.untallied.by_ref().take(share))?;
        }
        open.rows_read += rows;
        if rows == 0 {
            self.current = None;
        }
        Ok(true)
    }
}

impl Read for RowStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.lines.read(buffer)?;
            if count > 0 || buffer.is_empty() || !self.refill()? {
                return Ok(count);
            }
        }
    }
}
