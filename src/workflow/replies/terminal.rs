//! Undoes what a client writes for a terminal, even into a pipe: colours, and words that it wraps
//! by rubbing them out and writing them again on a new line.

use std::borrow::Cow;

/// The text without its control sequences, and with wrapped lines joined again.
pub fn as_displayed(text: &str) -> Cow<'_, str> {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    if first.len() == text.len() {
        return Cow::Borrowed(text);
    }
    let mut shown = first.to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| ('@'..='~').contains(&c)).unwrap_or(piece.len());
        let (parameters, rest) = piece.split_at(end);
        let mut after = rest.chars();
        match after.next() {
            Some('D') => (0..parameters.parse::<u8>().unwrap_or(1)).for_each(|_| _ = shown.pop()),
            Some('K') => after = after.as_str().strip_prefix('\n').unwrap_or(after.as_str()).chars(),
            _ => {}
        }
        shown += after.as_str();
    }
    Cow::Owned(shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_word_is_whole_again() {
        assert_eq!(as_displayed("\x1b[1ma lo\x1b[2D\x1b[K\nlong\x1b[0m note\x1b["), "a long note");
    }
}
