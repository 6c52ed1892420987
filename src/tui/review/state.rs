//! What the review screen knows.

use std::collections::{BTreeMap, BTreeSet};

use super::table::Tables;
use crate::codebook::{Question, QuestionIndex, Reply};
use crate::model::CardIndex;
use crate::study::{Card, CoderName, Revealed, Ruling, Verdict};
use crate::text::Error;
use crate::tui::look::Notice;
use crate::tui::widgets::editor::Editor;
use crate::tui::widgets::list::List;
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::pager::Pager;
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::review::{Filter, Hiding, Item, items_to_review};

/// One question on one card.
pub(super) type Spot = (CardIndex, QuestionIndex);

pub struct Review {
    pub(super) revealed: Revealed,
    /// `None` for coders' files alone, which can only be read.
    pub(super) cards: Option<Vec<Card>>,
    pub(super) reviewer: Option<CoderName>,
    pub(super) hiding: Hiding,
    /// Where the reviewer has given their own answer.
    pub(super) earned: BTreeSet<Spot>,
    pub(super) filter: Filter,
    pub(super) items: Vec<Item>,
    pub(super) list: List,
    pub(super) pane: Pane,
    /// The card and question in the card pane.
    pub(super) spot: Spot,
    /// The option that has been stepped to.
    pub(super) cursor: Option<usize>,
    /// Labels that have been toggled and wait for Enter.
    pub(super) draft: Option<Reply>,
    /// Reasons that wait for their rulings.
    pub(super) reasons: BTreeMap<Spot, String>,
    pub(super) pager: Pager,
    pub(super) overlay: Option<Overlay>,
    pub(super) notice: Option<Notice>,
    pub(super) previous: Option<Spot>,
    /// For each ruling made, the verdict that takes it back.
    pub(super) history: Vec<Verdict>,
    pub(super) pending: Option<Pending>,
}

pub(super) enum Pane {
    List,
    Card,
    Tables(Tables),
}

pub(super) enum Overlay {
    Name(Prompt),
    Reason(Editor),
    /// The ruling on a number or text question.
    Field(Editor),
    Menu(Menu<Command>),
}

/// A verdict on its way to the journal.
pub(super) struct Pending {
    pub verdict: Verdict,
    /// The verdict that takes it back; `None` where it is itself an undoing.
    pub inverse: Option<Verdict>,
    pub moves_on: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    SignIn(CoderName),
    Rule(Verdict),
    Report,
    Leave,
    Quit,
}

#[derive(Clone)]
pub(super) enum Command {
    Close,
    Open(Spot),
    Pick(usize),
    DoesNotApply,
    Stratum(Option<String>),
    Do(Effect),
}

impl Review {
    pub fn new(revealed: Revealed, cards: Option<Vec<Card>>, filter: Filter, hiding: Hiding) -> Self {
        Self {
            items: items_to_review(&revealed, &filter),
            revealed,
            cards,
            reviewer: None,
            hiding,
            earned: BTreeSet::new(),
            filter,
            list: List::default(),
            pane: Pane::List,
            spot: (0.into(), 0.into()),
            cursor: None,
            draft: None,
            reasons: BTreeMap::new(),
            pager: Pager::default(),
            overlay: None,
            notice: None,
            previous: None,
            history: Vec::new(),
            pending: None,
        }
    }

    pub fn ask_name(&mut self, suggestion: Option<&CoderName>) {
        let message = "Rulings go in a journal under your name. Esc lets you look without ruling.";
        let prompt = Prompt::new("Who is reviewing?", message, suggestion.map_or("", CoderName::as_str));
        self.overlay = Some(Overlay::Name(prompt));
    }

    pub fn signed_in(&mut self, reviewer: CoderName) {
        let own = self.revealed.rulings.iter().filter(|(_, ruling)| ruling.reviewer == reviewer);
        self.earned.extend(own.map(|(spot, _)| *spot));
        (self.reviewer, self.overlay) = (Some(reviewer), None);
    }

    /// Shows why an effect could not be had.
    pub fn refused(&mut self, error: Error) {
        match &mut self.overlay {
            Some(Overlay::Name(prompt)) => prompt.fault = Some(error.into()),
            _ => self.notice = Some(error.into()),
        }
    }

    pub(super) fn question(&self) -> &Question {
        &self.revealed.codebook.questions[self.spot.1]
    }

    pub(super) fn label(&self, card: CardIndex) -> &str {
        self.revealed.key[card].card.as_str()
    }

    pub(super) fn may_see(&self, spot: Spot) -> bool {
        !self.hiding.answers || self.earned.contains(&spot)
    }

    /// The ruling that stands, unless it is another reviewer's and answers are hidden.
    pub(super) fn ruling(&self, spot: Spot) -> Option<&Ruling> {
        self.revealed.rulings.get(&spot).filter(|_| self.may_see(spot))
    }

    pub(super) fn own_ruling(&self, spot: Spot) -> Option<&Ruling> {
        self.ruling(spot).filter(|ruling| Some(&ruling.reviewer) == self.reviewer.as_ref())
    }

    /// The reply that the options show as chosen.
    pub(super) fn reply(&self) -> &Reply {
        self.draft.as_ref().or(self.ruling(self.spot).map(|ruling| &ruling.reply)).unwrap_or(&Reply::Missing)
    }

    pub(super) fn reason(&self) -> &str {
        self.reasons
            .get(&self.spot)
            .or(self.own_ruling(self.spot).map(|ruling| &ruling.reason))
            .map_or("", |reason| reason)
    }

    pub(super) fn spot_of(&self, position: usize) -> Option<Spot> {
        self.items.get(position).map(|item| (item.card, item.question))
    }

    /// The items with no ruling, from the selected one on and round the end.
    pub(super) fn unruled(&self) -> impl Iterator<Item = Spot> {
        let positions = (0..self.items.len()).map(|step| (self.list.selected + step) % self.items.len());
        positions.filter_map(|position| self.spot_of(position)).filter(|&spot| self.ruling(spot).is_none())
    }

    /// Lists the items afresh, since a ruling can open or close a conditional question.
    pub(super) fn relist(&mut self) {
        let selected = self.spot_of(self.list.selected);
        self.items = items_to_review(&self.revealed, &self.filter);
        self.list.selected = self.list.selected.min(self.items.len().saturating_sub(1));
        selected.into_iter().for_each(|spot| self.select(spot));
    }

    fn select(&mut self, spot: Spot) {
        let position = self.items.iter().position(|item| (item.card, item.question) == spot);
        self.list.selected = position.unwrap_or(self.list.selected);
    }

    pub(super) fn open(&mut self, spot: Spot) {
        let is_same_card = matches!(self.pane, Pane::Card) && self.spot.0 == spot.0;
        (self.pane, self.spot, self.cursor, self.draft) = (Pane::Card, spot, None, None);
        self.select(spot);
        match is_same_card {
            true => self.pager.replace(self.page()),
            false => self.pager = Pager::new(self.page()),
        }
    }

    pub(super) fn warn(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::warning(text));
    }
}
