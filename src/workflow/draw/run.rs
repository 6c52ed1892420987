//! Carries out a recipe: scan, walk, fetch. A first draw and its replays all come through here.

use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;

use super::frame::ScannedFrame;
use super::groups::{self, GroupFields, GroupTotals, real};
use super::notices;
use super::reader::JoinedPopulation;
use super::select::{self, Layer, Taken};
use super::warning::DrawWarning;
use crate::codebook::{Question, Reply};
use crate::draw::{IdOrder, Unit, arrange};
use crate::model::{FrameSize, Totals};
use crate::population::{FileScan, Index, Progress, Row, Source};
use crate::study::{
    Design, Excluded, JoinSpec, KeyEntry, Method, NewCard, Recipe, RowId, Rule, Section, Stratum,
};
use crate::text::{Error, FieldPath, Result};
use crate::workflow::giveaway::Giveaway;
use crate::workflow::{cards, totals_row};

/// The files of a recipe, wherever they are now.
pub struct Sources {
    pub population: Vec<Source>,
    pub joins: Vec<JoinSpec<Source>>,
}

pub struct Run {
    /// Without its recipe.
    pub design: Design,
    pub cards: Vec<NewCard>,
    /// The sections of a row that was not drawn, if there is one.
    pub undrawn: Option<Vec<Section>>,
    pub rows_read: u64,
    /// The digests of the population's files, and then of the joined ones.
    pub digests: Vec<String>,
    pub giveaways: Vec<Giveaway>,
    pub warnings: Vec<DrawWarning>,
}

/// A row that the walk hit.
struct Pick<'frame> {
    unit: Unit,
    stratum: &'frame str,
    position: usize,
    hits: usize,
}

/// Only a first draw is checked for mistakes. A replay has to find the same cards, whatever they are.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Draw,
    Replay,
}

pub fn run(
    recipe: &Recipe,
    sources: &Sources,
    excluded: &HashSet<String>,
    purpose: Purpose,
    progress: Progress,
) -> Result<Run> {
    let plan = &recipe.plan;
    let groups = GroupFields::new(recipe);
    let reader =
        JoinedPopulation::open(&sources.population, &sources.joins, recipe, &groups.fields, progress)?;
    notices::require_sections(recipe, &reader)?;
    let (mut frame, index) = ScannedFrame::scan(&reader, recipe.seed, excluded, progress)?;
    groups.classify(&mut frame)?;
    let mut warnings = notices::on_population(recipe, &reader, &index, &frame);

    let names: Vec<&str> = match plan.strata {
        Some(_) => {
            frame.combined.as_ref().unwrap_or(&frame.columns[0]).values.iter().map(String::as_str).collect()
        }
        None => vec![""],
    };
    let (mut design, totals) = describe(recipe, &reader, &groups, &frame, &names)?;
    let last_rows = if purpose == Purpose::Draw { notices::last_rows(&index, &frame) } else { Vec::new() };
    let PickedRows { strata, picks, undrawn } = PickedRows::new(recipe, &mut frame.units, &names, &totals)?;
    design.strata = strata;

    let carded = picks.iter().map(|pick| pick.unit.row).chain(undrawn);
    let builder = CardBuilder::new(recipe, &reader, &groups, &index, carded, &last_rows)?;
    let cards = picks.par_iter().map(|pick| builder.card(pick)).collect::<Result<Vec<_>>>()?;
    let mut giveaways = Vec::new();
    if purpose == Purpose::Draw {
        giveaways = notices::giveaways(recipe, &reader, &builder.rows);
        warnings.extend(notices::on_strata(recipe, &design, &names));
        warnings.extend(notices::on_cards(recipe, &reader, &index, &builder.rows, &cards)?);
    }

    let files = || index.files.iter().chain(reader.joins.iter().flat_map(|join| &join.index.files));
    design.sources = files().map(|file| file.name.display().to_string()).collect();
    design.digest = Some(population_digest(recipe, &index.files));
    let digests = files().map(|file| file.digest.clone()).collect();
    let undrawn = undrawn.map(|row| builder.sections(row));
    Ok(Run { design, cards, undrawn, rows_read: index.rows().into(), digests, giveaways, warnings })
}

struct PickedRows<'frame> {
    strata: Vec<Stratum>,
    picks: Vec<Pick<'frame>>,
    undrawn: Option<u32>,
}

impl<'frame> PickedRows<'frame> {
    fn new(
        recipe: &Recipe,
        units: &'frame mut [Unit],
        names: &[&'frame str],
        totals: &BTreeMap<String, Totals>,
    ) -> Result<Self> {
        let layer = |units: &'frame [Unit]| Layer { name: names[usize::from(units[0].stratum)], units };
        let layers: Vec<Layer> = arrange(units).map(layer).collect();
        let quotas = select::quotas(recipe, &layers, names)?;
        let taken = match &recipe.adopted {
            Some(ids) => select::adopt(recipe, ids, &layers, &quotas)?,
            None => select::walk(recipe, &layers, quotas)?,
        };
        let stratum = |(layer, taken): (&Layer, &Taken)| Stratum {
            name: layer.name.into(),
            hits: taken.hits.len() as u64,
            take_all: taken.all,
            size: FrameSize::Counted(totals[layer.name]),
        };
        let strata = layers.iter().zip(&taken).map(stratum).collect();
        let picks: Vec<Pick> =
            layers.iter().zip(&taken).flat_map(|(layer, taken)| picks(layer, taken)).collect();
        Ok(Self { strata, undrawn: undrawn_row(&layers, &picks), picks })
    }
}

/// The design but for its strata and files, and the totals of each stratum.
fn describe(
    recipe: &Recipe,
    reader: &JoinedPopulation,
    groups: &GroupFields,
    frame: &ScannedFrame,
    strata: &[&str],
) -> Result<(Design, BTreeMap<String, Totals>)> {
    let plan = &recipe.plan;
    let mean_weight = real(frame.units.iter().map(|unit| unit.weight).sum()) / frame.units.len() as f64;
    if mean_weight == 0.0
        && let Some(field) = &plan.weight
    {
        return Err(Error::new(format!("the weight `{field}` is 0 in every row that can be drawn")));
    }
    let columns: Vec<_> = frame.columns.iter().map(Some).chain([None]).collect();
    let mut totals: Vec<GroupTotals> =
        columns.into_par_iter().map(|column| groups::totals(frame, column, strata, mean_weight)).collect();
    let stratum_totals = totals.pop().and_then(|mut whole| whole.remove("")).unwrap_or_default();
    let excluded = |(unit, id): &(Unit, RowId)| Excluded {
        id: id.clone(),
        weight: reader.weight.map(|_| real(unit.weight)),
    };
    let rule = |((_, field), question): (&(String, FieldPath), &Question)| Rule {
        question: question.id.clone(),
        field: field.clone(),
        added_afterwards: false,
    };
    let design = Design {
        method: Some(plan.method()),
        seed: recipe.seed,
        weight: plan.weight.clone(),
        strata_field: plan.strata.clone(),
        mean_weight: Some(mean_weight),
        groups: groups.fields.iter().map(|field| field.to_string()).zip(totals).collect(),
        rules: plan.rules.iter().zip(&recipe.rule_questions).map(rule).collect(),
        filters: plan.filters.clone(),
        excluded: frame.excluded.iter().map(excluded).collect(),
        sorted_by_rule: groups.sorts_by_rule() && plan.method() != Method::Census,
        ids_are_row_numbers: reader.id.is_empty(),
        decimal_in_doubt: reader.options.decimal.is_none() && reader.population.has_semicolons(),
        ..Design::default()
    };
    Ok((design, stratum_totals))
}

/// A single file's own digest. Otherwise a digest of the files' digests and of the part of them
/// that was read, since row numbers depend on both.
fn population_digest(recipe: &Recipe, files: &[FileScan]) -> String {
    let selection = recipe.plan.reading.selection();
    let parts = files.iter().map(|file| &file.digest).chain(&selection);
    match &parts.map(String::as_str).collect::<Vec<_>>()[..] {
        [only] => (*only).to_owned(),
        parts => blake3::hash(parts.join("\n").as_bytes()).to_string(),
    }
}

fn picks<'frame>(layer: &Layer<'frame>, taken: &Taken) -> impl Iterator<Item = Pick<'frame>> {
    let repeats = taken.hits.chunk_by(|a, b| a == b);
    repeats.map(|hits| Pick {
        unit: layer.units[hits[0]],
        stratum: layer.name,
        position: hits[0],
        hits: hits.len(),
    })
}

fn undrawn_row(layers: &[Layer], picks: &[Pick]) -> Option<u32> {
    let drawn: HashSet<u32> = picks.iter().map(|pick| pick.unit.row).collect();
    let units = layers.iter().flat_map(|layer| layer.units);
    units.map(|unit| unit.row).find(|row| !drawn.contains(row))
}

/// The second pass: the drawn rows and their neighbours, whole.
struct CardBuilder<'run> {
    recipe: &'run Recipe,
    reader: &'run JoinedPopulation,
    groups: &'run GroupFields<'run>,
    rows: BTreeMap<u32, Row>,
}

impl<'run> CardBuilder<'run> {
    fn new(
        recipe: &'run Recipe,
        reader: &'run JoinedPopulation,
        groups: &'run GroupFields<'run>,
        index: &Index,
        carded: impl Iterator<Item = u32>,
        last_rows: &[u32],
    ) -> Result<Self> {
        let wanted = carded.flat_map(|row| cards::rows_shown(&recipe.sections, row, index.rows()));
        let rows = reader.fetch(index, wanted.chain(last_rows.iter().flat_map(|&row| [row - 1, row])))?;
        last_rows.iter().try_for_each(|last| totals_row::refuse(&rows[last], &rows[&(last - 1)]))?;
        Ok(Self { recipe, reader, groups, rows })
    }

    fn sections(&self, row: u32) -> Vec<Section> {
        cards::sections_in_file(&self.recipe.sections, &self.rows, row)
    }

    fn card(&self, pick: &Pick) -> Result<NewCard> {
        let Row { place, fields } = &self.rows[&pick.unit.row];
        let id = self.reader.id_of(pick.unit.row, fields);
        let weight = self.reader.weight.and_then(|slot| self.reader.cell(slot, fields));
        let weight = weight.and_then(|cell| cell.number(self.reader.options.decimal).ok()?.billionths());
        let same_id = !self.groups.is_shuffled() || IdOrder::new(self.recipe.seed).key(&id) == pick.unit.key;
        if !same_id || weight != self.reader.weight.map(|_| pick.unit.weight) {
            return Err(Error::new("this file changed while it was being read").at(place.clone()));
        }
        let mut key = KeyEntry {
            hits: pick.hits as u32,
            weight: weight.map(real),
            stratum: pick.stratum.to_owned(),
            position: pick.position as u64,
            fields: cards::short_fields(fields, self.reader.options.decimal),
            ..KeyEntry::new(RowId::new(id))
        };
        for (position, field) in self.groups.fields.iter().enumerate() {
            cards::set_field(
                &mut key.fields,
                field,
                &self.groups.name(position, &field.text(fields).unwrap_or_default()),
            );
        }
        for ((_, field), question) in self.recipe.plan.rules.iter().zip(&self.recipe.rule_questions) {
            let reply = self.groups.rule_reply(question, &field.text(fields).unwrap_or_default());
            let reply = reply.map_err(|error| error.at(place.clone()))?;
            if reply != Reply::Missing {
                key.rules.insert(question.id.clone(), question.json(&reply));
            }
        }
        Ok(NewCard { key, sections: self.sections(pick.unit.row) })
    }
}
