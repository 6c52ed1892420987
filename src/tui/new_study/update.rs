//! What each key does on the form and in its boxes.

use std::cmp::Ordering;

use ratatui::Frame;
use ratatui::layout::Rect;
use tui_input::InputRequest;

use super::rows::{FormRow, ROWS, RowValue};
use super::state::{Form, FormCommand, FormEffect, FormOverlay};
use crate::codebook::Codebook;
use crate::study::SampleSize;
use crate::tui::keys::{Action, Mode, Scroll};
use crate::tui::look::Notice;
use crate::tui::screen::Screen;
use crate::tui::widgets::menu::{Menu, Outcome};
use crate::tui::widgets::paths::{PathPicker, Wanted};
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::draw::{Questions, expected_hits};

/// The sizes that the arrows step through.
const SIZES: [u64; 22] = [
    10, 20, 30, 40, 50, 60, 80, 100, 120, 160, 200, 250, 300, 400, 500, 600, 800, 1000, 1500, 2000, 5000,
    10_000,
];

impl Screen for Form {
    type Effect = FormEffect;

    fn mode(&self) -> Mode {
        match &self.overlay {
            Some(FormOverlay::Path(_)) => Mode::Path,
            Some(FormOverlay::Menu(menu)) => menu.mode(),
            Some(FormOverlay::Prompt(..)) => Mode::Typing,
            Some(FormOverlay::Preview(coding)) => coding.mode(),
            None => Mode::Form,
        }
    }

    fn update(&mut self, action: Action) -> Option<FormEffect> {
        self.notice = None;
        match self.overlay.take() {
            _ if action == Action::Quit => Some(FormEffect::Quit),
            Some(FormOverlay::Path(picker)) => self.in_picker(picker, &action),
            Some(FormOverlay::Menu(menu)) => self.in_menu(menu, &action),
            Some(FormOverlay::Prompt(row, prompt)) => self.in_prompt(row, prompt, &action),
            Some(FormOverlay::Preview(mut coding)) => {
                // Where coding would open its menu or save the card, the preview ends.
                let leaves =
                    action == Action::Escape && matches!(coding.mode(), Mode::Choosing | Mode::Filling);
                if !leaves && coding.update(action).is_none() {
                    self.overlay = Some(FormOverlay::Preview(coding));
                }
                None
            }
            None => self.on_form(action),
        }
    }

    fn view(&mut self, frame: &mut Frame, area: Rect) {
        self.draw(frame, area);
    }

    fn codebook(&self) -> Option<&Codebook> {
        match self.overlay {
            Some(FormOverlay::Preview(_)) => self.codebook.as_ref(),
            _ => None,
        }
    }
}

impl Form {
    fn on_form(&mut self, action: Action) -> Option<FormEffect> {
        match action {
            Action::Scroll(scroll) => self.list.scroll(scroll, ROWS.len()),
            Action::Tab => self.next_row(),
            Action::BackTab => self.list.scroll(Scroll::Lines(-1), ROWS.len()),
            Action::Previous if self.row() == FormRow::Size => self.step_size(Ordering::Less),
            Action::Next if self.row() == FormRow::Size => self.step_size(Ordering::Greater),
            Action::Enter => return self.edit(self.row()),
            Action::Char(first) if !matches!(self.row(), FormRow::Preview | FormRow::Draw) => {
                return self.start_typing(first);
            }
            Action::Fields => self.offer_fields(FormRow::File, None),
            Action::Preview => return self.edit(FormRow::Preview),
            Action::Draw => return self.edit(FormRow::Draw),
            Action::Escape if self.survey.is_none() => return Some(FormEffect::Leave),
            Action::Escape => {
                let menu = Menu::new("Leave the form?", "Nothing has been drawn yet.")
                    .item('n', "No, go on with it", FormCommand::Close)
                    .item('y', "Yes, leave", FormCommand::Do(FormEffect::Leave));
                self.overlay = Some(FormOverlay::Menu(menu));
            }
            _ => {}
        }
        None
    }

    /// Typing on a row opens its box, with that character in it.
    fn start_typing(&mut self, first: char) -> Option<FormEffect> {
        let mut effect = None;
        match self.row() {
            FormRow::Questions => self.ask(FormRow::Questions),
            row => effect = self.edit(row),
        }
        self.overlay.as_ref()?;
        self.update(Action::Edit(InputRequest::InsertChar(first))).or(effect)
    }

    fn next_row(&mut self) {
        self.list.scroll(Scroll::Lines(1), ROWS.len());
    }

    fn step_size(&mut self, direction: Ordering) {
        let Some(rows) = self.survey.as_ref().map(|survey| survey.rows) else { return };
        let hits = expected_hits(&self.request.plan, rows);
        let mut sizes = SIZES.into_iter().map(|size| size.min(rows));
        if let Some(size) =
            if direction.is_gt() { sizes.find(|&size| size > hits) } else { sizes.rfind(|&size| size < hits) }
        {
            (self.request.plan.size, self.request.plan.method) = (Some(SampleSize::Hits(size)), None);
        }
    }

    /// The effect, unless a row is lacking; then that row is pointed out.
    pub(super) fn when_ready(&mut self, effect: FormEffect) -> Option<FormEffect> {
        let lacking = ROWS.into_iter().find_map(|row| match self.shown(row) {
            RowValue::Lacking(what) => Some((row, what)),
            _ => None,
        });
        let Some((row, what)) = lacking else { return Some(effect) };
        self.go_to(row);
        self.notice = Some(Notice::warning(format!("{} first: {what}.", row.name())));
        None
    }

    fn in_picker(&mut self, mut picker: PathPicker, action: &Action) -> Option<FormEffect> {
        let effect = match picker.update(action) {
            Outcome::Closed => return None,
            Outcome::Open => picker.is_stale().then_some(FormEffect::ReadFolder),
            // `-` would be read as standard input, which is the keyboard.
            Outcome::Chosen(path) if path.as_os_str() == "-" => None,
            Outcome::Chosen(path) if picker.wanted == Wanted::Population => Some(FormEffect::Survey(path)),
            Outcome::Chosen(path) => Some(FormEffect::Load(Questions::Codebook(path))),
        };
        self.overlay = Some(FormOverlay::Path(picker));
        effect
    }

    fn in_prompt(&mut self, row: FormRow, mut prompt: Prompt, action: &Action) -> Option<FormEffect> {
        match prompt.update(action, |text| self.set_text(row, text)) {
            Outcome::Open => self.overlay = Some(FormOverlay::Prompt(row, prompt)),
            Outcome::Closed => {}
            Outcome::Chosen(None) => self.next_row(),
            Outcome::Chosen(effect) => return effect,
        }
        None
    }

    fn in_menu(&mut self, mut menu: Menu<FormCommand>, action: &Action) -> Option<FormEffect> {
        match menu.update(action) {
            Outcome::Open => self.overlay = Some(FormOverlay::Menu(menu)),
            Outcome::Closed | Outcome::Chosen(FormCommand::Close) => {}
            Outcome::Chosen(FormCommand::Done) => self.next_row(),
            Outcome::Chosen(FormCommand::TypeQuestions) => self.ask(FormRow::Questions),
            Outcome::Chosen(FormCommand::FindCodebook) => return self.pick_path(Wanted::Codebook),
            Outcome::Chosen(FormCommand::Field(row, field)) => {
                if self.set_field(row, field) {
                    self.next_row();
                }
            }
            Outcome::Chosen(FormCommand::Rule(question, field)) => {
                let rules = &mut self.request.plan.rules;
                rules.retain(|(other, _)| *other != question);
                rules.push((question, field));
                self.next_row();
            }
            Outcome::Chosen(FormCommand::Do(effect)) => return Some(effect),
        }
        None
    }
}
