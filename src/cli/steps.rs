//! `blindcode steps`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use super::output;
use super::reading::with_progress;
use crate::population::{ReadOptions, RowUnit, StepCounts, TokenWeights};
use crate::text::{Result, counted, some_of, thousands, visible};
use crate::workflow::steps::{StepsRequest, read_steps};

const EXAMPLES: &str = "\
Examples:
  blindcode steps transcripts/ > steps.jsonl
  blindcode draw steps.jsonl --codebook steps --weight units -n 160 --out study
  blindcode steps chats.jsonl --unit run > sessions.jsonl

It reads the paths that you give and no others. Each row is one reply of the model, with all that
came in before it, its tool calls and their results, its tokens, and its weight in `units`.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Claude Code transcripts, Codex rollouts or chat logs, or folders that hold them at any depth
    #[arg(value_name = "TRANSCRIPTS", required_unless_present = "print_weights")]
    paths: Vec<PathBuf>,
    /// What each row is
    #[arg(long, value_enum, default_value_t)]
    unit: RowUnit,
    /// Put each line of the files through this jq filter first, as in '{id, messages: .history}'
    #[arg(long, value_name = "FILTER")]
    jq: Option<String>,
    /// A table of factors for tokens and tiers for models, in place of the bundled one
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Print the bundled table, to copy and change
    #[arg(long, exclusive = true)]
    print_weights: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.print_weights {
        return output::data(TokenWeights::BUNDLED);
    }
    let options = ReadOptions { jq: args.jq, ..ReadOptions::default() };
    let request = StepsRequest { paths: args.paths, options, unit: args.unit, weights: args.weights };
    let (mut steps, warnings) = with_progress(|progress| read_steps(&request, progress))?;
    let to_terminal = io::stdout().is_terminal();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written =
        steps.write(|line| out.write_all(if to_terminal { visible(line) } else { line.into() }.as_bytes()));
    output::written(written.and_then(|()| out.flush()))?;
    summarize(&steps.counts);
    output::warn(warnings);
    Ok(())
}

fn summarize(counts: &StepCounts) {
    output::say(format!(
        "{} in {} from {}, {} of them by sub-agents.",
        counted(counts.steps, "step"),
        counted(counts.sessions, "session"),
        counted(counts.files, "file"),
        thousands(counts.by_subagents)
    ));
    if counts.repeats > 0 {
        output::say(format!("{} that forked runs repeat counted once.", counted(counts.repeats, "step")));
    }
    if !counts.skipped.is_empty() {
        let kinds = counts.skipped.iter().map(|(kind, lines)| format!("{} {kind}", thousands(lines)));
        output::say(format!("Lines skipped: {}.", some_of(kinds)));
    }
}
