//! Whether the last clause of a run belongs to the schedule, or is the first of the message after it.

use super::edge::{COMPOUNDS, MONTH_NAMES, NAMES, Side, WordRun, is_led, takes_an_article};
use super::says::Says;
use super::word::{Word, has_at};
use crate::phrase::syntax::{Clause, Item};
use crate::phrase::tree::{Day, DayPart, End, Time};

const STREETS: &str = "st street rd road ave avenue ln lane drive close way park place pl square sq court blvd";

/// Whether a later clause of a run is what the message is about: "at 2pm about Friday", "on Monday for 3 nights".
pub(super) fn is_a_topic(item: &Item, own: &[Word], earlier: &[Item]) -> bool {
    let says = Says::of(earlier);
    let has_a_step = earlier.iter().any(|item| matches!(item.clause, Clause::Step(_)));
    match &item.clause {
        Clause::End(End::For(span)) if span.seconds > 0 => !has_a_step,
        Clause::End(End::For(_) | End::ForCycles(_)) => says.day && !says.repeat,
        _ if item.has_clock() => false,
        Clause::Zone(_) => own[0].is_one_of("about like for the of at on"),
        Clause::Days(_) | Clause::Within(_) | Clause::Times { .. } | Clause::Cadence(_) | Clause::Step(_) => {
            let is_a_season = says.repeat && matches!(item.clause, Clause::Within(_));
            own[0].is_one_of("about like") || own[0].is_one_of("for") && !is_a_season
        }
        _ => false,
    }
}

impl WordRun<'_> {
    /// Decides whether its last clause belongs to the schedule. `own` are the words of that clause.
    pub(super) fn closing(&self, own: &[Word]) -> Side {
        let (Some(last), Some(item)) = (own.last(), self.items.last()) else { return Side::Schedule };
        let is_at_the_end = self.after.is_empty();
        match &item.clause {
            Clause::Zone(_) => return self.closing_zone(own),
            _ if is_at_the_end && !last.is_one_of("tom tomo tod") => return Side::Schedule,
            _ if last.is_one_of("sun sat") && has_at(self.after, 0, COMPOUNDS) => {
                return Side::Message;
            }
            _ if last.is_possessive() || self.ends_in_an_address() => return Side::Message,
            _ => {}
        }
        let is_bare = !is_led(own) || own[0].is_one_of("the");
        match &item.clause {
            // The number after "to" may be a count and not the end of a range, as in "at 5pm to 2 loaves".
            _ if last.number().is_some()
                && !last.is_set_off()
                && own.len() > 1
                && own[own.len() - 2].is_one_of("to")
                && !self.has("from")
                && !self.after[0].is_a_preposition() =>
            {
                Side::InDoubt
            }
            // A number after a part of the day may be a count, as in "tomorrow morning 2 loaves".
            Clause::Times { .. }
                if last.number().is_some()
                    && !last.is_set_off()
                    && own.len() > 1
                    && own[own.len() - 2]
                        .is_one_of("morning afternoon evening night nite tonight tonite 2nite 2night") =>
            {
                Side::InDoubt
            }
            // A part of the day after a time may start the message, as in "at 6pm evening walk" or "at 2pm lunch with
            // June".
            Clause::Times { times, .. }
                if matches!(times[0], Time::Clock(_, Some(_)))
                    && own.len() > 1
                    && (own[own.len() - 2].starts_with_a_number() || own[own.len() - 2].is_one_of("noon midday")) =>
            {
                match last.plain.as_str() {
                    "lunch" => Side::Message,
                    "morning" | "afternoon" | "evening" | "night" => Side::InDoubt,
                    _ => Side::Schedule,
                }
            }
            clause if own[0].is_one_of("the") && !takes_an_article(clause, own) && !self.is_one_clause() => {
                Side::Message
            }
            _ if self.is_one_clause() || last.is_set_off() || !is_bare => Side::Schedule,
            _ if last.is_one_of(NAMES) => {
                if is_at_the_end {
                    Side::InDoubt
                } else {
                    Side::Message
                }
            }
            Clause::Times { times, .. } => self.closing_time(&times[0], own),
            Clause::Days(days) | Clause::Within(days) => match &days.value {
                Day::In(_) | Day::Years(_) | Day::Months(..) | Day::Kind(_) | Day::Period(..) if own.len() <= 2 => {
                    Side::Message
                }
                Day::Dates(_) if !own.iter().any(Word::starts_with_a_number) => Side::Message,
                Day::Picks(_) if own.len() <= 2 => Side::InDoubt,
                _ => Side::Schedule,
            },
            Clause::Cadence(_) | Clause::Step(_) if own.len() == 1 => Side::InDoubt,
            Clause::Every | Clause::Once | Clause::Thereafter => Side::Message,
            Clause::Start(_) | Clause::End(_) if last.is_one_of(MONTH_NAMES) || own[0].is_one_of("to start stop") => {
                Side::InDoubt
            }
            _ => Side::Schedule,
        }
    }

    /// Whether it ends in the number of "at 14 Station Road".
    fn ends_in_an_address(&self) -> bool {
        if self.words.last().and_then(Word::number).is_none() {
            return false;
        }
        // The street's name is at least one word, and comes before its "Road".
        for (index, word) in self.after.iter().take(3).enumerate() {
            if word.is_a_preposition() {
                return false;
            }
            if index > 0 && word.is_one_of(STREETS) {
                return true;
            }
        }
        false
    }
    fn closing_time(&self, time: &Time, own: &[Word]) -> Side {
        let earlier = &self.items[..self.items.len() - 1];
        let has_another_time = earlier.iter().any(Item::has_clock);
        match time {
            Time::Clock(clock, None) if own.len() == 1 && self.is_a_bare_number(clock) => {
                if has_another_time {
                    Side::Message
                } else {
                    Side::InDoubt
                }
            }
            Time::Part(DayPart::Lunch) if own[0].plain != "lunchtime" => Side::Message,
            Time::Part(_) if has_another_time && own.len() == 1 && own[0].spelling() != "this" => Side::Message,
            _ => Side::Schedule,
        }
    }

    /// "3pm ET" names a zone, where "at 9am CT scan" and "dinner at 7pm in London" may not.
    fn closing_zone(&self, own: &[Word]) -> Side {
        let last = &own[own.len() - 1];
        let is_an_abbreviation = last.plain.len() <= 4 && last.plain.ends_with('t');
        let is_spelt_out = last.plain.contains(['/', '+', '-'])
            || last.is_one_of("time zone timezone utc z eastern central mountain pacific");
        let is_before_a_noun = self.is_before_a_noun() && !last.is_set_off();
        if is_spelt_out || is_an_abbreviation && !is_before_a_noun { Side::Schedule } else { Side::InDoubt }
    }
}
