//! Turns rows into answers, and finds everything that is wrong with them in one pass.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value as Json;

use crate::codebook::{Answer, Codebook, Gaps, Kind, Question, QuestionIndex, Reply, Value};
use crate::population::Row;
use crate::study::{Blind, Label, Recorded, Tally, conflict};
use crate::text::{Error, Place, Problems, Result, fold_name, resembles, scalar_text, suggest};
use crate::workflow::export::PROVENANCE;
use crate::workflow::pack::is_pack_column;
use crate::workflow::replies::remark;
use crate::workflow::values::{ValueReader, suggest_alias};

/// Fields that our own packs and exports have beside the answers, and a data frame's unnamed index.
const PASSED_OVER: [&str; 6] = ["sections", "id", "hits", "weight", "stratum", "column_1"];

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub values: ValueReader<'a>,
    pub replace: bool,
    pub model: Option<&'a str>,
    /// Whether the row for the card at this position may be older than the codebook. If so, an answer
    /// that repeats one that was sent back is taken for an old file.
    pub is_behind: &'a dyn Fn(usize) -> bool,
    /// The cards that were asked for, where that is not the whole seat.
    pub batch: Option<&'a [usize]>,
}

pub struct Checked {
    /// Those that change the journal, by the card's position.
    pub answers: Vec<(usize, Answer)>,
    /// The rows that give a card the answer which it has.
    pub repeated: Vec<(usize, Place)>,
    pub tally: Tally,
    pub warnings: Vec<String>,
}

pub fn check(blind: &Blind, rows: &[Row], terms: &Terms) -> Result<Checked> {
    let cards = terms.batch.map_or_else(|| (0..blind.cards.len()).collect(), <[usize]>::to_vec);
    let positions = cards.into_iter().map(|card| (&blind.cards[card].card, card)).collect();
    let mut reader = RowChecker {
        blind,
        terms,
        positions,
        problems: Problems::default(),
        unknown: BTreeSet::new(),
        warnings: Vec::new(),
    };
    let mut given = BTreeMap::<usize, (Answer, &Place)>::new();
    for row in rows {
        let Some((card, answer)) = reader.row(row) else { continue };
        let (first, place) = given.entry(card).or_insert((answer.clone(), &row.place));
        if *first != answer {
            let message = format!("{} is answered twice, and differently at {place}", blind.cards[card].card);
            reader.problems.push(Error::new(message).at(row.place.clone()));
        }
    }
    let mut checked = Checked {
        answers: Vec::new(),
        repeated: Vec::new(),
        tally: Tally::default(),
        warnings: reader.warnings,
    };
    let mut has_conflict = false;
    for (card, (answer, place)) in given {
        match blind.answers[card].as_ref().filter(|recorded| recorded.is_complete()) {
            Some(recorded) if recorded.answer == answer => {
                checked.tally.unchanged += 1;
                checked.repeated.push((card, place.clone()));
                // Naming the model late changes no value, and the report must still learn of it.
                if terms.model.is_none() || terms.model == recorded.model.as_deref() {
                    continue;
                }
            }
            Some(_) if !terms.replace => has_conflict = true,
            Some(_) => checked.tally.replaced += 1,
            None => checked.tally.new += 1,
        }
        checked.answers.push((card, answer));
    }
    if has_conflict {
        reader.problems.push(conflict(&blind.coder));
    }
    reader.problems.finish("nothing was submitted")?;
    Ok(checked)
}

struct RowChecker<'a> {
    blind: &'a Blind,
    terms: &'a Terms<'a>,
    positions: HashMap<&'a Label, usize>,
    problems: Problems,
    /// Field names that have been reported once.
    unknown: BTreeSet<String>,
    warnings: Vec<String>,
}

/// What a row states, and no more.
struct StatedAnswer {
    label: Option<Label>,
    replies: Vec<Reply>,
    note: Option<String>,
    /// Fields that are neither ours nor questions, to be kept in the note.
    remarks: Vec<String>,
    flagged: Option<bool>,
    /// Questions whose value could not be read.
    spoilt: Vec<QuestionIndex>,
    faults: Vec<Error>,
}

impl RowChecker<'_> {
    /// `None` for a row that is left blank or has a fault.
    fn row(&mut self, row: &Row) -> Option<(usize, Answer)> {
        let mut stated = self.fields(row);
        let is_blank = |reply: &Reply| matches!(reply, Reply::Missing);
        let is_untouched =
            stated.replies.iter().all(is_blank) && stated.note.as_deref().is_none_or(str::is_empty);
        // With no required question, a bare label in JSON is a whole answer.
        let needs_nothing = self.blind.codebook.unanswered(&stated.replies).next().is_none();
        let is_sheet = row.fields.keys().any(|name| is_pack_column(name));
        // The rest of a note that a line break has split looks like a blank row, but for its card.
        let is_stray =
            stated.label.as_ref().is_some_and(|label| !label.as_str().is_empty() && label.tag().is_none());
        if is_untouched
            && !is_stray
            && stated.faults.is_empty()
            && stated.flagged != Some(true)
            && (is_sheet || !needs_nothing)
        {
            return None;
        }
        let card = self.card(stated.label.as_ref()).map_err(|fault| stated.faults.insert(0, fault)).ok();
        let answer = self.answer(&mut stated, card);
        let about = match stated.label {
            Some(label) if card.is_some() => format!("{label}: "),
            _ => String::new(),
        };
        let is_sound = stated.faults.is_empty();
        stated
            .faults
            .into_iter()
            .for_each(|fault| self.problems.push(fault.about(&about).at(row.place.clone())));
        if is_sound { card.zip(answer) } else { None }
    }

    fn fields(&mut self, row: &Row) -> StatedAnswer {
        let codebook = &self.blind.codebook;
        let replies = codebook.blank().replies;
        let mut stated = StatedAnswer {
            label: None,
            replies,
            note: None,
            remarks: vec![],
            flagged: None,
            spoilt: vec![],
            faults: vec![],
        };
        for (name, json) in &row.fields {
            let read = match (codebook.position(name), fold_name(name).as_str()) {
                (Some(question), _) if stated.replies[question] != Reply::Missing => {
                    Err(Error::new(format!("this row answers `{name}` twice")))
                }
                (Some(question), _) => self
                    .reply(&codebook.questions[question], json)
                    .map(|reply| stated.replies[question] = reply)
                    .inspect_err(|_| stated.spoilt.push(question)),
                (None, "card") => text(name, json).map(|label| stated.label = Some(Label::typed(label))),
                (None, "note") => text(name, json).map(|note| stated.note = Some(note.to_owned())),
                (None, "flagged") => self
                    .reply(&Question::new(name, Kind::Flag), json)
                    .map(|flag| stated.flagged = flag.value().map(|flag| *flag == Value::Flag(true))),
                (None, "coder") if scalar_text(json).map(str::trim) != Some(self.blind.coder.as_str()) => {
                    Err(Error::new(format!("this row's `coder` is not `{}`", self.blind.coder)))
                }
                (None, folded) => {
                    self.other_field(name, folded, json).map(|remark| stated.remarks.extend(remark))
                }
            };
            stated.faults.extend(read.err());
        }
        stated
    }

    /// A model cannot give flags, so only a file's errors suggest one.
    fn reply(&self, question: &Question, json: &Json) -> Result<Reply> {
        let reply = self.terms.values.reply(question, json);
        reply.map_err(
            |error| if self.terms.batch.is_none() { suggest_alias(error, question, json) } else { error },
        )
    }

    /// A field that we do not know is kept in the note, unless it looks like a misspelt question.
    fn other_field(&mut self, name: &str, folded: &str, json: &Json) -> Result<Option<String>> {
        let own = folded.strip_prefix("blindcode_").unwrap_or(folded);
        if own == "coder" || PASSED_OVER.contains(&own) || PROVENANCE.contains(&own) || is_pack_column(name) {
            return Ok(None);
        }
        if self.unknown.insert(folded.to_owned()) {
            let questions = self.blind.codebook.questions.iter().map(|question| question.id.as_str());
            if questions.clone().any(|question| resembles(name, question)) {
                let error = Error::new(format!("`{name}` is not a question"));
                return Err(error.hint(suggest(name, questions, "questions")));
            }
            self.warnings.push(format!("the field `{name}` is not a question, so it is saved in the notes"));
        }
        Ok(remark(name, json))
    }

    fn card(&self, label: Option<&Label>) -> Result<usize> {
        let label = label.ok_or_else(|| Error::new("this row has no `card`"))?;
        self.positions.get(label).copied().ok_or_else(|| {
            let own_tag = self.blind.cards.first().and_then(|card| card.card.tag());
            Error::new(match label.tag() {
                Some(_) if label.tag() != own_tag => {
                    format!("unknown card `{label}`: it is from another study")
                }
                _ if self.terms.batch.is_some() => format!("unknown card `{label}`: it is not in this pack"),
                _ => format!("unknown card `{label}`: it is not one of the cards of `{}`", self.blind.coder),
            })
        })
    }

    /// The row as a whole answer. What it leaves out stays as it was, unless it replaces an answer
    /// and has every required value.
    fn answer(&self, stated: &mut StatedAnswer, card: Option<usize>) -> Option<Answer> {
        let codebook = &self.blind.codebook;
        let replace = self.terms.replace;
        let mut answer = Answer { replies: stated.replies.clone(), ..Answer::default() };
        if let Some((card, earlier)) = card.and_then(|card| Some((card, self.blind.answers[card].as_ref()?)))
        {
            if !replace && repeats(codebook, &stated.replies, earlier) && (self.terms.is_behind)(card) {
                stated.faults.push(sent_back_again());
            }
            let is_whole = codebook.unanswered(&answer.replies).next().is_none();
            // The row that answered a card which was sent back may come a second time.
            let may_be_repeat = !replace && earlier.revision > 1 && earlier.entries > 1;
            if !is_whole || !earlier.is_complete() || may_be_repeat {
                codebook.restore(&mut answer.replies, earlier.kept(), |question| {
                    stated.replies[question] == Reply::Missing
                });
            }
            (answer.note, answer.flagged) = (earlier.answer.note.clone(), earlier.answer.flagged);
        }
        if stated.note.is_some() || !stated.remarks.is_empty() {
            let note = stated.note.take().filter(|note| !note.is_empty());
            answer.note = Vec::from_iter(note.into_iter().chain(stated.remarks.drain(..))).join("\n");
        }
        answer.flagged = stated.flagged.unwrap_or(answer.flagged);
        // A value that could not be read is one fault, whatever else hangs on it.
        let is_new = |question: QuestionIndex| {
            !stated.spoilt.iter().any(|&spoilt| codebook.hangs_on(question, spoilt))
        };
        let accepted = codebook.accept(&answer, Gaps::Refused);
        let faults = accepted.as_ref().err().into_iter().flatten().filter(|(question, _)| is_new(*question));
        stated.faults.extend(faults.map(|(_, fault)| fault.clone()).collect::<Vec<_>>());
        accepted.ok()
    }
}

fn text<'a>(name: &str, json: &'a Json) -> Result<&'a str> {
    scalar_text(json).ok_or_else(|| Error::new(format!("`{name}` takes text")))
}

pub fn sent_back_again() -> Error {
    Error::new("this is the answer that an amendment sent back")
        .hint("answer from a new pack, or confirm it with `--replace`")
}

/// Whether `replies` say nothing new on the questions that an amendment sent back.
fn repeats(codebook: &Codebook, replies: &[Reply], earlier: &Recorded) -> bool {
    let is_same = |&question: &QuestionIndex| {
        let asked = &codebook.questions[question];
        let before = earlier.taken_back.get(&asked.id).filter(|before| **before != Json::Bool(false));
        match &replies[question] {
            Reply::Missing => before.is_none() && !asked.is_required(),
            reply => before == Some(&asked.json(reply)),
        }
    };
    !earlier.is_complete() && earlier.owed.iter().all(is_same)
}
