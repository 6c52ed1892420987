//! What each key does in the list, the tables and the boxes.

use std::collections::BTreeSet;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::state::{AfterRuling, Pane, Review, ReviewCommand, ReviewEffect, ReviewOverlay};
use super::table::Tables;
use crate::codebook::{Codebook, Kind, Reply};
use crate::tui::keys::{Action, FilterKey, Mode, Scroll};
use crate::tui::screen::Screen;
use crate::tui::widgets::menu::{Menu, Outcome};
use crate::workflow::review::Filter;

impl Screen for Review {
    type Effect = ReviewEffect;

    fn mode(&self) -> Mode {
        match (&self.overlay, &self.pane) {
            (Some(ReviewOverlay::Menu(menu)), _) => menu.mode(),
            (Some(_), _) => Mode::Typing,
            (None, Pane::List) => Mode::ReviewList,
            (None, Pane::Tables(_)) => Mode::Table,
            (None, Pane::Card) => self.card.pager.mode().unwrap_or(match self.question().kind {
                Kind::Number | Kind::Text => Mode::RulingByTyping,
                _ => Mode::Ruling,
            }),
        }
    }

    fn update(&mut self, action: Action) -> Option<ReviewEffect> {
        self.notice = None;
        self.has_moved_on &= matches!(action, Action::Scroll(Scroll::Wheel(_)));
        let cancelled = self.cancelled.take();
        match (self.overlay.take(), &mut self.pane) {
            (Some(ReviewOverlay::Reason(editor)), _) => return self.in_reason(editor, action),
            (Some(ReviewOverlay::Menu(menu)), _) => return self.in_menu(menu, &action),
            _ if action == Action::Quit => return self.end(ReviewEffect::Quit),
            (Some(ReviewOverlay::Field(editor)), _) => return self.in_field(editor, action),
            (Some(ReviewOverlay::Name(mut prompt)), _) => {
                let outcome = prompt.update(&action, str::parse);
                self.overlay = (!matches!(outcome, Outcome::Closed)).then_some(ReviewOverlay::Name(prompt));
                if let Outcome::Chosen(name) = outcome {
                    return Some(ReviewEffect::SignIn(name));
                }
            }
            (None, _) if action == Action::Undo && cancelled.is_some() => self.overlay = cancelled,
            (None, Pane::List) => return self.in_list(action),
            (None, Pane::Card) => {
                let action =
                    self.card.update(action, &self.work.revealed.codebook.questions[self.current.1])?;
                return self.on_card(action);
            }
            (None, Pane::Tables(tables)) => match tables.update(&action, &self.work.revealed) {
                Outcome::Open => {}
                Outcome::Closed => self.pane = Pane::List,
                Outcome::Chosen(cell) => {
                    self.pane = Pane::List;
                    self.set_filter(Filter { cell: Some(cell), ..Filter::default() });
                }
            },
        }
        None
    }

    fn landmark_name(&self) -> &'static str {
        self.card.pager.landmark_name()
    }

    /// Each ruling is undone by a single key, so any repeat of that key reaches another.
    fn guards_against(&self, action: &Action) -> bool {
        self.has_moved_on || *action == Action::Undo
    }

    fn view(&mut self, frame: &mut Frame, area: Rect) {
        self.draw(frame, area);
    }

    fn codebook(&self) -> Option<&Codebook> {
        Some(&self.work.revealed.codebook)
    }
}

impl Review {
    pub(super) fn show(&mut self, menu: Menu<ReviewCommand>) {
        self.overlay = Some(ReviewOverlay::Menu(menu));
    }

    fn in_menu(&mut self, mut menu: Menu<ReviewCommand>, action: &Action) -> Option<ReviewEffect> {
        if *action == Action::Quit {
            let was_warned = menu.offers(|command| matches!(command, ReviewCommand::Do(ReviewEffect::Quit)));
            return if was_warned { Some(ReviewEffect::Quit) } else { self.end(ReviewEffect::Quit) };
        }
        match menu.update(action) {
            Outcome::Open => self.show(menu),
            Outcome::Closed | Outcome::Chosen(ReviewCommand::Close) => {}
            Outcome::Chosen(ReviewCommand::Open(item)) => self.open(item),
            Outcome::Chosen(ReviewCommand::Pick(option)) => return self.pick(option),
            Outcome::Chosen(ReviewCommand::DoesNotApply) => {
                return self.rule(Reply::DoesNotApply, AfterRuling::MoveOn);
            }
            Outcome::Chosen(ReviewCommand::Stratum(stratum)) => {
                self.set_filter(Filter { stratum, ..self.filter.clone() })
            }
            Outcome::Chosen(ReviewCommand::Do(effect)) => return Some(effect),
        }
        None
    }

    /// A line for each reason that the journal lacks, and for a ruling that could not be written.
    pub fn unsaved_work(&self) -> Vec<String> {
        let failed = self
            .pending
            .iter()
            .map(|(change, _)| format!("not saved on {}: the ruling", self.work.label(change.verdict.card)));
        failed.chain(self.work.unsaved_work()).collect()
    }

    /// Leaves, after a warning if a reason has no ruling to be saved with.
    pub(super) fn end(&mut self, effect: ReviewEffect) -> Option<ReviewEffect> {
        let Some(&item) = self.work.reasons.keys().next() else { return Some(effect) };
        let message =
            format!("A reason is saved with its ruling.\n\n{}", self.work.unsaved_work().join("\n"));
        let menu = Menu::new("A reason is not saved", message)
            .item(None, format!("Go to {}", self.work.label(item.0)), ReviewCommand::Open(item))
            .item(None, "Leave without it", ReviewCommand::Do(effect));
        self.show(menu);
        None
    }

    fn in_list(&mut self, action: Action) -> Option<ReviewEffect> {
        match action {
            Action::Scroll(scroll) => self.list.scroll(scroll, self.items.len()),
            Action::Enter => {
                self.open(self.item_at(self.list.selected)?);
                self.has_moved_on = true;
            }
            Action::Tab => self.step_question_filter(1),
            Action::BackTab => self.step_question_filter(-1),
            Action::Filter(key) => self.change_filter(key),
            Action::Table if self.work.hiding.answers => {
                self.warn("The tables would show the answers that you have hidden.")
            }
            Action::Table => match Tables::new(&self.work.revealed, self.filter.question) {
                Some(tables) => self.pane = Pane::Tables(tables),
                None => self.warn(
                    "A table takes two coders, or a rule, and a question with one option for an answer.",
                ),
            },
            Action::HideNames => self.work.hiding.names ^= true,
            Action::HideAnswers => {
                self.work.hiding.answers ^= true;
                self.set_filter(Filter { cell: None, ..self.filter.clone() });
            }
            Action::Undo => return self.undo(),
            Action::Report => return self.end(ReviewEffect::Report),
            Action::Escape if self.filter.cell.is_some() => self.set_filter(Filter::default()),
            Action::Escape => return self.end(ReviewEffect::Leave),
            _ => {}
        }
        None
    }

    /// Goes through all questions together, and then each alone.
    fn step_question_filter(&mut self, step: isize) {
        let stops = self.work.revealed.codebook.questions.len() as isize + 1;
        let here = self.filter.question.map_or(0, |question| question.index() as isize + 1);
        let question = ((here + step).rem_euclid(stops) as usize).checked_sub(1).map(Into::into);
        self.set_filter(Filter { question, cell: None, ..self.filter.clone() });
    }

    fn change_filter(&mut self, key: FilterKey) {
        let mut filter = self.filter.clone();
        match key {
            FilterKey::Stratum => return self.offer_strata(),
            FilterKey::Flagged => filter.flagged ^= true,
            FilterKey::Noted => filter.noted ^= true,
            FilterKey::RuleMismatch => filter.rule_mismatch ^= true,
            FilterKey::Clear => filter = Filter::default(),
        }
        self.set_filter(filter);
    }

    fn offer_strata(&mut self) {
        let names: BTreeSet<&String> = self.work.revealed.key.iter().map(|entry| &entry.stratum).collect();
        if names.len() < 2 {
            return self.warn("These cards have no strata.");
        }
        let each =
            names.into_iter().map(|name| (if name.is_empty() { "(none)" } else { name }, Some(name.clone())));
        let items = [("(every stratum)", None)].into_iter().chain(each);
        let items =
            items.map(|(label, stratum)| (label.to_owned(), String::new(), ReviewCommand::Stratum(stratum)));
        self.show(Menu::picker("Stratum", items));
    }

    fn set_filter(&mut self, filter: Filter) {
        self.filter = filter;
        self.relist();
        self.list.selected = 0;
    }
}
