//! A message and a schedule in one sentence.

use serde_json::json;

use crate::home::{Home, winter};

#[test]
fn the_schedule_is_found_at_the_start_or_the_end_quoted_or_not() {
    for (line, message, next) in [
        ("add call mum tomorrow at 5pm", "call mum", "01-14 17:00"),
        ("add 'call mum tomorrow at 5pm'", "call mum", "01-14 17:00"),
        ("add tomorrow 'call mum'", "call mum", "01-14 09:00"),
        ("add 'friday 5pm' 'call mum'", "call mum", "01-15 17:00"),
        ("add remind me to buy 2 stamps on friday", "buy 2 stamps", "01-15 09:00"),
        ("remind me in 20 minutes to check the oven", "check the oven", "01-13 10:20"),
        ("remind me to call Tom at 5pm", "call Tom", "01-13 17:00"),
        ("remind me about the May report, every friday", "the May report", "01-15 09:00"),
        ("add call Tom at 5pm", "call Tom", "01-13 17:00"),
        ("add take vitamin D daily at 8am", "take vitamin D", "01-14 08:00"),
        ("add turn the heating on tomorrow", "turn the heating on", "01-14 09:00"),
        ("remind me to turn the heating on at 6pm", "turn the heating on", "01-13 18:00"),
        ("remind me that rent is due on the 1st", "rent is due", "02-01 09:00"),
        ("add pack lunch at 7am", "pack lunch", "01-14 07:00"),
        ("add call tom at 5pm", "call tom", "01-13 17:00"),
        ("add read chapter 4 tonight", "read chapter 4", "01-13 20:00"),
        ("add movie night sat 8pm", "movie night", "01-16 20:00"),
        ("add pay 1200 on friday", "pay 1200", "01-15 09:00"),
        ("add leave work at 5pm", "leave work", "01-13 17:00"),
        ("add meeting at 2pm with legal", "meeting with legal", "01-13 14:00"),
        ("add tomorrow call mum at 5pm", "call mum", "01-14 17:00"),
        ("add call mum today", "call mum", "01-13 11:00"),
        ("add can you set a weekly reminder for friday to water the plants", "water the plants", "01-15 09:00"),
        ("add wake me at 6:30am", "Reminder", "01-14 06:30"),
        ("add Weekly every friday", "Weekly", "01-15 09:00"),
        ("add Tea now + 3 hours", "Tea", "01-13 13:00"),
        ("add Tea @1799866800", "Tea", "01-13 14:00"),
        ("add Tea Thu Jan 14 05:00:00 PM UTC 2027", "Tea", "01-14 12:00"),
        ("add Tea Thu 14 Jan 2027 15:00:00 +03", "Tea", "01-14 07:00"),
    ] {
        let added = Home::new().json(line);
        assert_eq!((&added["message"], &added["next"]), (&json!(message), &json!(winter(next))), "{line}");
    }
}

#[test]
fn a_message_of_its_own_before_a_schedule_is_never_searched() {
    let added = Home::new().json("add 'Plan the weekly call for friday' tomorrow");
    assert_eq!(added["message"], "Plan the weekly call for friday");
    assert_eq!(added["next"], winter("01-14 09:00"));
    assert_eq!(Home::new().json("add call tom at 5 --when tom 5pm")["message"], "call tom at 5");
    assert_eq!(Home::new().ok("add rent 1st of every month").stderr.lines().count(), 1, "only that no tick has run");
    Home::new().refuses("add 'call mum' about dinner tomorrow").says("unknown word \"dinner\"");
}

#[test]
fn a_fragment_is_never_taken_for_the_schedule_and_the_command_offered_works() {
    for (line, offered) in [
        ("add send the weekly report at 5pm", "nudj add \"send the weekly report\" at 5pm"),
        ("add take pills dialy at 8am", "nudj add \"take pills\" daily at 8am"),
        ("add on thursday tell Sam the vet is friday", "nudj add \"tell Sam the vet is friday\" on thursday"),
        ("add take pills at bedtime every day", "nudj add \"take pills at bedtime\" every day"),
        ("add call mum 9 tomorrow", "nudj add \"call mum\" 9 tomorrow"),
        ("add Gym tom 5pm", "nudj add Gym --when tom 5pm"),
        ("add friday submit timesheet 4pm", "nudj add \"submit timesheet\" friday 4pm"),
        ("add dentist tuesday 8:10am bring the form", "nudj add \"dentist bring the form\" tuesday 8:10am"),
        ("add book a table for friday", "nudj add \"book a table for friday\" --no-date"),
        ("add dinner friday at 8", "nudj add dinner friday at 8pm"),
    ] {
        let home = Home::new();
        home.refuses(line).says(offered);
        home.ok(&offered["nudj ".len()..].replace('"', "'"));
    }
    for cut_short in [
        "pay tax 2 or 3 business days before April 15",
        "call mum on Easter sunday",
        "take pills other than sundays at 8am",
        "put out bins odd tuesdays",
    ] {
        Home::new().refuses(&format!("remind me to {cut_short}")).says("may be a part of the message");
    }
    Home::new().refuses("remind me one day before the wedding").says("counted from");
    Home::new().at("01-13 14:10").refuses("add fetch kid at 2").says("at 2pm").says("at 2am");
    Home::new().refuses("add every friday at 5pm").says("no message");
}

#[test]
fn a_faulty_schedule_keeps_its_own_hint() {
    let home = Home::new();
    for (schedule, hint) in [
        ("31 feb at 9am", "February run from 1 to 29"),
        ("biweekly at 9am", "every 2 weeks at 9am"),
        ("tomorrow 5:30", "tomorrow 5:30pm"),
    ] {
        home.refuses(&format!("add Gym {schedule}")).says(hint);
        home.refuses(&format!("remind me to go running {schedule}")).says(hint);
    }
    home.refuses("add Gym every fridy").says("did you mean: every friday");
}

#[test]
fn tags_are_taken_from_a_sentence_but_not_from_a_message_in_quotes() {
    for (line, message, tags) in [
        ("add send +work the invoice friday", "send the invoice", json!(["work"])),
        ("add 'fix the test #ci #flaky'", "fix the test", json!(["ci", "flaky"])),
        ("add 'post it in #general'", "post it in #general", json!([])),
        ("add 'review PR #482'", "review PR #482", json!([])),
        ("add 'Vote +work #1' friday +home", "Vote +work #1", json!(["home"])),
    ] {
        let added = Home::new().json(line);
        assert_eq!((&added["message"], &added["tags"]), (&json!(message), &tags), "{line}");
    }
}

#[test]
fn today_works_until_the_day_ends() {
    for (now, next) in [("01-13 06:00", "01-13 09:00"), ("01-13 14:40", "01-13 16:00"), ("01-13 23:40", "01-13 23:59")]
    {
        assert_eq!(Home::new().at(now).json("add call mum today")["next"], winter(next));
    }
}
