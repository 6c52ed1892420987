//! A table in a given width. Bars shorten first, then text wraps, and then columns move to a
//! second table.

use unicode_width::UnicodeWidthStr;

use super::line::{INDENT, Line, Tone, gap, span, width_of, wrap};
use crate::present::document::{Align, Bar, Cell, Grid};
use crate::text::one_line;

const GUTTER: usize = 2;
const BAR_WIDTHS: std::ops::RangeInclusive<usize> = 8..=25;

/// Text wraps to this width before a table is divided.
const NARROWEST_TEXT: usize = 12;

/// A figure wider than this may wrap too.
const WIDEST_FIGURE: usize = 24;

/// A column, measured.
struct Measured<'a> {
    title: &'a str,
    align: Align,
    cells: Vec<&'a Cell>,
    /// The widths of its figures' values and of their intervals, which line up.
    parts: [usize; 2],
    least: usize,
    width: usize,
}

pub(super) fn lines(grid: &Grid, width: usize) -> Vec<Line> {
    let room = width - INDENT;
    let mut rest: Vec<usize> = (1..grid.columns.len()).filter(|_| !grid.rows.is_empty()).collect();
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let mut columns = vec![measure(grid, 0)];
        let least = |column: &Measured| column.least + GUTTER;
        for next in rest.iter().map(|&at| measure(grid, at)) {
            if columns.len() > 1 && columns.iter().chain([&next]).map(least).sum::<usize>() > room + GUTTER {
                break;
            }
            columns.push(next);
        }
        rest.drain(..columns.len() - 1);
        fit(&mut columns, room);
        lines.extend((!lines.is_empty()).then(Line::new));
        lines.extend(row(&columns, Measured::heading));
        (0..grid.rows.len()).for_each(|at| lines.extend(row(&columns, |column| column.cell(at))));
    }
    lines
}

fn measure(grid: &Grid, at: usize) -> Measured<'_> {
    let (column, cells): (_, Vec<&Cell>) =
        (&grid.columns[at], grid.rows.iter().map(|row| &row[at]).collect());
    let (mut parts, mut text) = ([0; 2], one_line(&column.title).width());
    for cell in &cells {
        match cell {
            Cell::Figure(value, interval) => {
                parts = [parts[0].max(value.len()), parts[1].max(limits(interval).width())]
            }
            _ => text = text.max(one_line(&cell.text()).width()),
        }
    }
    let figures = parts[0] + parts[1];
    let (least, width) = match column.align {
        Align::Chart => (*BAR_WIDTHS.start(), *BAR_WIDTHS.start()),
        _ => (figures.min(WIDEST_FIGURE).max(text.min(NARROWEST_TEXT)), figures.max(text)),
    };
    Measured { title: &column.title, align: column.align, cells, parts, least, width }
}

/// An interval after its value. A dash saves room, but cannot stand beside a sign.
fn limits(interval: &Option<(String, String)>) -> String {
    match interval {
        Some((low, high)) if low.starts_with(['-', '+']) || high.starts_with('+') => {
            format!(" ({low} to {high})")
        }
        Some((low, high)) => format!(" ({low}–{high})"),
        None => String::new(),
    }
}

/// Narrows the widest text until the columns fit, and gives the bars any room that is left.
fn fit(columns: &mut [Measured], room: usize) {
    let used =
        |columns: &[Measured]| columns.iter().map(|column| column.width + GUTTER).sum::<usize>() - GUTTER;
    while used(columns) > room {
        let loosest = columns.iter_mut().filter(|column| column.width > column.least);
        let Some(column) = loosest.max_by_key(|column| column.width - column.least) else { break };
        column.width = (column.width - 1).min(room);
    }
    let spare = room.saturating_sub(used(columns));
    if let Some(bars) = columns.iter_mut().find(|column| column.align == Align::Chart) {
        bars.width = (bars.width + spare).min(*BAR_WIDTHS.end());
    }
}

fn row<'a>(columns: &[Measured<'a>], cell: impl Fn(&Measured<'a>) -> Vec<Line>) -> Vec<Line> {
    let cells: Vec<Vec<Line>> = columns.iter().map(cell).collect();
    let line = |depth: usize| {
        let mut line = vec![gap(INDENT)];
        for (column, cell) in columns.iter().zip(&cells) {
            let part = cell.get(depth).cloned().unwrap_or_default();
            let padding = column.width.saturating_sub(width_of(&part));
            let before = if column.align == Align::Right { padding } else { 0 };
            line.extend([gap(before)].into_iter().chain(part).chain([gap(padding - before + GUTTER)]));
        }
        line
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or_default()).map(line).collect()
}

impl Measured<'_> {
    fn wrapped(&self, text: &str, tone: Tone) -> Vec<Line> {
        wrap(text, self.width).into_iter().map(|text| vec![span(text, tone)]).collect()
    }

    fn heading(&self) -> Vec<Line> {
        match self.align {
            Align::Chart => vec![vec![span(format!("0{:>1$}", "100%", self.width - 1), Tone::Faint)]],
            _ => self.wrapped(self.title, Tone::Faint),
        }
    }

    fn cell(&self, row: usize) -> Vec<Line> {
        let [value_width, limits_width] = self.parts;
        match self.cells[row] {
            Cell::Text(text) => self.wrapped(text, Tone::Plain),
            Cell::Strong(text) => self.wrapped(text, Tone::Strong),
            Cell::Undefined(reason) => self.wrapped(reason, Tone::Faint),
            cell @ Cell::Figure(..) if value_width + limits_width > self.width => {
                self.wrapped(&cell.text(), Tone::Plain)
            }
            Cell::Figure(value, interval) => vec![vec![
                span(format!("{value:>value_width$}"), Tone::Plain),
                span(format!("{:limits_width$}", limits(interval)), Tone::Faint),
            ]],
            Cell::Bar(bar) => bar.iter().map(|bar| drawn(bar, self.width)).collect(),
        }
    }
}

/// `····━━●━━··`: the interval as a heavy line, with the estimate on it.
fn drawn(bar: &Bar, width: usize) -> Line {
    let [low, value, high] =
        [bar.low, bar.value, bar.high].map(|at| (at.clamp(0.0, 1.0) * (width - 1) as f64).round() as usize);
    vec![
        span("·".repeat(low), Tone::Faint),
        span(format!("{}●{}", "━".repeat(value - low), "━".repeat(high - value)), Tone::Bar),
        span("·".repeat(width - 1 - high), Tone::Faint),
    ]
}
