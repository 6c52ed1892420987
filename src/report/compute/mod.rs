//! From a study's answers to the figures of each question.

mod agreement;
mod groups;
mod reading;
mod rule;
mod sensitivity;
mod shares;
mod table;

pub(super) use agreement::{Rater, among};
pub(super) use reading::{Reading, Tally, Targets};
pub(super) use table::{Readers, Table};

use super::figures::FEW_OPTIONS;
use super::request::{By, Plan, group_name};
use super::{Agreement, Breakdown, Margin, QuestionReport, Share, Target};
use crate::codebook::Kind;
use crate::stats::{
    Chance, Domain, Estimator, Known, Measure, Member, Score, Strata, Survey, cards_to_narrow,
};
use shares::{Among, Setting};

/// Margins to suggest, in percentage points.
const ROUND_MARGINS: [f64; 5] = [10.0, 5.0, 3.0, 2.0, 1.0];

pub(super) fn question(table: &Table, plan: &Plan, at: usize) -> QuestionReport {
    let targets = Targets::new(&table.study.codebook.questions[at]);
    let setting = Setting { table, plan, targets: &targets };
    let reading = Reading::new(table, at, Readers::Ruled, None);
    let ((agreement, rule), report) = rayon::join(
        || rayon::join(|| coders_agreement(&setting, at), || rule::rule(&setting, at, &reading)),
        || estimates(&setting, at, &reading),
    );
    QuestionReport { agreement, rule, ..report }
}

fn coders_agreement(setting: &Setting, question: usize) -> Option<Agreement> {
    let raters = Some(setting.table.raters(question)).filter(|raters| raters.len() > 1)?;
    among(setting.table.study.codebook.questions[question].kind, &setting.targets.options, &raters)
}

fn estimates(setting: &Setting, at: usize, reading: &Reading) -> QuestionReport {
    let (table, survey) = (setting.table, &reading.survey);
    let question = &table.study.codebook.questions[at];
    let (tally, among) = (Tally::new(setting.targets, &reading.inside), Among::all(reading));
    let totaller = setting.totaller(survey, &reading.coded, Strata::All, true);
    let mut overall = setting.breakdown(survey, &tally, among, &totaller);

    let uncoded = table.cards() - reading.coded.len();
    let empty_strata = survey.empty_strata().filter(|_| table.sample.strata.len() > 1);
    let empty_strata: Vec<String> =
        empty_strata.map(|at| group_name(&table.study.design.strata[at].name)).collect();
    if (uncoded > 0 || !empty_strata.is_empty()) && !setting.is_mean() {
        setting.add_bounds(reading, &tally, &mut overall);
    }
    let outside = Tally::new(setting.targets, &reading.outside);
    let out_of_scope =
        setting.targets.options.iter().enumerate().filter(|(at, _)| setting.targets.is_out_of_scope(*at));
    let (applies, per_answered) = (!reading.is_whole).then(|| applying(setting, at, reading)).unzip();

    let lead = lead(question.kind, &overall);
    let by =
        setting.plan.by.iter().filter(|by| lead.is_some() && !matches!(by, By::Question(by) if *by == at));
    let mut report = QuestionReport {
        prompt: question.prompt.clone(),
        kind: question.kind,
        when: question.condition_text(),
        options: setting.targets.options.clone(),
        uncoded,
        rulings: table.study.rulings.keys().filter(|(_, ruled)| ruled.index() == at).count(),
        agreement: None,
        rule: None,
        out_of_scope: out_of_scope
            .map(|(at, name)| (name.clone(), setting.share_of_all(reading, &outside.scores[at])))
            .collect(),
        applies,
        left_out: table
            .coders
            .iter()
            .zip(&table.left_out[at])
            .filter(|(_, out)| **out)
            .map(|(coder, _)| coder.name.to_string())
            .collect(),
        estimator: lead.as_ref().and_then(|_| setting.workings(survey, &tally, among)),
        empty_strata,
        by: by.map(|by| (by.name(table).to_owned(), groups::by(setting, reading, by))).collect(),
        sensitivity: if lead.is_some() {
            sensitivity::variants(setting, at, reading, &tally)
        } else {
            Vec::new()
        },
        margin: lead.as_ref().and_then(|lead| margin(setting, reading, &overall, lead)),
        lead,
        overall,
    };
    if let Some(factor) = per_answered.filter(|factor| *factor != 1.0) {
        let groups = report.by.values_mut().flat_map(|groups| groups.values_mut());
        for (_, share) in groups.chain([&mut report.overall]).flat_map(Breakdown::entries_mut) {
            share.total = share.total.map(|total| total.map(|total| total.scaled(factor, 0.0)));
        }
    }
    report
}

/// The share of all rows to which the question applies, and that over the share on which it was
/// answered. A card is dropped for want of an answer only where the question applies, so totals from
/// the answered cards fall short by that factor.
fn applying(setting: &Setting, question: usize, answered: &Reading) -> (Share, f64) {
    let share = |reading: &Reading| {
        let cards = reading.inside.chunk_by(|a, b| a.card == b.card);
        let scores: Vec<Score> =
            cards.map(|votes| Score { member: reading::member(votes), value: 1.0 }).collect();
        setting.share_of_all(reading, &scores)
    };
    let (all, answered) = (share(&Reading::of_applying(setting.table, question)), share(answered));
    let rows = |share: &Share| share.count?.value().filter(|rows| *rows > 0.0);
    let factor = rows(&all).zip(rows(&answered)).map_or(1.0, |(all, answered)| all / answered);
    (all, factor)
}

/// A flag leads with being set. Otherwise the largest option leads, the earlier of equals, or among
/// few options the largest family.
fn lead(kind: Kind, overall: &Breakdown) -> Option<Target> {
    let size = |share: &Share| share.main().value().or(share.sample.value()).unwrap_or_default();
    let can_lead = |(target, _): &(Target, _)| {
        !matches!(target, Target::Family(_)) || overall.shares.len() <= FEW_OPTIONS
    };
    let largest = overall.entries().filter(can_lead).reduce(|best, next| {
        if kind != Kind::Flag && size(next.1) > size(best.1) + 1e-12 { next } else { best }
    });
    largest.map(|(target, _)| target)
}

fn margin(setting: &Setting, reading: &Reading, overall: &Breakdown, lead: &Target) -> Option<Margin> {
    let share = overall.get(lead)?.main();
    let limits = share.interval().filter(|_| *lead != Target::Mean)?;
    let now = Some(50.0 * (limits.high - limits.low)).filter(|now| *now > 0.0)?;
    let points =
        setting.plan.margin.or_else(|| ROUND_MARGINS.into_iter().find(|points| *points < 0.9 * now))?;
    let sample = &setting.table.sample;
    let rows = sample.strata.iter().map(|totals| Some(totals.as_ref()?.rows)).sum::<Option<u64>>();
    let hits = reading.coded.iter().map(|member| sample.cards[member.card].hits).sum();
    let finite = rows.filter(|_| sample.chance == Chance::Equal);
    let cards = cards_to_narrow(hits, share.value()?, now / 100.0, points / 100.0, finite)?;
    Some(Margin {
        points,
        cards: cards.min(rows.unwrap_or(u64::MAX)),
        was_asked_for: setting.plan.margin.is_some(),
    })
}

/// Each card's part in the main estimate, in the order of the key.
pub(super) fn leverage(table: &Table) -> Vec<f64> {
    let survey = Survey::new(&table.sample, |_| true);
    let members: Vec<Member> = (0..table.cards()).map(|card| Member { card, within: 1.0 }).collect();
    let domain = Domain { members: &members, strata: Strata::Coded, known: Known::Everything };
    let estimator = Estimator::new(&survey, table.own_weight().unwrap_or(Measure::Rows), domain);
    let parts = estimator
        .ok()
        .map(|estimator| estimator.leverage(&members))
        .filter(|parts| parts.iter().any(|part| *part > 0.0));
    let parts = parts.unwrap_or_else(|| table.sample.cards.iter().map(|card| card.hits as f64).collect());
    let whole: f64 = parts.iter().sum();
    let mut in_key_order = vec![0.0; table.cards()];
    table.places.iter().zip(parts).for_each(|(&place, part)| in_key_order[place] = part / whole);
    in_key_order
}
