//! Checks an earlier study with a new one: on fresh cards, or on the same cards under new labels.
//! It reads the earlier design, key and cards, and none of the answers.

use std::path::{Path, PathBuf};

use super::draw::{
    DrawWarning, Drawn, ExcludedIds, Job, Lists, Moved, Prepared, Sources, fresh_seed, locate_unchanged,
    rerecord, shares,
};
use crate::codebook::Codebook;
use crate::draw::{Start, Walk};
use crate::population::{Progress, Source};
use crate::study::{
    Design, Event, Method, NewCard, NewStudy, Order, Plan, Quota, Sample, SampleSize, Seating, Stratum,
    Study, check_vacant,
};
use crate::text::{Error, Result, counted};

/// What the new study does otherwise than the earlier one.
#[derive(Clone, Debug, Default)]
pub struct RecodeRequest {
    pub out: PathBuf,
    pub same_cards: bool,
    pub population: Vec<PathBuf>,
    pub codebook: Option<PathBuf>,
    pub plan: Plan,
    pub lists: Lists,
    pub coders: Option<String>,
    pub overlap: Option<f64>,
}

pub fn recode(earlier: &Study, request: &RecodeRequest, progress: Progress) -> Result<Drawn> {
    check_vacant(&request.out)?;
    let codebook =
        request.codebook.as_deref().map_or_else(|| Ok(earlier.codebook().clone()), Codebook::load)?;
    // The seats are as many as before but unnamed, since a recode is usually for other coders.
    let seats = earlier.seating()?;
    let coders = request.coders.clone().unwrap_or_else(|| seats.names.len().to_string());
    let seating = Seating::parse(&coders, request.overlap.or(seats.overlap))?;
    let prepared = if request.same_cards {
        same_cards(earlier, request, codebook, seating)?
    } else {
        fresh_cards(earlier, request, codebook, seating, progress)?
    };
    let drawn = prepared.create(&request.out)?;
    drawn.study.note_inputs(request.lists.id_files());
    Ok(drawn)
}

fn fresh_cards(
    earlier: &Study,
    request: &RecodeRequest,
    codebook: Codebook,
    seating: Seating,
    progress: Progress,
) -> Result<Prepared> {
    let Sample { design, key } = earlier.sample()?;
    let mut sources = match &design.recipe {
        Some(recipe) => {
            let mut recipe = recipe.clone();
            if !request.lists.joins.is_empty() {
                recipe.joins.clear();
            }
            locate_unchanged(
                &recipe,
                earlier.folder(),
                &Moved { population: request.population.clone(), joins: Vec::new() },
            )?
        }
        None if request.population.is_empty() => {
            return Err(Error::new("this study was imported, so it does not know where its population is")
                .hint(
                    "name the population with --population FILE, or take the same cards with --same-cards",
                ));
        }
        None => {
            Sources { population: request.population.iter().map(Source::path).collect(), joins: Vec::new() }
        }
    };
    sources.joins.extend(request.lists.joins.iter().cloned());
    let mut plan = earlier_plan(&design);
    plan.rules.retain(|(question, _)| codebook.position(question).is_some());
    if request.plan.strata.as_ref().is_some_and(|field| Some(field) != plan.strata.as_ref())
        && !plan.quotas.is_empty()
    {
        (plan.size, plan.quotas) = (Some(SampleSize::Hits(design.hits())), Vec::new());
    }
    if request.plan.weight.as_ref().is_some_and(|field| field.as_str().is_empty()) {
        plan.method.take_if(|method| *method == Method::Pps);
    }
    let mut plan = overridden(plan, request.plan.clone());
    if request.lists.ids.is_some() {
        let Plan { size, quotas, order, .. } = request.plan.clone();
        plan = Plan { size, quotas, order, ..plan };
    }
    let same_id = design.recipe.as_ref().is_none_or(|recipe| recipe.plan.id == plan.id);
    if !same_id {
        return Err(Error::usage("a recode keeps the earlier --id, by which it avoids the earlier cards"));
    }
    let attached = design
        .rules
        .iter()
        .filter(|rule| rule.added_afterwards)
        .map(|rule| DrawWarning::RuleNotCarried(rule.field.clone()));
    let not_carried: Vec<_> =
        attached.chain(earlier.has_attached_text().then_some(DrawWarning::TextNotCarried)).collect();
    let ids = key
        .into_iter()
        .map(|entry| entry.id)
        .chain(design.excluded.iter().map(|row| row.id.clone()))
        .collect();
    let exclusions = vec![ExcludedIds { name: earlier.folder().into(), ids, origin: Some(design) }];
    let job = Job { codebook, seating, sources, exclusions };
    let mut prepared = job.prepare(plan, &request.lists, &request.out, progress)?;
    prepared.warnings.extend(not_carried);
    Ok(prepared)
}

/// The plan that gives a sample like the earlier one, at the size that it has now.
fn earlier_plan(design: &Design) -> Plan {
    let stated = || Plan {
        method: design.method,
        weight: design.weight.clone(),
        strata: design.strata_field.clone(),
        filters: design.filters.clone(),
        rules: design
            .rules
            .iter()
            .filter(|rule| !rule.added_afterwards)
            .map(|rule| (rule.question.clone(), rule.field.clone()))
            .collect(),
        ..Plan::default()
    };
    let mut plan = design.recipe.as_ref().map_or_else(stated, |recipe| recipe.plan.clone());
    (plan.seed, plan.start) = (None, None);
    let is_as_planned =
        design.recipe.as_ref().is_some_and(|recipe| recipe.times == 1 && recipe.adopted.is_none());
    if is_as_planned || plan.method() == Method::Census {
        return plan;
    }
    if matches!(plan.size, Some(SampleSize::Every(_))) && plan.order == Order::Usual {
        plan.order = Order::File;
    }
    let method = Some(plan.method());
    if plan.strata.is_none() {
        return Plan { method, size: Some(SampleSize::Hits(design.hits())), ..plan };
    }
    let quota = |stratum: &Stratum| {
        if stratum.take_all { Quota::All } else { Quota::Hits(stratum.hits) }
    };
    Plan {
        method,
        size: None,
        quotas: design.strata.iter().map(|stratum| (stratum.name.clone(), quota(stratum))).collect(),
        ..plan
    }
}

/// A flag that is given replaces the earlier one. Any flag for the size replaces them all.
fn overridden(old: Plan, new: Plan) -> Plan {
    fn either<T>(new: Vec<T>, old: Vec<T>) -> Vec<T> {
        if new.is_empty() { old } else { new }
    }
    let resized = new.size.is_some() || !new.quotas.is_empty() || new.method == Some(Method::Census);
    let (size, quotas) = if resized { (new.size, new.quotas) } else { (old.size, old.quotas) };
    let retexted = new.attach_later || !new.show.is_empty();
    let (show, attach_later) =
        if retexted { (new.show, new.attach_later) } else { (old.show, old.attach_later) };
    Plan {
        reading: new.reading.or(old.reading),
        id: either(new.id, old.id),
        filters: either(new.filters, old.filters),
        method: new.method.or(old.method),
        weight: new.weight.or(old.weight),
        strata: new.strata.or(old.strata),
        size,
        quotas,
        order: if new.order == Order::Usual { old.order } else { new.order },
        seed: new.seed,
        start: new.start,
        rules: either(new.rules, old.rules),
        aliases: [new.aliases, old.aliases].concat(),
        groups: either(new.groups, old.groups),
        show,
        attach_later,
        allow_giveaway: new.allow_giveaway || old.allow_giveaway,
    }
}

fn same_cards(
    earlier: &Study,
    request: &RecodeRequest,
    codebook: Codebook,
    seating: Seating,
) -> Result<Prepared> {
    let hits = subsample_size(request)?;
    let Sample { mut design, key } = earlier.sample()?;
    if request.plan.seed == Some(design.seed) {
        return Err(Error::usage("the earlier study's seed would give the cards their old labels")
            .hint("give another"));
    }
    design.seed = request.plan.seed.unwrap_or_else(fresh_seed);
    design.rules.retain(|rule| codebook.position(&rule.question).is_some());
    let texts = earlier.cards()?.into_iter().map(|card| card.sections);
    let mut cards: Vec<NewCard> =
        key.into_iter().zip(texts).map(|(key, sections)| NewCard { key, sections }).collect();
    if let Some(hits) = hits {
        subsample(&mut design, &mut cards, hits)?;
    }
    carry_recipe(&mut design, earlier, &request.out, hits.map(|_| &cards[..]));
    let study = NewStudy { codebook, design, cards, seating };
    // The same cards show what they showed before.
    let events = earlier.log()?.into_iter().map(|logged| logged.event);
    let log = events.filter(|event| matches!(event, Event::RuleShown { .. })).collect();
    Ok(Prepared { study, preview: None, rows_read: None, log, warnings: Vec::new() })
}

fn subsample_size(request: &RecodeRequest) -> Result<Option<u64>> {
    let Lists { joins, exclude, ids } = &request.lists;
    let has_lists =
        !joins.is_empty() || !exclude.is_empty() || ids.is_some() || !request.population.is_empty();
    let has_others = has_lists || Plan { size: None, seed: None, ..request.plan.clone() } != Plan::default();
    match request.plan.size {
        None if !has_others => Ok(None),
        Some(SampleSize::Hits(hits @ 1..)) if !has_others => Ok(Some(hits)),
        _ => Err(Error::usage("--same-cards keeps the earlier design and text")
            .hint("with it, give only -n from 1, --seed, --codebook, --coders and --overlap")),
    }
}

/// Walks over each stratum's hits, so that every row's chance shrinks by one factor and the
/// design's estimators still hold. A stratum that was taken whole is drawn from as any other.
fn subsample(design: &mut Design, cards: &mut Vec<NewCard>, hits: u64) -> Result<()> {
    let sizes: Vec<u128> = design.strata.iter().map(|stratum| stratum.hits.into()).collect();
    let earlier: u128 = sizes.iter().sum();
    if u128::from(hits) > earlier {
        return Err(Error::new(format!("the earlier study has only {}", counted(earlier, "hit"))));
    }
    cards.sort_by(|a, b| (&a.key.stratum, a.key.position).cmp(&(&b.key.stratum, b.key.position)));
    for (stratum, points) in design.strata.iter_mut().zip(shares(hits, &sizes, Method::Equal, false)?) {
        let first = cards.partition_point(|card| card.key.stratum < stratum.name);
        let count = cards[first..].partition_point(|card| card.key.stratum == stratum.name);
        let cards = &mut cards[first..][..count];
        if points == stratum.hits {
            continue;
        }
        let by_weight = stratum.take_all && design.method == Some(Method::Pps);
        let size = |card: &NewCard| {
            if by_weight {
                (card.key.weight.unwrap_or(0.0) * 1e9).ceil() as u128
            } else {
                card.key.hits.into()
            }
        };
        let walk = Walk {
            length: cards.iter().map(size).sum(),
            points,
            start: Start::seeded(design.seed, &stratum.name),
        };
        let taken = walk.hits(cards.iter().map(size));
        cards.iter_mut().for_each(|card| card.key.hits = 0);
        taken.iter().for_each(|&position| cards[position].key.hits += 1);
        (stratum.hits, stratum.take_all) = (taken.len() as u64, false);
    }
    cards.retain(|card| card.key.hits > 0);
    design.sorted_by_rule = false;
    if design.method == Some(Method::Census) && u128::from(hits) < earlier {
        design.method = Some(Method::Equal);
    }
    Ok(())
}

/// Keeps the new study verifiable against the earlier population. A `subsample` replays as a list of ids.
fn carry_recipe(design: &mut Design, earlier: &Study, out: &Path, subsample: Option<&[NewCard]>) {
    let Some(recipe) = &mut design.recipe else { return };
    rerecord(recipe, earlier.folder(), out);
    if earlier.has_attached_text() {
        (recipe.sections, recipe.plan.show, recipe.plan.attach_later) = (Vec::new(), Vec::new(), true);
    }
    let Some(cards) = subsample else { return };
    let hits = cards.iter().flat_map(|card| std::iter::repeat_n(card.key.id.clone(), card.key.hits as usize));
    let whole = design.strata.iter().filter(|stratum| stratum.take_all);
    let quotas = whole.map(|stratum| (stratum.name.clone(), Quota::All)).collect();
    recipe.plan = Plan {
        method: design.method,
        size: None,
        quotas,
        order: Order::Usual,
        start: None,
        ..recipe.plan.clone()
    };
    (recipe.adopted, recipe.times) = (Some(hits.collect()), 1);
}
