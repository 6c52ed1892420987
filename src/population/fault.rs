//! The limits on a row, and an error at a byte of one.

use crate::text::Error;

/// The most bytes in one row.
pub const LONGEST_ROW: usize = 64 << 20;

/// The most levels of lists and objects in one row.
pub const DEEPEST_NESTING: usize = 100;

/// The most names and values in one row. Parsed, each takes up to 200 bytes, however short it is.
pub const MOST_VALUES: usize = 2_000_000;

/// An error at a byte of the text in hand, whose line the caller knows how to find.
pub struct SyntaxFault {
    pub at: usize,
    pub error: Error,
}

impl SyntaxFault {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, error: Error::new(message) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { error: self.error.hint(hint), ..self }
    }
}

pub fn utf8(bytes: &[u8]) -> Result<&str, SyntaxFault> {
    simdutf8::basic::from_utf8(bytes).or_else(|_| str::from_utf8(bytes)).map_err(|error| {
        SyntaxFault::new(error.valid_up_to(), "this is not UTF-8 text")
            .hint("give the file's encoding; Excel's plain CSV is usually --encoding windows-1252")
    })
}
