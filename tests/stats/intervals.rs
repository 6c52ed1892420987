//! The score test against the published intervals that are special cases of it.

use blindcode::model::{CardIndex, Chances, CodedSample, Measure, Weighting, Weights};
use blindcode::stats::*;

use crate::{assert_limits, assert_near, design_of, once, scored, share, share_of};

fn unlimited(cards: usize) -> Weights {
    WeightedSample::unweighted((0..cards).map(|card| (card.into(), 1.0)))
}

fn first(found: usize, cards: usize) -> Vec<Score<CardIndex>> {
    scored((0..cards).map(|card| Some(f64::from(card < found))))
}

fn plain(found: usize, cards: usize) -> Figure {
    share(&unlimited(cards), &first(found, cards))
}

fn wilson(share: f64, cards: f64) -> [f64; 2] {
    let reach = Z * (cards * share * (1.0 - share) + Z * Z / 4.0).sqrt();
    [-reach, reach].map(|reach| (cards * share + Z * Z / 2.0 + reach) / (cards + Z * Z))
}

#[test]
fn a_plain_sample_gives_wilsons_limits() {
    // Newcombe (1998), table I, method 3.
    assert_limits(plain(81, 263), [0.2553, 0.3662], 5e-5);
    assert_limits(plain(15, 148), [0.0624, 0.1605], 5e-5);
    assert_limits(plain(0, 20), [0.0, 0.1611], 5e-5);
    for cards in [10, 30, 160, 2000] {
        for found in (5..=cards - 5).step_by(1 + cards / 40).chain([0, cards]) {
            assert_limits(plain(found, cards), wilson(found as f64 / cards as f64, cards as f64), 1e-8);
        }
    }
}

#[test]
fn a_finite_population_gives_wilsons_limits_on_more_cards() {
    let design = design_of(Chances::Equal, &[(0, 1.0); 400], &once(0..100));
    let values: Vec<f64> = (0..100).map(|card| f64::from(card < 30)).collect();
    assert_limits(share_of(&design, Measure::Rows, &values), wilson(0.3, 100.0 / 0.75), 1e-8);
}

#[test]
fn a_share_among_some_cards_is_wilsons_on_those_cards() {
    assert_limits(share(&unlimited(200), &first(12, 40)), wilson(0.3, 40.0), 1e-8);
}

#[test]
fn every_true_share_is_covered_at_least_92_times_in_100() {
    // Wilson's own limits fall to 84% where a fifth of a card is expected.
    for cards in [30, 100] {
        let limits: Vec<Interval> =
            (0..=cards).map(|found| plain(found, cards).interval().unwrap()).collect();
        for truth in (1..500).map(|step| f64::from(step) / 1000.0) {
            let next = |chance: &mut f64, found: usize| {
                let here = *chance;
                *chance *= truth / (1.0 - truth) * (cards - found) as f64 / (found + 1) as f64;
                Some(here)
            };
            let chances = (0..=cards).scan((1.0 - truth).powi(cards as i32), next);
            let holding =
                chances.zip(&limits).filter(|(_, limits)| limits.low <= truth && truth <= limits.high);
            let coverage: f64 = holding.map(|(chance, _)| chance).sum();
            assert!(coverage >= 0.92, "{truth} from {cards} cards is covered {coverage}");
        }
    }
}

#[test]
fn a_sample_of_most_rows_allows_for_a_whole_missed_row() {
    // With 160 of 200 rows coded, any one row is missed a fifth of the time. So one card that has
    // the value cannot rule out a second row in its domain that lacks it.
    let design = design_of(Chances::Equal, &[(0, 1.0); 200], &once(0..160));
    let weights = CodedSample::complete(&design).weights(Weighting::of(Measure::Rows)).unwrap();
    assert!(share(&weights, &first(1, 1)).interval().unwrap().low <= 0.5);
    // Four rows are all missed less than once in 600 draws.
    let high = 200.0 * share(&weights, &first(0, 160)).interval().unwrap().high;
    assert!((1.0..4.0).contains(&high), "{high} rows");
}

#[test]
fn a_lone_card_never_gives_an_interval_of_no_width() {
    let design = design_of(Chances::Equal, &[(0, 1.0); 50], &[(7, 1)]);
    assert!(share_of(&design, Measure::Rows, &[1.0]).interval().unwrap().low < 0.25);
}

#[test]
fn two_strata_give_the_limits_of_miettinen_and_nurminen() {
    // Half the sum of one share and the other's complement is half of 1 plus their difference.
    // For 60/100 less 20/100, their interval is 0.2696618 to 0.5165744 (SAS, and R's PropCIs).
    let rows = [vec![(0, 1.0); 500_000], vec![(1, 1.0); 500_000]].concat();
    let design = design_of(Chances::Equal, &rows, &once(499_900..500_100));
    let values: Vec<f64> = (0..200).map(|card| f64::from(!(60..120).contains(&card))).collect();
    assert_limits(share_of(&design, Measure::Rows, &values), [1.2696618 / 2.0, 1.5165744 / 2.0], 2e-4);
}

#[test]
fn a_difference_of_independent_shares_matches_newcombes_example() {
    // Newcombe (1998), method 10: 56/70 less 48/80.
    assert_limits(difference(plain(56, 70), plain(48, 80)), [0.0524, 0.3339], 5e-5);
}

#[test]
fn a_paired_difference_is_where_tangos_statistic_reaches_z() {
    let (gained, lost, cards) = (18.0, 9.0, 100.0);
    let earlier = first(50, 100);
    let later = scored((0..100).map(|card| Some(f64::from((9..68).contains(&card)))));
    let limits = paired_difference(&unlimited(100), &later, &earlier, Interval::UNIT).interval().unwrap();
    // Tango (1998) gives the fitted chance of a loss as the root of a quadratic.
    let statistic = |difference: f64| {
        let middle = -gained - lost + (2.0 * cards - gained + lost) * difference;
        let root = f64::sqrt(middle * middle + 8.0 * cards * lost * difference * (1.0 - difference));
        let loss = (root - middle) / (4.0 * cards);
        (gained - lost - cards * difference)
            / f64::sqrt(cards * (2.0 * loss + difference * (1.0 - difference)))
    };
    assert_near(statistic(limits.low), Z, 1e-6);
    assert_near(statistic(limits.high), -Z, 1e-6);
}

#[test]
fn the_same_answers_twice_leave_room_for_a_difference() {
    let same = paired_difference(&unlimited(50), &first(25, 50), &first(25, 50), Interval::UNIT);
    let reach = Z * Z / (50.0 + Z * Z);
    assert_limits(same, [-reach, reach], 1e-8);
}

fn mean(numbers: &[f64], range: Interval) -> Figure {
    Domain::whole(&unlimited(numbers.len())).mean(&scored(numbers.iter().copied().map(Some)), range)
}

#[test]
fn a_mean_has_students_standard_error_and_limits_that_hold_his() {
    // The differences in R's `sleep` data: t.test gives 1.58, with an error of 0.3889587, from 0.70 to 2.46.
    let sleep =
        mean(&[1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4], Interval::UNBOUNDED).estimate().unwrap();
    assert_near(sleep.value, 1.58, 1e-12);
    assert_near(sleep.se, 0.3889587, 1e-7);
    assert!(sleep.limits().low < 0.7 && 2.46 < sleep.limits().high);
}

#[test]
fn a_mean_stays_in_its_range_and_has_no_interval_that_the_cards_cannot_give() {
    let numbers = [vec![1.0; 29], vec![100.0]].concat();
    assert!(mean(&numbers, Interval { low: 0.0, high: f64::INFINITY }).interval().unwrap().low >= 0.0);
    assert_eq!(mean(&[1.0, 2.0, 9.0], Interval::UNBOUNDED).doubt(), Some(Doubt::FewCards));
    assert_eq!(mean(&[3.0; 20], Interval::UNBOUNDED).doubt(), Some(Doubt::NoSpread));
    // With a range, 20 numbers at its lower end are a share of 0 of 20, stretched.
    assert_limits(mean(&[0.0; 20], Interval { low: 0.0, high: 10.0 }), [0.0, 1.611], 5e-4);
}

#[test]
fn a_mean_over_weight_that_may_have_missed_the_heavy_rows_has_no_interval() {
    let rows = [vec![(0, 50.0); 1497], vec![(0, 24_950.0); 3]].concat();
    let design = design_of(Chances::Equal, &rows, &once(0..160));
    let weights = CodedSample::complete(&design).weights_for_mean(Weighting::of(Measure::Weight)).unwrap();
    let scores = scored((0..160).map(|card| Some(f64::from(5 + card % 11))));
    assert_eq!(Domain::whole(&weights).mean(&scores, Interval::UNBOUNDED).doubt(), Some(Doubt::UnlikelyRows));
}
