//! What the review screen knows.

use super::table::Tables;
use crate::codebook::{Question, Reply};
use crate::study::{Card, CoderName, Revealed, Verdict};
use crate::text::Error;
use crate::tui::card::CardPane;
use crate::tui::look::Notice;
use crate::tui::widgets::editor::Editor;
use crate::tui::widgets::list::List;
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::review::{
    Adjudication, CardQuestion, Filter, Hiding, Item, RulingChange, items_to_review,
};

pub struct Review {
    pub(super) work: Adjudication,
    /// `None` for coders' files alone, which can only be read.
    pub(super) cards: Option<Vec<Card>>,
    pub(super) filter: Filter,
    pub(super) items: Vec<Item>,
    pub(super) list: List,
    pub(super) pane: Pane,
    /// The card and question in the card pane.
    pub(super) current: CardQuestion,
    /// The option that has been stepped to.
    pub(super) cursor: Option<usize>,
    /// A ruling that waits for Enter: labels, or any ruling where the coders do not differ.
    pub(super) draft: Option<Reply>,
    pub(super) card: CardPane,
    pub(super) overlay: Option<ReviewOverlay>,
    /// The text that the last key cancelled, for Backspace to bring back.
    pub(super) cancelled: Option<ReviewOverlay>,
    pub(super) notice: Option<Notice>,
    pub(super) previous: Option<CardQuestion>,
    /// The last key ruled and went on, or opened a card from the list.
    pub(super) has_moved_on: bool,
    /// The write that has been asked for, and what follows it.
    pub(super) pending: Option<(RulingChange, AfterRuling)>,
}

pub(super) enum Pane {
    List,
    Card,
    Tables(Tables),
}

pub(super) enum ReviewOverlay {
    Name(Prompt),
    Reason(Editor),
    /// The ruling on a number or text question.
    Field(Editor),
    Menu(Menu<ReviewCommand>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AfterRuling {
    Stay,
    MoveOn,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReviewEffect {
    SignIn(CoderName),
    Rule(Verdict),
    Report,
    Leave,
    Quit,
}

#[derive(Clone)]
pub(super) enum ReviewCommand {
    Close,
    Open(CardQuestion),
    Pick(usize),
    DoesNotApply,
    Stratum(Option<String>),
    Do(ReviewEffect),
}

impl Review {
    pub fn new(revealed: Revealed, cards: Option<Vec<Card>>, filter: Filter, hiding: Hiding) -> Self {
        Self {
            items: items_to_review(&revealed, &filter),
            work: Adjudication::new(revealed, hiding),
            cards,
            filter,
            list: List::default(),
            pane: Pane::List,
            current: (0.into(), 0.into()),
            cursor: None,
            draft: None,
            card: CardPane::default(),
            overlay: None,
            cancelled: None,
            notice: None,
            previous: None,
            has_moved_on: false,
            pending: None,
        }
    }

    pub fn ask_name(&mut self) {
        let message = "Rulings go in a journal under your name. Esc lets you look without ruling.";
        let prompt = Prompt::new("Who is reviewing?", message, "");
        self.overlay = Some(ReviewOverlay::Name(prompt));
    }

    pub fn signed_in(&mut self, reviewer: CoderName) {
        self.work.sign_in(reviewer);
        self.overlay = None;
    }

    /// Shows why an effect could not be had.
    pub fn refused(&mut self, error: Error) {
        match &mut self.overlay {
            Some(ReviewOverlay::Name(prompt)) => prompt.fault = Some(error.into()),
            _ => self.notice = Some(error.into()),
        }
    }

    pub(super) fn question(&self) -> &Question {
        &self.work.revealed.codebook.questions[self.current.1]
    }

    /// The reply that the options show as chosen.
    pub(super) fn reply(&self) -> &Reply {
        self.draft
            .as_ref()
            .or(self.work.ruling(self.current).map(|ruling| &ruling.reply))
            .unwrap_or(&Reply::Missing)
    }

    pub(super) fn item_at(&self, position: usize) -> Option<CardQuestion> {
        self.items.get(position).map(|item| (item.card, item.question))
    }

    /// The items with no ruling, from the selected one on and round the end.
    pub(super) fn unruled(&self) -> impl Iterator<Item = CardQuestion> {
        let positions = (0..self.items.len()).map(|step| (self.list.selected + step) % self.items.len());
        positions
            .filter_map(|position| self.item_at(position))
            .filter(|&item| self.work.ruling(item).is_none())
    }

    /// Lists the items afresh, since a ruling can open or close a conditional question.
    pub(super) fn relist(&mut self) {
        let selected = self.item_at(self.list.selected);
        self.items = items_to_review(&self.work.revealed, &self.filter);
        self.list.selected = self.list.selected.min(self.items.len().saturating_sub(1));
        selected.into_iter().for_each(|item| self.select(item));
    }

    fn select(&mut self, wanted: CardQuestion) {
        let position = self.items.iter().position(|item| (item.card, item.question) == wanted);
        self.list.selected = position.unwrap_or(self.list.selected);
    }

    pub(super) fn open(&mut self, item: CardQuestion) {
        let is_same_card = matches!(self.pane, Pane::Card) && self.current.0 == item.0;
        self.pane = Pane::Card;
        self.current = item;
        self.cursor = None;
        self.draft = None;
        self.select(item);
        if is_same_card {
            self.card.pager.replace(self.page());
        } else {
            self.card.pager.turn_to(self.page());
        }
    }

    pub(super) fn warn(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::warning(text));
    }
}
