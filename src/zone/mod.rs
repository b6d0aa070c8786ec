//! Time zones: the one place where wall-clock times and instants are converted.

mod changes;
pub mod names;
mod viewpoint;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, Utc};
use tz::timezone::TransitionRule;

pub use changes::ClockChange;
pub use viewpoint::Viewpoint;

use crate::base::text::fingerprint;

pub type Instant = DateTime<Utc>;

pub const SECOND: TimeDelta = TimeDelta::seconds(1);
pub const DAY: TimeDelta = TimeDelta::days(1);

/// A zone's name and rules. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Zone(Rc<ZoneData>);

#[derive(Debug)]
struct ZoneData {
    name: String,
    rules: tz::TimeZone,
    fingerprint: String,
    /// The cache of [`Zone::cached_changes`].
    changes_by_block: RefCell<BTreeMap<i64, Vec<ClockChange>>>,
}

/// What a wall-clock time means in a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolved {
    Once(Instant),
    /// The clocks went back over it; this is the first time (RFC 5545 section 3.3.5).
    Twice(Instant),
    /// The clocks jumped over it; this is where it lands by the old offset (RFC 5545 erratum 4271).
    Gap(Instant),
}

impl Default for Zone {
    fn default() -> Self {
        Self::new("UTC", tz::TimeZone::utc(), b"UTC")
    }
}

impl Zone {
    fn new(name: &str, rules: tz::TimeZone, source: &[u8]) -> Self {
        Self(Rc::new(ZoneData {
            name: name.to_owned(),
            rules,
            fingerprint: fingerprint(source),
            changes_by_block: RefCell::default(),
        }))
    }

    /// A zone from the bytes of a TZif file.
    pub fn from_tzif(name: &str, bytes: &[u8]) -> Option<Self> {
        Some(Self::new(name, tz::TimeZone::from_tz_data(bytes).ok()?, bytes))
    }

    /// A zone that needs no file: `UTC`, an offset like `+05:30`, or a POSIX rule like `EST5EDT,M3.2.0,M11.1.0`.
    pub fn from_rule(text: &str) -> Option<Self> {
        if text == "UTC" {
            return Some(Self::default());
        }
        if text.starts_with(['+', '-']) {
            return Self::fixed(text.parse::<FixedOffset>().ok()?.local_minus_utc());
        }
        // Like the C library, take the dates of the United States for a rule that names summer time and gives none.
        let rules = posix_rules(text).or_else(|| posix_rules(&format!("{text},M3.2.0,M11.1.0")))?;
        match rules.as_ref().extra_rule() {
            Some(TransitionRule::Fixed(only)) => Self::fixed(only.ut_offset()),
            Some(TransitionRule::Alternate(_)) => Some(Self::new(text, rules, text.as_bytes())),
            None => None,
        }
    }

    /// A zone that is always this many seconds east of UTC.
    pub fn fixed(seconds: i32) -> Option<Self> {
        if seconds == 0 {
            return Some(Self::default());
        }
        let name = FixedOffset::east_opt(seconds)?.to_string();
        Some(Self::new(&name, tz::TimeZone::fixed(seconds).ok()?, name.as_bytes()))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A digest that changes when the zone's rules do.
    pub fn fingerprint(&self) -> &str {
        &self.0.fingerprint
    }

    /// Whether two zones are one under different names, like `US/Eastern` and `America/New_York`.
    pub fn same_rules(&self, other: &Self) -> bool {
        self.0.rules == other.0.rules || (self.is_always_utc() && other.is_always_utc())
    }

    fn is_always_utc(&self) -> bool {
        self.0.rules.as_ref().local_time_types().iter().all(|kind| kind.ut_offset() == 0)
    }

    /// What its clocks are called in the year from `now`, like `MST`.
    pub fn abbreviations(&self, now: Instant) -> Vec<String> {
        let mut names = Vec::new();
        for quarter in 0..4 {
            let at = now + DAY * 91 * quarter;
            if let Ok(kind) = self.0.rules.as_ref().find_local_time_type(at.timestamp()) {
                names.push(kind.time_zone_designation().to_owned());
            }
        }
        names
    }

    fn offset(&self, timestamp: i64) -> i32 {
        let rules = self.0.rules.as_ref();
        match rules.find_local_time_type(timestamp) {
            Ok(kind) => kind.ut_offset(),
            // A file with no rule for the future stays on its last offset.
            Err(_) => {
                let last = rules.transitions().last().map_or(0, |change| change.local_time_type_index());
                rules.local_time_types()[last].ut_offset()
            }
        }
    }

    /// Seconds east of UTC.
    pub fn offset_at(&self, at: Instant) -> i32 {
        self.offset(at.timestamp())
    }

    pub fn local(&self, at: Instant) -> DateTime<FixedOffset> {
        at.with_timezone(&FixedOffset::east_opt(self.offset_at(at)).unwrap_or(Utc.fix()))
    }

    pub fn wall(&self, at: Instant) -> NaiveDateTime {
        self.local(at).naive_local()
    }

    /// Finds the instant of a wall-clock time, from the offsets that apply a day before it and a day after it.
    ///
    /// If those differ, each is tried: it holds if it is in force at the instant that it gives. Both hold for a time
    /// that the clocks went back over, and neither for one that they jumped over.
    pub fn resolve(&self, wall: NaiveDateTime) -> Resolved {
        let clock = wall.and_utc().timestamp();
        let before = self.offset(clock - 86_400);
        let after = self.offset(clock + 86_400);
        let instant_by = |offset: i32| wall.and_utc() - TimeDelta::seconds(offset.into());
        if before == after {
            return Resolved::Once(instant_by(before));
        }
        let holds = |offset: i32| self.offset(clock - i64::from(offset)) == offset;
        match (holds(before), holds(after)) {
            (true, true) => Resolved::Twice(instant_by(before)),
            (true, false) => Resolved::Once(instant_by(before)),
            (false, true) => Resolved::Once(instant_by(after)),
            (false, false) => Resolved::Gap(instant_by(before)),
        }
    }

    /// The instant of a wall-clock time: the first of two, and shifted out of a gap.
    pub fn instant(&self, wall: NaiveDateTime) -> Instant {
        let (Resolved::Once(at) | Resolved::Twice(at) | Resolved::Gap(at)) = self.resolve(wall);
        at
    }

    pub fn start_of(&self, day: NaiveDate) -> Instant {
        self.instant(day.and_time(NaiveTime::MIN))
    }

    /// The last second of a day.
    pub fn end_of(&self, day: NaiveDate) -> Instant {
        self.start_of(day + DAY) - SECOND
    }
}

/// tz-rs takes a rule's extensions, like a change at hour 26, only at the end of a version 3 file (RFC 8536). So this
/// makes an empty file that ends in the rule.
fn posix_rules(rule: &str) -> Option<tz::TimeZone> {
    let counts = [0, 0, 0, 0, 1, 4].map(u32::to_be_bytes);
    let block = [b"TZif3".as_slice(), &[0; 15], counts.as_flattened(), &[0; 6], b"UTC\0"].concat();
    let file = tz::TimeZone::from_tz_data(&[&block[..], &block, format!("\n{rule}\n").as_bytes()].concat()).ok()?;
    let rule = (*file.as_ref().extra_rule())?;
    let kinds = match rule {
        TransitionRule::Fixed(only) => vec![only],
        TransitionRule::Alternate(both) => vec![*both.std(), *both.dst()],
    };
    tz::TimeZone::new(Vec::new(), kinds, Vec::new(), Some(rule)).ok()
}

/// A zone's name as shown to people.
pub fn label(name: &str) -> String {
    if name.starts_with(['+', '-']) { format!("UTC{name}") } else { name.to_owned() }
}
