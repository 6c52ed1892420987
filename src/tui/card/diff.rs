//! Diffs: those that a card holds, and those made from an edit's old and new text.

use ratatui::style::Style;
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use crate::content::without_escapes;
use crate::tui::look;
use crate::tui::widgets::page::{FoldLabel, LEAST_FOLDED_ROWS, Page};

/// Comparing longer texts could delay the card, so one is shown as removed and the other as added.
const MOST_COMPARED_LINES: usize = 2000;
/// How many unchanged lines stay in view on each side of a change.
const CONTEXT_LINES: usize = 2;

const HEADERS: [&str; 7] = [
    "diff --git ",
    "--- a/",
    "+++ b/",
    "*** Begin Patch",
    "*** Update File",
    "*** Add File",
    "*** Delete File",
];

fn style_of_mark(mark: u8) -> Option<Style> {
    match mark {
        b'+' => Some(look::GOOD),
        b'-' => Some(look::BAD),
        b' ' | b'\\' => Some(look::PLAIN),
        _ => None,
    }
}

/// Text that is known to be a diff. Each file of it is a section.
pub fn push_diff(page: &mut Page, text: &str) {
    let text = without_escapes(text);
    let file_header = if text.contains("diff --git ") { "diff --git " } else { "--- " };
    for line in text.lines() {
        if line.starts_with(file_header) && page.margin() == 0 {
            page.landmark();
        }
        let style = match line.bytes().next() {
            _ if HEADERS.iter().any(|header| line.starts_with(header)) => look::STRONG,
            Some(b'@') => look::CODE,
            mark => mark.and_then(style_of_mark).unwrap_or(look::QUIET),
        };
        page.line(line, style);
    }
}

/// The change from `old` to `new`, with the longer unchanged stretches folded.
pub fn push_edit(page: &mut Page, old: &str, new: &str) {
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let changes: Vec<(ChangeTag, &str)> = if old.len() + new.len() > MOST_COMPARED_LINES {
        let removed = old.iter().map(|&line| (ChangeTag::Delete, line));
        removed.chain(new.iter().map(|&line| (ChangeTag::Insert, line))).collect()
    } else {
        let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
        let changes = operations.iter().flat_map(|operation| operation.iter_changes(&old, &new));
        changes.map(|change| (change.tag(), change.value())).collect()
    };
    let runs: Vec<_> = changes.chunk_by(|a, b| a.0 == b.0).collect();
    for (position, run) in runs.iter().enumerate() {
        let mut starts = Vec::new();
        for &(tag, line) in *run {
            let (mark, style) = match tag {
                ChangeTag::Delete => ('-', look::BAD),
                ChangeTag::Insert => ('+', look::GOOD),
                ChangeTag::Equal => (' ', look::QUIET),
            };
            starts.push(page.end());
            page.line(&format!("{mark} {line}"), style);
        }
        starts.push(page.end());
        let first = if position == 0 { 0 } else { CONTEXT_LINES };
        let last = run.len().saturating_sub(if position + 1 == runs.len() { 0 } else { CONTEXT_LINES });
        if run[0].0 == ChangeTag::Equal && last >= first + LEAST_FOLDED_ROWS {
            page.fold(starts[first]..starts[last], FoldLabel::Stretch { errors: 0 });
        }
    }
}

/// Follows unified diffs through other text, so that a list's dashes are not taken for removals.
#[derive(Default)]
pub struct DiffReader {
    /// How far the diff that is being read is indented.
    indent: Option<usize>,
}

impl DiffReader {
    /// The next line's style, if it is part of a diff.
    pub fn style(&mut self, line: &str) -> Option<Style> {
        let text = line.trim_start_matches(' ');
        let is_header = HEADERS.iter().any(|header| text.starts_with(header));
        if is_header || text.starts_with("@@ ") {
            self.indent = Some(line.len() - text.len());
            return Some(if is_header { look::STRONG } else { look::CODE });
        }
        let indent = self.indent.take().filter(|&indent| indent <= line.len() - text.len())?;
        let style = style_of_mark(*line.as_bytes().get(indent)?)?;
        self.indent = Some(indent);
        Some(style)
    }
}
