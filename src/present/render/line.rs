//! Lines of toned text for a terminal, and how they are wrapped and coloured.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::text::one_line;

/// Tables stand this far in from the margin.
pub(super) const INDENT: usize = 2;

/// What a piece of text is for. Each is legible without its colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Heading,
    Faint,
    /// An interval bar.
    Bar,
    Caveat,
    /// A cell of a heat map, with its heat above 0 and up to 1.
    Heat(f64),
    /// A cell of disagreements, likewise.
    Clash(f64),
}

/// Text with no controls in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub tone: Tone,
}

pub type Line = Vec<Span>;

pub(super) fn span(text: impl Into<String>, tone: Tone) -> Span {
    Span { text: text.into(), tone }
}

pub(super) fn gap(width: usize) -> Span {
    span(" ".repeat(width), Tone::Plain)
}

pub(super) fn width_of(line: &[Span]) -> usize {
    line.iter().map(|span| span.text.width()).sum()
}

/// Users' `text`, made safe and wrapped.
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width.max(2)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&one_line(text), options).into_iter().map(String::from).collect()
}

/// `text` after `start`, with its later lines indented to match.
pub(super) fn hanging(mut start: Line, text: &str, tone: Tone, width: usize) -> Vec<Line> {
    let indent = width_of(&start);
    let line = |text: String| {
        let mut line = std::mem::replace(&mut start, vec![gap(indent)]);
        line.push(span(text, tone));
        line
    };
    wrap(text, width - indent).into_iter().map(line).collect()
}

/// The lines without colour.
pub fn plain(lines: &[Line]) -> String {
    let line = |line: &Line| {
        line.iter().map(|span| span.text.as_str()).collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect()
}

impl Tone {
    /// For a heat map's cell, its background and foreground among the 256 terminal colours. Both are
    /// set, so it reads the same on light and dark themes.
    pub fn heat_colours(self) -> Option<(u8, u8)> {
        let (ramp, heat) = match self {
            Self::Heat(heat) => ([195, 153, 111, 68, 25], heat),
            Self::Clash(heat) => ([223, 216, 209, 166, 124], heat),
            _ => return None,
        };
        let step = ((heat * 5.0) as usize).min(4);
        Some((ramp[step], if step < 3 { 16 } else { 231 }))
    }
}

/// The lines with ANSI colours.
pub fn coloured(lines: &[Line]) -> String {
    let mut out = String::new();
    for line in lines {
        for Span { text, tone } in line {
            let code = match (tone, tone.heat_colours()) {
                (_, Some((back, front))) => format!("48;5;{back};38;5;{front}"),
                (Tone::Strong, _) => "1".into(),
                (Tone::Heading, _) => "1;36".into(),
                (Tone::Faint, _) => "2".into(),
                (Tone::Bar, _) => "36".into(),
                (Tone::Caveat, _) => "1;33".into(),
                _ => String::new(),
            };
            let _ = if code.is_empty() || text.is_empty() {
                write!(out, "{text}")
            } else {
                write!(out, "\x1b[{code}m{text}\x1b[0m")
            };
        }
        out.push('\n');
    }
    out
}
