//! Schedules and their occurrences. The code is pure: the time and the zone are passed in.
//!
//! A rule is expanded in four steps. `days` picks the days of one period, `walls` gives them times of day, `stream`
//! applies the zone, the end and the exceptions, and `occurrences` merges the series of a schedule.

mod absence;
mod after_done;
mod counterpart;
mod cycle;
mod days;
mod exception;
mod moment;
mod moved;
mod occurrences;
mod rrule;
mod rule;
mod series;
mod setting;
mod skipped;
mod spacing;
mod span;
mod stream;
mod times;
mod walls;
mod working;

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, NaiveTime};
use serde::{Deserialize, Serialize};

pub use absence::{Absence, Lacking};
pub use after_done::AfterDone;
pub use counterpart::Key;
pub use cycle::{Cycle, MAX_CYCLE_DAYS};
pub use exception::Exception;
pub use moment::{Moment, Occurrence, in_range};
pub use moved::{MAX_MOVE, Move, Way};
pub use occurrences::Occurrences;
pub use rrule::ical_time;
pub use rule::{ByDay, Frequency, MAX_COUNT, MAX_SHIFT, Rule, Skip, Until};
pub use series::Series;
pub use setting::{DateOrder, Defaults, LoadWorkdays, LoadZone, Setting};
pub use skipped::{GAP_HORIZON, GAP_YEARS};
pub use span::Span;
pub use times::{Times, time_at};
pub use walls::Walls;

use crate::zone::{Instant, SECOND, Zone};

/// When a reminder is due.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The pinned zone. Without one the schedule follows the machine.
    pub zone: Option<String>,
    pub repeat: Repeat,
    pub dst_gap: DstGap,
    /// Whether the user gets a heads-up when a month is skipped because it lacks the rule's day.
    pub tells_short_months: bool,
    /// Occurrences that are added to those of `repeat`.
    pub extra: BTreeSet<Moment>,
    pub excluded: BTreeSet<Moment>,
    pub excluded_days: BTreeSet<NaiveDate>,
    /// The year that an anniversary is of.
    pub since: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repeat {
    Never(Moment),
    /// The occurrences of one or more series together.
    Series(Vec<Series>),
    /// Due at this time, and then a length after each `done`.
    AfterDone(Moment, AfterDone),
    /// A one-off that has no time yet.
    NoDate,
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

impl From<Repeat> for Schedule {
    fn from(repeat: Repeat) -> Self {
        Self {
            zone: None,
            repeat,
            dst_gap: DstGap::Tell,
            tells_short_months: true,
            extra: BTreeSet::new(),
            excluded: BTreeSet::new(),
            excluded_days: BTreeSet::new(),
            since: None,
        }
    }
}

impl Schedule {
    pub fn once(due: Moment) -> Self {
        Repeat::Never(due).into()
    }

    pub fn by_rule(anchor: Moment, rule: Rule, zone: &Zone) -> Self {
        Repeat::Series(vec![Series::new(anchor, rule, None, zone)]).into()
    }

    pub fn series(&self) -> &[Series] {
        match &self.repeat {
            Repeat::Series(all) => all,
            Repeat::Never(_) | Repeat::AfterDone(..) | Repeat::NoDate => &[],
        }
    }

    pub fn series_mut(&mut self) -> &mut [Series] {
        match &mut self.repeat {
            Repeat::Series(all) => all,
            Repeat::Never(_) | Repeat::AfterDone(..) | Repeat::NoDate => &mut [],
        }
    }

    pub fn has_rule(&self) -> bool {
        !self.series().is_empty()
    }

    /// The rule of a schedule that has exactly one series, if that series is not shifted.
    pub fn only_rule(&self) -> Option<&Rule> {
        match self.series() {
            [Series { rule, shift: 0, .. }] => Some(rule),
            _ => None,
        }
    }

    /// The due time of a schedule without a rule.
    pub fn due(&self) -> Option<Moment> {
        match self.repeat {
            Repeat::Never(due) | Repeat::AfterDone(due, _) => Some(due),
            Repeat::Series(_) | Repeat::NoDate => None,
        }
    }

    pub fn set_due(&mut self, moment: Moment) {
        if let Repeat::Never(due) | Repeat::AfterDone(due, _) = &mut self.repeat {
            *due = moment;
        }
    }

    /// The times that no rule gives.
    pub fn singles(&self) -> impl Iterator<Item = Moment> {
        self.due().into_iter().chain(self.extra.iter().copied())
    }

    /// The due time, or the earliest start of the series. A schedule with no date gives the start of 1970, so that an
    /// answer has a time by which to name its one occurrence.
    pub fn anchor(&self) -> Moment {
        if let Some(due) = self.due() {
            return due;
        }
        let earliest = self.series().iter().map(Series::start).min_by_key(|start| start.naive());
        earliest.unwrap_or(Moment::Instant(Instant::UNIX_EPOCH))
    }

    /// Whether it has a rule or extra dates, as opposed to one due time.
    pub fn is_series(&self) -> bool {
        self.has_rule() || !self.extra.is_empty()
    }

    /// Whether it is one time and nothing more, whatever its policies.
    pub fn is_one_off(&self) -> bool {
        matches!(self.repeat, Repeat::Never(_) | Repeat::NoDate) && self.extra.is_empty()
    }

    pub fn has_no_date(&self) -> bool {
        self.repeat == Repeat::NoDate
    }

    pub fn after_done(&self) -> Option<AfterDone> {
        match self.repeat {
            Repeat::AfterDone(_, repeat) => Some(repeat),
            _ => None,
        }
    }

    /// Whether it is one day in a year, as an anniversary must be.
    pub fn is_yearly(&self) -> bool {
        let [Series { rule, .. }] = self.series() else { return false };
        let numbered_weekdays = rule.weekdays.iter().filter(|by| by.nth.is_some()).count();
        let days = rule.month_days.len().max(rule.positions.len()).max(numbered_weekdays);
        rule.frequency == Frequency::Yearly && rule.months.len() == 1 && days == 1
    }

    /// Which anniversary an occurrence is, like 40 for a fortieth birthday. The years are rounded and not read off the
    /// calendar, because an occurrence can be moved from 31 December into January.
    pub fn years_at(&self, at: Instant, zone: &Zone) -> Option<i32> {
        let since = self.since?;
        let series = self.series().first()?;
        let first = series.anchor.wall(zone).date();
        let years_after_first = (zone.wall(at).date() - first).num_days() as f64 / 365.2425;
        let years = series.origin(zone).year() - since + years_after_first.round() as i32;
        (years > 0).then_some(years)
    }

    /// Whether it has no rule with a period of less than four weeks.
    pub fn is_rare(&self) -> bool {
        self.series().iter().all(Series::is_rare)
    }

    /// The schedule without its frequent series. It is `None` unless there is both a frequent series and something
    /// else: a rare series or an extra date.
    pub fn rare_part(&self) -> Option<Self> {
        let mut rare = Vec::new();
        for series in self.series() {
            if series.is_rare() {
                rare.push(series.clone());
            }
        }
        let has_frequent_series = rare.len() < self.series().len();
        if !has_frequent_series || (rare.is_empty() && self.extra.is_empty()) {
            return None;
        }
        Some(Self { repeat: Repeat::Series(rare), ..self.clone() })
    }

    /// The occurrences of its series, without their ends, its extra dates or its exclusions.
    pub fn unbounded(&self) -> Option<Self> {
        if !self.has_rule() {
            return None;
        }
        let endless = self.series().iter().map(|series| Series { rule: series.rule.endless(), ..series.clone() });
        Some(Self { dst_gap: self.dst_gap, ..Repeat::Series(endless.collect()).into() })
    }

    /// Whether all its times are wall-clock times, which move with the zone.
    ///
    /// A schedule that mixes such times with a series on elapsed time counts as not going by the clock. After a change
    /// of zone that can at worst show an occurrence twice, whereas the other choice could lose one.
    pub fn goes_by_the_clock(&self) -> bool {
        !matches!(self.due(), Some(Moment::Instant(_)))
            && self.series().iter().all(|series| matches!(series.anchor, Moment::Wall(_)))
    }

    /// An instant as a moment that follows a change of zone just as the occurrences around it do.
    pub fn moment_at(&self, at: Instant, zone: &Zone) -> Moment {
        let wall = Moment::Wall(zone.wall(at));
        if self.goes_by_the_clock() && wall.instant(zone) == at { wall } else { Moment::Instant(at) }
    }

    /// The times of day of a schedule that goes by days.
    pub fn times_of_day(&self, zone: &Zone) -> Vec<NaiveTime> {
        match self.series() {
            [] => vec![self.anchor().wall(zone).time()],
            [only] => only.times_of_day(zone),
            all => {
                let mut times = BTreeSet::new();
                for series in all {
                    times.extend(series.times_of_day(zone));
                }
                Vec::from_iter(times)
            }
        }
    }

    pub fn short_month(&self) -> ShortMonth {
        if self.series().iter().any(|series| series.rule.skip == Skip::Backward) {
            ShortMonth::LastDay
        } else if self.tells_short_months {
            ShortMonth::Tell
        } else {
            ShortMonth::Skip
        }
    }

    /// Sets the policy. A rule is changed only if it names a day that some months lack, so that others get no SKIP
    /// part.
    pub fn set_short_month(&mut self, policy: ShortMonth, zone: &Zone) {
        self.tells_short_months = policy != ShortMonth::Skip;
        for series in self.series_mut() {
            if series.full_rule(zone).meets_short_months() {
                series.rule.skip = if policy == ShortMonth::LastDay { Skip::Backward } else { Skip::Omit };
            }
        }
    }

    /// Adds an exception to each series. A series cannot have both a count and exceptions, so a count is replaced by
    /// the time at which it ran out.
    pub fn leave_out(&mut self, exception: &Exception, zone: &Zone) {
        let gap = self.dst_gap;
        for series in self.series_mut() {
            if series.except.contains(exception) {
                continue;
            }
            if series.rule.count.is_some() {
                let end = series.end(gap, zone);
                series.rule.count = None;
                series.rule.until = end.map(|end| Until::Moment(Moment::Wall(zone.wall(end))));
            }
            series.except.push(exception.clone());
        }
    }

    /// The occurrences later than an instant. The cost does not grow with an anchor's age, except under a COUNT.
    pub fn after<'a>(&'a self, instant: Instant, zone: &'a Zone) -> Occurrences<'a> {
        Occurrences::new(self, instant, zone)
    }

    /// Whether it has an occurrence at this instant.
    pub fn has(&self, at: Instant, zone: &Zone) -> bool {
        self.after(at - SECOND, zone).next().is_some_and(|next| next.at == at)
    }

    /// Every occurrence, from the first.
    pub fn all<'a>(&'a self, zone: &'a Zone) -> Occurrences<'a> {
        let starts = self.series().iter().map(Series::start);
        let first = self.singles().chain(starts).map(|moment| moment.instant(zone)).min();
        self.after(first.unwrap_or_default() - SECOND, zone)
    }

    /// When the last of its series ends, if all do.
    pub fn end(&self, zone: &Zone) -> Option<Instant> {
        let mut latest = None;
        for series in self.series() {
            let end = series.end(self.dst_gap, zone)?;
            latest = latest.max(Some(end));
        }
        latest
    }

    /// Whether it is safe to store and expand: its dates are in the years 1 to 9999, and its parts fit together.
    pub fn is_sound(&self) -> bool {
        (self.due().is_some() || self.has_rule() || self.has_no_date() && self.extra.is_empty())
            && self.series().iter().all(Series::is_sound)
            && self.since.is_none_or(|year| (1..=9999).contains(&year))
            && self.excluded_days.iter().all(in_range)
            && self.singles().chain(self.excluded.iter().copied()).all(Moment::is_in_range)
    }

    /// Whether an exclusion, or an exception of each series, covers a time.
    pub fn leaves_out(&self, moment: Moment, zone: &Zone) -> bool {
        self.excludes(moment.resolve(zone), zone)
            || self.series().iter().all(|series| series.excepts(moment.wall(zone)))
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
