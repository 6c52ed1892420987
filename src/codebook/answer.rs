//! One coder's replies for one card, and the rules that make them an answer.

use super::question::Condition;
use super::{Codebook, Kind, QuestionIndex, Reply, Value};
use crate::text::{Error, Object, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// One for each question, in the codebook's order.
    pub replies: Vec<Reply>,
    pub note: String,
    /// The coder asks the reviewer to look at this card.
    pub flagged: bool,
}

/// Whether an answer may leave required questions and flags open, as an imported one may.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gaps {
    Refused,
    Allowed,
}

/// Whether a question's conditions hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applies {
    No,
    /// A question that it depends on has no answer.
    Unknown,
    Yes,
}

impl Condition {
    fn holds(&self, replies: &[Reply]) -> Applies {
        let is_met = |given: &Value| {
            let shares_an_option =
                |wanted: &Value| wanted.options().iter().any(|o| given.options().contains(o));
            self.any_of.iter().any(|wanted| wanted == given || shares_an_option(wanted))
        };
        match &replies[self.question] {
            Reply::Missing => Applies::Unknown,
            Reply::Given(value) if is_met(value) => Applies::Yes,
            Reply::Given(_) | Reply::DoesNotApply => Applies::No,
        }
    }
}

impl Codebook {
    /// An answer with no replies.
    pub fn blank(&self) -> Answer {
        Answer { replies: vec![Reply::Missing; self.questions.len()], ..Answer::default() }
    }

    pub fn applies(&self, question: QuestionIndex, replies: &[Reply]) -> Applies {
        let conditions = self.questions[question].conditions.iter();
        conditions.map(|condition| condition.holds(replies)).min().unwrap_or(Applies::Yes)
    }

    /// Whether `question` is `other`, or has a condition that leads back to it.
    pub fn hangs_on(&self, question: QuestionIndex, other: QuestionIndex) -> bool {
        let mut hanging = vec![other];
        for (position, later) in self.numbered().take(question.index() + 1) {
            if later.conditions.iter().any(|condition| hanging.contains(&condition.question)) {
                hanging.push(position);
            }
        }
        hanging.contains(&question)
    }

    /// Makes `replies` agree with the conditions, as after a changed answer or a ruling.
    pub fn settle(&self, replies: &mut [Reply]) {
        self.positions().for_each(|question| self.settle_one(question, replies));
    }

    /// As [`Self::settle`], and a flag that applies is false unless it is set.
    pub fn fill(&self, replies: &mut [Reply]) {
        for (position, question) in self.numbered() {
            let applies = self.applies(position, replies) == Applies::Yes;
            self.settle_one(position, replies);
            if applies && question.kind == Kind::Flag && replies[position] == Reply::Missing {
                replies[position] = Reply::Given(Value::Flag(false));
            }
        }
    }

    fn settle_one(&self, question: QuestionIndex, replies: &mut [Reply]) {
        if self.questions[question].conditions.is_empty() {
            return;
        }
        match (self.applies(question, replies), &replies[question]) {
            (Applies::No, _) => replies[question] = Reply::DoesNotApply,
            (Applies::Unknown, _) | (Applies::Yes, Reply::DoesNotApply) => replies[question] = Reply::Missing,
            (Applies::Yes, _) => {}
        }
    }

    /// Gives the questions that apply and are `open` the values that they had `earlier`.
    pub fn restore(&self, replies: &mut [Reply], earlier: &[Reply], open: impl Fn(QuestionIndex) -> bool) {
        for (question, earlier) in self.positions().zip(earlier).filter(|(_, reply)| reply.value().is_some())
        {
            if open(question)
                && replies[question].value().is_none()
                && self.applies(question, replies) == Applies::Yes
            {
                replies[question] = earlier.clone();
            }
        }
    }

    /// The required questions that apply and have no reply, in order.
    pub fn unanswered<'a>(&'a self, replies: &'a [Reply]) -> impl Iterator<Item = QuestionIndex> + 'a {
        self.positions().filter(|&question| {
            replies[question] == Reply::Missing
                && self.questions[question].is_required()
                && self.applies(question, replies) == Applies::Yes
        })
    }

    /// Checks an answer from any route, and returns it as it will be stored, or each question's fault.
    pub fn accept(&self, given: &Answer, gaps: Gaps) -> Result<Answer, Vec<(QuestionIndex, Error)>> {
        let partial = gaps == Gaps::Allowed;
        let mut answer = given.clone();
        if partial {
            self.settle(&mut answer.replies);
        } else {
            self.fill(&mut answer.replies);
        }
        let mut faults = Vec::new();
        for (position, question) in self.numbered() {
            let (id, applies) = (&question.id, self.applies(position, &answer.replies));
            let fault = match (&given.replies[position], question.condition_text()) {
                // An unset flag or an empty list of labels is how a form leaves a question alone.
                (Reply::Given(Value::Flag(false)), _) | (Reply::Missing, _) => continue,
                (Reply::Given(Value::Labels(labels)), _) if labels.is_empty() => continue,
                (Reply::Given(_), Some(condition)) if applies != Applies::Yes => {
                    format!("`{id}` is answered, but applies only when {condition}")
                }
                (Reply::DoesNotApply, Some(condition)) if applies == Applies::Yes => {
                    format!("`{id}` does apply, since {condition}")
                }
                (Reply::DoesNotApply, None) if !partial => format!("`{id}` applies to every card"),
                _ => continue,
            };
            faults.push((position, Error::new(fault)));
        }
        if !partial {
            let open = self.unanswered(&answer.replies).filter(|&open| given.replies[open] == Reply::Missing);
            faults.extend(
                open.map(|open| (open, Error::new(format!("`{}` has no answer", self.questions[open].id)))),
            );
        }
        if faults.is_empty() { Ok(answer) } else { Err(faults) }
    }

    /// The replies by question id, without those that are missing or that conditions imply.
    pub fn values(&self, replies: &[Reply]) -> Object {
        let stated = self.questions.iter().zip(replies).filter(|(question, reply)| match reply {
            Reply::Missing => false,
            Reply::DoesNotApply => question.when.is_empty(),
            Reply::Given(_) => true,
        });
        stated.map(|(question, reply)| (question.id.clone(), question.json(reply))).collect()
    }

    /// The inverse of [`Self::values`], once it is settled.
    pub fn replies(&self, values: &Object) -> Result<Vec<Reply>> {
        let mut replies = self.blank().replies;
        for (id, json) in values {
            let question = self.find(id)?;
            replies[question] = self.questions[question].read(json)?;
        }
        Ok(replies)
    }
}
