//! Cuts the rows out of a JSON document as it streams past.
//!
//! The document may be a list of rows, rows one after another as `jq` prints them, or either of
//! those around a path to the rows. Several documents may follow each other, as the pages of
//! `gh api --paginate` do.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use serde::de::IgnoredAny;

use super::block::{ByteBlock, WIDTH, between, positions};
use super::json;
use super::skim::Escapes;
use crate::population::fault::{DEEPEST_NESTING, SyntaxFault};
use crate::text::{fold_name, suggest};

/// How many of the names passed over are kept for a hint.
const MOST_NAMES: usize = 50;

#[derive(Default)]
pub struct Outline {
    /// The path as given, and its folded parts.
    path: String,
    parts: Vec<String>,
    /// The lists and objects that enclose the current position.
    open: Vec<Enclosure>,
    expecting: Expecting,
    found: bool,
    passed_over: Vec<String>,
}

#[derive(Clone, Copy)]
struct Enclosure {
    closer: u8,
    /// How many parts of the path lead here.
    matched: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Expecting {
    #[default]
    Item,
    ItemOrEnd,
    CommaOrEnd,
    Colon {
        wanted: bool,
    },
    MemberValue {
        wanted: bool,
    },
}

impl Outline {
    pub fn new(path: Option<&str>) -> Self {
        let path = path.unwrap_or_default().trim_start_matches('.').trim_end_matches("[]");
        let parts = path.split('.').filter(|part| !part.is_empty()).map(fold_name).collect();
        Self { path: path.to_owned(), parts, ..Self::default() }
    }

    /// Adds the whole rows of `text` to `rows`, and returns how many bytes it is done with.
    pub fn cut(
        &mut self,
        text: &[u8],
        at_end: bool,
        rows: &mut Vec<Range<usize>>,
    ) -> Result<usize, SyntaxFault> {
        let mut at = 0;
        loop {
            at += text[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            let next = if at < text.len() { self.step(text, at, at_end, rows)? } else { None };
            match next {
                Some(next) => at = next,
                None if at_end => return self.finish(text, at),
                None => return Ok(at),
            }
        }
    }

    fn finish(&self, text: &[u8], at: usize) -> Result<usize, SyntaxFault> {
        if at < text.len() || !self.open.is_empty() {
            check(text, at..text.len())?;
            return Err(SyntaxFault::new(at, "the JSON stops before it is complete"));
        }
        if !self.found && !self.parts.is_empty() {
            let hint = suggest(&self.path, &self.passed_over, "names in the document");
            return Err(SyntaxFault::new(at, format!("found no rows at `{}`", self.path)).hint(hint));
        }
        Ok(at)
    }

    /// Reads one token or one whole value; `None` if it runs past the end of `text`.
    fn step(
        &mut self,
        text: &[u8],
        at: usize,
        at_end: bool,
        rows: &mut Vec<Range<usize>>,
    ) -> Result<Option<usize>, SyntaxFault> {
        use Expecting::*;
        let Enclosure { closer, matched } =
            self.open.last().copied().unwrap_or(Enclosure { closer: 0, matched: 0 });
        let inside = !self.open.is_empty();
        self.expecting = match (self.expecting, text[at]) {
            (ItemOrEnd | CommaOrEnd, byte) if inside && byte == closer => {
                self.open.pop();
                CommaOrEnd
            }
            (CommaOrEnd, b',') if inside => Item,
            (CommaOrEnd, _) if inside => return Err(invalid(at, &format!("`,` or `{}`", closer as char))),
            (Item, byte) if inside && byte == closer => {
                return Err(invalid(at, "another item after the comma"));
            }
            (Colon { wanted }, b':') => MemberValue { wanted },
            (Colon { .. }, _) => return Err(invalid(at, "`:`")),
            (Item | ItemOrEnd, _) if closer == b'}' => return self.name(text, at, matched),
            (MemberValue { wanted: false }, _) => {
                let Some(end) = value_end(text, at, at_end) else { return Ok(None) };
                check(text, at..end)?;
                self.expecting = CommaOrEnd;
                return Ok(Some(end));
            }
            (MemberValue { wanted: true }, _) => return self.enter(text, at, matched + 1, rows),
            (Item | ItemOrEnd | CommaOrEnd, _) => return self.enter(text, at, matched, rows),
        };
        Ok(Some(at + 1))
    }

    fn name(&mut self, text: &[u8], at: usize, matched: usize) -> Result<Option<usize>, SyntaxFault> {
        if text[at] != b'"' {
            return Err(invalid(at, "a name in double quotes"));
        }
        let Some(end) = value_end(text, at, false) else { return Ok(None) };
        let name = json::string(&String::from_utf8_lossy(&text[at..end])).into_owned();
        let wanted = fold_name(&name) == self.parts[matched];
        if !wanted && self.passed_over.len() < MOST_NAMES && !self.passed_over.contains(&name) {
            self.passed_over.push(name);
        }
        self.expecting = Expecting::Colon { wanted };
        Ok(Some(end))
    }

    /// Reads a row, or goes into a value that holds rows.
    fn enter(
        &mut self,
        text: &[u8],
        at: usize,
        matched: usize,
        rows: &mut Vec<Range<usize>>,
    ) -> Result<Option<usize>, SyntaxFault> {
        let arrived = matched == self.parts.len();
        self.found |= arrived;
        let closer = match text[at] {
            b'{' if arrived => {
                let Some(end) = value_end(text, at, false) else { return Ok(None) };
                rows.push(at..end);
                self.expecting = Expecting::CommaOrEnd;
                return Ok(Some(end));
            }
            b'{' => b'}',
            b'[' => b']',
            _ => return Err(json::not_a_row(at)),
        };
        if self.open.len() == DEEPEST_NESTING {
            return Err(json::too_deep(at));
        }
        self.open.push(Enclosure { closer, matched });
        self.expecting = Expecting::ItemOrEnd;
        Ok(Some(at + 1))
    }
}

fn invalid(at: usize, expected: &str) -> SyntaxFault {
    SyntaxFault::new(at, format!("this is not valid JSON: expected {expected}"))
}

fn check(text: &[u8], value: Range<usize>) -> Result<(), SyntaxFault> {
    let parsed = json::parse::<IgnoredAny>(&String::from_utf8_lossy(&text[value.clone()]));
    parsed.map(drop).map_err(|fault| SyntaxFault { at: (value.start + fault.at).min(text.len()), ..fault })
}

/// The end of the value that starts at `at`, going by its quotes and brackets alone.
pub fn value_end(text: &[u8], at: usize, at_end: bool) -> Option<usize> {
    let rest = &text[at..];
    let length = match rest.first()? {
        b'{' | b'[' | b'"' => dispatch!(Level::new(), simd => enclosed_length(simd, rest)),
        _ => rest.iter().position(|byte| b",]} \t\r\n".contains(byte)).or(at_end.then_some(rest.len())),
    };
    Some(at + length?)
}

#[inline(always)]
fn enclosed_length<S: Simd>(simd: S, text: &[u8]) -> Option<usize> {
    let mut escapes = Escapes::default();
    let mut quoted = 0;
    let mut depth = 0;
    for at in (0..text.len()).step_by(WIDTH) {
        let block = ByteBlock::load(simd, &text[at..]);
        let quotes = block.any_of(*b"\"") & !escapes.next(block.any_of(*b"\\"));
        quoted = between(quotes, quoted);
        let marks = if text[0] == b'"' { quotes } else { block.any_of(*b"{}[]") };
        for position in positions(marks & !quoted) {
            depth += if matches!(text[at + position], b'{' | b'[') { 1 } else { -1 };
            if depth <= 0 {
                return Some(at + position + 1);
            }
        }
    }
    None
}

/// About how many names and values a JSON text has: each follows one of these marks.
pub fn count_values(text: &[u8]) -> usize {
    dispatch!(Level::new(), simd => count_marks(simd, text))
}

#[inline(always)]
fn count_marks<S: Simd>(simd: S, text: &[u8]) -> usize {
    let mut escapes = Escapes::default();
    let mut quoted = 0;
    let mut count = 0;
    for at in (0..text.len()).step_by(WIDTH) {
        let block = ByteBlock::load(simd, &text[at..]);
        quoted = between(block.any_of(*b"\"") & !escapes.next(block.any_of(*b"\\")), quoted);
        count += (block.any_of(*b"{[,:") & !quoted).count_ones() as usize;
    }
    count
}

/// Whether `content` starts with an object that fills exactly one line.
pub fn starts_with_a_line(content: &[u8]) -> bool {
    let end = memchr::memchr2(b'\n', b'\r', content);
    let line = end.map(|end| content[..end].trim_ascii_end());
    line.is_some_and(|line| line.starts_with(b"{") && value_end(line, 0, true) == Some(line.len()))
}
