//! What a draw notices about its population that would spoil a study unseen.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::frame::ScannedFrame;
use super::reader::JoinedPopulation;
use super::warning::DrawWarning;
use crate::model::FrameSize;
use crate::population::{Index, Row, SortKey};
use crate::study::{Design, Method, NewCard, Quota, Recipe, SampleSize};
use crate::text::{Error, FieldPath, Result, fold_name, suggest};
use crate::workflow::cards::sections;
use crate::workflow::giveaway::{self, Giveaway};

pub(super) fn require_sections(recipe: &Recipe, reader: &JoinedPopulation) -> Result<()> {
    if !recipe.sections.is_empty() || recipe.plan.attach_later || reader.head.is_empty() {
        return Ok(());
    }
    Err(Error::new("cards would show nothing: the codebook has no sections")
        .details([suggest("", reader.names(), "fields")])
        .hint("name those that coders should see with --show FIELD,FIELD, or give --attach-later"))
}

pub(super) fn on_population(
    recipe: &Recipe,
    reader: &JoinedPopulation,
    index: &Index,
    frame: &ScannedFrame,
) -> Vec<DrawWarning> {
    let mut warnings = Vec::new();
    if reader.id.is_empty() {
        warnings.push(DrawWarning::NoIds);
    }
    if index.rows() == 1
        && let Some(name) = reader.list_of_rows()
    {
        warnings.push(DrawWarning::OneRow { list: name.into() });
    }
    for file in &index.files {
        if let Some(header_line) = file.title_above {
            warnings.push(DrawWarning::Title { file: file.name.clone(), header_line });
        }
        if let Some(unsplit) = &file.unsplit_file {
            warnings.push(DrawWarning::UnsplitFile { folder: file.name.clone(), file: unsplit.clone() });
        }
        if file.rows.is_empty() {
            warnings.push(DrawWarning::NoRows(file.name.clone()));
        }
    }
    for (((_, filter), &removed), condition) in
        reader.filters.iter().zip(&frame.filtered).zip(&recipe.plan.filters)
    {
        if removed == 0 && filter.is_negated() {
            warnings.push(DrawWarning::IdleFilter(condition.clone()));
        }
    }
    for (join, &rows) in reader.joins.iter().zip(&frame.unmatched) {
        let joined = &join.index.files[0].name;
        if rows > 0 {
            warnings.push(DrawWarning::UnmatchedRows { joined: joined.clone(), rows, of: index.rows() });
        }
        let unused = join.unused_rows();
        if unused > 0 {
            warnings.push(DrawWarning::UnusedJoinedRows { joined: joined.clone(), rows: unused });
        }
    }
    for (column, &slot) in frame.columns.iter().zip(&reader.grouped) {
        warnings.extend(lookalikes(reader.wanted.field(slot), column.values.iter()));
    }
    for (position, &slot) in reader.order.iter().enumerate() {
        let keys = frame.sort_keys.iter().skip(position).step_by(reader.order.len());
        warnings.extend(mixed_order(reader.wanted.field(slot), keys));
    }
    warnings.extend(second_sources(recipe, reader, index));
    warnings
}

fn lookalikes<'a>(field: &FieldPath, values: impl Iterator<Item = &'a String>) -> Option<DrawWarning> {
    let mut seen = foldhash::HashMap::default();
    let plain = |value: &str| fold_name(value.nfkc().collect::<String>().trim_end_matches('.'));
    let (first, second) = values
        .filter(|value| !plain(value).is_empty())
        .find_map(|value| Some((seen.insert(plain(value), value)?, value)))?;
    Some(DrawWarning::Lookalikes { field: field.clone(), first: first.clone(), second: second.clone() })
}

fn mixed_order<'a>(
    field: &FieldPath,
    mut keys: impl Iterator<Item = &'a SortKey> + Clone,
) -> Option<DrawWarning> {
    let text = keys.clone().find_map(|key| if let SortKey::Text(text) = key { Some(text) } else { None })?;
    keys.any(|key| matches!(key, SortKey::Number(_) | SortKey::Moment(_)))
        .then(|| DrawWarning::MixedOrder { field: field.clone(), text: text.to_string() })
}

/// A short field that only one block of rows carries is the mark of two sources in one file.
fn second_sources(recipe: &Recipe, reader: &JoinedPopulation, index: &Index) -> Vec<DrawWarning> {
    const SHORT: usize = 80;
    const FEWEST_ROWS: u32 = 10;
    let mut blocks = IndexMap::<(u32, u32), Vec<(&String, u32)>>::new();
    for (name, used) in
        index.fields.iter().filter(|(_, used)| used.rows >= FEWEST_ROWS && used.longest <= SHORT)
    {
        let span = used.last - used.first + 1;
        let outside = index.rows() - span;
        if u64::from(used.rows) * 10 >= u64::from(span) * 9 && outside >= FEWEST_ROWS {
            blocks.entry((used.first, used.last)).or_default().push((name, used.rows));
        }
    }
    let handled: Vec<&FieldPath> =
        reader.filters.iter().map(|(_, filter)| &filter.field).chain(recipe.plan.strata_fields()).collect();
    blocks.retain(|_, fields| {
        !fields.iter().any(|(name, _)| handled.iter().any(|field| field.overlaps(&FieldPath::new(*name))))
    });
    let warning = |(&(first, last), fields): (&(u32, u32), &Vec<(&String, u32)>)| DrawWarning::SecondSource {
        fields: fields.iter().map(|&(name, _)| name.clone()).collect(),
        rows: fields[0].1,
        of: index.rows(),
        first: reader.population.place(index, first),
        last: reader.population.place(index, last),
    };
    blocks.iter().take(3).map(warning).collect()
}

/// The last row of each table, where it can be drawn. The units must be in file order.
pub(super) fn last_rows(index: &Index, frame: &ScannedFrame) -> Vec<u32> {
    let lasts = index
        .files
        .iter()
        .filter(|file| file.container.has_header() && file.rows.len() > 1)
        .map(|file| file.rows.end - 1);
    lasts.filter(|last| frame.units.binary_search_by_key(last, |unit| unit.row).is_ok()).collect()
}

pub(super) fn on_strata(recipe: &Recipe, design: &Design, names: &[&str]) -> Vec<DrawWarning> {
    let mut warnings = Vec::new();
    let present: foldhash::HashSet<&str> = design.strata.iter().map(|stratum| &*stratum.name).collect();
    let emptied: Vec<_> =
        names.iter().filter(|name| !present.contains(*name)).map(|&name| name.to_owned()).collect();
    if !emptied.is_empty() {
        warnings.push(DrawWarning::ExcludedStrata(emptied));
    }
    let unhit: Vec<_> = design
        .strata
        .iter()
        .filter(|stratum| stratum.hits == 0)
        .map(|stratum| stratum.name.clone())
        .collect();
    if !unhit.is_empty() {
        warnings.push(DrawWarning::UnsampledStrata(unhit));
    }
    let rows = |size| if let FrameSize::Counted(totals) = size { totals.rows } else { 0 };
    let total: u64 = design.strata.iter().map(|stratum| rows(stratum.size)).sum();
    if design.method == Some(Method::Equal) {
        if matches!(recipe.plan.size, Some(SampleSize::Hits(hits)) if hits > total) {
            warnings.push(DrawWarning::SmallPopulation { rows: total });
        }
        for stratum in design.strata.iter().filter(|stratum| stratum.take_all) {
            let exceeds = |(name, quota): &(String, Quota)| {
                *name == stratum.name && matches!(quota, Quota::Hits(hits) if *hits > stratum.hits)
            };
            if recipe.plan.quotas.iter().any(exceeds) {
                warnings.push(DrawWarning::SmallStratum { name: stratum.name.clone(), rows: stratum.hits });
            }
        }
    }
    warnings
}

pub(super) fn on_cards(
    recipe: &Recipe,
    reader: &JoinedPopulation,
    index: &Index,
    rows: &BTreeMap<u32, Row>,
    cards: &[NewCard],
) -> Result<Vec<DrawWarning>> {
    let mut warnings = absent_fields(recipe, reader, index, rows)?;
    let is_blank = |card: &&NewCard| card.sections.iter().all(|section| section.text.trim().is_empty());
    let blank = cards.iter().filter(is_blank).count();
    if blank > 0 && !recipe.sections.is_empty() {
        warnings.push(DrawWarning::BlankCards { cards: blank, of: cards.len() });
    }
    Ok(warnings)
}

pub(super) fn giveaways(
    recipe: &Recipe,
    reader: &JoinedPopulation,
    rows: &BTreeMap<u32, Row>,
) -> Vec<Giveaway> {
    // The first rows of the file join the cards, so that a small sample is enough to tell.
    let drawn: foldhash::HashSet<_> = rows.values().map(|row| row.place.to_string()).collect();
    let undrawn = reader.head.iter().filter(|row| !drawn.contains(&row.place.to_string()));
    let judged: Vec<&Row> = rows.values().step_by(rows.len().div_ceil(300)).chain(undrawn).collect();
    let shown: Vec<_> = judged.iter().map(|row| sections(&recipe.sections, &row.fields)).collect();
    let of_rule = |(_, field): &(String, FieldPath)| {
        let classes = judged.iter().map(|row| field.text(&row.fields).unwrap_or_default());
        giveaway::in_sections(field, &shown.iter().map(Vec::as_slice).zip(classes).collect::<Vec<_>>())
    };
    recipe.plan.rules.iter().flat_map(of_rule).collect()
}

/// A field to show that no row has is an error if it was typed for this draw. A codebook may have
/// sections that only some populations fill.
fn absent_fields(
    recipe: &Recipe,
    reader: &JoinedPopulation,
    index: &Index,
    rows: &BTreeMap<u32, Row>,
) -> Result<Vec<DrawWarning>> {
    let exists = |field: &FieldPath| {
        let indexes = reader.joins.iter().map(|join| &join.index).chain([index]);
        indexes.flat_map(|index| index.fields.keys()).any(|name| fold_name(name) == fold_name(field.as_str()))
            || rows.values().chain(&reader.head).any(|row| field.is_in(&row.fields))
    };
    let missing =
        |field: &FieldPath| reader.advise(Error::new(format!("no row has the field `{field}`")), field);
    let absent: Vec<_> =
        recipe.sections.iter().map(|spec| &spec.field).filter(|field| !exists(field)).collect();
    let rules = recipe.plan.rules.iter().map(|(_, field)| field);
    // Every name below a list has a value, if only an empty list, so the scan took these for found.
    let compared = reader.filters.iter().map(|(slot, _)| slot).chain(&reader.grouped).chain(&reader.order);
    let is_below_a_list = |field: &&FieldPath| rows.values().any(|row| field.get(&row.fields).is_some());
    let compared = compared.map(|&slot| reader.wanted.field(slot)).filter(is_below_a_list);
    let runs =
        recipe.sections.iter().filter(|spec| exists(&spec.field)).filter_map(|spec| spec.within.as_ref());
    if let Some(field) = recipe.plan.show.iter().chain(rules).chain(compared).find(|field| !exists(field)) {
        return Err(missing(field));
    }
    if absent.len() == recipe.sections.len()
        && let Some(field) = absent.first()
    {
        return Err(
            missing(field).hint("the codebook's sections need other fields; name these rows' with --show")
        );
    }
    let absent: indexmap::IndexSet<_> = absent.into_iter().collect();
    let runs: indexmap::IndexSet<_> = runs.filter(|field| !exists(field)).collect();
    let empty =
        (!absent.is_empty()).then(|| DrawWarning::AbsentSections(absent.into_iter().cloned().collect()));
    let unbounded = runs.into_iter().cloned().map(DrawWarning::UnboundedNeighbours);
    Ok(empty.into_iter().chain(unbounded).collect())
}
