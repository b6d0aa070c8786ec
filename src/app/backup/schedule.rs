//! Schedules as a backup and a payload hold them. The types are apart from those of `crate::schedule`, so that a change
//! there cannot change the format by accident.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::base::problem::Problem;
use crate::holidays::WorkdaysKey;
use crate::schedule::{AfterDone, DstGap, Exception, Moment, Repeat, Rule, Schedule, Series, Times};
use crate::system::context::Context;
use crate::zone::Zone;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenSchedule {
    zone: Option<String>,
    repeat: WrittenRepeat,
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
enum WrittenRepeat {
    Never { due: Moment },
    AfterDone { due: Moment, repeat: AfterDone },
    Series(Vec<WrittenSeries>),
    NoDate,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Series")]
struct WrittenSeries {
    anchor: Moment,
    rule: Rule,
    times: Option<Times>,
    shift: i32,
    except: Vec<WrittenException>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Exception")]
struct WrittenException {
    from: NaiveDate,
    rule: Rule,
    shift: i32,
    /// The first and the last second of the day that it covers.
    seconds: [u32; 2],
}

impl From<Schedule> for WrittenSchedule {
    fn from(own: Schedule) -> Self {
        let holidays = own.workdays().map(|workdays| workdays.key().to_string()).filter(|key| !key.is_empty());
        let Schedule { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, since } = own;
        let repeat = match repeat {
            Repeat::NoDate => WrittenRepeat::NoDate,
            Repeat::Never(due) => WrittenRepeat::Never { due },
            Repeat::AfterDone(due, repeat) => WrittenRepeat::AfterDone { due, repeat },
            Repeat::Series(all) => WrittenRepeat::Series(all.into_iter().map(WrittenSeries::from).collect()),
        };
        Self { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, holidays, since }
    }
}

impl WrittenSchedule {
    /// The schedule and its zone, with this machine's holidays and zone rules.
    pub(crate) fn restore(self, context: &Context) -> Result<(Schedule, Zone), Problem> {
        let key = WorkdaysKey::from_stored(self.holidays.as_deref().unwrap_or_default());
        let mut schedule = Schedule::from(self);
        if schedule.workdays().is_some() {
            schedule.set_workdays(&context.holidays.of(&key));
        }
        let zone = context.zones.of(schedule.zone.as_deref())?;
        Ok((schedule, zone))
    }
}

impl From<WrittenSchedule> for Schedule {
    fn from(written: WrittenSchedule) -> Self {
        let WrittenSchedule {
            zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, since, ..
        } = written;
        let repeat = match repeat {
            WrittenRepeat::NoDate => Repeat::NoDate,
            WrittenRepeat::Never { due } => Repeat::Never(due),
            WrittenRepeat::AfterDone { due, repeat } => Repeat::AfterDone(due, repeat),
            WrittenRepeat::Series(all) => Repeat::Series(all.into_iter().map(Series::from).collect()),
        };
        Self { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days, since }
    }
}

impl From<Series> for WrittenSeries {
    fn from(Series { anchor, rule, times, shift, except }: Series) -> Self {
        Self { anchor, rule, times, shift, except: except.into_iter().map(WrittenException::from).collect() }
    }
}

impl From<WrittenSeries> for Series {
    fn from(WrittenSeries { anchor, rule, times, shift, except }: WrittenSeries) -> Self {
        Self { anchor, rule, times, shift, except: except.into_iter().map(Exception::from).collect() }
    }
}

impl From<Exception> for WrittenException {
    fn from(Exception { from, rule, shift, seconds }: Exception) -> Self {
        Self { from, rule, shift, seconds: [*seconds.start(), *seconds.end()] }
    }
}

impl From<WrittenException> for Exception {
    fn from(WrittenException { from, rule, shift, seconds: [first, last] }: WrittenException) -> Self {
        Self { from, rule, shift, seconds: first..=last }
    }
}
