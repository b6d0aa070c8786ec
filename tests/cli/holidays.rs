//! Regions, days off, anniversaries and counts after done, through the real binary.

use chrono::{Datelike, NaiveDate};
use nudj::holidays::{DayKind, Region, Workdays, WorkdaysKey};
use serde_json::json;

use crate::home::{Home, NOTHING, Ran, winter};

fn days_off(events: &[&str]) -> String {
    let event = |(uid, lines): (usize, &&str)| format!("BEGIN:VEVENT\nUID:{uid}\n{lines}\nEND:VEVENT\n");
    format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", events.iter().enumerate().map(event).collect::<String>())
}

const WORK: &str = ".config/nudj/work.ics";

#[test]
fn a_reminder_keeps_the_region_that_it_was_added_under() {
    let home = Home::with(&["Old last working day of the month"]);
    home.config("holidays = \"us\"");
    home.ok("add New last working day of the month").says("(holidays: US)");
    home.ok("add Bavarian last working day of the month --holidays de_by");
    home.config("holidays = \"GB-ENG\"");
    assert_eq!(home.column("list", "holidays"), [json!(null), json!("US"), json!("DE-BY")]);
    assert_eq!(home.json("show 1")["rrule"], "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1");
    let may = |id: usize| home.json(&format!("show {id}"))["occurrences"][4].as_str().unwrap()[..10].to_owned();
    assert_eq!([may(1), may(2), may(3)], ["2027-05-31", "2027-05-28", "2027-05-31"]);
    home.ok("edit 1 --holidays US");
    home.ok("edit 2 --no-holidays");
    home.ok("edit 3 --when 5pm");
    assert_eq!(home.column("list", "holidays"), [json!("US"), json!(null), json!("DE-BY")]);
    assert_eq!([may(1), may(2)], ["2027-05-28", "2027-05-31"]);
    home.write("backup.json", home.ok("export --format json").stdout);
    assert_eq!(home.json("--db other.db import backup.json")["added"], 3);
    assert_eq!(home.json("--db other.db agenda --to 2028-01-01"), home.json("agenda --to 2028-01-01"));
}

#[test]
fn holidays_need_a_region_that_exists() {
    let home = Home::with(&["Tea daily", "Bins mondays except holidays --holidays US"]);
    home.refuses("add Bins mondays except holidays").says("--holidays US");
    home.refuses("add Bins mondays except holidays --tz Europe/Berlin").says("--holidays DE");
    home.refuses("when every working day --holidays Germany").says("did you mean DE?");
    home.refuses("when every working day --holidays DE-Bayern").says("did you mean DE-BY?");
    home.refuses("edit 1 --holidays US").says("names no working days");
    home.refuses("edit 2 --no-holidays").says("needs a region");
    home.ok("when every working day --holidays GB").says("--regions GB");
    home.ok("when every weekday --holidays US").says("changes nothing");
    home.ok("__complete -- nudj add x --holidays GB-").says("GB-SCT\tScotland");
    home.config("holidays = \"UK\"");
    home.refuses("when every working day").says("line 1").says("GB-ENG");
}

#[test]
fn days_off_come_from_dates_and_from_the_all_day_events_of_a_file() {
    let home = Home::new();
    home.write(
        WORK,
        days_off(&[
            "SUMMARY:Shutdown\nDTSTART;VALUE=DATE:20270802\nDTEND;VALUE=DATE:20270804",
            "SUMMARY:Founding day\nDTSTART;VALUE=DATE:20200309\nRRULE:FREQ=YEARLY",
            "SUMMARY:Outing\nDTSTART;TZID=Europe/Berlin:20270604T000000\nDTEND;TZID=Europe/Berlin:20270605T000000",
            "SUMMARY:Meeting\nDTSTART:20270115T090000",
            "SUMMARY:Called off\nDTSTART;VALUE=DATE:20270401\nSTATUS:CANCELLED",
        ]),
    );
    home.config("days_off = [2027-01-14, \"2027-02-01 to 2027-02-02\", \"31 Dec to 1 Jan\", \"work.ics\"]");
    let listed = "2027-01-01\tDay off\n2027-01-14\tDay off\n2027-02-01\tDay off\n2027-02-02\tDay off\n\
        2027-03-09\tFounding day\n2027-06-04\tOuting\n2027-08-02\tShutdown\n2027-08-03\tShutdown\n2027-12-31\tDay off\n";
    assert_eq!(home.ok("holidays").stdout, listed);
    home.ok("holidays 2028 --holidays US").says("2028-07-04\tIndependence Day").says("2028-03-09");
    assert_eq!(home.json("add Work daily except holidays")["next"], winter("01-15 09:00"));
    home.ok("cal aug").says("  2h   3h   4*").says(" h 2-3 Shutdown");
    assert_eq!(home.json("cal")[13]["holiday"], "Day off");
    for wrong in ["\"2027-02-30\"", "\"2027-03-02 to 2027-03-01\"", "\"https://example.org/a.ics\"", "3"] {
        home.config(&format!("days_off = [{wrong}]"));
        home.refuses("holidays").says("days_off is a list");
    }
}

#[test]
fn a_new_day_off_moves_what_is_pending_even_into_the_past() {
    let home = Home::new();
    home.at("01-14 15:00").ok("add Pay monthly on the 15th or the working day before --holidays US");
    home.ok("add Report last working day of the month --holidays US");
    assert_eq!(home.tick("01-14 15:01"), NOTHING);
    home.config("days_off = [\"2027-01-15\", \"2027-01-29\"]");
    assert_eq!(home.tick("01-14 15:02"), ["1 due 0"]);
    assert_eq!(home.tick("01-15 09:00"), NOTHING);
    assert_eq!(home.tick("01-28 09:00"), ["2 due 0"]);
}

#[test]
fn what_has_become_of_an_occurrence_goes_with_it_when_its_day_moves() {
    let rent = "monthly on the 25th or the working day before";
    let home =
        Home::with(&["Skipped", "Early", "Moved"].map(|name| format!("{name} {rent}")).each_ref().map(String::as_str));
    for line in ["skip 1 next", "done 2 --early", "move 3 --to 20 Jan", "add Payroll last working day of the month"] {
        home.ok(line);
    }
    assert_eq!(home.tick("01-20 09:00"), ["3 due 0"]);
    home.config("days_off = [\"2027-01-25 to 2027-01-29\"]");
    assert_eq!(home.column("agenda --to january", "message"), ["Payroll"]);
    assert_eq!(home.tick("01-22 09:00"), ["4 due 0"]);
    home.config("");
    assert_eq!(home.tick("01-29 09:00"), NOTHING);
    assert_eq!(home.tick("02-26 09:00").len(), 4);
}

#[test]
fn a_change_of_days_off_reaches_back_before_the_first_occurrence() {
    let home = Home::new();
    home.config("days_off = [\"2027-01-14 to 2027-01-29\"]");
    for schedule in ["every working day", "every 10 working days", "on days off at 8am --holidays US"] {
        home.ok(&format!("add x {schedule}"));
    }
    home.config("days_off = [\"2027-01-15\"]");
    assert_eq!([1, 2, 3].map(|id| home.next(id)), ["01-14 09:00", "01-14 09:00", "01-15 08:00"].map(winter));
}

#[test]
fn a_new_table_has_pending_times_worked_out_again() {
    let home = Home::with(&["Work every working day --holidays US"]);
    // As a release whose table had the 14th as a holiday would have left it.
    let older = "UPDATE reminders SET wake_at = wake_at + 86400; UPDATE holidays SET snapshot = '739995\n';
        UPDATE zones SET fingerprint = 'older' WHERE name <> ''";
    home.sql().execute_batch(older).unwrap();
    assert_eq!(home.tick("01-14 09:00"), ["1 due 0"]);
}

#[test]
fn a_file_of_days_off_that_goes_missing_silences_nothing() {
    let home = Home::new();
    let file = home.write(WORK, days_off(&["SUMMARY:Off\nDTSTART;VALUE=DATE:20270115"]));
    home.config("days_off = \"work.ics\"");
    home.ok("add Work every working day").says("(in 23 hours), Mon 18 Jan");
    std::fs::remove_file(file).unwrap();
    home.at("01-14 09:00").run("tick --quiet --via stdout").exits(1).says("#1 Work").says("work.ics");
    assert_eq!(home.at("01-14 09:01").run("tick --quiet --via stdout").exits(1).stderr, "");
    home.ok("list").says("warning: days_off").says(&winter("01-18 09:00"));
    home.run("doctor").exits(1).says("work.ics");
    home.refuses("add More every working day").says("work.ics");
    home.ok("add Tea in 5 minutes");
    home.write(WORK, "BEGIN:VCALENDAR\n");
    home.refuses("when in 3 working days").says("truncated");
}

#[test]
fn past_the_last_known_year_a_reminder_fires_and_says_so() {
    let home = Home::with(&["Work every working day --holidays US"]);
    home.at("2051-07-04T12:00:00-04:00").ok("tick --via stdout").says("4 Jul 09:00").says("known only through 2050");
    home.run("doctor").exits(1).says("known only through 2050");
}

#[test]
fn an_anniversary_says_how_many_years_it_is() {
    let home = Home::with(&["Mum every year on 3 March since 1961 --warn 7d"]);
    home.ok("list").says("since 1961 (66 years in 2027)");
    home.ok("edit 1 --when every 4 March at 8am").says("since 1961 (66 years in 2027)");
    home.at("02-25 08:00").ok("tick --via stdout").says("66 years since 1961, due in 7 days");
    assert_eq!(home.at("2029-03-04T08:00:00-05:00").json("tick --via stdout")["fired"][0]["years"], 68);
    home.ok("add Eve 3 days before 1 January every year since 2000").says("(30 years in 2030)");
    assert_eq!(home.json("edit 1 --when daily")["since"], json!(null));
}

#[test]
fn each_answer_takes_one_from_a_count_after_done_and_no_more() {
    let home = Home::with(&["Dose 3 hours after done, 3 times"]);
    assert_eq!(home.tick("01-13 13:00"), ["1 due 0"]);
    home.at("01-13 13:30").ok("done 1");
    home.ok("done 1").says("nothing changed");
    home.at("01-13 16:00").ok("done 1 --early");
    home.ok("done 1 --early").says("nothing changed");
    assert_eq!(home.json("show 1")["schedule"], "3 hours after done, 1 time left");
    home.ok("edit 1 --when 180 minutes after done").says("1 time left");
    assert_eq!(home.tick("01-13 19:00"), ["1 due 0"]);
    assert_eq!(home.json("done")[0]["state"], "finished");
    assert_eq!(home.json("undo")["restored"][0]["schedule"], "3 hours after done, 1 time left");
}

#[test]
fn a_repeat_after_done_waits_for_its_weekday() {
    let home = Home::with(&["Filter 4 weeks after done on a sunday"]);
    assert_eq!(home.next(1), winter("02-14 09:00"));
    assert_eq!(home.at("01-24 12:00").json("done 1")[0]["next"], winter("02-21 09:00"));
    assert_eq!(home.at("01-25 12:00").json("done 1")[0]["next"], winter("02-28 09:00"));
}

#[test]
fn an_edit_keeps_the_day_of_a_cycle() {
    let home = Home::with(&["Pill 2 days on, 3 days off since 11 Jan"]);
    assert_eq!(home.json("edit 1 --when 2 on 3 off at 8pm")["next"], winter("01-16 20:00"));
    assert_eq!(home.json("edit 1 --when 7am")["next"], winter("01-16 07:00"));
}

#[test]
#[ignore = "needs a Python with holidays, named by NUDJ_TEST_PYTHON"]
fn the_table_agrees_with_its_source_on_every_day_of_every_region() {
    let mut python = Home::new().program(std::env::var("NUDJ_TEST_PYTHON").unwrap_or("python3".into()));
    let theirs = Ran::of(python.current_dir("/").args(["-c", include_str!("../fixtures/days_off.py")])).exits(0).stdout;
    assert_eq!(theirs.lines().count(), Region::all().count());
    for (region, line) in Region::all().zip(theirs.lines()) {
        let (workdays, (country, digits)) =
            (Workdays::new(&WorkdaysKey::from_stored(region.code), &Default::default()), line.split_at(3));
        assert!(region.code.starts_with(country.trim()));
        let days = NaiveDate::from_yo_opt(Region::FIRST_YEAR, 1).unwrap().iter_days();
        for (day, digit) in days.take_while(|day| day.year() <= region.last_year).zip(digits.bytes()) {
            let ours = u8::from(workdays.is(DayKind::Working, day)) + 2 * u8::from(workdays.is(DayKind::Holiday, day));
            assert_eq!(ours, digit - b'0', "{} on {day}", region.code);
        }
    }
}

fn first_of(home: &Home, phrase: &str) -> String {
    home.json(&format!("when {phrase}"))["occurrences"][0].as_str().unwrap()[..10].to_owned()
}

#[test]
fn a_business_day_is_one_on_which_banks_open_and_a_working_day_is_the_users_own() {
    let home = Home::new();
    home.config("days_off = \"2027-03-01\"");
    for (region, day, business, working) in [
        ("US-CA", "11 Oct", "2027-10-08", "2027-10-11"),
        ("SE", "31 Dec", "2027-12-30", "2027-12-31"),
        ("SE", "30 Apr", "2027-04-30", "2027-04-30"),
        ("CA-ON", "11 Nov", "2027-11-10", "2027-11-11"),
        ("US", "1 Mar", "2027-03-01", "2027-02-26"),
    ] {
        let first = |noun: &str| first_of(&home, &format!("--holidays {region} yearly on {day} or the {noun} before"));
        assert_eq!([first("business day"), first("banking day"), first("working day")], [business, business, working]);
    }
    home.ok("holidays --banks --holidays US-CA").says("2027-10-11\tColumbus Day");
    home.ok("add Rent last business day of every month --holidays DE").says("banks close in DE are not known");
    home.refuses("add Rent last working day of every month and the 15th or the business day before").says("not both");
}

#[test]
fn business_days_outlast_an_edit_a_new_region_and_a_backup() {
    let home = Home::with(&["Rent yearly on 11 Oct or the business day before --holidays GB-ENG"]);
    home.ok("edit 1 --holidays US-CA");
    home.ok("edit 1 --when until 2030");
    home.ok("edit 1 8am").says("business day before at 08:00");
    let restored = Home::new();
    restored.write("backup", home.ok("export --format json").stdout);
    restored.ok("import backup");
    assert_eq!([home.next(1), restored.next(1)], ["2027-10-08T08:00:00-04:00"; 2]);
}

#[test]
fn an_offset_with_a_move_is_asked_about_unless_it_says_which_day_is_moved() {
    let home = Home::new();
    home.config("holidays = \"US\"");
    for days in ["every thursday", "the first monday of every month", "25 dec"] {
        home.refuses(&format!("when the day before {days} or the next working day")).says("which day is moved");
    }
    let phrase = "the day before the first Monday of every month moved to the next working day";
    home.ok(&format!("add Bins --when {phrase}")).says(phrase);
    home.ok("edit 1 --when until 2030").says(phrase);
}

#[test]
fn days_off_are_any_dates_of_the_grammar_and_the_whole_working_days_of_events() {
    let home = Home::new();
    let days = |entry: &str| {
        home.config(&format!("days_off = [\"2030-01-02\", \"{entry}\"]"));
        home.column("holidays 2027", "date")
            .iter()
            .map(|date| date.as_str().unwrap()[5..].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(days("27 Feb to 29 Feb"), ["02-27", "02-28"]);
    assert_eq!(days("December 30th - January 1st"), ["01-01", "12-30", "12-31"]);
    assert_eq!(days("2-3 August 2027"), ["08-02", "08-03"]);
    for (times, expected) in [
        ("DTSTART:20270222T050000Z\nDTEND:20270224T050000Z", &["02-22", "02-23"][..]),
        ("DTSTART:20270222T000000Z\nDTEND:20270223T000000Z", &["02-22"]),
        ("DTSTART:20270222T130000\nDTEND:20270224T170000", &["02-23", "02-24"]),
        ("DTSTART:20270222T100000\nDTEND:20270222T230000", &[]),
    ] {
        let event = format!("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Leave\n{times}\nEND:VEVENT\nEND:VCALENDAR\n");
        home.write(".config/nudj/leave.ics", event);
        assert_eq!(days("leave.ics"), expected);
    }
    home.ok("add Standup every working day").says("leave.ics has no event that covers a whole working day");
    home.config("days_off = \"tomorrow\"");
    home.refuses("add Call noon").says("is not a day off");
}
