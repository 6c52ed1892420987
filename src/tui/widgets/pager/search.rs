//! Finds what is typed, in any letter case.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use crate::text::thousands;
use crate::tui::keys::Action;
use crate::tui::look;
use crate::tui::widgets::editor::Editor;

pub struct PageSearch {
    pub query: Editor,
    pub is_typing: bool,
    /// The folds that are open only to show the current match.
    pub unfolded: Vec<usize>,
    /// The page in lower case, with every byte where it was.
    haystack: String,
    /// The byte at the top of the screen when the search began.
    origin: usize,
    matches: Vec<Range<usize>>,
    current: usize,
}

impl PageSearch {
    pub fn new(text: &str, origin: usize) -> Self {
        Self {
            query: Editor::default(),
            is_typing: true,
            unfolded: Vec::new(),
            haystack: lower_in_place(text),
            origin,
            matches: Vec::new(),
            current: 0,
        }
    }

    pub fn edit(&mut self, action: &Action) {
        self.query.update(action);
        let needle = lower_in_place(self.query.text());
        self.matches.clear();
        if !needle.is_empty() {
            let starts = memchr::memmem::find_iter(self.haystack.as_bytes(), &needle);
            self.matches.extend(starts.map(|start| start..start + needle.len()));
        }
        self.current = self.matches.partition_point(|found| found.start < self.origin);
    }

    /// Goes round the ends.
    pub fn step(&mut self, step: isize) {
        let next = (self.current as isize + step).checked_rem_euclid(self.matches.len() as isize);
        self.current = next.unwrap_or(0) as usize;
    }

    /// Where the current match starts.
    pub fn current(&self) -> Option<usize> {
        self.matches.get(self.current).map(|found| found.start)
    }

    pub fn count_in(&self, bytes: &Range<usize>) -> usize {
        let before = |byte: usize| self.matches.partition_point(|found| found.start < byte);
        before(bytes.end) - before(bytes.start)
    }

    /// How the byte at `offset` is marked, and up to where.
    pub fn mark(&self, offset: usize) -> (Style, usize) {
        let next = self.matches.partition_point(|found| found.end <= offset);
        match self.matches.get(next) {
            None => (look::PLAIN, usize::MAX),
            Some(found) if found.start > offset => (look::PLAIN, found.start),
            Some(found) if next == self.current => {
                (look::NOTABLE.reversed().bold().underlined().not_dim(), found.end)
            }
            Some(found) => (look::SELECTED, found.end),
        }
    }

    pub fn status(&self) -> Option<Span<'static>> {
        match self.matches.len() {
            _ if self.query.text().is_empty() => None,
            0 => Some(Span::styled(" no match ", look::BAD)),
            all => Some(format!(" match {} of {} [ ] ", thousands(self.current + 1), thousands(all)).into()),
        }
    }
}

/// Lower case, but for the few letters whose other case has another length.
fn lower_in_place(text: &str) -> String {
    let lower = |c: char| match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ => c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c),
    };
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(lower).collect() }
}
