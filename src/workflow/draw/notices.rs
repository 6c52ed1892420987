//! What a draw notices about its population that would spoil a study unseen.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::frame::ScannedFrame;
use super::reader::JoinedPopulation;
use crate::model::FrameSize;
use crate::population::{Index, Row, SortKey, title_warning};
use crate::study::{Design, Method, NewCard, Quota, Recipe, SampleSize};
use crate::text::{Error, FieldPath, Result, counted, fold_name, shell_word, some_of, suggest, thousands};
use crate::workflow::cards::sections;
use crate::workflow::giveaway::{self, Giveaway};

fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    some_of(names.into_iter().map(|name| format!("`{name}`")))
}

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
) -> Vec<String> {
    let mut warnings = Vec::new();
    if reader.id.is_empty() {
        warnings.push("no row has an `id`, so ids are row numbers, which hold for this file only; name a field with --id".into());
    }
    if index.rows() == 1
        && let Some(name) = reader.list_of_rows()
    {
        warnings.push(format!("the file is one row; if the rows are those in `{name}`, give --rows {name}"));
    }
    for file in &index.files {
        let name = file.name.display();
        warnings.extend(file.title_above.map(|line| title_warning(&file.name, line)));
        warnings.extend(file.unsplit_file.as_ref().map(|shard| {
            format!(
                "each file in {name} is one row, even {}; to draw from their rows, name the files",
                shard.display()
            )
        }));
        warnings.extend(file.rows.is_empty().then(|| format!("{name} has no rows")));
    }
    for (((_, filter), &removed), condition) in
        reader.filters.iter().zip(&frame.filtered).zip(&recipe.plan.filters)
    {
        warnings
            .extend((removed == 0 && filter.is_negated()).then(|| format!("`{condition}` removes no row")));
    }
    for (join, &unmatched) in reader.joins.iter().zip(&frame.unmatched) {
        let name = join.index.files[0].name.display();
        let unused = join.unused_rows();
        let rows = |count| format!("{} of {}", thousands(count), counted(index.rows(), "row"));
        warnings.extend(
            (unmatched > 0).then(|| {
                format!("{name} has no match for {}; they stay, without its fields", rows(unmatched))
            }),
        );
        warnings.extend(
            (unused > 0)
                .then(|| format!("the population has no match for {} of {name}", counted(unused, "row"))),
        );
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

/// Values that are separate groups, though they differ only as typing does.
fn lookalikes<'a>(field: &FieldPath, values: impl Iterator<Item = &'a String>) -> Option<String> {
    let mut seen = foldhash::HashMap::default();
    let plain = |value: &str| fold_name(value.nfkc().collect::<String>().trim_end_matches('.'));
    let (first, second) = values
        .filter(|value| !plain(value).is_empty())
        .find_map(|value| Some((seen.insert(plain(value), value)?, value)))?;
    Some(format!("`{field}` has both `{first}` and `{second}`, which count as different values"))
}

fn mixed_order<'a>(field: &FieldPath, mut keys: impl Iterator<Item = &'a SortKey> + Clone) -> Option<String> {
    let text = keys.clone().find_map(|key| if let SortKey::Text(text) = key { Some(text) } else { None })?;
    keys.any(|key| matches!(key, SortKey::Number(_) | SortKey::Moment(_))).then(|| {
        format!("`{field}` has text such as `{text}` among its numbers or dates; those rows come last")
    })
}

/// A short field that only one block of rows carries is the mark of two sources in one file.
fn second_sources(recipe: &Recipe, reader: &JoinedPopulation, index: &Index) -> Vec<String> {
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
    let warning = |(&(first, last), fields): (&(u32, u32), &Vec<(&String, u32)>)| {
        let ((name, rows), place) = (fields[0], |row| reader.population.place(index, row));
        format!(
            "only {} of {} have {}, all from {} to {}; if they are a second source, give --strata {} or --where {}",
            thousands(rows),
            counted(index.rows(), "row"),
            quoted(fields.iter().take(5).map(|(name, _)| name)),
            place(first),
            place(last),
            shell_word(name),
            shell_word(format!("{name}=")),
        )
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

pub(super) fn on_strata(recipe: &Recipe, design: &Design, names: &[&str]) -> Vec<String> {
    let mut warnings = Vec::new();
    let present: foldhash::HashSet<&str> = design.strata.iter().map(|stratum| &*stratum.name).collect();
    let emptied: Vec<_> = names.iter().filter(|name| !present.contains(*name)).collect();
    if !emptied.is_empty() {
        warnings.push(format!("every row of {} is excluded", quoted(emptied)));
    }
    let unhit: Vec<_> =
        design.strata.iter().filter(|stratum| stratum.hits == 0).map(|stratum| &stratum.name).collect();
    if !unhit.is_empty() {
        warnings.push(format!("the sample has no card from {}", quoted(unhit)));
    }
    let rows = |size| if let FrameSize::Counted(totals) = size { totals.rows } else { 0 };
    let total: u64 = design.strata.iter().map(|stratum| rows(stratum.size)).sum();
    if design.method == Some(Method::Equal) {
        if matches!(recipe.plan.size, Some(SampleSize::Hits(hits)) if hits > total) {
            warnings.push(format!("the population has only {}, so all were taken", counted(total, "row")));
        }
        for stratum in design.strata.iter().filter(|stratum| stratum.take_all) {
            let exceeds = |(name, quota): &(String, Quota)| {
                *name == stratum.name && matches!(quota, Quota::Hits(hits) if *hits > stratum.hits)
            };
            if recipe.plan.quotas.iter().any(exceeds) {
                warnings.push(format!(
                    "`{}` has only {}, so all were taken",
                    stratum.name,
                    counted(stratum.hits, "row")
                ));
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
) -> Result<Vec<String>> {
    let mut warnings = absent_fields(recipe, reader, index, rows)?;
    let is_blank = |card: &&NewCard| card.sections.iter().all(|section| section.text.trim().is_empty());
    let blank = cards.iter().filter(is_blank).count();
    if blank > 0 && !recipe.sections.is_empty() {
        warnings.push(format!(
            "every section is empty on {} of {}",
            thousands(blank),
            counted(cards.len(), "card")
        ));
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
) -> Result<Vec<String>> {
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
        (!absent.is_empty()).then(|| format!("no row has {}, which the codebook shows", quoted(&absent)));
    let unbounded = runs
        .iter()
        .map(|field| format!("no row has `{field}`, so neighbouring rows are shown whatever their {field}"));
    Ok(empty.into_iter().chain(unbounded).collect())
}
