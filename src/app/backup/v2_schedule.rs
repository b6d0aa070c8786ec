//! Schedules in backup version 2.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::common::{Days, Moments};
use crate::schedule::{self, DstGap, Moment, Rule, Span, Times};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    zone: Option<String>,
    repeat: Repeat,
    dst_gap: DstGap,
    tells_short_months: bool,
    extra: Moments,
    excluded: Moments,
    excluded_days: Days,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Repeat {
    Never { due: Moment },
    AfterDone { due: Moment, length: Span },
    Series(Vec<Series>),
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

impl From<schedule::Schedule> for Schedule {
    fn from(own: schedule::Schedule) -> Self {
        let schedule::Schedule { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days } = own;
        let repeat = match repeat {
            schedule::Repeat::Never(due) => Repeat::Never { due },
            schedule::Repeat::AfterDone(due, length) => Repeat::AfterDone { due, length },
            schedule::Repeat::Series(all) => Repeat::Series(all.into_iter().map(Series::from).collect()),
        };
        Self { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days }
    }
}

impl From<Schedule> for schedule::Schedule {
    fn from(Schedule { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days }: Schedule) -> Self {
        let repeat = match repeat {
            Repeat::Never { due } => schedule::Repeat::Never(due),
            Repeat::AfterDone { due, length } => schedule::Repeat::AfterDone(due, length),
            Repeat::Series(all) => schedule::Repeat::Series(all.into_iter().map(schedule::Series::from).collect()),
        };
        Self { zone, repeat, dst_gap, tells_short_months, extra, excluded, excluded_days }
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
