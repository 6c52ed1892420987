//! Draws `docs/coding-screen.svg` from the real coding screen, on the bundled steps.
//!
//!     cargo run --example screenshot

#[path = "../tests/terminal/rehearsal.rs"]
mod rehearsal;

use std::path::Path;

use rehearsal::Stage;
use vt100::{Cell, Color, Screen};

const COLUMNS: u16 = 112;
const ROWS: u16 = 34;
/// A cell's size and the margin, in pixels.
const WIDTH: u16 = 8;
const HEIGHT: u16 = 18;
const MARGIN: u16 = 12;

const PAPER: &str = "#1b1f27";
const INK: &str = "#d9dee7";
const PALETTE: [&str; 8] = [PAPER, "#f28b82", "#8fd19e", "#e8cf7d", "#8ab4f8", "#e0a3f0", "#6fd0dc", INK];

fn main() {
    let (stage, root) = (Stage::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    std::fs::copy(root.join("samples/steps.jsonl"), stage.path("steps.jsonl")).unwrap();
    stage
        .run("draw steps.jsonl --codebook steps --weight units --rule class=rule -n 40 --seed 3 --out study");
    let mut terminal = stage.open("code study --coder ann", COLUMNS, ROWS);
    terminal.wait_for("Guide").send("\r").send(&"pm".repeat(10)).wait_for("10 done");
    std::fs::write(root.join("docs/coding-screen.svg"), svg(terminal.screen())).unwrap();
}

fn svg(screen: &Screen) -> String {
    let (width, height) = (COLUMNS * WIDTH + 2 * MARGIN, ROWS * HEIGHT + 2 * MARGIN);
    let rows: String = (0..ROWS).map(|row| row_svg(screen, row)).collect();
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" role="img">
<title>The coding screen: a card above, and the options with their keys below</title>
<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>
<g transform="translate({MARGIN} {MARGIN})" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13.3">
{rows}</g>
</svg>
"#
    )
}

/// Cells that look alike, and that are all text or all one kind of line, go in one element.
fn row_svg(screen: &Screen, row: u16) -> String {
    let cells: Vec<(u16, &Cell)> = (0..COLUMNS).filter_map(|at| Some((at, screen.cell(row, at)?))).collect();
    let look = |cell: &Cell| {
        (
            cell.fgcolor(),
            cell.bold(),
            cell.dim(),
            cell.inverse(),
            cell.contents().chars().find(|sign| !sign.is_ascii()),
        )
    };
    cells.chunk_by(|a, b| look(a.1) == look(b.1)).map(|run| run_svg(run, row * HEIGHT)).collect()
}

/// Fonts leave gaps between box-drawing characters, so those are drawn as lines.
fn stroke(cell: &Cell) -> Option<&'static str> {
    match cell.contents() {
        "─" | "│" => Some(r#"stroke-width="1""#),
        "━" => Some(r#"stroke-width="3""#),
        "┄" => Some(r#"stroke-dasharray="2""#),
        _ => None,
    }
}

fn run_svg(run: &[(u16, &Cell)], y: u16) -> String {
    let (column, first) = run[0];
    let (x, width) = (column * WIDTH, run.len() as u16 * WIDTH);
    let colour = if let Color::Idx(index) = first.fgcolor() { PALETTE[usize::from(index % 8)] } else { INK };
    let weight = [(first.bold(), r#" font-weight="bold""#), (first.dim(), r#" opacity=".55""#)];
    let weight: String = weight.iter().filter_map(|(is_on, attribute)| is_on.then_some(*attribute)).collect();
    if let Some(stroke) = stroke(first) {
        let across = format!("M{x} {}h{width}", y + HEIGHT / 2);
        let path =
            if first.contents() == "│" { format!("M{} {y}v{HEIGHT}", x + WIDTH / 2) } else { across };
        return format!("<path d=\"{path}\" stroke=\"{colour}\" {stroke}{weight}/>\n");
    }
    let (mut svg, ink) = match first.inverse() {
        true => (
            format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{HEIGHT}\" fill=\"{colour}\"/>\n"),
            PAPER,
        ),
        false => (String::new(), colour),
    };
    let text: String =
        run.iter().map(|(_, cell)| if cell.has_contents() { cell.contents() } else { " " }).collect();
    let columns = |text: &str| text.chars().count() as u16 * WIDTH;
    let (x, words) = (x + width - columns(text.trim_start()), text.trim());
    if !words.is_empty() {
        let escaped =
            words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(' ', "\u{a0}");
        let (baseline, length) = (y + HEIGHT - 5, columns(words));
        svg += &format!(
            "<text x=\"{x}\" y=\"{baseline}\" textLength=\"{length}\" fill=\"{ink}\"{weight}>{escaped}</text>\n"
        );
    }
    svg
}
