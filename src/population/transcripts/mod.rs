//! Agent transcripts and chat logs, as a population of steps or of whole sessions.
//!
//! Every file is read before any row is written, so that an error leaves no half a population in
//! a pipe. Meanwhile the steps' text waits in a temporary file.

mod chat;
mod claude_code;
mod codex;
mod file;
mod recorder;
mod rows;
mod step;
mod weights;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::formats::folder::files_under;
use super::options::{InputFormat, ReadOptions};
use super::source::Progress;
use crate::text::{Error, IoContext, Place, Result, some_of};
use recorder::RecordedRun;
use rows::SpooledStep;
pub use weights::TokenWeights;

/// What one row of the population is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RowUnit {
    /// One reply of the model
    #[default]
    Step,
    /// A whole session, with its sub-agents
    Run,
}

pub struct Steps {
    steps: Vec<SpooledStep>,
    spool: File,
    unit: RowUnit,
    pub counts: StepCounts,
}

#[derive(Default)]
pub struct StepCounts {
    pub files: usize,
    pub sessions: usize,
    pub steps: usize,
    pub by_subagents: usize,
    /// Steps that a forked run repeated, and that count once.
    pub repeats: usize,
    /// Steps with no token counts, and those whose final count was never written.
    pub uncounted: usize,
    pub partly_counted: usize,
    /// How many lines were skipped, by their type.
    pub skipped: BTreeMap<String, u64>,
    pub damaged: Vec<Place>,
}

impl Steps {
    /// Reads files, and the transcripts at any depth in folders.
    pub fn read(
        paths: &[PathBuf],
        options: &ReadOptions,
        unit: RowUnit,
        weights: &TokenWeights,
        progress: Progress,
    ) -> Result<Self> {
        let files = transcripts_in(paths)?;
        let size = |file: &PathBuf| file.metadata().map_or(0, |metadata| metadata.len());
        let total = files.iter().map(size).sum();
        let done = AtomicU64::new(0);
        let spool = Mutex::new(tempfile::tempfile().cannot("write in", std::env::temp_dir())?);
        let read = |path: &PathBuf| {
            let mut transcript = file::read(path, options)?;
            progress(done.fetch_add(size(path), Ordering::Relaxed), total);
            let steps = spill(std::mem::take(&mut transcript.runs), unit, &spool);
            Ok((transcript, steps.cannot("write in", std::env::temp_dir())?))
        };
        let mut counts = StepCounts { files: files.len(), ..StepCounts::default() };
        let mut copies = Vec::new();
        for outcome in files.par_iter().map(read).collect::<Vec<Result<_>>>() {
            let (transcript, steps) = outcome?;
            transcript
                .skipped
                .into_iter()
                .for_each(|(kind, lines)| *counts.skipped.entry(kind).or_default() += lines);
            counts.damaged.extend(transcript.damaged);
            copies.extend(steps);
        }
        if copies.is_empty() {
            return Err(Error::new("found no steps")
                .details(counts.damaged.first().map(|place| format!("{place} is not a line of a transcript")))
                .hint("`steps` reads Claude Code transcripts, Codex rollouts, and rows with a list of `messages`")
                .hint("for a list under another name, give --jq '{id, messages: .NAME}'"));
        }
        counts.repeats = copies.len();
        let mut steps = originals(copies);
        name_apart(&mut steps);
        weigh(&mut steps, weights)?;
        let count = |holds: fn(&SpooledStep) -> bool| steps.iter().filter(|spooled| holds(spooled)).count();
        counts.steps = steps.len();
        counts.repeats -= steps.len();
        counts.sessions = rows::sessions(&steps).len();
        counts.by_subagents = count(|spooled| spooled.step.run.agent.is_some());
        counts.uncounted = count(|spooled| spooled.units.is_none());
        counts.partly_counted = count(|spooled| spooled.step.has_partial_count());
        Ok(Self { steps, spool: spool.into_inner().expect("no thread panicked"), unit, counts })
    }

    /// Gives `write` each row as a line of JSON.
    pub fn write(&mut self, mut write: impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
        let mut write = |line: Vec<u8>| write(simdutf8::basic::from_utf8(&line).map_err(io::Error::other)?);
        match self.unit {
            RowUnit::Step => {
                self.steps.iter().try_for_each(|step| write(rows::step_row(&mut self.spool, step)?))
            }
            RowUnit::Run => rows::sessions(&self.steps)
                .iter()
                .try_for_each(|steps| write(rows::session_row(&mut self.spool, steps)?)),
        }
    }
}

/// A folder's JSON Lines files, or with none its JSON and Parquet files. Agents keep other JSON
/// beside their transcripts.
fn transcripts_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let mut inside = files_under(path)?;
        let has_lines = inside.iter().any(|file| InputFormat::by_name(file) == Some(InputFormat::JsonLines));
        let wanted: &[_] =
            if has_lines { &[InputFormat::JsonLines] } else { &[InputFormat::Json, InputFormat::Parquet] };
        inside.retain(|file| InputFormat::by_name(file).is_some_and(|format| wanted.contains(&format)));
        files.extend(inside);
    }
    Ok(files)
}

/// Moves the steps' text to the end of the spool.
fn spill(runs: Vec<RecordedRun>, unit: RowUnit, spool: &Mutex<File>) -> io::Result<Vec<SpooledStep>> {
    let mut bytes = Vec::new();
    let mut steps = Vec::new();
    for run in runs {
        let facts = Arc::new(run.facts);
        for (step, text) in run.steps {
            let start = bytes.len() as u64;
            match unit {
                RowUnit::Step => serde_json::to_writer(&mut bytes, &text)?,
                RowUnit::Run => serde_json::to_writer(&mut bytes, &text.messages(step.position))?,
            }
            steps.push(SpooledStep {
                step,
                facts: facts.clone(),
                text: start + 1..bytes.len() as u64 - 1,
                units: None,
            });
        }
    }
    let mut spool = spool.lock().expect("no thread panicked");
    let offset = spool.stream_position()?;
    spool.write_all(&bytes)?;
    steps
        .iter_mut()
        .for_each(|spooled| spooled.text = offset + spooled.text.start..offset + spooled.text.end);
    Ok(steps)
}

/// One copy of each step. It stays in the run that made it, or else the first that has it, and
/// takes the fullest copy's text and counts.
fn originals(copies: Vec<SpooledStep>) -> Vec<SpooledStep> {
    let mut copies: Vec<(usize, SpooledStep)> = copies.into_iter().enumerate().collect();
    copies.sort_by_key(|(_, spooled)| spooled.step.rank());
    let mut kept = IndexMap::<String, (usize, SpooledStep)>::new();
    for (position, mut copy) in copies {
        let key = std::mem::take(&mut copy.step.key);
        let Some((_, original)) = kept.get_mut(&key) else {
            kept.insert(key, (position, copy));
            continue;
        };
        let step = &mut original.step;
        step.usage = step.usage.into_iter().chain(copy.step.usage).reduce(|a, b| a.max(b));
        step.is_finished |= copy.step.is_finished;
        if copy.step.side_calls.len() > step.side_calls.len() {
            step.side_calls = copy.step.side_calls;
        }
        if copy.step.parts > step.parts {
            step.parts = copy.step.parts;
            step.written = copy.step.written;
            step.received = copy.step.received;
            original.text = copy.text;
        }
    }
    kept.sort_by_cached_key(|_, (position, _)| *position);
    kept.into_values().map(|(_, spooled)| spooled).collect()
}

/// Numbers the conversations that share a name, such as several trials of one task.
fn name_apart(steps: &mut [SpooledStep]) {
    let mut uses = HashMap::<String, usize>::default();
    for run in
        steps.chunk_by_mut(|a, b| a.step.run == b.step.run).filter(|run| run[0].step.run.source.is_some())
    {
        let count = uses.entry(run[0].step.run.session.clone()).or_default();
        *count += 1;
        if *count > 1 {
            run.iter_mut().for_each(|spooled| spooled.step.run.session += &format!("#{count}"));
        }
    }
}

/// Gives each step that has token counts its units. A tier only sets one model against another.
fn weigh(steps: &mut [SpooledStep], weights: &TokenWeights) -> Result<()> {
    const UNNAMED: &str = "(no model)";
    fn calls(SpooledStep { step, .. }: &SpooledStep) -> impl Iterator<Item = (&str, weights::TokenCounts)> {
        let own = step.usage.map(|usage| (step.model.as_deref().unwrap_or(UNNAMED), usage));
        own.into_iter().chain(step.side_calls.iter().map(|(model, usage)| (model.as_str(), *usage)))
    }
    let mut models = IndexMap::new();
    for spooled in steps.iter() {
        for (model, _) in calls(spooled) {
            models.entry(model.to_owned()).or_insert_with(|| (weights.of(model), spooled.step.place.clone()));
        }
    }
    let unlisted: Vec<_> = models.iter().filter(|(_, (factors, _))| factors.is_none()).collect();
    if let [(_, (_, place)), rest @ ..] = &unlisted[..]
        && models.len() > 1
    {
        let names = some_of(unlisted.iter().map(|(model, _)| format!("`{model}`")));
        let verb = if rest.is_empty() { "has" } else { "have" };
        return Err(Error::new(format!("{names} {verb} no tier, so the models' steps cannot be weighed against each other"))
            .at(place.clone())
            .hint("run `blindcode steps --print-weights > weights.toml`, add each under [tiers], and give --weights weights.toml"));
    }
    for spooled in steps {
        let units =
            calls(spooled).map(|(model, usage)| usage.units(models[model].0.unwrap_or(weights.general())));
        spooled.units = units.reduce(|sum, units| sum + units);
    }
    Ok(())
}
