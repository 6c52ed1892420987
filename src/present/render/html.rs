//! A document as one page with its charts in SVG. It has no script and fetches nothing.

use unicode_width::UnicodeWidthStr;

use crate::present::document::{Align, Bar, Block, Cell, Document, Finding, Grid, HeatMap};
use crate::text::one_line;

const STYLE: &str = include_str!("page.css");

/// Sizes in pixels: a bar's track, the room on either side of it, and a heat map's cells and letters.
const TRACK: f64 = 200.0;
const BLEED: f64 = 16.0;
const CELL_HEIGHT: usize = 28;
const LETTER: usize = 8;

pub fn render(document: &Document) -> String {
    let title = escaped(&document.title);
    let body: String = document.blocks.iter().map(|one| block(one) + "\n").collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n<h1>{title}</h1>\n{body}</main>\n</body>\n</html>\n"
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Answers(answers) => {
            let answer = |finding: &Finding| {
                let [question, claim, support] =
                    [&finding.question, &finding.claim, &finding.support].map(|text| escaped(text));
                format!("<dt>{question}</dt><dd><strong>{claim}</strong> {support}</dd>\n")
            };
            format!("<dl class=\"answers\">\n{}</dl>", answers.iter().map(answer).collect::<String>())
        }
        Block::Heading(name, about) => format!("<h2>{} <span>{}</span></h2>", escaped(name), escaped(about)),
        Block::Subheading(text) => format!("<h3>{}</h3>", escaped(text)),
        Block::Paragraph(text) => format!("<p>{}</p>", prose(text)),
        Block::Note(text) => format!("<p class=\"faint\">{}</p>", prose(text)),
        Block::Caveats(caveats) => {
            let items: String = caveats.iter().map(|text| format!("<li>{}</li>\n", prose(text))).collect();
            format!("<ul class=\"caveats\">\n{items}</ul>")
        }
        Block::Grid(grid) if grid.rows.is_empty() => String::new(),
        Block::Grid(grid) => table(grid),
        Block::HeatMap(map) => heat_map(map),
    }
}

fn table(grid: &Grid) -> String {
    // A figure takes two cells, so that values and intervals each line up.
    let has_limits = |at: usize| grid.rows.iter().any(|row| matches!(row[at], Cell::Figure(_, Some(_))));
    let is_double: Vec<bool> = (0..grid.columns.len()).map(has_limits).collect();
    let heads = grid.columns.iter().zip(&is_double).map(|(column, is_double)| match column.align {
        Align::Chart => format!("<th scope=\"col\">{}</th>", axis()),
        _ if *is_double => format!("<th scope=\"col\" colspan=\"2\">{}</th>", escaped(&column.title)),
        _ => format!("<th scope=\"col\">{}</th>", escaped(&column.title)),
    });
    let row = |row: &Vec<Cell>| {
        let cells: String =
            row.iter().zip(&is_double).map(|(one, is_double)| cell(one, *is_double)).collect();
        format!("<tr>{cells}</tr>\n")
    };
    let (heads, rows): (String, String) = (heads.collect(), grid.rows.iter().map(row).collect());
    format!(
        "<div class=\"wide\"><table>\n<thead><tr>{heads}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>"
    )
}

fn cell(cell: &Cell, is_double: bool) -> String {
    let span = if is_double { " colspan=\"2\"" } else { "" };
    match cell {
        Cell::Text(text) => format!("<td{span}>{}</td>", escaped(text)),
        Cell::Strong(text) => format!("<td{span}><strong>{}</strong></td>", escaped(text)),
        Cell::Undefined(reason) => format!("<td class=\"faint\"{span}>{}</td>", escaped(reason)),
        Cell::Figure(value, Some((low, high))) => {
            format!("<td>{value}</td><td class=\"limits\">({low} to {high})</td>")
        }
        Cell::Figure(value, None) => format!("<td>{value}</td>{}", if is_double { "<td></td>" } else { "" }),
        Cell::Bar(bar) => {
            format!("<td class=\"chart\">{}</td>", bar.as_ref().map(interval_bar).unwrap_or_default())
        }
    }
}

fn along(share: f64) -> String {
    format!("{:.1}", BLEED + TRACK * share.clamp(0.0, 1.0))
}

fn axis() -> String {
    let label = |share: f64| format!("<text x=\"{}\" y=\"12\">{}%</text>", along(share), share * 100.0);
    format!(
        "<svg class=\"axis\" width=\"{}\" height=\"14\">{}</svg>",
        TRACK + 2.0 * BLEED,
        [0.0, 0.5, 1.0].map(label).concat()
    )
}

fn interval_bar(bar: &Bar) -> String {
    let ticks = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| format!("M{} 0v30", along(share))).concat();
    format!(
        "<svg width=\"{}\" height=\"30\" aria-hidden=\"true\"><path class=\"ticks\" d=\"{ticks}\"/>\
         <path class=\"interval\" d=\"M{} 15H{}\"/><circle cx=\"{}\" cy=\"15\" r=\"4.5\"/></svg>",
        TRACK + 2.0 * BLEED,
        along(bar.low),
        along(bar.high),
        along(bar.value),
    )
}

fn heat_map(map: &HeatMap) -> String {
    let longest = |texts: &mut dyn Iterator<Item = &String>| {
        LETTER * texts.map(|text| one_line(text).width()).max().unwrap_or(0)
    };
    let (left, heads) = (longest(&mut map.rows.iter()) + 12, longest(&mut map.columns.iter()));
    let least = (longest(&mut map.cells.iter().flatten().map(|(text, _)| text)) + 14).max(42);
    // Long names slant, so that the cells stay narrow.
    let slants = (heads + 10) * map.columns.len() > 520;
    let (step, top, right) =
        if slants { (least, heads * 3 / 4 + 16, heads * 3 / 4) } else { (least.max(heads + 10), 22, 0) };
    let middle = |column: usize| left + column * step + step / 2;

    let mut shapes = String::new();
    for (column, name) in map.columns.iter().enumerate() {
        let (x, y) = (middle(column), top - 7);
        let turn = if slants {
            format!(" class=\"slant\" transform=\"rotate(-45 {x} {y})\"")
        } else {
            String::new()
        };
        shapes += &format!("<text x=\"{x}\" y=\"{y}\"{turn}>{}</text>", escaped(name));
    }
    for (row, (name, cells)) in map.rows.iter().zip(&map.cells).enumerate() {
        let (y, baseline) = (top + row * CELL_HEIGHT, top + row * CELL_HEIGHT + 18);
        shapes +=
            &format!("\n<text class=\"name\" x=\"{}\" y=\"{baseline}\">{}</text>", left - 8, escaped(name));
        for (column, (text, heat)) in cells.iter().enumerate() {
            let size = format!(
                "x=\"{}\" y=\"{y}\" width=\"{}\" height=\"{}\"",
                left + column * step,
                step - 2,
                CELL_HEIGHT - 2
            );
            let class = if map.is_confusion && row != column { "clash" } else { "heat" };
            shapes += &match heat {
                0.0 => format!("<rect {size}/>"),
                _ => format!("<rect class=\"{class}\" {size} fill-opacity=\"{:.2}\"/>", 0.12 + 0.58 * heat),
            };
            if text != "0" {
                shapes += &format!("<text x=\"{}\" y=\"{baseline}\">{text}</text>", middle(column) - 1);
            }
        }
    }
    let caption = escaped(&map.caption());
    let (width, height) = (left + map.columns.len() * step + right, top + map.rows.len() * CELL_HEIGHT);
    format!(
        "<figure class=\"wide\"><svg class=\"map\" width=\"{width}\" height=\"{height}\" role=\"img\" aria-label=\"{caption}\">\
         {shapes}</svg>\n<figcaption>{caption}</figcaption></figure>"
    )
}

/// A paragraph, in which what stands between backticks is code.
fn prose(text: &str) -> String {
    let pieces = super::code_pieces(text).into_iter();
    pieces
        .map(
            |(piece, is_code)| {
                if is_code { format!("<code>{}</code>", escaped(piece)) } else { escaped(piece) }
            },
        )
        .collect()
}

fn escaped(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
