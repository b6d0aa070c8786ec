//! One repeat of a schedule: a rule from an anchor, with its times of day and what it leaves out.

use std::fmt;
use std::str::FromStr;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::days::gives;
use super::{Exception, Frequency, MAX_SHIFT, Moment, Move, Rule, Times, Until, Walls, in_range, time_at, walls};
use crate::base::problem::{Problem, refuse};
use crate::holidays::DayKind;
use crate::zone::{Instant, Zone};

/// Written `ANCHOR RULE`, and then ` at:TIMES`, ` shift:DAYS` and ` except:EXCEPTION` for each that it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Series {
    /// Nothing is generated before it, and intervals are counted from it. A rule's move applies to it too.
    pub anchor: Moment,
    pub rule: Rule,
    /// The times of day, where the rule and the anchor cannot say them.
    pub times: Option<Times>,
    /// Days added to each day that the rule picks, as in "the day before the last Friday". The anchor and the end
    /// already include the shift.
    pub shift: i32,
    pub except: Vec<Exception>,
}

impl Series {
    /// A rule that runs on elapsed time is anchored on an instant, so that no change of zone moves it. Any other is
    /// anchored on a wall-clock time.
    pub fn new(anchor: Moment, rule: Rule, times: Option<Times>, zone: &Zone) -> Self {
        let anchor = match rule.elapsed_step() {
            Some(_) => Moment::Instant(anchor.instant(zone)),
            None => Moment::Wall(anchor.wall(zone)),
        };
        Self { anchor, rule, times, shift: 0, except: Vec::new() }
    }

    /// No occurrence is earlier than this.
    pub fn start(&self) -> Moment {
        match self.anchor {
            Moment::Wall(wall) => Moment::Wall(self.rule.place(wall.date()).and_time(wall.time())),
            instant => instant,
        }
    }

    /// When the rule's UNTIL ends the series. If the last day is not a working day and is moved to a later one, the end
    /// moves with it.
    pub fn until(&self, zone: &Zone) -> Option<Instant> {
        Some(match self.rule.until? {
            Until::Day(day) if self.rule.moved.is_some_and(Move::is_if_need_be) => {
                zone.end_of(day.max(self.rule.place(day)))
            }
            until => until.instant(zone),
        })
    }

    /// The anchor as the rule sees it, before the shift.
    pub fn origin(&self, zone: &Zone) -> NaiveDateTime {
        self.anchor.wall(zone) - TimeDelta::days(self.shift.into())
    }

    /// The rule with the days that it takes from the anchor written out.
    pub fn full_rule(&self, zone: &Zone) -> std::borrow::Cow<'_, Rule> {
        self.rule.with_days_of(self.origin(zone).date())
    }

    /// Its wall-clock times from `from` on, before its end and its exceptions.
    pub fn walls(&self, zone: &Zone, from: NaiveDateTime) -> Walls<'_> {
        Walls::shifted(&self.rule, self.times.as_ref(), self.anchor.wall(zone), from, self.shift)
    }

    /// The times of day of a series that goes by days.
    pub fn times_of_day(&self, zone: &Zone) -> Vec<NaiveTime> {
        let own = self.anchor.wall(zone).time();
        let offsets = match &self.times {
            Some(times) => times.offsets(),
            None if self.rule.names_times() => walls::time_offsets(&self.rule, own, Frequency::Daily),
            None => return vec![own],
        };
        offsets.into_iter().map(time_at).collect()
    }

    /// Whether a day fits the pattern of the series, even if it is before the anchor or after the end.
    pub fn falls_on(&self, day: NaiveDate, zone: &Zone) -> bool {
        gives(&self.full_rule(zone), self.origin(zone).date(), self.shift, day)
    }

    /// If an exception covers this time, the last time up to which it covers without a break.
    pub fn excepted_through(&self, wall: NaiveDateTime) -> Option<NaiveDateTime> {
        self.except.iter().find_map(|exception| exception.covers_through(wall))
    }

    /// Whether an exception covers this time.
    pub(crate) fn excepts(&self, wall: NaiveDateTime) -> bool {
        self.excepted_through(wall).is_some()
    }

    /// Whether its period is four weeks or more.
    pub(super) fn is_rare(&self) -> bool {
        match self.rule.frequency {
            Frequency::Minutely => self.rule.interval >= 28 * 24 * 60,
            Frequency::Hourly => self.rule.interval >= 28 * 24,
            Frequency::Daily if self.rule.among == Some(DayKind::Holiday) => true,
            Frequency::Daily => {
                self.rule.interval >= 28 || self.rule.cycle.is_some_and(|cycle| cycle.on == 1 && cycle.off >= 19)
            }
            Frequency::Weekly => self.rule.interval >= 4,
            Frequency::Monthly | Frequency::Yearly => true,
        }
    }

    /// Whether its dates are in range and its parts fit together. A count cannot go with exceptions: a count needs
    /// every occurrence to be visited, and what an exception covers is jumped over.
    pub(super) fn is_sound(&self) -> bool {
        let ends_in_range = match self.rule.until {
            Some(Until::Moment(until)) => until.is_in_range(),
            Some(Until::Day(day)) => in_range(&day),
            None => true,
        };
        self.anchor.is_in_range()
            && ends_in_range
            && (-MAX_SHIFT..=MAX_SHIFT).contains(&self.shift)
            && (self.rule.count.is_none() || self.except.is_empty())
            && (self.rule.is_standard() || self.rule.frequency >= Frequency::Daily)
            && self.except.iter().all(Exception::is_sound)
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.anchor, self.rule)?;
        if let Some(times) = &self.times {
            write!(f, " at:{times}")?;
        }
        if self.shift != 0 {
            write!(f, " shift:{}", self.shift)?;
        }
        for exception in &self.except {
            write!(f, " except:{exception}")?;
        }
        Ok(())
    }
}

impl FromStr for Series {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let malformed = || refuse(format!("\"{text}\" is not a series"));
        let mut fields = text.split(' ');
        let anchor = fields.next().ok_or_else(malformed)?.parse()?;
        let rule = fields.next().ok_or_else(malformed)?.parse()?;
        let mut series = Self { anchor, rule, times: None, shift: 0, except: Vec::new() };
        for field in fields {
            match field.split_once(':') {
                Some(("at", times)) => series.times = Some(times.parse()?),
                Some(("shift", days)) => series.shift = days.parse().map_err(|_| malformed())?,
                Some(("except", exception)) => series.except.push(exception.parse()?),
                _ => return Err(malformed()),
            }
        }
        Ok(series)
    }
}
