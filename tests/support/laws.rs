//! Seeded property tests.

use std::fmt::Debug;
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Checks a law on the same seeded cases every time. `PROPTEST_RNG_SEED` tries others.
///
/// A case that the law rejects is replaced by another, so `cases` is a floor on those that it accepts.
pub fn holds<S: Strategy<Value: Debug>>(cases: u32, strategy: S, law: impl Fn(S::Value) -> Result<(), TestCaseError>) {
    let usual = Config::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(5545) } else { usual.rng_seed };
    let config = Config { cases, rng_seed, failure_persistence: None, max_global_rejects: cases * 10, ..usual };
    let watchdog = Watchdog::start();
    let watched_law = |case| {
        watchdog.begin(&case);
        law(case)
    };
    if let Err(failure) = TestRunner::new(config).run(&strategy, watched_law) {
        panic!("{failure}");
    }
}

/// Names a case that never returns, and ends the whole run, since a thread cannot be stopped from outside.
pub struct Watchdog(Sender<String>);

impl Watchdog {
    const DEADLINE: Duration = Duration::from_secs(120);

    pub fn start() -> Self {
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        let (sender, cases) = mpsc::channel();
        std::thread::spawn(move || {
            let mut case = String::new();
            loop {
                match cases.recv_timeout(Self::DEADLINE) {
                    Ok(next) => case = next,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => break,
                }
            }
            // The test harness would capture what `eprintln!` writes, and never show it.
            let _ = writeln!(std::io::stderr(), "{test} is stuck on the case {case}");
            std::process::exit(101);
        });
        Self(sender)
    }

    pub fn begin(&self, case: &impl Debug) {
        self.0.send(format!("{case:?}")).unwrap();
    }
}
