//! Rows from any format. This is the one place that reads users' data files.
//!
//! A [`Source`] is opened as an `Input`: a stream of UTF-8 and the syntax of its rows. What is not
//! text (a workbook, Parquet, a folder, the output of `--jq`) is streamed as JSON Lines. `Chunks`
//! cuts the stream into whole rows. [`read_table`] parses them all, and [`Population::scan`] visits
//! them in parallel, taking only the fields that it is asked for.

mod chunks;
mod conventions;
mod fault;
mod formats;
mod input;
mod join;
mod jq;
mod lines;
mod needed;
mod options;
mod places;
mod record;
mod rows;
mod scan;
mod source;
#[cfg(test)]
mod tests;
mod transcripts;
mod values;

pub use conventions::refuse_doubtful;
pub use formats::header::{doubt_header, title_warning};
pub use formats::json::parse_json;
pub use input::{Container, digest};
pub use join::{Join, JoinedRow, compound_key};
pub use needed::Needed;
pub use options::{DateOrder, Decimal, Edition, InputFormat, ReadOptions};
pub use record::{FieldUse, ScannedRow, Slot, WantedFields};
pub use rows::{Row, Table, read_table};
pub use scan::{FileScan, Index, Population};
pub use source::{Progress, Source, read_text};
pub use transcripts::{RowUnit, StepCounts, Steps, TokenWeights};
pub use values::cell::Cell;
pub use values::filter::Filter;
pub use values::number::{Number, parse_number};
pub use values::order::{SortKey, sorted_rows};
pub use values::placeholder::is_placeholder;

/// Settings for a property test that tries the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
