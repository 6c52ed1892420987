//! One card with the answer that is being made for it, and the order in which questions come.

use crate::codebook::{Answer, Applies, Codebook, Kind, QuestionIndex, Reply, Value};
use crate::study::{Card, Recorded};

const SET: Reply = Reply::Given(Value::Flag(true));

pub struct CardForm {
    pub card: Card,
    pub draft: Draft,
    /// What the journal holds, or a blank answer.
    pub stored: Answer,
    /// The journal holds a complete answer.
    pub is_done: bool,
    /// Values that return once the question that an amendment sent back lets them apply again.
    waiting: Vec<Reply>,
}

#[derive(Clone, PartialEq)]
pub struct Draft {
    pub answer: Answer,
    /// The questions that an amendment sent back, which the coder has not been through yet.
    pub owed: Vec<QuestionIndex>,
}

pub(super) fn blank(codebook: &Codebook) -> Answer {
    let mut answer = codebook.blank();
    codebook.fill(&mut answer.replies);
    answer
}

impl CardForm {
    pub fn new(card: Card, recorded: Option<&Recorded>, codebook: &Codebook) -> Self {
        let mut stored = recorded.map_or_else(|| codebook.blank(), |recorded| recorded.answer.clone());
        codebook.fill(&mut stored.replies);
        let owed = recorded.map(|recorded| recorded.owed.clone()).unwrap_or_default();
        let draft = Draft { answer: stored.clone(), owed };
        let waiting = recorded.map(|recorded| recorded.unsettled.clone()).unwrap_or_default();
        Self { card, draft, stored, waiting, is_done: recorded.is_some_and(Recorded::is_complete) }
    }

    pub fn replies(&self) -> &[Reply] {
        &self.draft.answer.replies
    }

    pub(super) fn set(&mut self, codebook: &Codebook, question: QuestionIndex, reply: Reply) {
        let was_open = self.open_questions(codebook);
        self.draft.answer.replies[question] = reply;
        codebook.restore(&mut self.draft.answer.replies, &self.waiting, |later| !was_open.contains(&later));
        codebook.fill(&mut self.draft.answer.replies);
        let open = self.open_questions(codebook);
        self.draft.owed.retain(|&owed| owed != question && open.contains(&owed));
    }

    /// The questions that apply as the draft stands.
    pub fn open_questions(&self, codebook: &Codebook) -> Vec<QuestionIndex> {
        let applies = |&question: &QuestionIndex| codebook.applies(question, self.replies()) == Applies::Yes;
        codebook.positions().filter(applies).collect()
    }

    /// The questions that stand between the draft and the journal, in order.
    pub fn needed(&self, codebook: &Codebook) -> Vec<QuestionIndex> {
        let mut needed: Vec<QuestionIndex> = codebook.unanswered(self.replies()).collect();
        needed.extend(&self.draft.owed);
        needed.sort_unstable();
        needed
    }

    /// Where the focus starts. A flag needs no focus, so it gets it only when it is needed or alone.
    pub fn first_stop(&self, codebook: &Codebook) -> QuestionIndex {
        let open = self.open_questions(codebook);
        let mut asked = open.iter().filter(|&&question| codebook.questions[question].kind != Kind::Flag);
        let first = match self.needed(codebook).first() {
            Some(needed) => asked
                .find(|&&question| question < *needed && self.is_blank(question))
                .or(Some(needed))
                .copied(),
            None => asked.next().copied(),
        };
        first.unwrap_or(QuestionIndex::FIRST)
    }

    fn is_blank(&self, question: QuestionIndex) -> bool {
        self.replies()[question] == Reply::Missing
    }

    /// Where the focus goes once `question` is answered; `None` for the next card. `was_open` are
    /// the questions that applied before that answer.
    pub fn stop_after(
        &self,
        codebook: &Codebook,
        question: QuestionIndex,
        was_open: &[QuestionIndex],
    ) -> Option<QuestionIndex> {
        let open = self.open_questions(codebook);
        let needed = self.needed(codebook);
        let asked = |position: QuestionIndex| &codebook.questions[position];
        // A finished card is gone through again in full, so that the same keys recode it.
        let is_stop = |&later: &QuestionIndex| {
            needed.contains(&later)
                || (asked(later).kind != Kind::Flag && (self.is_done || self.is_blank(later)))
        };
        let next = open.iter().copied().filter(|&later| later > question).find(is_stop);
        let last_required = open.iter().rfind(|&&open| self.is_done && asked(open).is_required());
        if needed.last().max(last_required).is_some_and(|&goal| goal > question) {
            return next;
        }
        // An optional question that only the last answer brings up would otherwise never be seen.
        let brought_up = open.iter().copied().find(|open| !was_open.contains(open));
        let among_optional = if asked(question).is_required() { None } else { next };
        needed.first().copied().or(brought_up).or(among_optional)
    }

    /// Whether leaving now would lose more than a key or two.
    pub fn has_unsaved_work(&self, codebook: &Codebook) -> bool {
        let answer = &self.draft.answer;
        let is_typed = |reply: &Reply| {
            matches!(reply.value(), Some(Value::Text(_) | Value::Number(_) | Value::Labels(_)))
        };
        *answer != self.stored
            && (self.is_done
                || has_marks(answer)
                || answer.replies.iter().any(is_typed)
                || self.needed(codebook).is_empty())
    }

    /// Takes the note and flags that `other` has and this card can hold.
    pub(super) fn take_marks(&mut self, codebook: &Codebook, other: &mut Self) {
        let (ours, theirs) = (&mut self.draft.answer, &mut other.draft.answer);
        let notes = [std::mem::take(&mut ours.note), std::mem::take(&mut theirs.note)];
        ours.note = notes.into_iter().filter(|note| !note.is_empty()).collect::<Vec<_>>().join("; ");
        ours.flagged |= std::mem::take(&mut theirs.flagged);
        for question in self.open_questions(codebook) {
            if other.replies()[question] == SET {
                self.set(codebook, question, SET);
                other.set(codebook, question, Reply::Given(Value::Flag(false)));
            }
        }
    }
}

pub fn is_set(reply: &Reply) -> bool {
    *reply == SET
}

/// Whether it has a note or a flag.
pub fn has_marks(answer: &Answer) -> bool {
    !answer.note.is_empty() || answer.flagged || answer.replies.iter().any(is_set)
}

/// An answer's flags and note, each with its sign.
pub fn marks(codebook: &Codebook, answer: &Answer) -> Vec<String> {
    let set = codebook.questions.iter().zip(&answer.replies).filter(|(_, reply)| is_set(reply));
    let flags = set.map(|(question, _)| question.id.as_str()).chain(answer.flagged.then_some("for review"));
    let note = (!answer.note.is_empty()).then(|| format!("“{}”", answer.note));
    flags.map(|flag| format!("⚑ {flag}")).chain(note).collect()
}

/// An answer in a few words, such as `poll · M · ⚑ fail · “too short”`.
pub fn summary(codebook: &Codebook, answer: &Answer) -> String {
    let replies = codebook.questions.iter().zip(&answer.replies);
    let given = replies.filter(|(question, reply)| question.kind != Kind::Flag && reply.value().is_some());
    let words = given.map(|(question, reply)| question.text(reply));
    words.chain(marks(codebook, answer)).collect::<Vec<_>>().join(" · ")
}
