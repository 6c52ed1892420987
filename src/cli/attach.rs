//! `blindcode attach`.

use std::path::PathBuf;

use super::reading::with_progress;
use super::{output, shared};
use crate::population::ReadOptions;
use crate::study::Study;
use crate::text::{FieldPath, Result, counted, thousands};
use crate::workflow::arguments::{alias, rule};
use crate::workflow::attach::{AttachRequest, attach};

#[derive(Debug, clap::Args)]
#[command(
    override_usage = "blindcode attach [OPTIONS] [STUDY] <FILE>",
    after_help = "\
Examples:
  blindcode attach study logs/
  blindcode attach study fetched.jsonl --show title,log
  blindcode attach study --rule class=predicted predictions.csv"
)]
pub struct Args {
    /// The study's folder [default: .], then a table, JSON, or a folder of one file for each id
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Score this field as the question's rule, in place of attaching text (repeat)
    #[arg(long, value_name = "QUESTION=FIELD", value_parser = rule, conflicts_with = "show")]
    rule: Vec<(String, FieldPath)>,
    /// Read a rule's value as an option (repeat)
    #[arg(long, value_name = "[QUESTION:]FROM=TO", value_parser = alias, requires = "rule")]
    alias: Vec<(String, String)>,
    /// One section for each field, in place of the codebook's sections
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    show: Vec<FieldPath>,
    /// The fields with each row's id or card label [default: the draw's, id or card]
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    id: Vec<FieldPath>,
    /// Read only these rows; also != < <= > >=, and ~ for "contains" (repeat)
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    filters: Vec<String>,
    /// Attach text although it gives a rule away; the report says so
    #[arg(long, conflicts_with = "rule")]
    allow_giveaway: bool,
    #[command(flatten)]
    reading: ReadOptions,
}

pub fn run(args: Args) -> Result<()> {
    let (folder, file) = shared::study_and_file(args.paths)?;
    let study = Study::open(&folder)?;
    let what = if args.rule.is_empty() { "new text" } else { "the rule" };
    let request = AttachRequest {
        file,
        options: args.reading,
        filters: args.filters,
        id: args.id,
        show: args.show,
        rules: args.rule,
        aliases: args.alias,
        allow_giveaway: args.allow_giveaway,
    };
    let attached = with_progress(|progress| attach(&study, &request, progress))?;
    output::say(format!(
        "Attached {what} to {} of {}.",
        thousands(attached.changed),
        counted(attached.cards, "card")
    ));
    output::warn(&attached.warnings);
    Ok(())
}
