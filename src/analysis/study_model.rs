//! A study with its model.

use super::groups::FieldGroups;
use crate::codebook::QuestionIndex;
use crate::model::{AnswerTable, Chances, CoderIndex, Measure, SampleDesign};
use crate::study::{Revealed, Rule};

pub(super) struct StudyModel<'a> {
    pub revealed: &'a Revealed,
    pub design: SampleDesign,
    pub answers: AnswerTable<'a>,
    /// The coders who answered anything.
    pub coders: Vec<CoderIndex>,
    /// The rules whose classes the draw counted, in its order.
    classes: Vec<(&'a Rule, FieldGroups)>,
}

impl<'a> StudyModel<'a> {
    pub fn new(revealed: &'a Revealed) -> Self {
        let answers = revealed.answer_table();
        // A rule that was added afterwards may have been tuned on the answers.
        let rules = revealed.design.rules.iter().filter(|rule| !rule.added_afterwards);
        let classes =
            rules.filter_map(|rule| Some((rule, FieldGroups::recorded(revealed, rule.field.as_str()).ok()?)));
        Self {
            revealed,
            design: revealed.sample_design(),
            coders: answers.active_coders().collect(),
            answers,
            classes: classes.collect(),
        }
    }

    /// The draw's own weight, if it has one.
    pub fn own_weight(&self) -> Option<Measure<'static>> {
        let has_weight = self.design.selection == Chances::ByWeight || self.revealed.design.weight.is_some();
        (self.design.is_stated() && has_weight).then_some(Measure::Weight)
    }

    /// Whether the cards' chances are known well enough for any measure but the design's own.
    pub fn knows_chances(&self) -> bool {
        self.design.selection == Chances::Equal || self.revealed.design.weight.is_some()
    }

    /// The classes that post-stratify a question: those of its own rule, or else of the first rule.
    pub fn classes_for(&self, question: QuestionIndex) -> Option<&FieldGroups> {
        let id = &self.revealed.codebook.questions[question].id;
        let own = self.classes.iter().find(|(rule, _)| rule.question == *id);
        own.or(self.classes.first()).map(|(_, classes)| classes)
    }
}
