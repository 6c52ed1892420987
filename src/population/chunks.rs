//! Cuts an input's stream into chunks of whole rows.

use std::io::ErrorKind;
use std::ops::Range;

use super::fault::{LONGEST_ROW, MOST_VALUES, SyntaxFault};
use super::formats::document::{Outline, count_values};
use super::input::{Input, Syntax};
use super::lines::{count_lines, cut_lines, line_end};
use super::needed::Needed;
use super::source::{ByteStream, RunningDigest};
use crate::text::{IoContext, Result, thousands};

/// Small enough that a chunk is still in the processor's cache when it is parsed.
const READ_SIZE: usize = if cfg!(test) { 1 << 7 } else { 1 << 18 };

/// Some whole rows. One chunk is filled again and again.
#[derive(Default)]
pub struct Chunk {
    /// Longer than the text, so that it need not be cleared.
    buffer: Vec<u8>,
    length: usize,
    /// The position and line of the text's start in the stream.
    pub offset: u64,
    line: u64,
    /// So lines need be counted only between the rows.
    has_one_line_rows: bool,
    pub rows: Vec<Range<usize>>,
}

impl Chunk {
    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Each row's bytes and the line that it starts on.
    pub fn located_rows(&self) -> impl Iterator<Item = (Range<usize>, u64)> {
        let text = self.text();
        let end = line_end(text);
        self.rows.iter().scan((0, self.line), move |(counted, line), row| {
            *line += match &text[*counted..row.start] {
                [byte] => u64::from(*byte == end),
                passed => memchr::memchr_iter(end, passed).count() as u64,
            };
            *counted = if self.has_one_line_rows { row.end } else { row.start };
            Some((row.clone(), *line))
        })
    }

    fn room(&mut self, more: usize) -> &mut [u8] {
        let end = self.length + more;
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        &mut self.buffer[self.length..end]
    }
}

pub struct Chunks<'input> {
    input: &'input Input,
    stream: ByteStream,
    outline: Outline,
    /// The start of a row that the last chunk could not finish, and where it is.
    carried: Vec<u8>,
    offset: u64,
    line: u64,
    ended: bool,
}

impl<'input> Chunks<'input> {
    pub fn new(input: &'input Input, needed: &Needed, tally: Option<&RunningDigest>) -> Result<Self> {
        let stream = input.stream(needed, tally).cannot("read", &input.name)?;
        let outline =
            Outline::new(if let Syntax::Json { rows } = &input.syntax { rows.as_deref() } else { None });
        Ok(Self { input, stream, outline, carried: Vec::new(), offset: 0, line: input.body.1, ended: false })
    }

    /// Fills `chunk`, perhaps with no rows. False at the end of the input.
    pub fn next(&mut self, chunk: &mut Chunk) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        chunk.length = 0;
        chunk.rows.clear();
        chunk.has_one_line_rows = matches!(self.input.syntax, Syntax::JsonLines);
        chunk.room(self.carried.len()).copy_from_slice(&self.carried);
        chunk.length = self.carried.len();
        // Reading more as a row grows keeps the cost of cutting it again linear.
        self.read(chunk, self.carried.len().next_power_of_two().clamp(READ_SIZE, LONGEST_ROW / 2))?;
        self.skip_header(chunk);
        chunk.offset = self.offset;
        chunk.line = self.line;
        let used = self.cut(chunk).map_err(|fault| self.input.locate(fault, chunk.text(), self.line))?;
        self.carried.clear();
        self.carried.extend_from_slice(&chunk.text()[used..]);
        chunk.length = used;
        self.offset += used as u64;
        self.line += count_lines(chunk.text());
        Ok(true)
    }

    fn read(&mut self, chunk: &mut Chunk, mut wanted: usize) -> Result<()> {
        while wanted > 0 && !self.ended {
            match self.stream.read(chunk.room(wanted)) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                read => {
                    let count = read.cannot("read", &self.input.name)?;
                    (chunk.length, wanted, self.ended) = (chunk.length + count, wanted - count, count == 0);
                }
            }
        }
        Ok(())
    }

    fn skip_header(&mut self, chunk: &mut Chunk) {
        let skipped =
            (self.input.body.0 as u64).saturating_sub(self.offset).min(chunk.length as u64) as usize;
        if skipped > 0 {
            chunk.buffer.copy_within(skipped..chunk.length, 0);
            chunk.length -= skipped;
            self.offset += skipped as u64;
        }
    }

    fn cut(&mut self, chunk: &mut Chunk) -> Result<usize, SyntaxFault> {
        let mut text = &chunk.buffer[..chunk.length];
        let rows = &mut chunk.rows;
        // A CRLF is never parted, or it would count as two lines.
        if !self.ended {
            text = text.strip_suffix(b"\r").unwrap_or(text);
        }
        let used = match &self.input.syntax {
            Syntax::JsonLines => cut_lines(text, self.ended, rows),
            Syntax::Json { .. } => self.outline.cut(text, self.ended, rows)?,
            Syntax::Table(dialect) => dialect.cut(text, self.ended, rows)?,
        };
        let is_table = matches!(self.input.syntax, Syntax::Table(_));
        let hint = if is_table {
            "look for a quote that never closes"
        } else {
            "if the rows are a list inside this object, name it with --rows"
        };
        let counts_values = !is_table && !self.input.edition.is_first();
        for row in rows.iter().chain([&(used..text.len())]).filter(|row| row.len() > MOST_VALUES) {
            let excess = if row.len() > LONGEST_ROW {
                format!("is longer than {} MiB", LONGEST_ROW >> 20)
            } else if counts_values && row.end <= used && count_values(&text[row.clone()]) > MOST_VALUES {
                format!("has more than {} names and values", thousands(MOST_VALUES))
            } else {
                continue;
            };
            return Err(SyntaxFault::new(row.start, format!("this row {excess}")).hint(hint));
        }
        Ok(used)
    }
}
