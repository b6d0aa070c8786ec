//! Breaks a reminder's coming times into parts that one RRULE each can say.

use std::collections::BTreeMap;

use chrono::{TimeDelta, Timelike};

use super::timing::MOST_LISTED;
use crate::reminder::Reminder;
use crate::schedule::{DstGap, Frequency, GAP_YEARS, Moment, Rule, Schedule, Skip, Until, time_at};
use crate::zone::{DAY, Instant, SECOND};

/// The times of one VEVENT.
pub struct Part {
    pub start: Moment,
    pub rule: Option<Rule>,
    pub extra: Vec<Moment>,
    pub excluded: Vec<Moment>,
}

/// The parts, and what they cannot say.
pub fn parts(reminder: &Reminder, now: Instant) -> (Vec<Part>, Option<String>) {
    let (schedule, zone) = (reminder.schedule(), reminder.zone());
    let is_absolute = matches!(schedule.anchor, Moment::Instant(_));
    let moment = |at: Instant| if is_absolute { Moment::Instant(at) } else { Moment::Wall(zone.wall(at)) };
    let listed = |times: Vec<Instant>| {
        let mut moments = times.into_iter().map(moment);
        Vec::from_iter(moments.next().map(|start| Part {
            start,
            rule: None,
            extra: moments.collect(),
            excluded: Vec::new(),
        }))
    };
    let (Some(rule), Some(coming)) = (schedule.rule(), reminder.goes_on_at(now)) else {
        return (listed(reminder.upcoming(now).take(MOST_LISTED).collect()), None);
    };
    let Some(series) = plain_series(reminder) else {
        let times: Vec<Instant> = reminder.upcoming(now).take(MOST_LISTED).collect();
        let loss = (times.len() == MOST_LISTED)
            .then(|| format!("no common RRULE says its repeat, so the next {MOST_LISTED} times are listed"));
        return (listed(times), loss);
    };
    // A series that nothing holds back keeps its real start; otherwise it starts where it goes on.
    let is_unhindered = schedule.after(now, zone).next().is_some_and(|next| next.at == coming);
    let from_the_start = is_unhindered && rule.frequency >= Frequency::Daily;
    let floor = if from_the_start { schedule.anchor.instant(zone) } else { coming } - SECOND;
    let overdue = reminder.upcoming(now).take_while(|at| *at <= now.min(floor));
    let extra = schedule.extra.iter().map(|extra| extra.instant(zone));
    let mut singles: Vec<Instant> = overdue.chain(reminder.rings_apart(now)).collect();
    singles.extend(extra.filter(|at| *at > floor && *at <= now || reminder.forecast(*at).next() == Some(*at)));
    singles.sort_unstable();
    singles.dedup();
    let end = [schedule.end(zone), reminder.falls_silent_at()].into_iter().flatten().min();
    let (is_alone, mut loss) = (series.len() == 1, None);
    let mut parts = Vec::new();
    for mut each in series {
        if let crate::schedule::Repeat::Rule { rule, .. } = &mut each.repeat {
            rule.until = end.map(|end| Until::Moment(Moment::Instant(end)));
        }
        let mut coming = each.after(floor, zone);
        let (Some(first), Some(mut own_rule)) = (coming.next(), each.rule().cloned()) else {
            continue;
        };
        // A time shifted out of a gap fires later than those that follow it on the clock.
        let first_hour = coming.take_while(|next| next.at - first.at <= TimeDelta::hours(1));
        let start = first_hour.map(|next| next.moment).fold(first.moment, Moment::min);
        let mut excluded = holes(reminder, &each, floor, now);
        // An EXDATE would also take away an RDATE at the same time.
        excluded.retain(|hole| !singles.contains(&hole.instant(zone)));
        if schedule.dst_gap != DstGap::Shift {
            let gaps = each.times_in_gaps(floor, zone);
            if !gaps.is_empty() && end.is_none() {
                loss = Some(format!(
                    "calendars shift a time that a clock change jumps over, so those of the next {GAP_YEARS} years are excluded by date"
                ));
            }
            excluded.extend(gaps.into_iter().map(Moment::Wall));
        }
        if rule.count.is_some() && is_alone && from_the_start && excluded.is_empty() && end == schedule.end(zone) {
            (own_rule.count, own_rule.until) = (rule.count, None);
        } else if schedule.zone.is_none() && !is_absolute {
            // A floating start needs a floating end.
            own_rule.until = end.map(|end| Until::Moment(moment(end)));
        }
        parts.push(Part {
            start,
            rule: Some(own_rule),
            extra: if parts.is_empty() { singles.iter().copied().map(moment).collect() } else { Vec::new() },
            excluded,
        });
    }
    (if parts.is_empty() { listed(singles) } else { parts }, loss)
}

/// The occurrences of one part that the reminder excludes, skips or passes over.
fn holes(reminder: &Reminder, part: &Schedule, floor: Instant, now: Instant) -> Vec<Moment> {
    let (schedule, zone) = (reminder.schedule(), reminder.zone());
    let stretches = (schedule.excluded.iter().map(|moment| (moment.instant(zone), moment.instant(zone))))
        .chain(schedule.excluded_days.iter().map(|day| (zone.start_of(*day), zone.end_of(*day))))
        .chain(reminder.silences().map(|silence| (now.max(*silence.start()), *silence.end())));
    let within = |(first, last): (Instant, Instant)| {
        part.after(floor.max(first - SECOND), zone).take_while(move |next| next.at <= last)
    };
    stretches.flat_map(within).map(|next| next.moment).collect()
}

/// Endless schedules of one plain RRULE each, which together give the reminder's days and times.
fn plain_series(reminder: &Reminder) -> Option<Vec<Schedule>> {
    let (schedule, zone) = (reminder.schedule(), reminder.zone());
    let anchor = schedule.anchor.wall(zone);
    let series = |anchor, rule| Schedule { dst_gap: schedule.dst_gap, ..Schedule::series(anchor, rule, None, zone) };
    let mut all = Vec::new();
    for rule in without_skip(schedule.rule()?.with_days_of(anchor.date()).endless())? {
        let Some(times) = schedule.times() else {
            all.push(series(schedule.anchor, rule));
            continue;
        };
        // Times on the same day that share their minute share a rule, unless BYSETPOS would count them.
        let mut groups: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for offset in times.offsets() {
            let alone = (!rule.positions.is_empty()).then_some(offset);
            groups.entry((offset >= 86_400, alone, offset % 3600)).or_default().push(offset);
        }
        for ((is_next_day, ..), offsets) in groups {
            let mut rule = rule.shifted(is_next_day.into())?;
            let day = if is_next_day && rule.interval > 1 { anchor.date() + DAY } else { anchor.date() };
            if offsets.len() > 1 {
                rule.hours = offsets.iter().map(|offset| time_at(*offset).hour() as i32).collect();
            }
            all.push(series(Moment::Wall(day.and_time(time_at(offsets[0]))), rule));
        }
    }
    Some(all)
}

/// Few programs know RFC 7529, so "the 30th or the last day" is written as the last of the 28th to the 30th.
fn without_skip(rule: Rule) -> Option<Vec<Rule>> {
    let plain = Rule { skip: Skip::Omit, ..rule.clone() };
    if rule.skip == Skip::Omit || !rule.meets_short_months() {
        return Some(vec![plain]);
    }
    let (&late, early) = rule.month_days.split_last()?;
    let by_month = rule.frequency == Frequency::Monthly || rule.months.len() == 1;
    let only_days =
        rule.weekdays.is_empty() && rule.positions.is_empty() && rule.year_days.is_empty() && rule.weeks.is_empty();
    if rule.skip != Skip::Backward || !only_days || late < 29 || early.iter().any(|day| !(1..28).contains(day)) {
        return None;
    }
    let with = |days: Vec<i32>| Rule { month_days: days, ..plain.clone() };
    if late == 31 {
        return Some(vec![with(early.iter().copied().chain([-1]).collect())]);
    }
    let last = Rule { positions: vec![-1], ..with((28..=late).collect()) };
    (by_month && !rule.names_times())
        .then(|| (!early.is_empty()).then(|| with(early.to_vec())).into_iter().chain([last]).collect())
}
