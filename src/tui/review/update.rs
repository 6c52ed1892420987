//! What each key does in the list, the tables and the boxes.

use std::collections::BTreeSet;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::state::{Command, Effect, Overlay, Pane, Review};
use super::table::Tables;
use crate::codebook::{Codebook, Kind, Reply};
use crate::tui::keys::{Action, Mode, Sift};
use crate::tui::screen::Screen;
use crate::tui::widgets::menu::{Menu, Outcome};
use crate::workflow::review::Filter;

impl Screen for Review {
    type Effect = Effect;

    fn mode(&self) -> Mode {
        match (&self.overlay, &self.pane) {
            (Some(Overlay::Menu(menu)), _) => menu.mode(),
            (Some(_), _) => Mode::Typing,
            (None, Pane::List) => Mode::Docket,
            (None, Pane::Tables(_)) => Mode::Table,
            (None, Pane::Card) => self.pager.mode().unwrap_or(match self.question().kind {
                Kind::Number | Kind::Text => Mode::RulingByTyping,
                _ => Mode::Ruling,
            }),
        }
    }

    fn update(&mut self, action: Action) -> Option<Effect> {
        self.notice = None;
        match (self.overlay.take(), &mut self.pane) {
            (Some(Overlay::Reason(editor)), _) => return self.in_reason(editor, action),
            (Some(Overlay::Menu(menu)), _) => return self.in_menu(menu, &action),
            _ if action == Action::Quit => return self.end(Effect::Quit),
            (Some(Overlay::Field(editor)), _) => return self.in_field(editor, action),
            (Some(Overlay::Name(mut prompt)), _) => {
                let outcome = prompt.update(&action, str::parse);
                self.overlay = (!matches!(outcome, Outcome::Closed)).then_some(Overlay::Name(prompt));
                if let Outcome::Chosen(name) = outcome {
                    return Some(Effect::SignIn(name));
                }
            }
            (None, Pane::List) => return self.in_list(action),
            (None, Pane::Card) => return self.pager.update(action).and_then(|action| self.on_card(action)),
            (None, Pane::Tables(tables)) => match tables.update(&action, &self.revealed) {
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

    fn view(&mut self, frame: &mut Frame, area: Rect) {
        self.draw(frame, area);
    }

    fn codebook(&self) -> Option<&Codebook> {
        Some(&self.revealed.codebook)
    }
}

impl Review {
    pub(super) fn show(&mut self, menu: Menu<Command>) {
        self.overlay = Some(Overlay::Menu(menu));
    }

    fn in_menu(&mut self, mut menu: Menu<Command>, action: &Action) -> Option<Effect> {
        if *action == Action::Quit {
            let was_warned = menu.offers(|command| matches!(command, Command::Do(Effect::Quit)));
            return if was_warned { Some(Effect::Quit) } else { self.end(Effect::Quit) };
        }
        match menu.update(action) {
            Outcome::Open => self.show(menu),
            Outcome::Closed | Outcome::Chosen(Command::Close) => {}
            Outcome::Chosen(Command::Open(spot)) => self.open(spot),
            Outcome::Chosen(Command::Pick(option)) => return self.pick(option),
            Outcome::Chosen(Command::DoesNotApply) => return self.rule(Reply::DoesNotApply, true),
            Outcome::Chosen(Command::Stratum(stratum)) => {
                self.set_filter(Filter { stratum, ..self.filter.clone() })
            }
            Outcome::Chosen(Command::Do(effect)) => return Some(effect),
        }
        None
    }

    /// A line for each reason that the journal lacks.
    pub fn unsaved_work(&self) -> Vec<String> {
        self.reasons
            .iter()
            .map(|(&(card, _), reason)| format!("not saved on {}: “{reason}”", self.label(card)))
            .collect()
    }

    /// Leaves, after a warning if a reason has no ruling to be saved with.
    pub(super) fn end(&mut self, effect: Effect) -> Option<Effect> {
        let Some(&spot) = self.reasons.keys().next() else { return Some(effect) };
        let message = format!("A reason is saved with its ruling.\n\n{}", self.unsaved_work().join("\n"));
        let menu = Menu::new("A reason is not saved", message)
            .item(None, format!("Go to {}", self.label(spot.0)), Command::Open(spot))
            .item(None, "Leave without it", Command::Do(effect));
        self.show(menu);
        None
    }

    fn in_list(&mut self, action: Action) -> Option<Effect> {
        match action {
            Action::Scroll(scroll) => self.list.scroll(scroll, self.items.len()),
            Action::Enter => self.open(self.spot_of(self.list.selected)?),
            Action::Tab => self.step_question_filter(1),
            Action::BackTab => self.step_question_filter(-1),
            Action::Sift(sift) => self.sift(sift),
            Action::Table if self.hiding.answers => {
                self.warn("The tables would show the answers that you have hidden.")
            }
            Action::Table => match Tables::new(&self.revealed, self.filter.question) {
                Some(tables) => self.pane = Pane::Tables(tables),
                None => self.warn(
                    "A table takes two coders, or a rule, and a question with one option for an answer.",
                ),
            },
            Action::HideNames => self.hiding.names ^= true,
            Action::HideAnswers => {
                self.hiding.answers ^= true;
                self.set_filter(Filter { cell: None, ..self.filter.clone() });
            }
            Action::Undo => return self.undo(),
            Action::Report => return self.end(Effect::Report),
            Action::Escape if self.filter.cell.is_some() => self.set_filter(Filter::default()),
            Action::Escape => return self.end(Effect::Leave),
            _ => {}
        }
        None
    }

    /// Goes through all questions together, and then each alone.
    fn step_question_filter(&mut self, step: isize) {
        let stops = self.revealed.codebook.questions.len() as isize + 1;
        let here = self.filter.question.map_or(0, |question| question.index() as isize + 1);
        let question = ((here + step).rem_euclid(stops) as usize).checked_sub(1).map(Into::into);
        self.set_filter(Filter { question, cell: None, ..self.filter.clone() });
    }

    fn sift(&mut self, sift: Sift) {
        let mut filter = self.filter.clone();
        match sift {
            Sift::Stratum => return self.offer_strata(),
            Sift::Flagged => filter.flagged ^= true,
            Sift::Noted => filter.noted ^= true,
            Sift::RuleMismatch => filter.rule_mismatch ^= true,
            Sift::Nothing => filter = Filter::default(),
        }
        self.set_filter(filter);
    }

    fn offer_strata(&mut self) {
        let names: BTreeSet<&String> = self.revealed.key.iter().map(|entry| &entry.stratum).collect();
        if names.len() < 2 {
            return self.warn("These cards have no strata.");
        }
        let each =
            names.into_iter().map(|name| (if name.is_empty() { "(none)" } else { name }, Some(name.clone())));
        let items = [("(every stratum)", None)].into_iter().chain(each);
        let items =
            items.map(|(label, stratum)| (label.to_owned(), String::new(), Command::Stratum(stratum)));
        self.show(Menu::picker("Stratum", items));
    }

    fn set_filter(&mut self, filter: Filter) {
        self.filter = filter;
        self.relist();
        self.list.selected = 0;
    }
}
