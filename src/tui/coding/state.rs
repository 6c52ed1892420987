//! What the coding screen knows. It is made from a [`Blind`], so it cannot hold the key.

use super::pace::Pace;
use crate::codebook::Question;
use crate::codebook::QuestionIndex;
use crate::study::{Blind, CoderName};
use crate::tui::card::CardPane;
use crate::tui::look::Notice;
use crate::tui::widgets::editor::Editor;
use crate::tui::widgets::menu::Menu;
use crate::workflow::coding::{AnswerChange, Assignment, CardForm};

pub struct Coding {
    pub(super) coder: CoderName,
    pub(super) work: Assignment,
    pub(super) current: usize,
    pub(super) focus: QuestionIndex,
    /// The option that has been stepped to.
    pub(super) cursor: Option<usize>,
    pub(super) pane: CardPane,
    pub(super) overlay: Option<CodingOverlay>,
    /// The text that the last key cancelled, for Backspace to bring back.
    pub(super) cancelled: Option<CodingOverlay>,
    pub(super) notice: Option<Notice>,
    /// The card that was last saved and left.
    pub(super) previous: Option<usize>,
    /// The last key ended a card, or led to one from a menu.
    pub(super) has_moved_on: bool,
    pub(super) arrival: CardArrival,
    /// The write that has been asked for, and what follows it.
    pub(super) pending: Option<(AnswerChange, Then)>,
    pub(super) pace: Pace,
}

pub(super) enum CodingOverlay {
    Note(Editor),
    /// The answer to a number or text question.
    Field(Editor),
    Menu(Menu<CodingCommand>),
}

/// Whether a flag or note may have been meant for the card before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CardArrival {
    Settled,
    /// The screen has moved on by itself, and nothing has been answered since.
    Fresh,
    /// A flag or note came before any answer.
    Stray,
    /// As `Fresh`, on a card with work of its own, from which nothing should be moved.
    Returned,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CodingEffect {
    Write(AnswerChange),
    Seal,
    Leave,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Then {
    Stay,
    /// To the next unanswered card. With none, a coder who is looking them over goes on in order.
    MoveOn,
    /// After a card's first answer.
    MoveToUnanswered,
    Quit,
}

/// What a menu's item does.
#[derive(Clone)]
pub(super) enum CodingCommand {
    Close,
    Open(usize),
    Pick(usize),
    Cards,
    OfferSeal,
    Retry,
    /// Does this, after a warning if some work is not saved.
    End(CodingEffect),
    EndAnyway(CodingEffect),
}

impl Coding {
    pub fn new(blind: &Blind) -> Self {
        let mut coding = Self {
            coder: blind.coder.clone(),
            work: Assignment::new(blind),
            current: 0,
            focus: QuestionIndex::FIRST,
            cursor: None,
            pane: CardPane::default(),
            overlay: None,
            cancelled: None,
            notice: blind.torn.clone().map(Notice::warning),
            previous: None,
            has_moved_on: false,
            arrival: CardArrival::Settled,
            pending: None,
            pace: Pace::default(),
        };
        coding.open(blind.unanswered().next().unwrap_or(blind.cards.len() - 1));
        if coding.work.unanswered() == 0 {
            coding.offer_seal();
        }
        coding
    }

    pub fn tell(&mut self, notice: Notice) {
        self.notice = Some(notice);
    }

    pub(super) fn warn(&mut self, text: impl Into<String>) {
        self.tell(Notice::warning(text));
    }

    pub(super) fn form(&self) -> &CardForm {
        &self.work.forms[self.current]
    }

    pub(super) fn question(&self) -> &Question {
        &self.work.codebook.questions[self.focus]
    }

    pub(super) fn open(&mut self, card: usize) {
        self.current = card;
        self.arrival = CardArrival::Settled;
        self.show_card();
        self.set_focus(self.form().first_stop(&self.work.codebook));
    }

    pub(super) fn show_card(&mut self) {
        let page = self.pane.page_of(&self.form().card.sections, &self.work.codebook.sections);
        self.pane.pager.turn_to(page);
    }

    pub(super) fn set_focus(&mut self, question: QuestionIndex) {
        self.focus = question;
        self.cursor = None;
    }
}
