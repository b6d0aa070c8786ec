//! Done, snooze, skip, pause, nags, warnings, tags and the days ahead.

use serde_json::json;

use crate::home::{Home, NOTHING, winter};

#[test]
fn done_twice_never_drops_tomorrows_pill_or_touches_another_reminder() {
    let home = Home::with(&["Pill daily at 8am", "Call 11am"]);
    home.refuses("done").says("nothing has fired yet");
    home.tick("01-13 11:00");
    home.tick("01-14 08:00");
    home.ok("done").says("Done #1");
    for line in ["done", "done 1"] {
        home.ok(line).says("nothing waiting");
    }
    assert_eq!(home.next(1), winter("01-15 08:00"));
    assert_eq!(home.column("list --waiting", "id"), [2]);
    assert_eq!(home.column("history 1", "outcome"), ["done", "fired"]);
}

#[test]
fn done_finishes_a_one_off_takes_what_is_due_and_with_early_what_is_coming() {
    let home = Home::with(&["Call friday", "Pill daily at 8am"]);
    home.refuses("done 1 9").says("no reminder #9");
    assert_eq!(home.column("done 1", "state"), ["finished"]);
    assert_eq!(home.at("01-14 08:30").column("done 2", "next"), [winter("01-15 08:00")]);
    assert_eq!(home.column("done 2 --early", "next"), [winter("01-16 08:00")]);
    assert_eq!(home.tick("01-15 12:00"), NOTHING);
}

#[test]
fn a_fired_one_off_can_be_snoozed_by_default_for_ten_minutes() {
    let home = Home::with(&["Tea now"]);
    home.tick("01-13 10:00");
    assert_eq!(home.column("snooze", "next"), [winter("01-13 10:10")]);
    assert_eq!(home.tick("01-13 10:09"), NOTHING);
    assert_eq!(home.tick("01-13 10:10"), ["1 snoozed 0"]);
    home.refuses("snooze --until yesterday").says("in the past");
    home.ok("done");
    home.refuses("snooze").says("no longer waiting");
}

#[test]
fn a_snooze_keeps_the_calendar_and_says_what_it_passes_over() {
    let home = Home::with(&["Water hourly", "Pill hourly"]);
    home.tick("01-13 11:00");
    home.ok("snooze --all --for 150m").says("passes over 2 occurrences of #1");
    assert_eq!(home.column("done 2", "next"), [winter("01-13 12:00")]);
    assert_eq!(home.tick("01-13 12:00"), ["2 due 0"]);
    assert_eq!(home.tick("01-13 13:30"), ["1 snoozed 0", "2 due 0"]);
    assert_eq!(home.next(1), winter("01-13 14:00"));
}

#[test]
fn a_coming_occurrence_is_postponed_but_never_brought_forward() {
    let home = Home::with(&["Report every friday at 5pm"]);
    home.refuses("snooze 1 --until tomorrow").says("only postpones");
    assert_eq!(home.column("snooze 1 --for 1h", "next"), [winter("01-15 18:00")]);
    assert_eq!(home.tick("01-15 17:00"), NOTHING);
    assert_eq!(home.tick("01-15 18:00"), ["1 snoozed 0"]);
    assert_eq!(home.next(1), winter("01-22 17:00"));
}

#[test]
fn skip_drops_the_next_occurrence_or_a_day_and_undo_puts_it_back() {
    let home = Home::with(&["Pill weekdays at 8am and 8pm"]);
    home.refuses("skip 1 saturday").says("no occurrence to skip");
    home.refuses("skip 1 --undo").says("no coming skip");
    assert_eq!(home.column("skip 1", "next"), [winter("01-14 08:00")]);
    assert_eq!(home.column("skip 1 tomorrow", "next"), [winter("01-15 08:00")]);
    assert_eq!(home.column("skip 1 --undo", "next"), [winter("01-14 08:00")]);
    home.ok("skip 1 next week");
    home.ok("skip 1 jan 20 --undo");
    let due = [
        "01-14 08:00",
        "01-14 20:00",
        "01-15 08:00",
        "01-15 20:00",
        "01-20 08:00",
        "01-20 20:00",
        "01-25 08:00",
        "01-25 20:00",
    ];
    assert_eq!(home.column("agenda --to jan 25", "due"), due.map(winter));
    assert_eq!(home.tick("01-25 12:00"), ["1 due 6"]);
}

#[test]
fn skip_takes_one_time_or_a_range_of_days() {
    let home = Home::with(&["Pill daily at 8am and 8pm"]);
    home.ok("skip 1 tomorrow 8pm");
    home.ok("skip 1 jan 15 to 18");
    assert_eq!(home.column("agenda", "due"), ["01-13 20:00", "01-14 08:00", "01-19 08:00", "01-19 20:00"].map(winter));
}

#[test]
fn a_pause_names_what_it_passes_over_and_keeps_the_rent() {
    let home = Home::with(&["Rent monthly on the 31st", "Pill daily at 8am", "Call jan 29 3pm", "Tax every 30 jan"]);
    home.ok("pause --all --from jan 28 --for 1 week")
        .says("1 occurrence of #1, Sun 31 Jan 09:00; it fires Thu 4 Feb 09:00 instead")
        .says("7 occurrences of #2, Thu 28 Jan 08:00 through Wed 3 Feb 08:00, which will not fire");
    assert_eq!(home.column("list", "state"), ["active"; 4]);
    assert_eq!(home.tick("01-27 08:00"), ["2 due 13"]);
    assert_eq!(home.tick("02-03 23:00"), NOTHING);
    assert_eq!(home.column("list", "state"), ["paused"; 4]);
    let ticks = ["02-04 00:00", "02-04 08:00", "02-04 09:00", "02-04 15:00"].map(|time| home.tick(time).join(", "));
    assert_eq!(ticks, ["", "2 due 0", "4 due 0, 1 due 0", "3 due 0"]);
    assert_eq!(home.json("show 1")["waiting"], winter("01-31 09:00"));
}

#[test]
fn resume_fires_only_the_latest_month_and_calls_off_a_pause_that_has_not_begun() {
    let home = Home::with(&["Rent monthly on the 14th at 6pm", "Pill daily"]);
    home.ok("pause 1").says("holds #1 from Thu 14 Jan 18:00 on");
    home.ok("pause 2 --from march");
    home.refuses("pause 2 --from feb 10 --until feb 5").says("end before it begins");
    home.refuses("pause 2 --from 20 feb to 27 feb").says("more than a start");
    home.ok("pause 2 --from monday --until friday").says("until Fri 22 Jan").says("replaces the pause of #2");
    home.ok("undo");
    assert_eq!(home.at("02-20 10:00").column("resume --all", "paused_from"), [json!(null), json!(null)]);
    assert_eq!(home.tick("02-20 18:00"), ["1 due 0", "2 due 37"]);
    assert_eq!(home.json("show 1")["waiting"], winter("02-14 18:00"));
}

#[test]
fn a_pause_leaves_a_series_no_backlog_and_a_one_off_fires_when_it_ends() {
    let home = Home::with(&["Standup daily --tag work", "Call friday --tag Work", "Pill daily"]);
    home.refuses("pause --tag play").says("has the tag \"play\"");
    assert_eq!(home.column("pause --tag work --until monday", "next"), ["01-18 09:00", "01-18 09:00"].map(winter));
    home.ok("pause 3");
    assert_eq!(home.tick("01-18 08:59"), NOTHING);
    assert_eq!(home.tick("01-18 09:00"), ["2 due 0", "1 due 0"]);
    assert_eq!(home.column("resume --all", "next"), [winter("01-19 09:00")]);
    assert_eq!(home.column("history 3", "outcome"), ["resumed", "paused"]);
}

#[test]
fn a_nag_repeats_until_done_a_snooze_suspends_it_and_the_next_occurrence_replaces_it() {
    let home = Home::with(&["Pill daily at 11am --nag 10m"]);
    let ticks = ["01-13 11:00", "01-13 11:09", "01-13 11:10", "01-13 15:00", "01-13 15:00"]
        .map(|time| home.tick(time).join(""));
    assert_eq!(ticks, ["1 due 0", "", "1 nag 0", "1 nag 0", ""]);
    home.ok("snooze --for 1h");
    let ticks = ["01-13 15:30", "01-13 16:00", "01-13 16:10", "01-14 11:00"].map(|time| home.tick(time).join(""));
    assert_eq!(ticks, ["", "1 snoozed 0", "1 nag 0", "1 due 0"]);
    home.ok("done");
    assert_eq!(home.tick("01-14 12:00"), NOTHING);
}

#[test]
fn only_the_latest_warning_is_shown_and_none_once_the_occurrence_is_due() {
    let home = Home::with(&["Rent feb 1 --warn 7d,2d,1h", "Tax feb 1 9:30am --warn 1m"]);
    home.at("01-25 09:00").ok("tick --via stdout").says("#1 Rent (due in 7 days");
    home.at("02-01 08:30").ok("tick --via stdout").says("due in 30 minutes");
    assert_eq!(home.tick("02-01 08:31"), NOTHING);
    assert_eq!(home.tick("02-01 10:00"), ["1 due 0", "2 due 0"]);
    assert_eq!(home.column("history 1", "outcome"), ["fired", "warned", "warned"]);
}

#[test]
fn a_repeat_after_done_waits_and_counts_from_each_done() {
    let home = Home::with(&["Plants 3 days after done at 6pm"]);
    assert_eq!(home.tick("01-16 18:00"), ["1 due 0"]);
    assert_eq!(home.tick("01-25 08:00"), NOTHING);
    home.ok("list").says("Plants\t-\t3 days after done at 18:00\twaiting");
    assert_eq!(home.column("done", "next"), [winter("01-28 18:00")]);
    assert_eq!(home.at("01-27 08:00").column("done 1", "next"), [winter("01-30 18:00")]);
}

#[test]
fn list_searches_filters_and_puts_what_wants_attention_first() {
    let home = Home::with(&[
        "Ärztin tomorrow --tag health",
        "Rent now --note 'to the LANDLORD'",
        "Pill 10:30am --nag 1h --tag health",
    ]);
    home.tick("01-13 10:30");
    assert_eq!(home.column("list", "id"), [2, 3, 1]);
    assert_eq!(home.column("list äRZT", "id"), [1]);
    assert_eq!(home.column("list landlord", "id"), [2]);
    assert_eq!(home.column("list --tag HEALTH --waiting", "id"), [3]);
}

#[test]
fn agenda_and_cal_show_what_will_really_happen() {
    let home = Home::with(&["Gym mon and thu at 6pm", "Call tomorrow", "Bins sundays"]);
    for line in ["skip 1", "snooze 2 --until friday", "pause 3 --until jan 25"] {
        home.ok(line);
    }
    assert_eq!(
        home.ok("agenda").stdout,
        format!("2\tCall\t{}\n1\tGym\t{}\n", winter("01-15 09:00"), winter("01-18 18:00"))
    );
    home.ok("cal").says(
        " 11   12  >13   14   15*  16   17\n 18*  19   20   21*  22   23   24\n 25*  26   27   28*  29   30   31*\n",
    );
    for month in ["feb", "2", "2027-02", "next month"] {
        assert_eq!(home.json(&format!("cal {month}"))[0], json!({ "date": "2027-02-01", "ids": [1], "holiday": null }));
    }
}

#[test]
#[ignore = "needs util-linux's script, for a terminal"]
fn a_terminal_gets_tables_that_fit_one_line_a_day_for_what_is_frequent_and_the_ticks() {
    let home = Home::with(&[
        "'薬を飲む 💊 朝と夜、食後に必ず飲むこと。忘れないように and a long tail of words' every 10 minutes",
    ]);
    let on_terminal = |columns: usize, line: &str| {
        home.shell(&format!(
            "script -qec \"stty cols {columns} rows 50; $0 --color never {line} 2>/dev/null\" /dev/null"
        ))
        .exits(0)
    };
    for (columns, line) in
        [80, 50].into_iter().flat_map(|columns| ["list", "show 1", "agenda", "cal"].map(|line| (columns, line)))
    {
        let shown = on_terminal(columns, line).stdout;
        assert!(
            shown.lines().count() > 2 && shown.lines().all(|line| textwrap::core::display_width(line) <= columns),
            "{shown}"
        );
    }
    assert_eq!(on_terminal(200, "agenda").says("(144 times, until 23:50)").stdout.matches("#1").count(), 7);
    home.at("01-13 10:15");
    on_terminal(80, "list").says("overdue");
    on_terminal(80, "tick").says("due Wed 13 Jan 10:10");
}
