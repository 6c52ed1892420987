//! Text being typed.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;
use ratatui::widgets::Clear;
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::wrap::{rows, width_of};
use crate::text::one_line;
use crate::tui::keys::Action;
use crate::tui::look;

pub const CANCELLED: &str = "Cancelled. Backspace brings back what you typed.";

/// What a key does to text. Terminals report as Alt what `tui_input` knows only as Meta.
pub fn edit_request(key: &KeyEvent) -> Option<InputRequest> {
    match (key.code, key.modifiers) {
        (KeyCode::Char('b') | KeyCode::Left, KeyModifiers::ALT) => Some(InputRequest::GoToPrevWord),
        (KeyCode::Char('f') | KeyCode::Right, KeyModifiers::ALT) => Some(InputRequest::GoToNextWord),
        (KeyCode::Char('d') | KeyCode::Delete, KeyModifiers::ALT) => Some(InputRequest::DeleteNextWord),
        (KeyCode::Char('d'), KeyModifiers::CONTROL) => Some(InputRequest::DeleteNextChar),
        _ => to_input_request(&Event::Key(*key)),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Editor(Input);

impl Editor {
    pub fn new(text: impl Into<String>) -> Self {
        Self(Input::new(text.into()))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    /// Takes edits and pastes, and ignores other actions.
    pub fn update(&mut self, action: &Action) {
        match action {
            Action::Edit(request) => drop(self.0.handle(*request)),
            Action::Paste(pasted) => {
                // Terminals paste a line break as a carriage return.
                let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
                let (before, after) = self.halves();
                let cursor = self.0.cursor() + pasted.chars().count();
                self.0 = Input::new([before, &pasted, after].concat()).with_cursor(cursor);
            }
            _ => {}
        }
    }

    fn halves(&self) -> (&str, &str) {
        let cursor = self.text().char_indices().nth(self.0.cursor());
        self.text().split_at(cursor.map_or(self.text().len(), |(byte, _)| byte))
    }

    /// The rows that the text takes after `lead` in `width` columns.
    pub fn height_after(&self, width: u16, lead: &Span) -> usize {
        rows(&one_line(self.text()), usize::from(width).saturating_sub(lead.width() + 1).max(1), 0).count()
    }

    /// Draws it in a few rows at the bottom of `area`, and leaves the rest.
    pub fn view_at_bottom(&self, frame: &mut Frame, area: &mut Rect, lead: Span) {
        let rows =
            self.height_after(look::inset(*area).width, &lead).min(usize::from(area.height) / 4).max(1);
        self.view_after(frame, look::inset(look::take_bottom(area, rows)), lead);
    }

    /// Draws `lead`, then the rows of text that lead up to the cursor, and the cursor.
    pub fn view_after(&self, frame: &mut Frame, area: Rect, lead: Span) {
        let indent = (lead.width() as u16).min(area.width);
        frame.render_widget(Clear, area);
        frame.render_widget(lead, area);
        let area = Rect { x: area.x + indent, width: area.width - indent, ..area };
        if area.width < 2 || area.height == 0 {
            return;
        }
        let (safe, cursor) = (one_line(self.text()), one_line(self.halves().0).len());
        let cursor = safe.floor_char_boundary(cursor);
        // The last column is the cursor's.
        let rows: Vec<_> = rows(&safe, usize::from(area.width) - 1, 0).collect();
        let own = rows.partition_point(|row| row.start <= cursor) - 1;
        let first = (own + 1).saturating_sub(area.height.into());
        for (row, place) in rows[first..].iter().zip(area.rows()) {
            frame.render_widget(&safe[row.clone()], place);
        }
        let column = width_of(&safe[rows[own].start..cursor]).min(usize::from(area.width) - 1);
        frame.set_cursor_position((area.x + column as u16, area.y + (own - first) as u16));
    }
}
