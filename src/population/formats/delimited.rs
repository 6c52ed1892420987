//! The syntax of CSV and its relatives.
//!
//! A quote opens a cell only at the cell's start, and is ordinary text anywhere else. A quote
//! that never closes is an error: general CSV readers let it swallow the rows below.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::block::{ByteBlock, WIDTH, between, following, positions};
use crate::population::fault::SyntaxFault;
use crate::population::options::Quoting;

const QUOTE_HINT: &str = "close the quote, and write a quote inside a quoted cell twice; \
    if quotes in this file are ordinary text, give --quoting none";

/// The marks that divide a table into cells.
#[derive(Clone, Copy)]
pub struct Delimiters {
    pub separator: u8,
    pub quoting: Quoting,
}

impl Delimiters {
    /// Adds the whole, non-empty rows of `text` to `rows`, and returns how many bytes they cover.
    pub fn cut(self, text: &[u8], at_end: bool, rows: &mut Vec<Range<usize>>) -> Result<usize, SyntaxFault> {
        let (rest, open) = dispatch!(Level::new(), simd => cut_with(simd, text, self, rows));
        if !at_end {
            return Ok(rest);
        }
        if open {
            return Err(SyntaxFault::new(rest, "a quote in this row never closes").hint(QUOTE_HINT));
        }
        push_row(text, rest..text.len(), self.separator, rows);
        Ok(text.len())
    }

    /// Replaces `cells` with those of `row`, still in their quotes.
    pub fn split(self, row: &[u8], cells: &mut Vec<Range<usize>>) -> Result<(), SyntaxFault> {
        cells.clear();
        dispatch!(Level::new(), simd => split_with(simd, row, self, cells))
    }

    #[inline]
    pub fn is_empty(self, cell: &[u8]) -> bool {
        (cell == b"\"\"" && self.quoting == Quoting::Csv) || cell.iter().all(|&byte| byte == b' ')
    }

    /// A cell's text, without its quotes or the spaces around it.
    pub fn unquote(self, cell: &str) -> Cow<'_, str> {
        let cell = cell.trim_matches(' ');
        match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            _ if self.quoting == Quoting::None => Cow::Borrowed(cell),
            Some(inner) if !inner.contains('"') => Cow::Borrowed(inner),
            Some(inner) if inner.split("\"\"").all(|part| !part.contains('"')) => {
                inner.replace("\"\"", "\"").into()
            }
            _ => Cow::Borrowed(cell),
        }
    }
}

#[inline(always)]
fn cut_with<S: Simd>(
    simd: S,
    text: &[u8],
    delimiters: Delimiters,
    rows: &mut Vec<Range<usize>>,
) -> (usize, bool) {
    let mut marks = Marks::START;
    let mut start = 0;
    for at in (0..text.len()).step_by(WIDTH) {
        marks = marks.next(simd, text, at, delimiters);
        for position in positions(marks.breaks) {
            push_row(text, start..at + position, delimiters.separator, rows);
            start = at + position + 1;
        }
    }
    (start, marks.quoted >> 63 == 1)
}

fn push_row(text: &[u8], row: Range<usize>, separator: u8, rows: &mut Vec<Range<usize>>) {
    if !text[row.clone()].iter().all(|&byte| byte == separator || matches!(byte, b' ' | b'\t' | b'"')) {
        rows.push(row);
    }
}

#[inline(always)]
fn split_with<S: Simd>(
    simd: S,
    row: &[u8],
    delimiters: Delimiters,
    cells: &mut Vec<Range<usize>>,
) -> Result<(), SyntaxFault> {
    let mut marks = Marks::START;
    let mut start = 0;
    for at in (0..row.len()).step_by(WIDTH) {
        marks = marks.next(simd, row, at, delimiters);
        for position in positions(marks.separators | marks.trailing) {
            if marks.separators >> position & 1 == 1 {
                cells.push(start..at + position);
                start = at + position + 1;
            } else {
                check_trailing(row, start..at + position, delimiters.separator)?;
            }
        }
    }
    cells.push(start..row.len());
    Ok(())
}

/// Text after a closing quote is harmless in `"Hello" she said`. Where the quotes span cells or
/// rows, one was left open and has paired with a later one.
#[cold]
fn check_trailing(row: &[u8], quoted: Range<usize>, separator: u8) -> Result<(), SyntaxFault> {
    let only_spaces =
        row[quoted.end..].iter().find(|&&byte| byte != b' ').is_none_or(|&byte| byte == separator);
    if only_spaces || memchr::memchr3(separator, b'\n', b'\r', &row[quoted.clone()]).is_none() {
        return Ok(());
    }
    Err(SyntaxFault::new(quoted.start, "a quote that opens here never closes its cell").hint(QUOTE_HINT))
}

/// The structure of one block.
#[derive(Clone, Copy)]
struct Marks {
    separators: u64,
    breaks: u64,
    /// The bytes after a closing quote that do not end its cell.
    trailing: u64,
    quoted: u64,
    closers: u64,
    /// The bytes after which a quote may open: a doubled quote reads as closing and opening again.
    edges: u64,
}

impl Marks {
    const START: Self = Self { separators: 0, breaks: 0, trailing: 0, quoted: 0, closers: 0, edges: 1 << 63 };

    #[inline(always)]
    fn next<S: Simd>(self, simd: S, text: &[u8], at: usize, delimiters: Delimiters) -> Self {
        let Delimiters { separator, quoting } = delimiters;
        let block = ByteBlock::load(simd, &text[at..]);
        let separators = block.any_of([separator]);
        let breaks = block.any_of(*b"\n\r");
        let mut quotes = if quoting == Quoting::Csv { block.any_of(*b"\"") } else { 0 };
        let mut vouched = 0;
        loop {
            let quoted = between(quotes, self.quoted);
            let edges = separators | breaks | quotes;
            let doubtful = quotes & quoted & !following(edges, self.edges) & !vouched;
            if doubtful == 0 {
                let closers = quotes & !quoted;
                let trailing = following(closers, self.closers) & !edges;
                let separators = separators & !quoted;
                let breaks = breaks & !quoted;
                return Self { separators, breaks, trailing, quoted, closers, edges };
            }
            let first = doubtful.trailing_zeros() as usize;
            if starts_cell(&text[..at + first], separator) {
                vouched |= 1 << first;
            } else {
                quotes ^= 1 << first;
            }
        }
    }
}

/// Whether only spaces stand between the end of `before` and the start of its last cell.
#[cold]
fn starts_cell(before: &[u8], separator: u8) -> bool {
    let last = before.iter().rfind(|&&byte| byte != b' ');
    last.is_none_or(|&byte| byte == separator || byte == b'\n' || byte == b'\r')
}
