//! Random work in several copies of a study, merged by git and by a sync tool, against a model.
//!
//! `BLINDCODE_SEQUENCES=1000 cargo test --test cli merging` runs more than the usual few, and
//! `BLINDCODE_FIRST_SEED` runs others.

mod folders;
mod model;
mod team;

use folders::Method;
use team::Team;

const STEPS: usize = 40;

#[test]
fn merged_copies_hold_what_the_model_does_in_any_order_and_by_either_method() {
    let setting = |name: &str, usual: u64| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let sequences = setting("BLINDCODE_SEQUENCES", 8);
    let first_seed = setting("BLINDCODE_FIRST_SEED", 0);
    let run = |seed: u64| {
        let mut team = Team::new(seed);
        (0..STEPS).for_each(|_| team.step());
        let forwards: Vec<usize> = (0..team.copy_count()).collect();
        let backwards: Vec<usize> = forwards.iter().rev().copied().collect();
        let first = team.merged(&forwards, Method::Git);
        for (order, method) in
            [(&backwards, Method::Git), (&forwards, Method::Sync), (&backwards, Method::Sync)]
        {
            assert_eq!(team.merged(order, method), first, "seed {seed}: {order:?} by {method:?}");
        }
        team.acknowledged()
    };
    let seeds: Vec<u64> = (first_seed..first_seed + sequences).collect();
    let acknowledged: usize = std::thread::scope(|scope| {
        let halves = seeds.chunks(seeds.len().div_ceil(2));
        let workers: Vec<_> =
            halves.map(|seeds| scope.spawn(move || seeds.iter().copied().map(run).sum::<usize>())).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum()
    });
    println!("{sequences} sequences, with {acknowledged} acknowledged answers and rulings");
    assert!(acknowledged > 8 * seeds.len(), "the sequences do too little to prove anything");
}
