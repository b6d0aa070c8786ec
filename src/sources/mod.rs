//! Reads contacts and Taskwarrior's tasks as drafts of reminders. The code is pure.

mod period;
pub mod taskwarrior;
pub mod vcard;

use crate::schedule::{DstGap, Moment, Rule, Schedule, Setting, ShortMonth};
use crate::zone::Zone;

/// A schedule in the zone that `add` would give it. Nothing is skipped: a day that a month lacks becomes its last day,
/// and a time that the clocks jump over is shifted.
fn timing(first: chrono::NaiveDateTime, rule: Option<Rule>, setting: &Setting) -> (Schedule, Zone) {
    let zone = setting.zone.clone();
    let mut schedule = match rule {
        Some(rule) => Schedule::by_rule(Moment::Wall(first), rule, &zone),
        None => Schedule::once(Moment::Wall(first)),
    };
    schedule.set_short_month(ShortMonth::LastDay, &zone);
    schedule.dst_gap = DstGap::Shift;
    if setting.pinned {
        schedule.zone = Some(zone.name().to_owned());
    }
    (schedule, zone)
}
