//! Arguments and printing, one file for each command.

mod amend;
mod attach;
mod code;
mod codebook;
mod compare;
mod completions;
mod demo;
mod draw;
mod export;
mod extend;
mod import;
mod man;
pub mod output;
mod pack;
pub mod reading;
mod recode;
mod report;
mod review;
mod seal;
mod seat;
pub mod shared;
mod status;
mod steps;
mod submit;
mod verify;

use clap::{Parser, Subcommand};

use crate::text::Result;

/// Draw a reproducible sample, have it coded blind, and report agreement and shares.
///
/// With no command, blindcode opens its home screen.
#[derive(Debug, Parser)]
#[command(name = "blindcode", version, max_term_width = 100, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

const EXAMPLES: &str = "\
Examples:
  blindcode demo
  blindcode draw steps.jsonl --codebook steps --weight units -n 160 --out study
  blindcode code study --coder ann
  blindcode --report study";

#[derive(Debug, Subcommand)]
enum Command {
    /// Code a bundled study now; with no terminal, print its report
    Demo(Box<demo::Args>),
    /// Draw a sample of cards from a population into a new study
    Draw(Box<draw::Args>),
    /// Code your cards, at the screen or through a command
    Code(Box<code::Args>),
    /// Write a coder's unanswered cards for a model, a spreadsheet or another machine
    Pack(Box<pack::Args>),
    /// Record a coder's answers from a file
    Submit(Box<submit::Args>),
    /// Freeze a coder's answers
    Seal(Box<seal::Args>),
    /// Add a coder, or close or reopen a seat
    Seat(Box<seat::Args>),
    /// Show how far each coder has come
    Status(Box<status::Args>),
    /// Compare the coders' answers and rule on disagreements
    Review(Box<review::Args>),
    /// Report agreement and shares, with intervals
    #[command(long_flag = "report")]
    Report(Box<report::Args>),
    /// Write the sample, the answers or the final values as a table
    Export(Box<export::Args>),
    /// Make a study from codes that were made elsewhere
    Import(Box<import::Args>),
    /// Check a study with fresh cards, or with the same cards and new coders
    Recode(Box<recode::Args>),
    /// Set the estimates of two or more studies side by side
    Compare(Box<compare::Args>),
    /// Multiply a study's sample, keeping every card
    Extend(Box<extend::Args>),
    /// Add card text or a rule to a study after its draw
    Attach(Box<attach::Args>),
    /// Change a study's codebook, and send back the answers that it affects
    Amend(Box<amend::Args>),
    /// Replay a study's draw and check its files against their digests
    Verify(Box<verify::Args>),
    /// Turn agent transcripts into a population of steps
    Steps(Box<steps::Args>),
    /// List, show or check codebooks
    Codebook(Box<codebook::Args>),
    /// Print a shell's completion script
    Completions(Box<completions::Args>),
    /// Print the manual page
    Man(Box<man::Args>),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let Some(command) = self.command else { return home() };
        match command {
            Command::Demo(args) => demo::run(*args),
            Command::Draw(args) => draw::run(*args),
            Command::Code(args) => code::run(*args),
            Command::Pack(args) => pack::run(*args),
            Command::Submit(args) => submit::run(*args),
            Command::Seal(args) => seal::run(*args),
            Command::Seat(args) => seat::run(*args),
            Command::Status(args) => status::run(*args),
            Command::Review(args) => review::run(*args),
            Command::Report(args) => report::run(*args),
            Command::Export(args) => export::run(*args),
            Command::Import(args) => import::run(*args),
            Command::Recode(args) => recode::run(*args),
            Command::Compare(args) => compare::run(*args),
            Command::Extend(args) => extend::run(*args),
            Command::Attach(args) => attach::run(*args),
            Command::Amend(args) => amend::run(*args),
            Command::Verify(args) => verify::run(*args),
            Command::Steps(args) => steps::run(*args),
            Command::Codebook(args) => codebook::run(*args),
            Command::Completions(args) => completions::run(*args),
            Command::Man(args) => man::run(*args),
        }
    }
}

fn home() -> Result<()> {
    if output::has_terminal() {
        return crate::tui::home();
    }
    output::data(&<Cli as clap::CommandFactory>::command().render_help().to_string())
}
