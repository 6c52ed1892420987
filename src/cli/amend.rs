//! `blindcode amend`.

use std::path::PathBuf;

use super::output;
use super::reading::with_progress;
use super::shared::StudyArg;
use crate::codebook::{Affected, Affects};
use crate::text::{Error, Result, counted, listed};
use crate::workflow::amend::{Amendment, CoderEffect, Effect, Request};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  blindcode amend study --codebook steps-2.toml --reason 'poll now covers acknowledgements'")]
pub struct Args {
    #[command(flatten)]
    study: StudyArg,
    /// The new codebook [default: the study's own file, edited in place]
    #[arg(long, value_name = "NAME|FILE")]
    codebook: Option<PathBuf>,
    /// Why it changes; the report quotes this
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Send these answers back too (repeat)
    #[arg(long, value_name = "QUESTION[=OPTION]|all")]
    affects: Vec<String>,
    /// The new guide, prompts and definitions mean the same as the old, so they send nothing back
    #[arg(long)]
    wording_only: bool,
    /// Say which kinds of answer would go back, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// On a terminal, do not ask first
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Tense {
    Would,
    Has,
}

pub fn run(args: Args) -> Result<()> {
    let Args { study, codebook, reason, affects, wording_only, dry_run, yes } = args;
    let amendment =
        Amendment::prepare(&study.folder, Request { codebook, reason, also: affects, wording_only })?;
    let version = amendment.version;
    let asks = !yes && !dry_run && output::can_ask();
    if dry_run || asks {
        output::say(format!("The codebook would be version {version}."));
        say_affected(&amendment.affects);
        with_progress(|_| amendment.foreseen_effect())?
            .iter()
            .for_each(|effect| say_effect(effect, Tense::Would));
    }
    output::warn(&amendment.warnings);
    if dry_run {
        return Ok(());
    }
    if asks && !output::confirm("Amend the codebook?")? {
        return Err(Error::new("the codebook was not amended"));
    }
    let affects = amendment.affects.clone();
    let effect = with_progress(|_| amendment.make())?;
    output::say(format!("The codebook is now version {version}."));
    if !asks {
        say_affected(&affects);
    }
    say_effect(&effect, Tense::Has);
    Ok(())
}

fn say_affected(affects: &Affects) {
    if affects.is_empty() {
        output::say("  No answer is affected.");
    }
    for (question, affected) in affects {
        output::say(match affected {
            Affected::All => format!("  {question}: every answer goes back"),
            Affected::Options(ids) => format!("  {question}: answers of {} go back", listed(ids, "or")),
            Affected::Dropped => format!("  {question}: no longer asked or reported"),
        });
    }
}

fn say_effect(effect: &Effect, tense: Tense) {
    let (has, is, now) = match tense {
        Tense::Would => ("would have", "be", "Then"),
        Tense::Has => ("has", "is", "Now"),
    };
    for CoderEffect { coder, cards, is_unsealed } in &effect.coders {
        let unsealed = if *is_unsealed { format!(", and {is} unsealed") } else { String::new() };
        output::say(match cards.unsigned_abs() {
            count if *cards < 0 => {
                format!("{coder} {has} {} to answer again{unsealed}.", counted(count, "card"))
            }
            count => format!("{coder} {has} {} restored{unsealed}.", counted(count, "answer")),
        });
    }
    for (count, state) in [(effect.voided_rulings, "void"), (effect.restored_rulings, "restored")] {
        if count > 0 {
            output::say(format!("{now} {state}: {}.", counted(count, "ruling")));
        }
    }
}
