//! Finds where a function of a positive number crosses zero.

/// The relative precision of a root.
const TOLERANCE: f64 = 1e-9;

/// The search reaches 2^60 times the guess, either way.
const MOST_STEPS: usize = 60;

/// The root of `f`, which is negative below it and positive above. `None` if it lies beyond `limit`.
///
/// The search doubles or halves `guess` until the sign changes, and then closes in by false
/// position (Anderson and Björck 1973).
pub(super) fn rising_root(mut f: impl FnMut(f64) -> f64, guess: f64, limit: f64) -> Option<f64> {
    let mut at = |x: f64| (x, f(x));
    let mut latest = at(guess.min(limit));
    let mut other = latest;
    for _ in 0..MOST_STEPS {
        if (latest.1 < 0.0) != (other.1 < 0.0) || (latest.1 < 0.0 && latest.0 >= limit) {
            break;
        }
        other = latest;
        latest = at(if latest.1 < 0.0 { (latest.0 * 2.0).min(limit) } else { latest.0 / 2.0 });
    }
    if (latest.1 < 0.0) == (other.1 < 0.0) {
        return if latest.1 < 0.0 { None } else { Some(0.0) };
    }
    for _ in 0..MOST_STEPS {
        let step = latest.1 * (other.0 - latest.0) / (latest.1 - other.1);
        let next = at(latest.0 + step);
        if next.1 == 0.0 || step.abs() <= TOLERANCE * next.0 {
            return Some(next.0);
        }
        if (next.1 < 0.0) == (latest.1 < 0.0) {
            // Shrinking the value at the end that stays keeps the steps from stalling beside it.
            other.1 *= (1.0 - next.1 / latest.1).max(0.25);
        } else {
            other = latest;
        }
        latest = next;
    }
    Some(latest.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_is_found_from_far_off_on_either_side_but_not_past_the_limit() {
        for guess in [1e-9, 1.0, 1e9] {
            let root = rising_root(|x| x * x - 2.0, guess, f64::INFINITY).unwrap();
            assert!((root - std::f64::consts::SQRT_2).abs() < 1e-9);
        }
        assert_eq!(rising_root(|x| x - 5.0, 1.0, 3.0), None);
    }
}
