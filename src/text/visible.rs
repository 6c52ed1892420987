//! Makes users' text safe to put on a terminal.

use std::borrow::Cow;

/// `text` with every control made visible. Line feeds stay, CRLF counts as one, and a tab is
/// four spaces.
pub fn visible(text: &str) -> Cow<'_, str> {
    // Without a branch, this first test takes many bytes at a time.
    let is_printable = |byte: u8| (b' '..=b'~').contains(&byte) | (byte == b'\n');
    if text.bytes().fold(true, |all, byte| all & is_printable(byte))
        || !text.chars().any(|c| c != '\n' && is_unsafe(c))
    {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\r' if chars.peek() == Some(&'\n') => {}
            '\n' => shown.push(c),
            '\t' => shown.push_str("    "),
            // Unicode's Control Pictures block follows ASCII's order.
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(c))),
            '\x7f' => shown.push('␡'),
            _ if is_unsafe(c) => shown.push_str(&format!("<U+{:04X}>", u32::from(c))),
            _ => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// As [`visible`], with line feeds shown too, for a table cell or a message.
pub fn one_line(text: &str) -> String {
    visible(text).replace('\n', "↵")
}

/// Controls, line separators, and the marks that reorder text.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_direction_overrides_become_visible() {
        assert_eq!(visible("a\tb\r\nc\rd\x1b[2J\u{202e}\u{9b}"), "a    b\nc␍d␛[2J<U+202E><U+009B>");
        assert_eq!(one_line("a\nb"), "a↵b");
    }
}
