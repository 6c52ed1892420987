//! Multiplies a study's sample. The longer walk contains the first, so it is still one systematic sample.

use std::fmt;

use super::draw::{Moved, locate_unchanged, replay};
use crate::population::Progress;
use crate::study::{Design, Recipe, Study};
use crate::text::{Error, FieldPath, Result};

pub struct Extended {
    pub study: Study,
    pub cards: usize,
    pub new_cards: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Debug)]
pub enum Warning {
    RuleNotAttached(FieldPath),
    TextNotAttached,
    ResultsWereOpen,
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RuleNotAttached(field) => {
                write!(out, "the rule `{field}` has no values for the new cards until it is attached again")
            }
            Self::TextNotAttached => out.write_str("attach the new cards' text before they are coded"),
            Self::ResultsWereOpen => {
                out.write_str("the results could be seen before this extension, and the report will say so")
            }
        }
    }
}

pub fn extend(study: &Study, times: u32, moved: &Moved, progress: Progress) -> Result<Extended> {
    if times < 2 {
        return Err(Error::usage("--times is 2 or more"));
    }
    let revising = study.revise()?;
    let sample = revising.study().sample()?;
    let Some(recipe) = sample.design.recipe.as_ref().filter(|recipe| recipe.adopted.is_none()) else {
        return Err(Error::new(
            "this study's cards were not selected by its own walk, so there is none to lengthen",
        )
        .hint(format!(
            "draw further cards as a study of their own: blindcode recode {} --out NEW",
            study.argument()
        )));
    };
    if sample.design.strata.iter().all(|stratum| stratum.take_all) {
        return Err(Error::new("this study already has every row of its population"));
    }
    let sources = locate_unchanged(recipe, study.folder(), moved)?;
    let recipe = Recipe { times: recipe.times.saturating_mul(times.into()), ..recipe.clone() };
    let run = replay(&recipe, &sample.design, &sources, progress)?;
    let cards = run.cards.len();
    let new_cards = cards.saturating_sub(sample.key.len());

    let attached = sample.design.rules.iter().filter(|rule| rule.added_afterwards);
    let mut warnings: Vec<Warning> =
        attached.map(|rule| Warning::RuleNotAttached(rule.field.clone())).collect();
    if recipe.sections.is_empty() || revising.study().has_attached_text() {
        warnings.push(Warning::TextNotAttached);
    }
    if revising.study().were_results_open(&revising.study().status()?) {
        warnings.push(Warning::ResultsWereOpen);
    }
    let design = Design { strata: run.design.strata, recipe: Some(recipe), ..sample.design };
    Ok(Extended { study: revising.extend(times, &design, run.cards)?, cards, new_cards, warnings })
}
