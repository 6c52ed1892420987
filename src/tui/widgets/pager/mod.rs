//! Scrolls, folds and searches a page. It wraps only what is unfolded, and draws only the rows in view.

mod search;
mod view;

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use super::page::{FoldLabel, Landmark, LandmarkKind, Page, PageRow, Shape};
use crate::tui::keys::{Action, Direction, Mode, Scroll};
use search::PageSearch;

/// How many rows are left above an error or a fold that is brought into view.
const LEAD_IN: usize = 2;

#[derive(Default)]
pub struct Pager {
    page: Page,
    /// For each of the page's folds.
    is_open: Vec<bool>,
    /// The folds that were opened one by one, for closing in reverse.
    opened: Vec<usize>,
    rows: Vec<PageRow>,
    /// What `rows` were made for; `None` until the page is first drawn.
    shape: Option<Shape>,
    /// Where the text was last drawn.
    area: Rect,
    top: usize,
    /// How many columns are off the left edge; `None` while lines wrap.
    left: Option<usize>,
    /// The byte from which `[`, `]` and `+` set out, while it is in view.
    cursor: usize,
    /// Whether a key has moved the cursor, which is then marked.
    has_jumped: bool,
    search: Option<PageSearch>,
}

impl Pager {
    pub fn new(page: Page) -> Self {
        Self { is_open: vec![false; page.folds().len()], page, ..Self::default() }
    }

    /// Shows another page, wrapped or not as this one is.
    pub fn turn_to(&mut self, page: Page) {
        *self = Self { left: self.left.and(Some(0)), ..Self::new(page) };
    }

    /// Shows another version of the page, from the same row and with the same folds open.
    pub fn replace(&mut self, page: Page) {
        self.is_open.resize(page.folds().len(), false);
        self.opened.retain(|&fold| fold < page.folds().len());
        self.page = page;
        self.search = None;
        self.rows = self.shape.map_or_else(Vec::new, |shape| self.page.rows(shape, &self.is_open));
        self.top = self.top.min(self.last_top());
    }

    /// The mode that it needs while a search is being typed.
    pub fn mode(&self) -> Option<Mode> {
        self.search.as_ref().filter(|search| search.is_typing).map(|_| Mode::Searching)
    }

    /// What `[` and `]` go to, in a word.
    pub fn landmark_name(&self) -> &'static str {
        match self.page.landmarks().iter().map(|landmark| landmark.kind).max() {
            _ if self.search.is_some() => "match",
            Some(LandmarkKind::Error) => "error",
            Some(LandmarkKind::Turn) => "turn",
            Some(LandmarkKind::Section) | None => "section",
        }
    }

    /// Hands back any action that is not about reading the page.
    pub fn update(&mut self, action: Action) -> Option<Action> {
        match (action, &mut self.search) {
            (Action::Escape, Some(_)) => self.search = None,
            (Action::Enter, Some(search)) if search.is_typing => {
                search.is_typing = false;
                self.search.take_if(|search| search.current().is_none());
            }
            (Action::Scroll(Scroll::Lines(step)), Some(search)) if search.is_typing => self.step_match(step),
            (action @ (Action::Edit(_) | Action::Paste(_)), Some(search)) if search.is_typing => {
                search.edit(&action);
                self.step_match(0);
            }
            (Action::Landmark(direction), Some(_)) => self.step_match(direction.step()),
            (Action::Landmark(direction), None) => self.step_landmark(direction),
            (Action::Search, _) => self.search = Some(PageSearch::new(self.page.text(), self.top_byte())),
            (other, _) => return self.move_or_fold(other),
        }
        None
    }

    fn move_or_fold(&mut self, action: Action) -> Option<Action> {
        match action {
            Action::Scroll(scroll) => {
                self.top = scroll.moved(self.top, self.last_top().max(self.top), self.height());
            }
            Action::Sideways(direction) => self.scroll_sideways(direction),
            Action::Wrap => self.left = if self.left.is_some() { None } else { Some(0) },
            Action::Unfold => self.open(self.next_fold()?),
            Action::Refold => self.close(*self.opened.last()?),
            Action::UnfoldAll => self.toggle_all(),
            Action::Click(position) if self.holds(position) => self.click(position),
            other => return Some(other),
        }
        None
    }

    fn height(&self) -> usize {
        self.area.height.into()
    }

    fn last_top(&self) -> usize {
        self.rows.len().saturating_sub(self.height())
    }

    fn top_byte(&self) -> usize {
        self.rows.get(self.top).map_or(0, |row| row.bytes.start)
    }

    fn rows_in_view(&self) -> Range<usize> {
        self.top.min(self.rows.len())..self.rows.len().min(self.top + self.height())
    }

    /// The row that shows a byte, or whose fold hides it.
    fn row_of(&self, byte: usize) -> usize {
        self.rows.partition_point(|row| row.bytes.start <= byte).saturating_sub(1)
    }

    /// Makes the rows afresh, with the same text at the top.
    fn lay_out(&mut self) {
        let anchor = self.top_byte();
        self.rows = self.page.rows(self.shape.unwrap_or_default(), &self.is_open);
        self.top = self.row_of(anchor).min(self.last_top());
    }

    /// Scrolls no further than it takes to have the most of the page's highlights in view.
    fn show_highlights(&mut self) {
        let highlights = self.page.highlights();
        let rows_of =
            |bytes: &Range<usize>| self.row_of(bytes.start)..self.row_of(bytes.end.saturating_sub(1)) + 1;
        let weight_in_view = |top: usize| -> f32 {
            let share_in_view = |rows: Range<usize>| {
                (rows.start.max(top)..rows.end.min(top + self.height())).len() as f32 / rows.len() as f32
            };
            highlights.iter().map(|(bytes, weight)| weight * share_in_view(rows_of(bytes))).sum()
        };
        let least_scrolled = highlights.iter().map(|(bytes, _)| {
            let rows = rows_of(bytes);
            rows.end.saturating_sub(self.height()).min(rows.start)
        });
        // A screen that starts at a heading is easier to take in than one that starts mid-section.
        let next_heading = |top: usize| {
            let mut rows = self.rows.iter().enumerate().skip(top).take(self.height());
            rows.find(|(_, row)| self.page.is_heading(row.bytes.start)).map(|(position, _)| position)
        };
        let more_in_view =
            |a: &usize, b: &usize| weight_in_view(*a).total_cmp(&weight_in_view(*b)).then(b.cmp(a));
        let best = least_scrolled.max_by(more_in_view).unwrap_or(0);
        let tidier = next_heading(best).filter(|&top| weight_in_view(top) >= weight_in_view(best));
        self.top = tidier.unwrap_or(best);
        self.cursor =
            highlights.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(bytes, _)| bytes.start);
    }

    /// The cursor, or the top of the screen once that has scrolled away.
    fn reading_place(&self) -> usize {
        if self.rows_in_view().contains(&self.row_of(self.cursor)) { self.cursor } else { self.top_byte() }
    }

    /// Goes round the ends. It passes over errors that are in view, and sections that are folded away.
    fn step_landmark(&mut self, direction: Direction) {
        let is_stop = |landmark: &&Landmark| {
            let position = self.row_of(landmark.start);
            let Some(row) = self.rows.get(position) else { return false };
            match landmark.kind {
                LandmarkKind::Error => row.fold.is_some() || !self.rows_in_view().contains(&position),
                LandmarkKind::Section | LandmarkKind::Turn => {
                    row.fold.is_none() || row.bytes.start == landmark.start
                }
            }
        };
        let here = self.reading_place();
        let all = self.page.landmarks();
        let earlier = &all[..all.partition_point(|landmark| landmark.start < here)];
        let later = &all[all.partition_point(|landmark| landmark.start <= here)..];
        let next = match direction {
            Direction::Forward => later.iter().chain(all).find(is_stop),
            Direction::Back => all.iter().chain(earlier).rfind(is_stop),
        };
        let Some(&Landmark { start, kind }) = next else { return };
        let mut lead_in = 0;
        if kind == LandmarkKind::Error {
            let folds = self.unfold_to(start);
            self.opened.extend(folds);
            lead_in = LEAD_IN;
        }
        self.top = self.row_of(start).saturating_sub(lead_in).min(self.last_top());
        self.cursor = start;
        self.has_jumped = true;
    }

    /// Opens the folds that hide a byte, and returns them.
    fn unfold_to(&mut self, byte: usize) -> Vec<usize> {
        let hides = |&fold: &usize| !self.is_open[fold] && self.page.folds()[fold].bytes.contains(&byte);
        let hiding: Vec<usize> = (0..self.is_open.len()).filter(hides).collect();
        if !hiding.is_empty() {
            hiding.iter().for_each(|&fold| self.is_open[fold] = true);
            self.lay_out();
        }
        hiding
    }

    /// A fold that the search has opened closes again when the match moves out of it.
    fn step_match(&mut self, step: isize) {
        let Some(mut search) = self.search.take() else { return };
        search.step(step);
        let found = search.current();
        let is_left =
            |fold: &mut usize| !found.is_some_and(|byte| self.page.folds()[*fold].bytes.contains(&byte));
        let left: Vec<usize> = search.unfolded.extract_if(.., is_left).collect();
        if !left.is_empty() {
            left.into_iter().for_each(|fold| self.is_open[fold] = false);
            self.lay_out();
        }
        if let Some(byte) = found {
            search.unfolded.extend(self.unfold_to(byte));
            self.scroll_to(byte);
        }
        self.search = Some(search);
    }

    fn scroll_to(&mut self, byte: usize) {
        let position = self.row_of(byte);
        if !self.rows_in_view().contains(&position) {
            self.top = position.saturating_sub(self.height() / 3).min(self.last_top());
        }
        if let (Some(left), Some(row)) = (self.left, self.rows.get(position)) {
            let column = super::wrap::width_of(&self.page.text()[row.bytes.start..byte]);
            let width = usize::from(self.area.width);
            if !(left..left + width * 3 / 4).contains(&column) {
                self.left = Some(column.saturating_sub(width / 2));
            }
        }
        self.cursor = byte;
    }

    /// Stops wrapping if it must, and goes no further than the longest line in view.
    fn scroll_sideways(&mut self, direction: Direction) {
        let half = usize::from(self.area.width) / 2;
        let Some(left) = self.left else { return self.left = (direction == Direction::Forward).then_some(0) };
        let is_cut = |row: &PageRow| row.fold.is_none() && self.columns_in_view(row).end < row.bytes.end;
        self.left = Some(match direction {
            Direction::Forward if self.rows[self.rows_in_view()].iter().any(is_cut) => left + half,
            Direction::Forward => left,
            Direction::Back => left.saturating_sub(half),
        });
    }

    /// The fold that `+` opens: the first in view from the reading place on, or else the last above it.
    fn next_fold(&self) -> Option<usize> {
        let here = self.reading_place();
        let mut folded = self.rows[self.rows_in_view()].iter().filter(|row| row.fold.is_some());
        folded.clone().find(|row| row.bytes.end > here).or_else(|| folded.next_back())?.fold
    }

    /// Opens a fold, and scrolls to show as much of it as fits.
    fn open(&mut self, fold: usize) {
        self.is_open[fold] = true;
        self.opened.push(fold);
        self.lay_out();
        let bytes = self.page.folds()[fold].bytes.clone();
        let showing_end = (self.row_of(bytes.end - 1) + 1).saturating_sub(self.height());
        self.top = self.top.max(showing_end.min(self.row_of(bytes.start).saturating_sub(LEAD_IN)));
        self.cursor = bytes.start;
    }

    fn close(&mut self, fold: usize) {
        self.is_open[fold] = false;
        self.opened.retain(|&other| other != fold);
        self.lay_out();
        self.scroll_to(self.page.folds()[fold].bytes.start);
    }

    fn toggle_all(&mut self) {
        let is_any_closed = self.is_open.contains(&false);
        let here = self.reading_place();
        let rows_above = self.row_of(here).saturating_sub(self.top);
        self.is_open.fill(is_any_closed);
        self.opened.clear();
        self.lay_out();
        self.top = self.row_of(here).saturating_sub(rows_above).min(self.last_top());
    }

    /// The open fold that starts on a row.
    fn open_fold_on(&self, row: &PageRow) -> Option<usize> {
        let folds = self.page.folds();
        let first = folds.partition_point(|fold| fold.bytes.start < row.bytes.start);
        let starts_here = |&fold: &usize| folds[fold].bytes.start < row.bytes.end.max(row.bytes.start + 1);
        (first..folds.len()).take_while(starts_here).find(|&fold| self.is_open[fold] && row.fold.is_none())
    }

    /// The text's area counts with the gutter to its left.
    fn holds(&self, position: Position) -> bool {
        self.area.contains(Position { x: position.x.max(self.area.x), ..position })
    }

    /// A click opens a closed fold, and closes an open one by its title or its mark in the gutter.
    fn click(&mut self, position: Position) {
        let Some(row) = self.rows.get(self.top + usize::from(position.y - self.area.y)) else { return };
        let is_handle =
            |&fold: &usize| position.x < self.area.x || self.page.folds()[fold].label == FoldLabel::Titled;
        match (row.fold, self.open_fold_on(row).filter(is_handle)) {
            (Some(closed), _) => self.open(closed),
            (None, Some(open)) => self.close(open),
            (None, None) => {}
        }
    }
}
