//! Shares out the messages that the server takes in a day.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::NaiveTime;

use super::copies::{COPY_DELAY, Importance, OPTIONAL_PREFIX};
use crate::store::{Published, Store};
use crate::zone::{DAY, Instant};

/// ntfy.sh takes 250 messages a day. The rest are left for presses and for what has to be called off.
const QUOTA: usize = 230;

/// Once so many are spent, nothing is scheduled more than a day ahead, so that today's notifications can still be sent.
const QUOTA_FOR_LATER: usize = 150;

/// What a scheduled copy may yet cost: the message that replaces it on time, an answer, and the next occurrence's copy.
const RESERVED_PER_COPY: usize = 3;

pub(super) struct Quota {
    /// How many messages the server has had today, as far as this machine knows.
    pub spent: usize,
    /// How many are kept for the essential copies of the next 24 hours.
    reserved: usize,
    now: Instant,
}

impl Quota {
    /// `now` is by the server's clock, whose day begins at midnight UTC.
    pub(super) fn of(store: &Store, published: &BTreeMap<String, Published>, now: Instant) -> Result<Self> {
        let mut reserved = 0;
        for record in published.values() {
            let rings_within_a_day = now < record.rings_at && record.rings_at < now + DAY;
            if rings_within_a_day && !record.content.starts_with(OPTIONAL_PREFIX) {
                reserved += RESERVED_PER_COPY;
            }
        }
        let midnight = now.date_naive().and_time(NaiveTime::MIN).and_utc();
        Ok(Self { spent: store.count_phone_events(midnight)?, reserved, now })
    }

    /// Whether a message that is due at `at` may be published now.
    pub(super) fn allows(&self, importance: Importance, at: Instant) -> bool {
        match importance {
            Importance::Essential if at < self.now + DAY => self.spent < QUOTA,
            Importance::Essential => self.spent < QUOTA_FOR_LATER,
            // An optional message that is scheduled ahead costs more messages later, so it gets a smaller share.
            Importance::Optional if at > self.now + COPY_DELAY => self.spent + self.reserved < QUOTA / 3,
            Importance::Optional => self.spent + self.reserved < QUOTA,
        }
    }
}
