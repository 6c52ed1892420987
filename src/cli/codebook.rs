//! `blindcode codebook`.

use std::path::{Path, PathBuf};

use super::output;
use crate::codebook::{BUNDLED, Codebook};
use crate::text::{Result, counted, listed};
use crate::workflow::codebooks::load;
use crate::workflow::pack::questions_guide;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  blindcode codebook show steps > mine.toml")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the bundled codebooks
    #[command(after_help = "Example:\n  blindcode codebook list")]
    List,
    /// Print a codebook's TOML, to read or to start your own from
    #[command(after_help = "Example:\n  blindcode codebook show steps > mine.toml")]
    Show {
        #[arg(value_name = "NAME|FILE|STUDY")]
        codebook: PathBuf,
        /// Print the guide and questions as Markdown, as a pack has them
        #[arg(long)]
        guide: bool,
    },
    /// Check a codebook, and point at the line of its first fault
    #[command(after_help = "Example:\n  blindcode codebook check mine.toml")]
    Check {
        #[arg(value_name = "NAME|FILE|STUDY")]
        codebook: PathBuf,
    },
}

pub fn run(args: Args) -> Result<()> {
    match args.action {
        Action::List => BUNDLED.iter().try_for_each(|(name, _)| {
            let codebook = Codebook::load(Path::new(name))?;
            output::data(&format!("{name:<12} {}: {}\n", codebook.title, question_ids(&codebook)))
        }),
        Action::Show { codebook, guide: false } => output::data(load(&codebook)?.source()),
        Action::Show { codebook, guide: true } => output::data(&questions_guide(&load(&codebook)?)),
        Action::Check { codebook: path } => {
            let codebook = load(&path)?;
            let (sections, questions) =
                (counted(codebook.sections.len(), "section"), counted(codebook.questions.len(), "question"));
            output::data(&format!(
                "{} is valid: {sections}; {questions} ({})\n",
                path.display(),
                question_ids(&codebook)
            ))
        }
    }
}

fn question_ids(codebook: &Codebook) -> String {
    listed(codebook.questions.iter().map(|question| &question.id), "and")
}
