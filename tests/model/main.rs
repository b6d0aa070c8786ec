//! Random lives of one to three machines and their server, checked against what the manual promises.
//!
//! `NUDJ_TEST_SEEDS=0..2000` runs other seeds. A failure prints all that led to it.

mod calendar;
mod checks;
mod facts;
mod machine;
mod others;
mod server;
#[expect(dead_code, reason = "the tests of the command line play more of it")]
#[path = "../support/tasks_org.rs"]
mod tasks_org;
mod world;
#[expect(dead_code, reason = "the model has zones of its own")]
#[path = "../support/zones.rs"]
mod zones;

use checks::Tally;
use world::World;

const STEPS: usize = 100;

/// The checks that apply to a part of the lives.
const CHECKS: [&str; 11] = [
    "a phone's tick is one done",
    "a restored server is brought up to date",
    "a done is in the history",
    "a done is in the report",
    "an occurrence is in the report",
    "it is waiting or to come",
    "the latest occurrence is waiting",
    "the latest occurrence was shown",
    "the machines agree",
    "the order of syncs does not matter",
    "what rings is not answered",
];

fn live(seed: u64) -> Tally {
    let mut world = World::new(seed);
    for _ in 0..STEPS {
        world.step();
    }
    world.finish();
    world.tally.take()
}

#[test]
fn the_machines_agree_and_nothing_is_lost_or_rings_once_answered() {
    let seeds = std::env::var("NUDJ_TEST_SEEDS").unwrap_or("0..6".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut tally = Tally::new();
    let mut failed = Vec::new();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let Ok(counts) = std::panic::catch_unwind(|| live(seed)) else {
            failed.push(seed);
            continue;
        };
        for (check, count) in counts {
            *tally.entry(check).or_default() += count;
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    println!("{tally:#?}");
    for check in CHECKS {
        assert!(tally.contains_key(check), "no life came to this check: {check}");
    }
}
