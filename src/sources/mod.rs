//! Other programs' files as reminders to be: contacts and Taskwarrior's tasks. Pure.

pub mod taskwarrior;
pub mod vcard;

use crate::schedule::{DstGap, Moment, Rule, Schedule, Setting, ShortMonth};
use crate::zone::Zone;

/// A schedule in the zone that `add` would give it. A day that a month lacks is its last, and no time is skipped.
fn timing(first: chrono::NaiveDateTime, rule: Option<Rule>, setting: &Setting) -> (Schedule, Zone) {
    let (first, zone) = (Moment::Wall(first), setting.zone.clone());
    let mut schedule = rule.map_or(Schedule::once(first), |rule| Schedule::by_rule(first, rule, &zone));
    schedule.set_short_month(ShortMonth::LastDay, &zone);
    (schedule.zone, schedule.dst_gap) = (setting.pinned.then(|| zone.name().to_owned()), DstGap::Shift);
    (schedule, zone)
}
