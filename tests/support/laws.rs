//! Seeded property tests.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Checks a law on the same seeded cases every time. `PROPTEST_RNG_SEED` tries others.
pub fn holds<S: Strategy<Value: Debug>>(cases: u32, strategy: S, law: impl Fn(S::Value) -> Result<(), TestCaseError>) {
    let usual = Config::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(5545) } else { usual.rng_seed };
    let config = Config { cases, rng_seed, failure_persistence: None, max_global_rejects: cases * 10, ..usual };
    if let Err(failure) = TestRunner::new(config).run(&strategy, law) {
        panic!("{failure}");
    }
}
