//! Schedules and their occurrences. Pure: the time and the zone are passed in.

mod absence;
mod counterpart;
mod days;
mod moment;
mod occurrences;
mod rrule;
mod rule;
mod setting;
mod skipped;
mod span;
mod times;
mod walls;

use std::collections::BTreeSet;

use chrono::{NaiveDate, NaiveTime};
use serde::{Deserialize, Serialize};

pub use absence::{Absence, Lacking};
pub use counterpart::Counterparts;
pub use moment::{Moment, Occurrence, in_range};
pub use occurrences::Occurrences;
pub use rrule::ical_time;
pub use rule::{ByDay, Frequency, MAX_COUNT, Rule, Skip, Until};
pub use setting::{DateOrder, Defaults, LoadZone, Setting};
pub use skipped::GAP_YEARS;
pub use span::Span;
pub use times::{Times, time_at};
pub use walls::Walls;

use crate::zone::{Instant, SECOND, Zone};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// Nothing is generated before it, and intervals are counted from it.
    pub anchor: Moment,
    /// The pinned zone. Without one the schedule follows the machine.
    pub zone: Option<String>,
    pub repeat: Repeat,
    pub dst_gap: DstGap,
    /// Whether a month that the rule passes over as too short gives a heads-up.
    pub tells_short_months: bool,
    pub extra: BTreeSet<Moment>,
    pub excluded: BTreeSet<Moment>,
    pub excluded_days: BTreeSet<NaiveDate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repeat {
    Never,
    Rule {
        rule: Box<Rule>,
        times: Option<Times>,
    },
    /// Due at the anchor, which each `done` moves on.
    AfterDone(Span),
}

/// What becomes of a repeating time that a clock change jumps over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DstGap {
    /// Skipped, with a heads-up.
    #[default]
    Tell,
    Skip,
    Shift,
}

/// What becomes of the 29th, 30th or 31st in a month without one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShortMonth {
    /// Skipped, with a heads-up.
    #[default]
    Tell,
    Skip,
    LastDay,
}

serde_plain::derive_display_from_serialize!(DstGap);
serde_plain::derive_fromstr_from_deserialize!(DstGap);
serde_plain::derive_fromstr_from_deserialize!(ShortMonth);

impl Schedule {
    pub fn once(anchor: Moment) -> Self {
        Self {
            anchor,
            zone: None,
            repeat: Repeat::Never,
            dst_gap: DstGap::Tell,
            tells_short_months: true,
            extra: BTreeSet::new(),
            excluded: BTreeSet::new(),
            excluded_days: BTreeSet::new(),
        }
    }

    /// A series. One that runs on elapsed time is anchored on an instant, so that no change of zone moves it.
    pub fn series(anchor: Moment, rule: Rule, times: Option<Times>, zone: &Zone) -> Self {
        let anchor = match rule.elapsed_step() {
            Some(_) => Moment::Instant(anchor.instant(zone)),
            None => Moment::Wall(anchor.wall(zone)),
        };
        Self { repeat: Repeat::Rule { rule: Box::new(rule), times }, ..Self::once(anchor) }
    }

    pub fn rule(&self) -> Option<&Rule> {
        match &self.repeat {
            Repeat::Rule { rule, .. } => Some(rule),
            _ => None,
        }
    }

    pub fn times(&self) -> Option<&Times> {
        match &self.repeat {
            Repeat::Rule { times, .. } => times.as_ref(),
            _ => None,
        }
    }

    /// Whether it has a calendar of its own, as opposed to one due time.
    pub fn is_series(&self) -> bool {
        self.rule().is_some() || !self.extra.is_empty()
    }

    /// Whether it is one time and nothing more, whatever its policies.
    pub fn is_one_off(&self) -> bool {
        self.repeat == Repeat::Never && self.extra.is_empty()
    }

    /// The length of a repeat after done.
    pub fn after_done(&self) -> Option<Span> {
        match self.repeat {
            Repeat::AfterDone(span) => Some(span),
            _ => None,
        }
    }

    /// Whether it has no rule, or one whose period is four weeks or more.
    pub fn is_rare(&self) -> bool {
        self.rule().is_none_or(|rule| match rule.frequency {
            Frequency::Minutely => rule.interval >= 28 * 24 * 60,
            Frequency::Hourly => rule.interval >= 28 * 24,
            Frequency::Daily => rule.interval >= 28,
            Frequency::Weekly => rule.interval >= 4,
            Frequency::Monthly | Frequency::Yearly => true,
        })
    }

    /// The rule's own occurrences, without its end, its extra dates or its exclusions.
    pub fn unbounded(&self) -> Option<Self> {
        let repeat = Repeat::Rule { rule: Box::new(self.rule()?.endless()), times: self.times().cloned() };
        Some(Self { repeat, dst_gap: self.dst_gap, ..Self::once(self.anchor) })
    }

    /// An instant as a moment that follows a change of zone just as the occurrences around it do.
    pub fn moment_at(&self, at: Instant, zone: &Zone) -> Moment {
        let wall = Moment::Wall(zone.wall(at));
        let goes_by_the_clock = matches!(self.anchor, Moment::Wall(_));
        if goes_by_the_clock && wall.instant(zone) == at { wall } else { Moment::Instant(at) }
    }

    /// The times of day of a schedule that goes by days.
    pub fn times_of_day(&self, zone: &Zone) -> Vec<NaiveTime> {
        let own = self.anchor.wall(zone).time();
        let offsets = match &self.repeat {
            Repeat::Rule { times: Some(times), .. } => times.offsets(),
            Repeat::Rule { rule, .. } if rule.names_times() => walls::cross(rule, own, Frequency::Daily),
            _ => return vec![own],
        };
        offsets.into_iter().map(time_at).collect()
    }

    pub fn short_month(&self) -> ShortMonth {
        match self.rule() {
            Some(rule) if rule.skip == Skip::Backward => ShortMonth::LastDay,
            _ if self.tells_short_months => ShortMonth::Tell,
            _ => ShortMonth::Skip,
        }
    }

    /// Only a rule that names a day which some months lack is changed; others stay plain.
    pub fn set_short_month(&mut self, policy: ShortMonth, zone: &Zone) {
        self.tells_short_months = policy != ShortMonth::Skip;
        if let Repeat::Rule { rule, .. } = &mut self.repeat
            && rule.with_days_of(self.anchor.wall(zone).date()).meets_short_months()
        {
            rule.skip = if policy == ShortMonth::LastDay { Skip::Backward } else { Skip::Omit };
        }
    }

    /// The occurrences later than an instant. The cost does not grow with the anchor's age, except under a COUNT.
    pub fn after<'a>(&'a self, instant: Instant, zone: &'a Zone) -> Occurrences<'a> {
        Occurrences::new(self, instant, zone)
    }

    /// Every occurrence, from the first.
    pub fn all<'a>(&'a self, zone: &'a Zone) -> Occurrences<'a> {
        let first = self.extra.iter().chain([&self.anchor]).map(|moment| moment.instant(zone)).min();
        self.after(first.unwrap_or_default() - SECOND, zone)
    }

    /// When the rule's COUNT or UNTIL ends it.
    pub fn end(&self, zone: &Zone) -> Option<Instant> {
        let rule = self.rule()?;
        if rule.count.is_none() {
            return rule.until.map(|until| until.instant(zone));
        }
        let bare = Self { repeat: self.repeat.clone(), dst_gap: self.dst_gap, ..Self::once(self.anchor) };
        bare.all(zone).last().map(|last| last.at)
    }

    /// Whether every time in it can be written down.
    pub fn is_in_range(&self) -> bool {
        let until = match self.rule().and_then(|rule| rule.until) {
            Some(Until::Moment(until)) => Some(until),
            _ => None,
        };
        let mut moments = self.extra.iter().chain(&self.excluded).chain([&self.anchor]).chain(&until);
        self.excluded_days.iter().all(in_range)
            && moments.all(|moment| match moment {
                Moment::Wall(wall) => in_range(wall),
                Moment::Instant(at) => in_range(at),
            })
    }

    fn excludes(&self, occurrence: Occurrence, zone: &Zone) -> bool {
        if self.excluded.is_empty() && self.excluded_days.is_empty() {
            return false;
        }
        let wall = occurrence.moment.wall(zone);
        self.excluded.contains(&Moment::Wall(wall))
            || self.excluded.contains(&Moment::Instant(occurrence.at))
            || self.excluded_days.contains(&wall.date())
    }
}
