//! Export and then import keeps the occurrences.

use chrono::TimeDelta;
use nudj::ical::{Budget, Calendars, Writer};
use nudj::phrase;
use nudj::reminder::{Aim, Reminder, SnoozeEnd, Verb};
use nudj::schedule::{DstGap, Moment, Setting};
use nudj::zone::Instant;
use proptest::prelude::*;
use proptest::sample::select;

use crate::engine_laws::{anchors, rules, zones};
use crate::phrase_laws::all_phrases;
use crate::support::{Judged, holds, reminder, setting, zone};

const COMPARED: usize = 150;

fn keeps_its_times(reminder: &Reminder, setting: &Setting) -> Result<(), TestCaseError> {
    let now = setting.now;
    let mut writer = Writer::new(now, "store".into());
    writer.add(reminder);
    let (text, _) = writer.finish();
    let mut calendars = Calendars::new(setting);
    calendars.read(text.clone().into(), &mut Budget::default(), |_| {}).unwrap();
    let mut imported = Vec::new();
    for draft in calendars.into_events().0.flat_map(|event| event.drafts) {
        let (schedule, zone) = draft.timing.unwrap();
        imported.extend(schedule.after(now, &zone).take(COMPARED).map(|next| next.at));
    }
    imported.sort();
    // Clock changes are written out for 28 years.
    let early = |at: &Instant| *at < now + TimeDelta::days(27 * 365);
    let wanted: Vec<Instant> = reminder.upcoming(now).take(COMPARED).take_while(early).collect();
    prop_assert_eq!(imported.into_iter().take(COMPARED).take_while(early).collect::<Vec<_>>(), wanted, "{}", text);
    Ok(())
}

#[test]
fn phrases_keep_their_occurrences_through_skips_snoozes_moves_and_pauses() {
    let setting = setting();
    let changed = Judged::default();
    holds(400, (all_phrases(), 0..9, 1..2000i64), |(text, action, hours)| {
        let Ok(reading) = phrase::read(&text, &setting, None) else {
            return Err(TestCaseError::reject("not a schedule"));
        };
        let later = Moment::Instant(reading.first.at + TimeDelta::hours(hours)).resolve(&reading.zone);
        let (mut reminder, now) = (reminder(reading, setting.now), setting.now);
        let Ok(first) = reminder.target(Aim::Next, Verb::Move, now) else {
            return keeps_its_times(&reminder, &setting);
        };
        let three_days_on = later.at + TimeDelta::days(3);
        // A refusal leaves the reminder as it was, which is a case too.
        let outcome = match action {
            0 => reminder.skip(first, now).map(Some),
            1 => reminder.skip_within(later.at..=three_days_on, now).map(Some),
            2 => reminder.snooze(first, SnoozeEnd::At(later.moment), now).map(Some),
            3 => reminder.pause(None, Some(later.moment), now),
            4 => reminder.done(first, now, now).map(Some),
            5 => reminder.move_to(first, later, now),
            6 => reminder.pause(Some(later.moment), None, now),
            7 => reminder.pause(Some(later.moment), Some(Moment::Instant(three_days_on)), now),
            _ => Ok(None),
        };
        if matches!(outcome, Ok(Some(_))) {
            changed.count();
        }
        keeps_its_times(&reminder, &setting)
    });
    changed.assert_at_least(280);
}

#[test]
fn working_days_moves_and_cycles_keep_their_occurrences() {
    for region in [None, Some("GB-ENG"), Some("IL")] {
        let setting = Setting { region: region.map(str::to_owned), ..setting() };
        for text in [
            "every working day at 8:15am and 6pm",
            "every working day, 200 times",
            "every 3 hours from 10pm to 4am on working days",
            "the day before every working day",
            "last working day of the month",
            "monthly on the 1st or the next working day",
            "every 10 working days",
            "21 days on, 7 days off",
            "20 days on, 10 days off",
            "daily except non-working days",
        ] {
            let reading = phrase::read(text, &setting, None).unwrap();
            keeps_its_times(&reminder(reading, setting.now), &setting)
                .unwrap_or_else(|_| panic!("{text} in {region:?}"));
        }
    }
}

#[test]
fn cycles_are_rules_that_keep_their_occurrences() {
    let setting = setting();
    let rests = [
        "",
        "at 2:30am",
        "at 8am, 12:30pm and 8pm",
        "at 10pm and 1am",
        "every 3 hours from 10pm to 4am",
        "since 3 March 1999",
        "starting 20 Feb, for 3 cycles",
        "at 8am and 8pm, 25 times in all",
        "until 1 June, except sundays",
    ];
    holds(300, (1..=14, 1..=21, select(rests.to_vec())), |(on, off, rest)| {
        let text = format!("{on} days on, {off} days off {rest}");
        let Ok(reading) = phrase::read(&text, &setting, None) else { return Err(TestCaseError::fail(text)) };
        let reminder = reminder(reading, setting.now);
        let mut writer = Writer::new(setting.now, "store".into());
        writer.add(&reminder);
        prop_assert!(!writer.finish().0.contains("RDATE"), "{}", text);
        keeps_its_times(&reminder, &setting)
    });
}

#[test]
fn rules_keep_their_occurrences() {
    let setting = setting();
    holds(200, (rules(), anchors(), zones(), any::<bool>()), |(rule, anchor, zone_name, shifts)| {
        let mut pinned = Setting { zone: zone(zone_name), pinned: true, ..setting.clone() };
        pinned.defaults.dst_gap = if shifts { DstGap::Shift } else { DstGap::Skip };
        let Ok(reading) = phrase::read_rule(&rule, &format!("{anchor:?}"), &pinned, None) else {
            return Err(TestCaseError::reject("never occurs"));
        };
        keeps_its_times(&reminder(reading, setting.now), &setting)
    });
}

#[test]
fn no_damaged_calendar_panics_or_gives_an_invalid_reminder() {
    let setting = setting();
    let lines: Vec<&str> = include_str!("../fixtures/week.ics").lines().collect();
    let odd = [
        "DTSTART:99991231T235959Z",
        "DTSTART;TZID=Asia/Tokyo:00010101T000000",
        "DTSTART;VALUE=DATE:00000000",
        "DUE:99991231",
        "DUE:00010101T000000Z",
        "DURATION:P99999999999W",
        "DURATION:-P50000W",
        "TRIGGER:-P50000W",
        "TRIGGER;RELATED=END:P50000W",
        "REPEAT:99999999999",
        "RRULE:FREQ=MONTHLY;BYDAY=-1FR;UNTIL=99991231",
        "RRULE:FREQ=HOURLY;INTERVAL=1000000;COUNT=1",
        "RECURRENCE-ID;RANGE=THISANDFUTURE:99990101T000000",
        "RECURRENCE-ID;RANGE=THISANDFUTURE:20270119T140000Z",
        "RDATE:99991231",
        "RDATE;VALUE=PERIOD:20270301T100000Z/PT1H",
        "EXDATE:00010101,,x",
        "UID:standup",
        "UID:",
        "CATEGORIES:\u{1}, ,a\\,b",
        "SUMMARY:\u{0}",
    ];
    let change = (1..lines.len() - 1, proptest::sample::select(odd.to_vec()));
    let judged = Judged::default();
    holds(1000, proptest::collection::vec(change, 1..25), |changes| {
        let mut lines = lines.clone();
        for (index, line) in changes {
            lines.insert(index, line);
        }
        let mut calendars = Calendars::new(&setting);
        calendars.read(lines.join("\n").into(), &mut Budget::default(), |_| {}).unwrap();
        for draft in calendars.into_events().0.flat_map(|event| event.drafts) {
            prop_assert_eq!(draft.details.check(), Ok(()));
            if let Ok((schedule, _)) = draft.timing {
                judged.count();
                prop_assert!(schedule.is_sound());
                prop_assert_eq!(
                    schedule.only_rule().and_then(|rule| rule.to_string().parse().ok()),
                    schedule.only_rule().cloned()
                );
            }
        }
        Ok(())
    });
    judged.assert_at_least(4000);
}
