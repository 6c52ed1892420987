//! Records a coder's answers from a file: all of them or none.

mod packed;
mod rows;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashMap;

pub use rows::{Checked, Terms, check, sent_back_again};

use super::replies;
use super::values::{Alias, ValueReader};
use crate::codebook::{Answer, Kind};
use crate::population::{self, ReadOptions, Row};
use crate::study::{AnswersUnder, codebook_version, is_journal};
use crate::study::{Blind, CoderName, Desk, Irregularity, Label, OnConflict, Route, Source, Study, Tally};
use crate::text::{FieldPath, Problems, Result, counted};

/// How long a command waits for another that has the same coder's journal open.
pub const PATIENCE: Duration = Duration::from_secs(3);

pub struct Request {
    /// Answers in any format, `-`, or a kit's folder or journal.
    pub file: PathBuf,
    pub options: ReadOptions,
    pub filters: Vec<String>,
    pub aliases: Vec<Alias>,
    pub on_conflict: OnConflict,
    pub model: Option<String>,
}

pub struct Submitted {
    /// Still open, so that the caller can seal.
    pub desk: Desk,
    pub tally: Tally,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub enum Warning {
    /// What reading the rows has to say.
    Reading(String),
    InKit(Irregularity),
    /// Answers to text or questions that have changed since they were packed.
    Outdated {
        answers: usize,
    },
    /// Answers from an old pack to cards that have been answered since.
    Overtaken {
        answers: usize,
    },
    Padding {
        answers: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reading(warning) => out.write_str(warning),
            Self::InKit(irregularity) => irregularity.fmt(out),
            Self::Outdated { answers } => write!(
                out,
                "the study has changed since these cards were packed, which sends back {}; pack them again",
                counted(answers, "answer")
            ),
            Self::Overtaken { answers } => write!(
                out,
                "passed over {} from an old pack, for cards that have been answered since",
                counted(answers, "answer")
            ),
            Self::Padding { answers } => write!(
                out,
                "passed over {} for cards that had not been sent back; their first answers stand",
                counted(answers, "answer")
            ),
        }
    }
}

pub fn submit(study: &Study, coder: &CoderName, request: Request) -> Result<Submitted> {
    if request.file.is_dir() || is_journal(&request.file) {
        return take_back_kit(study, coder, &request);
    }
    let mut table = replies::keyed_rows(population::Source::path(&request.file), &request.options, "card")?;
    table.keep_rows(&request.filters, &request.options)?;
    let numbers = study.codebook().questions.iter().filter(|question| question.kind == Kind::Number);
    let numbers: Vec<FieldPath> = numbers.map(|question| question.id.as_str().into()).collect();
    let request = Request { options: table.conventions(&numbers, &request.options)?, ..request };
    if !study.has_begun(coder) {
        // A refused file claims no seat.
        read_reply(study, &study.blind(coder)?, table.rows.clone(), &request)?;
    }
    let mut desk = study.desk(coder, PATIENCE)?;
    // The faults of a file that is sent under a sealed coder's name would tell of that coder's answers.
    let reply = read_reply(study, desk.blind(), table.rows, &request)
        .or_else(|fault| desk.blind().check_open().and(Err(fault)))?;
    let Reply { groups, tally, mut warnings, mut outdated } = reply;

    let under: Vec<AnswersUnder> = groups.iter().map(|(study, answers)| (study, &answers[..])).collect();
    desk.record_under(&under, &Source { route: Route::File, model: request.model })?;
    let saved = groups.iter().flat_map(|(_, answers)| answers);
    outdated += saved.filter(|(card, _)| !desk.blind().is_answered(*card)).count();
    warnings.extend((outdated > 0).then_some(Warning::Outdated { answers: outdated }));
    Ok(Submitted { desk, tally, warnings })
}

#[derive(Default)]
struct Reply {
    /// The answers that change the journal, each with the study as their pack showed it.
    groups: Vec<(Study, Vec<(usize, Answer)>)>,
    tally: Tally,
    warnings: Vec<Warning>,
    /// How many rows can count for nothing.
    outdated: usize,
}

impl Reply {
    fn add(&mut self, study: Study, checked: Checked) {
        self.tally.new += checked.tally.new;
        self.tally.replaced += checked.tally.replaced;
        self.tally.unchanged += checked.tally.unchanged;
        self.warnings.extend(checked.warnings.into_iter().map(Warning::Reading));
        self.groups.push((study, checked.answers));
    }
}

/// Reads each row against the codebook that its pack had. The fold sends back what has changed since.
fn read_reply(study: &Study, blind: &Blind, rows: Vec<Row>, request: &Request) -> Result<Reply> {
    blind.check_ready()?;
    let sorted = packed::sort(rows, study, blind, request.on_conflict)?;
    let is_amended = codebook_version(study.history(), study.revision()) > 1;
    let terms = Terms {
        values: ValueReader { aliases: &request.aliases, decimal: request.options.decimal, has_rule: false },
        replace: request.on_conflict == OnConflict::Replace,
        model: request.model.as_deref(),
        is_behind: &|card| is_amended && !sorted.packed_afresh.contains(&card),
        batch: None,
    };
    let mut reply = Reply { outdated: sorted.other_text, ..Reply::default() };
    reply.add(study.clone(), check(blind, &sorted.current, &terms)?);

    let positions: HashMap<&Label, usize> = blind.cards.iter().map(|card| &card.card).zip(0..).collect();
    let mut overtaken = sorted.overtaken;
    let mut repeated = Problems::default();
    for (codebook, rows) in &sorted.earlier {
        let Some(earlier) = study.under_codebook(codebook) else {
            reply.outdated += rows.len();
            continue;
        };
        let then = earlier.blind(&blind.coder)?;
        let mut checked = check(&then, rows, &Terms { is_behind: &|_| false, ..terms })?;
        let now = |card: usize| positions.get(&then.cards[card].card).copied();
        for (card, place) in &checked.repeated {
            if now(*card).is_some_and(|card| !blind.is_answered(card)) {
                repeated.push(
                    sent_back_again().about(&format!("{}: ", then.cards[*card].card)).at(place.clone()),
                );
                reply.outdated += 1;
            }
        }
        for (card, answer) in std::mem::take(&mut checked.answers) {
            let is_first = !then.is_answered(card);
            match now(card) {
                Some(card) if !(is_first && blind.is_answered(card)) => checked.answers.push((card, answer)),
                _ => {
                    checked.tally.new -= usize::from(is_first);
                    overtaken += 1;
                }
            }
        }
        reply.add(earlier, checked);
    }
    if reply.groups.iter().all(|(_, answers)| answers.is_empty()) {
        repeated.finish("nothing was submitted")?;
    }
    reply.warnings.extend((overtaken > 0).then_some(Warning::Overtaken { answers: overtaken }));
    reply.warnings.extend((sorted.padding > 0).then_some(Warning::Padding { answers: sorted.padding }));
    Ok(reply)
}

fn take_back_kit(study: &Study, coder: &CoderName, request: &Request) -> Result<Submitted> {
    let journal = study.returned_journal(coder, &request.file)?;
    let mut desk = study.desk(coder, PATIENCE)?;
    let returned = desk.take_back(&journal, request.on_conflict, request.model.as_deref())?;
    let outdated = (returned.sent_back > 0).then_some(Warning::Outdated { answers: returned.sent_back });
    let warnings = returned.torn.map(Warning::InKit).into_iter().chain(outdated).collect();
    Ok(Submitted { desk, tally: returned.tally, warnings })
}
