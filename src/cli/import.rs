//! `blindcode import`.

use std::path::PathBuf;

use super::reading::with_progress;
use super::{output, shared};
use crate::codebook::Kind;
use crate::population::ReadOptions;
use crate::study::{CoderName, Method};
use crate::text::{FieldList, FieldPath, Result, counted, listed, some_of};
use crate::workflow::arguments::{
    ForStratum, alias, population_size, population_weight, question, question_type, rule, seed,
};
use crate::workflow::import::{CodesFile, ImportRequest, import};

const LAYOUT: &str = "Layout";
const DESIGN: &str = "How the sample was drawn";

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  blindcode import codes.csv --out study --codebook steps --coders a,b --questions class=cls,mj \\
      --design pps --weight units --rule class=rule
  blindcode import ann=ann.json bob=bob.json final=rulings.csv --out study --questions verdict")]
pub struct Args {
    /// Files of codes; NAME=FILE holds one coder's, and final=FILE holds rulings
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<CodesFile>,
    /// The new study's folder
    #[arg(long, value_name = "STUDY")]
    out: PathBuf,
    /// Without one, each question is a choice among the values found
    #[arg(long, value_name = "NAME|FILE")]
    codebook: Option<PathBuf>,
    /// The model that gave the codes; the report then says model-labelled
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Fields to keep as the cards' text, in place of the codebook's sections
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    show: Vec<FieldPath>,
    /// Whose answers the files hold
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = shared::name, help_heading = LAYOUT)]
    coders: Vec<CoderName>,
    /// The questions that were asked, with their names in the files where those differ
    #[arg(long, value_name = "Q[=NAME],...", value_delimiter = ',', value_parser = question, help_heading = LAYOUT)]
    questions: Vec<(String, String)>,
    /// With no codebook, a question's type: choice, scale, labels, flag, number or text (repeat)
    #[arg(long = "type", value_name = "Q=TYPE", value_parser = question_type, conflicts_with = "codebook", help_heading = LAYOUT)]
    types: Vec<(String, Kind)>,
    /// Where a value is [default: {coder}_{question}, {coder}.{question}, or {question} in one coder's rows]
    #[arg(long, value_name = "PATTERN", help_heading = LAYOUT)]
    columns: Option<String>,
    /// In a long table, the field that names each row's coder [default: coder]
    #[arg(long, value_name = "FIELD", help_heading = LAYOUT)]
    coder_field: Option<FieldPath>,
    /// The fields by which rows join [default: id]
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', help_heading = LAYOUT)]
    id: Vec<FieldPath>,
    /// Read a value as another; TO is n/a for "does not apply", or empty for no answer; FROM is * for any invalid value (repeat)
    #[arg(long, value_name = "[QUESTION:]FROM=TO", value_parser = alias, help_heading = LAYOUT)]
    alias: Vec<(String, String)>,
    /// Keep only these rows; also != < <= > >=, and ~ for "contains" (repeat)
    #[arg(long = "where", value_name = "FIELD=VALUE", help_heading = LAYOUT)]
    filters: Vec<String>,
    /// Without it, the report describes these cards and claims nothing about a population
    #[arg(long, value_enum, help_heading = DESIGN)]
    design: Option<Method>,
    /// Each row's size, such as weighted tokens
    #[arg(long, value_name = "FIELD", help_heading = DESIGN)]
    weight: Option<FieldPath>,
    /// How often each row was hit [default: once]
    #[arg(long, value_name = "FIELD", help_heading = DESIGN)]
    hits: Option<FieldPath>,
    /// The field, or fields, whose values were sampled apart
    #[arg(long, value_name = "FIELD,...", help_heading = DESIGN)]
    strata: Option<FieldList>,
    /// The population's rows, or each stratum's (repeat)
    #[arg(long, value_name = "[VALUE=]N", value_parser = population_size, help_heading = DESIGN)]
    population_size: Vec<ForStratum<u64>>,
    /// The population's total weight, or each stratum's (repeat)
    #[arg(long, value_name = "[VALUE=]W", value_parser = population_weight, help_heading = DESIGN)]
    population_weight: Vec<ForStratum<f64>>,
    /// A classifier's label, to score against the coders (repeat)
    #[arg(long, value_name = "QUESTION=FIELD", value_parser = rule, help_heading = DESIGN)]
    rule: Vec<(String, FieldPath)>,
    /// Seeds the cards' labels and the report's resampling
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = seed, help_heading = DESIGN)]
    seed: u64,
    #[command(flatten)]
    reading: ReadOptions,
}

pub fn run(args: Args) -> Result<()> {
    let request = ImportRequest {
        options: args.reading,
        inputs: args.inputs,
        out: args.out,
        codebook: args.codebook,
        coders: args.coders,
        questions: args.questions,
        types: args.types,
        columns: args.columns,
        coder_field: args.coder_field,
        id: args.id,
        show: args.show,
        filters: args.filters,
        method: args.design,
        weight: args.weight,
        hits: args.hits,
        strata: args.strata,
        population_sizes: args.population_size,
        population_weights: args.population_weight,
        rules: args.rule,
        aliases: args.alias,
        model: args.model,
        seed: args.seed,
    };
    let imported = with_progress(|_| import(&request))?;
    output::warn(&imported.warnings);
    let study = &imported.study;
    let coders = study.seating()?.names.into_iter().flatten();
    let questions = study.codebook().questions.iter().map(|question| &question.id);
    let rulings = if imported.rulings > 0 {
        format!(", with {}", counted(imported.rulings, "ruling"))
    } else {
        String::new()
    };
    output::say(format!(
        "Imported {}, coded by {} on {}{rulings}.\nNext: blindcode report {}",
        counted(imported.cards, "card"),
        some_of(coders),
        listed(questions, "and"),
        study.argument()
    ));
    Ok(())
}
