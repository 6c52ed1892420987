//! What the coders concluded on a card. The report, the review and the exports all ask here.

use super::{AnswerTable, CardIndex, Readers};
use crate::codebook::{Applies, QuestionIndex, Reply};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Consensus<'a> {
    /// [`Reply::Missing`] for a split.
    pub reply: &'a Reply,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Ruling,
    Agreement,
    OneCoder,
    Split,
    DoesNotApply,
    Unanswered,
}

impl AnswerTable<'_> {
    /// The one reply that all of the card's `readers` gave, or why there is none.
    pub fn consensus(&self, card: CardIndex, question: QuestionIndex, readers: Readers) -> Consensus<'_> {
        let mut by_coder = self.replies(card, question, readers);
        let mut stated =
            by_coder.clone().map(|replies| &replies[question]).filter(|reply| **reply != Reply::Missing);
        let Some(first) = stated.next() else {
            return Consensus { reply: &Reply::Missing, origin: Origin::Unanswered };
        };
        // If the question applies to a coder who left it blank, whether it applies is undecided.
        let is_left_blank = |replies: &[Reply]| {
            !self.codebook.questions[question].when.is_empty()
                && self.codebook.applies(question, replies) == Applies::Yes
        };
        if stated.clone().any(|reply| reply != first)
            || (*first == Reply::DoesNotApply && by_coder.any(is_left_blank))
        {
            return Consensus { reply: &Reply::Missing, origin: Origin::Split };
        }
        let uses_rulings = matches!(readers, Readers::Everyone | Readers::Ruled);
        let origin = match first {
            Reply::DoesNotApply => Origin::DoesNotApply,
            _ if uses_rulings && self.is_ruled_on(card, question) => Origin::Ruling,
            _ if stated.next().is_none() => Origin::OneCoder,
            _ => Origin::Agreement,
        };
        Consensus { reply: first, origin }
    }

    /// The card's final value, as a reviewer and the exports see it.
    pub fn final_value(&self, card: CardIndex, question: QuestionIndex) -> Consensus<'_> {
        self.consensus(card, question, Readers::Everyone)
    }
}
