//! Styled text of any length, made safe once and then only sliced.

use std::ops::Range;

use ratatui::style::Style;

use super::wrap::{rows, width_of};
use crate::text::{one_line, visible};
use crate::tui::look;

/// What is folded must not depend on the window, so rows are reckoned at this many bytes each.
const NOMINAL_ROW: usize = 76;
/// A fold takes a row itself, so hiding fewer than this is not worth a key.
pub const LEAST_FOLDED_ROWS: usize = 3;

#[derive(Default)]
pub struct Page {
    text: String,
    /// Where each style starts. It lasts until the next.
    runs: Vec<(usize, Style)>,
    /// Where each heading's line starts.
    headings: Vec<usize>,
    landmarks: Vec<Landmark>,
    /// By where they start, with each before those inside it.
    folds: Vec<Fold>,
    /// What the first screen should hold, each with how much that matters.
    highlights: Vec<(Range<usize>, f32)>,
    /// The starts of lines whose later rows are indented by a stated number of columns.
    hangs: Vec<(usize, usize)>,
    /// The spaces before each line that is pushed.
    margin: usize,
    is_dimmed: bool,
}

/// A place that `[` and `]` go to.
#[derive(Clone, Copy)]
pub struct Landmark {
    pub start: usize,
    pub kind: LandmarkKind,
}

/// The footer names the last of these that a page has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LandmarkKind {
    Section,
    Error,
    Turn,
}

/// Text that one row stands in for until it is opened.
pub struct Fold {
    pub bytes: Range<usize>,
    pub indent: usize,
    pub label: FoldLabel,
    pub lines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FoldLabel {
    /// Its first line, and the start of the rest.
    Titled,
    /// The rest of something whose start is in view.
    Rest,
    /// A stretch of a log, with so many errors in it.
    Stretch { errors: usize },
}

/// One row of the screen.
pub struct PageRow {
    pub bytes: Range<usize>,
    pub indent: usize,
    /// The position of the closed fold that it stands for.
    pub fold: Option<usize>,
}

/// All that decides how a page breaks into rows, but for its folds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape {
    /// `None` leaves each line whole.
    pub wrap_at: Option<usize>,
    /// Whether there is an empty row above every heading.
    pub is_airy: bool,
}

impl Page {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the next text goes.
    pub fn end(&self) -> usize {
        self.text.len()
    }

    pub fn margin(&self) -> usize {
        self.margin
    }

    pub fn is_heading(&self, start: usize) -> bool {
        self.headings.binary_search(&start).is_ok()
    }

    pub fn landmarks(&self) -> &[Landmark] {
        &self.landmarks
    }

    pub fn folds(&self) -> &[Fold] {
        &self.folds
    }

    pub fn highlights(&self) -> &[(Range<usize>, f32)] {
        &self.highlights
    }

    /// Starts a section here.
    pub fn landmark(&mut self) {
        self.landmark_of(LandmarkKind::Section);
    }

    /// Dimmed text is background, and has no landmarks inside it.
    pub fn landmark_of(&mut self, kind: LandmarkKind) {
        if !self.is_dimmed {
            self.landmarks.push(Landmark { start: self.end(), kind });
        }
    }

    pub fn highlight(&mut self, bytes: Range<usize>, weight: f32) {
        self.highlights.push((bytes, weight));
    }

    pub fn push(&mut self, text: &str, style: Style) {
        if text.is_empty() {
            return;
        }
        let style = if self.is_dimmed { style.not_bold().dim() } else { style };
        let safe = visible(text);
        if self.margin == 0 {
            return self.append(&safe, style);
        }
        for line in safe.split_inclusive('\n') {
            if self.is_at_line_start() && line != "\n" {
                self.append(&" ".repeat(self.margin), look::PLAIN);
            }
            self.append(line, style);
        }
    }

    fn append(&mut self, safe: &str, style: Style) {
        if !safe.is_empty() && self.runs.last().is_none_or(|&(_, last)| last != style) {
            self.runs.push((self.end(), style));
        }
        self.text.push_str(safe);
    }

    fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    /// Pushes `text` and ends the line.
    pub fn line(&mut self, text: &str, style: Style) {
        self.push(text, style);
        self.text.push('\n');
    }

    /// Ends the line, if one has begun.
    pub fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push('\n');
        }
    }

    /// Leaves one empty line, except at the top.
    pub fn gap(&mut self) {
        self.end_line();
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, title: &str) {
        self.gap();
        self.close_heading(title, look::HEADING);
    }

    /// A heading with no empty line above it.
    pub fn close_heading(&mut self, title: &str, style: Style) {
        self.end_line();
        self.landmark();
        self.headings.push(self.end());
        self.line(&one_line(title), style);
    }

    /// Makes this line's later rows start where it has now got to.
    pub fn hang(&mut self) {
        let start = self.text.rfind('\n').map_or(0, |end| end + 1);
        self.hangs.push((start, width_of(&self.text[start..])));
    }

    pub fn set_margin(&mut self, columns: usize) {
        self.margin = columns;
    }

    /// Moves the lines that `fill` begins to the right, and ends the last.
    pub fn indented(&mut self, columns: usize, fill: impl FnOnce(&mut Self)) {
        self.margin += columns;
        fill(self);
        self.margin -= columns;
        self.end_line();
    }

    pub fn dimmed(&mut self, fill: impl FnOnce(&mut Self)) {
        let was_dimmed = std::mem::replace(&mut self.is_dimmed, true);
        fill(self);
        self.is_dimmed = was_dimmed;
    }

    /// `bytes` must end with a line, and hold the whole of any fold that it overlaps.
    pub fn fold(&mut self, bytes: Range<usize>, label: FoldLabel) {
        let position = self.folds.partition_point(|fold| fold.bytes.start < bytes.start);
        self.folds.insert(position, self.new_fold(bytes, label));
    }

    /// Adds folds, in any order, to text that has none yet and ends the page.
    pub fn fold_all(&mut self, mut folds: Vec<(Range<usize>, FoldLabel)>) {
        folds.sort_by_key(|(bytes, _)| (bytes.start, std::cmp::Reverse(bytes.end)));
        for (bytes, label) in folds {
            self.folds.push(self.new_fold(bytes, label));
        }
    }

    fn new_fold(&self, bytes: Range<usize>, label: FoldLabel) -> Fold {
        let lines = memchr::memchr_iter(b'\n', &self.text.as_bytes()[bytes.clone()]).count();
        Fold { bytes, indent: self.margin, label, lines }
    }

    /// Where the rows of some lines start, at the nominal width.
    fn row_starts(&self, lines: Range<usize>) -> impl Iterator<Item = usize> + use<'_> {
        let mut next = lines.start;
        self.text[lines].split_terminator('\n').flat_map(move |line| {
            let start = next;
            next += line.len() + 1;
            rows(line, NOMINAL_ROW, 0).map(move |row| start + row.start)
        })
    }

    /// What follows the first `kept` rows of some lines.
    pub fn rest_after(&self, lines: Range<usize>, kept: usize) -> Option<Range<usize>> {
        Some(self.row_starts(lines.clone()).nth(kept)?..lines.end)
    }

    /// Of all that has been pushed since `start`, leaves about `kept` rows in view. Returns where they end.
    pub fn fold_after(&mut self, start: usize, kept: usize) -> usize {
        self.end_line();
        let since = &self.folds[self.folds.partition_point(|fold| fold.bytes.start < start)..];
        // What is folded already counts as one row.
        let mut shown = Vec::new();
        let mut from = start;
        for fold in since {
            if fold.bytes.start >= from {
                shown.push(from..fold.bytes.start);
                from = fold.bytes.end;
            }
        }
        let rows_in = |lines: &Range<usize>| self.row_starts(lines.clone());
        let folded_rows = shown.iter().flat_map(|lines| rows_in(lines).chain([lines.end]));
        let rest: Vec<usize> =
            folded_rows.chain(rows_in(&(from..self.end()))).skip(kept).take(LEAST_FOLDED_ROWS).collect();
        if rest.len() < LEAST_FOLDED_ROWS {
            return self.end();
        }
        self.fold(rest[0]..self.end(), FoldLabel::Rest);
        rest[0]
    }

    /// The rows of the page. `is_open` has an entry for each fold.
    pub fn rows(&self, shape: Shape, is_open: &[bool]) -> Vec<PageRow> {
        let mut all = Vec::new();
        let mut start = 0;
        for (position, fold) in self.folds.iter().enumerate() {
            if !is_open[position] && fold.bytes.start >= start {
                self.push_rows(&mut all, start..fold.bytes.start, shape);
                all.push(PageRow { bytes: fold.bytes.clone(), indent: fold.indent, fold: Some(position) });
                start = fold.bytes.end;
            }
        }
        self.push_rows(&mut all, start..self.end(), shape);
        all
    }

    fn push_rows(&self, all: &mut Vec<PageRow>, bytes: Range<usize>, shape: Shape) {
        let mut start = bytes.start;
        for line in self.text[bytes].split_terminator('\n') {
            let follows_text = all.last().is_some_and(|row| !row.bytes.is_empty());
            if shape.is_airy && follows_text && self.is_heading(start) {
                all.push(PageRow { bytes: start - 1..start - 1, indent: 0, fold: None });
            }
            match shape.wrap_at {
                None => all.push(PageRow { bytes: start..start + line.len(), indent: 0, fold: None }),
                Some(width) => {
                    let stated = self.hangs[..self.hangs.partition_point(|&(line, _)| line <= start)].last();
                    let stated = stated.filter(|&&(line, _)| line == start);
                    let hang =
                        stated.map_or_else(|| own_indent(line), |&(_, columns)| columns).min(width / 2);
                    all.extend(rows(line, width, hang).map(|row| PageRow {
                        bytes: start + row.start..start + row.end,
                        indent: if row.start == 0 { 0 } else { hang },
                        fold: None,
                    }));
                }
            }
            start += line.len() + 1;
        }
    }

    /// The style at a byte, and where it ends.
    pub fn style_at(&self, offset: usize) -> (Style, usize) {
        let next = self.runs.partition_point(|&(start, _)| start <= offset);
        let style = next.checked_sub(1).map_or(look::PLAIN, |run| self.runs[run].1);
        (style, self.runs.get(next).map_or(self.end(), |run| run.0))
    }
}

/// The columns of a line's leading spaces and bullet.
pub fn own_indent(line: &str) -> usize {
    let text = line.trim_start_matches(' ');
    let has_bullet = ["- ", "* ", "+ "].iter().any(|bullet| text.starts_with(bullet));
    line.len() - text.len() + if has_bullet { 2 } else { 0 }
}
