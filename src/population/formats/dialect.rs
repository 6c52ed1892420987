//! How one text table is written, and the checks that hold each of its rows to that.

use std::ops::Range;

use serde_json::Value;

use super::delimited::Delimiters;
use super::header::{self, MOST_COLUMNS, SAMPLE_ROWS, TableHeader};
use crate::population::fault::SyntaxFault;
use crate::population::lines::line_end;
use crate::population::options::{Quoting, ReadOptions, Separator};
use crate::text::counted;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Dialect {
    pub delimiters: Delimiters,
    pub header: TableHeader,
    /// The header's bytes; the rows begin at their end.
    pub span: Range<usize>,
    /// Whether rows above the header were passed over without the user's saying so.
    pub is_titled: bool,
    /// The header as written, if a row that repeats it is to be passed over, as in files that
    /// were joined end to end.
    repeated_header: Option<Vec<u8>>,
    allows_short_rows: bool,
    /// Tools that write tabs or bars often quote nothing, and nobody has said whether this one does.
    is_quoting_in_doubt: bool,
}

impl Dialect {
    /// From the `head` of a file, which is all of it if `whole`. `usual` wins where nothing tells.
    pub fn find(head: &[u8], whole: bool, usual: u8, options: &ReadOptions) -> Result<Self, SyntaxFault> {
        let (declared, mut start) = match head {
            [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] if separator.is_ascii() => {
                (Some(*separator), 5)
            }
            _ => (None, 0),
        };
        if let Some(line) = options.header_line {
            start =
                line_start(head, line).ok_or_else(|| SyntaxFault::new(0, format!("found no line {line}")))?;
        }
        let quoting = options.quoting.unwrap_or(Quoting::Csv);
        let sample = |separator| FirstRows::new(head, start, whole, Delimiters { separator, quoting });
        let FirstRows { delimiters, spans, rows, fault } =
            match options.separator.map(Separator::byte).or(declared) {
                Some(separator) => sample(separator),
                None => {
                    let samples = [b'|', b'\t', b';', b',', usual].map(sample);
                    samples.into_iter().max_by_key(FirstRows::regularity).expect("there are candidates")
                }
            };
        if rows.is_empty() {
            let too_long =
                (!whole).then(|| SyntaxFault::new(start, "found no header near the start of the file"));
            fault.or(too_long).map_or(Ok(()), Err)?;
        }
        let (header, header_rows) = header::find(&rows, options)
            .map_err(|(row, error)| SyntaxFault { at: spans[row].start, error })?;
        let span = match &spans[header_rows.clone()] {
            [] => start..start,
            taken => taken[0].start..taken[taken.len() - 1].end,
        };
        let is_strict = !options.edition.is_first();
        let may_repeat = is_strict && header.width > 1 && header_rows.len() == 1;
        Ok(Self {
            repeated_header: may_repeat.then(|| head[span.clone()].to_vec()),
            allows_short_rows: options.short_rows || !is_strict,
            is_quoting_in_doubt: is_strict
                && options.quoting.is_none()
                && !b",;".contains(&delimiters.separator),
            is_titled: header_rows.start > 0,
            delimiters,
            header,
            span,
        })
    }

    /// Adds the whole rows of `text` to `rows`, and returns how many bytes they cover.
    pub fn cut(&self, text: &[u8], at_end: bool, rows: &mut Vec<Range<usize>>) -> Result<usize, SyntaxFault> {
        let used = self.delimiters.cut(text, at_end, rows)?;
        if let Some(header) = &self.repeated_header {
            rows.retain(|row| {
                let row = &text[row.clone()];
                row.strip_prefix(BYTE_ORDER_MARK).unwrap_or(row) != header
            });
        }
        Ok(used)
    }

    /// Replaces `cells` with those of `row`, which must fit the header.
    pub fn split(&self, row: &str, cells: &mut Vec<Range<usize>>) -> Result<(), SyntaxFault> {
        self.delimiters.split(row.as_bytes(), cells)?;
        let width = self.header.width;
        if self.is_quoting_in_doubt && self.could_be_several_rows(row.as_bytes()) {
            return Err(SyntaxFault::new(0, "a quote here joins several lines that could each be a row").hint(
                "if quotes in this file are ordinary text, give --quoting none; if they enclose cells, --quoting csv",
            ));
        }
        if (width..cells.len()).any(|column| self.value(row, cells, column).is_some()) {
            return Err(SyntaxFault::new(
                0,
                format!("this row has more cells than the {width} of the header"),
            )
            .hint("name every column, and put quotes around a cell that holds the separator")
            .hint("if the header was misjudged, give --header-line or --separator"));
        }
        if cells.len() < width && !self.allows_short_rows {
            return Err(self.too_few_cells(cells.len()));
        }
        Ok(())
    }

    fn could_be_several_rows(&self, row: &[u8]) -> bool {
        let is_full = |line: &[u8]| {
            memchr::memchr_iter(self.delimiters.separator, line).count() + 1 >= self.header.width
        };
        let lines = row.split(|byte| matches!(byte, b'\n' | b'\r'));
        memchr::memchr2(b'\n', b'\r', row).is_some() && lines.filter(|line| !line.is_empty()).all(is_full)
    }

    #[cold]
    fn too_few_cells(&self, count: usize) -> SyntaxFault {
        let message =
            format!("this row has {}, and the header has {}", counted(count, "cell"), self.header.width);
        let fault = SyntaxFault::new(0, message)
            .hint("a line break inside a cell needs quotes around the cell")
            .hint("if rows only leave out their last, empty cells, give --short-rows");
        if self.is_quoting_in_doubt {
            return fault.hint("if quotes in this file are ordinary text, give --quoting none");
        }
        fault
    }

    pub fn value(&self, row: &str, cells: &[Range<usize>], column: usize) -> Option<Value> {
        let text = self.delimiters.unquote(&row[cells.get(column)?.clone()]);
        (!text.is_empty()).then(|| Value::String(text.into_owned()))
    }
}

fn line_start(text: &[u8], line: u64) -> Option<usize> {
    std::iter::once(0)
        .chain(memchr::memchr_iter(line_end(text), text).map(|end| end + 1))
        .nth(line.checked_sub(1)? as usize)
}

/// The first rows under one separator, up to any that it cannot read.
struct FirstRows {
    delimiters: Delimiters,
    spans: Vec<Range<usize>>,
    rows: Vec<Vec<String>>,
    fault: Option<SyntaxFault>,
}

impl FirstRows {
    fn new(head: &[u8], start: usize, whole: bool, delimiters: Delimiters) -> Self {
        let mut spans = Vec::new();
        let mut rows = Vec::new();
        let mut cells = Vec::new();
        let cut = delimiters.cut(&head[start..], whole, &mut spans);
        let mut fault = cut.err().map(|fault| SyntaxFault { at: start + fault.at, ..fault });
        spans.truncate(SAMPLE_ROWS);
        for span in &mut spans {
            *span = start + span.start..start + span.end;
            let row = &head[span.clone()];
            if let Err(found) = delimiters.split(row, &mut cells) {
                fault = Some(SyntaxFault { at: span.start + found.at, ..found });
                break;
            }
            let text =
                |cell: &Range<usize>| delimiters.unquote(&String::from_utf8_lossy(&row[cell.clone()])).into();
            rows.push(cells.iter().take(MOST_COLUMNS + 1).map(text).collect());
        }
        Self { delimiters, spans, rows, fault }
    }

    /// A header with as many cells as most rows below it comes first. Then the more nearly the
    /// header starts the file, and the more columns it has, the better.
    fn regularity(&self) -> (bool, bool, std::cmp::Reverse<usize>, usize) {
        let position = header::below_titles(&self.rows);
        let width = self.rows.get(position).map_or(0, Vec::len);
        let below = &self.rows[position..];
        let even = below.iter().filter(|row| row.len() == width).count() * 2 > below.len();
        let position = if width > 1 { position } else { 0 };
        (width > 1 && even, width > 1, std::cmp::Reverse(position), width)
    }
}
