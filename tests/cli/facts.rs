//! No clock, snooze, name or `undo` destroys an answer or an occurrence.

use serde_json::{Value, json};

use crate::home::{Home, NOTHING, winter};

/// The outcome of each occurrence in one reminder's report.
fn outcomes(home: &Home, arguments: &str) -> Vec<Value> {
    let report = home.json(&format!("report {arguments}"));
    report[0]["occurrences"].as_array().unwrap().iter().map(|each| each["outcome"].clone()).collect()
}

#[test]
fn a_tick_under_a_clock_that_is_behind_rewrites_no_done() {
    let home = Home::with(&["Dose 8 hours after done"]);
    home.at("01-13 14:00").ok("done 1");
    assert_eq!(home.tick("01-13 09:30"), NOTHING);
    assert_eq!(home.tick("01-13 17:30"), NOTHING);
    assert_eq!(home.column("history", "at"), [winter("01-13 14:00")]);
    assert_eq!(home.json("show 1")["last_done"], winter("01-13 14:00"));
    assert_eq!(home.tick("01-13 22:00"), ["1 due 0"]);
}

#[test]
fn a_done_under_a_clock_that_is_far_ahead_silences_no_dose() {
    let home = Home::with(&["Dose 8 hours after done"]);
    home.at("2029-01-13T14:00:00-05:00").ok("done 1");
    assert_eq!(home.tick("01-13 14:01"), NOTHING);
    assert_eq!(home.tick("01-13 22:01"), ["1 due 0"]);
}

#[test]
fn a_snooze_cancels_no_later_dose_but_a_short_repeat_waits_it_out() {
    let home = Home::with(&["Pill daily at 8am and 8pm --urgent", "Stretch every hour"]);
    home.tick("01-14 08:00");
    home.ok("snooze --all --until tomorrow 8am").says("#1 is due again by then: Thu 14 Jan 20:00");
    assert_eq!(home.tick("01-14 20:00"), ["1 due 0"]);
    assert_eq!(home.waiting(1), winter("01-14 20:00"));
    assert_eq!(home.tick("01-15 08:00"), ["1 due 0", "2 snoozed 0"]);
    assert_eq!(outcomes(&home, "1"), ["missed", "missed", "missed", "waiting"]);
}

#[test]
fn a_bare_snooze_takes_what_was_shown() {
    let home = Home::with(&["Pill daily at 11am and 8pm"]);
    home.tick("01-13 11:00");
    home.at("01-13 20:01").ok("snooze");
    assert_eq!(home.column("history -n 1", "due"), [winter("01-13 11:00")]);
    assert_eq!(home.tick("01-13 20:02"), ["1 due 0"]);
}

#[test]
fn a_done_just_before_the_next_dose_is_refused_with_a_command_for_each() {
    for (hint, due) in [(0, "01-14 08:00"), (1, "01-14 20:00")] {
        let home = Home::with(&["Pill daily at 8am and 8pm"]);
        home.tick("01-14 08:00");
        let refusal = home.at("01-14 17:00").refuses("done 1").stderr;
        let commands: Vec<&str> = refusal.lines().filter_map(|line| Some(line.split_once(": nudj ")?.1)).collect();
        home.ok(commands[hint]);
        assert_eq!(home.column("history -n 1", "due"), [winter(due)]);
        home.ok("undo");
        home.at("01-14 16:59").ok("done 1");
        assert_eq!(home.column("history -n 1", "due"), [winter("01-14 08:00")]);
    }
}

#[test]
fn a_name_is_all_its_words_and_a_second_done_finishes_no_other() {
    let home = Home::with(&["'Call mum' now", "'Call the bank' tomorrow", "'Flowers for mum' tomorrow"]);
    home.ok("add 'Parents evening' tomorrow");
    home.tick("01-13 10:00");
    assert_eq!(home.column("done call mum", "id"), [1]);
    home.ok("done call mum").says("nothing changed");
    home.at("01-13 12:00").refuses("done call mum");
    home.refuses("done rent").says("no active reminder has \"rent\"");
    home.refuses("done ''").says("an empty word");
    assert_eq!(home.column("list", "id"), [2, 3, 4]);
}

#[test]
fn a_name_prefers_what_is_waiting_and_a_far_one_off_needs_early() {
    let home = Home::with(&["'Pay rent' now", "'Pay tax' jan 15", "'Pay gas' tomorrow 11pm"]);
    home.tick("01-13 10:00");
    assert_eq!(home.json("show pay")["id"], 1);
    home.refuses("rm pay").says("3 messages");
    assert_eq!(home.column("done pay", "id"), [1]);
    home.refuses("done tax").says("nudj done 2 --early");
    assert_eq!(home.column("done tax --early", "state"), ["finished"]);
    assert_eq!(home.column("done gas", "state"), ["finished"]);
}

#[test]
fn a_time_follows_the_names_of_a_move_and_a_number_that_could_be_either_is_refused() {
    let home = Home::with(&["'Cardio class' mondays 6pm", "Two tomorrow", "Three tomorrow"]);
    home.ok("move cardio class jan 17");
    assert_eq!(home.json("show cardio class")["next"], winter("01-17 18:00"));
    home.refuses("edit 2 3 fridays from now").says("3 could be an id");
    assert_eq!(home.json("edit 2 '3 fridays from now'")["next"], winter("01-29 09:00"));
    assert_eq!(home.next(3), winter("01-14 09:00"));
}

#[test]
fn a_tag_chooses_for_done_snooze_history_and_rm() {
    let home = Home::with(&["One now --tag a", "Two now --tag a", "Three now", "Four tomorrow --tag a"]);
    home.tick("01-13 10:00");
    assert_eq!(home.column("snooze --tag a 1h", "id"), [1, 2]);
    assert_eq!(home.column("done --tag a", "id"), [1, 2]);
    assert_eq!(home.column("history --tag a", "id"), [2, 1, 2, 1, 2, 1]);
    assert_eq!(home.column("rm --tag a", "id").len(), 3);
    home.refuses("rm --tag a").says("has the tag");
}

#[test]
fn an_edit_of_a_start_or_an_exception_keeps_the_rest() {
    let home = Home::with(&["Pill daily at 8am and 8pm until feb 3"]);
    home.ok("edit 1 starting Feb 1");
    home.ok("edit 1 except feb 2");
    let times = ["02-01 08:00", "02-01 20:00", "02-03 08:00", "02-03 20:00"];
    assert_eq!(home.column("agenda --to march", "due"), times.map(winter));
}

#[test]
fn an_edit_that_changes_nothing_is_no_change_and_no_word_is_passed_over() {
    let home = Home::with(&["Pill daily at 8am --note n"]);
    home.ok("skip 1 friday");
    home.ok("edit 1 daily at 8am");
    home.ok("edit 1 --note n");
    assert_eq!(home.column("undo --list", "command"), ["skip", "add"]);
    home.refuses("skip 1 next --undo");
}

#[test]
fn a_skip_until_the_end_of_time_is_read_back_or_refused() {
    let home = Home::with(&["Pill daily at 8am", "Drops every 5 hours"]);
    home.refuses("skip 2 friday to 9999-12-31").says("nudj stop 2");
    home.ok("skip 1 friday to 9999-12-31");
    assert_eq!(home.tick("01-14 08:00"), ["2 due 3", "1 due 0"]);
    home.ok("skip 1 --undo");
    assert_eq!(home.next(1), winter("01-15 08:00"));
}

#[test]
fn what_an_undo_removed_comes_back_by_redo_or_by_its_number() {
    let home = Home::with(&["Pill daily at 11am"]);
    home.at("01-13 11:00").ok("done 1");
    home.ok("undo");
    home.ok("undo").says("nudj redo");
    home.ok("redo");
    home.ok("redo").says("Redid `done`");
    home.ok("redo").says("nothing to redo");
    assert_eq!(outcomes(&home, "1"), ["done"]);
    home.ok("rm 1");
    home.at("02-11 11:00").ok("add Rent march");
    let changes = home.json("undo --list");
    let number = &changes[1]["number"];
    assert_eq!(
        changes[1],
        json!({ "number": number, "command": "rm", "at": winter("01-13 11:00"), "messages": ["Pill"] })
    );
    home.refuses("undo 2").says(&format!("nudj undo {number}"));
    home.ok(&format!("undo {number}"));
    assert_eq!(home.column("list", "message"), ["Pill", "Rent"]);
}

#[test]
fn nags_push_no_answer_out_of_the_history() {
    let home = Home::with(&["Pill daily at 11am --nag 10m"]);
    home.at("01-13 11:00").ok("done 1");
    let nags = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
                INSERT INTO history (reminder, outcome, at, missed, message) SELECT 1, 'nagged', 1799950000, 0, '' FROM n";
    home.tick("01-14 11:00");
    home.sql().execute(nags, []).unwrap();
    for nag in 0..40 {
        home.tick(&format!("01-15 {}:{}0", 11 + nag / 6, nag % 6));
    }
    let history = home.column("history", "outcome");
    assert!((1001..1040).contains(&history.len()) && history.last().unwrap() == "done");
    assert_eq!(home.column("history --missed", "due"), [winter("01-14 11:00")]);
}

#[test]
fn the_record_keeps_old_messages_and_schedules_and_takes_a_dose_entered_later() {
    let home = Home::with(&["'Pill 5 mg' daily at 11am --tag health", "Other daily"]);
    home.at("01-13 11:05").ok("done 1");
    home.tick("01-14 11:00");
    home.tick("01-15 11:00");
    home.at("01-16 07:00").ok("edit 1 --message 'Pill 10 mg' --when daily at 9am");
    home.at("01-16 09:30").ok("skip 1 today");
    home.tick("01-17 09:00");
    assert_eq!(outcomes(&home, "--tag health"), ["done", "missed", "missed", "skipped", "waiting"]);
    home.ok("done 1 jan 14 --at jan 14 1pm");
    let report = home.json("report pill");
    let entered = json!({ "due": winter("01-14 11:00"), "at": winter("01-14 13:00"), "outcome": "done", "message": "Pill 10 mg" });
    assert_eq!(report[0]["occurrences"][1], entered);
    assert_eq!(report[0]["occurrences"][2]["message"], "Pill 5 mg");
    assert_eq!(home.column("history 1 --missed", "due"), [winter("01-15 11:00")]);
    assert_eq!(home.column("history 1", "message").last().unwrap(), "Pill 5 mg");
    home.ok("report 1").says("5 due: 2 done, 1 skipped, 1 missed, 1 waiting").says("missed  Fri 15 Jan 11:00");
    assert_eq!(outcomes(home.at("2037-01-13T10:00:00-05:00"), "1 --since 2027-01-01")[..3], ["done", "done", "missed"]);
    assert_eq!(outcomes(&home, "1").len(), 30);
}

#[test]
fn a_dose_that_is_unanswered_at_a_stop_is_missed_and_a_paused_one_is_not() {
    let home = Home::with(&["Pill daily at 11am"]);
    home.ok("pause 1 --until jan 15");
    home.tick("01-15 11:00");
    home.ok("stop 1");
    assert_eq!(outcomes(home.at("01-20 10:00"), "1"), ["missed"]);
}

#[test]
#[ignore = "needs script"]
fn on_a_terminal_the_report_has_a_grid() {
    let home = Home::with(&["Pill daily at 11am and 8pm"]);
    home.at("01-13 20:00").ok("done 1");
    let shown = home.at("01-14 12:00").shell("script -qec \"$0 report --color never\" /dev/null");
    shown.says("11 Jan              ✗✓    ?");
}

#[test]
fn warnings_that_overlap_an_earlier_occurrence_are_given() {
    let home = Home::with(&["Bill 1st and 5th of each month --warn 7d"]);
    for (time, due) in [("01-25 09:00", "02-01 09:00"), ("01-29 09:00", "02-05 09:00")] {
        let fired = home.at(time).json("tick --via stdout")["fired"].clone();
        assert_eq!((&fired[0]["kind"], &fired[0]["due"]), (&json!("warning"), &json!(winter(due))));
    }
    home.at("01-13 10:00").ok("add Pill daily --warn 3d").says("it repeats within 3 days");
}

#[test]
fn a_day_that_is_named_to_done_takes_nothing_that_is_still_to_come() {
    let home = Home::with(&["Pill daily at 11am and 8pm", "Course 1 hour after done, 4 times"]);
    home.at("01-13 11:00").ok("done 1 2");
    for line in ["done 1 today", "done 2 today"] {
        home.at("01-13 11:30").ok(line).says("already done for Wed 13 Jan 11:00");
    }
    home.ok("done 1 --at 11:20am").says("nudj done 1 --early --at 11:20am");
    home.at("01-13 19:50").refuses("done pill 8pm").says("nudj done 1 --early");
    assert_eq!(home.tick("01-13 20:00"), ["2 due 0", "1 due 0"]);
    home.at("01-14 21:00").refuses("done 1 today").says("nudj done 1 Jan 14 11:00am");
}

#[test]
fn a_missed_dose_can_be_skipped_and_a_skipped_one_done() {
    let home = Home::with(&["Pill daily at 11am"]);
    home.tick("01-16 11:00");
    home.ok("skip 1 jan 14");
    home.ok("skip 1 yesterday");
    home.ok("done 1 jan 15");
    assert_eq!(outcomes(&home, "1"), ["missed", "skipped", "done", "waiting"]);
    assert_eq!(home.waiting(1), winter("01-16 11:00"));
}

#[test]
fn an_edit_under_a_wrong_clock_silences_nothing_and_makes_up_no_miss() {
    for wrong_time in ["2027-03-20T07:00:00-04:00", "2026-01-13T07:00:00-05:00"] {
        for (phrase, next) in [("daily at 9am", "01-15 09:00"), ("thursdays at 9am", "01-21 09:00")] {
            let home = Home::with(&["Pill daily at 11am"]);
            home.at("01-13 11:00").ok("done 1");
            home.at(wrong_time).ok(&format!("edit 1 {phrase}"));
            assert_eq!(home.tick("01-14 09:00"), ["1 due 0"], "{wrong_time} {phrase}");
            assert_eq!(home.next(1), winter(next));
            assert_eq!(outcomes(&home, "1 --since 2025-01-01"), ["done", "waiting"]);
        }
    }
}

#[test]
fn after_a_flight_the_report_has_each_dose_on_its_day() {
    let home = Home::with(&["Pill daily at 8pm"]);
    home.at("01-13 20:00").ok("done 1");
    home.set("NUDJ_MACHINE_ZONE", "Asia/Tokyo");
    assert_eq!(home.json("report")[0]["occurrences"][0]["due"], "2027-01-13T20:00:00+09:00");
}
