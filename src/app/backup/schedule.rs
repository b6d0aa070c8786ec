//! Schedules as a backup and a task hold them.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::base::problem::Problem;
use crate::holidays::WorkdaysKey;
use crate::schedule::{self, AfterDone, DstGap, Moment, Rule, Times};
use crate::system::context::Context;
use crate::zone::Zone;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenSchedule {
    zone: Option<String>,
    repeat: Repeat,
    dst_gap: DstGap,
    tells_short_months: bool,
    extra: BTreeSet<Moment>,
    excluded: BTreeSet<Moment>,
    excluded_days: BTreeSet<NaiveDate>,
    /// The code of its region.
    holidays: Option<String>,
    since: Option<i32>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Repeat {
    Never { due: Moment },
    AfterDone { due: Moment, repeat: AfterDone },
    Series(Vec<Series>),
    NoDate,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Series {
    anchor: Moment,
    rule: Rule,
    times: Option<Times>,
    shift: i32,
    except: Vec<Exception>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Exception {
    from: NaiveDate,
    rule: Rule,
    shift: i32,
    seconds: [u32; 2],
}

impl From<schedule::Schedule> for WrittenSchedule {
    fn from(own: schedule::Schedule) -> Self {
        let holidays = own.workdays().map(|workdays| workdays.key().to_string()).filter(|key| !key.is_empty());
        let schedule::Schedule { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, since } =
            own;
        let repeat = match repeat {
            schedule::Repeat::NoDate => Repeat::NoDate,
            schedule::Repeat::Never(due) => Repeat::Never { due },
            schedule::Repeat::AfterDone(due, repeat) => Repeat::AfterDone { due, repeat },
            schedule::Repeat::Series(all) => Repeat::Series(all.into_iter().map(Series::from).collect()),
        };
        Self { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, holidays, since }
    }
}

impl WrittenSchedule {
    /// With this machine's holidays and zone rules.
    pub fn restore(self, context: &Context) -> Result<(schedule::Schedule, Zone), Problem> {
        let key = WorkdaysKey::from_stored(self.holidays.as_deref().unwrap_or_default());
        let mut schedule = schedule::Schedule::from(self);
        if schedule.workdays().is_some() {
            schedule.set_workdays(&context.holidays.of(&key));
        }
        let zone = context.zones.of(schedule.zone.as_deref())?;
        Ok((schedule, zone))
    }
}

impl From<WrittenSchedule> for schedule::Schedule {
    fn from(written: WrittenSchedule) -> Self {
        let WrittenSchedule {
            zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, since, ..
        } = written;
        let repeat = match repeat {
            Repeat::NoDate => schedule::Repeat::NoDate,
            Repeat::Never { due } => schedule::Repeat::Never(due),
            Repeat::AfterDone { due, repeat } => schedule::Repeat::AfterDone(due, repeat),
            Repeat::Series(all) => schedule::Repeat::Series(all.into_iter().map(schedule::Series::from).collect()),
        };
        Self { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, since }
    }
}

impl From<schedule::Series> for Series {
    fn from(schedule::Series { anchor, rule, times, shift, except }: schedule::Series) -> Self {
        let written = |schedule::Exception { from, rule, shift, seconds }| Exception {
            from,
            rule,
            shift,
            seconds: [*seconds.start(), *seconds.end()],
        };
        Self { anchor, rule, times, shift, except: except.into_iter().map(written).collect() }
    }
}

impl From<Series> for schedule::Series {
    fn from(Series { anchor, rule, times, shift, except }: Series) -> Self {
        let read = |Exception { from, rule, shift, seconds: [first, last] }| schedule::Exception {
            from,
            rule,
            shift,
            seconds: first..=last,
        };
        Self { anchor, rule, times, shift, except: except.into_iter().map(read).collect() }
    }
}
