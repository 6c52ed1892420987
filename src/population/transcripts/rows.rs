//! Steps, or whole sessions, as lines of JSON.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::step::{RunFacts, Step};
use super::weights::{TokenCounts, rounded};
use crate::text::Object;

/// A step whose text waits in the spool.
pub struct SpooledStep {
    pub step: Step,
    pub facts: Arc<RunFacts>,
    /// The members of a step's row, or its items in a list of messages, without their brackets.
    pub text: Range<u64>,
    pub units: Option<f64>,
}

/// A row's short fields, which come before its text.
#[derive(Serialize)]
struct RowStart<'step> {
    id: String,
    run: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<usize>,
    time: Option<&'step str>,
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subagent: Option<bool>,
    units: Option<f64>,
    tokens: Option<TokenCounts>,
    tokens_partial: bool,
    length: u64,
    #[serde(skip_serializing_if = "Object::is_empty")]
    meta: &'step Object,
    task: &'step str,
}

impl<'step> RowStart<'step> {
    /// The totals of these `steps`, of which there is at least one.
    fn new(steps: &[&'step SpooledStep], id: String, run: String) -> Self {
        let all = || steps.iter().map(|spooled| &spooled.step);
        let models: IndexSet<&str> = all().filter_map(|step| step.model.as_deref()).collect();
        Self {
            id,
            run,
            position: None,
            steps: None,
            time: steps[0].step.time.as_deref(),
            model: (!models.is_empty()).then(|| Vec::from_iter(models).join(" + ")),
            subagent: None,
            units: steps
                .iter()
                .filter_map(|spooled| spooled.units)
                .reduce(|sum, units| sum + units)
                .map(rounded),
            tokens: all().filter_map(|step| step.usage).reduce(TokenCounts::plus),
            tokens_partial: all().any(Step::has_partial_count),
            length: all().map(|step| step.received + step.written).sum(),
            meta: &steps[0].facts.meta,
            task: &steps[0].facts.task,
        }
    }

    /// As JSON, open for more members.
    fn opened(&self) -> io::Result<Vec<u8>> {
        let mut line = serde_json::to_vec(self)?;
        line.pop();
        line.push(b',');
        Ok(line)
    }
}

/// Adds the steps' text to `line`, with commas between.
fn copy_text(spool: &mut File, steps: &[&SpooledStep], line: &mut Vec<u8>) -> io::Result<()> {
    for (position, spooled) in steps.iter().enumerate() {
        line.extend((position > 0).then_some(b','));
        spool.seek(SeekFrom::Start(spooled.text.start))?;
        spool.take(spooled.text.end - spooled.text.start).read_to_end(line)?;
    }
    Ok(())
}

pub fn step_row(spool: &mut File, spooled: &SpooledStep) -> io::Result<Vec<u8>> {
    let Step { id, run, position, .. } = &spooled.step;
    let id = id.clone().unwrap_or_else(|| format!("{run}:{position}"));
    let start = RowStart {
        position: Some(*position),
        subagent: Some(run.agent.is_some()),
        ..RowStart::new(&[spooled], id, run.to_string())
    };
    let mut line = start.opened()?;
    copy_text(spool, &[spooled], &mut line)?;
    line.extend(b"}\n");
    Ok(line)
}

/// Each session's steps, with those of its own run first.
pub fn sessions(steps: &[SpooledStep]) -> Vec<Vec<&SpooledStep>> {
    let mut sessions = IndexMap::<&str, Vec<&SpooledStep>>::new();
    steps.iter().for_each(|spooled| sessions.entry(&spooled.step.run.session).or_default().push(spooled));
    sessions.values_mut().for_each(|steps| steps.sort_by_key(|spooled| spooled.step.run.agent.is_some()));
    sessions.into_values().collect()
}

pub fn session_row(spool: &mut File, steps: &[&SpooledStep]) -> io::Result<Vec<u8>> {
    let session = &steps[0].step.run.session;
    let start =
        RowStart { steps: Some(steps.len()), ..RowStart::new(steps, session.clone(), session.clone()) };
    let (own, others) = steps.split_at(steps.partition_point(|spooled| spooled.step.run.agent.is_none()));
    let mut line = start.opened()?;
    line.extend(b"\"messages\":[");
    copy_text(spool, own, &mut line)?;
    line.extend(b"],\"subagents\":[");
    for (position, run) in others.chunk_by(|a, b| a.step.run == b.step.run).enumerate() {
        line.extend(if position > 0 { &b",{\"run\":"[..] } else { b"{\"run\":" });
        serde_json::to_writer(&mut line, &run[0].step.run.to_string())?;
        line.extend(b",\"messages\":[");
        copy_text(spool, run, &mut line)?;
        line.extend(b"]}");
    }
    line.extend(b"]}\n");
    Ok(line)
}
