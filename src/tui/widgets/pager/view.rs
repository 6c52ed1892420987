//! Draws the rows in view, with a gutter of marks to their left and a rule below.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Pager;
use crate::text::{counted, thousands};
use crate::tui::look;
use crate::tui::widgets::page::{Fold, FoldLabel, LandmarkKind, PageRow, Shape};
use crate::tui::widgets::wrap::{clipped, fitting, width_of};

/// A terminal this tall can spare a row between sections.
const LEAST_AIRY_HEIGHT: u16 = 36;
/// Where lines are longer than this on average, their number says too little about a fold.
const LONG_LINE: usize = 200;

impl Pager {
    /// The rows that the whole page takes in an area of this width, with the rule below it.
    pub fn rows_needed(&mut self, frame: &Frame, area: Rect) -> usize {
        let shape = Shape {
            wrap_at: self.left.is_none().then_some(look::inset(area).width.into()),
            is_airy: frame.area().height >= LEAST_AIRY_HEIGHT,
        };
        if self.shape.replace(shape) != Some(shape) {
            self.lay_out();
        }
        self.rows.len() + 1
    }

    /// Draws the text above a rule that carries `label` and says how much is out of view.
    pub fn view(&mut self, frame: &mut Frame, mut area: Rect, label: Line) {
        let rule = look::take_bottom(&mut area, 1);
        let is_first_view = std::mem::replace(&mut self.area, look::inset(area)).is_empty();
        self.rows_needed(frame, area);
        if is_first_view {
            self.show_highlights();
        }
        let next_fold = self.next_fold();
        for (position, place) in self.rows_in_view().zip(area.rows()) {
            let row = &self.rows[position];
            frame.render_widget(self.gutter_mark(position), place);
            let line = match row.fold {
                Some(fold) if next_fold == Some(fold) => {
                    self.fold_line(&self.page.folds()[fold], "  + opens")
                }
                Some(fold) => self.fold_line(&self.page.folds()[fold], ""),
                None => self.text_line(row),
            };
            frame.render_widget(line, look::inset(place));
            if row.fold.is_none() && self.columns_in_view(row).end < row.bytes.end {
                frame.render_widget(Span::styled("›", look::KEY).into_right_aligned_line(), place);
            }
        }
        self.view_rule(frame, rule, label);
    }

    fn gutter_mark(&self, position: usize) -> Span<'static> {
        let row = &self.rows[position];
        let landmarks = self.page.landmarks();
        let on_row =
            landmarks[landmarks.partition_point(|landmark| landmark.start < row.bytes.start)..].iter();
        let mut on_row = on_row.take_while(|landmark| landmark.start == row.bytes.start);
        if self.has_jumped && self.row_of(self.cursor) == position {
            Span::styled("»", look::KEY)
        } else if self.open_fold_on(row).is_some() {
            Span::styled("▾", look::ACCENT)
        } else if row.fold.is_none() && on_row.any(|landmark| landmark.kind == LandmarkKind::Error) {
            Span::styled("▌", look::BAD)
        } else {
            Span::default()
        }
    }

    fn view_rule(&self, frame: &mut Frame, rule: Rect, label: Line) {
        let status = self.status();
        let mut left = rule;
        left.width = rule.width.saturating_sub(status.width() as u16 + 2);
        look::rule(frame, left, label);
        look::rule(frame, Rect { x: left.right(), width: rule.width - left.width, ..rule }, status);
        if let Some(search) = self.search.as_ref().filter(|search| search.is_typing) {
            search.query.view_after(frame, left, Span::styled(" / ", look::KEY));
        }
    }

    fn status(&self) -> Line<'static> {
        let matches = self.search.as_ref().and_then(|search| search.status());
        let sideways = self.left.map(|left| match left {
            0 => Span::styled(" unwrapped { } ", look::QUIET),
            _ => Span::styled(format!(" column {} {{ }} ", thousands(left + 1)), look::QUIET),
        });
        let above = (self.top > 0).then(|| Span::styled(format!(" ↑ {} ", thousands(self.top)), look::QUIET));
        let below = match self.last_top().saturating_sub(self.top) {
            0 if self.top == 0 => None,
            0 => Some(Span::styled(" end ", look::QUIET)),
            below => Some(Span::styled(format!(" ↓ {} ", counted(below, "more line")), look::NOTABLE.bold())),
        };
        [matches, sideways, above, below].into_iter().flatten().collect()
    }

    /// The bytes of a row that lie between the left and right edges.
    pub(super) fn columns_in_view(&self, row: &PageRow) -> Range<usize> {
        let Some(left) = self.left else { return row.bytes.clone() };
        let text = &self.page.text()[row.bytes.clone()];
        let skipped = if self.page.is_heading(row.bytes.start) { 0 } else { fitting(text, left) };
        let start = row.bytes.start + skipped;
        start..start + fitting(&text[skipped..], self.area.width.into())
    }

    fn spans(&self, bytes: Range<usize>) -> Vec<Span<'_>> {
        let mut spans = Vec::new();
        let mut start = bytes.start;
        while start < bytes.end {
            let (style, run_end) = self.page.style_at(start);
            let (mark, mark_end) =
                self.search.as_ref().map_or((look::PLAIN, run_end), |search| search.mark(start));
            let end = bytes.end.min(run_end).min(mark_end);
            spans.push(Span::styled(&self.page.text()[start..end], style.patch(mark)));
            start = end;
        }
        spans
    }

    fn text_line(&self, row: &PageRow) -> Line<'_> {
        let mut line = Line::from(" ".repeat(row.indent));
        line.extend(self.spans(self.columns_in_view(row)));
        if self.page.is_heading(row.bytes.start) {
            let rest = usize::from(self.area.width).saturating_sub(line.width() + 1);
            line.push_span(Span::styled(format!(" {}", "─".repeat(rest)), look::QUIET));
        }
        line
    }

    fn fold_line(&self, fold: &Fold, hint: &'static str) -> Line<'_> {
        let mut size = vec![Span::styled(size_of(self.page.text(), fold), look::ACCENT)];
        if let FoldLabel::Stretch { errors: errors @ 1.. } = fold.label {
            size.push(Span::styled(format!(", with {}", counted(errors, "error")), look::BAD));
        }
        match self.search.as_ref().map_or(0, |search| search.count_in(&fold.bytes)) {
            0 => {}
            1 => size.push(Span::styled(", 1 match", look::NOTABLE)),
            matches => size.push(Span::styled(format!(", {} matches", thousands(matches)), look::NOTABLE)),
        }
        size.push(Span::styled(hint, look::KEY));

        let mut line = Line::from(vec![" ".repeat(fold.indent).into(), Span::styled("▸ ", look::ACCENT)]);
        if fold.label == FoldLabel::Titled {
            let room = usize::from(self.area.width)
                .saturating_sub(line.width() + Line::from(size.clone()).width() + 4);
            let (title, body) = self.page.text()[fold.bytes.clone()].split_once('\n').unwrap_or_default();
            let style = self.page.style_at(fold.bytes.start + title.len().saturating_sub(1)).0;
            let title = clipped(title.trim_start(), room);
            let words: Vec<&str> = body[..body.floor_char_boundary(room * 8)].split_whitespace().collect();
            let preview = clipped(&words.join(" "), room.saturating_sub(width_of(&title)));
            line.extend([Span::styled(title, style), Span::styled(format!("  {preview}  "), look::QUIET)]);
        }
        line.extend(size);
        line
    }
}

/// How much a fold hides.
fn size_of(page_text: &str, fold: &Fold) -> String {
    let lines = fold.lines - usize::from(fold.label == FoldLabel::Titled);
    let more = if fold.label == FoldLabel::Rest { "more " } else { "" };
    if fold.bytes.len() / fold.lines > LONG_LINE {
        counted(page_text[fold.bytes.clone()].chars().count(), &format!("{more}character"))
    } else {
        counted(lines, &format!("{more}line"))
    }
}
