//! A Markdown table, with its columns aligned and its long cells wrapped.

use std::ops::Range;

use pulldown_cmark::Alignment;

use crate::tui::look;
use crate::tui::widgets::page::Page;
use crate::tui::widgets::wrap::{rows, width_of};

/// What a window of 80 columns has room for. A page is set once, for windows of any size.
const MOST_WIDTH: usize = 78;
/// No column is squeezed to less, so a table with many of them is read unwrapped.
const LEAST_COLUMN: usize = 10;
const DIVIDER: &str = " │ ";

pub struct MarkdownTable {
    alignments: Vec<Alignment>,
    /// The first is the head. Each cell is one line.
    rows: Vec<Vec<Page>>,
}

impl MarkdownTable {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, rows: Vec::new() }
    }

    pub fn add_row(&mut self) {
        self.rows.push(Vec::new());
    }

    pub fn add_cell(&mut self) {
        self.rows.last_mut().into_iter().for_each(|row| row.push(Page::default()));
    }

    pub fn open_cell(&mut self) -> Option<&mut Page> {
        self.rows.last_mut()?.last_mut()
    }

    pub fn push_to(&self, page: &mut Page) {
        let widths = self.widths(MOST_WIDTH.saturating_sub(page.margin()));
        for (position, cells) in self.rows.iter().enumerate() {
            let wrapped: Vec<Vec<Range<usize>>> = cells
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| rows(cell.text(), width, 0).collect())
                .collect();
            for line in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
                for (column, (cell, lines)) in cells.iter().zip(&wrapped).enumerate() {
                    page.push(if column == 0 { "" } else { DIVIDER }, look::QUIET);
                    let bytes = lines.get(line).cloned().unwrap_or_default();
                    push_cell(page, cell, bytes, widths[column], self.alignments[column]);
                }
                page.end_line();
            }
            if position == 0 {
                let rules: Vec<String> = widths.iter().map(|&width| "─".repeat(width)).collect();
                page.line(&rules.join("─┼─"), look::QUIET);
            }
        }
    }

    /// Each column's widest cell, with the widest columns capped so that all fit in `room`.
    fn widths(&self, room: usize) -> Vec<usize> {
        let widest = |column| {
            self.rows.iter().filter_map(|row| row.get(column)).map(|cell: &Page| width_of(cell.text())).max()
        };
        let natural: Vec<usize> =
            (0..self.alignments.len()).map(|column| widest(column).unwrap_or(0).max(1)).collect();
        let capped = |cap: usize| natural.iter().map(move |&width| width.min(cap));
        let dividers = natural.len().saturating_sub(1) * width_of(DIVIDER);
        let cap = (LEAST_COLUMN..=room).rfind(|&cap| capped(cap).sum::<usize>() + dividers <= room);
        capped(cap.unwrap_or(LEAST_COLUMN)).collect()
    }
}

fn push_cell(page: &mut Page, cell: &Page, bytes: Range<usize>, width: usize, alignment: Alignment) {
    let text = cell.text()[bytes.clone()].trim_end();
    let spare = width.saturating_sub(width_of(text));
    let before = match alignment {
        Alignment::Right => spare,
        Alignment::Center => spare / 2,
        Alignment::Left | Alignment::None => 0,
    };
    page.push(&" ".repeat(before), look::PLAIN);
    let (mut start, end) = (bytes.start, bytes.start + text.len());
    while start < end {
        let (style, run_end) = cell.style_at(start);
        page.push(&cell.text()[start..run_end.min(end)], style);
        start = run_end;
    }
    page.push(&" ".repeat(spare - before), look::PLAIN);
}
