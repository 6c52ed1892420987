//! One Parquet file.

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use rayon::prelude::*;

use super::column::{LeafReader, LeafValues};
use super::nesting::RowShape;
use super::scalar::write;
use crate::population::needed::Needed;
use crate::population::source::{Seekable, Store};

/// The JSON that one batch of rows should come to, so that it stays in the processor's cache.
const BATCH_BYTES: usize = 1 << 17;
const MOST_BATCH_ROWS: usize = 1 << 13;

#[derive(Clone)]
pub struct Shard {
    pub name: PathBuf,
    /// Its path within a folder of shards; empty for a file that stands alone.
    pub inner_name: String,
    pub bytes: ShardBytes,
    pub columns: Vec<String>,
    pub rows: u64,
    /// The members that folders such as `lang=en` add to each row, each after a comma.
    partition: Vec<u8>,
}

#[derive(Clone)]
pub struct ShardBytes {
    pub store: Store,
    pub size: u64,
}

impl Length for ShardBytes {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for ShardBytes {
    type T = BufReader<Box<dyn Seekable>>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut file = self.store.open()?;
        file.seek(SeekFrom::Start(start))?;
        Ok(BufReader::with_capacity(1 << 10, file))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.size {
            return Err(ParquetError::EOF("a page lies beyond the end of the file".to_owned()));
        }
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Shard {
    pub fn open(name: PathBuf, inner_name: String, store: Store) -> Result<Self> {
        let bytes = ShardBytes { size: store.size()?, store };
        let file = SerializedFileReader::new(bytes.clone())?;
        let schema = file.metadata().file_metadata().schema();
        let mut columns: Vec<String> =
            schema.get_fields().iter().map(|field| field.name().to_owned()).collect();
        let mut partition = Vec::new();
        for (column, value) in inner_name.rsplit('/').skip(1).filter_map(|folder| folder.split_once('=')) {
            if !columns.iter().any(|known| known == column) {
                columns.push(column.to_owned());
                partition.push(b',');
                write(column, &mut partition);
                partition.push(b':');
                write(&partition_value(value), &mut partition);
            }
        }
        let rows = (0..file.num_row_groups())
            .map(|group| group_rows(&file, group) as u64)
            .fold(0, u64::saturating_add);
        Ok(Self { name, inner_name, bytes, columns, rows, partition })
    }

    pub fn batches(&self, needed: &Needed) -> Result<Batches> {
        let file = SerializedFileReader::new(self.bytes.clone())?;
        let shape = RowShape::new(file.metadata().file_metadata().schema(), needed);
        let partition = self.partition.clone();
        Ok(Batches { file, shape, partition, readers: Vec::new(), next_group: 0, left_in_group: 0, size: 1 })
    }

    /// These `rows`, which ascend from 0, as JSON Lines. Pages that hold none of them are passed over.
    pub fn fetch(&self, mut rows: &[u64], needed: &Needed) -> Result<Vec<u8>> {
        let file = SerializedFileReader::new(self.bytes.clone())?;
        let shape = RowShape::new(file.metadata().file_metadata().schema(), needed);
        let mut groups = Vec::new();
        let mut start = 0;
        for group in 0..file.num_row_groups() {
            let end = start + group_rows(&file, group) as u64;
            let inside = rows.split_off(..rows.partition_point(|&row| row < end)).unwrap_or_default();
            groups.extend((!inside.is_empty()).then_some((group, start, inside)));
            start = end;
        }
        let fetch_group = |(group, start, rows): (usize, u64, &[u64])| {
            let group = file.get_row_group(group)?;
            let fetch_leaf = |&leaf: &usize| {
                let mut reader = LeafReader::new(&*group, leaf)?;
                let mut values = LeafValues::default();
                let mut at = start;
                for run in rows.chunk_by(|a, b| a + 1 == *b) {
                    reader.read((run[0] - at) as usize, run.len(), &mut values)?;
                    at = run[0] + run.len() as u64;
                }
                Ok(values)
            };
            let mut leaves = shape.leaves.par_iter().map(fetch_leaf).collect::<Result<Vec<_>>>()?;
            let mut lines = Vec::new();
            rows.iter().try_for_each(|_| shape.write_row(&mut leaves, &self.partition, &mut lines))?;
            Ok(lines)
        };
        Ok(groups.into_par_iter().map(fetch_group).collect::<Result<Vec<_>>>()?.concat())
    }
}

fn group_rows(file: &SerializedFileReader<ShardBytes>, group: usize) -> usize {
    file.metadata().row_group(group).num_rows().try_into().unwrap_or(0)
}

/// A folder's name holds the value in percent-encoding, or Hive's word for null.
fn partition_value(encoded: &str) -> Option<String> {
    let text = urlencoding::decode_binary(encoded.as_bytes());
    (encoded != "__HIVE_DEFAULT_PARTITION__").then(|| String::from_utf8_lossy(&text).into_owned())
}

/// A shard's rows in order, some at a time.
pub struct Batches {
    file: SerializedFileReader<ShardBytes>,
    shape: RowShape,
    partition: Vec<u8>,
    readers: Vec<LeafReader>,
    next_group: usize,
    left_in_group: usize,
    /// The rows in the next batch.
    size: usize,
}

impl Batches {
    /// Adds rows to `lines`, and returns how many: none at the end of the file.
    pub fn next(&mut self, lines: &mut Vec<u8>) -> Result<usize> {
        while self.left_in_group == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(0);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.readers = self
                .shape
                .leaves
                .iter()
                .map(|&leaf| LeafReader::new(&*group, leaf))
                .collect::<Result<_>>()?;
            self.left_in_group = group_rows(&self.file, self.next_group);
            self.next_group += 1;
        }
        let rows = self.size.min(self.left_in_group);
        let read = |reader: &mut LeafReader| {
            let mut values = LeafValues::default();
            reader.read(0, rows, &mut values).map(|()| values)
        };
        let mut leaves = self.readers.iter_mut().map(read).collect::<Result<Vec<_>>>()?;
        let row_bytes = leaves.iter().map(LeafValues::bytes).sum::<usize>() / rows + 1;
        self.size = (BATCH_BYTES / row_bytes).clamp(1, MOST_BATCH_ROWS.min(self.size * 4));
        self.left_in_group -= rows;
        (0..rows).try_for_each(|_| self.shape.write_row(&mut leaves, &self.partition, lines))?;
        Ok(rows)
    }
}
