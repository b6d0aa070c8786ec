//! An answer reaches the occurrence that it means, and what is unanswered stays in sight.

use serde_json::json;

use crate::home::{Home, NOTHING, winter};

const DOSES: &str = "Pill daily at 8am and 8pm";

#[test]
fn a_fired_one_off_stays_active_and_listed_until_it_is_answered() {
    let home = Home::with(&["Rent now", "Tax now", "Call now"]);
    home.tick("01-13 10:00");
    assert_eq!(home.tick("03-01 10:00"), NOTHING);
    assert_eq!(home.column("list", "state"), ["active"; 3]);
    home.ok("list rent").says("Rent\t-\tonce on 13 Jan 2027 at 10:00\twaiting");
    for line in ["done 1", "skip 2", "rm 3"] {
        home.ok(line);
    }
    assert_eq!(home.json("list"), json!([]));
}

#[test]
fn an_imported_event_closes_after_a_day_and_an_imported_task_does_not() {
    let home = Home::new();
    let items = "BEGIN:VEVENT\nUID:e\nSUMMARY:Talk\nDTSTART:20270113T110000\nEND:VEVENT\n\
                 BEGIN:VTODO\nUID:t\nSUMMARY:Form\nDUE:20270113T110000\nEND:VTODO\n";
    home.write("items.ics", format!("BEGIN:VCALENDAR\n{items}END:VCALENDAR\n"));
    home.ok("import items.ics");
    home.tick("01-13 11:00");
    assert_eq!(home.at("01-14 10:59").column("list", "message"), ["Talk", "Form"]);
    assert_eq!(home.at("01-14 11:00").column("list", "message"), ["Form"]);
    assert_eq!(home.json("history --missed"), json!([]));
}

#[test]
#[ignore = "needs util-linux's script, for a terminal"]
fn a_terminal_folds_a_long_tail_of_old_waiting_reminders() {
    let home = Home::with(&["Old now"; 12]);
    home.tick("01-13 10:00");
    let shown = |line: &str| home.at("01-20 10:00").shell(&format!("script -qec \"$0 {line}\" /dev/null")).exits(0);
    assert_eq!(shown("list").says("and 7 older ones are waiting").stdout.matches("Old").count(), 5);
    assert_eq!(shown("list --waiting").stdout.matches("Old").count(), 12);
}

#[test]
fn a_late_tick_shows_the_latest_dose_and_done_logs_that_one() {
    let home = Home::with(&[DOSES]);
    let fired = &home.at("01-14 20:00").json("tick --via stdout")["fired"][0];
    assert_eq!(json!([fired["due"], fired["missed"]]), json!([winter("01-14 20:00"), 2]));
    home.ok("done").says("due   Thu 14 Jan 20:00");
}

#[test]
fn a_bare_answer_after_several_notifications_refuses_and_lists_them() {
    let home = Home::with(&["Tea 11am", "Call 11am"]);
    home.tick("01-13 11:00");
    for verb in ["done", "snooze", "skip"] {
        home.refuses(verb).says(&format!("#1 Tea: nudj {verb} 1")).says(&format!("#2 Call: nudj {verb} 2"));
    }
}

#[test]
fn a_bare_answer_never_reaches_another_reminder_or_occurrence() {
    let home = Home::with(&["Rent 11am", "Tea noon", DOSES]);
    home.tick("01-13 11:00");
    home.tick("01-13 12:00");
    home.ok("rm 2");
    for verb in ["done", "snooze", "skip"] {
        home.ok(verb).says("has been removed");
    }
    home.tick("01-13 20:00");
    home.ok("skip").says("Skipped #3");
    home.ok("skip").says("no longer waiting");
    home.at("01-14 08:30").ok("done").says("nothing changed");
    assert_eq!(home.column("list --waiting", "id"), [1]);
    assert_eq!(home.tick("01-14 08:30"), ["3 due 0"]);
}

#[test]
fn after_a_warning_snooze_repeats_it_and_never_moves_the_deadline() {
    let home = Home::with(&["Old 11am", "Rent jan 31 --warn 3d"]);
    home.config("summary = false");
    home.tick("01-13 11:00");
    assert_eq!(home.tick("01-28 09:00"), ["2 warning 0"]);
    home.refuses("done").says("nudj done 2 --early");
    assert_eq!(home.column("snooze", "next"), [winter("01-31 09:00")]);
    assert_eq!(home.tick("01-28 09:10"), ["2 warning 0"]);
    assert_eq!(home.column("snooze 2 --for 1d", "next"), [winter("01-31 09:00")]);
    assert_eq!(home.tick("01-29 09:10"), ["2 warning 0"]);
    home.ok("snooze 2 --for 1 week").says("due before the snooze would end");
    assert_eq!(home.tick("01-31 09:00"), ["2 due 0"]);
}

#[test]
fn a_warning_that_falls_inside_a_snooze_is_given() {
    for (ticks, told) in [
        (["01-20 11:00", "01-21 09:00"], ["1 warning 0", "1 snoozed 0"]),
        (["01-14 11:00", "01-21 09:00"], ["", "1 snoozed 0, 1 warning 0"]),
    ] {
        let home = Home::with(&["Report every 10 days at 11am --warn 3d"]);
        home.tick("01-13 11:00");
        home.ok("snooze --until jan 21");
        assert_eq!(ticks.map(|time| home.tick(time).join(", ")), told);
    }
}

#[test]
fn skip_answers_what_is_waiting_and_offers_the_next() {
    let home = Home::with(&[DOSES]);
    home.tick("01-13 20:00");
    home.ok("skip 1").says("skip  Wed 13 Jan 20:00").says("nudj skip 1 next");
    assert_eq!([home.waiting(1), home.next(1)], [json!(null), json!(winter("01-14 08:00"))]);
    home.tick("01-14 08:00");
    assert_eq!(home.column("skip 1 next", "next"), [winter("01-15 08:00")]);
    assert_eq!(home.waiting(1), winter("01-14 08:00"));
}

#[test]
fn with_a_backlog_skip_drops_exactly_what_it_reports() {
    let home = Home::with(&[DOSES, DOSES]);
    home.at("01-15 10:00").ok("skip 1").says("skip  Wed 13 Jan 20:00 through Fri 15 Jan 08:00");
    home.ok("skip 2 yesterday").says("skip  Thu 14 Jan 08:00 through Thu 14 Jan 20:00");
    assert_eq!(home.tick("01-15 10:00"), ["2 due 1"]);
    assert_eq!(home.next(1), winter("01-15 20:00"));
}

#[test]
fn done_early_leaves_what_is_waiting_and_twice_takes_one_occurrence() {
    let home = Home::with(&[DOSES]);
    home.tick("01-13 20:00");
    home.ok("done 1 --early").says("due   Thu 14 Jan 08:00").says("still waiting");
    home.ok("done 1 --early").says("already done for Thu 14 Jan 08:00");
    assert_eq!([home.waiting(1), home.next(1)], [winter("01-13 20:00"), winter("01-14 20:00")]);
}

#[test]
fn a_series_nags_until_halfway_and_waits_until_its_next_would_have_come_even_past_its_end() {
    let home = Home::with(&["'20 mg' daily at 11am until today --nag 1h", "Call 11am --nag 1h"]);
    home.tick("01-13 11:00");
    assert_eq!(home.tick("01-13 22:00"), ["1 nag 0", "2 nag 0"]);
    assert_eq!(home.tick("01-13 23:00"), ["2 nag 0"]);
    home.at("01-14 10:59").ok("list mg").says("waiting");
    home.at("01-14 11:00").ok("list --all mg").says("finished");
}

#[test]
fn done_at_logs_the_latest_such_time_against_the_dose_that_it_was_for() {
    let home = Home::with(&[DOSES]);
    home.tick("01-14 08:00");
    home.tick("01-14 20:00");
    home.refuses("done 1 --at tomorrow").says("still to come");
    home.refuses("done 1 --at 8:05pm").says("a few minutes from now");
    home.refuses("done 1 --at yesterday").says("more than one");
    home.at("01-14 20:30").ok("done --at 8:10am").says("due   Thu 14 Jan 08:00").says("20:00 is still waiting");
    assert_eq!(home.json("show 1")["last_done"], winter("01-14 08:10"));
    home.ok("done 1 --at 7:50pm").says("due   Thu 14 Jan 20:00");
    home.ok("show 1").says("last done Thu 14 Jan 19:50");
    home.ok("add Plants 3 days after done");
    assert_eq!(home.column("done 2 --at yesterday", "next"), [winter("01-16 09:00")]);
}

#[test]
fn history_shows_what_went_unanswered_and_what_happened_since() {
    let home = Home::with(&[DOSES]);
    for (time, answer) in
        [("01-13 20:00", "done"), ("01-14 08:00", "snooze"), ("01-14 08:10", "list"), ("01-14 20:00", "skip")]
    {
        home.tick(time);
        home.ok(answer);
    }
    home.tick("01-15 08:00");
    home.tick("01-16 08:00");
    assert_eq!(home.column("history --missed", "due"), ["01-15 08:00", "01-14 08:00"].map(winter));
    home.ok("history --missed").says("1 other occurrence passed");
    for since in ["yesterday", "friday", "last friday", "jan 15", "the 15th", "1 day ago", "25h", "friday 8am"] {
        assert_eq!(home.column(&format!("history --since {since}"), "outcome"), ["fired"; 2], "{since}");
    }
}

#[test]
fn add_notes_a_warning_that_is_past_and_a_short_first_day() {
    let home = Home::new();
    home.ok("add Rent friday --warn 3d,1h").says("the warning 3 days before is already past");
    home.ok("add Pill daily at 8am and 8pm for 5 days").says("this is 9 in all; for 10");
    assert!(!home.ok("add Pill daily at 11am and 8pm for 5 days --warn 5m").stderr.contains("first day"));
}
