//! What each key does on a card under review, and how a ruling reaches the journal.

use super::state::{Command, Effect, Overlay, Pane, Pending, Review, Spot};
use crate::codebook::{Kind, QuestionIndex, Reply, Value};
use crate::model::Origin;
use crate::study::Verdict;
use crate::text::Result;
use crate::tui::keys::Action;
use crate::tui::look::Notice;
use crate::tui::widgets::editor::Editor;
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::options::{self, Options, reply_for_key, reply_for_option};

impl Review {
    pub(super) fn options(&self) -> Options<'_> {
        Options { question: self.question(), reply: self.reply(), cursor: self.cursor }
    }

    pub(super) fn on_card(&mut self, action: Action) -> Option<Effect> {
        match action {
            Action::Char(first) if matches!(self.question().kind, Kind::Number | Kind::Text) => {
                self.overlay = Some(Overlay::Field(Editor::new(first)));
            }
            Action::Char(key) => match reply_for_key(self.question(), self.reply(), key) {
                Some(reply) => return self.give(reply),
                None => self.warn(format!("No option of {} has the key {key}.", self.question().id)),
            },
            Action::Enter => return self.enter(),
            Action::Undo => return self.undo(),
            Action::Withdraw if self.own_ruling(self.spot).is_none() => self.warn("You have no ruling here."),
            Action::Withdraw => return self.rule(Reply::Missing, false),
            Action::Note if self.may_rule() => {
                self.overlay = Some(Overlay::Reason(Editor::new(self.reason())))
            }
            Action::Previous => self.open(self.spot_of(self.list.selected.checked_sub(1)?)?),
            Action::Next => self.step_on(),
            Action::Reopen if self.has_stray_reason() => {
                let reason = self.reasons.remove(&self.spot)?;
                self.open(self.previous?);
                self.reasons.insert(self.spot, reason);
                return self.rule(self.reply().clone(), true);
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
        let previous = self.previous.filter(|&spot| spot != self.spot).and_then(|spot| self.own_ruling(spot));
        self.reasons.contains_key(&self.spot) && previous.is_some_and(|ruling| ruling.reason.is_empty())
    }

    /// An imported coder can have said that a question with no condition does not apply.
    fn offer_options(&mut self) {
        let (mut menu, (card, question)) = (options::picker(self.question(), Command::Pick), self.spot);
        let was_said =
            self.revealed.coders.iter().any(|coder| *coder.reply(card, question) == Reply::DoesNotApply);
        if was_said && self.question().when.is_empty() {
            menu = menu.item(None, Reply::DOES_NOT_APPLY, Command::DoesNotApply);
        }
        self.show(menu);
    }

    fn step_on(&mut self) {
        match self.spot_of(self.list.selected + 1) {
            Some(spot) => self.open(spot),
            None => self.pane = Pane::List,
        }
    }

    /// Goes through the card's questions, but for those that the final values rule out.
    fn step_question(&mut self, step: isize) {
        let (card, open) = self.spot;
        let table = self.revealed.answer_table();
        let count = table.codebook.questions.len() as isize;
        let others =
            (1..count).map(|steps| (open.index() as isize + steps * step).rem_euclid(count) as usize);
        let applies =
            |&question: &QuestionIndex| table.final_value(card, question).origin != Origin::DoesNotApply;
        if let Some(question) = others.map(QuestionIndex::new).find(applies) {
            self.open((card, question));
        }
    }

    /// Says why not, or asks for the name that it takes.
    fn may_rule(&mut self) -> bool {
        match (&self.cards, &self.reviewer) {
            (None, _) => self.warn("Coders' files alone are read-only. Review their study to rule."),
            (_, None) => self.ask_name(None),
            _ => return true,
        }
        false
    }

    pub(super) fn pick(&mut self, option: usize) -> Option<Effect> {
        self.give(reply_for_option(self.question(), self.reply(), option))
    }

    fn give(&mut self, reply: Reply) -> Option<Effect> {
        if self.question().kind != Kind::Labels {
            return self.rule(reply, true);
        }
        (self.draft, self.cursor) = (Some(reply), None);
        None
    }

    fn enter(&mut self) -> Option<Effect> {
        match (self.cursor, self.draft.clone()) {
            (Some(option), _) => return self.pick(option),
            (None, Some(labels)) => return self.rule(labels, true),
            _ if self.ruling(self.spot).is_some() => self.move_on(),
            _ if self.cards.is_none() && self.may_see(self.spot) => self.step_on(),
            _ if self.question().kind == Kind::Labels => {
                self.draft = Some(Reply::Given(Value::Labels(Vec::new())));
                self.warn("Enter again rules that no label applies.");
            }
            _ => self.warn("Give your ruling, or press → to leave this one."),
        }
        None
    }

    pub(super) fn in_field(&mut self, mut editor: Editor, action: Action) -> Option<Effect> {
        editor.update(&action);
        match (action, self.question().read(&editor.text().trim().into())) {
            (Action::Escape, _) | (Action::Enter, Ok(Reply::Missing)) => return None,
            (Action::Enter, Ok(reply)) => return self.rule(reply, true),
            (Action::Enter, Err(error)) => self.notice = Some(error.into()),
            (action, _) => drop(self.pager.update(action)),
        }
        self.overlay = Some(Overlay::Field(editor));
        None
    }

    /// Every way out keeps the reason: with the reviewer's ruling, or else until there is one.
    pub(super) fn in_reason(&mut self, mut editor: Editor, action: Action) -> Option<Effect> {
        editor.update(&action);
        if !matches!(action, Action::Enter | Action::Escape | Action::Quit) {
            self.pager.update(action);
            self.overlay = Some(Overlay::Reason(editor));
            return None;
        }
        let reason = editor.text().trim().to_owned();
        self.reasons.insert(self.spot, reason.clone());
        match self.own_ruling(self.spot) {
            Some(ruling) if ruling.reason != reason => return self.rule(ruling.reply.clone(), false),
            None if !reason.is_empty() => {}
            _ => drop(self.reasons.remove(&self.spot)),
        }
        if action == Action::Quit { self.end(Effect::Quit) } else { None }
    }

    pub(super) fn rule(&mut self, reply: Reply, moves_on: bool) -> Option<Effect> {
        if self.cards.is_none() && !self.may_see(self.spot) {
            self.warn(format!("You said {}. It is not recorded.", self.question().text(&reply)));
            self.earned.insert(self.spot);
            self.open(self.spot);
            return None;
        }
        if !self.may_rule() {
            return None;
        }
        let (card, question) = self.spot;
        if let Some(condition) = self.question().condition_text()
            && reply != Reply::Missing
            && self.revealed.answer_table().final_value(card, question).origin == Origin::DoesNotApply
        {
            self.warn(format!("This applies only when {condition}. Tab reaches that question."));
            return None;
        }
        let before = self.own_ruling(self.spot).map(|ruling| (ruling.reply.clone(), ruling.reason.clone()));
        let [verdict, inverse] = [(reply, self.reason().to_owned()), before.unwrap_or_default()]
            .map(|(reply, reason)| Verdict { card, question, reply, reason });
        // With answers hidden, the card stays so that they can be seen.
        self.write(Pending { verdict, inverse: Some(inverse), moves_on: moves_on && self.may_see(self.spot) })
    }

    pub(super) fn undo(&mut self) -> Option<Effect> {
        let Some(verdict) = self.history.last().cloned() else {
            self.warn("There is nothing to undo. On a card, Delete withdraws your earlier ruling.");
            return None;
        };
        self.write(Pending { verdict, inverse: None, moves_on: false })
    }

    fn write(&mut self, pending: Pending) -> Option<Effect> {
        Some(Effect::Rule(self.pending.insert(pending).verdict.clone()))
    }

    /// Takes the result of an [`Effect::Rule`].
    pub fn written(&mut self, result: Result<()>) {
        let Some(pending) = self.pending.take() else { return };
        if let Err(error) = result {
            let menu = Menu::new("Not saved", error.to_string())
                .item(None, "Try again", Command::Do(Effect::Rule(pending.verdict.clone())))
                .item(None, "Go back to the card", Command::Close);
            self.pending = Some(pending);
            return self.show(menu);
        }
        let spot: Spot = (pending.verdict.card, pending.verdict.question);
        match pending.inverse {
            Some(inverse) => self.history.push(inverse),
            None => {
                self.history.pop();
                self.notice = Some(Notice::done(format!("Undone on {}.", self.label(spot.0))));
            }
        }
        self.reasons.remove(&spot);
        self.earned.insert(spot);
        self.previous = Some(spot);
        // Listing takes a pass over every card, and ruling on a plain dispute changes no other item.
        let is_dispute = self.items.iter().any(|item| (item.card, item.question) == spot && item.is_disputed);
        if !is_dispute || self.revealed.codebook.questions.iter().any(|question| !question.when.is_empty()) {
            self.relist();
        }
        if pending.moves_on { self.move_on() } else { self.open(spot) }
    }

    fn move_on(&mut self) {
        let next = self.unruled().next();
        match next {
            Some(spot) => self.open(spot),
            None => {
                self.pane = Pane::List;
                self.notice =
                    Some(Notice::done("Everything in this list has a ruling. Press r for the report."));
            }
        }
    }
}
