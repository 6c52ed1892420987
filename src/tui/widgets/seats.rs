//! How far each seat has come, and who sits down next.

use ratatui::text::{Line, Span};

use super::prompt::Prompt;
use super::wrap::{fitted, width_of};
use crate::study::{SeatStatus, Standing, Status};
use crate::text::{listed, thousands};
use crate::tui::look;

pub fn seat_lines(status: &Status, width: u16) -> Vec<Line<'static>> {
    let column = status.seats.iter().map(|seat| width_of(&seat.name())).max().unwrap_or(0);
    status.seats.iter().map(|seat| seat_line(seat, column.min(usize::from(width) / 3), width)).collect()
}

fn seat_line(seat: &SeatStatus, column: usize, width: u16) -> Line<'static> {
    let standing = match seat.standing {
        Standing::Sealed => Span::styled("✓ sealed", look::GOOD),
        Standing::Absent => Span::styled("absent", look::QUIET),
        Standing::Coding if seat.answered == 0 => Span::styled("not started", look::NOTABLE),
        Standing::Coding => Span::styled("still coding", look::NOTABLE),
    };
    let assigned = thousands(seat.assigned);
    let counts = format!("  {:>digits$} of {assigned}  ", thousands(seat.answered), digits = assigned.len());
    let bar = usize::from(width).saturating_sub(column + counts.len() + 14).min(24);
    let mut line = Line::from(fitted(&seat.name(), column) + "  ");
    line.extend(look::progress_bar(seat.answered, seat.assigned, bar));
    line.extend([counts.into(), standing]);
    line
}

/// Asks who is about to code. It suggests no name, since a wrong guess would open another coder's answers.
pub fn ask_coder(status: &Status) -> Prompt {
    let named: Vec<_> = status.waiting().filter_map(|seat| seat.coder.as_ref()).collect();
    let mut message = "Type your name.".to_owned();
    if !named.is_empty() {
        message += &format!(" Still coding: {}.", listed(&named, "and"));
    }
    if status.seats.iter().any(SeatStatus::is_free) {
        message += " A new name takes a free seat.";
    }
    Prompt::new("Who is coding?", message, "")
}
