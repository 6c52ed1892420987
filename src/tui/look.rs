//! The look that all screens share.
//!
//! Colours come from the terminal's own palette and leave its background alone, so they suit
//! light and dark themes alike. Whatever a colour says, a mark or a word says too.

use std::path::Path;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, BorderType, Clear, Padding};

use super::keys::{Binding, LANDMARK, Mode};
use super::widgets::wrap::{clipped, width_of, wrapped};
use crate::present::Tone;
use crate::text::Error;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().cyan();
pub const HEADING: Style = ACCENT.bold();
pub const KEY: Style = HEADING;
pub const CODE: Style = ACCENT;
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
/// Not yellow, which light themes wash out.
pub const NOTABLE: Style = Style::new().magenta();
pub const SELECTED: Style = Style::new().reversed();

/// A message that stays until the next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    text: String,
    style: Style,
}

impl Notice {
    pub fn done(text: impl Into<String>) -> Self {
        Self { text: text.into(), style: GOOD.bold() }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { text: text.into(), style: NOTABLE.bold() }
    }

    pub fn lines(&self, width: u16) -> Vec<Line<'static>> {
        wrapped(&self.text, width, self.style)
    }
}

impl From<Error> for Notice {
    fn from(error: Error) -> Self {
        Self { text: error.to_string(), style: BAD.bold() }
    }
}

/// `area` less a column at each side.
pub fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// Splits up to `rows` off the top of `area`.
pub fn take_top(area: &mut Rect, rows: usize) -> Rect {
    let top = Rect { height: rows.min(area.height.into()) as u16, ..*area };
    (area.y, area.height) = (top.bottom(), area.height - top.height);
    top
}

/// Splits up to `rows` off the bottom of `area`.
pub fn take_bottom(area: &mut Rect, rows: usize) -> Rect {
    let height = rows.min(area.height.into()) as u16;
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

/// Draws `lines` at the top of `area`, and leaves the rest.
pub fn put_top(frame: &mut Frame, area: &mut Rect, lines: Vec<Line>) {
    let top = take_top(area, lines.len());
    frame.render_widget(Text::from(lines), inset(top));
}

/// Draws `lines` at the bottom of `area`, and leaves the rest.
pub fn put_bottom(frame: &mut Frame, area: &mut Rect, lines: Vec<Line>) {
    let bottom = take_bottom(area, lines.len());
    frame.render_widget(Text::from(lines), inset(bottom));
}

/// Draws a screen's first row, and leaves the rest. `aside` gives way where room is short.
pub fn title_bar(frame: &mut Frame, area: &mut Rect, name: &str, details: Vec<Span>, aside: &str) {
    let bar = take_top(area, 1);
    let name = Span::styled(format!(" {} ", clipped(name, bar.width.into())), HEADING.reversed());
    let line = Line::from_iter([name, " ".into()].into_iter().chain(details));
    let room = usize::from(bar.width).saturating_sub(line.width() + 3);
    frame.render_widget(line, bar);
    if room >= width_of(aside).min(8) {
        frame.render_widget(Span::styled(clipped(aside, room), QUIET).into_right_aligned_line(), inset(bar));
    }
}

/// Draws a rule across `row`, with `label` set into it.
pub fn rule(frame: &mut Frame, row: Rect, label: Line) {
    frame.render_widget(Line::styled("─".repeat(row.width.into()), QUIET), row);
    let inner = inset(row);
    frame.render_widget(Clear, Rect { width: label.width().min(inner.width.into()) as u16, ..inner });
    frame.render_widget(label, inner);
}

pub fn progress_bar(done: usize, total: usize, width: usize) -> [Span<'static>; 2] {
    // It is empty only before the first, and full only after the last.
    let filled = (done * width).checked_div(total).unwrap_or(0).max(done.min(1)).min(width);
    [Span::styled("━".repeat(filled), GOOD), Span::styled("┄".repeat(width - filled), QUIET)]
}

/// What was saved on the card just left, and the key that reopens it.
pub fn just_left(lead: &str, saved: &str, width: u16) -> Line<'static> {
    let saved = clipped(saved, usize::from(width).saturating_sub(lead.len() + 11));
    let way_back = [Span::styled("  <", KEY), Span::styled(" reopens", QUIET)];
    [Span::styled(clipped(lead, width.into()), QUIET), saved.into()].into_iter().chain(way_back).collect()
}

/// The style of a piece of the report. A heat map's cells set both of their colours.
pub fn of_tone(tone: Tone) -> Style {
    match (tone, tone.heat_colours()) {
        (_, Some((back, front))) => Style::new().bg(Color::Indexed(back)).fg(Color::Indexed(front)),
        (Tone::Strong, _) => STRONG,
        (Tone::Heading, _) => HEADING,
        (Tone::Faint, _) => QUIET,
        (Tone::Bar, _) => ACCENT,
        (Tone::Caveat, _) => NOTABLE.bold(),
        _ => PLAIN,
    }
}

/// The last part of a path.
pub fn short_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The width of the text in a [`popup`] that would like to be `wanted` wide.
pub fn popup_width(area: Rect, wanted: u16) -> u16 {
    wanted.min(area.width.saturating_sub(6))
}

/// Draws a box in the middle of `area`, and returns the room inside it.
pub fn popup(frame: &mut Frame, area: Rect, title: &str, width: u16, height: usize) -> Rect {
    let height = height.saturating_add(2).min(area.height.into()) as u16;
    let outer = area.centered(Constraint::Length(width + 4), Constraint::Length(height));
    let title = Span::styled(format!(" {} ", clipped(title, width.into())), HEADING);
    let block =
        Block::bordered().border_type(BorderType::Rounded).padding(Padding::horizontal(1)).title(title);
    frame.buffer_mut().set_style(area, QUIET);
    // Whole rows are cleared, since the ends of lines beside the box read as part of it.
    frame.render_widget(Clear, Rect { x: area.x, width: area.width, ..outer });
    frame.render_widget(&block, outer);
    block.inner(outer)
}

/// The widths that a panel beside the card may have, narrowest first.
pub fn side_widths(area: Rect) -> impl Iterator<Item = u16> {
    const LEAST_CARD: u16 = 52;
    let most = area.width.saturating_sub(LEAST_CARD).min(90);
    ((area.width / 2).clamp(56, 82) - 2..=most).step_by(4)
}

/// Splits `area` at a vertical rule, with `width` columns to its right.
pub fn side_by_side(frame: &mut Frame, area: Rect, width: u16) -> [Rect; 2] {
    let parts = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(width)];
    let [left, line, right] = area.layout(&Layout::horizontal(parts));
    frame.render_widget(Text::from(vec![Line::styled("│", QUIET); line.height.into()]), line);
    [left, right]
}

/// Draws the keys of `mode`, as many as fit. `landmark` is what `[` and `]` go to.
pub fn footer(frame: &mut Frame, area: Rect, mode: Mode, landmark: &str) {
    let mut shown: Vec<&Binding> =
        Binding::all_in(mode).filter(|binding| !binding.brief.is_empty()).collect();
    let line = |shown: &[&Binding]| {
        let entry = |binding: &&Binding| {
            let brief = if binding.brief == LANDMARK { landmark } else { binding.brief };
            [Span::styled(binding.short_name(), KEY), Span::raw(format!(" {brief}  "))]
        };
        Line::from_iter(shown.iter().flat_map(entry))
    };
    while line(&shown).width() > area.width.into()
        && let Some(last) = shown.iter().rposition(|binding| !binding.is_essential())
    {
        shown.remove(last);
    }
    frame.render_widget(line(&shown), inset(area));
}
