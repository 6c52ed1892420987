//! A coder's cards with the answers that are being made for them: what to save, and what to undo.

mod form;

pub use form::{CardForm, has_marks, is_set, marks, summary};
use form::{Draft, blank};

use crate::codebook::{Answer, Codebook, Kind, QuestionIndex, Reply, Value};
use crate::study::{Blind, Card, Desk, Source, Unanswered};
use crate::text::Result;

/// It is made from a [`Blind`], so it cannot hold the key. Cards go by their position in the seat.
pub struct Assignment {
    pub codebook: Codebook,
    pub forms: Vec<CardForm>,
    history: Vec<Checkpoint>,
}

/// A card as it was before a change, with the question that was being answered.
struct Checkpoint {
    card: usize,
    question: QuestionIndex,
    draft: Draft,
    stored: Answer,
    was_done: bool,
}

/// What the journal must be told about a card. No answer withdraws the card's.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerChange {
    pub card: usize,
    pub answer: Option<Answer>,
}

/// Where an undoing leads back to.
pub struct Undone {
    pub card: usize,
    pub question: QuestionIndex,
    pub change: Option<AnswerChange>,
}

pub enum Sealing {
    Sealed,
    /// The study has changed since the coder last saw it, so nothing was sealed.
    Revised,
}

impl AnswerChange {
    pub fn write(self, desk: &mut Desk) -> Result<()> {
        match self.answer {
            Some(answer) => desk.record(&[(self.card, answer)], &Source::default()),
            None => desk.withdraw(self.card),
        }
    }
}

impl Assignment {
    pub fn new(blind: &Blind) -> Self {
        let form =
            |(card, recorded): (_, &Option<_>)| CardForm::new(card, recorded.as_ref(), &blind.codebook);
        Self {
            codebook: blind.codebook.clone(),
            forms: blind.cards.iter().cloned().zip(&blind.answers).map(form).collect(),
            history: Vec::new(),
        }
    }

    /// Takes over the notes and review marks that were not yet saved when the study was revised.
    pub fn keep_notes_of(&mut self, earlier: Self) {
        for earlier in earlier.forms.into_iter().filter(|form| form.draft.answer != form.stored) {
            // A revision can bring sealed cards back among the others, and a merge can change labels.
            let likeness =
                |card: &Card| (card.sections == earlier.card.sections, card.card == earlier.card.card);
            let alike = self.forms.iter_mut().filter(|form| likeness(&form.card) != (false, false));
            if let Some(form) = alike.max_by_key(|form| likeness(&form.card)) {
                form.draft.answer.note = earlier.draft.answer.note;
                form.draft.answer.flagged = earlier.draft.answer.flagged;
            }
        }
    }

    pub fn unanswered(&self) -> usize {
        self.forms.iter().filter(|form| !form.is_done).count()
    }

    /// The first unanswered card after this one, going round the end.
    pub fn next_unanswered(&self, card: usize) -> Option<usize> {
        let count = self.forms.len();
        (1..=count).map(|step| (card + step) % count).find(|&card| !self.forms[card].is_done)
    }

    /// The cards with work that the journal lacks.
    pub fn unsaved(&self) -> impl Iterator<Item = usize> {
        (0..self.forms.len()).filter(|&card| self.forms[card].has_unsaved_work(&self.codebook))
    }

    /// A line for each of those.
    pub fn unsaved_work(&self) -> Vec<String> {
        let line = |card: usize| {
            let form = &self.forms[card];
            format!("not saved on {}: {}", form.card.card, summary(&self.codebook, &form.draft.answer))
        };
        self.unsaved().map(line).collect()
    }

    fn checkpoint(&mut self, card: usize, question: QuestionIndex) {
        let form = &self.forms[card];
        let draft = form.draft.clone();
        self.history.push(Checkpoint {
            card,
            question,
            draft,
            stored: form.stored.clone(),
            was_done: form.is_done,
        });
    }

    pub fn set_reply(&mut self, card: usize, question: QuestionIndex, reply: Reply) {
        self.checkpoint(card, question);
        self.forms[card].set(&self.codebook, question, reply);
    }

    pub fn set_note(&mut self, card: usize, focus: QuestionIndex, note: &str) {
        self.checkpoint(card, focus);
        note.clone_into(&mut self.forms[card].draft.answer.note);
    }

    /// Toggles the focused flag, or else the first that applies, or else the mark for review.
    pub fn toggle_flag(&mut self, card: usize, focus: QuestionIndex) {
        self.checkpoint(card, focus);
        let form = &mut self.forms[card];
        let mut candidates = [focus].into_iter().chain(form.open_questions(&self.codebook));
        match candidates.find(|&question| self.codebook.questions[question].kind == Kind::Flag) {
            Some(flag) => {
                form.set(&self.codebook, flag, Reply::Given(Value::Flag(!is_set(&form.replies()[flag]))))
            }
            None => form.draft.answer.flagged ^= true,
        }
    }

    /// Moves a note and flags that were meant for another card.
    pub fn move_marks(&mut self, from: usize, to: usize) {
        for card in [from, to] {
            self.checkpoint(card, self.forms[card].first_stop(&self.codebook));
        }
        if let Ok([from, to]) = self.forms.get_disjoint_mut([from, to]) {
            to.take_marks(&self.codebook, from);
        }
    }

    /// The card's draft, if it is complete and the journal lacks it.
    pub fn change_to_save(&self, card: usize) -> Option<AnswerChange> {
        let form = &self.forms[card];
        let is_new = !form.is_done || form.draft.answer != form.stored;
        let is_due = is_new && form.needed(&self.codebook).is_empty();
        is_due.then(|| AnswerChange { card, answer: Some(form.draft.answer.clone()) })
    }

    /// Takes note that the journal has the change.
    pub fn saved(&mut self, change: AnswerChange) {
        let form = &mut self.forms[change.card];
        form.is_done = change.answer.is_some();
        form.stored = change.answer.unwrap_or_else(|| blank(&self.codebook));
    }

    /// The card that the next undoing changes.
    pub fn card_to_undo(&self) -> Option<usize> {
        self.history.last().map(|checkpoint| checkpoint.card)
    }

    pub fn undo(&mut self) -> Option<Undone> {
        let Checkpoint { card, question, draft, stored, was_done } = self.history.pop()?;
        let form = &mut self.forms[card];
        form.draft = draft;
        let change = match (was_done, form.is_done) {
            (true, true) if stored == form.stored => None,
            (true, _) => Some(AnswerChange { card, answer: Some(stored) }),
            // Withdrawing would also lose the replies that an amendment left standing.
            (false, true) if stored == blank(&self.codebook) => Some(AnswerChange { card, answer: None }),
            (false, _) => None,
        };
        Some(Undone { card, question, change })
    }

    /// The coder has agreed to leave out the unanswered cards that they know of, and no others.
    pub fn seal(&self, desk: &mut Desk) -> Result<Sealing> {
        if desk.refresh()? {
            return Ok(Sealing::Revised);
        }
        desk.seal(if self.unanswered() > 0 { Unanswered::LeaveOut } else { Unanswered::Refuse })?;
        Ok(Sealing::Sealed)
    }
}
