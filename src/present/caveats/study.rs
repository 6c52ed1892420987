//! Caveats about the whole study.

use super::kinds::{CaveatKind, FEW_CARDS, Found};
use crate::analysis::About;
use crate::present::wording::agreeing;
use crate::study::{Irregularity, Method, Order, Route};
use crate::text::{counted, percent, some_of, thousands};

pub(super) fn find(about: &About) -> Found {
    [blindness(about), coverage(about), changes(about), coders(about)].concat()
}

fn blindness(about: &About) -> Found {
    let mut found = Found::new();
    if !about.peeks.is_empty() {
        let commands = some_of(about.peeks.iter().map(|command| format!("{command} --peek")));
        let text = format!(
            "Answers were seen before every seat was sealed ({commands}), so later ones may not be blind."
        );
        found.push((CaveatKind::Peek, text));
    }
    let open = about.coders.iter().filter(|coder| !coder.sealed && !coder.absent);
    let open: Vec<String> =
        open.map(|coder| format!("{} ({} of {})", coder.name, coder.answered, coder.assigned)).collect();
    if !open.is_empty() {
        let text = format!(
            "These figures are not final: {} {} not sealed.",
            some_of(&open),
            agreeing(open.len(), "has", "have")
        );
        found.push((CaveatKind::Unsealed, text));
    }
    if about.sample_exported_early {
        let text = "The cards' ids and weights were exported before every seat was sealed.";
        found.push((CaveatKind::SampleExported, text.into()));
    }
    if let count @ 1.. = about.answers_after_seals {
        let (answers, were) = (counted(count, "answer"), agreeing(count, "was", "were"));
        let text = format!(
            "{answers} {were} given after every seat had once sealed, when the results could be seen."
        );
        found.push((CaveatKind::AnswersAfterSeals, text));
    }
    let imported = about.coders.iter().filter(|coder| coder.routes.contains(&Route::Import));
    let imported: Vec<&str> = imported.map(|coder| coder.name.as_str()).collect();
    if !imported.is_empty() {
        let text = format!(
            "The answers of {} were imported, so their blindness was not observed.",
            some_of(imported)
        );
        found.push((CaveatKind::BlindnessNotObserved, text));
    }
    found
}

fn coverage(about: &About) -> Found {
    let mut found = Found::new();
    if about.design.is_none() {
        let text = "No design was stated, so the figures describe these cards only and make no claim about a population.";
        found.push((CaveatKind::NoDesign, text.into()));
    }
    if let Some(excluded) = &about.excluded {
        let of_weight = excluded.of_weight.zip(about.draw_weight.as_ref());
        let of_weight = of_weight.map(|(part, weight)| format!("{} of total {weight}", percent(part)));
        let parts =
            excluded.of_rows.map(|part| format!("{} of rows", percent(part))).into_iter().chain(of_weight);
        let text = format!(
            "The figures cover the remaining rows only: {} ({}) {} excluded before the draw. \
             `blindcode compare` sets this study against another on the rows that both could draw.",
            counted(excluded.rows, "row"),
            some_of(parts),
            agreeing(excluded.rows, "was", "were"),
        );
        found.push((CaveatKind::Excluded, text));
    }
    if about.unreachable_rows > 0 {
        let rows = counted(about.unreachable_rows, "row");
        let text = format!(
            "{rows} of weight 0 had no chance in proportion to weight; shares and numbers of rows cover the rest."
        );
        found.push((CaveatKind::WeightlessRows, text));
    }
    if about.design != Some(Method::Census)
        && about.walk.as_ref().is_some_and(|walk| walk.order != Order::Usual)
    {
        let text = "The rows were not shuffled. The intervals hold unless the rows repeat in step with the draw's interval.";
        found.push((CaveatKind::StatedOrder, text.into()));
    }
    let thin = about
        .strata
        .iter()
        .filter(|stratum| (1..FEW_CARDS).contains(&stratum.cards) && stratum.rows != Some(stratum.cards));
    let thin: Vec<String> = thin.map(|stratum| format!("{} ({})", stratum.name, stratum.cards)).collect();
    if !thin.is_empty() && about.design.is_some() {
        let text = format!(
            "Fewer than {FEW_CARDS} cards stand for {} {}.",
            agreeing(thin.len(), "the stratum", "each of the strata"),
            some_of(&thin)
        );
        found.push((CaveatKind::ThinStratum, text));
    }
    found
}

fn changes(about: &About) -> Found {
    let mut found = Found::new();
    for extension in &about.extensions {
        let when = if extension.after_seals { ", after its results could be seen" } else { "" };
        let cards = counted(extension.new_cards, "new card");
        found.push((
            CaveatKind::Extended,
            format!("The study was extended to {} times its hits, with {cards}{when}.", extension.times),
        ));
    }
    if !about.codebook_versions.is_empty() {
        let versions = about.codebook_versions.iter().map(|version| {
            let reason = version.reason.as_ref().map(|reason| format!(" (\"{reason}\")")).unwrap_or_default();
            let answers =
                version.answers.iter().map(|(coder, count)| format!("{} by {coder}", thousands(count)));
            let answers = if version.answers.is_empty() { "none".into() } else { some_of(answers) };
            format!(" Answers under version {}{reason}: {answers}.", version.version)
        });
        found.push((
            CaveatKind::Amended,
            format!("The codebook was amended.{}", versions.collect::<String>()),
        ));
    }
    if let count @ 1.. = about.void_rulings {
        let text = format!("A later change voided {}.", counted(count, "ruling"));
        found.push((CaveatKind::VoidRulings, text));
    }
    // A torn write was never acknowledged, so no answer is the worse for it.
    let lasting = about.irregularities.iter().filter(|found| !matches!(found, Irregularity::TornWrite(_)));
    found.extend(
        lasting.map(|found| (CaveatKind::Irregularity, format!("In this study's history, {found}."))),
    );
    found
}

fn coders(about: &About) -> Found {
    let mut found = Found::new();
    let models = about.coders.iter().filter(|coder| coder.by_model > 0).map(|coder| {
        let part =
            (coder.by_model < coder.begun).then(|| format!("{} of {} answers", coder.by_model, coder.begun));
        let details: Vec<String> = coder.models.iter().cloned().chain(part).collect();
        if details.is_empty() {
            coder.name.clone()
        } else {
            format!("{} ({})", coder.name, details.join(", "))
        }
    });
    let models: Vec<String> = models.collect();
    if !models.is_empty() {
        found.push((
            CaveatKind::ModelLabelled,
            format!("The answers of {} are model-labelled.", some_of(models)),
        ));
    }
    for coder in &about.coders {
        let done = format!("{} of {} answered", thousands(coder.answered), counted(coder.assigned, "card"));
        if coder.absent {
            found.push((
                CaveatKind::AbsentCoder,
                format!("{} was absent, and the seat was closed with {done}.", coder.name),
            ));
        } else if coder.sealed && coder.answered < coder.assigned {
            found.push((CaveatKind::Incomplete, format!("{} sealed with {done}.", coder.name)));
        }
    }
    if about.active_coders().count() == 1 {
        found.push((CaveatKind::OneCoder, "There is one coder, so agreement was not measured.".into()));
    }
    found
}
