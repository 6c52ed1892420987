//! Holds a study against its digests, and against its population drawn afresh.

use std::collections::BTreeMap;
use std::path::Path;

use super::draw::{Moved, Run, locate, replay};
use crate::population::Progress;
use crate::study::{Audit, Card, Irregularity, KeyEntry, NewCard, Recipe, Sample, Study};
use crate::text::{Error, Result, listed};

#[derive(Default)]
pub struct Verified {
    /// All that differs. Empty for a sound study.
    pub faults: Vec<Error>,
    /// What the study's history holds that is no fault of its files.
    pub notices: Vec<Irregularity>,
    /// How many cards were drawn again; `None` where the study holds no draw of its own.
    pub replayed: Option<usize>,
}

pub fn verify(folder: &Path, moved: &Moved, progress: Progress) -> Result<Verified> {
    let Audit { faults, notices } = Study::audit(folder)?;
    let mut verified = Verified { faults, notices, replayed: None };
    match check_draw(folder, moved, progress, &mut verified) {
        Err(error) if verified.faults.is_empty() => return Err(error),
        // A file that fails its digest also stops the replay, and is reported once.
        Err(error) if verified.faults.iter().all(|fault| fault.brief() != error.brief()) => {
            verified.faults.push(error)
        }
        _ => {}
    }
    Ok(verified)
}

fn check_draw(folder: &Path, moved: &Moved, progress: Progress, verified: &mut Verified) -> Result<()> {
    let study = Study::open(folder)?;
    if study.kit_for().is_some() {
        return Ok(());
    }
    let sample = study.sample()?;
    let Some(recipe) = &sample.design.recipe else { return Ok(()) };
    let (sources, changed) = locate(recipe, folder, moved)?;
    verified.faults.extend(changed);
    let run = replay(recipe, &sample.design, &sources, progress)?;
    verified.replayed = Some(run.cards.len());
    verified.faults.extend(design_differences(&sample, &run));
    let cards = study.cards_unchecked()?;
    let compared =
        Compared { sample: &sample, recipe, text: !study.has_attached_text() && !recipe.sections.is_empty() };
    verified.faults.extend(compared.card_differences(&cards, &run.cards));
    Ok(())
}

fn design_differences(sample: &Sample, run: &Run) -> impl Iterator<Item = Error> {
    let (ours, theirs) = (&sample.design, &run.design);
    let parts = [
        ("strata's sizes or hits", ours.strata == theirs.strata),
        ("groups' totals", ours.groups == theirs.groups),
        ("excluded rows", ours.excluded == theirs.excluded),
    ];
    let differing = parts.into_iter().filter(|(_, same)| !same);
    differing.map(|(part, _)| Error::new(format!("the {part} in the design are not those of the replay")))
}

struct Compared<'study> {
    sample: &'study Sample,
    recipe: &'study Recipe,
    /// Whether the cards' text came from the population.
    text: bool,
}

impl Compared<'_> {
    /// Names cards and the parts of them that differ, and never a hidden value.
    fn card_differences(&self, cards: &[Card], replayed: &[NewCard]) -> Vec<Error> {
        let mut replayed: BTreeMap<_, _> = replayed.iter().map(|card| (&card.key.id, card)).collect();
        let mut faults = Vec::new();
        for (entry, card) in self.sample.key.iter().zip(cards) {
            let parts = replayed.remove(&entry.id).map(|again| self.differing_parts(entry, card, again));
            faults.extend(match parts {
                None => Some(format!("the replay does not draw card {}", entry.card)),
                Some(parts) if parts.is_empty() => None,
                Some(parts) => Some(format!(
                    "card {} differs from the population's row in {}",
                    entry.card,
                    listed(parts, "and")
                )),
            });
        }
        faults.extend(
            replayed.keys().map(|id| format!("the replay draws the row `{id}`, which the study lacks")),
        );
        faults.into_iter().map(Error::new).collect()
    }

    fn differing_parts(&self, entry: &KeyEntry, card: &Card, again: &NewCard) -> Vec<String> {
        let drawn_rules = self.sample.design.rules.iter().filter(|rule| !rule.added_afterwards);
        let same_rules = drawn_rules
            .into_iter()
            .all(|rule| entry.rules.get(&rule.question) == again.key.rules.get(&rule.question));
        let was_attached = |name: &str| {
            self.sample
                .design
                .rules
                .iter()
                .any(|rule| rule.added_afterwards && rule.field.overlaps(&name.into()))
        };
        let same_fields = again
            .key
            .fields
            .iter()
            .all(|(name, value)| entry.fields.get(name) == Some(value) || was_attached(name));
        let checks = [
            ("its hits", entry.hits == again.key.hits),
            ("its weight", entry.weight == again.key.weight),
            ("its stratum", entry.stratum == again.key.stratum),
            ("its place in the walk", entry.position == again.key.position || self.recipe.adopted.is_some()),
            ("its rule", same_rules),
            ("its short fields", same_fields),
            ("its number of sections", !self.text || card.sections.len() == again.sections.len()),
        ];
        let sections =
            card.sections.iter().zip(&again.sections).filter(|(ours, theirs)| self.text && ours != theirs);
        let failed = checks.into_iter().filter(|(_, same)| !same).map(|(part, _)| part.to_owned());
        failed.chain(sections.map(|(_, section)| format!("the section `{}`", section.title))).collect()
    }
}
