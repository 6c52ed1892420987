//! Every value that a coder, a rule or a reviewer gave, by card and question.

use std::collections::BTreeMap;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::{CardIndex, CoderIndex};
use crate::codebook::{Codebook, QuestionIndex, Reply, Value};

pub struct AnswerTable<'a> {
    pub codebook: &'a Codebook,
    pub coders: IndexVec<CoderIndex, CoderAnswers<'a>>,
    order: Vec<CardIndex>,
    rules: HashMap<QuestionIndex, IndexVec<CardIndex, Reply>>,
    rulings: BTreeMap<(CardIndex, QuestionIndex), &'a Reply>,
    /// For the cards with a ruling: each coder's replies once it has taken the place of their own.
    ruled: HashMap<CardIndex, IndexVec<CoderIndex, Option<Vec<Reply>>>>,
}

pub struct CoderAnswers<'a> {
    pub name: &'a str,
    /// One reply for each question, on the cards that the coder answered.
    pub replies: IndexVec<CardIndex, Option<&'a [Reply]>>,
    /// The questions on which an amendment took back some of the coder's options, and they have not
    /// answered again. What remains of their answers would lean away from those options.
    pub left_out_of: Vec<QuestionIndex>,
}

/// Whose replies are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Every coder, with rulings in place of their own replies.
    Everyone,
    /// The same, but for coders who are left out of the question. Estimates rest on these.
    Ruled,
    /// Those coders, as they answered. Agreement rests on these.
    Unruled,
    One(CoderIndex),
}

/// One side of a confusion table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rater {
    Coder(CoderIndex),
    /// The coders together, where they agree.
    Coders,
    Rule,
}

impl<'a> AnswerTable<'a> {
    pub fn new(
        codebook: &'a Codebook,
        order: Vec<CardIndex>,
        coders: IndexVec<CoderIndex, CoderAnswers<'a>>,
        rules: HashMap<QuestionIndex, IndexVec<CardIndex, Reply>>,
        rulings: BTreeMap<(CardIndex, QuestionIndex), &'a Reply>,
    ) -> Self {
        let mut ruled = HashMap::default();
        for (&(card, question), &reply) in &rulings {
            let own = || coders.iter().map(|coder| coder.replies[card].map(<[Reply]>::to_vec)).collect();
            let by_coder: &mut IndexVec<CoderIndex, Option<Vec<Reply>>> =
                ruled.entry(card).or_insert_with(own);
            for replies in by_coder.iter_mut().flatten() {
                replies[question] = reply.clone();
            }
        }
        // A ruling can open or close a conditional question.
        ruled.values_mut().flatten().flatten().for_each(|replies| codebook.settle(replies));
        Self { codebook, coders, order, rules, rulings, ruled }
    }

    /// In order of their rows' ids, and not of their random labels. Sums are taken in this order, so
    /// that the same codes give the same figures to the last bit.
    pub fn cards(&self) -> impl ExactSizeIterator<Item = CardIndex> + Clone {
        self.order.iter().copied()
    }

    /// The coders who answered anything.
    pub fn active_coders(&self) -> impl Iterator<Item = CoderIndex> {
        self.coders.indices().filter(|&coder| self.coders[coder].replies.iter().any(Option::is_some))
    }

    pub fn is_ruled_on(&self, card: CardIndex, question: QuestionIndex) -> bool {
        self.rulings.contains_key(&(card, question))
    }

    pub fn has_rulings(&self) -> bool {
        !self.rulings.is_empty()
    }

    pub fn has_rule(&self, question: QuestionIndex) -> bool {
        self.rules.contains_key(&question)
    }

    /// The replies to every question, from each of the `readers` of `question` who answered the card.
    pub fn replies(
        &self,
        card: CardIndex,
        question: QuestionIndex,
        readers: Readers,
    ) -> impl Iterator<Item = &[Reply]> + Clone {
        let (coders, ruled) = match readers {
            Readers::Everyone | Readers::Ruled => (0..self.coders.len(), self.ruled.get(&card)),
            Readers::Unruled => (0..self.coders.len(), None),
            Readers::One(coder) => (coder.index()..coder.index() + 1, None),
        };
        let counts = move |&coder: &CoderIndex| {
            readers == Readers::Everyone || !self.coders[coder].left_out_of.contains(&question)
        };
        coders.map(CoderIndex::new).filter(counts).filter_map(move |coder| match ruled {
            Some(ruled) => ruled[coder].as_deref(),
            None => self.coders[coder].replies[card],
        })
    }

    /// The rater's value, where the question applied and they gave one. Rulings have no part in it.
    pub fn rating(&self, rater: Rater, card: CardIndex, question: QuestionIndex) -> Option<&Value> {
        match rater {
            Rater::Coder(coder) => {
                self.replies(card, question, Readers::One(coder)).next()?[question].value()
            }
            Rater::Coders => self.consensus(card, question, Readers::Unruled).reply.value(),
            Rater::Rule => self.rules.get(&question)?[card].value(),
        }
    }
}
