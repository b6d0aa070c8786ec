//! Wrong clocks, flights, and zone rules that change.

use crate::home::{Home, NOTHING, winter};

#[test]
fn after_a_clock_ten_years_ahead_is_corrected_everything_fires_on_its_proper_day() {
    let home = Home::new();
    for line in [
        "add Pill daily at 8am",
        "add Dentist jan 20 3pm",
        "add Plants 3 days after done",
        "add Tea now",
        "add Call now",
    ] {
        home.ok(line);
    }
    assert_eq!(home.tick("01-13 10:00").len(), 2);
    home.ok("snooze 4 --until jan 14 noon");
    assert_eq!(home.tick("2037-01-13T10:00:00-05:00").len(), 4);
    home.ok("done 2 3");
    assert_eq!(home.tick("2037-01-14T10:00:00-05:00"), ["1 due 0"]);
    assert_eq!(home.tick("01-13 10:05"), NOTHING);
    assert_eq!(home.column("history 1", "outcome"), ["taken-back", "taken-back"]);
    assert_eq!(home.tick("01-14 08:00"), ["1 due 0"]);
    assert_eq!(home.tick("01-14 12:00"), ["4 snoozed 0"]);
    assert_eq!(home.json("show 2")["state"], "finished");
    assert_eq!(home.next(3), winter("01-16 09:00"));
}

#[test]
fn a_clock_five_minutes_back_or_before_the_reminder_existed_repeats_nothing() {
    let home = Home::with(&["Pill daily at 8am"]);
    assert_eq!(home.tick("01-14 08:00"), ["1 due 0"]);
    for time in ["01-14 07:55", "01-14 08:00", "1970-01-01T00:00:00Z", "01-14 08:01"] {
        assert_eq!(home.tick(time), NOTHING, "{time}");
    }
}

#[test]
fn a_clock_hours_ahead_silences_nothing_and_the_answers_given_under_it_stand() {
    let home = Home::with(&["Pill 2pm", "Done daily at 2pm", "Skipped daily at 2pm", "Snoozed 10:01am"]);
    home.ok("add Water hourly");
    assert_eq!(home.tick("01-13 15:00").len(), 5);
    for line in ["done 2", "skip 3", "snooze 4 --for 30m"] {
        home.ok(line);
    }
    assert_eq!(home.tick("01-13 10:05"), NOTHING);
    assert_eq!(home.json("show 2")["last_done"], winter("01-13 10:05"));
    let ticks = ["01-13 10:34", "01-13 10:35", "01-13 11:00", "01-13 14:00"].map(|time| home.tick(time).join(", "));
    assert_eq!(ticks, ["", "4 snoozed 0", "5 due 0", "1 due 0, 5 due 2"]);
}

#[test]
fn a_take_back_brings_back_the_dose_that_was_waiting() {
    let home = Home::with(&["Pill daily at 11am and 3pm"]);
    home.tick("01-13 11:00");
    assert_eq!(home.tick("01-13 16:00"), ["1 due 0"]);
    home.at("01-13 11:30").ok("done 1").says("due   Wed 13 Jan 11:00");
    assert_eq!(home.tick("01-13 15:00"), ["1 due 0"]);
}

#[test]
fn flying_east_loses_no_pill_and_leaves_pinned_and_elapsed_times_alone() {
    let home = Home::new();
    for line in ["add Pill daily at 8am", "add Standup daily at 8am new york time", "add Laundry in 24 hours"] {
        home.ok(line);
    }
    home.set("NUDJ_MACHINE_ZONE", "Europe/Berlin");
    assert_eq!(home.next(1), "2027-01-14T08:00:00+01:00");
    assert_eq!(home.tick("2027-01-14T09:30:00+01:00"), ["1 due 0"]);
    let nexts = ["2027-01-15T08:00:00+01:00", "2027-01-14T14:00:00+01:00", "2027-01-14T16:00:00+01:00"];
    assert_eq!([1, 2, 3].map(|id| home.next(id)), nexts);
}

#[test]
fn flying_west_repeats_no_pill() {
    let home = Home::new();
    home.ok("add Pill daily at 8am");
    assert_eq!(home.tick("01-14 08:00"), ["1 due 0"]);
    home.set("NUDJ_MACHINE_ZONE", "America/Los_Angeles");
    home.ok("stop 1");
    home.ok("resume 1");
    for time in ["2027-01-14T08:00:00-08:00", "2027-01-15T07:59:00-08:00"] {
        assert_eq!(home.tick(time), NOTHING);
    }
    assert_eq!(home.tick("2027-01-15T08:00:00-08:00"), ["1 due 0"]);
}

#[test]
fn a_changed_zone_file_is_followed() {
    let home = Home::new();
    home.ok("add Call tomorrow 9am Europe/Berlin");
    home.zone("Europe/Berlin", "<+03>-3");
    assert_eq!(home.tick("2027-01-14T05:59:00Z"), NOTHING);
    assert_eq!(home.tick("2027-01-14T06:00:00Z"), ["1 due 0"]);
}

#[test]
fn a_tz_that_differs_pins_what_is_added_and_never_schedules_a_tick() {
    let home = Home::new();
    assert!(home.set("TZ", "America/New_York").json("add Own daily at 8am")["zone"].is_null());
    assert_eq!(home.set("TZ", "Asia/Tokyo").json("add Pinned daily at 8am")["zone"], "Asia/Tokyo");
    assert_eq!(home.next(1), "2027-01-14T22:00:00+09:00");
    assert_eq!(home.tick("01-13 18:00"), ["2 due 0"]);
    assert_eq!(home.set("TZ", "Nowhere").tick("01-14 08:00"), ["1 due 0"]);
}

#[test]
fn a_foreign_time_is_shown_beside_the_users_own_and_a_missing_zone_file_says_to_install_tzdata() {
    let home = Home::new();
    home.ok("when tomorrow 3pm berlin time").says("Thu 14 Jan 09:00 your time, 15:00 Europe/Berlin");
    home.run("when 3pm Africa/Cairo").exits(1).says("install the tzdata package");
    home.set("TZDIR", home.path("none").display()).set("NUDJ_MACHINE_ZONE", "UTC").ok("when 3pm UTC");
}

#[test]
#[ignore = "needs a mount namespace"]
fn the_machines_zone_is_what_etc_localtime_says() {
    let home = Home::new();
    let script = "mount -t tmpfs none /etc && ln -s /usr/share/zoneinfo/Asia/Tokyo /etc/localtime && $0 add Pill daily 8am >&2 &&
                  $0 list && rm /etc/localtime && cp zones/Europe/Berlin /etc/localtime && echo Asia/Tokyo >/etc/timezone && $0 list";
    let mut command = home.set("NUDJ_MACHINE_ZONE", "").program("unshare");
    let ran = crate::home::Ran::of(command.args(["--map-root-user", "--mount", "sh", "-c", script, crate::home::NUDJ]));
    ran.exits(0).says("2027-01-14T08:00:00+09:00").says("2027-01-14T08:00:00+01:00");
}

#[test]
fn an_older_zone_name_needs_no_file_of_its_own() {
    let home = Home::new();
    home.write("zones/tzdata.zi", "# version 2026a\nL Asia/Kolkata Asia/Calcutta\nL America/New_York US/Eastern\n");
    assert_eq!(home.json("add Call tomorrow 9am --tz US/Eastern")["next"], winter("01-14 09:00"));
    let event = "BEGIN:VEVENT\nUID:a\nSUMMARY:Talk\nDTSTART;TZID=Asia/Calcutta:20270114T203000\nEND:VEVENT\n";
    home.write("a.ics", format!("BEGIN:VCALENDAR\n{event}END:VCALENDAR\n"));
    home.ok("import a.ics");
    assert_eq!(home.tick("01-14 10:00"), ["1 due 0", "2 due 0"]);
}

#[test]
fn tz_takes_the_forms_that_the_c_library_takes_and_a_tick_needs_none_of_them() {
    let home = Home::new();
    std::fs::copy(home.path("zones/Europe/Berlin"), home.path("my-zone")).unwrap();
    let path = home.path("my-zone").display().to_string();
    let forms = [
        ("CET-1CEST", 2),
        (&path, 2),
        (&format!(":{path}"), 2),
        ("IST-2IDT,M3.4.4/26,M10.5.0", 3),
        ("<-02>2<-01>,M3.5.0/-1,M10.5.0/0", -1),
    ];
    for (tz, hours) in forms {
        assert_eq!(
            home.set("TZ", tz).json("add Call 1 july 9am")["next"],
            format!("2027-07-01T09:00:00{hours:+03}:00")
        );
    }
    std::fs::remove_file(path).unwrap();
    assert_eq!(home.set("TZ", "UTC").tick("2027-07-01T07:00:00Z").len(), 4);
}
