//! What the manual says can be typed, and what refusals say.

use nudj::base::english::ClockFormat;
use nudj::phrase::{self, describe};
use nudj::schedule::{DateOrder, Setting};

use crate::support::{NOW, read, setting, setting_at, walls};

fn described(text: &str) -> String {
    let reading = read(text);
    describe(&reading.schedule, &reading.zone, setting().now, ClockFormat::TwentyFour)
}

fn assert_meanings(meanings: &[(&str, &str)]) {
    for (text, meaning) in meanings {
        assert_eq!(described(text), *meaning, "{text}");
    }
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let problem = phrase::read(text, &setting(), None).expect_err(text);
    assert!(problem.cause.contains(cause), "{text}: {problem}");
}

/// The rows of the manual's tables whose heading starts with "Type": phrases in backticks, and what they mean.
#[test]
fn the_examples_in_the_manual_hold() {
    let lines: Vec<&str> = include_str!("../../docs/schedules.md").lines().collect();
    let tables = lines
        .split(|line| !line.starts_with('|'))
        .filter(|table| table.first().is_some_and(|head| head.starts_with("| Type")));
    let mut checked = 0;
    for table in tables {
        for row in &table[2..] {
            let cells: Vec<&str> = row.split('|').map(str::trim).collect();
            for text in cells[1].split('`').skip(1).step_by(2) {
                let reading = phrase::read(text, &Setting { region: Some("US".into()), ..setting() }, None);
                let meaning =
                    reading.ok().map(|it| describe(&it.schedule, &it.zone, setting().now, ClockFormat::TwentyFour));
                assert_eq!(meaning.as_deref(), Some(cells[2]).filter(|_| !table[0].contains("Refused")), "{text}");
                checked += 1;
            }
        }
    }
    assert!(checked > 90, "only {checked} examples were found");
}

#[test]
fn every_reading_that_a_refusal_offers_can_be_typed() {
    let unclear = [
        "tomorrow 5:30",
        "03/04 at 5pm",
        "biweekly",
        "bimonthly at 8am",
        "9am IST",
        "17h30",
        "12.03",
        "half 5",
        "in 10",
        "every second saturday",
        "Monday Jan 22 at noon",
        "every hour at 15",
        "every 2 hours from 1 to 5",
    ];
    for text in unclear {
        let hints = phrase::read(text, &setting(), None).unwrap_err().hints;
        let readings: Vec<&str> =
            hints.iter().filter_map(|hint| hint.strip_prefix("type: ").or(hint.strip_prefix("or: "))).collect();
        assert!(readings.len() >= 2, "{text}: {hints:?}");
        assert!(readings.iter().all(|reading| phrase::read(reading, &setting(), None).is_ok()), "{readings:?}");
        assert_ne!(described(readings[0]), described(readings[1]));
    }
}

#[test]
fn a_misspelling_is_marked_and_corrected() {
    for (text, marked, corrected) in
        [("every fridy 5pm", "fridy", "every friday 5pm"), ("9am Europe/Berln", "Europe/Berln", "9am Europe/Berlin")]
    {
        let problem = phrase::read(text, &setting(), None).unwrap_err();
        assert_eq!(&text[problem.marked.unwrap().1], marked);
        assert_eq!(problem.hints, [format!("did you mean: {corrected}")]);
    }
}

#[test]
fn date_order_settles_only_what_is_ambiguous() {
    for (order, wanted) in [(DateOrder::DayFirst, "2027-04-03 09:00"), (DateOrder::MonthFirst, "2027-03-04 09:00")] {
        let mut setting = setting();
        setting.defaults.date_order = Some(order);
        assert_eq!(walls(&phrase::read("03/04", &setting, None).unwrap(), 1), [wanted]);
        assert_eq!(walls(&phrase::read("25/12", &setting, None).unwrap(), 1), ["2027-12-25 09:00"]);
    }
}

#[test]
fn an_overnight_window_belongs_to_the_day_that_it_opens_on() {
    let friday = ["2027-01-15 22:00", "2027-01-16 00:00", "2027-01-16 02:00", "2027-01-22 22:00"];
    assert_eq!(walls(&read("every 2 hours from 10pm to 2am on fridays"), 4), friday);
}

#[test]
fn a_stretch_of_dates_that_has_begun_does_not_roll_to_next_year() {
    assert_eq!(walls(&read("daily from jan 10 to jan 15"), 9), ["2027-01-14 09:00", "2027-01-15 09:00"]);
    assert_eq!(walls(&read("daily except jan 10 to jan 15"), 1), ["2027-01-16 09:00"]);
}

#[test]
fn words_that_look_alike_keep_their_own_meanings() {
    let meanings = [
        ("every day but the weekend", "every weekday at 09:00"),
        ("daily at 7am but not at the weekend", "every weekday at 07:00"),
        ("daily except monday next week", "every day at 09:00, except 18 Jan 2027"),
        ("weekly twice, Tu/Th 6 pm", "every Tuesday and Thursday at 18:00"),
        ("monthly 2 times on 1st and 15th", "every month on the 1st and 15th at 09:00"),
        ("daily 3 times", "every day at 09:00, 3 times in all"),
        ("every morning until friday at 7am", "every day at 07:00, until 15 Jan 2027"),
        ("daily at 8am starting friday until monday", "every day at 08:00, starting 15 Jan 2027, until 18 Jan 2027"),
        ("tonight from 1 to 3", "once on 14 Jan 2027 at 01:00"),
        ("every evening between 7 and 9", "every day at 19:00"),
        ("Fri 22", "once on 22 Jan 2027 at 09:00"),
        ("every fri 22", "every Friday at 22:00"),
        ("always on a Saturday in 17:00, fortnightly", "every 2 weeks on Saturday at 17:00"),
    ];
    assert_meanings(&meanings);
    let unclear = [
        ("on 15.02", "more than one way"),
        ("daily at 9am from 15.02", "more than one way"),
        ("every 4 weeks from last tuesday", "in the past"),
        ("every 4 hours from 8 to 10pm", "shorter than the step"),
        ("every evening between 11am and 2pm", "not in that part of the day"),
    ];
    for (text, cause) in unclear {
        assert_refused(text, cause);
    }
    for (text, said) in [
        ("daily 3 times", "ends after 3 times in all"),
        ("every 4 hours starting 9:30am", "is read as tomorrow's"),
        ("quarterly on the last day", "for calendar quarters"),
        ("the 13th", "has just passed"),
    ] {
        assert!(read(text).notes.iter().any(|note| note.text.contains(said)), "{text}");
    }
}

#[test]
fn every_month_of_a_list_or_range_counts() {
    let meanings = [
        ("the 15th of march and june", "on 15 Mar 2027 at 09:00 and 15 Jun 2027 at 09:00"),
        ("first monday of june and july 2028", "on 5 Jun 2028 at 09:00 and 3 Jul 2028 at 09:00"),
        ("end of the quarter", "once on 31 Mar 2027 at 09:00"),
        ("weekdays june to 15 august", "every weekday at 09:00, starting 1 Jun 2027, until 15 Aug 2027"),
        ("weekdays nov to feb 2029", "every weekday at 09:00, starting 1 Nov 2028, until 28 Feb 2029"),
        ("weekdays in june until may 2030", "every weekday in June at 09:00, until 31 May 2030"),
        ("daily except the 15th of march and june 2027", "every day at 09:00, except 15 Mar 2027 and 15 Jun 2027"),
    ];
    assert_meanings(&meanings);
    assert_refused("daily until the 15th of march and june", "does not fit here");
    assert!(read("daily from 1 march to 30 june 2028").notes[0].text.contains("from 1 Mar 2027"));
}

#[test]
fn the_words_of_an_exception_never_limit_the_series_instead() {
    let ranges = [
        ("june to august 2027", "1 Jun 2027 to 31 Aug 2027"),
        ("nov to feb 2028", "1 Nov 2027 to 29 Feb 2028"),
        ("june to 15 aug", "1 Jun 2027 to 15 Aug 2027"),
        ("next week to 5 feb", "18 Jan 2027 to 5 Feb 2027"),
        ("tomorrow to friday", "14 Jan 2027 to 15 Jan 2027"),
        ("fri 15 jan to tue 19 jan", "15 Jan 2027 to 19 Jan 2027"),
        ("Dec 24 to the 2nd", "24 Dec 2027 to 2 Jan 2028"),
    ];
    for (range, left_out) in ranges {
        assert_eq!(described(&format!("daily except {range}")), format!("every day at 09:00, except {left_out}"));
    }
    for (unclear, cause) in [
        ("fridays in june", "more than one way"),
        ("weekends, next week", "more than one way"),
        ("monday to wednesday next week", "more than one way"),
        ("friday to 20 jan", "does not fit here"),
    ] {
        assert_refused(&format!("daily except {unclear}"), cause);
    }
}

#[test]
fn what_follows_then_or_later_is_counted_from_what_comes_before() {
    assert_meanings(&[
        ("March 1 then 6 weeks later", "on 1 Mar 2027 at 09:00 and 12 Apr 2027 at 09:00"),
        ("tomorrow 9am then after 2 hours", "on 14 Jan 2027 at 09:00 and 14 Jan 2027 at 11:00"),
        ("after 2 hours and after 4 hours", "on 13 Jan 2027 at 12:00 and 13 Jan 2027 at 14:00"),
        (
            "tonight at 9, then 8am and 8pm daily",
            "every day at 08:00 and 20:00, starting 14 Jan 2027, also 13 Jan 2027 at 21:00",
        ),
        ("monday then friday", "on 18 Jan 2027 at 09:00 and 22 Jan 2027 at 09:00"),
        ("on Feb 1 and every 2 weeks after that", "every 2 weeks on Monday at 09:00, starting 1 Feb 2027"),
    ]);
    assert_refused("March 1 then in 2 days", "not later than what it follows");
    assert_refused(
        "daily at 8pm for 3 days then at 8am for 3 days starting tomorrow",
        "not start after what it follows",
    );
}

#[test]
fn a_day_is_read_in_the_light_of_those_beside_it() {
    assert_meanings(&[
        ("daily except next friday to monday", "every day at 09:00, except 15 Jan 2027 to 18 Jan 2027"),
        ("daily at 8pm except today and friday", "every day at 20:00, except 13 Jan 2027 and 15 Jan 2027"),
        ("March 3 at 9am and the 5th at 2pm", "on 3 Mar 2027 at 09:00 and 5 Mar 2027 at 14:00"),
        ("Feb 3 and May 28, each at 4pm", "on 3 Feb 2027 at 16:00 and 28 May 2027 at 16:00"),
        ("3pm this friday and next friday", "on 15 Jan 2027 at 15:00 and 22 Jan 2027 at 15:00"),
        ("at 9am on Jan 20 and every day until Jan 25", "every day at 09:00, starting 20 Jan 2027, until 25 Jan 2027"),
        (
            "every 6 hours today and tomorrow",
            "every 6 hours, until 13 Jan 2027; and every 6 hours, starting 14 Jan 2027 at 09:00, until 14 Jan 2027",
        ),
        ("mondays at 8am and 4pm, and 8am on fridays", "every Monday at 08:00 and 16:00 and every Friday at 08:00"),
        (
            "fridays at 4pm in May and in June, plus 9 March at 10am",
            "every Friday in May at 16:00 and every Friday in June at 16:00; also 9 Mar 2027 at 10:00",
        ),
        ("hourly 9-12 and 2-5", "every hour from 09:00 to 12:00; and every hour from 14:00 to 17:00"),
        ("every other day except thursdays", "every 2 days at 09:00, except every Thursday"),
    ]);
    assert_meanings(&[
        ("7 days and 1 day before 30 June", "on 23 Jun 2027 at 09:00 and 29 Jun 2027 at 09:00"),
        ("a week, a day before 30 June", "on 23 Jun 2027 at 09:00 and 29 Jun 2027 at 09:00"),
        ("a week and a day before 30 June", "once on 22 Jun 2027 at 09:00"),
    ]);
    for (unclear, cause) in [
        ("mondays except the second", "more than one way"),
        ("Jan 22 and every friday", "adds nothing"),
        ("third thursday of January, April and July", "more than one way"),
        ("every monday at 9am until March and friday at 5pm", "more than one way"),
        ("every monday and the day after", "counted from a repeat"),
        ("mondays at 9am and every other day at 7am", "each second one, or all the rest"),
        ("every monday until March 1 and from April 1", "the start is given twice"),
        ("fridays at 9am, 1pm on the last friday of the month", "in place of the other time"),
        ("Jan 20 at 9am and 23 at 10am", "the time is given twice"),
        ("daily at 8am, 2pm, and 8pm on weekdays", "in place of the other time"),
        ("monthly on the 1st except January, for 2027 and 2028", "more than one way"),
    ] {
        assert_refused(unclear, cause);
    }
}

#[test]
fn an_abbreviation_of_the_users_own_zone_is_that_zone() {
    for (own, abbreviation, meant) in [
        ("America/Phoenix", "MST", "America/Phoenix"),
        ("Australia/Brisbane", "AEST", "Australia/Brisbane"),
        ("America/Chicago", "CST", "America/Chicago"),
        ("Europe/London", "GMT", "Europe/London"),
        ("Europe/London", "GMT+2", "+02:00"),
        ("America/New_York", "MST", "America/Denver"),
    ] {
        let reading = phrase::read(&format!("July 1 9am {abbreviation}"), &setting_at(NOW, own), None).unwrap();
        assert_eq!(reading.schedule.zone.as_deref(), Some(meant), "{abbreviation} in {own}");
    }
}

#[test]
fn an_interval_with_no_start_has_a_note_whose_phrase_gives_the_other() {
    for (text, first, other) in [
        ("every 84 days", "2027-01-14 09:00", "2027-04-07 09:00"),
        ("every 12 weeks", "2027-04-07 09:00", "2027-01-14 09:00"),
        ("every 8 hours", "2027-01-13 18:00", "2027-01-13 10:00"),
    ] {
        let reading = read(text);
        let (_, spelt) = reading.notes[0].text.split_once("type: ").unwrap();
        assert_eq!((walls(&reading, 1), walls(&read(spelt), 1)), (vec![first.to_owned()], vec![other.to_owned()]));
    }
}

#[test]
fn a_hint_is_near_in_sense_and_would_be_accepted() {
    for far_fetched in ["daily at sunset", "tomorrow when done", "every fridy at 25:00"] {
        let hints = phrase::read(far_fetched, &setting(), None).unwrap_err().hints;
        assert!(!hints.is_empty() && hints.iter().all(|hint| !hint.starts_with("did you mean")), "{hints:?}");
    }
    assert_eq!(phrase::read("today 5:30", &setting(), None).unwrap_err().hints, ["type: today 5:30pm"]);
}

#[test]
fn any_rule_is_described_in_english() {
    let rules = [
        ("FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "every year on Monday in the 20th week at 09:00"),
        ("FREQ=YEARLY;BYYEARDAY=100,-1", "every year on the 100th and last day of the year at 09:00"),
        (
            "FREQ=MONTHLY;BYDAY=TU,WE;BYSETPOS=3",
            "every month on Tuesday and Wednesday at 09:00, only the third of these each month",
        ),
        ("FREQ=MINUTELY;INTERVAL=20;BYHOUR=9,10,11;BYDAY=MO", "every 20 minutes from 09:00 to 11:59 on Monday"),
        ("FREQ=DAILY;BYHOUR=8,20;BYMINUTE=15", "every day at 08:15 and 20:15"),
    ];
    for (rule, wanted) in rules {
        let reading = phrase::read_rule(rule, "2026-12-01", &setting(), None).unwrap();
        assert_eq!(describe(&reading.schedule, &reading.zone, setting().now, ClockFormat::TwentyFour), wanted);
    }
}

#[test]
fn an_at_whose_time_is_left_out_is_refused() {
    for text in [
        "daily at beginning on 2 Feb",
        "mondays at until June",
        "daily at for 3 weeks",
        "daily @ except sundays",
        "@ monthly on the 28th",
        "at annually on 3 March",
        "at daily",
        "mondays at 2pm and the first 4 days of every month at starting 2 Feb",
    ] {
        assert_refused(text, "a time is missing");
    }
    for (text, plain) in [("at weekends", "weekends"), ("at the end of every month", "last day of every month")] {
        assert_eq!(described(text), described(plain));
    }
}

#[test]
fn a_bare_length_beside_several_occurrences_is_never_taken_for_their_start() {
    let schedules =
        ["daily at 8am and 8pm", "hourly", "mondays 8am", "mornings", "8am and 8pm", "monthly", "mon and thu"];
    for schedule in schedules {
        for length in ["7 days", "a week", "12 months", "10m", "3 working days"] {
            for text in
                [format!("{schedule} {length}"), format!("{schedule}, {length}"), format!("{length}, {schedule}")]
            {
                assert!(phrase::read(&text, &setting(), None).is_err(), "{text}");
            }
        }
    }
    assert_refused("every 8 hours 7 days", "more than one way");
    assert_meanings(&[
        ("3 days at 8am", "once on 16 Jan 2027 at 08:00"),
        ("friday 2 weeks", "once on 29 Jan 2027 at 09:00"),
        ("daily in 3 days", "every day at 09:00, starting 16 Jan 2027"),
    ]);
}

#[test]
fn an_end_that_could_be_a_year_or_a_time_is_asked_about_beside_a_step() {
    for repeat in ["every 8 hours", "hourly", "every 30 minutes", "every 2 hours starting monday"] {
        for end in ["until 2030", "through 2045", "to 2035"] {
            assert_refused(&format!("{repeat} {end}"), "more than one way");
        }
        assert!(described(&format!("{repeat} until 2031")).ends_with("until 31 Dec 2031"));
    }
    assert_meanings(&[
        ("daily until 2030", "every day at 09:00, until 31 Dec 2030"),
        ("every 2 hours from 0800 until 2030", "every 2 hours from 08:00 to 20:30"),
        ("every hour until 2030 tomorrow", "every hour, until 14 Jan 2027 at 20:30"),
    ]);
}

#[test]
fn a_bare_hour_beside_the_24_hour_clock_is_never_taken_for_the_evening() {
    for hour in 7..=11 {
        for other in ["19", "20:00", "23"] {
            assert_eq!(described(&format!("at {hour} and {other}")), described(&format!("at {hour}am and {other}")));
        }
    }
    assert_refused("at 3 and 15", "more than one way");
    assert_meanings(&[("daily at 14:00 and 7:00", "every day at 07:00 and 14:00")]);
    assert_refused("daily 07:00 and 3:00", "more than one way");
}

#[test]
fn the_small_hours_of_a_daily_rule_or_a_cycle_are_described_as_the_day_after_it() {
    for (days, words) in [
        ("every 10 weekdays", "every 10 weekdays"),
        ("2 days on, 3 off", "2 days on, 3 days off"),
        ("daily in june", "every day in June"),
        ("every 3 days in june", "every 3 days in June"),
    ] {
        let text = described(&format!("{days} at 10pm and 1am"));
        assert!(text.contains(&format!("the day after {words} at 01:00")), "{text}");
    }
}

#[test]
fn a_start_that_has_lately_passed_is_asked_about_and_never_put_off_for_a_year() {
    for repeat in ["daily", "21 days on 7 days off", "monthly", "every 8 hours", "every other monday"] {
        for start in ["from jan 4", "starting 31 december"] {
            assert_refused(&format!("{repeat} {start}"), "more than one way");
        }
    }
    assert_meanings(&[
        ("daily from 1 november", "every day at 09:00, starting 1 Nov 2027"),
        ("daily from jan 4 until may 5", "every day at 09:00, until 5 May 2027"),
    ]);
}
