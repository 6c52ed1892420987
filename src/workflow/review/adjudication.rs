//! One reviewer at work: what they may see, the rulings that they make, and how to take those back.

use std::collections::{BTreeMap, BTreeSet};

use super::{Hiding, Item, coder_order};
use crate::codebook::{QuestionIndex, Reply};
use crate::model::{CardIndex, CoderIndex, Origin};
use crate::study::{CoderName, Revealed, Ruling, Verdict};
use crate::text::{Error, Result};
use crate::workflow::coding::marks;

/// One question on one card.
pub type CardQuestion = (CardIndex, QuestionIndex);

pub struct Adjudication {
    pub revealed: Revealed,
    pub reviewer: Option<CoderName>,
    pub hiding: Hiding,
    /// Reasons that wait for their rulings.
    pub reasons: BTreeMap<CardQuestion, String>,
    /// Where the reviewer has given their own answer, so that the others' are hidden no longer.
    answered: BTreeSet<CardQuestion>,
    /// For each ruling made, the verdict that takes it back.
    history: Vec<Verdict>,
}

/// A verdict on its way to the journal.
pub struct RulingChange {
    pub verdict: Verdict,
    /// The verdict that takes it back; `None` where it is itself an undoing.
    inverse: Option<Verdict>,
}

/// What a coder, the rule or a reviewer said on one question.
pub struct Opinion {
    pub who: String,
    pub reply: String,
    /// Flags and note, or a ruling's reason.
    pub remark: String,
}

impl RulingChange {
    pub fn is_undoing(&self) -> bool {
        self.inverse.is_none()
    }
}

impl Adjudication {
    pub fn new(revealed: Revealed, hiding: Hiding) -> Self {
        Self {
            revealed,
            reviewer: None,
            hiding,
            reasons: BTreeMap::new(),
            answered: BTreeSet::new(),
            history: Vec::new(),
        }
    }

    pub fn sign_in(&mut self, reviewer: CoderName) {
        let own = self.revealed.rulings.iter().filter(|(_, ruling)| ruling.reviewer == reviewer);
        self.answered.extend(own.map(|(item, _)| *item));
        self.reviewer = Some(reviewer);
    }

    pub fn label(&self, card: CardIndex) -> &str {
        self.revealed.key[card].card.as_str()
    }

    pub fn may_see(&self, item: CardQuestion) -> bool {
        !self.hiding.answers || self.answered.contains(&item)
    }

    /// The reviewer has given an answer, which lets them see the others.
    pub fn uncover(&mut self, item: CardQuestion) {
        self.answered.insert(item);
    }

    /// The ruling that stands, unless it is another reviewer's and answers are hidden.
    pub fn ruling(&self, item: CardQuestion) -> Option<&Ruling> {
        self.revealed.rulings.get(&item).filter(|_| self.may_see(item))
    }

    pub fn own_ruling(&self, item: CardQuestion) -> Option<&Ruling> {
        self.ruling(item).filter(|ruling| Some(&ruling.reviewer) == self.reviewer.as_ref())
    }

    /// The reason that waits, or else that of the reviewer's ruling.
    pub fn reason(&self, item: CardQuestion) -> &str {
        self.reasons
            .get(&item)
            .or(self.own_ruling(item).map(|ruling| &ruling.reason))
            .map_or("", String::as_str)
    }

    pub fn is_disputed(&self, (card, question): CardQuestion) -> bool {
        Item::new(&self.revealed.answer_table(), card, question, 1.0).is_disputed
    }

    /// Whether the card's final values leave the question open.
    pub fn applies(&self, (card, question): CardQuestion) -> bool {
        self.revealed.answer_table().final_value(card, question).origin != Origin::DoesNotApply
    }

    /// An imported coder can have said that a question with no condition does not apply.
    pub fn may_rule_out(&self, (card, question): CardQuestion) -> bool {
        self.revealed.codebook.questions[question].when.is_empty()
            && self.revealed.coders.iter().any(|coder| *coder.reply(card, question) == Reply::DoesNotApply)
    }

    /// The coders who answered the card. Whatever shows a coder's answer gets it from here.
    pub fn coders_opinions(&self, (card, question): CardQuestion) -> Vec<Opinion> {
        if !self.may_see((card, question)) {
            return Vec::new();
        }
        let codebook = &self.revealed.codebook;
        let opinion = |(coder, who): (CoderIndex, String)| {
            let mut answer = self.revealed.coders[coder].answers[card].as_ref()?.answer.clone();
            // A flag is the answer to a question too.
            for (other, _) in codebook.numbered().filter(|&(other, _)| !self.may_see((card, other))) {
                answer.replies[other] = Reply::Missing;
            }
            let reply = match &answer.replies[question] {
                Reply::Missing => "(no answer)".to_owned(),
                reply => codebook.questions[question].text(reply),
            };
            Some(Opinion { who, reply, remark: marks(codebook, &answer).join(" ") })
        };
        coder_order(&self.revealed, card, self.hiding.names).into_iter().filter_map(opinion).collect()
    }

    /// The coders, then the rule, then the ruling.
    pub fn opinions(&self, item: CardQuestion) -> Vec<Opinion> {
        let question = &self.revealed.codebook.questions[item.1];
        let mut opinions = self.coders_opinions(item);
        let rule = self.revealed.key[item.0].rule(question);
        if rule.value().is_some() && self.may_see(item) {
            opinions.push(Opinion {
                who: "(rule)".to_owned(),
                reply: question.text(&rule),
                remark: String::new(),
            });
        }
        if let Some(Ruling { reply, reviewer, reason }) = self.ruling(item) {
            let remark =
                if reason.is_empty() { format!("by {reviewer}") } else { format!("by {reviewer}: {reason}") };
            opinions.push(Opinion { who: "✓ ruling".to_owned(), reply: question.text(reply), remark });
        }
        opinions
    }

    /// A ruling with the reason that waits for it. [`Reply::Missing`] withdraws the reviewer's.
    pub fn rule(&self, item: CardQuestion, reply: Reply) -> Result<RulingChange> {
        let (card, question) = item;
        if let Some(condition) = self.revealed.codebook.questions[question].condition_text()
            && reply != Reply::Missing
            && !self.applies(item)
        {
            return Err(Error::new(format!("This applies only when {condition}")));
        }
        let inverse = match self.own_ruling(item) {
            Some(ruling) => {
                Verdict { card, question, reply: ruling.reply.clone(), reason: ruling.reason.clone() }
            }
            None => Verdict { card, question, reply: Reply::Missing, reason: String::new() },
        };
        let verdict = Verdict { card, question, reply, reason: self.reason(item).to_owned() };
        Ok(RulingChange { verdict, inverse: Some(inverse) })
    }

    /// What takes back the last ruling.
    pub fn undoing(&self) -> Option<RulingChange> {
        self.history.last().map(|verdict| RulingChange { verdict: verdict.clone(), inverse: None })
    }

    /// Takes note that the journal has the change.
    pub fn saved(&mut self, change: RulingChange) {
        let item = (change.verdict.card, change.verdict.question);
        match change.inverse {
            Some(inverse) => self.history.push(inverse),
            None => _ = self.history.pop(),
        }
        self.reasons.remove(&item);
        self.uncover(item);
    }

    /// A line for each reason that the journal lacks.
    pub fn unsaved_work(&self) -> Vec<String> {
        let line = |(&(card, _), reason): (&CardQuestion, _)| {
            format!("not saved on {}: “{reason}”", self.label(card))
        };
        self.reasons.iter().map(line).collect()
    }
}
