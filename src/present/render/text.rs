//! A document as lines for a terminal. The `report` command prints them and the report screen
//! draws them.

use unicode_width::UnicodeWidthStr;

use super::line::{INDENT, Line, Tone, gap, hanging, span, width_of};
use super::{text_grid, text_map};
use crate::present::document::{Block, Document, Finding};
use crate::text::one_line;

/// The document in lines no wider than `width`, or than 40 if that is more. Nothing is cut off.
pub fn lay_out(document: &Document, width: usize) -> Vec<Line> {
    let width = width.max(40);
    let mut lines = hanging(Vec::new(), &document.title, Tone::Heading, width);
    let mut follows_heading = false;
    for block in &document.blocks {
        let block_lines = block_lines(block, width);
        if !follows_heading && !block_lines.is_empty() {
            lines.push(Line::new());
        }
        lines.extend(block_lines);
        follows_heading = matches!(block, Block::Heading(..) | Block::Subheading(_));
    }
    for line in &mut lines {
        while line.pop_if(|span| span.text.trim().is_empty()).is_some() {}
        if let Some(last) =
            line.last_mut().filter(|last| !matches!(last.tone, Tone::Heat(_) | Tone::Clash(_)))
        {
            last.text.truncate(last.text.trim_end().len());
        }
    }
    lines
}

fn block_lines(block: &Block, width: usize) -> Vec<Line> {
    match block {
        Block::Answers(answers) => {
            let room =
                answers.iter().map(|finding| one_line(&finding.question).width()).max().unwrap_or_default();
            let answer = |Finding { question, claim, support }: &Finding| {
                named(question, room, &[(&format!("{claim};"), Tone::Strong), (support, Tone::Plain)], width)
            };
            answers.iter().flat_map(answer).collect()
        }
        Block::Heading(name, about) => {
            let mut lines = named(name, 0, &[(about, Tone::Plain)], width);
            lines.push(vec![span("─".repeat(width), Tone::Faint)]);
            lines
        }
        Block::Subheading(text) => hanging(Vec::new(), text, Tone::Strong, width),
        Block::Paragraph(text) => hanging(Vec::new(), text, Tone::Plain, width),
        Block::Note(text) => hanging(Vec::new(), text, Tone::Faint, width),
        Block::Caveats(caveats) => caveats
            .iter()
            .flat_map(|text| hanging(vec![span("! ", Tone::Caveat)], text, Tone::Plain, width))
            .collect(),
        Block::Grid(grid) => text_grid::lines(grid, width),
        Block::HeatMap(map) => text_map::lines(map, width),
    }
}

/// `texts` beside a name in a column of at least `room`, or below a name that is too long for that.
fn named(name: &str, room: usize, texts: &[(&str, Tone)], width: usize) -> Vec<Line> {
    let shown = one_line(name);
    let room = room.max(shown.width());
    let (mut lines, mut start) = match room <= width / 4 {
        true => (Vec::new(), vec![span(&shown, Tone::Heading), gap(room - shown.width() + 2)]),
        false => (hanging(Vec::new(), name, Tone::Heading, width), vec![gap(INDENT)]),
    };
    for (text, tone) in texts {
        let below = vec![gap(width_of(&start))];
        lines.extend(hanging(std::mem::replace(&mut start, below), text, *tone, width));
    }
    lines.retain(|line| line.iter().any(|span| !span.text.trim().is_empty()));
    lines
}
