//! The design that an import states, held against its cards.

use std::collections::BTreeMap;

use super::request::ImportRequest;
use super::sheets::Sheet;
use crate::model::{FrameSize, Totals};
use crate::study::{Design, KeyEntry, Method, Rule, Stratum};
use crate::text::{Error, FieldPath, Place, Result, counted, some_of, suggest};
use crate::workflow::arguments::ForStratum;
use crate::workflow::cards::group_name;

pub fn check_call(request: &ImportRequest) -> Result<()> {
    let states_totals = !request.population_sizes.is_empty() || !request.population_weights.is_empty();
    let fault = match request.method {
        None if states_totals => "a population's size means nothing without `--design`",
        Some(Method::Census) if states_totals => "a census is its own population, so it takes no size",
        Some(Method::Pps) if request.weight.is_none() => "`--design pps` needs `--weight FIELD`",
        _ if request.hits.is_some() && request.method != Some(Method::Pps) => {
            "only `--design pps` can hit a row twice"
        }
        _ => return Ok(()),
    };
    Err(Error::usage(fault))
}

/// The field with each row's hits. Taking a repeated hit for one would bias every share, so a
/// field of that name is used where the file is our own export, and is otherwise asked about.
pub fn hits_field(request: &ImportRequest, sheets: &[Sheet]) -> Result<Option<FieldPath>> {
    let usual = FieldPath::from("hits");
    match sheets.iter().find(|sheet| sheet.has(&usual)) {
        _ if request.hits.is_some() || request.method != Some(Method::Pps) => Ok(request.hits.clone()),
        Some(sheet) if sheet.has(&"card".into()) => Ok(Some(usual)),
        Some(sheet)
            if request.weight.as_ref() != Some(&usual)
                && sheet
                    .table
                    .rows
                    .iter()
                    .any(|row| usual.text(&row.fields).is_some_and(|hits| hits != "1")) =>
        {
            let error = Error::new("the field `hits` may say how often each row was drawn")
                .at(Place::file(&sheet.file));
            Err(error.hint("if so, give `--hits hits`; if not, rename it"))
        }
        _ => Ok(None),
    }
}

pub fn design<'a>(
    request: &ImportRequest,
    key: impl Iterator<Item = &'a KeyEntry> + Clone,
    rules: Vec<Rule>,
) -> Result<Design> {
    let mut cards = BTreeMap::<String, Vec<&KeyEntry>>::new();
    key.clone().for_each(|entry| cards.entry(entry.stratum.clone()).or_default().push(entry));
    let sizes = by_stratum(&request.population_sizes, "--population-size", request, &cards)?;
    let weights = by_stratum(&request.population_weights, "--population-weight", request, &cards)?;
    sizes.keys().chain(weights.keys()).for_each(|name| _ = cards.entry(name.clone()).or_default());
    let is_census = request.method == Some(Method::Census);
    let weight = |entry: &KeyEntry| entry.weight.unwrap_or(1.0);
    let mean_weight = key.clone().map(weight).sum::<f64>() / key.count() as f64;
    let stratum = |(name, cards): (String, Vec<&KeyEntry>)| {
        let rows = sizes.get(&name).copied();
        let count = cards.len() as u64;
        let coded_weight: f64 = cards.iter().filter_map(|entry| entry.weight).sum();
        let which =
            if name.is_empty() { "the population".to_owned() } else { format!("the stratum `{name}`") };
        if let Some(rows) = rows.filter(|rows| *rows < count) {
            return Err(Error::new(format!(
                "{which} has {}, more than its stated size of {rows}",
                counted(count, "card")
            )));
        }
        if weights.get(&name).is_some_and(|stated| *stated < coded_weight * (1.0 - 1e-9)) {
            return Err(Error::new(format!(
                "the cards of {which} weigh {coded_weight}, more than its stated weight"
            )));
        }
        let mut totals = Totals::default();
        cards.iter().for_each(|entry| totals.add(weight(entry), mean_weight));
        let size = if is_census {
            FrameSize::Counted(totals)
        } else {
            FrameSize::Stated { rows, weight: weights.get(&name).copied() }
        };
        let hits = cards.iter().map(|entry| u64::from(entry.hits)).sum();
        Ok(Stratum { name, hits, take_all: is_census || rows == Some(count), size })
    };
    Ok(Design {
        method: request.method,
        seed: request.seed,
        weight: request.weight.clone(),
        strata_field: request.strata.clone(),
        strata: cards.into_iter().map(stratum).collect::<Result<_>>()?,
        mean_weight: (is_census && request.weight.is_some()).then_some(mean_weight),
        rules,
        filters: request.filters.clone(),
        sources: request.inputs.iter().map(|input| input.file.display().to_string()).collect(),
        ..Design::default()
    })
}

/// The numbers by stratum: one for each that has cards, or none at all.
fn by_stratum<T: Copy>(
    stated: &[ForStratum<T>],
    flag: &str,
    request: &ImportRequest,
    cards: &BTreeMap<String, Vec<&KeyEntry>>,
) -> Result<BTreeMap<String, T>> {
    let mut numbers = BTreeMap::new();
    for (name, number) in stated {
        let name = match (name, &request.strata) {
            (Some(name), Some(_)) => group_name(name),
            (None, None) => String::new(),
            (Some(_), None) => return Err(Error::usage(format!("`{flag} VALUE=N` needs `--strata FIELD`"))),
            (None, Some(field)) => {
                return Err(Error::usage(format!(
                    "with strata, give `{flag} VALUE=N` for each value of `{field}`"
                )));
            }
        };
        if numbers.insert(name.clone(), *number).is_some() {
            return Err(Error::usage(format!("`{flag}` is given twice for `{name}`")));
        }
    }
    let lacking: Vec<&String> = cards.keys().filter(|name| !numbers.contains_key(*name)).collect();
    if numbers.is_empty() || lacking.is_empty() {
        return Ok(numbers);
    }
    let error = Error::new(format!(
        "`{flag}` is missing for {}",
        some_of(lacking.iter().map(|name| format!("`{name}`")))
    ));
    Err(error.hint(suggest(lacking[0], numbers.keys(), "strata that have one")))
}
