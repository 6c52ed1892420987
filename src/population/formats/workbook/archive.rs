//! A look inside a zipped workbook before calamine reads it, which holds some parts whole.

use std::fmt::Display;
use std::io::{BufReader, Read};

use memchr::memmem;

use crate::population::fault::LONGEST_ROW;
use crate::population::source::Seekable;
use crate::text::{Error, Result};

pub type Bytes = BufReader<Box<dyn Seekable>>;

/// The most bytes that a workbook may unpack to.
const LARGEST_WORKBOOK: u64 = 1 << 30;

/// The most bytes in a part that is held whole, such as the strings that an xlsx file's cells share.
const LARGEST_HELD_PART: u64 = 400 << 20;

const BLOCK: usize = 1 << 18;

/// The end of the tag that closes a sheet's row, in xlsx and in OpenDocument.
const ROW_END: &[u8] = b"row>";
const MERGE: &[u8] = b"mergeCell";

#[derive(Default)]
pub struct Contents {
    pub is_open_document: bool,
    /// Finding an xlsx sheet's merged cells takes a pass of its own, which most workbooks are spared.
    pub has_merges: bool,
}

pub fn damaged(cause: impl Display) -> Error {
    Error::new(format!("this is not a readable workbook: {cause}"))
}

pub fn too_large(message: impl Into<String>) -> Error {
    Error::new(message).hint("save the sheet as CSV, which has no such limit")
}

/// Unpacks the archive once without keeping it, since the sizes that it declares may be false.
pub fn inspect(file: Bytes) -> Result<Contents> {
    let mut archive = zip::ZipArchive::new(file).map_err(damaged)?;
    let over_limit = || too_large(format!("this workbook unpacks to {} GiB or more", LARGEST_WORKBOOK >> 30));
    if archive.decompressed_size().is_some_and(|declared| declared >= LARGEST_WORKBOOK.into()) {
        return Err(over_limit());
    }
    let mut contents =
        Contents { is_open_document: archive.index_for_name("content.xml").is_some(), has_merges: false };
    let mut unpacked = 0;
    let mut block = Vec::with_capacity(BLOCK + MERGE.len());
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?;
        let mut is_sheet = false;
        let mut since_row = 0;
        block.clear();
        loop {
            // The end of the last block stays, so that no tag is missed where two blocks meet.
            block.drain(..block.len().saturating_sub(MERGE.len()));
            let count = part.by_ref().take(BLOCK as u64).read_to_end(&mut block).map_err(damaged)? as u64;
            if count == 0 {
                break;
            }
            is_sheet |= since_row == 0 && memmem::find(&block, b"worksheet").is_some();
            contents.has_merges |= memmem::find(&block, MERGE).is_some();
            unpacked += count;
            since_row = if memmem::find(&block, ROW_END).is_some() { 1 } else { since_row + count };
            if unpacked >= LARGEST_WORKBOOK {
                return Err(over_limit());
            }
            if is_sheet && since_row > LONGEST_ROW as u64 {
                return Err(Error::new(format!(
                    "this workbook has a row longer than {} MiB",
                    LONGEST_ROW >> 20
                )));
            }
            if since_row > LARGEST_HELD_PART {
                return Err(too_large(format!(
                    "this workbook has more than {} MiB of text",
                    LARGEST_HELD_PART >> 20
                )));
            }
        }
    }
    Ok(contents)
}
