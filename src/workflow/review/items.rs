//! The list that a reviewer works through.

use crate::analysis::leverage;
use crate::codebook::{Applies, Kind, QuestionIndex, Reply, Value};
use crate::model::{AnswerTable, CardIndex, Origin, Rater};
use crate::study::{Recorded, Revealed};

/// One question on one card.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub card: CardIndex,
    pub question: QuestionIndex,
    /// The coders differ, or a ruling has made the question apply and none of them answered it.
    pub is_disputed: bool,
    /// The most that a ruling for one of the coders can move a share, as a fraction of the whole.
    pub stake: f64,
}

/// With nothing set, it lists the disputes and whatever has been ruled on. `flagged`, `noted`,
/// `rule_mismatch` and `cell` also reach cards on which the coders agree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub question: Option<QuestionIndex>,
    pub stratum: Option<String>,
    /// A coder set a flag, or marked the card for the reviewer.
    pub flagged: bool,
    pub noted: bool,
    /// The rule differs from one of the coders.
    pub rule_mismatch: bool,
    pub cell: Option<Cell>,
}

/// A cell of a confusion table.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub question: QuestionIndex,
    pub row: (Rater, Value),
    pub column: (Rater, Value),
}

/// The items that pass the filter, those with most at stake first. Ruling on an item does not move it.
pub fn items_to_review(revealed: &Revealed, filter: &Filter) -> Vec<Item> {
    let table = revealed.answer_table();
    let weights = leverage(revealed);
    let cards = table.cards().filter(|&card| filter.keeps_card(revealed, card));
    let mut items: Vec<Item> = cards.flat_map(|card| filter.items(&table, card, weights[card])).collect();
    // Stakes that differ only by rounding keep the order of questions and labels.
    let rank = |item: &Item| std::cmp::Reverse((item.stake * 1e12).round() as u64);
    items.sort_by_key(|item| (rank(item), item.question, item.card));
    items
}

/// How many disagreements have no ruling.
pub fn unruled_count(revealed: &Revealed) -> usize {
    let items = items_to_review(revealed, &Filter::default());
    items.iter().filter(|item| !revealed.rulings.contains_key(&(item.card, item.question))).count()
}

impl Item {
    /// `weight` is the card's part of the whole.
    pub fn new(table: &AnswerTable, card: CardIndex, question: QuestionIndex, weight: f64) -> Self {
        let at_stake = part_at_stake(table, card, question);
        Self { card, question, is_disputed: at_stake > 0.0, stake: weight * at_stake }
    }
}

impl Filter {
    fn keeps_card(&self, revealed: &Revealed, card: CardIndex) -> bool {
        let any = |test: fn(&Recorded) -> bool| {
            revealed.coders.iter().filter_map(|coder| coder.answers[card].as_ref()).any(test)
        };
        let is_flagged = |recorded: &Recorded| {
            recorded.answer.flagged || recorded.answer.replies.contains(&Reply::Given(Value::Flag(true)))
        };
        any(|_| true)
            && self.stratum.as_ref().is_none_or(|stratum| *stratum == revealed.key[card].stratum)
            && (!self.flagged || any(is_flagged))
            && (!self.noted || any(|recorded| !recorded.answer.note.is_empty()))
    }

    fn keeps_question(&self, table: &AnswerTable, card: CardIndex, question: QuestionIndex) -> bool {
        let rating = |rater: Rater| table.rating(rater, card, question);
        let differs_from_a_coder = |rule: &Value| {
            table.coders.indices().filter_map(|coder| rating(Rater::Coder(coder))).any(|given| given != rule)
        };
        let is_in = |cell: &Cell| {
            let mut sides = [&cell.row, &cell.column].into_iter();
            cell.question == question && sides.all(|(rater, wanted)| rating(*rater) == Some(wanted))
        };
        self.question.is_none_or(|wanted| wanted == question)
            && (!self.rule_mismatch || rating(Rater::Rule).is_some_and(differs_from_a_coder))
            && self.cell.as_ref().is_none_or(is_in)
    }

    fn items(&self, table: &AnswerTable, card: CardIndex, weight: f64) -> Vec<Item> {
        let questions = table.codebook.numbered().map(|(question, _)| question);
        let kept = questions.filter(|&question| self.keeps_question(table, card, question));
        let mut items: Vec<Item> = kept.map(|question| Item::new(table, card, question, weight)).collect();
        if self.rule_mismatch || self.cell.is_some() {
            return items;
        }
        let first = items.first().copied();
        items.retain(|item| item.is_disputed || table.is_ruled_on(card, item.question));
        // A flag or note is about the whole card, so one item stands for a card with no dispute.
        if items.is_empty() && (self.flagged || self.noted) {
            items.extend(first);
        }
        items
    }
}

/// The part of the card that changes sides if the smallest camp wins; 0 where there is no dispute.
fn part_at_stake(table: &AnswerTable, card: CardIndex, question: QuestionIndex) -> f64 {
    let asked = &table.codebook.questions[question];
    let is_ruled_out =
        !asked.when.is_empty() && table.final_value(card, question).origin == Origin::DoesNotApply;
    if asked.kind == Kind::Text || is_ruled_out {
        return 0.0;
    }
    let own_replies = || table.coders.iter().filter_map(|coder| Some(&coder.replies[card]?[question]));
    // Whether a conditional question applies is a dispute about the question that it depends on.
    let counts =
        |reply: &&Reply| reply.value().is_some() || (**reply == Reply::DoesNotApply && asked.when.is_empty());
    let replies: Vec<&Reply> = own_replies().filter(counts).collect();
    let camp = |reply: &&Reply| replies.iter().filter(|other| *other == reply).count();
    if let Some(smallest) = replies.iter().map(camp).min() {
        return 1.0 - smallest as f64 / replies.len() as f64;
    }
    let finals = table.codebook.numbered().map(|(other, _)| table.final_value(card, other).reply.clone());
    let is_opened = asked.is_required()
        && own_replies().any(|reply| *reply == Reply::DoesNotApply)
        && table.codebook.applies(question, &finals.collect::<Vec<_>>()) == Applies::Yes;
    f64::from(is_opened)
}
