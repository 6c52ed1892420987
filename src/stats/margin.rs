//! The trade between cards and precision, for planning a study.

use super::{SLACK, Z};

/// The cards that give `share` a margin of `margin` either way, both as fractions. A share of 0.5
/// needs the most. `rows` is the population's size, where rows are drawn with equal chances.
pub fn cards_for_margin(margin: f64, share: f64, rows: Option<u64>) -> u64 {
    let unlimited = Z * Z * share * (1.0 - share) / (margin * margin);
    let cards = rows.map_or(unlimited, |rows| 1.0 / (1.0 / unlimited + 1.0 / rows as f64));
    (cards.ceil() as u64).min(rows.unwrap_or(u64::MAX))
}

/// The widest margin that `cards` can give: the inverse of [`cards_for_margin`] at a share of 0.5.
pub fn margin_for_cards(cards: u64, rows: Option<u64>) -> f64 {
    let unseen = rows.map_or(1.0, |rows| (1.0 - cards as f64 / rows as f64).max(0.0));
    (Z * 0.5 * (unseen / cards as f64).sqrt()).min(0.5)
}

/// The cards that would narrow the `margin` which `cards` gave a `share` to `wanted`, under the same
/// design. An interval from 0 to 1 says nothing of that.
pub fn cards_to_narrow(cards: u64, share: f64, margin: f64, wanted: f64, rows: Option<u64>) -> Option<u64> {
    let gain = effective_cards(share, wanted).unwrap_or(0.0) / effective_cards(share, margin)?;
    // One over the effective cards is in proportion to 1/cards - 1/rows.
    let inverse = |count: u64| 1.0 / count.max(1) as f64;
    let floor = rows.map_or(0.0, inverse);
    let needed = 1.0 / (floor + (inverse(cards) - floor) / gain);
    Some((needed.ceil() as u64).min(rows.unwrap_or(u64::MAX)))
}

/// The number of cards on which Wilson's interval has this `margin`. On few cards the margin falls
/// more slowly than one over their square root.
fn effective_cards(share: f64, margin: f64) -> Option<f64> {
    let square = margin * margin;
    let (room, spread) = (0.25 - square, share * (1.0 - share) - 2.0 * square);
    (room > SLACK).then(|| Z * Z * (spread + (spread * spread + 4.0 * room * square).sqrt()) / (2.0 * square))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_points_take_the_textbook_385_cards_or_278_of_a_thousand() {
        assert_eq!(cards_for_margin(0.05, 0.5, None), 385);
        assert_eq!(cards_for_margin(0.05, 0.5, Some(1000)), 278);
        assert!((margin_for_cards(278, Some(1000)) - 0.05).abs() < 1e-4);
    }

    #[test]
    fn the_cards_for_a_narrower_margin_are_the_fewest_that_reach_it() {
        for (cards, share, rows) in [
            (3, 2.0 / 3.0, Some(1500)),
            (10, 0.5, None),
            (30, 0.0, None),
            (50, 0.4, Some(101)),
            (160, 0.86, None),
        ] {
            let margin = |cards: u64| {
                let unseen = rows.map_or(1.0, |rows| 1.0 - cards as f64 / rows as f64);
                // Half the width of Wilson's interval.
                let effective = cards as f64 / unseen;
                Z * (effective * share * (1.0 - share) + Z * Z / 4.0).sqrt() / (effective + Z * Z)
            };
            let needed = cards_to_narrow(cards, share, margin(cards), 0.03, rows).unwrap();
            assert!(margin(needed) <= 0.03 && margin(needed - 1) > 0.03, "{cards} cards gave {needed}");
        }
        assert_eq!(cards_to_narrow(5, 0.5, 0.5, 0.1, None), None);
    }
}
