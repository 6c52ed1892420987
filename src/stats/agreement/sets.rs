//! Distances between sets of labels.

use foldhash::HashMap;
use rayon::prelude::*;
use statrs::function::factorial::binomial;

/// Sets of up to this many labels are compared in bulk, through their subsets.
const SMALL: usize = 7;

/// A rate for each size of small set.
type BySize = [f64; SMALL + 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetDistance {
    /// Jaccard's, with less credit the less one set includes the other (Passonneau 2006).
    Masi,
    Jaccard,
}

impl SetDistance {
    /// The likeness, from 0 to 1, of sets of sizes `a` and `b` with `shared` labels in common.
    fn likeness(self, shared: usize, a: usize, b: usize) -> f64 {
        let jaccard = || shared as f64 / (a + b - shared) as f64;
        match self {
            _ if shared == a && shared == b => 1.0,
            Self::Jaccard => jaccard(),
            Self::Masi if shared == a.min(b) => jaccard() * 2.0 / 3.0,
            Self::Masi => jaccard() / 3.0,
        }
    }
}

/// Different sets, each sorted.
pub struct Sets<'a> {
    sets: &'a [&'a [usize]],
    distance: SetDistance,
    /// Each set again as `words` words of bits.
    bits: Vec<u64>,
    words: usize,
}

impl<'a> Sets<'a> {
    pub fn new(sets: &'a [&'a [usize]], distance: SetDistance) -> Self {
        let words = sets.iter().filter_map(|set| set.last()).max().map_or(1, |last| last / 64 + 1);
        let mut bits = vec![0; sets.len() * words];
        for (set, bits) in sets.iter().zip(bits.chunks_mut(words)) {
            set.iter().for_each(|label| bits[label / 64] |= 1 << (label % 64));
        }
        Self { sets, distance, bits, words }
    }

    pub(super) fn likeness(&self, a: usize, b: usize) -> f64 {
        let [ours, theirs] = [a, b].map(|set| &self.bits[set * self.words..][..self.words]);
        let shared: u32 = ours.iter().zip(theirs).map(|(ours, theirs)| (ours & theirs).count_ones()).sum();
        self.distance.likeness(shared as usize, self.sets[a].len(), self.sets[b].len())
    }

    /// Each set's mean distance from answers that are each set at these `rates`. Only large sets,
    /// which are rare, are compared one by one.
    pub(super) fn mean_distances(&self, rates: &[f64]) -> Vec<f64> {
        let (small, large): (Vec<usize>, Vec<usize>) =
            (0..self.sets.len()).partition(|&set| self.sets[set].len() <= SMALL);
        let mut holding: HashMap<Vec<usize>, BySize> = HashMap::default();
        for &set in &small {
            subsets(self.sets[set])
                .for_each(|subset| holding.entry(subset).or_default()[self.sets[set].len()] += rates[set]);
        }
        let likeness = |set: usize| {
            let to_each = |others: &[usize]| {
                others.iter().map(|&other| rates[other] * self.likeness(set, other)).sum::<f64>()
            };
            let labels = self.sets[set];
            to_each(&large)
                + if labels.len() <= SMALL {
                    self.likeness_to_small(labels, &holding)
                } else {
                    to_each(&small)
                }
        };
        (0..self.sets.len()).into_par_iter().map(|set| 1.0 - likeness(set)).collect()
    }

    /// Likeness depends only on two sizes and an overlap. `holding` has the rates of the sets that
    /// hold each subset, from which inclusion and exclusion gives the rates of each exact overlap.
    fn likeness_to_small(&self, labels: &[usize], holding: &HashMap<Vec<usize>, BySize>) -> f64 {
        let mut by_overlap = [BySize::default(); SMALL + 1];
        for subset in subsets(labels) {
            by_overlap[subset.len()].iter_mut().zip(holding[&subset]).for_each(|(sum, rate)| *sum += rate);
        }
        let mut likeness = 0.0;
        for shared in (0..=labels.len()).rev() {
            for more in shared + 1..=labels.len() {
                let (ways, wider) = (binomial(more as u64, shared as u64), by_overlap[more]);
                by_overlap[shared].iter_mut().zip(wider).for_each(|(rate, wider)| *rate -= ways * wider);
            }
            let by_size = by_overlap[shared].iter().enumerate().skip(shared);
            likeness += by_size
                .map(|(size, rate)| rate * self.distance.likeness(shared, labels.len(), size))
                .sum::<f64>();
        }
        likeness
    }
}

fn subsets(set: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..1_usize << set.len())
        .map(|mask| (0..set.len()).filter(|at| mask >> at & 1 == 1).map(|at| set[at]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparing_in_bulk_gives_what_comparing_one_by_one_does() {
        let sets: Vec<Vec<usize>> = subsets(&[0, 1, 2, 3, 5, 8, 13, 64, 70]).step_by(3).collect();
        let sets: Vec<&[usize]> = sets.iter().map(Vec::as_slice).collect();
        let rates: Vec<f64> = (0..sets.len()).map(|at| (at % 7) as f64 / 500.0).collect();
        let compared = Sets::new(&sets, SetDistance::Masi);
        for (set, distance) in compared.mean_distances(&rates).into_iter().enumerate() {
            let likeness: f64 =
                rates.iter().enumerate().map(|(other, rate)| rate * compared.likeness(set, other)).sum();
            assert!((distance - (1.0 - likeness)).abs() < 1e-12);
        }
    }
}
