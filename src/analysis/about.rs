//! What the study recorded of its population, its draw and its coders.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::groups::group_name;
use super::request::ResolvedRequest;
use super::study_model::StudyModel;
use crate::draw::Start;
use crate::model::{BAND_RATIO, Chances, CodedSample, FrameSize, Measure, SampleOrigin, Weighting};
use crate::study::{
    Change, Coder, Design, Event, Irregularity, Method, Order, Revealed, Route, SampleSize, Standing,
    codebook_version,
};

/// The version of `docs/methods.md` behind the figures. It rises whenever a formula changes.
pub const METHODS_VERSION: u32 = 2;

/// Cards stand for unequal parts if one stands for over this many times as much as another.
const UNEQUAL: f64 = 1.1;

#[derive(Clone, Debug, Serialize)]
pub struct About {
    pub title: String,
    pub methods: u32,
    /// The BLAKE3 digests of the codebook as it stands, and of the population that we read.
    pub codebook_digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub population_digest: Option<String>,
    pub cards: usize,
    pub hits: u64,
    /// `None` where the cards stand only for themselves.
    pub design: Option<Method>,
    /// Our own walk. Without one, the cards are taken on trust to follow the design.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walk: Option<WalkFacts>,
    /// The cards were taken from a list of ids or from an earlier study, out of a population that we read.
    pub adopted: bool,
    /// The rows that the draw was from, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// Those of them that had no chance, for want of weight.
    pub unreachable_rows: u64,
    /// The cards stand for unequal parts of the main measure, so unweighted figures describe them alone.
    pub unequal_parts: bool,
    /// Where a weight was drawn with equal chances, the rows that such a draw tends to miss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heavy_rows: Option<HeavyRows>,
    pub filters: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<ExclusionFacts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_weight: Option<String>,
    /// What `weighted` is a share of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibrated_on: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strata_field: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub strata: Vec<StratumFacts>,
    /// The fields and questions that the reader asked to group by.
    #[serde(skip)]
    pub asked_by: Vec<String>,
    pub coders: Vec<CoderFacts>,
    /// The percentage of cards dealt to every coder, where that is not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overlap: Option<f64>,
    pub rulings: usize,
    pub void_rulings: usize,
    pub reviewers: Vec<String>,
    /// The commands that showed answers before every seat was sealed.
    pub peeks: Vec<String>,
    pub sample_exported_early: bool,
    /// Answers given after every seat had once been sealed.
    pub answers_after_seals: usize,
    pub extensions: Vec<Extension>,
    /// Lost journals, merged copies and late seats.
    #[serde(skip)]
    pub irregularities: Vec<Irregularity>,
    /// Each version of the codebook, where it was amended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub codebook_versions: Vec<VersionFacts>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WalkFacts {
    pub seed: u64,
    /// `usual` is a seeded shuffle, within the rule's classes if `sorted_by_rule`.
    pub order: Order,
    pub sorted_by_rule: bool,
    /// Each stratum's start, before any extension.
    pub starts: Vec<Start>,
}

/// The rows over five times the mean weight, outside strata that were taken whole.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct HeavyRows {
    pub of_weight: f64,
    pub cards: usize,
}

/// Rows removed before the draw, and their fractions of the population before that.
#[derive(Clone, Debug, Serialize)]
pub struct ExclusionFacts {
    pub rows: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of_rows: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of_weight: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StratumFacts {
    pub name: String,
    pub cards: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CoderFacts {
    pub name: String,
    pub assigned: usize,
    /// Cards with a complete answer, and with any.
    pub answered: usize,
    pub begun: usize,
    pub sealed: bool,
    pub absent: bool,
    /// How many of the answers a model or program gave, and the models that were named.
    pub by_model: usize,
    pub models: BTreeSet<String>,
    pub routes: BTreeSet<Route>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Extension {
    pub times: u32,
    pub new_cards: usize,
    /// The results could have been seen before it was decided on.
    pub after_seals: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct VersionFacts {
    pub version: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How many of each coder's standing answers were given under it.
    pub answers: BTreeMap<String, usize>,
}

impl About {
    pub(super) fn new(model: &StudyModel, request: &ResolvedRequest) -> Self {
        let study = model.revealed;
        let design = &study.design;
        let sizes = model.design.strata.iter().map(|stratum| stratum.size.rows());
        let rows: Option<u64> = if model.design.is_stated() { sizes.sum() } else { None };
        let unreachable =
            rows.zip(model.design.frame_amount(Measure::Rows)).map(|(rows, reached)| rows - reached as u64);
        let draw_weight =
            model.own_weight().map(|_| design.weight.as_ref().map_or("weight".into(), ToString::to_string));
        let after_seals = study.first_revision_after_seals().unwrap_or(usize::MAX);
        let answers = study.coders.iter().flat_map(|coder| coder.answers.iter().flatten());
        let reviewers: BTreeSet<String> =
            study.rulings.values().map(|ruling| ruling.reviewer.to_string()).collect();
        Self {
            title: study.codebook.title.clone(),
            methods: METHODS_VERSION,
            codebook_digest: study.codebook_digest(),
            population_digest: design.digest.clone(),
            cards: study.key.len(),
            hits: model.design.strata.iter().map(|stratum| stratum.hits).sum(),
            design: design.method,
            walk: walk(model),
            adopted: model.design.origin == SampleOrigin::Adopted,
            rows,
            unreachable_rows: unreachable.unwrap_or(0),
            unequal_parts: has_unequal_parts(model, request.main_measure(model)),
            heavy_rows: heavy_rows(model),
            filters: design.filters.clone(),
            excluded: exclusion(model, rows),
            weight: request.weight.as_ref().map(|weight| weight.field.clone()).or(draw_weight.clone()),
            draw_weight,
            calibrated_on: request.calibration.as_ref().map(|groups| groups.field.clone()),
            strata_field: design.strata_field.as_ref().map(ToString::to_string),
            strata: strata(model),
            asked_by: request.by[..request.asked].iter().map(|by| by.name(model).to_owned()).collect(),
            coders: study.coders.iter().map(coder).collect(),
            overlap: study.overlap,
            rulings: study.rulings.len(),
            void_rulings: study.void_rulings,
            reviewers: reviewers.into_iter().collect(),
            peeks: peeks(study),
            sample_exported_early: study.log.iter().any(|logged| logged.event == Event::SampleExported),
            answers_after_seals: answers.filter(|answer| answer.revision >= after_seals).count(),
            extensions: extensions(study),
            irregularities: study.irregularities.clone(),
            codebook_versions: versions(study),
        }
    }

    /// The coders who answered anything.
    pub fn active_coders(&self) -> impl Iterator<Item = &CoderFacts> {
        self.coders.iter().filter(|coder| coder.begun > 0)
    }
}

fn walk(model: &StudyModel) -> Option<WalkFacts> {
    let design = &model.revealed.design;
    let (SampleOrigin::Drawn, Some(recipe)) = (model.design.origin, &design.recipe) else { return None };
    let order = match (&recipe.plan.order, &recipe.plan.size) {
        (Order::Usual, Some(SampleSize::Every(_))) => Order::File,
        (order, _) => order.clone(),
    };
    let starts = design.strata.iter().map(|stratum| recipe.start(&stratum.name)).collect();
    Some(WalkFacts { seed: recipe.seed, order, sorted_by_rule: design.sorted_by_rule, starts })
}

fn has_unequal_parts(model: &StudyModel, measure: Measure) -> bool {
    let Ok(weights) = CodedSample::complete(&model.design).weights(Weighting::of(measure)) else {
        return model.design.is_stated();
    };
    let amounts = || weights.units().map(|(card, _)| weights.amount(card));
    model.design.is_stated()
        && amounts().fold(0.0, f64::max) > UNEQUAL * amounts().fold(f64::INFINITY, f64::min)
}

fn heavy_rows(model: &StudyModel) -> Option<HeavyRows> {
    let design = &model.design;
    let (Chances::Equal, Some(mean)) = (design.selection, design.mean_weight) else { return None };
    let mut heavy = HeavyRows { of_weight: 0.0, cards: 0 };
    let whole = design.frame_amount(Measure::Weight)?;
    for (at, stratum) in design.strata.iter_enumerated() {
        if let FrameSize::Counted(totals) = stratum.size
            && !design.is_taken_whole(at)
        {
            heavy.of_weight += totals.heavy_weight / whole;
            heavy.cards +=
                stratum.cards.iter().filter(|&&card| design.cards[card].weight > BAND_RATIO * mean).count();
        }
    }
    (heavy.of_weight > 0.0).then_some(heavy)
}

fn exclusion(model: &StudyModel, rows: Option<u64>) -> Option<ExclusionFacts> {
    let Design { excluded, .. } = &model.revealed.design;
    let fraction = |gone: f64, left: f64| (gone + left > 0.0).then(|| gone / (gone + left));
    let gone: Option<f64> = excluded.iter().map(|row| row.weight).sum();
    (!excluded.is_empty()).then(|| ExclusionFacts {
        rows: excluded.len(),
        of_rows: rows.and_then(|rows| fraction(excluded.len() as f64, rows as f64)),
        of_weight: gone
            .zip(model.design.frame_amount(Measure::Weight))
            .and_then(|(gone, left)| fraction(gone, left)),
    })
}

fn strata(model: &StudyModel) -> Vec<StratumFacts> {
    let design = &model.design;
    if model.revealed.design.strata_field.is_none() {
        return Vec::new();
    }
    let facts =
        design.strata.iter_enumerated().zip(&model.revealed.design.strata).map(|((at, stratum), stored)| {
            StratumFacts {
                name: group_name(&stored.name),
                cards: stratum.cards.len() as u64,
                rows: if design.is_stated() { stratum.size.rows() } else { None },
                weight: model.own_weight().and_then(|weight| design.amount(at, stratum.size, weight)),
            }
        });
    facts.collect()
}

fn coder(coder: &Coder) -> CoderFacts {
    let (mut answered, mut by_model, mut models, mut routes) = (0, 0, BTreeSet::new(), BTreeSet::new());
    for answer in coder.answers.iter().flatten() {
        answered += usize::from(answer.is_complete());
        by_model += usize::from(answer.is_by_model());
        models.extend(&answer.model);
        routes.insert(answer.route);
    }
    CoderFacts {
        name: coder.name.to_string(),
        assigned: coder.assigned.iter().filter(|assigned| **assigned).count(),
        answered,
        begun: coder.answers.iter().flatten().count(),
        sealed: coder.standing == Standing::Sealed,
        absent: coder.standing == Standing::Absent,
        by_model,
        models: models.into_iter().cloned().collect(),
        routes,
    }
}

/// Each command once, so that a second peek by the same one leaves the report as it was.
fn peeks(study: &Revealed) -> Vec<String> {
    let commands = study.log.iter().filter_map(|logged| match &logged.event {
        Event::Peeked { command } => Some(command.clone()),
        _ => None,
    });
    commands.collect::<BTreeSet<_>>().into_iter().collect()
}

fn extensions(study: &Revealed) -> Vec<Extension> {
    let extensions = study.history.iter().filter_map(|revision| match revision.change {
        Change::Extended { times, new_cards } => {
            Some(Extension { times, new_cards, after_seals: revision.after_seals })
        }
        _ => None,
    });
    extensions.collect()
}

fn versions(study: &Revealed) -> Vec<VersionFacts> {
    let reasons = study.history.iter().filter_map(|revision| match &revision.change {
        Change::Amended { reason, .. } => Some(Some(reason.clone())),
        _ => None,
    });
    let version = |(reason, version)| VersionFacts { version, reason, answers: BTreeMap::new() };
    let mut versions: Vec<VersionFacts> = [None].into_iter().chain(reasons).zip(1..).map(version).collect();
    if versions.len() == 1 {
        return Vec::new();
    }
    for coder in &study.coders {
        let mut counts = vec![0; versions.len()];
        let answers = coder.answers.iter().flatten();
        answers.for_each(|answer| counts[codebook_version(&study.history, answer.revision) - 1] += 1);
        for (version, count) in versions.iter_mut().zip(counts).filter(|(_, count)| *count > 0) {
            version.answers.insert(coder.name.to_string(), count);
        }
    }
    versions
}
