//! What each key does on a card.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::state::{CardArrival, Coding, CodingCommand, CodingEffect, CodingOverlay, Then};
use crate::codebook::{Codebook, Kind, Reply, Value};
use crate::tui::keys::{Action, Mode, Scroll};
use crate::tui::screen::Screen;
use crate::tui::widgets::editor::Editor;
use crate::tui::widgets::options::{self, reply_for_key, reply_for_option};
use crate::workflow::coding::has_marks;

impl Screen for Coding {
    type Effect = CodingEffect;

    fn mode(&self) -> Mode {
        match &self.overlay {
            Some(CodingOverlay::Menu(menu)) => menu.mode(),
            Some(CodingOverlay::Note(_) | CodingOverlay::Field(_)) => Mode::Typing,
            None => {
                self.pane.pager.mode().unwrap_or(if self.is_typed() { Mode::Filling } else { Mode::Choosing })
            }
        }
    }

    fn update(&mut self, action: Action) -> Option<CodingEffect> {
        let mut cancelled = None;
        if !matches!(action, Action::Scroll(_)) {
            self.notice = None;
            cancelled = self.cancelled.take();
        }
        self.has_moved_on &= matches!(action, Action::Scroll(Scroll::Wheel(_)));
        match self.overlay.take() {
            Some(CodingOverlay::Menu(menu)) => self.in_menu(menu, action),
            Some(CodingOverlay::Note(editor)) => self.in_note(editor, action),
            Some(CodingOverlay::Field(editor)) => self.in_field(editor, action),
            None if action == Action::Undo && cancelled.is_some() => {
                self.overlay = cancelled;
                None
            }
            None => {
                let action = self.pane.update(action, &self.work.codebook.questions[self.focus])?;
                self.on_card(action)
            }
        }
    }

    fn landmark_name(&self) -> &'static str {
        self.pane.pager.landmark_name()
    }

    fn guards_against(&self, action: &Action) -> bool {
        let undoes_elsewhere = self.work.card_to_undo().is_some_and(|card| card != self.current);
        self.has_moved_on || (*action == Action::Undo && undoes_elsewhere)
    }

    fn view(&mut self, frame: &mut Frame, area: Rect) {
        self.draw(frame, area);
    }

    fn codebook(&self) -> Option<&Codebook> {
        Some(&self.work.codebook)
    }
}

impl Coding {
    fn is_typed(&self) -> bool {
        matches!(self.question().kind, Kind::Number | Kind::Text)
    }

    pub(super) fn on_card(&mut self, action: Action) -> Option<CodingEffect> {
        match action {
            Action::Char(character) if self.is_typed() => self.start_typing(Some(character)),
            Action::Char(key) => return self.press(key),
            Action::Pick(option) => return self.pick(option),
            Action::Enter => return self.enter(),
            Action::Raw => self.show_card(),
            Action::Flag => return self.toggle_flag(),
            Action::Undo => return self.undo(),
            Action::Reopen => return self.reopen(),
            Action::Quit => return self.command(CodingCommand::End(CodingEffect::Quit)),
            Action::Note => {
                self.overlay = Some(CodingOverlay::Note(Editor::new(&self.form().draft.answer.note)))
            }
            Action::Previous if self.current == 0 => self.warn("This is the first card."),
            Action::Previous => self.turn_to(self.current - 1),
            Action::Next => self.skip(),
            Action::Tab => self.step_question(1),
            Action::BackTab => self.step_question(-1),
            Action::NextOption => self.step_option(1),
            Action::PreviousOption => self.step_option(-1),
            Action::NameOption if self.question().kind.has_options() => {
                self.show(options::picker(self.question(), CodingCommand::Pick));
            }
            Action::Cards => self.list_cards(),
            Action::Escape => self.offer_menu(),
            _ => {}
        }
        None
    }

    /// Opens another card, and says so if this one is left with unsaved work.
    pub(super) fn turn_to(&mut self, card: usize) {
        if card != self.current && self.form().has_unsaved_work(&self.work.codebook) {
            let label = &self.form().card.card;
            self.warn(format!("Your work on {label} is kept here, and is saved once you finish that card."));
        }
        self.open(card);
    }

    fn skip(&mut self) {
        match self.work.next_unanswered(self.current) {
            _ if self.current + 1 < self.work.forms.len() => self.turn_to(self.current + 1),
            Some(card) if card != self.current => self.turn_to(card),
            _ => self.offer_seal(),
        }
    }

    fn step_question(&mut self, step: isize) {
        let open = self.form().open_questions(&self.work.codebook);
        let place = open.iter().position(|&question| question == self.focus).unwrap_or(0) as isize;
        self.set_focus(open[(place + step).rem_euclid(open.len() as isize) as usize]);
    }

    fn step_option(&mut self, step: isize) {
        self.cursor = self.options(self.focus).stepped(step);
    }

    fn press(&mut self, key: char) -> Option<CodingEffect> {
        let Some(reply) = reply_for_key(self.question(), &self.form().replies()[self.focus], key) else {
            self.warn(format!("No option of {} has the key {key}.", self.question().id));
            return None;
        };
        self.give(reply)
    }

    pub(super) fn pick(&mut self, option: usize) -> Option<CodingEffect> {
        self.give(reply_for_option(self.question(), &self.form().replies()[self.focus], option))
    }

    /// Takes an option of the focused question. Labels stay open until Enter.
    fn give(&mut self, reply: Reply) -> Option<CodingEffect> {
        if self.question().kind != Kind::Labels {
            return self.answer(reply);
        }
        self.set_reply(reply);
        self.cursor = None;
        self.amend(self.current, Then::Stay)
    }

    pub(super) fn set_reply(&mut self, reply: Reply) {
        self.work.set_reply(self.current, self.focus, reply);
        if self.arrival != CardArrival::Stray {
            self.arrival = CardArrival::Settled;
        }
    }

    /// Ends the focused question, and goes on to the next one or the next card.
    pub(super) fn answer(&mut self, reply: Reply) -> Option<CodingEffect> {
        let was_open = self.form().open_questions(&self.work.codebook);
        self.set_reply(reply);
        let stop = self.form().stop_after(&self.work.codebook, self.focus, &was_open);
        self.set_focus(stop.unwrap_or(self.focus));
        self.save(self.current, if stop.is_some() { Then::Stay } else { Then::MoveOn })
    }

    fn enter(&mut self) -> Option<CodingEffect> {
        let reply = self.form().replies()[self.focus].clone();
        let is_lacking = reply == Reply::Missing && self.question().is_required();
        match (self.question().kind, self.cursor) {
            (_, Some(option)) => return self.pick(option),
            (Kind::Labels, _) if is_lacking => {
                return self.answer(Reply::Given(Value::Labels(Vec::new())));
            }
            (Kind::Number | Kind::Text, _) if is_lacking => self.start_typing(None),
            _ if is_lacking => self.warn("Press an option's key, or → to skip the card."),
            _ => return self.answer(reply),
        }
        None
    }

    fn toggle_flag(&mut self) -> Option<CodingEffect> {
        self.work.toggle_flag(self.current, self.focus);
        if !self.form().open_questions(&self.work.codebook).contains(&self.focus) {
            self.set_focus(self.form().first_stop(&self.work.codebook));
        }
        self.marked();
        self.amend(self.current, Then::Stay)
    }

    pub(super) fn marked(&mut self) {
        match self.arrival {
            CardArrival::Settled => {}
            CardArrival::Returned => self.warn(format!(
                "That went on the new card, {}. Backspace takes it back.",
                self.form().card.card
            )),
            _ if has_marks(&self.form().draft.answer) => self.arrival = CardArrival::Stray,
            _ => self.arrival = CardArrival::Fresh,
        }
    }

    fn reopen(&mut self) -> Option<CodingEffect> {
        let previous = self.previous.filter(|&previous| previous != self.current)?;
        if self.arrival != CardArrival::Stray {
            self.turn_to(previous);
            return None;
        }
        self.work.move_marks(self.current, previous);
        self.set_focus(self.form().first_stop(&self.work.codebook));
        self.marked();
        if self.arrival == CardArrival::Stray {
            self.warn(format!("That flag does not apply to {}.", self.work.forms[previous].card.card));
        }
        self.amend(previous, Then::Stay)
    }
}
