//! The study in a line, and in a paragraph for a paper. Both say only what the study recorded.

use indexmap::IndexSet;

use crate::analysis::{About, IntervalMethod, Report, WalkFacts};
use crate::codebook::Kind;
use crate::present::caveats::Caveat;
use crate::present::wording::{agreeing, amount};
use crate::study::{Method, Order, Route};
use crate::text::{counted, listed, some_of, thousands};

/// So many hex digits of a digest tell any two files apart.
const DIGEST_SHOWN: usize = 16;

pub(in crate::present) fn study_line(about: &About) -> String {
    let coders: Vec<&str> = about.active_coders().map(|coder| coder.name.as_str()).collect();
    let coded =
        if coders.is_empty() { "No card is coded".into() } else { format!("Coded by {}", some_of(coders)) };
    let by_model = about.active_coders().filter(|coder| coder.by_model > 0).count();
    let labelled = match by_model {
        0 => "",
        _ if about.active_coders().all(|coder| coder.by_model == coder.begun) => " (model-labelled)",
        _ => " (partly model-labelled)",
    };
    let rulings = (about.rulings > 0).then(|| format!(", with {}", counted(about.rulings, "ruling")));
    let calibrated = about.calibrated_on.as_ref().map(|field| format!(" Calibrated on `{field}`."));
    format!(
        "{}. {coded}{labelled}{}.{}",
        draw(about),
        rulings.unwrap_or_default(),
        calibrated.unwrap_or_default()
    )
}

/// "160 cards of 32,525 rows where ..., drawn in proportion to `units`".
fn draw(about: &About) -> String {
    let mut text = counted(about.cards, "card");
    if about.hits > about.cards as u64 {
        text += &format!(" ({})", counted(about.hits, "hit"));
    }
    match about.rows {
        Some(rows) => {
            text += &format!(
                " from {}",
                counted(rows, if about.excluded.is_some() { "remaining row" } else { "row" })
            )
        }
        None if !about.filters.is_empty() => text += " from the rows",
        None => {}
    }
    if !about.filters.is_empty() {
        text +=
            &format!(" where {}", listed(about.filters.iter().map(|filter| format!("`{filter}`")), "and"));
    }
    let drawn = match (&about.walk, about.adopted) {
        (Some(_), _) => "drawn",
        (None, true) => "taken from an earlier draw",
        (None, false) => "drawn elsewhere",
    };
    match (about.design, &about.draw_weight) {
        (None, _) => return text + ", with no stated design",
        (Some(Method::Census), _) => return text + ", a census",
        (Some(Method::Pps), Some(weight)) => {
            text += &format!(", {drawn} with chances in proportion to `{weight}`")
        }
        (Some(_), _) => text += &format!(", {drawn} with equal chances"),
    }
    if let Some(field) = &about.strata_field {
        text += &format!(
            " within {} {} of `{field}`",
            about.strata.len(),
            agreeing(about.strata.len(), "stratum", "strata")
        );
    }
    text
}

pub(super) fn route_name(route: Route) -> &'static str {
    match route {
        Route::Screen => "screen",
        Route::File => "file",
        Route::Command => "command",
        Route::Import => "import",
    }
}

pub(super) fn paragraph(report: &Report, caveats: &[Caveat]) -> String {
    let about = &report.study;
    let history = caveats.iter().filter(|caveat| caveat.kind.is_history()).map(|caveat| caveat.text.clone());
    let sentences = [
        sampling(about),
        coding(about),
        history.collect(),
        estimates(report),
        agreement(report),
        vec![provenance(about)],
    ];
    sentences.concat().join(" ")
}

fn provenance(about: &About) -> String {
    let start = |digest: &str| digest.chars().take(DIGEST_SHOWN).collect::<String>();
    let population =
        about.population_digest.as_ref().map(|digest| format!(", and the population's {}", start(digest)));
    format!(
        "The codebook's BLAKE3 digest begins {}{}. The figures were computed with blindcode {}, by version {} of its methods.",
        start(&about.codebook_digest),
        population.unwrap_or_default(),
        env!("CARGO_PKG_VERSION"),
        about.methods,
    )
}

/// "start 1/3", or each stratum's.
fn starts(about: &About, walk: &WalkFacts) -> String {
    match &walk.starts[..] {
        [first, rest @ ..] if rest.iter().all(|start| start == first) => format!("start {first}"),
        starts => {
            let each = starts
                .iter()
                .zip(&about.strata)
                .map(|(start, stratum)| format!("{start} in {}", stratum.name));
            format!("starts {}", some_of(each))
        }
    }
}

fn sampling(about: &About) -> Vec<String> {
    let mut sentences = vec![format!("The sample is {}.", draw(about))];
    if let Some(walk) = about.walk.as_ref().filter(|_| about.design != Some(Method::Census)) {
        let order = match &walk.order {
            Order::Usual if walk.sorted_by_rule => "sorted by a rule's class and shuffled within it".into(),
            Order::Usual => "shuffled".into(),
            Order::File => "in the order of the file".into(),
            Order::By(fields) => {
                format!("in order of {}", listed(fields.iter().map(|field| format!("`{field}`")), "and"))
            }
        };
        sentences.push(format!(
            "The draw was systematic, with the rows {order} (seed {}; {}).",
            walk.seed,
            starts(about, walk)
        ));
    }
    if about.strata.len() > 1 && about.design != Some(Method::Census) {
        let each = about.strata.iter().map(|stratum| {
            let rows = stratum.rows.map(|rows| format!(" of {}", thousands(rows)));
            format!("{}{} in {}", thousands(stratum.cards), rows.unwrap_or_default(), stratum.name)
        });
        sentences.push(format!("The cards are {}.", some_of(each)));
    }
    if let Some(excluded) = &about.excluded {
        sentences.push(format!(
            "The estimates do not cover the {} excluded before the draw.",
            counted(excluded.rows, "row")
        ));
    }
    sentences
}

fn coding(about: &About) -> Vec<String> {
    let count = about.active_coders().count();
    let who =
        format!("{} ({})", counted(count, "coder"), some_of(about.active_coders().map(|coder| &coder.name)));
    let mut sentences = vec![match about.overlap.filter(|_| count > 1) {
        _ if count == 0 => "No card was coded.".into(),
        Some(overlap) => format!(
            "{who} shared {}% of the cards, and the rest were dealt among them at random.",
            amount(overlap)
        ),
        None if about.active_coders().all(|coder| coder.answered == about.cards) => {
            format!("{who} coded every card.")
        }
        None => format!("{who} coded the cards."),
    }];
    if count > 0 && about.active_coders().all(|coder| !coder.routes.contains(&Route::Import)) {
        let others = if count > 1 { " or another coder's answer" } else { "" };
        sentences.push(format!(
            "Cards were shown in shuffled order under neutral labels, without any rule's class{others}."
        ));
    }
    if about.rulings > 0 {
        let (reviewers, rulings) = (some_of(&about.reviewers), counted(about.rulings, "ruling"));
        sentences.push(format!("The shares, but not the agreement, use {rulings} by {reviewers}."));
    }
    sentences
}

fn estimates(report: &Report) -> Vec<String> {
    let about = &report.study;
    let workings = || report.questions.values().filter_map(|question| question.estimator.as_ref());
    let mut sentences = Vec::new();
    let mut say = |applies: bool, sentence: &str| sentences.extend(applies.then(|| sentence.to_owned()));
    say(
        about.active_coders().count() > 1,
        "Where coders differ, each answer counts for an equal part of its card.",
    );
    let has_error = workings().any(|workings| workings.method == IntervalMethod::Score);
    if !has_error {
        return sentences;
    }
    say(true, "Shares are ratio estimates that weight each card by the inverse of its chance.");
    let certain = workings().map(|workings| workings.certain_cards).max().unwrap_or(0);
    let counts_once =
        agreeing(certain, "was certain to be drawn, and counts", "were certain to be drawn, and count");
    say(certain > 0, &format!("{} {counts_once} once, with no sampling error.", counted(certain, "row")));
    say(
        certain == 0 && about.hits > about.cards as u64,
        "A row that was hit more than once was coded once and counts once for each hit.",
    );
    let fields: IndexSet<String> = workings()
        .filter_map(|workings| Some(format!("`{}`", workings.post_stratified_on.as_ref()?)))
        .collect();
    say(
        !fields.is_empty(),
        &format!("The weights are post-stratified to the population's totals for {}.", some_of(&fields)),
    );
    let correction = if about.rows.is_some() { ", with the finite-population correction" } else { "" };
    say(
        true,
        &format!(
            "The 95% intervals invert a score test, which for a simple random sample is Wilson's{correction}. They allow \
             for skewness, and for large rows that the draw could have missed."
        ),
    );
    say(
        report.questions.values().any(|question| question.kind == Kind::Number),
        "A mean's interval assumes that missed numbers lie at most about twice as far out as the farthest coded one.",
    );
    say(
        about.weight != about.draw_weight,
        "For a weight whose total is unknown, they assume that no missed row is far heavier than the cards.",
    );
    say(
        report.questions.values().any(|question| question.uncoded > 0),
        "Uncoded cards are assumed to be missing at random within their stratum and class.",
    );
    let order = match about.walk {
        Some(_) => "treat the systematic draw as random within strata and classes",
        None => "take the stated design on trust",
    };
    say(
        true,
        &format!(
            "The intervals {order}. They cover sampling error, and not error that the coders or the codebook share."
        ),
    );
    sentences
}

fn agreement(report: &Report) -> Vec<String> {
    if report.questions.values().all(|question| question.agreement.is_none() && question.rule.is_none()) {
        return Vec::new();
    }
    let weights = match report.study.unequal_parts {
        true => {
            "Agreement is weighted as the shares are, or where it is marked \"on these cards\", counts each card once."
        }
        false => "Agreement counts each card once.",
    };
    let names = "Kappa is Cohen's, alpha is Krippendorff's and AC1 is Gwet's, on the cards with two or more answers. \
                 Their 95% intervals invert a score test on the linearised coefficient.";
    vec![weights.to_owned(), names.to_owned()]
}
