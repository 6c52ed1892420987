//! Text that was written for a terminal: its colours, and the lines that it wrote over.
//!
//! A terminal's own parser would do harm here. After an escape that opens a string, it drops all
//! text until that string ends, and in a damaged log it may never end.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::style::{Color, Modifier, Style};

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;

/// The length of the escape sequence that starts `bytes`, if it is whole and well formed.
fn sequence_length(bytes: &[u8]) -> Option<usize> {
    /// Window titles and links are far shorter.
    const LONGEST_STRING: usize = 2048;
    match bytes.get(1)? {
        b'[' => {
            let end = 2 + bytes[2..].iter().position(|byte| !(b'0'..=b'?').contains(byte))?;
            (b'@'..=b'~').contains(&bytes[end]).then_some(end + 1)
        }
        b']' => {
            let end = 2 + bytes[2..].iter().take(LONGEST_STRING).position(u8::is_ascii_control)?;
            match bytes[end..] {
                [BELL, ..] => Some(end + 1),
                [ESCAPE, b'\\', ..] => Some(end + 2),
                _ => None,
            }
        }
        b'(' | b')' => matches!(bytes.get(2)?, b'0' | b'A' | b'B').then_some(3),
        b'7' | b'8' | b'=' | b'>' | b'M' | b'c' => Some(2),
        _ => None,
    }
}

/// `text` with its escape sequences removed. An escape that starts none goes alone.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(start) = memchr::memchr(ESCAPE, rest.as_bytes()) {
        plain += &rest[..start];
        rest = &rest[start + sequence_length(&rest.as_bytes()[start..]).unwrap_or(1)..];
    }
    if rest.len() == text.len() { Cow::Borrowed(text) } else { Cow::Owned(plain + rest) }
}

/// Text as a terminal would have left it. Escapes that move the cursor have no effect.
#[derive(Default)]
pub struct TerminalText {
    text: String,
    /// Where each line starts.
    starts: Vec<usize>,
    /// Where each style starts. It lasts until the next.
    styles: Vec<(usize, Style)>,
}

impl TerminalText {
    pub fn new(source: &str) -> Self {
        let mut writer = TerminalWriter::default();
        writer.output.text.reserve(source.len() + 1);
        source.lines().for_each(|line| writer.write_line(line));
        writer.output
    }

    pub fn line_count(&self) -> usize {
        self.starts.len()
    }

    fn bytes_of(&self, line: usize) -> Range<usize> {
        self.starts[line]..self.starts.get(line + 1).unwrap_or(&self.text.len()) - 1
    }

    pub fn line(&self, line: usize) -> &str {
        &self.text[self.bytes_of(line)]
    }

    /// A line's stretches of one style.
    pub fn spans(&self, line: usize) -> impl Iterator<Item = (&str, Style)> {
        let Range { mut start, end } = self.bytes_of(line);
        let mut next = self.styles.partition_point(|&(from, _)| from <= start);
        std::iter::from_fn(move || {
            if start == end {
                return None;
            }
            let style = next.checked_sub(1).map_or(Style::new(), |last| self.styles[last].1);
            let span = start..self.styles.get(next).map_or(end, |&(from, _)| from.min(end));
            start = span.end;
            next += 1;
            Some((&self.text[span], style))
        })
    }
}

#[derive(Default)]
struct TerminalWriter {
    output: TerminalText,
    style: Style,
    /// A carriage return has come, so the next text replaces the line.
    is_returned: bool,
    /// Some text of this line has been written over.
    has_erased: bool,
}

impl TerminalWriter {
    fn write_line(&mut self, mut rest: &str) {
        let start = self.output.text.len();
        self.output.starts.push(start);
        self.is_returned = false;
        self.has_erased = false;
        while let Some(control) = memchr::memchr3(ESCAPE, b'\r', BACKSPACE, rest.as_bytes()) {
            self.write(&rest[..control], start);
            rest = &rest[control..];
            let mut length = 1;
            match rest.as_bytes()[0] {
                b'\r' => self.is_returned = true,
                BACKSPACE => {
                    let last = self.output.text[start..].char_indices().next_back();
                    self.erase_from(start + last.map_or(0, |(offset, _)| offset));
                }
                _ => {
                    length = sequence_length(rest.as_bytes()).unwrap_or(1);
                    self.obey(&rest[1..length], start);
                }
            }
            rest = &rest[length..];
        }
        self.write(rest, start);
        // CI services write lines for themselves, and erase them at once.
        if self.has_erased && self.output.text.len() == start {
            self.output.starts.pop();
        } else {
            self.output.text.push('\n');
        }
    }

    fn obey(&mut self, sequence: &str, line_start: usize) {
        match sequence {
            "[K" | "[0K" if self.is_returned => self.erase_from(line_start),
            "[2K" => self.erase_from(line_start),
            "[G" | "[0G" | "[1G" => self.is_returned = true,
            _ => {
                if let Some(codes) = sequence.strip_prefix('[').and_then(|rest| rest.strip_suffix('m')) {
                    self.style = restyled(self.style, codes);
                }
            }
        }
    }

    fn write(&mut self, text: &str, line_start: usize) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.is_returned) {
            self.erase_from(line_start);
        }
        let style = legible(self.style);
        if self.output.styles.last().map_or(Style::new(), |&(_, last)| last) != style {
            self.output.styles.push((self.output.text.len(), style));
        }
        self.output.text.push_str(text);
    }

    fn erase_from(&mut self, offset: usize) {
        self.has_erased |= offset < self.output.text.len();
        self.output.text.truncate(offset);
        while self.output.styles.pop_if(|(from, _)| *from >= offset).is_some() {}
    }
}

/// `style` after the codes of one "select graphic rendition" sequence. Nothing blinks or hides.
fn restyled(mut style: Style, codes: &str) -> Style {
    let mut codes = codes.split([';', ':']).map(|code| code.parse::<u8>().unwrap_or(0));
    while let Some(code) = codes.next() {
        match code {
            0 => style = Style::new(),
            1 => style = style.bold(),
            2 => style = style.dim(),
            3 => style = style.italic(),
            4 => style = style.underlined(),
            7 => style = style.reversed(),
            22 => style.add_modifier -= Modifier::BOLD | Modifier::DIM,
            23 => style.add_modifier -= Modifier::ITALIC,
            24 => style.add_modifier -= Modifier::UNDERLINED,
            27 => style.add_modifier -= Modifier::REVERSED,
            30..=37 => style.fg = Some(Color::Indexed(code - 30)),
            38 => style.fg = extended_colour(&mut codes),
            39 => style.fg = None,
            40..=47 => style.bg = Some(Color::Indexed(code - 40)),
            48 => style.bg = extended_colour(&mut codes),
            49 => style.bg = None,
            90..=97 => style.fg = Some(Color::Indexed(code - 90 + 8)),
            100..=107 => style.bg = Some(Color::Indexed(code - 100 + 8)),
            _ => {}
        }
    }
    style
}

fn extended_colour(codes: &mut impl Iterator<Item = u8>) -> Option<Color> {
    match codes.next()? {
        5 => codes.next().map(Color::Indexed),
        2 => Some(Color::Rgb(codes.next()?, codes.next()?, codes.next()?)),
        _ => None,
    }
}

/// Drops the colours that would make text vanish on a light theme, on a dark one, or on any.
fn legible(style: Style) -> Style {
    match (style.fg, style.bg) {
        (Some(Color::Indexed(0 | 7 | 15)), None) => Style { fg: None, ..style },
        (None, Some(_)) => Style { fg: style.bg, bg: None, ..style }.reversed(),
        (front, back) if front == back => Style { fg: None, bg: None, ..style },
        _ => style,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(source: &str) -> Vec<String> {
        let text = TerminalText::new(source);
        (0..text.line_count()).map(|line| text.line(line).to_owned()).collect()
    }

    #[test]
    fn a_carriage_return_or_a_backspace_writes_over_what_was_there() {
        let source = "10%\r50%\r100%\r\nmarker\r\x1b[0K\r\nkept\r\r\nspin|\x08/\x08é\x08!";
        assert_eq!(lines(source), ["100%", "kept", "spin!"]);
    }

    #[test]
    fn a_colour_lasts_across_lines_until_it_is_reset() {
        let text = TerminalText::new("a\x1b[1;31mb\nc\x1b[22;38;5;12md\x1b[me");
        let red = Style::new().fg(Color::Indexed(1)).bold();
        assert_eq!(Vec::from_iter(text.spans(0)), [("a", Style::new()), ("b", red)]);
        let blue = Style::new().fg(Color::Indexed(12));
        assert_eq!(Vec::from_iter(text.spans(1)), [("c", red), ("d", blue), ("e", Style::new())]);
    }

    #[test]
    fn no_colour_hides_text() {
        for codes in ["8", "30", "97", "32;42"] {
            let text = TerminalText::new(&format!("\x1b[{codes}mword"));
            assert_eq!(Vec::from_iter(text.spans(0)), [("word", Style::new())], "{codes}");
        }
    }

    #[test]
    fn a_broken_escape_takes_no_word_with_it() {
        let source = "\x1b]0;title\x07a \x1b]never ends\n\x1b[2Jb \x1bPc \x1b[界\x1b";
        assert_eq!(without_escapes(source), "a ]never ends\nb Pc [界");
        assert_eq!(lines(source), ["a ]never ends", "b Pc [界"]);
    }
}
