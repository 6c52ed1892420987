//! `blindcode review`.

use std::path::{Path, PathBuf};

use super::reading::ReadArgs;
use super::{output, shared};
use crate::study::{Access, Card, CoderName, Revealed, Study};
use crate::text::{Error, Result, counted, suggest};
use crate::workflow::review::{
    Filter, Format, Hiding, Listing, items_to_review, read_verdicts, unruled_count,
};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  blindcode review study --reviewer cat --hide-names
  blindcode review study --format csv > splits.csv
  blindcode review study --reviewer cat --rulings splits.csv
  blindcode review study/coders/ann.jsonl study/coders/bob.jsonl")]
pub struct Args {
    /// A study, or two or more sealed coder files to compare without ruling
    #[arg(value_name = "STUDY|CODER_FILE", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Whose journal the rulings go in [default: the screen asks; `reviewer` with --rulings]
    #[arg(long, value_name = "NAME", value_parser = shared::name)]
    reviewer: Option<CoderName>,
    /// Print the list in place of opening the screen [default with no terminal: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Record the rulings in a file, with fields card, question, ruling and reason
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    rulings: Option<PathBuf>,
    /// Let the file change rulings, or repeat ones that an amendment voided
    #[arg(long, requires = "rulings")]
    replace: bool,
    /// Hide who gave which answer
    #[arg(long)]
    hide_names: bool,
    /// Hide the answers to an item until you have given your own
    #[arg(long)]
    hide_answers: bool,
    /// Review before every seat is sealed; every later report says so
    #[arg(long)]
    peek: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    reading: ReadArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
struct FilterArgs {
    /// This question alone
    #[arg(long, value_name = "ID")]
    question: Option<String>,
    /// This stratum alone
    #[arg(long, value_name = "VALUE")]
    stratum: Option<String>,
    /// Cards that a coder flagged, disputed or not
    #[arg(long)]
    flagged: bool,
    /// Cards with a note, disputed or not
    #[arg(long)]
    noted: bool,
    /// Cards where the rule differs from a coder, disputed or not
    #[arg(long)]
    rule_mismatch: bool,
}

impl FilterArgs {
    fn resolve(&self, revealed: &Revealed) -> Result<Filter> {
        let strata = || revealed.design.strata.iter().map(|stratum| &stratum.name);
        if let Some(wanted) = self.stratum.as_ref().filter(|wanted| strata().all(|name| name != *wanted)) {
            return Err(Error::new(format!("there is no stratum `{wanted}`")).hint(suggest(
                wanted,
                strata(),
                "strata",
            )));
        }
        Ok(Filter {
            question: self
                .question
                .as_deref()
                .map(|id| revealed.codebook.find(id))
                .transpose()?
                .map(Into::into),
            stratum: self.stratum.clone(),
            flagged: self.flagged,
            noted: self.noted,
            rule_mismatch: self.rule_mismatch,
            cell: None,
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    let study = match &args.paths[..] {
        [folder] if !folder.is_file() => Some(Study::open(folder)?),
        _ => None,
    };
    let mut revealed = match &study {
        Some(study) => study.reveal(Access::new(args.peek, "review"))?,
        None => Revealed::from_coder_files(&args.paths)?,
    };
    if let Some(file) = &args.rulings {
        let study = study.ok_or_else(|| Error::usage("rulings need the study, not its coder files"))?;
        return rule_from_file(&study, &mut revealed, file, &args);
    }
    let filter = args.filter.resolve(&revealed)?;
    let hiding = Hiding { names: args.hide_names, answers: args.hide_answers };
    if args.format.is_none() && output::has_terminal() {
        return crate::tui::review(study.as_ref(), revealed, args.reviewer.as_ref(), filter, hiding);
    }
    let cards: Vec<Card> = study.as_ref().map(Study::cards).transpose()?.unwrap_or_default();
    let listing =
        Listing { revealed: &revealed, cards: &cards, items: &items_to_review(&revealed, &filter), hiding };
    output::data(&listing.render(args.format.unwrap_or_default()))
}

fn rule_from_file(study: &Study, revealed: &mut Revealed, file: &Path, args: &Args) -> Result<()> {
    let verdicts = read_verdicts(study, revealed, file, &args.reading.options(), args.replace)?;
    if !verdicts.is_empty() {
        let reviewer = args.reviewer.clone().map_or_else(|| "reviewer".parse(), Ok)?;
        study.ruling_desk(&reviewer, revealed)?.rule(revealed, &verdicts)?;
    }
    output::say(format!(
        "Recorded {}; {} left.",
        counted(verdicts.len(), "ruling"),
        counted(unruled_count(revealed), "disagreement")
    ));
    Ok(())
}
