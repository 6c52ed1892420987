//! What calamine does not tell of an .ods file: its merged cells, and its size once its runs of
//! repeated rows and cells are written out.

use std::io::BufReader;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::archive::{Bytes, damaged, too_large};
use crate::text::Result;

/// calamine builds each sheet's whole grid, at about this many bytes a cell besides its text.
const CELL_BYTES: u64 = 120;
const MOST_BYTES: u64 = 800 << 20;

/// One sheet, as far as it has been read.
#[derive(Default)]
struct SheetExtent {
    merges: Vec<Dimensions>,
    /// Where the current row and cell start, and how often each is repeated.
    row: Repeat,
    column: Repeat,
    /// The corner beyond the last filled cell.
    height: u64,
    width: u64,
    text_bytes: u64,
}

#[derive(Clone, Copy, Default)]
struct Repeat {
    start: u64,
    length: u64,
}

impl Repeat {
    fn end(self) -> u64 {
        self.start + self.length
    }

    fn next(self, length: u32) -> Self {
        Self { start: self.end(), length: length.into() }
    }
}

impl SheetExtent {
    fn cell(&mut self, tag: &BytesStart) {
        self.column = self.column.next(count(tag, "table:number-columns-repeated"));
        if has(tag, "office:value-type") || has(tag, "table:formula") {
            self.height = self.row.end();
            self.width = self.width.max(self.column.end());
        }
        let rows = count(tag, "table:number-rows-spanned");
        let columns = count(tag, "table:number-columns-spanned");
        if rows > 1 || columns > 1 {
            let start = (self.row.start as u32, self.column.start as u32);
            let end = (start.0.saturating_add(rows - 1), start.1.saturating_add(columns - 1));
            self.merges.push(Dimensions { start, end });
        }
    }

    fn text(&mut self, length: usize) {
        let copies = self.row.length.saturating_mul(self.column.length);
        self.text_bytes = self.text_bytes.saturating_add(copies.saturating_mul(length as u64));
    }

    fn bytes(&self) -> u64 {
        self.height
            .saturating_mul(self.width)
            .saturating_mul(CELL_BYTES)
            .saturating_add(self.text_bytes.saturating_mul(2))
    }
}

fn has(tag: &BytesStart, attribute: &str) -> bool {
    matches!(tag.try_get_attribute(attribute), Ok(Some(_)))
}

fn count(tag: &BytesStart, attribute: &str) -> u32 {
    let stated = tag.try_get_attribute(attribute).ok().flatten();
    stated.and_then(|attribute| attribute.value.parse().ok()).unwrap_or(1).max(1)
}

/// The merged cells of each sheet. Fails if the sheets are too large to hold.
pub fn merges(file: Bytes) -> Result<Vec<Vec<Dimensions>>> {
    let mut archive = zip::ZipArchive::new(file).map_err(damaged)?;
    let mut xml =
        quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").map_err(damaged)?));
    xml.config_mut().expand_empty_elements = true;
    let mut sheets = Vec::new();
    let mut earlier_bytes = 0;
    let mut grid = SheetExtent::default();
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) => match tag.name().as_ref() {
                "table:table-row" => {
                    grid.row = grid.row.next(count(&tag, "table:number-rows-repeated"));
                    grid.column = Repeat::default();
                }
                "table:table-cell" | "table:covered-table-cell" => grid.cell(&tag),
                _ => {}
            },
            Event::Text(text) => grid.text(text.len()),
            Event::End(tag) if tag.name().as_ref() == "table:table" => {
                earlier_bytes += grid.bytes();
                sheets.push(std::mem::take(&mut grid).merges);
            }
            Event::Eof => return Ok(sheets),
            _ => {}
        }
        if grid.bytes() > MOST_BYTES - earlier_bytes {
            return Err(too_large(format!(
                "this workbook would take more than {} MiB of memory",
                MOST_BYTES >> 20
            )));
        }
    }
}
