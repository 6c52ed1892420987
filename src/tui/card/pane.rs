//! The card with the questions below it or beside it, as coding and review both show it.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{push_card, push_stored};
use crate::codebook::{Question, SectionSpec};
use crate::study::Section;
use crate::tui::keys::{self, Action};
use crate::tui::look;
use crate::tui::widgets::options::{QuestionPanel, takes_key};
use crate::tui::widgets::page::Page;
use crate::tui::widgets::pager::Pager;

/// The questions stand beside the card only if that leaves it this many columns.
const LEAST_CARD_WIDTH: u16 = 100;
const SIDE_WIDTHS: [u16; 5] = [44, 52, 60, 68, 76];

#[derive(Default)]
pub struct CardPane {
    pub pager: Pager,
    /// The card has the whole window.
    is_zoomed: bool,
    /// The card's text is shown as stored, with nothing set or folded.
    is_raw: bool,
    /// What a click does on each option that was last drawn.
    buttons: Vec<(Rect, Action)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Hidden,
    /// With every option's meaning, if that takes no more than so many rows.
    Below {
        most_rows: usize,
    },
    Beside {
        width: u16,
    },
}

impl CardPane {
    pub fn page_of(&self, sections: &[Section], specs: &[SectionSpec]) -> Page {
        let mut page = Page::default();
        if self.is_raw {
            push_stored(&mut page, sections);
        } else {
            push_card(&mut page, sections, specs);
        }
        page
    }

    /// Takes the actions that are about reading, and hands back the others. A click on an option
    /// comes back as what it means. After [`Action::Raw`], the page must be made again.
    pub fn update(&mut self, action: Action, focused: &Question) -> Option<Action> {
        let action = match action {
            Action::Char(key) if !takes_key(focused, key) => keys::spare_letter(key).unwrap_or(action),
            _ => action,
        };
        match self.pager.update(action)? {
            Action::Zoom => self.is_zoomed ^= true,
            Action::Escape if self.is_zoomed => self.is_zoomed = false,
            Action::Raw => {
                self.is_raw ^= true;
                return Some(Action::Raw);
            }
            Action::Click(position) => {
                let button = self.buttons.iter().find(|(area, _)| area.contains(position));
                return button.map(|(_, action)| action.clone());
            }
            other => return Some(other),
        }
        None
    }

    /// Where the questions go. `rows_at` gives the most rows that they take at a width, with every
    /// meaning. It must not depend on the focus, or the card would move between questions.
    pub fn placement(&mut self, frame: &Frame, area: Rect, rows_at: impl Fn(u16) -> usize) -> Placement {
        if self.is_zoomed {
            return Placement::Hidden;
        }
        let height = usize::from(area.height);
        let mut widths =
            SIDE_WIDTHS.into_iter().filter(|width| width + LEAST_CARD_WIDTH < area.width).peekable();
        if widths.peek().is_some()
            && rows_at(area.width - 2) > height / 4
            && let Some(width) = widths.find(|width| rows_at(width - 2) <= height)
        {
            return Placement::Beside { width };
        }
        let unused = height.saturating_sub(self.pager.rows_needed(frame, area));
        Placement::Below { most_rows: unused.max(height / 3) }
    }

    /// `label` names the questions on the rule under the card, unless they stand beside it.
    pub fn view(
        &mut self,
        frame: &mut Frame,
        mut area: Rect,
        placement: Placement,
        panel: QuestionPanel,
        mut label: Line,
    ) {
        let place = match placement {
            Placement::Hidden => {
                label.spans.insert(0, Span::styled(" = shows the options ", look::QUIET));
                Rect::default()
            }
            Placement::Below { .. } => look::take_bottom(&mut area, panel.height()),
            Placement::Beside { width } => {
                let [card, side] = look::side_by_side(frame, area, width);
                area = card;
                label = Line::default();
                side
            }
        };
        self.buttons = panel.view(frame, look::inset(place));
        self.pager.view(frame, area, label);
    }
}
