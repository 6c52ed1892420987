//! How many hits each stratum gets, and which rows they fall on.

use foldhash::HashMap;

use crate::draw::{IdOrder, Unit, Walk, allocate};
use crate::stats::cards_for_margin;
use crate::study::{Method, Quota, Recipe, RowId, SampleSize};
use crate::text::{Error, Result, counted, shell_word, some_of, suggest, thousands};

/// The most hits in a sample.
pub const MOST_HITS: u64 = 250_000;

/// A stratum's rows, in the order of the walk.
pub(super) struct Layer<'frame> {
    pub name: &'frame str,
    pub units: &'frame [Unit],
}

/// What is taken from one stratum: positions among its units, one for each hit, in order.
pub(super) struct Taken {
    pub hits: Vec<usize>,
    pub all: bool,
}

impl Layer<'_> {
    fn rows(&self) -> u64 {
        self.units.len() as u64
    }

    fn sizes(&self, method: Method) -> impl Iterator<Item = u128> {
        self.units.iter().map(move |unit| if method == Method::Pps { unit.weight } else { 1 })
    }

    /// How it is named in a sentence.
    fn title(&self) -> String {
        if self.name.is_empty() { "the rows with no stratum".to_owned() } else { format!("`{}`", self.name) }
    }
}

/// The quota of each of the `layers`. `known` also names the strata that exclusions have emptied.
pub(super) fn quotas(recipe: &Recipe, layers: &[Layer], known: &[&str]) -> Result<Vec<Option<Quota>>> {
    let mut quotas = vec![(recipe.plan.method() == Method::Census).then_some(Quota::All); layers.len()];
    for (value, quota) in &recipe.plan.quotas {
        let exact = known.iter().find(|name| *name == value);
        let name = exact.or_else(|| known.iter().find(|name| name.to_lowercase() == value.to_lowercase()));
        let missing =
            || Error::new(format!("there is no stratum `{value}`")).hint(suggest(value, known, "strata"));
        let name = name.ok_or_else(missing)?;
        if let Some(position) = layers.iter().position(|layer| layer.name == *name)
            && quotas[position].replace(*quota).is_some()
        {
            return Err(Error::usage(format!("the stratum `{value}` has two quotas")));
        }
    }
    Ok(quotas)
}

pub(super) fn walk(recipe: &Recipe, layers: &[Layer], quotas: Vec<Option<Quota>>) -> Result<Vec<Taken>> {
    let plan = &recipe.plan;
    let method = recipe.plan.method();
    let quotas = share_out(recipe, layers, quotas)?;
    let walk_of = |(layer, quota): (&Layer, Option<Quota>)| {
        let length = layer.sizes(method).sum();
        let start = recipe.start(layer.name);
        let walk = match (quota, plan.size) {
            (Some(Quota::Hits(points)), _) => Walk { length, points, start },
            (None, Some(SampleSize::Every(step))) if step <= layer.rows() => {
                Walk::every(step, layer.rows(), start)
            }
            (None, _) => return Err(too_few_rows(layer, layers.len())),
            (Some(Quota::All), _) => return Ok(None),
        };
        let walk = walk.times(recipe.times);
        Ok((method == Method::Pps || u128::from(walk.points) < walk.length).then_some(walk))
    };
    let walks: Vec<Option<Walk>> = layers.iter().zip(quotas).map(walk_of).collect::<Result<_>>()?;
    check_size(
        layers
            .iter()
            .zip(&walks)
            .map(|(layer, walk)| u128::from(walk.map_or(layer.rows(), |walk| walk.points)))
            .sum(),
    )?;
    let take = |(layer, walk): (&Layer, Option<Walk>)| match walk {
        Some(walk) => Taken { hits: walk.hits(layer.sizes(method)), all: false },
        None => Taken { hits: (0..layer.units.len()).collect(), all: true },
    };
    Ok(layers.iter().zip(walks).map(take).collect())
}

pub(super) fn check_size(hits: u128) -> Result<()> {
    if hits <= MOST_HITS.into() {
        return Ok(());
    }
    let message = format!("a sample of {} is above the limit of {}", thousands(hits), thousands(MOST_HITS));
    Err(Error::new(message).hint("a few thousand cards already give a margin of about 2 points"))
}

fn too_few_rows(layer: &Layer, strata: usize) -> Error {
    let rows = counted(layer.rows(), "row");
    if strata == 1 {
        return Error::new(format!("--every steps past all {rows} of the population"));
    }
    Error::new(format!("--every steps past all {rows} of {}", layer.title()))
        .hint(format!("take them all with --quota {}", shell_word(format!("{}=all", layer.name))))
}

/// Gives a number of hits to each stratum that has no quota, unless every k-th row is taken.
fn share_out(
    recipe: &Recipe,
    layers: &[Layer],
    mut quotas: Vec<Option<Quota>>,
) -> Result<Vec<Option<Quota>>> {
    let method = recipe.plan.method();
    let open: Vec<&Layer> =
        layers.iter().zip(&quotas).filter(|(_, quota)| quota.is_none()).map(|(layer, _)| layer).collect();
    let rows = (method != Method::Pps).then(|| open.iter().map(|layer| layer.rows()).sum::<u64>());
    let hits = match recipe.plan.size {
        Some(SampleSize::Every(_)) => return Ok(quotas),
        None if open.is_empty() => return Ok(quotas),
        Some(_) if open.is_empty() => {
            return Err(Error::usage("every stratum has a quota, so none is left to share the size")
                .hint("leave out the size"));
        }
        None => {
            let names = some_of(open.iter().map(|layer| layer.title()));
            return Err(Error::new(format!("there is no quota for {names}"))
                .hint("give each a --quota, or share a number among them with -n"));
        }
        Some(SampleSize::Hits(hits)) => hits.min(rows.unwrap_or(hits)),
        Some(SampleSize::Margin(points)) => cards_for_margin(points / 100.0, 0.5, rows),
    };
    check_size(hits.into())?;
    let sizes: Vec<u128> = open.iter().map(|layer| layer.sizes(method).sum()).collect();
    let shares = shares(hits, &sizes, method, matches!(recipe.plan.size, Some(SampleSize::Margin(_))))?;
    quotas
        .iter_mut()
        .filter(|quota| quota.is_none())
        .zip(shares)
        .for_each(|(quota, hits)| *quota = Some(Quota::Hits(hits)));
    Ok(quotas)
}

/// Shares `hits` among strata of these sizes, with two each so that each has a variance.
pub fn shares(hits: u64, sizes: &[u128], method: Method, may_grow: bool) -> Result<Vec<u64>> {
    let most = |size: u128| if method == Method::Pps && size > 0 { 2 } else { size.min(2) as u64 };
    let least: Vec<u64> = sizes.iter().map(|&size| if sizes.len() == 1 { 0 } else { most(size) }).collect();
    let needed: u64 = least.iter().sum();
    allocate(if may_grow { hits.max(needed) } else { hits }, sizes, &least).ok_or_else(|| {
        let hits = counted(hits, "card");
        let strata = thousands(sizes.len());
        Error::new(format!("{hits} cannot cover {strata} strata with two each"))
            .hint(format!("give -n {needed} or more, or use fewer strata"))
    })
}

/// Finds a sample that was drawn elsewhere. The units' keys must be the hashes of their ids.
pub(super) fn adopt(
    recipe: &Recipe,
    ids: &[RowId],
    layers: &[Layer],
    quotas: &[Option<Quota>],
) -> Result<Vec<Taken>> {
    check_size(ids.len() as u128)?;
    let order = IdOrder::new(recipe.seed);
    let method = recipe.plan.method();
    let mut wanted = HashMap::<u64, (&RowId, usize)>::default();
    ids.iter().for_each(|id| wanted.entry(order.key(id.as_str())).or_insert((id, 0)).1 += 1);
    let mut taken = Vec::new();
    for (layer, &quota) in layers.iter().zip(quotas) {
        let mut hits = Vec::new();
        let stated_all = quota == Some(Quota::All);
        for (position, unit) in layer.units.iter().enumerate() {
            let Some((id, count)) = wanted.remove(&unit.key) else { continue };
            if count > 1 && (method != Method::Pps || stated_all) {
                return Err(Error::new(format!(
                    "`{id}` is listed {count} times, which only a draw by weight can give"
                )));
            }
            if method == Method::Pps && !stated_all && unit.weight == 0 {
                return Err(Error::new(format!(
                    "`{id}` has no weight, so a draw by weight cannot have hit it"
                )));
            }
            hits.extend(std::iter::repeat_n(position, count));
        }
        let stated = quota.map(|quota| if let Quota::Hits(hits) = quota { hits } else { layer.rows() });
        if let Some(stated) = stated.filter(|&stated| stated != hits.len() as u64) {
            let listed = counted(hits.len(), "id");
            let title = layer.title();
            return Err(Error::new(format!(
                "the list has {listed} of {title}, and the design says {stated}"
            )));
        }
        taken.push(Taken {
            all: stated_all || (method != Method::Pps && hits.len() == layer.units.len()),
            hits,
        });
    }
    let mut unknown: Vec<String> = wanted.into_values().map(|(id, _)| id.to_string()).collect();
    if unknown.is_empty() {
        return Ok(taken);
    }
    unknown.sort();
    Err(Error::new(format!("the population lacks {} of the list", counted(unknown.len(), "id")))
        .details(unknown.into_iter().take(20))
        .hint("check --id, and that --where and --exclude do not remove them"))
}
