//! Breaks a reminder's coming times into parts that one VEVENT each can say.
//!
//! A part is a plain RRULE, with an EXDATE for each of its times at which the reminder does not ring. The first part
//! also has an RDATE for each time that comes from no rule. Where no RRULE fits, the times are listed in a single part.

use chrono::{NaiveDate, NaiveTime, TimeDelta};

use super::plain_rules::{PlainRule, plain_rules};
use super::timing::MOST_LISTED;
use crate::base::english;
use crate::holidays::DayKind;
use crate::reminder::Reminder;
use crate::schedule::{DstGap, Frequency, GAP_HORIZON, GAP_YEARS, Moment, Repeat, Rule, Schedule, Series, Until};
use crate::zone::{DAY, Instant, SECOND, Zone};

/// How many occurrences of a part are searched for those that an exception covers, or that an earlier part gives.
const MOST_SEARCHED: usize = 12_000;

/// The times of one VEVENT.
pub(super) struct EventTimes {
    pub start: Moment,
    pub rule: Option<Rule>,
    pub extra: Vec<Moment>,
    pub excluded: Vec<Moment>,
}

/// The parts of a reminder, and a note for the user if there is something that they cannot say.
pub(super) fn parts(reminder: &Reminder, now: Instant) -> (Vec<EventTimes>, Option<String>) {
    let schedule = reminder.schedule();
    let zone = reminder.zone();
    let coming = if schedule.has_rule() { reminder.goes_on_at(now) } else { None };
    let Some(coming) = coming else {
        let times: Vec<_> = reminder.upcoming(now).take(MOST_LISTED).collect();
        return (listed(reminder, &times), None);
    };
    let mut standard = Vec::new();
    for series in schedule.series() {
        standard.push(series.as_standard(schedule.dst_gap, zone).unwrap_or_else(|| series.clone()));
    }
    let Some(rules) = plain_rules(reminder, &standard) else { return all_listed(reminder, coming, now) };
    // A simple series keeps its real start, unless a skip or a pause holds back its next time. Any other starts at the
    // next time at which it rings.
    let is_unhindered = schedule.after(now, zone).next().is_some_and(|next| next.at == coming);
    let keeps_start = is_unhindered && schedule.only_rule().is_some_and(|rule| rule.frequency >= Frequency::Daily);
    let floor = if keeps_start { schedule.anchor().instant(zone) } else { coming } - SECOND;
    let singles = singles(reminder, floor, now);
    let mut parts = Vec::new();
    let mut loss = None;
    for (index, plain) in rules.iter().enumerate() {
        let own = &plain.schedule;
        let floor = floor.max(plain.whole.anchor.instant(zone) - SECOND);
        let Some(start) = start_after(own, floor, zone) else { continue };
        let Some(mut excluded) = holes(reminder, own, floor, now) else { return all_listed(reminder, coming, now) };
        let (unwanted, listed_up_to) = unwanted_times(plain, &rules[..index], floor, zone);
        excluded.extend(unwanted);
        // The first part has the RDATEs, which an EXDATE at the same time would cancel. A later part must not give them
        // a second time.
        excluded.retain(|hole| !singles.contains(&hole.instant(zone)));
        let mut extra = Vec::new();
        for &at in &singles {
            if parts.is_empty() {
                extra.push(written(own, at, zone));
            } else if own.has(at, zone) {
                excluded.push(written(own, at, zone));
            }
        }
        excluded.sort_unstable();
        excluded.dedup();
        let mut rule = plain.series().rule.clone();
        let end = rule.until.map(|until| until.instant(zone));
        if schedule.dst_gap != DstGap::Shift {
            let gaps = own.times_in_gaps(floor, zone);
            if !gaps.is_empty() && end.is_none() {
                loss = Some(format!(
                    "calendars shift a time that a clock change jumps over, so those of the next {GAP_YEARS} years are excluded by date"
                ));
            }
            excluded.extend(gaps.into_iter().map(Moment::Wall));
        }
        if let Some(last) = listed_up_to {
            loss = Some(format!("no RRULE says what it leaves out, so that is listed up to {}", english::date(last)));
        }
        let is_the_whole_series = rules.len() == 1 && keeps_start && excluded.is_empty();
        if plain.whole.rule.count.is_some() && is_the_whole_series && end == schedule.end(zone) {
            rule.count = plain.whole.rule.count;
            rule.until = None;
        } else if schedule.zone.is_none() {
            // A floating start needs a floating end.
            rule.until = end.map(|end| Until::Moment(written(own, end, zone)));
        }
        parts.push(EventTimes { start, rule: Some(rule), extra, excluded });
    }
    (if parts.is_empty() { listed(reminder, &singles) } else { parts }, loss)
}

/// The DTSTART for the occurrences after `floor`: the earliest of them by the clock. That need not be the first to
/// happen, since 02:30 shifted out of a gap happens after 03:00.
fn start_after(schedule: &Schedule, floor: Instant, zone: &Zone) -> Option<Moment> {
    let mut coming = schedule.after(floor, zone);
    let first = coming.next()?;
    let mut start = first.moment;
    for next in coming.take_while(|next| next.at - first.at <= TimeDelta::hours(1)) {
        start = start.min(next.moment);
    }
    Some(start)
}

/// The part of a repeat that no RRULE can say. It goes as far ahead as exclusions do, counted from the `coming` time or
/// from the end of a skip or a pause.
fn all_listed(reminder: &Reminder, coming: Instant, now: Instant) -> (Vec<EventTimes>, Option<String>) {
    let horizon = reminder.silences().map(|silence| *silence.end()).fold(coming, Instant::max) + GAP_HORIZON;
    let mut times = Vec::new();
    let mut loss = None;
    for at in reminder.upcoming(now) {
        if at > horizon || times.len() == MOST_LISTED {
            loss = Some(format!("no common RRULE says its repeat, so the next {} times are listed", times.len()));
            break;
        }
        times.push(at);
    }
    (listed(reminder, &times), loss)
}

/// An instant in the form of a schedule's own times.
fn written(schedule: &Schedule, at: Instant, zone: &Zone) -> Moment {
    if schedule.goes_by_the_clock() { Moment::Wall(zone.wall(at)) } else { Moment::Instant(at) }
}

/// One part with no rule that has these times, or no part if there are none.
fn listed(reminder: &Reminder, times: &[Instant]) -> Vec<EventTimes> {
    let mut moments = times.iter().map(|at| written(reminder.schedule(), *at, reminder.zone()));
    let Some(start) = moments.next() else { return Vec::new() };
    vec![EventTimes { start, rule: None, extra: moments.collect(), excluded: Vec::new() }]
}

/// The times that are overdue, moved or added, and so come from no rule.
fn singles(reminder: &Reminder, floor: Instant, now: Instant) -> Vec<Instant> {
    let mut singles: Vec<Instant> = reminder.upcoming(now).take_while(|at| *at <= now.min(floor)).collect();
    singles.extend(reminder.rings_off_calendar(now));
    for extra in &reminder.schedule().extra {
        let at = extra.instant(reminder.zone());
        let has_passed_since_the_start = floor < at && at <= now;
        if has_passed_since_the_start || reminder.forecast(at).next() == Some(at) {
            singles.push(at);
        }
    }
    singles.sort_unstable();
    singles.dedup();
    singles
}

/// The occurrences of one part that the reminder excludes, skips or pauses. It is `None` if there are too many to list.
fn holes(reminder: &Reminder, part: &Schedule, floor: Instant, now: Instant) -> Option<Vec<Moment>> {
    let zone = reminder.zone();
    let mut stretches = Vec::new();
    for moment in &reminder.schedule().excluded {
        stretches.push(moment.instant(zone)..=moment.instant(zone));
    }
    for day in &reminder.schedule().excluded_days {
        stretches.push(zone.start_of(*day)..=zone.end_of(*day));
    }
    for silence in reminder.silences() {
        stretches.push(now.max(*silence.start())..=*silence.end());
    }
    let mut holes = Vec::new();
    for stretch in stretches {
        for next in part.after(floor.max(*stretch.start() - SECOND), zone) {
            if next.at > *stretch.end() {
                break;
            }
            if holes.len() == MOST_SEARCHED {
                return None;
            }
            holes.push(next.moment);
        }
    }
    Some(holes)
}

/// The occurrences of a part that an exception of its series covers, or that an earlier part gives as well. If there
/// may be more than were found, it also returns the day of the last one.
fn unwanted_times(
    part: &PlainRule,
    earlier: &[PlainRule],
    floor: Instant,
    zone: &Zone,
) -> (Vec<Moment>, Option<NaiveDate>) {
    // The parts of one series never share a time, so only those of other series count.
    let mut others = Vec::new();
    for other in earlier {
        if !std::ptr::eq(other.whole, part.whole) {
            others.push(Series { except: other.whole.except.clone(), ..other.series().clone() });
        }
    }
    if others.is_empty() && part.whole.except.is_empty() {
        return (Vec::new(), None);
    }
    let others = Schedule { repeat: Repeat::Series(others), ..part.schedule.clone() };
    let horizon = floor + GAP_HORIZON;
    let search = if !others.has_rule()
        && let Some(days) = holidays_to_search(part)
    {
        search_days(part, &days, floor, horizon, zone)
    } else {
        search_all(part, &others, floor, horizon, zone)
    };
    let never_ends = others.has_rule() || part.whole.except.iter().any(|exception| exception.last_day().is_none());
    let may_have_more = search.part_goes_on && (never_ends || search.found.len() == MOST_LISTED);
    let listed_up_to = match search.found.last() {
        Some(last) if may_have_more => Some(last.wall(zone).date()),
        _ => None,
    };
    (search.found, listed_up_to)
}

/// The result of a search for unwanted times. It stops at the first occurrence from the horizon on, or when it has
/// found as many as can be listed.
struct UnwantedSearch {
    found: Vec<Moment>,
    /// Whether the part has an occurrence after the one at which the search stopped.
    part_goes_on: bool,
}

/// Looks at each occurrence of a part in turn.
fn search_all(part: &PlainRule, others: &Schedule, floor: Instant, horizon: Instant, zone: &Zone) -> UnwantedSearch {
    let mut found = Vec::new();
    let mut own = part.schedule.after(floor, zone);
    for next in own.by_ref().take(MOST_SEARCHED) {
        if next.at >= horizon {
            break;
        }
        if part.whole.excepts(next.moment.wall(zone)) || others.has(next.at, zone) {
            found.push(next.moment);
        }
        if found.len() == MOST_LISTED {
            break;
        }
    }
    UnwantedSearch { found, part_goes_on: own.next().is_some() }
}

/// The days on which the exceptions of a part can begin, in order, if they cover nothing but holidays.
///
/// "Every working day" has some 7,000 occurrences before the horizon, and only some 300 of them are on holidays. It is
/// `None` for a part with several times a day, where [`search_all`] may stop at [`MOST_SEARCHED`] before the horizon.
fn holidays_to_search(part: &PlainRule) -> Option<Vec<NaiveDate>> {
    let rule = &part.series().rule;
    if !matches!(rule.frequency, Frequency::Daily | Frequency::Weekly) || rule.names_times() {
        return None;
    }
    let mut days = Vec::new();
    for exception in &part.whole.except {
        if exception.rule.among != Some(DayKind::Holiday) || exception.rule.moved.is_some() {
            return None;
        }
        for (holiday, _) in exception.rule.workdays.holidays() {
            days.push(holiday + DAY * exception.shift);
        }
    }
    days.sort_unstable();
    Some(days)
}

/// Finds the same as [`search_all`], but looks only at the occurrences on some days and on the day after each, which an
/// exception for a night reaches into.
fn search_days(part: &PlainRule, days: &[NaiveDate], floor: Instant, horizon: Instant, zone: &Zone) -> UnwantedSearch {
    let mut found = Vec::new();
    let mut searched_to = floor;
    for &day in days {
        // No zone is a day ahead of UTC, so this is before the day begins.
        let before_the_day = (day - DAY).and_time(NaiveTime::MIN).and_utc();
        if before_the_day >= horizon {
            break;
        }
        for next in part.schedule.after(searched_to.max(before_the_day), zone) {
            let wall = next.moment.wall(zone);
            if next.at >= horizon || wall.date() > day + DAY {
                break;
            }
            searched_to = next.at;
            if part.whole.excepts(wall) {
                found.push(next.moment);
            }
            if found.len() == MOST_LISTED {
                return UnwantedSearch { found, part_goes_on: part.schedule.after(next.at, zone).next().is_some() };
            }
        }
    }
    UnwantedSearch { found, part_goes_on: part.schedule.after(horizon - SECOND, zone).nth(1).is_some() }
}
