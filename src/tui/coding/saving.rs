//! When a draft goes to the journal, and what follows. The screen moves on only after the write.

use std::time::Instant;

use super::state::{CardArrival, Coding, CodingCommand, CodingEffect, Then};
use crate::study::Blind;
use crate::text::Result;
use crate::tui::keys::Action;
use crate::tui::look::Notice;
use crate::tui::widgets::menu::Menu;
use crate::workflow::coding::{AnswerChange, Undone, has_marks};

impl Coding {
    /// Saves the card's draft if it is complete and new.
    pub(super) fn save(&mut self, card: usize, then: Then) -> Option<CodingEffect> {
        match self.work.change_to_save(card) {
            Some(change) => self.write(change, then),
            None => self.follow(then),
        }
    }

    /// Saves a change to a finished card. Any other waits for its last answer.
    pub(super) fn amend(&mut self, card: usize, then: Then) -> Option<CodingEffect> {
        if self.work.forms[card].is_done { self.save(card, then) } else { self.follow(then) }
    }

    fn write(&mut self, change: AnswerChange, then: Then) -> Option<CodingEffect> {
        self.pending = Some((change.clone(), then));
        Some(CodingEffect::Write(change))
    }

    /// Takes the result of an [`CodingEffect::Write`].
    pub fn written(&mut self, result: Result<()>, now: Instant) -> Option<CodingEffect> {
        if let Err(error) = result {
            // A box, so that keys typed ahead for the next card cannot land on this one.
            let menu = Menu::new("Not saved", error.to_string())
                .item(None, "Try again", CodingCommand::Retry)
                .item(None, "Go back to the card", CodingCommand::Close);
            self.show(menu);
            self.notice = None;
            return None;
        }
        let (change, mut then) = self.pending.take()?;
        if !self.work.forms[change.card].is_done {
            self.pace.card_done(now);
            if then == Then::MoveOn {
                then = Then::MoveToUnanswered;
            }
        }
        self.work.saved(change);
        self.follow(then)
    }

    fn follow(&mut self, then: Then) -> Option<CodingEffect> {
        let unanswered = self.work.next_unanswered(self.current);
        let in_order = Some(self.current + 1).filter(|&next| next < self.work.forms.len());
        match then {
            Then::Stay => {}
            Then::MoveOn => self.move_to(unanswered.or(in_order)),
            Then::MoveToUnanswered => self.move_to(unanswered),
            Then::Quit => return self.on_card(Action::Quit),
        }
        None
    }

    /// With no card to go to, it offers to seal.
    fn move_to(&mut self, card: Option<usize>) {
        self.previous = Some(self.current);
        self.has_moved_on = true;
        match card {
            Some(card) => {
                self.open(card);
                let has_work = self.form().is_done || has_marks(&self.form().draft.answer);
                self.arrival = if has_work { CardArrival::Returned } else { CardArrival::Fresh };
            }
            None => {
                self.arrival = CardArrival::Settled;
                self.offer_seal();
            }
        }
    }

    pub(super) fn undo(&mut self) -> Option<CodingEffect> {
        let Some(Undone { card, question, change }) = self.work.undo() else {
            self.warn("There is nothing to undo. ← goes back to earlier cards.");
            return None;
        };
        if card != self.current {
            self.open(card);
        }
        self.set_focus(question);
        self.arrival = CardArrival::Settled;
        self.tell(Notice::done(format!("Undone on {}.", self.form().card.card)));
        self.write(change?, Then::Stay)
    }

    /// Starts again on a revised study, keeping the notes that are not saved yet.
    pub fn revise(&mut self, blind: &Blind) {
        let earlier = std::mem::replace(self, Self::new(blind));
        self.work.keep_notes_of(earlier.work);
        let message = "Its codebook or its cards have changed. Saved answers stand unless the change sent them \
                       back. On a card that you had not finished, your note is kept; answer and flag it afresh.";
        self.show(Menu::new("The study was revised", message).item(None, "Go on", CodingCommand::Close));
    }
}
