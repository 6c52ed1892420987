//! An answer as it counts today.

use std::borrow::Cow;

use jiff::Timestamp;

use super::Route;
use super::entries::AnswerEntry;
use crate::codebook::{Affected, Affects, Answer, Applies, Codebook, Kind, QuestionIndex, Reply};
use crate::text::{Object, Result};

/// A coder's current answer for one card, and how it came about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recorded {
    pub answer: Answer,
    /// The questions that the coder still has to answer, after an amendment, a merge or a partial import.
    pub owed: Vec<QuestionIndex>,
    /// The values that amendments took back, by question id.
    pub taken_back: Object,
    /// Set where values were taken back; see [`Self::kept`].
    pub unsettled: Vec<Reply>,
    pub at: Timestamp,
    pub route: Route,
    pub model: Option<String>,
    /// The study's revision that the coder had before them, counted from 1.
    pub revision: usize,
    /// How many answers the journal has for this card.
    pub entries: usize,
}

impl Recorded {
    /// An entry under today's codebook, less the values that the changes since have affected.
    pub(super) fn of(entry: &AnswerEntry, codebook: &Codebook, affects: &Affects) -> Result<Self> {
        let mut values = Cow::Borrowed(&entry.values);
        let mut sent_back = Vec::new();
        let mut taken_back = Object::new();
        for (id, affected) in affects {
            if affected.covers(values.get(id)) {
                taken_back.extend(values.to_mut().remove_entry(id));
                if *affected != Affected::Dropped {
                    sent_back.extend(codebook.position(id));
                }
            }
        }
        let mut replies = codebook.replies(&values)?;
        let unsettled = if taken_back.is_empty() { Vec::new() } else { replies.clone() };
        codebook.settle(&mut replies);
        Ok(Self {
            owed: owed(codebook, &replies, &sent_back),
            answer: Answer { replies, note: entry.note.clone(), flagged: entry.flagged },
            taken_back,
            unsettled,
            at: entry.at,
            route: entry.route,
            model: entry.model.clone(),
            revision: entry.revision,
            entries: 1,
        })
    }

    /// Takes in an answer that the coder gave in another copy, unaware of this one. Where the two
    /// differ neither counts, and the coder is asked again. Returns whether they did.
    pub(super) fn merge(&mut self, other: &Self, codebook: &Codebook) -> bool {
        let Answer { replies, note, flagged } = &mut self.answer;
        *flagged |= other.answer.flagged;
        if !note.contains(&other.answer.note) {
            *note = format!("{note}\n{}", other.answer.note).trim().to_owned();
        }
        let differing: Vec<QuestionIndex> = codebook
            .positions()
            .filter(|&question| replies[question] != other.answer.replies[question])
            .collect();
        if differing.is_empty() {
            return false;
        }
        for &question in &differing {
            replies[question] = Reply::Missing;
        }
        codebook.settle(replies);
        self.unsettled.clear();
        self.owed = owed(codebook, replies, &[&self.owed[..], &differing].concat());
        true
    }

    /// The replies that still stand, with those whose condition waits on a value that was taken back.
    pub fn kept(&self) -> &[Reply] {
        if self.unsettled.is_empty() { &self.answer.replies } else { &self.unsettled }
    }

    pub fn is_complete(&self) -> bool {
        self.owed.is_empty()
    }

    /// Whatever answers through `code --with` is a program, whether or not it was named.
    pub fn is_by_model(&self) -> bool {
        self.model.is_some() || self.route == Route::Command
    }
}

/// The questions that lack a reply which they need. One that was `sent_back` needs it even if optional.
fn owed(codebook: &Codebook, replies: &[Reply], sent_back: &[QuestionIndex]) -> Vec<QuestionIndex> {
    let is_owed = |&question: &QuestionIndex| {
        // A flag is stored whenever it applies, so a missing one has not been asked yet.
        let asked = &codebook.questions[question];
        let must_see = asked.is_required() || asked.kind == Kind::Flag;
        replies[question] == Reply::Missing
            && (must_see || sent_back.contains(&question))
            && codebook.applies(question, replies) == Applies::Yes
    };
    codebook.positions().filter(is_owed).collect()
}
