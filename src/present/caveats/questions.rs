//! Caveats about the figures of particular questions.

use indexmap::{IndexMap, IndexSet};

use super::kinds::{Caveat, CaveatKind, FEW_CARDS, Found};
use crate::analysis::{
    About, Alternative, Breakdown, Coefficient, IntervalMethod, QuestionReport, Report, Share, Target,
};
use crate::codebook::Kind;
use crate::model::BAND_RATIO;
use crate::present::wording::{Notation, agreeing, amount, doubt_text};
use crate::stats::{Estimate, Figure};
use crate::text::{counted, percent, some_of, thousands};

/// Groups whose intervals do not meet and whose shares are this far apart should not be pooled.
const FAR_APART: f64 = 0.3;

/// What is true of several questions is said once.
pub(super) fn find(report: &Report) -> Vec<Caveat> {
    let about = &report.study;
    let mut found: IndexMap<(CaveatKind, String), Vec<String>> = IndexMap::new();
    for (id, question) in &report.questions {
        let Some(lead) = &question.lead else { continue };
        let lead = (lead, question.subject(id, lead));
        // Groups made from answers differ by their nature, and an unused option is a rare one.
        let by_fields = question.by.iter().filter(|(field, _)| !report.questions.contains_key(*field));
        let groups = by_fields.flat_map(|(field, groups)| grouping(field, groups, lead)).collect();
        for caveat in [
            gaps(about, question, lead),
            weights(about, question),
            withheld(about, question),
            hindsight(question, lead),
            raters(about, question),
            groups,
        ]
        .concat()
        {
            found.entry(caveat).or_default().push(id.clone());
        }
    }
    let caveat = |((kind, text), questions): ((CaveatKind, String), Vec<String>)| {
        let text = if questions.len() < report.questions.len() {
            format!("{}: {text}", questions.join(", "))
        } else {
            text
        };
        Caveat { kind, questions, text }
    };
    found.into_iter().map(caveat).chain(rare_options(report)).collect()
}

/// A question's lead, and what a sentence calls it.
type Lead<'a> = (&'a Target, &'a str);

fn rare_options(report: &Report) -> Option<Caveat> {
    let rare = |(id, question): (&String, &QuestionReport)| {
        question.estimator.as_ref().filter(|workings| workings.method != IntervalMethod::Census)?;
        let rare = question.overall.shares.iter().filter(|(_, share)| share.cards < FEW_CARDS as f64);
        let names = some_of(rare.map(|(option, _)| option));
        let text =
            if question.kind == Kind::Flag { format!("{id}={names}") } else { format!("{names} ({id})") };
        (!names.is_empty()).then(|| (id.clone(), text))
    };
    let (questions, texts): (Vec<String>, Vec<String>) = report.questions.iter().filter_map(rare).unzip();
    let text = format!(
        "Fewer than {FEW_CARDS} cards each: {}. Quote these with their intervals; a value that no card has may still occur.",
        texts.join("; ")
    );
    (!questions.is_empty()).then_some(Caveat { kind: CaveatKind::RareOption, questions, text })
}

/// Cards and strata with no verdict.
fn gaps(about: &About, question: &QuestionReport, (lead, subject): Lead) -> Found {
    let bounds = question.overall.get(lead).and_then(|share| share.bounds).map(|bounds| {
        let (low, high) = (percent(bounds.low), percent(bounds.high));
        format!(
            " Scoring what is uncoded all 0 or all 1 puts {} at {low} or {high} of {}.",
            subject,
            question.among(&about.main_base())
        )
    });
    let bounds = bounds.unwrap_or_default();
    match (&question.empty_strata[..], question.uncoded) {
        ([], 0) => Found::new(),
        ([], count) => {
            let (cards, have) =
                (counted(count, "card"), agreeing(count, "has no answer and is", "have no answer and are"));
            vec![(CaveatKind::Uncoded, format!("{cards} {have} left out.{bounds}"))]
        }
        (strata, _) => {
            let (names, stratum) = (some_of(strata), agreeing(strata.len(), "stratum", "strata"));
            vec![(
                CaveatKind::EmptyStratum,
                format!(
                    "No card of the {stratum} {names} is coded, so there is no overall estimate.{bounds}"
                ),
            )]
        }
    }
}

fn weights(about: &About, question: &QuestionReport) -> Found {
    let mut found = Found::new();
    let Some(workings) =
        question.estimator.as_ref().filter(|workings| workings.method != IntervalMethod::Census)
    else {
        return found;
    };
    let base = about.main_base();
    if let Some(heavy) = about.heavy_rows.filter(|_| about.weight == about.draw_weight) {
        let text = format!(
            "Rows over {BAND_RATIO} times the mean weight hold {} of {base}, and the sample has {} of them. \
             For shares of a weight, draw with `--design pps`.",
            percent(heavy.of_weight),
            thousands(heavy.cards),
        );
        found.push((CaveatKind::HeavyRows, text));
    } else if workings.effective_cards < question.overall.cards / 4.0 {
        let worth = amount(workings.effective_cards.round());
        found.push((
            CaveatKind::UnevenWeights,
            format!("For shares of {base}, the cards weigh so unevenly that they are worth about {worth}."),
        ));
    }
    found
}

/// The figures that have no interval, with the reason and the remedy.
fn withheld(about: &About, question: &QuestionReport) -> Found {
    let groups = question.by.values().flat_map(|groups| groups.values());
    let breakdowns =
        [(&question.overall, "")].into_iter().chain(groups.map(|group| (group, " in some groups")));
    let mut doubts = IndexMap::<_, IndexSet<String>>::new();
    for (breakdown, place) in breakdowns {
        for (_, Share { weighted, count, .. }) in breakdown.entries() {
            for (figure, base) in [(weighted, about.main_base()), (count, about.base(None))] {
                let Some(doubt) = figure.and_then(Figure::doubt) else { continue };
                let bases = doubts.entry(doubt).or_default();
                if !bases.contains(&base) {
                    bases.insert(base + place);
                }
            }
        }
    }
    let figures = if question.kind == Kind::Number { "Means over" } else { "Shares of" };
    let text =
        |(doubt, bases)| format!("{figures} {} have no interval: {}.", some_of(bases), doubt_text(doubt));
    doubts.into_iter().map(|found| (CaveatKind::NoInterval, text(found))).collect()
}

/// Choices that were made with the results open, and what they did to the lead.
fn hindsight(question: &QuestionReport, (lead, subject): Lead) -> Found {
    let under = |alternative: Alternative| {
        let variant = question.sensitivity.iter().find(|variant| variant.alternative == alternative)?;
        Some(Notation::of(lead).text(variant.breakdown.get(lead)?.main()))
    };
    let mut found = Found::new();
    if let Some(before) = under(Alternative::BeforeExtension) {
        let text = format!(
            "The study was extended when its results could be seen, which the intervals do not allow for. \
             On the cards from before that, {subject} is {before}."
        );
        found.push((CaveatKind::InformedExtension, text));
    }
    let overturning = question.rule.as_ref().and_then(|rule| rule.overturning.as_ref());
    if let Some((overturning, without)) = overturning.zip(under(Alternative::WithoutOverturning)) {
        let accuracy = overturning.precision.get(lead.name()).zip(overturning.recall.get(lead.name())).map(
            |(precision, recall)| {
                let [precision, recall] =
                    [precision, recall].map(|accuracy| Notation::Percent.brief(accuracy.figure));
                format!(", and the rule's precision and recall for it are {precision} and {recall}")
            },
        );
        let text = format!(
            "Rulings overturned {}, all where the rule differs, and {} of them its way. Mistakes that the coders \
             share with the rule were not looked for. Without those rulings, {subject} is {without}{}.",
            counted(overturning.cards, "agreed answer"),
            thousands(overturning.ruled_as_rule),
            accuracy.unwrap_or_default(),
        );
        found.push((CaveatKind::RuleLedRulings, text));
    }
    found
}

fn raters(about: &About, question: &QuestionReport) -> Found {
    let mut found = Found::new();
    if about.unequal_parts && (question.agreement.is_some() || question.rule.is_some()) {
        let text = "The cards stand for unequal parts of the population. Quote the agreement and kappa that are \
                    weighted by the design; those \"on these cards\" describe the sample alone.";
        found.push((CaveatKind::UnequalParts, text.into()));
    }
    if let Some(rule) = question.rule.as_ref().filter(|rule| rule.added_afterwards) {
        let text = format!(
            "The rule `{}` was added afterwards, and may have been tuned to these cards.",
            rule.field
        );
        found.push((CaveatKind::RuleAddedAfterwards, text));
    }
    if !question.left_out.is_empty() {
        let text = format!(
            "The answers of {} are left out: an amendment took some back by option, they were not given again, and the rest would lean away from those options.",
            some_of(&question.left_out)
        );
        found.push((CaveatKind::OwedAnswers, text));
    }
    let Some(agreement) = &question.agreement else { return found };
    let has_answered = |coder: &String| agreement.rates[coder].cards > 0;
    let apart = agreement.pairs.iter().filter(|pair| pair.cards == 0 && pair.raters.iter().all(has_answered));
    let apart: Vec<String> = apart.map(|pair| pair.raters.join(" with ")).collect();
    if !apart.is_empty() {
        let text = format!(
            "Some coders have no card in common ({}). Coder and cards are confounded: a difference between them could be either.",
            some_of(apart)
        );
        found.push((CaveatKind::DisjointCoders, text));
    }
    let leading = agreement.overall.leading(about);
    let (name, quoted) = leading.headline();
    let ac1 = leading.get(Coefficient::Ac1).and_then(Figure::value);
    if let (Some(quoted), Some(ac1), Some(raw)) = (quoted.value(), ac1, leading.raw().value())
        && raw >= 0.8
        && ac1 - quoted > 0.3
    {
        let [quoted, ac1] = [quoted, ac1].map(|value| Notation::Coefficient.value(value));
        let text = format!(
            "Agreement is {} but {} is {quoted}, because one option takes most answers and chance agreement is then high. \
             AC1 ({ac1}) is not so affected; specific agreement shows how the rarer options fare.",
            percent(raw),
            name.name(),
        );
        found.push((CaveatKind::LowKappa, text));
    }
    found
}

fn grouping(field: &str, groups: &IndexMap<String, Breakdown>, (lead, subject): Lead) -> Found {
    let mut found = Found::new();
    let empty: Vec<&String> =
        groups.iter().filter(|(_, group)| group.cards == 0.0).map(|(name, _)| name).collect();
    if !empty.is_empty() {
        let (names, have) = (some_of(&empty), agreeing(empty.len(), "has", "have"));
        found.push((
            CaveatKind::EmptyGroup,
            format!("By {field}, {names} {have} no cards: unknown, and not 0%."),
        ));
    }
    let estimates = groups
        .iter()
        .filter(|(_, group)| group.cards >= FEW_CARDS as f64)
        .filter_map(|(name, group)| Some((name, group.get(lead)?.main().estimate().ok()?)));
    let estimates: Vec<(&String, Estimate)> =
        estimates.filter(|(_, share)| share.interval.is_some()).collect();
    let lowest = estimates.iter().min_by(|a, b| a.1.limits().high.total_cmp(&b.1.limits().high));
    let highest = estimates.iter().max_by(|a, b| a.1.limits().low.total_cmp(&b.1.limits().low));
    if let (Some((low_name, low)), Some((high_name, high))) = (lowest, highest)
        && low.limits().high < high.limits().low
        && (*lead == Target::Mean || high.value - low.value >= FAR_APART)
    {
        let [low, high] = [low, high].map(|share| Notation::of(lead).value(share.value));
        let text = format!(
            "By {field}, {} is {low} in {low_name} and {high} in {high_name}. A pooled figure hides that, and moves with the mix.",
            subject
        );
        found.push((CaveatKind::GroupsDiffer, text));
    }
    found
}
