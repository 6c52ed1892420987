//! Draws a study from a population. The cards exist in memory before anything is written.

mod files;
mod frame;
mod groups;
mod notices;
mod reader;
mod request;
mod run;
mod select;
mod summary;
mod survey;
mod warning;

use std::path::Path;

pub use files::Moved;
pub(super) use files::{ExcludedIds, locate, locate_unchanged, rerecord};
pub use request::{DrawRequest, Lists, Questions};
use run::Purpose;
pub(super) use run::{Run, Sources};
pub(super) use select::shares;
pub use summary::{Chances, DrawSummary, FrameCounts};
pub use survey::{FieldSurvey, Survey, expected_hits, survey, vacant_folder};
pub use warning::DrawWarning;

use super::cards;
use super::giveaway::{self, Giveaway};
use crate::codebook::Codebook;
use crate::population::Progress;
use crate::stats::margin_for_cards;
use crate::study::{
    Design, Event, JoinSpec, Method, NewStudy, Plan, Recipe, Seating, Section, Study, check_vacant,
};
use crate::text::{Error, Result};

/// A study that is ready to be written.
pub struct Prepared {
    pub study: NewStudy,
    /// A row that is not in the sample, exactly as a coder would see it. `None` for a census.
    pub preview: Option<Vec<Section>>,
    /// With those that filters and exclusions removed; `None` if no population was read.
    pub rows_read: Option<u64>,
    /// What the study's log starts with.
    pub log: Vec<Event>,
    pub warnings: Vec<DrawWarning>,
}

pub struct Drawn {
    pub study: Study,
    pub design: Design,
    pub cards: usize,
    pub rows_read: Option<u64>,
    pub warnings: Vec<DrawWarning>,
}

impl Prepared {
    pub fn create(self, out: &Path) -> Result<Drawn> {
        let design = self.study.design.clone();
        let cards = self.study.cards.len();
        Ok(Drawn {
            study: Study::create_with(out, self.study, |study| {
                self.log.into_iter().try_for_each(|event| study.record(event))
            })?,
            design,
            cards,
            rows_read: self.rows_read,
            warnings: self.warnings,
        })
    }
}

pub fn draw(request: &DrawRequest, progress: Progress) -> Result<Drawn> {
    check_vacant(&request.out)?;
    let drawn = prepare(request, progress)?.create(&request.out)?;
    drawn.study.note_inputs(request.lists.id_files());
    Ok(drawn)
}

/// Does all of a draw but write it.
pub fn prepare(request: &DrawRequest, progress: Progress) -> Result<Prepared> {
    let sources = Sources { population: request.population.clone(), joins: request.lists.joins.clone() };
    let job = Job {
        codebook: request.codebook.load()?,
        seating: request.seating()?,
        sources,
        exclusions: Vec::new(),
    };
    job.prepare(request.plan.clone(), &request.lists, &request.out, progress)
}

/// The widest margin that `hits` can give a share of a population of `rows`, as a fraction.
pub fn margin(hits: u64, rows: u64, method: Method) -> f64 {
    match method {
        Method::Pps => margin_for_cards(hits, None),
        Method::Equal => margin_for_cards(hits, Some(rows)),
        Method::Census => 0.0,
    }
}

/// A seed short enough to read out and type again.
pub fn fresh_seed() -> u64 {
    rand::random_range(0..1_000_000_000)
}

/// A draw whose codebook, seats and files are in hand.
pub(super) struct Job {
    pub codebook: Codebook,
    pub seating: Seating,
    pub sources: Sources,
    pub exclusions: Vec<ExcludedIds>,
}

impl Job {
    pub fn prepare(mut self, plan: Plan, lists: &Lists, out: &Path, progress: Progress) -> Result<Prepared> {
        let mut recipe = self.recipe(plan.without_blanks(), lists)?;
        for path in &lists.exclude {
            self.exclusions.push(ExcludedIds::read(path)?);
        }
        let excluded = self.exclusions.iter().flat_map(|list| &list.ids).map(ToString::to_string).collect();
        let Run { mut design, cards, undrawn, rows_read, digests, giveaways, mut warnings } =
            run::run(&recipe, &self.sources, &excluded, Purpose::Draw, progress)?;
        if !recipe.plan.allow_giveaway {
            giveaway::refuse(&giveaways)?;
        }
        let log = giveaways.iter().map(Giveaway::event).collect();
        warnings.extend(giveaways.into_iter().map(DrawWarning::Giveaway));
        for exclusion in &self.exclusions {
            warnings.extend(exclusion.check(&design)?);
        }
        let mut digests = digests.into_iter();
        let mut record = |source| files::record(source, digests.next().expect("every file was scanned"), out);
        recipe.files = self.sources.population.iter().map(&mut record).collect();
        recipe.joins = self
            .sources
            .joins
            .iter()
            .map(|join| JoinSpec { file: record(&join.file), key: join.key.clone() })
            .collect();
        design.recipe = Some(recipe);
        let study = NewStudy { codebook: self.codebook, design, cards, seating: self.seating };
        Ok(Prepared { study, preview: undrawn, rows_read: Some(rows_read), log, warnings })
    }

    /// The recipe, but for its files.
    fn recipe(&self, plan: Plan, lists: &Lists) -> Result<Recipe> {
        request::check(&plan, lists.ids.is_some())?;
        if self.sources.population.is_empty() {
            return Err(Error::usage("there is no population to draw from"));
        }
        let sections = if plan.attach_later && plan.show.is_empty() {
            Vec::new()
        } else {
            cards::shown(&self.codebook, &plan.show)
        };
        cards::check_hidden(&sections, plan.rules.iter().map(|(_, field)| field))?;
        let mut rule_questions = Vec::new();
        for (id, _) in &plan.rules {
            let question = &self.codebook.questions[self.codebook.find(id)?];
            if rule_questions.contains(question) {
                return Err(Error::usage(format!("`{id}` has two rules"))
                    .hint("add the second later with `blindcode attach`"));
            }
            rule_questions.push(question.clone());
        }
        let adopted = lists.ids.as_deref().map(files::read_ids).transpose()?;
        if adopted.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::new("the list given to --ids is empty"));
        }
        let seed = plan.seed.unwrap_or_else(fresh_seed);
        Ok(Recipe {
            files: Vec::new(),
            joins: Vec::new(),
            plan,
            seed,
            sections,
            rule_questions,
            adopted,
            times: 1,
        })
    }
}

/// Draws again as `recipe` says, with the exclusions that `design` records.
pub(super) fn replay(recipe: &Recipe, design: &Design, sources: &Sources, progress: Progress) -> Result<Run> {
    run::run(
        recipe,
        sources,
        &design.excluded.iter().map(|row| row.id.to_string()).collect(),
        Purpose::Replay,
        progress,
    )
}
