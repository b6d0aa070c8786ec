//! Limits the size of an import.

use super::draft::ItemFamily;
use crate::base::problem::{Problem, refuse};

/// The most events, tasks and contacts in one import.
pub const MOST_ITEMS: usize = 200_000;

/// About the most that their texts and dates may take in memory.
const MOST_BYTES: usize = 200 << 20;

const IN_PARTS: &str = "export a shorter range of dates, or import one calendar at a time";

/// Refuses an import that would not fit in memory.
#[derive(Default)]
pub struct Budget {
    items: usize,
    bytes: usize,
}

impl Budget {
    pub fn take_items(&mut self, items: usize) -> Result<(), Problem> {
        self.items += items;
        if self.items > MOST_ITEMS {
            return Err(refuse(format!("an import takes at most {MOST_ITEMS} items")).hint(IN_PARTS));
        }
        Ok(())
    }

    pub fn take_event(&mut self, event: &ItemFamily) -> Result<(), Problem> {
        self.take_bytes(event.weight())
    }

    pub(super) fn take_bytes(&mut self, bytes: usize) -> Result<(), Problem> {
        self.bytes += bytes;
        if self.bytes > MOST_BYTES {
            let cause = format!("an import takes at most {} MiB of texts and dates", MOST_BYTES >> 20);
            return Err(refuse(cause).hint(IN_PARTS));
        }
        Ok(())
    }
}
