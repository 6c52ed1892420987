//! What cards stand for, on frames small enough to work by hand.

use blindcode::model::{Chances, CodedSample, Measure, Response, Weighting};
use blindcode::stats::*;

use crate::{assert_limits, assert_near, design_of, once, scored, share, share_of};

#[test]
fn strata_count_by_their_size_and_not_by_their_hits() {
    let rows = [vec![(0, 3.0); 4000], vec![(1, 3.0); 1000]].concat();
    let design = design_of(Chances::ByWeight, &rows, &once(3920..4080));
    assert_near(share_of(&design, Measure::Weight, &[[1.0; 80], [0.0; 80]].concat()).value(), 0.8, 1e-12);
}

#[test]
fn a_certain_row_counts_once_at_its_own_weight_with_no_error() {
    // The first row holds half of the weight, and takes 50 of the 100 hits.
    let rows = [vec![(0, 1000.0)], vec![(0, 1.0); 1000]].concat();
    let design = design_of(Chances::ByWeight, &rows, &[vec![(0, 50)], once(1..51)].concat());
    let light = design_of(Chances::Equal, &rows[1..], &once(0..50));
    let values: Vec<f64> = (0..51).map(|card| f64::from(card <= 20)).collect();
    let limits = share_of(&light, Measure::Rows, &values[1..]).interval().unwrap();
    let whole = share_of(&design, Measure::Weight, &values);
    assert_near(whole.value(), 0.5 + 0.5 * 0.4, 1e-12);
    assert_limits(whole, [0.5 + 0.5 * limits.low, 0.5 + 0.5 * limits.high], 1e-8);
}

#[test]
fn with_only_certain_rows_coded_the_limits_are_what_the_rest_could_be() {
    let rows = [vec![(0, 1000.0); 10], vec![(0, 1.0); 100]].concat();
    let cards: Vec<(usize, u32)> = (0..10).map(|row| (row, 1 + row as u32 % 2)).collect();
    let design = design_of(Chances::ByWeight, &rows, &cards);
    assert_limits(
        share_of(&design, Measure::Weight, &[[1.0; 5], [0.0; 5]].concat()),
        [5000.0 / 10100.0, 5100.0 / 10100.0],
        1e-12,
    );
}

#[test]
fn a_certain_row_that_was_not_coded_could_hold_anything() {
    let rows = [vec![(0, 1000.0)], vec![(0, 1.0); 1000]].concat();
    let design = design_of(Chances::ByWeight, &rows, &[vec![(0, 50)], once(1..51)].concat());
    let sample =
        CodedSample::new(
            &design,
            |card| if card.index() == 0 { Response::Uncoded } else { Response::Answered },
        );
    let weights = sample.weights(Weighting::of(Measure::Weight)).unwrap();
    assert!(share(&weights, &scored([Some(1.0); 51])).interval().unwrap().low < 0.5);
}

#[test]
fn rows_out_of_scope_leave_the_denominator_of_their_own_stratum() {
    let rows = [vec![(0, 1.0); 100], vec![(1, 1.0); 900]].concat();
    let design = design_of(Chances::Equal, &rows, &once(0..200));
    let weights = CodedSample::complete(&design).weights(Weighting::of(Measure::Rows)).unwrap();
    let scores = scored((0..110).map(|card| Some(f64::from(!(90..108).contains(&card)))));
    assert_near(share(&weights, &scores).value(), 108.0 / 190.0, 1e-12);
}

#[test]
fn a_domain_seen_only_in_a_certain_stratum_is_not_taken_for_a_census() {
    let rows = [vec![(0, 1.0); 5], vec![(1, 1.0); 900]].concat();
    let design = design_of(Chances::Equal, &rows, &once(0..10));
    let weights = CodedSample::complete(&design).weights(Weighting::of(Measure::Rows)).unwrap();
    assert!(share(&weights, &scored([Some(1.0); 5])).interval().unwrap().low < 0.1);
}

#[test]
fn strata_of_one_card_are_joined_so_that_their_spread_is_seen() {
    let rows: Vec<(usize, f64)> = (0..100_000).map(|row| (row / 1000, 1.0)).collect();
    let design = design_of(Chances::Equal, &rows, &once((0..100_000).step_by(1000)));
    let values: Vec<f64> = (0..100).map(|card| f64::from(card % 2)).collect();
    // Wilson's limits for 50 of 100.
    assert_limits(share_of(&design, Measure::Rows, &values), [0.4038, 0.5962], 1e-4);
}

#[test]
fn a_stratum_with_no_coded_card_stops_the_overall_estimate() {
    let design = design_of(Chances::Equal, &[(0, 1.0), (0, 1.0), (0, 1.0), (1, 1.0)], &once([0, 3]));
    let sample =
        CodedSample::new(
            &design,
            |card| if card.index() == 0 { Response::Answered } else { Response::Uncoded },
        );
    assert_eq!(sample.weights(Weighting::of(Measure::Rows)).err(), Some(Reason::EmptyStratum));
}

#[test]
fn slight_rows_that_no_hit_reached_widen_a_share_of_rows() {
    let rows = [vec![(0, 1000.0); 600], vec![(0, 1.0); 400]].concat();
    let share = share_of(&design_of(Chances::ByWeight, &rows, &once(0..100)), Measure::Rows, &[1.0; 100]);
    assert_near(share.value(), 1.0, 1e-12);
    // The 400 slight rows may all lack the value, and some of the rest.
    assert!((0.55..0.6).contains(&share.interval().unwrap().low), "{share:?}");
}

#[test]
fn a_heavy_row_that_equal_chances_drew_stands_for_no_others_that_the_frame_lacks() {
    let rows = [vec![(0, 1000.0)], vec![(0, 1.0); 1000]].concat();
    let design = design_of(Chances::Equal, &rows, &once(0..51));
    let values: Vec<f64> = (0..51).map(|card| f64::from(card > 0)).collect();
    assert_near(share_of(&design, Measure::Weight, &values).value(), 0.5, 1e-12);
}
