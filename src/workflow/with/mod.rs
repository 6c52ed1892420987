//! Codes a seat through a command: packs go to its stdin, and answers come from its stdout.

mod program;
mod shell;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

pub use program::Program;

use super::pack::{self, Format, Limits};
use super::replies;
use super::seats::CoderProgress;
use super::submit::{Terms, check};
use super::values::ValueReader;
use crate::population::{self, ReadOptions};
use crate::study::{CoderName, Desk, Route, Source, Study, Unanswered};
use crate::text::{Error, Result, some_of};

/// A command that fails this many batches on end is broken, and further calls would only cost.
const MOST_FAILURES_ON_END: usize = 3;

/// How many lines of errors a retry shows the command.
const MOST_ERRORS_SHOWN: usize = 60;

pub struct CommandRequest {
    pub program: Program,
    pub format: Format,
    pub limits: Limits,
    pub jobs: usize,
    pub timeout: Duration,
    pub retries: usize,
    pub model: Option<String>,
    /// Seal once every card is answered.
    pub seal: bool,
}

pub enum BatchEvent<'a> {
    /// This many more answers are on the disk.
    Saved(usize),
    Warned(&'a str),
    Failed {
        batch: usize,
        error: &'a Error,
        will_retry: bool,
    },
}

/// Opens the coder's seat. A study that cannot be coded yet claims none.
pub fn open(study: &Study, coder: &CoderName) -> Result<Desk> {
    if !study.has_begun(coder) {
        study.blind(coder)?.check_ready()?;
    }
    study.desk(coder, Duration::ZERO)
}

/// Runs until every card is answered, the command has used up its tries, or `stop` is set. Each
/// reply is saved as it comes, so a later run goes on from there.
pub fn code_with(
    desk: &mut Desk,
    request: &CommandRequest,
    stop: &AtomicBool,
    tell: &(dyn Fn(BatchEvent) + Sync),
) -> Result<()> {
    let blind = desk.blind();
    blind.check_ready()?;
    // A seat that is sealed or closed keeps its unanswered cards, so that it is refused below.
    let is_skipped = |card: usize| desk.is_sealed(card) && blind.check_open().is_ok();
    let unanswered = |batch: std::ops::Range<usize>| {
        batch.filter(|&card| !blind.is_answered(card) && !is_skipped(card)).collect()
    };
    let mut batches: Vec<Vec<usize>> =
        pack::cut(blind, request.format, request.limits).into_iter().map(unanswered).collect();
    batches.retain(|batch| !batch.is_empty());
    if !batches.is_empty() {
        desk.blind().check_open()?;
    }
    let next = AtomicUsize::new(0);
    let failures = AtomicUsize::new(0);
    let schema = pack::answer_schema(&desk.blind().codebook).to_string();
    let run = CommandRun { desk: Mutex::new(&mut *desk), schema, request, stop, tell };
    let work = || {
        while !stop.load(Relaxed) && failures.load(Relaxed) < MOST_FAILURES_ON_END {
            let number = next.fetch_add(1, Relaxed);
            let Some(cards) = batches.get(number) else { break };
            let is_done =
                run.batch(number + 1, cards.clone()).inspect_err(|_| next.store(batches.len(), Relaxed))?;
            if is_done { failures.store(0, Relaxed) } else { _ = failures.fetch_add(1, Relaxed) }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..request.jobs.min(batches.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
    })?;
    if request.seal && CoderProgress::of(desk).open == 0 {
        desk.seal(Unanswered::Refuse)?;
    }
    Ok(())
}

struct CommandRun<'a> {
    desk: Mutex<&'a mut Desk>,
    schema: String,
    request: &'a CommandRequest,
    stop: &'a AtomicBool,
    tell: &'a (dyn Fn(BatchEvent) + Sync),
}

impl<'a> CommandRun<'a> {
    fn desk(&self) -> MutexGuard<'_, &'a mut Desk> {
        self.desk.lock().expect("a worker does not panic")
    }

    /// Returns whether every card got its answer.
    fn batch(&self, batch: usize, mut cards: Vec<usize>) -> Result<bool> {
        let mut errors = Vec::new();
        for attempt in 0..=self.request.retries {
            let pack = {
                let desk = self.desk();
                let shown: Vec<_> = cards.iter().map(|&card| &desk.blind().cards[card]).collect();
                pack::render(&desk.blind().codebook, &shown, self.request.format, &errors)
            };
            let outcome =
                match self.request.program.run(&pack, &self.schema, self.request.timeout, self.stop)? {
                    Ok(reply) => self.take(reply, &mut cards)?,
                    Err(failure) => Err(failure),
                };
            let Err(error) = outcome else { return Ok(true) };
            if self.stop.load(Relaxed) {
                break;
            }
            (self.tell)(BatchEvent::Failed {
                batch,
                error: &error,
                will_retry: attempt < self.request.retries,
            });
            errors = error.to_string().lines().take(MOST_ERRORS_SHOWN).map(str::to_owned).collect();
        }
        Ok(false)
    }

    /// Saves a sound reply and leaves in `cards` those that it skipped. The inner error is the
    /// command's to mend; the outer one is ours.
    fn take(&self, reply: Vec<u8>, cards: &mut Vec<usize>) -> Result<Result<()>> {
        let options = ReadOptions::default();
        let table = replies::keyed_rows(population::Source::memory("reply", reply), &options, "card");
        let terms = Terms {
            values: ValueReader::default(),
            replace: false,
            model: None,
            is_behind: &|_| false,
            batch: Some(cards),
        };
        let mut desk = self.desk();
        let answers = match table.and_then(|table| check(desk.blind(), &table.rows, &terms)) {
            Ok(checked) => {
                checked.warnings.iter().for_each(|warning| (self.tell)(BatchEvent::Warned(warning)));
                checked.answers
            }
            Err(refusal) => return Ok(Err(refusal)),
        };
        desk.record(&answers, &Source { route: Route::Command, model: self.request.model.clone() })?;
        (self.tell)(BatchEvent::Saved(answers.len()));
        cards.retain(|&card| !desk.blind().is_answered(card));
        let skipped = some_of(cards.iter().map(|&card| &desk.blind().cards[card].card));
        Ok(if cards.is_empty() {
            Ok(())
        } else {
            Err(Error::new(format!("the reply has no answer for {skipped}")))
        })
    }
}
