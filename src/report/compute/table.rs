//! A study as the estimators see it.

use foldhash::HashMap;

use super::Rater;
use crate::codebook::{Affected, Reply, Value};
use crate::stats::{Chance, Drawn, Measure, Sample, Totals};
use crate::study::{Change, Coder, KeyEntry, Method, Recorded, Revealed, Revision, Size};

/// Whose answers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Every coder's, with rulings in their place.
    Ruled,
    Unruled,
    /// Every coder's, on the cards where they agree.
    Unanimous,
    One(usize),
}

/// Cards are numbered by id, or by the walk where that matters, and never by their random labels.
/// The same codes then give the same figures to the last bit.
pub struct Table<'a> {
    pub study: &'a Revealed,
    pub sample: Sample,
    /// The coders who answered anything.
    pub coders: Vec<&'a Coder>,
    /// Each card's place in the study's key.
    pub places: Vec<usize>,
    ruled: HashMap<usize, Vec<Vec<Reply>>>,
    /// By question and then by coder: whether an amendment took back some of the coder's options,
    /// and they have not answered again. What remains of their answers would lean away from those.
    pub left_out: Vec<Vec<bool>>,
}

impl<'a> Table<'a> {
    pub fn new(study: &'a Revealed) -> Self {
        let (design, key) = (&study.design, &study.key);
        let mut places: Vec<usize> = (0..key.len()).collect();
        places.sort_unstable_by_key(|&place| {
            (design.sorted_by_rule.then_some(key[place].position), &key[place].id)
        });
        let mut ruled = HashMap::default();
        let answers = study.answer_table();
        for &(place, _) in study.rulings.keys() {
            ruled.entry(place.index()).or_insert_with(|| {
                answers
                    .replies(place, 0.into(), crate::model::Readers::Everyone)
                    .map(<[Reply]>::to_vec)
                    .collect()
            });
        }
        let coders: Vec<&Coder> =
            study.coders.iter().filter(|coder| coder.answers.iter().any(Option::is_some)).collect();
        Self {
            study,
            sample: sample(study, &places),
            left_out: left_out(study, &coders),
            coders,
            places,
            ruled,
        }
    }

    pub fn cards(&self) -> usize {
        self.places.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = &'a KeyEntry> {
        self.places.iter().map(|&place| &self.study.key[place])
    }

    pub fn strata(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.study.design.strata.iter().map(|stratum| stratum.name.as_str())
    }

    /// Whether the cards stand for a population.
    pub fn has_design(&self) -> bool {
        self.study.design.method.is_some()
    }

    pub fn own_weight(&self) -> Option<Measure<'static>> {
        let design = &self.study.design;
        design
            .method
            .filter(|method| *method == Method::Pps || design.weight.is_some())
            .map(|_| Measure::Weight)
    }

    /// The weight of all the rows that could be drawn, where the draw counted it.
    pub fn frame_weight(&self) -> Option<f64> {
        self.study.design.weight.as_ref().and(self.sample.mean_weight)?;
        self.sample.strata.iter().map(|totals| Some(totals.as_ref()?.weight)).sum()
    }

    /// Whether the cards' chances are known well enough to count rows.
    pub fn can_count(&self) -> bool {
        self.study.design.method != Some(Method::Pps) || self.study.design.weight.is_some()
    }

    /// The replies to every question from each of a card's `readers` who counts for `question`.
    pub fn replies(&self, card: usize, question: usize, readers: Readers) -> impl Iterator<Item = &[Reply]> {
        let place = self.places[card];
        let ruled = self.ruled.get(&place).filter(|_| readers == Readers::Ruled);
        let own = self
            .coders
            .iter()
            .enumerate()
            .filter_map(move |(at, coder)| Some((at, coder.answers[place].as_ref()?)));
        own.enumerate().filter_map(move |(answer, (coder, recorded))| {
            let is_other = matches!(readers, Readers::One(only) if only != coder);
            let replies = ruled.map_or(&recorded.answer.replies, |ruled| &ruled[answer]);
            (!is_other && !self.left_out[question][coder]).then_some(replies.as_slice())
        })
    }

    /// Whether a study of several coders has just one reply to `question` on the card.
    pub fn has_one_reply(&self, card: usize, question: usize) -> bool {
        let replies = self.replies(card, question, Readers::Unruled);
        self.coders.len() > 1 && replies.filter(|replies| replies[question] != Reply::Missing).count() == 1
    }

    /// Each coder's own values for a question.
    pub fn raters(&self, question: usize) -> Vec<Rater<'a>> {
        let rater = |(coder, is_left_out): (&&'a Coder, &bool)| Rater {
            name: coder.name.to_string(),
            values: self
                .places
                .iter()
                .map(|&place| coder.reply(place.into(), question.into()).value().filter(|_| !is_left_out))
                .collect(),
        };
        self.coders.iter().zip(&self.left_out[question]).map(rater).collect()
    }

    /// Each card's value, where all of its `readers` who replied gave the same.
    pub fn agreed(&self, question: usize, readers: Readers) -> Vec<Option<&Value>> {
        let agreed = |card: usize| {
            let replies = self.replies(card, question, readers).map(|replies| &replies[question]);
            let mut replies = replies.filter(|reply| **reply != Reply::Missing);
            replies.next().filter(|first| replies.all(|other| other == *first))?.value()
        };
        (0..self.cards()).map(agreed).collect()
    }
}

fn left_out(study: &Revealed, coders: &[&Coder]) -> Vec<Vec<bool>> {
    let questions = &study.codebook.questions;
    let mut left_out = vec![vec![false; coders.len()]; questions.len()];
    for (at, question) in questions.iter().enumerate() {
        let by_option = |revision: &Revision| match &revision.change {
            Change::Amended { affects, .. } => {
                matches!(affects.get(&question.id), Some(Affected::Options(_)))
            }
            _ => false,
        };
        if !study.history.iter().any(by_option) {
            continue;
        }
        let is_owed =
            |answer: &Recorded| answer.owed.contains(&at) && answer.taken_back.contains_key(&question.id);
        // Scope is a condition on every question.
        let sets_scope = question.options.iter().any(|option| option.out_of_scope);
        let hanging =
            || (0..questions.len()).filter(|&question| sets_scope || study.codebook.hangs_on(question, at));
        for (coder, _) in
            coders.iter().enumerate().filter(|(_, coder)| coder.answers.iter().flatten().any(is_owed))
        {
            hanging().for_each(|question| left_out[question][coder] = true);
        }
    }
    left_out
}

fn sample(study: &Revealed, places: &[usize]) -> Sample {
    let design = &study.design;
    let positions: HashMap<&str, usize> =
        design.strata.iter().map(|stratum| stratum.name.as_str()).zip(0..).collect();
    let drawn = |entry: &KeyEntry| Drawn {
        stratum: positions.get(entry.stratum.as_str()).copied().unwrap_or_default(),
        hits: entry.hits.into(),
        weight: entry.weight.unwrap_or(1.0),
    };
    let cards: Vec<Drawn> = places.iter().map(|&place| drawn(&study.key[place])).collect();
    let mut counts = vec![0; design.strata.len().max(1)];
    cards.iter().for_each(|card| counts[card.stratum] += 1);
    // Cards with no design stand for themselves, as those of a census do.
    let is_census = design.method.is_none_or(|method| method == Method::Census);
    let totals = |(at, cards): (usize, u64)| match design.strata.get(at).map(|stratum| stratum.size) {
        Some(Size::Counted(totals)) => Some(totals),
        Some(Size::Stated { rows: Some(rows), .. }) => Some(Totals { rows, ..Totals::default() }),
        _ => is_census.then_some(Totals { rows: cards, ..Totals::default() }),
    };
    let stated_weight = |size: Size| if let Size::Stated { weight, .. } = size { weight } else { None };
    Sample {
        chance: if design.method == Some(Method::Pps) { Chance::Proportional } else { Chance::Equal },
        strata: counts.into_iter().enumerate().map(totals).collect(),
        stated_weights: design.strata.iter().map(|stratum| stated_weight(stratum.size)).collect(),
        mean_weight: design.mean_weight,
        cards,
        sorted_by_rule: design.sorted_by_rule,
    }
}
