//! Whether the first word of a run belongs to the schedule, or is the last of the message before it.

use super::edge::{
    BEFORE_A_TITLE, COMPOUNDS, MONTH_NAMES, NAMES, Side, WordRun, is_a_name_after, is_led, takes_an_article,
};
use super::says::Says;
use super::word::{UNITS, Word, has_any, has_at};
use crate::holidays::DayKind;
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::syntax::{Clause, Item};
use crate::phrase::tree::{Day, DayPart, End, Form, Pick, Time};

/// After one of these, a number of three or four digits is an amount.
const PAYING: &str = "pay transfer owe venmo deposit withdraw refund repay";

impl WordRun<'_> {
    /// Decides whether its first word belongs to the schedule. The first rule that applies settles it.
    pub(super) fn opening(&self) -> Side {
        let first = &self.words[0];
        let second = self.words.get(1);
        if self.follows("mr mrs ms miss dr prof professor") && first.is_one_of("sun sat") {
            return Side::Message;
        }
        if first.is_one_of(NAMES) || first.is_one_of(MONTH_NAMES) {
            return self.opening_name();
        }
        let leads_to_a_name = second.is_some_and(|second| {
            second.is_one_of(NAMES)
                || second.is_one_of(MONTH_NAMES) && !first.is_one_of("in on by next this every until")
        });
        let has_a_day = self.words.get(2).is_some_and(Word::starts_with_a_number) && !self.words[1].is_one_of(NAMES);
        // This is the "D" of "vitamin D", or the "D3" of "vitamin D3".
        let is_a_code = (first.tokens.len() == 2 || first.is_one_of("d"))
            && first.tokens.first().is_some_and(|token| token.bytes.len() == 1)
            && first.plain.starts_with(char::is_alphabetic);
        // This is the "7" of "lecture 7 day after tomorrow".
        let is_which_one = first.number() > Some(1) && has_at(self.words, 1, "day") && has_at(self.words, 2, "after");
        if self.opens_on_a_particle()
            || first.is_possessive() && !first.is_one_of("valentine's")
            || is_a_code
            || is_which_one
        {
            return Side::Message;
        }
        if leads_to_a_name && first.is_a_preposition() && !has_a_day {
            return Side::InDoubt;
        }
        // "Tonight" gives a day and a time, and it is the time that a number before it goes with.
        let Some(item) = self.items.iter().take_while(|item| item.bytes == self.items[0].bytes).last() else {
            return self.opening_fault();
        };
        let item = if item.has_clock() && first.number().is_some() { item } else { &self.items[0] };
        // The grammar passed over the first word, so that word is no part of the schedule.
        if item.bytes.start > 1 {
            return Side::Message;
        }
        self.opening_clause(item)
    }

    fn opening_clause(&self, item: &Item) -> Side {
        let first = &self.words[0];
        let is_near = ["today", "tomorrow", "this"].contains(&first.spelling());
        let may_be_a_title = (self.follows(BEFORE_A_TITLE) || self.follows("read") && !self.after.is_empty())
            && !is_led(self.words)
            && !is_near
            && !item.has_clock();
        match &item.clause {
            Clause::Cadence(_) | Clause::Step(_) | Clause::Every
                if has_at(self.words, 1, "the") && first.is_a_preposition() =>
            {
                Side::Message
            }
            clause if first.is_one_of("the") && !takes_an_article(clause, self.words) => Side::Message,
            // "6 monthly" is a repeat, and "950 monthly" an amount.
            Clause::Cadence(_) | Clause::Step(_) if first.number().is_some() => {
                if first.number() > Some(12) || self.follows_a_numbered_thing() { Side::Message } else { Side::InDoubt }
            }
            _ if may_be_a_title && self.before.len() == 1 && self.is_one_clause() => Side::InDoubt,
            Clause::Times { is_plural: true, .. } => Side::Schedule,
            Clause::Times { times, .. } => self.opening_time(times),
            Clause::Days(days) | Clause::Within(days) => self.opening_days(&days.value),
            Clause::Zone(_)
                if first.plain.contains('/') || first.spelling() == "utc" || has_at(self.words, 1, "time") =>
            {
                Side::Schedule
            }
            Clause::Every if first.is_one_of("always all") && self.words.len() > 1 => Side::Schedule,
            Clause::Zone(_) | Clause::Once | Clause::Thereafter | Clause::OrLastDay | Clause::Moved(_) => Side::Message,
            Clause::Except | Clause::End(End::Count(..) | End::Never | End::For(_)) => Side::InDoubt,
            // These are verbs too: "the course starts", "the trial ends".
            _ if first.is_one_of("start starts started begin begins began born stop stops ends end") => Side::InDoubt,
            _ if first.is_one_of("repeat always all per alt q ev x")
                || first.plain.starts_with('q') && first.tokens.len() > 1 =>
            {
                Side::InDoubt
            }
            _ => Side::Schedule,
        }
    }

    /// Whether its first word ends the message: "turn the heating on", "log in", "the rent is due", "give it to".
    fn opens_on_a_particle(&self) -> bool {
        let [first, second, ..] = self.words else { return false };
        match first.plain.as_str() {
            "on" | "in" | "by" | "over" if self.before.is_empty() => false,
            "on" | "in" | "by" | "over" if second.is_one_of("at in on every day") => true,
            "on" if has_any(self.before, "turn switch") && !has_any(self.before, "on off up down over in") => true,
            "on" => {
                ["today", "tomorrow", "this", "next", "daily"].contains(&second.spelling()) || self.opens_on_a_clock()
            }
            "in" => self.opens_on_a_clock(),
            "each" => second.is_one_of("every"),
            "about" | "like" => !self.opens_on_a_clock(),
            "for" => !self.is_a_course(),
            _ => first.is_one_of("due again of to set coming upcoming"),
        }
    }

    /// Whether it is a length and then a repeat, like "for 7 days, every 8 hours".
    fn is_a_course(&self) -> bool {
        let opens_on_an_end =
            matches!(self.items.first(), Some(Item { clause: Clause::End(End::For(span)), .. }) if span.seconds == 0);
        let says = Says::of(self.items);
        opens_on_an_end && (says.repeat || says.time && !says.day)
    }

    /// Whether a time or a window has more than bare numbers, as "5 to 6pm" has.
    fn has_a_marked_clock(&self, time: &Time) -> bool {
        match time {
            Time::Window(from, to, part) => {
                !self.is_a_bare_number(from) || !self.is_a_bare_number(to) || part.is_some() && self.has("in")
            }
            Time::Clock(clock, _) => matches!(clock.form, Form::Am | Form::Pm | Form::Midnight),
            Time::Part(_) => true,
        }
    }

    fn opens_on_a_clock(&self) -> bool {
        let Some(item) = self.items.first() else { return false };
        let Some(clock) = item.times().first().and_then(Time::clock) else { return false };
        !self.is_a_bare_number(clock)
    }

    /// Decides about a first word like "Tom" or "May", which may be a person.
    fn opening_name(&self) -> Side {
        let first = &self.words[0];
        let is_a_name = self.previous().is_some_and(|word| is_a_name_after(word, first) || word.is_a_determiner());
        let is_a_date = self.items.first().is_none_or(|item| match &item.clause {
            Clause::Days(days) => matches!(days.value, Day::Dates(_)),
            clause => matches!(clause, Clause::Range { .. }),
        });
        if first.is_one_of(MONTH_NAMES) && is_a_date && self.words.get(1).is_some_and(Word::starts_with_a_number) {
            // The number of "ask May 1st of every month" or "ask May 3 in the afternoon" may be no day of May.
            let goes_on = has_at(self.words, 2, "of in and");
            return if is_a_name && goes_on || self.follows("with w/") { Side::InDoubt } else { Side::Schedule };
        }
        let is_capital = first.is_one_of(NAMES) && first.typed.starts_with(char::is_uppercase);
        if is_a_name || is_capital { Side::Message } else { Side::InDoubt }
    }

    /// Decides about words that the grammar refuses. The refusal is worth reporting only if they were surely meant as a
    /// schedule.
    fn opening_fault(&self) -> Side {
        let first = &self.words[0];
        let is_meant = if first.starts_with_a_number() {
            let is_next_to_a_time = self.words.get(1).is_some_and(|next| {
                words::month(next.spelling()).is_some()
                    || next.is_one_of("am pm of to")
                    || words::says_when(next.spelling())
            });
            let has_minutes = first.plain.split(':').nth(1).is_some_and(|minutes| minutes.len() >= 2);
            let is_marked =
                has_minutes || first.plain.contains('/') || first.plain.ends_with("pm") || first.plain.ends_with("am");
            let is_an_iso_date = first.plain.len() >= 10 && first.plain.split('-').map(str::len).take(2).eq([4, 2]);
            let is_a_length = has_at(self.words, 1, UNITS);
            (is_marked
                || is_an_iso_date
                || is_next_to_a_time && !self.follows_a_numbered_thing() && first.number().is_some())
                && !self.is_a_fraction()
                && !is_a_length
        } else {
            let is_a_lead =
                is_led(self.words) && !first.is_one_of("the") || first.is_one_of("from starting until between");
            let is_a_repeat =
                first.plain.starts_with("bi") || first.plain.starts_with("semi") || first.is_one_of("twice half");
            is_a_lead || is_a_repeat || words::says_when(first.spelling()) && !first.is_one_of(UNITS)
        };
        let is_a_rest = self.has("off break") && !self.has("on every daily");
        if is_meant && !is_a_rest { Side::Schedule } else { Side::Message }
    }

    fn is_a_fraction(&self) -> bool {
        let is_before_a_noun = self.words.len() == 1 && self.is_before_a_noun();
        self.words[0].is_one_of("1/2 1/3 1/4 2/3 3/4") && is_before_a_noun || self.words[0].is_one_of("24/7 50/50")
    }

    fn opening_time(&self, times: &[Time]) -> Side {
        let first = &self.words[0];
        let is_led = is_led(self.words) && !first.is_one_of("the") || first.is_one_of("from between about");
        match &times[0] {
            // Bare numbers alone are more likely amounts, as in "grow from 2 to 3".
            time if first.is_one_of("from between") && !self.has_a_marked_clock(time) && self.items.len() == 1 => {
                Side::Message
            }
            time if first.is_one_of("from between") && !self.has_a_marked_clock(time) => Side::InDoubt,
            _ if is_led || ["end", "first"].contains(&first.spelling()) => Side::Schedule,
            Time::Clock(clock, _) | Time::Window(clock, ..) if clock.bytes.start == 0 => {
                let is_bare = first.tokens.iter().all(|token| token.kind != Kind::Word) && !first.plain.contains(':');
                let is_spelt_out = has_at(self.words, 1, "am pm a.m p.m o'clock oclock past")
                    || self.has_a_marked_clock(&times[0])
                    || first.is_one_of("five ten twenty") && has_at(self.words, 1, "to")
                    || self.words.iter().take(3).any(|word| word.is_one_of("in")) && times[0].part().is_some();
                if is_bare && !is_spelt_out {
                    self.number_before_a_schedule()
                } else if self.follows_a_numbered_thing() && first.plain.ends_with(['a', 'p']) {
                    Side::InDoubt
                } else {
                    Side::Schedule
                }
            }
            _ if times.len() > 1 => Side::Schedule,
            time => self.opening_part_of_the_day(time.part()),
        }
    }

    /// Decides about a bare number that the grammar reads as a time. It is never surely the schedule's: the "9" of
    /// "meet Sam 9 tomorrow" is in doubt, and the "950" of "pay 950 tomorrow" is the message's.
    fn number_before_a_schedule(&self) -> Side {
        let is_an_amount = has_any(self.before, PAYING);
        let is_unlike_a_time = match self.words[0].number() {
            Some(100..) if is_an_amount => true,
            Some(number @ 100..1000) => number % 100 % 15 != 0,
            Some(number @ 1000..) => number % 5 != 0,
            Some(number) => number > 12 && (self.is_one_clause() || !self.words[1].is_one_of("to")),
            None => is_an_amount,
        };
        let is_after_a_word = self.previous().is_some_and(|word| word.is_a_preposition() || word.is_one_of("x number"));
        let is_for_guests =
            self.before.len() > 1 && self.before[self.before.len() - 2].is_one_of("table booking reservation");
        let is_before_a_length = self.items.get(1).is_some_and(|next| match &next.clause {
            Clause::Days(days) => matches!(days.value, Day::In(_)),
            clause => matches!(clause, Clause::Step(_)),
        });
        let is_a_count = is_after_a_word && (!self.follows("for") || is_for_guests) || is_before_a_length;
        if self.follows_a_numbered_thing() || is_unlike_a_time || is_a_count { Side::Message } else { Side::InDoubt }
    }

    /// English has the day first, as in "Friday night". So the "night" of "movie night Friday" is a noun.
    fn opening_part_of_the_day(&self, part: Option<DayPart>) -> Side {
        let has_a_day = self.items.iter().any(|item| matches!(item.clause, Clause::Days(_)));
        let is_a_noun = match part {
            _ if self.words[0].is_one_of("the am pm") || self.previous().is_some_and(Word::is_a_determiner) => true,
            Some(DayPart::Lunch) => self.words[0].plain != "lunchtime",
            Some(DayPart::Night) => has_a_day || self.words.len() == 1,
            _ if self.words.len() == 1 && self.is_before_a_noun() => true,
            _ => has_a_day && !self.before.is_empty(),
        };
        if is_a_noun { Side::Message } else { Side::InDoubt }
    }

    fn opening_days(&self, days: &Day) -> Side {
        let first = &self.words[0];
        let is_determined = self.previous().is_some_and(Word::is_a_determiner);
        match days {
            Day::Picks(picks) => self.opening_pick(picks),
            // "ASAP" may only say that the thing is urgent.
            _ if first.is_one_of("asap") => Side::InDoubt,
            Day::Period(..) if first.is_one_of("the weekend last") => Side::InDoubt,
            _ if is_led(self.words) => Side::Schedule,
            Day::In(_) if self.has("now later immediately away time") => Side::Schedule,
            Day::In(_) if self.follows("for") => Side::Message,
            Day::In(_) if self.is_one_clause() && !first.is_one_of("a an") => {
                let is_short = self.words.len() == 1 && !first.plain.contains(['d', 'w', 'y']);
                let is_joined_on = has_at(self.after, 0, "to for that about -");
                let is_a_timer = self.after.is_empty() || self.before.is_empty() && (is_short || is_joined_on);
                if is_a_timer && !self.follows_a_numbered_thing() { Side::Schedule } else { Side::InDoubt }
            }
            Day::In(_) | Day::Months(..) => Side::InDoubt,
            Day::Years(_) | Day::Kind(DayKind::Holiday | DayKind::NotWorking) => Side::Message,
            Day::Kind(_) if first.is_one_of("work") => Side::InDoubt,
            Day::Dates(_) if self.is_a_fraction() => Side::Message,
            // A date with one dot may be a version, as in "Ubuntu 24.04".
            Day::Dates(_) if first.plain.matches('.').count() == 1 && first.starts_with_a_number() => Side::InDoubt,
            Day::Dates(_) if first.starts_with_a_number() => {
                // "Invoice 12 Jan 20" has a day on each side of its month.
                let has_another_day = self.words.get(2).and_then(Word::number).is_some_and(|day| day <= 31)
                    && words::month(self.words[1].spelling()).is_some()
                    && !has_at(self.words, 3, "am pm o oclock o'clock");
                let is_a_count = first.number().is_some() && self.follows_a_numbered_thing();
                match (is_a_count, has_another_day && !self.is_one_clause()) {
                    (true, true) => Side::Message,
                    (false, false) => Side::Schedule,
                    _ => Side::InDoubt,
                }
            }
            // A named day like "Christmas" is as often what the reminder is about.
            Day::Dates(_) if words::month(first.spelling()).is_none() => Side::InDoubt,
            Day::Weekdays(..) if first.is_one_of("sun sat wed") && self.words.len() == 1 => {
                let is_a_noun = is_determined || has_at(self.after, 0, COMPOUNDS);
                if is_a_noun {
                    Side::Message
                } else if first.typed == "SAT" || !self.before.is_empty() && !self.after.is_empty() {
                    Side::InDoubt
                } else {
                    Side::Schedule
                }
            }
            Day::Weekdays(..) if first.is_one_of("sun sat") && is_determined => Side::Message,
            // People spell all the days of a list alike, so in "Ruby Tuesday fri" the first day may be a name.
            Day::Weekdays(all, _) if all.len() > 1 && self.opens_on_two_spellings() => Side::InDoubt,
            _ if first.is_one_of("work") => Side::Message,
            _ => Side::Schedule,
        }
    }

    fn opens_on_two_spellings(&self) -> bool {
        let [first, second, ..] = self.words else { return false };
        let is_a_short_weekday = words::weekday(second.spelling()).is_some() && !second.plain.contains("day");
        first.plain.ends_with("day") && !first.is_set_off() && is_a_short_weekday
    }

    fn opening_pick(&self, picks: &[Pick]) -> Side {
        let first = &self.words[0];
        let is_before_a_noun = self.is_one_clause() && self.is_before_a_noun();
        let is_in_digits = self.words.iter().take(3).any(|word| word.plain.starts_with(|c: char| c.is_ascii_digit()));
        let is_of_a_month = self.has("of month monthly") || first.is_one_of("eom");
        match picks[0] {
            _ if first.is_one_of("on by every each") => Side::Schedule,
            _ if is_of_a_month => Side::Schedule,
            _ if self.previous().is_some_and(Word::is_possessive) || self.follows("his their my our") => Side::Message,
            _ if self.follows("her") && !self.is_one_clause() => Side::InDoubt,
            Pick::Day(_) if is_before_a_noun => Side::Message,
            Pick::Day(_) if is_in_digits => Side::Schedule,
            Pick::Day(_) => Side::InDoubt,
            _ if is_in_digits => Side::Schedule,
            _ => Side::InDoubt,
        }
    }
}
