//! A document as GitHub-flavoured Markdown.

use crate::present::document::{Align, Block, Cell, Document, Finding, Grid, HeatMap};
use crate::text::one_line;

pub fn render(document: &Document) -> String {
    let blocks = document.blocks.iter().map(block).filter(|block| !block.is_empty());
    [format!("# {}", escaped(&document.title))].into_iter().chain(blocks).collect::<Vec<_>>().join("\n\n")
        + "\n"
}

fn block(block: &Block) -> String {
    let list =
        |items: Vec<String>| items.iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n");
    match block {
        Block::Answers(answers) => {
            let answer = |finding: &Finding| {
                let [question, claim, support] =
                    [&finding.question, &finding.claim, &finding.support].map(|text| escaped(text));
                format!("**{question}**, {claim}; {support}.")
            };
            list(answers.iter().map(answer).collect())
        }
        Block::Heading(name, about) if about.is_empty() => format!("## {}", escaped(name)),
        Block::Heading(name, about) => format!("## {}: {}", escaped(name), escaped(about)),
        Block::Subheading(text) => format!("### {}", escaped(text)),
        Block::Paragraph(text) | Block::Note(text) => prose(text),
        Block::Caveats(caveats) => list(caveats.iter().map(|text| prose(text)).collect()),
        Block::Grid(grid) => grid_table(grid),
        Block::HeatMap(map) => map_table(map),
    }
}

/// Markdown has no charts, so the bars are left out.
fn grid_table(grid: &Grid) -> String {
    let shown = || (0..grid.columns.len()).filter(|&at| grid.columns[at].align != Align::Chart);
    let cell = |cell: &Cell| match cell {
        Cell::Strong(text) => format!("**{}**", escaped(text)),
        _ => escaped(&cell.text()),
    };
    let rows = grid.rows.iter().map(|row| shown().map(|at| cell(&row[at])).collect());
    table(shown().map(|at| escaped(&grid.columns[at].title)).collect(), rows.collect())
}

fn map_table(map: &HeatMap) -> String {
    let corner = map.caption();
    let heads = [&corner].into_iter().chain(&map.columns).map(|name| escaped(name));
    let row = |(name, cells): (&String, &Vec<(String, f64)>)| {
        [escaped(name)].into_iter().chain(cells.iter().map(|(text, _)| text.clone())).collect()
    };
    table(heads.collect(), map.rows.iter().zip(&map.cells).map(row).collect())
}

fn table(heads: Vec<String>, rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let rule = (0..heads.len()).map(|at| if at == 0 { "---" } else { "---:" }.to_owned()).collect();
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    [heads, rule].into_iter().chain(rows).map(line).collect::<Vec<_>>().join("\n")
}

/// Nothing in code is markup, so a piece of code is safe whoever wrote it.
fn prose(text: &str) -> String {
    let pieces = super::code_pieces(text.trim_start()).into_iter();
    let prose: String = pieces
        .map(|(piece, is_code)| if is_code { format!("`{}`", one_line(piece)) } else { escaped(piece) })
        .collect();
    // What opens a paragraph must not open a list.
    let (number, rest) = prose.split_at(prose.find(|c: char| !c.is_ascii_digit()).unwrap_or_default());
    if rest.starts_with(['-', '+']) || rest.starts_with(". ") || rest.starts_with(") ") {
        format!("{number}\\{rest}")
    } else {
        prose
    }
}

/// Text that stays text, also in a table.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in one_line(text).chars() {
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}
