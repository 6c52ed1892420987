//! Small tables that similar tools have got wrong.

use std::sync::LazyLock;

use blindcode::stats::*;

use crate::{assert_limits, assert_near};

static EACH_ONCE: LazyLock<WeightedSample<usize>> =
    LazyLock::new(|| WeightedSample::unweighted((0..1000).map(|card| (card, 1.0))));

/// Each coder's answers as a string of digits, with a dot for no answer.
fn ratings(options: usize, coders: &[&str]) -> Ratings<'static, usize> {
    let answers = |card: usize| (card, coders.iter().filter_map(move |coder| digit(coder, card)));
    Ratings::new(&EACH_ONCE, options, (0..coders[0].len()).map(answers))
}

fn kappa(options: usize, [first, second]: [&str; 2], distance: &Distance) -> Figure {
    let cards = (0..first.len()).filter_map(|card| Some((card, [digit(first, card)?, digit(second, card)?])));
    RaterPair::new(&EACH_ONCE, options, cards).kappa(distance)
}

fn digit(answers: &str, card: usize) -> Option<usize> {
    answers[card..=card].parse().ok()
}

#[test]
fn one_answer_throughout_leaves_kappa_and_alpha_undefined() {
    let coders = ["000", "000"];
    let same = ratings(2, &coders);
    assert_eq!(same.raw().value(), Some(1.0));
    let coefficients = [same.alpha(&Distance::Nominal), same.fleiss(), kappa(2, coders, &Distance::Nominal)];
    assert_eq!(coefficients, [Reason::AllSame.into(); 3]);
    assert_eq!(ratings(1, &coders).ac1(), Reason::OneOption.into());
    assert_eq!(ratings(1, &coders).alpha(&Distance::Squared(&[0.1])), Reason::AllSame.into());
}

#[test]
fn a_missing_answer_is_not_an_option() {
    assert_eq!(ratings(2, &["0101.", "01.10", ".10.0"]).alpha(&Distance::Nominal).value(), Some(1.0));
}

#[test]
fn cards_with_one_answer_have_no_part_in_any_coefficient() {
    let shared = ratings(2, &["0000011111", "0000101111"]);
    let with_others = ratings(2, &["00000111110000000000", "0000101111.........."]);
    assert_near(with_others.fleiss().value(), 0.6, 1e-12);
    assert_eq!(with_others.ac1().value(), shared.ac1().value());
}

#[test]
fn one_stray_answer_gives_kappa_0_and_a_high_ac1() {
    let coders = ["0000000000", "0000000001"];
    let stray = ratings(2, &coders);
    assert_near(stray.raw().value(), 0.9, 1e-12);
    assert_near(kappa(2, coders, &Distance::Nominal).value(), 0.0, 1e-12);
    assert_near(stray.alpha(&Distance::Nominal).value(), 0.0, 1e-12);
    assert_near(stray.ac1().value(), 0.8895, 1e-4);
}

#[test]
fn unused_points_of_a_scale_still_count() {
    let squared = Distance::Squared(&[0.0, 1.0, 2.0, 3.0, 4.0]);
    assert_near(kappa(5, ["014401", "114100"], &squared).value(), 56.0 / 89.0, 1e-12);
}

#[test]
fn coders_with_no_card_in_common_have_no_coefficient() {
    let coders = ["01..", "..01"];
    assert_eq!(
        [ratings(2, &coders).raw(), kappa(2, coders, &Distance::Nominal)],
        [Reason::NoOverlap.into(); 2]
    );
}

#[test]
fn with_even_rates_kappas_limits_are_those_of_agreement_stretched() {
    // Chance agreement is a half, so kappa is twice the agreement less 1. Wilson's limits for 80 of
    // 100 are 0.711171 and 0.866633.
    let first = "01".repeat(50);
    let second = "01".repeat(40) + &"10".repeat(10);
    let cards = (0..100).map(|card| (card, [digit(&first, card).unwrap(), digit(&second, card).unwrap()]));
    let sample = WeightedSample::unweighted((0..100).map(|card| (card, 1.0)));
    assert_limits(RaterPair::new(&sample, 2, cards).kappa(&Distance::Nominal), [0.422342, 0.733266], 1e-5);
}

#[test]
fn many_numbers_in_perfect_agreement_still_have_an_interval() {
    let numbers: Vec<f64> = (0..1000).map(f64::from).collect();
    let agreement = Ratings::new(&EACH_ONCE, 1000, (0..1000).map(|number| (number, [number, number])));
    // Wilson's lower limit for 1,000 of 1,000.
    assert_limits(agreement.raw(), [0.996173, 1.0], 1e-6);
    assert!(agreement.alpha(&Distance::Squared(&numbers)).interval().unwrap().low < 1.0);
}

#[test]
fn a_third_coder_on_one_card_does_not_narrow_perfect_agreement() {
    let answers = "01".repeat(15);
    let third = format!("0{}", ".".repeat(29));
    let low = |coders: &[&str]| ratings(2, coders).fleiss().interval().unwrap().low;
    assert_near(low(&[&answers, &answers, &third]), low(&[&answers, &answers]), 1e-6);
}
