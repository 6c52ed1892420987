//! What each key does on a card under review, and how a ruling reaches the journal.

use super::state::AfterRuling::{self, MoveOn, Stay};
use super::state::{Pane, Review, ReviewCommand, ReviewEffect, ReviewOverlay};
use crate::codebook::{Kind, QuestionIndex, Reply, Value};
use crate::text::Result;
use crate::tui::keys::Action;
use crate::tui::look::Notice;
use crate::tui::widgets::editor::{CANCELLED, Editor};
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::options::{self, Options, reply_for_key, reply_for_option};
use crate::workflow::review::RulingChange;

impl Review {
    pub(super) fn options(&self) -> Options<'_> {
        Options { question: self.question(), reply: self.reply(), cursor: self.cursor }
    }

    pub(super) fn on_card(&mut self, action: Action) -> Option<ReviewEffect> {
        match action {
            Action::Char(first) if matches!(self.question().kind, Kind::Number | Kind::Text) => {
                self.overlay = Some(ReviewOverlay::Field(Editor::new(first)));
            }
            Action::Char(key) => match reply_for_key(self.question(), self.reply(), key) {
                Some(reply) => return self.press(reply),
                None => self.warn(format!("No option of {} has the key {key}.", self.question().id)),
            },
            Action::Pick(option) => {
                return self.press(reply_for_option(self.question(), self.reply(), option));
            }
            Action::Enter => return self.enter(),
            Action::Raw => self.card.pager.turn_to(self.page()),
            Action::Undo | Action::Escape if self.draft.is_some() => self.draft = None,
            Action::Undo => return self.undo(),
            Action::Withdraw if self.work.own_ruling(self.current).is_none() => {
                self.warn("You have no ruling here.")
            }
            Action::Withdraw => return self.rule(Reply::Missing, Stay),
            Action::Note if self.may_rule() => {
                self.overlay = Some(ReviewOverlay::Reason(Editor::new(self.work.reason(self.current))))
            }
            Action::Previous => self.open(self.item_at(self.list.selected.checked_sub(1)?)?),
            Action::Next => self.step_on(),
            Action::Reopen if self.has_stray_reason() => {
                let reason = self.work.reasons.remove(&self.current)?;
                self.open(self.previous?);
                self.work.reasons.insert(self.current, reason);
                return self.rule(self.reply().clone(), MoveOn);
            }
            Action::Reopen => self.open(self.previous?),
            Action::Tab => self.step_question(1),
            Action::BackTab => self.step_question(-1),
            Action::NextOption => self.cursor = self.options().stepped(1),
            Action::PreviousOption => self.cursor = self.options().stepped(-1),
            Action::NameOption if self.question().kind.has_options() => self.offer_options(),
            Action::Escape => self.pane = Pane::List,
            _ => {}
        }
        None
    }

    /// Whether the reason that waits here could have been meant for the ruling just made.
    pub(super) fn has_stray_reason(&self) -> bool {
        let previous =
            self.previous.filter(|&item| item != self.current).and_then(|item| self.work.own_ruling(item));
        self.work.reasons.contains_key(&self.current)
            && previous.is_some_and(|ruling| ruling.reason.is_empty())
    }

    fn offer_options(&mut self) {
        let mut menu = options::picker(self.question(), ReviewCommand::Pick);
        if self.work.may_rule_out(self.current) {
            menu = menu.item(None, Reply::DOES_NOT_APPLY, ReviewCommand::DoesNotApply);
        }
        self.show(menu);
    }

    fn step_on(&mut self) {
        match self.item_at(self.list.selected + 1) {
            Some(item) => self.open(item),
            None => self.pane = Pane::List,
        }
    }

    /// Goes through the card's questions, but for those that the final values rule out.
    fn step_question(&mut self, step: isize) {
        let (card, open) = self.current;
        let count = self.work.revealed.codebook.questions.len() as isize;
        let stepped = |steps: isize| {
            QuestionIndex::new((open.index() as isize + steps * step).rem_euclid(count) as usize)
        };
        if let Some(item) =
            (1..count).map(|steps| (card, stepped(steps))).find(|&item| self.work.applies(item))
        {
            self.open(item);
        }
    }

    /// Says why not, or asks for the name that it takes.
    fn may_rule(&mut self) -> bool {
        match (&self.cards, &self.work.reviewer) {
            (None, _) => self.warn("Coders' files alone are read-only. Review their study to rule."),
            (_, None) => self.ask_name(),
            _ => return true,
        }
        false
    }

    /// Takes an option that has been picked by name or stepped to, which is deliberate enough.
    pub(super) fn pick(&mut self, option: usize) -> Option<ReviewEffect> {
        let reply = reply_for_option(self.question(), self.reply(), option);
        if self.question().kind == Kind::Labels { self.press(reply) } else { self.rule(reply, MoveOn) }
    }

    /// A single key or click settles a dispute. Any other ruling waits for Enter.
    fn press(&mut self, reply: Reply) -> Option<ReviewEffect> {
        if self.question().kind != Kind::Labels
            && (self.cards.is_none() || self.work.is_disputed(self.current))
        {
            return self.rule(reply, MoveOn);
        }
        self.draft = Some(reply);
        self.cursor = None;
        None
    }

    fn enter(&mut self) -> Option<ReviewEffect> {
        match (self.cursor, self.draft.clone()) {
            (Some(option), _) => return self.pick(option),
            (None, Some(draft)) => return self.rule(draft, MoveOn),
            _ if self.work.ruling(self.current).is_some() => self.move_on(),
            _ if self.cards.is_none() && self.work.may_see(self.current) => self.step_on(),
            _ if self.question().kind == Kind::Labels => {
                self.draft = Some(Reply::Given(Value::Labels(Vec::new())));
                self.warn("Enter again rules that no label applies.");
            }
            _ => self.warn("Give your ruling, or press → to leave this one."),
        }
        None
    }

    pub(super) fn in_field(&mut self, mut editor: Editor, action: Action) -> Option<ReviewEffect> {
        editor.update(&action);
        if action == Action::Enter {
            match self.question().read(&editor.text().trim().into()) {
                Ok(Reply::Missing) => return None,
                Ok(reply) => return self.rule(reply, MoveOn),
                Err(error) => self.notice = Some(error.into()),
            }
        }
        self.go_on_typing(ReviewOverlay::Field(editor), action)
    }

    /// The reason is kept with the reviewer's ruling, or else until there is one.
    pub(super) fn in_reason(&mut self, mut editor: Editor, action: Action) -> Option<ReviewEffect> {
        editor.update(&action);
        if !matches!(action, Action::Enter | Action::Quit) {
            return self.go_on_typing(ReviewOverlay::Reason(editor), action);
        }
        let reason = editor.text().trim().to_owned();
        self.work.reasons.insert(self.current, reason.clone());
        match self.work.own_ruling(self.current) {
            Some(ruling) if ruling.reason != reason => return self.rule(ruling.reply.clone(), Stay),
            None if !reason.is_empty() => {}
            _ => drop(self.work.reasons.remove(&self.current)),
        }
        if action == Action::Quit { self.end(ReviewEffect::Quit) } else { None }
    }

    fn go_on_typing(&mut self, overlay: ReviewOverlay, action: Action) -> Option<ReviewEffect> {
        if action == Action::Escape {
            self.cancelled = Some(overlay);
            self.warn(CANCELLED);
        } else {
            self.card.pager.update(action);
            self.overlay = Some(overlay);
        }
        None
    }

    pub(super) fn rule(&mut self, reply: Reply, after: AfterRuling) -> Option<ReviewEffect> {
        let is_hidden = !self.work.may_see(self.current);
        if self.cards.is_none() && is_hidden {
            self.warn(format!("You said {}. It is not recorded.", self.question().text(&reply)));
            self.work.uncover(self.current);
            self.open(self.current);
            return None;
        }
        if !self.may_rule() {
            return None;
        }
        match self.work.rule(self.current, reply) {
            // With answers hidden, the card stays so that they can be seen.
            Ok(change) => return self.write(change, if is_hidden { Stay } else { after }),
            Err(error) => self.warn(format!("{}. Tab reaches that question.", error.message())),
        }
        None
    }

    pub(super) fn undo(&mut self) -> Option<ReviewEffect> {
        let Some(change) = self.work.undoing() else {
            self.warn("There is nothing to undo. On a card, Delete withdraws your earlier ruling.");
            return None;
        };
        self.write(change, Stay)
    }

    fn write(&mut self, change: RulingChange, after: AfterRuling) -> Option<ReviewEffect> {
        let verdict = change.verdict.clone();
        self.pending = Some((change, after));
        Some(ReviewEffect::Rule(verdict))
    }

    /// Takes the result of an [`ReviewEffect::Rule`].
    pub fn written(&mut self, result: Result<()>) {
        let Some((change, after)) = self.pending.take() else { return };
        if let Err(error) = result {
            let menu = Menu::new("Not saved", error.to_string())
                .item(None, "Try again", ReviewCommand::Do(ReviewEffect::Rule(change.verdict.clone())))
                .item(None, "Go back to the card", ReviewCommand::Close);
            self.pending = Some((change, after));
            return self.show(menu);
        }
        let item = (change.verdict.card, change.verdict.question);
        if change.is_undoing() {
            self.notice = Some(Notice::done(format!("Undone on {}.", self.work.label(item.0))));
        }
        self.work.saved(change);
        self.previous = Some(item);
        // Listing takes a pass over every card, and ruling on a plain dispute changes no other item.
        let has_conditions =
            self.work.revealed.codebook.questions.iter().any(|question| !question.when.is_empty());
        if has_conditions || !self.work.is_disputed(item) {
            self.relist();
        }
        match after {
            MoveOn => self.move_on(),
            Stay => self.open(item),
        }
    }

    fn move_on(&mut self) {
        self.has_moved_on = true;
        let next = self.unruled().next();
        match next {
            Some(item) => self.open(item),
            None => {
                self.pane = Pane::List;
                self.notice =
                    Some(Notice::done("Everything in this list has a ruling. Press r for the report."));
            }
        }
    }
}
