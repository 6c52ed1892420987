//! What must not matter.

use blindcode::model::{Chances, Measure};
use blindcode::stats::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{design_of, share_of};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

type Card = [Option<usize>; 3];

fn coefficients(cards: &[Card]) -> [Figure; 5] {
    let sample = WeightedSample::unweighted((0..cards.len()).map(|card| (card, 1.0)));
    let ratings =
        Ratings::new(&sample, 3, cards.iter().map(|card| card.iter().flatten().copied()).enumerate());
    let pairs = cards.iter().enumerate().filter_map(|(at, card)| Some((at, [card[0]?, card[2]?])));
    let kappa = RaterPair::new(&sample, 3, pairs).kappa(&Distance::Nominal);
    [ratings.raw(), ratings.fleiss(), ratings.ac1(), ratings.alpha(&Distance::Nominal), kappa]
}

/// Whether two figures have the same value, and limits no more than `slack` apart.
fn alike(a: Figure, b: Figure, slack: f64) -> bool {
    let (Ok(a), Ok(b)) = (a.estimate(), b.estimate()) else { return a == b };
    let gap = (a.limits().low - b.limits().low).abs().max((a.limits().high - b.limits().high).abs());
    (a.value - b.value).abs() < 1e-9 && gap <= slack
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn agreement_ignores_the_order_of_cards_and_coders_and_the_names_of_options(
        cards in vec(prop::array::uniform3(prop::option::weighted(0.8, 0..3usize)), 1..25),
    ) {
        let original = coefficients(&cards);
        let reversed: Vec<Card> = cards.iter().rev().map(|&[a, b, c]| [c, b, a]).collect();
        prop_assert!(original.into_iter().zip(coefficients(&reversed)).all(|(a, b)| alike(a, b, 1e-7)));
        let renamed: Vec<Card> = cards.iter().map(|card| card.map(|answer| Some((answer? + 1) % 3))).collect();
        prop_assert!(original.into_iter().zip(coefficients(&renamed)).all(|(a, b)| alike(a, b, 1e-7)));
    }
}

/// A row's stratum and weight, its hits if it is drawn, and its score in halves.
fn rows() -> impl Strategy<Value = Vec<(usize, f64, u32, u8)>> {
    let row = (0..2usize, (-6.0..6.0f64).prop_map(f64::exp), 0..3u32, 0..3u8);
    // The first rows give each stratum a card.
    vec(row, 0..40).prop_map(|rows| [vec![(0, 1.5, 1, 2), (1, 2.5, 1, 1)], rows].concat())
}

fn shares(rows: &[(usize, f64, u32, u8)], scale: f64, score: impl Fn(f64) -> f64) -> Vec<Figure> {
    let frame: Vec<_> = rows.iter().map(|row| (row.0, row.1 * scale)).collect();
    let drawn = rows.iter().enumerate().filter(|(_, row)| row.2 > 0);
    let (cards, values): (Vec<_>, Vec<_>) =
        drawn.map(|(at, row)| ((at, row.2), score(f64::from(row.3) / 2.0))).unzip();
    let samples = [Chances::Equal, Chances::ByWeight].map(|chance| design_of(chance, &frame, &cards));
    samples
        .iter()
        .flat_map(|sample| [Measure::Rows, Measure::Weight].map(|measure| share_of(sample, measure, &values)))
        .collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn shares_ignore_the_order_of_cards_and_the_unit_of_weight(rows in rows(), scale in 1e-6..1e9f64) {
        let reversed: Vec<_> = rows.iter().rev().copied().collect();
        let pairs = shares(&rows, 1.0, |score| score).into_iter().zip(shares(&reversed, scale, |score| score));
        prop_assert!(pairs.into_iter().all(|(a, b)| alike(a, b, 1e-7)));
    }

    #[test]
    fn a_share_and_its_opposite_mirror_each_other_between_0_and_1(rows in rows()) {
        for (share, opposite) in shares(&rows, 1.0, |score| score).into_iter().zip(shares(&rows, 1.0, |score| 1.0 - score)) {
            let (share, limits) = (share.estimate().unwrap(), opposite.interval().unwrap());
            prop_assert!(0.0 <= limits.low && limits.high <= 1.0);
            let mirrored = Estimate::within(1.0 - opposite.value().unwrap(), 1.0 - limits.high, 1.0 - limits.low);
            prop_assert!(alike(share.into(), mirrored.into(), 1e-7));
        }
    }

    #[test]
    fn no_estimate_or_limit_contradicts_the_coded_rows(rows in rows()) {
        let measures: [fn(f64) -> f64; 2] = [|_| 1.0, |weight| weight];
        for (share, measure) in shares(&rows, 1.0, |score| score).into_iter().zip(measures.into_iter().cycle()) {
            let whole: f64 = rows.iter().map(|row| measure(row.1)).sum();
            let if_rest_are = |rest: f64| {
                rows.iter().map(|row| measure(row.1) * if row.2 > 0 { f64::from(row.3) / 2.0 } else { rest }).sum::<f64>() / whole
            };
            let limits = share.interval().unwrap();
            prop_assert!(if_rest_are(0.0) - 1e-9 <= limits.low && limits.high <= if_rest_are(1.0) + 1e-9);
        }
    }
}
