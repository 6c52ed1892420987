//! A heat map in a given width. Columns go by number where their names do not fit.

use unicode_width::UnicodeWidthStr;

use super::line::{INDENT, Line, Tone, gap, hanging, span, wrap};
use crate::present::document::HeatMap;
use crate::text::one_line;

pub(super) fn lines(map: &HeatMap, width: usize) -> Vec<Line> {
    let cell_width = map.cells.iter().flatten().map(|(text, _)| text.len()).max().unwrap_or_default();
    let widths = |names: &[String]| -> Vec<usize> {
        names.iter().map(|name| name.width().max(cell_width) + 2).collect()
    };
    let longest =
        |names: &[String]| names.iter().map(|name| name.width()).max().unwrap_or_default().min(width / 3);
    let safe = |names: &[String]| -> Vec<String> { names.iter().map(|name| one_line(name)).collect() };
    let (mut rows, mut columns) = (safe(&map.rows), safe(&map.columns));
    let mut caption = map.caption();
    if INDENT + longest(&rows) + 1 + widths(&columns).iter().sum::<usize>() > width {
        let digits = if map.is_confusion { columns.len().to_string().len() } else { 0 };
        let numbered = columns.iter().zip(1..).map(|(name, number)| format!("{number:>digits$} {name}"));
        if map.is_confusion {
            rows = numbered.collect();
        } else {
            caption += &format!(": {}", numbered.collect::<Vec<_>>().join(", "));
        }
        columns = (1..=columns.len()).map(|number| number.to_string()).collect();
    }
    let (names_width, widths) = (longest(&rows), widths(&columns));

    let mut lines = hanging(vec![gap(INDENT)], &caption, Tone::Faint, width);
    let mut start = 0;
    while start < columns.len() {
        let mut used = INDENT + names_width + 1;
        let fitting = widths[start..].iter().take_while(|&next| {
            used += next;
            used <= width
        });
        let panel = start..start + fitting.count().max(1);
        let padded =
            |text: &str, column: usize| format!("{}{text} ", " ".repeat(widths[column] - 1 - text.width()));
        let heads = panel.clone().map(|column| span(padded(&columns[column], column), Tone::Faint));
        lines.push([gap(INDENT + names_width + 1)].into_iter().chain(heads).collect());
        for (row, name) in rows.iter().enumerate() {
            let cells = panel.clone().map(|column| match &map.cells[row][column] {
                (text, _) if text == "0" => span(padded("·", column), Tone::Faint),
                (text, 0.0) => span(padded(text, column), Tone::Faint),
                (text, heat) if map.is_confusion && row != column => {
                    span(padded(text, column), Tone::Clash(*heat))
                }
                (text, heat) => span(padded(text, column), Tone::Heat(*heat)),
            });
            let mut cells = Some(cells);
            for part in wrap(name, names_width) {
                let padding = gap((names_width + 1).saturating_sub(part.width()));
                let name = [gap(INDENT), span(part, Tone::Plain), padding];
                lines.push(name.into_iter().chain(cells.take().into_iter().flatten()).collect());
            }
        }
        start = panel.end;
    }
    lines
}
