//! The syntax of each kind of file.

mod block;
pub mod delimited;
pub mod dialect;
pub mod document;
pub mod folder;
pub mod header;
pub mod json;
pub mod parquet;
pub mod skim;
pub mod spool;
pub mod workbook;
