//! From what a study stores to the model.

use foldhash::HashMap;

use super::{Change, Coder, Design, KeyEntry, Method, Recorded, Revealed, Revision, disk};
use crate::codebook::{Affected, Question, QuestionIndex};
use crate::model::{
    AnswerTable, CardIndex, Chances, CoderAnswers, DrawnCard, FrameSize, SampleDesign, SampleOrigin,
    StratumIndex,
};

impl Design {
    pub fn strata_by_name(&self) -> HashMap<&str, StratumIndex> {
        self.strata.iter().enumerate().map(|(at, stratum)| (stratum.name.as_str(), at.into())).collect()
    }

    fn origin(&self) -> SampleOrigin {
        match (self.method, &self.recipe) {
            (None, _) => SampleOrigin::Unstated,
            (Some(_), None) => SampleOrigin::Imported,
            (Some(_), Some(recipe)) if recipe.adopted.is_some() => SampleOrigin::Adopted,
            (Some(_), Some(_)) => SampleOrigin::Drawn,
        }
    }
}

impl Revealed {
    pub fn codebook_digest(&self) -> String {
        disk::digest(self.codebook.source().as_bytes())
    }

    pub fn sample_design(&self) -> SampleDesign {
        let design = &self.design;
        let strata = design.strata_by_name();
        let drawn = |entry: &KeyEntry| DrawnCard {
            stratum: strata.get(entry.stratum.as_str()).copied().unwrap_or(StratumIndex::new(0)),
            hits: entry.hits,
            weight: entry.weight.unwrap_or(1.0),
        };
        let cards: Vec<DrawnCard> = self.key.iter().map(drawn).collect();
        let mut sizes: Vec<FrameSize> = design.strata.iter().map(|stratum| stratum.size).collect();
        if design.method.is_none() {
            // The cards stand for themselves, as those of a census do.
            let mut counts = vec![0; sizes.len().max(1)];
            cards.iter().for_each(|card| counts[card.stratum.index()] += 1);
            sizes =
                counts.into_iter().map(|rows| FrameSize::Stated { rows: Some(rows), weight: None }).collect();
        }
        let selection = if design.method == Some(Method::Pps) { Chances::ByWeight } else { Chances::Equal };
        let mut sample = SampleDesign::new(
            design.origin(),
            selection,
            design.weight.as_ref().and(design.mean_weight),
            sizes,
            cards.into(),
        );
        sample.strata.iter_mut().for_each(|stratum| stratum.cards.sort_by_key(|&card| &self.key[card].id));
        sample
    }

    fn cards_by_id(&self) -> Vec<CardIndex> {
        let mut cards: Vec<CardIndex> = self.key.indices().collect();
        cards.sort_by_key(|&card| &self.key[card].id);
        cards
    }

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
        AnswerTable::new(
            &self.codebook,
            self.cards_by_id(),
            coders.collect(),
            rules.collect(),
            rulings.collect(),
        )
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
            let is_owed =
                |answer: &Recorded| answer.owed.contains(&at) && answer.taken_back.contains_key(&question.id);
            if self.history.iter().any(took_back_options) && coder.answers.iter().flatten().any(is_owed) {
                // Scope is a condition on every question.
                let sets_scope = question.options.iter().any(|option| option.out_of_scope);
                let all = self.codebook.positions();
                left_out.extend(all.filter(|&other| sets_scope || self.codebook.hangs_on(other, at)));
            }
        }
        left_out
    }
}
