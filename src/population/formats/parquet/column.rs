//! One leaf column of a row group: its values as JSON, and the levels that say where each belongs.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;

use super::scalar::{Meaning, write};

/// So many calls on end that give nothing are the end of the column.
const MOST_EMPTY_PAGES: usize = 64;

pub struct LeafReader {
    reader: ColumnReader,
    meaning: Meaning,
}

/// Some rows of one leaf, which are taken out in order.
#[derive(Default)]
pub struct LeafValues {
    /// For each entry, how much of its path is present, and at which depth it starts a new item.
    /// Both are empty where the schema leaves no choice.
    definition: Vec<i16>,
    repetition: Vec<i16>,
    /// The entries that are present, as JSON, and where each ends.
    json: Vec<u8>,
    ends: Vec<usize>,
    next_entry: usize,
    next_value: usize,
}

impl LeafValues {
    pub fn definition(&self) -> i16 {
        self.definition.get(self.next_entry).copied().unwrap_or(0)
    }

    pub fn repetition(&self) -> i16 {
        self.repetition.get(self.next_entry).copied().unwrap_or(0)
    }

    pub fn skip_entry(&mut self) {
        self.next_entry += 1;
    }

    pub fn take(&mut self) -> Result<&[u8]> {
        let start = self.next_value.checked_sub(1).map_or(0, |last| self.ends[last]);
        let end = *self.ends.get(self.next_value).ok_or_else(too_short)?;
        self.next_entry += 1;
        self.next_value += 1;
        Ok(&self.json[start..end])
    }

    pub fn bytes(&self) -> usize {
        self.json.len()
    }

    fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        skipped: usize,
        rows: usize,
        write: impl Fn(&T::T, &mut Vec<u8>),
    ) -> Result<()> {
        let mut values = Vec::with_capacity(rows);
        if reader.skip_records(skipped)? < skipped {
            return Err(too_short());
        }
        // The crate stops at a page with no values, as at the end, and pyarrow writes such pages.
        let first_entry = self.repetition.len();
        let mut read = 0;
        let mut idle_calls = 0;
        while read < rows && idle_calls < MOST_EMPTY_PAGES {
            let (records, _, entries) = reader.read_records(
                rows - read,
                Some(&mut self.definition),
                Some(&mut self.repetition),
                &mut values,
            )?;
            read += records;
            idle_calls = if entries == 0 { idle_calls + 1 } else { 0 };
        }
        // After such a page at the very end, it also fails to count the last list.
        if read < rows && self.repetition[first_entry..].iter().filter(|&&level| level == 0).count() < rows {
            return Err(too_short());
        }
        for value in &values {
            write(value, &mut self.json);
            self.ends.push(self.json.len());
        }
        Ok(())
    }
}

fn too_short() -> ParquetError {
    ParquetError::General("a column has fewer values than its rows need".to_owned())
}

impl LeafReader {
    pub fn new(group: &dyn RowGroupReader, leaf: usize) -> Result<Self> {
        let meaning = Meaning::of(&group.metadata().schema_descr().column(leaf));
        Ok(Self { reader: group.get_column_reader(leaf)?, meaning })
    }

    /// Passes over `skipped` rows, and adds the next `rows` to `values`.
    pub fn read(&mut self, skipped: usize, rows: usize, values: &mut LeafValues) -> Result<()> {
        use ColumnReader::*;
        let meaning = self.meaning;
        match &mut self.reader {
            BoolColumnReader(reader) => values.read(reader, skipped, rows, write),
            FloatColumnReader(reader) => values.read(reader, skipped, rows, write),
            DoubleColumnReader(reader) => values.read(reader, skipped, rows, write),
            Int32ColumnReader(reader) => values.read(reader, skipped, rows, |&number, out| {
                meaning.write_integer(number.into(), number.cast_unsigned().into(), out);
            }),
            Int64ColumnReader(reader) => values.read(reader, skipped, rows, |&number, out| {
                meaning.write_integer(number.into(), number.cast_unsigned(), out);
            }),
            Int96ColumnReader(reader) => values.read(reader, skipped, rows, |time, out| {
                Meaning::UtcTimestamp(1_000).write_integer(time.to_micros().into(), 0, out);
            }),
            ByteArrayColumnReader(reader) => {
                values.read(reader, skipped, rows, |bytes, out| meaning.write_bytes(bytes.data(), out))
            }
            FixedLenByteArrayColumnReader(reader) => {
                values.read(reader, skipped, rows, |bytes, out| meaning.write_bytes(bytes.data(), out))
            }
        }
    }
}
