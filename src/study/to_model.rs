//! From what a study stores to the model.

use super::{Change, Coder, Recorded, Revealed, Revision};
use crate::codebook::{Affected, Question, QuestionIndex};
use crate::model::{AnswerTable, CoderAnswers};

impl Revealed {
    /// Takes a pass over every card, so keep it for as long as the rulings stay as they are.
    pub fn answer_table(&self) -> AnswerTable<'_> {
        let coders = self.coders.iter().map(|coder| CoderAnswers {
            name: coder.name.as_str(),
            replies: coder
                .answers
                .iter()
                .map(|recorded| Some(&recorded.as_ref()?.answer.replies[..]))
                .collect(),
            left_out_of: self.left_out_of(coder),
        });
        let has_rule = |question: &Question| {
            self.design.rules.iter().any(|rule| rule.question == question.id)
                || self.key.iter().any(|entry| entry.rules.contains_key(&question.id))
        };
        let rules = self.codebook.numbered().filter(|(_, question)| has_rule(question));
        let rules =
            rules.map(|(at, question)| (at, self.key.iter().map(|entry| entry.rule(question)).collect()));
        let rulings = self.rulings.iter().map(|(&place, ruling)| (place, &ruling.reply));
        AnswerTable::new(&self.codebook, self.key.len(), coders.collect(), rules.collect(), rulings.collect())
    }

    /// See [`CoderAnswers::left_out_of`]. Questions that depend on such a question are left out too.
    fn left_out_of(&self, coder: &Coder) -> Vec<QuestionIndex> {
        let mut left_out = Vec::new();
        for (at, question) in self.codebook.numbered() {
            let took_back_options = |revision: &Revision| match &revision.change {
                Change::Amended { affects, .. } => {
                    matches!(affects.get(&question.id), Some(Affected::Options(_)))
                }
                _ => false,
            };
            let is_owed = |answer: &Recorded| {
                answer.owed.contains(&at.index()) && answer.taken_back.contains_key(&question.id)
            };
            if self.history.iter().any(took_back_options) && coder.answers.iter().flatten().any(is_owed) {
                // Scope is a condition on every question.
                let sets_scope = question.options.iter().any(|option| option.out_of_scope);
                let all = self.codebook.numbered().map(|(other, _)| other);
                left_out.extend(
                    all.filter(|other| sets_scope || self.codebook.hangs_on(other.index(), at.index())),
                );
            }
        }
        left_out
    }
}
