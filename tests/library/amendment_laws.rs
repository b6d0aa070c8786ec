//! An edit that gives only a start, an end or an exception changes nothing else, whatever the schedule is.

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta, Weekday};
use nudj::phrase::{self, Previous, Reading};
use nudj::schedule::{DstGap, Exception, Series, Setting, Times};
use proptest::prelude::*;
use proptest::sample::select;

use crate::phrase_laws::all_phrases;
use crate::support::{Judged, holds, setting};

const COMPARED: usize = 40;

const COURSES: [&str; 10] = [
    "daily at 8am for 1 week, then daily at 9pm",
    "daily at 8am and 8pm for 1 week, then daily at 8am for 1 week, then every other day at 8am for 2 weeks",
    "daily at 8am for 2 weeks, then fridays at 8am",
    "mondays 7am until march 1; and fridays 6pm",
    "21 days on 7 days off at 8am since jan 4",
    "every 2 weeks on monday and friday at 5pm",
    "monthly on the 1st or the next working day",
    "monthly on the 1st or the working day before",
    "3 working days before the 25th of every month",
    "daily at 8am 30 times",
];

/// A schedule some days after it was added.
struct Life {
    old: Reading,
    setting: Setting,
}

impl Life {
    fn times(&self, reading: &Reading) -> Vec<NaiveDateTime> {
        let coming = reading.schedule.after(self.setting.now, &reading.zone);
        coming.take(COMPARED).map(|next| reading.zone.wall(next.at)).collect()
    }

    /// The coming times after an edit, or `None` if it is refused.
    fn edited(&self, text: &str) -> Option<Vec<NaiveDateTime>> {
        let Reading { schedule, zone, .. } = &self.old;
        let previous = Previous { schedule, zone, last: None, next: None };
        Some(self.times(&phrase::read(text, &self.setting, Some(previous)).ok()?))
    }

    fn has_count(&self) -> bool {
        self.old.schedule.series().iter().any(|series| series.rule.count.is_some())
    }
}

/// Checks a law of a schedule's coming times and of the day of one of them. The law says whether it could judge them.
fn holds_for_lives(at_least: usize, law: impl Fn(&Life, &[NaiveDateTime], NaiveDate) -> Result<bool, TestCaseError>) {
    let judged = Judged::default();
    let texts = prop_oneof![3 => all_phrases(), 1 => select(COURSES.to_vec()).prop_map(str::to_owned)];
    holds(400, (texts, 0..20i64, 0..COMPARED), |(text, days, index)| {
        // No day is then without its time, as one with a clock change would be.
        let mut setting = setting();
        setting.defaults.dst_gap = DstGap::Shift;
        let Ok(old) = phrase::read(&text, &setting, None) else { return Err(TestCaseError::reject("no schedule")) };
        let now = setting.now + TimeDelta::days(days);
        let setting = Setting { now, zone: old.zone.clone(), pinned: old.schedule.zone.is_some(), ..setting };
        let life = Life { old, setting };
        let times = life.times(&life.old);
        if life.old.schedule.has_rule() && !times.is_empty() && law(&life, &times, times[index % times.len()].date())? {
            judged.count();
        }
        Ok(())
    });
    judged.assert_at_least(at_least);
}

fn those(times: &[NaiveDateTime], is_wanted: impl Fn(NaiveDate) -> bool) -> Vec<NaiveDateTime> {
    times.iter().copied().filter(|time| is_wanted(time.date())).collect()
}

#[test]
fn an_earlier_end_cuts_the_times_and_changes_none() {
    holds_for_lives(200, |life, times, day| {
        let Some(new) = life.edited(&format!("until {day}")) else { return Ok(false) };
        // The last day can gain times, if a count ran out in the middle of it.
        let kept = those(times, |each| each <= day);
        let within = those(&new, |each| each <= day);
        prop_assert!(within == kept || kept == times && new.starts_with(times), "{:?}", new);
        // An end on a day off moves with that day's occurrence.
        let is_moved = life.old.schedule.rules().any(|rule| rule.moved.is_some());
        prop_assert!(within == new || is_moved && new[new.len() - 1].date() < day + TimeDelta::days(4), "{:?}", new);
        Ok(true)
    });
}

#[test]
fn a_later_end_a_length_or_a_count_adds_no_time_before_the_old_end() {
    holds_for_lives(200, |life, times, _| {
        let mut judged = false;
        for text in ["until 2999-01-01", "for 500 years", "50 times in all", "forever"] {
            if let Some(new) = life.edited(text) {
                prop_assert!(new.starts_with(times), "{}: {:?}", text, new);
                judged = true;
            }
        }
        Ok(judged)
    });
}

#[test]
fn an_exception_takes_only_its_own_days_and_does_not_use_up_a_count() {
    holds_for_lives(200, |life, times, day| {
        let Some(new) = life.edited(&format!("except {day}")) else { return Ok(false) };
        prop_assert!(new.starts_with(&those(times, |each| each != day)), "{:?}", new);
        prop_assert!(new.iter().all(|time| time.date() != day));
        if life.has_count() && life.old.schedule.series().len() == 1 {
            prop_assert_eq!(new.len(), times.len());
        }
        // A window that runs past midnight belongs to the weekday on which it opens.
        let is_overnight = |series: &Series| matches!(series.times, Some(Times::Window { from, to, .. }) if to < from);
        if life.old.schedule.extra.is_empty()
            && !life.old.schedule.series().iter().any(is_overnight)
            && let Some(new) = life.edited("except sundays")
        {
            prop_assert!(new.starts_with(&those(times, |each| each.weekday() != Weekday::Sun)), "{:?}", new);
        }
        Ok(true)
    });
}

#[test]
fn a_time_with_a_start_keeps_the_days_and_all_the_times_before_the_start() {
    holds_for_lives(100, |life, times, day| {
        let is_by_days = life.old.schedule.step_minutes().is_none();
        // An exception like "Tuesday evenings" may cover the new time and not the old.
        let mut exceptions = life.old.schedule.series().iter().flat_map(|series| &series.except);
        let excepts_times = exceptions.any(|exception| exception.seconds != Exception::ALL_DAY);
        if !is_by_days || excepts_times || day == times[0].date() {
            return Ok(false);
        }
        let Some(new) = life.edited(&format!("23:11 from {day}")) else { return Ok(false) };
        let mut wanted = those(times, |each| each < day);
        for time in those(times, |each| each >= day) {
            wanted.push(time.date().and_hms_opt(23, 11, 0).unwrap());
        }
        wanted.dedup();
        prop_assert!(new.starts_with(&wanted) && (times.len() == COMPARED || new == wanted), "{:?}", new);
        Ok(true)
    });
}

#[test]
fn leaving_out_one_time_keeps_all_the_others() {
    holds_for_lives(200, |life, times, day| {
        let Some(time) = times.iter().find(|time| time.date() == day) else { return Ok(false) };
        let Some(new) = life.edited(&format!("except {day} at {}", time.format("%H:%M"))) else { return Ok(false) };
        let others: Vec<_> = times.iter().copied().filter(|other| other != time).collect();
        prop_assert!(new.starts_with(&others) && !new.contains(time), "{:?}", new);
        Ok(true)
    });
}
