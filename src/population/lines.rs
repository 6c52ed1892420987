//! Lines that end in LF, CRLF or CR.

use std::ops::Range;

/// Adds the whole lines of `text` that are not blank to `rows`, and returns how many bytes they cover.
pub fn cut_lines(text: &[u8], at_end: bool, rows: &mut Vec<Range<usize>>) -> usize {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text).chain(at_end.then_some(text.len())) {
        if !text[start..end].trim_ascii_start().is_empty() {
            rows.push(start..end);
        }
        start = end + 1;
    }
    start.min(text.len())
}

/// The byte that ends a line: LF, or CR in a text that has no LF.
pub fn line_end(text: &[u8]) -> u8 {
    if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' }
}

pub fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(line_end(text), text).count() as u64
}
