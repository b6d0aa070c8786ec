//! Reminders with no date, keys, and the commands that dig out of a backlog.

use serde_json::{Value, json};

use crate::home::{Home, NOTHING, winter};

#[test]
fn a_reminder_with_no_date_never_rings_and_is_in_each_summary_until_it_is_done() {
    let home = Home::new();
    home.ok("add buy milk").says("no date");
    let listed = &home.json("list")[0];
    assert_eq!((&listed["next"], &listed["waiting"], &listed["state"]), (&Value::Null, &Value::Null, &json!("active")));
    assert_eq!(home.whole_tick("01-13 10:01"), NOTHING);
    assert_eq!(home.whole_tick("01-14 09:00"), ["1 summary 0"]);
    assert_eq!(home.whole_tick("03-01 09:00"), ["1 summary 0"]);
    home.ok("done 1");
    assert_eq!(home.column("history", "due"), [Value::Null]);
    assert_eq!(home.json("list"), json!([]));
    assert_eq!(home.whole_tick("03-02 09:00"), NOTHING);
    home.ok("undo");
    assert_eq!(home.column("list", "schedule"), ["no date"]);
}

#[test]
fn an_edit_a_snooze_or_a_move_gives_it_a_time_and_an_edit_takes_that_away() {
    for (line, due) in
        [("edit milk 5pm", "01-13 17:00"), ("snooze milk 2h", "01-13 12:00"), ("move 1 friday", "01-15 09:00")]
    {
        let home = Home::with(&["buy milk"]);
        home.ok(line);
        assert_eq!(home.next(1), winter(due), "{line}");
        assert_eq!(home.tick(due), ["1 due 0"]);
        home.ok("edit 1 --no-date");
        assert_eq!((home.next(1), home.waiting(1)), (Value::Null, Value::Null));
        home.ok("skip 1");
        assert_eq!(home.column("list --all", "state"), ["finished"]);
    }
}

#[test]
fn a_slip_or_an_empty_schedule_is_not_taken_for_no_date() {
    for line in ["add call mum tommorow", "add 'call mum' ''", "add Tea ''", "add call mum at 5ish", "add"] {
        Home::new().refuses(line);
    }
}

#[test]
fn one_with_no_date_survives_a_backup_a_stop_and_a_pause() {
    let home = Home::with(&["buy milk"]);
    for line in ["stop 1", "resume 1", "pause 1 --for 2d", "resume 1"] {
        home.ok(line);
    }
    home.ok("export").says("BEGIN:VCALENDAR").says("it has no date");
    let other = Home::new();
    other.write("backup.json", home.ok("export --format json").stdout);
    other.ok("import backup.json");
    assert_eq!(other.json("list"), home.json("list"));
    assert_eq!(other.column("list", "state"), ["active"]);
}

#[test]
fn a_script_with_a_key_can_run_twice() {
    let home = Home::new();
    let line = "add Backup every 2 weeks on friday --key backup --nag 1h";
    assert_eq!(home.json(line)["change"], "added");
    home.tick("01-15 09:00");
    home.at("01-20 10:00").ok(line).says("Unchanged #1");
    assert_eq!((home.next(1), home.waiting(1)), (json!(winter("01-29 09:00")), json!(winter("01-15 09:00"))));
    let updated = home.json("add 'Back up' every 2 weeks on friday at 5pm --key backup");
    assert_eq!(
        (&updated["change"], &updated["nag"], &updated["key"]),
        (&json!("updated"), &Value::Null, &json!("backup"))
    );
    assert_eq!(home.column("list", "next"), [winter("01-29 17:00")]);
    home.refuses("add Backup friday --key 'two words'");
}

#[test]
fn the_same_words_with_a_key_lose_nothing_that_is_due_and_refill_no_count() {
    let home = Home::new();
    let lines = ["Tax 14 Jan 9am --key a", "Fee 2027-01-14 9am --key b", "Dose daily at 8am 3 times --key c"];
    for line in lines {
        home.ok(&format!("add {line}"));
    }
    home.ok("add Watchdog in 5 days --key d");
    for line in lines {
        home.at("01-15 10:00").ok(&format!("add {line}")).says("Unchanged");
    }
    home.ok("add Watchdog in 5 days --key d").says("Updated");
    assert_eq!(home.next(4), json!(winter("01-20 10:00")));
}

/// Twelve one-offs that have been waiting since January 14, three since March 1, and one that is still to come.
fn home_with_a_backlog() -> Home {
    let home = Home::new();
    for number in 1..=15 {
        home.ok(&format!("add 'Task {number}' {}", if number <= 12 { "tomorrow" } else { "1 March" }));
    }
    home.ok("add Later 1 April");
    home.tick("03-01 09:00");
    home
}

#[test]
fn a_range_passes_over_ids_that_are_gone_and_a_bulk_command_prints_a_few_lines() {
    let home = home_with_a_backlog();
    home.ok("rm 4");
    let ran = home.ok("done 2-10 14").says("Done 9 reminders").says("#2  Task 2").says("and 6 others");
    assert_eq!(ran.stdout.lines().count(), 5);
    assert_eq!(home.column("list", "id"), [1, 11, 12, 13, 15, 16]);
    home.refuses("done 2-10").says("no active reminder has an id from 2 to 10");
    home.ok("add 'Call 11-12' tomorrow");
    home.refuses("rm 11-12").says("both a range");
    home.ok("rm '#11-12'");
}

#[test]
fn waiting_and_older_than_choose_by_the_time_that_is_waiting() {
    for command in ["done", "rm", "snooze 1h"] {
        let home = home_with_a_backlog();
        assert_eq!(home.column(&format!("{command} --older-than 30d"), "id"), Vec::from_iter(1..=12));
        home.ok("undo");
        assert_eq!(home.column(&format!("{command} --waiting"), "id"), Vec::from_iter(1..=15));
    }
    home_with_a_backlog().refuses("done 1 --waiting");
}

#[test]
fn tomorrow_week_overdue_and_next_show_what_they_say() {
    let home = Home::with(&["Tea 11am", "Bins friday", "Gym tomorrow 7am", "Rent 1 Feb", "Call 11:30am"]);
    home.tick("01-13 11:00");
    home.at("01-13 11:10");
    assert_eq!(home.column("tomorrow", "id"), [3]);
    assert_eq!(home.column("week", "id"), [5, 3, 2]);
    assert_eq!(home.column("next", "id"), [5]);
    assert_eq!(home.at("01-13 12:00").column("overdue", "id"), [1, 5]);
}

#[test]
fn an_unknown_command_is_offered_as_a_reminder_or_as_the_command_that_it_is_a_slip_for() {
    let home = Home::new();
    home.refuses("call mum tomorrow").says("nudj add call mum tomorrow");
    home.refuses("tomorrow call mum").says("nudj add tomorrow call mum");
    home.refuses("snoze 4").says("did you mean: nudj snooze 4");
    assert!(!home.refuses("text").stderr.contains("did you mean"));
}

#[test]
fn add_confirms_its_options_and_the_agenda_can_have_warnings() {
    let home = Home::new();
    home.ok("add Rent 25 Jan --warn 7d --nag 1h --expire 3d")
        .says("7 days before")
        .says("every 1 hour")
        .says("after 3 days");
    assert_eq!(home.json("agenda"), json!([]));
    let row = json!({"id": 1, "message": "Rent", "due": winter("01-25 09:00"), "warning": winter("01-18 09:00")});
    assert_eq!(home.json("agenda --warnings"), json!([row]));
}
