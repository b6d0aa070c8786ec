//! `edit` keeps what it does not mention, and `move` changes one occurrence.

use serde_json::{Value, json};

use crate::home::{Home, NOTHING, winter};

#[track_caller]
fn assert_coming(home: &Home, times: &[&str]) {
    let shown = home.json("show 1")["occurrences"].as_array().unwrap().clone();
    let wanted: Vec<Value> = times.iter().map(|time| json!(winter(time))).collect();
    assert_eq!(shown[..times.len().min(shown.len())], wanted);
}

#[test]
fn an_edit_keeps_the_week_of_a_fortnightly_repeat() {
    let home = Home::with(&["Bins every 2 weeks on thursday at 7am"]);
    home.tick("01-14 07:00");
    home.at("01-18 10:00").ok("edit 1 --when every 2 weeks on thursday at 7am");
    assert_coming(&home, &["01-28 07:00", "02-11 07:00"]);
    home.ok("edit 1 --when every other monday at 6pm");
    assert_coming(&home, &["01-25 18:00", "02-08 18:00"]);
}

#[test]
fn an_edit_keeps_skips_exceptions_and_moves_by_day() {
    let home = Home::with(&["Pill daily at 8am except jan 15"]);
    home.ok("skip 1");
    home.ok("skip 1 jan 17");
    home.ok("move 1 jan 18 --to 3pm");
    home.ok("edit 1 --when daily at 7am and 9am");
    assert_coming(&home, &["01-16 07:00", "01-16 09:00", "01-18 09:00", "01-18 15:00", "01-19 07:00"]);
    home.ok("skip 1 jan 15 --undo");
    assert_coming(&home, &["01-15 07:00"]);
    home.ok("edit 1 --when daily at 7am except jan 20");
    home.ok("edit 1 --when daily at 7am except jan 21").says("replace the old ones, which had 20 Jan 2027");
}

#[test]
fn a_dose_that_is_done_does_not_come_back_with_a_new_time() {
    for (schedule, edits, next) in [
        ("daily at 8am", &["9am"][..], "01-15 09:00"),
        ("daily at 8am", &["daily at 7am", "daily at 9pm"], "01-15 21:00"),
        ("daily at 8am and 8pm", &["daily at 9am and 9pm"], "01-14 21:00"),
        ("daily at 8am", &["daily at 9am and 9pm"], "01-14 21:00"),
    ] {
        let home = Home::with(&[&format!("Pill {schedule}")]);
        home.tick("01-14 08:00");
        home.ok("done");
        for edit in edits {
            home.ok(&format!("edit 1 --when {edit}"));
        }
        assert_eq!(home.next(1), winter(next), "{edits:?}");
    }
    let home = Home::with(&["Pill daily at 8pm"]);
    home.ok("done 1 --early");
    assert_eq!(home.json("edit 1 --when 9pm")["next"], winter("01-14 21:00"));
}

#[test]
fn an_edit_keeps_what_is_overdue_or_waiting_and_says_what_it_puts_in_the_past() {
    let home = Home::with(&["Rent monthly on the 14th", "Plants 3 days after done", "Pill daily at 8pm until friday"]);
    home.ok("edit 3 --when daily at 8am").says("today's 20:00").says("had an end");
    home.ok("rm 3");
    assert_eq!(home.at("01-14 09:30").json("edit 2 --when 5 days after done")["next"], winter("01-18 09:00"));
    home.ok("edit 1 --when monthly on the 20th");
    assert_eq!(home.tick("01-18 09:00"), ["1 due 0", "2 due 0"]);
    home.ok("edit 2 --when 7 days after done");
    assert_eq!([home.waiting(2), home.next(2)], [json!(winter("01-18 09:00")), json!(null)]);
}

#[test]
fn move_takes_one_occurrence_earlier_or_later_with_its_warning() {
    let home = Home::with(&["Report every friday at 5pm --warn 1h"]);
    home.ok("move 1 --to thursday").says("to    Thu 14 Jan 17:00");
    home.ok("move 1 jan 22 --to jan 30 9am");
    home.ok("move 1 feb 5 --to 3pm");
    assert_coming(&home, &["01-14 17:00", "01-29 17:00", "01-30 09:00", "02-05 15:00", "02-12 17:00"]);
    assert_eq!(home.tick("01-14 16:00"), ["1 warning 0"]);
    assert_eq!(home.tick("01-14 17:00"), ["1 due 0"]);
    assert_eq!(home.tick("01-22 17:00"), NOTHING);
}

#[test]
fn move_refuses_a_day_with_none_or_several_and_a_time_that_is_taken_or_past() {
    let home = Home::with(&["Pill weekdays at 8am and 8pm"]);
    home.refuses("move 1 saturday --to sunday").says("no occurrence");
    home.refuses("move 1 friday --to sunday").says("more than one");
    home.refuses("move 1 --to tomorrow 8am").says("already fires then");
    home.refuses("move 1 --to yesterday").says("in the past");
}

#[test]
fn moving_a_waiting_one_off_gives_it_a_new_time_and_is_no_miss() {
    let home = Home::with(&["Call 11am"]);
    home.tick("01-13 11:00");
    assert_eq!(home.column("move 1 --to friday", "next"), [winter("01-15 11:00")]);
    assert_eq!([home.waiting(1), home.json("history --missed")], [json!(null), json!([])]);
}

#[test]
fn move_takes_what_has_just_fired_and_never_next_months_rent() {
    let home = Home::with(&["Rent monthly on the 1st"]);
    home.tick("02-01 09:00");
    home.ok("move 1 --to friday").says("nudj move 1 next");
    assert_coming(&home, &["02-05 09:00", "03-01 09:00"]);
    home.tick("02-05 09:00");
    home.at("02-20 10:00").ok("move 1 --to march 2").says("from  Mon 1 Mar 09:00");
}

#[test]
fn an_edit_keeps_a_one_offs_time_and_notes_a_start_or_an_answer_that_it_cannot_keep() {
    let home = Home::with(&["Dentist tomorrow 3pm", "Pred daily at 8am from 17 jan", "Rent monthly on the 31st"]);
    assert_eq!(home.json("edit 1 --when monday")["next"], winter("01-18 15:00"));
    home.ok("edit 2 --when daily at 9am").says("it was to start on 17 Jan 2027");
    home.ok("done 3 --early");
    home.ok("edit 3 --when monthly on the 28th").says("Sun 31 Jan 09:00 was done, skipped or moved");
}

#[test]
fn an_end_that_is_only_a_year_is_no_time_of_day_and_is_asked_about_beside_a_step() {
    let home = Home::with(&["Pill daily at 5pm", "Drops every 2 hours", "Stretch every 30 minutes from 9am to 5pm"]);
    home.ok("edit 1 --when until 2030").says("until 31 Dec 2030");
    for id in [2, 3] {
        home.refuses(&format!("edit {id} --when until 2030")).says("until 20:30").says("until 31 Dec 2030");
        home.ok(&format!("edit {id} --when until 2031")).says("until 31 Dec 2031");
    }
    home.ok("edit 2 --when until 20:30").says("until 13 Jan 2027 at 20:30");
}

#[test]
fn a_part_of_a_schedule_keeps_the_rest_or_is_refused() {
    let taper = "daily at 8am for 1 week, then daily at 9pm";
    for (old, edit, new) in [
        ("daily 8am", "9am from tomorrow", "every day at 09:00"),
        (
            "daily 8am",
            "starting monday 9am",
            "every day at 08:00, until 17 Jan 2027; and every day at 09:00, starting 18 Jan 2027",
        ),
        ("daily 8am", "until friday 5pm", "every day at 08:00, until 15 Jan 2027 at 17:00"),
        ("daily 8am and 8pm", "starting monday 8pm", "every day at 08:00 and 20:00, starting 18 Jan 2027 at 20:00"),
        ("monthly on the 1st", "for 6 months", "every month on the 1st at 09:00, until 31 Jul 2027"),
        ("monthly on the 1st", "8am until dec 31", "every month on the 1st at 08:00, until 31 Dec 2027"),
        ("every 8 hours from 6am", "from jan 20", "every 8 hours, starting 20 Jan 2027 at 06:00"),
        ("daily at 8am 10 times", "except sundays", "every Monday to Saturday at 08:00, 10 times in all"),
        ("daily 8am and 8pm", "except tomorrow 8am", "every day at 08:00 and 20:00, except 14 Jan 2027 at 08:00"),
        (
            "daily 8am and 8pm except sundays at 8am",
            "9am and 9pm",
            "every day at 09:00 and 21:00, except every Sunday at 09:00",
        ),
        ("daily 8am and 8pm", "starting monday noon", "every day at 08:00 and 20:00, starting 18 Jan 2027 at 20:00"),
        ("every 8 hours starting 10pm", "starting monday", "every 8 hours, starting 18 Jan 2027 at 06:00"),
        (
            "daily 8am",
            "9am from 1 feb for 2 weeks",
            "every day at 08:00, until 31 Jan 2027; and every day at 09:00, starting 1 Feb 2027, until 14 Feb 2027",
        ),
        (
            "daily 8am",
            "9am from monday, 3 times",
            "every day at 08:00, until 17 Jan 2027; and every day at 09:00, starting 18 Jan 2027, until 20 Jan 2027 at 09:00",
        ),
        ("daily 8am 5 times", "except 28 jan", "every day at 08:00, 5 times in all, except 28 Jan 2027"),
        (
            "daily 8am 5 times",
            "except the 28th",
            "every day at 08:00, until 18 Jan 2027 at 08:00, except the 28th of the month",
        ),
        (
            "daily 8am except the 28th",
            "'5 times'",
            "every day at 08:00, until 18 Jan 2027 at 08:00, except the 28th of the month",
        ),
        ("monthly on the 1st", "once, the 5th", "once on 5 Feb 2027 at 09:00"),
        ("3 days after done", "'5 times'", "3 days after done at 09:00, 5 times left"),
        ("2 on 3 off from feb 1", "'2 on 3 off at 9pm'", "2 days on, 3 days off at 21:00, starting 13 Jan 2027"),
        (
            "daily at 8am and 8pm for 1 week, then daily at 8am",
            "until feb 28",
            "every day at 08:00 and 20:00, until 19 Jan 2027; and every day at 08:00, starting 20 Jan 2027, until 28 Feb 2027",
        ),
    ] {
        let home = Home::with(&[&format!("Pill --when '{old}'")]);
        assert_eq!(home.json(&format!("edit 1 {edit}"))["schedule"], new, "{old}: {edit}");
    }
    for (old, edit, cause) in [
        (taper, "starting jan 16", "follow each other"),
        ("every 8 hours", "9am from monday", "within the day"),
        ("weekdays 3pm Europe/Berlin", "10am UTC from 25 jan", "from a day on"),
        ("daily 8am and 8pm except sundays at 8am", "10am", "one of the old times"),
        ("every other monday", "tuesday", "every 2 weeks, tuesday"),
        ("monthly on the 1st", "the 5th", "every month, the 5th"),
        ("every year on 3 march", "'4 march'", "every year, 4 march"),
        ("daily 8am", "'2 more days'", "for 2 days"),
        ("3 days after done", "until march 1", "takes only"),
        ("3 days after done", "except sundays", "it is now: 3 days after done at 09:00"),
        ("every 2 hours from 9am to 5pm", "from 10am to 4pm", "within the day"),
    ] {
        Home::with(&[&format!("Pill --when '{old}'")]).refuses(&format!("edit 1 {edit}")).says(cause);
    }
}

#[test]
fn an_answer_under_a_clock_that_is_behind_the_reminders_creation_does_not_silence_it() {
    for (schedule, answer) in
        [("jan 15 9am", "snooze 1 1h"), ("daily 9am", "snooze 1 1h"), ("2 days after done", "done 1")]
    {
        let home = Home::with(&[&format!("Pill --when '{schedule}'")]);
        home.tick("01-15 09:00");
        home.at("01-12 09:01").ok(answer);
        let rings = [home.tick("01-15 09:05"), home.tick("01-15 10:01")].concat();
        assert!(!rings.is_empty(), "{schedule}");
    }
}

#[test]
fn a_new_time_neither_shortens_a_course_nor_counts_a_dose_that_is_done() {
    let doses = |home: &Home| home.column("agenda --to 31 jan", "due").len();
    let home = Home::with(&["Pill daily at 8am and 8pm, 4 times in all"]);
    home.ok("edit 1 9am and 9pm");
    assert_eq!(doses(&home), 4);
    for end in ["3 times", "for 3 days"] {
        let home = Home::with(&["Pill daily at 8am"]);
        home.tick("01-14 08:00");
        home.ok("done 1");
        home.ok(&format!("edit 1 10am {end}"));
        assert_eq!(doses(&home), 3, "{end}");
    }
}

#[test]
fn a_new_end_under_a_fast_clock_keeps_the_part_of_a_taper_that_seemed_over() {
    let home = Home::with(&["Pill --when 'daily at 8am and 8pm for 3 days, then daily at 8am for 10 days'"]);
    home.at("01-20 10:00").ok("edit 1 until 30 jan");
    home.tick("01-13 10:05");
    assert_eq!(home.tick("01-13 20:00"), ["1 due 0"]);
}

#[test]
fn a_part_of_a_schedule_neither_revives_a_used_count_nor_excepts_a_time_that_a_rule_lacks() {
    let home = Home::with(&["Pill 3 hours after done, 1 time", "Drops tomorrow 9am --rrule FREQ=DAILY;BYHOUR=9,21"]);
    home.tick("01-13 13:00");
    home.ok("done 1");
    home.refuses("edit 1 starting tomorrow").says("no times left");
    home.refuses("edit 2 except at 8pm").says("nothing here to leave out");
    home.ok("edit 2 except tomorrow 9am").says("Thu 14 Jan 21:00");
    home.ok("edit 2 starting monday").says("Mon 18 Jan 09:00");
}
