//! A message and a schedule, joined into a sentence, come apart again or are asked about.

use nudj::phrase::{self, Sentence};
use proptest::prelude::*;
use proptest::sample::select;

use crate::phrase_laws::{all_phrases, one_of};
use crate::support::{Judged, NEW_YORK, holds, instants, read, setting, setting_at, walls};

/// Messages that end, begin or are made of words which the grammar also knows.
const MESSAGES: &str = "call mum|call tom|email tod|text Eve|ask may|call april|lunch with june|give the keys to tom|\
    thank mr sun|read chapter 4|watch ep 3|book room 12|pay sam 200|pay daycare 950|order 20|buy eggs 12|fix rack 9|\
    watch lecture 7|movie night|date night|team lunch|pack lunch|parents evening|say good night|buy sun cream|\
    sat nav update|send minutes|leave work|go to the match|plan the week|book summer holiday|request a day off|\
    pay january rent|frame the march photos|cancel the 30 day trial|send the weekly report|prep monday slides|\
    print friday's slides|turn the heating on|log in|the rent is due|take vitamin D|take vitamin d3|get a second opinion|\
    go to the 2nd interview|plan mum's 60th|1:1 with sam|call 555-1234|take 1/2 tablet|upgrade to v2.1|run 5k|\
    buy 2 stamps|book a table for 4|meet at 14 station road|go to PT|call Sam in London|repeat prescription|\
    buy dairy milk|call judy|walk for 30 minutes|choir|renew railcard asap|2 loaves and eggs|boiler man coming|\
    ask about jersey 23|read tuesdays with morrie|upgrade postgres 15 to 16|grow from 2 to 3|look at the nightly build|\
    review PR #482|ask dr sun for a referral|see mei sun about the lease";

const SCHEDULES: &str = "tomorrow|tmrw 5pm|at 5pm|5pm|17:30|tonight|at 9 tonight|friday|on friday|sat 8pm|fri noon|\
    next tuesday at 10am|on 3 March|mar 3|may 5 at 2pm|2027-02-01|on the 20th|in 20 minutes|in 3 days|\
    day after tomorrow|friday night|this weekend|every friday at 5pm|daily at 8am and 8pm|weekdays at 8:45|\
    every 2 hours|every other day|monthly on the 5th|1st of every month|3 days after done|every morning|\
    thursday at 7|tomorrow morning|+20m|twenty to six this evening|3 in the afternoon|13 and 14 Jan at 5pm|\
    at 3pm Europe/Berlin|2nite|2moro";

const LEAD_INS: &str = "|||remind me to|can you remind me to|please set a reminder to|don't forget to";

fn arguments(text: &str) -> Result<Sentence, phrase::Unsplit> {
    let words: Vec<String> = text.split_whitespace().map(String::from).collect();
    phrase::from_arguments(&words[0], &words[1..], &setting())
}

fn is(sentence: &Sentence, message: &str, schedule: &str) -> bool {
    let meaning = |text: &str| phrase::read(text, &setting(), None).ok().map(|reading| reading.schedule);
    sentence.message == message && sentence.schedule.as_deref().is_some_and(|own| meaning(own) == meaning(schedule))
}

#[test]
fn a_sentence_gives_its_message_and_schedule_or_is_refused_and_offers_them_if_anything() {
    let (accepted, offered) = (Judged::default(), Judged::default());
    let cases = (one_of(LEAD_INS), one_of(MESSAGES), one_of(SCHEDULES), select(&[true, true, false][..]));
    holds(2000, cases, |(lead_in, message, schedule, is_last)| {
        let text = match (is_last, lead_in.strip_suffix(" to")) {
            (true, _) => format!("{lead_in} {message} {schedule}"),
            (false, Some("don't forget") | None) => format!("{schedule} {message}"),
            (false, Some(request)) => format!("{request} {schedule} to {message}"),
        };
        match arguments(&text) {
            Ok(sentence)
                if sentence.schedule.as_ref().is_some_and(|it| phrase::read(it, &setting(), None).is_err()) => {}
            Ok(sentence) => {
                prop_assert!(is(&sentence, &message, &schedule), "{text}: {sentence:?}");
                accepted.count();
            }
            Err(unsplit) if unsplit.ways.is_empty() => {}
            Err(unsplit) => {
                prop_assert!(unsplit.ways.iter().any(|way| is(way, &message, &schedule)), "{text}: {unsplit:?}");
                offered.count();
            }
        }
        Ok(())
    });
    accepted.assert_at_least(1700);
    offered.assert_at_least(100);
}

#[test]
fn a_message_of_one_word_needs_no_quotes_before_any_schedule() {
    holds(500, all_phrases(), |schedule| {
        prop_assume!(phrase::read(&schedule, &setting(), None).is_ok());
        let sentence = arguments(&format!("Gym {schedule}"));
        let meant = match &sentence {
            Ok(sentence) => Some(sentence),
            // A length may be how long the thing takes, so it is offered.
            Err(unsplit) if schedule.starts_with("for ") => unsplit.ways.iter().find(|it| it.message == "Gym"),
            Err(_) => None,
        };
        prop_assert!(meant.is_some_and(|it| is(it, "Gym", &schedule)), "{schedule}: {sentence:?}");
        Ok(())
    });
}

#[test]
fn a_weekday_in_a_name_is_not_joined_to_a_short_one_after_it() {
    for (name, day) in [("tuesday", "fri"), ("friday", "mon"), ("sunday", "thurs")] {
        let unsplit = arguments(&format!("book a table at ruby {name} {day} noon")).unwrap_err();
        assert!(unsplit.ways.iter().any(|way| way.message.ends_with(name)), "{unsplit:?}");
    }
}

#[test]
fn a_message_alone_has_no_date_or_is_refused() {
    let judged = Judged::default();
    for message in MESSAGES.split('|').map(str::trim) {
        if let Ok(sentence) = arguments(message) {
            assert_eq!(sentence, Sentence { message: message.into(), ..Sentence::default() });
            judged.count();
        }
    }
    judged.assert_at_least(58);
}

#[test]
fn a_time_is_never_left_in_a_message_that_has_no_other_nor_in_an_offer() {
    let rest = one_of("|urgent|bring the form|with legal|at the office");
    let times = one_of("at 5pm|5pm|17:30|tomorrow|tonight|on friday|in 20 minutes|on 3 March|every day|next week");
    let judged = Judged::default();
    holds(600, (one_of("|tomorrow|friday|at 4pm"), one_of(MESSAGES), times, rest), |(first, message, time, rest)| {
        let text = format!("{first} {message} {time} {rest}");
        let offered = match arguments(&text) {
            Ok(sentence) if first.is_empty() => vec![sentence],
            Ok(_) => Vec::new(),
            Err(unsplit) => unsplit.ways,
        };
        for way in offered {
            prop_assert!(!way.message.contains(&time), "{text}: {way:?}");
            judged.count();
        }
        Ok(())
    });
    judged.assert_at_least(450);
}

#[test]
fn an_offset_from_something_else_is_never_counted_from_now() {
    let lengths = one_of("one day|2 days|a week|10 minutes|an hour|the day|30min");
    let events = one_of("before the wedding|before my flight|after the exam|ahead of the party|in advance");
    holds(200, (lengths, events, one_of(MESSAGES), any::<bool>()), |(length, event, message, is_last)| {
        let text = if is_last {
            format!("{message} {length} {event}")
        } else {
            format!("remind me {length} {event} to {message}")
        };
        let is_stored =
            |sentence: Sentence| sentence.schedule.is_none_or(|it| phrase::read(&it, &setting(), None).is_ok());
        prop_assert!(!arguments(&text).is_ok_and(is_stored), "{text}");
        Ok(())
    });
}

#[test]
fn a_slip_in_a_day_or_a_repeat_is_refused() {
    let words = one_of("tomorrow|tonight|monday|wednesday|friday|saturday|weekdays|hourly|monthly");
    holds(200, (one_of("call mum|pay the rent"), words, 1..5usize, 0..3u8), |(message, word, at, kind)| {
        let mut letters: Vec<char> = word.chars().collect();
        match kind {
            0 => letters.swap(at, at + 1),
            1 => letters.insert(at, letters[at]),
            _ => drop(letters.remove(at)),
        }
        let typed = String::from_iter(letters);
        prop_assume!(typed != word);
        let is_undated = arguments(&format!("{message} {typed}")).is_ok_and(|sentence| sentence.schedule.is_none());
        prop_assert!(!is_undated, "{typed}");
        Ok(())
    });
}

#[test]
fn a_bare_hour_never_lands_in_the_night() {
    let judged = Judged::default();
    for (now, hour) in (0..24).flat_map(|now| (1..=12).map(move |hour| (now, hour))) {
        let setting = setting_at(&format!("2027-01-13T{now:02}:10:00-05:00"), NEW_YORK);
        match phrase::read(&format!("at {hour}"), &setting, None) {
            Ok(reading) => {
                assert!(walls(&reading, 1)[0][11..] >= *"06:00", "{hour} at {now}");
                judged.count();
            }
            Err(problem) => assert_eq!(problem.offers.len(), 2, "{hour} at {now}"),
        }
    }
    judged.assert_at_least(220);
}

#[test]
fn a_course_in_hours_has_all_its_doses_whenever_it_is_typed() {
    for (now, hours, days) in [(0, 8, 7), (9, 8, 7), (15, 6, 3), (23, 12, 10), (11, 4, 1)] {
        // The clocks change during the longer ones.
        let setting = setting_at(&format!("2027-03-10T{now:02}:10:00-05:00"), NEW_YORK);
        for start in ["", "starting now"] {
            let reading =
                phrase::read(&format!("every {hours} hours for {days} days {start}"), &setting, None).unwrap();
            assert_eq!(instants(&reading, 100).len(), days * 24 / hours);
        }
    }
}

#[test]
fn every_year_at_the_end_makes_a_season_whatever_is_left_out() {
    for except in ["", "except December", "except December and April"] {
        let reading = read(&format!("mondays at 6pm from September to June {except}, every year"));
        assert_eq!(instants(&reading, 200).len(), 200, "{except}");
    }
}

#[test]
fn an_offset_before_a_list_of_times_is_asked_about() {
    for offset in ["15 minutes before", "2 hours before", "10 minutes after", "1 hour after"] {
        for list in ["9am and 2pm", "9am, 11am and 2pm"] {
            let problem = phrase::read(&format!("{offset} {list} every weekday"), &setting(), None).unwrap_err();
            assert_eq!(problem.offers.len(), 2, "{offset} {list}");
        }
    }
}
