//! Breaks a reminder's coming times into parts that one RRULE each can say.

use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta, Timelike};

use super::timing::MOST_LISTED;
use crate::base::english;
use crate::reminder::Reminder;
use crate::schedule::{
    DstGap, Frequency, GAP_YEARS, Moment, Occurrence, Repeat, Rule, Schedule, Series, Skip, Until, time_at,
};
use crate::zone::{DAY, Instant, SECOND, Zone};

/// The times of one VEVENT.
pub struct Part {
    pub start: Moment,
    pub rule: Option<Rule>,
    pub extra: Vec<Moment>,
    pub excluded: Vec<Moment>,
}

/// How many occurrences of a part are searched for those that an exception takes, or that an earlier part gives.
const MOST_SEARCHED: usize = 12_000;

/// One plain RRULE, and the series that it is a part of.
struct Plain<'a> {
    schedule: Schedule,
    whole: &'a Series,
}

/// The parts, and what they cannot say.
pub fn parts(reminder: &Reminder, now: Instant) -> (Vec<Part>, Option<String>) {
    let (schedule, zone) = (reminder.schedule(), reminder.zone());
    let (true, Some(coming)) = (schedule.has_rule(), reminder.goes_on_at(now)) else {
        return (listed(reminder, reminder.upcoming(now).take(MOST_LISTED).collect()), None);
    };
    let standard: Option<Vec<Series>> =
        schedule.series().iter().map(|each| each.as_standard(schedule.dst_gap, zone)).collect();
    let Some(plain) = standard.as_deref().and_then(|standard| plain_rules(reminder, standard)) else {
        return all_listed(reminder, now);
    };
    // A series that nothing holds back keeps its real start; otherwise it starts where it goes on.
    let is_unhindered = schedule.after(now, zone).next().is_some_and(|next| next.at == coming);
    let from_the_start = is_unhindered && schedule.only_rule().is_some_and(|rule| rule.frequency >= Frequency::Daily);
    let floor = if from_the_start { schedule.anchor().instant(zone) } else { coming } - SECOND;
    let singles = singles(reminder, floor, now);
    let (mut parts, mut loss) = (Vec::new(), None);
    for (index, Plain { schedule: each, whole }) in plain.iter().enumerate() {
        let floor = floor.max(whole.anchor.instant(zone) - SECOND);
        let (mut coming, mut rule) = (each.after(floor, zone), each.series()[0].rule.clone());
        let Some(first) = coming.next() else { continue };
        // A time shifted out of a gap fires later than those that follow it on the clock.
        let first_hour = coming.take_while(|next| next.at - first.at <= TimeDelta::hours(1));
        let start = first_hour.map(|next| next.moment).fold(first.moment, Moment::min);
        let mut excluded = holes(reminder, each, floor, now);
        if excluded.len() > MOST_SEARCHED {
            return all_listed(reminder, now);
        }
        let (taken, searched_to) = taken_by_others(&plain[index], &plain[..index], floor, zone);
        excluded.extend(taken);
        // The first part holds the RDATEs, so an EXDATE there would take them away, and another part must lack them.
        excluded.retain(|hole| !singles.contains(&hole.instant(zone)));
        let doubled = singles.iter().filter(|at| !parts.is_empty() && each.has(**at, zone));
        excluded.extend(doubled.map(|at| written(each, *at, zone)));
        excluded.sort_unstable();
        excluded.dedup();
        let end = rule.until.map(|until| until.instant(zone));
        if schedule.dst_gap != DstGap::Shift {
            let gaps = each.times_in_gaps(floor, zone);
            if !gaps.is_empty() && end.is_none() {
                loss = Some(format!(
                    "calendars shift a time that a clock change jumps over, so those of the next {GAP_YEARS} years are excluded by date"
                ));
            }
            excluded.extend(gaps.into_iter().map(Moment::Wall));
        }
        if let Some(last) = searched_to {
            loss = Some(format!("no RRULE says what it leaves out, so that is listed up to {}", english::date(last)));
        }
        let keeps_count = plain.len() == 1 && from_the_start && excluded.is_empty() && end == schedule.end(zone);
        if whole.rule.count.is_some() && keeps_count {
            (rule.count, rule.until) = (whole.rule.count, None);
        } else if schedule.zone.is_none() {
            // A floating start needs a floating end.
            rule.until = end.map(|end| Until::Moment(written(each, end, zone)));
        }
        let extra = singles.iter().filter(|_| parts.is_empty()).map(|at| written(each, *at, zone)).collect();
        parts.push(Part { start, rule: Some(rule), extra, excluded });
    }
    (if parts.is_empty() { listed(reminder, singles) } else { parts }, loss)
}

fn all_listed(reminder: &Reminder, now: Instant) -> (Vec<Part>, Option<String>) {
    let times: Vec<Instant> = reminder.upcoming(now).take(MOST_LISTED).collect();
    let loss = (times.len() == MOST_LISTED)
        .then(|| format!("no common RRULE says its repeat, so the next {MOST_LISTED} times are listed"));
    (listed(reminder, times), loss)
}

/// An instant in the form of a schedule's own times.
fn written(schedule: &Schedule, at: Instant, zone: &Zone) -> Moment {
    if schedule.goes_by_the_clock() { Moment::Wall(zone.wall(at)) } else { Moment::Instant(at) }
}

fn listed(reminder: &Reminder, times: Vec<Instant>) -> Vec<Part> {
    let mut moments = times.into_iter().map(|at| written(reminder.schedule(), at, reminder.zone()));
    let part = |start| Part { start, rule: None, extra: Vec::new(), excluded: Vec::new() };
    Vec::from_iter(moments.next().map(part).map(|part| Part { extra: moments.collect(), ..part }))
}

/// The times that are overdue, moved or added, and so come from no rule.
fn singles(reminder: &Reminder, floor: Instant, now: Instant) -> Vec<Instant> {
    let overdue = reminder.upcoming(now).take_while(|at| *at <= now.min(floor));
    let extra = reminder.schedule().extra.iter().map(|extra| extra.instant(reminder.zone()));
    let mut singles: Vec<Instant> = overdue.chain(reminder.rings_apart(now)).collect();
    singles.extend(extra.filter(|at| *at > floor && *at <= now || reminder.forecast(*at).next() == Some(*at)));
    singles.sort_unstable();
    singles.dedup();
    singles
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
    stretches.flat_map(within).take(MOST_SEARCHED + 1).map(|next| next.moment).collect()
}

/// The occurrences of a part that its series excepts, or that an earlier part gives as well. If there may be more, also
/// the day of the last one.
fn taken_by_others(part: &Plain, earlier: &[Plain], floor: Instant, zone: &Zone) -> (Vec<Moment>, Option<NaiveDate>) {
    let others = earlier.iter().filter(|other| !std::ptr::eq(other.whole, part.whole));
    let others =
        others.map(|other| Series { except: other.whole.except.clone(), ..other.schedule.series()[0].clone() });
    let others = Schedule { repeat: Repeat::Series(others.collect()), ..part.schedule.clone() };
    if !others.has_rule() && part.whole.except.is_empty() {
        return (Vec::new(), None);
    }
    let horizon = floor + TimeDelta::days(GAP_YEARS * 366);
    let mut own = part.schedule.after(floor, zone);
    let is_taken =
        |next: &Occurrence| part.whole.excepted_through(next.moment.wall(zone)).is_some() || others.has(next.at, zone);
    let searched = own.by_ref().take(MOST_SEARCHED).take_while(|next| next.at < horizon);
    let taken: Vec<Moment> = searched.filter(is_taken).take(MOST_LISTED).map(|next| next.moment).collect();
    let comes_round = others.has_rule() || part.whole.except.iter().any(|exception| exception.last_day().is_none());
    let has_more = (comes_round || taken.len() == MOST_LISTED) && own.next().is_some();
    let last = taken.last().filter(|_| has_more).map(|last| last.wall(zone).date());
    (taken, last)
}

/// Schedules of one plain RRULE each, which together give the days and times of all the series, each up to its end.
fn plain_rules<'a>(reminder: &Reminder, series: &'a [Series]) -> Option<Vec<Plain<'a>>> {
    let (schedule, zone) = (reminder.schedule(), reminder.zone());
    let mut all = Vec::new();
    for whole in series {
        let end = [whole.end(schedule.dst_gap, zone), reminder.falls_silent_at()].into_iter().flatten().min();
        for (anchor, mut rule) in anchored_rules(whole, zone)? {
            rule.until = end.map(|end| Until::Moment(Moment::Instant(end)));
            let schedule = Schedule { dst_gap: schedule.dst_gap, ..Schedule::by_rule(anchor, rule, zone) };
            all.push(Plain { schedule, whole });
        }
    }
    Some(all)
}

fn anchored_rules(series: &Series, zone: &Zone) -> Option<Vec<(Moment, Rule)>> {
    let anchor = series.anchor.wall(zone);
    let mut all = Vec::new();
    for rule in without_skip(series.full_rule(zone).endless().shifted(series.shift.into())?)? {
        let Some(times) = &series.times else {
            all.push((series.anchor, rule));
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
            all.push((Moment::Wall(day.and_time(time_at(offsets[0]))), rule));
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
