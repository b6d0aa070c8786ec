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
    Home::new().ok("add pay 1200 on friday").says("nudj add \"pay 1200\" on friday");
    Home::new().refuses("add 'call mum' about dinner tomorrow").says("unknown word \"dinner\"");
}

#[test]
fn a_fragment_is_never_taken_for_the_schedule_and_the_command_offered_works() {
    for (line, offered) in [
        ("add send the weekly report at 5pm", "nudj add \"send the weekly report\" at 5pm"),
        ("add take pills dialy at 8am", "nudj add \"take pills\" daily at 8am"),
        ("add on thursday tell Sam the vet is friday", "nudj add \"tell Sam the vet is friday\" on thursday"),
        ("remind me to go to PT at 3pm tomorrow", "nudj add \"go to PT\" at 3pm tomorrow"),
        ("remind me to buy The Sun at 8am", "nudj add \"buy The Sun\" at 8am"),
        ("add take pills at bedtime every day", "nudj add \"take pills at bedtime\" every day"),
        ("add call room 9 tomorrow", "nudj add \"call room 9\" tomorrow"),
        ("add walk for 30 minutes daily", "nudj add \"walk for 30 minutes\" daily"),
        ("add call Sam in London at 5pm", "nudj add \"call Sam in London\" at 5pm"),
    ] {
        let home = Home::new();
        home.refuses(line).says(offered);
        home.ok(&offered["nudj ".len()..].replace('"', "'"));
    }
    for cut_short in [
        "pay tax 2 or 3 business days before April 15",
        "call mum on Easter sunday",
        "take pills other than sundays at 8am",
        "water plants bi weekly",
        "put out bins odd tuesdays",
    ] {
        Home::new().refuses(&format!("remind me to {cut_short}")).says("may be a part of the message");
    }
    Home::new().refuses("add buy milk").says("no schedule");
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
